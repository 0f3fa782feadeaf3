//! IC3 by itself, against a plain list of what the reference interpreter can reach.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicU64;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use stabcheck_generate::{Case, case_within, data_case, faulty_case};
use stabcheck_ground::Term;
use stabcheck_lang::{Configuration, Fairness, Instance, Scheduler};
use stabcheck_reference::Interpreter;
use stabcheck_sat::ic3::{Answer, Invariant, is_proof, reach};
use stabcheck_sat::meter::Meter;
use stabcheck_sat::system::System;
use stabcheck_sat::terms::{need_search, of_moves};
use stabcheck_sat::walk::Walk;
use stabcheck_sat::{Bad, Reachability};
use stabcheck_verdict::Budget;

use crate::compare::within;
use crate::random::seeds;
use crate::{instance, request, task};

const MOST_REACHABLE: usize = 150;
const QUESTIONS_FOR_A_PROTOCOL: usize = 4;

#[derive(Debug, Default)]
struct Tally {
    reached: usize,
    /// Ruled out, by more than the negation of what was asked.
    needed_lemmas: usize,
}

/// `None` if the model fails, or if there are too many.
fn reachable(instance: &Instance, scheduler: Scheduler, start: &Configuration) -> Option<BTreeSet<Configuration>> {
    let interpreter = Interpreter::new(instance).under(scheduler);
    let mut reached = BTreeSet::from([start.clone()]);
    let mut open = vec![start.clone()];
    while let Some(configuration) = open.pop() {
        let choices = interpreter.choices(&configuration, scheduler, MOST_REACHABLE).ok()?;
        if choices.len() == MOST_REACHABLE || reached.len() > MOST_REACHABLE {
            return None;
        }
        for moves in choices {
            for outcome in interpreter.outcomes(&configuration, None, &moves, usize::MAX).ok()? {
                if reached.insert(outcome.configuration.clone()) {
                    open.push(outcome.configuration);
                }
            }
        }
    }
    Some(reached)
}

/// Holds where these slots have their digits.
fn has_digits(system: &mut System<'_>, digits: impl Iterator<Item = (usize, u64)>) -> Term {
    let terms = &mut system.ground.terms;
    let mut conditions = Vec::new();
    for (slot, digit) in digits {
        let value = terms.digit(slot);
        conditions.push(terms.equals(value, digit as i64));
    }
    terms.and(conditions)
}

fn holds(system: &System<'_>, predicate: Term, configuration: &[i64]) -> bool {
    let order = system.ground.terms.below(&[predicate], |_| true);
    system.values(&order, &system.digits(configuration)).holds(predicate)
}

/// From one random start, asks whether a few slots can have random values.
fn ask(case: &Case, tally: &mut Tally) -> Option<()> {
    let instance = case.instance();
    let is_shared = instance.protocol.has_shared_variable();
    let scheduler = if is_shared { Scheduler::Central } else { Scheduler::ALL[case.seed as usize % 4] };
    let ground = stabcheck_ground::unroll(&instance).unwrap();
    let sizes = ground.terms.sizes().to_vec();
    if sizes.is_empty() || need_search(&ground, &Vec::from_iter(ground.nodes.iter().flat_map(of_moves))) {
        return None;
    }
    let mut system = System::new(&instance, ground, task(scheduler, Fairness::Unfair));
    let mut random = ChaCha8Rng::seed_from_u64(case.seed);
    let digits: Vec<_> = sizes.iter().map(|size| random.next_u64() % size).collect();
    let start = system.configuration(&digits);
    let reachable = reachable(&instance, scheduler, &start)?;
    let from = [has_digits(&mut system, digits.into_iter().enumerate())];

    let budget = Budget::with_memory(1 << 30);
    let held = AtomicU64::new(0);
    let meter = Meter::new(&budget, &held, u64::MAX);
    for _ in 0..QUESTIONS_FOR_A_PROTOCOL {
        let slots = [(); 3].map(|()| random.next_u32() as usize % sizes.len());
        let wanted = BTreeSet::from(slots).into_iter().map(|slot| (slot, random.next_u64() % sizes[slot]));
        let bad = has_digits(&mut system, wanted);
        let question = Reachability { from: &from, during: &[], bad: Bad::Configuration(bad) };
        match reach(&system, question, &Invariant::default(), u64::MAX, &meter).unwrap() {
            Answer::Never(lemmas) => {
                let invariant: Vec<_> = lemmas.iter().map(|lemma| lemma.term(&mut system.ground.terms)).collect();
                let invariant = system.ground.terms.and(invariant);
                assert!(reachable.iter().all(|it| holds(&system, invariant, it) && !holds(&system, bad, it)));
                tally.needed_lemmas += usize::from(lemmas.len() > 1);
            }
            Answer::By { trace, .. } => {
                let mut walk = Walk::new(&system, trace.start);
                walk.take_all(&trace.steps).unwrap();
                assert!(walk.run.start == start && holds(&system, bad, walk.run.end()));
                stabcheck_reference::confirm_run(&instance, &system.task, &walk.run, &budget).unwrap();
                tally.reached += usize::from(!trace.steps.is_empty());
            }
            Answer::Open(_) => panic!("the work had no limit"),
        }
    }
    Some(())
}

#[test]
fn invariants_hold_and_runs_are_real_with_every_construct() {
    let mut tally = Tally::default();
    let seeds = seeds(0..60);
    for seed in seeds.clone() {
        for case in [case_within(seed, 5_000), faulty_case(seed, 2_000), data_case(seed, 2_000)] {
            let case = Case { from: None, ..case };
            if case.instance().protocol.starts.is_none() {
                within(|| case.to_string(), || ask(&case, &mut tally));
            }
        }
    }
    println!("{tally:?}");
    assert!(tally.reached >= seeds.clone().count() / 2 && tally.needed_lemmas >= seeds.count() / 2, "{tally:?}");
}

#[test]
fn an_invariant_is_refused_for_each_way_in_which_it_can_be_wrong() {
    let text = "protocol c on graphs\nvar x: 0..9\nrule r when x < 8 { x := x + 2 }";
    let instance = instance(&request(text), "path:2").unwrap();
    let ground = stabcheck_ground::unroll(&instance).unwrap();
    let mut system = System::new(&instance, ground, task(Scheduler::Distributed, Fairness::Unfair));
    let [zero, one, five, six] = [0, 1, 5, 6].map(|digit| has_digits(&mut system, [(0, digit)].into_iter()));
    let budget = Budget::with_memory(1 << 30);
    let held = AtomicU64::new(0);
    let meter = Meter::new(&budget, &held, u64::MAX);
    let nothing = Invariant::default();

    let question = Reachability { from: &[zero], during: &[], bad: Bad::Configuration(five) };
    let Ok(Answer::Never(lemmas)) = reach(&system, question, &nothing, u64::MAX, &meter) else { panic!("5 is odd") };
    let is_proof = |question, lemmas| is_proof(&system, question, &nothing, lemmas, &meter).unwrap();
    assert!(is_proof(question, &lemmas));
    let odd_start = [one];
    assert!(!is_proof(Reachability { from: &odd_start, ..question }, &lemmas), "it is false at the start");
    assert!(!is_proof(Reachability { bad: Bad::Configuration(six), ..question }, &lemmas), "it allows 6");
    // There is a lemma for each of 1, 3 and 5. Without one of the first two, a step breaks the next.
    assert_eq!(lemmas.len(), 3);
    assert!(lemmas.windows(2).all(|fewer| !is_proof(question, fewer)));
}
