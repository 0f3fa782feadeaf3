//! Which states of one block have a step into a set.

use super::shared::Shared;
use super::simd::{Block, Offset, Vector};
use super::steps::Steps;
use super::table::{Shift, ShiftRange, Table};
use crate::scheduling::{moves_all_enabled, separates_neighbors};
use crate::set::{Set, members};
use crate::system::Nodes;

/// How much of a step must be in the set.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coins {
    /// Every outcome. The states asked about must be in the set themselves.
    All,
    Any,
}

/// Which steps to try.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Movers {
    /// Only those of one node, unless the scheduler makes all enabled nodes move.
    One,
    Any,
}

/// A cell with fewer states is decided bit by bit.
const FEW: u32 = 3;

/// One thing that a node may do in a step with others.
#[derive(Clone, Copy)]
struct Part<'a> {
    private: i64,
    shared: u128,
    /// Under [`Coins::All`], all of its outcomes, of which the above is the first.
    outcomes: &'a [Shift],
}

/// A node that may move, and where the enumeration of steps stands with it.
#[derive(Clone, Copy)]
struct Mover {
    node: usize,
    first: usize,
    end: usize,
    /// A position in the parts, or `end` while it does not move.
    at: usize,
}

pub struct PreImage<'a> {
    steps: &'a Steps,
    set: &'a Set,
    coins: Coins,
    pub tried: Movers,
    /// How many outcomes of a step of several nodes to try before taking the rest on trust.
    pub max_outcomes: u64,
    /// If present, gets each position that is read.
    pub reads: Option<Vec<i64>>,
    parts: Vec<Part<'a>>,
    movers: Vec<Mover>,
    tossing: Vec<(&'a [Shift], usize)>,
}

/// Some states of a block that have the same moves: one bit, or a mask.
trait Cell: Copy {
    /// Those of them that land in the set, given where the state in `lane` does.
    fn landing(self, set: &Set, target: i64, lane: usize) -> Self;
    fn without(self, other: Self) -> Self;
    fn is_empty(self) -> bool;
}

/// The cell of just the state in its lane.
const ONE_STATE: bool = true;

impl Cell for bool {
    #[inline(always)]
    fn landing(self, set: &Set, target: i64, _: usize) -> Self {
        self & set.contains(target as usize)
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        self & !other
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        !self
    }
}

impl<V: Vector, const N: usize> Cell for Block<V, N> {
    #[inline(always)]
    fn landing(self, set: &Set, target: i64, lane: usize) -> Self {
        self.and(Self::load(set.with_margins(), 0, &Offset::new(target - lane as i64)))
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        Block::without(self, other)
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        Block::is_empty(self)
    }
}

impl<'a> PreImage<'a> {
    pub fn new(steps: &'a Steps, set: &'a Set, coins: Coins) -> Self {
        let (parts, movers, tossing) = Default::default();
        Self { steps, set, coins, tried: Movers::Any, max_outcomes: u64::MAX, reads: None, parts, movers, tossing }
    }

    /// Those of the wanted states that have no step into the set.
    #[inline(always)]
    pub fn missing<V: Vector, const N: usize>(&mut self, block: usize, wanted: Block<V, N>) -> Block<V, N> {
        let steps = self.steps;
        let mut missing = wanted;
        let synchronous = moves_all_enabled(steps.scheduler);
        if !synchronous {
            if let Some(reads) = &mut self.reads {
                note_single_moves(reads, steps, block);
            }
            for &node in &steps.cheapest_first {
                missing = self.alone(&steps.tables[node], block, missing);
                if missing.is_empty() {
                    return missing;
                }
            }
        }
        match &steps.shared {
            Some(shared) if synchronous || self.tried == Movers::Any => self.together(shared, block, missing),
            _ => missing,
        }
    }

    #[inline(always)]
    fn note(&mut self, position: i64) {
        if let Some(reads) = &mut self.reads {
            reads.push(position);
        }
    }

