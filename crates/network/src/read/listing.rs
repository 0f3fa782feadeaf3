//! The nodes and edges that a file lists, and the rules that all formats share.

use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use super::attributes::{Values, overlay};
use super::error::{ReadError, line_of};
use super::limits::{too_many_edges, too_many_nodes};
use super::reading::{Reading, Way};
use super::text::{excerpt, whole_number};
use crate::json::self_loop;
use crate::membership::one_way_edge;
use crate::{Family, MAX_EDGES, MAX_NODES, Network};

/// Nodes are held in the order of their first mention. Places are byte offsets of the text.
#[derive(Default)]
pub struct Listing<'a> {
    text: &'a str,
    positions: HashMap<String, usize>,
    pub nodes: Vec<Node>,
    edges: Vec<Edge>,
    pub warnings: Vec<String>,
    pub root: Option<usize>,
    pub root_doubt: Option<String>,
    /// Whether the nodes keep the order of their mention, even if their keys are numbers.
    pub is_ordered: bool,
    /// One for each node, if the file gives identifiers.
    pub ids: Option<Vec<usize>>,
    /// For each edge, its port at the tail and at the head. Empty if the file gives no ports.
    pub ports: Vec<Option<(usize, usize)>>,
    /// `None` if the file does not say which way a cycle or a chain runs.
    pub reversed: Option<bool>,
    /// The inputs of the edges that have some, by their positions.
    edge_inputs: Vec<(usize, Values)>,
}

pub struct Node {
    /// The name or id by which the file's edges refer to it.
    pub key: String,
    /// Reports use this in place of the key, if all the nodes have labels and those differ.
    pub label: Option<String>,
    inputs: Values,
}

pub struct Edge {
    pub from: usize,
    pub to: usize,
    /// `None` if the file does not say.
    pub way: Option<Way>,
    pub at: usize,
}

