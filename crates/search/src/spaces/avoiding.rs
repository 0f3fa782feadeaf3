//! The plain ways to find the runs that miss a target, which any space may use.

use stabcheck_ground::Term;

use super::state_space::{Avoiding, Evidence, Space, StateSpace};
use crate::base::interruption::Interruption;
use crate::base::set::Set;
use crate::explicit::Explored;
use crate::mdp::Avoidance;

/// States from which some scheduler reaches the target with probability 0: the deadlocks outside it, and a trap that
/// has every end component. Every state that can avoid the target can reach one of these. Under `random` fairness
/// they are the states with no path to the target. Any other fairness is ignored.
///
/// `trap` finds the trap, given the states outside the target.
pub fn prob0e<'a, S: StateSpace<'a>>(
    space: &mut S,
    target: Term,
    trap: impl FnOnce(&mut S, Set) -> Result<Set, Interruption>,
) -> Result<Set, Interruption> {
    let mut outside = space.select_not(target)?;
    if space.context().problem.task.fairness.is_random() {
        let inside = space.select(target)?;
        outside.subtract(&space.reach_backward(inside, &outside)?);
        return Ok(outside);
    }
    // As a rule there is no deadlock, and then that set need not be held beside the trap.
    let deadlocks = Some(space.deadlocks(&outside)?).filter(|deadlocks| !deadlocks.is_empty());
    let mut ends = trap(space, outside)?;
    deadlocks.iter().for_each(|deadlocks| ends.unite(deadlocks));
    Ok(ends)
}

/// Answers `StateSpace::fair_violations` from the end components of all the steps, with their counters.
pub fn by_stored_steps(space: &Space<'_>, avoiding: Avoiding) -> Result<(Set, Evidence), Interruption> {
    let Avoiding { sources, can_avoid, ends } = avoiding;
    drop(ends);
    let explored =
        space.explore(space.context().problem.product(), &sources, &|position| !can_avoid.contains(position))?;
    let avoidance = avoidance(space, &explored)?;
    let violating = positions(space, &explored, avoidance.states[..explored.sources].iter_ones());
    Ok((violating, Evidence::EndComponents(Box::new((explored, avoidance)))))
}

/// Under the task's fairness.
pub fn avoidance(space: &Space<'_>, explored: &Explored) -> Result<Avoidance, Interruption> {
    let context = space.context();
    Ok(Avoidance::new(&explored.mdp, context.problem.task.fairness, &context.budget.minus(explored.other_bytes))?)
}

/// Some explored states, as a set of the space.
pub fn positions(space: &Space<'_>, explored: &Explored, states: impl Iterator<Item = usize>) -> Set {
    let set = space.empty();
    states.for_each(|id| set.insert(space.position(explored.store.state(id))));
    set
}
