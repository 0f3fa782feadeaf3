//! What the scheduler does in a step, stored once however many steps share it.

use std::sync::Arc;

use dashu_ratio::RBig;

/// A set of fairness constraints. There is one for each node, and one for each fair rule at each node.
pub type Constraints = u128;

/// One node's move, together with the moves of an earlier action.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Action {
    /// The moves of the nodes with lower numbers, if any of them move.
    pub before: Option<u32>,
    pub node: usize,
    pub choice: usize,
    /// A random scheduler that moves the node takes this choice once in so many times.
    pub choice_count: u64,
    /// Of this move's outcomes. The step's outcomes are all combinations, the last mover's fastest.
    pub probabilities: Arc<[RBig]>,
    /// The fairness constraints that the whole step satisfies.
    pub satisfies: Constraints,
}

/// Actions by number. Clones share the list until one of them adds to it.
#[derive(Clone, Default)]
pub struct Actions(Arc<Vec<Action>>);

impl Actions {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn push(&mut self, action: Action) -> u32 {
        Arc::make_mut(&mut self.0).push(action);
        self.0.len() as u32 - 1
    }

    #[inline]
    pub fn get(&self, action: u32) -> &Action {
        &self.0[action as usize]
    }

    /// The step's moves, the last first.
    pub fn moves(&self, action: u32) -> impl Iterator<Item = &Action> {
        std::iter::successors(Some(self.get(action)), |action| Some(self.get(action.before?)))
    }

    /// The nodes that move and their choices, ascending.
    pub fn choices(&self, action: u32) -> Vec<(usize, usize)> {
        let mut choices: Vec<_> = self.moves(action).map(|action| (action.node, action.choice)).collect();
        choices.reverse();
        choices
    }
}
