//! A reduced system must agree with the plain one in every configuration, and be as small as expected.

use dashu_int::UBig;
use hashbrown::HashMap;
use stabcheck_ground::{Binary, Op, Term};
use stabcheck_lang::Scheduler;

use super::{Observation, Reducer};
use crate::system::eval::Evaluator;
use crate::system::radix::Radix;
use crate::system::{Node, System};
use crate::testing::{on_ring, problem};

/// The values of the root and of the conditions, and each outcome's successor and receipts.
type Behaviour = (Vec<i64>, Vec<(Vec<u64>, Vec<i64>)>);

fn behaviour(system: &System, root: Term) -> impl FnMut(&[u64]) -> Behaviour {
    let mut seen = vec![root];
    seen.extend(system.nodes.iter().flat_map(Node::conditions));
    let changes = system.outcomes().flat_map(|outcome| outcome.adds.iter().chain(&outcome.pops));
    let mut evaluator = Evaluator::new(system, &Vec::from_iter(changes.map(|change| change.1).chain(seen.clone())));
    move |state| {
        evaluator.run_on(|digit| state[digit]);
        let outcomes = system.outcomes().map(|outcome| {
            let mut after = state.to_vec();
            for &(digit, amount) in &outcome.adds {
                after[digit] = (after[digit] + evaluator.value(amount, 0) as u64) % system.sizes()[digit];
            }
            (after, outcome.pops.iter().map(|pop| evaluator.value(pop.1, 0)).collect())
        });
        (seen.iter().map(|&term| evaluator.value(term, 0)).collect(), outcomes.collect())
    }
}

/// Checks the reduction for `legitimate` in each configuration. Gives its number of states and its names.
fn reduced(nodes: usize, text: &str, adjust: impl Fn(&mut Observation)) -> (u128, String) {
    let instance = on_ring(nodes, text);
    let problem = problem(&instance, Scheduler::Central);
    let root = problem.ground.legitimate.unwrap().holds;
    let mut observation = Observation { roots: vec![root], steps: true, slice: true, quotient: true };
    adjust(&mut observation);
    let mut reducer = Reducer::default();
    let coordinates = reducer.coordinates(&problem.plain, &observation, &problem.budget).unwrap();
    let states = coordinates.states();
    let reduced = reducer.reduce(&problem.plain, coordinates, &observation);

    let mut plain = problem.plain.clone();
    plain.nodes.retain(|_| observation.steps);
    let mut in_plain = behaviour(&plain, root);
    let mut in_reduced = behaviour(&reduced.system, reduced.term(root));
    let all = Radix::new((0..plain.sizes().len()).collect(), plain.sizes());
    let mut fibres = HashMap::<_, u64>::new();
    for number in 0..all.count {
        let configuration: Vec<_> = (0..all.digits.len()).map(|place| all.value(place, number)).collect();
        let state = reduced.project(&configuration);
        let mut expected = in_plain(&configuration);
        expected.1.iter_mut().for_each(|outcome| outcome.0 = reduced.project(&outcome.0));
        assert_eq!(in_reduced(&state), expected, "in {configuration:?}");
        assert_eq!(reduced.project(&reduced.lift(&state)), state);
        *fibres.entry(state).or_default() += 1;
    }
    assert!(fibres.values().all(|&size| UBig::from(size) == reduced.multiplicity));
    assert_eq!([fibres.len() as u128, reduced.system.states()], [states; 2]);
    (states, reduced.reductions.join(", "))
}

fn clocks(modulus: u64, exception: &str) -> String {
    format!(
        "var x: 0..{modulus}-1
        rule tick when root and x == pred.x {{ x := if x == {modulus} - 1 then 0 else x + 1 }}
        rule copy when not root and x != pred.x {exception} {{ x := pred.x }}
        legitimate when count(p.enabled for p in nodes) == 1"
    )
}

#[test]
fn a_common_shift_of_any_modulus_is_taken_out() {
    for modulus in [2, 4, 5, 6] {
        assert_eq!(
            reduced(3, &clocks(modulus, ""), |_| {}),
            (u128::from(modulus).pow(2), "translation quotient".into())
        );
    }
}

#[test]
fn one_exception_among_many_values_keeps_the_shift() {
    // The probes miss it, so only the whole table shows it.
    assert_eq!(reduced(2, &clocks(17, "and (x != 3 or pred.x != 9)"), |_| {}), (289, String::new()));
    let text =
        "var x: 0..16\nlegitimate when any((p.x + p.pred.x * 2) mod 17 + p.x * p.pred.x div 256 == 1 for p in nodes)";
    assert_eq!(reduced(2, text, |_| {}).0, 289);
}

#[test]
fn shifts_with_other_factors_and_two_moduli_are_found() {
    let text = "var x: 0..4\nvar y: 0..2
        rule r when root and (x + 2 * pred.x) mod 5 == 1 { with 1/3 { x := (x + 3) mod 5 } }
        rule s when root and (y + pred.y) mod 3 == 0 { y := (y + 1) mod 3 }
        legitimate when terminal";
    assert_eq!(reduced(2, text, |_| {}), (15, "translation quotient".into()));
}

#[test]
fn a_term_of_two_forms_is_tabulated_over_both() {
    let text = "var x: 0..3\nvar y: 0..2
        rule r when root and (x - pred.x) mod 4 < (y - pred.y) mod 3 { x := (x + 1) mod 4 }
        legitimate when terminal";
    assert_eq!(reduced(2, text, |_| {}).0, 12);
}

#[test]
fn the_slice_follows_updates_only_where_there_are_steps() {
    let text = "var a: bool\nvar b: bool\nvar c: bool\nvar noise: 0..2
        rule r when true { a := a or b\n b := b or c\n noise := if a then 0 else max(noise, pred.noise) }
        legitimate when all(p.a for p in nodes)";
    assert_eq!(reduced(2, text, |_| {}), (64, "slicing".into()));
    assert_eq!(reduced(2, text, |observation| observation.quotient = false), (64, "slicing".into()));
    assert_eq!(reduced(2, text, |observation| observation.steps = false), (4, "slicing".into()));
    assert_eq!(reduced(2, text, |observation| (observation.slice, observation.quotient) = (false, false)).0, 576);
}

#[test]
fn channels_stay_as_they_are() {
    let text = "channel link: 0..1 capacity 1\nvar x: 0..1
        rule pass when len(ins[0].link) > 0 and len(outs[0].link) == 0 and x != pred.x {
            receive m from ins[0].link\nsend m to outs[0].link
        }
        legitimate when terminal";
    assert_eq!(reduced(2, text, |_| {}), (18, "translation quotient".into()));
}

#[test]
fn a_linear_term_needs_no_table_and_one_that_reads_a_step_stops_the_quotient() {
    let instance = on_ring(2, "var x: 0..3\nlegitimate when true");
    let mut problem = problem(&instance, Scheduler::Central);
    let terms = &mut problem.plain.terms;
    let [x, y] = [0, 1].map(|digit| terms.digit(digit));
    let next = terms.make(Op::Next(y));
    let [equal, equal_next] = [y, next].map(|other| terms.binary(Binary::Equal, x, other));
    let mut states = |root, largest_table| {
        problem.plain.tuning.quotient_table = largest_table;
        let observation = Observation { roots: vec![root], steps: false, slice: true, quotient: true };
        Reducer::default().coordinates(&problem.plain, &observation, &problem.budget).unwrap().states()
    };
    assert_eq!([states(equal, 16), states(equal, 15), states(equal_next, 16)], [4, 4, 16]);
}
