//! Seeded random draws, spelt out here so that a seed keeps its run from one release to the next.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

pub(crate) struct Dice(ChaCha8Rng);

impl Dice {
    /// The streams of one seed are independent.
    pub fn new(seed: u64, stream: u64) -> Self {
        let mut generator = ChaCha8Rng::seed_from_u64(seed);
        generator.set_stream(stream);
        Self(generator)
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

    /// From 0 up to, but not including, 1.
    pub fn fraction(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }
}
