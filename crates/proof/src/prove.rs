//! Takes an instance's properties through the solver and the pruning.

use std::sync::atomic::AtomicU64;

use stabcheck_ground::{Form, Ground, Term};
use stabcheck_lang::Instance;
use stabcheck_verdict::{
    Budget, Checked, Counterexample, Ending, Finding, Method, NoAnswer, Pick, Reason, ResourceLimit, Statistics, Task,
};

use crate::liveness::{self, Conclusion, Livelocks, Remaining};
use crate::pruning::{self, Cache, Idling};
use crate::safety::{Bad, Reached, Safety};
use stabcheck_sat::meter::{Limited, Meter};
use stabcheck_sat::system::System;
use stabcheck_sat::terms::need_search;

/// The most nodes in a proof. Its cost is polynomial, but not linear.
pub const MAX_NODES: usize = 1_000;
/// The work allowed for pruning again with the properties' own regions and the fairness.
const WORK_FOR_REGIONS: u64 = 60_000_000_000;

/// How much work a proof may do, in operations that are weighted to take about a nanosecond.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effort {
    /// For the solver's queries about single steps, and again for the pruning.
    pub proving: u64,
    /// For runs of several steps, which may be there to find or not.
    pub hunting: u64,
}

impl Effort {
    /// For when there is no other way to decide.
    pub const FULL: Self = Self { proving: u64::MAX, hunting: 5_000_000_000 };
}

/// One binding of a property, with its predicates negated.
enum Refutation {
    Safety(Bad),
    Liveness { premise: Option<Term>, missed: Term },
}

/// The position of a binding, and what is left to do about it.
type Case = (usize, Remaining);

/// What the solver must rule out for a property.
struct Obligations {
    failures: Vec<Bad>,
    cases: Vec<Refutation>,
}

/// Refuses an instance that is too large even to unroll for a proof.
pub fn admit(instance: &Instance) -> Limited<()> {
    if instance.network.nodes() > MAX_NODES {
        return Err(ResourceLimit::GaveUp(Reason::Other(format!(
            "a proof takes at most {MAX_NODES} nodes; try `simulate`"
        ))));
    }
    Ok(())
}

/// Decides the properties that it can, and says of the others why not. It counts nothing.
pub fn prove(
    instance: &Instance,
    ground: &Ground,
    task: &Task,
    effort: Effort,
    cache: &Cache,
    budget: &Budget,
) -> Result<Checked, NoAnswer> {
    admit(instance)?;
    if ground.starts.is_some_and(|starts| need_search(ground, &[starts.holds, starts.fails])) {
        return Err(needs_search().into());
    }
    let mut system = System::new(instance, ground.clone(), *task);
    let obligations: Vec<_> = (0..ground.properties.len()).map(|index| obligations(&mut system, index)).collect();
    if obligations.iter().all(Option::is_none) {
        return Err(needs_search().into());
    }
    let some_node_fails = system.ground.terms.or(ground.nodes.iter().map(|node| node.fails));
    let system = &system;

    let held = AtomicU64::new(0);
    let [solving, pruning] = [(); 2].map(|()| Meter::new(budget, &held, effort.proving));
    let hunt = Meter::new(budget, &held, effort.hunting);
    let mut safety = Safety::new(system, &solving, &hunt)?;
    if let Some(starts) = ground.starts {
        if let Some(digits) = safety.example(&[starts.fails])? {
            return Err(NoAnswer::ModelError(system.configuration(&digits)));
        }
        safety.example(&[starts.holds])?.ok_or(NoAnswer::NoStart)?;
        safety.invariant = safety.preserved(starts.holds, &[])?;
    }
    let invariant = safety.invariant.clone();

    let is_liveness = |case: &Refutation| matches!(case, Refutation::Liveness { .. });
    let has_liveness = obligations.iter().flatten().flat_map(|property| &property.cases).any(is_liveness);
    // Where no run can end, as in a token ring, pruning seldom helps. It is left for when nothing else does.
    if has_liveness && effort.proving < Effort::FULL.proving && safety.example(&[system.terminal])?.is_none() {
        return Err(ResourceLimit::GaveUp(Reason::OutOfEffort).into());
    }

    // The pruning starts on the other cores, and is called off if the solver leaves it nothing to do.
    let mut general = None;
    let remaining = rayon::in_place_scope(|scope| {
        if has_liveness {
            scope.spawn(|_| general = Some(pruning::prune(system, &invariant, Idling::Ignored, cache, &pruning)));
        }
        let remaining = solve(system, &mut safety, some_node_fails, &obligations, &hunt);
        let is_open = |(_, case): &Case| matches!(case, Remaining::Livelocks { .. });
        if !remaining.iter().flatten().flatten().any(is_open) {
            pruning.abandon();
        }
        remaining
    })?;
    drop(safety);

    let meter = pruning.part(WORK_FOR_REGIONS);
    let livelocks = |general| Livelocks { system, cache, invariant: &invariant, general, meter: &meter, hunt: &hunt };
    let livelocks = general.as_ref().map(livelocks);
    let conclude = |(index, cases)| conclude(system, livelocks.as_ref(), index, cases);
    let (findings, methods) = remaining.into_iter().enumerate().map(conclude).unzip();
    Ok(Checked { legitimate: None, findings, statistics: Statistics { methods, ..Statistics::default() } })
}

