//! Seeded random protocols, under every scheduler and fairness.

use std::ops::Range;

use rayon::prelude::*;
use stabcheck_generate::{Case, case_within, data_case, faulty_case};
use stabcheck_lang::{Fairness, Instance, Scheduler};
use stabcheck_proof::Cache;
use stabcheck_verdict::{Budget, Task};

use crate::compare::{Result, Tally, compare, within};
use crate::{instance, request, silent, task};

const FAIRNESS: [Fairness; 6] =
    [Fairness::Unfair, Fairness::Weak, Fairness::Bounded(1), Fairness::Random, Fairness::Strong, Fairness::Bounded(2)];

pub fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(text) = std::env::var("STABCHECK_SEEDS") else { return usual };
    let number = |text: &str| text.parse::<u64>().expect("a seed, or a range such as 0..100");
    text.split_once("..").map_or_else(|| number(&text)..number(&text) + 1, |(from, to)| number(from)..number(to))
}

/// Seven has no factor in common with 24, so the turns go through every pair.
pub fn scheduling(instance: &Instance, seed: u64, turn: u64) -> Task {
    let pair = ((seed + 7 * turn) % 24) as usize;
    let scheduler = if instance.protocol.has_shared_variable() { Scheduler::Central } else { Scheduler::ALL[pair % 4] };
    task(scheduler, FAIRNESS[pair / 4])
}

fn compare_with_reference(usual: Range<u64>, case: impl Fn(u64) -> Case + Sync) -> Tally {
    // One cache for all, so that a table shared between different programs would show.
    let cache = Cache::new(1 << 28);
    let of_seed = |seed| {
        let case = case(seed);
        let instance = case.instance();
        let task = scheduling(&instance, seed, 0);
        let expected = stabcheck_reference::check(&instance, &task, &Budget::with_memory(16 << 20));
        within(|| format!("{task:?}, {case}"), || compare(&instance, &task, &expected, &cache))
    };
    let tally = seeds(usual).into_par_iter().map(of_seed).reduce(Tally::default, Tally::join);
    println!("{tally:?}");
    tally
}

#[test]
fn protocols_under_stale_reads_and_other_faults_agree_with_the_reference() {
    // Many of their properties are left to the search.
    let tally = compare_with_reference(0..120, |seed| faulty_case(seed, 300));
    for result in [Result::SafetyHolds, Result::SafetyViolated, Result::LivenessHolds, Result::Livelock] {
        tally.assert_share(result, 5);
    }
}

#[test]
fn protocols_with_collections_and_inputs_agree_with_the_reference() {
    let tally = compare_with_reference(0..60, |seed| data_case(seed, 300));
    tally.assert_share(Result::SafetyViolated, 50);
}

#[test]
fn protocols_of_every_construct_agree_with_the_reference() {
    let tally = compare_with_reference(0..240, |seed| case_within(seed, 1_000));
    tally.assert_share(Result::SafetyHolds, 85);
    tally.assert_share(Result::SafetyViolated, 90);
    tally.assert_share(Result::ModelFails, 90);
    tally.assert_share(Result::Deadlock, 90);
    tally.assert_share(Result::LivenessHolds, 60);
    tally.assert_share(Result::Livelock, 60);
}

#[test]
fn protocols_that_often_fall_silent_agree_with_both_searches() {
    let cache = Cache::new(1 << 28);
    let of_seed = |seed| {
        let (text, graph) = silent::protocol(seed);
        let instance = instance(&request(&text), graph).unwrap_or_else(|| panic!("seed {seed} is no model:\n{text}"));
        let of_turn = |turn| {
            let task = scheduling(&instance, seed, turn);
            let is_small = turn == 0 && instance.configurations() <= 300u16.into();
            let search = if is_small { stabcheck_reference::check } else { stabcheck_search::check };
            let expected = search(&instance, &task, &Budget::with_memory(16 << 20));
            let context = || format!("seed {seed}, {task:?}, on {graph}:\n{text}");
            within(context, || compare(&instance, &task, &expected, &cache))
        };
        (0..2).map(of_turn).fold(Tally::default(), Tally::join)
    };
    let tally = seeds(0..240).into_par_iter().map(of_seed).reduce(Tally::default, Tally::join);
    println!("{tally:?}");
    tally.assert_share(Result::SafetyHolds, 100);
    tally.assert_share(Result::Deadlock, 95);
    tally.assert_share(Result::LivenessHolds, 80);
    tally.assert_share(Result::Livelock, 70);
}
