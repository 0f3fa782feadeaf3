//! Gauss-Seidel sweeps over Bellman's equations, one block after another.
//!
//! A large block is swept in batches. The threads share one batch, and read only the values from before it, so
//! the arithmetic is the same on any number of them.

use std::cell::Cell;
use std::ops::Range;

use stabcheck_verdict::{Budget, ResourceLimit};

use super::accelerate::{self, Pace};
use super::eliminate::{self, Elimination};
use super::equations::Equations;
use super::prove::Bellman;
use crate::base::parallel;
use crate::tuning::FastPath;
use crate::tuning::{LARGE_COMPONENT_DELAY, SMALL_COMPONENT};

impl Bellman for Equations<f64> {
    fn unknowns(&self) -> usize {
        self.graph.states()
    }

    fn roundings(&self) -> usize {
        self.roundings
    }

    fn apply(&self, values: &[f64]) -> Vec<f64> {
        let mut applied = vec![0.0; values.len()];
        parallel::fill(&mut applied, self.tuning.equations_per_batch, &|first, part| {
            (first..).zip(part).for_each(|(unknown, value)| *value = self.largest_row(unknown, values));
        });
        applied
    }

    fn solve(&self, values: &mut [f64], bias: f64, tolerance: f64, budget: &Budget) -> Result<bool, ResourceLimit> {
        for block in &self.blocks {
            if block.len() == 1 {
                values[block.start] = self.biased(block.start, values, bias);
                continue;
            }
            let rows = self.graph.steps_of_all(block.clone()).len();
            let held = 2 * self.graph.bytes() + (values.len() * 40 + block.len() * accelerate::BYTES) as u128;
            budget.afford(held)?;
            let fits = budget.afford(held + (rows * size_of::<Equation>()) as u128).is_ok();
            let narrow = fits.then(|| Narrow::new(self, block.clone(), bias, values)).flatten();
            let sweep = |values: &mut [f64]| self.sweep(block.clone(), narrow.as_ref(), values, bias);
            // Either method can be far slower than the other, so they take turns with doubling effort.
            let is_small = block.len() <= SMALL_COMPONENT;
            let edges = self.graph.all_edges(block.end - 1).end - self.graph.all_edges(block.start).start;
            let max_iterations = self.tuning.iterations * if is_small { 1 } else { LARGE_COMPONENT_DELAY };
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

impl Equations<f64> {
    #[inline(always)]
    fn biased(&self, unknown: usize, values: &[f64], bias: f64) -> f64 {
        (self.largest_row(unknown, values) + bias).max(0.0)
    }

    fn sweep(&self, block: Range<usize>, narrow: Option<&Narrow>, values: &mut [f64], bias: f64) {
        let Some(batches) = self.tuning.batches(block.len()) else {
            let Some(Narrow(rows)) = narrow else {
                return block.for_each(|unknown| values[unknown] = self.biased(unknown, values, bias));
            };
            let values = Cell::from_mut(values).as_slice_of_cells();
            return evaluate(rows, |unknown| values[unknown].get(), |unknown, value| values[unknown].set(value));
        };
        self.tuning.note(FastPath::BatchedSweeps);
        let mut updated = Vec::new();
        for batch in parallel::parts(block.clone(), block.len().div_ceil(batches)) {
            updated.resize(batch.len(), 0.0);
            parallel::fill(&mut updated, self.tuning.equations_per_task, &|offset, part| {
                let first = batch.start + offset;
                let Some(Narrow(rows)) = narrow else {
                    return (first..)
                        .zip(part)
                        .for_each(|(unknown, value)| *value = self.biased(unknown, values, bias));
                };
                let skipped = self.graph.steps_of_all(block.start..first).len();
                let rows = &rows[skipped..][..self.graph.steps_of_all(first..first + part.len()).len()];
                evaluate(rows, |unknown| values[unknown], |unknown, value| part[unknown - first] = value);
            });
            values[batch].copy_from_slice(&updated);
        }
    }
}

/// A block whose rows each have at most two of its unknowns, as one coin gives. Its sweep has no
/// branch to mispredict, which is most of what the plain one costs.
struct Narrow(Vec<Equation>);

#[derive(Clone, Copy, Default)]
struct Equation {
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
        let fill = |(owners, rows): (Range<usize>, &mut [Equation])| {
            let numbers = owners.flat_map(|owner| graph.steps(owner).map(move |number| (owner, number)));
            for ((owner, number), row) in numbers.zip(rows) {
                let (_, constant, terms) = equations.row(number);
                *row = Equation {
                    constant: constant + bias,
                    weights: [0.0; 2],
                    unknowns: [block.start as u32; 2],
                    owner: owner as u32,
                    follows: -i32::from(number > graph.steps(owner).start),
                };
                let mut used = 0;
                for (other, &weight) in terms {
                    if block.contains(&other) {
                        *row.weights.get_mut(used)? = weight;
                        row.unknowns[used] = other as u32;
                        used += 1;
                    } else {
                        row.constant += weight * values[other];
                    }
                }
            }
            Some(())
        };
        let is_wide = |row| graph.outcomes(row).filter(|other| block.contains(other)).nth(2).is_some();
        // As a rule a wide row comes early, and then the memory is never touched.
        if graph.steps_of_all(block.clone()).take(1024).any(is_wide) {
            return None;
        }
        let mut rows = vec![Equation::default(); graph.steps_of_all(block.clone()).len()];
        let mut rest = &mut rows[..];
        let parts = parallel::parts(block.clone(), equations.tuning.equations_per_batch).map(|owners| {
            let count = graph.steps_of_all(owners.clone()).len();
            (owners, rest.split_off_mut(..count).expect("each row has its place"))
        });
        parallel::map(parts, fill).iter().all(Option::is_some).then_some(Self(rows))
    }
}

/// Gives each owner the largest of its rows.
#[inline(always)]
fn evaluate(rows: &[Equation], read: impl Fn(usize) -> f64, mut write: impl FnMut(usize, f64)) {
    // Floats that are not negative are ordered as their bits are, and negative ones come below 0.
    let mut largest = 0i64;
    for row in rows {
        let [a, b] = row.unknowns.map(|unknown| read(unknown as usize));
        let value = row.constant + row.weights[0] * a + row.weights[1] * b;
        largest = (largest & i64::from(row.follows)).max(value.to_bits() as i64);
        // No row gives its own owner any weight, so an early value does no harm.
        write(row.owner as usize, f64::from_bits(largest as u64));
    }
}
