//! What each construct means once it is expanded.

use stabcheck_lang::{Fairness, Request, Scheduler};

use crate::{assert_holds, file, manual_models, protocol, proving, request, violations};

const BIT: &str = "protocol t on rings\nvar x: bool";

#[test]
fn constant_expressions_have_their_values() {
    let truths = [
        "2 + 3 * 4 == 14 and 10 - 3 - 2 == 5 and 2 ** 3 ** 2 == 512 and -2 ** 2 == -4",
        "-7 div 2 == -4 and -7 mod 4 == 1 and abs(3 - 5) == 2 and abs(-1/2) == 0.50",
        "0.1 + 0.2 == 3/10 and 1_000 == 1000 and 7 / 2 > 3 and 1/3 < infinite",
        "1 < 2 <= 2 < 3 and not 3 > 2 > 2 and not 1 == 2",
        "false implies true implies false",
        "not (true or false implies false) and (true or true and false)",
        "(if true then 1 else 2 + 5) == 1 and (false implies 1 div 0 == 0)",
        "min(3, 1, 2) == 1 and max([4, 9]) == 9 and sum(1..4) == 10 and product(v for v in 1..4) == 24",
        "count(v for v in 0..9 if v mod 3 == 0) == 4 and count(a < b for a in 0..2, b in 0..2) == 3",
        "first(v for v in 3..9 if v mod 4 == 0) == 4 and [5, 6, 7][1] == 6 and len(2..1) == 0",
        "2 in 1..3 and 0 not in 1..3 and 4 not in 1..3 and 3/2 not in 1..3 and 7 in [1, 7]",
        "snd(12) == 5 and n == 2 and diameter == 1 and max_degree == 1",
        "¬(1 ≠ 1) ∧ (2 ≤ 1 ∨ 2 ≥ 1) && !false || false",
    ];
    for truth in truths {
        let claims = [format!("always {truth}"), format!("always not ({truth})")];
        let protocol = protocol(&proving(BIT, &[&claims[0], &claims[1]]), &[]);
        assert_eq!(violations(&protocol, "ring:2"), Some(vec![0, 4]), "{truth}");
    }
}

#[test]
fn tuples_are_in_dictionary_order() {
    let every = "for a in 0..2, b in 0..2, c in 0..2, d in 0..2: always";
    let mut claims: Vec<_> = ["<", "<=", ">", ">=", "==", "!="]
        .map(|is| format!("{every} ((a, 1, b) {is} (c, 1, d)) == (3 * a + b {is} 3 * c + d)"))
        .into();
    claims.push(format!("{every} min((a, b), (c, d)) == (if 3 * a + b < 3 * c + d then (a, b) else (c, d))"));
    claims.push("always min((v mod 3, -v) for v in 1..7) == (0, -6)".to_owned());
    claims.push("always max((v mod 3, v mod 2, v) for v in 1..12).2 == 11".to_owned());
    assert_holds(BIT, &[], "ring:2", &claims.iter().map(String::as_str).collect::<Vec<_>>());
}

#[test]
fn a_def_sees_earlier_writes_and_a_let_or_an_argument_does_not() {
    let text = "protocol t on rings
        var x: 0..1
        var kept: 0..1
        var seen: 0..1
        def same = x
        action flip(before) { x := 1 - x; kept := before }
        rule r { let old = same; flip(same); seen := same * (1 - old) }";
    let claim = "for p in nodes: step moved(p) implies next((p.kept, p.seen)) == (p.x, 1 - p.x)";
    assert_holds(text, &[], "ring:2", &[claim]);
}

#[test]
fn a_tuple_is_assigned_all_at_once() {
    let text = "protocol t on rings\nvar a: 0..1\nvar b: 0..1\nrule swap { (a, b) := (b, a) }";
    assert_holds(text, &[], "ring:2", &["for p in nodes: step moved(p) implies next((p.a, p.b)) == (p.b, p.a)"]);
}

#[test]
fn uniform_is_drawn_once_and_only_in_its_branch() {
    let text = "protocol t on rings with root
        var x: 0..4
        def twice(v) = v + v
        rule r when root and x mod 2 == 1 {
            x := if x == 1 then twice(uniform(0..1)) else uniform(v for v in 4..4 if x == 3)
        }
        def at(v) = any(p.root and p.x == v for p in nodes)";
    let claims =
        ["always at(1) implies chance(at(2) within 1) == 1/2", "always at(3) implies chance(at(4) within 1) == 1"];
    assert_holds(text, &[], "ring:2", &claims);
}

#[test]
fn else_rules_yield_to_the_whole_chain() {
    let text = "protocol t on rings
        var x: 0..3
        rule a when x == 0 { }
        else rule b when x == 1 { }
        else fair rule c when x <= 2 { }
        rule d when x >= 2 { }";
    let claims = [
        "for p in nodes: always enabled(p, c) == (p.x == 2) and enabled(p, d) == (p.x >= 2)",
        "for p in nodes: step moved(p, c) implies p.x == 2",
    ];
    assert_holds(text, &[], "ring:2", &claims);
}

