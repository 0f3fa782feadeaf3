//! Every loop of the interpreter heeds the clock and the memory limit.

use std::sync::atomic::Ordering;

use stabcheck_lang::Instance;
use stabcheck_network::{Family, Network};
use stabcheck_reference::{
    NoValue, check, diagnose_within, instantiate, instantiate_within, replay, unmet_requirement_within,
};
use stabcheck_verdict::{Budget, Counterexample, Ending, Finding, NoAnswer, Pick, ResourceLimit, Run};

use crate::{budget, instance, pair, protocol, task};

/// Without a look at the budget, each of these would take hours.
const ENDLESS: &str = "sum(a * b mod 2 for a in 0..60000, b in 0..60000, c in 0..60000)";

fn network(graph: &str) -> Network {
    stabcheck_network::parse(graph, Family::Rings).unwrap().network
}

fn cancelled() -> Budget {
    let budget = budget();
    budget.progress.cancelled.store(true, Ordering::Relaxed);
    budget
}

fn why_undecided(instance: &Instance, budget: &Budget) -> ResourceLimit {
    match check(instance, &task("central", "unfair"), budget).map(|mut checked| checked.findings.remove(0)) {
        Err(NoAnswer::ResourceLimit(stopped)) | Ok(Finding::Undecided(stopped)) => stopped,
        other => panic!("{other:?}"),
    }
}

#[test]
fn constants_types_and_requirements_can_be_interrupted() {
    let with = |line: String| protocol(&format!("protocol t on rings\n{line}"));
    let lines = [
        format!("const M = {ENDLESS}"),
        format!("var x: 0..{ENDLESS}"),
        format!("var x: bool if {ENDLESS} > 0"),
        format!("var x: enum {{ a(0..{ENDLESS}) }}"),
        format!("channel c: bool capacity {ENDLESS}"),
        "const D = diameter".to_owned(),
    ];
    for line in lines {
        let stopped = instantiate_within(&with(line), &network("ring:2"), &cancelled()).unwrap_err();
        assert_eq!(stopped, NoValue::ResourceLimit(ResourceLimit::Cancelled));
    }
    let unmet = |line| unmet_requirement_within(&with(line), &network("ring:2"), &cancelled());
    assert_eq!(unmet(format!("requires {ENDLESS} > 0")), Err(NoValue::ResourceLimit(ResourceLimit::Cancelled)));
    assert_eq!(
        unmet(format!("const M = {ENDLESS}\nrequires M > 0")),
        Err(NoValue::ResourceLimit(ResourceLimit::Cancelled))
    );
    assert_eq!(unmet(format!("const M = {ENDLESS}\nrequires n > 1")), Ok(None));
}

#[test]
fn a_diagnosis_can_be_interrupted() {
    let instance = pair(&format!("var x: bool\nrule r when {ENDLESS} > 0 {{ }}"));
    assert_eq!(
        diagnose_within(&instance, &task("central", "unfair"), &[0, 0], &cancelled()),
        Err(ResourceLimit::Cancelled)
    );
}

#[test]
fn a_fraction_cannot_grow_without_bound() {
    let squares: Vec<_> = (1..60).map(|i| format!("const c{i} = c{0} * c{0}", i - 1)).collect();
    let protocol = protocol(&format!("protocol t on rings\nconst c0 = 1/2\n{}", squares.join("\n")));
    let stopped = instantiate_within(&protocol, &network("ring:2"), &budget()).unwrap_err();
    assert!(
        matches!(stopped, NoValue::ResourceLimit(ResourceLimit::GaveUp(why)) if why.to_string().contains("1048576 bits"))
    );
}

#[test]
fn what_a_loop_keeps_counts_as_memory() {
    let small = Budget::with_memory(1 << 20);
    let in_rules = [
        "rule r { for a in 0..60000 { for b in 0..60000 { x := not x } } }",
        "rule r { for a in 0..60000 { for b in 0..60000 { with 1 { } } } }",
        "rule r { choose a in 0..1000000 { } }",
        "rule r { x := uniform(a == b for a in 0..60000, b in 0..60000) }",
    ];
    let elsewhere = [
        "rule r { for a in 0..2000 { with 1/2 { } } }",
        "property p: for a in 0..60000, b in 0..60000: always a + b >= 0",
        "init when all(all(a != b for b in 0..1000) for a in 0..1000)",
    ];
    for line in in_rules.iter().chain(&elsewhere) {
        let instance = pair(&format!("var x: bool\n{line}\nproperty quiet: silent"));
        assert!(matches!(why_undecided(&instance, &small), ResourceLimit::Memory { .. }), "{line}");
    }
    let slots = instantiate_within(&protocol("protocol t on rings\nvar x: bool"), &network("ring:20000"), &small);
    assert!(matches!(slots, Err(NoValue::ResourceLimit(ResourceLimit::Memory { .. }))));
    let distances = protocol("protocol t on rings\nrequires all(dist(p, q) < n for p in nodes, q in nodes)");
    let unmet = unmet_requirement_within(&distances, &network("ring:1000"), &small);
    assert!(matches!(unmet, Err(NoValue::ResourceLimit(ResourceLimit::Memory { .. }))));
}

#[test]
fn replay_lists_neither_the_bindings_nor_the_configurations() {
    let text = "protocol t on rings\nvar x: 0..999\nproperty p: for a in 0..60000, b in 0..60000: always a + b > 70";
    let instance = instance(text, "ring:500");
    let locals = instance.protocol.properties[0].bindings.iter().filter_map(|clause| clause.local());
    let binding = locals.map(|local| Pick { local, value: 1 }).collect();
    let run = Run { start: vec![0; 500], steps: Vec::new() };
    let counterexample = Counterexample { binding, run, premise: 0, ending: Ending::Configuration };
    replay(&instance, &task("distributed", "unfair"), 0, &counterexample, &Budget::with_memory(1 << 16)).unwrap();
}

#[test]
fn the_diameter_is_the_largest_distance() {
    let protocol = protocol("protocol t on digraphs\nconst D = diameter");
    let graphs = ["ring:2", "ring:7", "cycle:7", "cycle:8", "path:9", "grid:4x5", "star:6", "0>1,1>2,2>0,2>3,3>4,4>2"];
    let named = graphs.map(|graph| stabcheck_network::parse(graph, Family::Digraphs).unwrap().network);
    // A ring with chords that go one way, at scattered places.
    let chorded = (0..200).map(|seed: usize| {
        let nodes = 5 + seed % 17;
        let chords = (0..seed % 7).map(|k| ((seed * 7 + k * 5) % nodes, (seed * 3 + k * k * 11) % nodes));
        let edges = (0..nodes).map(|p| (p, (p + 1) % nodes)).chain(chords).filter(|(p, q)| p != q);
        Network::from_edges(nodes, &Vec::from_iter(edges.collect::<std::collections::BTreeSet<_>>()))
    });
    for network in named.into_iter().chain(chorded) {
        let largest = (0..network.nodes()).flat_map(|node| network.distances(node)).max().unwrap();
        assert_eq!(instantiate(&protocol, &network).unwrap().constants[0], largest.into(), "{network:?}");
    }
    let apart = instantiate(&protocol, &Network::from_edges(3, &[(0, 1), (1, 0), (2, 0)]));
    assert!(apart.unwrap_err().message.contains("not connected"));
}
