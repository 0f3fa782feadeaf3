//! Spreads a network out until its nodes and labels all have room.

use std::f64::consts::TAU;

use stabcheck_network::Network;

use super::embed::{embed, neighbors};
use super::plane::{Point, Rect, point};

/// Each attempt spreads the nodes this much further than the last.
const GROWTH: f64 = 1.1;
const WIDEST_SPACING: f64 = 4000.0;
/// The least gap between a label and anything else.
const MARGIN: f64 = 2.0;
/// A box is tried in this many directions from its node.
const ANGLES: usize = 16;

/// The least gap between two neighbours.
const ROOM_FOR_ARROW: f64 = 20.0;

/// What a label belongs to. On an edge it stands to the left, since the opposite edge has the other side.
#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Node(usize),
    Tail(usize, usize),
    Middle(usize, usize),
    Head(usize, usize),
}

/// What must have room.
pub(super) struct Needs<'a> {
    pub network: &'a Network,
    /// Half the size of each node.
    pub nodes: Vec<Point>,
    /// Each with half its size. The earlier ones get the better places.
    pub labels: Vec<(Anchor, Point)>,
    /// How far to each side of an edge its lines and arrows reach.
    pub road: f64,
    /// Whether two opposite edges are drawn as two.
    pub is_directed: bool,
    /// The least length of an edge.
    pub spacing: f64,
}

pub(super) struct Placement {
    pub nodes: Vec<Rect>,
    /// Each with the point that it belongs to.
    pub labels: Vec<(Rect, Point)>,
}

/// Whether an edge may pass behind a label or a node. In a dense graph some must.
#[derive(Clone, Copy, PartialEq)]
enum Crossings {
    Forbidden,
    Allowed,
}

/// No node or label overlaps another. There is no answer if that takes an absurd size.
pub(super) fn place(needs: &Needs) -> Option<Placement> {
    let unit = embed(needs.network);
    let neighbors = neighbors(needs.network);
    let sizes = needs.nodes.iter().chain(needs.labels.iter().map(|(_, half)| half));
    // Up to this spacing it is worth keeping the edges clear of the labels.
    let roomy = 200.0 + 8.0 * sizes.map(|half| half.length()).fold(0.0, f64::max);
    let attempts = |crossings, widest: f64| {
        let spacings = std::iter::successors(Some(needs.spacing), |spacing| Some(spacing * GROWTH));
        spacings.take_while(move |spacing| *spacing < widest).map(move |spacing| (crossings, spacing))
    };
    let mut in_order = attempts(Crossings::Forbidden, roomy).chain(attempts(Crossings::Allowed, WIDEST_SPACING));
    in_order.find_map(|(crossings, spacing)| {
        let nodes = unit.iter().zip(&needs.nodes).map(|(&at, &half)| Rect { centre: at * spacing, half });
        let placed = Placement { nodes: nodes.collect(), labels: Vec::new() };
        Attempt { needs, neighbors: &neighbors, crossings, placed }.run()
    })
}

struct Attempt<'a> {
    needs: &'a Needs<'a>,
    neighbors: &'a [Vec<usize>],
    crossings: Crossings,
    placed: Placement,
}

