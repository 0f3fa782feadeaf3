//! Raises the caps until the runs stay within them, and gives the verdicts of the real model.

use std::collections::BTreeMap;

use stabcheck_lang::build::{any, not};
use stabcheck_lang::model::{Expr, Property};
use stabcheck_lang::{Configuration, Instance, Protocol, Scheduler};
use stabcheck_reference::Interpreter;
use stabcheck_results::Reach;
use stabcheck_verdict::{Budget, Checked, Finding, Method, NoAnswer, Reason, ResourceLimit, Run, Task};

use super::ceilings;
use super::cutoff::{Cap, Cutoff};
use super::lower::Lowering;
use super::survey::{Bracket, Interest, Survey, Surveyed};
use crate::decide::{Decided, Decider, Probes, all_undecided, with_properties};
use crate::error::{Error, Result};
use crate::question::Question;
use crate::resources::{Engine, Wanted};

/// Once every property is violated, the caps are raised this often at most, for the sake of the counts.
const RAISES_FOR_COUNTS: usize = 2;
/// Doubling a cap can multiply the states by 2 for each node, so past this many the user must ask for it.
const LARGE_SEARCH: u64 = 200_000;

pub struct Follower<'a> {
    question: &'a Question,
    instance: &'a Instance,
    decider: Decider<'a>,
    cutoff: Cutoff,
    /// One for each cap.
    brackets: Vec<Bracket>,
    /// The cutoffs that some run has passed, in order.
    passed: Vec<Cutoff>,
    /// What is known of the real properties.
    known: Decided,
    /// Whether some run passes a cap that cannot be raised.
    grows: bool,
    wants_largest: bool,
}

/// How following the runs ended.
enum End {
    /// No run passes a cap while the assumptions hold.
    Bounded {
        may_break_assumption: bool,
    },
    Open(ResourceLimit),
}

impl<'a> Follower<'a> {
    pub fn new(question: &'a Question, instance: &'a Instance, decider: Decider<'a>) -> Self {
        let cutoff = Cutoff::first(instance, question.setting.max_value);
        let is_every_start = instance.protocol.starts.is_none() && instance.protocol.assumed.is_empty();
        let bracket =
            |cap: &Cap| Bracket { least: if is_every_start { cap.starts.1 } else { cap.starts.0 }, most: cap.value };
        let brackets = cutoff.caps.iter().map(bracket).collect();
        // It stays only if no move can be followed at all.
        let unknown =
            ResourceLimit::GaveUp(Reason::Other("the starts, or their first moves, pass --max-value".to_owned()));
        let mut known = Decided::from(all_undecided(instance, unknown));
        known.checked.statistics.methods = vec![Method::Search; instance.protocol.properties.len()];
        Self {
            question,
            instance,
            decider,
            cutoff,
            brackets,
            passed: Vec::new(),
            known,
            grows: false,
            wants_largest: false,
        }
    }

    /// Also finds the largest value of each number, where that takes little more.
    pub fn describing(self) -> Self {
        Self { wants_largest: true, ..self }
    }

    pub fn decide(mut self) -> Result<(Decided, Reach)> {
        let wants_largest = self.wants_largest;
        let properties = &self.instance.protocol.properties;
        let (of_futures, claims): (Vec<_>, Vec<_>) =
            (0..properties.len()).partition(|&at| needs_whole_runs(&properties[at]));
        let end = self.follow(&claims, Interest { needs_whole_runs: !of_futures.is_empty(), wants_largest })?;
        if let End::Open(why) = &end {
            self.known.checked.legitimate = None;
            for &claim in &claims {
                match &mut self.known.checked.findings[claim] {
                    Finding::Violated { violations, .. } => *violations = None,
                    finding @ Finding::Holds => *finding = Finding::Undecided(why.clone()),
                    Finding::Undecided(_) => {}
                }
            }
        }
        if !of_futures.is_empty() {
            let decided = match self.twin(&end)? {
                Ok(twin) => self.question.settle(&self.decider, &with_properties(&twin, &of_futures))?,
                Err(why) => all_undecided(&with_properties(self.instance, &of_futures), why).into(),
            };
            self.learn(&of_futures, decided);
        }
        let reach = self.reach(&end)?;
        Ok((self.known, reach))
    }

