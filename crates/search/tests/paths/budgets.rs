//! Each phase stops at its memory, and when it is cancelled.

use std::sync::atomic::Ordering::Relaxed;

use stabcheck_ground::unroll_within;
use stabcheck_search::Plan;
use stabcheck_verdict::Reason;

use super::*;

const LOOPS: &str = "var x: bool\nrule r when x { for a in 0..200 { for b in 0..200 { } } }\nproperty p: silent";

fn cancelled() -> Budget {
    let budget = budget();
    budget.progress.cancelled.store(true, Relaxed);
    budget
}

fn why_undecided(text: &str, nodes: usize, scheduler: Scheduler, memory: u64) -> ResourceLimit {
    match check(&on_ring(nodes, text), &task(scheduler, true), &Budget::with_memory(memory)).map(|all| all.findings) {
        Err(NoAnswer::ResourceLimit(stopped)) => stopped,
        Ok(findings) => match &findings[0] {
            Finding::Undecided(stopped) => stopped.clone(),
            decided => panic!("{decided:?}"),
        },
        Err(other) => panic!("{other:?}"),
    }
}

#[test]
fn unrolling_sees_that_it_is_cancelled() {
    assert_eq!(unroll_within(&on_ring(2, LOOPS), &cancelled()).err(), Some(ResourceLimit::Cancelled));
}

#[test]
fn a_loop_keeps_nothing_of_its_past_turns() {
    assert!(unroll_within(&on_ring(2, LOOPS), &Budget::with_memory(1 << 20)).is_ok());
}

#[test]
fn what_is_needed_is_more_than_the_whole_allowance_in_each_phase() {
    let phases = [
        ("bindings", 2, "var x: bool\nproperty p: for a in 0..60000, b in 0..60000: always a + b >= 0"),
        ("terms", 2, "var x: 0..9\nproperty p: always all(sum(q.x * a for q in nodes) != 7 for a in 0..60000)"),
        ("paths", 2, "var x: 0..9\nrule r when true { choose a in 0..60000 { x := a mod 10 } }\nproperty p: silent"),
        ("faults", 7, "var x: 0..9\nlegitimate when all(p.x == 0 for p in nodes)\nproperty p: always faults < 9"),
        ("bitsets", 9, "var x: 0..9\nrule r when x < pred.x { x := x + 1 }\nproperty p: silent"),
        (
            "successors",
            22,
            "var x: bool\nrule r when not x { x := true }\ninit when all(not p.x for p in nodes)
            property p: always most(steps until terminal) <= n",
        ),
    ];
    for (phase, nodes, text) in phases {
        let stopped = why_undecided(text, nodes, Scheduler::Distributed, 1 << 20);
        assert!(
            matches!(stopped, ResourceLimit::Memory { needed: 1_048_577.., allowed: 1_048_576 }),
            "{phase}: {stopped:?}"
        );
    }
}

#[test]
fn sets_that_the_system_refuses_are_a_limit() {
    // They would take more than a 47-bit address space.
    let text = "var x: 0..9\nrule r when x < pred.x { x := x + 1 }\nproperty p: silent";
    let stopped = why_undecided(text, 18, Scheduler::Central, u64::MAX);
    assert!(matches!(&stopped, ResourceLimit::GaveUp(Reason::MemoryRefused { .. })), "{stopped:?}");
}

#[test]
fn a_violation_stands_where_its_run_does_not_fit() {
    let text = "var x: 0..20000 if root\nrule r when root and x < 20000 { x := x + 1 }
        init when all(p.x == 0 for p in nodes if p.root)\nproperty p: always not terminal";
    let checked = check(&on_ring(2, text), &task(Scheduler::Central, true), &Budget::with_memory(4 << 20)).unwrap();
    assert_eq!(checked.findings, [Finding::Violated { violations: Some(UBig::ONE), counterexample: None }]);
}

#[test]
fn a_plan_knows_its_size_and_leaves_the_limits_to_its_run() {
    let text = "var x: 0..2\nrule r when x != pred.x { x := pred.x }\nproperty p: silent";
    let small = on_ring(5, text);
    let large = on_ring(70, text);
    let budget = budget();
    let plan = |instance, reduce| Plan::new(instance, &task(Scheduler::Central, reduce), &budget).unwrap();
    assert_eq!([plan(&small, false).states(), plan(&small, true).states()], [243, 81]);
    assert_eq!((plan(&large, true).states(), plan(&large, true).ground().nodes.len()), (u128::MAX, 70));
    assert!(matches!(plan(&large, true).run(), Err(NoAnswer::ResourceLimit(_))));
}
