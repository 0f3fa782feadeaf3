//! Bounds a worst case from both sides, on an instance that no search can list. The upper end is proved, and the
//! lower end is a real run. Where they meet, the time is exact.
//!
//! It is sound and not complete. It never prints, opens a file or knows a model's name, and its effort is counted,
//! so the same question always has the same answer.
//!
//! - `measure` and `property` turn a stabilization time or a property into a `wait` for a target.
//! - `failures` makes sure that the model cannot fail.
//! - `upper` proves a bound on rounds, and that no run starves a node for ever.
//! - `lower` asks a satisfiability solver for long runs.
//! - `ends` is what is known so far, and `narrow` lets the methods take turns at it.

mod ends;
mod failures;
mod lower;
mod measure;
mod narrow;
mod property;
mod upper;
mod wait;

pub use measure::{TimeQuery, measure};
pub use property::{decide, supports};
