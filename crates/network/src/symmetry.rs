//! Automorphisms of a small graph, found by search and never all listed.
//!
//! Callers use them only to skip work, so it is safe to miss one: a search gives up when it gets long.

use std::ops::ControlFlow;

use crate::Network;

/// A graph of at most [`Symmetry::MAX_NODES`] nodes, as bit sets.
pub(crate) struct Symmetry {
    outs: Vec<u64>,
    ins: Vec<u64>,
    /// Nodes with different inputs have different classes.
    classes: Vec<u64>,
    /// For each combination of inputs that some edge has, each node's successors by such edges.
    weighted: Vec<Vec<u64>>,
}

/// A colour for each node, which every automorphism under study keeps.
pub(crate) type Colours = Vec<u64>;

/// The members of a bit set, ascending.
pub(crate) fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

impl Network {
    /// Up to `limit` automorphisms that keep the root and the inputs, each as the image of every node, without the
    /// identity. They need not keep the ports, the identifiers or the direction. A large network gets none.
    pub fn automorphisms(&self, limit: usize) -> Vec<Vec<usize>> {
        if self.nodes() > Symmetry::MAX_NODES || limit == 0 {
            return Vec::new();
        }
        let symmetry = Symmetry::new(self.nodes(), &self.edges()).keeping_inputs(self).keeping_node(self.root);
        symmetry.fixing([]).map_or(Vec::new(), |colours| symmetry.automorphisms(&colours, limit))
    }
}

impl Symmetry {
    pub const MAX_NODES: usize = 64;
    /// Enough to list the whole group of the complete graph on 8 nodes.
    const MAX_STEPS: usize = 200_000;

    pub fn new(nodes: usize, edges: &[(usize, usize)]) -> Self {
        let mut outs = vec![0; nodes];
        let mut ins = vec![0; nodes];
        for &(p, q) in edges {
            outs[p] |= 1 << q;
            ins[q] |= 1 << p;
        }
        Self { outs, ins, classes: vec![0; nodes], weighted: Vec::new() }
    }

    /// Only the automorphisms that keep the network's inputs too.
    pub fn keeping_inputs(self, network: &Network) -> Self {
        let weighted = network.edge_classes().iter().map(|edges| Self::new(network.nodes(), edges).outs).collect();
        Self { classes: network.node_classes(), weighted, ..self }
    }

    /// Only the automorphisms that leave this node in its place too.
    pub fn keeping_node(mut self, node: Option<usize>) -> Self {
        if let Some(node) = node {
            self.classes[node] = Self::own_colour(node);
        }
        self
    }

    /// A colour that no other node has. The classes of the inputs are all below these.
    fn own_colour(node: usize) -> u64 {
        (Self::MAX_NODES + node) as u64
    }

    /// Colours for the automorphisms that move no node of `fixed`; `None` if only the identity is left.
    pub fn fixing(&self, fixed: impl IntoIterator<Item = usize>) -> Option<Colours> {
        let mut colours = self.classes.clone();
        for node in fixed {
            colours[node] = Self::own_colour(node);
        }
        let mut classes = 0;
        loop {
            colours = self.refined(&colours);
            let before = classes;
            classes = distinct(&colours);
            if classes == colours.len() {
                return None;
            }
            if classes <= before {
                return Some(colours);
            }
        }
    }

    /// One round of colour refinement. The new colour is a hash of the neighbours' colours. Its low byte is the
    /// rank of the old colour, so a collision can never join two nodes that were already told apart.
    fn refined(&self, colours: &[u64]) -> Colours {
        let around = |set| members(set).map(|q| mix(colours[q])).fold(0, u64::wrapping_add);
        let rank = |p: usize| colours.iter().filter(|&&colour| colour < colours[p]).count() as u64;
        (0..colours.len()).map(|p| mix(around(self.outs[p]) ^ mix(around(self.ins[p]))) << 8 | rank(p)).collect()
    }

    /// Whether an automorphism that keeps the colours takes `node` to a lower one.
    pub fn lowers(&self, colours: &[u64], node: usize) -> bool {
        (0..node).filter(|&lower| colours[lower] == colours[node]).any(|lower| {
            let mut found = false;
            self.search(colours, node, 1 << lower, &mut |_| {
                found = true;
                ControlFlow::Break(())
            });
            found
        })
    }

