//! Specifications, ghosts, Byzantine nodes, stale reads and unreliable channels. Every engine shares their
//! lowerings, so each is compared with a twin that is written out by hand.

use stabcheck_lang::{Atomicity, Edition, Fairness, FaultModel, Instance, Lies, Request, Scheduler};
use stabcheck_verdict::{Budget, Finding, Measurement, Task, Unit, Value};

use crate::{assert_refused, file, protocol, proving, request};

pub const FAIRNESS: [Fairness; 4] = [Fairness::Unfair, Fairness::Weak, Fairness::Strong, Fairness::Random];

pub fn instance(request: &Request, graph: &str) -> Instance {
    let protocol = protocol(request, &[]);
    stabcheck_reference::instantiate(&protocol, &stabcheck_network::parse(graph, protocol.family).unwrap().network)
        .unwrap()
}

pub fn task(scheduler: Scheduler, fairness: Fairness) -> Task {
    Task { scheduler, fairness, reduce: true, witnesses: false }
}

pub fn counts(instance: &Instance, task: Task) -> Vec<u64> {
    let count = |finding: &Finding| match finding {
        Finding::Holds => 0,
        Finding::Violated { violations, .. } => violations.as_ref().unwrap().try_into().unwrap(),
        Finding::Undecided(why) => panic!("undecided: {why:?}"),
    };
    stabcheck_search::check(instance, &task, &Budget::with_memory(1 << 30))
        .unwrap()
        .findings
        .iter()
        .map(count)
        .collect()
}

pub fn time(instance: &Instance, task: Task, unit: Unit) -> Value {
    let measurement = Measurement { unit, precision: 1e-9, exact: true };
    stabcheck_search::measure(instance, &task, &measurement, &Budget::with_memory(1 << 30)).unwrap().worst
}

/// The violations under each scheduler and fairness, which must be the same for both.
#[track_caller]
pub fn assert_twins(model: &Instance, twin: &Instance, schedulers: &[Scheduler]) -> Vec<Vec<u64>> {
    assert_eq!(model.configurations(), twin.configurations());
    let tasks = schedulers.iter().flat_map(|&scheduler| FAIRNESS.map(|fairness| task(scheduler, fairness)));
    let compare = |task| {
        let found = counts(model, task);
        assert_eq!(found, counts(twin, task), "{task:?}");
        found
    };
    tasks.map(compare).collect()
}

pub fn read_write(request: Request) -> Request {
    Request { fault_model: FaultModel { atomicity: Some(Atomicity::ReadWrite), ..FaultModel::default() }, ..request }
}

#[test]
fn dijkstras_ring_needs_2n_minus_1_states_under_stale_reads() {
    for (graph, states, violations) in [("ring:3", 3, Some(153)), ("ring:3", 4, Some(64)), ("ring:3", 5, Some(0))]
        .into_iter()
        .chain([("ring:4", 6, None), ("ring:4", 7, Some(0))])
    {
        let claim = proving(&file("models/dijkstra.stab"), &["converges to stable(tokens == 1)"]);
        let ring = instance(&Request { set: vec![("K".into(), states.to_string())], ..read_write(claim) }, graph);
        let found = counts(&ring, task(Scheduler::Distributed, Fairness::Unfair))[0];
        assert!(violations.map_or(found > 0, |expected| found == expected), "{graph}, K = {states}: {found}");
    }
}

