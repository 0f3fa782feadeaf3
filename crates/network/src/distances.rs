//! The lengths of shortest paths.

use std::collections::VecDeque;

/// The distance to a node that no path reaches.
pub const UNREACHABLE: usize = usize::MAX;

/// The number of edges on a shortest path from `source` to each node, along these lists of neighbours.
pub fn distances(neighbors: &[Vec<usize>], source: usize) -> Vec<usize> {
    let mut distances = vec![UNREACHABLE; neighbors.len()];
    distances[source] = 0;
    // A dense graph has reached every node long before its edges run out.
    let mut unreached = neighbors.len() - 1;
    let mut queue = VecDeque::from([source]);
    while unreached > 0
        && let Some(node) = queue.pop_front()
    {
        for &neighbor in &neighbors[node] {
            if distances[neighbor] == UNREACHABLE {
                distances[neighbor] = distances[node] + 1;
                unreached -= 1;
                queue.push_back(neighbor);
            }
        }
    }
    distances
}
