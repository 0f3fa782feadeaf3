//! Seeded random protocols and some real ones, under every scheduler and fairness.

use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use stabcheck_bounds::TimeQuery;
use stabcheck_generate::{Case, case_within, faulty_case};
use stabcheck_lang::{Fairness, Instance, Scheduler};
use stabcheck_proof::Cache;
use stabcheck_verdict::interval::Interval;
use stabcheck_verdict::{Budget, Finding, Measurement, NoAnswer, Task, Unit, Value};

use crate::{budget, instance, measure, model, settling, task};

const FAIRNESS: [Fairness; 6] =
    [Fairness::Unfair, Fairness::Weak, Fairness::Bounded(1), Fairness::Random, Fairness::Strong, Fairness::Bounded(2)];
const EFFORT: u64 = 100_000_000;
/// Where there is no bound, any effort is used up in looking for ever longer runs.
const EFFORT_IN_VAIN: u64 = 3_000_000;

/// How a question was answered, where the reference checker has an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Outcome {
    Exact,
    Loose,
    Holds,
    Violated,
    /// It holds, but was left undecided.
    Missed,
    /// Only soundness is asked for, as where the time is a mean or infinite.
    Other,
}

fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(text) = std::env::var("STABCHECK_SEEDS") else { return usual };
    let number = |text: &str| text.parse::<u64>().expect("a seed, or a range such as 0..100");
    text.split_once("..").map_or_else(|| number(&text)..number(&text) + 1, |(from, to)| number(from)..number(to))
}

/// Consecutive seeds go through every pair of a scheduler and a fairness.
fn scheduling(instance: &Instance, seed: u64) -> Task {
    let schedulers = Scheduler::ALL.len();
    let scheduler = Scheduler::ALL[seed as usize % schedulers];
    let fairness = FAIRNESS[seed as usize / schedulers % FAIRNESS.len()];
    task(if instance.protocol.has_shared_variable() { Scheduler::Central } else { scheduler }, fairness)
}

fn reference_budget() -> Budget {
    Budget::with_memory(8 << 20)
}

fn count(outcomes: &[Outcome], wanted: Outcome) -> usize {
    outcomes.iter().filter(|&&outcome| outcome == wanted).count()
}

fn assert_share(outcomes: &[Outcome], good: Outcome, bad: Outcome, percent: usize) {
    let good_ones = count(outcomes, good);
    let bad_ones = count(outcomes, bad);
    println!("{good_ones} {good:?} and {bad_ones} {bad:?}, of {}", outcomes.len());
    assert!(good_ones > 0 && 100 * good_ones >= percent * (good_ones + bad_ones));
}

fn contains(interval: &Interval, time: &Value) -> bool {
    let (low, high) = match time {
        Value::Infinite => return interval.upper.is_none(),
        Value::Exact(time) => (time.to_f64().value(), time.to_f64().value()),
        Value::Between(low, high) => (*low, *high),
    };
    !interval.deadlocks && interval.lower as f64 <= high && interval.upper.is_none_or(|upper| low <= upper as f64)
}

