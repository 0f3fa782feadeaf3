//! What the commands of stabcheck found, as plain data, and the verdicts that follow from it. Runs no
//! protocol, and lays out no report.

mod bounds;
mod caveat;
mod command;
mod endpoint;
mod instance;
mod reach;
mod report;
mod setting;
mod starts;
mod sweep;
mod traces;
mod verdict;

pub use bounds::{ClaimedBound, Tightest};
pub use caveat::Caveat;
pub use command::BUILT_IN_FOLDER;
pub use endpoint::{Endpoint, Endpoint as Bound};
pub use instance::{Check, Covered, Measure, ModelFailure, QuantityAtEnd, Sample, SampleEnd, Simulation};
pub use reach::Reach;
pub use report::{Claim, ClaimResult, Range, RangeRow, Report, Suite, Unanswered};
pub use setting::Setting;
pub use starts::Starts;
pub use sweep::{Coverage, Listed, MeasureSweep, Size, Sweep, Tally, WorstOfSize};
pub use verdict::{Status, Verdict};
