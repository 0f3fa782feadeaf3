//! What a pass asks of each state.

use super::steps::BitSteps;
use crate::base::set::Set;
use crate::system::scheduling::moves_all_enabled;

/// How much of a step must be in the set.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coins {
    /// Every outcome. The states asked about must be in the set themselves.
    All,
    Any,
}

/// Which of the scheduler's steps to try. One that moves every enabled node has no others to leave out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Movers {
    One,
    Any,
    /// Only those of all enabled nodes, which the scheduler must allow.
    All,
    /// Any, but the state is lost if a node whose turn must come has no move that will do.
    /// See `PreImage::overdue`.
    InTurn,
}

/// What is asked of each state.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub steps: &'a BitSteps,
    pub set: &'a Set,
    pub coins: Coins,
    pub movers: Movers,
    /// How many outcomes of a step of several nodes to try before taking the rest on trust.
    pub max_outcomes: u64,
}

impl Query<'_> {
    #[inline(always)]
    pub fn all_move(&self) -> bool {
        self.movers == Movers::All || moves_all_enabled(self.steps.scheduler)
    }
}