    /// Up to `limit` automorphisms that keep the colours, without the identity.
    pub fn automorphisms(&self, colours: &[u64], limit: usize) -> Vec<Vec<usize>> {
        let mut found = Vec::new();
        self.search(colours, 0, u64::MAX, &mut |image| {
            if image.iter().enumerate().any(|(p, &q)| p != q) {
                found.push(image.to_vec());
            }
            if found.len() < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        found
    }

    /// Visits the automorphisms that keep the colours and take `first` into `targets`.
    fn search(&self, colours: &[u64], first: usize, targets: u64, visit: Visitor) {
        let nodes = colours.len();
        let class = |p: usize| (0..nodes).filter(|&q| colours[q] == colours[p]).fold(0, |set, q| set | 1 << q);
        let mut allowed: Vec<u64> = (0..nodes).map(class).collect();
        allowed[first] &= targets;
        let mut map =
            PartialMap { graph: self, allowed, order: self.breadth_first(first), image: vec![0; nodes], steps: 0 };
        let _ = map.extend(0, visit);
    }

    /// In this order a node's image is mostly forced by an earlier neighbour's.
    fn breadth_first(&self, first: usize) -> Vec<usize> {
        let mut order = vec![first];
        let mut seen = 1 << first;
        for next in 0..self.outs.len() {
            let Some(&p) = order.get(next) else { break };
            let new = (self.outs[p] | self.ins[p]) & !seen;
            order.extend(members(new));
            seen |= new;
        }
        order.extend((0..self.outs.len()).filter(|p| seen >> p & 1 == 0));
        order
    }
}

type Visitor<'a> = &'a mut dyn FnMut(&[usize]) -> ControlFlow<()>;

/// An automorphism in the making, which a backtracking search extends one node at a time.
struct PartialMap<'a> {
    graph: &'a Symmetry,
    /// For each node, the set of its possible images.
    allowed: Vec<u64>,
    order: Vec<usize>,
    image: Vec<usize>,
    steps: usize,
}

impl PartialMap<'_> {
    /// Recurses once for each node, so at most 64 deep.
    fn extend(&mut self, depth: usize, visit: Visitor) -> ControlFlow<()> {
        let Some(&node) = self.order.get(depth) else { return visit(&self.image) };
        self.steps += 1;
        if self.steps > Symmetry::MAX_STEPS {
            return ControlFlow::Break(());
        }
        let mut candidates = self.allowed[node];
        for &earlier in &self.order[..depth] {
            let image = self.image[earlier];
            let alike = |sets: &[u64]| if sets[earlier] >> node & 1 == 1 { sets[image] } else { !sets[image] };
            candidates &= alike(&self.graph.outs) & alike(&self.graph.ins) & !(1 << image);
        }
        for candidate in members(candidates) {
            if !self.keeps_edge_inputs(depth, candidate) {
                continue;
            }
            self.image[node] = candidate;
            self.extend(depth + 1, visit)?;
        }
        ControlFlow::Continue(())
    }

    /// Whether the edges between the node at `depth` and those before it have the same inputs as their images.
    fn keeps_edge_inputs(&self, depth: usize, candidate: usize) -> bool {
        let node = self.order[depth];
        for successors in &self.graph.weighted {
            let has = |p: usize, q: usize| successors[p] >> q & 1;
            for &earlier in &self.order[..depth] {
                let image = self.image[earlier];
                if has(earlier, node) != has(image, candidate) || has(node, earlier) != has(candidate, image) {
                    return false;
                }
            }
        }
        true
    }
}

/// Scrambles the bits. The factor is 2^64 divided by the golden ratio, as in Fibonacci hashing.
fn mix(value: u64) -> u64 {
    const FACTOR: u64 = 0x9e37_79b9_7f4a_7c15;
    let value = (value ^ value >> 31).wrapping_add(1).wrapping_mul(FACTOR);
    (value ^ value >> 29).wrapping_mul(FACTOR).rotate_left(32)
}

fn distinct(colours: &[u64]) -> usize {
    (0..colours.len()).filter(|&p| !colours[..p].contains(&colours[p])).count()
}
