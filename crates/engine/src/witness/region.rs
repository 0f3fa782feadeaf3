//! Narrows a dense set of violating states to a part that is small enough to store with its steps.

use hashbrown::HashMap;
use stabcheck_lang::{Fairness, Scheduler};

use super::{MAX_TRAP, too_large};
use crate::explicit::Product;
use crate::halt::Halted;
use crate::set::Set;
use crate::space::Space;
use crate::tuning::Path;

/// Some of `missing` that hold a run from one of the sources to a deadlock or a trap. From `core`
/// the target can be missed for certain.
pub fn region(space: &Space<'_>, sources: &Set, missing: &Set, core: &Set, terminal: Set) -> Result<Set, Halted> {
    let (scheduler, nodes) = (space.problem.task.scheduler, space.view.system.nodes.len() as u32);
    let tuning = &space.view.system.tuning;
    let fan_out = if scheduler == Scheduler::Central { nodes.into() } else { 2u64.saturating_pow(nodes) };
    if missing.count().saturating_mul(fan_out) <= tuning.witness_steps {
        return Ok(missing.clone());
    }
    tuning.note(Path::NarrowedWitness);
    let extension = space.machine().extension(Product::default())?;
    let steps = |position: usize| -> Result<Vec<Vec<usize>>, Halted> {
        space.budget.spend(1)?;
        let successors = space.machine().successors(&extension, &space.state(position))?;
        Ok(successors
            .by_step(space.codec.words)
            .map(|(_, outcomes)| outcomes.map(|to| space.position(to)).collect())
            .collect())
    };
    let among = |set: &Set| sources.iter().find(|&position| set.contains(position));
    let seed = among(&terminal).or_else(|| among(core)).or(sources.first()).expect("there is a source");
    drop(terminal);

    // Breadth first to the core.
    let (mut parents, mut queue, mut at) =
        (HashMap::<_, _>::from([(seed, seed)]), std::collections::VecDeque::new(), seed);
    while !core.contains(at) {
        for target in steps(at)?.into_iter().flatten().filter(|&target| missing.contains(target)) {
            parents.entry(target).or_insert_with(|| {
                queue.push_back(target);
                at
            });
        }
        space.budget.afford(parents.len() as u128 * 48)?;
        at = queue.pop_front().expect("each of these states reaches the core");
    }

    // Then all that can follow if the scheduler stays in it, by the step that adds least.
    let (region, mut stack) = (sources.like(), vec![at]);
    region.insert(at);
    for turn in 0.. {
        let Some(position) = stack.pop() else { break };
        if turn > 8 * MAX_TRAP {
            return Err(too_large());
        }
        let mut staying = steps(position)?;
        staying.retain(|outcomes| outcomes.iter().all(|&target| core.contains(target)));
        if space.problem.task.fairness != Fairness::Random {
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
