//! Models whose verdict would say more than is true. Each gets the right one or is refused, and still loads from
//! a stored report as it was meant.

use std::sync::Arc;

use stabcheck_lang::{Correction, Edition, Fairness, Protocol, Request, Scheduler};
use stabcheck_network::PortOrder::{Cyclic, Seen, Unseen};

use crate::faults::{counts, instance, task};
use crate::{assert_holds, assert_refused, compile_with, file, protocol, proving, request, violations};

fn fault(name: &str) -> Request {
    request(&file(&format!("tests/faults/{name}.stab")))
}

fn stored(request: Request) -> Arc<Protocol> {
    protocol(&Request { edition: Edition::First, ..request }, &[])
}

/// By the interpreter, and by the search on the unrolled terms.
#[track_caller]
fn agreed_violations(request: &Request, graph: &str) -> Vec<u64> {
    let found = violations(&protocol(request, &[]), graph).expect("the model fails");
    assert_eq!(counts(&instance(request, graph), task(Scheduler::Central, Fairness::Unfair)), found);
    found
}

#[test]
fn a_let_keeps_a_value_and_not_a_place() {
    assert_eq!(agreed_violations(&fault("let-aliases-port-array"), "cycle:3"), [296]);
    assert_eq!(agreed_violations(&fault("let-aliases-channel"), "path:2"), [0]);
    assert_eq!(protocol(&fault("let-aliases-channel"), &[]).correction(), Some(Correction::KeptPlace));
}

#[test]
fn what_a_let_or_an_argument_keeps_is_what_a_copy_by_hand_keeps() {
    const DECLARATIONS: &str = "protocol t on chains\nvar y: 0..2\nvar done: bool
        def mine = old\ninit when all(not p.done for p in nodes)";
    const PORTS: &str = "var old[outs]: 0..1";
    const SETS: &str = "var old[outs]: set of neighbor if bottom";
    const LINK: &str = "var old: 0..0\nchannel c: 0..1 capacity 2 drops when full";
    const PAIRS: &str = "var old: 0..0\nchannel c: (0..1, bool) capacity 1 unordered";
    let cases = [
        (PORTS, "let s = old; old[0] := 0; y := s[0]", "y := old[0]; old[0] := 0"),
        (PORTS, "let s = mine; let t = s; old[0] := 0; y := t[outs[0]]", "y := old[0]; old[0] := 0"),
        (PORTS, "let s = self.old; old[0] := 1; y := s[neighbors[0]] + len(s)", "y := old[0] + 1; old[0] := 1"),
        (PORTS, "clear(old)", "y := old[0]; old[0] := 0"),
        (
            SETS,
            "if bottom { let s = old; old[0] := {}; y := len(s[0]) }",
            "if bottom { y := len(old[0]); old[0] := {} }",
        ),
        (LINK, "let s = outs[0].c; send 0 to outs[0].c; y := len(s)", "y := len(outs[0].c); send 0 to outs[0].c"),
        (LINK, "if len(ins[0].c) > 0 { take(ins[0].c) }", "if len(ins[0].c) > 0 { receive m from ins[0].c; y := m }"),
        (
            PAIRS,
            "let s = ins[0].c; if len(s) > 0 { receive m from ins[0].c }; y := sum(k.0 for k in s)",
            "if len(ins[0].c) > 0 { receive m from ins[0].c; y := m.0 } else { y := 0 }",
        ),
    ];
    let claims = [0, 1, 2].map(|y| format!("always all(p.done implies p.y != {y} for p in nodes)"));
    for (declaration, kept, by_hand) in cases {
        let [found, expected] = [kept, by_hand].map(|body| {
            let text = format!(
                "{DECLARATIONS}\n{declaration}\nrule r when not done {{ {body}; done := true }}
                action clear(s) {{ old[0] := 0; y := s[0] }}
                action take(s) {{ receive m from ins[0].c; y := head(s) }}"
            );
            agreed_violations(&proving(&text, &claims.each_ref().map(String::as_str)), "path:2")
        });
        assert_eq!(found, expected, "{kept}");
    }
}

