//! The upper end.
//!
//! Papers say "after k rounds, every node at depth k is right", and that can be computed. For each small group of
//! nodes, a *cluster*, keep the set of joint states that are possible from the end of round k on. A cluster's steps
//! are its nodes' moves, for some states of the other nodes that the sets allow. Its next set is what those steps
//! reach once each of its nodes has had its turn. When all that the sets allow is in the target, k is a bound.
//!
//! - `clusters` chooses the groups: pairs of neighbours first, and then ever wider ones.
//! - `levels` lays out the decision diagrams, `store` keeps them, and `moves` makes those of each node's moves.
//! - `sets` takes the sets from one round to the next.
//! - `allowed` hands them to the solver, and `rounds` asks it whether they are in the target yet.
//! - `silence`, or failing that `starvation`, rules out the runs in which a round never ends.

mod allowed;
mod clusters;
mod levels;
mod moves;
mod rounds;
mod sets;
mod silence;
mod starvation;
mod store;

pub use allowed::Allowed;
pub use rounds::Rounds;
pub use silence::Silence;
pub use starvation::Starvation;
