//! The parts of a `check` document that are both written and read.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use stabcheck_lang::FaultModel;

pub(super) const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub set: Map<String, Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub prove: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub properties: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub force: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_value: Option<i64>,
    #[serde(default, skip_serializing_if = "FaultModel::is_unset")]
    pub fault_model: FaultModel,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Source {
    pub name: String,
    pub text: String,
}

/// It is written piece by piece, in `trace.rs`.
#[derive(Deserialize)]
pub(super) struct Counterexample {
    pub ending: Ending,
    #[serde(default)]
    pub binding: Vec<Pick>,
    #[serde(default)]
    pub premise: usize,
    pub start: Configuration,
    pub steps: Vec<Step>,
    pub trap: Option<Vec<TrapState>>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Ending {
    Configuration,
    Step,
    Deadlock,
    Livelock,
}

/// By variable, then node, and for an edge's variable then the edge's target.
pub(super) type Configuration = Map<String, Value>;

#[derive(Serialize, Deserialize)]
pub(super) struct Step {
    pub moves: Vec<Move>,
    pub configuration: Configuration,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Move {
    pub node: Value,
    pub rules: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub chosen: Vec<Pick>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub coins: Vec<Pick>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Pick {
    pub name: String,
    /// Which of the statements with this name in the move's rules, from 0.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub nth: usize,
    pub value: Value,
}

#[derive(Serialize, Deserialize)]
pub(super) struct TrapState {
    pub configuration: Configuration,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counters: Option<Vec<Vec<u32>>>,
    pub choices: Vec<Vec<Move>>,
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}
