//! Properties that hold only of what `init` can reach.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use stabcheck_lang::{Fairness, Instance, Scheduler};
use stabcheck_proof::{Cache, Effort, Prover};
use stabcheck_verdict::{Budget, Ending, Finding, Method, NoAnswer, ProofLimit, Reason, ResourceLimit, Task};

use crate::compare::{Result, Tally, compare, prove, within};
use crate::random::{scheduling, seeds};
use crate::{instance, request, silent, task};

const EFFORT: Effort = Effort { proving: u64::MAX, hunting: 100_000_000 };

fn usual() -> Task {
    task(Scheduler::Distributed, Fairness::Unfair)
}

fn findings(text: &str, graph: &str, task: Task) -> Vec<Finding> {
    prove(&instance(&request(text), graph).unwrap(), &task, EFFORT, &Cache::new(1 << 28)).unwrap().findings
}

fn prove_some(instance: &Instance, effort: Effort, open: &[usize], holding: &[usize]) -> Vec<Finding> {
    let ground = &stabcheck_ground::unroll(instance).unwrap();
    let cache = &Cache::new(1 << 28);
    let budget = &Budget::with_memory(1 << 30);
    Prover { instance, ground, task: usual(), effort, cache, budget }.prove(open, holding).unwrap().findings
}

/// The length of the counterexample, and how it ends.
fn violation(finding: &Finding) -> (usize, &Ending) {
    let Finding::Violated { counterexample: Some(found), .. } = finding else { panic!("{finding:?}") };
    (found.run.steps.len(), &found.ending)
}

