//! One time of a finite instance: by a search, or past that between a real run and a proved bound.

use stabcheck_lang::{Instance, Scheduler};
use stabcheck_semantics::{Unconfirmed, confirm_run};
use stabcheck_verdict::interval::Interval;
use stabcheck_verdict::{
    Budget, DecidingLimit, Measured, Measurement, NoAnswer, ResourceLimit, Statistics, Unit, Value,
};

use crate::decider::Decider;
use crate::error::{Error, Result};
use crate::failure::explain;
use crate::methods::{Engine, Method, Problem, Search, Wanted};
use crate::policy::{
    BOUNDING_SHARE, COST_OF_MEASURING, DEAREST_STATE, FIRST_TRY, LONG_MEASUREMENT, LONG_MEASUREMENT_OF_MANY,
    LONG_SEARCH, UNLIMITED,
};
use crate::question::Question;

pub struct Timed {
    /// Bounds give no histogram, and no worst start unless they have a run.
    pub measured: Measured,
    /// Why the worst time is only known to lie between a run and a proved bound.
    pub open: Option<ResourceLimit>,
}

/// What else is measured beside an instance.
#[derive(Clone, Copy)]
pub enum Company {
    Alone,
    /// Others, of which only the worst is shown. A time up to this one need not be known exactly.
    Among {
        beaten: u64,
    },
}

/// For an instance whose one property is its convergence.
pub(super) fn time(
    question: &Question,
    instance: &Instance,
    measurement: Measurement,
    company: Company,
    budget: &Budget,
) -> Result<Timed> {
    let decider = Decider { experience: None, ..question.decider(Wanted::Counterexamples, budget) };
    let timer = Timer { problem: &decider.problem(instance), measurement, company };
    let timed = match decider.engine {
        Engine::Auto => timer.by_cheaper_way(),
        Engine::Search => timer.by_search(),
        Engine::Proof => timer.by_bounds(FIRST_TRY),
        Engine::Reference => {
            stabcheck_reference::measure(instance, &decider.task, &measurement, budget).map(Timed::from)
        }
    };
    timed.map_err(|why| explain(question, why, instance, budget))
}

struct Timer<'a> {
    problem: &'a Problem<'a>,
    measurement: Measurement,
    company: Company,
}

