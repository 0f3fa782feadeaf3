//! What an engine may spend.

use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use crate::Reason;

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
    /// Whether a proof is under way, whose states are those of pairs of nodes.
    pub is_proving: AtomicBool,
    phase: Mutex<Option<Phase>>,
}

impl Progress {
    /// What a search last began to do.
    pub fn phase(&self) -> Option<Phase> {
        *self.phase.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A part of a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Unrolling,
    Reducing,
    Failures,
    Faults,
    Starts,
    Predicates,
    Tables,
    Diagrams,
    Reachability,
    Traps,
    Reaching,
    Fairness,
    Storing,
    EndComponents,
    LongestRuns,
    Solving,
    Counterexample,
}

/// Why a question was left undecided.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ResourceLimit {
    Cancelled,
    TimedOut,
    /// It needs at least `needed` bytes.
    Memory {
        needed: u128,
        allowed: u64,
    },
    GaveUp(Reason),
}

/// Why a question is undecided, and what to try, as sentences.
impl fmt::Display for ResourceLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cancelled => f.write_str("It was interrupted."),
            Self::TimedOut => f.write_str("The time ran out. Try a longer --timeout or a smaller network."),
            Self::Memory { needed, allowed } => {
                let needed = in_units(*needed);
                let allowed = in_units(u128::from(*allowed));
                // A search that grows stops just past the limit, and does not know how much more it needs.
                if needed == allowed {
                    write!(f, "It needs more than the {allowed} of memory that is allowed.")?;
                } else {
                    write!(f, "It needs at least {needed} of memory, and {allowed} is allowed.")?;
                }
                f.write_str(
                    " Try a larger --max-memory, a smaller network or smaller parameters, fewer starts with --from, \
                     or `stabcheck hunt`.",
                )
            }
            Self::GaveUp(reason) => {
                let phrase = reason.to_string();
                let mut letters = phrase.trim_end_matches('.').chars();
                let capital: String = letters.next().into_iter().flat_map(char::to_uppercase).collect();
                write!(f, "{capital}{}.", letters.as_str())
            }
        }
    }
}

fn in_units(bytes: u128) -> String {
    const UNITS: [&str; 7] = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
    let power = (bytes.max(1).ilog2() as usize / 10).min(UNITS.len() - 1);
    let amount = bytes as f64 / 1024_f64.powi(power as i32);
    let number = if amount >= 1e6 { format!("{amount:.1e}") } else { format!("{amount:.1}") };
    format!("{} {}", number.trim_end_matches(".0"), UNITS[power])
}

impl Budget {
    pub fn with_memory(memory: u64) -> Self {
        Self { memory, deadline: None, progress: Arc::default() }
    }

    /// Tells whoever watches what is done from now on.
    pub fn enter(&self, phase: Phase) {
        *self.progress.phase.lock().unwrap_or_else(PoisonError::into_inner) = Some(phase);
    }

    /// Records work done, and says whether to go on.
    pub fn spend(&self, visited: u64) -> Result<(), ResourceLimit> {
        self.progress.visited.fetch_add(visited, Ordering::Relaxed);
        self.check_cancelled()
    }

    /// Fails once the work is cancelled or its time is up.
    pub fn check_cancelled(&self) -> Result<(), ResourceLimit> {
        if self.progress.cancelled.load(Ordering::Relaxed) {
            Err(ResourceLimit::Cancelled)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(ResourceLimit::TimedOut)
        } else {
            Ok(())
        }
    }

    /// Asked before allocating, with the total that will then be held.
    pub fn afford(&self, needed: u128) -> Result<(), ResourceLimit> {
        if needed > u128::from(self.memory) {
            Err(ResourceLimit::Memory { needed, allowed: self.memory })
        } else {
            Ok(())
        }
    }

    /// Asked before allocating much at once. Besides [`Budget::afford`], it makes sure that the system has that much.
    pub fn claim(&self, bytes: u128) -> Result<(), ResourceLimit> {
        self.afford(bytes)?;
        ensure_allocatable(bytes)
    }

    /// What is left while some bytes are held.
    pub fn minus(&self, held: u128) -> Self {
        Self { memory: self.memory.saturating_sub(held.try_into().unwrap_or(u64::MAX)), ..self.clone() }
    }
}

/// Fails if the system would refuse so many more bytes, as it may under `ulimit -v` whatever the budget
/// allows. A refusal inside a `Vec` aborts the program, so this asks first, for pages that it never touches.
pub fn ensure_allocatable(bytes: u128) -> Result<(), ResourceLimit> {
    // For the small allocations that come with a large one. It also keeps the request above 32 MiB,
    // below which glibc would tune itself to it.
    const HEADROOM: usize = 40 << 20;
    if bytes < 1 << 20 {
        return Ok(());
    }
    let mut trial = Vec::<u8>::new();
    let granted = trial.try_reserve_exact(usize::try_from(bytes).unwrap_or(usize::MAX).saturating_add(HEADROOM));
    std::hint::black_box(&trial);
    granted.map_err(|_| Reason::MemoryRefused { mebibytes: bytes.div_ceil(1 << 20) }.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_in_powers_of_two() {
        assert_eq!(in_units(100 << 20), "100 MiB");
        assert_eq!(in_units(1536), "1.5 KiB");
        assert_eq!(in_units(0), "0 bytes");
        assert_eq!(in_units(u128::MAX), "3.0e20 EiB");
    }

    #[test]
    fn what_the_system_refuses_is_a_limit() {
        let budget = Budget::with_memory(u64::MAX);
        assert_eq!(budget.claim(2 << 20), Ok(()));
        assert!(matches!(budget.claim(1 << 62), Err(ResourceLimit::GaveUp(Reason::MemoryRefused { .. }))));
    }
}
