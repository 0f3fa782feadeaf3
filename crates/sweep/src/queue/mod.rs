//! Which instance runs next, on how many threads, and in what order the answers count.
//!
//! Answers arrive in any order and count in the stream's, so no result depends on timing. This is
//! the bookkeeping only; `workers` has the threads.

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use stabcheck_network::Network;
use stabcheck_verdict::{Progress, ResourceLimit};

use crate::journal::Journal;
use crate::record::{Answer, GraphRecord, Place, Totals};
use stabcheck_decide::error::{Error, Result};

/// How many finished graphs, or instances of one graph, may wait behind a slow one.
const BACKLOG: usize = 20_000;

pub type InstanceStream = Box<dyn Iterator<Item = Network> + Send>;

/// A graph of the stream.
pub struct QueuedGraph {
    /// Complete already, if the journal had it.
    pub record: GraphRecord,
    /// Absent where there is nothing to check.
    pub instances: Option<InstanceStream>,
    /// Whether it is the last graph of its size. Larger graphs do not start until it is finished, so
    /// a size with a single instance gets all the threads.
    pub ends_size: bool,
}

pub struct Job {
    pub place: Place,
    pub index: u64,
    pub network: Network,
    /// How many of the threads it runs on. It gets the same fraction of the memory.
    pub threads: usize,
    pub progress: Arc<Progress>,
}

/// A job that has started, with the means to cancel it.
struct Running {
    position: u64,
    index: u64,
    progress: Arc<Progress>,
}

/// A graph with instances still to answer.
struct OpenGraph {
    record: GraphRecord,
    /// The instances that are not listed yet.
    rest: Option<InstanceStream>,
    /// The next few instances, listed early to see whether there are enough to occupy the threads.
    ahead: VecDeque<Network>,
    /// How many instances have become jobs, and how many of their answers are in the record.
    issued: u64,
    counted: u64,
    /// The answers that arrived before that of an earlier instance, by instance number.
    answers: BTreeMap<u64, (Network, Result<Answer>)>,
    /// Whether an instance needed more than its share of the memory.
    large: bool,
}

pub struct JobQueue {
    threads: usize,
    keep_going: bool,
    pub journal: Option<Journal>,
    /// The graphs that have been read and not yet opened.
    pub waiting: VecDeque<Result<QueuedGraph>>,
    pub stream_ended: bool,
    at_end_of_size: bool,
    open: VecDeque<OpenGraph>,
    /// By position, the graphs that finished while an earlier one is still open.
    finished: BTreeMap<u64, Result<GraphRecord>>,
    /// No graph after this position can change the result.
    cutoff: Option<u64>,
    /// Jobs that wait for all the threads.
    large: VecDeque<Job>,
    running: Vec<Running>,
    /// How many threads have no job.
    free: usize,
    pub summary: Totals,
    pub answered: u64,
    pub end: Option<SweepEnd>,
}

pub enum SweepEnd {
    Exhausted,
    Violation,
    ResourceLimit(ResourceLimit),
    Failed(Error),
}

impl JobQueue {
    pub fn new(summary: Totals, threads: usize, keep_going: bool, journal: Option<Journal>) -> Self {
        Self {
            threads,
            keep_going,
            journal,
            waiting: VecDeque::new(),
            stream_ended: false,
            at_end_of_size: false,
            open: VecDeque::new(),
            finished: BTreeMap::new(),
            cutoff: None,
            large: VecDeque::new(),
            running: Vec::new(),
            free: threads,
            summary,
            answered: 0,
            end: None,
        }
    }

    pub fn is_idle(&self) -> bool {
        self.running.is_empty()
    }

    /// A job that may start now.
    pub fn take(&mut self) -> Option<Job> {
        while self.end.is_none() {
            if let Some(job) = self.large.pop_front_if(|_| self.free == self.threads) {
                return Some(self.start(job));
            }
            if self.free == 0 || !self.large.is_empty() {
                return None;
            }
            let Some(job) = self.issue() else {
                self.count_finished();
                return None;
            };
            match self.journal.as_mut().map_or(Ok(None), |journal| journal.recall(job.place, job.index, &job.network)) {
                Ok(Some(answer)) => self.record_answer(job, Ok(answer)),
                Ok(None) if job.threads > self.free => self.large.push_back(job),
                Ok(None) => return Some(self.start(job)),
                Err(error) => self.finish(SweepEnd::Failed(error)),
            }
        }
        None
    }

