//! Why a condition is true or false in one configuration: the part that decides it, and the values there.
//!
//! Every value comes from the interpreter. Only what the user wrote is quoted, so an expression that the checker
//! or a lowering added is looked through, and one that cannot be taken apart is quoted whole.

mod explain;
mod guards;
mod layers;
mod lines;
mod terms;
mod unstable;

pub(crate) use explain::Explainer;
pub(crate) use guards::Guard;
pub(crate) use lines::{Line, covers};
