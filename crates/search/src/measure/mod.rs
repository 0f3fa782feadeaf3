//! The stabilization time, by the cheapest method that fits.

mod coins;
mod longest;
mod peel;
mod summary;

use stabcheck_ground::{Cost, Goal, Quantity, Term};
use stabcheck_lang::{Fairness, Instance};
use stabcheck_verdict::{
    Budget, Measured, Measurement, NoAnswer, Reason, ResourceLimit, SearchLimit, Statistics, Task, Unit, Value,
};

use self::summary::{Summary, Timed};
use crate::base::interruption::{Interruption, of_whole};
use crate::base::set::Set;
use crate::problem::{Problem, check_limits};
use crate::properties::liveness;
use crate::properties::quantities::{self, Solved};
use crate::properties::safety;
use crate::properties::stable;
use crate::reduce::{Observation, Reducer};
use crate::spaces::{self, Space};
use crate::system::scheduling::moves_all_enabled;
use crate::tuning::Tuning;
use crate::values::{self, Accuracy, Values};
use crate::witness::{self, Walk};

/// Measures `expected(COST until legitimate)` over the starts.
pub fn measure(
    instance: &Instance,
    task: &Task,
    measurement: &Measurement,
    budget: &Budget,
) -> Result<Measured, NoAnswer> {
    measure_tuned(instance, task, measurement, budget, &Tuning::default())
}

/// [`measure`] with other thresholds, for tests.
pub fn measure_tuned(
    instance: &Instance,
    task: &Task,
    measurement: &Measurement,
    budget: &Budget,
    tuning: &Tuning,
) -> Result<Measured, NoAnswer> {
    stabilization_time(instance, task, measurement, budget, tuning).map_err(|no_answer| of_whole(no_answer, budget))
}

fn stabilization_time(
    instance: &Instance,
    task: &Task,
    measurement: &Measurement,
    budget: &Budget,
    tuning: &Tuning,
) -> Result<Measured, NoAnswer> {
    let mut reducer = Reducer::default();
    check_limits(instance, task, budget)?;
    let mut problem = Problem::new(instance, task, budget, tuning)?;
    stable::prepare(&mut problem, &mut reducer)?;
    let no_target = || ResourceLimit::from(SearchLimit::NoLegitimate);
    let legitimate = problem.ground.legitimate.ok_or_else(no_target)?;
    let observation = Observation { steps: true, ..problem.observation(vec![legitimate.holds, legitimate.fails]) };
    let coordinates = reducer.coordinates(&problem.plain, &observation, &problem.budget)?;
    let reduced = reducer.reduce(&problem.plain, coordinates, &observation);
    let (target, fails) = (reduced.term(legitimate.holds), reduced.term(legitimate.fails));
    let space = &mut *spaces::fastest(&problem, reduced)?;
    let timed = stable::solve_all(space)
        .and_then(|()| safety::rule_out(space, fails))
        .and_then(|()| time(space, target, measurement));
    let context = space.context();
    let Timed { summary, worst_start, longest_run } = timed.map_err(|interruption| context.no_answer(interruption))?;
    Ok(Measured {
        worst_start: problem.configuration(&context.reduced.lift(&context.codec.unpack(&space.state(worst_start)))),
        longest_run: longest_run.and_then(|walk| witness::run(context, &walk)),
        histogram: summary.histogram(&context.reduced.multiplicity),
        worst: summary.worst,
        mean: summary.mean,
        statistics: Statistics {
            explored: context.explored(),
            reductions: context.reduced.reductions.clone(),
            ..Statistics::default()
        },
    })
}

