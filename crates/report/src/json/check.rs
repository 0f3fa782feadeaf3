//! The document of `check`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};
use stabcheck_lang::model;
use stabcheck_results::{self as results, Verdict};
use stabcheck_verdict::Finding;

use super::layout::OneLine;
use super::numbers::number_or_text;
use super::outline::Outline;
use super::question::{Asked, Covered, OneInstance, Source, Statistics};
use super::trace::{LazyCounterexample, LazyRun};
use crate::names::Names;
use crate::words::method_key;

#[derive(Serialize)]
pub(crate) struct Check<'a> {
    #[serde(flatten)]
    question: Asked,
    verdict: String,
    #[serde(flatten)]
    instance: OneInstance<'a>,
    instances: OneLine<Covered<'a>>,
    configurations: Json,
    #[serde(skip_serializing_if = "Option::is_none")]
    legitimate: Option<Json>,
    properties: Vec<Property<LazyCounterexample<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    growth: Option<LazyRun<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    breach: Option<LazyRun<'a>>,
    sources: Vec<Source>,
    statistics: Statistics,
}

impl<'a> Check<'a> {
    pub(super) fn of(check: &'a results::Check) -> Self {
        let names = Names::of(&check.instance);
        let mut methods = Map::new();
        let mut outlines = BTreeMap::new();
        for (position, (property, _)) in check.properties().enumerate() {
            if let Some(method) = check.method(position) {
                methods.insert(property.name.clone(), method_key(method).into());
            }
            if let Some(outline) = check.outline(position) {
                outlines.insert(property.name.clone(), Outline::of(names, outline));
            }
        }
        Self {
            question: Asked::of(&check.setting, &check.caveats),
            verdict: check.verdict().to_string(),
            instance: OneInstance::of(&check.setting, &check.instance, &check.reach),
            instances: Covered::of(&check.covered),
            configurations: number_or_text(check.instance.configurations()),
            legitimate: check.legitimate.as_ref().map(number_or_text),
            properties: check.properties().map(|(property, finding)| Property::of(names, property, finding)).collect(),
            growth: check.reach.growth.as_ref().map(|run| LazyRun::of(names, run)),
            breach: check.reach.breach.as_ref().map(|run| LazyRun::of(names, run)),
            sources: Source::all(&check.setting),
            statistics: Statistics {
                methods: Some(methods),
                outlines,
                ..Statistics::of_work(&check.statistics, check.seconds)
            },
        }
    }
}

/// The reader takes only the name and the counterexample, which it cannot parse until it has the model.
#[derive(Serialize, Deserialize)]
pub(super) struct Property<C> {
    pub name: String,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_deserializing)]
    verdict: String,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    violations: Option<Json>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counterexample: Option<C>,
}

impl<'a> Property<LazyCounterexample<'a>> {
    fn of(names: Names<'a>, property: &model::Property, finding: &'a Finding) -> Self {
        let mut saved = Self::bare(&property.name, Verdict::of(finding));
        saved.text = Some(property.text.clone());
        match finding {
            Finding::Holds => saved.violations = Some(0.into()),
            Finding::Undecided(stopped) => saved.reason = Some(stopped.to_string()),
            Finding::Violated { violations, counterexample } => {
                saved.violations = violations.as_ref().map(number_or_text);
                saved.counterexample =
                    counterexample.as_ref().map(|found| LazyCounterexample::of(names, property, found));
            }
        }
        saved
    }

    fn bare(name: &str, verdict: Verdict) -> Self {
        Self {
            name: name.to_owned(),
            text: None,
            verdict: verdict.to_string(),
            violations: None,
            reason: None,
            counterexample: None,
        }
    }
}

/// A question whose budget ran out before there was an instance.
#[derive(Serialize)]
pub(crate) struct Unanswered<'a> {
    #[serde(flatten)]
    question: Asked,
    verdict: String,
    reason: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    properties: Vec<Property<LazyCounterexample<'a>>>,
}

impl Unanswered<'_> {
    pub(super) fn of(open: &results::Unanswered) -> Self {
        let reason = open.stopped.to_string();
        let property =
            |name: &String| Property { reason: Some(reason.clone()), ..Property::bare(name, Verdict::Undecided) };
        Self {
            question: Asked::of(&open.setting, &[]),
            verdict: Verdict::Undecided.to_string(),
            properties: open.properties.iter().map(property).collect(),
            reason,
        }
    }
}
