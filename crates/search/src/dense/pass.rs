//! Passes over the blocks, on all threads, and their repetition to a fixpoint.
//!
//! Sets change in place and only in one direction, so a thread that reads a stale word merely
//! learns something a pass later. A fixpoint is declared only after a whole pass changes nothing.

use std::collections::VecDeque;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashMap;
use rayon::prelude::*;
use stabcheck_verdict::ResourceLimit;

use super::preimage::PreImage;
use super::query::{Coins, Movers, Query};
use super::simd::{Block, Kernel, Offset, Vector, dispatch};
use super::steps::BitSteps;
use crate::base::set::Set;
use crate::tuning::FastPath;

/// What to do to each block.
#[derive(Clone, Copy)]
pub enum Update<'a> {
    /// Keeps the states of `set` that have a step into `target`, which may be the same set.
    Keep { set: &'a Set, target: &'a Set, coins: Coins },
    /// Adds to `set` the states of `within` that may step into it.
    Grow { set: &'a Set, within: &'a Set },
}

impl<'a> Update<'a> {
    #[inline(always)]
    fn set(self) -> &'a Set {
        let (Self::Keep { set, .. } | Self::Grow { set, .. }) = self;
        set
    }

    fn preimage(self, steps: &'a BitSteps, movers: Movers, max_outcomes: u64) -> PreImage<'a> {
        let (set, coins) = match self {
            Self::Keep { target, coins, .. } => (target, coins),
            Self::Grow { set, .. } => (set, Coins::Any),
        };
        PreImage::new(Query { steps, set, coins, movers, max_outcomes })
    }
}

/// Marks a block that can change no more.
const DONE: u32 = u32::MAX;

/// Updates some blocks in order, and counts those that changed.
struct UpdateBlocks<'a, 'b> {
    preimage: &'b mut PreImage<'a>,
    update: Update<'a>,
    blocks: &'b mut [u32],
}

impl Kernel for UpdateBlocks<'_, '_> {
    type Output = usize;

    #[inline(always)]
    fn run<V: Vector, const N: usize>(self) -> usize {
        let mut changed = 0;
        for slot in self.blocks {
            let block = *slot as usize;
            let set = self.update.set();
            let before = Block::<V, N>::load(set.with_margins(), block, &Offset::ZERO);
            let open = match self.update {
                Update::Keep { .. } => before,
                Update::Grow { within, .. } => Block::load(within.with_margins(), block, &Offset::ZERO).without(before),
            };
            let missing = if open.is_empty() { open } else { self.preimage.missing(block, open) };
            let (change, after, still_open) = match self.update {
                Update::Keep { .. } => (missing, before.without(missing), before.without(missing)),
                Update::Grow { .. } => (open.without(missing), before.or(open.without(missing)), missing),
            };
            if !change.is_empty() {
                after.store(set, block);
                changed += 1;
            }
            if still_open.is_empty() {
                *slot = DONE;
            }
        }
        changed
    }
}

/// Prefetches: reads the first words that the visits of some scattered blocks will need, so that their
/// cache misses overlap.
fn touch(steps: &BitSteps, set: &Set, blocks: &[u32]) {
    let mut touched = 0;
    let width = steps.layout.words;
    for table in &steps.tables {
        blocks.iter().for_each(|&block| touched |= u64::from(table.entry_of_block[block as usize]));
    }
    for words in blocks.iter().map(|&block| &set.words()[block as usize * width..][..width]) {
        touched |= words[0].load(Relaxed) | words[width / 2].load(Relaxed) | words[width - 1].load(Relaxed);
    }
    std::hint::black_box(touched);
}

pub struct Passes<'a> {
    steps: &'a BitSteps,
    /// The blocks that may still change.
    live: Vec<u32>,
    /// Whether they come after most of their successors.
    is_sorted: bool,
    /// See [`Query::max_outcomes`].
    pub max_outcomes: u64,
}

impl<'a> Passes<'a> {
    pub fn new(steps: &'a BitSteps) -> Self {
        Self { steps, live: (0..steps.layout.blocks() as u32).collect(), is_sorted: false, max_outcomes: u64::MAX }
    }

