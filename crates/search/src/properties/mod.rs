//! What each form of property means, as operations on the sets of a space.
//!
//! For example, the states from which an unfair scheduler can miss a target are those that can reach a trap or a
//! deadlock outside it. Counterexamples are sought only after the verdict, by `witness`.

pub mod liveness;
pub mod on_diagrams;
pub mod persistence;
pub mod quantities;
pub mod safety;
pub mod stable;
