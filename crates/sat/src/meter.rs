//! What one part of a proof has spent, and what it may spend.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use stabcheck_verdict::{Budget, Reason, ResourceLimit, ensure_allocatable};

pub type Limited<T> = Result<T, ResourceLimit>;

/// Work is counted in operations, each weighted by about the nanoseconds that it takes. A count
/// and not a clock decides when to give up, so that a slow machine reaches the same result.
pub struct Meter<'a> {
    budget: &'a Budget,
    /// The bytes that all parts of the proof hold.
    held: &'a AtomicU64,
    allowed: u64,
    used: AtomicU64,
    /// The meter that this is a part of.
    whole: Option<&'a Meter<'a>>,
    abandoned: AtomicBool,
}

/// Bytes that count towards the memory limit until this is dropped.
pub struct Held<'a> {
    budget: &'a Budget,
    total: &'a AtomicU64,
    bytes: u64,
}

impl<'a> Meter<'a> {
    pub fn new(budget: &'a Budget, held: &'a AtomicU64, allowed: u64) -> Self {
        Self { budget, held, allowed, used: AtomicU64::new(0), whole: None, abandoned: AtomicBool::new(false) }
    }

    /// A meter for a step that may come to nothing, and so has a limit of its own.
    pub fn part(&self, allowed: u64) -> Meter<'_> {
        Meter { whole: Some(self), ..Meter::new(self.budget, self.held, allowed) }
    }

    pub fn spend(&self, work: usize) -> Limited<()> {
        self.whole.map_or_else(|| self.check_cancelled(), |whole| whole.spend(work))?;
        let used = self.used.fetch_add(work as u64, Relaxed).saturating_add(work as u64);
        if used > self.allowed { Err(Reason::OutOfEffort.into()) } else { Ok(()) }
    }

    pub fn work_left(&self) -> u64 {
        self.allowed.saturating_sub(self.used.load(Relaxed))
    }

    pub fn check_cancelled(&self) -> Limited<()> {
        let whole = self.whole.unwrap_or(self);
        if whole.abandoned.load(Relaxed) { Err(ResourceLimit::Cancelled) } else { self.budget.check_cancelled() }
    }

    /// Shows whoever watches that the proof has looked at this many more states.
    pub fn visit(&self, states: usize) -> Limited<()> {
        self.budget.spend(states as u64)
    }

    /// Stops the work on this meter, whose result is no longer needed.
    pub fn abandon(&self) {
        self.abandoned.store(true, Relaxed);
    }

    pub fn hold(&self, bytes: usize) -> Limited<Held<'a>> {
        let mut held = Held { budget: self.budget, total: self.held, bytes: 0 };
        held.grow_to(bytes)?;
        Ok(held)
    }
}

impl Held<'_> {
    pub fn grow_to(&mut self, bytes: usize) -> Limited<()> {
        let more = (bytes as u64).saturating_sub(self.bytes);
        self.budget.afford(u128::from(self.total.load(Relaxed)) + u128::from(more))?;
        // The system is asked each time that the size doubles, for as much again.
        if more > 0 && more.saturating_add(self.bytes).leading_zeros() < self.bytes.leading_zeros() {
            ensure_allocatable(u128::from(more) + u128::from(self.bytes))?;
        }
        self.total.fetch_add(more, Relaxed);
        self.bytes += more;
        Ok(())
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        self.total.fetch_sub(self.bytes, Relaxed);
    }
}
