//! Seeded random protocols, as source text, on which two implementations can be compared.
//! It is for tests only, and never runs a protocol.
//!
//! | Modules | Write |
//! |---|---|
//! | `random`, with `shape`, `layer`, `compose`, `properties` and `faults` | protocols of every construct but collections |
//! | `data` | protocols over collections, inputs and rooted trees |
//! | `twins` and `notation`, with `graft` | a random protocol with one more construct, said in one way or in two |
//!
//! Each gives a [`Case`], and takes its choices from the `dice` of a seed.

mod case;
mod compose;
mod data;
mod dice;
mod faults;
mod graft;
mod layer;
mod notation;
mod properties;
mod random;
mod shape;
mod twins;

pub use crate::case::{Case, Constructs};
pub use crate::data::data_case;
pub use crate::notation::notation_case;
pub use crate::random::{case, case_within, faulty_case};
pub use crate::twins::{assume_twins, let_twins, unbounded_twins};
