//! The values of `--input`, which follow the order of the nodes or of the listed edges.

use std::collections::HashSet;

use super::error::ReadError;
use super::reading::{ListedEdge, Reading};
use super::way::Way;
use crate::numbers::plain_value;
use crate::{Carrier, Family, InputName};

impl Reading {
    /// Gives an input the values of a list such as `2,1,3`, in place of the file's. One value serves for all.
    pub fn give(&mut self, InputName { name, on }: &InputName, list: &str, family: Family) -> Result<(), ReadError> {
        let values = listed_values(list);
        let given = match on {
            Carrier::Nodes => self.give_to_nodes(name, &values),
            Carrier::Edges => self.give_to_edges(name, &values, family),
        };
        given.map_err(|cause| ReadError::new(format!("--input {name}: {cause}")))
    }

    fn give_to_nodes(&mut self, name: &str, values: &[&str]) -> Result<(), String> {
        let network = &mut self.network;
        let nodes = network.nodes();
        let values = spread(values, nodes, "nodes", |node| format!("node {}", network.name(node)))?;
        let values = values.into_iter().map(|value| plain_value(value).map(Some)).collect::<Result<_, _>>()?;
        network.inputs.on_nodes.insert(name.to_owned(), values);
        Ok(())
    }

    fn give_to_edges(&mut self, name: &str, values: &[&str], family: Family) -> Result<(), String> {
        let listed = self.listed_edges();
        let pairs = pairs(&listed);
        let arcs = arcs(&listed);
        // Two opposite edges may be counted as one or as two. The number of values tells which is meant.
        let edges = if values.len() == arcs.len() {
            arcs
        } else if 2 * pairs.len() == arcs.len() && (values.len() == pairs.len() || !family.is_directed()) {
            pairs
        } else {
            listed
        };
        let network = &mut self.network;
        let named = |edge: usize| format!("the edge {}", network.edge_name(edges[edge].from, edges[edge].to));
        let values = spread(values, edges.len(), "edges", named)?;
        let sorted = network.edges();
        network.inputs.on_edges.insert(name.to_owned(), vec![None; sorted.len()]);
        for (edge, value) in edges.iter().zip(values) {
            for arc in edge.way.arcs(edge.from, edge.to) {
                network.give_to_edge(&sorted, name, arc, value)?;
            }
        }
        if family.is_directed() { Ok(()) } else { network.join_opposite_inputs() }
    }

    /// A shape or a line of graph6 lists no edges, so they are taken in the order of the ports.
    pub(crate) fn listed_edges(&self) -> Vec<ListedEdge> {
        if !self.listed.is_empty() {
            return self.listed.clone();
        }
        let network = &self.network;
        let in_port_order = network.edges_in_port_order();
        let way = if in_port_order.is_some() && network.outs == network.ins { Way::TwoWay } else { Way::OneWay };
        let edges = in_port_order.unwrap_or_else(|| network.edges());
        edges.into_iter().map(|(from, to)| ListedEdge { from, to, way }).collect()
    }
}

/// The values of a list such as `2,1,3` or `{0, 1} {}`. One that is left out between two commas is empty.
pub fn listed_values(list: &str) -> Vec<&str> {
    let of_cell = |cell| {
        let mut words = outside_brackets(cell, char::is_whitespace);
        words.retain(|word| !word.is_empty());
        if words.is_empty() { vec![""] } else { words }
    };
    outside_brackets(list, |letter| letter == ',' || letter == ';').into_iter().flat_map(of_cell).collect()
}

fn outside_brackets(text: &str, is_separator: fn(char) -> bool) -> Vec<&str> {
    let mut depth = 0usize;
    let separates = |letter| {
        match letter {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && is_separator(letter)
    };
    text.split(separates).collect()
}

/// Each direction of each edge.
pub(crate) fn arcs(listed: &[ListedEdge]) -> Vec<ListedEdge> {
    let mut seen = HashSet::new();
    let arcs = listed.iter().flat_map(|edge| edge.way.arcs(edge.from, edge.to)).filter(|&arc| seen.insert(arc));
    arcs.map(|(from, to)| ListedEdge { from, to, way: Way::OneWay }).collect()
}

/// The first mention of each pair of neighbours.
fn pairs(listed: &[ListedEdge]) -> Vec<ListedEdge> {
    let mut seen = HashSet::new();
    let firsts = listed.iter().filter(|edge| seen.insert((edge.from.min(edge.to), edge.from.max(edge.to))));
    firsts.map(|&edge| ListedEdge { way: Way::TwoWay, ..edge }).collect()
}

/// A value for each of `count` nodes or edges, from a list with one for each or one for all.
fn spread<'a>(
    values: &'a [&'a str],
    count: usize,
    noun: &str,
    named: impl Fn(usize) -> String,
) -> Result<Vec<&'a str>, String> {
    let sizes = || format!("the list has {} values for {count} {noun}", values.len());
    match values.iter().position(|value| value.is_empty()).filter(|&blank| blank < count) {
        Some(blank) => Err(format!("{} has no value", named(blank))),
        None if values.len() > count => Err(sizes()),
        None if (2..count).contains(&values.len()) => Err(format!("{} has no value: {}", named(values.len()), sizes())),
        None => Ok(values.iter().copied().cycle().take(count).collect()),
    }
}
