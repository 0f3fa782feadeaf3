//! What the analyses say of small models. `tests/language` confirms such answers by running the models.

use stabcheck_lang::{Embedded, Protocol, Request, Source, compile};
use stabcheck_network::PortOrder::{Cyclic, Seen, Unseen};

/// A protocol with these lines, and with the port indices `dir` and `last` for `outs`, and `back` for `ins`.
fn protocol(family: &str, lines: &str) -> Protocol {
    let text = format!(
        "protocol t on {family}
        var x: bool\nvar k: 0..3\nregister R: bool\nchannel c: bool capacity 1
        var dir: 0..len(outs)-1\nvar last: 0..len(outs)-1\nvar back: 0..len(ins)-1
        def has_id(q, k) = q.id == k\ndef dir_of(q) = q.dir\ndef same(k) = k
        {lines}"
    );
    compile(&Request::new(Source::new("t.stab", text)), &Embedded(&[])).unwrap_or_else(|why| panic!("{why}")).protocol
}

#[test]
fn a_directed_side_is_seen_on_its_own() {
    let cases = [
        ("ins[0].R", Seen, Unseen),
        ("preds[dir].x", Seen, Unseen),
        ("succs[back] == self", Unseen, Seen),
        ("ins[back].R and outs[dir].R", Cyclic, Cyclic),
        ("preds[back] == succs[dir]", Cyclic, Cyclic),
        ("neighbors[0] == self", Seen, Seen),
        ("neighbors[dir] == self", Seen, Seen),
        ("outs[preds[back].dir].R", Cyclic, Seen),
        ("ins[back].R and outs[dir].R and back == dir", Seen, Seen),
        ("outs[(dir + 1) mod len(ins)].R", Unseen, Seen),
    ];
    for (guard, ins, outs) in cases {
        let seen = protocol("digraphs", &format!("rule r when {guard} {{ }}")).visibility();
        assert_eq!((seen.ins, seen.outs), (ins, outs), "{guard}");
    }
}

#[test]
fn a_port_index_may_only_be_copied_compared_and_advanced() {
    let harmless = [
        "rule r { dir := last }",
        "rule r { let j = dir; last := j }",
        "rule r { dir := if x then dir else last }",
        "rule r { dir := (dir + k) mod len(outs) }",
        "rule r { dir := (k + dir) mod len(ins) }",
        "rule r { dir := (dir - 1) mod len(neighbors) }",
        "rule r { dir := (dir + last) mod len(outs) }",
        "rule r { dir := dir mod len(outs) }",
        "rule r { dir := same((last + 1) mod len(outs)) }",
        "rule r when dir == last or dir != back { }",
        "property p: for p in nodes: step next(p.dir) == p.last",
    ];
    let exposing = [
        "rule r { dir := 0 }",
        "rule r { k := dir }",
        "rule r { let j = dir; k := j }",
        "rule r { dir := if x then dir else 0 }",
        "rule r { dir := if dir < 1 then dir else last }",
        "rule r { dir := (k - dir) mod len(outs) }",
        "rule r { dir := (dir + dir) mod len(outs) }",
        "rule r { dir := (dir * 2) mod len(outs) }",
        "rule r { dir := (dir + 1) mod 2 }",
        "rule r { k := 1 mod dir }",
        "rule r { if dir == 0 { } }",
        "rule r { with dir / 9 { } }",
        "rule r { for j in 0..dir { } }",
        "rule r { choose j in [dir] { } }",
        "rule r { send dir > 0 to outs[dir].c }",
        "rule r { k := [0, 1, 2][dir] }",
        "rule r { k := [dir][0] }",
        "rule r when dir < last { }",
        "rule r when any(q.dir == dir for q in neighbors) { }",
        "rule r when neighbors[dir].dir == dir { }",
        "rule r when dir_of(neighbors[dir]) == dir_of(neighbors[dir]) { }",
        "def twice = dir_of(neighbors[dir])\nrule r when twice == twice { }",
        "def both(q) = (q.dir, q.last)\nrule r { let (a, b) = both(neighbors[dir]); x := a == b }",
        "rule r { dir := last; last := back; back := 0 }",
        "init when all(p.dir == 0 for p in nodes)",
        "legitimate when all(p.dir == 0 for p in nodes)",
        "property p: for p in nodes: step next(p.dir) == 0",
        "property p: always most(steps until any(p.dir == 0 for p in nodes)) < 3",
    ];
    for (lines, order) in [(&harmless[..], Cyclic), (&exposing[..], Seen)] {
        for line in lines {
            let seen = protocol("graphs", &format!("rule look when outs[dir].R {{ }}\n{line}")).visibility();
            assert_eq!((seen.ins, seen.outs), (order, order), "{line}");
        }
    }
}