fn needs_search() -> ResourceLimit {
    ResourceLimit::GaveUp(Reason::Other(
        "a proof cannot compute `most`, `expected`, `chance`, `faults` or `stable`, and cannot decide `eventually \
         always`, or convergence with Byzantine nodes"
            .to_owned(),
    ))
}

/// `None` if the property needs a search.
fn obligations(system: &mut System<'_>, index: usize) -> Option<Obligations> {
    let ground = &mut system.ground;
    let mut roots = Vec::new();
    let property = ground.properties[index].map(|term| {
        roots.push(term);
        term
    });
    let legitimate = ground.legitimate.filter(|_| system.instance.protocol.properties[index].of_legitimacy);
    let fails = ground.terms.or(legitimate.map(|legitimate| legitimate.fails).into_iter().chain([property.fails]));
    roots.push(fails);
    if need_search(ground, &roots) {
        return None;
    }
    let terms = &mut ground.terms;
    // The pruning takes every node to be owed fairness.
    let has_byzantine = system.instance.protocol.byzantine.is_some();
    let refutation = |case: &stabcheck_ground::Case| match case.form {
        Form::Always(predicate) => Some(Refutation::Safety(Bad::Configuration(terms.not(predicate)))),
        Form::Step(predicate) => Some(Refutation::Safety(Bad::Step(terms.not(predicate)))),
        Form::EventuallyAlways(_) => None,
        Form::Converges(_) | Form::LeadsTo(..) if has_byzantine => None,
        Form::Converges(target) => Some(Refutation::Liveness { premise: None, missed: terms.not(target) }),
        Form::LeadsTo(premise, target) => {
            // Where every configuration is a start, `recurs` is `converges to`.
            let premise = Some(premise).filter(|&premise| premise != Term::TRUE || ground.starts.is_some());
            Some(Refutation::Liveness { premise, missed: terms.not(target) })
        }
    };
    let cases = property.cases.iter().map(refutation).collect::<Option<_>>()?;
    Some(Obligations { failures: vec![Bad::Configuration(fails), Bad::Step(property.step_fails)], cases })
}

