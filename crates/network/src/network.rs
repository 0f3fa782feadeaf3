//! A directed graph whose nodes number their edges.

use crate::{Family, Inputs, distances};

/// The most nodes that a shape or a file may have.
pub const MAX_NODES: usize = 200_000;
/// The most edges that a shape or a file may list.
pub const MAX_EDGES: usize = 1_000_000;

/// A simple directed graph on nodes `0..n` with ports, and perhaps a direction, a root and identifiers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Network {
    /// Each node's successors, in port order.
    pub outs: Vec<Vec<usize>>,
    /// Each node's predecessors, in port order. Equal to `outs` in an undirected network.
    pub ins: Vec<Vec<usize>>,
    pub root: Option<usize>,
    pub ids: Option<Vec<usize>>,
    /// Whether a cycle or a chain runs against its default direction; see [`Network::direction`].
    pub reversed: bool,
    /// The user's names for the nodes, if they are not the nodes' numbers.
    pub names: Option<Vec<String>>,
    pub inputs: Inputs,
}

impl Network {
    /// Ports follow the listed order.
    pub fn from_edges(nodes: usize, edges: &[(usize, usize)]) -> Self {
        let mut outs = vec![Vec::new(); nodes];
        let mut ins = vec![Vec::new(); nodes];
        for &(source, target) in edges {
            outs[source].push(target);
            ins[target].push(source);
        }
        Self::from_ports(outs, ins)
    }

    pub(crate) fn from_ports(outs: Vec<Vec<usize>>, ins: Vec<Vec<usize>>) -> Self {
        Self { outs, ins, root: None, ids: None, reversed: false, names: None, inputs: Inputs::default() }
    }

    /// Each pair is an edge both ways. Ports follow the listed order.
    pub fn undirected(nodes: usize, edges: &[(usize, usize)]) -> Self {
        let both: Vec<_> = edges.iter().flat_map(|&(p, q)| [(p, q), (q, p)]).collect();
        Self::from_edges(nodes, &both)
    }

    pub(crate) fn ring(nodes: usize) -> Self {
        Self::from_edges(nodes, &(0..nodes).map(|p| (p, (p + 1) % nodes)).collect::<Vec<_>>())
    }

    pub(crate) fn cycle(nodes: usize) -> Self {
        Self::undirected(nodes, &Self::ring(nodes).edges())
    }

    pub(crate) fn path(nodes: usize) -> Self {
        Self::undirected(nodes, &(1..nodes).map(|p| (p - 1, p)).collect::<Vec<_>>())
    }

    pub(crate) fn complete(nodes: usize) -> Self {
        Self::undirected(nodes, &Vec::from_iter((0..nodes).flat_map(|p| (p + 1..nodes).map(move |q| (p, q)))))
    }

    /// The number of edges for a protocol of this family: in an undirected one, two opposite edges are one.
    pub fn edge_count_in(&self, family: Family) -> usize {
        if family.is_directed() { self.outs.iter().map(Vec::len).sum() } else { self.edge_count() }
    }

    /// An undirected network's edges count once.
    pub fn edge_count(&self) -> usize {
        let arcs: usize = self.outs.iter().map(Vec::len).sum();
        if self.outs == self.ins { arcs / 2 } else { arcs }
    }

    pub fn nodes(&self) -> usize {
        self.outs.len()
    }

    /// Every edge, sorted, so that an edge's position does not depend on the ports.
    pub fn edges(&self) -> Vec<(usize, usize)> {
        let mut edges = Vec::from_iter(edges_by_source(&self.outs));
        edges.sort_unstable();
        edges
    }

    /// The predecessors in port order, then the successors that are not among them.
    pub fn neighbors(&self, node: usize) -> Vec<usize> {
        let only_out = self.outs[node].iter().filter(|q| !self.ins[node].contains(q));
        self.ins[node].iter().chain(only_out).copied().collect()
    }

    /// The length of a shortest path from `source` to each node; [`UNREACHABLE`](crate::UNREACHABLE) where there is none.
    pub fn distances(&self, source: usize) -> Vec<usize> {
        distances(&self.outs, source)
    }

    /// Each node's `pred` and `succ`. A cycle runs the way of node 0's port 0, and a chain from its
    /// lower-numbered end, unless it is `reversed`. All are `None` in other families, and where the network has another shape.
    pub fn direction(&self, family: Family) -> Vec<(Option<usize>, Option<usize>)> {
        let mut direction = vec![(None, None); self.nodes()];
        let start = match family {
            Family::Rings | Family::Cycles => Some(0),
            Family::Chains | Family::Paths => self.outs.iter().position(|ports| ports.len() == 1),
            Family::Digraphs | Family::Graphs | Family::Trees | Family::Complete => None,
        };
        let Some(start) = start.filter(|_| family.contains(self).is_ok()) else { return direction };
        let mut p = start;
        while let Some(&q) = self.outs[p].iter().find(|&&q| family.is_directed() || Some(q) != direction[p].0) {
            direction[p].1 = Some(q);
            direction[q].0 = Some(p);
            if q == start {
                break;
            }
            p = q;
        }
        if self.reversed && family.is_reversible() {
            for (pred, succ) in &mut direction {
                std::mem::swap(pred, succ);
            }
        }
        direction
    }

    /// The nodes and their ports, with no root, no identifiers and the default direction.
    pub fn without_roles(&self) -> Self {
        Self { root: None, ids: None, reversed: false, ..self.clone() }
    }

    pub fn name(&self, node: usize) -> String {
        self.names.as_ref().map_or_else(|| node.to_string(), |names| names[node].clone())
    }
}

/// The edges of each node in turn, in the order of its ports.
pub(crate) fn edges_by_source(outs: &[Vec<usize>]) -> impl Iterator<Item = (usize, usize)> {
    outs.iter().enumerate().flat_map(|(source, targets)| targets.iter().map(move |&target| (source, target)))
}
