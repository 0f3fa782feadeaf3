//! What the commands of stabcheck found, as plain data, and the verdicts that follow from it. Runs no
//! protocol, and lays out no report.
//!
//! - `setting` and `starts` say what was asked, and `command` how to ask it again.
//! - `instance` and `explored` have the results on one network, and `sweep` and `hunt` those on many. `report` wraps
//!   them all.
//! - `verdict`, `reach` and `caveat` say what a result amounts to; `bounds` and `endpoint` compare times.
//! - `traces` drops the traces that a report has no room for.

mod bounds;
mod caveat;
mod command;
mod endpoint;
mod explored;
mod hunt;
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
pub use endpoint::Endpoint;
pub use explored::{Exploration, Found, Matches};
pub use hunt::{Extent, Hunt};
pub use instance::{Check, Covered, Measure, ModelFailure, QuantityAtEnd, Sample, SampleEnd, Simulation};
pub use reach::Reach;
pub use report::{Claim, ClaimResult, Range, RangeRow, Report, Suite, Unanswered};
pub use setting::Setting;
pub use starts::Starts;
pub use sweep::{Coverage, Listed, MeasureSweep, Multiplier, Size, Sweep, Tally, WorstOfSize};
pub use verdict::{Status, Verdict};
