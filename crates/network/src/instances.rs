//! Every port numbering, direction, root and identifier assignment of one graph.
//!
//! An instance is a sequence of decisions: the root, the owner of each identifier, then each port's
//! neighbour. Of the sequences that automorphisms map to one another, the least in dictionary order is
//! kept (a lex-leader). An automorphism that is overlooked therefore costs a repeated instance, and never
//! loses one.
//!
//! The direction is not among the decisions. A cycle or a chain is its own mirror image, so one direction
//! stands for both, provided that only the automorphisms which keep that direction are used. Given inputs and
//! fixed parts may differ from their mirror image, so with those both directions are listed.

use std::collections::BTreeSet;

use crate::symmetry::{Colours, Symmetry};
use crate::{Coverage, Family, Network, Part, PortOrder, Ports, Reduction, Roles, Visibility};

const EVERYTHING: Visibility =
    Visibility { ins: PortOrder::Seen, outs: PortOrder::Seen, direction: true, root: true, ids: true };

/// The instances of `graph`, lazily and in a fixed order, without those that provably repeat another.
pub fn instances(graph: &Network, coverage: &Coverage) -> Instances {
    let Coverage { family, roles, ports, visibility } = *coverage;
    let open: &[Part] = match ports {
        Ports::All => &Part::ALL,
        Ports::Given => &[Part::Identifiers, Part::Root],
    };
    let listed = Network { reversed: graph.reversed && ports == Ports::Given, ..graph.without_roles() };
    instances_around(&listed, family, roles, open, visibility.unwrap_or(EVERYTHING), visibility.is_some())
}

/// The instances that differ from `listed` only in the parts that are `open`, with its names and inputs.
///
/// One is skipped if the protocol cannot tell it from another, given what is `seen`. With `use_automorphisms`, that
/// includes the ones that are the same but for the numbers of their nodes.
pub fn instances_around(
    listed: &Network,
    family: Family,
    roles: Roles,
    open: &[Part],
    mut seen: Visibility,
    use_automorphisms: bool,
) -> Instances {
    let nodes = listed.nodes();
    let mut graph = listed.clone();
    graph.root = roles.root.then(|| listed.root.unwrap_or(0));
    graph.ids = roles.ids.then(|| listed.ids.clone().unwrap_or_else(|| (0..nodes).collect()));
    let reversible = family.is_reversible() && family.contains(&graph).is_ok();
    graph.reversed &= reversible;

    let undirected = !family.is_directed() && graph.outs == graph.ins;
    // A protocol for undirected graphs may index one side by a port of the other. If it is forced onto
    // one-way edges, the sides differ, and rotating one of them is no longer harmless.
    if !family.is_directed() && !undirected && seen.outs.max(seen.ins) == PortOrder::Cyclic {
        seen.outs = PortOrder::Seen;
        seen.ins = PortOrder::Seen;
    }
    let mut sides = sides(&graph, undirected, &seen);

    // What this graph and this protocol have of the four parts, and which of those the protocol can see.
    let present = Part::ALL.into_iter().filter(|part| match part {
        Part::Identifiers => roles.ids,
        Part::Root => roles.root,
        Part::Ports => true,
        Part::Direction => reversible,
    });
    let is_visible = |part: &Part| match part {
        Part::Identifiers => seen.ids,
        Part::Root => seen.root,
        Part::Ports => !sides.is_empty(),
        Part::Direction => seen.direction,
    };
    let (varied, fixed): (Vec<_>, Vec<_>) = present.clone().filter(is_visible).partition(|part| open.contains(part));
    let is_hidden = |part: &Part| match part {
        Part::Ports => hides_ports(&graph, undirected, &seen),
        _ => !is_visible(part),
    };
    let unseen = present.filter(|part| open.contains(part) && is_hidden(part)).collect();

    if !varied.contains(&Part::Ports) {
        sides.clear();
    }
    let identifiers = if varied.contains(&Part::Identifiers) { nodes + roles.fakes } else { 0 };
    let decisions = decisions(varied.contains(&Part::Root), identifiers, &mut sides);

    // Any automorphism would change the identifiers, or the ports, that are to stay as they are.
    let is_rigid = fixed.contains(&Part::Identifiers) || fixed.contains(&Part::Ports);
    let is_symmetric = use_automorphisms && !is_rigid && nodes <= Symmetry::MAX_NODES && !decisions.is_empty();
    let symmetry = is_symmetric.then(|| {
        let edges = if reversible && seen.direction { edges_to_succ(&graph, family) } else { graph.edges() };
        let fixed_root = graph.root.filter(|_| fixed.contains(&Part::Root));
        Symmetry::new(nodes, &edges).keeping_inputs(&graph).keeping_node(fixed_root)
    });
    let directions = if !varied.contains(&Part::Direction) {
        Directions::One
    } else if use_automorphisms && fixed.is_empty() && graph.inputs.is_empty() {
        Directions::OneForBoth
    } else {
        Directions::Both
    };
    let must_keep_direction = !open.contains(&Part::Direction) || seen.direction && use_automorphisms;
    Instances {
        graph,
        fakes: roles.fakes,
        undirected,
        varied,
        unseen,
        directions,
        keeps_succ: reversible && family == Family::Cycles && must_keep_direction,
        is_turned: false,
        sides,
        decisions,
        symmetry,
        made: Vec::new(),
        without_identifier: (0..nodes.min(identifiers)).collect(),
        colours: Vec::new(),
        group: None,
        state: Progress::Fresh,
    }
}

