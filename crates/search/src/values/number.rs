//! What floating point and fractions have in common, and the probabilities of steps in either.
//!
//! Nothing is ever subtracted, so each floating-point result has a small relative error.

use dashu_int::ops::BitTest;
use dashu_ratio::RBig;
use stabcheck_verdict::{Budget, ResourceLimit};

use crate::mdp::Mdp;

/// The least probability that floating point is used for. A product of two is at least 1e-280, well
/// above 2.2e-308, where floats begin to lose their relative accuracy.
pub const TINY: f64 = 1e-140;

pub trait Scalar: Clone + PartialOrd + Send + Sync {
    fn of(fraction: &RBig) -> Self;
    fn whole(value: u64) -> Self;
    fn add_product(&mut self, a: &Self, b: &Self);
    fn add(&mut self, other: &Self);
    fn times(&self, other: &Self) -> Self;
    fn over(&self, other: &Self) -> Self;
    /// Whether it is greater by more than rounding explains.
    fn beats(&self, other: &Self) -> bool;
    /// Whether a probability is too small to compute with.
    fn is_tiny(&self) -> bool;
    /// About how much work an operation on it is.
    fn weight(&self) -> u64;
    fn bytes(&self) -> usize;
}

impl Scalar for f64 {
    fn of(fraction: &RBig) -> Self {
        fraction.to_f64().value()
    }

    fn whole(value: u64) -> Self {
        value as f64
    }

    fn add_product(&mut self, a: &Self, b: &Self) {
        *self += a * b;
    }

    fn add(&mut self, other: &Self) {
        *self += other;
    }

    fn times(&self, other: &Self) -> Self {
        self * other
    }

    fn over(&self, other: &Self) -> Self {
        self / other
    }

    fn beats(&self, other: &Self) -> bool {
        self - other > other.abs() * 16.0 * f64::EPSILON
    }

    fn is_tiny(&self) -> bool {
        *self < TINY
    }

    fn weight(&self) -> u64 {
        1
    }

    fn bytes(&self) -> usize {
        size_of::<Self>()
    }
}

impl Scalar for RBig {
    fn of(fraction: &RBig) -> Self {
        fraction.clone()
    }

    fn whole(value: u64) -> Self {
        value.into()
    }

    fn add_product(&mut self, a: &Self, b: &Self) {
        *self += a * b;
    }

    fn add(&mut self, other: &Self) {
        *self += other;
    }

    fn times(&self, other: &Self) -> Self {
        self * other
    }

    fn over(&self, other: &Self) -> Self {
        self / other
    }

    fn beats(&self, other: &Self) -> bool {
        self > other
    }

    fn is_tiny(&self) -> bool {
        false
    }

    fn weight(&self) -> u64 {
        4 + self.denominator().bit_len() as u64 / 16
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + (self.numerator().bit_len() + self.denominator().bit_len()) / 8
    }
}

/// The floats on either side of a fraction that is not negative. Past the largest float, the upper one is infinite.
pub fn enclose(fraction: &RBig) -> (f64, f64) {
    let near = fraction.to_f64().value();
    if RBig::try_from(near).is_ok_and(|back| back == *fraction) {
        (near, near)
    } else {
        (near.next_down().max(0.0), near.next_up())
    }
}

/// The probabilities of each action's outcomes, and its weight for a random scheduler.
pub struct Weights<T> {
    by_action: Vec<Option<(Vec<T>, T)>>,
    /// The most roundings in one of them.
    pub roundings: usize,
}

impl<T: Scalar> Weights<T> {
    /// `None` if a probability is too small for this kind of number.
    pub fn new(mdp: &Mdp, budget: &Budget) -> Result<Option<Self>, ResourceLimit> {
        let mut weights = Self { by_action: vec![None; mdp.actions.len()], roundings: 0 };
        let mut bytes = 0;
        for &action in &mdp.action_of_step {
            if weights.by_action[action as usize].is_none() {
                let mut outcomes = vec![T::whole(1)];
                let mut share = T::whole(1);
                for mover in mdp.actions.moves(action) {
                    let own = mover.probabilities.iter().map(T::of);
                    outcomes =
                        own.flat_map(|own| outcomes.iter().map(|later| own.times(later)).collect::<Vec<_>>()).collect();
                    share = share.over(&T::whole(mover.choice_count));
                }
                if outcomes.iter().chain([&share]).any(T::is_tiny) {
                    return Ok(None);
                }
                bytes += outcomes.iter().map(T::bytes).sum::<usize>();
                budget.afford(bytes as u128)?;
                budget.check_cancelled()?;
                // For each mover: converting its probability and multiplying by it, then converting
                // its number of choices and dividing by that.
                weights.roundings = weights.roundings.max(4 * mdp.actions.moves(action).count());
                weights.by_action[action as usize] = Some((outcomes, share));
            }
        }
        Ok(Some(weights))
    }

    pub fn of(&self, action: u32) -> &(Vec<T>, T) {
        self.by_action[action as usize].as_ref().expect("each action was weighed")
    }

    /// Each edge of some steps with its probability, up to a common factor, if they are drawn at random.
    pub fn edges<'a>(&'a self, mdp: &'a Mdp, steps: std::ops::Range<usize>) -> impl Iterator<Item = (usize, T)> {
        let alone = steps.len() == 1;
        steps.flat_map(move |step| {
            let (outcomes, share) = self.of(mdp.action_of_step[step]);
            mdp.graph
                .edges(step)
                .zip(outcomes.iter().map(move |outcome| if alone { outcome.clone() } else { outcome.times(share) }))
        })
    }
}

/// A state's steps, grouped as the scheduler chooses among them: one by one, or at `random` all together.
pub fn options(mdp: &Mdp, state: usize, random: bool) -> impl Iterator<Item = std::ops::Range<usize>> {
    let steps = mdp.graph.steps(state);
    let length = if random { steps.len().max(1) } else { 1 };
    steps.step_by(length).map(move |first| first..first + length)
}
