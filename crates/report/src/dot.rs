//! Traces and networks for Graphviz.

use std::collections::{BTreeSet, HashMap};

use stabcheck_lang::Configuration;
use stabcheck_network::Network;

use crate::names::is_undirected;
use crate::story::{Scene, Story, label};
use crate::words::xml_text;

/// The network, with each port's number at its end of the edge. Read back, it gives the same instance.
pub fn network_dot(network: &Network) -> String {
    let undirected = is_undirected(network);
    let (kind, arrow) = if undirected { ("graph", "--") } else { ("digraph", "->") };
    let id = |node: usize| identifier(&network.name(node));
    let mut dot = format!("{kind} network {{\n  node [shape=circle];\n  edge [fontsize=9, fontcolor=gray40];\n");
    if network.reversed {
        dot += "  reversed=true;\n";
    }
    // A reader would otherwise put names that are all numbers in their numeric order.
    if network.names.as_ref().is_some_and(|names| names.iter().all(|name| name.parse::<i128>().is_ok())) {
        dot += "  numbered_as_listed=true;\n";
    }
    // The inputs' names are among these words.
    let words = BTreeSet::from_iter(network.inputs.words());
    let on_nodes = Vec::from_iter(words.iter().filter_map(|&name| Some((name, network.node_input(name).ok()??))));
    let on_edges = Vec::from_iter(words.iter().filter_map(|&name| Some((name, network.edge_input(name).ok()??))));
    let edges = network.edges();
    for node in 0..network.nodes() {
        let mut attributes = vec![format!("label={}", quoted(&network.name(node)))];
        attributes.extend(network.ids.as_ref().map(|ids| format!("xlabel=\"id {}\"", ids[node])));
        attributes.extend((network.root == Some(node)).then(|| "root=true, shape=doublecircle".to_owned()));
        attributes.extend(on_nodes.iter().map(|(name, values)| input(name, values[node])));
        dot += &format!("  {} [{}];\n", id(node), attributes.join(", "));
    }
    let mut in_ports = HashMap::new();
    for (target, sources) in network.ins.iter().enumerate() {
        in_ports.extend(sources.iter().enumerate().map(|(port, &source)| ((source, target), port)));
    }
    for (source, targets) in network.outs.iter().enumerate() {
        for (port, &target) in targets.iter().enumerate().filter(|&(_, &target)| !undirected || source < target) {
            let in_port = in_ports[&(source, target)];
            let edge = edges.partition_point(|&earlier| earlier < (source, target));
            let inputs = on_edges.iter().map(|(name, values)| input(name, values[edge]));
            let attributes =
                Vec::from_iter([format!("taillabel={port}, headlabel={in_port}")].into_iter().chain(inputs));
            dot += &format!("  {} {arrow} {} [{}];\n", id(source), id(target), attributes.join(", "));
        }
    }
    dot + "}\n"
}

fn input(name: &str, value: &str) -> String {
    format!("{}={}", identifier(name), identifier(value))
}

/// A box for each configuration of the run, and then for each state of the trap.
pub(crate) fn trace(story: &Story) -> String {
    let names = story.names;
    let mut dot = format!("digraph trace {{\n  label={};\n  labelloc=t;\n", quoted(&story.title));
    dot += "  node [shape=box, style=rounded, fontname=monospace, fontsize=10];\n  edge [fontsize=10];\n";
    let last = story.run.steps.len();
    let id = |steps: usize| if steps == last && story.trap.is_some() { "t0".to_owned() } else { format!("s{steps}") };
    for steps in 0..last + usize::from(story.trap.is_none()) {
        let configuration = story.run.after(steps);
        let title = if steps == 0 { "start".to_owned() } else { format!("after step {steps}") };
        dot +=
            &format!("  s{steps} [label={}];\n", contents(story, &title, configuration, &story.scene(configuration)));
    }
    for (steps, step) in story.run.steps.iter().enumerate() {
        dot += &format!("  {} -> {} [label={}];\n", id(steps), id(steps + 1), quoted(&names.moves(&step.moves)));
    }
    let Some(trap) = &story.trap else { return dot + "}\n" };
    dot += "  subgraph cluster_trap {\n    label=\"no way out\";\n    color=firebrick;\n";
    for (position, state) in trap.states.iter().enumerate() {
        let contents = contents(story, &label(position), &state.saved.configuration, &state.scene);
        dot += &format!("    t{position} [label={contents}];\n");
        for outcome in state.outcomes() {
            let Some(next) = outcome.next else { continue };
            let odds =
                if outcome.probability.is_one() { String::new() } else { format!(" (p = {})", outcome.probability) };
            dot += &format!(
                "    t{position} -> t{next} [label={}];\n",
                quoted(&(names.moves(&outcome.step.moves) + &odds))
            );
        }
        if state.choices.iter().any(|choice| choice.outcomes.is_empty()) {
            dot += &format!("    t{position} [xlabel=\"too many outcomes to draw\"];\n");
        }
    }
    dot + "  }\n}\n"
}

/// Lines set flush left.
fn contents(story: &Story, title: &str, configuration: &Configuration, scene: &Scene) -> String {
    let holdings = story.names.holdings(configuration).into_iter().enumerate();
    let nodes = holdings.map(|(node, values)| format!("{}: {}", story.names.node(node), values.join(", ")));
    let lines = [title.to_owned()].into_iter().chain(nodes).chain(story.marks.iter().map(|m| story.holding(scene, m)));
    format!("\"{}\"", lines.map(|line| escaped(&line) + "\\l").collect::<String>())
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", escaped(text))
}

/// In a label, Graphviz gives a meaning to backslashes and to HTML's entities. It copies the rest into SVG.
fn escaped(text: &str) -> String {
    xml_text(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""))
}
