//! The largest total cost over all runs: a longest path through the components.

use bitvec::vec::BitVec;
use stabcheck_verdict::{Budget, ResourceLimit};

use super::costs::CostMdp;
use super::solution::INFINITE;
use crate::mdp::{Components, SparseMdp};

/// From each state. Infinite also from those that can reach `infinite`.
pub fn costs(process: &CostMdp, infinite: Option<BitVec>, budget: &Budget) -> Result<Vec<u64>, ResourceLimit> {
    let CostMdp { mdp, is_time, .. } = process;
    let graph = &mdp.graph;
    // A run that stays in a cycle misses the goal, so its time is infinite. But under weak or strong
    // fairness no run stays in a cycle that ends no round, so only a cycle with a cost counts there.
    let any_cycle = *is_time && !process.fairness.forbids_starvation();
    let components = Components::new(graph, budget)?;
    let mut values = vec![0u64; graph.states()];
    for (component, members) in components.iter().enumerate() {
        let mut most = 0;
        for state in members.iter().map(|&state| state as usize) {
            if (*is_time && mdp.is_deadlock(state)) || infinite.as_ref().is_some_and(|infinite| infinite[state]) {
                most = INFINITE;
            }
            for edge in graph.all_edges(state) {
                let target = graph.targets[edge] as usize;
                let cost = process.costs[edge].into();
                let endless = components.of_state[target] as usize == component && (any_cycle || cost > 0);
                most = most.max(if endless { INFINITE } else { values[target].saturating_add(cost) });
            }
        }
        members.iter().for_each(|&state| values[state as usize] = most);
    }
    Ok(values)
}

/// A run to the goal that costs a state's whole value, which must be a finite time.
/// It is given as each step with its outcome.
pub fn run(process: &CostMdp, values: &[u64], start: usize) -> Option<Vec<(usize, usize)>> {
    let graph = &process.mdp.graph;
    // An edge is tight if its cost and its target's value add up to its source's. Tight edges may form
    // cycles of no cost, so following them blindly might never end, and they are searched instead.
    let mut tight = SparseMdp::default();
    let mut steps = Vec::new();
    for (state, &value) in values.iter().enumerate() {
        for step in graph.steps(state) {
            let keeps_up = |&edge: &usize| {
                values[graph.targets[edge] as usize].saturating_add(process.costs[edge].into()) == value
            };
            if graph.edges(step).any(|edge| keeps_up(&edge)) {
                tight.push_step(graph.edges(step).filter(keeps_up).map(|edge| graph.targets[edge]));
                steps.push(step);
            }
        }
        tight.end_state();
    }
    let (_, path) = tight.shortest_path(vec![start], |state| process.mdp.goal[state], |nearest| nearest[0])?;
    Some(path.into_iter().map(|(step, to)| (steps[step], to)).collect())
}
