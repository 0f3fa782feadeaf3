//! What a command may spend, and which engine spends it.

use std::num::NonZero;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};
use stabcheck_results::Report;
use stabcheck_verdict::{Budget, DecidingLimit, ResourceLimit};
use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::error::{Error, Result};
use crate::methods::{Caches, Engine, Wanted};
use crate::{MIB, lock};

/// Deep expressions recurse in both engines. A stack takes only address space until it is used.
const STACK: u64 = 64 * MIB;
/// For a thread that runs no engine.
const SMALL_STACK: u64 = 8 * MIB;
/// The address space that the C library reserves for the allocations of each thread.
const ARENA: u64 = 64 * MIB;
/// The address space of the program itself, about half of which is resident.
const PROGRAM: u64 = 32 * MIB;
/// For a system that does not say how much it has.
const PRESUMED_MEMORY: u64 = 4096 * MIB;
/// Traces may take this much, however little the search is allowed.
const LEAST_FOR_TRACES: u64 = 8 * MIB;
pub const TOO_LARGE_A_TRACE: &str = "it needs a larger --max-memory";

#[derive(Clone)]
pub struct Resources {
    pub threads: usize,
    /// For the whole command.
    pub budget: Budget,
    /// For each instance of a sweep.
    pub instance_timeout: Option<Duration>,
    pub engine: Engine,
    pub reduce: bool,
    /// What the check of one network is to find.
    pub wanted: Wanted,
    pub caches: Arc<Caches>,
    /// What long work is doing, for whoever shows progress.
    pub status: Arc<Mutex<String>>,
    /// Which of the command's rows or claims this is, if it has several.
    pub part: String,
    /// The bytes that traces may still take, in all the reports of the command.
    pub room_for_traces: Arc<Mutex<u64>>,
}

impl Resources {
    pub fn new(threads: Option<usize>, memory: Option<u64>, timeout: Option<Duration>) -> Self {
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        // Under `ulimit -v`, the threads get at most half of the address space.
        let affordable = address_space().map_or(usize::MAX, |space| (space / 2 / (STACK + ARENA)) as usize);
        let threads = threads.unwrap_or_else(|| cores().min(affordable)).max(1);
        let memory = within_address_space(memory.unwrap_or_else(default_memory), threads, 1);
        Self {
            threads,
            budget: Budget { deadline, ..Budget::with_memory(memory) },
            room_for_traces: Arc::new(Mutex::new(trace_allowance(memory))),
            instance_timeout: None,
            engine: Engine::default(),
            reduce: true,
            wanted: Wanted::Counterexamples,
            caches: Arc::new(Caches::within(memory)),
            status: Arc::default(),
            part: String::new(),
        }
    }

    /// A sweep has one more thread for each worker, and one that reads the graphs.
    pub fn for_sweep(&self) -> Self {
        let memory = within_address_space(self.budget.memory, self.threads, self.threads + 2);
        Self { budget: Budget { memory, ..self.budget.clone() }, ..self.clone() }
    }

    /// Drops those of a report's traces that would take the command past its memory.
    pub fn afford_traces(&self, report: &mut Report) {
        report.keep_traces(&mut lock(&self.room_for_traces), TOO_LARGE_A_TRACE);
    }

    /// Runs one piece of work with all the threads.
    pub fn install<T: Send>(&self, work: impl FnOnce(&Budget) -> Result<T> + Send) -> Result<T> {
        self.budget.progress.visited.store(0, Ordering::Relaxed);
        pool(self.threads)?.install(|| work(&self.budget))
    }

    /// Why the whole command must end, if it must.
    pub fn stopped(&self) -> Option<ResourceLimit> {
        self.budget.check_cancelled().err()
    }

    /// Fails if the whole command must end. It is for work that has no partial result to show.
    pub fn check_cancelled(&self) -> Result<()> {
        self.budget.check_cancelled().map_err(Error::undecided)
    }

    /// Work that was stopped gets a moment more, to explain what it has found.
    pub fn with_grace_period(&self) -> Self {
        let moment = match self.stopped() {
            None => return self.clone(),
            Some(ResourceLimit::Cancelled) => Duration::from_millis(250),
            Some(_) => Duration::from_secs(1),
        };
        let budget = Budget { deadline: Some(Instant::now() + moment), ..Budget::with_memory(self.budget.memory) };
        Self { budget, ..self.clone() }
    }

    /// For one of a command's several pieces of work, which the progress then names.
    pub fn for_part(&self, part: &str) -> Self {
        let resources = Self { part: part.to_owned(), ..self.clone() };
        resources.set_status("");
        resources
    }

    pub fn set_status(&self, status: &str) {
        let colon = if self.part.is_empty() || status.is_empty() { "" } else { ": " };
        *lock(&self.status) = format!("{}{colon}{status}", self.part);
    }
}

/// Half of the memory, since rendering a trace takes about as much again.
pub fn trace_allowance(memory: u64) -> u64 {
    (memory / 2).max(LEAST_FOR_TRACES)
}

pub fn pool(threads: usize) -> Result<ThreadPool> {
    ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK as usize).build().map_err(no_thread)
}

pub fn spawn(work: impl FnOnce() + Send + 'static) -> Result<()> {
    std::thread::Builder::new().stack_size(SMALL_STACK as usize).spawn(work).map(drop).map_err(no_thread)
}

fn no_thread(cause: impl std::fmt::Display) -> Error {
    Error::undecided(DecidingLimit::NoThread(cause.to_string()))
}

/// What `ulimit -v` or `ulimit -d` allows. An allocation past it would abort the process.
fn address_space() -> Option<u64> {
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{Resource, getrlimit};
        [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current).min()
    }
    #[cfg(not(target_os = "linux"))]
    None
}

/// Caps the memory at what is left of the address space beside the program and its threads.
fn within_address_space(memory: u64, engine_threads: usize, other_threads: usize) -> u64 {
    let Some(space) = address_space() else { return memory };
    let reserved = PROGRAM + engine_threads as u64 * (STACK + ARENA) + other_threads as u64 * (SMALL_STACK + ARENA);
    let left = space.saturating_sub(reserved);
    // A fifth is kept for what the budget does not count.
    memory.min((left - left / 5).max(MIB))
}

/// The limit of this process's cgroup, or the machine's memory, less room for all but the search.
fn default_memory() -> u64 {
    let limit = memory_limit().filter(|limit| *limit > 0).unwrap_or(PRESUMED_MEMORY);
    (limit - limit / 10).saturating_sub(PROGRAM / 2)
}

fn memory_limit() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let own_limit = sysinfo::get_current_pid().ok().and_then(|own| {
        let nothing = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, nothing);
        Some(system.process(own)?.cgroup_limits()?.total_memory)
    });
    Some(own_limit.unwrap_or_else(|| system.total_memory()))
}
