//! The paths of the engine that small random protocols seldom take.

mod budgets;
mod numbers;
mod shortcuts;

use std::sync::Arc;

use dashu_int::UBig;
use stabcheck_lang::{Embedded, Fairness, Instance, Request, Scheduler, Source, compile};
use stabcheck_network::Network;
use stabcheck_reference::{self as reference, instantiate};
use stabcheck_search::{FastPath, Tuning, check, check_tuned, measure, measure_tuned};
use stabcheck_verdict::{Budget, Checked, Finding, Measurement, NoAnswer, ResourceLimit, Task, Unit, Value};

fn on_ring(nodes: usize, text: &str) -> Instance {
    let main = Source::new("test.stab", format!("protocol test on rings with root\n{text}"));
    let request = Request::new(main);
    let protocol = compile(&request, &Embedded(&[])).unwrap().protocol;
    let edges: Vec<_> = (0..nodes).map(|node| (node, (node + 1) % nodes)).collect();
    instantiate(&Arc::new(protocol), &Network::from_edges(nodes, &edges)).unwrap()
}

fn task(scheduler: Scheduler, reduce: bool) -> Task {
    Task { scheduler, fairness: Fairness::Unfair, reduce, witnesses: true }
}

fn budget() -> Budget {
    Budget::with_memory(1 << 30)
}

fn violations(checked: &Checked) -> Vec<UBig> {
    let count = |finding: &Finding| match finding {
        Finding::Holds => UBig::ZERO,
        Finding::Violated { violations, .. } => violations.clone().unwrap(),
        Finding::Undecided(why) => panic!("{why:?}"),
    };
    checked.findings.iter().map(count).collect()
}

/// With and without reductions. Gives the reduced answer.
fn agrees_with_reference(instance: &Instance, scheduler: Scheduler) -> Checked {
    let expected = reference::check(instance, &task(scheduler, false), &budget()).unwrap();
    let [_, reduced] = [false, true].map(|reduce| {
        let checked = check(instance, &task(scheduler, reduce), &budget()).unwrap();
        assert_eq!((violations(&checked), &checked.legitimate), (violations(&expected), &expected.legitimate));
        for (property, finding) in checked.findings.iter().enumerate() {
            if let Finding::Violated { counterexample, .. } = finding {
                let counterexample = counterexample.as_ref().expect("a counterexample");
                reference::replay(instance, &task(scheduler, reduce), property, counterexample, &budget()).unwrap();
            }
        }
        checked
    });
    reduced
}

fn time(instance: &Instance, scheduler: Scheduler, unit: Unit) -> Value {
    let measurement = Measurement { unit, precision: 1e-6, exact: false };
    measure(instance, &task(scheduler, true), &measurement, &budget()).unwrap().worst
}

/// Whether two answers can be of the same number.
fn overlap(a: &Value, b: &Value) -> bool {
    let ends = |value: &Value| match value {
        Value::Exact(value) => (value.to_f64().value(), value.to_f64().value()),
        Value::Between(low, high) => (*low, *high),
        Value::Infinite => (f64::INFINITY, f64::INFINITY),
    };
    ends(a).0 <= ends(b).1 && ends(b).0 <= ends(a).1
}

/// The root's counter jumps from end to end of its range on its way to the middle, so no order of
/// the blocks suits it. From past 2,000 it goes round a cycle instead.
const ZIGZAG: &str = "
    var x: 0..(if root then 2999 else 1)
    rule out when root and x < 1000 { x := 2000 - x }
    rule back when root and x > 1000 and x <= 2000 { x := 2001 - x }
    rule drift when root and x > 2000 { x := if x == 2999 then 2998 else x + 1 }
    rule follow when not root and x == 0 { with 1/2 { x := 1 } }
    legitimate when any(p.x == 1000 for p in nodes)";

#[test]
fn long_chains_are_followed_by_the_worklist() {
    for scheduler in Scheduler::ALL {
        let checked = agrees_with_reference(&on_ring(3, ZIGZAG), scheduler);
        assert_eq!(violations(&checked)[1], UBig::from(999u32 * 4), "{scheduler}");
    }
}

