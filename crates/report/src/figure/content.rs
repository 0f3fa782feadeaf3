//! What a picture must hold, and how much room each thing needs.

use std::collections::{BTreeMap, BTreeSet};

use stabcheck_network::Network;

use super::place::{Anchor, Needs};
use super::plane::{Point, point};
use super::shape::{Font, LINE, MARK_RADIUS, MARKS, POINTERS};
use crate::names::is_undirected;
use crate::story::{Cast, Field};

/// With more edges, nothing is written on them.
const LABELLED_EDGES: usize = 500;
/// On a screen, a network of up to this many nodes has room to spare.
const SPREAD_OUT: usize = 16;
/// The least length of an edge, with room to spare and without.
const WIDE_SPACING: f64 = 110.0;
const CLOSE_SPACING: f64 = 56.0;
/// The radius of a node that has only its name, and of one with marks or several pointers.
const PLAIN_RADIUS: f64 = 14.0;
const ROOMY_RADIUS: f64 = 19.0;
const LONGEST_NAME: usize = 24;
/// The distance between two lines along one edge.
pub(super) const LANE: f64 = 5.0;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Medium {
    /// With the ports' numbers.
    Screen,
    Paper,
}

/// A line of a box: its text, and the field whose value follows.
pub(super) type BoxLine = (String, Option<usize>);

/// What is to be drawn, before it has a place.
pub(super) struct Content<'a> {
    pub network: &'a Network,
    pub fields: &'a [Field],
    pub names: Vec<String>,
    pub marks: usize,
    pub pointers: Vec<String>,
    node_boxes: Vec<Vec<BoxLine>>,
    pub edge_boxes: BTreeMap<(usize, usize), Vec<BoxLine>>,
    /// The one variable on the edges, if their boxes do not name it.
    pub on_edges: Option<String>,
    pub is_directed: bool,
}

impl<'a> Content<'a> {
    pub fn new(network: &'a Network, cast: &'a Cast, medium: Medium) -> Self {
        let mut pointers: Vec<String> = Vec::new();
        for field in cast.fields.iter().filter(|field| field.is_pointer) {
            if pointers.len() < POINTERS && !pointers.contains(&field.name) {
                pointers.push(field.name.clone());
            }
        }
        let id = |node: usize| network.ids.as_ref().map(|ids| (format!("id {}", ids[node]), None));
        let mut node_boxes: Vec<_> = (0..network.nodes()).map(|node| Vec::from_iter(id(node))).collect();
        let mut edge_boxes = BTreeMap::<_, Vec<BoxLine>>::new();
        for (position, field) in cast.fields.iter().enumerate().filter(|(_, field)| !pointers.contains(&field.name)) {
            let line = (format!("{} = ", field.name), Some(position));
            match field.edge {
                None => node_boxes[field.owner].push(line),
                Some(edge) if is_labelled(network) => edge_boxes.entry(edge).or_default().push(line),
                Some(_) => {}
            }
        }
        // Paper is narrow, so there the legend names a variable that has the edges to itself.
        let mut named = BTreeSet::from_iter(edge_boxes.values().flatten().map(|(text, _)| text.replace(" = ", "")));
        let on_edges = if medium == Medium::Paper && named.len() == 1 { named.pop_first() } else { None };
        if on_edges.is_some() {
            edge_boxes.values_mut().flatten().for_each(|(text, _)| text.clear());
        }
        // Where the two ways of an edge have their own values, each needs its own arrow.
        let is_directed = !is_undirected(network) || edge_boxes.keys().any(|&(p, q)| edge_boxes.contains_key(&(q, p)));
        let marks = cast.marks.len().min(MARKS);
        Self {
            network,
            fields: &cast.fields,
            names: names(network),
            marks,
            pointers,
            node_boxes,
            edge_boxes,
            on_edges,
            is_directed,
        }
    }

    /// Where each port's number goes. A node's only port needs none.
    pub fn ports(&self) -> Vec<(Anchor, usize)> {
        let mut ports = Vec::new();
        for node in (0..self.network.nodes()).filter(|_| is_labelled(self.network)) {
            let outs = &self.network.outs[node];
            let ins = &self.network.ins[node];
            if outs.len() > 1 {
                ports.extend(outs.iter().enumerate().map(|(port, &other)| (Anchor::Tail(node, other), port)));
            }
            if ins.len() > 1 && !is_undirected(self.network) {
                ports.extend(ins.iter().enumerate().map(|(port, &other)| (Anchor::Head(other, node), port)));
            }
        }
        ports
    }

