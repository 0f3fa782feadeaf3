//! The documents of `measure`: on one network, and as a table over sizes, costs and bounds.

use serde::Serialize;
use serde_json::Value as Json;
use stabcheck_results::{self as results, ClaimedBound, Reach, Tightest, Verdict, WorstOfSize};
use stabcheck_verdict::{self as verdict, Value};

use super::layout::OneLine;
use super::numbers::{Time, float, number_or_text};
use super::question::{Coverage, Graph, Listed, OneInstance, Question, Statistics};
use super::trace::{Configuration, LazyRun, configuration};
use crate::names::Names;
use crate::words::{enclosure, unit, why_stopped};

#[derive(Serialize)]
pub(crate) struct Measure<'a> {
    #[serde(flatten)]
    question: Question,
    cost: &'static str,
    #[serde(flatten)]
    instance: OneInstance<'a>,
    configurations: Json,
    #[serde(flatten)]
    outcome: Outcome<'a>,
    statistics: Statistics,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Outcome<'a> {
    Measured(Box<Measured<'a>>),
    Undecided { verdict: String, reason: String },
}

#[derive(Serialize)]
struct Measured<'a> {
    #[serde(flatten)]
    worst: Time,
    worst_start: OneLine<Configuration>,
    mean: OneLine<Time>,
    histogram: Vec<OneLine<Bin>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    longest_run: Option<LazyRun<'a>>,
}

#[derive(Serialize)]
struct Bin {
    time: Json,
    starts: Json,
}

impl<'a> Measure<'a> {
    pub(super) fn of(measure: &'a results::Measure) -> Self {
        let outcome = match &measure.outcome {
            Ok(found) => Outcome::Measured(Box::new(Measured::of(Names(&measure.instance), found))),
            Err(stopped) => {
                Outcome::Undecided { verdict: Verdict::Undecided.to_string(), reason: why_stopped(stopped) }
            }
        };
        let work = measure.outcome.as_ref().map(|found| found.statistics.clone()).unwrap_or_default();
        Self {
            question: Question::of(&measure.setting, &[]),
            cost: unit(measure.unit),
            instance: OneInstance::of(&measure.instance, &Reach::default()),
            configurations: number_or_text(measure.instance.configurations()),
            outcome,
            statistics: Statistics::of_work(&work, measure.seconds),
        }
    }
}

impl<'a> Measured<'a> {
    fn of(names: Names<'a>, found: &'a verdict::Measured) -> Self {
        let bin = |bin: &verdict::Bin| Bin {
            time: bin.time.as_ref().map_or(float(f64::INFINITY), number_or_text),
            starts: number_or_text(&bin.starts),
        };
        Self {
            worst: Time::of(&found.worst),
            worst_start: OneLine(configuration(names, &found.worst_start)),
            mean: OneLine(Time::of(&found.mean)),
            histogram: found.histogram.iter().map(bin).map(OneLine).collect(),
            longest_run: found.longest_run.as_ref().map(|run| LazyRun::of(names, run)),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct MeasureSweep<'a> {
    #[serde(flatten)]
    question: Question,
    cost: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    verdict: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(flatten)]
    coverage: Coverage,
    sizes: Vec<Size<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    costs: Vec<Cost<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    bounds: Vec<Bound<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    undecided_instances: Vec<Listed<'a>>,
    statistics: Statistics,
}

#[derive(Serialize)]
struct Cost<'a> {
    cost: &'static str,
    sizes: Vec<Size<'a>>,
}

impl<'a> MeasureSweep<'a> {
    pub(super) fn of(sweep: &'a results::MeasureSweep) -> Self {
        let mut costs = Vec::new();
        if !sweep.is_plain() {
            costs.extend(sweep.costs().map(|(cost, sizes)| Cost { cost: unit(cost), sizes: Size::all(sizes) }));
        }
        Self {
            question: Question::of(&sweep.setting, &[]),
            cost: unit(sweep.unit),
            verdict: sweep.status().shown().map(|verdict| verdict.to_string()),
            reason: sweep.stopped.as_ref().map(why_stopped),
            coverage: Coverage::of(&sweep.coverage, &Reach::default()),
            sizes: Size::all(&sweep.sizes),
            costs,
            bounds: sweep.bounds.iter().map(|bound| Bound::of(sweep, bound)).collect(),
            undecided_instances: Listed::all(&sweep.undecided),
            statistics: Statistics { from_journal: Some(sweep.from_journal), ..Statistics::of_time(sweep.seconds) },
        }
    }
}

#[derive(Serialize)]
struct Size<'a> {
    nodes: usize,
    graphs: u64,
    undecided: u64,
    #[serde(flatten)]
    worst: Option<Worst<'a>>,
}

#[derive(Serialize)]
struct Worst<'a> {
    #[serde(flatten)]
    time: Time,
    #[serde(flatten)]
    graph: Graph<'a>,
    worst_start: OneLine<Configuration>,
}

impl<'a> Size<'a> {
    fn all(sizes: &'a [WorstOfSize]) -> Vec<Self> {
        sizes.iter().map(Self::of).collect()
    }

    fn of(size: &'a WorstOfSize) -> Self {
        let worst = size.measured().map(|(measure, found)| Worst {
            time: Time::of(&found.worst),
            graph: Graph::of(&measure.instance.network),
            worst_start: OneLine(configuration(Names(&measure.instance), &found.worst_start)),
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
            bound: number_or_text(&tightest.limit),
            slack,
            time: Time::of(&tightest.time),
            graph: Graph::of(&tightest.network),
        }
    }
}