#[test]
fn blocks_in_the_order_of_their_moves_give_the_same_trap() {
    // Copying makes no cycle between blocks, and with 3 values the ring has livelocks.
    let text = "var x: 0..2
        rule tick when root and x == pred.x { x := (x + 1) mod 3 }
        rule copy when not root and x != pred.x { x := pred.x }
        legitimate when count(p.enabled for p in nodes) == 1";
    let checked = agrees_with_reference(&on_ring(9, text), Scheduler::Central);
    assert_ne!(violations(&checked)[1], UBig::ZERO);
}

#[test]
fn moves_that_sleep_lose_no_state() {
    // With 12 ways to ask, the choices are too many to tell apart, and whole nodes sleep.
    for asks in [1, 12] {
        let text = format!(
            "channel link: enum {{ token }} capacity 2\nvar wish: 0..1\nvar coin: bool
            rule ask when wish == 0 {{ choose way in 1..{asks} {{ wish := 1 }} }}
            rule toss when root and not coin and pred.wish == 1 {{ with 1/2 {{ coin := true }} }}
            rule pass when len(ins[0].link) > 0 {{
                receive m from ins[0].link\nsend m to outs[0].link\nwish := 0\ncoin := false
            }}
            init when all(p.wish == 0 and not p.coin and len(p.outs[0].link) == (if p.root then 2 else 0) for p in nodes)
            property counts_the_states: always false\nproperty far: always not all(p.wish == 1 for p in nodes)"
        );
        let checked = agrees_with_reference(&on_ring(6, &text), Scheduler::Central);
        // The root's coin outlives the wish before it only in the 6 placings with a token on its way there.
        assert_eq!(violations(&checked)[0], UBig::from(6u32 * 128 + 15 * 96));
    }
}

#[test]
fn a_move_does_not_sleep_past_one_that_it_reads_or_that_reads_it() {
    let text = "var done: bool\nvar before: bool\nvar after: bool
        rule finish when not done { done := true }
        rule early when not pred.done { before := true }
        rule late when pred.done { after := true }
        init when all(not p.done and not p.before and not p.after for p in nodes)
        property counts_the_states: always false";
    // A node sees its predecessor unfinished in 2 ways, and finished in 4.
    let checked = agrees_with_reference(&on_ring(4, text), Scheduler::Central);
    assert_eq!(violations(&checked), [UBig::from(6u32).pow(4)]);
}

#[test]
fn a_time_with_more_layers_than_are_peeled_is_exact() {
    let text = "var x: 0..(if root then 3000 else 0)\nrule down when x > 0 { x := x - 1 }
        legitimate when all(p.x == 0 for p in nodes)";
    assert_eq!(time(&on_ring(2, text), Scheduler::Central, Unit::Steps), Value::Exact(3000.into()));
}

#[test]
fn a_slow_cycle_gets_a_true_interval() {
    let text = "var x: 0..3\nrule on when x < 2 { x := x + 1 }
        rule toss when x == 2 { with 1/10000 { x := 3 } else { x := 0 } }
        legitimate when all(p.x == 3 for p in nodes)";
    // Each node needs 10,000 laps of three moves, whoever moves when.
    for (scheduler, nodes) in Scheduler::ALL.into_iter().zip([4, 3, 4, 3]) {
        let Value::Between(low, high) = time(&on_ring(nodes, text), scheduler, Unit::Moves) else { panic!() };
        let truth = 30_000.0 * nodes as f64;
        assert!(low <= truth && truth <= high && high - low <= truth * 1e-6, "{scheduler}: {low} to {high}");
    }
}

