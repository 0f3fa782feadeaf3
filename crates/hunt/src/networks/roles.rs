//! The parts that make a graph an instance: identifiers, root, ports and direction.

use stabcheck_lang::Protocol;
use stabcheck_network::{Network, Part};

use crate::dice::Dice;

/// The first node is the root, and the identifiers count up from just above the fakes.
pub(super) fn in_order(mut graph: Network, protocol: &Protocol) -> Network {
    graph.root = protocol.has_root.then_some(0);
    graph.ids = protocol.fakes.map(|fakes| (fakes..fakes + graph.nodes()).collect());
    graph
}

/// Makes each of these parts the opposite of [`in_order`].
pub(super) fn turn_round(network: &mut Network, parts: &[Part], protocol: &Protocol) {
    let nodes = network.nodes();
    let fakes = protocol.fakes.unwrap_or(0);
    for part in parts {
        match part {
            Part::Identifiers => network.ids = Some((fakes..fakes + nodes).rev().collect()),
            Part::Root => network.root = Some(nodes - 1),
            Part::Ports => network.outs.iter_mut().chain(&mut network.ins).for_each(|ports| ports.reverse()),
            Part::Direction => network.reversed = !network.reversed,
        }
    }
}

pub(super) fn shuffle(network: &mut Network, parts: &[Part], protocol: &Protocol, dice: &mut Dice) {
    let nodes = network.nodes();
    for &part in parts {
        match part {
            Part::Identifiers => {
                let fakes = protocol.fakes.unwrap_or(0);
                // Half the time the fakes are the least, where they can win an election.
                let least = if dice.flip() { fakes } else { 0 };
                let mut ids: Vec<usize> = (least..fakes + nodes).collect();
                dice.shuffle(&mut ids);
                ids.truncate(nodes);
                network.ids = Some(ids);
            }
            Part::Ports => (0..nodes).for_each(|node| shuffle_ports(network, node, protocol, dice)),
            Part::Root => network.root = Some(dice.below(nodes)),
            Part::Direction => network.reversed = dice.flip(),
        }
    }
}

/// Changes one part a little.
pub(super) fn nudge(network: &mut Network, part: Part, protocol: &Protocol, dice: &mut Dice) {
    let nodes = network.nodes();
    let node = dice.below(nodes);
    match part {
        Part::Identifiers => {
            let Some(ids) = &mut network.ids else { return };
            let old = ids[node];
            let new = dice.below(nodes + protocol.fakes.unwrap_or(0));
            // The node takes another place in the order, and those between make room.
            for id in ids.iter_mut() {
                if old < *id && *id <= new {
                    *id -= 1;
                } else if new <= *id && *id < old {
                    *id += 1;
                }
            }
            ids[node] = new;
        }
        Part::Root => network.root = Some(node),
        Part::Ports => shuffle_ports(network, node, protocol, dice),
        Part::Direction => network.reversed = !network.reversed,
    }
}

fn shuffle_ports(network: &mut Network, node: usize, protocol: &Protocol, dice: &mut Dice) {
    let has_one_numbering = !protocol.family.is_directed() && network.ins[node] == network.outs[node];
    dice.shuffle(&mut network.outs[node]);
    if has_one_numbering {
        network.ins[node] = network.outs[node].clone();
    } else {
        dice.shuffle(&mut network.ins[node]);
    }
}
