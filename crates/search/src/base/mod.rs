//! What every other folder uses: sets of bits, threads, and the ways in which work can end early.

pub mod interruption;
pub mod parallel;
pub mod set;
