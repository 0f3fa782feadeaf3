//! The properties that a bound decides.
//!
//! `converges to P` and `Q leads to P` hold if the wait for P has any bound. `always most(COST until P) <= B`, also
//! after `Q implies`, holds if the upper end is within B, and is violated by a run that costs more.

use stabcheck_ground::{Cost, Extended, Form, Goal, Ground, Op, Predicate, Quantity, Real, Term, Terms, Test};
use stabcheck_lang::model::Comparison;
use stabcheck_lang::{Fairness, Instance, Scheduler};
use stabcheck_proof::Cache;
use stabcheck_sat::system::System;
use stabcheck_sat::terms::need_search;
use stabcheck_verdict::{Budget, Counterexample, Ending, Finding, NoAnswer, Pick, PruningLimit, Task, Unit};

use crate::ends::{Aim, Ends};
use crate::measure::is_fair;
use crate::narrow::{Means, narrow};
use crate::wait::{Origin, Wait};

/// No bound beyond this is ever proved or passed, so a larger one is taken as this.
const LARGEST_BOUND: u64 = u32::MAX as u64;

/// One binding of a property, as a claim about a wait.
struct Claim {
    /// Those that hold where the wait begins. `None` if it begins only in the starts.
    premises: Option<Vec<Term>>,
    target: Term,
    unit: Unit,
    /// `None` if the wait need only end, with probability 1.
    bound: Option<u64>,
}

/// Whether [`decide`] can try the property at this position.
pub fn supports(ground: &Ground, property: usize) -> bool {
    claims(ground, property).is_some()
}

/// Decides the property at this position, or says why not. Each of its bindings may take so much effort.
///
/// It never finds that convergence is violated, which is left to the proof.
pub fn decide(
    instance: &Instance,
    ground: &Ground,
    task: &Task,
    property: usize,
    effort: u64,
    cache: &Cache,
    budget: &Budget,
) -> Result<Finding, NoAnswer> {
    let Some(claims) = claims(ground, property) else {
        return Ok(Finding::Undecided(PruningLimit::NeedsSearch.into()));
    };
    let mut finding = Finding::Holds;
    for (claim, case) in claims.iter().zip(&ground.properties[property].cases) {
        let mut system = System::new(instance, ground.clone(), *task);
        let origin = match &claim.premises {
            Some(premises) => Origin::Reachable(system.ground.terms.and(premises.iter().copied())),
            None => Origin::Starts,
        };
        let target = Predicate { holds: claim.target, fails: ground.properties[property].fails };
        let wait = Wait::new(system, origin, target, claim.unit)?;
        let mut ends = claim.ends(task);
        let open = narrow(&wait, &mut ends, Means { effort, cache, budget })?;
        if ends.upper().is_some_and(|upper| upper <= ends.aim.at_most) {
            continue;
        }
        match (open, ends.longest) {
            (None, Some(longest)) if claim.bound.is_some() => {
                let binding = case.binding.iter().map(|&(local, value)| Pick { local, value }).collect();
                let counterexample = Counterexample { binding, run: longest.run, premise: 0, ending: Ending::Overrun };
                return Ok(Finding::Violated { violations: None, counterexample: Some(Box::new(counterexample)) });
            }
            (open, _) => finding = Finding::Undecided(open.unwrap_or(PruningLimit::NoBound.into())),
        }
        // No later binding can make convergence hold, and none is found to violate it.
        if claim.bound.is_none() {
            break;
        }
    }
    Ok(finding)
}

impl Claim {
    fn ends(&self, task: &Task) -> Ends {
        let Some(bound) = self.bound else {
            return Ends::new(Aim { at_most: u64::MAX, at_least: u64::MAX }, is_fair(task));
        };
        // `most` counts every possible run, and a random scheduler may starve a node in one of probability 0.
        let is_random = task.fairness == Fairness::Random && task.scheduler != Scheduler::Synchronous;
        Ends::new(Aim { at_most: bound, at_least: bound + 1 }, is_fair(task) && !is_random)
    }
}

fn claims(ground: &Ground, property: usize) -> Option<Vec<Claim>> {
    let property = &ground.properties[property];
    let mut predicates = vec![property.fails];
    predicates.extend(ground.starts.iter().flat_map(|starts| [starts.holds, starts.fails]));
    let mut claims = Vec::new();
    for case in &property.cases {
        let claim = match case.form {
            Form::Converges(target) => Claim { premises: None, target, unit: Unit::Rounds, bound: None },
            Form::LeadsTo(premise, target) => {
                Claim { premises: Some(vec![premise]), target, unit: Unit::Rounds, bound: None }
            }
            Form::Always(predicate) => bound_claim(ground, predicate)?,
            Form::Step(_) | Form::EventuallyAlways(_) => return None,
        };
        predicates.push(claim.target);
        predicates.extend(claim.premises.iter().flatten());
        claims.push(claim);
    }
    let is_supported = !claims.is_empty() && property.step_fails == Term::FALSE && !need_search(ground, &predicates);
    is_supported.then_some(claims)
}

/// Reads `most(COST until P) <= B` or `Q implies` that, which terms write as `not (Q and not ...)`.
fn bound_claim(ground: &Ground, predicate: Term) -> Option<Claim> {
    let terms = &ground.terms;
    let Op::Not(negated) = terms.op(predicate) else { return comparison(ground, predicate, true) };
    let Op::And(parts) = terms.op(*negated) else { return comparison(ground, *negated, false) };
    let (compared, premises): (Vec<Term>, Vec<Term>) = parts.iter().partition(|&&part| need_search(ground, &[part]));
    let [compared] = compared[..] else { return None };
    let claim = match terms.op(compared) {
        Op::Not(inner) => comparison(ground, *inner, true)?,
        _ => comparison(ground, compared, false)?,
    };
    Some(Claim { premises: Some(premises), ..claim })
}

/// The claim that a term has this truth value, if that says that one `most` is at most a constant.
fn comparison(ground: &Ground, term: Term, truth: bool) -> Option<Claim> {
    let Op::Test(test) = ground.terms.op(term) else { return None };
    let Test::Compare(Comparison::Less | Comparison::LessOrEqual, left, right) = &**test else { return None };
    let &Real::Quantity(quantity) = (if truth { left } else { right }) else { return None };
    let Quantity::Most(cost, Goal::Configuration(target)) = ground.quantities[quantity] else { return None };
    let unit = match cost {
        Cost::Steps => Unit::Steps,
        Cost::Moves => Unit::Moves,
        Cost::Rounds => Unit::Rounds,
        Cost::Count(_) => return None,
    };
    let bound = largest_passing(&ground.terms, test, truth)?;
    Some(Claim { premises: Some(Vec::new()), target, unit, bound: Some(bound) })
}

/// The largest whole value of its quantity for which a comparison has this truth value, as 0 must and infinity must
/// not. `None` if it reads anything else.
fn largest_passing(terms: &Terms, test: &Test, truth: bool) -> Option<u64> {
    let mut is_constant = test.quantities().len() == 1;
    test.for_each_term(&mut |term| is_constant &= terms.value(term).is_some());
    let passes = |value: Extended| {
        test.decide(&|term| terms.bounds(term).low, &|_| (value.clone(), value.clone())) == Some(truth)
    };
    if !is_constant || !passes(Extended::Finite(0.into())) || passes(Extended::Infinite) {
        return None;
    }
    let mut largest = 0;
    for bit in (0..=LARGEST_BOUND.ilog2()).rev() {
        let larger: u64 = largest | 1 << bit;
        if passes(Extended::Finite(larger.into())) {
            largest = larger;
        }
    }
    Some(largest)
}
