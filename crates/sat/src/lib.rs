//! An instance's configurations and steps as a Boolean formula, and the solvers that answer questions about it.
//!
//! It knows terms and steps, and nothing of properties or fairness. It never prints or opens a file.
//!
//! | Module | Job |
//! |---|---|
//! | [`meter`] | counts work and memory |
//! | [`terms`], [`system`], [`walk`] | terms, steps and runs, from one given configuration |
//! | `gate`, `circuit` | gates over the literals of a satisfiability (SAT) solver |
//! | `number` | integers, with one literal for each "at least this" |
//! | `encoder` | terms as numbers |
//! | `path` | a run of unknown configurations and steps, for the solver to fill in |
//! | `question` | whether a run can come to something bad |
//! | `machine` | one step as a function of the scheduler's wishes |
//! | [`ic3`] | answers such a question for runs of any length |
//! | `aiger` | writes such a question out for other checkers |

mod aiger;
mod circuit;
mod encoder;
mod gate;
pub mod ic3;
mod machine;
pub mod meter;
mod number;
mod path;
mod question;
pub mod system;
pub mod terms;
pub mod walk;

pub use aiger::aiger;
pub use batsat::Lit;
pub use circuit::Circuit;
pub use number::OrderEncoded;
pub use path::Path;
pub use question::{Bad, Reachability};
