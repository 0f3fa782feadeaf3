//! The constraints of weak and strong fairness, and whether an end component meets them.

use std::collections::{BTreeMap, BTreeSet};

use stabcheck_lang::model::RuleId;
use stabcheck_lang::{Fairness, Protocol};
use stabcheck_verdict::Move;

/// A node, or one of its fair rules, that must move if it stays enabled or is enabled again and again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Constraint {
    pub node: usize,
    pub rule: Option<RuleId>,
}

impl Constraint {
    /// Given each node's enabled rules.
    pub fn is_enabled(self, enabled: &[Vec<RuleId>]) -> bool {
        self.rule.map_or(!enabled[self.node].is_empty(), |rule| enabled[self.node].contains(&rule))
    }

    pub fn is_moved_by(self, moves: &[Move]) -> bool {
        moves.iter().any(|made| made.node == self.node && self.rule.is_none_or(|rule| made.rules.contains(&rule)))
    }
}

/// The states and choices of one end component, as fairness sees them.
#[derive(Default)]
pub struct FairnessCheck {
    states: usize,
    /// In how many states each is enabled.
    enabled: BTreeMap<Constraint, usize>,
    moved: BTreeSet<Constraint>,
}

fn constraints(node: usize, rules: &[RuleId]) -> impl Iterator<Item = Constraint> {
    let whole = (!rules.is_empty()).then_some(None);
    whole.into_iter().chain(rules.iter().copied().map(Some)).map(move |rule| Constraint { node, rule })
}

impl FairnessCheck {
    pub fn add_state(&mut self, protocol: &Protocol, enabled: &[Vec<RuleId>]) {
        self.states += 1;
        let all = enabled.iter().enumerate().flat_map(|(node, rules)| constraints(node, rules));
        for constraint in all.filter(|constraint| constraint.rule.is_none_or(|rule| protocol.rules[rule.0].fair)) {
            *self.enabled.entry(constraint).or_default() += 1;
        }
    }

    pub fn add_choice(&mut self, moves: &[Move]) {
        self.moved.extend(moves.iter().flat_map(|made| constraints(made.node, &made.rules)));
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
