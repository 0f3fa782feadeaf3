//! The `graph` object of the JSON reports.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::inputs::{ValuesByName, position_of};
use crate::network::edges_by_source;
use crate::{Inputs, MAX_EDGES, MAX_NODES, Network};

type Adjacency = Vec<Vec<usize>>;
/// Each input with a value for each node or edge, or `null` where it has none.
type InputObject = BTreeMap<String, Vec<Value>>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a graph object, with `nodes` and `edges`")]
pub(crate) struct GraphObject {
    nodes: Option<usize>,
    edges: Option<Vec<(usize, usize)>>,
    outs: Option<Adjacency>,
    ins: Option<Adjacency>,
    /// Stands for `outs` and `ins` alike, in an undirected graph. The reports do not write it.
    #[serde(skip_serializing)]
    neighbors: Option<Adjacency>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reversed: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    root: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ids: Option<Vec<usize>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    names: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    node_inputs: InputObject,
    /// In the order of `edges`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    edge_inputs: InputObject,
}

impl Serialize for Network {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { outs, ins, root, ids, reversed, names, inputs } = self.clone();
        let object = GraphObject {
            nodes: Some(self.nodes()),
            node_inputs: columns(&inputs.on_nodes),
            edge_inputs: columns(&inputs.on_edges),
            edges: Some(self.edges()),
            outs: Some(outs),
            ins: Some(ins),
            neighbors: None,
            reversed: reversed.then_some(true),
            root,
            ids,
            names,
        };
        object.serialize(serializer)
    }
}

/// Gives only simple graphs whose edges, ports, root, identifiers and names agree.
impl<'de> Deserialize<'de> for Network {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        GraphObject::deserialize(deserializer)?.network().map_err(serde::de::Error::custom)
    }
}

impl GraphObject {
    pub(crate) fn states_ports(&self) -> bool {
        self.outs.is_some() || self.ins.is_some() || self.neighbors.is_some()
    }

    pub(crate) fn states_direction(&self) -> bool {
        self.reversed.is_some()
    }

    pub(crate) fn listed_edges(&self) -> &[(usize, usize)] {
        self.edges.as_deref().unwrap_or_default()
    }

    pub(crate) fn network(mut self) -> Result<Network, String> {
        if self.neighbors.is_some() {
            if self.outs.is_some() || self.ins.is_some() {
                return Err("`neighbors` stands for both `outs` and `ins`; give it or them".to_owned());
            }
            self.outs.clone_from(&self.neighbors);
        }
        let edges = match (self.edges, &self.outs) {
            (Some(edges), _) => edges,
            (None, Some(outs)) => edges_by_source(outs).collect(),
            (None, None) => return Err("the graph has no `edges`".to_owned()),
        };
        let implied = || edges.iter().map(|&(p, q)| p.max(q).saturating_add(1)).max().unwrap_or(0);
        let nodes = self.nodes.or(self.outs.as_ref().map(Vec::len)).unwrap_or_else(implied);
        check_edges(nodes, &edges)?;
        let listed = Network::from_edges(nodes, &edges);
        let sorted = listed.edges();
        let [outs_key, ins_key] = if self.neighbors.is_some() { ["neighbors"; 2] } else { ["outs", "ins"] };
        let outs = ports(outs_key, self.outs, listed.outs)?;
        let ins = ports(ins_key, self.ins.or(self.neighbors), listed.ins)?;
        if let Some(root) = self.root.filter(|&root| root >= nodes) {
            return Err(format!("the root is node {root}, but there are only {nodes} nodes, numbered from 0"));
        }
        if let Some(ids) = &self.ids {
            one_each("identifier", ids, nodes)?;
        }
        if let Some(names) = &self.names {
            one_each("name", names, nodes)?;
        }
        let positions = Vec::from_iter(edges.iter().map(|&edge| position_of(edge, &sorted)));
        let inputs = Inputs {
            on_nodes: values(self.node_inputs, &Vec::from_iter(0..nodes), "nodes")?,
            on_edges: values(self.edge_inputs, &positions, "edges")?,
        };
        Ok(Network {
            outs,
            ins,
            root: self.root,
            ids: self.ids,
            reversed: self.reversed == Some(true),
            names: self.names,
            inputs,
        })
    }
}