    /// Gives the number of blocks that changed.
    pub fn once<'b>(&mut self, update: Update<'b>, movers: Movers) -> Result<usize, ResourceLimit>
    where
        'a: 'b,
    {
        let steps = self.steps;
        let max_outcomes = self.max_outcomes;
        let is_sorted = self.is_sorted;
        // A block with steps of several nodes may be as much work as a task without.
        let stride = steps.tuning.blocks_per_run.min(if steps.scheduler.moves_several() && movers != Movers::One {
            8
        } else {
            usize::MAX
        });
        let first_writer = OnceLock::new();
        let task = |preimage: &mut PreImage<'b>, blocks: &mut [u32]| {
            let mut changed = 0;
            for blocks in blocks.chunks_mut(stride) {
                if is_sorted {
                    touch(steps, update.set(), blocks);
                }
                let states = blocks.len() as u64 * steps.layout.low.count;
                changed += dispatch(steps.layout.words, UpdateBlocks { preimage, update, blocks });
                steps.budget.spend(states)?;
            }
            let thread = rayon::current_thread_index();
            if changed > 0 && *first_writer.get_or_init(|| thread) != thread {
                steps.tuning.note(FastPath::SharedPass);
            }
            Ok::<_, ResourceLimit>(changed)
        };
        let tasks =
            self.live.par_chunks_mut(stride * 2).map_init(|| update.preimage(steps, movers, max_outcomes), task);
        let changed = tasks.try_reduce(|| 0, |a, b| Ok(a + b))?;
        self.live.retain(|&block| block != DONE);
        if !self.is_sorted {
            // A pass follows a chain of moves far only in one direction, so the directions alternate.
            self.live.reverse();
        }
        Ok(changed)
    }

    fn sort(&mut self) {
        if let Some(order) = self.steps.successors_first() {
            let mut is_live = vec![false; order.len()];
            self.live.drain(..).for_each(|block| is_live[block as usize] = true);
            self.live.extend(order.iter().filter(|&&block| is_live[block as usize]));
            self.is_sorted = true;
            self.steps.tuning.note(FastPath::SortedBlocks);
        }
    }

    pub fn until_stable(&mut self, update: Update<'_>, movers: Movers) -> Result<(), ResourceLimit> {
        let tuning = &self.steps.tuning;
        let mut slow = 0;
        let mut passes = 0u32;
        loop {
            let most_are_live = self.live.len() * 2 > self.steps.layout.blocks().max(2);
            if passes == tuning.passes_in_memory_order && most_are_live && !self.is_sorted {
                self.sort();
            }
            passes = passes.saturating_add(1);
            match self.once(update, movers)? {
                0 => return Ok(()),
                changed => slow = if changed * tuning.slow_pass_ratio < self.live.len() { slow + 1 } else { 0 },
            }
            if slow == tuning.slow_passes {
                tuning.note(FastPath::Worklist);
                self.follow_changes(update, movers)?;
                slow = 0;
            }
        }
    }

    /// Revisits a block only when one that it read has changed, so that a long chain does not cost
    /// a pass for each step. Gives up, losing nothing, when its lists outgrow the sets.
    fn follow_changes(&mut self, update: Update<'_>, movers: Movers) -> Result<(), ResourceLimit> {
        let steps = self.steps;
        let bits = self.steps.layout.block_bits() as i64;
        let mut readers = HashMap::<i64, Vec<u32>>::new();
        let mut room = steps.layout.blocks() * 2 + (1 << 20);
        let mut queue: VecDeque<_> = self.live.iter().copied().collect();
        let mut queued = vec![false; steps.layout.blocks()];
        queue.iter().for_each(|&block| queued[block as usize] = true);
        let mut preimage = update.preimage(steps, movers, self.max_outcomes);
        while let Some(block) = queue.pop_front() {
            queued[block as usize] = false;
            preimage.reads = Some(Vec::new());
            let mut slot = [block];
            let changed =
                dispatch(steps.layout.words, UpdateBlocks { preimage: &mut preimage, update, blocks: &mut slot }) > 0;
            steps.budget.spend(steps.layout.low.count)?;
            let reads = preimage.reads.take().into_iter().flatten().filter(|_| slot[0] != DONE);
            let mut read: Vec<_> =
                reads.flat_map(|at| [at.div_euclid(bits), (at + bits - 1).div_euclid(bits)]).collect();
            read.sort_unstable();
            read.dedup();
            let Some(left) = room.checked_sub(read.len()) else { break };
            room = left;
            read.into_iter().for_each(|other| readers.entry(other).or_default().push(block));
            if changed && let Some(woken) = readers.remove(&i64::from(block)) {
                room += woken.len();
                queue
                    .extend(woken.into_iter().filter(|&reader| !std::mem::replace(&mut queued[reader as usize], true)));
            }
        }
        Ok(())
    }
}
