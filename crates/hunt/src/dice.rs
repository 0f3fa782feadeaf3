//! Seeded random draws, spelt out here so that a seed gives the same runs on every machine.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

#[derive(Clone)]
pub(crate) struct Dice(ChaCha8Rng);

impl Dice {
    /// The streams of one seed are independent.
    pub fn new(seed: u64, stream: u64) -> Self {
        let mut generator = ChaCha8Rng::seed_from_u64(seed);
        generator.set_stream(stream);
        Self(generator)
    }

    /// Other dice, which are independent of what these go on to draw.
    pub fn split(&mut self) -> Self {
        Self::new(self.0.next_u64(), 0)
    }

    pub fn below(&mut self, bound: usize) -> usize {
        // The last, incomplete cycle of remainders would favour the small ones.
        let bound = bound as u64;
        let mut draw = self.0.next_u64();
        while draw >= u64::MAX - u64::MAX % bound {
            draw = self.0.next_u64();
        }
        (draw % bound) as usize
    }

    pub fn flip(&mut self) -> bool {
        self.0.next_u32() & 1 == 1
    }

    /// True once in so many times.
    pub fn one_in(&mut self, times: usize) -> bool {
        self.below(times) == 0
    }

    /// From 0 up to, but not including, 1.
    pub fn fraction(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    /// The position of one of some chances, which add up to 1.
    pub fn weighted(&mut self, chances: impl Iterator<Item = f64>) -> usize {
        let mut rest = self.fraction();
        let mut drawn = 0;
        for (position, chance) in chances.enumerate() {
            drawn = position;
            rest -= chance;
            if rest < 0.0 {
                break;
            }
        }
        drawn
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}

/// Adds a number to a hash. Its high bits depend on all that was added.
#[inline]
pub(crate) fn mix(hash: u64, number: u64) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    (hash.rotate_left(26) ^ number).wrapping_add(1).wrapping_mul(GOLDEN_RATIO)
}
