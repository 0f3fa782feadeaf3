//! The documents of `measure`: on one network, and as a table over sizes, costs and bounds.

use serde::Serialize;
use serde_json::Value as Json;
use stabcheck_results::{self as results, ClaimedBound, Reach, Tightest, WorstOfSize};
use stabcheck_verdict::{self as verdict, Unit, Value};

use super::check::Check;
use super::layout::OneLine;
use super::numbers::{Time, float, number_or_text};
use super::question::{Asked, Coverage, Covered, Graph, Listed, OneInstance, Statistics};
use super::trace::{Configuration, LazyRun, configuration};
use crate::names::Names;
use crate::story::round_ends;
use crate::words::{enclosure, limit_text, unit};

#[derive(Serialize)]
pub(crate) struct Measure<'a> {
    #[serde(flatten)]
    question: Asked,
    cost: &'static str,
    #[serde(flatten)]
    instance: OneInstance<'a>,
    instances: OneLine<Covered<'a>>,
    configurations: Json,
    #[serde(skip_serializing_if = "Option::is_none")]
    verdict: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(flatten)]
    measured: Option<Measured<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    violation: Option<Check<'a>>,
    statistics: Statistics,
}

#[derive(Serialize)]
struct Measured<'a> {
    #[serde(flatten)]
    worst: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    worst_start: Option<OneLine<Configuration>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mean: Option<OneLine<Time>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    histogram: Vec<OneLine<Bin>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    longest_run: Option<LazyRun<'a>>,
    /// The steps of that run after which a round ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    round_ends: Option<OneLine<Vec<usize>>>,
}

#[derive(Serialize)]
struct Bin {
    time: Json,
    starts: Json,
}

impl<'a> Measure<'a> {
    pub(super) fn of(measure: &'a results::Measure) -> Self {
        let work = measure.outcome.as_ref().map(|found| found.statistics.clone()).unwrap_or_default();
        Self {
            question: Asked::of(&measure.setting, &[]),
            cost: unit(measure.unit),
            instance: OneInstance::of(&measure.setting, &measure.instance, &Reach::default()),
            instances: Covered::of(&measure.covered),
            configurations: number_or_text(measure.instance.configurations()),
            verdict: measure.status().shown().map(|verdict| verdict.to_string()),
            reason: measure.stopped().map(ToString::to_string),
            measured: measure.outcome.as_ref().ok().map(|found| Measured::of(measure, found)),
            violation: measure.violation.as_deref().map(Check::of),
            statistics: Statistics::of_work(&work, measure.seconds),
        }
    }
}

impl<'a> Measured<'a> {
    fn of(measure: &'a results::Measure, found: &'a verdict::Measured) -> Self {
        let names = Names::of(&measure.instance);
        let in_rounds = found.longest_run.as_ref().filter(|_| measure.unit == Unit::Rounds);
        let bin = |bin: &verdict::Bin| Bin {
            time: bin.time.as_ref().map_or(float(f64::INFINITY), number_or_text),
            starts: number_or_text(&bin.starts),
        };
        Self {
            worst: Time::of(&found.worst),
            worst_start: worst_start(measure),
            mean: measure.mean().map(Time::of).map(OneLine),
            histogram: found.histogram.iter().map(bin).map(OneLine).collect(),
            longest_run: found.longest_run.as_ref().map(|run| LazyRun::of(names, run)),
            round_ends: in_rounds.map(|run| OneLine(round_ends(&measure.instance, &measure.setting, run))),
        }
    }
}

fn worst_start(measure: &results::Measure) -> Option<OneLine<Configuration>> {
    Some(OneLine(configuration(Names::of(&measure.instance), measure.worst_start()?)))
}

#[derive(Serialize)]
pub(crate) struct MeasureSweep<'a> {
    #[serde(flatten)]
    question: Asked,
    cost: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    verdict: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(flatten)]
    coverage: Coverage,
    /// Only where it is about one graph.
    #[serde(skip_serializing_if = "Option::is_none")]
    instances: Option<OneLine<Covered<'a>>>,
    sizes: Vec<MeasuredSize<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    costs: Vec<Cost<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    bounds: Vec<Bound<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    undecided_instances: Vec<Listed<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    violation: Option<Check<'a>>,
    statistics: Statistics,
}

