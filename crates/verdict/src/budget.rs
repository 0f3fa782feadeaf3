//! What an engine may spend.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Instant;

/// Threads come from the rayon pool that the caller runs in.
#[derive(Clone, Debug)]
pub struct Budget {
    pub memory: u64,
    pub deadline: Option<Instant>,
    pub progress: Arc<Progress>,
}

/// Shared with whoever watches the work.
#[derive(Debug, Default)]
pub struct Progress {
    pub cancelled: AtomicBool,
    /// States visited so far, counting each visit.
    pub visited: AtomicU64,
}

/// Why a question was left undecided.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stopped {
    Cancelled,
    TimedOut,
    /// It needs at least `needed` bytes.
    Memory {
        needed: u128,
        allowed: u64,
    },
    /// A limit other than time or memory, as a sentence that says what to try.
    Limit(String),
}

impl Budget {
    pub fn with_memory(memory: u64) -> Self {
        Self { memory, deadline: None, progress: Arc::default() }
    }

    /// Records work done, and says whether to go on.
    pub fn spend(&self, visited: u64) -> Result<(), Stopped> {
        self.progress.visited.fetch_add(visited, Ordering::Relaxed);
        self.check_cancelled()
    }

    /// Fails once the work is cancelled or its time is up.
    pub fn check_cancelled(&self) -> Result<(), Stopped> {
        if self.progress.cancelled.load(Ordering::Relaxed) {
            Err(Stopped::Cancelled)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Stopped::TimedOut)
        } else {
            Ok(())
        }
    }

    /// Asked before allocating, with the total that will then be held.
    pub fn afford(&self, needed: u128) -> Result<(), Stopped> {
        if needed > u128::from(self.memory) { Err(Stopped::Memory { needed, allowed: self.memory }) } else { Ok(()) }
    }

    /// What is left while some bytes are held.
    pub fn minus(&self, held: u128) -> Self {
        Self { memory: self.memory.saturating_sub(held.try_into().unwrap_or(u64::MAX)), ..self.clone() }
    }
}
