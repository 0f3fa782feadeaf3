//! The document of `sweep`.

use serde::Serialize;
use serde_json::{Map, Value as Json};
use stabcheck_results as results;

use super::check::Check;
use super::layout::{OneLine, is_default};
use super::question::{Asked, Coverage, Listed, Statistics};
use crate::words::method_key;

#[derive(Serialize)]
pub(crate) struct Sweep<'a> {
    #[serde(flatten)]
    question: Asked,
    verdict: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(flatten)]
    coverage: Coverage,
    sizes: Vec<OneLine<Size>>,
    properties: Vec<OneLine<PropertyTally<'a>>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    undecided_instances: Vec<Listed<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    violating_instances: Vec<Listed<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    first_violation: Option<Check<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    first_growth: Option<Check<'a>>,
    statistics: Statistics,
}

#[derive(Serialize)]
struct Size {
    nodes: usize,
    graphs: u64,
    violating: u64,
    undecided: u64,
    #[serde(skip_serializing_if = "is_default")]
    untried: u64,
    #[serde(skip_serializing_if = "is_default")]
    skipped: u64,
    #[serde(skip_serializing_if = "is_default")]
    cut_short: bool,
}

#[derive(Serialize)]
struct PropertyTally<'a> {
    name: &'a str,
    verdict: String,
    holding: u64,
    violating: u64,
}

impl<'a> Sweep<'a> {
    pub(super) fn of(sweep: &'a results::Sweep) -> Self {
        let size = |size: &results::Size| Size {
            nodes: size.nodes,
            graphs: size.graphs,
            violating: size.violating,
            undecided: size.undecided,
            untried: size.untried,
            skipped: size.skipped,
            cut_short: size.cut_short,
        };
        let tally = |tally: &'a results::Tally| PropertyTally {
            name: &tally.name,
            verdict: sweep.verdict_of(tally).to_string(),
            holding: tally.holding,
            violating: tally.violating,
        };
        Self {
            question: Asked::of(&sweep.setting, &sweep.caveats),
            verdict: sweep.verdict().to_string(),
            reason: sweep.stopped.as_ref().map(ToString::to_string),
            coverage: Coverage::of(&sweep.setting, &sweep.coverage, &sweep.reach),
            sizes: sweep.sizes.iter().map(size).map(OneLine).collect(),
            properties: sweep.properties.iter().map(tally).map(OneLine).collect(),
            undecided_instances: Listed::all(&sweep.undecided),
            violating_instances: Listed::all(&sweep.violating),
            first_violation: sweep.first_violation.as_ref().map(Check::of),
            first_growth: sweep.first_growth.as_ref().map(Check::of),
            statistics: statistics(sweep),
        }
    }
}

fn statistics(sweep: &results::Sweep) -> Statistics {
    let mut reductions: Vec<_> = sweep.skipped.iter().map(ToString::to_string).collect();
    reductions.extend(sweep.statistics.reductions.iter().cloned());
    let mut methods = Map::new();
    for (tally, decided) in sweep.properties.iter().zip(&sweep.methods) {
        let counts: Json = decided.iter().map(|(&method, &instances)| (method_key(method), instances)).collect();
        methods.insert(tally.name.clone(), counts);
    }
    Statistics {
        explored: Some(sweep.statistics.explored),
        reductions: Some(reductions),
        instances: Some(sweep.total(|size| size.instances)),
        from_journal: Some(sweep.from_journal),
        methods: Some(methods),
        ..Statistics::of_time(sweep.seconds)
    }
}
