//! Which states of one block have a step of several nodes into a set.
//!
//! All movers read the old state, so a step factors. A node is *aloof* in a block if it has the same moves
//! in all the states asked about, and those change only high digits. The sets of aloof nodes are tried once,
//! for the union of the blocks that they lead to. The other nodes' moves then only have to land in that
//! union. Those are combined on masks if the nodes have few different moves, and otherwise state by state.

use std::sync::atomic::Ordering::Relaxed;

use super::combine::{Combiner, Landing, ONE_STATE, Parts, Start};
use super::layout::Mask;
use super::query::{Coins, Query};
use super::simd::{Block, Kernel, Vector, dispatch};
use super::table::MoveTable;
use crate::base::set::{Set, members};
use crate::system::scheduling::separates_neighbors;
use crate::tuning::FastPath;

/// The most unions that are kept during one visit to a block.
const UNIONS: usize = 32;

/// Scratch space, kept from block to block.
#[derive(Default)]
pub struct Joint<'a> {
    /// The moves of the aloof nodes and of the others, and the others' moves in one state.
    aloof: Parts<'a>,
    others: Parts<'a>,
    of_lane: Parts<'a>,
    combiner: Combiner<'a>,
    unions: Unions<'a>,
}

#[derive(Default)]
struct Unions<'a> {
    /// The block that each union is for, and the unions as the blocks of a set.
    blocks: Vec<usize>,
    bits: Option<Set>,
    combiner: Combiner<'a>,
}

impl<'a> Joint<'a> {
    /// Those of the wanted states that have no such step. Steps of one node count only if all must move.
    pub fn missing(&mut self, query: &Query<'a>, block: usize, wanted: Mask, reads: &mut Option<Vec<i64>>) -> Mask {
        dispatch(query.steps.layout.words, BlockVisit { joint: self, query, block, wanted, reads })
    }

    /// Lists the moves that some wanted state has.
    #[inline(always)]
    fn sort_nodes<V: Vector, const N: usize>(&mut self, query: &Query<'a>, block: usize, wanted: Block<V, N>) {
        let steps = query.steps;
        self.aloof.clear();
        self.others.clear();
        // Aloof movers are picked after the others' coins have fallen, and with no regard to their neighbours.
        let mut may_factor = !separates_neighbors(steps.scheduler) && !steps.layout.is_split();
        for (node, table) in steps.tables.iter().enumerate() {
            let first = self.others.len();
            let mut classes = 0;
            let mut stays_in_lane = true;
            for class in table.distinct_classes(block) {
                if !wanted.and(Block::from_mask(table.mask(class))).is_empty() {
                    self.others.offer(query, node, table, class);
                    (classes, stays_in_lane) = (classes + 1, class.stays_in_lane);
                }
            }
            self.others.end_node(first);
            if classes == 1 && stays_in_lane {
                self.aloof.take_node(&mut self.others, first);
            } else {
                may_factor &= query.coins == Coins::Any || !self.others.has_coins(first);
            }
        }
        if !may_factor || self.others.len() == 0 || self.aloof.nodes.count_ones() < steps.tuning.aloof_nodes {
            self.others.put_first(&mut self.aloof);
        }
    }
}

struct BlockVisit<'a, 'b> {
    joint: &'b mut Joint<'a>,
    query: &'b Query<'a>,
    block: usize,
    wanted: Mask,
    reads: &'b mut Option<Vec<i64>>,
}

impl Kernel for BlockVisit<'_, '_> {
    type Output = Mask;

    #[inline(always)]
    fn run<V: Vector, const N: usize>(self) -> Mask {
        let Self { joint, query, block, wanted, reads } = self;
        let steps = query.steps;
        let shared = &query.steps.shared;
        let mut missing = Block::<V, N>::from_mask(&wanted);
        joint.sort_nodes(query, block, missing);
        let Joint { aloof, others, of_lane, combiner, unions } = joint;
        // Single moves have been tried already.
        let mut least = if query.all_move() { 1 } else { 2 };
        if (aloof.nodes | others.nodes).count_ones() < least {
            return wanted;
        }
        if aloof.nodes != 0 {
            steps.tuning.note(FastPath::FactoredSteps);
            if !query.all_move() {
                let wanted = missing.mask();
                let alone = Aloof { query, parts: aloof, combiner: &mut unions.combiner, block, wanted, least, reads };
                missing = Block::from_mask(&dispatch(4 * N, alone));
            }
            least -= 1;
            unions.blocks.clear();
        }
        let base = (block * N * 256) as i64;
        let high = shared.of_block(&steps.layout, block);
        let start = |lane: usize| Start { base, packed: high + shared.of_lane(lane).0, lane, least };
        let mut landing = Through { query, aloof, unions, reads };

        let mut left = missing.mask();
        let states: u32 = left.iter().map(|word| word.count_ones()).sum();
        let nodes = others.nodes.count_ones();
        let by_state = f64::from(states) * if query.all_move() { nodes.into() } else { 2f64.powi(nodes as i32) };
        let on_masks = others.combinations(query) * f64::from(shared.low_valuations().min(states));
        if on_masks * steps.tuning.cost_of_a_mask < by_state + f64::from(2 * nodes * states) {
            steps.tuning.note(FastPath::StepsOnMasks);
            // Whether a shared digit wraps depends on its value, so the states that differ in one are taken apart.
            for word in 0..4 * N {
                while left[word] != 0 {
                    let lane = word * 64 + left[word].trailing_zeros() as usize;
                    let alike = missing.and(Block::from_mask(shared.of_lane(lane).1));
                    left = Block::from_mask(&left).without(alike).mask();
                    let unsettled = combiner.search(query, others, alike, start(lane), &mut landing);
                    missing = missing.without(alike).or(unsettled);
                }
            }
            return missing.mask();
        }
        steps.tuning.note(FastPath::StepsByState);
        for (word, left) in left[..4 * N].iter_mut().enumerate() {
            for bit in members(*left) {
                let lane = word * 64 + bit;
                of_lane.clear();
                for node in members(others.nodes) {
                    let (table, first): (&MoveTable, _) = (&steps.tables[node], of_lane.len());
                    of_lane.offer(query, node, table, table.class(block, lane));
                    of_lane.end_node(first);
                }
                if of_lane.nodes.count_ones() >= least
                    && !combiner.search(query, of_lane, ONE_STATE, start(lane), &mut landing)
                {
                    *left &= !(1 << bit);
                }
            }
        }
        left
    }
}

