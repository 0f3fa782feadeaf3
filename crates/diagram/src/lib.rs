//! Decision diagrams that branch on digits, count their work and collect their garbage. They know terms, and
//! nothing of nodes, steps or properties.
//!
//! The libraries for decision diagrams branch on bits, so they would need a circuit for each arithmetic operation,
//! and they cannot be stopped after a given amount of work.
//!
//! - `forest` stores the diagrams, and `limits` says when it must stop.
//! - `algebra` combines diagrams value by value.
//! - `image` hides levels, and follows a relation forwards and backwards.
//! - `terms` makes the diagram of a term.

mod algebra;
mod forest;
mod image;
mod limits;
mod terms;

pub use forest::{Diagram, FALSE, Forest, LEAF, Operation, Operations, TRUE};
pub use limits::{CallerLimits, Limits};
pub use terms::{Lists, TermDiagrams, of_operation};
