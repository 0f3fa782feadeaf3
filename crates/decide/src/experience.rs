//! How proofs have fared so far in a sweep, so that they take over where they work and waste little elsewhere.
//!
//! Each method has an account for each set of properties that it is given. An instance pays in a share of its
//! search's cost, and all of it if the method spares that search. A try that fails is charged in full. The
//! balance depends on the order in which threads finish, and decides only what is tried first, never a verdict.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use crate::lock;
use crate::policy::{FIRST_LOOK, FIRST_TRY, PROVING_SHARE, Rival, TINY_SEARCH};

/// After so many failures in a row, the savings that the next try needs stop doubling.
const MOST_DOUBLINGS: u32 = 16;

#[derive(Default)]
pub struct Experience {
    accounts: Mutex<HashMap<Venture, Account>>,
    last_proof_worked: AtomicBool,
    /// The share of its configurations that the last planned search would have visited, if that was known.
    reduction: Mutex<Option<f64>>,
    pub falls_silent: OnceLock<bool>,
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
    /// The reduction that the next search may be presumed to get, while proofs work and no search is likely to run.
    pub fn presumed_reduction(&self) -> Option<f64> {
        lock(&self.reduction).filter(|_| self.last_proof_worked.load(Relaxed))
    }

    pub fn note_reduction(&self, reduction: Option<f64>) {
        *lock(&self.reduction) = reduction;
    }

    /// Pays in for one instance, and gives the effort that the savings allow, if a try is due.
    pub fn stake(&self, venture: Venture, rival: Rival) -> Option<u64> {
        let mut accounts = lock(&self.accounts);
        let account = accounts.entry(venture).or_default();
        // A presumed cost may be far too high, so it pays for no second failure.
        let paid_for = if rival.is_presumed && account.failures > 0 { FIRST_LOOK } else { rival.cost };
        account.balance = account.balance.saturating_add(paid_for / PROVING_SHARE);
        let savings_needed = (2 * TINY_SEARCH) << account.failures.min(MOST_DOUBLINGS);
        let is_due = account.balance >= savings_needed;
        // The estimate is mostly too low, so a proof that takes twice as much may still be the cheaper way.
        let most = if rival.is_presumed { rival.cost / PROVING_SHARE } else { rival.cost.saturating_mul(2) };
        is_due.then_some(account.balance.min(most))
    }

    pub fn record_success(&self, venture: Venture, spared: u64) {
        let mut accounts = lock(&self.accounts);
        let account = accounts.entry(venture).or_default();
        account.balance = account.balance.saturating_add(spared.min(FIRST_TRY));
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
