//! The document of any report, and those of ranges and suites, which hold others.

use serde::Serialize;
use serde_json::{Map, Value as Json};
use stabcheck_results::{self as results, ClaimResult, RangeRow, Report};

use super::check::{Check, Unanswered};
use super::explored::{Exploration, FindDocument};
use super::layout::{Lazy, OneLine, is_default};
use super::measure::{Measure, MeasureSweep};
use super::numbers::number_or_text;
use super::question::{FORMAT, Statistics};
use super::simulation::Simulation;
use super::sweep::Sweep;

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum AnyReport<'a> {
    Check(Box<Check<'a>>),
    Sweep(Box<Sweep<'a>>),
    Measure(Box<Measure<'a>>),
    MeasureSweep(Box<MeasureSweep<'a>>),
    Range(Range<'a>),
    Suite(Suite<'a>),
    Simulation(Box<Simulation<'a>>),
    Exploration(Box<Exploration<'a>>),
    Found(Box<FindDocument<'a>>),
    Unanswered(Box<Unanswered<'a>>),
}

impl<'a> AnyReport<'a> {
    pub fn of(report: &'a Report) -> Self {
        match report {
            Report::Check(found) => Self::Check(Box::new(Check::of(found))),
            Report::Sweep(found) => Self::Sweep(Box::new(Sweep::of(found))),
            Report::Measure(found) => Self::Measure(Box::new(Measure::of(found))),
            Report::MeasureSweep(found) => Self::MeasureSweep(Box::new(MeasureSweep::of(found))),
            Report::Range(found) => Self::Range(Range::of(found)),
            Report::Suite(found) => Self::Suite(Suite::of(found)),
            Report::Simulation(found) => Self::Simulation(Box::new(Simulation::of(found))),
            Report::Exploration(run) => Self::Exploration(Box::new(Exploration::of(run))),
            Report::Found(found) => Self::Found(Box::new(FindDocument::of(found))),
            Report::Unanswered(open) => Self::Unanswered(Box::new(Unanswered::of(open))),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct Range<'a> {
    format: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    verdict: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    sample: bool,
    varied: OneLine<&'a [String]>,
    rows: Lazy<'a, RowDocument<'a>>,
}

#[derive(Serialize)]
struct RowDocument<'a> {
    set: OneLine<Map<String, Json>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    report: Option<AnyReport<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a String>,
}

impl<'a> Range<'a> {
    fn of(range: &'a results::Range) -> Self {
        let row = |row: &'a RangeRow| RowDocument {
            set: OneLine(range.parameters.iter().cloned().zip(row.values.iter().map(number_or_text)).collect()),
            report: row.report.as_ref().ok().map(AnyReport::of),
            error: row.report.as_ref().err(),
        };
        Self {
            format: FORMAT,
            verdict: range.status().shown().map(|verdict| verdict.to_string()),
            sample: range.rows.iter().any(|row| matches!(row.report, Ok(Report::Simulation(_)))),
            varied: OneLine(&range.parameters),
            rows: Lazy::map(&range.rows, row),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct Suite<'a> {
    format: u32,
    suite: &'a str,
    verdict: String,
    claims: Lazy<'a, Claim<'a>>,
    statistics: Statistics,
}

#[derive(Serialize)]
struct Claim<'a> {
    name: &'a str,
    model: &'a str,
    networks: &'a str,
    scheduling: &'a str,
    expected: &'a str,
    found: &'a str,
    outcome: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<&'a str>,
    #[serde(skip_serializing_if = "Lazy::is_empty")]
    reports: Lazy<'a, AnyReport<'a>>,
    statistics: Statistics,
}

impl<'a> Suite<'a> {
    fn of(suite: &'a results::Suite) -> Self {
        Self {
            format: FORMAT,
            suite: &suite.name,
            verdict: suite.verdict().to_string(),
            claims: Lazy::map(&suite.claims, Claim::of),
            statistics: Statistics::of_time(suite.seconds),
        }
    }
}

impl<'a> Claim<'a> {
    fn of(claim: &'a results::Claim) -> Self {
        let outcome = match claim.outcome {
            ClaimResult::Passed => "passed",
            ClaimResult::Failed => "failed",
            ClaimResult::Undecided => "undecided",
            ClaimResult::Error => "error",
            ClaimResult::NothingToCheck => "nothing-to-check",
        };
        Self {
            name: &claim.name,
            model: &claim.model,
            networks: &claim.networks,
            scheduling: &claim.scheduling,
            expected: &claim.expected,
            found: &claim.found,
            outcome,
            message: claim.message.as_deref(),
            reports: Lazy::map(&claim.reports, AnyReport::of),
            statistics: Statistics::of_time(claim.seconds),
        }
    }
}
