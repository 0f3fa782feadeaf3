//! What a search would cost, and how much work that leaves for a proof.
//!
//! Costs are low estimates in nanoseconds. They are counted and never timed, so that a slow machine
//! makes the same choices as a fast one.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use stabcheck_engine::Plan;
use stabcheck_ground::{Form, Ground};
use stabcheck_lang::Scheduler;
use stabcheck_proof::Effort;
use stabcheck_verdict::Budget;

/// A search that costs less than this is over before any proof.
const TINY_SEARCH: u64 = 1_000_000;
/// Below this, a proof is worth trying only where it is known to work.
const QUICK_SEARCH: u64 = 10_000_000;
/// From this on, a proof is worth trying however often it has failed.
pub const LONG_SEARCH: u64 = 1_000_000_000;
/// A proof that gets stuck may waste one part in so many of the search's cost.
const PROVING_SHARE: u64 = 6;
/// The same, for looking for a counterexample of several steps.
const HUNTING_SHARE: u64 = 200;

fn cost_of_a_state(ground: &Ground, scheduler: Scheduler) -> f64 {
    let mut cases = ground.properties.iter().flat_map(|property| &property.cases);
    if ground.starts.is_none() && cases.all(|case| matches!(case.form, Form::Always(_))) {
        return 1.0;
    }
    let nodes = ground.nodes.len();
    let choices = ground.nodes.iter().map(|node| node.choices.len()).sum::<usize>() as f64 / nodes as f64;
    let for_a_choice = match scheduler {
        Scheduler::Central => 15.0,
        Scheduler::Synchronous => 60.0,
        // The sets of nodes that may move together grow with the network.
        Scheduler::Distributed | Scheduler::LocallyCentral => 10.0 * 1.6f64.powi(nodes as i32),
    };
    for_a_choice * choices.max(1.0)
}

fn configurations(ground: &Ground) -> f64 {
    ground.terms.sizes().iter().map(|&size| size as f64).product()
}

/// Of a search that no reduction helps. It needs no plan, which on a large instance can cost more than a proof.
pub fn unreduced_cost(ground: &Ground, scheduler: Scheduler) -> u64 {
    (configurations(ground) * cost_of_a_state(ground, scheduler)) as u64
}

/// `None` if the search cannot fit in memory.
pub fn search_cost(plan: &Plan<'_>, scheduler: Scheduler, budget: &Budget) -> Option<u64> {
    let ground = plan.ground();
    let cost_of_a_state = cost_of_a_state(ground, scheduler);
    let all = plan.states() as f64;
    let (states, bytes) = match ground.starts {
        None => (all, all / 8.0),
        Some(_) if all * cost_of_a_state < QUICK_SEARCH as f64 => (0.0, 0.0),
        // Nobody knows beforehand how many states are reachable, but the starts are among them.
        // The reductions merge those as they do the others, and each takes a word in the hash store.
        Some(starts) => {
            let count = stabcheck_proof::count(ground, starts.holds, TINY_SEARCH, budget);
            let starts = count.map_or(0.0, |count| count.to_f64().value()) * (all / configurations(ground));
            (starts, 8.0 * starts)
        }
    };
    (bytes <= budget.memory as f64).then_some((states * cost_of_a_state) as u64)
}

/// For a proof that may well get stuck; `None` if none is worth trying.
pub fn cautious_effort(cost: u64) -> Option<Effort> {
    let hunting = Effort::FULL.hunting.min(cost / HUNTING_SHARE);
    (cost >= QUICK_SEARCH).then_some(Effort { proving: cost / PROVING_SHARE, hunting })
}

/// For a proof that is likely to work. Since the cost is a low estimate, it may take twice that.
pub fn confident_effort(cost: u64) -> Option<Effort> {
    let hunting = Effort::FULL.hunting.min(cost / PROVING_SHARE);
    (cost >= TINY_SEARCH).then_some(Effort { proving: cost.saturating_mul(2), hunting })
}

/// How proofs have fared on a sweep's instances so far, which predicts the next one well. It depends
/// on the order in which threads finish, and so decides only which way is tried first, never a verdict.
#[derive(Debug, Default)]
pub struct Experience {
    /// The instances that were worth a proof since the last one that a proof decided.
    since_success: AtomicU64,
    has_succeeded: AtomicBool,
    needs_plans: AtomicBool,
}

impl Experience {
    /// Whether the last proof worked, on a model whose searches cost their [`unreduced_cost`].
    pub fn can_skip_plan(&self) -> bool {
        self.has_succeeded.load(Relaxed) && self.since_success.load(Relaxed) == 0 && !self.needs_plans.load(Relaxed)
    }

    /// While proofs fail they are tried ever more seldom: on the first, second, fourth and eighth instance, and so on.
    pub fn effort(&self, plan: &Plan<'_>, cost: u64) -> Option<Effort> {
        let confident = confident_effort(cost)?;
        let ground = plan.ground();
        let is_reduced = 2.0 * plan.states() as f64 <= configurations(ground);
        self.needs_plans.fetch_or(is_reduced || ground.starts.is_some(), Relaxed);
        match self.since_success.fetch_add(1, Relaxed) + 1 {
            1 if self.has_succeeded.load(Relaxed) => Some(confident),
            _ if cost >= LONG_SEARCH => cautious_effort(cost),
            instance => instance.is_power_of_two().then_some(confident),
        }
    }

    pub fn record_success(&self) {
        self.has_succeeded.store(true, Relaxed);
        self.since_success.store(0, Relaxed);
    }

    pub fn record_failure(&self) {
        self.since_success.fetch_max(1, Relaxed);
    }
}