/// Panics unless the reference checker's time is in the interval.
fn compare_times(instance: &Instance, task: &Task, unit: Unit, known: u64, context: &dyn Display) -> Outcome {
    let measurement = Measurement { unit, precision: 1e-3, exact: false };
    let expected = stabcheck_reference::measure(instance, task, &measurement, &reference_budget());
    if matches!(expected, Err(NoAnswer::ResourceLimit(_))) {
        return Outcome::Other;
    }
    let mut options = TimeQuery { unit, known, converges: false, effort: EFFORT };
    if expected.as_ref().is_ok_and(|expected| expected.worst == Value::Infinite) {
        // With any bound good enough, all the effort goes to the proofs.
        let proved = measure(instance, task, &TimeQuery { known: u64::MAX, ..options });
        assert!(!proved.is_ok_and(|interval| interval.upper.is_some()), "for {unit:?}, {task:?}, {context}");
        options.effort = EFFORT_IN_VAIN;
    }
    let found = measure(instance, task, &options);
    let (interval, expected) = match (found, expected) {
        (Ok(interval), Ok(expected)) => (interval, expected),
        (Err(NoAnswer::ResourceLimit(_)), _)
        | (Err(NoAnswer::NoStart), Err(NoAnswer::NoStart))
        | (Err(NoAnswer::ModelError(_)), Err(NoAnswer::ModelError(_))) => return Outcome::Other,
        (found, expected) => panic!("{found:?} against {expected:?}, for {unit:?}, {task:?}, {context}"),
    };
    let time = &expected.worst;
    assert!(contains(&interval, time), "{time:?} is outside {interval:?}, for {unit:?}, {task:?}, {context}");
    let is_close = interval.is_exact() || interval.upper.is_some_and(|upper| upper <= known);
    assert_eq!(interval.open.is_none(), is_close, "{interval:?}, for {unit:?}, {task:?}, {context}");
    let is_longest_run = expected.longest_run.as_ref().is_some_and(|run| !run.steps.is_empty());
    match is_close {
        _ if !is_longest_run => Outcome::Other,
        true => Outcome::Exact,
        false => Outcome::Loose,
    }
}

/// Panics if the verdict on one property contradicts the reference checker's.
fn compare_verdict(instance: &Instance, task: &Task, property: usize, context: &dyn Display) -> Option<Outcome> {
    // A failure of the model counts only in a property that is checked.
    let mut instance = instance.clone();
    let properties = &mut Arc::make_mut(&mut instance.protocol).properties;
    *properties = vec![properties.swap_remove(property)];
    let ground = stabcheck_ground::unroll(&instance).unwrap();
    if !stabcheck_bounds::supports(&ground, 0) {
        return None;
    }
    let expected = stabcheck_reference::check(&instance, task, &reference_budget());
    let expected = expected.map(|mut checked| checked.findings.remove(0));
    let effort = if expected == Ok(Finding::Holds) { EFFORT } else { EFFORT / 4 };
    let found = stabcheck_bounds::decide(&instance, &ground, task, 0, effort, &Cache::new(1 << 20), &budget());
    Some(match (found, expected) {
        (_, Ok(Finding::Undecided(_)) | Err(NoAnswer::ResourceLimit(_)))
        | (Err(NoAnswer::NoStart), Err(NoAnswer::NoStart))
        | (Err(NoAnswer::ModelError(_)), Err(NoAnswer::ModelError(_))) => return None,
        (Ok(Finding::Holds), Ok(Finding::Holds)) => Outcome::Holds,
        (Ok(Finding::Violated { counterexample, .. }), Ok(Finding::Violated { .. })) => {
            let replayed = stabcheck_reference::replay(&instance, task, 0, &counterexample.unwrap(), &budget());
            assert!(replayed.is_ok(), "{replayed:?}, for property {property}, {task:?}, {context}");
            Outcome::Violated
        }
        (Ok(Finding::Undecided(_)) | Err(NoAnswer::ResourceLimit(_)), Ok(Finding::Holds)) => Outcome::Missed,
        (Ok(Finding::Undecided(_)) | Err(NoAnswer::ResourceLimit(_)), _) => Outcome::Other,
        (found, expected) => panic!("{found:?} against {expected:?}, for property {property}, {task:?}, {context}"),
    })
}

fn compare_verdicts(instance: &Instance, task: &Task, context: &dyn Display) -> Vec<Outcome> {
    let properties = 0..instance.protocol.properties.len();
    properties.filter_map(|property| compare_verdict(instance, task, property, context)).collect()
}

