//! Without coins a time is a longest path, found by peeling layers off a set of bits.

use std::collections::BTreeMap;

use stabcheck_ground::Term;

use super::summary::{OverStarts, Timed};
use crate::base::interruption::Interruption;
use crate::explicit::Product;

use crate::base::set::Set;
use crate::spaces::{BitsetSpace, Space, StateSpace};
use crate::tuning::{BYTES_OF_A_STORED_STATE, MOST_LAYERS};
use crate::values::INFINITE;
use crate::witness::{Hop, Walk};

/// In steps, with every state as a start. `None` if there are too many layers.
pub fn times(space: &mut BitsetSpace<'_>, target: Term) -> Result<Option<Timed>, Interruption> {
    let mut open = space.select_not(target)?;
    let states = space.context().reduced.system.states() as u64;
    let dead = space.deadlocks(&open)?;
    let mut infinite = space.reach_backward(dead, &open)?;
    open.subtract(&infinite);

    let budget = space.context().budget.clone();
    let wants_run = space.context().problem.task.witnesses;
    let can_store = budget.afford(u128::from(states) * BYTES_OF_A_STORED_STATE).is_ok();
    let mut left = open.count();
    let mut time = 0u64;
    let mut worst = None;
    let mut counts = BTreeMap::from([(0, states - left - infinite.count())]);
    let mut gray = Some(Vec::new()).filter(|_| wants_run);
    let steps = space.steps()?;
    let endless = steps.peel(open, |before, after| {
        time += 1;
        let staying = after.count();
        counts.insert(time, left - staying);
        left = staying;
        worst = before.first().filter(|_| staying == 0);
        let bytes = (time.ilog2() as u128 + 1) * before.words().len() as u128 * 8;
        gray.take_if(|_| time.is_power_of_two() && budget.claim(bytes).is_err());
        gray.iter_mut().for_each(|planes| count_up(planes, time, before));
        time < MOST_LAYERS || !can_store
    })?;
    if time == MOST_LAYERS && can_store {
        return Ok(None);
    }
    infinite.unite(&endless);
    counts.insert(INFINITE, infinite.count());
    let start = infinite.first().or(worst).unwrap_or(0);
    // The time stands even if the budget does not stretch to its run.
    let walk = gray.filter(|_| infinite.is_empty()).and_then(|planes| descend(space, &planes, start, time).ok());
    Ok(Some(Timed { summary: OverStarts::of_counts(counts), worst_start: start, longest_run: walk }))
}

/// Adds 1 to the time of each lasting state. The times are kept as one set for each bit. They are in
/// Gray code, where adding 1 flips a single bit, so that only one set changes.
fn count_up(planes: &mut Vec<Set>, time: u64, lasting: &Set) {
    match planes.get_mut(time.trailing_zeros() as usize) {
        Some(plane) => plane.toggle(lasting),
        None => planes.push(lasting.clone()),
    }
}

fn descend(space: &Space<'_>, planes: &[Set], start: usize, time: u64) -> Result<Walk, Interruption> {
    let extension = space.context().generator().extension(Product::default())?;
    let code = |state: &[u64]| {
        planes.iter().rev().fold(0, |code, plane| code << 1 | u64::from(plane.contains(space.position(state))))
    };
    let mut walk = Walk { start: space.state(start), hops: Vec::new() };
    let mut state = walk.start.clone();
    for left in (0..time).rev() {
        space.context().budget.check_cancelled()?;
        let successors = space.context().generator().successors(&extension, &state)?;
        let mut edges =
            successors.by_step(state.len()).flat_map(|(action, outcomes)| outcomes.map(move |to| (action, to)));
        let (action, to) =
            edges.find(|(_, to)| code(to) == left ^ left >> 1).expect("some successor is one layer down");
        walk.hops.push(Hop::new(space.context(), action, to));
        state = to.to_vec();
    }
    Ok(walk)
}