#[test]
fn each_read_and_the_program_are_fair_and_equally_likely() {
    const CLAIMS: &str = "
        legitimate when all(p.x for p in nodes) and fresh
        property quiet: silent
        property reads: for p in nodes: recurs fresh_at(p)
        property acts: step all(not p.enabled implies not moved(p) for p in nodes)";
    let model = format!(
        "protocol t on chains\nassume read-write\nvar x: bool
        rule flip when bottom and not succ.x {{ x := not x }}
        rule copy when not bottom and not x and any(q.x for q in neighbors) {{ x := true }}
        def fresh = coherent
        def fresh_at(p) = not enabled(p, read){CLAIMS}"
    );
    let twin = format!(
        "protocol t on chains\nvar x: bool\nvar seen[ins]: bool
        def stale(k) = k < len(ins) and seen[k] != ins[k].source.x
        fair rule act when if bottom then not seen[0] else not x and any(seen[i] for i in ins) {{ x := not x }}
        fair rule read0 when stale(0) {{ seen[0] := ins[0].source.x }}
        fair rule read1 when stale(1) {{ seen[1] := ins[1].source.x }}
        def fresh_at(p) = not p.stale(0) and not p.stale(1)
        def fresh = all(fresh_at(p) for p in nodes){CLAIMS}"
    );
    let [model, twin] = [model, twin].map(|text| instance(&request(&text), "path:3"));
    let found = assert_twins(&model, &twin, &Scheduler::ALL);
    assert!(found[0] != found[1] && found[1] != found[2], "fairness makes no difference: {found:?}");
    let model = instance(&read_write(request(&file("models/dijkstra.stab").replace("K = n", "K = 3"))), "ring:2");
    let twin = "protocol t on rings with root\nvar x: 0..2\nvar c: 0..2
        rule act when (x == c) == root { x := if root then (x + 1) mod 3 else c }
        rule read when c != pred.x { c := pred.x }
        legitimate when count(p.enabled for p in nodes) == 1";
    for unit in [Unit::Moves, Unit::Rounds] {
        let random = task(Scheduler::Distributed, Fairness::Random);
        assert_eq!(time(&model, random, unit), time(&instance(&request(twin), "ring:2"), random, unit));
    }
}

#[test]
fn a_node_copies_only_what_its_rules_can_read() {
    let size = |rules: &str| {
        let text = format!("protocol t on chains\nvar x: bool\nvar y: 0..2\nregister R: 0..4\n{rules}");
        instance(&read_write(request(&text)), "path:3").configurations()
            / instance(&request(&text), "path:3").configurations()
    };
    assert_eq!(size("rule r when x { for o in outs { o.R := o.R div 2 } }"), 1u8.into());
    assert_eq!(size("rule r when not bottom and pred.x { y := 0 }"), 4u8.into());
    assert_eq!(size("rule r when x and top { y := pred.y }"), 3u8.into());
    assert_eq!(size("rule r when x { if bottom and ins[0].R == 0 { y := 0 } }"), 5u8.into());
    assert_eq!(size("rule r { x := neighbors[y mod len(neighbors)].x }"), 16u8.into());
}

#[test]
fn a_read_is_a_move_by_itself_in_a_composed_protocol() {
    let text =
        "protocol t on rings with root\nuse a = \"dijkstra.stab\" with K = 2\nuse b = \"dijkstra.stab\" with K = 2
        compose parallel(a, b)";
    let claims = [
        "for p in nodes: step not (moved(p, read) and moved(p, a, b))",
        "for p in nodes: step moved(p, a) and enabled(p, b.bump, b.copy) implies moved(p, b)",
        "for p in nodes: step not moved(p, read)",
    ];
    let found =
        counts(&instance(&read_write(proving(text, &claims)), "ring:2"), task(Scheduler::Central, Fairness::Unfair));
    assert_eq!(found, [0, 0, 256 - 16]);
}

