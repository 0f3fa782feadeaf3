//! A time for each position, in as few bytes as will do.
//!
//! **Rounds** need no product with the nodes that the present round waits for. A state's time is that of a
//! run which begins a round there. If a round is under way instead, then the rounds that begin later are as
//! many or one fewer: as many just if the nodes waited for have none in common with one of the state's
//! *blockers*, which are a few sets of its enabled nodes.

use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};
use std::sync::{Mutex, MutexGuard, PoisonError};

use hashbrown::HashMap;

use crate::system::Nodes;

/// A time is kept as one more than it is, so that untouched memory stands for an unknown one.
pub const UNKNOWN: u32 = 0;
pub const ARRIVED: u32 = 1;

/// How many bits a position has for its time, and how many above those for the code of its blockers.
#[derive(Clone, Copy)]
pub struct Width {
    pub time_bits: u32,
    pub code_bits: u32,
}

impl Width {
    pub fn bytes(self) -> usize {
        ((self.time_bits + self.code_bits) / u8::BITS) as usize
    }

    /// The largest time stands for an infinite one.
    #[inline(always)]
    pub fn endless(self) -> u32 {
        u32::MAX >> (u32::BITS - self.time_bits)
    }

    /// From here on, the code of some blockers is their place in a list. Below, it is the one blocker itself.
    #[inline(always)]
    pub fn first_listed(self) -> u32 {
        1 << self.code_bits.saturating_sub(1)
    }
}

enum Cells {
    One(Vec<AtomicU8>),
    Two(Vec<AtomicU16>),
    Four(Vec<AtomicU32>),
    Eight(Vec<AtomicU64>),
}

pub struct TimeCells {
    cells: Cells,
    pub(super) width: Width,
    listed: Mutex<BlockerLists>,
}

/// The different lists of blockers, and the place of each.
#[derive(Default)]
pub struct BlockerLists {
    pub lists: Vec<Vec<Nodes>>,
    pub places: HashMap<Vec<Nodes>, u32>,
}

impl BlockerLists {
    pub fn place(&mut self, blockers: &[Nodes]) -> u32 {
        *self.places.entry_ref(blockers).or_insert_with(|| {
            self.lists.push(blockers.to_vec());
            self.lists.len() as u32 - 1
        })
    }
}

impl TimeCells {
    /// Only the pages that hold a known time take any memory.
    pub(super) fn unknown(positions: usize, width: Width) -> Self {
        let cells = match width.bytes() {
            1 => Cells::One(bytemuck::zeroed_vec(positions)),
            2 => Cells::Two(bytemuck::zeroed_vec(positions)),
            4 => Cells::Four(bytemuck::zeroed_vec(positions)),
            _ => Cells::Eight(bytemuck::zeroed_vec(positions)),
        };
        Self { cells, width, listed: Mutex::default() }
    }

    /// The time as it is kept, and the code of the blockers.
    #[inline(always)]
    pub(super) fn get(&self, position: usize) -> (u32, u32) {
        let cell = match &self.cells {
            Cells::One(cells) => cells[position].load(Acquire).into(),
            Cells::Two(cells) => cells[position].load(Acquire).into(),
            Cells::Four(cells) => cells[position].load(Acquire).into(),
            Cells::Eight(cells) => cells[position].load(Acquire),
        };
        (cell as u32 & self.width.endless(), (cell >> self.width.time_bits) as u32)
    }

    #[inline(always)]
    pub(super) fn set(&self, position: usize, time: u32, code: u32) {
        let cell = u64::from(code) << self.width.time_bits | u64::from(time);
        match &self.cells {
            Cells::One(cells) => cells[position].store(cell as u8, Release),
            Cells::Two(cells) => cells[position].store(cell as u16, Release),
            Cells::Four(cells) => cells[position].store(cell as u32, Release),
            Cells::Eight(cells) => cells[position].store(cell, Release),
        }
    }

    /// Of a source, or of a state that a source with a finite time leads to. `None` if it is infinite.
    #[inline]
    pub fn at(&self, position: usize) -> Option<u64> {
        let (time, _) = self.get(position);
        (time != self.width.endless()).then(|| (time - ARRIVED).into())
    }

    /// The same, not counting a round that is under way and waits for these nodes.
    pub fn after(&self, position: usize, pending: Nodes) -> Option<u64> {
        let is_free = |blocker: &Nodes| blocker & pending == 0;
        let (_, code) = self.get(position);
        let loses_none = match code.checked_sub(self.width.first_listed()) {
            Some(place) => self.listed().lists[place as usize].iter().any(is_free),
            None => is_free(&code.into()),
        };
        Some(self.at(position)? - u64::from(!loses_none))
    }

    pub(super) fn listed(&self) -> MutexGuard<'_, BlockerLists> {
        self.listed.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
