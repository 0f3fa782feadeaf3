//! The document of `simulate`.

use std::collections::BTreeMap;

use serde::Serialize;
use stabcheck_results::{self as results, Reach, SampleEnd};

use super::check::Check;
use super::layout::OneLine;
use super::question::{Asked, OneInstance, Statistics};
use super::trace::LazyRun;
use crate::names::Names;
use crate::sample::Summary;
use crate::words::unit;

#[derive(Serialize)]
pub(crate) struct Simulation<'a> {
    #[serde(flatten)]
    question: Asked,
    #[serde(flatten)]
    instance: OneInstance<'a>,
    sample: bool,
    seed: u64,
    limit: u64,
    runs: usize,
    stabilized: usize,
    terminal: usize,
    cut_off: usize,
    violating: usize,
    broke_assumption: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    verdict: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    /// By cost.
    #[serde(flatten)]
    times: BTreeMap<&'static str, Distribution>,
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<LazyRun<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    first_violation: Option<Check<'a>>,
    statistics: Statistics,
}

#[derive(Serialize)]
struct Distribution {
    min: u64,
    median: u64,
    p90: u64,
    max: u64,
    mean: f64,
    histogram: Vec<OneLine<RunsBin>>,
}

#[derive(Serialize)]
struct RunsBin {
    time: u64,
    runs: usize,
}

impl<'a> Simulation<'a> {
    pub(super) fn of(simulation: &'a results::Simulation) -> Self {
        let summaries = Summary::of_each_unit(simulation).into_iter();
        Self {
            question: Asked::of(&simulation.setting, &[]),
            instance: OneInstance::of(&simulation.setting, &simulation.instance, &Reach::default()),
            sample: true,
            seed: simulation.seed,
            limit: simulation.limit,
            runs: simulation.samples.len(),
            stabilized: simulation.ended(SampleEnd::Legitimate),
            terminal: simulation.ended(SampleEnd::Terminal),
            cut_off: simulation.ended(SampleEnd::Limit),
            violating: simulation.ended(SampleEnd::Violation),
            broke_assumption: simulation.ended(SampleEnd::BrokeAssumption),
            verdict: simulation.violation.as_ref().map(|violation| violation.verdict().to_string()),
            reason: simulation.stopped.as_ref().map(ToString::to_string),
            times: summaries.map(|(cost, summary)| (unit(cost), Distribution::of(&summary))).collect(),
            run: simulation.run.as_ref().map(|run| LazyRun::of(Names::of(&simulation.instance), run)),
            first_violation: simulation.violation.as_ref().map(Check::of),
            statistics: Statistics::of_time(simulation.seconds),
        }
    }
}

impl Distribution {
    fn of(summary: &Summary) -> Self {
        Self {
            min: summary.least,
            median: summary.median,
            p90: summary.ninetieth,
            max: summary.most,
            mean: summary.mean,
            histogram: summary.histogram.iter().map(|&(time, runs)| OneLine(RunsBin { time, runs })).collect(),
        }
    }
}
