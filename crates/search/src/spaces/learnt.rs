//! What a space of diagrams hands on to the space that takes over from it.

use hashbrown::HashMap;
use stabcheck_ground::Term;

use crate::diagram::Snapshot;

#[derive(Default)]
pub struct Learnt {
    /// How many states are known to be reachable.
    pub least_states: u128,
    pub starts: Option<Snapshot>,
    /// All that the starts lead to. The model fails in none of that.
    pub reachable: Option<Snapshot>,
    /// The states where some terms hold. If `reachable` is known, only those among it.
    pub predicates: HashMap<Term, Snapshot>,
    /// By their target.
    pub ends: HashMap<Term, Ends<Snapshot>>,
}

/// Where the runs that miss a target end up.
pub enum Ends<States> {
    /// See `liveness::prob0e`. It may lack the end components that the task's fairness rules out.
    Exactly(States),
    /// A set that has every end component outside the target.
    Within(States),
}

impl<States> Ends<States> {
    pub fn states(&self) -> &States {
        let (Self::Exactly(states) | Self::Within(states)) = self;
        states
    }

    pub fn map<Other>(&self, convert: impl FnOnce(&States) -> Other) -> Ends<Other> {
        match self {
            Self::Exactly(states) => Ends::Exactly(convert(states)),
            Self::Within(states) => Ends::Within(convert(states)),
        }
    }
}
