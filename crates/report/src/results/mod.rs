//! What the commands found, as plain data that every format renders.

mod sweep;

use std::fmt;

use dashu_int::UBig;
use stabcheck_lang::model::{Source, Span};
use stabcheck_lang::{Compiled, Configuration, Diagnostics, Embedded, Fairness, Instance, Request, Scheduler};
use stabcheck_verdict::{Finding, Measured, Run, Statistics, Stopped, Unit};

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
    pub statistics: Statistics,
    pub seconds: f64,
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
    /// A measure or a simulation "holds" when it ran to its end; a suite, when all is as expected.
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Check(check) => check.verdict(),
            Self::Sweep(sweep) => sweep.verdict(),
            Self::Measure(measure) => Verdict::unless_undecided(measure.outcome.is_err()),
            Self::MeasureSweep(sweep) => Verdict::unless_undecided(
                sweep.stopped.is_some()
                    || !sweep.coverage.missing_shards.is_empty()
                    || sweep.sizes.iter().any(|size| size.undecided > 0),
            ),
            Self::Range(range) => Verdict::of_all(
                range.rows.iter().map(|row| row.report.as_ref().map_or(Verdict::Undecided, Self::verdict)),
            ),
            Self::Suite(suite) => Verdict::of_all(suite.claims.iter().map(|claim| match claim.outcome {
                Outcome::Passed | Outcome::NothingToCheck => Verdict::Holds,
                Outcome::Undecided => Verdict::Undecided,
                Outcome::Failed | Outcome::Error => Verdict::Violated,
            })),
            Self::Simulation(simulation) => Verdict::unless_undecided(simulation.stopped.is_some()),
        }
    }
}

impl Check {
    pub fn verdict(&self) -> Verdict {
        Verdict::of_all(self.findings.iter().map(Verdict::of))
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