    #[inline(always)]
    fn alone<V: Vector, const N: usize>(&self, table: &Table, block: usize, mut missing: Block<V, N>) -> Block<V, N> {
        let (set, masks) = (self.set.with_margins(), &table.masks[..]);
        let entry = table.entries[table.entry_of_block[block] as usize];
        for jump in &table.jumps[entry.jumps.0 as usize..entry.jumps.1 as usize] {
            let mask = Block::from_mask(&masks[jump.mask as usize].0);
            missing = missing.without(mask.and(Block::load(set, block, &jump.offset)));
        }
        for toss in &table.tosses[entry.tosses.0 as usize..entry.tosses.1 as usize] {
            let ShiftRange { start, end, idles } = toss.outcomes;
            let mut mask = Block::from_mask(&masks[toss.mask as usize].0);
            if self.coins == Coins::All {
                for offset in &table.offsets[start as usize..end as usize - usize::from(idles)] {
                    mask = mask.and(Block::load(set, block, offset));
                }
                missing = missing.without(mask);
            } else {
                for offset in &table.offsets[start as usize..end as usize] {
                    missing = missing.without(mask.and(Block::load(set, block, offset)));
                }
            }
        }
        missing
    }

    /// Splits the states into cells that have the same moves, and tries each cell's steps in turn.
    #[inline(always)]
    fn together<V: Vector, const N: usize>(
        &mut self,
        shared: &Shared,
        block: usize,
        wanted: Block<V, N>,
    ) -> Block<V, N> {
        let steps = self.steps;
        let base = (block * N * 256) as i64;
        let high = shared.pack_all(&steps.layout.high, block as u64);
        let (mut left, mut missing) = (wanted.mask(), wanted.mask());
        let needed = if moves_all_enabled(steps.scheduler) { 1 } else { 2 };
        // How many states to take singly before looking for a cell again, and how many after that.
        let (mut singly, mut backoff) = (0, 1);
        for word in 0..4 * N {
            while left[word] != 0 {
                let lane = word * 64 + left[word].trailing_zeros() as usize;
                let (low, alike) = shared.of_lane(lane);
                let (packed, origin) = (high + low, base - shared.position(high + low));
                self.parts.clear();
                self.movers.clear();
                for (node, table) in steps.tables.iter().enumerate() {
                    self.offer(node, table, table.choices_of(table.class(block, lane)));
                }
                if singly == 0 {
                    let mut cell = Block::<V, N>::from_mask(&left).and(Block::from_mask(alike));
                    for table in &steps.tables {
                        cell = cell.and(Block::from_mask(&table.masks[table.class(block, lane).mask as usize].0));
                    }
                    if cell.mask().iter().map(|word| word.count_ones()).sum::<u32>() >= FEW {
                        left = Block::from_mask(&left).without(cell).mask();
                        if self.movers.len() >= needed {
                            let covered = cell.without(self.search(shared, cell, lane, origin, packed));
                            missing = Block::from_mask(&missing).without(covered).mask();
                        }
                        backoff = 1;
                        continue;
                    }
                    (singly, backoff) = (backoff, 2 * backoff);
                }
                singly -= 1;
                left[word] &= left[word] - 1;
                if self.movers.len() >= needed && !self.search(shared, ONE_STATE, lane, origin, packed) {
                    missing[word] &= !(1 << (lane % 64));
                }
            }
        }
        Block::from_mask(&missing)
    }

    /// Adds a node and its choices to those from which steps of several nodes are made.
    ///
    /// If the scheduler may leave the node out, it skips outcomes that change nothing, since leaving
    /// the node out gives the same state. Under [`Coins::All`] it skips the whole choice: if all of its
    /// outcomes land in the set, then so does the step without the node.
    #[inline(always)]
    fn offer(&mut self, node: usize, table: &'a Table, choices: &[ShiftRange]) {
        let first = self.parts.len();
        let may_stay = !moves_all_enabled(self.steps.scheduler);
        for choice in choices {
            let outcomes = &table.shifts[choice.start as usize..choice.end as usize];
            let idles = may_stay && choice.idles;
            if self.coins == Coins::Any {
                for shift in &outcomes[..outcomes.len() - usize::from(idles)] {
                    self.parts.push(Part { private: shift.private, shared: shift.shared, outcomes: &[] });
                }
            } else if !idles {
                self.parts.push(Part { private: outcomes[0].private, shared: outcomes[0].shared, outcomes });
            }
        }
        if self.parts.len() > first {
            self.movers.push(Mover { node, first, end: self.parts.len(), at: first });
        }
    }

