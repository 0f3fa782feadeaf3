//! The nodes and edges that a file lists, and the rules that all formats share.

use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use super::attributes::InputValues;
use super::error::{ReadError, line_of};
use super::limits::{too_many_edges, too_many_nodes};
use super::reading::{ListedEdge, Reading};
use super::text::{OPENING, comment, excerpt};
use super::way::Way;
use crate::json::self_loop;
use crate::membership::one_way_edge;
use crate::numbers::{plain_value, whole_number};
use crate::{Family, MAX_EDGES, MAX_NODES, Network};

/// Nodes are held in the order of their first mention. Places are byte offsets of the text.
#[derive(Default)]
pub struct Listing<'a> {
    pub text: &'a str,
    positions: HashMap<String, usize>,
    pub nodes: Vec<Node>,
    edges: Vec<(Edge, InputValues)>,
    pub warnings: Vec<String>,
    pub root: Option<usize>,
    pub root_doubt: Option<String>,
    /// Whether the nodes keep the order of their mention, even if their keys are numbers.
    pub is_ordered: bool,
    /// One for each node, if the file gives identifiers.
    pub ids: Option<Vec<usize>>,
    /// One for each edge, or none at all if the file gives no ports.
    pub ports: Vec<Option<EdgePorts>>,
    /// `None` if the file does not say which way a cycle or a chain runs.
    pub reversed: Option<bool>,
}

pub struct Node {
    /// The name or id by which the file's edges refer to it.
    pub key: String,
    /// Reports use this in place of the key, if all the nodes have labels and those differ.
    pub label: Option<String>,
    pub inputs: InputValues,
}

pub struct Edge {
    pub from: usize,
    pub to: usize,
    /// `None` if the file does not say.
    pub way: Option<Way>,
    pub at: usize,
}

/// The numbers that an edge has at its two ends.
#[derive(Clone, Copy)]
pub struct EdgePorts {
    pub tail: usize,
    pub head: usize,
}

