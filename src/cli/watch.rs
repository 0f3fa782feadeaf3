//! The thread that shows progress, and that passes Ctrl-C on to the work.
//!
//! The work keeps to its budget by itself. Where it does not, as when it waits on a pipe, this thread
//! abandons it, writes what has been found so far, and ends the process.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use indicatif::{HumanCount, HumanDuration, ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use stabcheck_report::printable;
use stabcheck_verdict::{Phase, ResourceLimit};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::exit::Exit;
use super::terminal::{say, warning};
use stabcheck_decide::MIB;
use stabcheck_decide::Result;
use stabcheck_decide::{Resources, lock};

const TICK: Duration = Duration::from_millis(25);
/// Shorter work shows no progress.
const QUIET: Duration = Duration::from_secs(1);
/// A log gets a line after this long, and then ever more seldom.
const FIRST_LOG: Duration = Duration::from_secs(10);
const LONGEST_SILENCE: Duration = Duration::from_secs(600);

/// What the program itself and its allocator may hold beyond `--max-memory`, besides a quarter of that.
const MEMORY_SLACK: u64 = 48 * MIB;

type WriteSoFar = Box<dyn FnOnce(&ResourceLimit) -> Result<Exit> + Send>;

struct Work {
    bar: ProgressBar,
    write_so_far: Option<WriteSoFar>,
}

/// Watches for as long as it lives. Nobody waits for its thread.
pub struct Watchdog {
    /// Gone once the work is done.
    work: Arc<Mutex<Option<Work>>>,
    is_done: Arc<AtomicBool>,
    started: Instant,
}

impl Watchdog {
    pub fn start(resources: &Resources) -> Self {
        let interrupted = Arc::<AtomicBool>::default();
        let is_done = Arc::<AtomicBool>::default();
        // If a handler cannot be set, the signal ends the process, which loses only the last report.
        for signal in [SIGINT, SIGTERM] {
            let _ = signal_hook::flag::register_conditional_default(signal, is_done.clone());
            let _ = signal_hook::flag::register(signal, interrupted.clone());
        }
        // A limit on the size of files is then an error from `write`, like a full disk.
        #[cfg(unix)]
        let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());

        let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}").expect("the template is valid");
        let bar = ProgressBar::new_spinner().with_style(style);
        let work = Arc::new(Mutex::new(Some(Work { bar, write_so_far: None })));
        let watcher = Watcher { resources: resources.clone(), work: work.clone(), interrupted };
        let _ = std::thread::Builder::new().spawn(move || watcher.run());
        Self { work, is_done, started: Instant::now() }
    }

    /// Says how to write the results so far, should the work not return.
    pub fn if_abandoned(&self, write_so_far: impl FnOnce(&ResourceLimit) -> Result<Exit> + Send + 'static) {
        if let Some(work) = &mut *lock(&self.work) {
            work.write_so_far = Some(Box::new(write_so_far));
        }
    }

    /// Says what has been done, if the work has turned out to be long.
    pub fn report(&self, text: &str) {
        if self.started.elapsed() > QUIET {
            self.say(text);
        }
    }

    /// Writes on standard error, above the progress.
    pub fn say(&self, text: &str) {
        if let Some(Work { bar, .. }) = &*lock(&self.work) {
            bar.suspend(|| say(text));
        }
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.is_done.store(true, Ordering::Relaxed);
        if let Some(Work { bar, .. }) = lock(&self.work).take() {
            bar.finish_and_clear();
        }
    }
}

struct Watcher {
    resources: Resources,
    work: Arc<Mutex<Option<Work>>>,
    interrupted: Arc<AtomicBool>,
}

impl Watcher {
    fn run(self) {
        let started = Instant::now();
        let mut next_log = FIRST_LOG;
        let mut stopped_at = None;
        let mut system = System::new().ok();
        let allowed = self.resources.budget.memory;
        let most = allowed.saturating_add(allowed / 4 + MEMORY_SLACK);
        loop {
            std::thread::sleep(TICK);
            let mut guard = lock(&self.work);
            let Some(work) = &mut *guard else { return };
            let held = system.as_mut().and_then(resident_memory).unwrap_or(0);
            if held > most && self.resources.stopped().is_none() {
                work.bar.suspend(|| say(&warning("the process has outgrown --max-memory, so the work is interrupted")));
            }
            if held > most || self.interrupted.load(Ordering::Relaxed) {
                self.resources.budget.progress.cancelled.store(true, Ordering::Relaxed);
            }
            if held > most.saturating_add(most / 4) {
                self.abandon(work, &ResourceLimit::Memory { needed: held.into(), allowed });
            }
            if let Some(stopped) = self.resources.stopped() {
                // The work gets a moment to say what it covered.
                let grace = Duration::from_millis(if stopped == ResourceLimit::Cancelled { 700 } else { 2000 });
                if stopped_at.get_or_insert_with(Instant::now).elapsed() > grace {
                    self.abandon(work, &stopped);
                }
            }
            let bar = &work.bar;
            let elapsed = started.elapsed();
            if bar.is_hidden() && elapsed > next_log {
                say(&format!("after {}: {}", HumanDuration(elapsed), self.status()));
                next_log += next_log.min(LONGEST_SILENCE);
            } else if elapsed > QUIET {
                bar.set_message(self.status());
                bar.tick();
            }
        }
    }

    /// The caller holds the lock, so work that returns just now waits, and writes no second report.
    fn abandon(&self, work: &mut Work, stopped: &ResourceLimit) -> ! {
        work.bar.finish_and_clear();
        say(&format!("undecided: {stopped} ({})", self.status()));
        let exit = work.write_so_far.take().map_or(Exit::Undecided, |write| Exit::after(write(stopped)));
        std::process::exit(exit as i32)
    }

    fn status(&self) -> String {
        let status = printable(&lock(&self.resources.status));
        let progress = &self.resources.budget.progress;
        let doing =
            if progress.is_proving.load(Ordering::Relaxed) { Some("proving") } else { progress.phase().map(doing) };
        let visited = progress.visited.load(Ordering::Relaxed);
        let visited = (visited > 0).then(|| format!("{} states visited", HumanCount(visited)));
        let parts = [Some(&*status).filter(|status| !status.is_empty()), doing, visited.as_deref()];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        if parts.is_empty() { "reading the model and the network".to_owned() } else { parts.join(", ") }
    }
}

fn doing(phase: Phase) -> &'static str {
    match phase {
        Phase::Unrolling => "unrolling the rules",
        Phase::Reducing => "looking for reductions",
        Phase::Failures => "ruling out failures of the model",
        Phase::Faults => "counting the faults of configurations",
        Phase::Starts => "listing the starts",
        Phase::Predicates => "evaluating a predicate",
        Phase::Tables => "tabulating the nodes' moves",
        Phase::Diagrams => "searching with decision diagrams",
        Phase::Reachability => "following runs from the starts",
        Phase::Traps => "looking for livelocks",
        Phase::Reaching => "finding what leads to a livelock or deadlock",
        Phase::Fairness => "applying the fairness",
        Phase::Storing => "storing steps",
        Phase::EndComponents => "looking for fair livelocks",
        Phase::LongestRuns => "finding the longest runs",
        Phase::Solving => "solving for the values",
        Phase::Counterexample => "building a counterexample",
    }
}

fn resident_memory(system: &mut System) -> Option<u64> {
    let own = sysinfo::get_current_pid().ok()?;
    let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, memory);
    Some(system.process(own)?.memory())
}
