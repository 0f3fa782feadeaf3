//! `eventually always`: the starts from which a predicate can be false again and again, or at a run's end.
//!
//! With probability 1 an infinite run stays in one fair end component, where the scheduler can take every
//! step again and again. So it is enough to look for a *lapse* in each: a step that breaks the predicate,
//! or that leaves a state where it is false.

use bitvec::vec::BitVec;
use stabcheck_ground::{Goal, Term};

use super::quantities::on_edges;
use super::stable::where_broken;
use crate::base::interruption::Interruption;
use crate::base::set::Set;
use crate::explicit::{Explored, Product};
use crate::mdp::{Avoidance, FairMdp, bottom_components, end_components};
use crate::spaces::{Evidence, Space, positions};

/// There is evidence if there are any.
pub fn violations(space: &mut Space<'_>, goal: Goal) -> Result<(Set, Option<Evidence>), Interruption> {
    let everywhere = space.reachable(Term::TRUE)?;
    let mut broken = where_broken(space, goal)?;
    broken.intersect(&everywhere);
    let mut ends = lasting(space, &broken, &everywhere)?;
    // Under `bounded:K` too a deadlock that is reachable at all is reached from a start.
    let bad_deadlocks = space.deadlocks(&broken)?;
    let problem = space.context().problem;
    if !ends.is_empty() && problem.task.fairness.forbids_starvation() {
        // Fairness may rule out all of them, and then the states that only lead there need not be stored.
        let explored = space.explore(Product::default(), &ends, &|position| !ends.contains(position))?;
        let avoidance = lapses(space, &explored, goal, &broken)?;
        ends = positions(space, &explored, avoidance.states.iter_ones());
    }
    ends.unite(&bad_deadlocks);
    if ends.is_empty() {
        return Ok((ends, None));
    }
    let may_fail = space.reach_backward(ends, &everywhere)?;
    let mut candidates = space.starts()?;
    candidates.intersect(&may_fail);
    let explored = space.explore(problem.product(), &candidates, &|position| !may_fail.contains(position))?;
    let avoidance = lapses(space, &explored, goal, &broken)?;
    let violating = positions(space, &explored, avoidance.states[..explored.sources].iter_ones());
    Ok((violating, Some(Evidence::EndComponents(Box::new((explored, avoidance))))))
}

/// A set that has every end component with a lapse: the largest trap in which each state can reach a broken one.
fn lasting(space: &mut Space<'_>, broken: &Set, everywhere: &Set) -> Result<Set, Interruption> {
    let mut set = space.reach_backward(broken.clone(), everywhere)?;
    loop {
        let trap = space.trap(set)?;
        let mut left = broken.clone();
        left.intersect(&trap);
        set = space.reach_backward(left, &trap)?;
        if trap.is_subset(&set) {
            return Ok(set);
        }
    }
}

/// The fair end components that have a lapse, and the states that can reach one of those or a broken deadlock.
fn lapses(space: &mut Space<'_>, explored: &Explored, goal: Goal, broken: &Set) -> Result<Avoidance, Interruption> {
    let mdp = &explored.mdp;
    let graph = &mdp.graph;
    let is_broken: BitVec =
        (0..graph.states()).map(|id| broken.contains(space.position(explored.store.state(id)))).collect();
    let lapses: BitVec = match goal {
        Goal::Configuration(_) => {
            let of_state = |state| std::iter::repeat_n(is_broken[state], graph.steps(state).len());
            (0..graph.states()).flat_map(of_state).collect()
        }
        Goal::Step(holds) => {
            let holds = on_edges(space.context(), explored, holds)?;
            (0..graph.step_count()).map(|step| holds[graph.edges(step)].contains(&false)).collect()
        }
    };
    let context = space.context();
    let fairness = context.problem.task.fairness;
    let budget = context.budget.minus(explored.other_bytes + mdp.bytes_to_analyse());
    let predecessors = graph.predecessors();
    let mut ends: BitVec = (0..graph.states()).map(|state| mdp.is_deadlock(state) && is_broken[state]).collect();
    let mut traps = Vec::new();
    if fairness.is_random() {
        let has_lapse = |states: &Vec<u32>| states.iter().any(|&state| lapses[graph.steps(state as usize)].any());
        let bottoms = bottom_components(graph, &budget)?;
        bottoms.into_iter().filter(has_lapse).flatten().for_each(|state| ends.set(state as usize, true));
    } else {
        traps = end_components(&FairMdp { mdp, fairness }, &predecessors, &budget)?;
        traps.retain(|trap| trap.steps.iter().any(|&step| lapses[step as usize]));
        traps.iter().flat_map(|trap| &trap.states).for_each(|&state| ends.set(state as usize, true));
    }
    Ok(Avoidance { states: predecessors.reaching(ends), traps, predecessors, lapses: Some(lapses) })
}
