//! `converges to` and `leads to`: the states from which a target may be missed.
//!
//! Set algebra decides the question for an unfair or a random scheduler. What converges unfairly
//! converges fairly, so other kinds of fairness are looked at only among the states where that fails.

use stabcheck_ground::Term;
use stabcheck_lang::Fairness;

use super::fairness::{self, Lead, Staying};
use crate::base::interruption::Interruption;
use crate::base::set::Set;
use crate::diagram::Prob0e;
use crate::explicit::{Explored, Product};
use crate::mdp::Avoidance;
use crate::spaces::{Sources, Space};

/// What a verdict leaves behind that a witness can be found in.
pub enum Evidence {
    /// Sets of states, from which a few are picked to store their steps.
    Sets(Lead),
    /// The steps that the space stored on the way.
    Stored(Box<Explored>),
    EndComponents(Box<(Explored, Avoidance)>),
}

/// The sources from which a scheduler that counts can miss the target. There is evidence if there are any.
pub fn violations(
    space: &mut Space<'_>,
    sources: Sources,
    target: Term,
) -> Result<(Set, Option<Evidence>), Interruption> {
    let outside = space.select_not(target)?;
    let outside = space.reach_forward(sources, outside)?;
    let prob0e = fairness::ends_in_turn(space, &outside)?.map_or_else(|| prob0e(space, target, &outside), Ok)?;
    if prob0e.is_empty() {
        drop(space.take_stored());
        return Ok((prob0e, None));
    }
    let can_avoid = space.reach_backward(prob0e.clone(), &outside)?;
    drop(outside);
    let stored = space.take_stored();
    let mut candidates = space.sources(sources)?;
    candidates.intersect(&can_avoid);
    let problem = space.context().problem;
    let staying = match problem.task.fairness {
        _ if candidates.is_empty() => return Ok((candidates, None)),
        Fairness::Unfair => Some(Staying::Somehow),
        Fairness::Random => Some(Staying::ByAllSteps),
        Fairness::Weak | Fairness::Strong | Fairness::Bounded(_) => None,
    };
    if let Some(staying) = staying {
        let sets = || Evidence::Sets(Lead { can_avoid, ends: Some((prob0e, staying)) });
        return Ok((candidates, Some(stored.map(Box::new).map_or_else(sets, Evidence::Stored))));
    }
    if space.is_bit_parallel() && !space.context().has_few_steps(can_avoid.count()) {
        let (violating, lead) = fairness::violations(space, candidates, can_avoid, prob0e)?;
        return Ok((violating, Some(Evidence::Sets(lead))));
    }
    drop(prob0e);
    let explored = match stored.filter(|_| problem.product() == Product::default()) {
        Some(stored) => stored,
        None => space.explore(problem.product(), &candidates, &|position| !can_avoid.contains(position))?,
    };
    let avoidance = avoidance(space, &explored)?;
    let violating = space.empty();
    avoidance.states[..explored.sources]
        .iter_ones()
        .for_each(|id| violating.insert(space.position(explored.store.state(id))));
    Ok((violating, Some(Evidence::EndComponents(Box::new((explored, avoidance))))))
}

/// States of `outside` from which some scheduler reaches the target with probability 0: the deadlocks and
/// a trap that has every end component. Every state that can avoid the target can reach one of these. Under
/// `random` fairness they are the states with no path to the target. Any other fairness is ignored.
///
/// `outside` must have no state of the target, and each of its steps must lead into it or to the target.
pub fn prob0e(space: &mut Space<'_>, target: Term, outside: &Set) -> Result<Set, Interruption> {
    let mut never = match space.prob0e(target) {
        Some(Prob0e::Exactly(mut never)) => {
            never.intersect(outside);
            return Ok(never);
        }
        Some(Prob0e::EndComponentsWithin(mut within)) => {
            within.intersect(outside);
            within
        }
        None => outside.clone(),
    };
    if space.context().problem.task.fairness.is_random() {
        let inside = space.select(target)?;
        never.subtract(&space.reach_backward(inside, outside)?);
        return Ok(never);
    }
    // As a rule the trap is empty, and then it need not be held beside the deadlocks.
    let trap = Some(space.trap(never)?).filter(|trap| !trap.is_empty());
    let mut never = space.deadlocks(outside)?;
    trap.iter().for_each(|trap| never.unite(trap));
    Ok(never)
}

/// Under the task's fairness.
pub fn avoidance(space: &Space<'_>, explored: &Explored) -> Result<Avoidance, Interruption> {
    let context = space.context();
    Ok(Avoidance::new(&explored.mdp, context.problem.task.fairness, &context.budget.minus(explored.other_bytes))?)
}
