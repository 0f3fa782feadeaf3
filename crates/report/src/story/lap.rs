//! One short way round a trap that is as fair as the trap itself.
//!
//! The walk goes to the nearest step that pays a debt of fairness, again and again, and then home. Each new state
//! may bring new debts, but the trap is fair as a whole, so it has a step for each. Needless loops are then cut out.

use std::collections::VecDeque;

use stabcheck_lang::{Fairness, Protocol};
use stabcheck_semantics::fairness::{Constraint, FairnessCheck};
use stabcheck_verdict::Step;

use super::trap::{Choice, State, Transition, Trap};

/// Cutting loops out of a walk takes up to the cube of its length.
const LONGEST_TO_CUT: usize = 150;

/// One step inside the trap.
#[derive(Clone, Copy)]
struct Hop {
    from: usize,
    choice: usize,
    outcome: usize,
    to: usize,
}

impl Trap<'_> {
    /// A trap without coins, as one cycle. That may pass through a state more than once.
    pub(super) fn shortened(self, protocol: &Protocol) -> Self {
        // The random scheduler leaves any one cycle with probability 1.
        if self.has_coins() || self.fairness.is_random() || self.cycle().is_some() {
            return self;
        }
        let Some(lap) = self.lap(protocol) else { return self };
        let state = |(position, hop): (usize, &Hop)| {
            let State { saved, scene, choices } = &self.states[hop.from];
            let only = Transition { next: Some((position + 1) % lap.len()), ..self.transition(*hop).clone() };
            let choices = vec![Choice { moves: choices[hop.choice].moves, outcomes: vec![only] }];
            State { saved, scene: scene.clone(), choices }
        };
        let states = lap.iter().enumerate().map(state).collect();
        Self { states, ..self }
    }

    /// The steps of one lap. With coins, that is only one way that they can fall.
    pub(super) fn lap_steps(&self, protocol: &Protocol) -> Option<Vec<&Step>> {
        Some(self.lap(protocol)?.into_iter().map(|hop| &self.transition(hop).step).collect())
    }

    /// A fair walk from the first state back to it. There is none if some of the trap's steps were not spelt out.
    fn lap(&self, protocol: &Protocol) -> Option<Vec<Hop>> {
        // A coin that changes nothing would be the shortest lap, and would show nothing.
        let leaves = self.has_coins() && self.states.len() > 1;
        let mut walk = if leaves { self.path(0, |hop| hop.to != 0)? } else { Vec::new() };
        loop {
            if self.lacks_lapse(&walk) {
                walk.extend(self.path(walk.last().map_or(0, |hop| hop.to), |hop| self.transition(hop).is_lapse)?);
            }
            let at = walk.last().map_or(0, |hop| hop.to);
            let owed = self.owed(protocol, &walk);
            if owed.is_empty() && at == 0 && !walk.is_empty() {
                return Some(if leaves { walk } else { self.without_needless_loops(protocol, walk) });
            }
            let is_wanted = |hop: Hop| if owed.is_empty() { hop.to == 0 } else { self.pays(hop, &owed) };
            walk.extend(self.path(at, is_wanted)?);
        }
    }

    fn lacks_lapse(&self, walk: &[Hop]) -> bool {
        self.needs_lapse && !walk.iter().any(|&hop| self.transition(hop).is_lapse)
    }

    /// What the fairness would miss, if the walk were repeated forever.
    fn owed(&self, protocol: &Protocol, walk: &[Hop]) -> Vec<Constraint> {
        let mut check = FairnessCheck::default();
        check.add_state(protocol, &self.states[0].scene.rules);
        for &hop in walk {
            check.add_state(protocol, &self.states[hop.to].scene.rules);
            check.add_choice(protocol, &self.transition(hop).step.moves);
        }
        check.violated(self.fairness)
    }

    fn pays(&self, hop: Hop, owed: &[Constraint]) -> bool {
        let disabling_pays = match self.fairness {
            Fairness::Weak => true,
            Fairness::Strong | Fairness::Unfair | Fairness::Bounded(_) | Fairness::Random => false,
        };
        owed.iter().any(|debt| {
            debt.is_moved_by(&self.transition(hop).step.moves)
                || (disabling_pays && !debt.is_enabled(&self.states[hop.to].scene.rules))
        })
    }

    /// A shortest path that ends with a wanted hop.
    fn path(&self, from: usize, is_wanted: impl Fn(Hop) -> bool) -> Option<Vec<Hop>> {
        let mut reached_by: Vec<Option<Hop>> = vec![None; self.states.len()];
        let mut open = VecDeque::from([from]);
        while let Some(state) = open.pop_front() {
            for hop in self.hops(state) {
                if is_wanted(hop) {
                    let mut path: Vec<_> = std::iter::successors(Some(hop), |hop| reached_by[hop.from]).collect();
                    path.reverse();
                    return Some(path);
                } else if hop.to != from && reached_by[hop.to].is_none() {
                    reached_by[hop.to] = Some(hop);
                    open.push_back(hop.to);
                }
            }
        }
        None
    }

    fn without_needless_loops(&self, protocol: &Protocol, mut walk: Vec<Hop>) -> Vec<Hop> {
        while walk.len() <= LONGEST_TO_CUT
            && let Some(shorter) = self.without_longest_loop(protocol, &walk)
        {
            walk = shorter;
        }
        walk
    }

    /// The shortest walk that lacks one loop of this one, and is still a fair counterexample.
    fn without_longest_loop(&self, protocol: &Protocol, walk: &[Hop]) -> Option<Vec<Hop>> {
        let mut shortest: Option<Vec<Hop>> = None;
        for first in 0..walk.len() {
            for last in (first..walk.len()).filter(|&last| walk[first].from == walk[last].to) {
                let rest = [&walk[..first], &walk[last + 1..]].concat();
                let is_shorter = !rest.is_empty() && shortest.as_ref().is_none_or(|known| rest.len() < known.len());
                if is_shorter && !self.lacks_lapse(&rest) && self.owed(protocol, &rest).is_empty() {
                    shortest = Some(rest);
                }
            }
        }
        shortest
    }

    fn hops(&self, from: usize) -> impl Iterator<Item = Hop> {
        self.states[from].choices.iter().enumerate().flat_map(move |(choice, Choice { outcomes, .. })| {
            let outcomes = outcomes.iter().enumerate();
            outcomes.filter_map(move |(outcome, transition)| Some(Hop { from, choice, outcome, to: transition.next? }))
        })
    }

    fn transition(&self, hop: Hop) -> &Transition {
        &self.states[hop.from].choices[hop.choice].outcomes[hop.outcome]
    }
}
