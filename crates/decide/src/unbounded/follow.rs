//! Raises the caps until the runs stay within them, and gives the verdicts of the real model.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use stabcheck_lang::model::{Property, Role};
use stabcheck_lang::{Configuration, Instance, Protocol, Scheduler};
use stabcheck_results::Reach;
use stabcheck_semantics::{Interpreter, confirm_run};
use stabcheck_verdict::{Budget, DecidingLimit, Finding, NoAnswer, ResourceLimit, Run, Task};

use super::ceilings;
use super::cutoff::{Cap, Cutoff};
use super::lower::{Lowering, looks_ahead, starts_look_ahead, without_looking_ahead};
use super::survey::{self, Assumptions, Bracket, CapProbe, Surveyed};
use crate::decider::Decider;
use crate::error::{Error, Result, or_limit};
use crate::failure::explain;
use crate::findings::{Findings, Known};
use crate::methods::{Wanted, with_properties};
use crate::question::{Question, instantiate};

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
    /// Each cutoff that some run has passed, in order, with a cap that it passed.
    passed: Vec<(Cutoff, usize)>,
    /// What is known of the real properties.
    known: Findings,
    /// Whether some run passes a cap that cannot be raised.
    grows: bool,
    /// How much it matters whether a run breaks an assumption.
    breach: Role,
}

/// How following the runs ended.
enum Followed {
    /// No run passes a cap while the assumptions hold.
    Bounded(Assumptions),
    Open(ResourceLimit),
}

/// The findings on a finite instance. A failure of the model is an error.
pub fn settle(question: &Question, decider: &Decider, instance: &Instance) -> Result<Findings> {
    or_undecided(question, decider.decide(instance), instance, decider.budget)
}

fn or_undecided(
    question: &Question,
    answer: Result<Findings, NoAnswer>,
    instance: &Instance,
    budget: &Budget,
) -> Result<Findings> {
    let findings = or_limit(answer.map_err(|no_answer| explain(question, no_answer, instance, budget)))?;
    Ok(findings.unwrap_or_else(|why| Findings::undecided(instance.protocol.properties.len(), why)))
}

/// Whether a configuration is a start may depend on all its runs, which a cutoff would change. Then the numbers are
/// first followed from every configuration that might be one, and given ranges that none of those runs leaves.
pub fn with_finite_starts<'a>(
    question: &Question,
    instance: &'a Instance,
    decider: Decider,
) -> Result<Cow<'a, Instance>> {
    let real = &instance.protocol;
    if !starts_look_ahead(real) {
        return Ok(Cow::Borrowed(instance));
    }
    let starts = real.starts.as_ref().map(|starts| without_looking_ahead(real, starts));
    let protocol = Arc::new(Protocol { starts, assumed: Vec::new(), ..Protocol::clone(real) });
    let widened = Instance { protocol, ..instance.clone() };
    let mut follower = Follower { breach: Role::Probe, ..Follower::new(question, &widened, decider) };
    if let Followed::Open(why) = follower.follow(&[])? {
        return Err(Error::undecided(why));
    }
    let clamped = Lowering::new(instance, &follower.cutoff).clamped();
    follower.instantiate(Protocol { assumed: real.assumed.clone(), ..clamped }).map(Cow::Owned)
}

impl<'a> Follower<'a> {
    pub fn new(question: &'a Question, instance: &'a Instance, decider: Decider<'a>) -> Self {
        let protocol = &instance.protocol;
        let cutoff = Cutoff::first(instance, question.setting.max_value);
        let is_every_start = protocol.starts.is_none() && protocol.assumed.is_empty();
        let bracket = |cap: &Cap| {
            let least = if is_every_start { cap.largest_start } else { cap.least_start };
            Bracket { least, most: cap.value }
        };
        Self {
            question,
            instance,
            decider,
            brackets: cutoff.caps.iter().map(bracket).collect(),
            cutoff,
            passed: Vec::new(),
            // This reason stays only if no move can be followed at all.
            known: Findings::undecided(protocol.properties.len(), DecidingLimit::FirstMovesPassLimit.into()),
            grows: false,
            breach: Role::Assumption,
        }
    }

