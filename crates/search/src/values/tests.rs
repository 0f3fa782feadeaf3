//! The solvers on processes that are small enough to solve by hand.

use dashu_ratio::RBig;
use stabcheck_ground::Extended;
use stabcheck_lang::Fairness;
use stabcheck_verdict::Budget;

use super::circuit::{Circuit, GOAL, WeightedSum};
use super::{Accuracy, CostMdp, INFINITE, Values, chance, enclose, expected, longest};
use crate::mdp::Mdp;
use crate::tuning::{FastPath, Tuning};

fn budget() -> Budget {
    Budget::with_memory(1 << 24)
}

/// Each step costs the number of its node.
fn with_costs(states: &[&str], fairness: Fairness) -> CostMdp {
    let mdp = Mdp::written(states);
    let costs =
        (0..mdp.graph.step_count()).flat_map(|step| vec![mdp.action(step).node as u8; mdp.graph.edges(step).len()]);
    CostMdp { costs: costs.collect(), mdp, fairness, is_time: true, always_arrives: false }
}

fn number(text: &str) -> Extended {
    if text == "infinite" { Extended::Infinite } else { Extended::Finite(text.parse().unwrap()) }
}

/// Fractions must be the truth, and intervals must be narrow and contain it.
fn assert_solves(truth: &[&str], solve: impl Fn(Accuracy) -> Values) {
    for accuracy in [Accuracy::Near(1e-9), Accuracy::Finer(1e-9), Accuracy::Exact] {
        let values = solve(accuracy);
        for (state, truth) in truth.iter().map(|text| number(text)).enumerate() {
            let (low, high) = values.range(state);
            assert!(low <= truth && truth <= high, "state {state}: {low:?} to {high:?}");
            match (low, high) {
                (Extended::Finite(low), Extended::Finite(high)) if accuracy != Accuracy::Exact => {
                    assert!((high - &low) * RBig::from(1_000_000_000) <= low, "state {state} is imprecise");
                }
                (low, high) => assert_eq!(low, high, "state {state}"),
            }
        }
    }
}

fn assert_expected(states: &[&str], fairness: Fairness, truth: &[&str]) {
    for tuning in [Tuning::default(), Tuning::shrunk(0)] {
        assert_solves(truth, |accuracy| {
            expected::total(with_costs(states, fairness), states.len(), accuracy, &tuning, &budget()).unwrap()
        });
    }
}

/// From state 1 the scheduler can pay 2 to finish, or pay 1 and toss a coin that may send it round again.
const GAMBLE: [&str; 3] = ["goal", "2: 1 0 | 1: 1/3 0, 2/3 2", "1: 1 1"];

#[test]
fn the_worst_scheduler_gambles_and_a_random_one_sometimes_does() {
    assert_expected(&GAMBLE, Fairness::Unfair, &["0", "5", "6"]);
    assert_expected(&GAMBLE, Fairness::Random, &["0", "11/4", "15/4"]);
}

#[test]
fn steps_that_cost_nothing_keep_their_bounds() {
    assert_expected(
        &["goal", "0: 1/2 2, 1/2 0", "0: 1/2 1, 1/2 3", "3: 1 1"],
        Fairness::Unfair,
        &["0", "3/2", "3", "9/2"],
    );
}

#[test]
fn a_loop_is_free_only_if_it_costs_nothing_and_fairness_ends_it() {
    let states = ["goal", "0: 1 1 | 1: 1/2 0, 1/2 1", "2: 1 2 | 1: 1 0"];
    assert_expected(&states, Fairness::Unfair, &["0", "infinite", "infinite"]);
    assert_expected(&states, Fairness::Weak, &["0", "2", "infinite"]);
}

#[test]
fn a_value_past_what_floats_can_prove_has_no_false_upper_end() {
    let states = ["goal", "1: 1/1000000000000000000 0, 999999999999999999/1000000000000000000 2", "1: 1 1"];
    let solve = |accuracy| {
        expected::total(with_costs(&states, Fairness::Unfair), 3, accuracy, &Tuning::default(), &budget())
            .unwrap()
            .range(1)
    };
    let truth = number("1999999999999999999");
    let (low, high) = solve(Accuracy::Near(1e-6));
    assert!(low <= truth && truth <= high);
    assert_eq!(solve(Accuracy::Finer(1e-6)), (truth.clone(), truth));
}