impl<'a> Listing<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, ..Self::default() }
    }

    pub fn error(&self, at: usize, cause: impl Into<String>) -> ReadError {
        ReadError::at(self.text, at, cause)
    }

    /// Warns that the lines at these offsets hold no data, and why.
    pub fn skip(&mut self, offsets: impl IntoIterator<Item = usize>, why: &str) {
        for at in offsets {
            self.warnings.push(format!("line {} {why}, and is skipped", line_of(self.text, at)));
        }
    }

    /// The direction that a comment near the top gives to the whole file.
    pub fn commented_way(&self) -> Option<Way> {
        self.text.lines().take(OPENING).filter_map(comment).find_map(Way::of_text)
    }

    pub fn has_node(&self, key: &str) -> bool {
        self.positions.contains_key(key)
    }

    /// The node with this key, which is added if it is new.
    pub fn node(&mut self, key: &str, at: usize) -> Result<usize, ReadError> {
        if let Some(&node) = self.positions.get(key) {
            return Ok(node);
        }
        if self.nodes.len() == MAX_NODES {
            return Err(self.error(at, too_many_nodes()));
        }
        self.positions.insert(key.to_owned(), self.nodes.len());
        self.nodes.push(Node { key: key.to_owned(), label: None, inputs: InputValues::new() });
        Ok(self.nodes.len() - 1)
    }

    /// For formats that declare each node once.
    pub fn declare(&mut self, key: &str, label: Option<String>, at: usize) -> Result<usize, ReadError> {
        if self.positions.contains_key(key) {
            return Err(self.error(at, format!("two nodes have the id `{}`", excerpt(key))));
        }
        let node = self.node(key, at)?;
        self.nodes[node].label = label.filter(|label| !label.is_empty());
        Ok(node)
    }

    /// The declared node that an edge names as its `end`.
    pub fn declared(&self, key: Option<&str>, end: &str, at: usize) -> Result<usize, ReadError> {
        let key = key.ok_or_else(|| self.error(at, format!("an edge has no `{end}`")))?;
        let unknown = || self.error(at, format!("an edge's {end} is `{}`, but no node has that id", excerpt(key)));
        self.positions.get(key).copied().ok_or_else(unknown)
    }

    pub fn edge(&mut self, edge: Edge, inputs: InputValues) -> Result<(), ReadError> {
        if edge.from == edge.to {
            let node = &self.nodes[edge.from];
            return Err(self.error(edge.at, self_loop(&excerpt(node.label.as_ref().unwrap_or(&node.key)))));
        }
        if self.edges.len() == MAX_EDGES {
            return Err(self.error(edge.at, too_many_edges()));
        }
        self.edges.push((edge, inputs));
        Ok(())
    }

    /// Nodes whose keys are all numbers go in their order, and others in the order of first mention.
    pub fn finish(self, family: Family) -> Result<Reading, ReadError> {
        if self.nodes.is_empty() {
            return Err(ReadError::new("the graph has no nodes"));
        }
        let mut order: Vec<_> = (0..self.nodes.len()).collect();
        let keys: Option<Vec<i128>> = self.nodes.iter().map(|node| node.key.parse().ok()).collect();
        if let Some(keys) = keys.filter(|_| !self.is_ordered) {
            order.sort_by_key(|&node| keys[node]);
        }
        let mut numbers = vec![0; order.len()];
        for (number, &node) in order.iter().enumerate() {
            numbers[node] = number;
        }

        let names = self.names(&order);
        let edges = self.edges.iter().map(|(edge, _)| (numbers[edge.from], numbers[edge.to], edge.way));
        let mut reading = assemble(order.len(), names, edges, family);
        reading.network.root = self.root.map(|root| numbers[root]);
        reading.network.ids = self.ids.as_ref().map(|ids| order.iter().map(|&node| ids[node]).collect());
        reading.network.reversed = self.reversed == Some(true);
        reading.states_direction = self.reversed.is_some();
        self.give_inputs(&mut reading.network, &numbers, family)?;
        if !self.ports.is_empty() {
            match self.with_stated_ports(&reading.network, &numbers) {
                Some(network) => {
reading.network = network;
reading.states_ports = true;
}
                None => reading.warnings.push(
                    "the labels at the edges' ends do not number each node's ports from 0, so ports follow the listed order"
                        .to_owned(),
                ),
            }
        }
        if let Some([a, b]) = self.lookalikes() {
            reading.warnings.push(format!("`{a}` and `{b}` are spelt differently, so they are different nodes"));
        }
        reading.warnings.splice(..0, self.warnings);
        Ok(Reading { root_doubt: self.root_doubt, ..reading })
    }

    /// An empty cell gives no value, but its column still says that the input is meant to be given.
    fn give_inputs(&self, network: &mut Network, numbers: &[usize], family: Family) -> Result<(), ReadError> {
        for (node, &number) in self.nodes.iter().zip(numbers) {
            for (name, value) in &node.inputs {
                let value = plain_value(value).map_err(ReadError::new)?;
                let values = network.inputs.on_nodes.entry(name.clone()).or_insert_with(|| vec![None; numbers.len()]);
                values[number] = (!value.is_empty()).then_some(value);
            }
        }
        let sorted = network.edges();
        for (edge, inputs) in &self.edges {
            let way = edge.way.unwrap_or(Way::usual_in(family));
            for (name, value) in inputs {
                network.inputs.on_edges.entry(name.clone()).or_insert_with(|| vec![None; sorted.len()]);
                if value.is_empty() {
                    continue;
                }
                for arc in way.arcs(numbers[edge.from], numbers[edge.to]) {
                    network.give_to_edge(&sorted, name, arc, value).map_err(|cause| self.error(edge.at, cause))?;
                }
            }
        }
        if family.is_directed() { Ok(()) } else { network.join_opposite_inputs().map_err(ReadError::new) }
    }

    /// `None` unless each node's ports are 0, 1 and so on. `numbers` are those of the listed nodes in the network.
    fn with_stated_ports(&self, network: &Network, numbers: &[usize]) -> Option<Network> {
        let vacant = |lists: &[Vec<usize>]| Vec::from_iter(lists.iter().map(|list| vec![None; list.len()]));
        let mut outs = vacant(&network.outs);
        let mut ins = vacant(&network.ins);
        // Puts a neighbour at a port, if the node has that port and it is still free.
        let occupy = |ports: &mut [Option<usize>], port: usize, neighbor: usize| {
            ports.get_mut(port)?.replace(neighbor).is_none().then_some(())
        };
        for ((edge, _), ports) in self.edges.iter().zip(&self.ports) {
            let EdgePorts { tail, head } = (*ports)?;
            let p = numbers[edge.from];
            let q = numbers[edge.to];
            occupy(&mut outs[p], tail, q)?;
            occupy(&mut ins[q], head, p)?;
            if edge.way == Some(Way::TwoWay) {
                occupy(&mut outs[q], head, p)?;
                occupy(&mut ins[p], tail, q)?;
            }
        }
        let filled = |lists: Vec<Vec<Option<usize>>>| lists.into_iter().map(Option::from_iter).collect::<Option<_>>();
        Some(Network { outs: filled(outs)?, ins: filled(ins)?, ..network.clone() })
    }

    /// Warns if nodes are numbered from 0 or 1 and a number is left out, as an edge list cannot hold a lone node.
    pub fn warn_of_gap(&mut self) {
        let numbers: Option<Vec<i64>> = self.nodes.iter().map(|node| node.key.parse().ok()).collect();
        if let Some(missing) = numbers.and_then(first_gap) {
            let nodes = self.nodes.len();
            self.warnings
                .push(format!("no edge names {missing}, so there is no such node, and the graph has {nodes} nodes"));
        }
    }

    /// The first two keys that look like one node typed in two ways.
    pub fn lookalikes(&self) -> Option<[String; 2]> {
        let mut seen = HashMap::new();
        let folded = |key: &str| {
            let letters = String::from_iter(key.trim_end_matches('.').nfkc().flat_map(char::to_lowercase));
            whole_number(&letters).map_or(letters, |number| number.to_string())
        };
        for node in &self.nodes {
            if let Some(earlier) = seen.insert(folded(&node.key), &node.key) {
                return Some([excerpt(earlier), excerpt(&node.key)]);
            }
        }
        None
    }

    fn names(&self, order: &[usize]) -> Option<Vec<String>> {
        let labels: HashSet<_> = self.nodes.iter().filter_map(|node| node.label.as_ref()).collect();
        let name =
            |node: &Node| node.label.as_ref().filter(|_| labels.len() == order.len()).unwrap_or(&node.key).clone();
        let names: Vec<_> = order.iter().map(|&node| name(&self.nodes[node])).collect();
        names.iter().enumerate().any(|(number, name)| *name != number.to_string()).then_some(names)
    }
}

