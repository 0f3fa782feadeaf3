//! Configurations and steps as a Boolean formula, for a satisfiability (SAT) solver.

mod circuit;
mod encoder;
pub mod meter;
mod number;
mod path;
pub mod system;
pub mod terms;

pub use batsat::Lit;
pub use circuit::Circuit;
pub use number::Number;
pub use path::Path;
