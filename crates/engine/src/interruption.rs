//! Why work on one reduced system ended early.

use stabcheck_verdict::{Budget, Halt, Stopped};

pub enum Interruption {
    /// The model fails in the state with these digits.
    ModelError(Vec<u64>),
    NoStart,
    Stopped(Stopped),
    /// A quantity's interval was too wide to decide a comparison.
    Imprecise,
}

impl From<Stopped> for Interruption {
    fn from(stopped: Stopped) -> Self {
        Self::Stopped(stopped)
    }
}

/// Restates a lack of memory in terms of the whole budget, of which the part that ran out was what was left.
pub fn of_whole(halt: Halt, whole: &Budget) -> Halt {
    match halt {
        Halt::Stopped(Stopped::Memory { needed, allowed }) => {
            Stopped::Memory { needed: needed.saturating_add((whole.memory - allowed).into()), allowed: whole.memory }
                .into()
        }
        other => other,
    }
}
