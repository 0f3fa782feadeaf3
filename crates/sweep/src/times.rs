//! `measure` as a table: the worst time of each size, for each cost, and how each bound fares.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use stabcheck_decide::error::or_limit;
use stabcheck_decide::measure::{
    self, Company, Measuring, Times, about_stabilization, confirm_longest_run, with_bounds,
};
use stabcheck_decide::{Error, Question, Result, lock};
use stabcheck_lang::Instance;
use stabcheck_results::{
    Check, ClaimedBound, Coverage, Covered, Listed, Measure, MeasureSweep, Tightest, Verdict, WorstOfSize,
};
use stabcheck_verdict::{Budget, DecidingLimit, Measured, Statistics, Unit, Value};

use crate::learnt::{Fraction, Learnt, SavedValue, Slack, Time};
use crate::plan::{InstanceCheck, SweepPlan, SweepResults, multipliers};
use crate::record::{Answer, Verdicts};
use crate::scope::Scope;
use crate::verdicts::witness;

pub fn measure_sweep(
    question: &Question,
    scope: &Scope,
    measuring: &Measuring,
    journal: Option<&Path>,
) -> Result<MeasureSweep> {
    let started = Instant::now();
    let plan = SweepPlan::new(&with_bounds(question, &measuring.bounds)?, scope)?.measuring(measuring);
    // The worst time may be on any graph.
    let keep_going = true;
    let results = plan.run(keep_going, journal, instance_check(measuring))?;
    report(question, results, plan.coverage(), measuring, started)
}

pub fn instance_check(measuring: &Measuring) -> InstanceCheck {
    let measuring = measuring.clone();
    let longest = Mutex::new(HashMap::<_, u64>::new());
    Box::new(move |question, instance, budget| {
        let key = |unit| (instance.network.nodes(), measuring.position(unit));
        // An instance that ties with the worst so far is still measured, so that the first of them is always the one
        // that is shown. The slack of a bound needs every time.
        let company = |unit| {
            let known = lock(&longest).get(&key(unit)).copied().filter(|_| measuring.bounds.is_empty());
            Company::Among { beaten: known.unwrap_or(0).saturating_sub(1) }
        };
        let answer = answer(question, &instance, &measuring, company, budget)?;
        for (&unit, time) in measuring.costs.iter().zip(&answer.learnt.times) {
            if let Value::Exact(time) = &time.worst.0 {
                let mut longest = lock(&longest);
                let known = longest.entry(key(unit)).or_default();
                *known = u64::try_from(time.floor()).unwrap_or(0).max(*known);
            }
        }
        Ok(answer)
    })
}

/// An instance has one verdict here, which says only whether all was measured.
pub fn answer(
    question: &Question,
    instance: &Instance,
    measuring: &Measuring,
    company: impl Fn(Unit) -> Company,
    budget: &Budget,
) -> Result<Answer> {
    let Times { costs, limits, is_unstable, reach } = measure::measure(question, instance, measuring, company, budget)?;
    let network = &instance.network;
    let mut learnt = Learnt { largest: reach.largest, ..Learnt::default() };
    for (bound, limit) in measuring.bounds.iter().zip(limits) {
        let time = costs[measuring.position(bound.unit)].measured.worst.clone();
        let verdict = bound.verdict(&time, &limit);
        learnt.slacks.push(Slack {
            network: network.clone(),
            time: SavedValue(time),
            limit: Fraction(limit),
            is_violated: verdict == Verdict::Violated,
            is_open: verdict == Verdict::Undecided,
        });
    }
    for timed in costs {
        learnt.times.push(Time {
            network: network.clone(),
            worst: SavedValue(timed.measured.worst.clone()),
            mean: SavedValue(timed.measured.mean.clone()),
            worst_start: timed.measured.worst_start.clone(),
            open: timed.open.map(|why| why.to_string()),
            whole: Some(Arc::new(timed.measured)),
        });
    }
    learnt.unstable_on = (is_unstable == Ok(true)).then(|| Box::new(network.clone()));
    let stopped = is_unstable.err();
    let verdict = if stopped.is_some() { Verdict::Undecided } else { Verdict::Holds };
    Ok(Answer { verdicts: Verdicts(vec![verdict]), stopped, learnt, ..Answer::default() })
}

