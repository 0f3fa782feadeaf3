//! What must be ruled out for a property to hold.

use stabcheck_ground::{Form, Ground, Term};
use stabcheck_lang::{Configuration, Instance};
use stabcheck_sat::Bad;
use stabcheck_sat::system::System;
use stabcheck_sat::terms::{conjuncts, need_search};
use stabcheck_verdict::{Counterexample, Ending, Method, Pick, ResourceLimit, Run};

/// A property, with its predicates negated.
pub struct Claim {
    /// Its position in the protocol.
    pub property: usize,
    /// Where evaluating it fails.
    pub failures: [Bad; 2],
    /// One for each binding of its `for`.
    pub cases: Vec<Obligation>,
}

#[derive(Clone, Copy)]
pub enum Obligation {
    Safety(Bad),
    Liveness(Target),
}

/// Something that runs must reach.
#[derive(Clone, Copy)]
pub struct Target {
    /// They must reach it from where this holds, or from the starts if there is no premise.
    pub premise: Option<Term>,
    /// Holds where the target does not.
    pub missed: Term,
    /// Holds where it is missed and no node is enabled.
    pub deadlock: Term,
}

/// What is known about one case.
pub enum Conclusion {
    Holds(Method),
    /// It has no binding yet.
    Violated(Method, Counterexample),
    Undecided(ResourceLimit),
}

/// Whether the property at this position is of a kind that a proof can decide.
pub fn supports(instance: &Instance, ground: &Ground, property: usize) -> bool {
    let mut roots = Vec::new();
    ground.properties[property].map(|term| {
        roots.push(term);
        term
    });
    roots.extend(ground.starts.iter().flat_map(|starts| [starts.holds, starts.fails]));
    roots.extend(legitimate_fails(instance, ground, property));
    let is_supported = |form: Form| match form {
        Form::Always(_) | Form::Step(_) => true,
        // The pruning takes every node to be owed fairness.
        Form::Converges(_) | Form::LeadsTo(..) => instance.protocol.byzantine.is_none(),
        Form::EventuallyAlways(_) => false,
    };
    ground.properties[property].cases.iter().all(|case| is_supported(case.form)) && !need_search(ground, &roots)
}

fn legitimate_fails(instance: &Instance, ground: &Ground, property: usize) -> Option<Term> {
    let is_about_it = instance.protocol.properties[property].of_legitimacy;
    ground.legitimate.filter(|_| is_about_it).map(|legitimate| legitimate.fails)
}

/// The configurations and the steps in which evaluating a property fails.
pub fn failures(system: &mut System<'_>, property: usize) -> [Bad; 2] {
    let legitimate_fails = legitimate_fails(system.instance, &system.ground, property);
    let Ground { terms, properties, .. } = &mut system.ground;
    let fails = terms.or(legitimate_fails.into_iter().chain([properties[property].fails]));
    [Bad::Configuration(fails), Bad::Step(properties[property].step_fails)]
}

/// Holds where some node's rules fail.
pub fn some_node_fails(ground: &mut Ground) -> Bad {
    Bad::Configuration(ground.terms.or(ground.nodes.iter().map(|node| node.fails)))
}

/// The conjuncts of what a property says of every reachable configuration, if it is an `always`.
pub fn stated_invariants(ground: &Ground, property: usize) -> Vec<Term> {
    let mut invariants = Vec::new();
    for case in &ground.properties[property].cases {
        if let Form::Always(predicate) = case.form {
            invariants.extend(conjuncts(&ground.terms, predicate));
        }
    }
    invariants
}

impl Claim {
    /// Adds the negations to the system's terms. `None` unless a proof [`supports`] the property.
    pub fn new(system: &mut System<'_>, property: usize) -> Option<Self> {
        if !supports(system.instance, &system.ground, property) {
            return None;
        }
        let failures = failures(system, property);
        let Ground { terms, properties, starts, .. } = &mut system.ground;
        let mut cases = Vec::new();
        for case in &properties[property].cases {
            let (premise, target) = match case.form {
                Form::Always(predicate) => {
                    cases.push(Obligation::Safety(Bad::Configuration(terms.not(predicate))));
                    continue;
                }
                Form::Step(predicate) => {
                    cases.push(Obligation::Safety(Bad::Step(terms.not(predicate))));
                    continue;
                }
                Form::Converges(target) => (None, target),
                // Where every configuration is a start, `recurs` is `converges to`.
                Form::LeadsTo(Term::TRUE, target) if starts.is_none() => (None, target),
                Form::LeadsTo(premise, target) => (Some(premise), target),
                Form::EventuallyAlways(_) => return None,
            };
            let missed = terms.not(target);
            let deadlock = terms.and([missed, system.terminal]);
            cases.push(Obligation::Liveness(Target { premise, missed, deadlock }));
        }
        Some(Self { property, failures, cases })
    }

    pub fn is_about_liveness(&self) -> bool {
        self.cases.iter().any(|case| matches!(case, Obligation::Liveness(_)))
    }

    /// The counterexample with the binding of the case at this position.
    pub fn bind(&self, ground: &Ground, case: usize, counterexample: Counterexample) -> Counterexample {
        let binding = &ground.properties[self.property].cases[case].binding;
        let binding = binding.iter().map(|&(local, value)| Pick { local, value }).collect();
        Counterexample { binding, ..counterexample }
    }
}

/// A run in which the bad thing happens last, as a counterexample.
pub fn violation(run: Run, bad: Bad) -> Counterexample {
    let ending = match bad {
        Bad::Configuration(_) => Ending::Configuration,
        Bad::Step(_) => Ending::Step,
    };
    Counterexample { binding: Vec::new(), run, premise: 0, ending }
}

/// The configuration in which the model fails, given a run in which that failure happens last.
pub fn failing(run: &Run, failure: Bad) -> Configuration {
    run.after(run.steps.len() - failure.steps_until(0)).clone()
}