#[test]
fn only_a_variable_of_exactly_the_ports_numbers_is_a_port_index() {
    for declared in ["j: 1..len(outs)-1", "j: 0..len(outs)-2", "j: 0..len(outs)+1", "j: 0..n-1", "j: 0..len(0..2)-1"] {
        let seen = protocol("graphs", &format!("var {declared}\nrule r when outs[j].R {{ }}")).visibility();
        assert_eq!(seen.outs, Seen, "{declared}");
    }
}

#[test]
fn the_order_of_the_ports_is_seen_wherever_it_can_matter() {
    let cases = [
        ("rule r { for o in outs { o.R := not o.R } }", Unseen),
        ("rule r { for o in outs { o.R := x; send o.R to o.c } }", Unseen),
        ("rule r { for j in 0..1 { x := not x } }", Unseen),
        ("rule r { choose o in outs { x := o.R }; uniform(outs).R := true }", Unseen),
        ("rule r when sum(q.k for q in neighbors) < product(q.k for q in neighbors) { }", Unseen),
        ("rule r { for o in outs { x := o.R } }", Seen),
        ("rule r { for o in outs { if x { o.R := not any(e.R for e in outs) } } }", Seen),
        ("rule r { for o in outs { send any(len(e.c) > 0 for e in outs) to o.c } }", Seen),
        (
            "rule r { for i in ins { receive m from i.c; for e in ins, w in e.c { if w { receive v from i.c } } } }",
            Seen,
        ),
        ("rule r { with 1/2 { } else { x := first(o.R for o in outs) } }", Seen),
        ("rule r { receive m from ins[0].c }", Seen),
        ("rule r { outs[0].R := true }", Seen),
        ("rule r when [outs[0].R][0] { }", Seen),
        ("var y: bool if neighbors[0].root", Seen),
        ("var y: 0..(if neighbors[0].root then 1 else 2)", Seen),
        ("requires any(p.neighbors[0].root for p in nodes)", Seen),
        ("property p: for p in nodes if p.neighbors[0].root: always p.x", Seen),
    ];
    for (line, order) in cases {
        assert_eq!(protocol("graphs with root", line).visibility().outs, order, "{line}");
    }
}

#[test]
fn a_role_is_seen_only_where_it_is_used() {
    let cases = [
        ("x", [false, false, false]),
        ("root", [true, false, false]),
        ("id > 0", [false, true, false]),
        ("pred.x", [false, false, true]),
        ("succ.x", [false, false, true]),
        ("bottom", [false, false, true]),
        ("top", [false, false, true]),
    ];
    for (test, expected) in cases {
        let seen = protocol("chains with root, ids", &format!("rule r {{ if x {{ x := {test} }} }}")).visibility();
        assert_eq!([seen.root, seen.ids, seen.direction], expected, "{test}");
    }
}

#[test]
fn a_first_that_only_one_node_can_pass_does_not_depend_on_node_numbers() {
    // Whether it may depend on them on a chain, and on any network.
    let cases = [
        ("p.x and p.root", [false, false]),
        ("p.x", [true, true]),
        ("p.root and nodes[0].x", [true, true]),
        ("p.k == 0", [true, true]),
        ("p.bottom", [false, true]),
        ("p.top and p.x", [false, true]),
        ("p.id == 0", [false, false]),
        ("min(q.id for q in nodes) == p.id", [false, false]),
        ("has_id(p, n - 1)", [false, false]),
        ("p == first(q for q in nodes if q.id == 1)", [false, false]),
        ("p.bottom or p.top", [true, true]),
        ("not p.bottom", [true, true]),
        ("p.succ.top", [true, true]),
        ("p.id != 0", [true, true]),
        ("p.id == len(p.outs)", [true, true]),
        ("len(p.outs) == p.id", [true, true]),
        ("has_id(p, len(p.outs))", [true, true]),
        ("true, k in 0..1 if p.id == k", [true, true]),
    ];
    for (filter, expected) in cases {
        let protocol =
            protocol("chains with root, ids", &format!("property p: always first(p.x for p in nodes if {filter})"));
        let found = [protocol.node_order_use(), protocol.node_order_use_on_any_graph()];
        assert_eq!(found.map(|span| span.is_some()), expected, "{filter}");
    }
}
