//! What is refused, and what the refusal says.

use stabcheck_lang::Request;

use crate::{assert_refused, compile_with, file, proving, request};

const PRELUDE: &str = "
    param K = 2
    var x: 0..K
    var done: bool
    var mate: neighbor or none
    var old[ins]: 0..K
    register R: 0..K
    channel link: enum { token, permit(stamp: 0..1) } capacity 2
    def total = sum(p.x for p in nodes)
    def busy = x > 0
    def lonely = all(q.x == 0 for q in preds)
";

fn model(family: &str, rest: &str) -> Request {
    request(&format!("protocol t on {family}{PRELUDE}{rest}"))
}

#[track_caller]
fn assert_all_refused(family: &str, cases: &[(&str, &str)]) {
    for (rest, words) in cases {
        assert_refused(&model(family, rest), &[], words);
    }
}

#[test]
fn a_rule_sees_only_its_neighbourhood() {
    assert_all_refused(
        "cycles",
        &[
            ("rule r { pred.x := 0 }", "cannot write a neighbour's variable"),
            ("rule r { (if done then self else pred).x := 0 }", "cannot write a neighbour's variable"),
            ("action clear(q) { q.x := 0 }\nrule r { clear(mate) }", "cannot write a neighbour's variable"),
            ("rule r { ins[0].R := 0 }", "cannot write an incoming register"),
            ("rule r { for e in [outs[0], ins[0]] { e.R := 0 } }", "cannot write an incoming register"),
            ("rule r when pred.pred.x == 0 { }", "two hops away"),
            ("rule r when mate.mate.x == 0 { }", "two hops away"),
            ("rule r when [mate.mate, self][0].x == 0 { }", "two hops away"),
            ("rule r when pred.lonely { }", "in this use of `lonely`"),
            ("rule r when len(pred.outs) > 1 { }", "two hops away"),
            ("rule r when pred.old[0] == 1 { }", "two hops away"),
            ("rule r when outs[0].old == 1 { }", "each of the node's `ins`"),
            ("rule r when pred.mate == succ { }", "only with `self` or `none`"),
            ("rule r when pred.mate in neighbors { }", "only with `self` or `none`"),
            ("rule r when (pred.mate, 1) == (mate, 1) { }", "only with `self` or `none`"),
            ("rule r { mate := pred.mate }", "not copied"),
            ("rule r { mate := self }", "not its own neighbour"),
            ("rule r when total > 1 { }", "`total` is global, and a rule cannot use it"),
            ("rule r when pred.enabled { }", "`enabled` is global"),
            ("rule r when terminal { }", "`terminal` is global"),
            ("rule r when dist(self, pred) == 1 { }", "`dist` is global"),
            ("rule r when next(x) == 1 { }", "`next` is global"),
            ("const C = terminal", "a constant cannot use it"),
            ("rule r { send token to ins[0].link }", "sends only to its `outs`"),
            ("rule r { receive m from outs[0].link }", "receives only from its `ins`"),
            ("rule r when head(outs[0].link) == token { }", "messages that it has sent"),
            ("timeout when total == 0\nrule r { done := timeout }", "only a guard can read `timeout`"),
            ("timeout when terminal\nrule r when timeout { }", "in terms of itself"),
            ("shared var s: bool\nassume distributed", "needs the central scheduler"),
        ],
    );
    let against_the_edges = "only the nodes that have an edge to it";
    for guard in ["succ.done", "mate.done", "any(q.done for q in neighbors)", "succs[0].busy", "outs[0].target.done"] {
        assert_refused(&model("rings", &format!("rule r when {guard} {{ }}")), &[], against_the_edges);
        assert!(compile_with(&model("cycles", &format!("rule r when {guard} {{ }}")), &[]).is_ok());
    }
}

#[test]
fn an_anonymous_node_has_no_name() {
    assert_all_refused(
        "graphs",
        &[
            ("rule r when id == 0 { }", "add `with ids`"),
            ("rule r when root { }", "add `with root`"),
            ("var leader: ident", "anonymous"),
            ("rule r when self < mate { }", "only numbers have an order"),
            ("rule r when self == 0 { }", "nodes have no numbers"),
            ("rule r { mate := min(neighbors) }", "nodes have no numbers"),
            ("rule r when pred.done { }", "range over `preds`"),
            ("rule r when top { }", "on chains"),
        ],
    );
}

#[test]
fn coins_fall_after_the_scheduler_chooses() {
    let late = "may depend on a coin";
    assert_all_refused(
        "graphs",
        &[
            ("rule r { with 1/2 { choose v in 0..1 { x := v } } }", late),
            ("rule r { let k = uniform(0..1); choose v in 0..k { } }", late),
            ("rule r { with 1/2 { x := 0 }; if busy { choose v in 0..1 { } } }", late),
            ("rule r { for o in outs { choose v in 0..x { }; x := uniform(0..1) } }", late),
            ("rule r when uniform(0..1) == 0 { }", "only a rule's statements"),
            ("rule r { done := done and uniform(0..1) == 0 }", "skipped or repeated"),
            ("rule r { x := sum(uniform(0..1) for o in outs) }", "skipped or repeated"),
        ],
    );
    let independent = "rule r { with 1/2 { done := true }; choose v in 0..x { x := v } }";
    assert!(compile_with(&model("graphs", independent), &[]).is_ok());
}

