//! The constraints of weak and strong fairness, whether an end component meets them, and what a round waits for.

use std::collections::{BTreeMap, BTreeSet};

use stabcheck_lang::model::RuleId;
use stabcheck_lang::{FairGroup, Fairness, Instance, Protocol};
use stabcheck_verdict::Move;

/// A node, or a fair group of its rules, that must move if it stays enabled or is enabled again and again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Constraint {
    pub node: usize,
    pub group: Option<FairGroup>,
}

impl Constraint {
    /// `enabled` is each node's enabled rules.
    pub fn is_enabled(self, enabled: &[Vec<RuleId>]) -> bool {
        self.covers(&enabled[self.node])
    }

    pub fn is_moved_by(self, moves: &[Move]) -> bool {
        moves.iter().any(|made| made.node == self.node && self.covers(&made.rules))
    }

    fn covers(self, rules: &[RuleId]) -> bool {
        self.group.map_or(!rules.is_empty(), |group| group.has_one_of(rules))
    }
}

/// Whether a node that does not move in a step still waits after it, given its enabled rules before and after.
/// A Byzantine node never waits: no round and no bound cares about it.
pub fn keeps_waiting(instance: &Instance, before: &[RuleId], after: &[RuleId]) -> bool {
    !before.is_empty() && !after.is_empty() && !instance.protocol.is_byzantine(before)
}

/// What a round that begins with these rules enabled at a node waits for there: the node, and under `weak` and
/// `strong` fairness each of its fair rules that is enabled. It waits for no Byzantine node.
pub fn awaited(protocol: &Protocol, fairness: Fairness, node: usize, enabled: &[RuleId]) -> Vec<Constraint> {
    let mut awaited = constraints(protocol, node, enabled);
    awaited.retain(|constraint| constraint.group.is_none() || fairness.forbids_starvation());
    awaited
}

/// What the present round still waits for. That is nothing between two rounds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Round(Vec<Constraint>);

impl Round {
    pub fn is_over(&self) -> bool {
        self.0.is_empty()
    }

    /// Follows a step, given each node's enabled rules before and after it, and says whether the step began a
    /// round. One in which only Byzantine nodes move begins none.
    pub fn follow(
        &mut self,
        protocol: &Protocol,
        fairness: Fairness,
        before: &[Vec<RuleId>],
        moves: &[Move],
        after: &[Vec<RuleId>],
    ) -> bool {
        let begins = self.is_over() && moves.iter().any(|made| !protocol.is_byzantine(&made.rules));
        if begins {
            for (node, enabled) in before.iter().enumerate() {
                self.0.extend(awaited(protocol, fairness, node, enabled));
            }
        }
        self.0.retain(|constraint| constraint.is_enabled(after) && !constraint.is_moved_by(moves));
        begins
    }
}

/// The states and choices of one end component, as fairness sees them.
#[derive(Default)]
pub struct FairnessCheck {
    states: usize,
    /// In how many states each constraint is enabled.
    enabled: BTreeMap<Constraint, usize>,
    moved: BTreeSet<Constraint>,
}

/// A node's constraints that cover one of these rules: enabling the rules enables them, and running the rules
/// moves them. A Byzantine node has none.
fn constraints(protocol: &Protocol, node: usize, rules: &[RuleId]) -> Vec<Constraint> {
    let groups = [None].into_iter().chain(protocol.fair_groups().into_iter().map(Some));
    let all = groups.map(|group| Constraint { node, group });
    all.filter(|constraint| constraint.covers(rules) && !protocol.is_byzantine(rules)).collect()
}

impl FairnessCheck {
    pub fn add_state(&mut self, protocol: &Protocol, enabled: &[Vec<RuleId>]) {
        self.states += 1;
        for constraint in enabled.iter().enumerate().flat_map(|(node, rules)| constraints(protocol, node, rules)) {
            *self.enabled.entry(constraint).or_default() += 1;
        }
    }

    pub fn add_choice(&mut self, protocol: &Protocol, moves: &[Move]) {
        self.moved.extend(moves.iter().flat_map(|made| constraints(protocol, made.node, &made.rules)));
    }

    /// The constraints that this fairness requires to move, and that no choice moves.
    pub fn violated(&self, fairness: Fairness) -> Vec<Constraint> {
        let must_move = |enabled_in: usize| match fairness {
            Fairness::Weak => enabled_in == self.states,
            Fairness::Strong => true,
            Fairness::Unfair | Fairness::Bounded(_) | Fairness::Random => false,
        };
        let binding = self.enabled.iter().filter(|(_, states)| must_move(**states)).map(|(constraint, _)| *constraint);
        binding.filter(|constraint| !self.moved.contains(constraint)).collect()
    }
}