/// The set itself.
struct Directly<'a, 'b> {
    set: &'a Set,
    reads: &'b mut Option<Vec<i64>>,
}

impl Landing for Directly<'_, '_> {
    #[inline(always)]
    fn place(&mut self, first: i64, _: impl FnOnce() -> usize) -> (&Set, i64) {
        self.reads.iter_mut().for_each(|reads| reads.push(first));
        (self.set, first)
    }
}

/// The states that the aloof nodes can take into the set.
struct Through<'a, 'b> {
    query: &'b Query<'a>,
    aloof: &'b Parts<'a>,
    unions: &'b mut Unions<'a>,
    reads: &'b mut Option<Vec<i64>>,
}

impl Landing for Through<'_, '_> {
    #[inline(always)]
    fn place(&mut self, first: i64, some_lane: impl FnOnce() -> usize) -> (&Set, i64) {
        if self.aloof.nodes == 0 {
            self.reads.iter_mut().for_each(|reads| reads.push(first));
            return (self.query.set, first);
        }
        let target = first as usize;
        let bits = self.query.steps.layout.block_bits();
        let target = target.wrapping_add(some_lane());
        let known = self.unions.blocks.iter().position(|&block| target.wrapping_sub(block * bits) < bits);
        let slot = known.unwrap_or_else(|| self.add_union(target / bits));
        let moved = (slot as i64 - self.unions.blocks[slot] as i64) * bits as i64;
        (self.unions.bits.as_ref().unwrap_or(self.query.set), first + moved)
    }
}

impl Through<'_, '_> {
    #[inline(never)]
    fn add_union(&mut self, block: usize) -> usize {
        let Self { query, aloof, unions, reads } = self;
        let layout = &query.steps.layout;
        let mut wanted = layout.full();
        if !query.all_move() {
            // The aloof nodes may all stay out of the step.
            reads.iter_mut().for_each(|reads| reads.push((block * layout.block_bits()) as i64));
            let inside = &query.set.words()[block * layout.words..][..layout.words];
            wanted.iter_mut().zip(inside).for_each(|(wanted, inside)| *wanted &= !inside.load(Relaxed));
        }
        let alone = Aloof { query, parts: aloof, combiner: &mut unions.combiner, block, wanted, least: 1, reads };
        let missing = dispatch(layout.words, alone);
        if unions.blocks.len() == UNIONS {
            unions.blocks.clear();
        }
        let bits = unions.bits.get_or_insert_with(|| Set::empty(UNIONS * layout.block_bits()));
        let union = &bits.words()[unions.blocks.len() * layout.words..][..layout.words];
        union.iter().zip(missing).for_each(|(word, missing)| word.store(!missing, Relaxed));
        unions.blocks.push(block);
        unions.blocks.len() - 1
    }
}

/// Gives the wanted states of a block that no step of at least so many aloof nodes takes into the set.
struct Aloof<'a, 'b> {
    query: &'b Query<'a>,
    parts: &'b Parts<'a>,
    combiner: &'b mut Combiner<'a>,
    block: usize,
    wanted: Mask,
    least: u32,
    reads: &'b mut Option<Vec<i64>>,
}

impl Kernel for Aloof<'_, '_> {
    type Output = Mask;

    #[inline(always)]
    fn run<V: Vector, const N: usize>(self) -> Mask {
        let Self { query, parts, combiner, block, wanted, least, reads } = self;
        let packed = query.steps.shared.of_block(&query.steps.layout, block);
        let start = Start { base: (block * N * 256) as i64, packed, lane: 0, least };
        let wanted = Block::<V, N>::from_mask(&wanted);
        combiner.search(query, parts, wanted, start, &mut Directly { set: query.set, reads }).mask()
    }
}
