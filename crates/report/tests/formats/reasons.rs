//! Why a property fails: the values, the guards of a deadlock, and a livelock as one cycle.

use std::collections::BTreeSet;

use stabcheck_lang::{Atomicity, Source};
use stabcheck_network::Network;
use stabcheck_reference as reference;
use stabcheck_results::{QuantityAtEnd, Report};
use stabcheck_verdict::Finding;

use crate::support::*;

const COUNTER: &str = "protocol t on rings with root
var x: 0..2
init when all(p.x == (if p.root then 1 else 0) for p in nodes)
rule r when x > 0 { x := (x + 1) mod 3 }
def phi = sum(p.x for p in nodes)
def above(p, floor) = p.x > floor
";

#[track_caller]
fn assert_explains(property: &str, phrases: &[&str]) {
    assert_says(&text(&check(&format!("{COUNTER}{property}"), "central unfair", &ring(3))), phrases);
}

#[test]
fn a_false_condition_comes_with_its_values() {
    for (property, reason) in [
        ("step next(phi) < phi", "`next(phi) < phi` is false: phi: 1 → 2\n"),
        ("always all(p.x < 2 for p in nodes)", "for p = 0, `p.x < 2` is false: p.x = 2\n"),
        ("always phi < 9 and phi != 2 and n == 3", "\n    `phi != 2` is false: phi = 2\n"),
        ("always 0 < phi < n - 1", "`0 < phi < n - 1` is false: phi = 2, n = 3\n"),
        ("always (phi, 0) < (2, 0)", "`(phi, 0) < (2, 0)` is false: phi = 2\n"),
        ("always phi in [0, 1]", "`phi in [0, 1]` is false: phi = 2\n"),
        ("always phi > 1 implies n == 2", "`phi > 1` is true: phi = 2\n    `n == 2` is false: n = 3\n"),
        ("always count(p.x == 0 for p in nodes) == 3", "count(p.x == 0 for p in nodes) = 2 (p = 1, 2)\n"),
        ("always any(p.x == 1 for p in nodes if p.x > 1)", "for p = 1, `p.x > 1` is false: p.x = 0\n"),
        ("for q in nodes: always not above(q, 1)", "`not above(q, 1)` is false, since `p.x > floor` is true: p.x = 2"),
        ("always not terminal", "`not terminal` is false, since:\n      at node 0, `x > 0` is false: x = 0\n"),
        ("closed phi == 1", "\n    after the step, `phi == 1` is false: phi: 1 → 2\n"),
    ] {
        assert_explains(&format!("property it: {property}"), &[reason]);
    }
}

#[test]
fn a_deadlock_says_why_each_rule_is_disabled_and_what_is_not_legitimate() {
    let rules = "rule never when root and above(self, 2) { x := 0 }\nlegitimate when n == 3 and phi == 5";
    assert_explains(
        rules,
        &[
            "node 0\n      r: `x > 0` is false: x = 0\n      never: `above(self, 2)` is false, since `p.x > floor` is",
            "node 2\n      r: `x > 0` is false: x = 0\n      never: `root` is false\n",
            "At the end: `phi == 5` is false: phi = 0\n",
        ],
    );
}

#[test]
fn the_page_names_the_guard_that_outranks_a_rule() {
    let model = flags("rule stay when not x { x := x }\nelse rule go when true { x := true }");
    assert_says(
        &View::of(&check(&model, "central unfair", &ring(2))).html(),
        &["in the guard of stay, `not x` is true"],
    );
}

#[test]
fn a_stale_copy_is_given_as_the_value_that_was_read() {
    // The real values disable the rule, so only a stale copy can enable it.
    for (variable, real, guard, values) in [
        ("x: 0..1", "root.x == 0 and root.pred.x == 1", "x == pred.x", "x = 0, pred.x = 0 (stale)"),
        ("x: 0..1", "root.pred.x == 1", "all(q.x == 0 for q in preds)", "q.x = 0 (stale)"),
        ("x: bool", "root.pred.x", "not pred.x", "pred.x = false (stale)"),
        ("x: set of 0..0", "0 in root.pred.x", "not (0 in pred.x)", "pred.x = {} (stale)"),
    ] {
        let model = format!(
            "protocol t on rings with root\nvar {variable}\ninit when {real}\nrule r when {guard} {{ x := x }}
            property p: always not enabled(root, r)"
        );
        let mut setting = setting(&model, "central unfair");
        setting.fault_model.atomicity = Some(Atomicity::ReadWrite);
        let report = Report::Check(Box::new(checked(setting, &ring(2))));
        assert_says(&text(&report), &[&format!(": {values}\n")]);
        assert_says(&View::of(&report).html(), &["it has a stale copy to renew"]);
    }
}

