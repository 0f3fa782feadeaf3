//! Hands what the stairs leave open to the search, which hides nothing and can write a counterexample.

use stabcheck_diagram::Diagram;
use stabcheck_ground::{Case, Ground, Predicate, Property, Term};
use stabcheck_lang::Scheduler;
use stabcheck_sat::meter::{Limited, Meter};
use stabcheck_search::Plan;
use stabcheck_verdict::{Budget, Checked, Finding, NoAnswer, Reason, ResourceLimit, Task};

use crate::sets::Sets;

/// The search cannot be stopped after so much work, but its work is in step with its memory.
const NANOSECONDS_FOR_A_BYTE: u64 = 30;
/// What it takes to reduce an instance and to set up a search, however small.
const NANOSECONDS_FOR_A_SEARCH: u64 = 5_000_000;
const NANOSECONDS_FOR_A_STATE: u64 = 1_000;

pub struct Searcher<'a> {
    pub ground: &'a Ground,
    pub task: Task,
    pub meter: &'a Meter<'a>,
    pub budget: &'a Budget,
}

/// What came of a search.
pub enum Searched {
    Holds,
    Violated(Finding),
    /// It may finish if it is given more.
    Unfinished,
    /// It would never finish, or the model fails in a configuration that no run comes to.
    Useless,
}

impl Searcher<'_> {
    /// The same with all enabled nodes moving in each step, if a counterexample there is one here. It leaves the
    /// scheduler little choice, so few configurations can be reached and a trap is small.
    pub fn in_lockstep(&self) -> Option<Self> {
        let is_special_case = self.task.scheduler == Scheduler::Distributed && !self.task.fairness.is_random();
        is_special_case.then_some(Self { task: Task { scheduler: Scheduler::Synchronous, ..self.task }, ..*self })
    }

    /// Decides a case with other starts, if that takes no more than so many bytes.
    pub fn search(&self, sets: &Sets<'_>, starts: Diagram, case: &Case, bytes: u64) -> Limited<Searched> {
        let most_work = bytes.saturating_mul(NANOSECONDS_FOR_A_BYTE);
        if most_work > self.meter.work_left() {
            return Err(Reason::OutOfEffort.into());
        }
        let checked = self.check(sets, starts, case, bytes);
        self.budget.check_cancelled()?;
        let explored = checked.as_ref().map_or(0, |checked| checked.statistics.explored);
        let searched = match checked.map(|mut checked| checked.findings.remove(0)) {
            Ok(Finding::Holds) => Searched::Holds,
            Ok(Finding::Violated { mut counterexample, .. }) => {
                // The verdict is in, so its counterexample may take all the memory.
                if self.task.witnesses
                    && counterexample.is_none()
                    && let Ok(mut checked) = self.check(sets, starts, case, u64::MAX)
                    && let Finding::Violated { counterexample: found, .. } = checked.findings.remove(0)
                {
                    counterexample = found;
                }
                // The search has counted the violations among these starts only.
                return Ok(Searched::Violated(Finding::Violated { violations: None, counterexample }));
            }
            Ok(Finding::Undecided(ResourceLimit::Memory { .. }))
            | Err(NoAnswer::ResourceLimit(ResourceLimit::Memory { .. })) => Searched::Unfinished,
            Ok(Finding::Undecided(_)) | Err(_) => Searched::Useless,
        };
        let work = match searched {
            Searched::Unfinished => most_work,
            _ => most_work.min(explored.saturating_mul(NANOSECONDS_FOR_A_STATE) + NANOSECONDS_FOR_A_SEARCH),
        };
        self.meter.spend(work as usize)?;
        Ok(searched)
    }

    fn check(&self, sets: &Sets<'_>, starts: Diagram, case: &Case, bytes: u64) -> Result<Checked, NoAnswer> {
        let mut ground = self.ground.clone();
        ground.starts = Some(Predicate { holds: sets.term(starts, &mut ground.terms), fails: Term::FALSE });
        ground.legitimate = None;
        ground.properties = vec![Property { cases: vec![case.clone()], fails: Term::FALSE, step_fails: Term::FALSE }];
        let left = self.budget.minus(sets.forest().bytes().into());
        let budget = Budget { memory: left.memory.min(bytes.saturating_add(ground.bytes_in_use() as u64)), ..left };
        Plan::of_ground(sets.coordinates.instance, ground, &self.task, &budget).run()
    }
}
