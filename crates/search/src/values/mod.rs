//! Solvers for `most`, `expected` and `chance` under the worst scheduler. They take a plain decision
//! process, and know nothing of configurations.

mod accelerate;
pub mod chance;
pub mod circuit;
mod costs;
mod eliminate;
mod equations;
pub mod expected;
pub mod longest;
mod number;
mod prove;
mod solution;
mod sweep;
#[cfg(test)]
mod tests;
mod wide;

pub use self::costs::CostMdp;
pub use self::number::enclose;
pub use self::solution::{Accuracy, INFINITE, Values};
