//! The methods for large instances give what the plain ones do.

use std::collections::BTreeSet;

use super::*;

const DIJKSTRA: &str = "param K = n\nvar x: 0..K-1
    rule tick when root and x == pred.x { x := (x + 1) mod K }
    rule copy when not root and x != pred.x { x := pred.x }
    legitimate when count(p.enabled for p in nodes) == 1";

/// Neighbours that move together can clash for ever.
const COLOURS: &str = "var c: 0..2\nvar waits: bool if root
    rule recolour when c == pred.c { c := if c == 0 then 1 else if c == 1 then 0 else 1 }
    rule finish when root and waits and c == 1 { waits := false\n c := 2 }
    legitimate when terminal
    property again: any(p.c == 2 for p in nodes) leads to terminal";

/// Tokens merge only if the scheduler must move each of them.
const TOKENS: &str = "var r: 0..2
    def token = (pred.r - r) mod 3 != 1
    rule toss when token { with 1/2 { r := (pred.r - 1) mod 3 } }
    legitimate when count(p.token for p in nodes) == 1";

/// With each of some shrunken thresholds. Gives the paths that those took.
fn agrees_when_shrunk(instance: &Instance, task: Task, seeds: std::ops::Range<u64>) -> BTreeSet<Path> {
    let expected = reference::check(instance, &task, &budget()).unwrap();
    let mut taken = BTreeSet::new();
    for seed in seeds {
        let (tuning, task) = (Tuning::shrunk(seed), Task { reduce: seed % 2 == 0, ..task });
        let checked = check_tuned(instance, &task, &budget(), &tuning).unwrap();
        let found = (violations(&checked), &checked.legitimate);
        assert_eq!(found, (violations(&expected), &expected.legitimate), "seed {seed}, {task:?}");
        for (property, finding) in checked.findings.iter().enumerate() {
            if let Finding::Violated { counterexample, .. } = finding {
                let counterexample = counterexample.as_ref().expect("a counterexample");
                reference::replay(instance, &task, property, counterexample, &budget()).unwrap();
            }
        }
        taken.extend(tuning.taken());
    }
    taken
}

#[test]
fn fairness_on_bits_keeps_verdicts_and_counts() {
    let mut taken = BTreeSet::new();
    for text in [COLOURS, TOKENS, &format!("{COLOURS}\ninit when count(p.c == 2 for p in nodes) <= 1")] {
        for scheduler in Scheduler::ALL {
            for fairness in [Fairness::Weak, Fairness::Strong, Fairness::Bounded(1)] {
                taken.extend(agrees_when_shrunk(&on_ring(4, text), Task { fairness, ..task(scheduler, true) }, 0..4));
            }
        }
    }
    assert!(taken.contains(&Path::FairnessOnBits) && taken.contains(&Path::StartsOnBits));
}

#[test]
fn a_bound_that_idle_coins_use_up_needs_no_counters() {
    let task = Task { fairness: Fairness::Bounded(3), ..task(Scheduler::Distributed, false) };
    let checked = check(&on_ring(7, TOKENS), &task, &Budget::with_memory(4 << 20)).unwrap();
    assert_eq!((checked.findings, checked.statistics.explored), (vec![Finding::Holds; 2], 2187));
}

#[test]
fn starts_on_bits_give_runs_from_a_start() {
    let text = format!(
        "{}\ninit when faults <= 1\nproperty few: always count(p.enabled for p in nodes) < 3
        property low: step all(next(p.x) < 2 for p in nodes)\nproperty far: faults == 1 leads to faults > 1",
        DIJKSTRA.replace("K = n", "K = 3")
    );
    for scheduler in Scheduler::ALL {
        let taken = agrees_when_shrunk(&on_ring(5, &text), task(scheduler, true), 0..6);
        assert!(taken.contains(&Path::NearFaults) && taken.contains(&Path::StartsOnBits), "{scheduler}");
    }
}

#[test]
fn few_faults_need_no_table_of_all_configurations() {
    let text = format!("{}\ninit when faults <= 1", DIJKSTRA.replace("K = n", "K = 40"));
    let checked = check(&on_ring(3, &text), &task(Scheduler::Central, true), &budget()).unwrap();
    assert_eq!(checked.findings, [Finding::Holds, Finding::Holds]);

    let text = "var x: 0..9\nrule r when x > 0 { x := x - 1 }\nlegitimate when all(p.x == 0 for p in nodes)
        init when faults <= 2\nproperty counts_the_states: always false";
    let checked = check(&on_ring(12, text), &task(Scheduler::Distributed, true), &Budget::with_memory(1 << 24));
    let reachable = UBig::from(1u32 + 12 * 9 + 66 * 81);
    assert_eq!(violations(&checked.unwrap()), [UBig::ZERO, UBig::ZERO, reachable]);
}

