//! Every port numbering, direction, root and identifier assignment of one graph.
//!
//! An instance is a sequence of decisions: the root, the owner of each identifier, then each port's
//! neighbour. Of the sequences that automorphisms map to one another, the least in dictionary order is
//! kept (a lex-leader). An automorphism that is overlooked therefore costs a repeated instance, and never
//! loses one.
//!
//! The direction is not among the decisions. A cycle or a chain is its own mirror image, so one direction
//! stands for both, provided that only the automorphisms which keep that direction are used. Given inputs
//! may differ from their mirror image, so with those both directions are listed.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::symmetry::{Colours, Symmetry};
use crate::{Family, Network, PortOrder, Roles, Visibility};

/// Which port numberings a sweep tries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ports {
    #[default]
    All,
    /// Only the graph's own, with the graph's own direction.
    Given,
}

/// Which instances of a graph are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coverage {
    /// In an undirected family, one numbering serves a node's incoming and outgoing edges.
    pub family: Family,
    pub roles: Roles,
    pub ports: Ports,
    /// What the protocol can tell apart. With `None`, no instance is skipped.
    pub visibility: Option<Visibility>,
}

/// What makes an instance of a graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Identifiers,
    Root,
    Ports,
    Direction,
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Identifiers => "identifiers",
            Self::Root => "root",
            Self::Ports => "ports",
            Self::Direction => "direction",
        })
    }
}

/// A reason to skip some instances of a graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reduction {
    /// An automorphism of the graph maps them to an instance that is kept.
    Isomorphism,
    /// They differ from one that is kept only in this part, in a way that the protocol cannot see.
    #[serde(untagged)]
    Unseen(Part),
}

/// Names the instances that are skipped.
impl fmt::Display for Reduction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Isomorphism => "isomorphic instances",
            Self::Unseen(Part::Identifiers) => "identifier orders that the model cannot tell apart",
            Self::Unseen(Part::Root) => "roots that the model cannot tell apart",
            Self::Unseen(Part::Ports) => "port numberings that the model cannot tell apart",
            Self::Unseen(Part::Direction) => "the direction that the model cannot tell from the other",
        })
    }
}

const EVERYTHING: Visibility =
    Visibility { ins: PortOrder::Seen, outs: PortOrder::Seen, direction: true, root: true, ids: true };

/// The instances of `graph`, lazily and in a fixed order, without those that provably repeat another.
pub fn instances(graph: &Network, coverage: &Coverage) -> Instances {
    let Coverage { family, roles, ports, visibility } = *coverage;
    let mut seen = visibility.unwrap_or(EVERYTHING);
    let nodes = graph.nodes();
    let undirected = !family.is_directed() && graph.outs == graph.ins;
    // A protocol for undirected graphs may index one side by a port of the other. If it is forced onto
    // one-way edges, the sides differ, and rotating one of them is no longer harmless.
    if !family.is_directed() && !undirected && seen.outs.max(seen.ins) == PortOrder::Cyclic {
        (seen.outs, seen.ins) = (PortOrder::Seen, PortOrder::Seen);
    }
    let mut sides = sides(graph, undirected, &seen);
    // Where the given ports can be seen, an automorphism would change them.
    let symmetric = visibility.is_some() && nodes <= Symmetry::MAX_NODES && (ports == Ports::All || sides.is_empty());
    if ports == Ports::Given {
        sides.clear();
    }

    let mut decisions = Vec::from_iter((roles.root && seen.root).then_some(Decision::Root));
    let identifiers = if roles.ids && seen.ids { nodes + roles.fakes } else { 0 };
    decisions.extend((0..identifiers).map(Decision::Owner));
    for (index, side) in sides.iter_mut().enumerate() {
        side.start = decisions.len();
        decisions.extend((0..side.neighbors.len()).map(|port| Decision::Port { side: index, port }));
    }

    let mut graph = graph.clone();
    graph.root = roles.root.then_some(0);
    graph.ids = roles.ids.then(|| (0..nodes).collect());
    let reversible = family.is_reversible() && family.contains(&graph).is_ok();
    graph.reversed &= reversible && ports == Ports::Given;

    let symmetry = (symmetric && !decisions.is_empty()).then(|| {
        let edges = if reversible && seen.direction {
            let succs = graph.direction(family).into_iter().enumerate();
            succs.filter_map(|(p, (_, succ))| Some((p, succ?))).collect()
        } else {
            graph.edges()
        };
        Symmetry::new(nodes, &edges).keeping_inputs(&graph)
    });
    Instances {
        graph,
        coverage: Coverage { visibility: visibility.and(Some(seen)), ..*coverage },
        undirected,
        has_two_directions: reversible && ports == Ports::All,
        sides,
        decisions,
        symmetry,
        made: Vec::new(),
        without_identifier: (0..nodes.min(identifiers)).collect(),
        colours: Vec::new(),
        group: None,
        state: State::Fresh,
    }
}

