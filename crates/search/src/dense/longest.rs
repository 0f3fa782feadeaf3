//! The longest run from each state to a goal, in steps, moves or rounds, without storing a transition.
//!
//! Each thread searches depth first from its share of the sources, and all of them fill in one array of
//! times. Two threads may both work out a state's time, and then write the same.
//!
//! **Rounds** need no product with the nodes that the present round waits for. A state's time is that of a
//! run which begins a round there. If a round is under way instead, then the rounds that begin later are as
//! many or one fewer: as many just if the nodes waited for have none in common with one of the state's
//! *blockers*, which are a few sets of its enabled nodes.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU16, AtomicU32};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashMap;
use stabcheck_verdict::{Phase, ResourceLimit, Unit};

use super::steps::Steps;
use super::successors::{Successor, Successors};
use crate::base::parallel;
use crate::base::set::Set;
use crate::system::Nodes;
use crate::tuning::Path;

/// A time is kept as one more than it is.
const UNKNOWN: u16 = 0;
const ARRIVED: u16 = 1;
const ENDLESS: u16 = u16::MAX;
/// From here on, the code of some blockers is their place in a list. Below, it is the one blocker itself.
const LISTED: u32 = 1 << 31;

/// What a run that goes round a cycle costs.
#[derive(Clone, Copy, PartialEq)]
pub enum Cycles {
    AreEndless,
    /// Perhaps nothing, so that this method has no answer if it meets one.
    MayBeFree,
}

pub struct Times {
    times: Vec<AtomicU16>,
    /// Only for rounds.
    blockers: Vec<AtomicU32>,
    listed: Mutex<Listed>,
}

/// The different lists of blockers, by their codes.
#[derive(Default)]
struct Listed {
    lists: Vec<Vec<Nodes>>,
    codes: HashMap<Vec<Nodes>, u32>,
}

impl Listed {
    fn code(&mut self, blockers: &[Nodes]) -> u32 {
        *self.codes.entry_ref(blockers).or_insert_with(|| {
            self.lists.push(blockers.to_vec());
            LISTED + self.lists.len() as u32 - 1
        })
    }
}

impl Times {
    /// Of a source, or of a state that a source with a finite time leads to. `None` if it is infinite.
    pub fn at(&self, position: usize) -> Option<u64> {
        Some(self.times[position].load(Relaxed)).filter(|&time| time != ENDLESS).map(|time| (time - ARRIVED).into())
    }

    /// The same, not counting a round that is under way and waits for these nodes.
    pub fn after(&self, position: usize, pending: Nodes) -> Option<u64> {
        let is_free = |blocker: &Nodes| blocker & pending == 0;
        let loses_none = match self.blockers.get(position).map_or(0, |code| code.load(Relaxed)) {
            code @ ..LISTED => is_free(&code.into()),
            code => self.listed().lists[(code - LISTED) as usize].iter().any(is_free),
        };
        Some(self.at(position)? - u64::from(!loses_none))
    }

    fn listed(&self) -> std::sync::MutexGuard<'_, Listed> {
        self.listed.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

enum Failure {
    /// A time is too large for its 16 bits, or a cycle may be free.
    Unsuited,
    Stopped(ResourceLimit),
}

impl From<ResourceLimit> for Failure {
    fn from(stopped: ResourceLimit) -> Self {
        Self::Stopped(stopped)
    }
}

impl Steps {
    /// However the coins fall. A run that ends short of the goal is endless. `None` if the method does not suit.
    pub fn longest(
        &self,
        sources: &Set,
        goal: &Set,
        unit: Unit,
        cycles: Cycles,
    ) -> Result<Option<Times>, ResourceLimit> {
        let positions = goal.words().len() * 64;
        let with_blockers = if unit == Unit::Rounds { positions } else { 0 };
        let bytes = (2 * positions + 4 * with_blockers) as u128;
        self.budget.claim(bytes)?;
        self.budget.enter(Phase::LongestRuns);
        let times = Times {
            times: (0..positions).map(|_| AtomicU16::new(UNKNOWN)).collect(),
            blockers: (0..with_blockers).map(|_| AtomicU32::new(0)).collect(),
            listed: Mutex::default(),
        };
        goal.iter().for_each(|position| times.times[position].store(ARRIVED, Relaxed));
        let search = || Search {
            steps: self,
            times: &times,
            unit,
            cycles,
            held: bytes,
            frames: Vec::new(),
            successors: Successors::default(),
            blockers: Vec::new(),
            listed: Listed::default(),
            visited: 0,
        };
        let searched = parallel::try_each(sources.words().len(), self.tuning.blocks_per_run, || {
            let mut search = search();
            move |words| sources.iter_words(words).try_for_each(|source| search.from(source))
        });
        self.tuning.note(Path::LongestRuns);
        match searched {
            Ok(()) => Ok(Some(times)),
            Err(Failure::Unsuited) => Ok(None),
            Err(Failure::Stopped(stopped)) => Err(stopped),
        }
    }
}

struct Frame {
    position: usize,
    enabled: Nodes,
    /// Where its successors begin, and the first of them whose time may be unknown.
    first: usize,
    next: usize,
    /// The longest time by way of the successors before that. For rounds, the longest time of one of them.
    longest: u32,
}

struct Search<'a> {
    steps: &'a Steps,
    times: &'a Times,
    unit: Unit,
    cycles: Cycles,
    /// The bytes of the times.
    held: u128,
    frames: Vec<Frame>,
    successors: Successors,
    blockers: Vec<Nodes>,
    /// This thread's copy of the shared lists, as far as it has needed them.
    listed: Listed,
    /// The successors since the last look at the budget.
    visited: usize,
}