#[derive(Serialize)]
struct Cost<'a> {
    cost: &'static str,
    sizes: Vec<MeasuredSize<'a>>,
}

impl<'a> MeasureSweep<'a> {
    pub(super) fn of(sweep: &'a results::MeasureSweep) -> Self {
        let mut costs = Vec::new();
        if !sweep.is_plain() {
            costs.extend(sweep.costs().map(|(cost, sizes)| Cost { cost: unit(cost), sizes: MeasuredSize::all(sizes) }));
        }
        Self {
            question: Asked::of(&sweep.setting, &[]),
            cost: unit(sweep.unit),
            verdict: sweep.status().shown().map(|verdict| verdict.to_string()),
            reason: sweep.stopped.as_ref().map(ToString::to_string),
            coverage: Coverage::of(&sweep.setting, &sweep.coverage, &Reach::default()),
            instances: sweep.coverage.only.as_ref().map(|_| Covered::of(&sweep.coverage.covered)),
            sizes: MeasuredSize::all(&sweep.sizes),
            costs,
            bounds: sweep.bounds.iter().map(|bound| Bound::of(sweep, bound)).collect(),
            undecided_instances: Listed::all(&sweep.undecided),
            violation: sweep.violation.as_deref().map(Check::of),
            statistics: Statistics { from_journal: Some(sweep.from_journal), ..Statistics::of_time(sweep.seconds) },
        }
    }
}

#[derive(Serialize)]
struct MeasuredSize<'a> {
    nodes: usize,
    graphs: u64,
    undecided: u64,
    #[serde(flatten)]
    worst: Option<WorstInstance<'a>>,
}

#[derive(Serialize)]
struct WorstInstance<'a> {
    #[serde(flatten)]
    time: Time,
    #[serde(flatten)]
    graph: Graph<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    worst_start: Option<OneLine<Configuration>>,
}

impl<'a> MeasuredSize<'a> {
    fn all(sizes: &'a [WorstOfSize]) -> Vec<Self> {
        sizes.iter().map(Self::of).collect()
    }

    fn of(size: &'a WorstOfSize) -> Self {
        let worst = size.measured().map(|(measure, found)| WorstInstance {
            time: Time::of(&found.worst),
            graph: Graph::of(&measure.instance.network),
            worst_start: worst_start(measure),
        });
        Self { nodes: size.nodes, graphs: size.graphs, undecided: size.undecided, worst }
    }
}

#[derive(Serialize)]
struct Bound<'a> {
    text: &'a str,
    cost: &'static str,
    verdict: String,
    sizes: Vec<LeastSlack<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    violation: Option<Measure<'a>>,
}

impl<'a> Bound<'a> {
    fn of(sweep: &results::MeasureSweep, bound: &'a ClaimedBound) -> Self {
        Self {
            text: &bound.text,
            cost: unit(bound.unit),
            verdict: sweep.verdict_of(bound).to_string(),
            sizes: bound.tightest.iter().flatten().map(LeastSlack::of).collect(),
            violation: bound.violation.as_ref().map(Measure::of),
        }
    }
}

/// The instance of one size that comes closest to a bound.
#[derive(Serialize)]
struct LeastSlack<'a> {
    nodes: usize,
    verdict: String,
    bound: Json,
    slack: Json,
    #[serde(flatten)]
    time: Time,
    #[serde(flatten)]
    graph: Graph<'a>,
}

impl<'a> LeastSlack<'a> {
    fn of(tightest: &'a Tightest) -> Self {
        let slack = match tightest.slack() {
            Some(Value::Exact(exact)) => number_or_text(exact),
            inexact => float(inexact.as_ref().and_then(enclosure).map_or(f64::NEG_INFINITY, |(least, _)| least)),
        };
        Self {
            nodes: tightest.network.nodes(),
            verdict: tightest.verdict.to_string(),
            bound: number_or_text(limit_text(tightest)),
            slack,
            time: Time::of(&tightest.time),
            graph: Graph::of(&tightest.network),
        }
    }
}
