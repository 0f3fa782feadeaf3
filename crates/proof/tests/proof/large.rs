//! Instances that no search can list, and the ways in which a proof gives up.

use std::sync::atomic::Ordering;

use dashu_int::UBig;
use stabcheck_lang::{Fairness, Request, Scheduler};
use stabcheck_proof::{Cache, Effort, Prover};
use stabcheck_verdict::{Budget, Ending, Finding, Method, NoAnswer, ResourceLimit, Task};

use crate::compare::prove;
use crate::{instance, model, request, task};

/// Enough to find the livelocks below, and to give up soon where there is none.
const EFFORT: Effort = Effort { proving: u64::MAX, hunting: 300_000_000 };

fn usual() -> Task {
    task(Scheduler::Distributed, Fairness::Unfair)
}

/// One word for each property, or the reason that it is undecided.
fn verdicts(request: &Request, graph: &str, task: Task) -> Vec<String> {
    let checked = prove(&instance(request, graph).unwrap(), &task, EFFORT, &Cache::new(1 << 28)).unwrap();
    let word = |finding: Finding| match finding {
        Finding::Holds => "holds".to_owned(),
        Finding::Undecided(ResourceLimit::GaveUp(why)) => why.to_string(),
        Finding::Undecided(limit) => panic!("{limit:?}"),
        Finding::Violated { counterexample, .. } => match counterexample.unwrap().ending {
            Ending::Configuration | Ending::Overrun | Ending::Step => "violated".to_owned(),
            Ending::Deadlock => "deadlock".to_owned(),
            Ending::Livelock(_) => "livelock".to_owned(),
        },
    };
    checked.findings.into_iter().map(word).collect()
}

fn proving(text: &str, claims: &[&str]) -> Request {
    Request { prove: claims.iter().map(|&claim| claim.to_owned()).collect(), ..request(text) }
}

#[test]
fn elections_and_trees_stabilize() {
    for (name, graph) in [("election-capped", "cycle:5"), ("election-hops", "cycle:6"), ("bfs-tree", "grid:4x4")] {
        assert_eq!(verdicts(&request(&model(name)), graph, usual())[..2], ["holds"; 2], "{name}");
    }
}

#[test]
fn a_sum_over_several_children_comes_to_rest() {
    let sum_over = |children: &str, graph| {
        let text = format!(
            "protocol s on graphs with ids\nvar size: 0..7\nproperty p: silent
            def total = (1 + sum(q.size for q in neighbors if {children})) mod 8
            rule r when size != total {{ size := total }}"
        );
        verdicts(&request(&text), graph, usual())
    };
    assert_eq!(sum_over("q.id > id", "grid:5x5"), ["holds"]);
    assert_eq!(sum_over("q.id > id or q.id == 0", "cycle:3"), ["livelock"]);
}

#[test]
fn planted_bugs_are_found() {
    let with_bug = |bug: &str| Request { set: vec![("bug".into(), bug.into())], ..request(&model("election-hops")) };
    assert_eq!(verdicts(&with_bug("1"), "cycle:8", usual()), ["holds", "deadlock"]);
    assert_eq!(verdicts(&with_bug("2"), "cycle:6", usual()), ["holds", "livelock"]);
    assert_eq!(
        verdicts(&request(&model("election-saturating")), "cycle:4", usual()),
        ["holds", "livelock", "livelock"]
    );
}

#[test]
fn a_short_counterexample_is_found_with_no_proof() {
    let ending = |bug: &str| {
        let request = Request { set: vec![("bug".into(), bug.into())], ..request(&model("election-hops")) };
        let instance = instance(&request, "cycle:4").unwrap();
        let ground = stabcheck_ground::unroll(&instance).unwrap();
        let found = stabcheck_proof::refute(&instance, &ground, &usual(), 100_000_000, &Budget::with_memory(1 << 30));
        found.unwrap().map(|(_, counterexample)| counterexample.ending)
    };
    assert_eq!(ending("0"), None);
    assert_eq!(ending("1"), Some(Ending::Deadlock));
    assert!(matches!(ending("2"), Some(Ending::Livelock(_))));
}

#[test]
fn each_property_has_its_method() {
    let instance = instance(&request(&model("bfs-tree")), "cycle:9").unwrap();
    let checked = prove(&instance, &usual(), EFFORT, &Cache::new(0)).unwrap();
    assert_eq!(checked.statistics.methods, [Method::Sat, Method::Pruning, Method::Pruning]);
}

#[test]
fn a_potential_function_is_checked_on_ten_nodes() {
    let text = model("maximum") + "def phi = sum(K - 1 - p.x for p in nodes)\n";
    let claims = ["step next(phi) < phi", "step next(phi) < phi - 1", "always phi <= n * (K - 1)"];
    let request = Request { set: vec![("K".into(), "10".into())], ..proving(&text, &claims) };
    assert_eq!(verdicts(&request, "cycle:10", usual()), ["holds", "violated", "holds"]);
}

