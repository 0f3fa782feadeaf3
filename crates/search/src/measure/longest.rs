//! Without coins a time is a longest path, which needs a number for each state and no stored step.

use stabcheck_ground::Quantity;
use stabcheck_verdict::Unit;

use super::summary::{OverStarts, Timed};
use crate::base::interruption::Interruption;
use crate::dense::TimeCells;
use crate::explicit::Product;
use crate::properties::quantities::as_longest_run;
use crate::spaces::{BitsetSpace, Space, StateSpace};
use crate::system::Nodes;
use crate::values::INFINITE;
use crate::witness::{Hop, Walk};

/// `None` if the quantity does not suit the method.
pub fn times(space: &mut BitsetSpace<'_>, quantity: Quantity) -> Result<Option<Timed>, Interruption> {
    let context = space.context();
    let wants_run = context.problem.task.witnesses;
    // Stored steps give the shortest of the runs that take longest.
    let is_small = wants_run && context.has_few_steps(context.reduced.system.states() as u64);
    let Some(run) = as_longest_run(context, quantity).filter(|_| !is_small) else { return Ok(None) };
    let starts = space.starts()?;
    let goal = space.select(run.goal)?;
    let Some(times) = space.steps()?.longest(&starts, &goal, run)? else { return Ok(None) };

    let mut starts_by_time = Vec::new();
    let mut endless = 0;
    let mut worst = None;
    for start in starts.iter() {
        let time = times.at(start).unwrap_or(INFINITE);
        if worst.is_none_or(|(_, most)| time > most) {
            worst = Some((start, time));
        }
        if time == INFINITE {
            endless += 1;
            continue;
        }
        if starts_by_time.len() <= time as usize {
            starts_by_time.resize(time as usize + 1, 0);
        }
        starts_by_time[time as usize] += 1;
    }
    let summary = OverStarts::of_counts((0..).zip(starts_by_time).chain([(INFINITE, endless)]));
    let (worst_start, time) = worst.expect("there is a start");
    // The time stands even if the budget does not stretch to its run.
    let walk = (wants_run && time != INFINITE).then(|| descend(space, &times, run.unit, worst_start, time).ok());
    Ok(Some(Timed { summary, worst_start, longest_run: walk.flatten() }))
}

/// A run that takes a state's whole time.
fn descend(
    space: &Space<'_>,
    times: &TimeCells,
    unit: Unit,
    start: usize,
    mut left: u64,
) -> Result<Walk, Interruption> {
    let context = space.context();
    let generator = context.generator();
    let extension = generator.extension(if unit == Unit::Rounds {
        context.problem.product_with_rounds()
    } else {
        Product::default()
    })?;
    let mut walk = Walk { start: space.state(start), hops: Vec::new() };
    let mut state = walk.start.clone();
    state.resize(extension.words(), 0);
    while times.at(space.position(&state)) != Some(0) {
        context.budget.check_cancelled()?;
        let successors = generator.successors(&extension, &state)?;
        let cost = |action| match unit {
            Unit::Steps => 1,
            Unit::Moves => generator.actions().moves(action).count() as u64,
            Unit::Rounds => (extension.pending(&state) == 0).into(),
        };
        let keeps_up = |&(action, to): &(u32, &[u64])| {
            times
                .after(space.position(to), extension.pending(to) as Nodes)
                .is_some_and(|rest| cost(action) + rest == left)
        };
        let edges = successors.by_step(state.len()).flat_map(|(action, outcomes)| outcomes.map(move |to| (action, to)));
        // The last has the most movers, which makes for a short run.
        let (action, to) = edges.filter(keeps_up).last().expect("some step loses no time");
        left -= cost(action);
        walk.hops.push(Hop::new(context, action, to));
        state = to.to_vec();
    }
    Ok(walk)
}
