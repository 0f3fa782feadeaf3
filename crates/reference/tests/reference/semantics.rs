//! Small protocols whose answers can be worked out on paper.

use std::sync::atomic::Ordering;
use std::time::Instant;

use stabcheck_reference::{Interpreter, check, quantities};
use stabcheck_verdict::{Budget, NoAnswer, ResourceLimit, Unit, Value};

use crate::{budget, instance, pair, task, violations, worst};

const ALL: &str = "legitimate when all(p.x for p in nodes)";

fn central(lines: &str, fairness: &str) -> u64 {
    violations(&pair(lines), &task("central", fairness))
}

#[test]
fn arithmetic_is_as_in_mathematics() {
    let truths = [
        "(0 - 1) mod 4 == 3 and 7 mod (0 - 4) == 3",
        "(0 - 7) div 2 == 0 - 4 and 7 div (0 - 2) == 0 - 3 and (0 - 7) div (0 - 2) == 4",
        "1/3 + 1/6 == 1/2 and (0 - 1) ** 1001 == 0 - 1 and snd(12) == 5",
        "infinite + 1 == infinite and min(infinite, 3) == 3 and 2 ** 62 < infinite",
        "sum(v for v in [2 ** 62, 2 ** 62, 0 - 2 ** 62]) == 2 ** 62",
    ];
    for truth in truths {
        let lines = |claim| format!("var x: bool\nrule r when x {{ x := false }}\nproperty p: always {claim}");
        assert_eq!(central(&lines(truth.to_owned()), "unfair"), 0, "{truth}");
        assert_eq!(central(&lines(format!("not ({truth})")), "unfair"), 4, "{truth}");
    }
}

#[test]
fn a_deadlock_fails_to_converge_under_every_fairness() {
    let lines = format!("var x: bool\nrule r when x {{ x := false }}\n{ALL}");
    for fairness in ["unfair", "weak", "strong", "bounded:1", "random"] {
        assert_eq!(central(&lines, fairness), 3);
        assert_eq!(worst(&pair(&lines), &task("central", fairness), Unit::Steps, false), Value::Infinite);
    }
}

#[test]
fn fairness_is_owed_to_nodes_and_fair_rules() {
    let lines = |fair| {
        format!("var x: bool\nrule stay when not x {{ x := x }}\n{fair}rule go when not x {{ x := true }}\n{ALL}")
    };
    assert_eq!(central(&lines(""), "strong"), 3);
    assert_eq!(central(&lines("fair "), "weak"), 0);
    assert_eq!(central(&lines("fair "), "bounded:1"), 3);
}

#[test]
fn slow_coins_get_intervals_that_hold_the_value() {
    let loops = format!("var x: bool\nrule r when not x {{ with 1/1000000 {{ x := true }} }}\n{ALL}");
    let cycles = "var x: 0..2\nrule r when x < 2 { x := 1 - x\n with 1/10000 { x := 2 } }
        legitimate when all(p.x == 2 for p in nodes)";
    for (lines, value) in [(loops.as_str(), 2e6), (cycles, 2e4)] {
        let found = worst(&pair(lines), &task("central", "unfair"), Unit::Steps, false);
        assert!(
            matches!(found, Value::Between(low, high) if low <= value && value <= high && high - low <= low * 1e-6)
        );
    }
}

#[test]
fn a_tie_is_settled_in_fractions() {
    let lines = |claim| {
        format!("var x: bool\nrule r when not x {{ with 1/3 {{ x := true }} }}\n{ALL}\nproperty p: always {claim}")
    };
    assert_eq!(central(&lines("expected(steps until legitimate) <= 6"), "unfair"), 0);
    assert_eq!(central(&lines("expected(steps until legitimate) < 6"), "unfair"), 1);
    assert_eq!(central(&lines("chance(legitimate within 2) >= 1/9"), "unfair"), 0);
    assert_eq!(central(&lines("chance(legitimate within 2) > 1/9"), "unfair"), 1);
}

