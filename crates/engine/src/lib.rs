//! The fast engine: it reduces, searches and solves. Prints nothing, opens no file and knows no protocol.
//!
//! It runs on the rayon pool of its caller, and gives the same answers on any number of threads.

mod check;
mod dense;
mod eval;
mod explicit;
mod faults;
mod graph;
mod halt;
mod liveness;
mod measure;
mod problem;
mod reduce;
mod safety;
mod set;
mod space;
mod system;
mod tuning;
mod values;
mod witness;

pub use check::{Plan, check, check_tuned};
pub use measure::{measure, measure_tuned};
pub use tuning::{Path, Tuning};
