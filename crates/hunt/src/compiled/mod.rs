//! Runs on unrolled terms.
//!
//! A node's *view* is the values of the digits that its rules read. What a node can do in a view is worked out once
//! and then looked up (`views`). A watched predicate is cut into its largest parts that lie within one node's view,
//! which are looked up with it, and the few operations above those are kept up to date as `gates`. `program` makes
//! that division, and `machine` takes the steps.

mod gates;
mod machine;
mod program;
mod views;

pub(crate) use self::machine::{Machine, Turn};
pub(crate) use self::program::Compiled;