#[test]
fn a_message_keeps_the_type_of_the_port_that_it_came_from() {
    let text = "protocol t on chains\nchannel c: (0..(if bottom then 1 else 2), bool) capacity 1 if degree == 1
        var k: 0..1 if degree == 2\nvar y: bool if degree == 2
        rule r when degree == 2 and len(ins[k].c) > 0 { receive m from ins[k].c; k := 1 - k; y := m.1 }";
    let claim = "for p in nodes if p.degree == 2: step next(p.y) == head(p.ins[p.k].c).1";
    assert_eq!(agreed_violations(&proving(text, &[claim]), "path:3"), [0]);
}

#[test]
fn a_kept_value_cannot_stand_for_its_place() {
    let cases = [
        ("rule r { let s = old; s[0] := 0 }", "is not `old` itself"),
        ("action put(link) { send 0 to link }\nrule r { put(outs[0].c) }", "keep or pass only the port"),
        ("rule r { let s = ins[0].c; receive m from s }", "is not `c` itself"),
        (
            "def later(s) = next(len(s))\nproperty p: step all(later(p.ins[0].c) > 0 for p in nodes)",
            "keeps what it held",
        ),
        ("def ever(s) = stable(s[0] == 0)\nproperty p: always all(ever(p.old) for p in nodes)", "keeps what it held"),
    ];
    for (lines, words) in cases {
        let model = request(&format!("protocol t on rings\nvar old[ins]: 0..1\nchannel c: 0..1 capacity 1\n{lines}"));
        assert_refused(&model, &[], words);
        stored(model);
    }
    let unordered =
        "protocol t on rings\nchannel c: bool capacity 2 unordered\nrule r { let s = ins[0].c; if s[0] { } }";
    assert_refused(&request(unordered), &[], "have no positions");
}

#[test]
fn an_assumption_cannot_depend_on_stable() {
    assert_refused(&fault("assume-stable-panic"), &[], "cannot depend on `stable`");
    let through_legitimate =
        "protocol t on rings\nvar x: bool\nlegitimate when stable(terminal)\nassume not legitimate";
    assert_refused(&request(through_legitimate), &[], "cannot depend on `stable`");
}

#[test]
fn a_first_that_may_fail_before_its_node_depends_on_the_nodes_numbers() {
    let risky = protocol(&fault("first-risky-root"), &[]);
    assert!(risky.node_order_use().is_some());
    assert!(risky.correction().is_some());
    let cases = [
        ("p.root and 6 div p.k > 0", false),
        ("p.k + 1 > 0 and any(q.k mod 2 == 0 for q in p.neighbors) and p.root", false),
        ("6 div p.k > 0 and p.root", true),
        ("p.some and p.root", true),
        ("p.par.k == 0 if p.root", true),
        ("p.k + 9223372036854775807 > 0 and p.id == 0", true),
        ("p.k == 0 and p.id == 6 div (n - 2)", true),
        ("true, j in 0..6 div p.k if p.root", true),
    ];
    for (filter, depends) in cases {
        let text = format!(
            "protocol t on graphs with root, ids\nvar k: 0..1\nvar some: bool if root\nvar par: neighbor or none
            property p: always first(p.k for p in nodes if {filter}) < 2"
        );
        assert_eq!(protocol(&request(&text), &[]).node_order_use().is_some(), depends, "{filter}");
    }
}

#[test]
fn a_port_index_whose_advance_may_overflow_sees_the_ports() {
    let overflowing = protocol(&fault("dir-overflow"), &[]);
    assert_eq!((overflowing.visibility().outs, overflowing.correction()), (Seen, Some(Correction::HiddenFailure)));
    let cases = [
        ("dir + k", Cyclic),
        ("dir - SMALL * n", Cyclic),
        ("dir + count(q.k > 0 for q in neighbors)", Cyclic),
        ("BIG + dir", Seen),
        ("dir - (0 - BIG)", Seen),
        ("dir + far", Seen),
        ("dir + free", Seen),
        ("dir + max(j for j in [1, BIG])", Seen),
    ];
    for (sum, order) in cases {
        let text = format!(
            "protocol t on graphs\nparam SMALL = 3\nparam BIG = 2 ** 62 + (2 ** 62 - 2)\nvar dir: 0..len(outs)-1
            var k: 0..3\nvar far: BIG - 1..BIG\nvar free: 0.. from 0..1\nregister R: bool
            rule r when outs[({sum}) mod len(outs)].R {{ }}"
        );
        assert_eq!(protocol(&request(&text), &[]).visibility().outs, order, "{sum}");
    }
}

