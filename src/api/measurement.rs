//! A stabilization time, for a library user.

use std::fmt;

use stabcheck_report::{Style, View};
use stabcheck_results::{Measure, Report, Status};

use super::error::Result;
use super::values::{Time, Verdict};
use stabcheck_decide::Error;
use stabcheck_decide::Question;

/// The stabilization time on one graph. It displays as the command line prints it.
#[derive(Clone)]
#[must_use]
pub struct Measurement {
    whole: Report,
    worst: Time,
    mean: Time,
}

impl Measurement {
    pub(super) fn new(question: &Question, measure: Measure) -> Result<Self> {
        let measured = measure.outcome.as_ref().map_err(|stopped| Error::undecided(stopped.clone()))?;
        let worst = Time(measured.worst.clone());
        let mean = Time(measured.mean.clone());
        let mut whole = Report::Measure(Box::new(measure));
        question.resources.afford_traces(&mut whole);
        Ok(Self { whole, worst, mean })
    }

    /// Violated if the protocol does not stabilize, and undecided if the worst time is only bounded.
    pub fn verdict(&self) -> Verdict {
        match self.whole.status() {
            Status::Verdict(verdict) => Verdict::of(verdict),
            Status::Finished => Verdict::Holds,
            Status::Unfinished => Verdict::Undecided,
        }
    }

    /// The expected time from the worst start, under the worst scheduler that the fairness allows.
    pub fn worst(&self) -> &Time {
        &self.worst
    }

    /// The mean of the times from all the starts.
    pub fn mean(&self) -> &Time {
        &self.mean
    }

    /// What `--json` prints, with the histogram and the worst start.
    pub fn to_json(&self) -> String {
        View::of(&self.whole).json()
    }

    /// What `--html` writes.
    pub fn to_html(&self) -> String {
        View::of(&self.whole).html()
    }
}

impl fmt::Display for Measurement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&View::of(&self.whole).text(Style::default()))
    }
}

impl fmt::Debug for Measurement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
