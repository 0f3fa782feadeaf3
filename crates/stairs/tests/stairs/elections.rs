//! The token paper's elections on 4 nodes, where no search could list the configurations.

use stabcheck_lang::{Fairness, Instance, Request, Scheduler, Source};
use stabcheck_stairs::Cache;
use stabcheck_verdict::{Finding, Task};

use crate::{instance, prove_all, stairs, task};

const FILES: [&str; 4] = ["leader-election", "crossover-leader", "fair-token", "parts/token-layer"];
const ELECTIONS: [&str; 2] = ["leader-election", "crossover-leader"];
/// The ring with two chords.
const DIGRAPH: &str = "0>1,1>2,2>3,3>0,0>2,2>0";

/// Each edit replaces some text wherever it is in the models.
fn election(model: &str, edits: &[(&str, &str)], graph: &str) -> (Instance, Task) {
    let mut sources = FILES.map(|name| {
        let text = std::fs::read_to_string(format!("{}/../../models/{name}.stab", env!("CARGO_MANIFEST_DIR")));
        Source::new(format!("{name}.stab"), text.unwrap())
    });
    for (old, new) in edits {
        assert!(sources.iter().any(|source| source.text.contains(old)), "no model has `{old}`");
        sources.iter_mut().for_each(|source| source.text = source.text.replace(old, new));
    }
    let main = sources[FILES.iter().position(|&name| name == model).unwrap()].clone();
    let instance = instance(&Request::new(main), &sources, graph);
    let task = task(Scheduler::Distributed, instance.protocol.fairness.unwrap_or(Fairness::Unfair));
    (instance, task)
}

fn findings(model: &str, edits: &[(&str, &str)], graph: &str) -> Vec<Finding> {
    let (instance, task) = election(model, edits, graph);
    prove_all(&instance, &task, &Cache::default()).into_iter().map(|conclusion| conclusion.finding).collect()
}

#[test]
fn both_hold_on_the_complete_graph_by_the_stairs_of_the_paper() {
    let first_stairs = [
        &["`one_token` holds, and every node keeps moving [CT.R dir]"][..],
        &["every node keeps moving [fair.FT.R fair.dir]", "`one_token` holds [election.CT.R election.dir]"],
    ];
    for (model, first_stairs) in ELECTIONS.into_iter().zip(first_stairs) {
        let (instance, task) = election(model, &[], "complete:4");
        let [closure, convergence] = &prove_all(&instance, &task, &Cache::default())[..] else { panic!() };
        assert_eq!([&closure.finding, &convergence.finding], [&Finding::Holds; 2]);
        assert_eq!(stairs(convergence)[..first_stairs.len()], *first_stairs);
        let states = convergence.outline.iter().flat_map(|outline| &outline.stairs).map(|stair| stair.states);
        assert_eq!(states.max(), Some(82_944));
    }
}

#[test]
fn instances_that_differ_in_their_incoming_ports_share_every_slice() {
    for model in ELECTIONS {
        let cache = Cache::default();
        let (mut instance, task) = election(model, &[], DIGRAPH);
        // The second proof follows the plan of the first.
        prove_all(&instance, &task, &cache);
        prove_all(&instance, &task, &cache);
        let slices = cache.slices();

        let mut network = instance.network.clone();
        network.ins.iter_mut().for_each(|ins| ins.reverse());
        assert_ne!(network, instance.network);
        instance = stabcheck_reference::instantiate(&instance.protocol, &network).unwrap();
        assert!(prove_all(&instance, &task, &cache).iter().all(|conclusion| conclusion.finding == Finding::Holds));
        assert_eq!(cache.slices(), slices);
    }
}

const NO_COLOUR_CHECK: (&str, &str) = ("def same_color = color == token_color", "def same_color = true");
const KEEPS_COLOUR: (&str, &str) =
    ("probe { with 1/2 { pass_token(uniform(0..1))", "probe { with 1/2 { pass_token(color)");

#[test]
fn variants_that_do_not_converge_have_a_trace_that_replays() {
    let variants = [
        NO_COLOUR_CHECK,
        KEEPS_COLOUR,
        ("with 1/2", "with 1"),
        ("o.shown := color", "o.shown := 1 - color"),
        ("old[i] := i.CT.R", "old[i] := old[i]"),
        ("pass_token(uniform(0..1)); LM", "pass_token(color); LM"),
        ("o.R + delta - 1", "o.R + delta"),
    ];
    let mut cases = Vec::new();
    for model in ELECTIONS {
        cases.extend(variants.map(|edit| (model, edit, "ring:4")));
        cases.push((model, KEEPS_COLOUR, DIGRAPH));
    }
    cases.extend([
        ("leader-election", NO_COLOUR_CHECK, "complete:4"),
        ("leader-election", ("bounded:2", "strong"), "ring:4"),
        ("crossover-leader", ("crossover(weak: election, strong: fair)", "priority(fair, election)"), "ring:4"),
    ]);
    for (model, edit, graph) in cases {
        let convergence = &findings(model, &[edit], graph)[1];
        assert!(matches!(convergence, Finding::Violated { .. }), "{model}, {edit:?}, {graph}: {convergence:?}");
    }
}

#[test]
fn variants_that_are_not_closed_are_not_proved_closed() {
    let variants = [
        ("same_color { probe }", "same_color { resign }"),
        ("pass_token(token_color)", "pass_token(1 - token_color)"),
        ("old[i] := i.CT.R", "old[i] := old[i]"),
    ];
    for model in ELECTIONS {
        for edit in variants {
            assert_ne!(findings(model, &[edit], "ring:4")[0], Finding::Holds, "{model}, {edit:?}");
        }
    }
}