fn time(space: &mut Space<'_>, target: Term, measurement: &Measurement) -> Result<Timed, Interruption> {
    let Task { scheduler, fairness, .. } = space.context().problem.task;
    let cost = match measurement.unit {
        Unit::Moves if scheduler.moves_several() => Cost::Moves,
        Unit::Rounds if !moves_all_enabled(scheduler) || space.context().problem.rounds_await_rules() => Cost::Rounds,
        Unit::Steps | Unit::Moves | Unit::Rounds => Cost::Steps,
    };
    let has_coins = space.context().reduced.system.has_coins();
    let allows_every_finite_run = match fairness {
        // Weak and strong fairness can be put off, so they take no step off a run.
        Fairness::Unfair | Fairness::Weak | Fairness::Strong => true,
        Fairness::Bounded(_) | Fairness::Random => false,
    };
    // The shortcuts charge every step.
    let charges_all = space.context().problem.owes_all();
    let quantity = Quantity::Expected(cost, Goal::Configuration(target));
    // A pass for each step beats a visit to each state while passes are cheap, and it needs the least memory.
    let context = space.context();
    let states = context.reduced.system.states();
    let has_cheap_passes = !scheduler.moves_several() || context.has_few_steps(states as u64);
    let prefers_passes = has_cheap_passes || context.budget.afford(states.saturating_mul(8)).is_err();
    if !has_coins
        && charges_all
        && cost == Cost::Steps
        && allows_every_finite_run
        && prefers_passes
        && let Some(timed) = peel::times(space, target)?
    {
        return Ok(timed);
    }
    let starts = space.starts()?;
    if let Some(timed) = longest::times(space, quantity, &starts)? {
        return Ok(timed);
    }
    let general = |space: &mut Space<'_>, accuracy| quantities::solve(space, quantity, &starts, accuracy);
    let precision = measurement.precision;
    if measurement.exact {
        let solved = general(space, Accuracy::Exact)?;
        return Ok(summarize(space, &starts, solved, precision).expect("exact values are precise"));
    }
    let factors =
        has_coins && charges_all && cost != Cost::Rounds && moves_all_enabled(scheduler) && space.is_bit_parallel();
    let factored = if factors { synchronous(space, target, &starts, cost, precision)? } else { None };
    let solved = factored.map_or_else(|| general(space, Accuracy::Near(precision)), Ok)?;
    if let Some(timed) = summarize(space, &starts, solved, precision) {
        return Ok(timed);
    }
    for accuracy in [Accuracy::Finer(precision), Accuracy::Exact] {
        let solved = match general(space, accuracy) {
            Err(Interruption::ResourceLimit(ResourceLimit::GaveUp(Reason::Search(SearchLimit::LongFractions)))) => {
                break;
            }
            solved => solved?,
        };
        if let Some(mut timed) = summarize(space, &starts, solved, precision) {
            timed.summary.approximate(precision);
            return Ok(timed);
        }
    }
    Err(ResourceLimit::from(SearchLimit::Precision).into())
}

fn synchronous(
    space: &mut Space<'_>,
    target: Term,
    starts: &Set,
    cost: Cost,
    precision: f64,
) -> Result<Option<Solved>, Interruption> {
    let mut finite = space.reachable_not(target)?;
    let prob0e = liveness::prob0e(space, target, &finite)?;
    // A fair rule may rule out a trap, and only the general method takes fairness into account.
    if !prob0e.is_empty() && !space.context().problem.instance.protocol.fair_groups().is_empty() {
        return Ok(None);
    }
    let infinite = space.reach_backward(prob0e, &finite)?;
    finite.subtract(&infinite);
    let Some(bounds) = coins::synchronous_times(space, &finite, cost, precision)? else {
        return Ok(None);
    };
    let mut bounds = finite.iter().zip(bounds).filter(|&(position, _)| starts.contains(position)).map(|bound| bound.1);
    let value = |position| match (finite.contains(position), infinite.contains(position)) {
        (true, _) => bounds.next().expect("each finite state has bounds"),
        (_, true) => (f64::INFINITY, f64::INFINITY),
        _ => (0.0, 0.0),
    };
    Ok(Some(Solved { values: Values::Intervals(starts.iter().map(value).collect()), process: None }))
}

/// `None` if the values are too imprecise.
fn summarize(space: &Space<'_>, starts: &Set, solved: Solved, precision: f64) -> Option<Timed> {
    let (summary, worst) = Summary::of(&solved.values, starts.count() as usize, precision)?;
    let longest_run = match (&solved.values, &solved.process) {
        (Values::Integers(times), Some((process, store)))
            if space.context().problem.task.witnesses && summary.worst != Value::Infinite =>
        {
            values::longest::run(process, times, worst)
                .map(|path| Walk::along(space.context(), &process.mdp, store, worst, &path))
        }
        _ => None,
    };
    Some(Timed { summary, worst_start: starts.iter().nth(worst).expect("the worst is a start"), longest_run })
}
