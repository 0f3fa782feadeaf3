//! `most`, `expected` and `chance`, for each state of an MDP.

use dashu_ratio::RBig;
use stabcheck_lang::model::Cost;
use stabcheck_semantics::failure::Eval;
use stabcheck_verdict::Value;

use crate::components::{Components, EndComponents};
use crate::equations::Equations;
use crate::graph::StateGraph;
use crate::iterate::{Rounding, between, iterate};
use crate::mdp::{DONE, Mdp};
use crate::solve::{Effort, LIMIT, solve};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Accuracy {
    /// The widest interval, relative to its lower end.
    Within(f64),
    Exact,
}

pub(crate) fn has_coins(graph: &StateGraph, mdp: &Mdp) -> bool {
    let mut branches = mdp.states().flat_map(|state| mdp.leaving(state));
    branches.any(|branch| !graph.probabilities[branch.probability as usize].is_one())
}

/// The longest path over the strongly connected components.
pub(crate) fn most(graph: &StateGraph, mdp: &Mdp, cost: &Cost) -> Eval<Vec<Value>> {
    let is_time = !matches!(cost, Cost::Count(_));
    let may_loop_for_ever = !graph.task.fairness.forbids_starvation();
    // Byzantine nodes can keep a fair run from its goal at no cost.
    let has_byzantine = graph.context.instance.protocol.byzantine.is_some();
    let fair = (is_time && has_byzantine).then(|| EndComponents::fair(graph, mdp)).transpose()?;
    let never_arrives = |state| mdp.is_terminal(state) || fair.as_ref().is_some_and(|fair| fair.contains(mdp, state));
    let components = Components::of_mdp(mdp, |_| true);
    // `None` is infinite.
    let mut longest: Vec<Option<u64>> = Vec::new();
    for (component, members) in components.members.iter().enumerate() {
        let mut is_infinite = is_time && members.iter().any(|&state| never_arrives(state));
        let mut most = 0;
        for branch in members.iter().flat_map(|&state| mdp.leaving(state)) {
            let next = components.of[branch.target()];
            if next == component {
                is_infinite |= branch.cost > 0 || (is_time && may_loop_for_ever);
            } else if let Some(rest) = longest[next] {
                most = most.max(rest + u64::from(branch.cost));
            } else {
                is_infinite = true;
            }
        }
        longest.push((!is_infinite).then_some(most));
    }
    Ok(components.of.iter().map(|&of| longest[of].map_or(Value::Infinite, |most| Value::Exact(most.into()))).collect())
}

pub(crate) fn expected(graph: &StateGraph, mdp: &Mdp, accuracy: Accuracy) -> Eval<Vec<Value>> {
    let budget = graph.context.budget;
    let fair = EndComponents::fair(graph, mdp)?;
    let ends = EndComponents::maximal(mdp, budget)?;
    // An unfair end component can be stayed in for any finite time, which is unbounded if it costs.
    let costs = |choice| mdp.branches(choice).iter().any(|branch| branch.cost > 0);
    let infinite = mdp.can_reach(|state| fair.can_avoid_goal(mdp, state) || ends.choices(mdp, state).any(costs));
    let equations = Equations::new(graph, mdp, &ends, &infinite);
    let values = match accuracy {
        Accuracy::Within(precision) if has_coins(graph, mdp) => iterate(&equations, precision, budget)?,
        _ => solve(&equations, LIMIT, budget)?.into_iter().map(Value::Exact).collect(),
    };
    let value = |state: usize| if infinite[state] { Value::Infinite } else { values[equations.unknown[state]].clone() };
    Ok((0..mdp.len()).map(value).collect())
}

pub(crate) fn chance(graph: &StateGraph, mdp: &Mdp, steps: u64, accuracy: Accuracy) -> Eval<Vec<Value>> {
    if accuracy == Accuracy::Exact || !has_coins(graph, mdp) {
        let mut effort = Effort::new(graph.context.budget);
        let exact = bounded_reachability(graph, mdp, steps, [RBig::ZERO, RBig::ONE], |choice, values| {
            let mut sum = RBig::ZERO;
            for branch in mdp.branches(choice) {
                sum += effort.multiply(&graph.probabilities[branch.probability as usize], &values[branch.target()])?;
            }
            Ok(sum)
        })?;
        return Ok(exact.into_iter().map(Value::Exact).collect());
    }
    let bound = |rounding: Rounding| {
        let probabilities = rounding.all(graph.probabilities.iter());
        bounded_reachability(graph, mdp, steps, [0.0, 1.0], |choice, values| {
            let terms =
                mdp.branches(choice).iter().map(|b| (probabilities[b.probability as usize], values[b.target()]));
            Ok(rounding.dot(terms).min(1.0))
        })
    };
    let lows = bound(Rounding::Down)?;
    let highs = bound(Rounding::Up)?;
    Ok(lows.into_iter().zip(highs).map(|(low, high)| between(low, high)).collect())
}

/// The least chance of the goal within no step, then within one, and so on.
fn bounded_reachability<T: Clone + PartialOrd>(
    graph: &StateGraph,
    mdp: &Mdp,
    steps: u64,
    [zero, one]: [T; 2],
    mut of_choice: impl FnMut(usize, &[T]) -> Eval<T>,
) -> Eval<Vec<T>> {
    let mut values = vec![zero.clone(); mdp.len()];
    values[DONE] = one;
    for _ in 0..steps {
        graph.context.budget.spend(mdp.len() as u64)?;
        let mut next = values.clone();
        for state in mdp.states() {
            let chances = mdp.choices(state).map(|choice| of_choice(choice, &values)).collect::<Eval<Vec<T>>>()?;
            next[state] = chances.into_iter().reduce(|a, b| if b < a { b } else { a }).unwrap_or(zero.clone());
        }
        if next == values {
            break;
        }
        values = next;
    }
    Ok(values)
}