impl Timer<'_> {
    fn by_cheaper_way(&self) -> Result<Timed, NoAnswer> {
        let mut bounded = None;
        if let Some(effort) = self.effort_before_search() {
            match self.by_bounds(effort) {
                Ok(timed) if timed.open.is_none() => return Ok(timed),
                Ok(timed) => bounded = Some(timed),
                Err(NoAnswer::ResourceLimit(_)) => {}
                Err(no_answer) => return Err(no_answer),
            }
        }
        let limit = match self.by_search() {
            Err(NoAnswer::ResourceLimit(limit)) => limit,
            searched => return searched,
        };
        let lacks_memory = matches!(limit, ResourceLimit::Memory { .. });
        let bounded = bounded.or_else(|| lacks_memory.then(|| self.by_bounds(FIRST_TRY).ok()).flatten());
        // Bounds that say nothing would only hide why the search failed.
        let says_something = |timed: &Timed| timed.measured.worst != Value::Between(0.0, f64::INFINITY);
        let Some(timed) = bounded.filter(says_something) else { return Err(limit.into()) };
        // Only the search's limit is one that the user can raise.
        Ok(Timed { open: timed.open.and(Some(limit)), ..timed })
    }

    /// Whether an upper end can be proved. Under the synchronous scheduler, a step is a round.
    fn can_meet(&self) -> bool {
        match self.measurement.unit {
            Unit::Rounds => true,
            Unit::Steps => self.problem.task.scheduler == Scheduler::Synchronous,
            Unit::Moves => false,
        }
    }

    /// What the bounds get first, unless the search is short.
    fn effort_before_search(&self) -> Option<u64> {
        let instance = self.problem.instance;
        let long = match self.company {
            Company::Among { .. } if self.can_meet() => LONG_MEASUREMENT_OF_MANY,
            Company::Among { .. } | Company::Alone => LONG_MEASUREMENT,
        };
        if instance.configurations() < (long / DEAREST_STATE).into() || stabcheck_proof::admit(instance).is_err() {
            return None;
        }
        let cost = Search::new(self.problem).cost(&[0])?.least.saturating_mul(COST_OF_MEASURING);
        let effort = if cost == UNLIMITED || self.can_meet() {
            (cost / BOUNDING_SHARE).min(FIRST_TRY)
        } else {
            // One long run is all that there is to show if the time runs out during the search.
            self.problem.budget.deadline.map(|_| LONG_SEARCH)?
        };
        (cost > long).then_some(effort)
    }

    fn by_search(&self) -> Result<Timed, NoAnswer> {
        let Problem { instance, task, budget, .. } = self.problem;
        stabcheck_search::measure(instance, task, &self.measurement, budget).map(Timed::from)
    }

    fn by_bounds(&self, effort: u64) -> Result<Timed, NoAnswer> {
        let Problem { instance, task, caches, budget, .. } = self.problem;
        stabcheck_proof::admit(instance)?;
        let unit = self.measurement.unit;
        let known = match self.company {
            Company::Alone => 0,
            Company::Among { beaten } => beaten,
        };
        // Guided runs find the most moves and steps, and the solver the most rounds.
        let for_guided_runs = effort / BOUNDING_SHARE;
        let for_solver = if self.can_meet() { effort - for_guided_runs } else { for_guided_runs };
        let options = stabcheck_bounds::TimeQuery { unit, known, converges: false, effort: for_solver };
        let mut interval =
            stabcheck_bounds::measure(instance, self.problem.ground()?, task, &options, &caches.pruning, budget)?;
        self.confirm(&interval)?;
        if interval.open.is_some() {
            self.lengthen(&mut interval, for_guided_runs)?;
        }
        let open = interval.open.clone().filter(|_| !interval.is_exact());
        let measured = Measured {
            worst: interval.value(),
            mean: Value::Between(0.0, interval.upper.map_or(f64::INFINITY, |upper| upper as f64)),
            worst_start: interval.run.as_ref().map(|run| run.start.clone()).unwrap_or_default(),
            longest_run: interval.run,
            histogram: Vec::new(),
            statistics: Statistics::default(),
        };
        Ok(Timed { measured, open })
    }

    /// The lower end rests on its run alone, so the interpreter replays and counts that, however late it is.
    fn confirm(&self, interval: &Interval) -> Result<(), NoAnswer> {
        let Problem { instance, task, budget, .. } = self.problem;
        let Some(run) = &interval.run else { return Ok(()) };
        let budget = Budget::with_memory(budget.memory);
        match confirm_run(instance, task, run, &budget) {
            Err(Unconfirmed::Rejected(why)) => panic!("the run of a lower bound does not replay: {why}"),
            Err(Unconfirmed::ResourceLimit(_)) => return Err(ResourceLimit::from(DecidingLimit::NotReplayed).into()),
            Ok(()) => {}
        }
        let cost = stabcheck_reference::cost_of_run(instance, task, run, self.measurement.unit, &budget)?;
        assert_eq!(cost, interval.lower, "the run of a lower bound has another cost");
        Ok(())
    }

    /// Raises the lower end, if a guided run is longer.
    fn lengthen(&self, interval: &mut Interval, effort: u64) -> Result<(), NoAnswer> {
        let Problem { instance, task, budget, .. } = self.problem;
        let Some(target) = &instance.protocol.legitimate else { return Ok(()) };
        match stabcheck_hunt::long_run(instance, task, self.measurement.unit, target, effort, budget) {
            Ok(found) if found.is_endless || found.cost > interval.lower => {
                assert!(
                    interval.upper.is_none_or(|upper| !found.is_endless && found.cost <= upper),
                    "a run is past its proved bound"
                );
                interval.lower = found.cost;
                interval.deadlocks = found.is_endless;
                interval.run = Some(found.run);
                Ok(())
            }
            Ok(_) | Err(NoAnswer::ResourceLimit(_)) => Ok(()),
            Err(no_answer) => Err(no_answer),
        }
    }
}

impl From<Measured> for Timed {
    fn from(measured: Measured) -> Self {
        Self { measured, open: None }
    }
}

/// If the budget runs out before the run is confirmed, the run is dropped and the time is kept.
pub fn confirm_longest_run(
    question: &Question,
    instance: &Instance,
    measured: &mut Measured,
    budget: &Budget,
) -> Result<()> {
    let Some(run) = &measured.longest_run else { return Ok(()) };
    match confirm_run(instance, &question.task(), run, budget) {
        Err(Unconfirmed::Rejected(why)) => {
            return Err(Error::internal(format!("the longest run does not replay: {why}")));
        }
        Err(Unconfirmed::ResourceLimit(_)) => measured.longest_run = None,
        Ok(()) => {}
    }
    Ok(())
}
