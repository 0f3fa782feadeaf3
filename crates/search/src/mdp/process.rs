//! A decision process with its probabilities and its goal. It knows nothing of configurations.

use bitvec::vec::BitVec;

use super::actions::{Action, Actions};
use super::sparse::SparseMdp;

#[derive(Default)]
pub struct Mdp {
    pub graph: SparseMdp,
    pub actions: Actions,
    pub action_of_step: Vec<u32>,
    /// The states where a run has arrived. They have no steps.
    pub goal: BitVec,
}

impl Mdp {
    #[inline]
    pub fn action(&self, step: usize) -> &Action {
        self.actions.get(self.action_of_step[step])
    }

    pub fn is_deadlock(&self, state: usize) -> bool {
        self.graph.steps(state).is_empty() && !self.goal[state]
    }

    /// Its own bytes, with those that any analysis adds: one more graph (of predecessors, or of
    /// equations), a cost for each edge, and a few words for each state and step.
    pub fn bytes_to_analyse(&self) -> u128 {
        let graph = &self.graph;
        2 * graph.bytes() + (9 * graph.step_count() + graph.targets.len() + 32 * graph.states()) as u128
    }
}

#[cfg(test)]
impl Mdp {
    /// From each state's steps, written like `0: 1/2 3, 1/2 0 | 1: 1 2` for one step of node 0 that
    /// goes to state 3 or 0, and one of node 1 that goes to state 2. A goal is written `goal`.
    pub fn written(states: &[&str]) -> Self {
        let mut mdp = Self::default();
        for &state in states {
            for (node, edges) in state.split('|').filter_map(|step| step.split_once(':')) {
                let node: usize = node.trim().parse().unwrap();
                let edges = edges.split(',').map(|edge| edge.trim().split_once(' ').unwrap());
                let probabilities = edges.clone().map(|edge| edge.0.parse().unwrap()).collect();
                mdp.graph.push_step(edges.map(|edge| edge.1.parse::<u32>().unwrap()));
                let action =
                    Action { before: None, node, choice: 0, choice_count: 1, probabilities, satisfies: 1 << node };
                mdp.action_of_step.push(mdp.actions.push(action));
            }
            mdp.graph.end_state();
            mdp.goal.push(state == "goal");
        }
        mdp
    }
}
