//! A network, as a graph file that Graphviz can draw.

use std::collections::{BTreeSet, HashMap};

use stabcheck_network::Network;

use super::labels::quoted;
use crate::names::is_undirected;

/// The network, with each port's number at its end of the edge. Read back, it gives the same instance.
pub fn network_dot(network: &Network) -> String {
    let undirected = is_undirected(network);
    let (kind, arrow) = if undirected { ("graph", "--") } else { ("digraph", "->") };
    let id = |node: usize| identifier(&network.name(node));
    let mut dot = format!("{kind} network {{\n  node [shape=circle];\n  edge [fontsize=9, fontcolor=gray40];\n");
    // A cycle or a chain can run either way, and a file that does not say which leaves that open.
    if network.reversed || (undirected && network.outs.iter().all(|ports| ports.len() <= 2)) {
        dot += &format!("  reversed={};\n", network.reversed);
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

fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""))
}
