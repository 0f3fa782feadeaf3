//! Narrows a dense set of violating states to a part that is small enough to store with its steps.

use hashbrown::HashMap;

use super::walk::{MAX_TRAP, too_large};
use crate::base::interruption::Interruption;
use crate::base::set::Set;
use crate::explicit::Product;
use crate::spaces::{Space, Staying};
use crate::tuning::FastPath;

/// A part of `can_avoid` that contains a run from one of the sources to a deadlock or a trap, and that trap.
pub fn region(
    space: &Space<'_>,
    sources: &Set,
    can_avoid: &Set,
    (ends, staying): &(Set, Staying),
    deadlocks: Set,
) -> Result<Set, Interruption> {
    let context = space.context();
    if context.has_few_steps(can_avoid.count()) {
        return Ok(can_avoid.clone());
    }
    context.reduced.system.tuning.note(FastPath::NarrowedWitness);
    let extension = context.generator().extension(Product::default())?;
    // Each as its number of movers and its outcomes.
    let steps = |position: usize| -> Result<Vec<(usize, Vec<usize>)>, Interruption> {
        context.budget.spend(1)?;
        let successors = context.generator().successors(&extension, &space.state(position))?;
        let actions = context.generator().actions();
        let step = |(action, outcomes): (u32, std::slice::Chunks<'_, u64>)| {
            (actions.moves(action).count(), outcomes.map(|to| space.position(to)).collect())
        };
        Ok(successors.by_step(context.codec.words).map(step).collect())
    };
    let among = |set: &Set| sources.iter().find(|&position| set.contains(position));
    let seed = among(&deadlocks).or_else(|| among(ends)).or(sources.first()).expect("there is a source");
    drop(deadlocks);

    // Breadth first to a state of `ends`.
    let mut parents = HashMap::<_, _>::from([(seed, seed)]);
    let mut queue = std::collections::VecDeque::new();
    let mut at = seed;
    while !ends.contains(at) {
        for target in steps(at)?.into_iter().flat_map(|step| step.1).filter(|&target| can_avoid.contains(target)) {
            parents.entry(target).or_insert_with(|| {
                queue.push_back(target);
                at
            });
        }
        context.budget.afford(parents.len() as u128 * 48)?;
        at = queue.pop_front().expect("each of these states reaches `ends`");
    }

    // Then all that can follow if the scheduler stays in `ends`, each time by the step that adds the
    // fewest new states.
    let region = sources.like();
    let mut stack = vec![at];
    region.insert(at);
    for turn in 0.. {
        let Some(position) = stack.pop() else { break };
        // The steps of a fair end component have been stored before, and a small part of it may do.
        if turn > 8 * MAX_TRAP && (*staying != Staying::ByAllSteps || context.problem.task.fairness.is_random()) {
            return Err(too_large());
        }
        let mut taken = steps(position)?;
        let enabled = taken.iter().map(|step| step.0).max();
        taken.retain(|(movers, outcomes)| {
            (*staying != Staying::AllAtOnce || Some(*movers) == enabled) && outcomes.iter().all(|&to| ends.contains(to))
        });
        if *staying != Staying::ByAllSteps {
            taken.sort_by_key(|step| step.1.iter().filter(|&&target| !region.contains(target)).count());
            taken.truncate(1);
        }
        for target in taken.into_iter().flat_map(|step| step.1) {
            if !region.contains(target) {
                region.insert(target);
                stack.push(target);
            }
        }
    }
    while at != seed {
        at = parents[&at];
        region.insert(at);
    }
    Ok(region)
}
