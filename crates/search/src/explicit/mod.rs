//! States one at a time: packed into words, expanded from local tables, and kept in a hash store.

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
pub use expand::{SuccessorGenerator, Successors};
pub use explore::{Explored, OnModelError, Search, explore, search};
pub use memo::Change;
pub use product::{Extension, Product};
pub use starts::{each_solution, is_ruled_out, near_legitimate};
pub use step_terms::{Edge, StepTerms, edges};
pub use store::Store;
