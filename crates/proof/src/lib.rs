//! Decides an instance without listing its configurations: a satisfiability solver answers the
//! questions about one step, and pruning by pairs shows that no run goes on for ever.
//!
//! It is sound and not complete, so it may leave a property undecided. It never prints, opens a
//! file or knows a model's name. `docs/proofs.md` has the argument.

mod bits;
mod components;
mod count;
mod diagram;
mod lasso;
mod liveness;
mod prove;
mod pruning;
mod safety;
mod trap;
mod walk;

pub use count::count;
pub use prove::{Effort, MAX_NODES, admit, prove};
pub use pruning::Cache;
