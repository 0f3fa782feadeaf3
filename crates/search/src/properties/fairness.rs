//! Fairness on a large space of bits, where as few steps as possible are stored.
//!
//! The states that can miss a target unfairly are an upper bound. Those that can do so with all enabled nodes
//! moving in each step are a lower bound, since that is fair by every standard. Steps are stored only for
//! what lies between the two: those inside the unfair trap, and counters only where weak fairness is not enough.

use stabcheck_lang::{Fairness, Scheduler};
use stabcheck_verdict::Phase;

use crate::base::interruption::Interruption;
use crate::base::set::Set;
use crate::dense::{Movers, Steps};
use crate::explicit::Product;
use crate::mdp::Avoidance;
use crate::spaces::Space;
use crate::tuning::Path;

/// Under `bounded:K`, the most passes that are spent on the lower bound, and the most steps of a detour.
const MAX_TURNS: u32 = 16;
const MAX_DETOUR: u32 = 4;

/// How a scheduler that counts keeps a run in a trap.
#[derive(Clone, Copy, PartialEq)]
pub enum Staying {
    /// By any one step that stays.
    Somehow,
    /// By moving all enabled nodes.
    AllAtOnce,
    /// By some of the steps that stay, nobody knows which.
    ByAllSteps,
}

/// Where to look for a witness.
pub struct Lead {
    /// Some violating source is among these, and leads to `ends` without leaving them.
    pub can_avoid: Set,
    /// Deadlocks, and traps of a scheduler that counts. `None` if nothing short of the counters finds one.
    pub ends: Option<(Set, Staying)>,
}

fn steps<'a>(space: &'a mut Space<'_>) -> Result<&'a Steps, Interruption> {
    Ok(space.bit_parallel_steps()?.expect("this is a space of bits"))
}

/// Under `bounded:K` with coins, the deadlocks and a trap that has every bounded end component. It is often much
/// smaller than the unfair one, since coins that change nothing can use up a scheduler's bound.
pub fn ends_in_turn(space: &mut Space<'_>, outside: &Set) -> Result<Option<Set>, Interruption> {
    let context = space.context();
    let has_turns = context.problem.task.fairness.bound().is_some() && context.problem.owes_all();
    if !has_turns || !context.reduced.system.has_coins() || !space.is_bit_parallel() {
        return Ok(None);
    }
    let mut ends = steps(space)?.trap(outside.clone(), Movers::InTurn)?;
    ends.unite(&space.deadlocks(outside)?);
    Ok(Some(ends))
}

/// The violating ones among the sources that can miss the target unfairly.
pub fn violations(
    space: &mut Space<'_>,
    mut sources: Set,
    can_avoid: Set,
    prob0e: Set,
) -> Result<(Set, Lead), Interruption> {
    let context = space.context();
    context.budget.enter(Phase::Fairness);
    context.budget.claim(4 * size_of_val(sources.words()) as u128)?;
    context.reduced.system.tuning.note(Path::FairnessOnBits);
    let fairness = context.problem.task.fairness;
    let certain = certain_ends(space, &prob0e)?;
    if let Some(bound) = fairness.bound() {
        return bounded(space, bound, sources, can_avoid, &prob0e, certain);
    }
    let sure = steps(space)?.reaching(certain.clone(), &can_avoid, Movers::Any)?;
    let has_sure_source = sources.meets(&sure);
    let mut lead = Lead { can_avoid: sure, ends: Some((certain, Staying::AllAtOnce)) };
    if !sources.is_subset(&lead.can_avoid) {
        let ends = fair_ends(space, fairness, prob0e, &lead.can_avoid)?;
        let mut reaching = steps(space)?.reaching(ends.clone(), &can_avoid, Movers::Any)?;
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
fn certain_ends(space: &mut Space<'_>, prob0e: &Set) -> Result<Set, Interruption> {
    let problem = space.context().problem;
    let mut ends = space.deadlocks(prob0e)?;
    // Moving a node does not make it run each of its fair rules.
    if may_move_all(problem.task.scheduler) && !(problem.task.fairness.forbids_starvation() && has_fair_rules(space)) {
        ends.unite(&steps(space)?.trap(prob0e.clone(), Movers::All)?);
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
fn fair_ends(space: &mut Space<'_>, fairness: Fairness, mut prob0e: Set, settled: &Set) -> Result<Set, Interruption> {
    prob0e.subtract(settled);
    let trap = space.trap(prob0e)?;
    let explored = space.explore(Product::default(), &trap, &|position| !trap.contains(position))?;
    let avoidance = Avoidance::new(&explored.mdp, fairness, &space.context().budget.minus(explored.other_bytes))?;
    let ends = space.empty();
    for &id in avoidance.traps.iter().flat_map(|component| &component.states) {
        ends.insert(space.position(explored.store.state(id as usize)));
    }
    Ok(ends)
}

fn bounded(
    space: &mut Space<'_>,
    bound: u32,
    mut sources: Set,
    mut can_avoid: Set,
    prob0e: &Set,
    certain: Set,
) -> Result<(Set, Lead), Interruption> {
    let (always, from_zero) = lower_bounds(space, bound, &certain, &can_avoid)?;
    let mut open = sources.clone();
    open.subtract(&from_zero);
    sources.intersect(&from_zero);
    // Without fair rules, a bounded end component lies inside a weakly fair one.
    if !open.is_empty() && !has_fair_rules(space) {
        let sure = steps(space)?.reaching(certain.clone(), &can_avoid, Movers::Any)?;
        let mut ends = fair_ends(space, Fairness::Weak, prob0e.clone(), &sure)?;
        ends.unite(&sure);
        can_avoid = steps(space)?.reaching(ends, &can_avoid, Movers::Any)?;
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
fn lower_bounds(space: &mut Space<'_>, bound: u32, certain: &Set, can_avoid: &Set) -> Result<(Set, Set), Interruption> {
    let may_move_all = may_move_all(space.context().problem.task.scheduler);
    let steps = steps(space)?;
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
            (0..bound.min(MAX_DETOUR)).try_fold(always.clone(), |set, _| widened(&set, &set, Movers::Any))?;
        let wider = if may_move_all { widened(&always, &from_zero, Movers::All)? } else { always.clone() };
        if wider.is_subset(&always) || turn == MAX_TURNS {
            return Ok((always, from_zero));
        }
        always = wider;
    }
    unreachable!("the turns are bounded")
}