/// Compares the times of protocols that mostly settle, with some lines added to each.
fn times_of_settling_protocols(usual: Range<u64>, unit: Unit, lines: &str, known: u64) -> Vec<Outcome> {
    let of_seed = |seed| {
        let (text, graph) = settling::protocol(seed);
        let text = text + lines;
        // Copies and Byzantine moves multiply the reference checker's work.
        let graph = if lines.is_empty() { graph } else { "path:2" };
        let instance = instance(&text, graph);
        let context = format!("seed {seed} on {graph}:\n{text}");
        compare_times(&instance, &scheduling(&instance, seed), unit, known, &context)
    };
    seeds(usual).into_par_iter().map(of_seed).collect()
}

#[test]
fn rounds_are_mostly_exact() {
    assert_share(&times_of_settling_protocols(0..96, Unit::Rounds, "", 0), Outcome::Exact, Outcome::Loose, 85);
}

#[test]
fn real_protocols_are_exact_under_every_scheduler() {
    let cases =
        [("bfs-tree", "cycle:4"), ("matching-ids", "path:3"), ("dijkstra", "ring:4"), ("election-hops", "path:3")];
    for (name, graph) in cases {
        let instance = instance(&model(name), graph);
        for scheduler in Scheduler::ALL {
            let outcome = compare_times(&instance, &task(scheduler, Fairness::Unfair), Unit::Rounds, 0, &name);
            assert_eq!(outcome, Outcome::Exact, "{name} under {scheduler:?}");
        }
    }
}

#[test]
fn steps_and_moves_are_mostly_exact() {
    assert_share(&times_of_settling_protocols(120..144, Unit::Steps, "", 0), Outcome::Exact, Outcome::Loose, 70);
    assert_share(&times_of_settling_protocols(144..168, Unit::Moves, "", 0), Outcome::Exact, Outcome::Loose, 60);
}

#[test]
fn a_time_that_is_known_already_hides_no_longer_one() {
    assert_share(&times_of_settling_protocols(168..192, Unit::Rounds, "", 2), Outcome::Exact, Outcome::Loose, 80);
}

#[test]
fn byzantine_nodes_and_stale_reads_are_allowed_for() {
    let mut outcomes = times_of_settling_protocols(216..240, Unit::Rounds, "assume byzantine 1\n", 0);
    outcomes.extend(times_of_settling_protocols(240..264, Unit::Rounds, "assume read-write\n", 0));
    assert_share(&outcomes, Outcome::Exact, Outcome::Loose, 75);
}

#[test]
fn bounds_and_convergence_agree_with_the_reference() {
    let of_seed = |seed| {
        let (mut text, graph) = settling::protocol(seed);
        text += "property rests: for p in nodes if not p.root: p.y leads to not p.restless\n";
        text += "property fast: always most(rounds until legitimate) <= 2\n";
        text += "property phase: always all(p.y for p in nodes) implies most(rounds until any(p.x == 0 for p in nodes)) < 2\n";
        text += "property few: for p in nodes if p.root: always not (most(moves until not p.enabled) > 5/2)\n";
        let instance = instance(&text, graph);
        compare_verdicts(&instance, &scheduling(&instance, seed), &format!("seed {seed} on {graph}:\n{text}"))
    };
    let outcomes: Vec<_> = seeds(0..24).into_par_iter().flat_map(of_seed).collect();
    assert_share(&outcomes, Outcome::Holds, Outcome::Missed, 85);
    assert_share(&outcomes, Outcome::Violated, Outcome::Other, 70);
}

#[test]
fn protocols_of_every_construct_agree_with_the_reference() {
    let of_case = |case: Case| {
        let instance = case.instance();
        let task = scheduling(&instance, case.seed);
        let mut outcomes = compare_verdicts(&instance, &task, &case);
        if instance.protocol.legitimate.is_some() {
            outcomes.push(compare_times(&instance, &task, Unit::Rounds, 0, &case));
        }
        outcomes
    };
    let cases = seeds(0..48).into_par_iter().flat_map(|seed| [case_within(seed, 300), faulty_case(seed, 300)]);
    let outcomes: Vec<_> = cases.flat_map(of_case).collect();
    assert_share(&outcomes, Outcome::Holds, Outcome::Missed, 50);
}