#[test]
fn a_byzantine_node_writes_anything_and_costs_nothing() {
    const CLAIMS: &str = "
        var x: 0..2 if not root
        register R: bool
        def wrong = not root and x != count(i.R for i in ins)
        property quiet: converges to resting
        property calm: step all(p.root or bad(p) or next(p.x) <= p.x + 1 for p in nodes)
        property low: always all(bad(p) or p.root or p.x < 2 or p.enabled for p in nodes)";
    let model = format!(
        "protocol t on chains with root\nassume byzantine 1
        rule fix when wrong {{ x := count(i.R for i in ins); for o in outs {{ o.R := false }} }}
        def bad(p) = p.byzantine\ndef resting = terminal{CLAIMS}
        property cheap: always most(moves until terminal) >= 2"
    );
    let twin = format!(
        "protocol t on chains with root\nvar evil: bool\ninit when count(p.evil for p in nodes) <= 1
        rule fix when not evil and wrong {{ x := count(i.R for i in ins); for o in outs {{ o.R := false }} }}
        rule lie when evil {{
            if not root {{ choose v in 0..2 {{ x := v }} }}
            for o in outs {{ choose b in [false, true] {{ o.R := b }} }}
        }}
        def bad(p) = p.evil\ndef resting = all(p.evil or not p.enabled for p in nodes){CLAIMS}
        property cheap: always most(count(any(moved(p, fix) for p in nodes)) until resting) >= 2"
    );
    let [model, twin] = [model, twin].map(|text| instance(&request(&text), "path:3"));
    // The twin's liar is owed fairness, which changes nothing since it may write what is there.
    for fairness in FAIRNESS {
        let [found, expected] = [&model, &twin].map(|instance| counts(instance, task(Scheduler::Central, fairness)));
        // A run that starves the correct nodes has infinite `moves`, and a finite `count`.
        let compared = if fairness.forbids_starvation() { 4 } else { 3 };
        assert_eq!(found[..compared], expected[..compared], "{fairness}");
        assert!(found[1] > 0 && found[3] > 0);
    }
}

#[test]
fn an_equivocating_node_is_one_that_writes_a_register_for_each_reader() {
    let model = file("tests/faults/two-counting-var.stab").replace("f = 1", "f = 0");
    let twin = file("tests/faults/two-counting-twin.stab").replace("f = 1", "f = 0");
    let lying = |lies: &str| request(&model.replace("byzantine 1", &format!("byzantine 1 {lies}")));
    let rounds = task(Scheduler::Synchronous, Fairness::Unfair);
    let of_twin = counts(&instance(&request(&twin), "complete:3"), rounds);
    assert!(of_twin[1] > 0, "{of_twin:?}");
    assert_eq!(counts(&instance(&lying("equivocating"), "complete:3"), rounds), of_twin);
    assert_eq!(counts(&instance(&lying("broadcast"), "complete:3"), rounds), [0, 0, 0]);

    // A flag overrides the model, and a node that is surely correct has no value to show.
    let fault_model =
        FaultModel { byzantine_at: vec!["0".into()], lies: Some(Lies::Equivocating), atomicity: None, byzantine: None };
    let one_liar = instance(&Request { fault_model, ..lying("broadcast") }, "complete:3");
    assert_eq!(one_liar.configurations(), (8_u8 * 4).into());
    assert!(counts(&one_liar, rounds)[1] > 0);
}

#[test]
fn a_stale_copy_is_renewed_from_what_an_equivocating_node_shows() {
    const REST: &str = "
        property agree: converges to all(p.x == q.x for p in correct, q in correct)
        property calm: eventually always terminal";
    let model = format!(
        "protocol t on chains\nassume byzantine 1 equivocating, read-write\nvar x: bool
        init when all(p.byzantine == (p.degree == 2) for p in nodes)
        rule copy when degree == 1 and x != neighbors[0].x {{ x := not x }}{REST}"
    );
    let twin = format!(
        "protocol t on chains\nassume byzantine 1, read-write\nvar x: bool\nregister X: bool if degree == 2
        init when all(p.byzantine == (p.degree == 2) for p in nodes)
        rule copy when degree == 1 and x != ins[0].X {{ x := not x }}{REST}"
    );
    let [model, twin] = [model, twin].map(|text| instance(&request(&text), "path:3"));
    for fairness in [Fairness::Unfair, Fairness::Weak, Fairness::Strong] {
        let found = counts(&model, task(Scheduler::Central, fairness));
        assert_eq!(found, counts(&twin, task(Scheduler::Central, fairness)), "{fairness}");
        assert!(found[0] > 0);
    }
}

