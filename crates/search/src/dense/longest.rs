//! The longest run from each state to a goal, in steps, moves or rounds, without storing a transition.
//!
//! Each thread searches depth first from its share of the sources, and all of them fill in one array of
//! times. Two threads may both work out a state's time, and then write the same.

use stabcheck_ground::Term;
use stabcheck_verdict::{Phase, ResourceLimit, Unit};

use super::steps::BitSteps;
use super::successors::{Successor, SuccessorList};
use super::times::{ARRIVED, BlockerLists, TimeCells, UNKNOWN, Width};
use crate::base::parallel;
use crate::base::set::Set;
use crate::system::Nodes;
use crate::tuning::FastPath;

const SUCCESSORS_BETWEEN_LOOKS: usize = 1 << 16;
/// About what a list of blockers takes, with its key in the table of places.
const BYTES_OF_A_LIST: usize = 256;

/// A time that is the cost of a longest run.
#[derive(Clone, Copy)]
pub struct LongestRun {
    pub goal: Term,
    pub unit: Unit,
    pub cycles: Cycles,
}

/// What a run that goes round a cycle costs.
#[derive(Clone, Copy, PartialEq)]
pub enum Cycles {
    AreEndless,
    /// Perhaps nothing, so that this method has no answer if it meets one.
    MayBeFree,
}

enum Failure {
    /// A time or the code of some blockers is too large for its bits.
    TooNarrow,
    FreeCycle,
    Stopped(ResourceLimit),
}

impl From<ResourceLimit> for Failure {
    fn from(stopped: ResourceLimit) -> Self {
        Self::Stopped(stopped)
    }
}

impl BitSteps {
    /// However the coins fall. A run that ends short of the goal is endless. `None` if the method does not suit.
    pub fn longest(&self, sources: &Set, goal: &Set, run: LongestRun) -> Result<Option<TimeCells>, ResourceLimit> {
        self.budget.enter(Phase::LongestRuns);
        self.tuning.note(FastPath::LongestRuns);
        // Most times fit in a byte, and a search in depth soon meets one that does not.
        for time_bits in [u8::BITS, u16::BITS, u32::BITS] {
            let code_bits = if run.unit == Unit::Rounds { time_bits } else { 0 };
            match self.longest_within(sources, goal, run, Width { time_bits, code_bits }) {
                Ok(times) => return Ok(Some(times)),
                Err(Failure::TooNarrow) => {}
                Err(Failure::FreeCycle) => break,
                Err(Failure::Stopped(stopped)) => return Err(stopped),
            }
        }
        Ok(None)
    }

    fn longest_within(&self, sources: &Set, goal: &Set, run: LongestRun, width: Width) -> Result<TimeCells, Failure> {
        let positions = goal.words().len() * 64;
        let held = (positions * width.bytes()) as u128;
        self.budget.claim(held)?;
        let times = TimeCells::unknown(positions, width);
        goal.iter().for_each(|position| times.set(position, ARRIVED, 0));
        parallel::try_each(sources.words().len(), self.tuning.blocks_per_run, || {
            let mut descent = Descent {
                steps: self,
                times: &times,
                run,
                held,
                path: Vec::new(),
                successors: SuccessorList::default(),
                blockers: Vec::new(),
                listed: BlockerLists::default(),
                visited: 0,
            };
            move |words| sources.iter_words(words).try_for_each(|source| descent.from(source))
        })?;
        Ok(times)
    }
}

/// A state on the path of a search.
struct Visit {
    position: usize,
    enabled: Nodes,
    /// Where its successors begin, and the first of them whose time may be unknown.
    first: usize,
    next: usize,
    /// The longest time by way of the successors before that. For rounds, the longest time of one of them.
    longest: u64,
}

/// One thread's search.
struct Descent<'a> {
    steps: &'a BitSteps,
    times: &'a TimeCells,
    run: LongestRun,
    /// The bytes of the times.
    held: u128,
    path: Vec<Visit>,
    successors: SuccessorList,
    blockers: Vec<Nodes>,
    /// This thread's copy of the shared lists, as far as it has needed them.
    listed: BlockerLists,
    /// The successors since the last look at the budget.
    visited: usize,
}