/// A protocol that often falls silent, with few starts and with properties that may hold only from those.
fn initialized(seed: u64) -> (String, &'static str) {
    let (text, graph) = silent::protocol(seed);
    let mut random = ChaCha8Rng::seed_from_u64(!seed);
    let mut pick = |options: &[&'static str]| options[random.next_u32() as usize % options.len()];
    let mut text: String = text.split_inclusive('\n').filter(|line| !line.starts_with("init")).collect();
    let x = pick(&["p.x == 0", "p.x == top", "p.x == min(p.id, top)"]);
    let y = pick(&["p.y", "not p.y", "p.y == p.root"]);
    text += &format!("init when all({x} and {y} for p in nodes)\n");
    let mut predicate = || {
        let quantifier = pick(&["any", "all"]);
        let of_x = pick(&["p.x < top", "p.x > 0", "p.x != 1", "p.x <= p.id"]);
        let of_y = pick(&["and p.y", "or p.y", "or not p.y", "or p.root"]);
        format!("{quantifier}({of_x} {of_y} for p in nodes)")
    };
    text += &format!("property stays: always {} or {}\n", predicate(), predicate());
    text += &format!("property follows: step {} or next({})\n", predicate(), predicate());
    text += &format!("property answers: {} leads to {}\n", predicate(), predicate());
    text += &format!("property comes: converges to {}\n", predicate());
    (text, graph)
}

#[test]
fn random_protocols_with_few_starts_agree_with_the_reference() {
    let cache = Cache::new(1 << 28);
    let mut tally = Tally::default();
    for seed in seeds(0..120) {
        let (text, graph) = initialized(seed);
        let instance = instance(&request(&text), graph).unwrap_or_else(|| panic!("seed {seed} is no model:\n{text}"));
        let task = scheduling(&instance, seed, 0);
        let expected = stabcheck_reference::check(&instance, &task, &Budget::with_memory(4 << 20));
        let context = || format!("seed {seed}, {task:?}, on {graph}:\n{text}");
        tally = tally.join(within(context, || compare(&instance, &task, &expected, &cache)));
    }
    println!("{tally:?}");
    tally.assert_share(Result::SafetyHolds, 95);
    tally.assert_share(Result::SafetyViolated, 95);
    tally.assert_share(Result::Deadlock, 95);
    tally.assert_share(Result::LivenessHolds, 70);
    tally.assert_share(Result::Livelock, 70);
}

const TWINS: &str = "protocol twins on graphs
    var a: 0..50
    var b: 0..50
    init when all(p.a == 0 and p.b == 0 for p in nodes)
    rule both when a < 50 and b < 50 { a := a + 1; b := b + 1 }
    property late: always all(p.a < 50 or p.b > 48 for p in nodes)
    property same: always all(p.a == p.b for p in nodes)
";

#[test]
fn an_invariant_is_a_lemma_whether_it_is_proved_now_or_was_before() {
    let instance = instance(&request(TWINS), "cycle:8").unwrap();
    let checked = prove(&instance, &usual(), EFFORT, &Cache::new(0)).unwrap();
    assert_eq!(checked.statistics.methods, [Method::Induction; 2]);

    // That is enough for induction, and far too little for IC3 to find the lemma by itself.
    let little = Effort { proving: 30_000_000, hunting: 0 };
    assert_eq!(prove_some(&instance, little, &[0], &[]), [Finding::Undecided(Reason::OutOfEffort.into())]);
    assert_eq!(prove_some(&instance, little, &[0], &[1]), [Finding::Holds]);
    assert_eq!(prove_some(&instance, little, &[0, 1], &[]), [Finding::Holds, Finding::Holds]);
}

#[test]
fn a_false_invariant_is_no_lemma() {
    let text = TWINS.replace("a := a + 1;", "a := min(50, a + (if a == 3 then 3 else 1));");
    let found = findings(&text, "path:2", usual());
    assert_eq!([violation(&found[0]).0, violation(&found[1]).0], [48, 4]);
}

#[test]
fn a_counterexample_may_be_long() {
    let text = "protocol clock on graphs
        var x: 0..100
        init when all(p.x == 0 for p in nodes)
        rule tick when all(q.x >= x for q in neighbors) and x < 100 { x := x + 1 }
        property low: always all(p.x < 100 for p in nodes)
        property goes_on: converges to false
        property close: always all(p.x <= q.x + 1 for p in nodes, q in p.neighbors)";
    let found = findings(text, "path:3", usual());
    assert!(matches!(violation(&found[0]), (100.., Ending::Configuration)));
    assert!(matches!(violation(&found[1]), (100.., Ending::Deadlock)));
    assert_eq!(found[2], Finding::Holds);
}

#[test]
fn a_failure_counts_only_if_a_run_comes_to_it() {
    let with_start = |start: u8| {
        let text = format!(
            "protocol p on graphs\nvar x: 0..80\ninit when all(p.x == {start} for p in nodes)
            rule r when x < 80 {{ x := x + 2 }}\nproperty p: silent"
        );
        prove(&instance(&request(&text), "path:2").unwrap(), &usual(), EFFORT, &Cache::new(0))
    };
    assert_eq!(with_start(0).unwrap().findings, [Finding::Holds]);
    assert!(matches!(with_start(1), Err(NoAnswer::ModelError(at)) if at.contains(&79)));
}

#[test]
fn the_lemmas_that_were_found_rule_out_a_livelock() {
    // A node would spin at 7, which it never reaches. That takes a lemma for each odd number below it.
    let text = "protocol p on graphs
        var x: 0..10
        var spin: bool
        init when all(p.x < 1 for p in nodes)
        rule climb when x < 9 and x != 7 { x := x + 2 }
        rule wait when x == 7 { spin := not spin }
        property quiet: silent
        property never_nine: always all(p.x != 9 and (p.x != 7 or p.spin) for p in nodes)";
    let instance = instance(&request(text), "cycle:6").unwrap();
    assert_eq!(prove_some(&instance, EFFORT, &[0, 1], &[]), [Finding::Holds, Finding::Holds]);
    let alone = prove_some(&instance, EFFORT, &[0], &[]);
    assert!(matches!(alone[0], Finding::Undecided(ResourceLimit::GaveUp(Reason::Proof(ProofLimit::LiveMoves(_))))));
}

#[test]
fn a_hard_property_leaves_work_for_an_easy_one() {
    let text = TWINS.replace("property same: always all(p.a == p.b", "property same: always all(p.a < 2");
    let instance = instance(&request(&text), "cycle:8").unwrap();
    let found = prove_some(&instance, Effort { proving: 200_000_000, hunting: 100_000_000 }, &[0, 1], &[]);
    assert_eq!(violation(&found[1]), (2, &Ending::Configuration));
    assert_eq!(found[0], Finding::Undecided(Reason::OutOfEffort.into()));
}
