//! Decides an instance without listing its configurations. A satisfiability solver answers the questions about one
//! step, IC3 those about what the starts can reach, and pruning by pairs shows that no run goes on for ever.
//!
//! It is sound and not complete, so it may leave a property undecided. It never prints, opens a file or knows a model's
//! name. `docs/proofs.md` has the argument.
//!
//! | Module | Job |
//! |---|---|
//! | `claim` | what must be ruled out for a property to hold |
//! | `prove` | takes the properties through the rest, and replays each counterexample |
//! | `safety` | what the starts can reach: one query, then induction, then IC3 |
//! | `deadlock`, `livelock` | the two ways to miss a target |
//! | `pruning`, `components`, `bits` | the moves that a run might make for ever |
//! | `lasso`, `trap` | finds a short loop with the solver, and makes a livelock of it |
//! | `stuck` | names what could not be ruled out |
//! | `refute` | only looks for short counterexamples |
//! | `count` | counts the configurations of a predicate |

mod bits;
mod claim;
mod components;
mod count;
mod deadlock;
mod lasso;
mod livelock;
mod prove;
mod pruning;
mod refute;
mod safety;
mod stuck;
mod trap;

pub use claim::supports;
pub use count::count;
pub use prove::{Effort, MAX_NODES, Prover, admit};
pub use pruning::{Cache, falls_silent};
pub use refute::refute;