    pub fn decide(mut self) -> Result<(Findings, Reach)> {
        let protocol = &self.instance.protocol;
        let (of_whole_runs, claims): (Vec<_>, Vec<_>) =
            (0..protocol.properties.len()).partition(|&at| needs_whole_runs(protocol, &protocol.properties[at]));
        if !of_whole_runs.is_empty() {
            self.breach = Role::Probe;
        }
        let end = self.follow(&claims)?;
        let mut reach = self.reach(&end)?;
        if matches!(end, Followed::Bounded(Assumptions::Broken)) {
            self.look_past_assumptions(&claims)?;
            reach.breach.take_if(|_| self.is_all_violated());
        }

        let has_no_other_doubt = of_whole_runs.is_empty() && !claims.iter().any(|&claim| self.known.is_open(claim));
        reach.holds_within = !reach.conditions.is_empty() && has_no_other_doubt;
        if let Some(why) = self.doubt(&end) {
            self.weaken(&claims, &why);
        }
        if !of_whole_runs.is_empty() {
            let found = match or_limit(self.twin(&end))? {
                Ok(twin) => settle(self.question, &self.decider, &with_properties(&twin, &of_whole_runs))?,
                Err(why) => Findings::undecided(of_whole_runs.len(), why),
            };
            self.forget(&of_whole_runs);
            self.known.merge(&of_whole_runs, found);
        }
        Ok((self.known, reach))
    }

    /// A finite instance with the same runs. If none is known, the error says why.
    pub fn finite_twin(mut self) -> Result<(Instance, Reach)> {
        self.breach = Role::Probe;
        let end = self.follow(&[])?;
        Ok((self.twin(&end)?, self.reach(&end)?))
    }

    fn twin(&self, end: &Followed) -> Result<Instance> {
        match end {
            Followed::Bounded(Assumptions::Kept) => self.instantiate(self.lowering().within_caps()),
            Followed::Bounded(_) => Err(Error::undecided(DecidingLimit::RunsAreCut(self.conditions().join(" and ")))),
            Followed::Open(why) => Err(Error::undecided(why.clone())),
        }
    }

    /// Why what holds of the runs that were followed may not hold of all.
    fn doubt(&self, end: &Followed) -> Option<ResourceLimit> {
        let assumed = || self.conditions().join(" and ");
        match end {
            Followed::Bounded(Assumptions::Kept) => None,
            Followed::Bounded(Assumptions::Broken) => Some(DecidingLimit::AssumptionBroken(assumed()).into()),
            Followed::Bounded(Assumptions::Unknown) => Some(DecidingLimit::AssumptionUnproved(assumed()).into()),
            Followed::Open(why) => Some(why.clone()),
        }
    }

    /// Where runs go on unseen, no claim is known to hold, and no count is whole.
    fn weaken(&mut self, claims: &[usize], why: &ResourceLimit) {
        self.known.legitimate = None;
        for &claim in claims {
            match &mut self.known.properties[claim].finding {
                Finding::Violated { violations, .. } => *violations = None,
                finding @ Finding::Holds => *finding = Finding::Undecided(why.clone()),
                Finding::Undecided(_) => {}
            }
        }
    }

    fn follow(&mut self, claims: &[usize]) -> Result<Followed> {
        if let Some(cap) = self.cutoff.caps.iter().find(|cap| cap.largest_start > cap.limit) {
            let why = ResourceLimit::from(DecidingLimit::StartsPassLimit { number: self.name(cap), limit: cap.limit });
            self.known = Findings::undecided(self.known.properties.len(), why.clone());
            return Ok(Followed::Open(why));
        }
        let mut spare_raises = if self.decider.wanted == Wanted::Verdicts { 0 } else { RAISES_FOR_COUNTS };
        loop {
            let surveyed = self.survey(claims, Role::Claim, Self::all_probes)?;
            if surveyed.has_no_start {
                let assumed = self.conditions().join(" and ");
                return Err(Error::input(format!("no start satisfies `assume {assumed}`, so nothing was checked")));
            }
            let Some(&first_passed) = surveyed.passed.first() else { return self.conclude(surveyed) };

            let why = self.growth_reason(&surveyed.passed);
            self.passed.push((self.cutoff.clone(), first_passed));
            if self.breach != Role::Probe && claims.iter().all(|&claim| self.known.is_violated(claim)) {
                if spare_raises == 0 {
                    return Ok(Followed::Open(why));
                }
                spare_raises -= 1;
            }
            self.grows = !self.raise(&surveyed.passed);
            if self.grows {
                return Ok(Followed::Open(why));
            }
        }
    }

