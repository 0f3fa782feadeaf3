//! The stabilization time, by the cheapest method that fits.

mod peel;
mod summary;

use stabcheck_ground::{Cost, Goal, Quantity, Term};
use stabcheck_lang::{Fairness, Instance, Scheduler};
use stabcheck_verdict::{Budget, Halt, Measured, Measurement, Statistics, Stopped, Task, Unit, Value};

use self::summary::Summary;
use crate::halt::{Halted, of_whole};
use crate::problem::{Problem, check_limits};
use crate::reduce::Reducer;
use crate::set::Set;
use crate::space::Space;
use crate::tuning::Tuning;
use crate::values::{self, Accuracy, Solved, Values};
use crate::witness::{self, Walk};
use crate::{liveness, safety};

/// The times of the starts, the position of the worst, and a longest run from there.
type Timed = (Summary, usize, Option<Walk>);

/// Measures `expected(COST until legitimate)` over the starts.
pub fn measure(instance: &Instance, task: &Task, measurement: &Measurement, budget: &Budget) -> Result<Measured, Halt> {
    measure_tuned(instance, task, measurement, budget, &Tuning::default())
}

/// [`measure`] with other thresholds, for tests.
pub fn measure_tuned(
    instance: &Instance,
    task: &Task,
    measurement: &Measurement,
    budget: &Budget,
    tuning: &Tuning,
) -> Result<Measured, Halt> {
    stabilization_time(instance, task, measurement, budget, tuning).map_err(|halt| of_whole(halt, budget))
}

fn stabilization_time(
    instance: &Instance,
    task: &Task,
    measurement: &Measurement,
    budget: &Budget,
    tuning: &Tuning,
) -> Result<Measured, Halt> {
    let mut reducer = Reducer::default();
    check_limits(instance, task, budget)?;
    let mut problem = Problem::new(instance, task, budget, tuning)?;
    problem.prepare(&mut reducer)?;
    let no_target = || Stopped::Limit("the model has no `legitimate`, so no stabilization time".to_owned());
    let legitimate = problem.ground.legitimate.ok_or_else(no_target)?;
    let demand = problem.demand(vec![legitimate.holds, legitimate.fails], true);
    let coordinates = reducer.coordinates(&problem.plain, &demand, &problem.budget)?;
    let mut space = Space::new(&problem, reducer.view(&problem.plain, coordinates, &demand), false)?;
    let (target, fails) = (space.view.term(legitimate.holds), space.view.term(legitimate.fails));
    let timed = safety::rule_out(&mut space, fails).and_then(|()| time(&mut space, target, measurement));
    let (summary, worst, walk) = timed.map_err(|halted| space.halt(halted))?;
    Ok(Measured {
        worst_start: problem.configuration(&space.view.lift(&space.codec.unpack(&space.state(worst)))),
        longest_run: walk.and_then(|walk| witness::run(&space, &walk)),
        histogram: summary.histogram(&space.view.multiplicity),
        worst: summary.worst,
        mean: summary.mean,
        statistics: Statistics {
            explored: space.explored(),
            reductions: space.view.reductions.clone(),
            ..Statistics::default()
        },
    })
}

fn time(space: &mut Space<'_>, target: Term, measurement: &Measurement) -> Result<Timed, Halted> {
    let Task { scheduler, fairness, .. } = space.problem.task;
    let cost = match (measurement.unit, scheduler) {
        (Unit::Steps, _) | (Unit::Moves, Scheduler::Central) | (Unit::Rounds, Scheduler::Synchronous) => Cost::Steps,
        (Unit::Moves, _) => Cost::Moves,
        (Unit::Rounds, _) => Cost::Rounds,
    };
    let has_coins = space.view.system.has_coins();
    // Weak and strong fairness can be put off, so they take no step off a run.
    let counts_layers =
        !has_coins && cost == Cost::Steps && !matches!(fairness, Fairness::Bounded(_) | Fairness::Random);
    if space.is_dense()
        && counts_layers
        && let Some(timed) = peel::times(space, target)?
    {
        return Ok(timed);
    }
    let starts = space.starts()?;
    let general = |space: &mut Space<'_>, accuracy| {
        values::solve(space, Quantity::Expected(cost, Goal::Configuration(target)), &starts, accuracy)
    };
    let precision = measurement.precision;
    if measurement.exact {
        let solved = general(space, Accuracy::Exact)?;
        return Ok(summarize(space, &starts, solved, precision).expect("exact values are precise"));
    }
    let factors = space.is_dense() && has_coins && scheduler == Scheduler::Synchronous;
    let factored = if factors { synchronous(space, target, &starts, cost, precision)? } else { None };
    let solved = factored.map_or_else(|| general(space, Accuracy::Near(precision)), Ok)?;
    if let Some(timed) = summarize(space, &starts, solved, precision) {
        return Ok(timed);
    }
    for accuracy in [Accuracy::Finer(precision), Accuracy::Exact] {
        let solved = match general(space, accuracy) {
            Err(Halted::Stopped(stopped)) if stopped == values::too_large() => break,
            solved => solved?,
        };
        if let Some(mut timed) = summarize(space, &starts, solved, precision) {
            timed.0.approximate(precision);
            return Ok(timed);
        }
    }
    Err(Stopped::Limit("floating point cannot prove this precision here; try a larger --precision".to_owned()).into())
}

fn synchronous(
    space: &mut Space<'_>,
    target: Term,
    starts: &Set,
    cost: Cost,
    precision: f64,
) -> Result<Option<Solved>, Halted> {
    let outside = space.view.system.terms.not(target);
    let mut finite = space.select(outside)?;
    let doomed = liveness::doomed(space, target, &finite)?;
    // Fairness is owed to fair rules too, and only the general method knows them.
    if !doomed.is_empty() && space.problem.instance.protocol.rules.iter().any(|rule| rule.fair) {
        return Ok(None);
    }
    let infinite = space.steps()?.reaching(doomed, &finite)?;
    finite.subtract(&infinite);
    let Some(bounds) = values::synchronous_times(space, &finite, cost == Cost::Moves, precision)? else {
        return Ok(None);
    };
    let mut bounds = bounds.into_iter();
    let value = |position| match (finite.contains(position), infinite.contains(position)) {
        (true, _) => bounds.next().expect("each finite state has bounds"),
        (_, true) => (f64::INFINITY, f64::INFINITY),
        _ => (0.0, 0.0),
    };
    Ok(Some(Solved { values: Values::Intervals(starts.iter().map(value).collect()), graph: None }))
}

/// `None` if the values are too imprecise.
fn summarize(space: &Space<'_>, starts: &Set, solved: Solved, precision: f64) -> Option<Timed> {
    let (summary, worst) = Summary::of(&solved.values, starts.count() as usize, precision)?;
    let walk = match (&solved.values, &solved.graph) {
        (Values::Integers(times), Some(graph)) if space.problem.task.witnesses && summary.worst != Value::Infinite => {
            values::longest_walk(space, graph, times, worst)
        }
        _ => None,
    };
    Some((summary, starts.iter().nth(worst).expect("the worst is a start"), walk))
}
