//! A random family and network.

use stabcheck_network::{Family, Network};

use crate::dice::Dice;

pub struct Shape {
    pub family: Family,
    pub network: Network,
    pub fakes: usize,
    /// Whether the protocol may have a mistake that makes it fail.
    pub is_careless: bool,
    /// Whether it computes with integers near the limits of 64 bits.
    pub nears_overflow: bool,
}

impl Shape {
    /// `room` is the number of configurations that a layer should have.
    pub fn new(dice: &mut Dice, room: f64) -> Self {
        use Family::*;
        let family = *dice.pick(&[
            Digraphs, Digraphs, Digraphs, Graphs, Graphs, Rings, Rings, Rings, Cycles, Cycles, Paths, Chains, Trees,
        ]);
        let most = if family == Rings || family == Chains { room.log2() / 1.5 } else { room.log2() / 2.0 };
        let nodes =
            (*dice.pick(&[2, 3, 3, 3, 4, 4, 4, 5, 5, 6, 7])).min(most as usize).max(2 + usize::from(family == Cycles));
        let edges = edges(dice, family, nodes);
        let mut network =
            if family.is_directed() { Network::from_edges(nodes, &edges) } else { Network::undirected(nodes, &edges) };
        for node in 0..nodes {
            dice.shuffle(&mut network.outs[node]);
            dice.shuffle(&mut network.ins[node]);
        }
        if !family.is_directed() {
            network.ins = network.outs.clone();
        }
        let fakes = dice.below(2);
        let mut ids: Vec<usize> = (0..nodes + fakes).collect();
        dice.shuffle(&mut ids);
        network.root = dice.percent(45).then(|| dice.below(nodes));
        network.ids = dice.percent(15).then(|| ids[..nodes].to_vec());
        network.reversed = family.is_reversible() && dice.flip();
        Self { family, network, fakes, is_careless: dice.percent(10), nears_overflow: dice.percent(15) }
    }

    /// Perhaps a line `requires`, which this network meets and some others of its family do not.
    pub fn requirement(&self, dice: &mut Dice) -> String {
        let outs = &self.network.outs;
        let condition = match (dice.below(16), self.network.root) {
            (0, _) => format!("n mod 2 == {}", outs.len() % 2),
            (1, _) => format!("any(len(p.outs) == {} for p in nodes)", outs[0].len()),
            (2, _) => format!("any(len(p.outs[0].target.outs) == {} for p in nodes)", outs[outs[0][0]].len()),
            (3, Some(root)) => format!("all(len(p.outs) == {} for p in nodes if p.root)", outs[root].len()),
            _ => return String::new(),
        };
        format!("requires {condition}\n")
    }

    pub fn header(&self, name: &str) -> String {
        let root = self.network.root.map(|_| "root".to_owned());
        let ids = self.network.ids.as_ref().map(|_| format!("ids fakes {}", self.fakes));
        let roles: Vec<String> = root.into_iter().chain(ids).collect();
        let with = if roles.is_empty() { "" } else { " with " };
        format!("protocol {name} on {}{with}{}\n", self.family.word(), roles.join(", "))
    }

    /// The nodes whose variables a rule may read.
    pub fn seen(&self) -> &'static str {
        if self.family.is_directed() { "preds" } else { "neighbors" }
    }

    /// The number of configurations of a variable that has so many values at a node of each out-degree.
    pub fn size(&self, at: impl Fn(f64) -> f64) -> f64 {
        self.network.outs.iter().map(|outs| at(outs.len() as f64)).product()
    }
}

fn edges(dice: &mut Dice, family: Family, nodes: usize) -> Vec<(usize, usize)> {
    let mut edges: Vec<(usize, usize)> = match family {
        Family::Digraphs | Family::Rings | Family::Cycles => (0..nodes).map(|p| (p, (p + 1) % nodes)).collect(),
        Family::Paths | Family::Chains => (1..nodes).map(|p| (p - 1, p)).collect(),
        Family::Complete => (1..nodes).flat_map(|p| (0..p).map(move |q| (q, p))).collect(),
        Family::Graphs | Family::Trees => (1..nodes).map(|p| (dice.below(p), p)).collect(),
    };
    if family == Family::Digraphs && dice.percent(20) {
        // Strongly connected, with no cycle through all the nodes.
        edges = (1..nodes).map(|p| (dice.below(p), p)).flat_map(|(p, q)| [(p, q), (q, p)]).collect();
    }
    for _ in 0..if matches!(family, Family::Digraphs | Family::Graphs) { dice.below(5) } else { 0 } {
        let p = dice.below(nodes);
        let q = dice.below(nodes);
        if p != q && !edges.contains(&(p, q)) && (family.is_directed() || !edges.contains(&(q, p))) {
            edges.push((p, q));
        }
    }
    let mut numbers: Vec<usize> = (0..nodes).collect();
    if dice.flip() {
        dice.shuffle(&mut numbers);
    }
    edges.into_iter().map(|(p, q)| (numbers[p], numbers[q])).collect()
}
