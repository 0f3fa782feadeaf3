//! The outline of a proof by stairs.

use serde::Serialize;
use stabcheck_verdict::outline::{self, Obstacle};

use super::layout::OneLine;
use super::trace::{Configuration, configuration};
use crate::names::Names;

#[derive(Serialize)]
pub(super) struct Outline {
    stairs: Vec<OneLine<Stair>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stuck: Option<Stuck>,
}

#[derive(Serialize)]
struct Stair {
    fact: String,
    variables: Vec<String>,
    states: u64,
}

#[derive(Serialize)]
struct Stuck {
    stair: OneLine<Stair>,
    obstacle: &'static str,
    configuration: OneLine<Configuration>,
    /// The configuration after an obstacle that is a step.
    #[serde(skip_serializing_if = "Option::is_none")]
    after: Option<OneLine<Configuration>>,
}

impl Outline {
    pub fn of(names: Names, outline: &outline::Outline) -> Self {
        Self {
            stairs: outline.stairs.iter().map(Stair::of).collect(),
            stuck: outline.stuck.as_ref().map(|stuck| Stuck::of(names, stuck)),
        }
    }
}

impl Stair {
    fn of(stair: &outline::Stair) -> OneLine<Self> {
        OneLine(Self { fact: stair.fact.clone(), variables: stair.variables.clone(), states: stair.states })
    }
}

impl Stuck {
    fn of(names: Names, stuck: &outline::Stuck) -> Self {
        let (obstacle, at, after) = match &stuck.obstacle {
            Obstacle::Deadlock(at) => ("deadlock", at, None),
            Obstacle::Livelock(at) => ("livelock", at, None),
            Obstacle::Step { before, after } => ("step", before, Some(after)),
        };
        Self {
            stair: Stair::of(&stuck.stair),
            obstacle,
            configuration: OneLine(configuration(names, at)),
            after: after.map(|after| OneLine(configuration(names, after))),
        }
    }
}
