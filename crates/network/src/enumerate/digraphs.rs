//! Strongly connected digraphs, as the orientations of connected graphs.
//!
//! Each edge goes both ways, up or down. The set of two-way edges is the least under the graph's
//! automorphisms, and the set of downward edges the least under those that keep the first set.

use std::sync::Arc;

use super::{Edges, graphs, reaches_all};
use crate::Network;
use crate::symmetry::{Symmetry, members};

/// A set of a graph's edges, by position.
type EdgeSet = u64;

pub fn strongly_connected(nodes: usize) -> impl Iterator<Item = Network> + Send {
    let graphs: Arc<[Edges]> = graphs::connected(nodes).collect();
    (nodes..=nodes * (nodes - 1)).flat_map(move |arcs| {
        let graphs = Arc::clone(&graphs);
        let fitting = (0..graphs.len()).filter_map(move |index| {
            let edges = &graphs[index];
            (edges.len()..=2 * edges.len()).contains(&arcs).then(|| Arc::new(Skeleton::new(nodes, edges.clone())))
        });
        fitting.flat_map(move |skeleton| {
            let two_way = subsets_of_size(skeleton.edges.len(), arcs - skeleton.edges.len());
            two_way.filter_map(move |both| orientations(Arc::clone(&skeleton), both)).flatten()
        })
    })
}

/// An undirected graph and its whole group.
struct Skeleton {
    nodes: usize,
    edges: Edges,
    group: Vec<EdgeMap>,
}

/// What an automorphism does to the edges.
struct EdgeMap {
    image: Vec<u8>,
    /// The edges whose lower end it takes to a higher end.
    flipped: EdgeSet,
}

impl EdgeMap {
    fn apply(&self, set: EdgeSet) -> EdgeSet {
        members(set).fold(0, |image, edge| image | 1 << self.image[edge])
    }
}

impl Skeleton {
    fn new(nodes: usize, edges: Edges) -> Self {
        let symmetry = Symmetry::new(nodes, &Network::undirected(nodes, &edges).edges());
        let automorphisms = symmetry.fixing([]).map(|colours| symmetry.automorphisms(&colours, usize::MAX));
        let on_edges = |to: Vec<usize>| {
            let position =
                |&(p, q): &(usize, usize)| edges.partition_point(|&e| e < (to[p].min(to[q]), to[p].max(to[q])));
            let flipped = edges.iter().enumerate().map(|(edge, &(p, q))| u64::from(to[p] > to[q]) << edge).sum();
            EdgeMap { image: edges.iter().map(|edge| position(edge) as u8).collect(), flipped }
        };
        let group = automorphisms.into_iter().flatten().map(on_edges).collect();
        Self { nodes, edges, group }
    }

    /// The digraph, if it is strongly connected.
    fn oriented(&self, both: EdgeSet, down: EdgeSet) -> Option<Network> {
        let mut outs = [0u16; graphs::MAX_NODES];
        let mut ins = [0u16; graphs::MAX_NODES];
        for (edge, &(p, q)) in self.edges.iter().enumerate() {
            let goes_up = (!down >> edge & 1) as u16;
            let goes_down = ((both | down) >> edge & 1) as u16;
            outs[p] |= goes_up << q;
            ins[q] |= goes_up << p;
            outs[q] |= goes_down << p;
            ins[p] |= goes_down << q;
        }
        let outs = &outs[..self.nodes];
        let ins = &ins[..self.nodes];
        let lists = |sets: &[u16]| sets.iter().map(|&set| members(set.into()).collect()).collect();
        (reaches_all(outs) && reaches_all(ins)).then(|| Network::from_ports(lists(outs), lists(ins)))
    }
}

/// The digraphs whose two-way edges are `both`, unless an automorphism makes that set less.
fn orientations(skeleton: Arc<Skeleton>, both: EdgeSet) -> Option<impl Iterator<Item = Network>> {
    let mut keeping = Vec::new();
    for (index, map) in skeleton.group.iter().enumerate() {
        match map.apply(both).cmp(&both) {
            std::cmp::Ordering::Less => return None,
            std::cmp::Ordering::Equal => keeping.push(index),
            std::cmp::Ordering::Greater => {}
        }
    }
    let one_way = !both & ((1 << skeleton.edges.len()) - 1);
    Some(subsets(one_way).filter_map(move |down| {
        let lessens = |map: &EdgeMap| map.apply((down ^ map.flipped) & one_way) < down;
        if keeping.iter().any(|&index| lessens(&skeleton.group[index])) { None } else { skeleton.oriented(both, down) }
    }))
}

/// Ascending. Subtracting the set adds one to the bits inside it, since the carry runs through those outside.
fn subsets(set: EdgeSet) -> impl Iterator<Item = EdgeSet> {
    std::iter::successors(Some(0), move |&subset: &EdgeSet| (subset != set).then(|| subset.wrapping_sub(set) & set))
}

/// The subsets of `0..universe` with `size` members, ascending, by Gosper's hack.
fn subsets_of_size(universe: usize, size: usize) -> impl Iterator<Item = EdgeSet> {
    let next = |&set: &EdgeSet| {
        let carried = set + (set & set.wrapping_neg());
        (set != 0).then(|| carried | (set ^ carried) >> (set.trailing_zeros() + 2))
    };
    std::iter::successors(Some((1 << size) - 1), next).take_while(move |set| set >> universe == 0)
}
