//! An instance as digits and moves, the values of its terms, and estimates of what its steps cost.

pub mod distances;
pub mod eval;
mod moves;
pub mod radix;
pub mod scheduling;
pub mod survey;

pub use self::moves::{Branch, Choice, Membership, Node, Nodes, System};
