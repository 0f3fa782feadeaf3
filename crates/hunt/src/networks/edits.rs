//! Networks that differ from one in a node or an edge, and keep its other ports and roles. They may be outside its
//! family. The network must have no names and no inputs.

use stabcheck_network::{Family, Network};

use crate::dice::Dice;

/// It loses an edge, gains one, or both.
pub(super) fn rewired(network: &Network, family: Family, dice: &mut Dice) -> Network {
    let mut rewired = network.clone();
    let loses = dice.flip();
    if loses {
        remove_edge(&mut rewired, *dice.pick(&network.edges()), family);
    }
    let source = dice.below(network.nodes());
    let target = dice.below(network.nodes());
    if (!loses || dice.flip()) && source != target && !rewired.outs[source].contains(&target) {
        for (source, target) in arcs((source, target), family) {
            rewired.outs[source].push(target);
            rewired.ins[target].push(source);
        }
    }
    rewired
}

pub(super) fn with_fewer_edges(network: &Network, family: Family) -> Vec<Network> {
    let mut smaller = Vec::new();
    for edge in network.edges().into_iter().filter(|&(p, q)| family.is_directed() || p < q) {
        let mut without = network.clone();
        remove_edge(&mut without, edge, family);
        smaller.push(without);
    }
    smaller
}

/// Each node is dropped with its edges. Then each is dropped and leaves them to a neighbour.
pub(super) fn with_fewer_nodes(network: &Network) -> Vec<Network> {
    let mut smaller: Vec<_> = (0..network.nodes()).map(|node| without_node(network, node, None)).collect();
    smaller.extend(network.edges().into_iter().map(|(node, heir)| without_node(network, node, Some(heir))));
    smaller
}

fn arcs((source, target): (usize, usize), family: Family) -> Vec<(usize, usize)> {
    if family.is_directed() { vec![(source, target)] } else { vec![(source, target), (target, source)] }
}

fn remove_edge(network: &mut Network, edge: (usize, usize), family: Family) {
    for (source, target) in arcs(edge, family) {
        network.outs[source].retain(|&other| other != target);
        network.ins[target].retain(|&other| other != source);
    }
}

fn without_node(network: &Network, dropped: usize, heir: Option<usize>) -> Network {
    let renumbered = |node: usize| node - usize::from(node > dropped);
    let side_without = |side: &[Vec<usize>]| {
        let mut lists = Vec::new();
        for node in (0..side.len()).filter(|&node| node != dropped) {
            let inherited = if heir == Some(node) { &side[dropped][..] } else { &[] };
            let mut ports = Vec::new();
            for &other in side[node].iter().chain(inherited) {
                let other = if other == dropped { heir } else { Some(other) };
                if let Some(other) = other.filter(|&other| other != node).map(renumbered)
                    && !ports.contains(&other)
                {
                    ports.push(other);
                }
            }
            lists.push(ports);
        }
        lists
    };
    let mut smaller = Network { outs: side_without(&network.outs), ins: side_without(&network.ins), ..network.clone() };
    if let Some(root) = &mut smaller.root {
        *root = renumbered(if *root == dropped { heir.unwrap_or(network.outs[dropped][0]) } else { *root });
    }
    if let Some(ids) = &mut smaller.ids {
        let freed = ids.remove(dropped);
        ids.iter_mut().filter(|id| **id > freed).for_each(|id| *id -= 1);
    }
    smaller
}
