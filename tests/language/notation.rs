//! The notation of papers. Each piece is a lowering, so each is compared with a twin that is written out by hand.

use std::sync::Arc;

use stabcheck_lang::{Embedded, Fairness, Instance, Request, Scheduler};
use stabcheck_verdict::{Budget, Unit};

use crate::faults::{FAIRNESS, assert_twins, counts, instance, read_write, task, time};
use crate::{assert_refused, protocol, proving, request, violations};

fn composed(text: &str, files: &[(&str, &str)], graph: &str) -> Instance {
    let protocol = protocol(&request(text), files);
    let network = stabcheck_network::parse(graph, protocol.family).unwrap().network;
    stabcheck_reference::instantiate(&protocol, &network).unwrap()
}

/// Each claim holds by the interpreter, and by the search on the unrolled terms.
#[track_caller]
fn assert_hold(text: &str, graph: &str, claims: &[&str]) {
    crate::assert_holds(text, &[], graph, claims);
    let found = counts(&instance(&proving(text, claims), graph), task(Scheduler::Central, Fairness::Unfair));
    assert_eq!(found, vec![0; claims.len()]);
}

#[test]
fn a_transformer_calls_the_actions_of_the_part_that_it_composes() {
    const CLAIMS: &str = "
        legitimate when all(not p.busy and p.agrees for p in nodes)
        property live: for p in nodes: recurs p.clock == 0";
    let input = "protocol input on graphs\nvar c: 0..2\naction reset { c := 0 }
        rule tick when all(q.c in {c, (c + 1) mod 3} for q in neighbors) { c := (c + 1) mod 3 }";
    let model = format!(
        "protocol t on graphs\nuse I = \"input.stab\"\nvar busy: bool
        def clock = I.c\ndef agrees = all(q.clock == clock for q in neighbors)
        rule start when not busy and clock == 2 and not agrees {{ busy := true; I.reset }}
        rule stop when busy {{ busy := false }}
        compose parallel(self, I when not any(q.busy for q in neighbors)){CLAIMS}"
    );
    let twin = format!(
        "protocol t on graphs\nvar clock: 0..2\nvar busy: bool\ndef agrees = all(q.clock == clock for q in neighbors)
        def starts = not busy and clock == 2 and not agrees
        def ticks = all(not q.busy and q.clock in {{clock, (clock + 1) mod 3}} for q in neighbors)
        rule both when starts or busy or ticks {{
            let will_tick = ticks
            if starts {{ busy := true; clock := 0 }} else {{ busy := false }}
            if will_tick {{ clock := (clock + 1) mod 3 }}
        }}{CLAIMS}"
    );
    let found = assert_twins(
        &composed(&model, &[("input.stab", input)], "path:3"),
        &composed(&twin, &[], "path:3"),
        &Scheduler::ALL,
    );
    assert!(found.iter().flatten().any(|&count| count > 0));
}

#[test]
fn an_indexed_rule_is_one_rule_for_each_item() {
    const CLAIMS: &str = "
        legitimate when all(p.x == 2 for p in nodes)
        property only: for p in nodes: step moved(p, set_any) == (moved(p) and not moved(p, rest) and not moved(p, idle))
        property when_enabled: always all(p.enabled for p in nodes)
        property back: for p in nodes: recurs p.x == 1";
    let guard = |i: &str| format!("x != {i} and pred.x != {i}");
    for fair in ["", "fair "] {
        let model = format!(
            "protocol t on rings\nvar x: 0..2\nrule idle when x == 0 {{ }}
            {fair}rule put(i) for i in 0..2 if i > 0 when {} {{ x := i }}\nelse rule rest {{ x := 0 }}{}",
            guard("i"),
            CLAIMS.replace("set_any", "put")
        );
        let twin = format!(
            "protocol t on rings\nvar x: 0..2\nrule idle when x == 0 {{ }}
            {fair}rule one when {0} {{ x := 1 }}\n{fair}rule two when {1} {{ x := 2 }}
            rule rest when not ({0}) and not ({1}) {{ x := 0 }}{2}",
            guard("1"),
            guard("2"),
            CLAIMS.replace("set_any", "one, two")
        );
        for atomicity in [|request| request, read_write] as [fn(Request) -> Request; 2] {
            let [model, twin] = [&model, &twin].map(|text| instance(&atomicity(request(text)), "ring:2"));
            assert_twins(&model, &twin, &[Scheduler::Central, Scheduler::Distributed]);
            let random = task(Scheduler::Central, Fairness::Random);
            assert_eq!(time(&model, random, Unit::Steps), time(&twin, random, Unit::Steps));
        }
    }
}

