//! Why work inside one view ended early.

use stabcheck_verdict::{Budget, Stopped};

pub enum Halted {
    /// The model fails in the state with these digits.
    Fails(Vec<u64>),
    NoStart,
    Stopped(Stopped),
    /// A quantity's interval was too wide to decide a comparison.
    Unsettled,
}

impl From<Stopped> for Halted {
    fn from(stopped: Stopped) -> Self {
        Self::Stopped(stopped)
    }
}

/// Restates a lack of memory in terms of the whole budget.
pub fn of_whole(stopped: Stopped, whole: &Budget) -> Stopped {
    match stopped {
        Stopped::Memory { needed, allowed } => {
            Stopped::Memory { needed: needed.saturating_add((whole.memory - allowed).into()), allowed: whole.memory }
        }
        other => other,
    }
}
