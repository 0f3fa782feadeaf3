//! Fairness on a large space of bits, where as few steps as possible are stored.
//!
//! The states that can miss a target unfairly are an upper bound. Those that can do so with all enabled nodes
//! moving in each step are a lower bound, since that is fair by every standard. Steps are stored only for
//! what lies between the two: those inside the unfair trap, and counters only where weak fairness is not enough.

use stabcheck_lang::{Fairness, Scheduler};
use stabcheck_verdict::Phase;

use crate::base::interruption::Interruption;
use crate::base::set::Set;
use crate::dense::{BitSteps, Movers};
use crate::explicit::Product;
use crate::mdp::{Avoidance, FairMdp, fair_states};
use crate::spaces::avoiding::positions;
use crate::spaces::state_space::{Avoiding, Lead, Space, Staying};
use crate::tuning::{FastPath, MOST_DETOUR_STEPS, MOST_LOWER_BOUND_TURNS};

/// The violating ones among the sources that can miss the target unfairly.
pub fn violations(
    space: &Space<'_>,
    steps: &BitSteps,
    deadlocks: Set,
    avoiding: Avoiding,
) -> Result<(Set, Lead), Interruption> {
    let Avoiding { mut sources, can_avoid, ends: prob0e } = avoiding;
    let context = space.context();
    context.budget.enter(Phase::Fairness);
    context.budget.claim(4 * sources.bytes())?;
    context.reduced.system.tuning.note(FastPath::FairnessOnBits);
    let fairness = context.problem.task.fairness;
    let certain = certain_ends(space, steps, deadlocks, &prob0e)?;
    if let Some(bound) = fairness.bound() {
        return bounded(space, steps, bound, sources, can_avoid, &prob0e, certain);
    }
    let sure = steps.reaching(certain.clone(), &can_avoid, Movers::Any)?;
    let has_sure_source = sources.meets(&sure);
    let mut lead = Lead { can_avoid: sure, ends: Some((certain, Staying::AllAtOnce)) };
    if !sources.is_subset(&lead.can_avoid) {
        let ends = fair_ends(space, steps, fairness, prob0e, &lead.can_avoid)?;
        let mut reaching = steps.reaching(ends.clone(), &can_avoid, Movers::Any)?;
        if has_sure_source {
            reaching.unite(&lead.can_avoid);
            sources.intersect(&reaching);
        } else {
            sources.intersect(&reaching);
            lead = Lead { can_avoid: reaching, ends: Some((ends, Staying::ByAllSteps)) };
        }
    }
    Ok((sources, lead))
}

/// The deadlocks, and the trap of a scheduler that moves all enabled nodes, where there is one and it counts.
fn certain_ends(space: &Space<'_>, steps: &BitSteps, deadlocks: Set, prob0e: &Set) -> Result<Set, Interruption> {
    let problem = space.context().problem;
    let mut ends = deadlocks;
    // Moving a node does not make it run each of its fair rules.
    if may_move_all(problem.task.scheduler) && !(problem.task.fairness.forbids_starvation() && has_fair_rules(space)) {
        ends.unite(&steps.trap(prob0e.clone(), Movers::All)?);
    }
    Ok(ends)
}

fn may_move_all(scheduler: Scheduler) -> bool {
    match scheduler {
        Scheduler::Distributed | Scheduler::Synchronous => true,
        Scheduler::Central | Scheduler::LocallyCentral => false,
    }
}

fn has_fair_rules(space: &Space<'_>) -> bool {
    !space.context().problem.instance.protocol.fair_groups().is_empty()
}

/// The states of the fair end components, but for those of a set that has all states which can reach it.
fn fair_ends(
    space: &Space<'_>,
    steps: &BitSteps,
    fairness: Fairness,
    mut prob0e: Set,
    settled: &Set,
) -> Result<Set, Interruption> {
    prob0e.subtract(settled);
    let trap = steps.trap(prob0e, Movers::Any)?;
    let explored = space.explore(Product::default(), &trap, &|position| !trap.contains(position))?;
    let mdp = &explored.mdp;
    let fair = FairMdp { mdp, fairness };
    let states = fair_states(&fair, &mdp.graph.predecessors(), &!mdp.goal.clone(), &space.context().budget)?;
    Ok(positions(space, &explored, states.iter_ones()))
}

fn bounded(
    space: &Space<'_>,
    steps: &BitSteps,
    bound: u32,
    mut sources: Set,
    mut can_avoid: Set,
    prob0e: &Set,
    certain: Set,
) -> Result<(Set, Lead), Interruption> {
    let (always, from_zero) = lower_bounds(space, steps, bound, &certain, &can_avoid)?;
    let mut open = sources.clone();
    open.subtract(&from_zero);
    sources.intersect(&from_zero);
    // Without fair rules, a bounded end component lies inside a weakly fair one.
    if !open.is_empty() && !has_fair_rules(space) {
        let sure = steps.reaching(certain.clone(), &can_avoid, Movers::Any)?;
        let mut ends = fair_ends(space, steps, Fairness::Weak, prob0e.clone(), &sure)?;
        ends.unite(&sure);
        can_avoid = steps.reaching(ends, &can_avoid, Movers::Any)?;
        open.intersect(&can_avoid);
    }
    let problem = space.context().problem;
    let is_settled = |position| !can_avoid.contains(position) || always.contains(position);
    let explored = space.explore(problem.product(), &open, &is_settled)?;
    let position = |id| space.position(explored.store.state(id));
    let budget = space.context().budget.minus(explored.other_bytes);
    let Avoidance { mut states, predecessors, .. } = Avoidance::new(&explored.mdp, problem.task.fairness, &budget)?;
    explored.mdp.goal.iter_ones().filter(|&id| always.contains(position(id))).for_each(|id| states.set(id, true));
    predecessors.reaching(states)[..explored.sources].iter_ones().for_each(|id| sources.insert(position(id)));
    let lead = if sources.meets(&certain) {
        Lead { can_avoid: certain.clone(), ends: Some((certain, Staying::AllAtOnce)) }
    } else {
        Lead { can_avoid, ends: None }
    };
    Ok((sources, lead))
}

/// States from which the certain ends can be reached whatever the counters are, and more from which they can
/// if those are 0. A step of all enabled nodes is always allowed and sets the counters to 0, and so are the
/// next K steps after it, whichever they are.
fn lower_bounds(
    space: &Space<'_>,
    steps: &BitSteps,
    bound: u32,
    certain: &Set,
    can_avoid: &Set,
) -> Result<(Set, Set), Interruption> {
    let may_move_all = may_move_all(space.context().problem.task.scheduler);
    let widened = |set: &Set, target: &Set, movers| -> Result<Set, Interruption> {
        let mut wider = can_avoid.clone();
        wider.subtract(set);
        wider = steps.predecessors(wider, target, movers)?;
        wider.unite(set);
        Ok(wider)
    };
    let mut always = certain.clone();
    for turn in 1.. {
        if may_move_all {
            always = steps.reaching(always, can_avoid, Movers::All)?;
        }
        let from_zero =
            (0..bound.min(MOST_DETOUR_STEPS)).try_fold(always.clone(), |set, _| widened(&set, &set, Movers::Any))?;
        let wider = if may_move_all { widened(&always, &from_zero, Movers::All)? } else { always.clone() };
        if wider.is_subset(&always) || turn == MOST_LOWER_BOUND_TURNS {
            return Ok((always, from_zero));
        }
        always = wider;
    }
    unreachable!("the turns are bounded")
}
