//! Builds the space for a measurement, and chooses its method.

use stabcheck_ground::{Cost, Goal, Quantity, Term};
use stabcheck_lang::{Fairness, Instance};
use stabcheck_verdict::{Budget, Measured, Measurement, NoAnswer, ResourceLimit, SearchLimit, Statistics, Task, Unit};

use super::summary::Timed;
use super::{longest, mean, peel};
use crate::base::interruption::{Interruption, of_whole};
use crate::problem::{Problem, check_limits};
use crate::properties::{on_diagrams, safety, stable};
use crate::reduce::{Observation, Reducer};
use crate::spaces::{self, Begun, BitsetSpace, Context, ListedSpace, Needs, StateSpace};
use crate::system::scheduling::moves_all_enabled;
use crate::tuning::{Tuning, has_room_for_times};
use crate::witness;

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
    let legitimate = problem.ground.legitimate.ok_or(ResourceLimit::from(SearchLimit::NoLegitimate))?;
    let observation = Observation { steps: true, ..problem.observation(vec![legitimate.holds, legitimate.fails]) };
    let coordinates = reducer.coordinates(&problem.plain, &observation, &problem.budget)?;
    let reduced = reducer.reduce(&problem.plain, coordinates, &observation);
    let target = reduced.term(legitimate.holds);
    let fails = reduced.term(legitimate.fails);
    let mut listed = space_for(Context::new(&problem, reduced, Needs::default()), target)?;
    let quantity = Quantity::Expected(cost(&problem, measurement.unit), Goal::Configuration(target));
    let prepared = stable::solve_all(listed.space()).and_then(|()| safety::rule_out(listed.space(), fails));
    let timed = prepared.and_then(|()| match &mut listed {
        ListedSpace::Bits(space) => on_bits(space, quantity, legitimate.holds, measurement),
        ListedSpace::Hashed(space) => mean::by_stored_steps(&mut **space, quantity, measurement),
    });
    let space = listed.space();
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

/// Times need listed states. Diagrams can still find the reachable ones, and those from which a run may miss the target.
fn space_for(context: Context<'_>, target: Term) -> Result<ListedSpace<'_>, NoAnswer> {
    let fairness = context.problem.task.fairness;
    let is_a_mean = fairness.is_random() || context.reduced.system.has_coins();
    let mut begun = spaces::begin(context)?;
    if let Begun::Diagrams(space) = &mut begun
        && is_a_mean
    {
        // The space keeps what it finds. Fairness can be put off, so its traps count too.
        let fairness = if fairness.is_random() { fairness } else { Fairness::Unfair };
        let _ = space.attempt(|space| {
            let outside = space.reachable_not(target)?;
            on_diagrams::prob0e(space, target, &outside, fairness)
        });
    }
    begun.into_listed(vec![target])
}

/// A unit that counts the same as steps is measured in steps.
fn cost(problem: &Problem<'_>, unit: Unit) -> Cost {
    let scheduler = problem.task.scheduler;
    match unit {
        Unit::Moves if scheduler.moves_several() => Cost::Moves,
        Unit::Rounds if !moves_all_enabled(scheduler) || problem.rounds_await_rules() => Cost::Rounds,
        Unit::Steps | Unit::Moves | Unit::Rounds => Cost::Steps,
    }
}

fn on_bits(
    space: &mut BitsetSpace<'_>,
    quantity: Quantity,
    plain_target: Term,
    measurement: &Measurement,
) -> Result<Timed, Interruption> {
    if quantity.cost() == Cost::Steps
        && suits_peeling(space.context())
        && let Some(timed) = peel::times(space, quantity.goal().term())?
    {
        return Ok(timed);
    }
    match longest::times(space, quantity)? {
        Some(timed) => Ok(timed),
        None => mean::on_bits(space, quantity, plain_target, measurement),
    }
}

fn suits_peeling(context: &Context<'_>) -> bool {
    let Context { problem, reduced, budget, .. } = context;
    let allows_every_finite_run = match problem.task.fairness {
        // Weak and strong fairness can be put off, so they take no step off a run.
        Fairness::Unfair | Fairness::Weak | Fairness::Strong => true,
        Fairness::Bounded(_) | Fairness::Random => false,
    };
    // It charges every step, and takes every state for a start.
    let is_sound =
        allows_every_finite_run && !reduced.system.has_coins() && problem.owes_all() && problem.ground.starts.is_none();
    // A pass for each step beats a visit to each state while passes are cheap, and it needs the least memory.
    let states = reduced.system.states();
    let has_cheap_passes = !problem.task.scheduler.moves_several() || context.has_few_steps(states as u64);
    is_sound && (has_cheap_passes || !has_room_for_times(states, budget))
}
