//! Digits that several movers may add to in one step, as they do in a quotient.
//!
//! The bit offset of one move depends on whether its addition wraps around the digit's size. Two moves
//! may wrap together where neither does alone, so their offsets cannot simply be added.
//! So the amounts are added in fields wide enough for any sum, and tables turn those into a position.

use stabcheck_lang::Scheduler;
use stabcheck_verdict::{Budget, ResourceLimit, SearchLimit};

use super::layout::{Layout, Mask};
use crate::system::System;
use crate::system::radix::Radix;

/// Fields are looked up together while they fit in this many bits.
const CHUNK_BITS: u32 = 11;

pub struct SharedFields {
    /// Where each shared digit's field starts.
    field: Vec<Option<u32>>,
    /// A shift, and the position that the fields from there stand for.
    chunks: Vec<(u32, Vec<i64>)>,
    /// For each state of a block, its packed shared digits and the states that have the same.
    lanes: Vec<(u128, u32)>,
    masks: Vec<Mask>,
}

impl SharedFields {
    /// Where only one node moves at a time, no digit is shared.
    pub fn new(system: &System, layout: &Layout, scheduler: Scheduler, budget: &Budget) -> Result<Self, ResourceLimit> {
        let sizes = system.sizes();
        let mut writers = vec![0; sizes.len()];
        system.nodes.iter().flat_map(|node| node.written()).for_each(|digit| writers[digit] += 1);
        let mut field = vec![None; sizes.len()];
        let mut chunks = Vec::<(u32, Vec<i64>)>::new();
        let mut used = 0;
        for digit in (0..sizes.len()).filter(|&digit| writers[digit] > 1 && scheduler.moves_several()) {
            let bits = ((writers[digit] + 1) * (sizes[digit] - 1)).ilog2() + 1;
            if used + bits > u128::BITS || bits > 24 {
                return Err(SearchLimit::SharedDigits.into());
            }
            budget.claim(8 * (chunks.iter().map(|chunk| chunk.1.len() as u128).sum::<u128>() + (1 << bits)))?;
            let (shift, lower) = chunks.pop_if(|chunk| used + bits - chunk.0 <= CHUNK_BITS).unwrap_or((used, vec![0]));
            let offsets = (0..1 << bits).map(|sum| (sum % sizes[digit] * layout.strides[digit]) as i64);
            chunks.push((shift, offsets.flat_map(|offset| lower.iter().map(move |lower| lower + offset)).collect()));
            field[digit] = Some(used);
            used += bits;
        }
        let low = layout.low.part(|digit| field[digit].is_some());
        let mut shared = Self { field, chunks, lanes: Vec::new(), masks: layout.masks(&low) };
        let packed: Vec<_> = (0..low.count).map(|valuation| shared.pack_all(&low, valuation, |_| 1)).collect();
        shared.lanes = layout.low.restrictions(&low).into_iter().map(|at| (packed[at as usize], at)).collect();
        Ok(shared)
    }

    /// `None` if the digit is not shared.
    pub fn pack(&self, digit: usize, amount: u64) -> Option<u128> {
        self.field[digit].map(|field| u128::from(amount) << field)
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.chunks.is_empty()
    }

    /// Of the shared digits that are low.
    pub fn low_valuations(&self) -> u32 {
        self.masks.len() as u32
    }

    /// The shared digits that are high.
    #[inline]
    pub fn of_block(&self, layout: &Layout, block: usize) -> u128 {
        if self.is_empty() {
            0
        } else {
            self.pack_all(&layout.high, block as u64, |place| layout.weight_of_high(place))
        }
    }

    fn pack_all(&self, radix: &Radix, valuation: u64, weight: impl Fn(usize) -> u64) -> u128 {
        let shared = radix.digits.iter().enumerate().filter(|(_, digit)| self.field[**digit].is_some());
        shared
            .filter_map(|(place, &digit)| {
                self.pack(
                    digit,
                    u64::from(valuation as u32 / radix.strides[place] as u32 % radix.sizes[place] as u32)
                        * weight(place),
                )
            })
            .sum()
    }

    #[inline(always)]
    pub fn of_lane(&self, lane: usize) -> (u128, &Mask) {
        (self.lanes[lane].0, &self.masks[self.lanes[lane].1 as usize])
    }

    /// What packed sums contribute to a position.
    #[inline]
    pub fn position(&self, packed: u128) -> i64 {
        let mut position = 0;
        for (shift, table) in &self.chunks {
            position += table[(packed >> shift) as usize & (table.len() - 1)];
        }
        position
    }
}

/// Recent answers of [`SharedFields::position`]. The steps of one block ask for the same few again and again.
pub struct Positions(Box<[(u128, i64); 512]>);

impl Default for Positions {
    fn default() -> Self {
        Self(Box::new([(0, 0); 512]))
    }
}

impl Positions {
    #[inline(always)]
    pub fn of(&mut self, shared: &SharedFields, packed: u128) -> i64 {
        let hash = (packed as u64 ^ (packed >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let known = &mut self.0[(hash >> 55) as usize];
        if known.0 != packed {
            *known = (packed, shared.position(packed));
        }
        known.1
    }
}
