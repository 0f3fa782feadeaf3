//! Why work on one reduced system ended early.

use stabcheck_verdict::{Budget, NoAnswer, ResourceLimit};

pub enum Interruption {
    /// The model fails in the state with these digits.
    ModelError(Vec<u64>),
    NoStart,
    ResourceLimit(ResourceLimit),
    /// A quantity's interval was too wide to decide a comparison.
    Imprecise,
}

impl From<ResourceLimit> for Interruption {
    fn from(stopped: ResourceLimit) -> Self {
        Self::ResourceLimit(stopped)
    }
}

/// Restates a lack of memory in terms of the whole budget, of which the part that ran out was what was left.
pub fn of_whole(no_answer: NoAnswer, whole: &Budget) -> NoAnswer {
    match no_answer {
        NoAnswer::ResourceLimit(ResourceLimit::Memory { needed, allowed }) => ResourceLimit::Memory {
            needed: needed.saturating_add((whole.memory - allowed).into()),
            allowed: whole.memory,
        }
        .into(),
        other => other,
    }
}