    fn all_probes(&self) -> Vec<CapProbe> {
        let mut probes = survey::of_caps(&self.cutoff);
        if !self.instance.protocol.assumed.is_empty() {
            probes.extend([CapProbe::NeverCut, CapProbe::AlwaysCut]);
        }
        probes.extend(survey::thresholds(&self.brackets));
        probes
    }

    /// After a survey in which no run was seen to pass a cap.
    fn conclude(&mut self, mut surveyed: Surveyed) -> Result<Followed> {
        let assumptions = surveyed.assumptions;
        if let Some(why) = surveyed.stopped {
            return Ok(Followed::Open(self.about_the_values(why)));
        }
        if let (Assumptions::Unknown, Err(stopped)) = (assumptions, self.decider.budget.check_cancelled()) {
            return Ok(Followed::Open(stopped));
        }
        while assumptions == Assumptions::Kept
            && !surveyed.lacks_threshold
            && self.brackets.iter().any(|bracket| bracket.least < bracket.most)
        {
            surveyed = self.survey(&[], Role::Claim, |follower| survey::thresholds(&follower.brackets))?;
        }
        Ok(Followed::Bounded(assumptions))
    }

    /// The step that breaks an assumption is real, and so is the configuration after it. This looks there for
    /// violations and failures, with caps that hold its values. Nothing is said to hold on its account.
    fn look_past_assumptions(&mut self, claims: &[usize]) -> Result<()> {
        self.cutoff.drop_shortcuts();
        loop {
            let unviolated: Vec<_> = claims.iter().copied().filter(|&claim| !self.known.is_violated(claim)).collect();
            if unviolated.is_empty() {
                return Ok(());
            }
            let before = self.known.properties.clone();
            let surveyed = self.survey(&unviolated, Role::Remark, |follower| survey::of_caps(&follower.cutoff))?;
            for claim in unviolated {
                if !self.known.is_violated(claim) {
                    self.known.properties[claim] = before[claim].clone();
                }
            }
            if !self.raise(&surveyed.passed) {
                return Ok(());
            }
        }
    }

    /// Whether any of these caps could be raised.
    fn raise(&mut self, positions: &[usize]) -> bool {
        if self.question.setting.max_value.is_none() && self.known.explored() > LARGE_SEARCH {
            self.cutoff.caps.iter_mut().for_each(Cap::lower_limit);
        }
        let mut is_raised = false;
        for &position in positions {
            is_raised |= self.cutoff.caps[position].raise();
        }
        for (bracket, cap) in self.brackets.iter_mut().zip(&self.cutoff.caps) {
            bracket.most = cap.value;
        }
        is_raised
    }