#[test]
fn a_ghost_that_nothing_checked_depends_on_has_no_slot() {
    let text = "protocol t on rings\nvar x: bool
        ghost var a: bool = false\nghost var b: bool = false\nghost var c: 0..2 = 0
        rule r when x { x := false; let was = pred.a; if was { b := true }; a := true; if b { c := c + 1 } }";
    let slots =
        |claim: &str, edition| instance(&Request { edition, ..proving(text, &[claim]) }, "ring:2").slots.len() / 2;
    let claims = [
        "silent",
        "always any(p.a for p in nodes)",
        "always any(p.b for p in nodes)",
        "recurs any(p.c > 0 for p in nodes)",
    ];
    assert_eq!(claims.map(|claim| slots(claim, Edition::Second)), [1, 2, 3, 4]);
    assert_eq!(slots("silent", Edition::First), 4);
    let central = task(Scheduler::Central, Fairness::Unfair);
    let claim = "always not any(p.b for p in nodes)";
    let [dropped, kept] = [Edition::Second, Edition::First]
        .map(|edition| counts(&instance(&Request { edition, ..proving(text, &[claim]) }, "ring:2"), central));
    assert_eq!([dropped, kept], [[2], [2]]);
}

#[test]
fn no_round_and_no_bound_waits_for_a_byzantine_node() {
    let text = "protocol t on rings\nvar x: 0..3\nrule up when x < 3 { x := x + 1 }\nlegitimate when terminal";
    let at = |request| Request {
        fault_model: FaultModel { byzantine_at: vec!["0".into()], ..Default::default() },
        ..request
    };
    let ring = instance(&at(request(text)), "ring:2");
    for unit in [Unit::Steps, Unit::Moves, Unit::Rounds] {
        for fairness in [Fairness::Weak, Fairness::Bounded(1), Fairness::Random] {
            assert_eq!(time(&ring, task(Scheduler::Central, fairness), unit), Value::Exact(3.into()));
        }
        assert_eq!(time(&ring, task(Scheduler::Central, Fairness::Unfair), unit), Value::Infinite);
    }
    let claims = [
        "for p in correct: always p.x == 0 implies most(count(moved(p)) until not moved(p)) == 3",
        "always len(correct) == 1 and all(p.enabled and p not in correct for p in nodes if p.byzantine)",
        "always most(rounds until false) == infinite",
    ];
    assert_eq!(
        counts(&instance(&at(proving(text, &claims)), "ring:2"), task(Scheduler::Central, Fairness::Bounded(1))),
        [0; 3]
    );
}

#[test]
fn a_ghost_is_a_variable_that_starts_at_its_value() {
    const REST: &str = "
        var x: 0..2
        rule r when x != pred.x { x := pred.x; if pred.runs < 2 { runs := pred.runs + 1 } }
        property few: always all(p.runs < 2 for p in nodes)
        property some: converges to any(p.runs > 0 for p in nodes if not p.root)";
    let model = format!("protocol t on rings with root\nghost var runs: 0..2 = if root then 1 else 0{REST}");
    let twin = format!(
        "protocol t on rings with root\nvar runs: 0..2\ninit when all(p.runs == (if p.root then 1 else 0) for p in nodes){REST}"
    );
    let [model, twin] = [model, twin].map(|text| instance(&request(&text), "ring:3"));
    assert!(!assert_twins(&model, &twin, &[Scheduler::Distributed])[0].contains(&0));
}

