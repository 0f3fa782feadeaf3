//! Shortest paths and the diameter.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use stabcheck_lang::Instance;
use stabcheck_network::{Family, Network, UNREACHABLE, distances};
use stabcheck_verdict::{Budget, ResourceLimit};

/// Dijkstra's algorithm, given a weight for each of the instance's edges.
pub fn lightest_path(instance: &Instance, weights: &[i64], source: usize, target: usize) -> Option<i64> {
    let mut settled = vec![false; instance.network.nodes()];
    let mut queue = BinaryHeap::from([(Reverse(0), source)]);
    while let Some((Reverse(distance), p)) = queue.pop() {
        if p == target {
            return Some(distance);
        } else if !std::mem::replace(&mut settled[p], true) {
            let first = instance.edges.partition_point(|&(source, _)| source < p);
            let leaving = first..first + instance.network.outs[p].len();
            queue.extend(leaving.map(|edge| (Reverse(distance + weights[edge]), instance.edges[edge].1)));
        }
    }
    None
}

/// Each node's neighbour towards the root. Empty unless the network is a tree with a root.
pub fn parents(network: &Network) -> Vec<Option<usize>> {
    let Some(root) = network.root.filter(|_| Family::Trees.contains(network).is_ok()) else { return Vec::new() };
    let depths = distances(&network.outs, root);
    (0..network.nodes()).map(|p| network.outs[p].iter().copied().find(|&q| depths[q] < depths[p])).collect()
}

/// The largest eccentricity, which is a node's distance to the one farthest from it; [`UNREACHABLE`] if
/// some node cannot reach another.
///
/// A search from `v` bounds every node's eccentricity, by the triangle inequality, so on most networks
/// a few searches rule out all the other nodes (Takes and Kosters's bounding diameters).
pub fn diameter(network: &Network, budget: &Budget) -> Result<usize, ResourceLimit> {
    let nodes = network.nodes();
    let all_have_degree = |degree| network.outs.iter().all(|ports| ports.len() == degree);
    // On a ring or a cycle all nodes are alike, and the bounds would rule out none.
    let all_alike = all_have_degree(1) || (all_have_degree(2) && network.outs == network.ins);
    let mut lower = vec![0; nodes];
    let mut upper = vec![usize::MAX; nodes];
    let mut diameter = 0;
    for search in 0.. {
        // By turns, an outer node to raise the diameter, and a central one to lower the upper bounds.
        let outer = (0..nodes).filter(|&p| upper[p] > diameter).max_by_key(|&p| upper[p]);
        let Some(outer) = outer else { break };
        let central = (0..nodes).filter(|&p| lower[p] < upper[p]).min_by_key(|&p| lower[p]);
        let v = central.filter(|_| search % 2 == 1).unwrap_or(outer);
        budget.check_cancelled()?;
        let from = distances(&network.outs, v);
        let to = distances(&network.ins, v);
        if from.contains(&UNREACHABLE) || to.contains(&UNREACHABLE) {
            return Ok(UNREACHABLE);
        }
        let eccentricity = from.iter().copied().max().unwrap_or(0);
        diameter = diameter.max(eccentricity);
        for p in 0..nodes {
            lower[p] = lower[p].max(to[p]).max(eccentricity.saturating_sub(from[p]));
            upper[p] = upper[p].min(if all_alike { eccentricity } else { to[p] + eccentricity });
        }
    }
    Ok(diameter)
}
