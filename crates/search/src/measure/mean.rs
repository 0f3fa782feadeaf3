//! Times from equations: in floating point first, and in wider numbers while that is too imprecise.

use stabcheck_ground::{Cost, Quantity, Term};
use stabcheck_verdict::{Measurement, Reason, ResourceLimit, SearchLimit, Value};

use super::coins;
use super::orbits::Orbits;
use super::summary::{OverStarts, Timed};
use crate::base::interruption::Interruption;
use crate::base::set::Set;
use crate::properties::quantities::{self, Shortcuts, Solved};
use crate::spaces::{BitsetSpace, Space, StateSpace};
use crate::system::scheduling::moves_all_enabled;
use crate::values::{self, Accuracy, Values};
use crate::witness::Walk;

pub fn by_stored_steps(
    space: &mut Space<'_>,
    quantity: Quantity,
    measurement: &Measurement,
) -> Result<Timed, Interruption> {
    let starts = space.starts()?;
    refine(space, &starts, measurement, |space, accuracy| {
        quantities::solve(space, quantity, &starts, accuracy, Shortcuts::default())
    })
}

/// Bits tell cheaply where the time is infinite, and have room for a table of orbits.
pub fn on_bits(
    space: &mut BitsetSpace<'_>,
    quantity: Quantity,
    plain_target: Term,
    measurement: &Measurement,
) -> Result<Timed, Interruption> {
    let problem = space.context().problem;
    let fairness = problem.task.fairness;
    let has_coins = space.context().reduced.system.has_coins();
    let target = quantity.goal().term();
    let prob0e = space.prob0e(target)?;
    let always_arrives = prob0e.is_empty();
    // Rounds, counters and fairness tell the nodes apart, and so does a longest run.
    let is_anonymous = (has_coins || fairness.is_random())
        && quantity.cost() != Cost::Rounds
        && fairness.bound().is_none()
        && (always_arrives || !fairness.forbids_starvation())
        && problem.owes_all();
    let orbits = if is_anonymous { Orbits::new(space, plain_target)? } else { None };
    let starts = space.starts()?;
    let mut sources = starts.clone();
    orbits.iter().for_each(|orbits| sources.intersect(&orbits.representatives));
    let of_starts = |values: Values| match &orbits {
        Some(orbits) => values.at(&orbits.places(&starts)),
        None => values,
    };

    // A fair rule may rule out a trap, and only the stored steps take fairness into account.
    let has_plain_steps = quantity.cost() != Cost::Rounds
        && problem.owes_all()
        && (always_arrives || problem.instance.protocol.fair_groups().is_empty());
    if has_coins && has_plain_steps && moves_all_enabled(problem.task.scheduler) && !measurement.exact {
        let mut finite = space.reachable_not(target)?;
        let infinite = space.reach_backward(prob0e, &finite)?;
        finite.subtract(&infinite);
        orbits.iter().for_each(|orbits| finite.intersect(&orbits.representatives));
        let bounds = coins::synchronous_times(space, &finite, orbits.as_ref(), quantity.cost(), measurement.precision)?;
        let values = bounds.map(|bounds| of_starts(of_sources(&sources, &finite, &infinite, bounds)));
        let solved = values.map(|values| Solved { values, process: None });
        if let Some(timed) = solved.and_then(|solved| summarize(space, &starts, solved, measurement.precision)) {
            return Ok(timed);
        }
    }

    let codec = space.context().codec.clone();
    let layout = space.layout().clone();
    let rename = orbits.as_ref().map(|orbits| {
        move |state: &mut [u64]| {
            let position = layout.position(codec.fields.iter().map(|field| field.get(state)));
            state.copy_from_slice(orbits.packed(position));
        }
    });
    let shortcuts = Shortcuts { always_arrives, renaming: rename.as_ref().map(|rename| rename as _) };
    refine(space, &starts, measurement, |space, accuracy| {
        let Solved { values, process } = quantities::solve(space, quantity, &sources, accuracy, shortcuts)?;
        Ok(Solved { values: of_starts(values), process })
    })
}

/// Given the bounds of the `finite` states. A source that is in neither set has arrived.
fn of_sources(sources: &Set, finite: &Set, infinite: &Set, bounds: Vec<(f64, f64)>) -> Values {
    let mut bounds = finite.iter().zip(bounds).filter(|&(position, _)| sources.contains(position));
    let value = |position| {
        if finite.contains(position) {
            bounds.next().expect("each finite state has bounds").1
        } else if infinite.contains(position) {
            (f64::INFINITY, f64::INFINITY)
        } else {
            (0.0, 0.0)
        }
    };
    Values::Intervals(sources.iter().map(value).collect())
}

/// Solves more and more accurately, until the values are as precise as the measurement asks.
fn refine<'a>(
    space: &mut Space<'a>,
    starts: &Set,
    measurement: &Measurement,
    solve: impl Fn(&mut Space<'a>, Accuracy) -> Result<Solved, Interruption>,
) -> Result<Timed, Interruption> {
    let precision = measurement.precision;
    let solved = solve(space, if measurement.exact { Accuracy::Exact } else { Accuracy::Near(precision) })?;
    if let Some(timed) = summarize(space, starts, solved, precision) {
        return Ok(timed);
    }
    for accuracy in [Accuracy::Finer(precision), Accuracy::Exact] {
        let solved = match solve(space, accuracy) {
            Err(Interruption::ResourceLimit(ResourceLimit::GaveUp(Reason::Search(SearchLimit::LongFractions)))) => {
                break;
            }
            solved => solved?,
        };
        if let Some(mut timed) = summarize(space, starts, solved, precision) {
            timed.summary.approximate(precision);
            return Ok(timed);
        }
    }
    Err(ResourceLimit::from(SearchLimit::Precision).into())
}

/// `None` if the values are too imprecise.
fn summarize(space: &Space<'_>, starts: &Set, solved: Solved, precision: f64) -> Option<Timed> {
    let (summary, worst) = OverStarts::of(&solved.values, starts.count() as usize, precision)?;
    let wants_run = space.context().problem.task.witnesses && summary.worst != Value::Infinite;
    let longest_run = match (&solved.values, &solved.process) {
        (Values::Integers(times), Some((process, store))) if wants_run => {
            let path = values::longest::run(process, times, worst);
            path.map(|path| Walk::along(space.context(), &process.mdp, store, worst, &path))
        }
        _ => None,
    };
    Some(Timed { summary, worst_start: starts.iter().nth(worst).expect("the worst is a start"), longest_run })
}
