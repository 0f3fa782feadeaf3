//! A set of states as one bit each, which threads may change while others read it.
//!
//! A page that is never written takes no memory, so no operation writes a word that it does not change.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Words of zeros at each end, so that a block may be read at any shift.
pub const MARGIN: usize = 24;

pub struct Set {
    words: Vec<AtomicU64>,
}

impl Set {
    pub fn empty(bits: usize) -> Self {
        Self { words: bytemuck::zeroed_vec(bits.div_ceil(64) + 2 * MARGIN) }
    }

    /// An empty set of the same states.
    pub fn like(&self) -> Self {
        Self::empty(self.words().len() * 64)
    }

    pub fn words(&self) -> &[AtomicU64] {
        &self.words[MARGIN..self.words.len() - MARGIN]
    }

    pub fn bytes(&self) -> u128 {
        size_of_val(self.words()) as u128
    }

    pub fn with_margins(&self) -> &[AtomicU64] {
        &self.words
    }

    #[inline(always)]
    pub fn contains(&self, position: usize) -> bool {
        self.words[MARGIN + position / 64].load(Relaxed) >> (position % 64) & 1 != 0
    }

    pub fn insert(&self, position: usize) {
        self.words()[position / 64].fetch_or(1 << (position % 64), Relaxed);
    }

    /// Sets a word that is still zero.
    #[inline(always)]
    pub fn fill_word(&self, word: usize, bits: u64) {
        if bits != 0 {
            self.words[MARGIN + word].store(bits, Relaxed);
        }
    }

    pub fn remove(&self, position: usize) {
        self.words()[position / 64].fetch_and(!(1 << (position % 64)), Relaxed);
    }

    pub fn count(&self) -> u64 {
        self.words.iter().map(|word| u64::from(word.load(Relaxed).count_ones())).sum()
    }

    pub fn first(&self) -> Option<usize> {
        self.iter().next()
    }

    pub fn is_empty(&self) -> bool {
        self.first().is_none()
    }

    pub fn is_subset(&self, other: &Self) -> bool {
        self.words.iter().zip(&other.words).all(|(word, other)| word.load(Relaxed) & !other.load(Relaxed) == 0)
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.words.iter().zip(&other.words).any(|(word, other)| word.load(Relaxed) & other.load(Relaxed) != 0)
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.iter_words(0..self.words().len())
    }

    pub fn iter_words(&self, words: std::ops::Range<usize>) -> impl Iterator<Item = usize> {
        let occupied = (words.start..).zip(&self.words()[words]).filter(|(_, word)| word.load(Relaxed) != 0);
        occupied.flat_map(|(at, word)| members(word.load(Relaxed)).map(move |bit| at * 64 + bit))
    }

    fn combine(&mut self, other: &Self, f: impl Fn(u64, u64) -> u64) {
        for (word, other) in self.words.iter_mut().zip(&other.words) {
            let combined = f(*word.get_mut(), other.load(Relaxed));
            if combined != *word.get_mut() {
                *word.get_mut() = combined;
            }
        }
    }

    pub fn unite(&mut self, other: &Self) {
        self.combine(other, |a, b| a | b);
    }

    pub fn intersect(&mut self, other: &Self) {
        self.combine(other, |a, b| a & b);
    }

    pub fn toggle(&mut self, other: &Self) {
        self.combine(other, |a, b| a ^ b);
    }

    /// Flips every bit, also those that stand for no state.
    pub fn invert(&mut self) {
        self.words.iter_mut().for_each(|word| *word.get_mut() = !*word.get_mut());
    }

    pub fn subtract(&mut self, other: &Self) {
        self.combine(other, |a, b| a & !b);
    }
}

impl Clone for Set {
    fn clone(&self) -> Self {
        let mut copy = self.like();
        copy.unite(self);
        copy
    }
}

/// The places of the ones in a word, ascending.
pub fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(lowest)
    })
}
