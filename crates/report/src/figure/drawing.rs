//! A network's picture, laid out once for a whole trace.

use stabcheck_network::Network;

use super::content::{Content, Medium};
use super::element::Element;
use super::paint::paint;
use super::place::place;
use super::plane::Rect;
use crate::story::Cast;

/// A larger network is not drawn.
const NODES: usize = 150;

pub(crate) struct Drawing {
    /// From the back to the front.
    pub parts: Vec<Element>,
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
