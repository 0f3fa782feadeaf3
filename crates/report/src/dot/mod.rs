//! Drawings for Graphviz: a network, a trace, and an instance's whole state graph.

mod labels;
mod network;
mod states;
mod trace;

pub use network::network_dot;
pub use states::{NoStateGraph, states_dot};
pub(crate) use trace::trace;