    /// Takes back a job that ran. It has no answer if the whole sweep was stopped meanwhile.
    pub fn give_back(&mut self, job: Job, answer: Option<Result<Answer>>) {
        self.free += job.threads;
        self.running.retain(|running| !Arc::ptr_eq(&running.progress, &job.progress));
        let Some(answer) = answer.filter(|_| self.end.is_none()) else { return };
        if let Ok(answer) = &answer {
            if answer.stopped.is_some() && job.progress.cancelled.load(Ordering::Relaxed) {
                return;
            }
            if matches!(answer.stopped, Some(ResourceLimit::Memory { .. })) && job.threads < self.threads {
                if let Some(open) = self.open.iter_mut().find(|open| open.record.place == job.place) {
                    open.large = true;
                    self.large.push_back(Job { threads: self.threads, ..job });
                }
                return;
            }
            self.summary.add_statistics(&answer.statistics);
            self.write(|journal| journal.instance(job.place, job.index, &job.network, answer));
        }
        self.record_answer(job, answer);
    }

    /// Ends the sweep early, and counts whatever is known.
    pub fn stop(&mut self, why: ResourceLimit) {
        if self.end.is_some() {
            return;
        }
        self.finish(SweepEnd::ResourceLimit(why));
        for mut open in std::mem::take(&mut self.open) {
            let settling = open.answers.into_values().find_map(|(network, answer)| {
                answer.ok().filter(Answer::settles_graph).map(|answer| (network, answer))
            });
            if let Some((network, answer)) = settling {
                open.record.add(network, answer);
                self.finished.insert(open.record.place.position, Ok(open.record));
            }
        }
        while self.count_first_finished() {}
    }

    pub fn finish(&mut self, end: SweepEnd) {
        self.end = Some(end);
        self.cancel(|_, _| true);
    }

    fn start(&mut self, job: Job) -> Job {
        self.free -= job.threads;
        self.running.push(Running { position: job.place.position, index: job.index, progress: job.progress.clone() });
        job
    }

    fn cancel(&mut self, is_moot: impl Fn(u64, u64) -> bool) {
        self.large.retain(|job| !is_moot(job.place.position, job.index));
        for running in self.running.iter().filter(|running| is_moot(running.position, running.index)) {
            running.progress.cancelled.store(true, Ordering::Relaxed);
        }
    }

    /// The next instance worth running. A graph's first instance often settles it, so its others
    /// wait for that answer while there is other work.
    fn issue(&mut self) -> Option<Job> {
        while self.open.len() <= self.threads && self.open_next() {}
        let has_more = |open: &OpenGraph| !open.ahead.is_empty() && open.answers.len() < BACKLOG;
        let is_due = |open: &OpenGraph| has_more(open) && (open.issued == 0 || open.counted > 0);
        let chosen = self.open.iter().position(is_due).or_else(|| self.open.iter().position(has_more))?;

        // The last few instances share out the threads that would otherwise be idle.
        let are_last = self.at_end_of_size || self.cutoff.is_some() || (self.stream_ended && self.waiting.is_empty());
        let left: usize = self.open.iter().map(|open| open.ahead.len()).sum();
        let share = if are_last { (self.free / left).max(1) } else { 1 };

        let open = &mut self.open[chosen];
        let network = open.ahead.pop_front()?;
        open.look_ahead(self.threads);
        open.issued += 1;
        let threads = if open.large { self.threads } else { share };
        Some(Job { place: open.record.place, index: open.issued - 1, network, threads, progress: Arc::default() })
    }

