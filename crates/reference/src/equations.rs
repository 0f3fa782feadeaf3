//! The equations of a largest expected cost, reduced until they have exactly one solution.

use dashu_ratio::RBig;

use crate::components::{Components, EndComponents};
use crate::graph::{Numbered, StateGraph};
use crate::mdp::{Branch, Mdp};

/// Each unknown is the largest, over its choices, of the sum of probability × (cost + target's value).
/// Every way of choosing ends with probability 1, at an unknown with no choice, which is zero.
pub(crate) struct Equations<'a> {
    pub probabilities: &'a Numbered<RBig>,
    /// Each state's unknown. The states of an end component share one.
    pub unknown: Vec<usize>,
    pub choices: Vec<Vec<&'a [Branch]>>,
    /// The strongly connected components of the unknowns.
    pub components: Components,
}

impl<'a> Equations<'a> {
    /// The end components outside `infinite` must cost nothing.
    pub fn new(graph: &'a StateGraph, mdp: &'a Mdp, ends: &EndComponents, infinite: &[bool]) -> Self {
        let unknown = ends.components.of.clone();
        let can_cost = mdp.can_reach(|state| mdp.leaving(state).iter().any(|branch| branch.cost > 0));
        let mut choices = vec![Vec::new(); ends.components.members.len()];
        for state in mdp.states().filter(|&state| can_cost[state] && !infinite[state]) {
            let exits = mdp.choices(state).filter(|&choice| !ends.inside[choice]);
            choices[unknown[state]].extend(exits.map(|choice| mdp.branches(choice)));
        }
        let mut edges = Vec::new();
        for (source, choices) in choices.iter().enumerate() {
            let branches = choices.iter().copied().flatten();
            edges.extend(branches.map(|branch| (source, unknown[branch.target()])));
        }
        let components = Components::new(choices.len(), edges);
        Self { probabilities: &graph.probabilities, unknown, choices, components }
    }

    pub fn target(&self, branch: &Branch) -> usize {
        self.unknown[branch.target()]
    }
}