fn columns(inputs: &ValuesByName) -> InputObject {
    let mut columns = InputObject::new();
    for (name, values) in inputs {
        columns.insert(name.clone(), values.iter().map(value_of).collect());
    }
    columns
}

/// `positions` says where each entry of a column belongs among the input's values.
fn values(columns: InputObject, positions: &[usize], noun: &str) -> Result<ValuesByName, String> {
    let mut inputs = ValuesByName::new();
    for (name, column) in columns {
        if column.len() != positions.len() {
            return Err(format!("`{name}` has {} values for {} {noun}", column.len(), positions.len()));
        }
        let mut values = vec![None; positions.len()];
        for (&position, value) in positions.iter().zip(&column) {
            values[position] = text_of(value);
        }
        inputs.insert(name, values);
    }
    Ok(inputs)
}

/// An input's value as JSON: a number or a boolean, where that keeps its spelling.
pub(crate) fn value_of(text: &Option<String>) -> Value {
    let Some(text) = text else { return Value::Null };
    match (text.parse::<i64>(), text.parse::<bool>()) {
        (Ok(number), _) if number.to_string() == *text => Value::from(number),
        (_, Ok(truth)) => Value::from(truth),
        _ => Value::from(text.as_str()),
    }
}

/// An attribute's value as another format would spell it.
pub(crate) fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    }
}

fn check_edges(nodes: usize, edges: &[(usize, usize)]) -> Result<(), String> {
    // A two-way edge is listed twice here.
    if nodes > MAX_NODES || edges.len() > 2 * MAX_EDGES {
        return Err(format!("the graph is over the limit of {MAX_NODES} nodes and {MAX_EDGES} edges"));
    }
    let mut seen = HashSet::new();
    for &(p, q) in edges {
        if p.max(q) >= nodes {
            return Err(format!("there is an edge {p}>{q}, but only {nodes} nodes, numbered from 0"));
        }
        if p == q {
            return Err(self_loop(&p.to_string()));
        }
        if !seen.insert((p, q)) {
            return Err(format!("the edge {p}>{q} is listed twice; remove one"));
        }
    }
    Ok(())
}

pub(crate) fn self_loop(node: &str) -> String {
    format!("node {node} has a self-loop; remove that edge, since a node reads its own variables without one")
}

/// The stated ports, if they number exactly the listed edges.
fn ports(key: &str, stated: Option<Adjacency>, listed: Adjacency) -> Result<Adjacency, String> {
    let Some(stated) = stated else { return Ok(listed) };
    if stated.len() != listed.len() {
        return Err(format!("`{key}` has {} lists for {} nodes", stated.len(), listed.len()));
    }
    for (node, (ports, mut expected)) in stated.iter().zip(listed).enumerate() {
        let mut sorted = ports.clone();
        sorted.sort_unstable();
        expected.sort_unstable();
        if sorted != expected {
            return Err(format!("`{key}` gives node {node} the neighbours {ports:?}, but the edges give {expected:?}"));
        }
    }
    Ok(stated)
}

/// Checks that there is one value for each node, and that they differ.
pub(crate) fn one_each<T>(noun: &str, values: &[T], nodes: usize) -> Result<(), String>
where
    T: Eq + std::hash::Hash + std::fmt::Display,
{
    if values.len() != nodes {
        return Err(format!("each of the {nodes} nodes needs one {noun}, but the list has {}", values.len()));
    }
    let mut seen = HashSet::new();
    match values.iter().find(|&value| !seen.insert(value)) {
        Some(value) => Err(format!("two nodes have the {noun} {value}")),
        None => Ok(()),
    }
}
