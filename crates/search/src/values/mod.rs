//! Solvers for `most`, `expected` and `chance` under the worst scheduler. They take a plain decision
//! process, and know nothing of configurations.
//!
//! | Question | Method |
//! |---|---|
//! | `most` | `longest`: a path through the strongly connected components |
//! | `chance` | one sweep for each step |
//! | `expected` | `equations`, solved component by component: by Gauss-Seidel `sweep`s that `accelerate`, or by `eliminate` where those are slow |
//! | the same, for a `circuit` of coins | the same iteration |
//! | the same, past what `f64` can prove | fractions if they stay short, and otherwise `wide` floats, checked in fractions |
//! | the same, exactly | policy iteration and elimination in fractions |
//!
//! Iteration only guesses, and `prove` makes bounds of a guess. Where nothing is proved, the interval is from 0 to
//! infinity. That decides no comparison, so the next method is tried.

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
