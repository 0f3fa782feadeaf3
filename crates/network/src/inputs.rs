//! The values that a network gives to a protocol's inputs. They stay text, since only the protocol knows their types.

use std::collections::{BTreeMap, HashMap};

use crate::Network;
use crate::numbers::plain_value;

/// What has a value of an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carrier {
    Nodes,
    Edges,
}

/// An input that a protocol declares.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputName {
    pub name: String,
    pub on: Carrier,
}

impl InputName {
    /// The input `tree.weight` of a part is also called `weight`.
    pub fn answers_to(&self, name: &str) -> bool {
        self.name == name || self.short() == name
    }

    /// Whether a file's column or attribute of this name gives the input. Capitals do not matter there.
    pub(crate) fn is_given_by(&self, key: &str) -> bool {
        self.name == key || self.short().eq_ignore_ascii_case(key)
    }

    fn short(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }
}

/// Each input's values, by its name. A file may leave out a node or an edge, which is an error only when asked for.
pub(crate) type ValuesByName = BTreeMap<String, Vec<Option<String>>>;

/// The inputs that are given.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Inputs {
    pub(crate) on_nodes: ValuesByName,
    /// In the order of [`Network::edges`]. An undirected edge has its value in both directions.
    pub(crate) on_edges: ValuesByName,
}

impl Inputs {
    pub fn is_empty(&self) -> bool {
        self.on_nodes.is_empty() && self.on_edges.is_empty()
    }

    pub fn gives(&self, InputName { name, on }: &InputName) -> bool {
        match on {
            Carrier::Nodes => self.on_nodes.contains_key(name),
            Carrier::Edges => self.on_edges.contains_key(name),
        }
    }

    /// Every name and then its values, in an order that does not depend on the ports.
    pub fn words(&self) -> impl Iterator<Item = &String> {
        let inputs = self.on_nodes.iter().chain(&self.on_edges);
        inputs.flat_map(|(name, values)| [name].into_iter().chain(values.iter().flatten()))
    }

    /// Keeps only the inputs that are wanted, with their values as a model would spell them.
    pub(crate) fn keep(&mut self, wanted: &[InputName]) -> Result<(), String> {
        let is_wanted = |name: &str, on| wanted.iter().any(|input| input.name == name && input.on == on);
        self.on_nodes.retain(|name, _| is_wanted(name, Carrier::Nodes));
        self.on_edges.retain(|name, _| is_wanted(name, Carrier::Edges));
        for value in self.on_nodes.values_mut().chain(self.on_edges.values_mut()).flatten().flatten() {
            *value = plain_value(value)?;
        }
        Ok(())
    }
}

/// What all the inputs give to one node or edge.
fn values_at(inputs: &ValuesByName, position: usize) -> Vec<&Option<String>> {
    inputs.values().map(|values| &values[position]).collect()
}

impl Network {
    /// A number for each node, which is the same only for nodes with the same inputs.
    pub(crate) fn node_classes(&self) -> Vec<u64> {
        let values = Vec::from_iter((0..self.nodes()).map(|node| values_at(&self.inputs.on_nodes, node)));
        values.iter().map(|own| values.iter().filter(|other| *other < own).count() as u64).collect()
    }

    /// The edges with each combination of values, in no fixed order. An edge that has no value is in no class.
    pub(crate) fn edge_classes(&self) -> Vec<Vec<(usize, usize)>> {
        let mut classes = HashMap::<_, Vec<_>>::new();
        for (position, edge) in self.edges().into_iter().enumerate() {
            let values = values_at(&self.inputs.on_edges, position);
            if values.iter().any(|value| value.is_some()) {
                classes.entry(values).or_default().push(edge);
            }
        }
        classes.into_values().collect()
    }

    /// A value for each node, if the input is given. The error names a node that has none.
    pub fn node_input(&self, name: &str) -> Result<Option<Vec<&str>>, String> {
        let Some(values) = self.inputs.on_nodes.get(name) else { return Ok(None) };
        match values.iter().position(Option::is_none) {
            Some(node) => Err(format!("node {} has no `{name}`, though other nodes have", self.name(node))),
            None => Ok(values.iter().map(Option::as_deref).collect()),
        }
    }

    /// A value for each of [`Network::edges`], if the input is given. The error names an edge that has none.
    pub fn edge_input(&self, name: &str) -> Result<Option<Vec<&str>>, String> {
        let Some(values) = self.inputs.on_edges.get(name) else { return Ok(None) };
        match values.iter().position(Option::is_none).map(|position| self.edges()[position]) {
            Some((p, q)) => Err(format!("the edge {} has no `{name}`, though other edges have", self.edge_name(p, q))),
            None => Ok(values.iter().map(Option::as_deref).collect()),
        }
    }

    /// `a-b` in an undirected network, and otherwise `a>b`.
    pub fn edge_name(&self, source: usize, target: usize) -> String {
        let sign = if self.outs == self.ins { '-' } else { '>' };
        format!("{}{sign}{}", self.name(source), self.name(target))
    }

    /// Gives one direction of an edge its value, and refuses a second one that differs. `edges` are those of
    /// [`Network::edges`], and the input must already have a place for each.
    pub(crate) fn give_to_edge(
        &mut self,
        edges: &[(usize, usize)],
        name: &str,
        edge: (usize, usize),
        value: &str,
    ) -> Result<(), String> {
        let value = plain_value(value)?;
        let values = self.inputs.on_edges.get_mut(name).expect("the input was added");
        let earlier = values[position_of(edge, edges)].get_or_insert_with(|| value.clone()).clone();
        let is_same_number = earlier.parse::<f64>().is_ok_and(|number| value.parse() == Ok(number));
        if earlier == value || is_same_number {
            return Ok(());
        }
        let edge = self.edge_name(edge.0, edge.1);
        Err(format!("the edge {edge} has two values of `{name}`, {earlier} and {value}"))
    }

    /// Makes two opposite edges share their values, as the halves of an undirected edge do.
    pub(crate) fn join_opposite_inputs(&mut self) -> Result<(), String> {
        let edges = if self.inputs.on_edges.is_empty() { Vec::new() } else { self.edges() };
        for (name, values) in self.inputs.on_edges.clone() {
            for (&(p, q), value) in edges.iter().zip(values) {
                if let Some(value) = value.filter(|_| edges.binary_search(&(q, p)).is_ok()) {
                    self.give_to_edge(&edges, &name, (q, p), &value)?;
                }
            }
        }
        Ok(())
    }
}

/// Where one of a network's edges stands in [`Network::edges`], and so among an input's values.
pub(crate) fn position_of(edge: (usize, usize), edges: &[(usize, usize)]) -> usize {
    edges.binary_search(&edge).expect("the network has this edge")
}
