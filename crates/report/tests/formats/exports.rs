//! The formats that other programs read.

use std::collections::BTreeMap;

use serde::Deserialize;
use stabcheck_network::{Carrier, Family, InputName, ReadOptions};
use stabcheck_report::{NoStateGraph, network_dot, states_dot};
use stabcheck_results::{Claim, ClaimResult, Report, Suite};

use crate::support::*;

#[derive(Debug, Deserialize)]
struct Counters {
    #[serde(with = "itf::de::As::<BTreeMap<itf::de::Same, itf::de::Integer>>")]
    x: BTreeMap<String, i64>,
}

#[test]
fn the_itf_crate_reads_a_lasso() {
    let trace = itf::trace_from_str::<Counters>(&View::of(&check(DIJKSTRA, "central unfair", &ring(5))).itf().unwrap())
        .unwrap();
    let states: Vec<_> = trace.states.iter().map(|state| &state.value.x).collect();
    let back_to = trace.loop_index.unwrap() as usize;
    assert_eq!((trace.vars, states.len() - 1 - back_to), (vec!["x".to_owned()], 15));
    assert_eq!(states[back_to], states[states.len() - 1]);
    for pair in states.windows(2) {
        assert_eq!(pair[0].iter().filter(|(node, value)| pair[1][*node] != **value).count(), 1);
    }
}

#[test]
fn the_itf_crate_reads_every_kind_of_value() {
    let written = View::of(&check(EVERYTHING, "central unfair", &hostile_ring())).itf().unwrap();
    let trace: itf::Trace<itf::Value> = serde_json::from_str(&written).unwrap();
    assert_eq!(trace.vars, ["mood", "seen", "friend", "link"]);
    let types = [
        ("friend", "Str -> (None(UNIT) | Some(Str))"),
        ("link", "<<Str, Str>> -> Seq((ping(UNIT) | data(<<Int>>)))"),
        ("mood", "Str -> (calm(UNIT) | busy(<<Int, Bool>>))"),
        ("seen", "<<Str, Str>> -> Bool"),
    ];
    assert_eq!(trace.meta.var_types, types.map(|(name, ty)| (name.to_owned(), ty.to_owned())).into());
    assert_says(&written, &["\"tag\":\"busy\"", "\"tag\":\"None\"", "\"tag\":\"Some\""]);
    assert_eq!(View::of(&check(TOKENS, "central unfair", &ring(3))).itf(), None);
}

#[test]
fn a_dot_trace_has_an_arrow_for_each_fall_of_a_coin() {
    let report = check(TOKENS, "central unfair", &ring(4));
    let counterexample = &json(&report)["properties"][1]["counterexample"];
    let trap = counterexample["trap"].as_array().unwrap();
    let choices: usize = trap.iter().map(|state| state["choices"].as_array().unwrap().len()).sum();
    let arrows = View::of(&report).dot().unwrap().matches(" -> ").count();
    assert_eq!(arrows, counterexample["steps"].as_array().unwrap().len() + 2 * choices);
}

#[test]
fn a_state_graph_has_every_reachable_configuration_and_step() {
    let draw = |model: &str, scheduling: &str, nodes: usize| {
        let setting = setting(model, scheduling);
        states_dot(&instance(&setting, &ring(nodes)), &task(&setting), &budget(), &Options::default())
    };
    let counts =
        |dot: String| ["fillcolor", " -> ", "legitimate", "deadlock", "start"].map(|it| dot.matches(it).count());
    let rising = flags("rule up when not x { x := true }");
    // The cube's edges, and then every pair of a set and a larger one.
    assert_eq!(counts(draw(&rising, "central unfair", 3).unwrap()), [8, 12, 1, 0, 0]);
    assert_eq!(counts(draw(&rising, "distributed unfair", 3).unwrap()), [8, 19, 1, 0, 0]);
    let stuck =
        flags("init when all(not p.x for p in nodes)\nrule up when not x and not pred.x { with 1/3 { x := true } }");
    let drawn = draw(&stuck, "central unfair", 2).unwrap();
    assert_says(&drawn, &["(p = 1/3)", "(p = 2/3)"]);
    assert_eq!(counts(drawn), [3, 4, 0, 2, 1]);
    for (scheduling, nodes) in [("central unfair", 60), ("distributed unfair", 9)] {
        assert_eq!(draw(&rising, scheduling, nodes), Err(NoStateGraph::TooLarge));
    }
}