/// The decisions in their order. Tells each side where its own start.
fn decisions(varies_root: bool, identifiers: usize, sides: &mut [PortSet]) -> Vec<Decision> {
    let mut decisions = Vec::from_iter(varies_root.then_some(Decision::Root));
    decisions.extend((0..identifiers).map(Decision::Owner));
    for (index, side) in sides.iter_mut().enumerate() {
        side.start = decisions.len();
        decisions.extend((0..side.neighbors.len()).map(|port| Decision::Port { side: index, port }));
    }
    decisions
}

fn edges_to_succ(graph: &Network, family: Family) -> Vec<(usize, usize)> {
    let direction = graph.direction(family).into_iter().enumerate();
    direction.filter_map(|(node, (_, succ))| Some((node, succ?))).collect()
}

/// Whether some node has two numberings of its ports that the protocol cannot tell apart.
fn hides_ports(graph: &Network, undirected: bool, seen: &Visibility) -> bool {
    let hides = |order, lists: &[Vec<usize>]| order != PortOrder::Seen && lists.iter().any(|list| list.len() > 1);
    if undirected {
        hides(seen.outs.max(seen.ins), &graph.outs)
    } else {
        hides(seen.outs, &graph.outs) || hides(seen.ins, &graph.ins)
    }
}

/// Which directions of a cycle or a chain are listed.
#[derive(Clone, Copy, PartialEq)]
enum Directions {
    /// The direction is fixed, or makes no difference.
    One,
    /// Each instance of the other direction is the mirror image of one that is listed.
    OneForBoth,
    Both,
}

