//! Markov decision processes that are stored whole, and what their graphs alone decide.

mod actions;
mod avoidance;
mod components;
mod end_components;
mod process;
mod sparse;

pub use self::actions::{Action, Actions, Constraints};
pub use self::avoidance::Avoidance;
pub use self::components::{Components, bottom_components};
pub use self::end_components::{FairMdp, SubMdp, end_components, fair_states, largest_trap};
pub use self::process::Mdp;
pub use self::sparse::{Predecessors, SparseMdp};
