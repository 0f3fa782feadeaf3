//! Narrows a dense set of violating states to a part that is small enough to store with its steps.

use hashbrown::HashMap;

use super::walk::{MAX_TRAP, too_large};
use crate::explicit::Product;
use crate::interruption::Interruption;
use crate::set::Set;
use crate::space::Space;
use crate::tuning::Path;

/// A part of `can_avoid` that contains a run from one of the sources to a deadlock or a trap, and that trap.
pub fn region(
    space: &Space<'_>,
    sources: &Set,
    can_avoid: &Set,
    prob0e: &Set,
    deadlocks: Set,
) -> Result<Set, Interruption> {
    let context = space.context();
    let scheduler = context.problem.task.scheduler;
    let nodes = context.reduced.system.nodes.len() as u32;
    let tuning = &context.reduced.system.tuning;
    let fan_out = if scheduler.moves_several() { 2u64.saturating_pow(nodes) } else { nodes.into() };
    if can_avoid.count().saturating_mul(fan_out) <= tuning.witness_steps {
        return Ok(can_avoid.clone());
    }
    tuning.note(Path::NarrowedWitness);
    let extension = context.generator().extension(Product::default())?;
    let steps = |position: usize| -> Result<Vec<Vec<usize>>, Interruption> {
        context.budget.spend(1)?;
        let successors = context.generator().successors(&extension, &space.state(position))?;
        Ok(successors
            .by_step(context.codec.words)
            .map(|(_, outcomes)| outcomes.map(|to| space.position(to)).collect())
            .collect())
    };
    let among = |set: &Set| sources.iter().find(|&position| set.contains(position));
    let seed = among(&deadlocks).or_else(|| among(prob0e)).or(sources.first()).expect("there is a source");
    drop(deadlocks);

    // Breadth first to a state of `prob0e`.
    let (mut parents, mut queue, mut at) =
        (HashMap::<_, _>::from([(seed, seed)]), std::collections::VecDeque::new(), seed);
    while !prob0e.contains(at) {
        for target in steps(at)?.into_iter().flatten().filter(|&target| can_avoid.contains(target)) {
            parents.entry(target).or_insert_with(|| {
                queue.push_back(target);
                at
            });
        }
        context.budget.afford(parents.len() as u128 * 48)?;
        at = queue.pop_front().expect("each of these states reaches `prob0e`");
    }

    // Then all that can follow if the scheduler stays in `prob0e`, each time by the step that adds the
    // fewest new states.
    let (region, mut stack) = (sources.like(), vec![at]);
    region.insert(at);
    for turn in 0.. {
        let Some(position) = stack.pop() else { break };
        if turn > 8 * MAX_TRAP {
            return Err(too_large());
        }
        let mut staying = steps(position)?;
        staying.retain(|outcomes| outcomes.iter().all(|&target| prob0e.contains(target)));
        if !context.problem.task.fairness.is_random() {
            staying.sort_by_key(|outcomes| outcomes.iter().filter(|&&target| !region.contains(target)).count());
            staying.truncate(1);
        }
        for target in staying.into_iter().flatten() {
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