/// The incoming or outgoing edges of a node, where they can be numbered in ways that differ.
struct PortSet {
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

fn sides(graph: &Network, undirected: bool, seen: &Visibility) -> Vec<PortSet> {
    // An undirected node has one numbering, for which its outgoing side stands.
    let outs = if undirected { seen.outs.max(seen.ins) } else { seen.outs };
    let ins = if undirected { PortOrder::Unseen } else { seen.ins };
    let mut sides = Vec::new();
    for node in 0..graph.nodes() {
        for (incoming, order, ports) in [(false, outs, &graph.outs[node]), (true, ins, &graph.ins[node])] {
            let cyclic = order == PortOrder::Cyclic;
            if order != PortOrder::Unseen && ports.len() > 1 + usize::from(cyclic) {
                let unnumbered = BTreeSet::from_iter(ports.iter().copied());
                let neighbors = unnumbered.iter().copied().collect();
                sides.push(PortSet { node, incoming, neighbors, unnumbered, cyclic, start: 0 });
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

enum Progress {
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
    fakes: usize,
    undirected: bool,
    /// The open parts that the protocol can see.
    varied: Vec<Part>,
    /// The open parts of which it cannot see everything.
    unseen: Vec<Part>,
    directions: Directions,
    /// By default a cycle follows node 0's port 0. This says that renumbering that node must not turn it round.
    keeps_succ: bool,
    /// Whether the first direction is done, and this is the second.
    is_turned: bool,
    sides: Vec<PortSet>,
    decisions: Vec<Decision>,
    symmetry: Option<Symmetry>,
    /// The answers so far.
    made: Vec<usize>,
    without_identifier: BTreeSet<usize>,
    /// For each decision up to the next one, a colouring whose automorphisms keep all the earlier answers.
    colours: Vec<Option<Colours>>,
    /// The automorphisms that keep the root and identifiers now chosen, once they are needed.
    group: Option<Vec<Relabelling>>,
    state: Progress,
}

impl Instances {
    /// A larger group is used in part, which leaves some repeats.
    const MAX_GROUP: usize = 5040;

    /// The open parts in which the protocol can tell these instances apart.
    pub fn visible_parts(&self) -> Vec<Part> {
        self.varied.clone()
    }

    /// Why these are fewer than all the instances, if they are.
    pub fn reductions(&self) -> Vec<Reduction> {
        let has_automorphism = self.symmetry.as_ref().is_some_and(|symmetry| {
            symmetry.fixing([]).is_some_and(|colours| !symmetry.automorphisms(&colours, 1).is_empty())
        });
        let mut reductions = Vec::new();
        if has_automorphism || self.directions == Directions::OneForBoth {
            reductions.push(Reduction::Isomorphism);
        }
        reductions.extend(self.unseen.iter().copied().map(Reduction::Unseen));
        reductions
    }

    /// Moves to the next complete sequence of answers.
    fn advance(&mut self) -> Option<()> {
        let mut from = match std::mem::replace(&mut self.state, Progress::Done) {
            Progress::Fresh => 0,
            Progress::Running => self.undo()?,
            Progress::Done => return None,
        };
        while self.made.len() < self.decisions.len() {
            if self.colours.len() == self.made.len() {
                self.colours.push(self.remaining_symmetry());
            }
            from = match self.answer(from) {
                Some(answer) => {
                    if let Some(unused) = self.unused(self.made.len(), answer) {
                        unused.remove(&answer);
                    }
                    self.made.push(answer);
                    if self.is_beaten() { self.undo()? } else { 0 }
                }
                None => self.undo()?,
            };
        }
        self.state = Progress::Running;
        Some(())
    }

    /// Takes back the last answer, and gives the least one to try in its place.
    fn undo(&mut self) -> Option<usize> {
        let answer = self.made.pop()?;
        if let Some(unused) = self.unused(self.made.len(), answer) {
            unused.insert(answer);
        }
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
                let fake = (from <= nodes && fakes < self.fakes).then_some(nodes);
                self.without_identifier.range(from..).copied().find(leads_orbit).or(fake)
            }
            Decision::Port { side, port } => {
                let PortSet { neighbors, unnumbered, cyclic, .. } = &self.sides[side];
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
                |to: &PortSet| self.sides.iter().position(|s| image[s.node] == to.node && s.incoming == to.incoming);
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
            let own = self.ports(side);
            let other = self.ports(source[side]);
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
                    let PortSet { node, incoming, .. } = self.sides[side];
                    if !incoming {
                        network.outs[node][port] = answer;
                    }
                    if incoming || self.undirected {
                        network.ins[node][port] = answer;
                    }
                }
            }
        }
        let is_port_zero_moved = self.keeps_succ && network.outs[0][0] != self.graph.outs[0][0];
        network.reversed ^= self.is_turned ^ is_port_zero_moved;
        network
    }
}

impl Iterator for Instances {
    type Item = Network;

    fn next(&mut self) -> Option<Network> {
        if self.advance().is_none() {
            // All the decisions are made again for the other direction.
            if self.directions != Directions::Both || self.is_turned {
                return None;
            }
            self.is_turned = true;
            self.state = Progress::Fresh;
            self.advance()?;
        }
        Some(self.network())
    }
}
