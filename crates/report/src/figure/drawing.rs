//! The parts of a network's picture, and when each of them shows.

use serde::Serialize;
use stabcheck_network::Network;

use super::content::Content;
use super::paint::paint;
use super::place::place;
use super::plane::Rect;
use super::shape::Shape;
use crate::story::{Cast, Frame};

/// A larger network is not drawn.
const NODES: usize = 150;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Medium {
    /// With the ports' numbers.
    Screen,
    Paper,
}

/// A field is a position in [`Cast::fields`]. `web/drawing.js` decides these as [`When::holds`] does.
#[derive(Clone, Copy, Serialize)]
#[serde(tag = "is", rename_all = "lowercase")]
pub(crate) enum When {
    Always,
    Enabled {
        node: usize,
    },
    Moved {
        node: usize,
    },
    Held {
        mark: usize,
        node: usize,
    },
    Changed {
        field: usize,
    },
    Pointing {
        field: usize,
        node: usize,
    },
    /// The step made it point to the node, or took it from there to none.
    Turned {
        field: usize,
        node: usize,
    },
}

impl When {
    pub fn holds(self, frame: &Frame, before: &Frame, movers: &[usize]) -> bool {
        let has_changed = |field: usize| frame.values[field] != before.values[field];
        match self {
            Self::Always => true,
            Self::Enabled { node } => frame.enabled.contains(&node),
            Self::Moved { node } => movers.contains(&node),
            Self::Held { mark, node } => frame.holders[mark].contains(&node),
            Self::Changed { field } => has_changed(field),
            Self::Pointing { field, node } => frame.targets.get(&field) == Some(&node),
            Self::Turned { field, node } => {
                frame.targets.get(&field).or(before.targets.get(&field)) == Some(&node) && has_changed(field)
            }
        }
    }
}

pub(crate) struct Part {
    pub when: When,
    pub shape: Shape,
    /// The field whose value ends this text.
    pub field: Option<usize>,
}

pub(crate) struct Drawing {
    /// From the back to the front.
    pub parts: Vec<Part>,
    pub bounds: Rect,
    pub nodes: Vec<Rect>,
    /// The names of the marks and of the pointers that it draws.
    pub marks: Vec<String>,
    pub(super) pointers: Vec<String>,
    /// The one variable on the edges, if their boxes do not name it.
    pub(super) on_edges: Option<String>,
}

impl Drawing {
    /// Nothing, if the network is too large.
    pub fn new(network: &Network, cast: &Cast, medium: Medium) -> Option<Self> {
        if !(1..=NODES).contains(&network.nodes()) {
            return None;
        }
        let content = Content::new(network, cast, medium);
        let ports = if medium == Medium::Screen { content.ports() } else { Vec::new() };
        // The ports are the first to give way.
        let (placement, ports) = match place(&content.needs(&ports, medium)) {
            Some(placement) => (placement, ports),
            None => (place(&content.needs(&[], medium))?, Vec::new()),
        };
        let has_loops = cast.fields.iter().any(|field| field.targets.contains(&field.owner));
        let nodes = placement.nodes.iter().map(|node| node.grown(if has_loops { 6.0 } else { 0.0 }));
        let all = nodes.chain(placement.labels.iter().map(|(label, _)| *label));
        Some(Self {
            parts: paint(&content, &placement, &ports),
            bounds: all.reduce(Rect::union)?.grown(3.0),
            marks: cast.marks[..content.marks].to_vec(),
            pointers: content.pointers,
            on_edges: content.on_edges,
            nodes: placement.nodes,
        })
    }
}
