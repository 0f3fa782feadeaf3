//! Families of networks, and what a protocol can tell apart within one graph.

/// A word that may follow `on`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Digraphs,
    Graphs,
    Rings,
    Cycles,
    Paths,
    Chains,
    Trees,
    Complete,
}

impl Family {
    pub const ALL: [Self; 8] = [
        Self::Digraphs,
        Self::Graphs,
        Self::Rings,
        Self::Cycles,
        Self::Paths,
        Self::Chains,
        Self::Trees,
        Self::Complete,
    ];

    pub fn word(self) -> &'static str {
        match self {
            Self::Digraphs => "digraphs",
            Self::Graphs => "graphs",
            Self::Rings => "rings",
            Self::Cycles => "cycles",
            Self::Paths => "paths",
            Self::Chains => "chains",
            Self::Trees => "trees",
            Self::Complete => "complete",
        }
    }

    pub fn is_directed(self) -> bool {
        match self {
            Self::Digraphs | Self::Rings => true,
            Self::Graphs | Self::Cycles | Self::Paths | Self::Chains | Self::Trees | Self::Complete => false,
        }
    }

    /// Whether its networks have a `pred` and a `succ` that the edges leave open.
    pub fn is_reversible(self) -> bool {
        matches!(self, Self::Cycles | Self::Chains)
    }
}

impl std::fmt::Display for Family {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.word())
    }
}

impl std::str::FromStr for Family {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        let words = || Self::ALL.map(Self::word).join(", ");
        let known = Self::ALL.into_iter().find(|family| family.word() == word);
        known.ok_or_else(|| format!("`{word}` is not a family; the families are {}", words()))
    }
}

/// What a protocol declares after `with`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Roles {
    pub root: bool,
    pub ids: bool,
    /// How many identifiers belong to no node.
    pub fakes: usize,
}

/// How much of the numbering of one side of a node can change an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PortOrder {
    Unseen,
    /// Only the cyclic order: rotating the ports renames the values of some variables.
    Cyclic,
    Seen,
}

/// What a protocol and its properties can see of a network beyond its graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Visibility {
    pub ins: PortOrder,
    pub outs: PortOrder,
    /// Whether they use `pred`, `succ`, `bottom` or `top`.
    pub direction: bool,
    pub root: bool,
    pub ids: bool,
}