/// The incoming or outgoing edges of a node, where they can be numbered in ways that differ.
struct Side {
    node: usize,
    incoming: bool,
    /// Ascending.
    neighbors: Vec<usize>,
    /// The neighbours that have no port yet.
    unnumbered: BTreeSet<usize>,
    /// Rotations are harmless, so port 0 always leads to the lowest neighbour.
    cyclic: bool,
    /// The position of its port 0 among the decisions.
    start: usize,
}

fn sides(graph: &Network, undirected: bool, seen: &Visibility) -> Vec<Side> {
    let (outs, ins) = if undirected { (seen.outs.max(seen.ins), PortOrder::Unseen) } else { (seen.outs, seen.ins) };
    let mut sides = Vec::new();
    for node in 0..graph.nodes() {
        for (incoming, order, ports) in [(false, outs, &graph.outs[node]), (true, ins, &graph.ins[node])] {
            let cyclic = order == PortOrder::Cyclic;
            if order != PortOrder::Unseen && ports.len() > 1 + usize::from(cyclic) {
                let unnumbered = BTreeSet::from_iter(ports.iter().copied());
                let neighbors = unnumbered.iter().copied().collect();
                sides.push(Side { node, incoming, neighbors, unnumbered, cyclic, start: 0 });
            }
        }
    }
    sides
}

/// One choice on the way to an instance. Its answer is a node.
#[derive(Clone, Copy)]
enum Decision {
    Root,
    /// Which node has this identifier. The answer `n` leaves it to no node, as a fake.
    Owner(usize),
    Port {
        side: usize,
        port: usize,
    },
}

enum State {
    Fresh,
    Running,
    Done,
}

/// An automorphism.
struct Relabelling {
    /// Where it takes each node.
    image: Vec<usize>,
    /// For each side, the side that it maps onto that one.
    source: Vec<usize>,
}

/// See [`instances`].
pub struct Instances {
    graph: Network,
    coverage: Coverage,
    undirected: bool,
    has_two_directions: bool,
    sides: Vec<Side>,
    decisions: Vec<Decision>,
    symmetry: Option<Symmetry>,
    /// The answers so far.
    made: Vec<usize>,
    without_identifier: BTreeSet<usize>,
    /// For each decision up to the next one, a colouring whose automorphisms keep all the earlier answers.
    colours: Vec<Option<Colours>>,
    /// The automorphisms that keep the root and identifiers now chosen, once they are needed.
    group: Option<Vec<Relabelling>>,
    state: State,
}

impl Instances {
    /// A larger group is used in part, which leaves some repeats.
    const MAX_GROUP: usize = 5040;

    /// The parts in which the protocol can tell these instances apart.
    pub fn visible_parts(&self) -> Vec<Part> {
        let Coverage { roles, visibility, .. } = self.coverage;
        let seen = visibility.unwrap_or(EVERYTHING);
        let parts = [
            (Part::Identifiers, roles.ids && seen.ids),
            (Part::Root, roles.root && seen.root),
            (Part::Ports, !self.sides.is_empty()),
            (Part::Direction, self.has_two_directions && seen.direction),
        ];
        parts.into_iter().filter_map(|(part, is_visible)| is_visible.then_some(part)).collect()
    }

