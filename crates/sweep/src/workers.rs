//! The threads of a sweep: one reads the stream, the workers run instances, and the caller watches the clock.
//!
//! Each worker has a rayon pool of its own. In a shared pool, a thread that waits for part of one
//! instance would start on another, and the two would hold memory together.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use stabcheck_network::Network;
use stabcheck_verdict::{Budget, ResourceLimit};

use crate::queue::{Job, JobQueue, QueuedGraph, SweepEnd};
use crate::record::Answer;
use crate::status::{Census, Done};
use stabcheck_decide::error::{Error, Result};
use stabcheck_decide::lock;
use stabcheck_decide::resources::{Resources, pool, spawn};

/// How many graphs are read before they are needed.
const READ_AHEAD: usize = 256;
/// Fewer are read if they would have more nodes than this in all.
const READ_AHEAD_NODES: usize = 1 << 14;
const POLL: Duration = Duration::from_millis(20);
/// How long a cancelled instance gets to give its memory back.
const GRACE: Duration = Duration::from_millis(300);

pub type Entries = Box<dyn Iterator<Item = Result<QueuedGraph>> + Send>;
pub type RunJob = Box<dyn Fn(&Network, &Budget) -> Result<Answer> + Send + Sync>;

struct Workshop {
    queue: Mutex<JobQueue>,
    has_work: Condvar,
    has_room: Condvar,
    has_ended: Condvar,
    run_job: RunJob,
    resources: Resources,
}

/// Runs a job for every instance of the stream, and hands the finished queue to `conclude`.
///
/// The threads are not joined, since the stream may be a pipe that never ends.
pub fn run<T>(
    queue: JobQueue,
    stream: Entries,
    run_job: RunJob,
    resources: &Resources,
    mut status: Census,
    conclude: impl FnOnce(&mut JobQueue) -> T,
) -> T {
    let shared = Arc::new(Workshop {
        queue: Mutex::new(queue),
        has_work: Condvar::new(),
        has_room: Condvar::new(),
        has_ended: Condvar::new(),
        run_job,
        resources: resources.clone(),
    });
    shared.start(move |shared| shared.read(stream));
    for _ in 0..shared.resources.threads {
        shared.start(|shared| pool(1)?.install(|| shared.work()));
    }

    let mut queue = lock(&shared.queue);
    while queue.end.is_none() {
        let done = Done::of(&queue);
        drop(queue);
        shared.resources.set_status(&status.line(done));
        let waited = shared.has_ended.wait_timeout_while(lock(&shared.queue), POLL, |queue| queue.end.is_none());
        queue = waited.unwrap_or_else(PoisonError::into_inner).0;
        if let Some(stopped) = shared.resources.stopped() {
            queue.stop(stopped);
        }
    }
    shared.wake(&queue);
    let waited = shared.has_ended.wait_timeout_while(queue, GRACE, |queue| !queue.is_idle());
    conclude(&mut waited.unwrap_or_else(PoisonError::into_inner).0)
}

impl Workshop {
    /// A thread that fails ends the sweep, which would otherwise wait for it.
    fn start(self: &Arc<Self>, task: impl FnOnce(&Self) -> Result<()> + Send + 'static) {
        let shared = self.clone();
        let started = spawn(move || {
            let result = catch_unwind(AssertUnwindSafe(|| task(&shared)));
            shared.fail_on(result.unwrap_or_else(|_| Err(Error::internal("a thread of the sweep panicked"))));
        });
        self.fail_on(started);
    }

    fn fail_on(&self, result: Result<()>) {
        if let Err(error) = result {
            lock(&self.queue).finish(SweepEnd::Failed(error));
        }
    }

    fn wake(&self, queue: &JobQueue) {
        self.has_work.notify_all();
        if queue.end.is_some() || queue.waiting.len() <= READ_AHEAD / 2 {
            self.has_room.notify_one();
        }
        if queue.end.is_some() {
            self.has_ended.notify_one();
        }
    }

    fn read(&self, stream: Entries) -> Result<()> {
        for entry in stream {
            let nodes = entry.as_ref().map_or(1, |entry| entry.record.place.nodes.max(1));
            let room = (READ_AHEAD_NODES / nodes).clamp(1, READ_AHEAD);
            let is_full = |queue: &mut JobQueue| queue.end.is_none() && queue.waiting.len() >= room;
            let mut queue =
                self.has_room.wait_while(lock(&self.queue), is_full).unwrap_or_else(PoisonError::into_inner);
            if queue.end.is_some() {
                return Ok(());
            }
            queue.waiting.push_back(entry);
            self.has_work.notify_one();
        }
        lock(&self.queue).stream_ended = true;
        self.has_work.notify_one();
        Ok(())
    }

    fn work(&self) -> Result<()> {
        let mut queue = lock(&self.queue);
        loop {
            if let Some(job) = queue.take() {
                self.wake(&queue);
                drop(queue);
                let answer = self.answer(&job);
                queue = lock(&self.queue);
                queue.give_back(job, answer);
                if let Some(stopped) = self.resources.stopped() {
                    queue.stop(stopped);
                }
            } else if queue.end.is_some() {
                self.wake(&queue);
                return Ok(());
            } else {
                self.has_room.notify_one();
                queue = self.has_work.wait(queue).unwrap_or_else(PoisonError::into_inner);
            }
        }
    }

    fn answer(&self, job: &Job) -> Option<Result<Answer>> {
        let Resources { threads, budget: whole, instance_timeout, .. } = &self.resources;
        let own_deadline = instance_timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let budget = Budget {
            memory: if job.threads == *threads {
                whole.memory
            } else {
                whole.memory / *threads as u64 * job.threads as u64
            },
            deadline: [whole.deadline, own_deadline].into_iter().flatten().min(),
            progress: job.progress.clone(),
        };
        let run_job = || (self.run_job)(&job.network, &budget);
        let answer =
            if job.threads == 1 { run_job() } else { pool(job.threads).and_then(|pool| pool.install(run_job)) };
        let is_cut_off = |answer: &Answer| answer.stopped == Some(ResourceLimit::TimedOut) && !answer.settles_graph();
        (!answer.as_ref().is_ok_and(is_cut_off) || self.resources.stopped().is_none()).then_some(answer)
    }
}
