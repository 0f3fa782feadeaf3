//! What the commands found, as plain data that every format renders.

mod bound;
mod caveat;
mod sweep;
mod traces;

use std::fmt;

use dashu_int::UBig;
use stabcheck_lang::model::{Source, Span};
use stabcheck_lang::{Compiled, Configuration, Diagnostics, Embedded, Fairness, Instance, Request, Scheduler};
use stabcheck_verdict::{Finding, Measured, Method, Pick, Run, Statistics, Stopped, Unit, Value};

pub use bound::Bound;
pub use caveat::Caveat;
pub use sweep::{Coverage, Listed, MeasureSweep, Size, Sweep, Tally, WorstOfSize};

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
    Unanswered(Box<Unanswered>),
}

/// How a command ended. A measurement or a sample decides no property, so it has no verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Verdict(Verdict),
    /// A measurement or a sample ran to its end.
    Finished,
    /// A budget ran out before it did.
    Unfinished,
}

/// Ordered so that the verdict of many is the largest of theirs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Holds,
    Undecided,
    Violated,
}

/// All that is needed to compile a protocol again.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// The main file, then each file that it uses, under the name that the loader gave it.
    pub sources: Vec<Source>,
    /// Each parameter's name and expression.
    pub set: Vec<(String, String)>,
    pub prove: Vec<String>,
    pub from: Option<String>,
    /// The properties chosen by name.
    pub properties: Vec<String>,
    /// Whether a network outside the model's family was allowed.
    pub force: bool,
}

/// What was asked, whatever the network.
#[derive(Clone, Debug, Default)]
pub struct Setting {
    /// A built-in name, or a file's stem.
    pub model: String,
    pub origin: Origin,
    pub scheduler: Scheduler,
    pub fairness: Fairness,
    /// Sentences on how the input was read, such as whether a pair is one-way.
    pub notes: Vec<String>,
}

/// The properties on one network.
#[derive(Clone, Debug)]
pub struct Check {
    pub setting: Setting,
    pub instance: Instance,
    pub legitimate: Option<UBig>,
    /// One for each of the protocol's properties.
    pub findings: Vec<Finding>,
    /// The values that make the counterexamples to bounds false.
    pub quantities: Vec<QuantityAtEnd>,
    pub caveats: Vec<Caveat>,
    pub statistics: Statistics,
    pub seconds: f64,
}

/// What a `most`, `expected` or `chance` comes to in the last configuration of a counterexample.
#[derive(Clone, Debug)]
pub struct QuantityAtEnd {
    /// A position among the protocol's properties.
    pub property: usize,
    pub span: Span,
    /// The values of the names that it uses.
    pub locals: Vec<Pick>,
    pub value: Value,
}

/// A question whose budget ran out before there was anything to report, even the size of its instance.
#[derive(Clone, Debug)]
pub struct Unanswered {
    pub setting: Setting,
    /// The names of the properties; none for a measurement or a sample.
    pub properties: Vec<String>,
    pub stopped: Stopped,
}

/// The stabilization time on one network.
#[derive(Clone, Debug)]
pub struct Measure {
    pub setting: Setting,
    pub instance: Instance,
    pub unit: Unit,
    pub outcome: Result<Measured, Stopped>,
    pub seconds: f64,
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
    pub outcome: Outcome,
    /// More on why it did not pass.
    pub message: Option<String>,
    /// What the claim ran. It is shown, and saved for `replay`.
    pub reports: Vec<Report>,
    pub seconds: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    Failed,
    Undecided,
    /// The claim could not be run.
    Error,
    NothingToCheck,
}

