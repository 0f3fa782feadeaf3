//! Gauss-Seidel sweeps over Bellman's equations, one block after another.

use std::ops::Range;

use stabcheck_verdict::{Budget, ResourceLimit};

use super::accelerate::{self, Pace};
use super::eliminate::{self, Elimination};
use super::equations::Equations;
use super::prove::Bellman;

/// Elimination is cheap on a block of up to this size, however densely it fills in.
const SMALL_BLOCK: usize = 4096;
/// A larger block gets so many times more iterations before elimination is first tried.
const LARGE_BLOCK_DELAY: usize = 8;

impl Bellman for Equations<f64> {
    fn unknowns(&self) -> usize {
        self.graph.states()
    }

    fn roundings(&self) -> usize {
        self.roundings
    }

    fn apply(&self, values: &[f64]) -> Vec<f64> {
        (0..values.len()).map(|unknown| self.largest_row(unknown, values)).collect()
    }

    fn solve(&self, values: &mut [f64], bias: f64, tolerance: f64, budget: &Budget) -> Result<bool, ResourceLimit> {
        for block in &self.blocks {
            let plain = |values: &mut [f64]| {
                block.clone().for_each(|unknown| values[unknown] = (self.largest_row(unknown, values) + bias).max(0.0));
            };
            if block.len() == 1 {
                plain(values);
                continue;
            }
            let rows = self.graph.steps(block.end - 1).end - self.graph.steps(block.start).start;
            let held = 2 * self.graph.bytes() + (values.len() * 40 + block.len() * accelerate::BYTES) as u128;
            budget.afford(held)?;
            let fits = budget.afford(held + (rows * size_of::<Row>()) as u128).is_ok();
            let narrow = fits.then(|| Narrow::new(self, block.clone(), bias, values)).flatten();
            let sweep = |values: &mut [f64]| match &narrow {
                Some(narrow) => narrow.sweep(&mut values[block.clone()]),
                None => plain(values),
            };
            // Either method can be far slower than the other, so they take turns with doubling effort.
            let is_small = block.len() <= SMALL_BLOCK;
            let edges = self.graph.all_edges(block.end - 1).end - self.graph.all_edges(block.start).start;
            let max_iterations = self.tuning.iterations * if is_small { 1 } else { LARGE_BLOCK_DELAY };
            let mut pace = Pace { tolerance, sweeps: 4, max_iterations };
            let mut work = if is_small { eliminate::MAX_WORK } else { (edges * max_iterations / 8) as u64 };
            while !accelerate::iterate(values, block.clone(), pace, budget, sweep)? {
                match eliminate::in_floats(self, block.clone(), bias, values, work, &budget.minus(held))? {
                    Elimination::Done => break,
                    Elimination::Underflow => return Ok(false),
                    Elimination::TooMuchWork => {}
                }
                // A small block has had work enough for all but the densest, so iteration gets the rest.
                pace.max_iterations = if is_small { usize::MAX } else { pace.max_iterations.saturating_mul(2) };
                work = work.saturating_mul(2);
            }
            if !values[block.clone()].iter().all(|value| value.is_finite()) {
                return Ok(false);
            }
        }
        Ok(values.iter().all(|value| value.is_finite()))
    }
}

/// A block whose rows each have at most two of its unknowns, as one coin gives. Its sweep has no
/// branch to mispredict, which is most of what the plain one costs.
struct Narrow(Vec<Row>);

struct Row {
    constant: f64,
    weights: [f64; 2],
    unknowns: [u32; 2],
    owner: u32,
    /// All ones if the row before it has the same owner.
    follows: i32,
}

impl Narrow {
    /// The blocks before it must be solved.
    fn new(equations: &Equations<f64>, block: Range<usize>, bias: f64, values: &[f64]) -> Option<Self> {
        let graph = &equations.graph;
        let mut rows = Vec::with_capacity(graph.steps(block.end - 1).end - graph.steps(block.start).start);
        for (owner, unknown) in (0..).zip(block.clone()) {
            for (place, row) in graph.steps(unknown).enumerate() {
                let (_, constant, terms) = equations.row(row);
                let follows = -i32::from(place > 0);
                let mut row = Row { constant: constant + bias, weights: [0.0; 2], unknowns: [0; 2], owner, follows };
                let mut used = 0;
                for (other, &weight) in terms {
                    if block.contains(&other) {
                        *row.weights.get_mut(used)? = weight;
                        row.unknowns[used] = (other - block.start) as u32;
                        used += 1;
                    } else {
                        row.constant += weight * values[other];
                    }
                }
                rows.push(row);
            }
        }
        Some(Self(rows))
    }

    fn sweep(&self, values: &mut [f64]) {
        // Floats that are not negative are ordered as their bits are, and negative ones come below 0.
        let mut largest = 0i64;
        for row in &self.0 {
            let [a, b] = row.unknowns.map(|unknown| values[unknown as usize]);
            let value = row.constant + row.weights[0] * a + row.weights[1] * b;
            largest = (largest & i64::from(row.follows)).max(value.to_bits() as i64);
            // No row reads its own owner, so an early value does no harm.
            values[row.owner as usize] = f64::from_bits(largest as u64);
        }
    }
}