#[test]
fn a_list_sees_the_ports_only_if_its_order_is_used() {
    let cases = [
        ("x := max([0] ++ [q.x for q in neighbors])", Unseen),
        ("x := len([q for q in neighbors if q.x > 0] ++ []) mod 2", Unseen),
        ("let xs = [q.x for q in neighbors]; if 1 in xs { x := sum(xs ++ xs) mod 2 }", Unseen),
        ("x := least(if x > 0 then [x] else [q.x for q in neighbors])", Unseen),
        ("choose v in [x] ++ [q.x for q in neighbors] { x := v }", Unseen),
        ("x := min(q.x for q in {r for r in neighbors if r.x > 0} ++ [self])", Unseen),
        ("let s = old; for o in outs { old[o] := s[o] }", Unseen),
        ("x := ([q.x for q in neighbors] ++ [0])[0]", Seen),
        ("let xs = [q.x for q in neighbors]; x := max(xs) * head(xs)", Seen),
        ("x := max(take([q.x for q in neighbors], 1))", Seen),
        ("for v in [q.x for q in neighbors] { x := v }", Seen),
        ("x := max(xs[0] for xs in [[q.x for q in neighbors]])", Seen),
        ("if [q.x for q in neighbors] == [0, 1] { x := 0 }", Seen),
        ("x := first({r for r in neighbors if r.x > 0} ++ [self]).x", Seen),
    ];
    for (body, order) in cases {
        let text = format!(
            "protocol t on graphs\nvar x: 0..1\nvar old[outs]: bool\ndef least(xs) = min(xs)\nrule r {{ {body} }}"
        );
        assert_eq!(protocol(&request(&text), &[]).visibility().outs, order, "{body}");
    }
    let over_nodes = "protocol t on graphs\nvar x: 0..1\nproperty p: always max([0] ++ [p.x for p in nodes]) < 2";
    assert_eq!(protocol(&request(over_nodes), &[]).node_order_use(), None);
}

#[test]
fn the_place_that_makes_ports_or_identifiers_matter_is_known() {
    let text = "protocol t on graphs with ids\nvar dir: 0..len(outs)-1\nvar x: bool
        rule a when neighbors[dir].x { x := id > 1 }
        rule b when first(q.x for q in neighbors) { }";
    let protocol = protocol(&request(text), &[]);
    let seen = protocol.sightings();
    let [ports, ids] = [seen.ports, seen.ids].map(|span| span.unwrap().text(&protocol.sources));
    assert_eq!((ports, ids, seen.root), ("first(q.x for q in neighbors)", "id", None));
}

#[test]
fn div_goes_with_mod() {
    let text = "protocol t on rings with root\nvar a: -7..7 if root\nvar b: -3..3 if root";
    let claims = [
        "always 7 div -2 == -3 and -7 div -2 == 4 and -7 div 2 == -4",
        "always root.b != 0 implies (root.a div root.b) * root.b + root.a mod root.b == root.a",
    ];
    assert_eq!(agreed_violations(&proving(text, &claims), "ring:2"), [0, 0]);
    assert_eq!(protocol(&proving(text, &claims), &[]).correction(), Some(Correction::Div));
    let as_it_was = stored(proving(text, &["always 7 div -2 == -4 and -7 div -2 == 3 and -7 div 2 == -4"]));
    assert_eq!((violations(&as_it_was, "ring:2"), as_it_was.correction()), (Some(vec![0]), None));
}

#[test]
fn a_variable_that_is_an_ident_implies_one_fake() {
    assert_eq!(protocol(&fault("nofakes"), &[]).fakes, Some(1));
    assert!(violations(&protocol(&fault("nofakes"), &[]), "path:2").is_some());
    assert_eq!(stored(fault("nofakes")).fakes, Some(0));
    let part = ("part.stab", "protocol p on graphs with ids fakes 2\nvar y: ident");
    let cases = [
        ("", "var x: set of ident up to 1", 1),
        ("", "channel c: enum { ask(enum { who(ident) }) } capacity 1", 1),
        ("", "var x: array[ident] of bool", 1),
        ("", "use p = \"part.stab\"", 2),
        ("", "input x: ident\nghost var g: ident = id", 0),
        ("", "var x: bool\nrule r { x := all(q.id < id for q in neighbors) }", 0),
        ("", "var x: 0..n\nrule r { x := count(q.id < id for q in neighbors) + id mod 2 }", 0),
        ("", "var x: neighbor\nrule r { x := argmin(q.id for q in neighbors) }", 0),
        (" fakes 0", "var x: ident", 0),
    ];
    for (header, lines, fakes) in cases {
        let text = format!("protocol t on graphs with ids{header}\n{lines}");
        assert_eq!(protocol(&request(&text), &[part]).fakes, Some(fakes), "{lines}");
    }
    assert_holds("protocol t on rings with ids\nvar x: ident", &[], "ring:2", &["always all(p.x <= 2 for p in nodes)"]);
}