#[test]
fn a_network_as_dot_reads_back_as_the_same_instance() {
    let instances = [
        (r#"{"outs": [[1],[2],[3],[0]], "names": ["a \"b\"\\", "c->d\\n", "&", "node"], "root": 2}"#, Family::Rings),
        (r#"{"neighbors": [[2,1],[0,2],[1,0]], "reversed": true, "ids": [2,0,3]}"#, Family::Cycles),
        (r#"{"neighbors": [[1],[2,0],[1]], "names": ["9","3","5"], "root": 1}"#, Family::Chains),
        (r#"{"outs": [[2,1],[0,2],[0]], "ins": [[2,1],[0],[1,0]], "ids": [1,2,0]}"#, Family::Digraphs),
        (r#"{"outs": [[2,1],[0],[0]], "ins": [[1,2],[0],[0]]}"#, Family::Digraphs),
    ];
    for (json, family) in instances {
        let network = stabcheck_network::parse(json, family).unwrap().network;
        let read = stabcheck_network::parse(&network_dot(&network), family).unwrap();
        assert_eq!((read.network, read.warnings), (network, Vec::new()));
    }
}

#[test]
fn a_network_as_dot_keeps_its_inputs() {
    let inputs =
        [("wants", Carrier::Nodes), ("weight", Carrier::Edges)].map(|(name, on)| InputName { name: name.into(), on });
    let options = ReadOptions { inputs: inputs.to_vec(), ..ReadOptions::default() };
    let read = |dot: &str| options.read(dot.as_bytes(), "g.dot", Family::Graphs).unwrap().network;
    let network =
        read("graph { a [wants=true]; b [wants=false]; c [wants=true]; a -- b [weight=2]; c -- b [weight=3] }");
    assert!(inputs.iter().all(|input| network.inputs.gives(input)));
    assert_eq!(read(&network_dot(&network)), network);
}

#[test]
fn junit_is_xml_whatever_the_names() {
    let violated = check(EVERYTHING, "central unfair", &hostile_ring());
    let claim = |outcome| Claim {
        name: HOSTILE_NAMES.concat() + "\u{ffff}",
        model: "m".to_owned(),
        networks: String::new(),
        scheduling: String::new(),
        expected: "holds".to_owned(),
        found: "]]>".to_owned(),
        outcome,
        message: None,
        reports: vec![violated.clone()],
        seconds: 0.5,
    };
    let outcomes = [
        ClaimResult::Passed,
        ClaimResult::Failed,
        ClaimResult::Undecided,
        ClaimResult::Error,
        ClaimResult::NothingToCheck,
    ];
    let suite = Report::Suite(Suite { name: "<s>".to_owned(), claims: outcomes.map(claim).to_vec(), seconds: 1.0 });
    for (report, expected) in [(&suite, [5, 1, 2, 1]), (&violated, [2, 2, 0, 0])] {
        let written = View::of(report).junit();
        let document = roxmltree::Document::parse(&written).unwrap();
        let count = |tag| document.descendants().filter(|node| node.has_tag_name(tag)).count();
        assert_eq!(["testcase", "failure", "error", "skipped"].map(count), expected);
        assert!(!document.root_element().has_attribute("skipped"), "Jenkins's schema forbids it");
        let mut timed = document.descendants().filter(|node| node.tag_name().name().starts_with("test"));
        assert!(timed.all(|node| node.has_attribute("time")), "{written}");
        assert_says(&written, &["Counterexample to silence"]);
    }
    assert_eq!(replay(View::of(&suite).json().as_bytes()), Replay::Genuine(10));
}

#[test]
fn a_page_keeps_names_as_text_and_needs_no_other_file() {
    let page = View::of(&check(EVERYTHING, "central unfair", &hostile_ring())).html();
    assert!(!page.contains("<b>&") && !page.contains(" src=") && !page.contains(" href="));
    assert_eq!(page.matches("<script").count(), page.matches("</script>").count());
    assert_says(&page, &["&lt;/script&gt;&lt;b&gt;&amp;amp;"]);
}