#[test]
fn a_step_that_meets_its_goal_is_not_counted() {
    let instance = pair(
        "var x: 0..3\nrule r when x > 0 { x := x - 1 }
        property p: for p in nodes: always most(count(not moved(p)) until moved(p)) < 3",
    );
    assert_eq!(violations(&instance, &task("central", "unfair")), 7);
    assert_eq!(violations(&instance, &task("central", "bounded:2")), 2);
    let local = match instance.protocol.properties[0].bindings[0] {
        stabcheck_lang::model::Clause::For(local, _) => local,
        _ => unreachable!(),
    };
    let binding = [stabcheck_verdict::Pick { local, value: 0 }];
    let found = quantities(&instance, &task("central", "unfair"), 0, &binding, &[1, 2], &budget()).unwrap();
    assert_eq!(found[0].value, Value::Exact(2.into()));
}

#[test]
fn a_full_channel_drops_a_send_even_as_its_head_is_taken() {
    let instance = pair(
        "channel c: 0..1 capacity 1 drops when full
        rule put when root { send 1 to outs[0].c }
        rule get when not root and len(ins[0].c) > 0 { receive m from ins[0].c }",
    );
    let interpreter = Interpreter::new(&instance);
    let both = interpreter.choices(&[1, 0], stabcheck_lang::Scheduler::Synchronous, 9).unwrap();
    assert_eq!(interpreter.after(&[1, 0], &both[0]), Some(vec![0, 0]));
}

#[test]
fn starts_are_found_without_listing_the_space() {
    let text = "protocol t on rings\nchannel c: 0..9 capacity 4
        rule pass when len(ins[0].c) > 0 { receive m from ins[0].c\n send m to outs[0].c }
        init when all(len(o.c) <= 1 for p in nodes, o in p.outs) and sum(len(p.outs[0].c) for p in nodes) == 1
        property p: always false";
    let instance = instance(text, "ring:3");
    assert!(instance.configurations() > 1_000_000_000_000u64.into());
    assert_eq!(violations(&instance, &task("central", "unfair")), 30);
}

#[test]
fn budgets_are_honoured() {
    let ring =
        |graph| instance("protocol t on rings\nvar x: 0..3\nrule r when x > 0 { x := 0 }\nproperty p: silent", graph);
    let no_answer = |graph, budget: Budget| check(&ring(graph), &task("central", "unfair"), &budget).unwrap_err();
    assert!(matches!(no_answer("ring:300", budget()), NoAnswer::ResourceLimit(ResourceLimit::Memory { .. })));
    assert_eq!(
        no_answer("ring:5", Budget { deadline: Some(Instant::now()), ..budget() }),
        ResourceLimit::TimedOut.into()
    );
    let cancelled = budget();
    cancelled.progress.cancelled.store(true, Ordering::Relaxed);
    assert_eq!(no_answer("ring:5", cancelled), ResourceLimit::Cancelled.into());
}

#[test]
fn a_long_run_needs_no_stack() {
    let lines =
        "var x: 0..(if root then 99999 else 0)\nrule r when root { x := (x + 1) mod 100000 }\nproperty p: silent";
    assert_eq!(central(lines, "strong"), 100_000);
}

#[test]
fn a_round_waits_for_a_fair_rule_only_where_fairness_does() {
    // Each node can spin for any number of moves, but a fair run lets it count in every round.
    let instance = pair(
        "var x: 0..2\nvar spin: bool\nrule idle when x < 2 { spin := not spin }
        fair rule count when x < 2 { x := x + 1 }\nlegitimate when all(p.x == 2 for p in nodes)",
    );
    let rounds = |fairness| worst(&instance, &task("central", fairness), Unit::Rounds, true);
    assert_eq!([rounds("weak"), rounds("strong")], [2, 2].map(|rounds| Value::Exact(rounds.into())));
    assert_eq!([rounds("unfair"), rounds("bounded:1")], [Value::Infinite, Value::Infinite]);
}