impl Search<'_> {
    fn from(&mut self, source: usize) -> Result<(), Failure> {
        let times = &self.times.times[..];
        if times[source].load(Relaxed) == UNKNOWN {
            self.enter(source)?;
        }
        'states: while let Some(frame) = self.frames.last_mut() {
            let mut longest = frame.longest;
            for (at, step) in self.successors.list.iter().enumerate().skip(frame.next) {
                let time = times[step.position].load(Acquire);
                if time == UNKNOWN {
                    (frame.next, frame.longest) = (at, longest);
                    self.enter(step.position)?;
                    continue 'states;
                }
                if time == ENDLESS {
                    self.leave(ENDLESS);
                    continue 'states;
                }
                let cost = if self.unit == Unit::Moves { step.movers.count_ones() } else { 0 };
                longest = longest.max(u32::from(time) + cost);
            }
            let time = match self.unit {
                _ if frame.enabled == 0 => {
                    self.leave(ENDLESS);
                    continue;
                }
                Unit::Steps => longest + 1,
                Unit::Moves => longest,
                Unit::Rounds => self.rounds(longest),
            };
            if time >= ENDLESS.into() {
                return Err(Failure::Unsuited);
            }
            self.leave(time as u16);
        }
        Ok(())
    }

    #[inline(always)]
    fn enter(&mut self, position: usize) -> Result<(), Failure> {
        // The search never gets out of a cycle by itself, and takes the same way round it each time. So it
        // is enough to compare with one earlier state, as in Brent's method.
        let depth = self.frames.len();
        if depth > 0 && self.frames[(1 << depth.ilog2()) - 1].position == position {
            if self.cycles == Cycles::MayBeFree {
                return Err(Failure::Unsuited);
            }
            self.times.times[position].store(ENDLESS, Release);
            return Ok(());
        }
        let first = self.successors.list.len();
        let enabled = self.steps.add_successors(position, &mut self.successors)?;
        self.frames.push(Frame { position, enabled, first, next: first, longest: 0 });
        self.visited += 1 + self.successors.list.len() - first;
        if self.visited >= 1 << 16 {
            let own =
                size_of_val(&self.frames[..]) + size_of_val(&self.successors.list[..]) + self.listed.lists.len() * 256;
            self.steps.budget.minus(self.held).claim(2 * (own * rayon::current_num_threads()) as u128)?;
            self.steps.budget.spend(std::mem::take(&mut self.visited) as u64)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn leave(&mut self, time: u16) {
        if let Some(Frame { position, first, .. }) = self.frames.pop() {
            self.times.times[position].store(time, Release);
            self.successors.list.truncate(first);
        }
    }

    /// Of the last state, given the longest time of a successor. Also stores its blockers.
    fn rounds(&mut self, longest: u32) -> u32 {
        let Frame { position, enabled, first, .. } = self.frames[self.frames.len() - 1];
        let Times { times, blockers: codes, .. } = self.times;
        let blockers = &mut self.blockers;
        blockers.clear();
        for &Successor { position, movers } in &self.successors.list[first..] {
            if u32::from(times[position].load(Relaxed)) != longest {
                continue;
            }
            // A round does not wait for a node that has moved, nor for one that was not enabled.
            let mut add = |blocker: Nodes| {
                let blocker = blocker & enabled & !movers;
                if blockers.iter().all(|other| other & !blocker != 0) {
                    blockers.retain(|other| blocker & !other != 0);
                    blockers.push(blocker);
                }
            };
            match codes[position].load(Relaxed) {
                code @ ..LISTED => add(code.into()),
                code => {
                    let (place, known) = ((code - LISTED) as usize, self.listed.lists.len());
                    if place >= known {
                        self.listed.lists.extend_from_slice(&self.times.listed().lists[known..]);
                    }
                    self.listed.lists[place].iter().copied().for_each(add);
                }
            }
            if blockers[0] == 0 {
                break;
            }
        }
        // If even a round that waits for everybody loses none, then that round is one more.
        let gains = blockers[0] == 0;
        if gains {
            blockers[0] = enabled;
        }
        blockers.sort_unstable();
        let code = match blockers[..] {
            [only] if only < LISTED.into() => only as u32,
            _ => *self.listed.codes.entry_ref(&blockers[..]).or_insert_with(|| self.times.listed().code(blockers)),
        };
        codes[position].store(code, Relaxed);
        longest + u32::from(gains)
    }
}
