//! Whether some run ends before it reaches its target.

use stabcheck_ground::Term;
use stabcheck_sat::ic3::Lemma;
use stabcheck_sat::meter::Limited;
use stabcheck_sat::system::System;
use stabcheck_sat::terms::conjuncts;
use stabcheck_sat::{Bad, Reachability};
use stabcheck_verdict::{Counterexample, Ending, Method, ProofLimit, Run};

use crate::claim::{Conclusion, Target};
use crate::lasso::{Lasso, LassoGoal};
use crate::safety::{Reached, Safety};
use crate::stuck::Hazard;

/// What is left to do about a case once the solver has had it.
pub enum Remaining {
    Nothing(Conclusion),
    Livelocks(Pending),
}

/// A target whose livelocks are yet to be ruled out.
pub struct Pending {
    pub goal: LassoGoal,
    /// These too hold in a run that misses the target.
    pub lemmas: Vec<Lemma>,
    /// Why a deadlock is not ruled out either, if it is not.
    pub doubt: Option<ProofLimit>,
}

pub fn decide(safety: &mut Safety<'_>, target: Target) -> Limited<Remaining> {
    let system = safety.system;
    let terms = &system.ground.terms;
    let mut region = conjuncts(terms, target.missed);
    // Of a run that misses the target, this holds at first.
    let first = target.premise.or(system.ground.starts.map(|starts| starts.holds));
    if let Some(first) = first {
        if safety.example(&[first, target.missed])?.is_none() {
            return Ok(Remaining::Nothing(Conclusion::Holds(Method::Sat)));
        }
        region.extend(safety.preserved(conjuncts(terms, first), &[target.missed])?);
    }
    let terminal = safety.example(&[&region[..], &[system.terminal]].concat())?;
    region.extend(&safety.invariant.predicates);
    region.sort_unstable();
    region.dedup();
    let mut pending = Pending { goal: LassoGoal { premise: target.premise, region }, lemmas: Vec::new(), doubt: None };

    let (reached, premise) = match (terminal, first) {
        (None, _) => return Ok(Remaining::Livelocks(pending)),
        (Some(digits), None) => (Reached::By(Run { start: system.configuration(&digits), steps: Vec::new() }), 0),
        (Some(_), Some(first)) => trace_back(safety, target, first)?,
    };
    let violated = |counterexample| Ok(Remaining::Nothing(Conclusion::Violated(Method::Sat, counterexample)));
    match reached {
        Reached::Never(lemmas) => pending.lemmas = lemmas,
        Reached::By(run) => {
            return violated(Counterexample { binding: Vec::new(), run, premise, ending: Ending::Deadlock });
        }
        // IC3's run was of no use, and another may be.
        Reached::Unknown(why @ (ProofLimit::DeadlockAfterPremise | ProofLimit::UnfairRun(_))) => {
            let found = Lasso::new(system, &pending.goal, safety.hunt).and_then(|mut lasso| lasso.deadlock());
            if let Ok(Some(counterexample)) = found {
                return violated(counterexample);
            }
            safety.hunt.check_cancelled()?;
            pending.doubt = Some(why);
        }
        Reached::Unknown(why) => pending.doubt = Some(why),
    }
    Ok(Remaining::Livelocks(pending))
}

/// Whether a run that counts comes to a deadlock, and after how many of its steps the premise holds.
fn trace_back(safety: &mut Safety<'_>, target: Target, first: Term) -> Limited<(Reached, usize)> {
    let system = safety.system;
    let bad = Bad::Configuration(target.deadlock);
    let from_first = Reachability { from: &[first], during: &[target.missed], bad };
    let (Some(premise), Some(_)) = (target.premise, system.ground.starts) else {
        return Ok((safety.answer(from_first, Hazard::Deadlock)?, 0));
    };
    // The run must come from a start to the premise, and then miss the target. It is enough to rule out either part.
    let run = match safety.reached(bad, Hazard::Deadlock)? {
        Reached::By(run) => run,
        reached @ (Reached::Never(_) | Reached::Unknown(_)) => return Ok((reached, 0)),
    };
    if let Some(steps) = steps_to_premise(system, &run, premise, target.missed) {
        return Ok((Reached::By(run), steps));
    }
    let from = [&[first], &safety.invariant.predicates[..]].concat();
    Ok(match safety.answer(Reachability { from: &from, ..from_first }, Hazard::Deadlock)? {
        never @ Reached::Never(_) => (never, 0),
        Reached::By(_) | Reached::Unknown(_) => (Reached::Unknown(ProofLimit::DeadlockAfterPremise), 0),
    })
}

/// The last time in a run at which the premise holds, if the target is missed from then on.
fn steps_to_premise(system: &System<'_>, run: &Run, premise: Term, missed: Term) -> Option<usize> {
    let order = system.ground.terms.below(&[premise, missed], |_| true);
    for time in (0..=run.steps.len()).rev() {
        let values = system.values(&order, &system.digits(run.after(time)));
        if !values.holds(missed) {
            return None;
        } else if values.holds(premise) {
            return Some(time);
        }
    }
    None
}
