//! `most`, `expected` and `chance`, for each state of a process.

use dashu_ratio::RBig;
use stabcheck_lang::Fairness;
use stabcheck_lang::model::Cost;
use stabcheck_verdict::Value;

use crate::components::{Components, EndComponents};
use crate::equations::Equations;
use crate::failure::Attempt;
use crate::graph::Graph;
use crate::iterate::{Rounding, between, iterate};
use crate::process::{DONE, Process};
use crate::solve::{Effort, LIMIT, solve};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Accuracy {
    /// The widest interval, relative to its lower end.
    Within(f64),
    Exact,
}

pub(crate) fn has_coins(graph: &Graph, process: &Process) -> bool {
    let mut branches = process.states().flat_map(|state| process.leaving(state));
    branches.any(|branch| !graph.probabilities[branch.probability as usize].is_one())
}

/// The longest path over the strongly connected components.
pub(crate) fn most(graph: &Graph, process: &Process, cost: &Cost) -> Vec<Value> {
    let is_time = !matches!(cost, Cost::Count(_));
    let may_loop_for_ever = !matches!(graph.task.fairness, Fairness::Weak | Fairness::Strong);
    let components = Components::of_process(process, |_| true);
    // `None` is infinite.
    let mut longest: Vec<Option<u64>> = Vec::new();
    for (component, members) in components.members.iter().enumerate() {
        let ends = members.iter().filter(|&&state| is_time && process.is_terminal(state)).map(|_| None);
        let branches = members.iter().flat_map(|&state| process.leaving(state)).map(|branch| {
            match components.of[branch.target()] {
                next if next != component => longest[next].map(|rest| rest + u64::from(branch.cost)),
                _ if branch.cost > 0 || (is_time && may_loop_for_ever) => None,
                _ => Some(0),
            }
        });
        let value = ends.chain(branches).try_fold(0, |most, length| Some(length?.max(most)));
        longest.push(value);
    }
    components.of.iter().map(|&of| longest[of].map_or(Value::Infinite, |most| Value::Exact(most.into()))).collect()
}

pub(crate) fn expected(graph: &Graph, process: &Process, accuracy: Accuracy) -> Attempt<Vec<Value>> {
    let budget = graph.world.budget;
    let (fair, ends) = (EndComponents::fair(graph, process)?, EndComponents::maximal(process, budget)?);
    // An unfair end component can be stayed in for any finite time, which is unbounded if it costs.
    let costs = |choice| process.branches(choice).iter().any(|branch| branch.cost > 0);
    let infinite =
        process.can_reach(|state| fair.is_hopeless(process, state) || ends.choices(process, state).any(costs));
    let equations = Equations::new(graph, process, &ends, &infinite);
    let values = match accuracy {
        Accuracy::Within(precision) if has_coins(graph, process) => iterate(&equations, precision, budget)?,
        _ => solve(&equations, LIMIT, budget)?.into_iter().map(Value::Exact).collect(),
    };
    let value = |state: usize| if infinite[state] { Value::Infinite } else { values[equations.unknown[state]].clone() };
    Ok((0..process.len()).map(value).collect())
}

pub(crate) fn chance(graph: &Graph, process: &Process, steps: u64, accuracy: Accuracy) -> Attempt<Vec<Value>> {
    if accuracy == Accuracy::Exact || !has_coins(graph, process) {
        let mut effort = Effort::new(graph.world.budget);
        let exact = recede(graph, process, steps, [RBig::ZERO, RBig::ONE], |choice, values| {
            process.branches(choice).iter().try_fold(RBig::ZERO, |sum, branch| {
                Ok(sum
                    + effort.multiply(&graph.probabilities[branch.probability as usize], &values[branch.target()])?)
            })
        })?;
        return Ok(exact.into_iter().map(Value::Exact).collect());
    }
    let bound = |rounding: Rounding| {
        let probabilities = rounding.all(graph.probabilities.iter());
        recede(graph, process, steps, [0.0, 1.0], |choice, values| {
            let terms =
                process.branches(choice).iter().map(|b| (probabilities[b.probability as usize], values[b.target()]));
            Ok(rounding.dot(terms).min(1.0))
        })
    };
    Ok(bound(Rounding::Down)?.into_iter().zip(bound(Rounding::Up)?).map(|(low, high)| between(low, high)).collect())
}

/// The least chance of the goal within no step, then within one, and so on.
fn recede<T: Clone + PartialOrd>(
    graph: &Graph,
    process: &Process,
    steps: u64,
    [zero, one]: [T; 2],
    mut of_choice: impl FnMut(usize, &[T]) -> Attempt<T>,
) -> Attempt<Vec<T>> {
    let mut values = vec![zero.clone(); process.len()];
    values[DONE] = one;
    for _ in 0..steps {
        graph.world.budget.spend(process.len() as u64)?;
        let mut next = values.clone();
        for state in process.states() {
            let chances =
                process.choices(state).map(|choice| of_choice(choice, &values)).collect::<Attempt<Vec<T>>>()?;
            next[state] = chances.into_iter().reduce(|a, b| if b < a { b } else { a }).unwrap_or(zero.clone());
        }
        if next == values {
            break;
        }
        values = next;
    }
    Ok(values)
}
