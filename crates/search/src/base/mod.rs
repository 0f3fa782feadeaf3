//! What every other folder uses: sets of bits, threads, a hash, and the ways in which work can end early.

pub mod hash;
pub mod interruption;
pub mod parallel;
pub mod set;
