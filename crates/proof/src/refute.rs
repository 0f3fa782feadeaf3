//! Looks for a short counterexample to any property, and proves nothing.

use std::sync::atomic::AtomicU64;

use stabcheck_ground::{Ground, Term};
use stabcheck_lang::Instance;
use stabcheck_sat::meter::{Limited, Meter};
use stabcheck_sat::system::System;
use stabcheck_sat::terms::conjuncts;
use stabcheck_sat::{Bad, Path};
use stabcheck_verdict::{Budget, Counterexample, NoAnswer, ResourceLimit, Run, Task};

use crate::claim::{Claim, Obligation, failing, some_node_fails, violation};
use crate::lasso::{CONFLICTS, LENGTHS, Lasso, LassoGoal};
use crate::prove::admit;
use crate::safety::{MAX_DEPTH, walk};

/// The first violation that so much work finds, with its property's position. It is yet to be replayed. Each length of
/// run is tried on all properties before the next, so that a hard one cannot take all the work.
pub fn refute(
    instance: &Instance,
    ground: &Ground,
    task: &Task,
    work: u64,
    budget: &Budget,
) -> Result<Option<(usize, Counterexample)>, NoAnswer> {
    let held = AtomicU64::new(0);
    match first_violation(instance, ground, task, &Meter::new(budget, &held, work)) {
        Err(NoAnswer::ResourceLimit(ResourceLimit::GaveUp(_))) => Ok(None),
        answer => answer,
    }
}

fn first_violation(
    instance: &Instance,
    ground: &Ground,
    task: &Task,
    meter: &Meter<'_>,
) -> Result<Option<(usize, Counterexample)>, NoAnswer> {
    admit(instance)?;
    let mut system = System::new(instance, ground.clone(), *task);
    let claims: Vec<_> = (0..ground.properties.len()).filter_map(|at| Claim::new(&mut system, at)).collect();
    if claims.is_empty() {
        return Ok(None);
    }
    let mut failures = vec![some_node_fails(&mut system.ground)];
    failures.extend(claims.iter().flat_map(|claim| claim.failures));
    let system = &system;

    let mut bad_things = Vec::new();
    let mut goals = Vec::new();
    for claim in &claims {
        for (at, case) in claim.cases.iter().enumerate() {
            match *case {
                Obligation::Safety(bad) => bad_things.push((claim, at, bad)),
                Obligation::Liveness(target) => {
                    let region = conjuncts(&system.ground.terms, target.missed);
                    goals.push((claim, at, LassoGoal { premise: target.premise, region }));
                }
            }
        }
    }
    let mut lassos = goals.iter().map(|(_, _, goal)| Lasso::new(system, goal, meter)).collect::<Limited<Vec<_>>>()?;
    let mut path = Path::new(system, meter)?;
    let found = |claim: &Claim, at, counterexample| Ok(Some((claim.property, claim.bind(ground, at, counterexample))));

    if ground.starts.is_some() {
        failures = keep_possible(&mut path, failures, |&failure| failure)?;
        bad_things = keep_possible(&mut path, bad_things, |&(_, _, bad)| bad)?;
    }

    for time in 0..=MAX_DEPTH {
        // Without `init`, whatever happens later could have happened at once.
        if time == 0 || ground.starts.is_some() {
            for &failure in &failures {
                if let Some(run) = run_to(system, &mut path, failure, time)? {
                    return Err(NoAnswer::ModelError(failing(&run, failure)));
                }
            }
            for &(claim, at, bad) in &bad_things {
                if let Some(run) = run_to(system, &mut path, bad, time)? {
                    return found(claim, at, violation(run, bad));
                }
            }
        }
        // Each length covers the shorter ones, and to show that one has no loop costs more than to find a loop.
        if time == 0 || time.is_power_of_two() && LENGTHS.contains(&time) {
            for (&(claim, at, _), lasso) in goals.iter().zip(&mut lassos) {
                if let Some(counterexample) = lasso.deadlock_within(time)? {
                    return found(claim, at, counterexample);
                }
                if time > 0
                    && let Some(counterexample) = lasso.livelock_within(time, None)?
                {
                    return found(claim, at, counterexample);
                }
            }
        }
    }
    Ok(None)
}

/// Leaves out what can happen in no configuration at all, which spares a question for each length of run.
fn keep_possible<T>(path: &mut Path<'_>, things: Vec<T>, bad: impl Fn(&T) -> Bad) -> Limited<Vec<T>> {
    let mut possible = Vec::new();
    for thing in things {
        let happens = bad(&thing).happens(path, 0)?;
        if path.circuit().solve_within(&[happens], CONFLICTS)? != Some(false) {
            possible.push(thing);
        }
    }
    Ok(possible)
}

/// A run from a start in which the bad thing happens at this time, if one is easy to find.
fn run_to(system: &System<'_>, path: &mut Path<'_>, bad: Bad, time: usize) -> Limited<Option<Run>> {
    if bad.term() == Term::FALSE {
        return Ok(None);
    }
    if let Some(last_step) = time.checked_sub(1) {
        path.step(last_step)?;
    }
    let starts = system.ground.starts.map_or(Term::TRUE, |starts| starts.holds);
    let assumptions = [path.encoder.holds(0, starts)?, bad.happens(path, time)?];
    let is_found = path.circuit().solve_within(&assumptions, CONFLICTS * (time as u64 + 1))? == Some(true);
    Ok(if is_found { walk(system, path.trace(bad.steps_until(time))) } else { None })
}