    fn open_next(&mut self) -> bool {
        self.at_end_of_size &= !self.open.is_empty();
        if self.at_end_of_size || self.cutoff.is_some() || self.end.is_some() || self.finished.len() >= BACKLOG {
            return false;
        }
        match self.waiting.pop_front() {
            None => return false,
            Some(Err(error)) => self.close(u64::MAX, Err(error)),
            Some(Ok(QueuedGraph { record, instances, ends_size })) => {
                self.at_end_of_size = ends_size;
                let mut open = OpenGraph::new(record, instances);
                open.look_ahead(self.threads);
                if !open.ahead.is_empty() {
                    self.open.push_back(open);
                    return true;
                }
                if !open.record.from_journal {
                    self.write(|journal| journal.graph(&open.record));
                }
                self.close(open.record.place.position, Ok(open.record));
            }
        }
        true
    }

    fn record_answer(&mut self, job: Job, answer: Result<Answer>) {
        let Some(at) = self.open.iter().position(|open| open.record.place == job.place) else { return };
        self.answered += 1;
        if answer.as_ref().map_or(true, Answer::settles_graph) {
            self.open[at].rest = None;
            self.open[at].ahead.clear();
            self.cancel(|position, index| position == job.place.position && index > job.index);
        }
        self.open[at].answers.insert(job.index, (job.network, answer));
        if let Some(result) = self.open[at].count_answers() {
            self.open.remove(at);
            if let Ok(record) = &result {
                self.write(|journal| journal.graph(record));
            }
            self.close(job.place.position, result);
        }
    }

    fn close(&mut self, position: u64, result: Result<GraphRecord>) {
        if result.as_ref().map_or(true, |record| record.violation.is_some() && !self.keep_going) {
            self.cutoff = Some(position);
            self.open.retain(|open| open.record.place.position < position);
            self.cancel(|later, _| later > position);
        }
        self.finished.insert(position, result);
        self.count_finished();
    }

    /// Counts the finished graphs that no open one precedes.
    fn count_finished(&mut self) {
        let first_open = self.open.front().map(|open| open.record.place.position);
        let is_next = |position: &u64| first_open.is_none_or(|open| *position < open);
        while self.end.is_none() && self.finished.keys().next().is_some_and(is_next) {
            self.count_first_finished();
        }
        if self.end.is_none() && self.stream_ended && self.waiting.is_empty() && self.open.is_empty() {
            self.finish(SweepEnd::Exhausted);
        }
    }

    /// Adds the earliest finished graph to the summary, and says whether the sweep goes on after it.
    fn count_first_finished(&mut self) -> bool {
        let end = match self.finished.pop_first() {
            None => return false,
            Some((_, Err(error))) => SweepEnd::Failed(error),
            Some((_, Ok(record))) => {
                let is_last = record.violation.is_some() && !self.keep_going;
                self.summary.add(record);
                if !is_last {
                    return true;
                }
                self.end.take().unwrap_or(SweepEnd::Violation)
            }
        };
        self.finish(end);
        false
    }

    /// Work that cannot be recorded would be lost, so a failed write stops the sweep.
    fn write(&mut self, write: impl FnOnce(&mut Journal) -> Result<(), ResourceLimit>) {
        if let Some(Err(stopped)) = self.journal.as_mut().map(write) {
            self.journal = None;
            self.stop(stopped);
        }
    }
}

impl OpenGraph {
    fn new(record: GraphRecord, rest: Option<InstanceStream>) -> Self {
        Self { record, rest, ahead: VecDeque::new(), issued: 0, counted: 0, answers: BTreeMap::new(), large: false }
    }

    fn look_ahead(&mut self, length: usize) {
        while self.ahead.len() < length {
            let Some(network) = self.rest.as_mut().and_then(Iterator::next) else {
                self.rest = None;
                return;
            };
            self.ahead.push_back(network);
        }
    }

    /// Counts the answers that are next in order, and gives the graph's result once it has one.
    fn count_answers(&mut self) -> Option<Result<GraphRecord>> {
        while let Some((network, answer)) = self.answers.remove(&self.counted) {
            self.counted += 1;
            let answer = match answer {
                Ok(answer) => answer,
                Err(error) => return Some(Err(error)),
            };
            let is_last = answer.settles_graph() || (self.ahead.is_empty() && self.counted == self.issued);
            self.record.add(network, answer);
            if is_last {
                return Some(Ok(std::mem::take(&mut self.record)));
            }
        }
        None
    }
}