    /// Why these are fewer than all the instances, if they are.
    pub fn reductions(&self) -> Vec<Reduction> {
        let Coverage { roles, ports, visibility: Some(seen), .. } = self.coverage else { return Vec::new() };
        let hides = |order, lists: &[Vec<usize>]| order != PortOrder::Seen && lists.iter().any(|list| list.len() > 1);
        let hides_ports = if self.undirected {
            hides(seen.outs.max(seen.ins), &self.graph.outs)
        } else {
            hides(seen.outs, &self.graph.outs) || hides(seen.ins, &self.graph.ins)
        };
        let is_symmetric = self.symmetry.as_ref().is_some_and(|symmetry| {
            symmetry.fixing([]).is_some_and(|colours| !symmetry.automorphisms(&colours, 1).is_empty())
        });
        let reductions = [
            (
                Reduction::Isomorphism,
                is_symmetric || (self.has_two_directions && seen.direction && !self.lists_both_directions()),
            ),
            (Reduction::Unseen(Part::Identifiers), roles.ids && !seen.ids),
            (Reduction::Unseen(Part::Root), roles.root && !seen.root),
            (Reduction::Unseen(Part::Ports), ports == Ports::All && hides_ports),
            (Reduction::Unseen(Part::Direction), self.has_two_directions && !seen.direction),
        ];
        reductions.into_iter().filter_map(|(reduction, skips)| skips.then_some(reduction)).collect()
    }

    /// Moves to the next complete sequence of answers.
    fn advance(&mut self) -> Option<()> {
        let mut from = match std::mem::replace(&mut self.state, State::Done) {
            State::Fresh => 0,
            State::Running => self.undo()?,
            State::Done => return None,
        };
        while self.made.len() < self.decisions.len() {
            if self.colours.len() == self.made.len() {
                self.colours.push(self.remaining_symmetry());
            }
            from = match self.answer(from) {
                Some(answer) => {
                    self.unused(self.made.len(), answer).map(|unused| unused.remove(&answer));
                    self.made.push(answer);
                    if self.is_beaten() { self.undo()? } else { 0 }
                }
                None => self.undo()?,
            };
        }
        self.state = State::Running;
        Some(())
    }

    /// Takes back the last answer, and gives the least one to try in its place.
    fn undo(&mut self) -> Option<usize> {
        let answer = self.made.pop()?;
        self.unused(self.made.len(), answer).map(|unused| unused.insert(answer));
        self.colours.truncate(self.made.len() + 1);
        if !matches!(self.decisions[self.made.len()], Decision::Port { .. }) {
            self.group = None;
        }
        Some(answer + 1)
    }

    /// The set that this answer to decision number `depth` is taken from, if it can be given only once.
    fn unused(&mut self, depth: usize, answer: usize) -> Option<&mut BTreeSet<usize>> {
        match self.decisions[depth] {
            Decision::Root => None,
            Decision::Owner(_) => (answer < self.graph.nodes()).then_some(&mut self.without_identifier),
            Decision::Port { side, .. } => Some(&mut self.sides[side].unnumbered),
        }
    }

    /// The nodes that the first `depth` answers name.
    fn named(&self, depth: usize) -> impl Iterator<Item = usize> {
        self.made[..depth].iter().copied().filter(|&answer| answer < self.graph.nodes())
    }

    fn remaining_symmetry(&self) -> Option<Colours> {
        if let Some(None) = self.colours.last() {
            return None;
        }
        let depth = self.made.len();
        let numbering = self.sides.iter().take_while(|side| side.start <= depth).map(|side| side.node);
        self.symmetry.as_ref()?.fixing(self.named(depth).chain(numbering))
    }

    /// The least answer to the open decision that is at least `from`.
    fn answer(&self, from: usize) -> Option<usize> {
        let depth = self.made.len();
        let nodes = self.graph.nodes();
        let leads_orbit = |&node: &usize| match (&self.symmetry, &self.colours[depth]) {
            (Some(symmetry), Some(colours)) => !symmetry.lowers(colours, node),
            _ => true,
        };
        match self.decisions[depth] {
            Decision::Root => (from..nodes).find(leads_orbit),
            Decision::Owner(identifier) => {
                let fakes = identifier - (nodes - self.without_identifier.len());
                let fake = (from <= nodes && fakes < self.coverage.roles.fakes).then_some(nodes);
                self.without_identifier.range(from..).copied().find(leads_orbit).or(fake)
            }
            Decision::Port { side, port } => {
                let Side { neighbors, unnumbered, cyclic, .. } = &self.sides[side];
                let is_allowed = |&q: &usize| !*cyclic || port > 0 || q == neighbors[0];
                unnumbered.range(from..).copied().take_while(is_allowed).find(leads_orbit)
            }
        }
    }