    /// A finite instance with the same runs, or why none is known.
    pub fn finite_twin(mut self) -> Result<Result<(Instance, Reach), ResourceLimit>> {
        let end = self.follow(&[], Interest { needs_whole_runs: true, wants_largest: self.wants_largest })?;
        self.twin(&end)?.map_or_else(|why| Ok(Err(why)), |twin| Ok(Ok((twin, self.reach(&end)?))))
    }

    fn twin(&self, end: &End) -> Result<Result<Instance, ResourceLimit>> {
        Ok(match end {
            End::Bounded { may_break_assumption: false } => Ok(self.instantiate(self.lowering().within_caps())?),
            End::Bounded { may_break_assumption: true } => Err(ResourceLimit::GaveUp(Reason::Other(format!(
                "this depends on whole runs, and some run breaks `assume {}`; loosen the assumption, or leave it out",
                self.conditions().join(" and ")
            )))),
            End::Open(why) => Err(why.clone()),
        })
    }

    fn follow(&mut self, claims: &[usize], interest: Interest) -> Result<End> {
        if let Some(cap) = self.cutoff.caps.iter().find(|cap| cap.starts.1 > cap.limit) {
            let (name, limit) = (self.name(cap), cap.limit);
            let why = ResourceLimit::GaveUp(Reason::Other(format!("the starts of `{name}` pass --max-value {limit}")));
            self.known.checked.findings.fill(Finding::Undecided(why.clone()));
            return Ok(End::Open(why));
        }
        let mut spare_raises = if self.decider.wanted == Wanted::Verdicts { 0 } else { RAISES_FOR_COUNTS };
        loop {
            let mut surveyed = self.survey(claims, interest)?;
            if surveyed.has_no_start {
                let assumed = self.conditions().join(" and ");
                return Err(Error::input(format!("no start satisfies `assume {assumed}`, so nothing was checked")));
            }
            if surveyed.passed.is_empty() {
                let may_break_assumption = surveyed.may_break_assumption;
                if let Some(why) = surveyed.stopped {
                    return Ok(End::Open(self.about_the_values(why)));
                }
                while interest.wants_largest
                    && !may_break_assumption
                    && surveyed.has_all_thresholds
                    && self.brackets.iter().any(|it| it.least < it.most)
                {
                    surveyed = self.survey(&[], interest)?;
                }
                return Ok(End::Bounded { may_break_assumption });
            }
            let why = self.growth_reason(&surveyed.passed);
            self.passed.push(self.cutoff.clone());
            let is_settled = |&claim: &usize| matches!(self.known.checked.findings[claim], Finding::Violated { .. });
            if !interest.needs_whole_runs && claims.iter().all(is_settled) {
                let Some(fewer) = spare_raises.checked_sub(1) else { return Ok(End::Open(why)) };
                spare_raises = fewer;
            }
            self.grows = !self.raise(&surveyed.passed);
            if self.grows {
                return Ok(End::Open(why));
            }
        }
    }

    /// Whether any of these caps could be raised.
    fn raise(&mut self, positions: &[usize]) -> bool {
        if self.question.setting.max_value.is_none() && self.known.checked.statistics.explored > LARGE_SEARCH {
            self.cutoff.caps.iter_mut().for_each(Cap::lower_limit);
        }
        let raised = positions.iter().filter(|&&position| self.cutoff.caps[position].raise()).count();
        self.brackets.iter_mut().zip(&self.cutoff.caps).for_each(|(bracket, cap)| bracket.most = cap.value);
        raised > 0
    }

    /// Decides the claims and the probes under the present cutoff, all in one search if it takes one.
    fn survey(&mut self, claims: &[usize], interest: Interest) -> Result<Surveyed> {
        let survey = Survey::new(&self.cutoff, !self.instance.protocol.assumed.is_empty(), &self.brackets, interest);
        let lowering = self.lowering();
        let lowered = self.instantiate(lowering.cut_off(claims, survey.invariants(&self.cutoff, &lowering)))?;
        // Most probes are violated, and their counterexamples would cost more than the search.
        let task = Task { witnesses: false, ..self.decider.task };
        let decider = Decider { task, probes: survey.counts(), ..self.decider };
        let mut decided = match decider.decide(&lowered) {
            Err(NoAnswer::ModelError(at)) if self.is_artefact(&lowered, &at) => {
                if std::mem::take(&mut self.cutoff.takes_shortcuts) {
                    return self.survey(claims, interest);
                }
                return Ok(Surveyed { passed: (0..self.cutoff.caps.len()).collect(), ..Surveyed::default() });
            }
            // The real model has the types that the message should name.
            Err(NoAnswer::ModelError(at)) if moves_fail(self.instance, &at) => {
                all_undecided(&lowered, self.question.diagnose(self.instance, &at, decider.budget)?).into()
            }
            answer => self.question.or_undecided(answer, &lowered, decider.budget)?,
        };
        let probed = decided.checked.findings.split_off(claims.len());
        self.add_counterexamples(claims, &lowered, &mut decided.checked)?;
        self.learn(claims, decided);
        Ok(survey.read(probed, &mut self.brackets))
    }

