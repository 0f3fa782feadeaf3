//! The result of a whole command. Ranges and suites hold the results of others.

use stabcheck_verdict::ResourceLimit;

use crate::{
    Caveat, Check, Exploration, Found, Measure, MeasureSweep, Reach, Setting, Simulation, Status, Sweep, Verdict,
};

/// The result of one command.
#[derive(Clone, Debug)]
pub enum Report {
    Check(Box<Check>),
    Sweep(Box<Sweep>),
    Measure(Box<Measure>),
    MeasureSweep(Box<MeasureSweep>),
    Range(Range),
    Suite(Suite),
    Simulation(Box<Simulation>),
    Exploration(Box<Exploration>),
    Found(Box<Found>),
    Unanswered(Box<Unanswered>),
}

/// A question whose budget ran out before there was anything to report, even the size of its instance.
#[derive(Clone, Debug)]
pub struct Unanswered {
    pub setting: Setting,
    /// The names of the properties; none for a measurement or a sample.
    pub properties: Vec<String>,
    pub stopped: ResourceLimit,
}

/// One command for each value of some parameters.
#[derive(Clone, Debug)]
pub struct Range {
    /// The parameters that vary.
    pub parameters: Vec<String>,
    pub rows: Vec<RangeRow>,
}

#[derive(Clone, Debug)]
pub struct RangeRow {
    /// One for each parameter that varies.
    pub values: Vec<String>,
    /// Or why the model is wrong with these values.
    pub report: Result<Report, String>,
}

#[derive(Clone, Debug)]
pub struct Suite {
    pub name: String,
    pub claims: Vec<Claim>,
    pub seconds: f64,
}

#[derive(Clone, Debug)]
pub struct Claim {
    pub name: String,
    pub model: String,
    /// The networks, as a phrase: `digraphs up to 4`.
    pub networks: String,
    /// The scheduler and fairness, as a phrase.
    pub scheduling: String,
    /// A verdict or a value, as the user would write it.
    pub expected: String,
    pub found: String,
    pub outcome: ClaimResult,
    /// More on why it did not pass.
    pub message: Option<String>,
    /// What the claim ran. It is shown, and saved for `replay`.
    pub reports: Vec<Report>,
    pub seconds: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClaimResult {
    Passed,
    Failed,
    Undecided,
    /// The claim could not be run.
    Error,
    NothingToCheck,
}

impl Report {
    pub fn status(&self) -> Status {
        match self {
            Self::Check(check) => Status::Verdict(check.verdict()),
            Self::Sweep(sweep) => Status::Verdict(sweep.verdict()),
            Self::Suite(suite) => Status::Verdict(suite.verdict()),
            Self::Range(range) => range.status(),
            Self::Measure(measure) => measure.status(),
            Self::MeasureSweep(sweep) => sweep.status(),
            Self::Simulation(simulation) if simulation.violation.is_some() => Status::Verdict(Verdict::Violated),
            Self::Simulation(simulation) => Status::finished_if(simulation.stopped.is_none()),
            Self::Exploration(_) => Status::Finished,
            Self::Found(found) => found.status(),
            Self::Unanswered(open) if open.properties.is_empty() => Status::Unfinished,
            Self::Unanswered(_) => Status::Verdict(Verdict::Undecided),
        }
    }

    /// The first limit that the work ran into.
    pub fn stopped(&self) -> Option<&ResourceLimit> {
        match self {
            Self::Check(check) => check.stopped(),
            Self::Sweep(sweep) => sweep.stopped.as_ref(),
            Self::Measure(measure) => measure.stopped(),
            Self::MeasureSweep(sweep) => sweep.stopped.as_ref(),
            Self::Simulation(simulation) => simulation.stopped.as_ref(),
            Self::Unanswered(open) => Some(&open.stopped),
            Self::Found(found) => found.stopped(),
            Self::Range(_) | Self::Suite(_) | Self::Exploration(_) => None,
        }
    }

    /// The check by which a measurement or a sample shows that the protocol is wrong.
    pub fn violation(&self) -> Option<&Check> {
        match self {
            Self::Measure(measure) => measure.violation.as_deref(),
            Self::MeasureSweep(sweep) => sweep.violation.as_deref(),
            Self::Simulation(simulation) => simulation.violation.as_ref(),
            _ => None,
        }
    }

    pub fn reach(&self) -> Option<&Reach> {
        match self {
            Self::Check(check) => Some(&check.reach),
            Self::Sweep(sweep) => Some(&sweep.reach),
            _ => None,
        }
    }

    pub fn caveats(&self) -> &[Caveat] {
        match self {
            Self::Check(check) => &check.caveats,
            Self::Sweep(sweep) => &sweep.caveats,
            _ => &[],
        }
    }
}

impl Range {
    /// That of its worst row. A row that only measures or samples has a verdict if it finds a violation.
    pub fn status(&self) -> Status {
        let statuses = || self.rows.iter().map(RangeRow::status);
        if statuses().any(|status| matches!(status, Status::Verdict(_))) {
            Status::Verdict(Verdict::of_all(statuses().filter_map(Status::shown)))
        } else {
            Status::finished_if(statuses().all(|status| status == Status::Finished))
        }
    }
}

impl RangeRow {
    pub fn status(&self) -> Status {
        self.report.as_ref().map_or(Status::Unfinished, Report::status)
    }
}

impl Suite {
    /// It holds when every claim has its expected result.
    pub fn verdict(&self) -> Verdict {
        Verdict::of_all(self.claims.iter().map(|claim| match claim.outcome {
            ClaimResult::Passed | ClaimResult::NothingToCheck => Verdict::Holds,
            ClaimResult::Undecided => Verdict::Undecided,
            ClaimResult::Failed | ClaimResult::Error => Verdict::Violated,
        }))
    }
}
