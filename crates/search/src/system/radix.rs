//! Numbers for the valuations of some digits.

use stabcheck_verdict::ResourceLimit;

use super::eval::{Digits, Evaluator};

/// Some digits, and their valuations numbered in mixed radix with the first digit lowest.
#[derive(Clone, Debug)]
pub struct Radix {
    pub digits: Vec<usize>,
    pub sizes: Vec<u64>,
    pub strides: Vec<u64>,
    /// At most `u64::MAX`.
    pub count: u64,
}

impl Radix {
    pub fn new(digits: Vec<usize>, all_sizes: &[u64]) -> Self {
        let sizes: Vec<_> = digits.iter().map(|&digit| all_sizes[digit]).collect();
        let mut count = 1u64;
        let stride = |&size: &u64| {
            let next = count.saturating_mul(size);
            std::mem::replace(&mut count, next)
        };
        let strides = sizes.iter().map(stride).collect();
        Self { digits, sizes, strides, count }
    }

    pub fn of_all(sizes: &[u64]) -> Self {
        Self::new((0..sizes.len()).collect(), sizes)
    }

    /// Those of its digits that are wanted.
    pub fn part(&self, is_wanted: impl Fn(usize) -> bool) -> Self {
        let mut sizes = vec![0; self.digits.iter().max().map_or(0, |last| last + 1)];
        self.digits.iter().zip(&self.sizes).for_each(|(&digit, &size)| sizes[digit] = size);
        Self::new(self.digits.iter().copied().filter(|&digit| is_wanted(digit)).collect(), &sizes)
    }

    pub fn place_of(&self, digit: usize) -> Option<usize> {
        self.digits.iter().position(|&other| other == digit)
    }

    /// Of the valuation with these values at its places.
    pub fn number(&self, values: &[u64]) -> u64 {
        values.iter().zip(&self.strides).map(|(value, stride)| value * stride).sum()
    }

    pub fn value(&self, place: usize, valuation: u64) -> u64 {
        valuation / self.strides[place] % self.sizes[place]
    }

    /// The values at a place of consecutive valuations.
    pub fn fill(&self, place: usize, first: u64, column: &mut [i64]) {
        let stride = self.strides[place];
        let size = self.sizes[place] as i64;
        let mut value = self.value(place, first) as i64;
        let mut left = stride - first % stride;
        for out in column {
            *out = value;
            left -= 1;
            if left == 0 {
                (value, left) = (if value + 1 == size { 0 } else { value + 1 }, stride);
            }
        }
    }

    /// For each valuation, the number of its restriction to some of the digits.
    pub fn restrictions(&self, part: &Radix) -> Vec<u32> {
        let mut numbers = Vec::with_capacity(self.count as usize);
        numbers.push(0);
        for (&digit, &size) in self.digits.iter().zip(&self.sizes) {
            let stride = part.place_of(digit).map_or(0, |place| part.strides[place] as u32);
            let below = numbers.len();
            for value in 1..size as u32 {
                numbers.extend_from_within(..below);
                numbers[below * value as usize..].iter_mut().for_each(|number| *number += value * stride);
            }
        }
        numbers
    }

    /// Runs the evaluator on every valuation, with `other` giving the digits that are not here, and
    /// calls `visit` with each run's first valuation and length.
    pub fn tabulate(
        &self,
        evaluator: &mut Evaluator,
        other: impl Fn(usize) -> u64,
        mut visit: impl FnMut(&Evaluator, u64, usize) -> Result<(), ResourceLimit>,
    ) -> Result<(), ResourceLimit> {
        for first in (0..self.count).step_by(evaluator.max_lanes()) {
            let lanes = evaluator.max_lanes().min((self.count - first) as usize);
            let fill = |digit, column: &mut [i64]| match self.place_of(digit) {
                Some(place) => self.fill(place, first, column),
                None => column.fill(other(digit) as i64),
            };
            evaluator.run(lanes, &mut Digits(fill));
            visit(evaluator, first, lanes)?;
        }
        Ok(())
    }
}
