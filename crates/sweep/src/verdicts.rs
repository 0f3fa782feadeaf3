//! `sweep`: the verdicts on every instance, and a counterexample on the first that has one.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use stabcheck_decide::check::{check, decide};
use stabcheck_decide::error::or_limit;
use stabcheck_decide::vacuity::{self, VacuityProbe};
use stabcheck_decide::{Error, Question, Result};
use stabcheck_lang::Instance;
use stabcheck_network::Network;
use stabcheck_results::{Check, Coverage, Reach, Sweep, Verdict};
use stabcheck_verdict::{Budget, Finding};

use crate::learnt::Learnt;
use crate::plan::{InstanceCheck, SweepPlan, SweepResults, multipliers};
use crate::record::{Answer, Verdicts};
use crate::scope::Scope;

pub fn sweep(question: &Question, scope: &Scope, keep_going: bool, journal: Option<&Path>) -> Result<Sweep> {
    question.require_property()?;
    let started = Instant::now();
    let plan = SweepPlan::new(question, scope)?;
    let results = plan.run(keep_going, journal, instance_check(probes(question)))?;
    report(question, results, plan.coverage(), started)
}

/// Journals name these by their positions.
pub fn probes(question: &Question) -> Vec<VacuityProbe> {
    [vacuity::of_properties(&question.protocol), vacuity::of_rules(&question.protocol)].concat()
}

/// Decides the instances of one sweep, on all its threads.
pub fn instance_check(probes: Vec<VacuityProbe>) -> InstanceCheck {
    let probes: Vec<_> =
        probes.into_iter().map(|probe| SharedProbe { probe, is_met: AtomicBool::new(false) }).collect();
    Box::new(move |question, instance, budget| {
        let started = Instant::now();
        let (checked, reach) = decide(question, &instance, budget)?;
        let verdicts = Verdicts(checked.findings.iter().map(Verdict::of).collect());
        let stopped = checked.findings.into_iter().find_map(|finding| match finding {
            Finding::Undecided(stopped) => Some(stopped),
            Finding::Holds | Finding::Violated { .. } => None,
        });
        let holds = verdicts.0.iter().all(|verdict| *verdict == Verdict::Holds);
        let unmet = if holds { unmet(question, &instance, &probes, started.elapsed(), budget)? } else { Vec::new() };
        let is_conditional = !reach.conditions.is_empty();
        let is_cut = (reach.grows || is_conditional) && stopped.is_some();
        let learnt = Learnt {
            largest: reach.largest,
            is_conditional,
            has_other_doubt: stopped.is_some() && !reach.holds_within,
            cut_on: is_cut.then(|| Box::new(instance.network)),
            ..Learnt::default()
        };
        Ok(Answer { verdicts, stopped, unmet, learnt, statistics: checked.statistics, ..Answer::default() })
    })
}

/// Once some instance has met it, it is never asked again.
struct SharedProbe {
    probe: VacuityProbe,
    is_met: AtomicBool,
}

/// The positions of the probes that this instance does not meet either.
fn unmet(
    question: &Question,
    instance: &Instance,
    probes: &[SharedProbe],
    spent: Duration,
    budget: &Budget,
) -> Result<Vec<usize>> {
    let open: Vec<_> = (0..probes.len()).filter(|&at| !probes[at].is_met.load(Ordering::Relaxed)).collect();
    let asked: Vec<_> = open.iter().map(|&at| &probes[at].probe).collect();
    let mut unmet = Vec::new();
    for (at, is_met) in open.into_iter().zip(vacuity::witnessed(question, instance, &asked, spent, budget)?) {
        if is_met {
            probes[at].is_met.store(true, Ordering::Relaxed);
        } else {
            unmet.push(at);
        }
    }
    Ok(unmet)
}

pub fn report(question: &Question, results: SweepResults, coverage: Coverage, started: Instant) -> Result<Sweep> {
    let SweepResults { setting, mut summary, stopped } = results;
    let coverage = Coverage { multipliers: multipliers(question, &summary), ..coverage };
    let learnt = summary.take_learnt();
    let mut first_violation = None;
    let mut first_growth = None;
    if let Some(violating) = summary.violating.first() {
        first_violation = witness(question, &violating.network)?;
    } else if let Some(network) = &learnt.cut_on {
        let has_run = |check: &Check| check.reach.growth.is_some() || check.reach.breach.is_some();
        first_growth = check_again(question, network)?.filter(has_run);
    }
    let breach = first_growth.as_ref().and_then(|check| check.reach.breach.clone());
    let mut sweep = Sweep {
        reach: Reach { breach, ..reach(question, learnt) },
        first_growth,
        setting,
        coverage,
        properties: summary.tallies,
        sizes: summary.sizes.into_values().collect(),
        first_violation,
        violating: summary.violating,
        undecided: summary.undecided,
        stopped,
        caveats: Vec::new(),
        skipped: summary.reductions.into_iter().collect(),
        from_journal: summary.from_journal,
        methods: summary.methods,
        statistics: summary.statistics,
        seconds: started.elapsed().as_secs_f64(),
    };
    sweep.reach.holds_within &= sweep.verdict() == Verdict::Undecided && !sweep.is_partial();
    if sweep.verdict() != Verdict::Holds {
        sweep.reach.largest.clear();
    } else if sweep.coverage.shard.is_none() {
        let probes = probes(question);
        sweep.caveats = vacuity::caveats(summary.unmet.iter().flatten().filter_map(|&at| probes.get(at)));
    }
    Ok(sweep)
}

/// Over many instances, the conditions are in the model's own words.
pub fn reach(question: &Question, learnt: Learnt) -> Reach {
    let assumed = question.protocol.assumed.iter().map(|assumed| assumed.text.clone());
    Reach {
        conditions: if learnt.is_conditional { assumed.collect() } else { Vec::new() },
        holds_within: learnt.holds_within(),
        grows: learnt.cut_on.is_some() && !learnt.is_conditional,
        largest: learnt.largest,
        ..Reach::default()
    }
}

/// Checks an instance again, this time for its traces, if the budget allows.
fn check_again(question: &Question, network: &Network) -> Result<Option<Check>> {
    question.resources.set_status("finding the counterexample");
    let question = question.with_resources(question.resources.with_grace_period());
    Ok(or_limit(check(&question, network))?.ok())
}

/// The check of an instance that was found to violate a property, if the budget allows.
pub fn witness(question: &Question, network: &Network) -> Result<Option<Check>> {
    let Some(check) = check_again(question, network)? else { return Ok(None) };
    match check.verdict() {
        Verdict::Violated => Ok(Some(check)),
        Verdict::Undecided => Ok(None),
        Verdict::Holds => {
            Err(Error::internal(format!("{} was recorded as violating, but is not", network.arguments())))
        }
    }
}