#[test]
fn a_ghost_is_no_part_of_faults() {
    let text =
        "protocol t on rings\nvar x: bool\nghost var was: bool = true\nrule r when x { x := false; was := false }
        legitimate when all(not p.x and not p.was for p in nodes)";
    let ring = instance(&proving(text, &["always faults == count(p.x for p in nodes)"]), "ring:3");
    let task = task(Scheduler::Central, Fairness::Unfair);
    assert_eq!(counts(&ring, task), [0]);
    assert_eq!(
        stabcheck_reference::check(&ring, &task, &Budget::with_memory(1 << 30)).unwrap().findings,
        [Finding::Holds]
    );
}

#[test]
fn a_channel_loses_by_a_coin_and_reorders_as_a_multiset() {
    const CLAIMS: &str = "
        var x: 0..1
        def A = first(p for p in nodes if p.bottom)
        def B = first(p for p in nodes if p.top)
        legitimate when A.x != B.x and held(1) == 0
        property once: step held(0) > 0 and held(1) > 0 and moved(B) implies next(B.x) == 0
        property likely: always chance(held(1) == 2 within 3) < 4/9";
    let model = format!(
        "protocol t on chains\nchannel link: 0..1 capacity 2 loses 1/3 unordered if bottom
        fair rule put when bottom {{ send x to outs[0].link; x := 1 }}
        fair rule get when top and len(ins[0].link) > 0 {{ receive m from ins[0].link; x := m }}
        def held(v) = count(m == v for m in A.outs[0].link){CLAIMS}"
    );
    // The bag numbers the pairs of counts (0, 0), (1, 0), (2, 0), (0, 1), (1, 1) and (0, 2).
    let twin = format!(
        "protocol t on chains\nshared var bag: 0..5 if top
        def of(b, v) = if v == 0 then [0, 1, 2, 0, 1, 0][b] else [0, 0, 0, 1, 1, 2][b]
        def code(zeros, ones) = zeros + [0, 3, 5][ones]
        fair rule put when bottom {{
            let b = succ.bag
            with 2/3 {{ if of(b, 0) + of(b, 1) < 2 {{ succ.bag := code(of(b, 0) + 1 - x, of(b, 1) + x) }} }}
            x := 1
        }}
        fair rule get when top and bag != 0 {{
            choose m in 0..1 if of(bag, m) > 0 {{ bag := code(of(bag, 0) - 1 + m, of(bag, 1) - m); x := m }}
        }}
        def held(v) = of(B.bag, v){CLAIMS}"
    );
    let [model, twin] = [model, twin].map(|text| instance(&request(&text), "path:2"));
    assert!(assert_twins(&model, &twin, &[Scheduler::Central])[0][..3].iter().all(|&count| count > 0));
}

#[test]
fn stable_and_eventually_always_are_what_a_count_says() {
    let claims = [
        "always stable(tokens <= 2) == (tokens <= 2 and most(count(next(tokens) > 2) until false) == 0)",
        "always stable(next(tokens) >= tokens) == (most(count(next(tokens) < tokens) until false) == 0)",
        "eventually always tokens == 1",
        "always most(count(tokens != 1) until false) < infinite",
        "eventually always next(tokens) >= tokens",
    ];
    let ring = instance(
        &Request { set: vec![("K".into(), "2".into())], ..proving(&file("models/dijkstra.stab"), &claims) },
        "ring:4",
    );
    let found = counts(&ring, task(Scheduler::Distributed, Fairness::Unfair));
    assert!(found[2] > 0 && found[2] == found[3] && found == [0, 0, found[2], found[3], 0], "{found:?}");
}

#[test]
fn a_run_that_ends_must_end_where_the_predicate_holds() {
    let text = "protocol t on rings\nvar x: 0..2\nrule r when x == 2 { x := 1 }";
    let claims = ["eventually always all(p.x < 2 for p in nodes)", "eventually always all(p.x == 1 for p in nodes)"];
    assert_eq!(
        counts(&instance(&proving(text, &claims), "ring:2"), task(Scheduler::Central, Fairness::Unfair)),
        [0, 5]
    );
}

