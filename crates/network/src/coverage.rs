//! The parts that make an instance of a graph, which of them to vary, and the reasons to skip an instance.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Family, Roles, Visibility};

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

impl Part {
    pub const ALL: [Self; 4] = [Self::Identifiers, Self::Root, Self::Ports, Self::Direction];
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
