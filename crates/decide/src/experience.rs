//! How proofs have fared so far in a sweep, so that they take over where they work and waste little elsewhere.
//!
//! Each method has an account for each set of properties that it is given. An instance pays in a share of its
//! search's cost, and all of it if the method spares that search. A try that fails is charged in full. The
//! balance depends on the order in which threads finish, and decides only what is tried first, never a verdict.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::lock;
use crate::policy::{FIRST_LOOK, PROVING_SHARE, Rival, TINY_SEARCH};

/// After so many failures in a row, the savings that the next try needs stop doubling.
const MOST_DOUBLINGS: u32 = 16;

#[derive(Default)]
pub struct Experience {
    accounts: Mutex<HashMap<Venture, Account>>,
    last_proof_worked: AtomicBool,
    /// Whether some search could cost much less than the size of its instance suggests.
    needs_plans: AtomicBool,
}

/// A method, by its position in the list, with the names of the properties that it is given.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Venture {
    pub method: usize,
    pub properties: Vec<String>,
}

#[derive(Default)]
struct Account {
    balance: u64,
    /// Since the last success.
    failures: u32,
}

impl Experience {
    /// Whether a proof is likely to work, on a model that no reduction has helped.
    pub fn can_skip_plan(&self) -> bool {
        self.last_proof_worked.load(Relaxed) && !self.needs_plans.load(Relaxed)
    }

    pub fn note_useful_plan(&self) {
        self.needs_plans.store(true, Relaxed);
    }

    /// Pays in for one instance, and gives the effort that the savings allow, if a try is due.
    pub fn stake(&self, venture: Venture, rival: Rival) -> Option<u64> {
        let mut accounts = lock(&self.accounts);
        let account = accounts.entry(venture).or_default();
        // A presumed cost may be far too high, so it pays for no second failure.
        let paid_for = if rival.is_presumed && account.failures > 0 { FIRST_LOOK } else { rival.cost };
        account.balance = account.balance.saturating_add(paid_for / PROVING_SHARE);
        let savings_needed = (2 * TINY_SEARCH) << account.failures.min(MOST_DOUBLINGS);
        let is_due = rival.cost >= TINY_SEARCH && account.balance >= savings_needed;
        // The estimate is mostly too low, so a proof that takes twice as much may still be the cheaper way.
        let most = if rival.is_presumed { rival.cost / PROVING_SHARE } else { rival.cost.saturating_mul(2) };
        is_due.then_some(account.balance.min(most))
    }

    pub fn record_success(&self, venture: Venture, spared: u64) {
        let mut accounts = lock(&self.accounts);
        let account = accounts.entry(venture).or_default();
        account.balance = account.balance.saturating_add(spared);
        account.failures = 0;
        self.last_proof_worked.store(true, Relaxed);
    }

    pub fn record_failure(&self, venture: Venture, effort: u64) {
        let mut accounts = lock(&self.accounts);
        let account = accounts.entry(venture).or_default();
        account.balance = account.balance.saturating_sub(effort);
        account.failures += 1;
        self.last_proof_worked.store(false, Relaxed);
    }
}
