//! Sets of states as decision diagrams: a shortcut for the fixpoints of a large and regular instance.
//!
//! Nobody knows beforehand whether the diagrams stay small. So each operation gets a share of the work
//! that bitsets would need, and answers `None` once that is spent.

mod bits;
mod levels;
mod relation;
mod sets;
mod terms;

pub use self::sets::{Diagrams, Prob0e};