#[test]
fn a_split_digit_carries_from_block_to_block() {
    let text = "var x: 0..(if root then 599 else 1)
        rule up when root and x != 300 and pred.x == 0 { x := (x + 7) mod 600 }
        rule flip when not root and pred.x mod 5 == x { x := 1 - x }
        legitimate when any(p.x == 300 or p.x == 599 for p in nodes)";
    for scheduler in Scheduler::ALL {
        agrees_when_shrunk(&on_ring(3, text), task(scheduler, true), 2..4);
    }
}

#[test]
fn the_quotient_takes_digits_too_large_for_a_table() {
    // Modulo 300, the two differences are split digits that two movers share.
    let text = DIJKSTRA.replace("K = n", "K = 300") + "\nproperty never: converges to false";
    let checked = check_tuned(&on_ring(3, &text), &task(Scheduler::Distributed, true), &budget(), &Tuning::shrunk(6));
    let checked = checked.unwrap();
    assert_eq!(violations(&checked), [UBig::ZERO, UBig::ZERO, UBig::from(300u32).pow(3)]);
    // All are equal, or there is one boundary between two values.
    assert_eq!((checked.statistics.explored, checked.legitimate), (90_000, Some(UBig::from(300u32 + 2 * 300 * 299))));
}

#[test]
fn longest_runs_need_no_stored_steps() {
    for (text, nodes) in [
        (DIJKSTRA, 4),
        (COLOURS, 4),
        ("var x: 0..2\nrule r when x < pred.x { x := x + 1 }\nlegitimate when terminal", 5),
    ] {
        let instance = on_ring(nodes, text);
        for (scheduler, unit) in
            Scheduler::ALL.into_iter().flat_map(|scheduler| [(scheduler, Unit::Moves), (scheduler, Unit::Rounds)])
        {
            let (task, tuning) = (task(scheduler, true), Tuning::shrunk(3));
            let measurement = Measurement { unit, precision: 1e-6, exact: false };
            let expected = reference::measure(&instance, &task, &measurement, &budget()).unwrap();
            let found = measure_tuned(&instance, &task, &measurement, &budget(), &tuning).unwrap();
            assert_eq!((found.worst, found.histogram), (expected.worst, expected.histogram), "{scheduler} {unit:?}");
            assert!(scheduler != Scheduler::Distributed || tuning.taken().contains(&Path::LongestRuns));
        }
    }
}

#[test]
fn diagrams_and_steps_of_several_nodes_keep_verdicts_and_counts() {
    let mut taken = BTreeSet::new();
    for (text, nodes) in [(DIJKSTRA.replace("K = n", "K = 3"), 5), (TOKENS.to_owned(), 5), (COLOURS.to_owned(), 4)] {
        for scheduler in Scheduler::ALL {
            for fairness in [Fairness::Unfair, Fairness::Random] {
                let task = Task { fairness, ..task(scheduler, true) };
                taken.extend(agrees_when_shrunk(&on_ring(nodes, &text), task, 0..8));
            }
        }
    }
    let wanted = [Path::Diagrams, Path::DiagramsOutgrown, Path::FactoredSteps, Path::StepsOnMasks, Path::StepsByState];
    assert!(wanted.iter().all(|path| taken.contains(path)), "{taken:?}");
}

#[test]
fn stairs_lose_no_end_component() {
    // The first conjunct is a stair. The second is closed, but a trap avoids it. The third is not closed.
    let text = "var level: 0..2\nvar done: bool\nvar x: bool
        rule fall when level > 0 { with 1/2 { level := level - 1 } }
        rule finish when level == 0 and not done and x and not pred.x { done := true }
        rule spin when level + pred.level == 0 and (root or pred.done) and not (done and x) { x := not x }
        legitimate when all(p.level == 0 for p in nodes) and any(p.done for p in nodes) and any(not p.x for p in nodes)";
    for scheduler in Scheduler::ALL {
        for fairness in [Fairness::Unfair, Fairness::Weak] {
            let taken = agrees_when_shrunk(&on_ring(2, text), Task { fairness, ..task(scheduler, true) }, 0..1);
            assert!(taken.contains(&Path::Stairs), "{scheduler}");
        }
    }
}