impl Attempt<'_> {
    fn run(mut self) -> Option<Placement> {
        let nodes = &self.placed.nodes;
        for (node, &rect) in nodes.iter().enumerate() {
            let gap = |other: usize| if self.neighbors[node].contains(&other) { ROOM_FOR_ARROW } else { 3.0 * MARGIN };
            let touches = (0..node).any(|other| rect.grown(gap(other)).overlaps(nodes[other]));
            if touches || self.is_crossed(rect, Some(node)) {
                return None;
            }
        }
        for &(anchor, half) in &self.needs.labels {
            let label = self.candidates(anchor, half).into_iter().find(|&(rect, _)| self.is_free(rect))?;
            self.placed.labels.push(label);
        }
        Some(self.placed)
    }

    fn is_free(&self, rect: Rect) -> bool {
        let mut taken = self.placed.nodes.iter().chain(self.placed.labels.iter().map(|(label, _)| label));
        !taken.any(|other| other.overlaps(rect.grown(MARGIN))) && !self.is_crossed(rect.grown(self.needs.road), None)
    }

    /// Whether an edge that may not pass behind the rectangle does so. The edges of the node `own` do not count.
    fn is_crossed(&self, rect: Rect, own: Option<usize>) -> bool {
        let edges = self.neighbors.iter().enumerate().flat_map(|(p, around)| around.iter().map(move |&q| (p, q)));
        let mut foreign = edges.filter(|&(p, q)| p < q && own != Some(p) && own != Some(q));
        let centre = |node: usize| self.placed.nodes[node].centre;
        self.crossings == Crossings::Forbidden && foreign.any(|(p, q)| rect.is_crossed(centre(p), centre(q)))
    }

    /// Places for a label, each with the point that it belongs to. The best comes first.
    fn candidates(&self, anchor: Anchor, half: Point) -> Vec<(Rect, Point)> {
        let near_end = |node: usize, other: usize| {
            let along = self.placed.nodes[other].centre - self.placed.nodes[node].centre;
            let rim = self.placed.nodes[node].reach(along.direction());
            let shares = [4.0, 10.0, 18.0, 30.0, 48.0, 80.0].map(|distance| (rim + distance) / along.length());
            shares.into_iter().filter(|share| *share < 0.45)
        };
        match anchor {
            Anchor::Node(node) => self.around(node, half),
            Anchor::Tail(p, q) => self.beside(p, q, near_end(p, q), half),
            Anchor::Head(p, q) => self.beside(p, q, near_end(q, p).map(|share| 1.0 - share), half),
            Anchor::Middle(p, q) => self.beside(p, q, [0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74].into_iter(), half),
        }
    }

    fn beside(&self, p: usize, q: usize, shares: impl Iterator<Item = f64>, half: Point) -> Vec<(Rect, Point)> {
        let from = self.placed.nodes[p].centre;
        let along = self.placed.nodes[q].centre - from;
        let left = along.direction().left();
        let distance = Rect { centre: from, half }.grown(self.needs.road).reach(left) + 0.5;
        // Beside a slanting edge, it is the label's corner that comes next to the foot.
        let corner = point(half.x * (3.0 * left.x).clamp(-1.0, 1.0), half.y * (3.0 * left.y).clamp(-1.0, 1.0));
        let aside = corner + left * (distance - corner.dot(left));
        let has_opposite = self.needs.is_directed && self.needs.network.outs[q].contains(&p);
        // A lone edge has both sides, and the outer one is less crowded.
        let outer = (from + along * 0.5 - self.middle()).dot(left) + 1e-6;
        let sides = if has_opposite { vec![1.0] } else { vec![outer.signum(), -outer.signum()] };
        let at = |share: f64, side: f64| {
            let foot = from + along * share;
            (Rect { centre: foot + aside * side, half }, foot)
        };
        shares.flat_map(|share| sides.iter().map(move |&side| at(share, side))).collect()
    }

    /// Away from the node's edges, then away from the middle, then below.
    fn around(&self, node: usize, half: Point) -> Vec<(Rect, Point)> {
        let Rect { centre, half: own } = self.placed.nodes[node];
        let outward = (centre - self.middle()).direction();
        let score = |direction: &Point| {
            let edges = self.neighbors[node].iter().map(|&other| self.placed.nodes[other].centre - centre);
            let nearest = edges.map(|edge| edge.direction().dot(*direction)).fold(0.0, f64::max);
            // Straight above or below, a box makes the picture least wide.
            0.3 * direction.dot(outward) + 0.5 * direction.y.abs() + 0.1 * direction.y - nearest
        };
        let mut directions: Vec<_> = (0..ANGLES).map(|i| Point::at_angle(TAU * i as f64 / ANGLES as f64)).collect();
        directions.sort_by(|a, b| score(b).total_cmp(&score(a)));
        let at = |gap: f64, direction: Point| {
            let apart = own + half + point(gap, gap);
            let distance = (apart.x / direction.x.abs()).min(apart.y / direction.y.abs());
            (Rect { centre: centre + direction * distance, half }, centre)
        };
        [4.0, 16.0, 36.0].into_iter().flat_map(|gap| directions.iter().map(move |&towards| at(gap, towards))).collect()
    }

    fn middle(&self) -> Point {
        let nodes = &self.placed.nodes;
        nodes.iter().fold(Point::default(), |sum, node| sum + node.centre) * (1.0 / nodes.len() as f64)
    }
}
