//! The documents of `find`, and of a run that `explore` saves.

use serde::Serialize;
use stabcheck_results::{self as results, Reach};

use super::layout::{Lazy, OneLine};
use super::question::{Asked, Covered, OneInstance, Source, Statistics};
use super::trace::{Configuration, LazyRun, configuration};
use crate::names::Names;

#[derive(Serialize)]
pub(crate) struct Exploration<'a> {
    #[serde(flatten)]
    question: Asked,
    #[serde(flatten)]
    instance: OneInstance<'a>,
    run: LazyRun<'a>,
    sources: Vec<Source>,
}

impl<'a> Exploration<'a> {
    pub(super) fn of(results::Exploration { setting, instance, run }: &'a results::Exploration) -> Self {
        Self {
            question: Asked::of(setting, &[]),
            instance: OneInstance::of(setting, instance, &Reach::default()),
            run: LazyRun::of(Names::of(instance), run),
            sources: Source::all(setting),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct FindDocument<'a> {
    #[serde(flatten)]
    question: Asked,
    predicate: &'a str,
    /// `null`, if that is undecided.
    found: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(flatten)]
    instance: OneInstance<'a>,
    instances: OneLine<Covered<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<LazyRun<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    matches: Option<Lazy<'a, OneLine<Configuration>>>,
    sources: Vec<Source>,
    statistics: Statistics,
}

impl<'a> FindDocument<'a> {
    pub(super) fn of(found: &'a results::Found) -> Self {
        let check = &found.check;
        let names = Names::of(&check.instance);
        let listed = |matches: &'a results::Matches| {
            Lazy::map(&matches.configurations, move |matching| OneLine(configuration(names, matching)))
        };
        Self {
            question: Asked::of(&check.setting, &[]),
            predicate: &found.predicate,
            found: found.is_reachable(),
            reason: found.stopped().map(ToString::to_string),
            instance: OneInstance::of(&check.setting, &check.instance, &check.reach),
            instances: Covered::of(&check.covered),
            run: found.run().map(|run| LazyRun::of(names, run)),
            matches: found.matches.as_ref().map(listed),
            sources: Source::all(&check.setting),
            statistics: Statistics::of_work(&check.statistics, check.seconds),
        }
    }
}
