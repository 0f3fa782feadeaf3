//! One graph for each isomorphism class of a family, fewest edges first.

mod count;
mod digraphs;
mod graphs;
mod trees;

use crate::{Family, MAX_EDGES, MAX_NODES, Network};

/// A size past [`Family::max_nodes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{family}` can be listed up to {} nodes, not {nodes}; give larger networks in a file", family.max_nodes())]
pub struct TooManyNodes {
    pub family: Family,
    pub nodes: usize,
}

/// A lazy stream of graphs. See [`Family::graphs`].
pub type Graphs = Box<dyn Iterator<Item = Network> + Send>;

impl Family {
    /// The largest size that can be listed or counted.
    pub fn max_nodes(self) -> usize {
        match self {
            Self::Digraphs => 8,
            Self::Graphs => graphs::MAX_NODES,
            Self::Trees => 24,
            Self::Complete => (2 * MAX_EDGES).isqrt(),
            Self::Rings | Self::Cycles | Self::Paths | Self::Chains => MAX_NODES,
        }
    }

    /// Whether the family has any member of this size.
    fn has_size(self, nodes: usize) -> Result<bool, TooManyNodes> {
        if nodes > self.max_nodes() {
            return Err(TooManyNodes { family: self, nodes });
        }
        Ok(nodes >= if self == Self::Cycles { 3 } else { 2 })
    }

    /// One graph for each isomorphism class, in a fixed order, fewest edges first.
    pub fn graphs(self, nodes: usize) -> Result<Graphs, TooManyNodes> {
        let only = |shape: fn(usize) -> Network| Box::new(std::iter::once_with(move || shape(nodes)));
        let undirected = move |edges: Edges| Network::undirected(nodes, &edges);
        Ok(match self {
            _ if !self.has_size(nodes)? => Box::new(std::iter::empty()),
            Self::Digraphs => Box::new(digraphs::strongly_connected(nodes)),
            Self::Graphs => Box::new(graphs::connected(nodes).map(undirected)),
            Self::Trees => Box::new(trees::free(nodes).map(undirected)),
            Self::Rings => only(Network::ring),
            Self::Cycles => only(Network::cycle),
            Self::Paths | Self::Chains => only(Network::path),
            Self::Complete => only(Network::complete),
        })
    }

    /// How many graphs [`Family::graphs`] gives, found without listing them.
    pub fn count(self, nodes: usize) -> Result<u64, TooManyNodes> {
        Ok(match self {
            _ if !self.has_size(nodes)? => 0,
            Self::Digraphs => count::strongly_connected(nodes),
            Self::Graphs => count::connected(nodes),
            Self::Trees => count::trees(nodes),
            Self::Rings | Self::Cycles | Self::Paths | Self::Chains | Self::Complete => 1,
        })
    }
}

/// The edges of an undirected graph, each once.
type Edges = Vec<(usize, usize)>;

/// Whether every node can be reached from node 0, given each node's successors as a bit set.
fn reaches_all(successors: &[u16]) -> bool {
    let mut seen = 1u16;
    let mut pending = seen;
    while pending != 0 {
        let node = pending.trailing_zeros();
        let new = successors[node as usize] & !seen;
        pending = pending & !(1 << node) | new;
        seen |= new;
    }
    seen.count_ones() as usize == successors.len()
}