#[test]
fn an_identifier_in_a_plain_number_is_refused() {
    assert_refused(&fault("ids-no-warning"), &[], "give it the type `ident`, or write `with ids fakes 0`");
    assert_eq!(stored(fault("ids-no-warning")).fakes, Some(0));
    let rules = [
        "rule r { x := id + 1 }",
        "rule r { for q in neighbors { let v = q.id; x := v } }",
        "rule r { choose v in [id] ++ [q.id for q in neighbors] { x := v } }",
        "rule r { x := first(v for v in 0..n-1 if v == id) }",
        "rule r when any(q.id == x for q in neighbors) { x := 0 }",
        "rule r { send ask(id) to outs[0].c }",
        "rule r { known := union(known, {id}) }",
        "rule r when seen[id] { }",
    ];
    for rule in rules {
        let text = format!(
            "protocol t on graphs with ids\nvar x: 0..n\nvar known: set of 0..n-1\nvar seen: array[0..n-1] of bool
            channel c: enum {{ ask(0..n-1) }} capacity 1\n{rule}"
        );
        assert_refused(&request(&text), &[], "stores identifiers");
        protocol(&request(&text.replace("with ids", "with ids fakes 0")), &[]);
    }
}

#[test]
fn a_byzantine_node_must_be_an_adversary_of_a_stated_kind() {
    let refusal = |protocol: &Protocol, scheduler, fairness| Some(protocol.refusal_under(scheduler, fairness)?.message);
    let text = file("tests/faults/two-counting-var.stab");
    let silent = protocol(&request(&text), &[]);
    assert!(refusal(&silent, Scheduler::Synchronous, Fairness::Unfair).unwrap().contains("another value"));
    assert!(refusal(&silent, Scheduler::Central, Fairness::Random).unwrap().contains("no adversary"));
    assert_eq!(refusal(&silent, Scheduler::Distributed, Fairness::Strong), None);
    let said = protocol(&request(&text.replace("byzantine 1", "byzantine 1 broadcast")), &[]);
    for clear in [said, protocol(&fault("two-counting-twin"), &[])] {
        assert_eq!(refusal(&clear, Scheduler::Synchronous, Fairness::Unfair), None);
    }
    assert_eq!(refusal(&stored(request(&text)), Scheduler::Synchronous, Fairness::Random), None);
}

#[test]
fn lossy_is_refused_and_was_drops_when_full() {
    assert_refused(&fault("lossy"), &[], "write `drops when full`");
    assert_refused(&fault("lossy"), &[], "`loses 1/2`");
    assert_eq!(violations(&stored(fault("lossy")), "ring:3"), Some(vec![0]));
}

#[test]
fn a_part_whose_rules_never_run_is_refused() {
    assert_refused(&fault("idle"), &[], "the rules of `tree` never run");
    stored(fault("idle"));
    let files = [
        ("rise.stab", "protocol r on rings\nvar x: bool\naction up { x := true }\naction nod { }\nrule r { up }"),
        ("outer.stab", "protocol o on rings\nuse a = \"rise.stab\"\nrule r when a.x { }"),
    ];
    let cases = [
        ("use a = \"rise.stab\"\nrule r when a.x { }", false),
        ("use a = \"rise.stab\"\naction unused { a.up }", false),
        ("use o = \"outer.stab\"\ncompose o", false),
        ("use a = \"rise.stab\"\ncompose a", true),
        ("use a = \"rise.stab\"\nrule r { a.nod }", true),
        ("use a = \"rise.stab\"\nrule r { a.x := false }", true),
    ];
    for (lines, runs) in cases {
        let compiled = compile_with(&request(&format!("protocol t on rings\n{lines}")), &files);
        assert_eq!(
            compiled.as_ref().err().map(|errors| errors.to_string().contains("never run")),
            (!runs).then_some(true),
            "{lines}"
        );
    }
}