#[test]
fn many_coins_in_one_step_are_all_tried_in_the_end() {
    // The one way out takes all eight coins, whichever side comes last in the engine's order.
    for way_out in ["p.x", "not p.x"] {
        let text = format!(
            "var x: bool\nrule toss when true {{ with 1/2 {{ x := true }} else {{ x := false }} }}
            property rare: converges to all({way_out} for p in nodes)\nproperty never: converges to false"
        );
        let checked = agrees_with_reference(&on_ring(8, &text), Scheduler::Synchronous);
        assert_eq!(violations(&checked), [UBig::ZERO, UBig::from(256u32)]);
    }
}

#[test]
fn drawn_outcomes_remove_no_state_where_the_scheduler_has_a_choice() {
    let toss = "rule toss when not x { with 1/2 { x := true } }";
    let wait = "rule wait when root and not x { x := false }";
    for (rules, violating) in [([toss, ""], 0u32), ([toss, wait], 16), ([wait, toss], 16)] {
        let text = format!("var x: bool\n{}\nproperty done: converges to all(p.x for p in nodes)", rules.join("\n"));
        let checked = agrees_with_reference(&on_ring(5, &text), Scheduler::Synchronous);
        assert_eq!(violations(&checked), [UBig::from(violating)]);
    }
}

#[test]
fn the_quotient_takes_out_all_common_shifts_of_any_modulus() {
    for modulus in [2, 4, 5, 6] {
        let clocks = |exception: &str| {
            let text = format!(
                "var x: 0..{modulus}-1
                rule tick when root and x == pred.x {{ x := if x == {modulus} - 1 then 0 else x + 1 }}
                rule copy when not root and x != pred.x {exception} {{ x := pred.x }}
                legitimate when count(p.enabled for p in nodes) == 1"
            );
            agrees_with_reference(&on_ring(5, &text), Scheduler::Distributed).statistics.explored
        };
        assert_eq!(clocks(""), u64::pow(modulus, 4));
        assert_eq!(clocks("and (x != 0 or pred.x != 1)"), u64::pow(modulus, 5));
    }
}

#[test]
fn slicing_keeps_what_feeds_the_property_and_nothing_else() {
    let text = "var a: bool\nvar b: bool\nvar noise: 0..2
        rule r when not a { a := b\n b := true\n noise := if a then 0 else max(noise, pred.noise) }
        property done: converges to all(p.a for p in nodes)\nproperty never: converges to false";
    let checked = agrees_with_reference(&on_ring(3, text), Scheduler::Central);
    assert_eq!((checked.statistics.explored, checked.statistics.reductions), (64, vec!["slicing".to_owned()]));
}

#[test]
fn starts_are_found_without_listing_the_space() {
    let text = "var x: 0..999999\nrule r when x == 1 { x := 0 }\ninit when sum(p.x for p in nodes) <= 2
        property small: always all(p.x < 2 for p in nodes)";
    let checked = check(&on_ring(6, text), &task(Scheduler::Central, true), &budget()).unwrap();
    assert_eq!((checked.statistics.explored, violations(&checked)), (28, vec![UBig::from(6u32)]));
}

#[test]
fn a_search_stops_at_its_memory() {
    let text = "var x: 0..999\nrule r when x < 999 { x := x + 1 }\ninit when all(p.x == 0 for p in nodes)
        property long: always most(steps until terminal) < 4000";
    let checked = check(&on_ring(4, text), &task(Scheduler::Central, true), &Budget::with_memory(1 << 20)).unwrap();
    assert!(matches!(checked.findings[..], [Finding::Undecided(ResourceLimit::Memory { allowed: 1_048_576, .. })]));
}

#[test]
fn fractions_that_double_with_each_line_are_refused() {
    for (first, operator) in [("x / 3", "+"), ("2 / 3", "*")] {
        let lines: String = (0..60).map(|line| format!("let f{} = f{line} {operator} f{line}\n", line + 1)).collect();
        let text = format!(
            "var x: 0..1\nrule r when true {{\nlet f0 = {first}\n{lines}if f60 > 1 {{ x := 0 }}\n}}\nproperty p: silent"
        );
        let answer = check(&on_ring(2, &text), &task(Scheduler::Central, true), &budget());
        assert!(
            matches!(answer, Err(NoAnswer::ResourceLimit(ResourceLimit::GaveUp(_) | ResourceLimit::Memory { .. }))),
            "{answer:?}"
        );
    }
}

