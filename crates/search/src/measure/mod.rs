//! The stabilization time, by the cheapest method that fits.
//!
//! | Question | Method |
//! |---|---|
//! | steps without coins, one node at a time | `peel`: layer k of a set of bits is the states whose longest run has k steps |
//! | other times without coins | `longest`: depth first on every thread, with a byte or two for each state and no stored step |
//! | the same under `bounded:K` or with fair rules | a longest path through the components of the stored steps |
//! | a mean | `mean`: the equations of the stored steps, for one state of each of the `orbits` of a symmetry |
//! | a mean under the synchronous scheduler | `coins`: the same, without listing the outcomes of a step |
//!
//! `time` chooses among them, and `summary` has what each gives.

mod coins;
mod longest;
mod mean;
mod orbits;
mod peel;
mod summary;
mod time;

pub use self::time::{measure, measure_tuned};
