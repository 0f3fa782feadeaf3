//! The nodes and rules that weak and strong fairness must let move.
//!
//! The interpreter has a list of its own, against which the users of this one are tested.

use stabcheck_lang::model::RuleId;
use stabcheck_lang::{FairGroup, Protocol};

use crate::{Ground, Term};

/// Who is promised a turn: a node, or a fair group of its rules. A Byzantine node is promised nothing, so its
/// constraints are never enabled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Constraint {
    pub node: usize,
    pub group: Option<FairGroup>,
}

impl Constraint {
    /// The nodes come first, so that constraint `p` is node `p`. Then comes each group, at each node.
    pub fn all(protocol: &Protocol, ground: &Ground) -> Vec<Self> {
        let nodes = 0..ground.nodes.len();
        let mut all: Vec<_> = nodes.clone().map(|node| Self { node, group: None }).collect();
        for group in protocol.fair_groups() {
            all.extend(nodes.clone().map(|node| Self { node, group: Some(group) }));
        }
        all
    }

    /// Whether it has had its turn when its node runs these rules.
    pub fn covers(self, protocol: &Protocol, rules: &[RuleId]) -> bool {
        !protocol.is_byzantine(rules) && self.group.is_none_or(|group| group.has_one_of(rules))
    }

    /// The guards of the choices that it covers. It is enabled where one of them holds.
    pub fn guards(self, protocol: &Protocol, ground: &Ground) -> Vec<Term> {
        let choices = ground.nodes[self.node].choices.iter();
        choices.filter(|choice| self.covers(protocol, &choice.rules)).map(|choice| choice.guard).collect()
    }
}