    /// Whether the last answer completes a side, and an automorphism makes the numbering so far less.
    fn is_beaten(&mut self) -> bool {
        let Decision::Port { side, port } = self.decisions[self.made.len() - 1] else { return false };
        if port + 1 < self.sides[side].neighbors.len() {
            return false;
        }
        if self.group.is_none() {
            self.group = Some(self.relabellings());
        }
        self.group.iter().flatten().any(|relabelling| self.lessens(relabelling, side))
    }

    fn relabellings(&self) -> Vec<Relabelling> {
        let Some(symmetry) = &self.symmetry else { return Vec::new() };
        let Some(colours) = symmetry.fixing(self.named(self.sides[0].start)) else { return Vec::new() };
        let relabelling = |image: Vec<usize>| {
            let onto =
                |to: &Side| self.sides.iter().position(|s| image[s.node] == to.node && s.incoming == to.incoming);
            let source = self.sides.iter().map(onto).collect::<Option<_>>()?;
            Some(Relabelling { image, source })
        };
        symmetry.automorphisms(&colours, Self::MAX_GROUP).into_iter().filter_map(relabelling).collect()
    }

    fn ports(&self, side: usize) -> &[usize] {
        &self.made[self.sides[side].start..][..self.sides[side].neighbors.len()]
    }

    /// Whether the automorphism turns the numbering into one that comes earlier in dictionary order. Only the
    /// sides up to `last` are numbered yet, so the comparison ends where it would need a later one.
    fn lessens(&self, Relabelling { image, source }: &Relabelling, last: usize) -> bool {
        for side in (0..=last).take_while(|&side| source[side] <= last) {
            let (own, other) = (self.ports(side), self.ports(source[side]));
            let turn = other.iter().position(|&q| self.sides[side].cyclic && image[q] == own[0]).unwrap_or(0);
            let mapped = other[turn..].iter().chain(&other[..turn]).map(|&q| image[q]);
            let order = mapped.cmp(own.iter().copied());
            if order.is_ne() {
                return order.is_lt();
            }
        }
        false
    }

    fn network(&self) -> Network {
        let mut network = self.graph.clone();
        for (&decision, &answer) in self.decisions.iter().zip(&self.made) {
            match decision {
                Decision::Root => network.root = Some(answer),
                Decision::Owner(identifier) => {
                    if let Some(id) = network.ids.as_mut().and_then(|ids| ids.get_mut(answer)) {
                        *id = identifier;
                    }
                }
                Decision::Port { side, port } => {
                    let Side { node, incoming, .. } = self.sides[side];
                    if !incoming {
                        network.outs[node][port] = answer;
                    }
                    if incoming || self.undirected {
                        network.ins[node][port] = answer;
                    }
                }
            }
        }
        // By default a cycle follows node 0's port 0, so renumbering that node would turn it round.
        let sees_direction = self.coverage.visibility.is_some_and(|seen| seen.direction);
        if sees_direction && self.has_two_directions && self.coverage.family == Family::Cycles {
            network.reversed ^= network.outs[0][0] != self.graph.outs[0][0];
        }
        network
    }

    /// Whether one direction cannot stand for the other.
    fn lists_both_directions(&self) -> bool {
        let may_differ = |seen: Visibility| seen.direction && !self.graph.inputs.is_empty();
        self.has_two_directions && self.coverage.visibility.is_none_or(may_differ)
    }
}

impl Iterator for Instances {
    type Item = Network;

    fn next(&mut self) -> Option<Network> {
        if self.advance().is_none() {
            // All the decisions are made again for the other direction.
            if !self.lists_both_directions() || self.graph.reversed {
                return None;
            }
            self.graph.reversed = true;
            self.state = State::Fresh;
            self.advance()?;
        }
        Some(self.network())
    }
}
