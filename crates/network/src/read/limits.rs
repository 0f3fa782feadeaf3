//! How large a graph file may be.

use crate::{MAX_EDGES, MAX_NODES};

/// The longest file, or the longest line of a graph6 stream.
pub const MAX_BYTES: usize = 32 << 20;
/// The deepest nesting of subgraphs, lists or elements in a file.
pub const MAX_NESTING: usize = 100;

pub fn too_many_nodes() -> String {
    format!("the graph is over the limit of {MAX_NODES} nodes")
}

pub fn too_many_edges() -> String {
    format!("the graph is over the limit of {MAX_EDGES} edges")
}
