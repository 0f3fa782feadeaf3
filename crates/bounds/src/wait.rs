//! The question that every part of the crate answers: how long can a run stay outside a target?

use stabcheck_ground::fairness::Constraint;
use stabcheck_ground::{Ground, Predicate, Real, Term};
use stabcheck_lang::{Instance, Scheduler};
use stabcheck_sat::meter::Limited;
use stabcheck_sat::system::System;
use stabcheck_sat::terms::need_search;
use stabcheck_verdict::{PruningLimit, Task, Unit};

/// Where a wait can begin.
#[derive(Clone, Copy)]
pub enum Origin {
    Starts,
    /// In each reachable configuration where this holds.
    Reachable(Term),
}

/// A node, or a fair group of its rules, that a round waits for.
pub struct Awaited {
    pub constraint: Constraint,
    pub enabled: Term,
    /// For each of the node's choices, whether it takes this turn. A Byzantine move takes none.
    pub is_taken_by: Vec<bool>,
}

pub struct Wait<'a> {
    pub system: System<'a>,
    pub unit: Unit,
    /// The starts in which the wait begins.
    pub first: Term,
    /// Where else it begins, if that configuration is reachable.
    pub later: Option<Term>,
    /// Holds where the target does not.
    pub outside: Term,
    /// Holds where a rule or a predicate of the question fails.
    pub fails: Term,
    /// The nodes come first, so that turn `p` is node `p`'s.
    pub turns: Vec<Awaited>,
    /// For each node, the positions of its turns.
    pub turns_of: Vec<Vec<usize>>,
}

impl<'a> Wait<'a> {
    pub fn new(mut system: System<'a>, origin: Origin, target: Predicate, unit: Unit) -> Limited<Self> {
        let turns = turns(system.instance, &mut system.ground, &system.task, unit);
        let Ground { terms, nodes, starts, .. } = &mut system.ground;
        let (first, later) = match (origin, *starts) {
            (Origin::Starts, None) => (Term::TRUE, None),
            (Origin::Starts, Some(starts)) => (starts.holds, None),
            (Origin::Reachable(premise), None) => (premise, None),
            (Origin::Reachable(premise), Some(starts)) => (terms.and([starts.holds, premise]), Some(premise)),
        };
        let outside = terms.not(target.holds);
        let fails = terms.or(nodes.iter().map(|node| node.fails).chain([target.fails]));
        let mut predicates = vec![first, outside, fails];
        predicates.extend(later);
        predicates.extend(starts.iter().flat_map(|starts| [starts.holds, starts.fails]));
        if need_search(&system.ground, &predicates) {
            return Err(PruningLimit::NeedsSearch.into());
        }
        let mut turns_of = vec![Vec::new(); system.ground.nodes.len()];
        for (position, turn) in turns.iter().enumerate() {
            turns_of[turn.constraint.node].push(position);
        }
        Ok(Self { system, unit, first, later, outside, fails, turns, turns_of })
    }

    pub fn nodes(&self) -> usize {
        self.system.ground.nodes.len()
    }

    pub fn scheduler(&self) -> Scheduler {
        self.system.task.scheduler
    }

    /// Holds in the starts.
    pub fn starts(&self) -> Term {
        self.system.ground.starts.map_or(Term::TRUE, |starts| starts.holds)
    }

    /// Whether a round waits for more than nodes, so that a synchronous step need not end it.
    pub fn has_fair_rules(&self) -> bool {
        self.turns.len() > self.nodes()
    }

    pub fn has_coins(&self) -> bool {
        let choices = self.system.ground.nodes.iter().flat_map(|node| &node.choices);
        let certain = Real::number(1);
        choices.flat_map(|choice| &choice.outcomes).any(|outcome| outcome.probability != certain)
    }

    /// The most that one round can cost, if there is a most.
    pub fn cost_of_a_round(&self) -> Option<u64> {
        match (self.unit, self.scheduler()) {
            (Unit::Rounds, _) | (Unit::Steps, Scheduler::Synchronous) => Some(1),
            (Unit::Moves, Scheduler::Synchronous) => Some(self.nodes() as u64),
            (Unit::Steps | Unit::Moves, _) => None,
        }
    }
}

fn turns(instance: &Instance, ground: &mut Ground, task: &Task, unit: Unit) -> Vec<Awaited> {
    let protocol = &instance.protocol;
    let waits_for_rules = unit == Unit::Rounds && task.fairness.forbids_starvation();
    let mut turns = Vec::new();
    for constraint in Constraint::all(protocol, ground) {
        let node = &ground.nodes[constraint.node];
        let is_taken_by: Vec<_> =
            node.choices.iter().map(|choice| constraint.covers(protocol, &choice.rules)).collect();
        if constraint.group.is_some() && !(waits_for_rules && is_taken_by.contains(&true)) {
            continue;
        }
        let enabled = if constraint.group.is_none() && !is_taken_by.contains(&false) {
            node.enabled
        } else {
            let guards = constraint.guards(protocol, ground);
            ground.terms.or(guards)
        };
        turns.push(Awaited { constraint, enabled, is_taken_by });
    }
    turns
}
