//! Fixed-point iteration with Anderson's acceleration (Walker and Ni, "Anderson Acceleration for
//! Fixed-Point Iterations"). It only guesses: whatever it finds is proved afterwards.

use std::collections::VecDeque;
use std::ops::Range;

use stabcheck_verdict::{Budget, ResourceLimit};

/// How many earlier iterates to combine.
const WINDOW: usize = 6;
/// What it holds for each value.
pub const BYTES: usize = 16 * (WINDOW + 2);
/// Iterations without a new smallest change before plain sweeps take over for a while.
const STALL: usize = 24;

/// How to iterate.
#[derive(Clone, Copy)]
pub struct Pace {
    pub tolerance: f64,
    /// Sweeps in one iteration. Cheap sweeps do better several at a time.
    pub sweeps: usize,
    pub max_iterations: usize,
}

/// Iterates until a sweep changes no value of the block by more than the tolerance, or than
/// rounding explains. Says whether it got there.
pub fn iterate(
    values: &mut [f64],
    block: Range<usize>,
    mut pace: Pace,
    budget: &Budget,
    mut sweep: impl FnMut(&mut [f64]),
) -> Result<bool, ResourceLimit> {
    let mut history = History::default();
    let mut change = Vec::new();
    let mut best = Vec::new();
    let mut least = f64::INFINITY;
    let mut stalled = 0;
    let mut plain_left = 0;
    let mut plain_next = STALL;
    for _ in 0..pace.max_iterations {
        budget.spend(block.len() as u64)?;
        change.clear();
        change.extend_from_slice(&values[block.clone()]);
        (0..pace.sweeps).for_each(|_| sweep(values));
        let values = &mut values[block.clone()];
        change.iter_mut().zip(&*values).for_each(|(change, new)| *change = new - *change);
        let size = largest(&change);
        if size <= pace.tolerance.max(8.0 * f64::EPSILON * largest(values)) {
            // The changes of several sweeps may cancel on a periodic chain, so single ones finish the job.
            if std::mem::replace(&mut pace.sweeps, 1) == 1 {
                return Ok(true);
            }
            (history, least) = (History::default(), f64::INFINITY);
            continue;
        }
        if size < least || plain_left > 0 {
            (least, stalled) = (size, 0);
            best.clear();
            best.extend_from_slice(values);
        }
        stalled += 1;
        if plain_left > 0 {
            plain_left -= 1;
        } else if stalled > STALL {
            values.copy_from_slice(&best);
            (history, plain_left, plain_next) = (History::default(), plain_next, 2 * plain_next);
        } else {
            history.extrapolate(values, &change);
        }
    }
    Ok(false)
}

fn largest(values: &[f64]) -> f64 {
    let (quads, rest) = values.as_chunks::<4>();
    let greater = |most: f64, value: f64| if value.abs() > most { value.abs() } else { most };
    let most = quads.iter().fold([0.0; 4], |most, quad| std::array::from_fn(|at| greater(most[at], quad[at])));
    most.iter().chain(rest).copied().fold(0.0, greater)
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    let (a, rest_a) = a.as_chunks::<8>();
    let (b, rest_b) = b.as_chunks::<8>();
    let sums = a.iter().zip(b).fold([0.0; 8], |sums, (a, b)| std::array::from_fn(|at| sums[at] + a[at] * b[at]));
    sums.iter().sum::<f64>() + rest_a.iter().zip(rest_b).map(|(a, b)| a * b).sum::<f64>()
}

/// The last few iterates and their changes, with the products of those changes.
#[derive(Default)]
struct History {
    iterates: VecDeque<(Vec<f64>, Vec<f64>)>,
    products: VecDeque<VecDeque<f64>>,
}

impl History {
    /// Replaces an iterate by the mixture of the recent ones whose change is smallest.
    fn extrapolate(&mut self, values: &mut [f64], change: &[f64]) {
        let mut newest = Default::default();
        if self.iterates.len() > WINDOW {
            newest = self.iterates.pop_front().unwrap_or_default();
            self.products.pop_front();
            self.products.iter_mut().for_each(|row| _ = row.pop_front());
        }
        values.clone_into(&mut newest.0);
        change.clone_into(&mut newest.1);
        self.iterates.push_back(newest);
        let row: VecDeque<_> = self.iterates.iter().map(|earlier| dot(&earlier.1, change)).collect();
        self.products.iter_mut().zip(&row).for_each(|(earlier, &product)| earlier.push_back(product));
        self.products.push_back(row);
        let Some(shares) = self.shares() else { return };
        let newest = &self.iterates[shares.len()].0;
        for (share, (earlier, _)) in shares.iter().zip(&self.iterates) {
            values
                .iter_mut()
                .zip(earlier.iter().zip(newest))
                .for_each(|(value, (earlier, newest))| *value += share * (earlier - newest));
        }
    }

    /// Of each iterate but the newest, by least squares.
    fn shares(&self) -> Option<Vec<f64>> {
        let last = self.iterates.len() - 1;
        let products = &self.products;
        let entry = |i: usize, j: usize| {
            let towards = products[last][last] - products[i][last];
            if j == last {
                towards
            } else {
                (products[i][j] - products[last][j] + towards) * if i == j { 1.0 + 1e-12 } else { 1.0 }
            }
        };
        let mut rows: Vec<Vec<_>> = (0..last).map(|i| (0..=last).map(|j| entry(i, j)).collect()).collect();
        for pivot in 0..last {
            let pivot_row = rows[pivot].clone();
            for (_, row) in rows.iter_mut().enumerate().filter(|(at, _)| *at != pivot) {
                let factor = row[pivot] / pivot_row[pivot];
                row.iter_mut().zip(&pivot_row).for_each(|(entry, above)| *entry -= factor * above);
            }
        }
        rows.iter().enumerate().map(|(at, row)| Some(row[last] / row[at]).filter(|share| share.abs() < 1e12)).collect()
    }
}
