//! States one at a time: packed into words, expanded from local tables, and kept in a hash store.
//!
//! States are numbered as a breadth-first search on one thread would number them, so no counterexample depends on
//! the threads. No state keeps its parent: a path is found by searching the levels again.
//!
//! - `codec` packs a configuration, and `product` the counters after it.
//! - `memo` caches each node's moves by a `key`, and `expand` combines them into steps, numbered in `action_table`.
//! - `store` and its `shard`s hold the states, `starts` finds the first ones, and `explore` the rest, with `sleep`.
//! - `step_terms` evaluates a predicate on steps.

mod action_table;
mod codec;
mod expand;
mod explore;
mod key;
mod memo;
mod product;
mod shard;
mod sleep;
mod starts;
mod step_terms;
mod store;

pub use codec::Codec;
pub use expand::{Detail, SuccessorGenerator, Successors};
pub use explore::{Explored, Layers, OnModelError, Quest, Renaming, explore, search};
pub use memo::Change;
pub use product::{Extension, Product};
pub use starts::{each_solution, is_ruled_out, near_legitimate};
pub use step_terms::{Edge, StepTerms, edges};
pub use store::Store;