pub fn report(
    question: &Question,
    SweepResults { setting, summary, stopped }: SweepResults,
    coverage: Coverage,
    measuring: &Measuring,
    started: Instant,
) -> Result<MeasureSweep> {
    // A ghost has slots only where a property reads it, so the runs are those of the question that was measured.
    let mut question = with_bounds(question, &[])?.with_resources(question.resources.with_grace_period());
    let coverage = Coverage { multipliers: multipliers(&question, &summary), ..coverage };
    question.setting = setting;
    let sizes: Vec<_> = summary.sizes.values().filter(|size| size.graphs > 0).collect();
    let mut costs = Vec::new();
    for (position, &unit) in measuring.costs.iter().enumerate() {
        let mut column = Vec::new();
        for size in &sizes {
            let time = summary.learnt.get(&size.nodes).and_then(|learnt| learnt.times.get(position));
            let worst = time.map(|time| worst(&question, time, unit)).transpose()?;
            column.push(WorstOfSize { nodes: size.nodes, graphs: size.graphs, undecided: size.undecided, worst });
        }
        costs.push((unit, column));
    }
    let mut bounds = Vec::new();
    for (position, bound) in measuring.bounds.iter().enumerate() {
        let slack_of = |nodes| summary.learnt.get(nodes)?.slacks.get(position);
        let tightest: Vec<_> = sizes.iter().map(|size| slack_of(&size.nodes).map(tightest)).collect();
        let failing = tightest.iter().flatten().find(|tightest| tightest.verdict == Verdict::Violated);
        let violation = failing.map(|failing| again(&question, failing, bound.unit, measuring)).transpose()?;
        bounds.push(ClaimedBound {
            text: bound.to_string(),
            unit: bound.unit,
            is_strict: bound.is_strict,
            limit: bound.limit.clone(),
            tightest,
            violation: violation.flatten(),
        });
    }
    let mut stopped = stopped;
    let mut violation = None;
    if let Some(network) = summary.learnt.values().find_map(|learnt| learnt.unstable_on.as_deref()) {
        violation = witness(&about_stabilization(&question)?, network)?.map(Box::<Check>::new);
        if violation.is_none() {
            stopped.get_or_insert(DecidingLimit::NotReplayed.into());
        }
    }
    let (unit, sizes) = costs.remove(0);
    let undecided = summary.undecided.into_iter().map(|listed| Listed { properties: Vec::new(), ..listed });
    Ok(MeasureSweep {
        setting: question.setting,
        coverage,
        unit,
        sizes,
        other_costs: costs,
        bounds,
        violation,
        undecided: undecided.collect(),
        stopped,
        from_journal: summary.from_journal,
        seconds: started.elapsed().as_secs_f64(),
    })
}

/// A journal keeps neither runs nor histograms, so a time that comes from one has none.
fn worst(question: &Question, time: &Time, unit: Unit) -> Result<Measure> {
    let budget = &question.resources.budget;
    // It was built once, so it needs no deadline, and the times must not be lost to one.
    let instance = question.instantiate_within(&time.network, &Budget::with_memory(budget.memory))?;
    let mut values = instance.slots.iter().zip(&time.worst_start);
    let fits = instance.slots.len() == time.worst_start.len()
        && values.all(|(slot, &value)| slot.domain.position(value).is_some());
    if !fits && !time.worst_start.is_empty() {
        return Err(Error::input("the journal is damaged: a worst start is no configuration of its network"));
    }
    let mut measured = time.whole.as_deref().cloned().unwrap_or_else(|| Measured {
        worst: time.worst.0.clone(),
        worst_start: time.worst_start.clone(),
        longest_run: None,
        mean: time.mean.0.clone(),
        histogram: Vec::new(),
        statistics: Statistics::default(),
    });
    // The recorded time bounds every instance of the size, and not only this one.
    measured.worst = time.worst.0.clone();
    question.resources.install(|budget| confirm_longest_run(question, &instance, &mut measured, budget))?;
    let is_bounded_only = matches!(measured.worst, Value::Between(..));
    Ok(Measure {
        setting: question.setting.clone(),
        instance,
        unit,
        open: time.open.clone().filter(|_| is_bounded_only).map(|why| DecidingLimit::Recorded(why).into()),
        outcome: Ok(measured),
        violation: None,
        covered: Covered::default(),
        seconds: 0.0,
    })
}

/// Measures the instance that breaks a bound again, this time for its longest run, if the budget allows.
fn again(question: &Question, failing: &Tightest, unit: Unit, measuring: &Measuring) -> Result<Option<Measure>> {
    question.resources.set_status("finding a longest run");
    let measuring = Measuring { costs: vec![unit], bounds: Vec::new(), ..measuring.clone() };
    let answer = question.resources.install(|budget| {
        answer(question, &question.instantiate(&failing.network)?, &measuring, |_| Company::Alone, budget)
    });
    let Ok(answer) = or_limit(answer)? else { return Ok(None) };
    worst(question, &answer.learnt.times[0], unit).map(Some)
}

fn tightest(slack: &Slack) -> Tightest {
    Tightest {
        network: slack.network.clone(),
        time: slack.time.0.clone(),
        limit: slack.limit.0.clone(),
        verdict: slack.verdict(),
    }
}