/// The least number that is left out, among numbers that count from 0 or 1.
fn first_gap(mut numbers: Vec<i64>) -> Option<i64> {
    numbers.sort_unstable();
    numbers.first().filter(|first| (0..=1).contains(*first))?;
    numbers.windows(2).find(|pair| pair[1] - pair[0] > 1).map(|pair| pair[0] + 1)
}

/// The network of some edges that have no self-loop. Ports follow their order, and repeats are read once.
pub fn assemble(
    nodes: usize,
    names: Option<Vec<String>>,
    edges: impl Iterator<Item = (usize, usize, Option<Way>)>,
    family: Family,
) -> Reading {
    const NAMED_REPEATS: usize = 5;
    let usual = Way::usual_in(family);
    let mut reading = Reading::from(Network { names, ..Network::from_edges(nodes, &[]) });
    let network = &mut reading.network;
    let mut seen = HashSet::new();
    let mut repeats = 0;
    for (from, to, stated) in edges {
        if stated.is_none() {
            reading.assumed = Some(usual);
        }
        let way = stated.unwrap_or(usual);
        let mut is_new = false;
        let mut is_repeated = false;
        for (p, q) in way.arcs(from, to) {
            if seen.insert((p, q)) {
                network.outs[p].push(q);
                network.ins[q].push(p);
                is_new = true;
            } else {
                is_repeated = true;
            }
        }
        if is_new {
            reading.listed.push(ListedEdge { from, to, way });
        }
        repeats += usize::from(is_repeated);
        if is_repeated && repeats <= NAMED_REPEATS {
            let edge = format!("{}{}{}", network.name(from), way.sign(), network.name(to));
            reading.warnings.push(format!("the edge {edge} is repeated, and is read once"));
        }
    }
    if repeats > NAMED_REPEATS {
        reading.warnings.push(format!("{} more edges are repeated, and are read once", repeats - NAMED_REPEATS));
    }
    // Two opposite edges are one undirected edge, which has one port at each end.
    if !family.is_directed() && one_way_edge(network).is_none() {
        network.ins.clone_from(&network.outs);
    }
    reading
}