impl<'a> Listing<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, ..Self::default() }
    }

    pub fn error(&self, at: usize, cause: impl Into<String>) -> ReadError {
        ReadError::at(self.text, at, cause)
    }

    /// Warns that the line at an offset holds no data, and why.
    pub fn skip(&mut self, at: usize, why: &str) {
        self.warnings.push(format!("line {} {why}, and is skipped", line_of(self.text, at)));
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
        self.nodes.push(Node { key: key.to_owned(), label: None, inputs: Values::new() });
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

    pub fn give_to_node(&mut self, node: usize, inputs: Values) {
        overlay(&mut self.nodes[node].inputs, inputs);
    }

    pub fn give_to_edges(&mut self, inputs: impl FnMut(&Edge) -> Values) {
        self.edge_inputs = self.edges.iter().map(inputs).enumerate().filter(|(_, inputs)| !inputs.is_empty()).collect();
    }

    pub fn edge_with(&mut self, edge: Edge, inputs: Values) -> Result<(), ReadError> {
        if !inputs.is_empty() {
            self.edge_inputs.push((self.edges.len(), inputs));
        }
        self.edge(edge)
    }

    /// The declared node that an edge names as its `end`.
    pub fn declared(&self, key: Option<&str>, end: &str, at: usize) -> Result<usize, ReadError> {
        let key = key.ok_or_else(|| self.error(at, format!("an edge has no `{end}`")))?;
        let unknown = || self.error(at, format!("an edge's {end} is `{}`, but no node has that id", excerpt(key)));
        self.positions.get(key).copied().ok_or_else(unknown)
    }

    pub fn edge(&mut self, edge: Edge) -> Result<(), ReadError> {
        if edge.from == edge.to {
            let node = &self.nodes[edge.from];
            return Err(self.error(edge.at, self_loop(&excerpt(node.label.as_ref().unwrap_or(&node.key)))));
        }
        if self.edges.len() == MAX_EDGES {
            return Err(self.error(edge.at, too_many_edges()));
        }
        self.edges.push(edge);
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
        order.iter().enumerate().for_each(|(number, &node)| numbers[node] = number);

        let names = self.names(&order);
        let edges = self.edges.iter().map(|edge| (numbers[edge.from], numbers[edge.to], edge.way));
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
        reading.warnings.extend(self.lookalikes());
        reading.warnings.splice(..0, self.warnings);
        Ok(Reading { root_doubt: self.root_doubt, ..reading })
    }

    /// An empty cell gives no value, but its column still says that the input is meant to be given.
    fn give_inputs(&self, network: &mut Network, numbers: &[usize], family: Family) -> Result<(), ReadError> {
        for (node, &number) in self.nodes.iter().zip(numbers) {
            for (name, value) in &node.inputs {
                let values = network.inputs.on_nodes.entry(name.clone()).or_insert_with(|| vec![None; numbers.len()]);
                values[number] = (!value.is_empty()).then(|| value.clone());
            }
        }
        let edges = network.edges();
        for (position, inputs) in &self.edge_inputs {
            let Edge { from, to, way, at } = self.edges[*position];
            let (p, q) = (numbers[from], numbers[to]);
            let opposite = (way.unwrap_or(usual_way(family)) == Way::TwoWay).then_some((q, p));
            for (name, value) in inputs {
                network.inputs.on_edges.entry(name.clone()).or_insert_with(|| vec![None; edges.len()]);
                for edge in [(p, q)].into_iter().chain(opposite).filter(|_| !value.is_empty()) {
                    network.give_to_edge(&edges, name, edge, value).map_err(|cause| self.error(at, cause))?;
                }
            }
        }
        if family.is_directed() { Ok(()) } else { network.join_opposite_inputs().map_err(ReadError::new) }
    }

    /// `None` unless each node's ports are 0, 1 and so on. `numbers` are those of the listed nodes in the network.
    fn with_stated_ports(&self, network: &Network, numbers: &[usize]) -> Option<Network> {
        let vacant = |lists: &[Vec<usize>]| Vec::from_iter(lists.iter().map(|list| vec![None; list.len()]));
        let (mut outs, mut ins) = (vacant(&network.outs), vacant(&network.ins));
        for (edge, ports) in self.edges.iter().zip(&self.ports) {
            let (tail, head) = (*ports)?;
            let (p, q) = (numbers[edge.from], numbers[edge.to]);
            let opposite = (edge.way == Some(Way::TwoWay)).then_some((q, head, p, tail));
            for (source, out_port, target, in_port) in [(p, tail, q, head)].into_iter().chain(opposite) {
                let taken =
                    outs[source].get_mut(out_port)?.replace(target).or(ins[target].get_mut(in_port)?.replace(source));
                taken.is_none().then_some(())?;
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

    /// A warning about the first two keys that look like one node typed in two ways.
    fn lookalikes(&self) -> Option<String> {
        let mut seen = HashMap::new();
        let folded = |key: &str| match whole_number(key) {
            Some(number) => number.to_string(),
            None => key.trim_end_matches('.').nfkc().flat_map(char::to_lowercase).collect(),
        };
        let (a, b) =
            self.nodes.iter().find_map(|node| Some((seen.insert(folded(&node.key), &node.key)?, &node.key)))?;
        Some(format!("`{}` and `{}` are spelt differently, so they are different nodes", excerpt(a), excerpt(b)))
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
pub fn first_gap(mut numbers: Vec<i64>) -> Option<i64> {
    numbers.sort_unstable();
    numbers.first().filter(|first| (0..=1).contains(*first))?;
    numbers.windows(2).find(|pair| pair[1] - pair[0] > 1).map(|pair| pair[0] + 1)
}

/// The direction of a pair that states none.
fn usual_way(family: Family) -> Way {
    if family.is_directed() { Way::OneWay } else { Way::TwoWay }
}

/// The network of some edges that have no self-loop. Ports follow their order, and repeats are read once.
pub fn assemble(
    nodes: usize,
    names: Option<Vec<String>>,
    edges: impl Iterator<Item = (usize, usize, Option<Way>)>,
    family: Family,
) -> Reading {
    const NAMED_REPEATS: usize = 5;
    let default = usual_way(family);
    let mut reading = Reading::from(Network { names, ..Network::from_edges(nodes, &[]) });
    let network = &mut reading.network;
    let mut seen = HashSet::new();
    let mut repeats = 0;
    for (p, q, way) in edges {
        reading.assumed = reading.assumed.or(way.is_none().then_some(default));
        let (arcs, mark) = match way.unwrap_or(default) {
            Way::OneWay => (1, '>'),
            Way::TwoWay => (2, '-'),
        };
        let known = seen.len();
        let mut repeated = false;
        for &(p, q) in &[(p, q), (q, p)][..arcs] {
            if seen.insert((p, q)) {
                network.outs[p].push(q);
                network.ins[q].push(p);
            } else {
                repeated = true;
            }
        }
        reading.listed.extend((seen.len() > known).then_some((p, q, way.unwrap_or(default))));
        repeats += usize::from(repeated);
        if repeated && repeats <= NAMED_REPEATS {
            let (p, q) = (network.name(p), network.name(q));
            reading.warnings.push(format!("the edge {p}{mark}{q} is repeated, and is read once"));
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
