//! What was asked, on which networks and under which conditions: the parts that several documents share.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};
use stabcheck_lang::Instance;
use stabcheck_network::{Network, Part};
use stabcheck_results::{self as results, Caveat, Reach, Setting, Starts};

use super::layout::{OneLine, is_default};
use super::numbers::number_or_text;
use super::outline::Outline;
use crate::conditions;
use crate::names::Names;
use crate::words::unit;

pub(super) const FORMAT: u32 = 1;

/// The keys with which every document of one model begins.
#[derive(Serialize, Deserialize)]
pub(super) struct Asked {
    format: u32,
    pub model: String,
    pub scheduler: String,
    pub fairness: String,
    pub request: OneLine<Setting>,
    #[serde(skip_deserializing, skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

impl Asked {
    pub fn of(setting: &Setting, caveats: &[Caveat]) -> Self {
        let mut notes = setting.notes.clone();
        notes.extend(caveats.iter().map(Caveat::to_string));
        Self {
            format: FORMAT,
            model: setting.model.clone(),
            scheduler: setting.scheduler().to_string(),
            fairness: setting.fairness().to_string(),
            request: OneLine(setting.clone()),
            notes,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Source {
    pub name: String,
    pub text: String,
}

impl Source {
    pub fn all(setting: &Setting) -> Vec<Self> {
        setting.sources.iter().map(|file| Self { name: file.name.clone(), text: file.text.clone() }).collect()
    }
}

/// An instance's network, and the flags that give it.
#[derive(Serialize)]
pub(super) struct Graph<'a> {
    graph: OneLine<&'a Network>,
    arguments: String,
}

impl<'a> Graph<'a> {
    pub fn of(network: &'a Network) -> Self {
        Self { graph: OneLine(network), arguments: network.arguments() }
    }
}

/// What a verdict rests on.
#[derive(Serialize)]
struct Conditions {
    #[serde(skip_serializing_if = "Option::is_none")]
    starts: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    assumptions: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    holds_within_assumptions: bool,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    largest_values: BTreeMap<String, i64>,
}

impl Conditions {
    fn of(setting: &Setting, starts: &Starts, stated: &[String], reach: &Reach) -> Self {
        Self {
            starts: conditions::starts(setting, starts),
            assumptions: [stated, &reach.conditions].concat(),
            holds_within_assumptions: reach.holds_within,
            largest_values: reach.largest.clone(),
        }
    }
}

/// The instances of one graph that a document covers.
#[derive(Serialize)]
pub(super) struct Covered<'a> {
    tried: u64,
    total: Option<u64>,
    varied: &'a [Part],
}

impl<'a> Covered<'a> {
    pub fn of(covered: &'a results::Covered) -> OneLine<Self> {
        OneLine(Self { tried: covered.tried, total: covered.total, varied: &covered.open })
    }
}

/// The keys of a document about one instance.
#[derive(Serialize)]
pub(super) struct OneInstance<'a> {
    #[serde(flatten)]
    graph: Graph<'a>,
    parameters: OneLine<Map<String, Json>>,
    #[serde(flatten)]
    conditions: Conditions,
}

impl<'a> OneInstance<'a> {
    pub fn of(setting: &Setting, instance: &'a Instance, reach: &Reach) -> Self {
        let parameters =
            Names::of(instance).parameters().into_iter().map(|(name, value)| (name, number_or_text(value)));
        Self {
            graph: Graph::of(&instance.network),
            parameters: OneLine(parameters.collect()),
            conditions: Conditions::of(setting, &Starts::of(&instance.protocol), &instance.protocol.assumptions, reach),
        }
    }
}

/// The keys of a document about many networks.
#[derive(Serialize)]
pub(super) struct Coverage {
    #[serde(skip_serializing_if = "Option::is_none")]
    family: Option<&'static str>,
    ports: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    shard: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    missing_shards: Vec<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    multipliers: Vec<OneLine<Multiplier>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hunt: Option<Hunt>,
    #[serde(flatten)]
    conditions: Conditions,
}

#[derive(Serialize)]
struct Multiplier {
    part: Part,
    place: String,
    text: String,
}

#[derive(Serialize)]
struct Hunt {
    seed: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    shrunk_from: Option<OneLine<Extent>>,
    /// By cost.
    guesses: BTreeMap<&'static str, String>,
}

#[derive(Serialize)]
struct Extent {
    nodes: usize,
    edges: usize,
    steps: usize,
}

impl Hunt {
    fn of(hunt: &results::Hunt) -> Self {
        let extent = |results::Extent { nodes, edges, steps }| OneLine(Extent { nodes, edges, steps });
        Self {
            seed: hunt.seed,
            shrunk_from: hunt.shrunk_from.map(extent),
            guesses: hunt.guesses.iter().map(|(cost, formula)| (unit(*cost), formula.clone())).collect(),
        }
    }
}

impl Coverage {
    pub fn of(setting: &Setting, coverage: &results::Coverage, reach: &Reach) -> Self {
        let multiplier = |results::Multiplier { part, place, text }| OneLine(Multiplier { part, place, text });
        Self {
            family: coverage.family.map(|family| family.word()),
            ports: if coverage.given_ports { "given" } else { "all" },
            shard: coverage.shard.map(|(part, parts)| format!("{part}/{parts}")),
            missing_shards: coverage.missing_shards.clone(),
            multipliers: coverage.multipliers.iter().cloned().map(multiplier).collect(),
            hunt: coverage.hunt.as_ref().map(Hunt::of),
            conditions: Conditions::of(setting, &coverage.starts, &coverage.assumptions, reach),
        }
    }
}

/// An instance that a sweep names.
#[derive(Serialize)]
pub(super) struct Listed<'a> {
    #[serde(flatten)]
    graph: Graph<'a>,
    properties: OneLine<&'a [String]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
}

impl<'a> Listed<'a> {
    pub fn all(instances: &'a [results::Listed]) -> Vec<Self> {
        let one = |listed: &'a results::Listed| Self {
            graph: Graph::of(&listed.network),
            properties: OneLine(&listed.properties),
            reason: listed.reason.as_deref(),
        };
        instances.iter().map(one).collect()
    }
}

/// The `statistics` of a document. Each kind has only some of them.
#[derive(Default, Serialize)]
pub(super) struct Statistics {
    pub seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explored: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reductions: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instances: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from_journal: Option<u64>,
    /// By property: a method, or in a sweep the instances that each method decided.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub methods: Option<Map<String, Json>>,
    /// By property.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub outlines: BTreeMap<String, Outline>,
}

impl Statistics {
    pub fn of_time(seconds: f64) -> Self {
        Self { seconds, ..Self::default() }
    }

    pub fn of_work(work: &stabcheck_verdict::Statistics, seconds: f64) -> Self {
        Self { explored: Some(work.explored), reductions: Some(work.reductions.clone()), ..Self::of_time(seconds) }
    }
}
