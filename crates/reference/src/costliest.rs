//! A run that shows where the value of a `most` comes from.

use dashu_ratio::RBig;
use stabcheck_lang::model::{Cost, Quantity};
use stabcheck_semantics::failure::Eval;
use stabcheck_semantics::property::PropertyScope;
use stabcheck_semantics::scope::Locals;
use stabcheck_verdict::{Run, Value};

use crate::components::Components;
use crate::graph::StateGraph;
use crate::mdp::{Branch, DONE, Mdp};
use crate::worst::most;

/// A run from a configuration that costs as much as the quantity says. If that is infinite, the run ends in
/// a deadlock or goes once round a loop. The other quantities are means, which no single run shows.
pub(crate) fn run(graph: &mut StateGraph, from: usize, quantity: &Quantity, locals: &Locals) -> Eval<Option<Run>> {
    let (cost, goal) = match quantity {
        Quantity::Most(cost, goal) => (cost, goal),
        Quantity::Expected(..) | Quantity::Chance(..) => return Ok(None),
    };
    let mdp = Mdp::explore(graph, &[from], PropertyScope { locals, quantities: None }, goal.into(), cost)?;
    let values = most(graph, &mdp, cost)?;
    let transitions = match values[mdp.seeds[0]] {
        Value::Infinite => endless(&mdp, &values, cost),
        Value::Exact(_) | Value::Between(..) => longest(&mdp, &values, mdp.seeds[0]),
    };
    transitions.map(|transitions| graph.run(from, &transitions)).transpose()
}

/// The transitions of a run from `seed` in which each step lowers the state's value by just what it costs.
/// A run that never meets the goal ends with its last cost.
pub(crate) fn longest(mdp: &Mdp, values: &[Value], seed: usize) -> Option<Vec<usize>> {
    let is_tight = |state: usize, _, branch: Branch| match (&values[state], &values[branch.target()]) {
        (Value::Exact(before), Value::Exact(after)) => *before == after + RBig::from(branch.cost),
        _ => false,
    };
    let is_spent = |state: usize| values[state] == Value::Exact(RBig::ZERO);
    let to_goal = mdp.path([seed], |state| state == DONE, is_tight);
    Some(to_goal.or_else(|| mdp.path([seed], is_spent, is_tight))?.transitions())
}

/// The causes of an infinite [`most`]: a deadlock, a loop that costs, or a free one that never meets the goal.
fn endless(mdp: &Mdp, values: &[Value], cost: &Cost) -> Option<Vec<usize>> {
    let is_time = !matches!(cost, Cost::Count(_));
    let components = Components::of_mdp(mdp, |_| true);
    let looping = |state: usize, least_cost: u32| {
        let mut inside = mdp.leaving(state).iter().filter(|b| components.of[b.target()] == components.of[state]);
        inside.find(|branch| branch.cost >= least_cost && values[state] == Value::Infinite).copied()
    };
    let stem_with = |least_cost| {
        let is_end = |state| (is_time && mdp.is_terminal(state)) || looping(state, least_cost).is_some();
        mdp.path([mdp.seeds[0]], is_end, |_, _, _| true)
    };
    // A loop that costs explains the value better than a free one.
    let (stem, least_cost) = match stem_with(1) {
        Some(stem) => (stem, 1),
        None => (stem_with(0)?, 0),
    };
    let mut transitions = stem.transitions();
    if let Some(branch) = looping(stem.end, least_cost) {
        transitions.push(branch.transition());
        transitions.extend(mdp.path([branch.target()], |state| state == stem.end, |_, _, _| true)?.transitions());
    }
    Some(transitions)
}