impl Descent<'_> {
    fn from(&mut self, source: usize) -> Result<(), Failure> {
        let times = self.times;
        let endless = times.width.endless();
        let counts_moves = self.run.unit == Unit::Moves;
        if times.get(source).0 == UNKNOWN {
            self.enter(source)?;
        }
        'states: while let Some(visit) = self.path.last_mut() {
            let mut longest = visit.longest;
            for (passed, step) in self.successors.list[visit.next..].iter().enumerate() {
                let (time, _) = times.get(step.position);
                if time == UNKNOWN {
                    visit.next += passed;
                    visit.longest = longest;
                    self.enter(step.position)?;
                    continue 'states;
                }
                if time == endless {
                    self.leave(endless, 0);
                    continue 'states;
                }
                longest = longest.max(u64::from(time) + if counts_moves { step.movers.count_ones().into() } else { 0 });
            }
            if visit.enabled == 0 {
                self.leave(endless, 0);
                continue;
            }
            let (time, code) = match self.run.unit {
                Unit::Steps => (longest + 1, 0),
                Unit::Moves => (longest, 0),
                Unit::Rounds => self.rounds(longest as u32)?,
            };
            if time >= endless.into() {
                return Err(Failure::TooNarrow);
            }
            self.leave(time as u32, code);
        }
        Ok(())
    }

    #[inline(always)]
    fn enter(&mut self, position: usize) -> Result<(), Failure> {
        // The search never gets out of a cycle by itself, and takes the same way round it each time. So it
        // is enough to compare with one earlier state, as in Brent's method.
        let depth = self.path.len();
        if depth > 0 && self.path[(1 << depth.ilog2()) - 1].position == position {
            if self.run.cycles == Cycles::MayBeFree {
                return Err(Failure::FreeCycle);
            }
            self.times.set(position, self.times.width.endless(), 0);
            return Ok(());
        }
        let first = self.successors.list.len();
        let enabled = self.steps.add_successors(position, &mut self.successors)?;
        self.path.push(Visit { position, enabled, first, next: first, longest: 0 });
        self.visited += 1 + self.successors.list.len() - first;
        if self.visited >= SUCCESSORS_BETWEEN_LOOKS {
            let lists = self.listed.lists.len() * BYTES_OF_A_LIST;
            let own = size_of_val(&self.path[..]) + size_of_val(&self.successors.list[..]) + lists;
            self.steps.budget.minus(self.held).claim(2 * (own * rayon::current_num_threads()) as u128)?;
            self.steps.budget.spend(std::mem::take(&mut self.visited) as u64)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn leave(&mut self, time: u32, code: u32) {
        if let Some(Visit { position, first, .. }) = self.path.pop() {
            self.times.set(position, time, code);
            self.successors.list.truncate(first);
        }
    }

    /// The time of the last state and the code of its blockers, given the longest time of a successor.
    fn rounds(&mut self, longest: u32) -> Result<(u64, u32), Failure> {
        let Visit { enabled, first, .. } = self.path[self.path.len() - 1];
        let first_listed = self.times.width.first_listed();
        let blockers = &mut self.blockers;
        blockers.clear();
        // The steps with the most movers come last, and those are the likeliest to leave no blocker.
        for &Successor { position, movers } in self.successors.list[first..].iter().rev() {
            let (time, code) = self.times.get(position);
            if time != longest {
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
            if let Some(place) = code.checked_sub(first_listed) {
                let known = self.listed.lists.len();
                if place as usize >= known {
                    self.listed.lists.extend_from_slice(&self.times.listed().lists[known..]);
                }
                self.listed.lists[place as usize].iter().copied().for_each(add);
            } else {
                add(code.into());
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
        let time = u64::from(longest) + u64::from(gains);
        if let [only] = blockers[..]
            && only < first_listed.into()
        {
            return Ok((time, only as u32));
        }
        blockers.sort_unstable();
        let place = *self.listed.places.entry_ref(&blockers[..]).or_insert_with(|| self.times.listed().place(blockers));
        if place < first_listed { Ok((time, first_listed + place)) } else { Err(Failure::TooNarrow) }
    }
}