    /// Whether a failure of the lowered model comes after a cut, or from a value that stands for larger ones.
    fn is_artefact(&self, lowered: &Instance, configuration: &Configuration) -> bool {
        match Interpreter::new(lowered).holds(&self.lowering().cut(), configuration) {
            Ok(true) => self.cutoff.takes_shortcuts,
            Ok(false) => moves_fail(lowered, configuration) && !moves_fail(self.instance, configuration),
            Err(_) => false,
        }
    }

    fn add_counterexamples(&self, claims: &[usize], lowered: &Instance, checked: &mut Checked) -> Result<()> {
        // Where a search has counted, it can also give a shorter counterexample than a proof's.
        let lacks_one = |&at: &usize| {
            matches!(&checked.findings[at], Finding::Violated { violations, counterexample } if violations.is_some() || counterexample.is_none())
                && !matches!(self.known.checked.findings[claims[at]], Finding::Violated { counterexample: Some(_), .. })
        };
        let lacking: Vec<_> = (0..claims.len()).filter(lacks_one).collect();
        if lacking.is_empty() || !self.decider.task.witnesses {
            return Ok(());
        }
        let found = self.question.settle(&self.decider, &with_properties(lowered, &lacking))?;
        for (at, found) in lacking.into_iter().zip(found.checked.findings) {
            if let Finding::Violated { counterexample: Some(found), .. } = found
                && let Finding::Violated { counterexample, .. } = &mut checked.findings[at]
            {
                *counterexample = Some(found);
            }
        }
        Ok(())
    }

    /// Takes in the findings on these properties. A violation stays one under any larger caps.
    fn learn(&mut self, properties: &[usize], Decided { checked, stuck }: Decided) {
        let Checked { legitimate, findings, statistics } = checked;
        let known = &mut self.known.checked;
        if properties.iter().any(|&property| self.instance.protocol.properties[property].of_legitimacy) {
            known.legitimate = legitimate;
        }
        if statistics.explored >= known.statistics.explored {
            (known.statistics.explored, known.statistics.reductions) = (statistics.explored, statistics.reductions);
        }
        for (position, (&property, found)) in properties.iter().zip(findings).enumerate() {
            match (&mut known.findings[property], found) {
                (
                    Finding::Violated { violations, counterexample },
                    Finding::Violated { violations: count, counterexample: found },
                ) => {
                    *violations = count;
                    *counterexample = counterexample.take().or(found);
                }
                (Finding::Violated { violations, .. }, Finding::Holds | Finding::Undecided(_)) => *violations = None,
                (finding, found) => {
                    *finding = found;
                    known.statistics.methods[property] =
                        statistics.methods.get(position).copied().unwrap_or(Method::Search);
                }
            }
        }
        self.known.stuck.retain(|(property, _)| !properties.contains(property));
        self.known
            .stuck
            .extend(stuck.into_iter().filter_map(|(position, why)| Some((*properties.get(position)?, why))));
    }

    fn reach(&self, end: &End) -> Result<Reach> {
        let End::Bounded { may_break_assumption } = *end else {
            let is_open = |finding: &Finding| matches!(finding, Finding::Undecided(_));
            let is_shown = self.decider.task.witnesses && self.known.checked.findings.iter().any(is_open);
            // Once the time is up, a moment more is enough only for the shortest such run.
            let has_time = self.decider.budget.check_cancelled().is_ok();
            let grace = self.question.resources.with_grace_period().budget;
            let (passed, budget) =
                if has_time { (self.passed.last(), self.decider.budget) } else { (self.passed.first(), &grace) };
            let growth = passed.filter(|_| is_shown).map(|passed| self.growth(passed, budget)).transpose()?;
            return Ok(Reach { grows: self.grows, growth: growth.flatten(), ..Reach::default() });
        };
        let mut largest = BTreeMap::new();
        for (cap, bracket) in self.cutoff.caps.iter().zip(&self.brackets) {
            if bracket.least == bracket.most && !may_break_assumption {
                largest.insert(self.name(cap).to_owned(), bracket.most);
            }
        }
        let conditions = if may_break_assumption { self.conditions() } else { Vec::new() };
        Ok(Reach { largest, conditions, ..Reach::default() })
    }