#[test]
fn messages_have_variants_and_fields() {
    let text = "protocol t on rings
        channel link: enum { token, ask(units: 1..2), give(0..1, full: bool, units: 0..1) } capacity 1 drops when full
        def token = any(m == token for m in ins[0].link)
        def units = sum(m.units for o in outs, m in o.link if m is not token)
        rule answer when len(ins[0].link) > 0 and head(ins[0].link) is ask and len(outs[0].link) == 0 {
            receive m from ins[0].link
            send give(0, m.0 == 2, m.units - 1) to outs[0].link
        }";
    let claims = [
        "for p in nodes: step moved(p) implies next(p.units) == p.pred.units - 1",
        "for p in nodes, o in p.outs: always o.target.token == (token in o.link) and o.source == p",
    ];
    assert_holds(text, &[], "ring:2", &claims);
}

#[test]
fn a_variant_is_told_by_the_value_beside_it() {
    let text = "protocol t on rings
        var a: enum { idle, busy }
        var b: enum { busy, idle, done }
        var c: enum { idle, busy }
        rule r when idle == a and b in [busy, idle] { (a, c) := (busy, a); b := if b == idle then busy else done }";
    assert_holds(text, &[], "ring:2", &["for p in nodes: step moved(p) implies next(p.b != idle and p.c == idle)"]);
}

#[test]
fn port_variables_take_a_port_its_number_or_its_neighbour() {
    let text = "protocol t on graphs\nvar seen[ins]: bool\nrule r { seen[0] := true }";
    let claim = "for p in nodes, k in 0..len(p.ins)-1:
        always p.seen[k] == p.seen[p.ins[k]] and p.seen[k] == p.seen[p.preds[k]] and p.seen[k] == p.ins[k].seen";
    assert_holds(text, &[], "path:3", &[claim, "for p in nodes, o in p.outs: always o.target.seen[o] == o.seen"]);
    let foreign = protocol(&proving(text, &["for p in nodes, o in p.outs: always p.seen[o] or true"]), &[]);
    assert_eq!(violations(&foreign, "path:3"), None);
}

#[test]
fn user_names_shadow_built_in_ones() {
    let text = "protocol t on rings
        const n = 7
        var next: bool
        var count: 0..1
        var step: bool
        def top = not next
        action send { step := true }
        action choose(v) { count := v }
        rule rule when top { send; choose(count(step for i in ins)); next := step }";
    assert_holds(
        text,
        &[],
        "ring:2",
        &["for p in nodes: step moved(p) implies next(p.next and p.count == 1 and n == 7)"],
    );
}

#[test]
fn a_timeout_is_global_and_is_listed() {
    let text =
        "protocol t on rings\nvar x: bool\ntimeout when all(not p.x for p in nodes)\nrule r when timeout { x := true }";
    assert_holds(text, &[], "ring:3", &["always terminal == any(p.x for p in nodes)"]);
    assert_eq!(protocol(&request(text), &[]).assumptions, ["timeout when all(not p.x for p in nodes)"]);
}

#[test]
fn an_ordinary_file_reads_like_a_clean_one() {
    let clean = file("models/dijkstra.stab");
    let forms = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
        clean.replace("  ", "\t").replace(" = ", "\u{a0}= "),
        clean.replace(" }", "; };").replace("\n\n", " /* a\n*/\n\n").trim_end().to_owned(),
        clean.replace(" and ", "\n and ").replace(" == ", " ==\n"),
    ];
    for text in forms {
        let request = Request { set: vec![("K".into(), "n - 2".into())], ..request(&text) };
        assert_eq!(violations(&protocol(&request, &[]), "ring:4"), Some(vec![0, 8]), "{text:?}");
    }
}

#[test]
fn the_request_picks_properties_and_starts() {
    let text = file("models/random-token.stab");
    let names =
        |request: &Request| -> Vec<_> { protocol(request, &[]).properties.iter().map(|p| p.name.clone()).collect() };
    assert_eq!(names(&request(&text)), ["closure", "convergence", "lemma1"]);
    let both = Request { properties: vec!["lemma1".into()], ..proving(&text, &["silent", "few: always tokens < 4"]) };
    assert_eq!(names(&both), ["lemma1", "silent", "few"]);
    let near = Request { from: Some("faults == 0".into()), ..proving(&text, &["always tokens == 2"]) };
    assert_eq!(violations(&protocol(&near, &[]), "ring:4"), Some(vec![12]));
    let assumed = protocol(&request("protocol t on rings\nassume locally-central\nassume bounded:3"), &[]);
    assert_eq!((assumed.scheduler, assumed.fairness), (Some(Scheduler::LocallyCentral), Some(Fairness::Bounded(3))));
}

#[test]
fn the_manuals_models_compile() {
    let blocks = manual_models();
    assert!(blocks.len() >= 4);
    for block in blocks {
        protocol(&request(&block), &[]);
    }
}

#[test]
fn comments_and_spacing_do_not_make_another_model() {
    let text = "protocol t on rings\nchannel c: 0..1 capacity 1 lossy\nrule r { }\n";
    let is_same = |from, to| stabcheck_lang::same_tokens(text, &text.replace(from, to));
    assert!(is_same("\n", " // why\r\n\r\n") && is_same("..", " /* to */ .. ") && is_same("lossy", "drops when full"));
    assert!(!is_same("0..1", "0..2") && !is_same(" lossy", "") && !is_same("\nrule", " rule"));
}
