//! Each failure of a model is found, placed and explained.

use stabcheck_reference::{check, diagnose, instantiate, unmet_requirement};
use stabcheck_verdict::NoAnswer;

use crate::{budget, pair, protocol, task};

#[test]
fn failures_name_their_place_and_value() {
    let cases = [
        ("rule r when true { x := x + 1 }", "x := x + 1", "is assigned 3, outside its range 0..2"),
        ("rule r when 4 div x > 0 { x := 0 }", "4 div x", "4 is divided by zero"),
        ("rule r when true { x := len(outs[x].c) }", "outs[x]", "there is no port 1"),
        ("rule r when true { x := min(v for v in 1..x) }", "min(v for v in 1..x)", "`min` is of nothing"),
        ("rule r when true { x := uniform(v for v in 1..x) }", "uniform(v for v in 1..x)", "`uniform` is of nothing"),
        ("rule r when true { with x / 1 { x := 0 } }", "x / 1", "the probability 2 is outside 0 to 1"),
        ("rule r when true { receive m from ins[0].c }", "receive m from ins[0].c", "finds `c` on the edge 1>0 empty"),
        ("rule r when true { send 0 to outs[0].c }", "send 0 to outs[0].c", "`drops when full`"),
        ("rule r when len(outs[0].c) == 0 { send x to outs[0].c }", "send x to outs[0].c", "2 is sent on `c`"),
        ("property p: always 9223372036854775807 + 1 > 0", "9223372036854775807 + 1", "limit of 64-bit integers"),
        ("property p: always all(p.x > 0 and 1 div (2 - p.x) > 1 for p in nodes)", "1 div (2 - p.x)", "by zero"),
        ("property p: for p in nodes: always p.x < 5 or most(steps until 1 div p.x == 1) > 0", "1 div p.x", "by zero"),
        ("init when all(1 div (if p.root then 5 else p.x - 2) == 7 for p in nodes)", "1 div", "by zero"),
    ];
    for (line, place, message) in cases {
        let instance =
            pair(&format!("var x: 0..2\nchannel c: 0..1 capacity 1\nrule idle when false {{ x := 0 }}\n{line}"));
        let task = task("central", "unfair");
        let Err(NoAnswer::ModelError(configuration)) = check(&instance, &task, &budget()) else { panic!("{line}") };
        let failure = diagnose(&instance, &task, &configuration).unwrap();
        assert!(failure.span.text(&instance.protocol.sources).starts_with(place), "{line}: {failure:?}");
        assert!(failure.message.contains(message), "{line}: {failure}");
        assert_eq!((failure.node.is_some(), failure.configuration), (line.starts_with("rule"), Some(configuration)));
    }
}

#[test]
fn a_failure_counts_only_where_it_is_reachable() {
    let lines = |start| {
        format!("var x: 0..2\nrule r when x > 0 {{ x := x + 1 }}\ninit when all(p.x == {start} for p in nodes)")
    };
    let no_answer = |start| check(&pair(&lines(start)), &task("central", "unfair"), &budget()).err();
    assert_eq!(no_answer(0), None);
    assert!(matches!(no_answer(1), Some(NoAnswer::ModelError(_))));
    assert_eq!(no_answer(5), Some(NoAnswer::NoStart));
}

#[test]
fn a_network_can_leave_a_protocol_without_meaning() {
    let cases = [
        ("var x: 0..n-3", "0..n-3", "the range of `x` is 0..-1, which is empty"),
        ("var x: 0..2**50", "0..2**50", "more than 2^48 values"),
        ("var x: bool\nchannel c: 0..99 capacity 9", "c", "more than 2^48 values"),
        ("var x: bool\nchannel c: bool capacity n - 2", "n - 2", "the capacity of `c` is 0"),
        ("const c = 6 div (n - 2)\nvar x: 0..c", "6 div (n - 2)", "6 is divided by zero"),
    ];
    let ring =
        |nodes| stabcheck_network::parse(&format!("ring:{nodes}"), stabcheck_network::Family::Rings).unwrap().network;
    for (lines, place, message) in cases {
        let protocol =
            protocol(&format!("protocol t on rings\n{lines}\nrequires n > 2\nrule r when true {{ x := x }}"));
        let failure = instantiate(&protocol, &ring(2)).unwrap_err();
        assert!(failure.span.text(&protocol.sources).contains(place), "{lines}: {failure:?}");
        assert!(failure.message.contains(message), "{lines}: {failure}");
        let unmet = |nodes| unmet_requirement(&protocol, &ring(nodes)).unwrap();
        assert_eq!((unmet(2).unwrap().text(&protocol.sources), unmet(3)), ("n > 2", None));
    }
}
