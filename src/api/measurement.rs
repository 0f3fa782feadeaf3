//! A stabilization time, for a library user.

use std::fmt;

use stabcheck_report::{Render, Style};
use stabcheck_results::{Measure, Report};

use super::values::Time;
use crate::error::{Error, Result};
use crate::question::Question;

/// The stabilization time on one network. It decides no property, so it has no verdict. It displays as the
/// command line prints it.
#[derive(Clone)]
#[must_use]
pub struct Measurement {
    whole: Report,
    worst: Time,
    mean: Time,
}

impl Measurement {
    pub(super) fn new(question: &Question, measure: Measure) -> Result<Self> {
        let measured = measure.outcome.as_ref().map_err(Error::stopped)?;
        let [worst, mean] = [&measured.worst, &measured.mean].map(|time| Time(time.clone()));
        let mut whole = Report::Measure(Box::new(measure));
        question.resources.afford_traces(&mut whole);
        Ok(Self { whole, worst, mean })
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
        self.whole.json()
    }

    /// What `--html` writes.
    pub fn to_html(&self) -> String {
        self.whole.html()
    }
}

impl fmt::Display for Measurement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.whole.text(Style::default()))
    }
}

impl fmt::Debug for Measurement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