#[test]
fn batches_give_the_same_bounds_on_any_number_of_threads() {
    // A fair walk that ends at 0 and is turned back at 20 takes k * (40 - k) steps from k. With three outcomes
    // a row is no longer narrow.
    for toss in ["1/2 down, 1/2 up", "1/2 down, 1/4 up, 1/4 up"] {
        let mut states = vec!["goal".to_owned()];
        let inner =
            |k: usize| format!("1: {toss}").replace("down", &(k - 1).to_string()).replace("up", &(k + 1).to_string());
        states.extend((1..20).map(inner));
        states.push("1: 1 19".to_owned());
        let states: Vec<_> = states.iter().map(String::as_str).collect();
        let mut tuning = Tuning::shrunk(0);
        tuning.iterations = 10_000;
        let [alone, shared] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let process = with_costs(&states, Fairness::Unfair);
            let values = pool.install(|| expected::total(process, 21, Accuracy::Near(1e-9), &tuning, &budget()));
            let values = values.unwrap();
            Vec::from_iter((0..=20).map(|k| values.range(k)))
        });
        assert_eq!(tuning.taken(), [FastPath::BatchedSweeps]);
        assert_eq!(alone, shared);
        for (k, (low, high)) in alone.into_iter().enumerate() {
            let truth = number(&(k * (40 - k)).to_string());
            assert!(low <= truth && truth <= high && high < number(&(k * (40 - k) + 1).to_string()), "from {k}");
        }
    }
}

#[test]
fn a_chance_is_the_least_within_its_steps() {
    let within = |fairness, steps| {
        move |accuracy| chance::within(&Mdp::written(&GAMBLE), fairness, steps, accuracy, &budget()).unwrap()
    };
    assert_solves(&["1", "1/3", "0"], within(Fairness::Unfair, 1));
    assert_solves(&["1", "5/9", "1/3"], within(Fairness::Unfair, 3));
    assert_solves(&["1", "8/9", "2/3"], within(Fairness::Random, 3));
}

#[test]
fn the_longest_run_takes_the_dearest_way() {
    let process = with_costs(&["goal", "1: 1 0 | 1: 1/2 0, 1/2 2", "3: 1 0", "1: 1/2 3, 1/2 0", ""], Fairness::Unfair);
    let costs = longest::costs(&process, None, &budget()).unwrap();
    assert_eq!(costs, [0, 4, 3, INFINITE, INFINITE]);
    assert_eq!(longest::run(&process, &costs, 1), Some(vec![(1, 2), (2, 0)]));
}

#[test]
fn a_circuit_of_one_coin_takes_three_tosses() {
    let gates = vec![WeightedSum { inputs: [GOAL, 1], weights: 0 }];
    let circuit = Circuit { steps: vec![(1.0, 2)], gates, weights: vec![[1.0 / 3.0, 2.0 / 3.0]], depth: 1 };
    let (low, high) = circuit.bounds(1, 1e-9, &Tuning::default(), &budget()).unwrap().unwrap()[0];
    assert!(low < 3.0 && 3.0 < high && high - low < 3e-9);
}

#[test]
fn fractions_past_either_end_of_the_floats_are_still_enclosed() {
    let huge = RBig::from(2).pow(2000);
    assert_eq!(enclose(&huge), (f64::MAX, f64::INFINITY));
    assert_eq!(enclose(&(RBig::ONE / huge)), (0.0, 0f64.next_up()));
    assert_eq!(enclose(&RBig::from(3)), (3.0, 3.0));
}

#[test]
fn a_small_value_behind_a_free_step_is_as_precise_as_a_large_one() {
    assert_expected(&["goal", "0: 1/1000 2, 999/1000 0", "1: 1 0"], Fairness::Unfair, &["0", "1/1000", "1"]);
}
