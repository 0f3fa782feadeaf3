//! What a check or a sweep found, for a library user.

use std::fmt;

use dashu_int::UBig;
use stabcheck_report::{Style, View};
use stabcheck_results::{Check, Report as Found, Sweep, Verdict as Decided};
use stabcheck_verdict::Finding;

use super::error::Result;
use super::values::{Count, Fairness, Scheduler, Verdict};
use stabcheck_decide::Question;

/// What a check or a sweep found. It displays as the command line prints it, counterexample included.
#[derive(Clone)]
#[must_use]
pub struct Report {
    whole: Found,
    properties: Vec<String>,
    scheduler: Scheduler,
    fairness: Fairness,
}

impl Report {
    pub(super) fn new(question: &Question, result: stabcheck_decide::Result<Found>) -> Result<Self> {
        let mut whole = question.or_unanswered(result)?;
        question.resources.afford_traces(&mut whole);
        Ok(Self {
            whole,
            properties: question.property_names(),
            scheduler: Scheduler::of(question.setting.scheduler()),
            fairness: Fairness::of(question.setting.fairness()),
        })
    }

    /// Of all the properties together.
    pub fn verdict(&self) -> Verdict {
        self.whole.status().shown().map_or(Verdict::Undecided, Verdict::of)
    }

    /// Whether the verdict is [`Verdict::Holds`]; made for `assert!(report.holds(), "{report}")`.
    pub fn holds(&self) -> bool {
        self.verdict() == Verdict::Holds
    }

    /// Of one property, if it was checked. One that was written in place is named by its text.
    pub fn verdict_of(&self, property: &str) -> Option<Verdict> {
        let position = self.position(property)?;
        Some(Verdict::of(match &self.whole {
            Found::Check(check) => Decided::of(&check.findings[position]),
            Found::Sweep(sweep) => sweep.verdict_of(&sweep.properties[position]),
            _ => Decided::Undecided,
        }))
    }

    /// The scheduler that was used, which is the model's own unless the options named one.
    pub fn scheduler(&self) -> Scheduler {
        self.scheduler
    }

    /// The fairness that was used.
    pub fn fairness(&self) -> Fairness {
        self.fairness
    }

    /// After a check: the number of configurations, reachable or not.
    pub fn configurations(&self) -> Option<Count> {
        Some(Count(self.check()?.instance.configurations()))
    }

    /// After a check of `closure` or `convergence`: the reachable legitimate configurations, if they were counted.
    pub fn legitimate(&self) -> Option<Count> {
        self.check()?.legitimate.clone().map(Count)
    }

    /// After a check: the configurations that violate a property, if they were counted; see
    /// [`Options::count`](crate::Options::count).
    pub fn violations(&self, property: &str) -> Option<Count> {
        match &self.check()?.findings[self.position(property)?] {
            Finding::Holds => Some(Count(UBig::ZERO)),
            Finding::Violated { violations, .. } => violations.clone().map(Count),
            Finding::Undecided(_) => None,
        }
    }

    /// After a sweep: the graphs that it is about, up to isomorphism, whether or not they were decided.
    pub fn graphs(&self) -> Option<u64> {
        let sizes = &self.sweep()?.sizes;
        sizes.iter().map(|size| (!size.cut_short).then_some(size.graphs)).sum()
    }

    /// After a sweep: the graphs on which it found a violation. See [`Options::keep_going`](crate::Options::keep_going).
    pub fn violating_graphs(&self) -> Option<u64> {
        Some(self.sweep()?.total(|size| size.violating))
    }

    /// Sentences on why a property that holds may say less than it seems to, as when its premise is never true.
    pub fn caveats(&self) -> Vec<String> {
        self.whole.caveats().iter().map(ToString::to_string).collect()
    }

    /// What the model's `assume` says, if some run may break it. What is not violated is then undecided.
    pub fn conditions(&self) -> &[String] {
        self.whole.reach().map_or(&[], |reach| &reach.conditions)
    }

    /// Whether only those [`conditions`](Self::conditions) leave it undecided, so that no violation lies within them.
    pub fn holds_while(&self) -> bool {
        self.verdict() == Verdict::Undecided && self.whole.reach().is_some_and(|reach| reach.holds_within)
    }

    /// What `--json` prints, with every counterexample. `stabcheck replay` reads it.
    pub fn to_json(&self) -> String {
        View::of(&self.whole).json()
    }

    /// What `--html` writes.
    pub fn to_html(&self) -> String {
        View::of(&self.whole).html()
    }

    fn position(&self, property: &str) -> Option<usize> {
        self.properties.iter().position(|name| name == property)
    }

    fn check(&self) -> Option<&Check> {
        if let Found::Check(check) = &self.whole { Some(check) } else { None }
    }

    fn sweep(&self) -> Option<&Sweep> {
        if let Found::Sweep(sweep) = &self.whole { Some(sweep) } else { None }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&View::of(&self.whole).text(Style::default()))
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