    /// Decides the claims and the probes under the present cutoff, all in one search if it takes one. None is
    /// worth more than a property of the role `worth`.
    fn survey(&mut self, claims: &[usize], worth: Role, choose_probes: fn(&Self) -> Vec<CapProbe>) -> Result<Surveyed> {
        let probes = choose_probes(self);
        let lowering = self.lowering();
        let mut protocol = lowering.cut_off(claims);
        protocol.properties.extend(probes.iter().map(|probe| probe.property(&self.cutoff, &lowering, self.breach)));
        for property in &mut protocol.properties {
            property.role = property.role.max(worth);
        }
        let lowered = self.instantiate(protocol)?;
        // Most probes are violated, and their counterexamples would cost more than the search.
        let decider = Decider { task: Task { witnesses: false, ..self.decider.task }, ..self.decider };
        let mut found = match decider.decide(&lowered) {
            Err(NoAnswer::ModelError(at)) if self.is_artefact(&lowered, &at) => {
                if self.cutoff.takes_shortcuts {
                    self.cutoff.drop_shortcuts();
                    return self.survey(claims, worth, choose_probes);
                }
                return Ok(Surveyed { passed: (0..self.cutoff.caps.len()).collect(), ..Surveyed::default() });
            }
            // The real model has the types that the message should name.
            Err(NoAnswer::ModelError(at)) if moves_fail(self.instance, &at) => {
                return Err(explain(self.question, NoAnswer::ModelError(at), self.instance, decider.budget));
            }
            answer => or_undecided(self.question, answer, &lowered, decider.budget)?,
        };
        let probed = found.properties.split_off(claims.len());
        self.add_counterexamples(claims, &lowered, &mut found)?;
        self.forget(claims);
        self.known.merge(claims, found);
        Ok(survey::read(&probes, probed, &mut self.brackets))
    }

    /// Drops what was found of these properties under smaller caps. Only a violation stays one under any larger.
    fn forget(&mut self, properties: &[usize]) {
        for &property in properties {
            if self.instance.protocol.properties[property].of_legitimacy {
                self.known.legitimate = None;
            }
            let known = &mut self.known.properties[property];
            match &mut known.finding {
                Finding::Violated { violations, .. } => *violations = None,
                Finding::Holds | Finding::Undecided(_) => *known = Known::undecided(DecidingLimit::NoMethod.into()),
            }
        }
    }

    /// Whether a failure of the lowered model comes after a cut, or from a value that stands for larger ones.
    fn is_artefact(&self, lowered: &Instance, configuration: &Configuration) -> bool {
        match Interpreter::new(lowered).holds(&self.lowering().cut(), configuration) {
            Ok(true) => self.cutoff.takes_shortcuts,
            Ok(false) => moves_fail(lowered, configuration) && !moves_fail(self.instance, configuration),
            Err(_) => false,
        }
    }

    fn add_counterexamples(&self, claims: &[usize], lowered: &Instance, found: &mut Findings) -> Result<()> {
        let mut lacking = Vec::new();
        for (position, &claim) in claims.iter().enumerate() {
            let is_shown =
                matches!(self.known.properties[claim].finding, Finding::Violated { counterexample: Some(_), .. });
            // Where a search has counted, it can also give a shorter counterexample than a proof's.
            if let Finding::Violated { violations, counterexample } = &found.properties[position].finding
                && (violations.is_some() || counterexample.is_none())
                && !is_shown
            {
                lacking.push(position);
            }
        }
        if !lacking.is_empty() && self.decider.task.witnesses {
            let mut part = with_properties(lowered, &lacking);
            Arc::make_mut(&mut part.protocol).properties.iter_mut().for_each(|claim| claim.role = Role::Claim);
            found.merge(&lacking, settle(self.question, &self.decider, &part)?);
        }
        Ok(())
    }

    fn reach(&self, end: &Followed) -> Result<Reach> {
        let is_shown = self.decider.task.witnesses && !self.is_all_violated();
        let mut reach = Reach { grows: self.grows, ..Reach::default() };
        match end {
            Followed::Bounded(Assumptions::Kept) => reach.largest = self.largest(),
            Followed::Bounded(assumptions) => {
                reach.conditions = self.conditions();
                if is_shown && *assumptions == Assumptions::Broken {
                    reach.breach = self.run_against(CapProbe::NeverCut, &self.cutoff, self.decider.budget)?;
                }
            }
            Followed::Open(_) => {
                // Once the time is up, a moment more is enough only for the shortest such run.
                let has_time = self.decider.budget.check_cancelled().is_ok();
                let passed = if has_time { self.passed.last() } else { self.passed.first() };
                let grace = self.question.resources.with_grace_period().budget;
                let budget = if has_time { self.decider.budget } else { &grace };
                if let Some((cutoff, cap)) = passed.filter(|_| is_shown) {
                    reach.growth = self.run_against(CapProbe::WithinCap(*cap), cutoff, budget)?;
                }
            }
        }
        Ok(reach)
    }