    /// Counts through the steps like an odometer, and gives the states that none of them takes into the set.
    #[inline(always)]
    fn search<C: Cell>(&mut self, shared: &Shared, mut missing: C, lane: usize, origin: i64, mut packed: u128) -> C {
        let scheduler = self.steps.scheduler;
        let mut private = origin + lane as i64;
        let mut moving = 0 as Nodes;
        let may_stay = !moves_all_enabled(scheduler);
        for mover in &mut self.movers {
            mover.at = mover.first;
            private += self.parts[mover.at].private;
            packed += self.parts[mover.at].shared;
            moving |= 1 << mover.node;
        }
        for turn in 1u32.. {
            let several = !may_stay || moving & moving.wrapping_sub(1) != 0;
            if several && (!separates_neighbors(scheduler) || self.is_independent(moving)) {
                let target = private + shared.position(packed);
                self.note(target - lane as i64);
                let mut landed = missing.landing(self.set, target, lane);
                if self.coins == Coins::All && !landed.is_empty() {
                    landed = self.other_outcomes(shared, landed, lane, private, packed);
                }
                missing = missing.without(landed);
            }
            if missing.is_empty() || (turn.is_multiple_of(1 << 20) && self.steps.is_stopped()) {
                break;
            }
            let mut carried = true;
            for mover in &mut self.movers {
                if mover.at < mover.end {
                    private -= self.parts[mover.at].private;
                    packed -= self.parts[mover.at].shared;
                }
                carried = mover.at + usize::from(!may_stay) == mover.end;
                mover.at = if carried { mover.first } else { mover.at + 1 };
                moving &= !(1 << mover.node);
                if mover.at < mover.end {
                    private += self.parts[mover.at].private;
                    packed += self.parts[mover.at].shared;
                    moving |= 1 << mover.node;
                }
                if !carried {
                    break;
                }
            }
            if carried {
                break;
            }
        }
        missing
    }

    #[inline(always)]
    fn is_independent(&self, moving: Nodes) -> bool {
        members(moving).all(|node| self.steps.tables[node].adjacent & moving == 0)
    }

    /// Those that also land in the set however the movers' coins fall.
    #[inline(always)]
    fn other_outcomes<C: Cell>(
        &mut self,
        shared: &Shared,
        mut landed: C,
        lane: usize,
        mut private: i64,
        mut packed: u128,
    ) -> C {
        self.tossing.clear();
        for mover in &self.movers {
            if mover.at < mover.end && self.parts[mover.at].outcomes.len() > 1 {
                self.tossing.push((self.parts[mover.at].outcomes, 0));
            }
        }
        for turn in 1..self.max_outcomes {
            let mut carried = true;
            for (outcomes, at) in &mut self.tossing {
                let before = outcomes[*at];
                carried = *at + 1 == outcomes.len();
                *at = if carried { 0 } else { *at + 1 };
                private += outcomes[*at].private - before.private;
                packed = packed - before.shared + outcomes[*at].shared;
                if !carried {
                    break;
                }
            }
            if carried || landed.is_empty() || (turn.is_multiple_of(1 << 20) && self.steps.is_stopped()) {
                break;
            }
            let target = private + shared.position(packed);
            self.note(target - lane as i64);
            landed = landed.landing(self.set, target, lane);
        }
        landed
    }
}

#[cold]
fn note_single_moves(reads: &mut Vec<i64>, steps: &Steps, block: usize) {
    let base = (block * steps.layout.block_bits()) as i64;
    for table in &steps.tables {
        let terms = table.terms(&table.entries[table.entry_of_block[block] as usize]);
        reads.extend(terms.map(|(_, offset)| base + offset.bits()));
    }
}
