//! Whether a network belongs to a family, and if not, why.

use crate::{Family, Network, UNREACHABLE, distances};

impl Family {
    /// Says why the network is not in this family, if it is not, in the user's node names.
    pub fn contains(self, network: &Network) -> Result<(), String> {
        if let Some(reason) = self.disconnection(network) {
            return Err(reason);
        }
        let asymmetry = if self.is_directed() { None } else { asymmetry(network) };
        let Some(why) = asymmetry.or_else(|| self.wrong_shape(network)) else { return Ok(()) };
        let graphs = if self == Self::Complete { " graphs" } else { "" };
        Err(format!("the network is not one of the `{self}`{graphs}: {why}"))
    }

    fn disconnection(self, network: &Network) -> Option<String> {
        if network.nodes() < 2 {
            return Some(format!("a network needs at least 2 nodes, and this one has {}", network.nodes()));
        }
        let unreached = |neighbors| distances(neighbors, 0).iter().position(|&distance| distance == UNREACHABLE);
        let [from, to] = match unreached(&network.outs) {
            Some(node) => [0, node],
            None => [unreached(&network.ins)?, 0],
        };
        let strongly = if self.is_directed() || one_way_edge(network).is_some() { "strongly " } else { "" };
        let [from, to] = [from, to].map(|node| network.name(node));
        Some(format!("the network is not {strongly}connected: there is no path from node {from} to node {to}"))
    }

    /// Assumes that the network is connected, and undirected where the family is.
    fn wrong_shape(self, network: &Network) -> Option<String> {
        let wrong_degree = |fits: fn(usize) -> bool, noun: &str, rule: &str| {
            let node = network.outs.iter().position(|ports| !fits(ports.len()))?;
            let degree = network.outs[node].len();
            let plural = if degree == 1 { "" } else { "s" };
            Some(format!("node {} has {degree} {noun}{plural}, and {rule}", network.name(node)))
        };
        let cycle = || {
            let nodes = network.nodes();
            let edges = network.outs.iter().map(Vec::len).sum::<usize>() / 2;
            (edges >= nodes).then(|| format!("it has a cycle, with {edges} edges on {nodes} nodes"))
        };
        match self {
            Self::Digraphs | Self::Graphs => None,
            Self::Rings => wrong_degree(|d| d == 1, "successor", "on a one-way ring each has 1"),
            Self::Cycles => wrong_degree(|d| d == 2, "neighbour", "on a cycle each has 2"),
            Self::Paths | Self::Chains => {
                wrong_degree(|d| d <= 2, "neighbour", "on a path none has over 2").or_else(cycle)
            }
            Self::Trees => cycle(),
            Self::Complete => {
                let p = network.outs.iter().position(|ports| ports.len() + 1 < network.nodes())?;
                let q = (0..network.nodes()).find(|q| *q != p && !network.outs[p].contains(q))?;
                Some(format!("nodes {} and {} are not neighbours", network.name(p), network.name(q)))
            }
        }
    }
}

pub(crate) fn one_way_edge(network: &Network) -> Option<(usize, usize)> {
    if network.outs == network.ins {
        return None;
    }
    let edges = network.edges();
    edges.iter().copied().find(|&(p, q)| edges.binary_search(&(q, p)).is_err())
}

fn asymmetry(network: &Network) -> Option<String> {
    let node = (0..network.nodes()).find(|&p| network.outs[p] != network.ins[p])?;
    Some(match one_way_edge(network) {
        Some((p, q)) => {
            let [p, q] = [p, q].map(|node| network.name(node));
            format!("the edge {p}>{q} goes one way only (`{p}-{q}` goes both ways)")
        }
        None => format!("node {} numbers its incoming and outgoing edges differently", network.name(node)),
    })
}
