//! The reports and saved formats of stabcheck: results in, text out. Opens no file and decides nothing.

mod dot;
mod formats;
mod html;
mod itf;
mod json;
mod junit;
mod names;
mod page;
mod results;
mod sample;
mod story;
mod tabular;
mod text;
mod words;

pub use dot::network_dot;
pub use formats::Render;
pub use json::{Document, Malformed, SavedCheck, SavedCounterexample, Tampered};
pub use results::{
    Bound, Caveat, Check, Claim, Coverage, Listed, Measure, MeasureSweep, ModelFailure, Origin, Outcome, QuantityAtEnd,
    Range, RangeRow, Report, Sample, SampleEnd, Setting, Simulation, Size, Status, Suite, Sweep, Tally, Unanswered,
    Verdict, WorstOfSize,
};
pub use text::{Style, error_text, failure_text, printable};
pub use words::{enclosure, value_text, why_stopped};
