//! Every number that chooses between methods, with its reason.
//!
//! Work is counted in operations that take about a nanosecond each. It is never timed, so that a slow
//! machine makes the same choices as a fast one.

use stabcheck_lang::Scheduler;
use stabcheck_lang::model::Role;

const MILLISECOND: u64 = 1_000_000;
const SECOND: u64 = 1_000 * MILLISECOND;

/// As an effort, no limit. As a cost, that of a search which would not fit in memory.
pub const UNLIMITED: u64 = u64::MAX;

/// A search that costs less than this is over before any proof has been set up.
pub const TINY_SEARCH: u64 = MILLISECOND;
/// Below this, a proof is worth trying only where a sweep has seen it work.
pub const QUICK_SEARCH: u64 = 30 * MILLISECOND;
/// No longer search is run just for a count, a shorter counterexample or a note, since a person is waiting.
pub const LONG_SEARCH: u64 = SECOND;

/// Under `init`, nobody knows how much is reachable. Often it is little, so the search first gets this much.
pub const FIRST_LOOK: u64 = 25 * MILLISECOND;
/// Such a search goes in stages, so that the proofs get their turns between them.
pub const STAGES: [Stage; 4] = [
    Stage { presumed_cost: FIRST_LOOK, effort: FIRST_LOOK },
    Stage { presumed_cost: PROVING_SHARE * 200 * MILLISECOND, effort: 2 * SECOND },
    Stage { presumed_cost: PROVING_SHARE * 2 * SECOND, effort: 10 * SECOND },
    Stage { presumed_cost: PROVING_SHARE * 8 * SECOND, effort: UNLIMITED },
];

/// Until the search has had a stage, it is presumed to cost at most so many times what its starts alone do.
pub const UNSEEN_GROWTH: u64 = 8;

pub struct Stage {
    /// The proofs get their share of this before the stage begins.
    pub presumed_cost: u64,
    pub effort: u64,
}

/// A proof that gets stuck may waste one part in so many of the search's cost.
pub const PROVING_SHARE: u64 = 32;
/// Where a method seldom works, it gets so many times less again, until the search has failed.
pub const LONG_SHOT_FACTOR: u64 = 8;
/// A proof's first try gets no more than this, so that one which would never end leaves the others their turn.
pub const FIRST_TRY: u64 = 20 * SECOND;
/// A proof starts afresh each time, so it is tried again only with so many times the effort.
pub const RETRY_FACTOR: u64 = 2;
/// One part in so many of a proof's effort may go into looking for a counterexample of several steps.
pub const HUNTING_SHARE: u64 = 16;
/// For a proof of what only a note depends on.
pub const GLANCE: u64 = 200 * MILLISECOND;
/// For counting the configurations of a predicate from its decision diagram.
pub const COUNTING: u64 = 100 * MILLISECOND;

/// The search counts no work, so its effort is limited through its memory. It fills a byte in about this much.
pub const COST_OF_A_BYTE: u64 = 10;
/// A state in the hash store costs as much as so many that are bits.
pub const STORED_STATE: f64 = 30.0;
/// A random run that makes so many steps for each node is taken for one that never ends.
pub const STEPS_TO_FALL_SILENT: u64 = 100;

/// A search takes about so many times longer for a time than for a verdict.
pub const COST_OF_MEASURING: u64 = 8;
/// Only a search gives the mean and the histogram, so one instance is first bounded only if that would cost more.
pub const LONG_MEASUREMENT: u64 = 60 * SECOND;
/// The same for one of many instances, of which only the worst time is shown.
pub const LONG_MEASUREMENT_OF_MANY: u64 = 200 * MILLISECOND;
/// The bounds on rounds mostly meet, so they get one part in only so many of the search's cost.
pub const BOUNDING_SHARE: u64 = 4;
/// No search of one configuration costs more than this, so below it an instance needs no estimate.
pub const DEAREST_STATE: u64 = 10_000;

/// The most that a search may cost for the sake of one property.
pub fn search_worth(role: Role) -> u64 {
    match role {
        Role::Claim | Role::Probe => UNLIMITED,
        Role::Assumption => 60 * SECOND,
        Role::Remark => LONG_SEARCH,
    }
}

/// The most that a proof may spend on one property. It is less, since a proof may come to nothing.
pub fn proof_worth(role: Role) -> u64 {
    match role {
        Role::Claim | Role::Probe => UNLIMITED,
        Role::Assumption => FIRST_TRY,
        Role::Remark => GLANCE,
    }
}

/// What a search spends on one state, where a node has so many choices on average. It is fitted to the benchmarks.
pub fn cost_of_a_state(scheduler: Scheduler, nodes: usize, choices: f64) -> f64 {
    let for_a_choice = match scheduler {
        Scheduler::Central => 15.0,
        Scheduler::Synchronous => 60.0,
        // The sets of nodes that may move together grow with the network. Decision diagrams may be far
        // quicker than this, but nobody knows that beforehand.
        Scheduler::Distributed | Scheduler::LocallyCentral => 10.0 * 1.45f64.powi(nodes as i32),
    };
    for_a_choice * choices.max(1.0).sqrt()
}

/// What a search is taken to cost when a proof is weighed against it.
#[derive(Clone, Copy)]
pub struct Rival {
    pub cost: u64,
    /// Whether that is only a [`Stage`]'s guess.
    pub is_presumed: bool,
}

/// No proof is tried beside a search that costs less than this.
pub fn least_rival(is_in_sweep: bool) -> u64 {
    if is_in_sweep { TINY_SEARCH } else { QUICK_SEARCH }
}
