//! Tries the combinations of some nodes' moves, on one state or on a mask of them.

use super::layout::{MAX_WORDS, Mask};
use super::query::{Coins, Query};
use super::shared::Positions;
use super::simd::{Block, Offset, Vector};
use super::table::{Class, MoveTable, Shift};
use crate::base::set::Set;
use crate::system::Nodes;
use crate::system::scheduling::separates_neighbors;

const EVERYWHERE: Mask = [u64::MAX; MAX_WORDS];

/// One thing that a node may do in a step with others.
#[derive(Clone, Copy)]
struct Contribution<'a> {
    /// The states that have it.
    mask: &'a Mask,
    /// Under [`Coins::All`] those of a choice, and otherwise one. None where the node is not enabled.
    outcomes: &'a [Shift],
    node: u32,
    /// Where the next node's parts begin.
    next: u32,
}

/// Node by node.
#[derive(Default)]
pub struct Parts<'a> {
    list: Vec<Contribution<'a>>,
    pub nodes: Nodes,
}

impl<'a> Parts<'a> {
    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn clear(&mut self) {
        self.list.clear();
        self.nodes = 0;
    }

    /// Adds what a node can do in some states.
    ///
    /// If the scheduler may leave the node out, it skips outcomes that change nothing, since leaving
    /// the node out gives the same state. Under [`Coins::All`] it skips the whole choice: if all of its
    /// outcomes land in the set, then so does the step without the node.
    #[inline(always)]
    pub fn offer(&mut self, query: &Query<'_>, node: usize, table: &'a MoveTable, class: &Class) {
        let part = |outcomes| Contribution { mask: table.mask(class), outcomes, node: node as u32, next: 0 };
        let choices = table.choices_of(class);
        if choices.is_empty() && query.all_move() {
            self.list.push(part(&[]));
        }
        for choice in choices {
            let outcomes = &table.shifts[choice.start as usize..choice.end as usize];
            let idles = choice.idles && !query.all_move();
            match query.coins {
                Coins::Any => self.list.extend(outcomes[..outcomes.len() - usize::from(idles)].chunks(1).map(part)),
                Coins::All => self.list.extend((!idles).then(|| part(outcomes))),
            }
        }
    }

    /// Ends the node whose parts begin at `first`, or drops it if it never moves.
    #[inline(always)]
    pub fn end_node(&mut self, first: usize) {
        let next = self.list.len() as u32;
        let mut moves = 0;
        for part in &mut self.list[first..] {
            part.next = next;
            moves |= Nodes::from(!part.outcomes.is_empty()) << part.node;
        }
        self.nodes |= moves;
        self.list.truncate(if moves == 0 { first } else { next as usize });
    }

    pub fn has_coins(&self, first: usize) -> bool {
        self.list[first..].iter().any(|part| part.outcomes.len() > 1)
    }

    /// Takes over another's last node, as one that has these parts in every state.
    pub fn take_node(&mut self, other: &mut Self, first: usize) {
        let start = self.len();
        self.list.extend(other.list.drain(first..).map(|part| Contribution { mask: &EVERYWHERE, ..part }));
        self.end_node(start);
        other.nodes &= !self.nodes;
    }

    /// Takes over all of another's nodes, and puts them before its own.
    pub fn put_first(&mut self, other: &mut Self) {
        let added = other.len() as u32;
        other.list.extend(self.list.drain(..).map(|part| Contribution { next: part.next + added, ..part }));
        std::mem::swap(&mut self.list, &mut other.list);
        self.nodes |= std::mem::take(&mut other.nodes);
    }

    /// An upper bound on the steps that can be made of them.
    pub fn combinations(&self, query: &Query<'_>) -> f64 {
        let may_stay = usize::from(!query.all_move());
        self.list.chunk_by(|a, b| a.node == b.node).map(|parts| (parts.len() + may_stay) as f64).product()
    }
}

/// Where a step has to land.
pub trait Landing {
    /// Takes the position that lane 0 would be moved to, and gives it as a position in some set.
    /// It may ask for a lane that does take the step.
    fn place(&mut self, first: i64, some_lane: impl FnOnce() -> usize) -> (&Set, i64);
}

/// Some states of a block: one bit, or a mask.
pub trait Lanes: Copy {
    /// Those of them that land in the set, given where lane 0 would. `lane` is that of a single state.
    fn landing(self, landing: &mut impl Landing, first: i64, lane: usize) -> Self;
    /// A single state is only ever given parts that it has.
    fn having(self, mask: &Mask) -> Self;
    fn without(self, other: Self) -> Self;
    fn is_empty(self) -> bool;
    fn save(self, mask: &mut Mask);
}

/// The cell of just the state in its lane.
pub const ONE_STATE: bool = true;

impl Lanes for bool {
    #[inline(always)]
    fn landing(self, landing: &mut impl Landing, first: i64, lane: usize) -> Self {
        let (set, first) = landing.place(first, || lane);
        self & set.contains((first + lane as i64) as usize)
    }

    #[inline(always)]
    fn having(self, _: &Mask) -> Self {
        self
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        self & !other
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        !self
    }

    #[inline(always)]
    fn save(self, _: &mut Mask) {}
}

impl<V: Vector, const N: usize> Lanes for Block<V, N> {
    #[inline(always)]
    fn landing(self, landing: &mut impl Landing, first: i64, _: usize) -> Self {
        let mask = self.mask();
        let lowest =
            || (0..).zip(mask).find(|word| word.1 != 0).map_or(0, |(at, word)| at * 64 + word.trailing_zeros());
        let (set, first) = landing.place(first, || lowest() as usize);
        self.and(Self::load(set.with_margins(), 0, &Offset::new(first)))
    }