    /// A real run whose last step passes one of these caps.
    fn growth(&self, cutoff: &Cutoff, budget: &Budget) -> Result<Option<Run>> {
        let lowering = Lowering::new(self.instance, cutoff);
        let cut = lowering.cut();
        let open = cutoff.caps.iter().filter(|cap| !cutoff.is_assumed(cap));
        let within = not(any(open.map(|cap| lowering.exceeds(cap, cap.value)).collect(), cut.span), cut.span);
        let lowered = self.instantiate(lowering.cut_off(&[], vec![within]))?;
        let decider = Decider { probes: Probes { required: 1, optional: 0 }, experience: None, budget, ..self.decider };
        let found = decider.decide(&lowered).ok().and_then(|decided| decided.checked.findings.into_iter().next());
        let Some(Finding::Violated { counterexample: Some(found), .. }) = found else { return Ok(None) };
        let mut run = found.run;
        // The last step has only stand-ins for the values past the cap, so it is taken again.
        if let Some(mut last) = run.steps.pop()
            && let Some(after) = Interpreter::new(self.instance).after(run.end(), &last.moves)
        {
            last.configuration = after;
            run.steps.push(last);
        }
        Ok(stabcheck_reference::confirm_run(self.instance, &decider.task, &run, budget).ok().map(|()| run))
    }

    fn growth_reason(&self, passed: &[usize]) -> ResourceLimit {
        let passes = |&position: &usize| {
            let cap = &self.cutoff.caps[position];
            format!("`{}` grows past {}", self.name(cap), cap.value)
        };
        ResourceLimit::GaveUp(Reason::Other(format!(
            "{}, and nothing is violated up to there. It may count to infinity; if it does not, raise --max-value",
            passed.iter().map(passes).collect::<Vec<_>>().join(" and ")
        )))
    }

    /// An engine's reason is about a probe, and would be taken to be about the property.
    fn about_the_values(&self, why: ResourceLimit) -> ResourceLimit {
        let open = self.cutoff.caps.iter().find(|cap| !self.cutoff.is_assumed(cap));
        match (open, self.decider.engine, why) {
            (Some(cap), Engine::Proof, ResourceLimit::GaveUp(_)) => ResourceLimit::GaveUp(Reason::Other(format!(
                "a proof cannot tell how far `{name}` goes; add `assume {name} <= {}`, or leave out `--engine proof`",
                cap.value,
                name = self.name(cap)
            ))),
            (Some(cap), _, ResourceLimit::GaveUp(why)) => ResourceLimit::GaveUp(Reason::Other(format!(
                "it is not known how far `{}` goes: {why}",
                self.name(cap)
            ))),
            (_, _, why) => why,
        }
    }

    fn conditions(&self) -> Vec<String> {
        self.instance.protocol.assumed.iter().map(|assumed| ceilings::on_instance(self.instance, assumed)).collect()
    }

    fn name(&self, cap: &Cap) -> &str {
        &self.instance.protocol.variables[cap.variable.0].name
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::new(self.instance, &self.cutoff)
    }

    fn instantiate(&self, protocol: Protocol) -> Result<Instance> {
        // It is no more work than the real instance was, and what is known must not be lost to a deadline.
        let budget = Budget::with_memory(self.decider.budget.memory);
        crate::question::instantiate(&protocol.into(), &self.instance.network, &budget)
    }
}

/// Whether the property's value in one configuration depends on all the runs from there, cut or not.
fn needs_whole_runs(property: &Property) -> bool {
    let looks_ahead = |predicate: &Expr| predicate.has_quantity() || predicate.uses_stable();
    property.form.predicates().into_iter().any(looks_ahead)
}

fn moves_fail(instance: &Instance, configuration: &Configuration) -> bool {
    Interpreter::new(instance).choices(configuration, Scheduler::Central, 1).is_err()
}
