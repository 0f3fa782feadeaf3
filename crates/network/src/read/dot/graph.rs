//! What DOT's statements do, as in Graphviz.
//!
//! A node or an edge takes the defaults that hold where and when it is made. A subgraph holds only the defaults that
//! were set inside it, and sees the current ones of those around it, also when it is opened again.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::roles::{self, Attributes, is_true};
use crate::read::attributes::pick;
use crate::read::error::ReadError;
use crate::read::limits::{MAX_NESTING, too_many_edges};
use crate::read::listing::{Edge, EdgePorts, Listing};
use crate::read::way::Way;
use crate::{Carrier, InputName, MAX_EDGES};

/// The position of the whole graph among the subgraphs.
pub const WHOLE: usize = 0;

#[derive(Default)]
pub struct Subgraph {
    parent: usize,
    depth: usize,
    /// Within one parent, a name always means the same subgraph.
    children: HashMap<String, usize>,
    /// In the order of first mention, those of its own subgraphs included.
    pub nodes: Vec<usize>,
    members: HashSet<usize>,
    pub node_defaults: Attributes,
    pub edge_defaults: Attributes,
}

/// What makes a later mention the same edge: its ends in a `strict` graph, and otherwise its ends and its `key`.
#[derive(PartialEq, Eq, Hash)]
struct EdgeName {
    ends: [usize; 2],
    key: Option<Rc<str>>,
}

pub struct DotGraph<'a> {
    /// It has the nodes at once, and the edges at the end.
    pub listing: Listing<'a>,
    pub way: Way,
    is_strict: bool,
    pub subgraphs: Vec<Subgraph>,
    nodes: Vec<Attributes>,
    edges: Vec<(Edge, Rc<Attributes>)>,
    named_edges: HashMap<EdgeName, usize>,
    edge_mentions: usize,
}

impl<'a> DotGraph<'a> {
    pub fn new(listing: Listing<'a>, way: Way, is_strict: bool) -> Self {
        Self {
            listing,
            way,
            is_strict,
            subgraphs: vec![Subgraph::default()],
            nodes: Vec::new(),
            edges: Vec::new(),
            named_edges: HashMap::new(),
            edge_mentions: 0,
        }
    }

    /// The two that count are stabcheck's own, and Graphviz ignores them.
    pub fn set_attribute(&mut self, within: usize, key: &str, value: &str) {
        match key {
            "reversed" if within == WHOLE => self.listing.reversed = Some(is_true(value)),
            "numbered_as_listed" if within == WHOLE => self.listing.is_ordered = is_true(value),
            _ => {}
        }
    }

    /// The subgraph of `parent` with this name, which is made if it is new.
    pub fn open(&mut self, name: Option<String>, parent: usize, at: usize) -> Result<usize, ReadError> {
        let depth = self.subgraphs[parent].depth + 1;
        if depth > MAX_NESTING {
            return Err(self.listing.error(at, format!("subgraphs nest deeper than the limit of {MAX_NESTING}")));
        }
        let new = self.subgraphs.len();
        let subgraph = name.map_or(new, |name| *self.subgraphs[parent].children.entry(name).or_insert(new));
        if subgraph == new {
            self.subgraphs.push(Subgraph { parent, depth, ..Subgraph::default() });
        }
        Ok(subgraph)
    }

    /// The defaults that now hold in a subgraph. The innermost one of each name wins.
    fn defaults(&self, within: usize, own: fn(&Subgraph) -> &Attributes) -> Attributes {
        let subgraph = &self.subgraphs[within];
        let mut defaults = if within == WHOLE { Attributes::new() } else { self.defaults(subgraph.parent, own) };
        defaults.extend(own(subgraph).clone());
        defaults
    }

    /// The node with this name, which the mention puts in the subgraph `within` and in those around that.
    pub fn mention(&mut self, name: &str, within: usize, at: usize) -> Result<usize, ReadError> {
        let node = self.listing.node(name, at)?;
        if node == self.nodes.len() {
            self.nodes.push(self.defaults(within, |subgraph| &subgraph.node_defaults));
            // A backslash is doubled in a quoted name.
            self.listing.nodes[node].label = Some(name.replace("\\\\", "\\"));
        }
        let mut subgraph = within;
        while subgraph != WHOLE && self.subgraphs[subgraph].members.insert(node) {
            self.subgraphs[subgraph].nodes.push(node);
            subgraph = self.subgraphs[subgraph].parent;
        }
        Ok(node)
    }

    pub fn set_nodes(&mut self, nodes: &[usize], attributes: &Attributes) {
        for &node in nodes {
            self.nodes[node].extend(attributes.clone());
        }
    }

    /// Joins each source to each target. An edge that is already there takes the `stated` attributes, but no defaults.
    pub fn join(
        &mut self,
        sources: &[usize],
        targets: &[usize],
        stated: &Attributes,
        within: usize,
        at: usize,
    ) -> Result<(), ReadError> {
        self.edge_mentions = self.edge_mentions.saturating_add(sources.len().saturating_mul(targets.len()));
        if self.edge_mentions > MAX_EDGES {
            return Err(self.listing.error(at, too_many_edges()));
        }
        let mut of_new_edges = self.defaults(within, |subgraph| &subgraph.edge_defaults);
        of_new_edges.extend(stated.clone());
        let of_new_edges = Rc::new(of_new_edges);
        for &from in sources {
            for &to in targets {
                let new = self.edges.len();
                let name = self.edge_name(from, to, stated);
                let edge = name.map_or(new, |name| *self.named_edges.entry(name).or_insert(new));
                if edge == new {
                    self.edges.push((Edge { from, to, way: Some(self.way), at }, Rc::clone(&of_new_edges)));
                } else {
                    Rc::make_mut(&mut self.edges[edge].1).extend(stated.clone());
                }
            }
        }
        Ok(())
    }

    fn edge_name(&self, from: usize, to: usize, stated: &Attributes) -> Option<EdgeName> {
        let key = if self.is_strict { None } else { Some(Rc::clone(stated.get("key")?)) };
        let ends = if self.way == Way::TwoWay && to < from { [to, from] } else { [from, to] };
        Some(EdgeName { ends, key })
    }

    pub fn finish(self, wanted: &[InputName]) -> Result<Listing<'a>, ReadError> {
        let mut listing = self.listing;
        for (node, attributes) in listing.nodes.iter_mut().zip(&self.nodes) {
            node.inputs = pick(wanted, Carrier::Nodes, attributes.iter());
        }
        roles::assign(&self.nodes, &mut listing);
        if self.edges.iter().any(|(_, attributes)| ports(attributes).is_some()) {
            listing.ports = self.edges.iter().map(|(_, attributes)| ports(attributes)).collect();
        }
        for (edge, attributes) in self.edges {
            listing.edge(edge, pick(wanted, Carrier::Edges, attributes.iter()))?;
        }
        Ok(listing)
    }
}

fn ports(edge: &Attributes) -> Option<EdgePorts> {
    let port = |key| edge.get(key)?.parse().ok();
    Some(EdgePorts { tail: port("taillabel")?, head: port("headlabel")? })
}