    /// The boxes of values, in the order in which they are placed.
    pub fn boxes(&self) -> impl Iterator<Item = (Anchor, &Vec<BoxLine>)> {
        let on_edges = self.edge_boxes.iter().map(|(&(p, q), lines)| (Anchor::Middle(p, q), lines));
        let at_nodes = self.node_boxes.iter().enumerate().map(|(node, lines)| (Anchor::Node(node), lines));
        on_edges.chain(at_nodes.filter(|(_, lines)| !lines.is_empty()))
    }

    pub fn needs(&self, ports: &[(Anchor, usize)], medium: Medium) -> Needs<'a> {
        let port = |&(anchor, port): &(Anchor, usize)| (anchor, point(Font::Port.width(&port.to_string()) / 2.0, 6.0));
        let of_line = |(text, field): &BoxLine| {
            Font::Value.width(text) + field.map_or(0.0, |field| Font::Value.width(&self.fields[field].widest))
        };
        let of_box = |(anchor, lines): (Anchor, &Vec<BoxLine>)| {
            let width = lines.iter().map(of_line).fold(0.0, f64::max);
            (anchor, point(width / 2.0 + 4.0, LINE * lines.len() as f64 / 2.0 + 1.5))
        };
        let widest_lane = self.pointers.len().checked_sub(1).map_or(0.0, |lane| self.pointer_offset(lane) + 1.5);
        Needs {
            network: self.network,
            nodes: (0..self.names.len()).map(|node| self.node_size(node) + point(1.0, 1.0) * self.halo(node)).collect(),
            labels: ports.iter().map(port).chain(self.boxes().map(of_box)).collect(),
            road: 4.0 + widest_lane.max(if self.is_directed { LANE } else { 0.0 }),
            is_directed: self.is_directed,
            spacing: if medium == Medium::Screen && self.names.len() <= SPREAD_OUT {
                WIDE_SPACING
            } else {
                CLOSE_SPACING
            },
        }
    }

    fn radius(&self) -> f64 {
        if self.marks == 0 && self.pointers.len() <= 1 { PLAIN_RADIUS } else { ROOMY_RADIUS }
    }

    /// Half the node's width and height. A long name, or many marks, stretch the circle.
    pub fn node_size(&self, node: usize) -> Point {
        let marks = if self.marks > 1 { MARK_RADIUS * self.marks as f64 + 10.0 } else { 0.0 };
        let name = Font::Name.width(&self.names[node]) / 2.0 + if self.marks > 0 { 8.0 } else { 5.0 };
        point(name.max(marks).max(self.radius()), self.radius())
    }

    /// The room round a node for its thick outline, and for the root's second one.
    fn halo(&self, node: usize) -> f64 {
        if self.network.root == Some(node) { 4.0 } else { 1.2 }
    }

    /// The first pointer lies on an undirected edge, and the others beside it.
    pub fn pointer_offset(&self, lane: usize) -> f64 {
        LANE * lane as f64 + if self.is_directed { 2.0 * LANE } else { 0.0 }
    }
}

fn is_labelled(network: &Network) -> bool {
    network.outs.iter().map(Vec::len).sum::<usize>() <= LABELLED_EDGES
}

/// A very long name loses its middle, unless two names would then read the same.
fn names(network: &Network) -> Vec<String> {
    let whole: Vec<_> = (0..network.nodes()).map(|node| network.name(node)).collect();
    let shortened = |name: &String| {
        let mut letters: Vec<_> = name.chars().collect();
        if letters.len() > LONGEST_NAME {
            letters.splice(LONGEST_NAME / 2 - 1..letters.len() - LONGEST_NAME / 2, ['…']);
        }
        String::from_iter(letters)
    };
    let short: Vec<_> = whole.iter().map(shortened).collect();
    if BTreeSet::from_iter(&short).len() == short.len() { short } else { whole }
}
