//! Deciding the properties of one instance.

use std::time::{Duration, Instant};

use stabcheck_lang::Instance;
use stabcheck_lang::model::Expr;
use stabcheck_network::Network;
use stabcheck_reference::QuantityValue;
use stabcheck_results::{Check, Covered, QuantityAtEnd, Reach};
use stabcheck_semantics::Unconfirmed;
use stabcheck_verdict::{Budget, Checked, DecidingLimit, Ending, Finding, Method, ResourceLimit, Run};

use crate::decider::Decider;
use crate::error::{Error, Result};
use crate::findings::Findings;
use crate::methods::{Method as _, Search, Wanted};
use crate::policy::UNLIMITED;
use crate::question::Question;
use crate::resources::{TOO_LARGE_A_TRACE, trace_allowance};
use crate::unbounded;

/// The properties with their counterexamples, each of which the reference interpreter has replayed.
pub fn check(question: &Question, network: &Network) -> Result<Check> {
    question.require_property()?;
    let started = Instant::now();
    question.resources.install(|budget| {
        let instance = question.instantiate(network)?;
        let decider = question.decider(question.resources.wanted, budget);
        let (findings, reach) = unbounded::decide(question, &instance, decider)?;
        let mut setting = question.setting.clone();
        setting.notes.extend(stuck_proofs(&instance, &findings));
        let outlines = findings.properties.iter().map(|known| known.outline.clone()).collect();
        let Checked { legitimate, findings, statistics } = findings.into_checked();
        let mut check = Check {
            setting,
            instance,
            legitimate,
            findings,
            outlines,
            quantities: Vec::new(),
            caveats: Vec::new(),
            reach,
            covered: Covered::default(),
            statistics,
            seconds: 0.0,
        };

        // A counterexample that the report cannot afford is not worth replaying.
        let allowance = trace_allowance(budget.memory);
        let mut room = allowance;
        check.keep_traces(&mut room, TOO_LARGE_A_TRACE);
        let held = (allowance - room).min(budget.memory / 2);
        let budget = &budget.minus(held.into());
        for (property, finding) in check.findings.iter_mut().enumerate() {
            let method = check.statistics.methods[property];
            if let Some(why) = confirm(question, &check.instance, property, finding, method, budget)? {
                let name = &check.instance.protocol.properties[property].name;
                let note = format!("The counterexample to {name} is not shown, since it could not be replayed: {why}");
                check.setting.notes.push(note);
            }
        }
        check.quantities = quantities(question, &check, budget);
        check.seconds = started.elapsed().as_secs_f64();
        Ok(check)
    })
}

/// Only the verdicts, for one of many instances.
pub fn decide(question: &Question, instance: &Instance, budget: &Budget) -> Result<(Checked, Reach)> {
    let (findings, reach) = unbounded::decide(question, instance, question.decider(Wanted::Verdicts, budget))?;
    let mut checked = findings.into_checked();
    for (property, finding) in checked.findings.iter_mut().enumerate() {
        confirm(question, instance, property, finding, checked.statistics.methods[property], budget)?;
    }
    Ok((checked, reach))
}

/// Roughly the least that a search of all the properties would take, unless it cannot fit in memory.
pub fn search_time(question: &Question, instance: &Instance, budget: &Budget) -> Option<Duration> {
    let decider = Decider { experience: None, ..question.decider(Wanted::Verdicts, budget) };
    let all = Vec::from_iter(0..instance.protocol.properties.len());
    let cost = Search::new(&decider.problem(instance)).cost(&all)?;
    (cost.least < UNLIMITED).then(|| Duration::from_nanos(cost.least))
}

fn stuck_proofs(instance: &Instance, findings: &Findings) -> Vec<String> {
    let mut notes = Vec::new();
    for (property, known) in instance.protocol.properties.iter().zip(&findings.properties) {
        notes.extend(known.stuck.iter().map(|why| format!("A proof of {} was tried too. {why}", property.name)));
    }
    notes
}

/// Replays a finding's counterexample. One that cannot be replayed within the budget is dropped, and the limit
/// comes back. A proof's violation rests on its counterexample alone, so it is then undecided.
fn confirm(
    question: &Question,
    instance: &Instance,
    property: usize,
    finding: &mut Finding,
    method: Method,
    budget: &Budget,
) -> Result<Option<ResourceLimit>> {
    let Finding::Violated { counterexample, .. } = finding else { return Ok(None) };
    let Some(found) = counterexample.as_deref() else { return Ok(None) };
    let claim = &instance.protocol.properties[property];
    // Without a search of its own, a replay is as short as its run, and no trace is lost for want of time.
    let mut predicates = claim.form.predicates().into_iter().chain(&instance.protocol.starts);
    let searches = predicates.any(|it: &Expr| it.has_quantity() || it.uses_stable() || it.uses_faults());
    let budget =
        if searches && found.ending != Ending::Overrun { budget.clone() } else { Budget::with_memory(budget.memory) };
    match stabcheck_reference::replay(instance, &question.task(), property, found, &budget) {
        Ok(()) => Ok(None),
        Err(Unconfirmed::Rejected(why)) => {
            Err(Error::internal(format!("the counterexample to {} does not replay: {why}", claim.name)))
        }
        Err(Unconfirmed::ResourceLimit(stopped)) if method == Method::Search => {
            *counterexample = None;
            Ok(Some(stopped))
        }
        Err(Unconfirmed::ResourceLimit(stopped)) => {
            *finding = Finding::Undecided(DecidingLimit::NotReplayed.into());
            Ok(Some(stopped))
        }
    }
}

/// The values of the quantities where each counterexample goes wrong.
fn quantities(question: &Question, check: &Check, budget: &Budget) -> Vec<QuantityAtEnd> {
    let mut all = Vec::new();
    for (property, (claim, finding)) in check.properties().enumerate() {
        let Finding::Violated { counterexample: Some(found), .. } = finding else { continue };
        // An overrun shows its own run, on an instance that may be too large for a search.
        if found.ending == Ending::Overrun || !claim.form.predicates().iter().any(|predicate| predicate.has_quantity())
        {
            continue;
        }
        let Run { start, steps } = &found.run;
        // A step predicate is asked in the configuration before its step.
        let steps_before = if found.ending == Ending::Step { steps.len().saturating_sub(1) } else { steps.len() };
        let at = found.run.after(steps_before);
        let values =
            stabcheck_reference::quantities(&check.instance, &question.task(), property, &found.binding, at, budget);
        for QuantityValue { span, locals, value, run } in values.into_iter().flatten() {
            let continued = |more: Run| Run { start: start.clone(), steps: [steps.clone(), more.steps].concat() };
            let run = run.filter(|_| found.ending == Ending::Configuration).map(continued);
            all.push(QuantityAtEnd { property, span, locals, value, run });
        }
    }
    all
}
