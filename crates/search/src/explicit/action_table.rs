//! Gives each different action a number.
//!
//! Threads race to do so, so a number means nothing and is never compared for order.

use hashbrown::HashMap;

use crate::mdp::{Action, Actions};

#[derive(Default)]
pub struct ActionTable {
    actions: Actions,
    singles: HashMap<Action, u32>,
    joined: HashMap<(u32, u32), u32>,
}

impl std::ops::Deref for ActionTable {
    type Target = Actions;

    fn deref(&self) -> &Actions {
        &self.actions
    }
}

impl ActionTable {
    pub fn bytes(&self) -> usize {
        self.actions.len() * size_of::<Action>() + self.singles.allocation_size() + self.joined.allocation_size()
    }

    /// The number of an action with one mover.
    pub fn single(&mut self, action: Action) -> u32 {
        *self.singles.entry(action).or_insert_with_key(|action| self.actions.push(action.clone()))
    }

    /// The number of the action that has one more mover than `before`.
    pub fn join(&mut self, before: u32, single: u32) -> u32 {
        *self.joined.entry((before, single)).or_insert_with(|| {
            let last = self.actions.get(single).clone();
            let satisfies = last.satisfies | self.actions.get(before).satisfies;
            self.actions.push(Action { before: Some(before), satisfies, ..last })
        })
    }
}
