//! A witness in a reduced system.

use hashbrown::HashMap;
use stabcheck_verdict::{ResourceLimit, SearchLimit};

use crate::base::interruption::Interruption;
use crate::explicit::Store;
use crate::mdp::Mdp;
use crate::spaces::Context;

/// The most states of a trap that is written out.
pub const MAX_TRAP: usize = 200_000;

/// The nodes that move in a step, ascending, each with the number of its choice.
pub type Choices = Vec<(usize, usize)>;

/// A run in a reduced system.
pub struct Walk {
    pub start: Vec<u64>,
    pub hops: Vec<Hop>,
}

impl Walk {
    /// From a state of a stored process, along some of its steps, each with its outcome.
    pub fn along(context: &Context<'_>, mdp: &Mdp, store: &Store, start: usize, path: &[(usize, usize)]) -> Self {
        let hops = path.iter().map(|&(step, to)| Hop::new(context, mdp.action_of_step[step], store.state(to)));
        Self { start: store.state(start)[..context.codec.words].to_vec(), hops: hops.collect() }
    }
}

pub struct Hop {
    pub choices: Choices,
    /// Without counters, which follow from the rest.
    pub to: Vec<u64>,
}

impl Hop {
    pub fn new(context: &Context<'_>, action: u32, to: &[u64]) -> Self {
        Self { choices: context.generator().actions().choices(action), to: to[..context.codec.words].to_vec() }
    }
}

pub struct Witness {
    pub walk: Walk,
    /// For `leads to`, the number of hops after which the premise holds.
    pub premise: usize,
    pub end: WalkEnd,
}

pub enum WalkEnd {
    Configuration,
    Step,
    Deadlock,
    /// What the scheduler does in each state of the trap, counters included.
    Livelock(HashMap<Vec<u64>, Vec<Choices>>),
}

pub fn too_large() -> Interruption {
    ResourceLimit::from(SearchLimit::Counterexample { most: MAX_TRAP }).into()
}