    fn is_all_violated(&self) -> bool {
        (0..self.known.properties.len()).all(|property| self.known.is_violated(property))
    }

    fn largest(&self) -> BTreeMap<String, i64> {
        let known = self.cutoff.caps.iter().zip(&self.brackets).filter(|(_, bracket)| bracket.least == bracket.most);
        known.map(|(cap, bracket)| (self.name(cap), bracket.most)).collect()
    }

    /// A real run that ends where it is first cut, and so violates this probe.
    fn run_against(&self, probe: CapProbe, cutoff: &Cutoff, budget: &Budget) -> Result<Option<Run>> {
        let lowering = Lowering::new(self.instance, cutoff);
        let properties = vec![probe.property(cutoff, &lowering, Role::Probe)];
        let lowered = self.instantiate(Protocol { properties, ..lowering.cut_off(&[]) })?;
        let decider = Decider { wanted: Wanted::Verdicts, experience: None, budget, ..self.decider };
        let known = decider.decide(&lowered).ok().and_then(|mut found| found.properties.pop());
        let Some(Finding::Violated { counterexample: Some(found), .. }) = known.map(|known| known.finding) else {
            return Ok(None);
        };
        let mut run = found.run;
        let interpreter = Interpreter::new(&lowered);
        let cut = lowering.cut();
        let first_cut = (0..run.steps.len()).find(|&steps| interpreter.holds(&cut, run.after(steps)) == Ok(true));
        run.steps.truncate(first_cut.unwrap_or(usize::MAX));
        // The last step has only stand-ins for the values past the cap, so it is taken again.
        if let Some(mut last) = run.steps.pop()
            && let Some(after) = Interpreter::new(self.instance).after(run.end(), &last.moves)
        {
            last.configuration = after;
            run.steps.push(last);
        }
        Ok(confirm_run(self.instance, &decider.task, &run, budget).ok().map(|()| run))
    }

    fn growth_reason(&self, passed: &[usize]) -> ResourceLimit {
        let caps = passed.iter().map(|&position| &self.cutoff.caps[position]);
        DecidingLimit::Grows(caps.map(|cap| (self.name(cap), cap.value)).collect()).into()
    }

    /// A method's reason is about a probe, and would be taken to be about the property.
    fn about_the_values(&self, why: ResourceLimit) -> ResourceLimit {
        let open = self.cutoff.caps.iter().find(|cap| !self.cutoff.is_assumed(cap));
        match (open, why) {
            (Some(cap), ResourceLimit::GaveUp(cause)) => {
                DecidingLimit::UnknownReach { number: self.name(cap), cause: Box::new(cause) }.into()
            }
            (_, why) => why,
        }
    }

    fn conditions(&self) -> Vec<String> {
        self.instance.protocol.assumed.iter().map(|assumed| ceilings::on_instance(self.instance, assumed)).collect()
    }

    fn name(&self, cap: &Cap) -> String {
        self.instance.protocol.variables[cap.variable.0].name.clone()
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::new(self.instance, &self.cutoff)
    }

    fn instantiate(&self, protocol: Protocol) -> Result<Instance> {
        // It is no more work than the real instance was, and what is known must not be lost to a deadline.
        let budget = Budget::with_memory(self.decider.budget.memory);
        instantiate(&protocol.into(), &self.instance.network, &budget)
    }
}

/// Whether the property's value in one configuration depends on all the runs from there, cut or not.
fn needs_whole_runs(protocol: &Protocol, property: &Property) -> bool {
    property.form.predicates().into_iter().any(|predicate| looks_ahead(protocol, predicate))
}

fn moves_fail(instance: &Instance, configuration: &Configuration) -> bool {
    Interpreter::new(instance).choices(configuration, Scheduler::Central, 1).is_err()
}