#[test]
fn what_has_no_meaning_is_refused_with_the_reason() {
    let cases = [
        ("shared var s: bool\nassume central, read-write", "stale reads of a `shared var`"),
        ("shared var s: bool\nassume byzantine 1", "no meaning in a model with a `shared var`"),
        ("channel c: bool capacity 1\nassume byzantine 1", "no meaning in a model with a channel"),
        ("assume byzantine", "write `assume byzantine 1`"),
        ("assume byzantine 1\nassume byzantine 2", "one number of Byzantine nodes"),
        ("rule r when pred.byzantine { }", "a rule cannot see `byzantine`"),
        ("rule r when len(correct) > 1 { }", "a rule cannot see `correct`"),
        ("timeout when any(p.byzantine for p in nodes)", "a rule cannot see `byzantine`"),
        ("requires len(correct) > 1", "cannot depend on it"),
        ("property p: always correct[0].x", "write `for p in correct`"),
        ("rule r when coherent { }", "`coherent` is global"),
        ("rule r when stable(x) { }", "`stable` is global"),
        ("timeout when stable(all(p.x for p in nodes))", "`timeout` cannot depend on `stable`"),
        ("property p: always stable(most(steps until terminal) < 2)", "`most` cannot be used here"),
        ("def f(v) = stable(v)\nproperty p: always all(f(p.x) for p in nodes)", "inside `stable`, a name from outside"),
        ("ghost var g: bool", "a ghost starts at a value"),
        ("ghost var g: bool = x", "cannot depend on it"),
        ("ghost var g: bool = true\nrule r when pred.g { }", "a guard cannot read a ghost"),
        ("ghost var g: bool = true\nrule r { let v = g; x := v }", "`x` would depend on a ghost"),
        ("ghost var g: bool = true\nrule r { if g { with 1/2 { x := true } } }", "`x` would depend on a ghost"),
        ("ghost var g: bool = true\ntimeout when any(p.g for p in nodes)\nrule r when timeout { }", "a guard cannot"),
        ("channel c: bool capacity 1 loses", "write `loses 1/2`"),
        ("channel c: bool capacity 1 unordered unordered", "each once"),
        ("channel c: bool capacity 2 unordered\nrule r when head(ins[0].c) { }", "have no positions"),
        ("property p: <>[] terminal", "`eventually always P`"),
        ("property p: FG terminal", "`converges to stable(P)`"),
        ("property p: ◇□ terminal", "`eventually always P`"),
        ("property p: eventually terminal", "write `converges to P`"),
        ("property p: eventually(terminal)", "write `converges to P`"),
        ("property p: []<> terminal", "write `recurs P`"),
        ("property p: always eventually terminal", "write `recurs P`"),
    ];
    for (rest, words) in cases {
        assert_refused(&request(&format!("protocol t on cycles\nvar x: bool\n{rest}")), &[], words);
    }
}

#[test]
fn the_new_words_stay_free_for_a_model_to_use() {
    let text = "protocol t on rings\nvar byzantine: bool\nvar ghost: bool\ndef correct = nodes\ndef coherent = 1
        def stable(v) = v\ndef F = true\ndef eventually = true\nassume byzantine 1, read-write
        rule read when pred.byzantine { ghost := true }
        property a: F leads to eventually\nproperty b: always stable(coherent == 1) and len(correct) == 2";
    assert_eq!(counts(&instance(&request(text), "ring:2"), task(Scheduler::Central, Fairness::Unfair)), [0, 0]);
}

#[test]
fn a_ghost_outside_its_type_is_an_error() {
    let protocol =
        protocol(&request("protocol t on rings\nghost var g: 0..1 = n\ninit when any(p.g > 0 for p in nodes)"), &[]);
    let network = stabcheck_network::parse("ring:2", protocol.family).unwrap().network;
    assert!(stabcheck_reference::instantiate(&protocol, &network).unwrap_err().message.contains("outside its type"));
}