/// Random runs on one network.
#[derive(Clone, Debug)]
pub struct Simulation {
    pub setting: Setting,
    pub instance: Instance,
    pub seed: u64,
    /// The most steps that a run was allowed.
    pub limit: u64,
    pub samples: Vec<Sample>,
    /// The run to show, where there is one and it was kept.
    pub run: Option<Run>,
    /// Why fewer runs were made than were asked for.
    pub stopped: Option<Stopped>,
    pub seconds: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    pub steps: u64,
    pub moves: u64,
    pub rounds: u64,
    pub end: SampleEnd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SampleEnd {
    Legitimate,
    /// No node is enabled, and the configuration is not known to be legitimate.
    Terminal,
    /// The run was cut off.
    Limit,
}

/// A failure of the model itself, such as a value outside its range.
#[derive(Clone, Debug)]
pub struct ModelFailure {
    pub message: String,
    pub span: Span,
    pub node: Option<usize>,
    pub configuration: Option<Configuration>,
}

impl Report {
    pub fn status(&self) -> Status {
        match self {
            Self::Check(check) => Status::Verdict(check.verdict()),
            Self::Sweep(sweep) => Status::Verdict(sweep.verdict()),
            Self::Suite(suite) => Status::Verdict(suite.verdict()),
            Self::Range(range) => range.status(),
            Self::Measure(measure) => Status::finished_if(measure.outcome.is_ok()),
            Self::MeasureSweep(sweep) => Status::finished_if(
                sweep.stopped.is_none()
                    && sweep.coverage.missing_shards.is_empty()
                    && sweep.sizes.iter().all(|size| size.undecided == 0),
            ),
            Self::Simulation(simulation) => Status::finished_if(simulation.stopped.is_none()),
            Self::Unanswered(open) if open.properties.is_empty() => Status::Unfinished,
            Self::Unanswered(_) => Status::Verdict(Verdict::Undecided),
        }
    }

    /// The first limit that the work ran into.
    pub fn stopped(&self) -> Option<&Stopped> {
        match self {
            Self::Check(check) => check.findings.iter().find_map(|finding| match finding {
                Finding::Undecided(stopped) => Some(stopped),
                Finding::Holds | Finding::Violated { .. } => None,
            }),
            Self::Sweep(sweep) => sweep.stopped.as_ref(),
            Self::Measure(measure) => measure.outcome.as_ref().err(),
            Self::MeasureSweep(sweep) => sweep.stopped.as_ref(),
            Self::Simulation(simulation) => simulation.stopped.as_ref(),
            Self::Unanswered(open) => Some(&open.stopped),
            Self::Range(_) | Self::Suite(_) => None,
        }
    }

    pub fn caveats(&self) -> &[Caveat] {
        match self {
            Self::Check(check) => &check.caveats,
            _ => &[],
        }
    }
}

impl Status {
    /// The word for a table or a document. What is unfinished is called undecided, like an open property.
    pub fn shown(self) -> Option<Verdict> {
        match self {
            Self::Verdict(verdict) => Some(verdict),
            Self::Unfinished => Some(Verdict::Undecided),
            Self::Finished => None,
        }
    }

    fn finished_if(is_finished: bool) -> Self {
        if is_finished { Self::Finished } else { Self::Unfinished }
    }
}

impl Range {
    /// That of its worst row. All the rows come from one command, so either all have verdicts or none has.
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
            Outcome::Passed | Outcome::NothingToCheck => Verdict::Holds,
            Outcome::Undecided => Verdict::Undecided,
            Outcome::Failed | Outcome::Error => Verdict::Violated,
        }))
    }
}

impl Check {
    pub fn verdict(&self) -> Verdict {
        Verdict::of_all(self.findings.iter().map(Verdict::of))
    }

    /// How the property at this position was decided, if it was.
    pub fn method(&self, property: usize) -> Option<Method> {
        let is_decided = Verdict::of(&self.findings[property]) != Verdict::Undecided;
        is_decided.then(|| self.statistics.methods.get(property).copied().unwrap_or(Method::Search))
    }
}

impl Origin {
    /// Compiles from the saved sources alone.
    pub fn compile(&self) -> Result<Compiled, Diagnostics> {
        let main = self.sources.first().cloned().unwrap_or_else(|| Source::new("", ""));
        let Self { set, prove, from, properties, .. } = self.clone();
        stabcheck_lang::compile(&Request { main, set, prove, from, properties }, &Embedded(&self.sources))
    }
}

impl Verdict {
    pub fn of(finding: &Finding) -> Self {
        match finding {
            Finding::Holds => Self::Holds,
            Finding::Violated { .. } => Self::Violated,
            Finding::Undecided(_) => Self::Undecided,
        }
    }

    fn of_all(verdicts: impl Iterator<Item = Self>) -> Self {
        verdicts.max().unwrap_or(Self::Holds)
    }

    fn unless_undecided(undecided: bool) -> Self {
        if undecided { Self::Undecided } else { Self::Holds }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Holds => "holds",
            Self::Undecided => "undecided",
            Self::Violated => "violated",
        })
    }
}
