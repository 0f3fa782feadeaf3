//! What was asked, on which networks and under which conditions: the parts that several documents share.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};
use stabcheck_lang::{FaultModel, Instance};
use stabcheck_network::Network;
use stabcheck_results::{self as results, Caveat, Reach, Setting};

use super::layout::{OneLine, is_default};
use super::numbers::number_or_text;
use crate::names::Names;

pub(super) const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct Question {
    format: u32,
    pub model: String,
    pub scheduler: String,
    pub fairness: String,
    pub request: OneLine<Request>,
    #[serde(skip_deserializing, skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

impl Question {
    pub fn of(setting: &Setting, caveats: &[Caveat]) -> Self {
        let mut notes = setting.notes.clone();
        notes.extend(caveats.iter().map(Caveat::to_string));
        Self {
            format: FORMAT,
            model: setting.model.clone(),
            scheduler: setting.scheduler().to_string(),
            fairness: setting.fairness().to_string(),
            request: OneLine(Request::of(setting)),
            notes,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Request {
    #[serde(skip_serializing_if = "Map::is_empty")]
    set: Map<String, Json>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    prove: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    properties: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    force: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_value: Option<i64>,
    #[serde(skip_serializing_if = "FaultModel::is_unset")]
    fault_model: FaultModel,
}

impl Request {
    fn of(setting: &Setting) -> Self {
        Self {
            set: setting.set.iter().map(|(name, value)| (name.clone(), Json::from(value.as_str()))).collect(),
            prove: setting.prove.clone(),
            from: setting.from.clone(),
            properties: setting.properties.clone(),
            force: setting.force,
            max_value: setting.max_value,
            fault_model: setting.fault_model.clone(),
        }
    }

    /// The part of a setting that a request holds.
    pub fn into_setting(self) -> Setting {
        let expression = |value: Json| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        Setting {
            set: self.set.into_iter().map(|(name, value)| (name, expression(value))).collect(),
            prove: self.prove,
            from: self.from,
            properties: self.properties,
            force: self.force,
            max_value: self.max_value,
            fault_model: self.fault_model,
            ..Setting::default()
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Source {
    pub name: String,
    pub text: String,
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
pub(super) struct Conditions {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    assumptions: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    largest_values: BTreeMap<String, i64>,
}

impl Conditions {
    fn of(stated: &[String], reach: &Reach) -> Self {
        Self { assumptions: [stated, &reach.conditions].concat(), largest_values: reach.largest.clone() }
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
    pub fn of(instance: &'a Instance, reach: &Reach) -> Self {
        let parameters = Names(instance).parameters().into_iter().map(|(name, value)| (name, number_or_text(value)));
        Self {
            graph: Graph::of(&instance.network),
            parameters: OneLine(parameters.collect()),
            conditions: Conditions::of(&instance.protocol.assumptions, reach),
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
    #[serde(flatten)]
    conditions: Conditions,
}

impl Coverage {
    pub fn of(coverage: &results::Coverage, reach: &Reach) -> Self {
        Self {
            family: coverage.family.map(|family| family.word()),
            ports: if coverage.given_ports { "given" } else { "all" },
            shard: coverage.shard.map(|(part, parts)| format!("{part}/{parts}")),
            missing_shards: coverage.missing_shards.clone(),
            conditions: Conditions::of(&coverage.assumptions, reach),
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
}

impl Statistics {
    pub fn of_time(seconds: f64) -> Self {
        Self { seconds, ..Self::default() }
    }

    pub fn of_work(work: &stabcheck_verdict::Statistics, seconds: f64) -> Self {
        Self { explored: Some(work.explored), reductions: Some(work.reductions.clone()), ..Self::of_time(seconds) }
    }
}
