//! The properties, taken apart into the terms that slices are cut for.

use stabcheck_ground::{Form, Goal, Ground, Op, Term, Terms};
use stabcheck_sat::terms::{conjuncts, need_search};

/// Whether a proof by stairs can take up the property at this position.
pub fn supports(ground: &Ground, property: usize) -> bool {
    let mut roots = Vec::from_iter(ground.starts.map(|starts| starts.holds));
    for case in &ground.properties[property].cases {
        roots.extend(predicates(case.form));
    }
    ground.nodes.len() <= u64::BITS as usize && !need_search(ground, &roots)
}

fn predicates(form: Form) -> Vec<Term> {
    match form {
        Form::Always(term) | Form::Step(term) | Form::Converges(term) => vec![term],
        Form::LeadsTo(premise, target) => vec![premise, target],
        Form::EventuallyAlways(goal) => vec![goal.term()],
    }
}

/// The conjuncts of `legitimate`, which may be stairs to any other target. Where they fail they still have a value,
/// so a slice that proves one proves a fact.
pub fn hints(ground: &Ground) -> Vec<Term> {
    let mut hints = ground.legitimate.map_or(Vec::new(), |legitimate| conjuncts(&ground.terms, legitimate.holds));
    hints.retain(|&hint| !need_search(ground, &[hint]));
    hints
}

pub fn is_safety(ground: &Ground, property: usize) -> bool {
    ground.properties[property].cases.iter().all(|case| matches!(case.form, Form::Always(_) | Form::Step(_)))
}

/// Every term of a case that a proof looks at, and that the quotient must therefore keep.
pub fn observed(terms: &Terms, form: Form) -> Vec<Term> {
    let mut observed = predicates(form);
    for predicate in predicates(form) {
        observed.extend(conjuncts(terms, predicate));
    }
    if let Form::Step(demand) | Form::EventuallyAlways(Goal::Step(demand)) = form {
        observed.extend(breaking(terms, demand));
        observed.extend(closed_predicate(terms, demand));
    }
    observed
}

/// The terms that all hold just where a demand is broken, if it is a disjunction such as `P implies Q`.
fn breaking(terms: &Terms, demand: Term) -> Vec<Term> {
    match *terms.op(demand) {
        Op::Not(broken) => conjuncts(terms, broken),
        _ => Vec::new(),
    }
}

fn is_of_steps(terms: &Terms, term: Term) -> bool {
    terms.below(&[term], |_| true).into_iter().any(|part| matches!(terms.op(part), Op::Next(_) | Op::Moved(..)))
}

/// What is true before each step that breaks a demand.
pub fn premises(terms: &Terms, demand: Term) -> Vec<Term> {
    let mut premises = breaking(terms, demand);
    premises.retain(|&part| !is_of_steps(terms, part));
    premises
}

/// With the [`premises`], these hold on just the steps that break a demand. `None` if it has no premises.
pub fn rest_of_breach(terms: &Terms, demand: Term) -> Option<Vec<Term>> {
    let mut rest = breaking(terms, demand);
    let parts = rest.len();
    rest.retain(|&part| is_of_steps(terms, part));
    (rest.len() < parts).then_some(rest)
}

/// P, if the demand is `P implies next(P)`, or stronger for lack of some conjuncts of the premise.
pub fn closed_predicate(terms: &Terms, demand: Term) -> Option<Term> {
    let [leaving] = rest_of_breach(terms, demand)?[..] else { return None };
    let &Op::Not(staying) = terms.op(leaving) else { return None };
    let &Op::Next(predicate) = terms.op(staying) else { return None };
    let parts = conjuncts(terms, predicate);
    premises(terms, demand).iter().all(|premise| parts.contains(premise)).then_some(predicate)
}