#[test]
fn an_indexed_rule_is_named_by_its_number_or_its_position() {
    let text = "protocol t on graphs\nassume byzantine 1\nvar par: neighbor
        rule down(i) for i in -2..-1 { }\nrule none_ for i in 1..0 { }\nrule adopt(q) for q in neighbors when par != q { par := q }
        property idle: for p in nodes: step not moved(p, none_)";
    let star = instance(&request(text), "path:3");
    let names: Vec<_> = star.protocol.rules.iter().map(|rule| rule.name.as_str()).collect();
    assert_eq!(names, ["down(-2)", "down(-1)", "adopt[0]", "adopt[1]", "byzantine"]);
    assert_eq!(counts(&star, task(Scheduler::Central, Fairness::Unfair)), [0]);
    assert_eq!(star.protocol.own_rules().len(), 4);
}

/// A run has infinitely many steps of a kind just if, from everywhere, it comes to one more. The twin counts those.
#[test]
fn a_step_as_a_target_is_a_ghost_that_records_it() {
    let text = "protocol t on chains with root\nvar x: 0..2\nvar y: bool
        rule up when x < 2 and (root or y) { x := x + 1 }
        fair rule wrap when x == 2 and all(q.x > 0 for q in neighbors) { x := 0 }
        rule flip when not root and x == 0 { y := not y }";
    let cases = [
        ("moved(root, wrap)", "root", "wrap"),
        ("any(moved(p, up, wrap) for p in nodes if not p.root)", "not root", "up wrap"),
        ("any(moved(p) for p in nodes)", "true", "up wrap flip"),
        ("next(root.x) < root.x or moved(root.succ, flip)", "true", "root-wrap flip"),
        ("any(not p.root and next(p.x) != p.x for p in nodes)", "not root", "up wrap"),
        ("any(p.x < next(p.x) for p in nodes)", "true", "up"),
    ];
    let mut verdicts = Vec::new();
    for (target, at, rules) in cases {
        let records = |rule: &str| match (rules.contains(&format!("root-{rule}")), rules.contains(rule)) {
            (true, _) => "; if root { done := true } }".to_owned(),
            (_, true) => format!("; if {at} {{ done := true }} }}"),
            _ => " }".to_owned(),
        };
        let twin = text
            .replace("x + 1 }", &format!("x + 1{}", records("up")))
            .replace("x := 0 }", &format!("x := 0{}", records("wrap")))
            .replace("not y }", &format!("not y{}", records("flip")));
        let twin = format!("{twin}\nghost var done: bool = false");
        for scheduler in Scheduler::ALL {
            for fairness in FAIRNESS {
                let holds = |text: &str, claim: &str| {
                    counts(&instance(&proving(text, &[claim]), "path:2"), task(scheduler, fairness)) == [0]
                };
                // Every configuration is a start, so each form asks the same.
                let expected = holds(&twin, "converges to any(p.done for p in nodes)");
                for form in ["recurs", "converges to", "true leads to"] {
                    assert_eq!(
                        holds(text, &format!("{form} {target}")),
                        expected,
                        "{form} {target}, {scheduler}, {fairness}"
                    );
                }
                verdicts.push(expected);
            }
        }
    }
    assert!(verdicts.contains(&true) && verdicts.contains(&false));
}

