//! The public face of the library. It shows no type of the inner crates, so those are free to change.

mod commands;
mod error;
mod measurement;
mod options;
mod report;
mod values;

pub use self::error::{Error, ErrorKind, Result};
pub use self::measurement::Measurement;
pub use self::options::Options;
pub use self::report::Report;
pub use self::values::{Cost, Count, Fairness, Scheduler, Time, Verdict};
