//! Who may move, and which runs count.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scheduler {
    Central,
    #[default]
    Distributed,
    LocallyCentral,
    Synchronous,
}

impl Scheduler {
    pub const ALL: [Self; 4] = [Self::Central, Self::Distributed, Self::LocallyCentral, Self::Synchronous];

    /// Whether more than one node may move in a step.
    pub fn moves_several(self) -> bool {
        match self {
            Self::Central => false,
            Self::Distributed | Self::LocallyCentral | Self::Synchronous => true,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fairness {
    #[default]
    Unfair,
    Weak,
    Strong,
    Bounded(u32),
    Random,
}

impl Fairness {
    /// The K of `bounded:K`.
    pub fn bound(self) -> Option<u32> {
        match self {
            Self::Bounded(k) => Some(k),
            Self::Unfair | Self::Weak | Self::Strong | Self::Random => None,
        }
    }

    /// Whether the scheduler draws its choices, so that the instance is a Markov chain.
    pub fn is_random(self) -> bool {
        match self {
            Self::Random => true,
            Self::Unfair | Self::Weak | Self::Strong | Self::Bounded(_) => false,
        }
    }

    /// Whether it rules out the infinite runs that starve a node or a fair rule, and no finite one.
    pub fn forbids_starvation(self) -> bool {
        match self {
            Self::Weak | Self::Strong => true,
            Self::Unfair | Self::Bounded(_) | Self::Random => false,
        }
    }
}

impl fmt::Display for Scheduler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Central => "central",
            Self::Distributed => "distributed",
            Self::LocallyCentral => "locally-central",
            Self::Synchronous => "synchronous",
        })
    }
}

impl fmt::Display for Fairness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unfair => f.write_str("unfair"),
            Self::Weak => f.write_str("weak"),
            Self::Strong => f.write_str("strong"),
            Self::Bounded(k) => write!(f, "bounded:{k}"),
            Self::Random => f.write_str("random"),
        }
    }
}

impl FromStr for Scheduler {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::ALL.into_iter().find(|scheduler| scheduler.to_string() == text).ok_or_else(|| {
            format!("`{text}` is not a scheduler: use central, distributed, locally-central or synchronous")
        })
    }
}

impl FromStr for Fairness {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Some(bound) = text.strip_prefix("bounded:") {
            return match bound.parse() {
                Ok(k) if k >= 1 => Ok(Self::Bounded(k)),
                _ => Err(format!("in `{text}`, the bound must be a whole number from 1 to {}", u32::MAX)),
            };
        }
        [Self::Unfair, Self::Weak, Self::Strong, Self::Random]
            .into_iter()
            .find(|fairness| fairness.to_string() == text)
            .ok_or_else(|| format!("`{text}` is not a fairness: use unfair, weak, strong, bounded:K or random"))
    }
}
