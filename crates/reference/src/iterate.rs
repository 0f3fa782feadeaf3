//! Proved intervals for an expected cost.
//!
//! After Quatmann and Katoen's sound value iteration, but with the cost so far and the chance of
//! not having finished each maximized on its own, which keeps the proof to one line: if every value
//! is at most `gained + unfinished × V`, where V is the largest value, an update keeps it so.

use dashu_ratio::RBig;
use stabcheck_semantics::number::enclose;
use stabcheck_verdict::{Budget, ResourceLimit, Value};

use crate::equations::Equations;
use crate::mdp::Branch;
use crate::solve::{LIMIT, solve};

/// Exact elimination is first tried after this many sweeps, and again whenever their number has doubled.
const SWEEPS_BEFORE_ELIMINATION: u64 = 1024;
/// The effort of elimination that takes about as long as one branch does in one sweep.
const EFFORT_PER_BRANCH: u64 = 16;
/// A chance that is not zero is rounded up to this, which keeps it out of the slow subnormal floats.
const LEAST_CHANCE: f64 = 1e-200;

#[derive(Clone, Copy)]
pub(crate) enum Rounding {
    Down,
    Up,
}

impl Rounding {
    pub fn all<'a>(self, fractions: impl Iterator<Item = &'a RBig>) -> Vec<f64> {
        let round = |fraction| match self {
            Self::Down => enclose(fraction).0.max(0.0),
            Self::Up => enclose(fraction).1,
        };
        fractions.map(round).collect()
    }

    /// A bound on a sum of products of numbers that are not negative, and may have been rounded once.
    pub fn dot(self, terms: impl Iterator<Item = (f64, f64)>) -> f64 {
        let mut sum = 0.0;
        let mut count = 0.0;
        for (a, b) in terms.filter(|&(_, b)| b > 0.0) {
            sum += a * b;
            count += 1.0;
        }
        // Each operation errs by at most half an epsilon of its result. A term goes through at most
        // `count + 3` of them: the rounding of its two factors, their product, the additions, and the
        // last line here. A whole epsilon for each also covers the errors of the errors. A product that
        // underflows errs instead by less than the smallest normal float.
        let error = sum * (count + 3.0) * f64::EPSILON + count * f64::MIN_POSITIVE;
        match self {
            Self::Down => (sum - error).max(0.0),
            Self::Up => sum + error,
        }
    }
}

pub(crate) fn between(low: f64, high: f64) -> Value {
    if high == 0.0 { Value::Exact(RBig::ZERO) } else { Value::Between(low, high) }
}

/// Intervals around exact values. If one is past the largest float, they all stay exact.
fn intervals(values: Vec<RBig>) -> Vec<Value> {
    let ends: Vec<(f64, f64)> = values.iter().map(enclose).collect();
    if ends.iter().all(|(_, high)| high.is_finite()) {
        ends.into_iter().map(|(low, high)| between(low, high)).collect()
    } else {
        values.into_iter().map(Value::Exact).collect()
    }
}

/// Each unknown's value. Where a run ends only by a rare streak of coins, iteration takes about as many
/// sweeps as the value is large, so elimination in fractions is given an equal share of the time.
pub(crate) fn iterate(equations: &Equations, precision: f64, budget: &Budget) -> Result<Vec<Value>, ResourceLimit> {
    let open = |&&unknown: &&usize| !equations.choices[unknown].is_empty();
    let order: Vec<usize> = equations.components.members.iter().flatten().filter(open).copied().collect();
    let branches: u64 = equations.choices.iter().flatten().map(|choice| choice.len() as u64).sum();
    let mut may_eliminate = true;
    let mut low = Sweeper::new(equations, Rounding::Down, Sweeps::Cost);
    let mut gained = Sweeper::new(equations, Rounding::Up, Sweeps::Cost);
    let mut unfinished = Sweeper::new(equations, Rounding::Up, Sweeps::Probability);
    order.iter().for_each(|&unknown| unfinished.values[unknown] = 1.0);
    for sweeps in 1u64.. {
        budget.spend(order.len() as u64)?;
        let changed = low.sweep(&order) | gained.sweep(&order) | unfinished.sweep(&order);
        let finished = (1.0 - unfinished.largest()).next_down();
        if finished > 0.0 {
            let largest = (gained.largest() / finished).next_up();
            let high =
                |u: usize| Rounding::Up.dot([(1.0, gained.values[u]), (largest, unfinished.values[u])].into_iter());
            if order.iter().all(|&u| high(u) - low.values[u] <= precision * low.values[u]) {
                return Ok((0..low.values.len()).map(|u| between(low.values[u], high(u))).collect());
            }
        }
        if !changed {
            break;
        }
        if may_eliminate && sweeps >= SWEEPS_BEFORE_ELIMINATION && sweeps.is_power_of_two() {
            let allowed = sweeps.saturating_mul(branches * EFFORT_PER_BRANCH).min(LIMIT);
            match solve(equations, allowed, budget) {
                Ok(values) => return Ok(intervals(values)),
                Err(ResourceLimit::GaveUp(_)) => may_eliminate = allowed < LIMIT,
                Err(ResourceLimit::Memory { .. }) => may_eliminate = false,
                Err(stopped) => return Err(stopped),
            }
        }
    }
    solve(equations, LIMIT, budget).map(intervals)
}

#[derive(Clone, Copy, PartialEq)]
enum Sweeps {
    Cost,
    /// The probability of not having reached the goal yet.
    Probability,
}

struct Sweeper<'a> {
    equations: &'a Equations<'a>,
    rounding: Rounding,
    sweeps: Sweeps,
    probabilities: Vec<f64>,
    values: Vec<f64>,
}

impl<'a> Sweeper<'a> {
    fn new(equations: &'a Equations, rounding: Rounding, sweeps: Sweeps) -> Self {
        let probabilities = rounding.all(equations.probabilities.iter());
        let values = vec![0.0; equations.choices.len()];
        Self { equations, rounding, sweeps, probabilities, values }
    }

    /// Whether any value changed.
    fn sweep(&mut self, order: &[usize]) -> bool {
        let mut changed = false;
        for &unknown in order {
            let choices = &self.equations.choices[unknown];
            let mut value = choices.iter().map(|branches| self.mean_over(branches)).fold(0.0, f64::max);
            if self.sweeps == Sweeps::Probability && value > 0.0 {
                value = value.clamp(LEAST_CHANCE, 1.0);
            }
            changed |= value != self.values[unknown];
            self.values[unknown] = value;
        }
        changed
    }

    fn mean_over(&self, branches: &[Branch]) -> f64 {
        let term = |branch: &Branch| {
            let cost = if self.sweeps == Sweeps::Cost { f64::from(branch.cost) } else { 0.0 };
            (self.probabilities[branch.probability as usize], cost + self.values[self.equations.target(branch)])
        };
        self.rounding.dot(branches.iter().map(term))
    }

    fn largest(&self) -> f64 {
        self.values.iter().copied().fold(0.0, f64::max)
    }
}
