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
fn agrees_when_shrunk(instance: &Instance, task: Task, seeds: std::ops::Range<u64>) -> BTreeSet<FastPath> {
    let expected = reference::check(instance, &task, &budget()).unwrap();
    let mut taken = BTreeSet::new();
    for seed in seeds {
        let tuning = Tuning::shrunk(seed);
        let task = Task { reduce: seed % 2 == 0, ..task };
        let checked = check_tuned(instance, &task, &budget(), &tuning).unwrap();
        let found = (violations(&checked), &checked.legitimate);
        assert_eq!(found, (violations(&expected), &expected.legitimate), "seed {seed}, {task:?}");
        for (property, finding) in checked.findings.iter().enumerate() {
            if let Finding::Violated { counterexample, .. } = finding {
                let counterexample = counterexample.as_ref().expect("a counterexample");
                reference::replay(instance, &task, property, counterexample, &budget()).unwrap();
            }
        }
        let counted = check_tuned(instance, &Task { witnesses: false, ..task }, &budget(), &tuning).unwrap();
        assert_eq!(violations(&counted), violations(&expected), "seed {seed}, {task:?}");
        taken.extend(tuning.taken());
    }
    taken
}

#[test]
fn fairness_on_bits_and_on_diagrams_keeps_verdicts_and_counts() {
    let mut taken = BTreeSet::new();
    for text in [COLOURS, TOKENS, &format!("{COLOURS}\ninit when count(p.c == 2 for p in nodes) <= 1")] {
        for scheduler in Scheduler::ALL {
            for fairness in [Fairness::Weak, Fairness::Strong, Fairness::Bounded(1)] {
                taken.extend(agrees_when_shrunk(&on_ring(4, text), Task { fairness, ..task(scheduler, true) }, 0..6));
            }
        }
    }
    assert!(
        taken.is_superset(&[FastPath::FairnessOnBits, FastPath::FairnessOnDiagrams, FastPath::StartsOnBits].into()),
        "{taken:?}"
    );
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
        assert!(taken.contains(&FastPath::NearFaults) && taken.contains(&FastPath::StartsOnBits), "{scheduler}");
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
        agrees_when_shrunk(&on_ring(3, text), task(scheduler, true), 0..3);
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
            let task = task(scheduler, true);
            let tuning = Tuning::shrunk(3);
            let measurement = Measurement { unit, precision: 1e-6, exact: false };
            let expected = reference::measure(&instance, &task, &measurement, &budget()).unwrap();
            let found = measure_tuned(&instance, &task, &measurement, &budget(), &tuning).unwrap();
            assert_eq!((found.worst, found.histogram), (expected.worst, expected.histogram), "{scheduler} {unit:?}");
            assert!(scheduler != Scheduler::Distributed || tuning.taken().contains(&FastPath::LongestRuns));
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
    let wanted = [
        FastPath::Diagrams,
        FastPath::DiagramsOutgrown,
        FastPath::FactoredSteps,
        FastPath::StepsOnMasks,
        FastPath::StepsByState,
    ];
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
            let taken = agrees_when_shrunk(&on_ring(2, text), Task { fairness, ..task(scheduler, true) }, 0..24);
            assert!(taken.contains(&FastPath::Stairs), "{scheduler}");
        }
    }
}

#[test]
fn diagrams_decide_what_no_list_could_hold() {
    let text = "channel link: enum { token, other } capacity 4\nvar busy: bool
        rule work when not busy { busy := true }
        fair rule pass when len(ins[0].link) > 0 { receive m from ins[0].link\nsend m to outs[0].link\nbusy := false }
        init when all(not p.busy and len(p.outs[0].link) == (if p.root then 1 else 0) for p in nodes)
        property one: always sum(len(p.outs[0].link) for p in nodes) == 1
        property round: recurs len(root.outs[0].link) == 1
        property idle: always not all(p.busy for p in nodes)";
    let task = Task { fairness: Fairness::Weak, witnesses: false, ..task(Scheduler::Central, true) };
    let checked = check(&on_ring(28, text), &task, &Budget::with_memory(1 << 28)).unwrap();
    // One of two messages is in one of the channels, and any nodes are busy.
    assert_eq!(checked.statistics.explored, (2 * 28) << 28);
    assert_eq!(violations(&checked), [UBig::ZERO, UBig::ZERO, UBig::from(2u32 * 28)]);
}

#[test]
fn one_state_of_each_orbit_gives_the_times_of_all() {
    let herman = "var x: 0..1\nrule toss when x == pred.x { with 1/3 { x := 1 } else { x := 0 } }
        rule copy when x != pred.x { x := pred.x }\nlegitimate when count(p.x == p.pred.x for p in nodes) == 1";
    let from_few = format!("{TOKENS}\ninit when count(p.token for p in nodes) <= 3");
    let lopsided = herman.replace("1/3", "(if root then 1/4 else 1/3)");
    let aimed = herman.replace("== 1", "== 1 and root.x == 0");
    for (text, is_symmetric) in [(herman, true), (TOKENS, true), (&from_few, true), (&lopsided, false), (&aimed, false)]
    {
        let instance = on_ring(5, text);
        let mut taken = BTreeSet::new();
        for (scheduler, fairness, exact) in [
            (Scheduler::Synchronous, Fairness::Unfair, false),
            (Scheduler::Synchronous, Fairness::Unfair, true),
            (Scheduler::Central, Fairness::Unfair, false),
            (Scheduler::Distributed, Fairness::Random, false),
        ] {
            let task = Task { fairness, ..task(scheduler, true) };
            let measurement = Measurement { unit: Unit::Moves, precision: 1e-9, exact };
            let expected = reference::measure(&instance, &task, &measurement, &budget()).unwrap();
            for tuning in (0..3).map(Tuning::shrunk) {
                let found = measure_tuned(&instance, &task, &measurement, &budget(), &tuning).unwrap();
                assert!(overlap(&found.worst, &expected.worst) && overlap(&found.mean, &expected.mean), "{task:?}");
                taken.extend(tuning.taken());
            }
        }
        assert_eq!(taken.contains(&FastPath::Symmetry), is_symmetric, "{text}");
    }
}

#[test]
fn a_quantity_is_solved_only_where_it_is_asked_about() {
    // The steps of all states would not fit.
    let text = "var x: 0..3\nrule r when x > 0 { with 1/3 { x := x - 1 } }
        property near: always sum(p.x for p in nodes) <= 2 implies expected(moves until terminal) < 6";
    let checked = check(&on_ring(8, text), &task(Scheduler::Distributed, true), &Budget::with_memory(1 << 24)).unwrap();
    assert_eq!(violations(&checked), [UBig::from(8u32 + 28)]);
}

#[test]
fn times_that_outgrow_a_byte_and_two_are_exact() {
    for top in [200, 300, 70_000] {
        let text = format!(
            "var x: 0..(if root then {top} else 1)\nrule down when x > 0 {{ x := x - 1 }}\nlegitimate when terminal"
        );
        for (unit, expected) in [(Unit::Moves, top + 1), (Unit::Rounds, top)] {
            let measurement = Measurement { unit, precision: 1e-6, exact: false };
            let task = Task { witnesses: false, ..task(Scheduler::Distributed, true) };
            assert_eq!(
                measure(&on_ring(2, &text), &task, &measurement, &budget()).unwrap().worst,
                Value::Exact(expected.into())
            );
        }
    }
}
