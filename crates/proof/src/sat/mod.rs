//! Configurations and steps as a Boolean formula, for a satisfiability (SAT) solver.

mod circuit;
mod encoder;
mod number;
mod path;

pub use batsat::Lit;
pub use circuit::Circuit;
pub use number::Number;
pub use path::Path;
