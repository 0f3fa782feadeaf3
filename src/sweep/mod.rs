//! Checking the properties on every network of a family or a file.

mod board;
mod header;
mod journal;
mod merge;
mod record;
mod scope;
mod stream;
mod survey;
mod workers;

use std::path::Path;
use std::time::Instant;

use stabcheck_report::{Check, Coverage, Listed, Sweep, Verdict};
use stabcheck_verdict::Finding;

use self::header::Header;
pub use self::journal::Contents;
pub use self::merge::merge;
use self::record::Verdicts;
pub use self::record::{Answer, Time};
pub use self::scope::{Graphs, Scope, Shard, parse_size, parse_sizes};
pub use self::survey::Survey;
use self::survey::Surveyed;
use crate::error::{Error, Result};
use crate::question::Question;

impl Question {
    pub fn sweep(&self, scope: &Scope, keep_going: bool, journal: Option<&Path>) -> Result<Sweep> {
        self.require_property()?;
        let started = Instant::now();
        let survey = Survey::new(self, scope)?;
        let surveyed = survey.run(keep_going, journal, |question, instance, budget| {
            let checked = question.decide(&instance, false, budget)?;
            let verdicts = Verdicts(checked.findings.iter().map(Verdict::of).collect());
            let stopped = checked.findings.into_iter().find_map(|finding| match finding {
                Finding::Undecided(stopped) => Some(stopped),
                _ => None,
            });
            Ok(Answer { verdicts, stopped, statistics: checked.statistics, ..Answer::default() })
        })?;
        self.report_sweep(surveyed, survey.coverage(), started)
    }

    fn report_sweep(&self, surveyed: Surveyed, coverage: Coverage, started: Instant) -> Result<Sweep> {
        let Surveyed { mut setting, summary, stopped } = surveyed;
        let first_violation = summary.violating.first().map(|first| self.witness(first)).transpose()?.flatten();
        if let (None, Some(first)) = (&first_violation, summary.violating.first()) {
            let network = first.network.arguments();
            setting.notes.push(format!("The budget ran out before a counterexample was found; try `check {network}`."));
        }
        Ok(Sweep {
            setting,
            coverage,
            properties: summary.tallies,
            sizes: summary.sizes.into_values().collect(),
            first_violation,
            violating: summary.violating,
            undecided: summary.undecided,
            stopped,
            skipped: Vec::new(),
            from_journal: 0,
            statistics: summary.statistics,
            seconds: started.elapsed().as_secs_f64(),
        })
    }

    /// Checks a violating instance again, this time for its counterexample.
    fn witness(&self, violating: &Listed) -> Result<Option<Check>> {
        self.resources.set_status("finding the counterexample");
        let check = Self { resources: self.resources.with_last_word(), ..self.clone() }.check(&violating.network)?;
        match check.verdict() {
            Verdict::Violated => Ok(Some(check)),
            Verdict::Undecided => Ok(None),
            Verdict::Holds => {
                Err(Error::internal(format!("{} was recorded as violating, but is not", violating.network.arguments())))
            }
        }
    }
}
