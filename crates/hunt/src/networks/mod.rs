//! The networks that a hunt tries: `shapes` draws their graphs, `roles` gives them identifiers, a root and ports, and
//! `edits` makes one from another.

mod edits;
mod roles;
mod shapes;

use std::ops::RangeInclusive;

use stabcheck_lang::Protocol;
use stabcheck_network::{Family, Network, Part, PortOrder};

use crate::dice::Dice;

/// A random edit may leave the family, so this many are tried.
const EDITS: usize = 16;

/// Where a hunt looks.
#[derive(Clone, Debug)]
pub enum Territory {
    /// The networks of a family that have so many nodes.
    Sizes(Family, RangeInclusive<usize>),
    /// One graph. Its instances differ from the listed one in the parts that are `open`.
    Graph { listed: Network, open: Vec<Part> },
}

pub(crate) struct NetworkSampler<'a> {
    territory: &'a Territory,
    protocol: &'a Protocol,
    /// The parts that are open, and that the protocol can see.
    varied: Vec<Part>,
}

impl<'a> NetworkSampler<'a> {
    /// From this turn on, every network is a random one.
    pub const RANDOM_TURN: usize = 1 << 16;

    pub fn new(territory: &'a Territory, protocol: &'a Protocol) -> Self {
        let seen = protocol.visibility();
        let mut varied = match territory {
            Territory::Sizes(..) => Part::ALL.to_vec(),
            Territory::Graph { open, .. } => open.clone(),
        };
        varied.retain(|part| match part {
            Part::Identifiers => protocol.fakes.is_some() && seen.ids,
            Part::Root => protocol.has_root && seen.root,
            Part::Ports => seen.ins.max(seen.outs) != PortOrder::Unseen,
            Part::Direction => protocol.family.is_reversible() && seen.direction,
        });
        Self { territory, protocol, varied }
    }

    pub fn sizes(&self) -> Vec<usize> {
        match self.territory {
            Territory::Sizes(_, sizes) => sizes.clone().collect(),
            Territory::Graph { listed, .. } => vec![listed.nodes()],
        }
    }

    /// Whether the instances of one size differ at all, beyond the numbers of their nodes.
    pub fn vary(&self) -> bool {
        match *self.territory {
            Territory::Sizes(Family::Rings | Family::Cycles | Family::Complete, _) => {
                self.varied.iter().any(|part| matches!(part, Part::Identifiers | Part::Ports))
            }
            Territory::Sizes(family, _) => shapes::has_many(family) || !self.varied.is_empty(),
            Territory::Graph { .. } => !self.varied.is_empty(),
        }
    }

    /// The network that is tried in this turn among those of its size. The extreme ones come first, each with its roles
    /// in order and then in the opposite order. There is none if the family has no network of the size.
    pub fn draw(&self, nodes: usize, turn: usize, dice: &mut Dice) -> Option<Network> {
        let extremes = match self.territory {
            Territory::Sizes(family, _) => {
                let in_order = |graph| roles::in_order(graph, self.protocol);
                shapes::extremes(*family, nodes).into_iter().map(in_order).collect()
            }
            Territory::Graph { listed, .. } => vec![listed.clone()],
        };
        let mut network = extremes.get(turn % extremes.len().max(1))?.clone();
        match turn / extremes.len() {
            0 => {}
            1 if !self.varied.is_empty() => roles::turn_round(&mut network, &self.varied, self.protocol),
            _ => {
                if let Territory::Sizes(family, _) = *self.territory
                    && shapes::has_many(family)
                    && !dice.one_in(4)
                {
                    network = roles::in_order(shapes::random(family, nodes, dice), self.protocol);
                }
                roles::shuffle(&mut network, &self.varied, self.protocol, dice);
            }
        }
        Some(network)
    }

    /// A network of the same size that differs a little from this one, if the territory has any.
    pub fn near(&self, network: &Network, dice: &mut Dice) -> Network {
        if let Territory::Sizes(family, _) = *self.territory
            && shapes::has_many(family)
            && (self.varied.is_empty() || dice.flip())
        {
            for _ in 0..EDITS {
                let edited = edits::rewired(network, family, dice);
                if edited != *network && family.contains(&edited).is_ok() {
                    return edited;
                }
            }
        }
        let mut network = network.clone();
        if !self.varied.is_empty() {
            roles::nudge(&mut network, *dice.pick(&self.varied), self.protocol, dice);
        }
        network
    }

    /// The networks of the family that lack one of this one's nodes. A given graph is not made smaller.
    pub fn with_fewer_nodes(&self, network: &Network) -> Vec<Network> {
        self.within_family(|_| edits::with_fewer_nodes(network))
    }

    pub fn with_fewer_edges(&self, network: &Network) -> Vec<Network> {
        self.within_family(|family| edits::with_fewer_edges(network, family))
    }

    fn within_family(&self, make: impl FnOnce(Family) -> Vec<Network>) -> Vec<Network> {
        let Territory::Sizes(family, _) = *self.territory else { return Vec::new() };
        let mut distinct = Vec::new();
        for network in make(family) {
            if family.contains(&network).is_ok() && !distinct.contains(&network) {
                distinct.push(network);
            }
        }
        distinct
    }
}
