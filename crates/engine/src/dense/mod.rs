//! Sets of states as bits, and fixpoints over them that store no transitions.

mod fixpoints;
mod keys;
mod layout;
mod order;
mod pass;
mod predicate;
mod preimage;
mod sample;
mod shared;
mod simd;
mod steps;
mod table;

pub use self::layout::{Layout, lay_out};
pub use self::predicate::select;
pub use self::steps::Steps;
