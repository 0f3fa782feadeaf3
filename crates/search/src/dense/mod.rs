//! Sets of states as bits, and fixpoints over them that store no transitions.

mod combine;
mod fixpoints;
mod forward;
mod joint;
mod keys;
mod layout;
mod longest;
mod order;
mod pass;
mod predicate;
mod preimage;
mod question;
mod sample;
mod shared;
mod simd;
mod steps;
mod successors;
mod table;

pub use self::layout::{Layout, Mask, lay_out};
pub use self::longest::{Cycles, Times};
pub use self::predicate::select;
pub use self::question::Movers;
pub use self::steps::{Steps, can_express};