#[test]
fn counterexamples_do_not_depend_on_the_threads() {
    let pools = [1, 5].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    let mut violated = 0;
    for seed in 0..60 {
        let case = stabcheck_generate::case_within(seed, 20_000);
        let protocol = compile(&case.request(), &Embedded(&case.parts)).unwrap().protocol;
        let fairness = [Fairness::Unfair, Fairness::Strong, Fairness::Weak][seed as usize % 3];
        let task = Task { fairness, ..task(Scheduler::Central, true) };
        let instance = instantiate(&Arc::new(protocol), &case.network).unwrap();
        let [one, many]: [Result<_, NoAnswer>; 2] =
            pools.each_ref().map(|pool| pool.install(|| Ok(check(&instance, &task, &budget())?.findings)));
        assert_eq!(one, many, "seed {seed}");
        violated += one.iter().flatten().filter(|finding| matches!(finding, Finding::Violated { .. })).count();
    }
    assert!(violated > 20, "only {violated} violations were compared");
}

#[test]
fn shrunken_thresholds_take_every_path_and_change_no_answer() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    let text = "var x: 0..2
        rule tick when root and x == pred.x { with 1/3 { x := (x + 1) mod 3 } else { x := (x + 2) mod 3 } }
        rule copy when not root and x != pred.x and x + pred.x < 6 { x := pred.x }
        legitimate when all(p.x == 2 for p in nodes)
        property never: converges to false";
    let instance = on_ring(5, text);
    // These have tests of their own: with starts, with fairness, without coins and without a root.
    let elsewhere = [
        FastPath::StartsOnBits,
        FastPath::NearFaults,
        FastPath::FairnessOnBits,
        FastPath::FairnessOnDiagrams,
        FastPath::LongestRuns,
        FastPath::Stairs,
        FastPath::Symmetry,
    ];
    let measurement = Measurement { unit: Unit::Moves, precision: 1e-6, exact: false };
    let mut taken = std::collections::BTreeSet::from(elsewhere);
    // Whether two threads meet in one pass is up to the operating system, so there are spare rounds.
    for seed in 0..2000 {
        let task = task(Scheduler::ALL[seed as usize / 4 % 4], true);
        let tuning = Tuning::shrunk(seed);
        let checked = pool.install(|| check_tuned(&instance, &task, &budget(), &tuning)).unwrap();
        assert_eq!(violations(&checked), violations(&check(&instance, &task, &budget()).unwrap()), "seed {seed}");
        let measured = pool.install(|| measure_tuned(&instance, &task, &measurement, &budget(), &tuning)).unwrap();
        assert!(overlap(&measured.worst, &time(&instance, task.scheduler, Unit::Moves)), "seed {seed}");
        taken.extend(tuning.taken());
        if seed >= 15 && taken.len() == FastPath::ALL.len() {
            break;
        }
    }
    assert_eq!(Vec::from_iter(taken), FastPath::ALL);
}

#[test]
fn a_fair_round_waits_for_each_fair_rule() {
    // The node can end any number of rounds by `idle`, unless they wait for `work`.
    let text = "var x: 0..3\nrule idle when x > 0 { x := x }\nfair rule work when x > 0 { x := x - 1 }
        legitimate when all(p.x == 0 for p in nodes)";
    let measurement = Measurement { unit: Unit::Rounds, precision: 1e-6, exact: false };
    for scheduler in Scheduler::ALL {
        let rounds = |fairness| {
            measure(&on_ring(3, text), &Task { fairness, ..task(scheduler, true) }, &measurement, &budget())
                .unwrap()
                .worst
        };
        let expected = [Value::Exact(3.into()), Value::Exact(3.into()), Value::Infinite];
        assert_eq!([Fairness::Weak, Fairness::Strong, Fairness::Unfair].map(rounds), expected, "{scheduler}");
    }
}
