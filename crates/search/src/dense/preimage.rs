//! Which states of one block have a step into a set.

use super::joint::Joint;
use super::query::{Coins, Movers, Query};
use super::simd::{Block, Vector};
use super::steps::BitSteps;
use super::table::{MoveTable, ShiftRange};

pub struct PreImage<'a> {
    query: Query<'a>,
    /// If present, gets each position that is read.
    pub reads: Option<Vec<i64>>,
    joint: Joint<'a>,
}

impl<'a> PreImage<'a> {
    pub fn new(query: Query<'a>) -> Self {
        Self { query, reads: None, joint: Joint::default() }
    }

    /// Those of the wanted states that have no step into the set.
    #[inline(always)]
    pub fn missing<V: Vector, const N: usize>(&mut self, block: usize, wanted: Block<V, N>) -> Block<V, N> {
        let Query { steps, movers, .. } = self.query;
        let mut missing = wanted;
        let mut overdue = wanted.without(wanted);
        if !self.query.all_move() {
            if let Some(reads) = &mut self.reads {
                note_single_moves(reads, steps, block);
            }
            if movers == Movers::InTurn {
                overdue = self.overdue(block, wanted);
                missing = missing.without(overdue);
            }
            for &node in &steps.cheapest_first {
                missing = self.alone(&steps.tables[node], block, missing);
                if missing.is_empty() {
                    return overdue;
                }
            }
            if movers == Movers::One || !steps.scheduler.moves_several() {
                return missing.or(overdue);
            }
        }
        Block::from_mask(&self.joint.missing(&self.query, block, missing.mask(), &mut self.reads)).or(overdue)
    }

    #[inline(always)]
    fn alone<V: Vector, const N: usize>(
        &self,
        table: &MoveTable,
        block: usize,
        mut missing: Block<V, N>,
    ) -> Block<V, N> {
        let set = self.query.set.with_margins();
        let masks = &table.masks[..];
        let entry = table.entry(block);
        for jump in &table.jumps[entry.jumps.0 as usize..entry.jumps.1 as usize] {
            let mask = Block::from_mask(&masks[jump.mask as usize].0);
            missing = missing.without(mask.and(Block::load(set, block, &jump.offset)));
        }
        for toss in &table.tosses[entry.tosses.0 as usize..entry.tosses.1 as usize] {
            let ShiftRange { start, end, idles } = toss.outcomes;
            let mut mask = Block::from_mask(&masks[toss.mask as usize].0).and(missing);
            if mask.is_empty() {
                continue;
            }
            if self.query.coins == Coins::All {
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

    /// The states that no bounded scheduler can stay in the set from, whatever its bound.
    ///
    /// If every move of the other nodes may change nothing, then the coins can keep the state as it is until
    /// the bound makes a node move. And whoever moves along with it may again change nothing. So that node
    /// needs a move of its own that stays in the set.
    #[inline(always)]
    fn overdue<V: Vector, const N: usize>(&self, block: usize, wanted: Block<V, N>) -> Block<V, N> {
        let none = wanted.without(wanted);
        // A node is busy where one of its moves is sure to change something.
        let mut one_busy = none;
        let mut two_busy = none;
        let mut stuck = none;
        let mut stuck_and_busy = none;
        for table in &self.query.steps.tables {
            let mut enabled = none;
            let mut busy = none;
            for class in table.distinct_classes(block) {
                let mask = Block::from_mask(table.mask(class));
                let choices = table.choices_of(class);
                if !choices.is_empty() {
                    enabled = enabled.or(mask);
                }
                if choices.iter().any(|choice| !choice.idles) {
                    busy = busy.or(mask);
                }
            }
            let leaves = self.alone(table, block, wanted.and(enabled));
            (stuck, stuck_and_busy) = (stuck.or(leaves), stuck_and_busy.or(leaves.and(busy)));
            (one_busy, two_busy) = (one_busy.or(busy), two_busy.or(one_busy.and(busy)));
        }
        stuck.without(one_busy).or(stuck_and_busy.without(two_busy))
    }
}

#[cold]
fn note_single_moves(reads: &mut Vec<i64>, steps: &BitSteps, block: usize) {
    let base = (block * steps.layout.block_bits()) as i64;
    for table in &steps.tables {
        reads.extend(table.terms(table.entry(block)).map(|(_, offset)| base + offset.bits()));
    }
}