#[test]
fn a_step_that_happens_once_converges_and_does_not_recur() {
    let part = ("part.stab", "protocol p on rings\nvar x: bool\nrule r when not x { x := true }");
    let text = "protocol t on rings\nuse a = \"part.stab\"\nuse b = \"part.stab\"\ncompose parallel(a, b)
        init when all(not p.a.x and not p.b.x for p in nodes)
        property once: for p in nodes: converges to moved(p)
        property again: for p in nodes: recurs moved(p)
        property owed: for p in nodes: not p.a.x leads to moved(p, b)
        property met: for p in nodes: recurs moved(p) or p.a.x";
    let found = violations(&protocol(&request(text), &[part]), "ring:2").unwrap();
    assert_eq!(found.iter().map(|&count| count == 0).collect::<Vec<_>>(), [true, false, true, true]);
}

#[test]
fn floor_and_ceil_round_fractions_logarithms_and_roots() {
    let text = "protocol t on rings with root\nparam half = 1/2\nconst BITS = ceil(log2(n + 3))
        var a: -9..9 if root\nvar b: -3..3 if root\nvar x: 0..BITS if not root
        def A = root.a\ndef B = root.b
        rule r when not root and x < floor(sqrt(2 * BITS)) { x := ceil(x * half + 1) }";
    let claims = [
        "always BITS == 3 and floor(-7/2) == -4 and ceil(-7/2) == -3 and floor(3) == 3 and ceil(n * log2(5)) == 5",
        "always B != 0 implies floor(A / B) <= A / B < floor(A / B) + 1 and ceil(A / B) - 1 < A / B <= ceil(A / B)",
        "always floor(A * half + B / 3) == (3 * A + 2 * B) div 6 and ceil(A * half) == (A + 1) div 2",
        "always A > 0 implies floor(log2(A)) == count(2 ** k <= A for k in 1..4) and ceil(log2(A)) == count(2 ** k < A for k in 0..4)",
        "always A >= 0 implies floor(sqrt(A)) == count(k * k <= A for k in 1..4) and ceil(sqrt(A)) == count(k * k < A for k in 0..4)",
        "always A > 0 implies (log2(A) < sqrt(A)) == (A < 4)",
        "always most(steps until terminal) <= n * log2(3)",
    ];
    assert_hold(text, "ring:2", &claims);
    for failing in ["floor(log2(A))", "ceil(sqrt(A))", "floor(1 / B + half)"] {
        assert_eq!(violations(&protocol(&proving(text, &[&format!("always {failing} < 99")]), &[]), "ring:2"), None);
    }
}

#[test]
fn min_and_max_have_a_default() {
    let text = "protocol t on graphs\nvar x: 0..2\ndef higher = [q.x for q in neighbors if q.x > x]";
    let claims = [
        "for p in nodes: always min(q.x for q in p.neighbors if q.x > p.x, default = 7) == min([7] ++ p.higher)",
        "for p in nodes: always max(p.higher, default = p.x) == max([p.x] ++ p.higher)",
        "for p in nodes: always (max((q.x, 1) for q in p.neighbors if q.x > p.x, default = (0, 0)).1 == 0) == (p.higher == [])",
        "for p in nodes: always (min(p.higher, default = none) == none) == (p.higher == [])",
    ];
    assert_hold(text, "path:3", &claims);
}

