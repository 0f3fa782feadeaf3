//! What was found on one instance: by a check, a measurement or random runs.

use dashu_int::UBig;
use stabcheck_lang::model::Property;
use stabcheck_lang::{Configuration, Instance, Span};
use stabcheck_network::Part;
use stabcheck_verdict::outline::Outline;
use stabcheck_verdict::{Finding, Measured, Method, Pick, ResourceLimit, Run, Statistics, Unit, Value};

use crate::{Caveat, Reach, Setting, Status, Verdict};

/// How many instances of a graph were asked about. The report itself is about one of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Covered {
    /// Fewer than the total if a violation or a limit ended the work.
    pub tried: u64,
    /// Those that the model can tell apart; absent if they were not counted, or are too many.
    pub total: Option<u64>,
    /// What differs between them.
    pub open: Vec<Part>,
}

impl Default for Covered {
    fn default() -> Self {
        Self { tried: 1, total: Some(1), open: Vec::new() }
    }
}

/// The properties on one network.
#[derive(Clone, Debug)]
pub struct Check {
    pub setting: Setting,
    pub instance: Instance,
    pub legitimate: Option<UBig>,
    /// One for each of the protocol's properties.
    pub findings: Vec<Finding>,
    /// For each property, its proof by stairs, or as much as that came to. It may be empty if there is none.
    pub outlines: Vec<Option<Outline>>,
    /// The values that make the counterexamples to bounds false.
    pub quantities: Vec<QuantityAtEnd>,
    pub caveats: Vec<Caveat>,
    pub reach: Reach,
    pub covered: Covered,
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
    /// For a `most`: the counterexample's run, continued by steps that cost this much.
    pub run: Option<Run>,
}

/// The stabilization time on one network.
#[derive(Clone, Debug)]
pub struct Measure {
    pub setting: Setting,
    pub instance: Instance,
    pub unit: Unit,
    pub outcome: Result<Measured, ResourceLimit>,
    /// Why the worst time is not known, though the outcome says something of it.
    pub open: Option<ResourceLimit>,
    /// A check that shows the protocol not to stabilize, by a livelock, a deadlock or a step that breaks closure.
    pub violation: Option<Box<Check>>,
    pub covered: Covered,
    pub seconds: f64,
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
    /// The first run that violates a property. The check's other properties are undecided.
    pub violation: Option<Check>,
    /// Why fewer runs were made than were asked for.
    pub stopped: Option<ResourceLimit>,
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
    /// The run violates a property.
    Violation,
    /// The run left an `assume`, and was followed no further.
    BrokeAssumption,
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

impl Check {
    pub fn verdict(&self) -> Verdict {
        Verdict::of_all(self.findings.iter().map(Verdict::of))
    }

    /// Each property with its finding.
    pub fn properties(&self) -> impl Iterator<Item = (&Property, &Finding)> {
        self.instance.protocol.properties.iter().zip(&self.findings)
    }

    /// The first limit that left a property undecided.
    pub fn stopped(&self) -> Option<&ResourceLimit> {
        self.findings.iter().find_map(|finding| match finding {
            Finding::Undecided(stopped) => Some(stopped),
            Finding::Holds | Finding::Violated { .. } => None,
        })
    }

    /// The names of the properties that have this verdict.
    pub fn with_verdict(&self, verdict: Verdict) -> Vec<&str> {
        let having = self.properties().filter(|(_, finding)| Verdict::of(finding) == verdict);
        having.map(|(property, _)| property.name.as_str()).collect()
    }

    pub fn violated(&self) -> Vec<&str> {
        self.with_verdict(Verdict::Violated)
    }

    /// The outline of the property at this position, unless another method has decided what the stairs could not.
    pub fn outline(&self, property: usize) -> Option<&Outline> {
        let outline = self.outlines.get(property)?.as_ref()?;
        let is_open = Verdict::of(&self.findings[property]) == Verdict::Undecided;
        (is_open || self.method(property) == Some(Method::Stairs)).then_some(outline)
    }

    /// How the property at this position was decided, if it was.
    pub fn method(&self, property: usize) -> Option<Method> {
        let is_decided = Verdict::of(&self.findings[property]) != Verdict::Undecided;
        is_decided.then(|| self.statistics.methods.get(property).copied().unwrap_or(Method::Search))
    }
}

impl Measure {
    pub fn status(&self) -> Status {
        if self.violation.is_some() {
            return Status::Verdict(Verdict::Violated);
        }
        Status::finished_if(self.stopped().is_none())
    }

    /// The mean over all starts. Only a search, which lists them in the histogram, knows it.
    pub fn mean(&self) -> Option<&Value> {
        self.outcome.as_ref().ok().filter(|found| !found.histogram.is_empty()).map(|found| &found.mean)
    }

    /// The start that takes longest, or without a search that of the longest run found.
    pub fn worst_start(&self) -> Option<&Configuration> {
        self.outcome.as_ref().ok().map(|found| &found.worst_start).filter(|start| !start.is_empty())
    }

    /// Why the time is not known, if it is not.
    pub fn stopped(&self) -> Option<&ResourceLimit> {
        self.outcome.as_ref().err().or(self.open.as_ref())
    }
}

impl Simulation {
    /// How many runs ended in this way.
    pub fn ended(&self, end: SampleEnd) -> usize {
        self.samples.iter().filter(|sample| sample.end == end).count()
    }
}