/// For each property, what is left of each case, or only the first that is violated.
fn solve(
    system: &System<'_>,
    safety: &mut Safety<'_>,
    some_node_fails: Term,
    obligations: &[Option<Obligations>],
    hunt: &Meter<'_>,
) -> Result<Vec<Vec<Case>>, NoAnswer> {
    rule_out(safety, Bad::Configuration(some_node_fails))?;
    let undecided = |limit| Remaining::Nothing(Conclusion::Undecided(limit));
    let of_property = |property: &Option<Obligations>| {
        let property = property.as_ref().ok_or_else(needs_search)?;
        property.failures.iter().try_for_each(|&failure| rule_out(safety, failure))?;
        let mut remaining = Vec::new();
        for (position, case) in property.cases.iter().enumerate() {
            let left = refute(system, safety, case, hunt).unwrap_or_else(undecided);
            if matches!(left, Remaining::Nothing(Conclusion::Violated(..))) {
                return Ok(vec![(position, left)]);
            }
            remaining.push((position, left));
        }
        Ok(remaining)
    };
    // A limit leaves only its own property undecided.
    let unless_limited = |result| match result {
        Err(NoAnswer::ResourceLimit(limit)) => Ok(vec![(0, undecided(limit))]),
        result => result,
    };
    obligations.iter().map(of_property).map(unless_limited).collect()
}

fn rule_out(safety: &mut Safety<'_>, failure: Bad) -> Result<(), NoAnswer> {
    match (safety.reached(failure)?, failure) {
        (Reached::Never, _) => Ok(()),
        (Reached::By(run), Bad::Configuration(_)) => Err(NoAnswer::ModelError(run.end().clone())),
        (Reached::By(run), Bad::Step(_)) => Err(NoAnswer::ModelError(run.after(run.steps.len() - 1).clone())),
        (Reached::Unknown, _) => Err(unreachable_maybe("the model fails").into()),
    }
}

fn unreachable_maybe(what: &str) -> ResourceLimit {
    ResourceLimit::GaveUp(Reason::Other(format!(
        "the proof is stuck: {what} in some configuration, and no short run comes to it"
    )))
}

fn refute(system: &System<'_>, safety: &mut Safety<'_>, case: &Refutation, hunt: &Meter<'_>) -> Limited<Remaining> {
    let bad = match *case {
        Refutation::Safety(bad) => bad,
        Refutation::Liveness { premise, missed } => return liveness::deadlocks(system, safety, premise, missed, hunt),
    };
    let ending = match bad {
        Bad::Configuration(_) => Ending::Configuration,
        Bad::Step(_) => Ending::Step,
    };
    Ok(Remaining::Nothing(match safety.reached(bad)? {
        Reached::Never => Conclusion::Holds(Method::Sat),
        Reached::By(run) => {
            Conclusion::Violated(Method::Sat, Counterexample { binding: Vec::new(), run, premise: 0, ending })
        }
        Reached::Unknown => Conclusion::Undecided(unreachable_maybe("it is false")),
    }))
}

/// A property holds if each of its cases does, and is violated if one is.
fn conclude(
    system: &System<'_>,
    livelocks: Option<&Livelocks<'_>>,
    index: usize,
    cases: Vec<Case>,
) -> (Finding, Method) {
    let mut finding = Finding::Holds;
    let mut method = Method::Sat;
    for (position, remaining) in cases {
        let conclusion = match remaining {
            Remaining::Nothing(conclusion) => conclusion,
            Remaining::Livelocks { goal, may_deadlock } => {
                let livelocks = livelocks.expect("the pruning runs wherever a property is about livelocks");
                livelocks.decide(&goal, may_deadlock).unwrap_or_else(Conclusion::Undecided)
            }
        };
        match conclusion {
            Conclusion::Holds(by) => method = method.max(by),
            Conclusion::Undecided(limit) if finding == Finding::Holds => finding = Finding::Undecided(limit),
            Conclusion::Undecided(_) => {}
            Conclusion::Violated(by, counterexample) => {
                let case = &system.ground.properties[index].cases[position];
                let binding = case.binding.iter().map(|&(local, value)| Pick { local, value }).collect();
                let counterexample = Some(Box::new(Counterexample { binding, ..counterexample }));
                return (Finding::Violated { violations: None, counterexample }, by);
            }
        }
    }
    (finding, method)
}