#[test]
fn port_is_the_number_of_the_port_to_a_neighbour() {
    let claims = [
        "for p in nodes, k in 0..p.degree - 1: always p.port(p.neighbors[k]) == k and p.port(p.ins[k]) == k",
        "for p in nodes: always p.outs[p.own].target == p.par",
    ];
    assert_hold("protocol t on graphs\nvar par: neighbor\ndef own = port(par)", "0-2,0-3,0-1,1-2", &claims);
    let next = "protocol t on trees\nvar par: neighbor
        rule turn when par.par != self { par := neighbors[(par + 1) mod degree] }\nlegitimate when terminal";
    assert_refused(&request(next), &[], "`port(q)`");
    let by_hand = "first(k for k in 0..degree - 1 if neighbors[k] == par) + 1";
    let [model, twin] =
        ["port(par) + 1", by_hand].map(|sum| instance(&request(&next.replace("par + 1", sum)), "star:4"));
    assert_twins(&model, &twin, &[Scheduler::Distributed]);
}

#[test]
fn the_search_agrees_with_the_interpreter_on_random_protocols_with_this_notation() {
    let budget = Budget::with_memory(1 << 30);
    let mut compared = 0;
    for seed in 0..40 {
        let case = stabcheck_generate::notation_case(seed);
        let request = Request { properties: vec!["noted".to_owned()], ..case.request() };
        let protocol = Arc::new(stabcheck_lang::compile(&request, &Embedded(&case.parts)).unwrap().protocol);
        let instance = stabcheck_reference::instantiate(&protocol, &case.network).unwrap();
        if instance.configurations() > 2000_u32.into() {
            continue;
        }
        let task = task(Scheduler::Central, FAIRNESS[compared % FAIRNESS.len()]);
        let expected = stabcheck_reference::check(&instance, &task, &budget).ok().map(|checked| checked.findings);
        let found = stabcheck_search::check(&instance, &task, &budget).ok().map(|checked| checked.findings);
        assert_eq!(found, expected, "{case}");
        compared += usize::from(found.is_some());
    }
    assert!(compared >= 10, "{compared}");
}

#[test]
fn other_spellings_get_a_hint() {
    let cases = [
        ("rule r when forall q in neighbors: q.x { }", "all(P for q in neighbors)"),
        ("rule r when exists(q in neighbors: q.x) { }", "any(P for q in neighbors)"),
        ("rule r when forall(q.x for q in neighbors) { }", "all(P for q in neighbors)"),
        ("rule r { for i in range(n) { } }", "`0..k-1`"),
        ("var y: 0..Delta", "`max_degree`"),
        ("var y: 0..Δ", "`max_degree`"),
        ("rule r { s := s | s }", "`union(a, b)`"),
        ("rule r { s := s || s }", "`union(a, b)`"),
        ("var y: 0..log2(n)", "`ceil(log2(x))`"),
        ("rule r { with sqrt(1/2) { } }", "must be rounded"),
        ("property p: always floor(most(steps until terminal)) > 0", "cannot be rounded"),
        ("rule r { let v = uniform([1/2, 1]) }", "cannot be a fraction"),
        ("rule r when sum(s, default = 0) > 0 { }", "takes 1 argument"),
        ("rule r when abs(default = 0) > 0 { }", "`default` belongs last in `min` or `max`"),
        ("rule r(i) when x { }", "`rule NAME(i) for i in LIST"),
        ("rule r(i) for j in 0..1 { }", "its `for` gives `j`"),
        ("rule r(i, j) for i in 0..1, j in 0..1 { }", "a rule has one index"),
        ("rule r(i) for i in s { }", "cannot change during a run"),
        ("property p: for p in nodes: recurs not moved(p)", "cannot be a target"),
        ("property p: for p in nodes: recurs moved(p) and p.x", "cannot be a target"),
        ("property p: recurs all(moved(p) for p in nodes)", "cannot be a target"),
        ("property p: for p in nodes: recurs next(p.s) != p.s", "cannot be a target"),
        ("property p: for p in nodes: moved(p) leads to p.x", "is about a step"),
    ];
    for (rest, words) in cases {
        assert_refused(&request(&format!("protocol t on graphs\nvar x: bool\nvar s: set of 0..1\n{rest}")), &[], words);
    }
}