#[test]
fn properties_keep_steps_and_quantities_in_their_place() {
    assert_all_refused(
        "graphs",
        &[
            ("legitimate when busy", "write `p.busy`"),
            ("legitimate when faults == 0", "cannot depend on `faults`"),
            ("legitimate when total == 0\nproperty closure: silent", "already gives a property"),
            ("property a: total == 0", "does not say when"),
            ("property a: converges to legitimate", "needs a line `legitimate when"),
            ("property a: always next(total) == 0", "is about a step"),
            ("property a: step next(next(total)) == 0", "cannot be inside `next`"),
            ("def stays(e) = next(e) == e\nproperty a: step stays(total)", "keeps its value from before the step"),
            ("property a: for p in nodes if p.done: always p.busy", "changes during a run"),
            ("property a: closed most(steps until terminal) < 3", "cannot be used here"),
            ("property a: always chance(terminal within total) > 0", "cannot depend on the configuration"),
            ("property a: always all(most(steps until total == v) < 9 for v in 0..total)", "a name from outside"),
            ("property a: always most(seconds until terminal) < 3", "is not a cost"),
        ],
    );
}

#[test]
fn mistakes_of_type_and_name_suggest_a_repair() {
    assert_all_refused(
        "graphs",
        &[
            ("rule r when dnoe { }", "did you mean `done`?"),
            ("rule r when any(q.done for q in neighbours) { }", "did you mean `neighbors`?"),
            ("rule r when True { }", "did you mean `true`?"),
            ("def unused = lonley", "did you mean `lonely`?"),
            ("rule r when x { }", "compare it"),
            ("rule r { x := x / 2 }", "`div` rounds down"),
            ("rule r { K := 1 }", "is not a variable"),
            ("rule r { let x = 1; x := 2 }", "is not a variable"),
            ("rule r when R == 0 { }", "name a port"),
            ("rule r when head(ins[0].link) == permit { }", "write `m is permit`"),
            ("rule r when head(ins[0].link).stmap == 0 { }", "did you mean `stamp`?"),
            ("def a = b\ndef b = a", "in terms of itself"),
            ("action a { a }", "in terms of itself"),
            ("var x: bool", "declared twice"),
            ("rule r { }\nrule r { }", "declared twice"),
            ("var y: 0..x", "changes during a run"),
            ("const A = B\nconst B = 1", "not known yet"),
            ("const A = len(outs)", "differs from node to node"),
            ("else rule r { }", "needs a rule before it"),
            ("assume bounded:0", "from 1"),
        ],
    );
}

#[test]
fn habits_from_other_languages_get_the_spelling() {
    assert_all_refused(
        "graphs",
        &[
            ("rule r when x = 1 { }", "write `==`"),
            ("rule r { x = 1 }", "write `:=`"),
            ("rule r when x % 2 == 0 { }", "write `mod`"),
            ("rule r when done & busy { }", "write `and`"),
            ("rule r when done | busy { }", "write `or`"),
            ("rule r when x <> 1 { }", "write `!=`"),
            ("rule r { x += 1 }", "x := x + 1"),
            ("rule r { x := done ? 1 : 0 }", "if CONDITION then A else B"),
            ("rule r when done -> x := 0", "rule NAME when GUARD"),
            ("rule r { x' := 0 }", "next(x)"),
            ("rule r when ∀q { }", "all(P for q in neighbors)"),
            ("rule r when mate == null { }", "write `none`"),
            ("# a comment", "starts with `//`"),
            ("var y: [0..3]", "write `0..3`"),
            ("var y: 0..3 init 0", "init when P"),
            ("channel c[K + 1]: bool", "`channel c: TYPE capacity K + 1`"),
            ("channel c[outs]: bool", "a channel is on every edge already"),
            ("register S[outs]: bool", "a register is on every edge already"),
            ("channel c: bool capacity 1 drops", "`drops when full`"),
            ("var y: int", "a range such as"),
            ("const int N = 3", "no written type"),
            ("formula f = 1", "def NAME"),
            ("var in: bool", "reserved word"),
            ("rule my-rule { }", "write `_`"),
            ("rule r { x := 1\nrule s { }", "the block starts here"),
            ("/* open", "never ends"),
        ],
    );
    assert_refused(&request(""), &[], "a model begins with");
    assert_refused(&request("protocol t on ring"), &[], "did you mean `rings`?");
}

#[test]
fn the_command_line_is_checked_like_the_file() {
    let text = file("models/dijkstra.stab");
    let set = |name: &str, value: &str| Request { set: vec![(name.into(), value.into())], ..request(&text) };
    assert_refused(&set("k", "3"), &[], "did you mean `K`?");
    assert_refused(&set("K", "true"), &[], "--set K");
    assert_refused(&set("K", "3 4"), &[], "--set K:1:3");
    assert_refused(
        &Request { properties: vec!["convergance".into()], ..request(&text) },
        &[],
        "did you mean `convergence`?",
    );
    assert_refused(&Request { from: Some("fault <= 1".into()), ..request(&text) }, &[], "did you mean `faults`?");
    assert_refused(&proving(&text, &["always 9223372036854775808 > 0"]), &[], "the limit is 9223372036854775807");
}

#[test]
fn one_run_reports_several_errors_with_their_lines() {
    let text = "protocol t on rings\r\nvar x: bool\r\nrule a when y { }\r\nrule b { pred.x := x }\r\n";
    let expected = "\
error: `y` is not declared
 --> main.stab:3:13
  |
3 | rule a when y { }
  |             ^

error: a rule cannot write a neighbour's variable
 --> main.stab:4:10
  |
4 | rule b { pred.x := x }
  |          ^^^^^^
  |
  = help: let the neighbour read this node and change its own `x`, or declare a `shared var`";
    assert_eq!(compile_with(&request(text), &[]).unwrap_err().to_string(), expected);
    let syntax = request("protocol t on rings\nvar x bool\ndef f =\nrule a when x = 1 { }");
    assert_eq!(compile_with(&syntax, &[]).unwrap_err().list.len(), 3);
}
