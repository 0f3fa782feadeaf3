//! Sleep sets (Godefroid, "Partial-Order Methods for the Verification of Concurrent Systems"): of the
//! orders in which independent moves can be made, a search under the central scheduler tries one.
//!
//! Breadth-first search finds each state by the first of its shortest paths. No move on that path can
//! be swapped back past a later choice, or there would be an earlier path. So skipping such moves
//! loses no state, and changes no state's number.

use std::collections::VecDeque;

use bitvec::prelude::*;
use stabcheck_verdict::{ResourceLimit, ensure_allocatable};

use super::expand::{ExpandError, SuccessorGenerator};
use super::memo::{Memo, MoveRange};
use super::store::Offer;
use crate::system::{Choice, System};

/// Groups of choices, in the order in which a state's steps are listed.
pub type ChoiceGroups = u64;

/// What is asleep in the states that a search has found and not yet expanded. Nothing is in a source.
pub struct SleepSets {
    independence: Independence,
    /// The state that the queue starts with.
    first: usize,
    queue: VecDeque<ChoiceGroups>,
}

/// Successors, and what is asleep in each.
pub struct Awake<'a> {
    pub states: &'a mut Vec<u64>,
    pub asleep: &'a mut Vec<ChoiceGroups>,
}

impl SleepSets {
    pub fn new(system: &System, sources: usize) -> Self {
        Self { independence: Independence::new(system), first: sources, queue: VecDeque::new() }
    }

    pub fn bytes(&self) -> u128 {
        (self.queue.capacity() * size_of::<ChoiceGroups>()) as u128
    }

    /// Appends the other configurations that one move gives, but for the choices that are asleep.
    #[inline(always)]
    pub fn expand(
        &self,
        generator: &SuccessorGenerator,
        memo: &mut Memo,
        (id, state): (usize, &[u64]),
        out: Awake<'_>,
    ) -> Result<(), ExpandError> {
        let asleep = id.checked_sub(self.first).map_or(0, |place| self.queue[place]);
        match state.len() {
            1 => self.independence.expand(generator, memo, &state[..1], asleep, out),
            2 => self.independence.expand(generator, memo, &state[..2], asleep, out),
            _ => self.independence.expand(generator, memo, state, asleep, out),
        }
    }

    /// Forgets the states before this one.
    pub fn advance_to(&mut self, id: usize) {
        self.queue.drain(..id.saturating_sub(self.first));
        self.first = self.first.max(id);
        if self.queue.len() * 3 < self.queue.capacity() {
            self.queue.shrink_to(self.queue.len() * 3 / 2);
        }
    }

    /// Takes in the states that an accepted offer added, given what is asleep in all that it had.
    pub fn extend(&mut self, offer: &Offer, asleep: &[ChoiceGroups]) -> Result<(), ResourceLimit> {
        if self.queue.len() + offer.added.len() > self.queue.capacity() {
            ensure_allocatable(self.bytes())?;
        }
        self.queue.extend(offer.added.iter().map(|&place| asleep[place as usize]));
        Ok(())
    }
}

struct Independence {
    /// By node, then by choice. Where there are too many choices, each node is one group.
    group_of: Vec<Vec<u32>>,
    /// For each group, those that change nothing it sees, and see nothing it changes.
    commuting: Vec<ChoiceGroups>,
}

#[derive(Clone)]
struct Footprint {
    seen: BitVec,
    changed: BitVec,
}

impl Footprint {
    fn add(&mut self, system: &System, choice: &Choice) {
        let mut roots = vec![choice.guard];
        for outcome in &choice.outcomes {
            roots.push(outcome.possible);
            for &(digit, amount) in outcome.adds.iter().chain(&outcome.pops) {
                roots.push(amount);
                self.seen.set(digit, true);
                self.changed.set(digit, true);
            }
        }
        system.support(&roots).into_iter().for_each(|digit| self.seen.set(digit, true));
    }

    fn disturbs(&self, other: &Self) -> bool {
        self.changed.iter_ones().any(|digit| other.seen[digit])
    }
}

impl Independence {
    fn new(system: &System) -> Self {
        let by_choice =
            system.nodes.iter().map(|node| node.choices.len()).sum::<usize>() <= ChoiceGroups::BITS as usize;
        let none = bitvec![0; system.sizes().len()];
        let mut footprints = Vec::new();
        let mut group_of = vec![Vec::new(); system.nodes.len()];
        for (node, groups) in system.nodes.iter().zip(&mut group_of) {
            for choice in &node.choices {
                if by_choice || groups.is_empty() {
                    footprints.push(Footprint { seen: none.clone(), changed: none.clone() });
                }
                let group = footprints.len() - 1;
                footprints[group].add(system, choice);
                groups.push(group as u32);
            }
        }
        let commuting = |one: &Footprint| {
            let commute =
                footprints.iter().enumerate().filter(|(_, other)| !one.disturbs(other) && !other.disturbs(one));
            commute.fold(0, |groups, (group, _)| groups | 1 << group)
        };
        Self { commuting: footprints.iter().map(commuting).collect(), group_of }
    }

    /// The groups that are asleep after a choice; `None` if it is asleep itself.
    #[inline(always)]
    fn after(&self, asleep: ChoiceGroups, node: usize, choice: usize) -> Option<ChoiceGroups> {
        let group = self.group_of[node][choice];
        (asleep >> group & 1 == 0).then(|| (asleep | ((1 << group) - 1)) & self.commuting[group as usize])
    }

    #[inline(always)]
    fn expand(
        &self,
        generator: &SuccessorGenerator,
        memo: &mut Memo,
        state: &[u64],
        asleep: ChoiceGroups,
        out: Awake<'_>,
    ) -> Result<(), ExpandError> {
        memo.prepare(&generator.locals, &generator.tuning);
        for node in 0..generator.nodes() {
            let moves = generator.look_up(memo, node, state);
            if moves == MoveRange::FAILS {
                return Err(ExpandError::ModelError);
            }
            for step in &memo.moves[moves.start as usize..moves.end as usize] {
                let Some(asleep) = self.after(asleep, node, step.choice) else { continue };
                for effect in memo.effects[step.effects.clone()].iter().filter(|effect| !effect.is_idle()) {
                    generator.push_after(memo, effect, state, out.states);
                    out.asleep.push(asleep);
                }
            }
        }
        Ok(())
    }
}
