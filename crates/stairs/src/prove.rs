//! Takes an instance's properties up the stairs: first the invariants, then the steps, then the ends of runs.

use std::sync::atomic::AtomicU64;

use stabcheck_ground::Ground;
use stabcheck_lang::Instance;
use stabcheck_sat::meter::Meter;
use stabcheck_sat::terms::conjuncts;
use stabcheck_verdict::{Budget, Finding, Reason, ResourceLimit, StairsLimit, Task};

use crate::cache::Cache;
use crate::claims::{hints, is_safety, observed, supports};
use crate::climb::Conclusion;
use crate::digits::Coordinates;
use crate::knowledge::Knowledge;
use crate::leftover::Searcher;
use crate::sets::Sets;
use crate::slicer::Slicer;
use crate::{liveness, safety};

/// The quotient tabulates no larger term. That is enough for the registers around a node, and larger tables would
/// cost a sweep more than all its slices.
const LARGEST_TABLE: u64 = 1 << 12;
/// The slices that might be tried are so many that a proof needs an end of its own.
const MOST_EFFORT: u64 = 60_000_000_000;
const NANOSECONDS_FOR_A_TERM: usize = 2_000;

/// What the caller knows of a property, and wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It may serve as a lemma.
    Holds,
    Wanted,
    Ignored,
}

/// Gives a conclusion for each wanted property that it [`supports`].
///
/// The caller must have made sure that there is a start, and that the rules, the starts and the wanted properties
/// do not fail. `effort` is in operations that are weighted to take about a nanosecond.
pub fn prove(
    instance: &Instance,
    ground: &Ground,
    task: &Task,
    statuses: &[Standing],
    effort: u64,
    cache: &Cache,
    budget: &Budget,
) -> Result<Vec<Option<Conclusion>>, ResourceLimit> {
    let having = |status| -> (Vec<usize>, Vec<usize>) {
        let properties = (0..statuses.len()).filter(|&it| statuses[it] == status && supports(ground, it));
        properties.partition(|&property| is_safety(ground, property))
    };
    let (safety, liveness) = having(Standing::Wanted);
    // Under `bounded:K` a lemma speaks of the runs from the starts, but `leads to` resets the counters on the way.
    let trusts_lemmas = ground.starts.is_none() || task.fairness.bound().is_none();
    let (safety_lemmas, liveness_lemmas) = if trusts_lemmas { having(Standing::Holds) } else { Default::default() };
    let mut conclusions = vec![None; statuses.len()];
    if safety.is_empty() && liveness.is_empty() {
        return Ok(conclusions);
    }

    let budget = budget.minus(ground.bytes_in_use());
    let held = AtomicU64::new(0);
    let meter = Meter::new(&budget, &held, effort.min(MOST_EFFORT));
    meter.spend(ground.terms.count() * NANOSECONDS_FOR_A_TERM)?;
    let starts = ground.starts.map_or(Vec::new(), |starts| conjuncts(&ground.terms, starts.holds));
    let mut roots = starts.clone();
    for &property in [&safety, &liveness, &safety_lemmas, &liveness_lemmas].into_iter().flatten() {
        roots.extend(ground.properties[property].cases.iter().flat_map(|case| observed(&ground.terms, case.form)));
    }
    if !liveness.is_empty() {
        roots.extend(hints(ground));
    }
    let quotient = stabcheck_search::quotient(instance, ground, &roots, LARGEST_TABLE, &budget)?;
    let coordinates = Coordinates::new(instance, &quotient, task.scheduler);
    let mut slicer = Slicer::new(Sets::new(&coordinates, &meter)?, ground, *task, cache, &meter)?;
    let mut knowledge = Knowledge::new(&mut slicer, ground, &starts, &safety_lemmas)?;

    let undecided = |limit| Conclusion { finding: Finding::Undecided(limit), outline: None };
    for property in safety {
        conclusions[property] = Some(match safety::holds(&mut slicer, ground, property, &knowledge.facts.sets) {
            Ok(true) => Conclusion { finding: Finding::Holds, outline: None },
            Ok(false) => undecided(StairsLimit::MayBreak.into()),
            Err(limit) => undecided(limit),
        });
    }
    if !liveness.is_empty() {
        let searcher = Searcher { ground, task: *task, meter: &meter, budget: &budget };
        let holds = |property: &usize| conclusions[*property].as_ref().is_some_and(|it| it.finding == Finding::Holds);
        let proved = Vec::from_iter((0..conclusions.len()).filter(holds));
        let decided = knowledge
            .learn_safety(&mut slicer.sets, &proved)
            .and_then(|()| liveness::decide(&mut slicer, &searcher, knowledge, &liveness, &liveness_lemmas));
        for &property in &liveness {
            conclusions[property] =
                Some(decided.as_ref().map_or_else(|limit| undecided(limit.clone()), |all| all[&property].clone()));
        }
    }
    for conclusion in conclusions.iter_mut().flatten() {
        if effort >= MOST_EFFORT && conclusion.finding == Finding::Undecided(Reason::OutOfEffort.into()) {
            conclusion.finding = Finding::Undecided(StairsLimit::TooLarge.into());
        }
    }
    Ok(conclusions)
}
