//! One trial of a claim, and whether its verdict is the expected one.

use stabcheck_decide::measure::{Measuring, WrittenBound};
use stabcheck_results::{Check, Report, Setting, Status, Verdict};
use stabcheck_sweep::{check_graph, measure_sweep, measure_table, sweep};
use stabcheck_verdict::{DecidingLimit, Finding};

use super::format::Target;
use crate::model::Model;
use stabcheck_decide::Question;
use stabcheck_decide::Resources;
use stabcheck_decide::{Error, Result};

pub const HOLDS_WHILE: &str = "holds-while";

/// One question of a claim: a scheduler and a fairness, on a network or a sweep.
pub struct Trial<'a> {
    pub model: &'a Model,
    pub setting: &'a Setting,
    pub target: &'a Target,
    pub resources: &'a Resources,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    FirstViolation,
    AllGraphs,
}

/// What a trial found. An undecided trial gives an error of the kind `ResourceLimit` instead.
pub struct TrialOutcome {
    pub text: String,
    pub is_expected: bool,
    pub reports: Vec<Report>,
}

impl Trial<'_> {
    pub fn question(&self) -> Result<Question> {
        self.model.question(self.setting, self.resources)
    }

    pub fn decide(&self, question: &Question, extent: Extent) -> Result<Report> {
        let keep_going = extent == Extent::AllGraphs;
        Ok(match self.target {
            Target::Graph(graph) => {
                let (question, graph) = graph.admit(question)?;
                Report::Check(Box::new(check_graph(&question, &graph)?))
            }
            Target::Sweep(scope) => Report::Sweep(Box::new(sweep(question, scope, keep_going, None)?)),
        })
    }

    pub fn holds(&self) -> Result<TrialOutcome> {
        let report = self.decide(&self.question()?, Extent::FirstViolation)?;
        let verdict = decided(&report)?;
        Ok(TrialOutcome { text: verdict.to_string(), is_expected: verdict == Verdict::Holds, reports: vec![report] })
    }

    pub fn holds_while(&self) -> Result<TrialOutcome> {
        let report = self.decide(&self.question()?, Extent::FirstViolation)?;
        let is_expected = report.status() == Status::Verdict(Verdict::Undecided)
            && report.reach().is_some_and(|reach| reach.holds_within);
        let text = if is_expected { HOLDS_WHILE.to_owned() } else { decided(&report)?.to_string() };
        Ok(TrialOutcome { text, is_expected, reports: vec![report] })
    }

    pub fn bounds(&self, bounds: &[WrittenBound], expected: Verdict) -> Result<TrialOutcome> {
        let question = self.question()?;
        let measuring = Measuring::new(&[], bounds.to_vec());
        let table = match self.target {
            Target::Graph(graph) => {
                let (question, graph) = graph.admit(&question)?;
                measure_table(&question, &graph, &measuring)?
            }
            Target::Sweep(scope) => measure_sweep(&question, scope, &measuring, None)?,
        };
        let mut verdicts: Vec<_> = table.bounds.iter().map(|bound| table.verdict_of(bound)).collect();
        // No bound is said to hold of a protocol that does not stabilize.
        if table.violation.is_some() && expected == Verdict::Holds {
            verdicts.push(Verdict::Violated);
        }
        let report = Report::MeasureSweep(Box::new(table));
        let unexpected = verdicts.iter().find(|&&verdict| verdict != expected && verdict != Verdict::Undecided);
        if unexpected.is_none() && verdicts.contains(&Verdict::Undecided) {
            return Err(why_undecided(&report));
        }
        let text = unexpected.unwrap_or(&expected).to_string();
        Ok(TrialOutcome { text, is_expected: unexpected.is_none(), reports: vec![report] })
    }

    /// Each property that is named must fail, so each is checked by itself.
    pub fn violated(&self) -> Result<TrialOutcome> {
        let none = Setting { properties: Vec::new(), prove: Vec::new(), ..self.setting.clone() };
        let mut settings = Vec::new();
        for name in &self.setting.properties {
            settings.push((format!("{name} holds"), Setting { properties: vec![name.clone()], ..none.clone() }));
        }
        for text in &self.setting.prove {
            settings.push((format!("{text} holds"), Setting { prove: vec![text.clone()], ..none.clone() }));
        }
        if settings.len() <= 1 {
            settings = vec![("holds".to_owned(), self.setting.clone())];
        }
        let mut reports = Vec::new();
        for (text, setting) in settings {
            let report = self.decide(&self.model.question(&setting, self.resources)?, Extent::FirstViolation)?;
            if decided(&report)? == Verdict::Holds {
                return Ok(TrialOutcome { text, is_expected: false, reports: vec![report] });
            }
            require_counterexample(&report)?;
            reports.push(report);
        }
        Ok(TrialOutcome { text: Verdict::Violated.to_string(), is_expected: true, reports })
    }

    /// Which trial of its claim this is, as a sentence.
    pub fn place(&self) -> String {
        let networks = match self.target {
            Target::Graph(graph) => graph.text.clone(),
            Target::Sweep(scope) => {
                self.question().map(|question| scope.describe(question.protocol.family)).unwrap_or_default()
            }
        };
        let chosen = [self.setting.scheduler.map(|it| it.to_string()), self.setting.fairness.map(|it| it.to_string())];
        format!("On {}.", [networks].into_iter().chain(chosen.into_iter().flatten()).collect::<Vec<_>>().join(", "))
    }
}

/// The verdict of a report, or why it has none.
pub fn decided(report: &Report) -> Result<Verdict> {
    match report.status() {
        Status::Verdict(verdict @ (Verdict::Holds | Verdict::Violated)) => Ok(verdict),
        Status::Verdict(Verdict::Undecided) | Status::Finished | Status::Unfinished => Err(why_undecided(report)),
    }
}

pub fn why_undecided(report: &Report) -> Error {
    let listed = match report {
        Report::Sweep(sweep) => sweep.undecided.first(),
        Report::MeasureSweep(sweep) => sweep.undecided.first(),
        _ => None,
    };
    let reason = listed.and_then(|listed| listed.reason.as_deref()).unwrap_or("it is not known closely enough");
    Error::undecided(report.stopped().cloned().unwrap_or_else(|| DecidingLimit::Recorded(reason.to_owned()).into()))
}

/// A report holds only counterexamples that were replayed, so it is enough that there is one.
pub fn require_counterexample(report: &Report) -> Result<()> {
    let has_one =
        |check: &Check| check.findings.iter().any(|it| matches!(it, Finding::Violated { counterexample: Some(_), .. }));
    match report {
        Report::Check(check) if has_one(check) => Ok(()),
        Report::Sweep(sweep) if sweep.first_violation.as_ref().is_some_and(has_one) => Ok(()),
        _ => Err(Error::undecided(DecidingLimit::NotReplayed)),
    }
}
