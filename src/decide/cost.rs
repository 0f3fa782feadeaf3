//! What a search would cost, and how much work that leaves for a proof.
//!
//! Costs are rough estimates in nanoseconds. They are counted and never timed, so that a slow machine
//! makes the same choices as a fast one.

use std::sync::Mutex;

use stabcheck_ground::{Form, Ground};
use stabcheck_lang::Scheduler;
use stabcheck_proof::Effort;
use stabcheck_search::Plan;
use stabcheck_verdict::Budget;

use crate::resources::lock;

/// A search that costs less than this is over before any proof.
const TINY_SEARCH: u64 = 1_000_000;
/// Below this, a proof is worth trying only where it is known to work.
const QUICK_SEARCH: u64 = 30_000_000;
/// For a person, no longer search than this is run only to count, or for a shortest counterexample.
pub const LONG_SEARCH: u64 = 1_000_000_000;
/// A proof that gets stuck may waste one part in so many of the search's cost.
const PROVING_SHARE: u64 = 32;
/// One part in so many of that again may go into looking for a counterexample of several steps.
const HUNTING_SHARE: u64 = 16;
/// A state in the hash store costs as much as so many that are bits.
const STORED_STATE: f64 = 30.0;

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
        // The sets of nodes that may move together grow with the network. Decision diagrams may be far
        // quicker than this, but nobody knows that beforehand.
        Scheduler::Distributed | Scheduler::LocallyCentral => 10.0 * 1.45f64.powi(nodes as i32),
    };
    for_a_choice * choices.max(1.0).sqrt()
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
        // The reductions merge those as they do the others. Each takes a word in the hash store, unless
        // a bit for every state is cheaper.
        Some(starts) => {
            let count = stabcheck_proof::count(ground, starts.holds, TINY_SEARCH, budget);
            let starts = count.map_or(0.0, |count| count.to_f64().value()) * (all / configurations(ground));
            (all.min(STORED_STATE * starts), (all / 8.0).min(8.0 * starts))
        }
    };
    (bytes <= budget.memory as f64).then_some((states * cost_of_a_state) as u64)
}

fn effort(work: u64) -> Effort {
    Effort { proving: work, hunting: Effort::FULL.hunting.min(work / HUNTING_SHARE) }
}

/// For a proof of one instance by itself; `None` if none is worth trying.
pub fn effort_alone(cost: u64) -> Option<Effort> {
    (cost >= QUICK_SEARCH).then(|| effort(cost / PROVING_SHARE))
}

/// An account of the work that a sweep may spend on proofs. Each instance pays in a share of its
/// search's cost, and all of it if a proof spares that search. A proof that fails is charged in full.
///
/// So proofs take over where they work, and waste little where they do not. The balance depends on
/// the order in which threads finish, and decides only which way is tried first, never a verdict.
#[derive(Default)]
pub struct Experience(Mutex<Account>);

#[derive(Default)]
struct Account {
    balance: u64,
    /// Since the last success.
    failures: u32,
    has_succeeded: bool,
    /// Whether a search can cost much less than its [`unreduced_cost`].
    needs_plans: bool,
}

impl Experience {
    /// Whether the last proof worked, on a model that no reduction has helped.
    pub fn can_skip_plan(&self) -> bool {
        let account = lock(&self.0);
        account.has_succeeded && account.failures == 0 && !account.needs_plans
    }

    pub fn note_plan(&self, plan: &Plan<'_>) {
        let is_reduced = 2.0 * plan.states() as f64 <= configurations(plan.ground());
        lock(&self.0).needs_plans |= is_reduced || plan.ground().starts.is_some();
    }

    /// For an instance whose search has this cost. Each failure doubles what is saved up for the next try.
    pub fn effort(&self, cost: u64) -> Option<Effort> {
        let mut account = lock(&self.0);
        account.balance = account.balance.saturating_add(cost / PROVING_SHARE);
        let is_due = cost >= TINY_SEARCH && account.balance >= (2 * TINY_SEARCH) << account.failures.min(16);
        // The estimate is mostly too low, so a proof that takes twice as much may still be the cheaper way.
        is_due.then(|| effort(account.balance.min(cost.saturating_mul(2))))
    }

    pub fn record_success(&self, cost: u64) {
        let mut account = lock(&self.0);
        let balance = account.balance.saturating_add(cost);
        *account = Account { balance, failures: 0, has_succeeded: true, ..*account };
    }

    pub fn record_failure(&self, effort: Effort) {
        let mut account = lock(&self.0);
        account.balance = account.balance.saturating_sub(effort.proving);
        account.failures += 1;
    }
}