    #[inline(always)]
    fn having(self, mask: &Mask) -> Self {
        self.and(Self::from_mask(mask))
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        Block::without(self, other)
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        Block::is_empty(self)
    }

    #[inline(always)]
    fn save(self, mask: &mut Mask) {
        *mask = self.mask();
    }
}

/// The states from which steps are tried, which all have the same shared digits.
#[derive(Clone, Copy)]
pub struct Start {
    /// The position of lane 0.
    pub base: i64,
    pub packed: u128,
    pub lane: usize,
    /// The fewest movers of a step that counts.
    pub least: u32,
}

/// A step so far, with each mover's first outcome.
#[derive(Clone, Copy, Default)]
struct PartialStep {
    packed: u128,
    /// Where lane 0 is moved to, less the part of the shared digits.
    private: i64,
    moving: Nodes,
    /// The parts that may yet be added to it.
    next: u32,
    end: u32,
    /// How many of its movers have more outcomes.
    tossers: u32,
}

#[derive(Default)]
pub struct Combiner<'a> {
    /// Each with the states that have that step.
    frames: Vec<(PartialStep, Mask)>,
    /// The outcomes of each mover that has several, and the one that is being tried.
    tossing: Vec<(&'a [Shift], usize)>,
    positions: Positions,
}

impl<'a> Combiner<'a> {
    /// Depth first, adding a part at a time. Gives the states that no step takes into the set.
    #[inline(always)]
    pub fn search<C: Lanes>(
        &mut self,
        query: &Query<'_>,
        parts: &Parts<'a>,
        mut missing: C,
        start: Start,
        landing: &mut impl Landing,
    ) -> C {
        let steps = query.steps;
        let list = &parts.list[..];
        let all_move = query.all_move();
        let Start { base, packed, lane, least } = start;
        let private = base - self.positions.of(&steps.shared, packed);
        if list.is_empty() {
            return if least == 0 {
                missing.without(missing.landing(landing, private + self.positions.of(&steps.shared, packed), lane))
            } else {
                missing
            };
        }
        if self.frames.len() <= steps.tables.len() {
            self.frames.resize(steps.tables.len() + 1, (PartialStep::default(), EVERYWHERE));
            self.tossing.resize(steps.tables.len(), (&[], 0));
        }
        // If all must move, a step has one part of each node.
        let end_from = |next: u32| {
            if all_move { list.get(next as usize).map_or(next, |part| part.next) } else { list.len() as u32 }
        };
        let mut frame = PartialStep { packed, private, moving: 0, next: 0, end: end_from(0), tossers: 0 };
        let mut depth = 0;
        let mut turn = 0u32;
        loop {
            if frame.next == frame.end {
                if depth == 0 {
                    return missing;
                }
                depth -= 1;
                frame = self.frames[depth].0;
                continue;
            }
            let part = &list[frame.next as usize];
            frame.next += 1;
            let states = missing.having(&self.frames[depth].1).having(part.mask);
            if states.is_empty()
                || (separates_neighbors(steps.scheduler)
                    && steps.tables[part.node as usize].adjacent & frame.moving != 0)
            {
                continue;
            }
            let mut longer = PartialStep { next: part.next, end: end_from(part.next), ..frame };
            if let [first, more @ ..] = part.outcomes {
                longer.private += first.private;
                longer.packed += first.shared;
                longer.moving |= 1 << part.node;
                if !more.is_empty() {
                    self.tossing[frame.tossers as usize] = (part.outcomes, 0);
                    longer.tossers += 1;
                }
            }
            if longer.moving.count_ones() >= least && (!all_move || longer.next == longer.end) {
                missing = missing.without(self.landed(query, states, longer, lane, landing));
                turn = turn.wrapping_add(1);
                if missing.is_empty() || (turn.is_multiple_of(1 << 20) && steps.is_stopped()) {
                    return missing;
                }
            }
            if longer.next < longer.end {
                self.frames[depth].0 = std::mem::replace(&mut frame, longer);
                depth += 1;
                states.save(&mut self.frames[depth].1);
            }
        }
    }

    /// Those of the states that land in the set however the movers' coins fall.
    #[inline(always)]
    fn landed<C: Lanes>(
        &mut self,
        query: &Query<'_>,
        mut landed: C,
        step: PartialStep,
        lane: usize,
        landing: &mut impl Landing,
    ) -> C {
        let PartialStep { mut private, mut packed, tossers, .. } = step;
        let tossing = &mut self.tossing[..tossers as usize];
        for turn in 1..=query.max_outcomes {
            landed = landed.landing(landing, private + self.positions.of(&query.steps.shared, packed), lane);
            if landed.is_empty() || (turn.is_multiple_of(1 << 20) && query.steps.is_stopped()) {
                break;
            }
            // On to the next outcome, like an odometer.
            let mut carried = true;
            for (outcomes, at) in tossing.iter_mut() {
                let before = &outcomes[*at];
                carried = *at + 1 == outcomes.len();
                *at = if carried { 0 } else { *at + 1 };
                private += outcomes[*at].private - before.private;
                packed = packed - before.shared + outcomes[*at].shared;
                if !carried {
                    break;
                }
            }
            if carried {
                return landed;
            }
        }
        tossing.iter_mut().for_each(|toss| toss.1 = 0);
        landed
    }
}
