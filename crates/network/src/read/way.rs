//! The direction of an edge, and the ways in which a file without arrows may show it.

use std::fmt;

use crate::Family;

/// The direction of an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    OneWay,
    TwoWay,
}

impl Way {
    /// The direction of a pair that states none.
    pub(crate) fn usual_in(family: Family) -> Self {
        if family.is_directed() { Self::OneWay } else { Self::TwoWay }
    }

    /// The direction that a comment or a cell opens with. `sym` and `asym` are KONECT's words.
    pub(crate) fn of_text(text: &str) -> Option<Self> {
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let mut words = words.map(str::to_lowercase);
        let way = match words.next()?.as_str() {
            "directed" | "asym" => Self::OneWay,
            "undirected" | "sym" => Self::TwoWay,
            _ => return None,
        };
        let is_denied = words.next().is_some_and(|word| ["false", "no", "0"].contains(&word.as_str()));
        (!is_denied).then_some(way)
    }

    /// The direction of each mention in adjacency lists, given for each whether the other end returns it.
    ///
    /// Where some edge is listed from both ends, each mention is one arc. Where none is, the lists may be those of an
    /// undirected graph that has each edge once, as networkx writes them.
    pub(crate) fn of_mentions(are_mutual: impl Iterator<Item = bool>, stated: Option<Self>) -> Option<Self> {
        let are_mutual = Vec::from_iter(are_mutual);
        match (are_mutual.contains(&true), are_mutual.contains(&false)) {
            (false, _) => stated,
            (true, false) => Some(Self::OneWay),
            (true, true) => stated.or(Some(Self::OneWay)),
        }
    }

    /// The one-way edges that an edge from `p` to `q` stands for.
    pub(crate) fn arcs(self, p: usize, q: usize) -> impl Iterator<Item = (usize, usize)> {
        [(p, q)].into_iter().chain((self == Self::TwoWay).then_some((q, p)))
    }

    /// What stands between the ends in an edge list.
    pub(crate) fn sign(self) -> char {
        match self {
            Self::OneWay => '>',
            Self::TwoWay => '-',
        }
    }
}

/// The sentence for a report, where the direction was assumed.
impl fmt::Display for Way {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let way = if *self == Self::OneWay { "one-way" } else { "two-way" };
        write!(f, "the graph does not state its direction, so each pair is read as a {way} edge")
    }
}
