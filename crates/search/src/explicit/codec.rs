//! Packs small numbers into words.

use stabcheck_ground::Op;

use crate::system::System;
use crate::system::eval::Inputs;

#[derive(Clone, Copy)]
pub struct Field {
    word: u32,
    shift: u32,
    mask: u64,
}

impl Field {
    #[inline(always)]
    pub fn get(self, state: &[u64]) -> u64 {
        state[self.word as usize] >> self.shift & self.mask
    }

    #[inline(always)]
    pub fn set(self, state: &mut [u64], value: u64) {
        let word = &mut state[self.word as usize];
        *word = *word & !(self.mask << self.shift) | value << self.shift;
    }
}

#[derive(Clone)]
pub struct Codec {
    pub fields: Vec<Field>,
    pub words: usize,
}

impl Codec {
    /// For the system's digits.
    pub fn new(system: &System) -> Self {
        let widths = system.sizes().iter().map(|size| u64::BITS - (size - 1).leading_zeros());
        let codec = Self::after(0, widths, system.tuning.word_bits);
        Self { words: codec.words.max(1), ..codec }
    }

    /// For fields of these widths, which come after some words. Fields share a word up to `word_bits`.
    pub fn after(words: usize, widths: impl IntoIterator<Item = u32>, word_bits: u32) -> Self {
        let mut used: Vec<u32> = Vec::new();
        let place = |bits: u32| {
            let word = used.iter().position(|&used| used + bits.max(1) <= word_bits).unwrap_or_else(|| {
                used.push(0);
                used.len() - 1
            });
            used[word] += bits;
            Field { word: (words + word) as u32, shift: used[word] - bits, mask: ((1u128 << bits) - 1) as u64 }
        };
        Self { fields: widths.into_iter().map(place).collect(), words: words + used.len() }
    }

    pub fn pack(&self, digits: &[u64]) -> Vec<u64> {
        let mut state = Vec::new();
        self.append(digits, &mut state);
        state
    }

    pub fn append(&self, digits: &[u64], states: &mut Vec<u64>) {
        let start = states.len();
        states.resize(start + self.words, 0);
        self.fields.iter().zip(digits).for_each(|(field, &digit)| field.set(&mut states[start..], digit));
    }

    pub fn unpack(&self, state: &[u64]) -> Vec<u64> {
        self.fields.iter().map(|field| field.get(state)).collect()
    }

    /// Packed states, as an evaluator's inputs.
    pub fn inputs<'a, F: Fn(usize) -> &'a [u64]>(&'a self, state: F) -> Packed<'a, F> {
        Packed { codec: self, state }
    }
}

pub struct Packed<'a, F> {
    codec: &'a Codec,
    state: F,
}

impl<'a, F: Fn(usize) -> &'a [u64]> Inputs for Packed<'a, F> {
    fn fill(&mut self, op: &Op, column: &mut [i64]) {
        let Op::Digit(digit) = op else { unreachable!("terms of steps are evaluated only on steps") };
        let field = self.codec.fields[*digit];
        column.iter_mut().enumerate().for_each(|(lane, out)| *out = field.get((self.state)(lane)) as i64);
    }
}