#[test]
fn coins_break_cycles_that_a_scheduler_could_keep() {
    let gambler = |stake: &str| {
        let text = format!("protocol g on graphs\nvar x: 0..3\nrule r when x > 0 {{ {stake} }}\nproperty p: silent");
        verdicts(&request(&text), "cycle:40", usual())
    };
    assert_eq!(gambler("x := uniform(0..3)"), ["holds"]);
    assert_eq!(gambler("choose v in 0..3 { x := v }"), ["livelock"]);
    assert_eq!(gambler("x := uniform(1..3)"), ["livelock"]);
}

#[test]
fn the_scheduler_decides_whether_neighbours_clash_for_ever() {
    let under =
        |scheduler| verdicts(&request(&model("greedy-coloring")), "cycle:30", task(scheduler, Fairness::Unfair));
    let verdicts = Scheduler::ALL.map(|scheduler| under(scheduler).remove(1));
    assert_eq!(verdicts, ["holds", "livelock", "holds", "livelock"]);
}

#[test]
fn fairness_ends_a_wait() {
    // A node spins until its predecessor is done, and only an unfair scheduler holds that back.
    let text = "protocol w on chains\nvar done: bool\nvar spin: bool
        rule finish when not done and (bottom or pred.done) { done := true }
        else rule wait when not done { spin := not spin }
        property p: silent";
    let under = |scheduler, fairness| verdicts(&request(text), "chain:30", task(scheduler, fairness));
    assert_eq!(under(Scheduler::Distributed, Fairness::Unfair), ["livelock"]);
    assert_eq!(under(Scheduler::Synchronous, Fairness::Unfair), ["holds"]);
    for fairness in [Fairness::Weak, Fairness::Strong, Fairness::Bounded(2), Fairness::Random] {
        assert_eq!(under(Scheduler::Central, fairness), ["holds"], "{fairness}");
    }
}

#[test]
fn an_unreachable_configuration_is_no_counterexample() {
    let text =
        "protocol c on graphs\nvar x: 0..99\nrule r when x < 90 { x := x + 2 }\ninit when all(p.x == 0 for p in nodes)";
    let claims = ["always all(p.x != 6 for p in nodes)", "always all(p.x != 7 for p in nodes)"];
    assert_eq!(verdicts(&proving(text, &claims), "path:2", usual()), ["violated", "holds"]);
}

#[test]
fn a_stuck_proof_names_its_rules_and_nodes() {
    let found = verdicts(&request(&model("dijkstra")), "ring:6", usual());
    assert_eq!(found[0], "holds");
    assert!(found[1].ends_with("run for ever: `bump` at node 0; `copy` at nodes 1, 2, 3, 4, 5"), "{found:?}");
}

#[test]
fn legitimate_configurations_are_counted_without_a_list() {
    let ground = stabcheck_ground::unroll(&instance(&request(&model("bfs-tree")), "grid:5x5").unwrap()).unwrap();
    let count =
        |work| stabcheck_proof::count(&ground, ground.legitimate.unwrap().holds, work, &Budget::with_memory(1 << 30));
    // Each node off the root's row and column has two parents to choose from.
    assert_eq!(count(u64::MAX), Some(UBig::ONE << 16));
    assert_eq!(count(1), None);
}

#[test]
fn nothing_holds_once_the_budget_is_spent() {
    let request = Request { properties: vec!["convergence".to_owned()], ..request(&model("election-capped")) };
    let instance = instance(&request, "complete:4").unwrap();
    let ground = stabcheck_ground::unroll(&instance).unwrap();
    let cache = Cache::new(0);
    let prove = |effort, budget: &Budget| {
        Prover { instance: &instance, ground: &ground, task: usual(), effort, cache: &cache, budget }.prove(&[0], &[])
    };
    let limit = |effort, budget: &Budget| match prove(effort, budget) {
        Err(NoAnswer::ResourceLimit(limit)) => limit,
        Ok(checked) => match &checked.findings[0] {
            Finding::Undecided(limit) => limit.clone(),
            decided => panic!("{decided:?}"),
        },
        Err(error) => panic!("{error:?}"),
    };
    assert!(matches!(limit(EFFORT, &Budget::with_memory(1 << 18)), ResourceLimit::Memory { .. }));
    let budget = Budget::with_memory(1 << 30);
    assert!(matches!(limit(Effort { proving: 100_000, hunting: 0 }, &budget), ResourceLimit::GaveUp(_)));
    budget.progress.cancelled.store(true, Ordering::Relaxed);
    assert_eq!(limit(EFFORT, &budget), ResourceLimit::Cancelled);
}