#[test]
fn every_rule_has_a_reason_beside_byzantine_nodes() {
    let model = "protocol t on rings\nassume byzantine 1\nvar x: bool\nrule up when not x { x := true }
        init when any(p.byzantine for p in nodes)\nproperty p: always all(not p.x or not p.enabled for p in nodes)";
    let page = View::of(&check(model, "central unfair", &ring(2))).html();
    assert!(!page.contains(r#""lines":[]"#));
    assert_says(&page, &["`not x` is true", " is Byzantine", "the node is correct"]);
}

#[test]
fn a_false_stable_shows_the_run_that_breaks_it() {
    let run = ["this run from here breaks it:\n", "(1) node 0 runs r  x: 1 → 2\n"];
    let of_configuration = ["(2) node 0 runs r  x: 2 → 0\n", "then, `phi > 0` is false: phi = 0\n"];
    assert_explains("property it: always stable(phi > 0)", &[run, of_configuration].concat());
    let of_step = "in that step, `next(phi) <= phi` is false: phi: 1 → 2\n";
    assert_explains("property it: always stable(next(phi) <= phi)", &[run[0], run[1], of_step]);
}

#[test]
fn a_value_has_its_layer_where_two_share_its_name() {
    let part = "protocol part on rings\nvar x: 0..1\ndef low = x == 0\ndef total = sum(p.x for p in nodes)
        def small = total < 1\nrule up when low { x := 1 }";
    let main = "protocol t on rings\nuse a = \"part.stab\"\nuse b = \"part.stab\"\ncompose parallel(a, b)
        init when all(p.a.low and p.b.low for p in nodes)";
    for (condition, said) in [
        ("all(p.b.low for p in nodes)", ["`x == 0` is false: x (b) = 1\n", "    b.low at 0, 1\n"]),
        ("a.small", ["`total < 1` is false: total (a) = 1\n", "    enabled at 0, 1\n"]),
        ("all(p.a.x == 0 for p in nodes)", ["is false: p.a.x = 1\n", "    enabled at 0, 1\n"]),
    ] {
        let mut setting = setting(&format!("{main}\nproperty it: always {condition}"), "central unfair");
        setting.sources.push(Source::new("part.stab", part));
        assert_says(&text(&Report::Check(Box::new(checked(setting, &ring(2))))), &said);
    }
}

/// The moves of the cycle that the text shows, as a node and a rule.
fn cycle(model: &str, scheduling: &str, network: &Network) -> Vec<(String, String)> {
    let text = text(&check(model, scheduling, network));
    assert!(!text.contains("coins") && !text.contains("strategy"), "{text}");
    let (_, cycle) = text.split_once("Then this cycle").expect(&text);
    let steps = cycle.lines().filter_map(|line| line.split_once(". node ")?.1.split_once(" runs "));
    steps.map(|(node, rest)| (node.to_owned(), rest.split(' ').next().unwrap().to_owned())).collect()
}

#[test]
fn a_fair_livelock_without_coins_is_one_short_cycle_that_is_fair() {
    let model = "protocol t on rings\nvar x: 0..2
        rule idle when true { x := x }\nfair rule up when true { x := (x + 1) mod 3 }\nproperty p: silent";
    for fairness in ["weak", "strong"] {
        let moves = cycle(model, &format!("central {fairness}"), &ring(3));
        // Each node must run `up`, and so three times.
        assert_eq!(moves.len(), 9, "{moves:?}");
        assert_eq!(BTreeSet::from_iter(moves), ["0", "1", "2"].map(|node| (node.to_owned(), "up".to_owned())).into());
    }
}

#[test]
fn the_cycle_keeps_the_lapse_that_breaks_eventually_always() {
    let model = "protocol t on rings with root\nvar x: 0..3\ninit when all(p.x == 0 for p in nodes)
        rule idle when x == 0 { x := x }\nrule up when root { x := (x + 1) mod 4 }
        property p: eventually always all(p.x != 2 for p in nodes)";
    let moves = cycle(model, "central weak", &ring(2));
    assert_eq!(moves.iter().filter(|(_, rule)| rule == "up").count(), 4, "{moves:?}");
    assert_says(&text(&check(model, "central weak", &ring(2))), &["for p = 0, `p.x != 2` is false: p.x = 2"]);
}

#[test]
fn a_livelock_names_the_fairness_that_forbids_it_and_owes_a_byzantine_node_nothing() {
    let model = "protocol t on rings with root\nvar x: bool\nrule idle when root { x := x }
        fair rule go when root and not x { x := true }\nlegitimate when any(p.x for p in nodes)";
    let why = "never lets node 0 run `go`; `--fairness weak` would forbid that";
    assert_says(&text(&check(model, "central unfair", &ring(2))), &[why]);

    let model = "protocol t on rings\nassume byzantine 1\nvar x: bool\nrule idle when true { x := x }
        init when any(p.byzantine for p in nodes)\nproperty p: converges to false";
    let text = text(&check(model, "central weak", &ring(2)));
    assert_says(&text, &["byzantine at ", "fair to the correct nodes"]);
}

#[test]
fn collections_inputs_and_fake_identifiers_are_shown_as_values() {
    let model = "protocol t on rings with ids fakes 1\ninput cost: 7..7 on edges\nvar lead: ident
        var seen: set of ident\nvar kept: set of ident\nrule r when false { lead := id }
        init when all(p.lead == 2 and p.seen == {0, 2} and p.kept == {} for p in nodes)";
    let network = Network { ids: Some(vec![0, 1]), ..ring(2) };
    for (condition, values) in [
        ("p.lead == p.id", "p.lead = 2 (fake), p.id = 0"),
        ("p.seen == p.kept", "p.seen = {0, 2 (fake)}, p.kept = {}"),
        ("p.id in p.kept", "p.id = 0, p.kept = {}"),
        ("p.seen != {0, 2}", "p.seen = {0, 2 (fake)}"),
        ("subset(p.seen, p.kept)", "p.seen = {0, 2 (fake)}, p.kept = {}"),
        ("p.outs[0].cost < 7", "p.outs[0].cost = 7"),
    ] {
        let report =
            check(&format!("{model}\nproperty it: always all({condition} for p in nodes)"), "central unfair", &network);
        assert_says(&text(&report), &[&format!("for p = 0, `{condition}` is false: {values}\n")]);
        assert_says(&View::of(&report).svg().unwrap().unwrap(), &["cost on each edge", ">7<", "lead = 2 (fake)"]);
    }
}

/// The report on a bound, with the values and the runs of its quantities.
fn with_costs(model: &str, nodes: usize) -> String {
    let mut check = checked(setting(model, "central unfair"), &ring(nodes));
    let Finding::Violated { counterexample: Some(found), .. } = &check.findings[0] else { panic!("it holds") };
    assert!(found.run.steps.is_empty());
    let task = task(&check.setting);
    for found in reference::quantities(&check.instance, &task, 0, &[], found.run.end(), &budget()).unwrap() {
        let reference::QuantityValue { span, locals, value, run } = found;
        reference::confirm_run(&check.instance, &task, run.as_ref().unwrap(), &budget()).unwrap();
        check.quantities.push(QuantityAtEnd { property: 0, span, locals, value, run });
    }
    text(&Report::Check(Box::new(check)))
}

#[test]
fn a_bound_that_fails_shows_the_run_of_the_quantity_that_is_to_blame() {
    let model = |rest: &str| {
        format!("protocol t on rings with root\nvar x: 0..3\ninit when all(p.x == 0 for p in nodes)\n{rest}")
    };
    let up = "rule up when x < 3 { x := x + 1 }\nproperty it: always";
    let both = "most(moves until terminal) <= 6 and most(moves until any(p.x == 2 for p in nodes)) <= n";
    let text = with_costs(&model(&format!("{up} {both}")), 2);
    assert_says(&text, &["for p in nodes)) = 3, n = 2", "The run of 3 steps from there is a worst one"]);
    assert_eq!(text.matches("runs up").count(), 3, "{text}");

    let text = with_costs(&model(&format!("{up} most(steps until false) <= 9")), 2);
    assert_says(&text, &["6. node ", "ends in a deadlock before its goal"]);

    let round =
        "rule up when root { x := if x == 3 then 1 else x + 1 }\nproperty it: always most(rounds until false) < 9";
    assert_says(&with_costs(&model(round), 2), &["4. node 0 runs up  x: 3 → 1", "back to the configuration of step 1"]);
}
