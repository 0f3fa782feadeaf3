//! Turns a quantity on a state space into a plain decision process, and hands that to its solver.

use std::sync::Arc;

use stabcheck_ground::{Cost, Goal, Quantity, Term};
use stabcheck_verdict::{Phase, Unit};

use super::liveness;
use crate::base::interruption::Interruption;
use crate::base::parallel;
use crate::base::set::Set;
use crate::dense::{self, Cycles, Steps};
use crate::explicit::{Edge, Explored, StepTerms, Store};
use crate::mdp::Avoidance;
use crate::spaces::{Context, Space};
use crate::values::{Accuracy, CostMdp, INFINITE, Values, chance, expected, longest};

pub struct Solved {
    /// Of the sources in their order, and then perhaps of other states.
    pub values: Values,
    /// The process and its states. Kept only for integer values, which have a longest run.
    pub process: Option<(CostMdp, Store)>,
}

/// Solves the quantities in the terms at every state, unless the space has their values already.
pub fn solve_all(space: &mut Space<'_>, terms: &[Term], accuracy: Accuracy) -> Result<(), Interruption> {
    if space.context().problem.ground.quantities.is_empty() {
        return Ok(());
    }
    for index in space.context().reduced.system.quantities(terms) {
        let Context { problem, reduced, quantities, .. } = space.context();
        if !quantities.contains_key(&index) {
            let quantity = problem.ground.quantities[index].map(|term| reduced.term(term));
            let everywhere = space.select(Term::TRUE)?;
            let values = match unstored(space, quantity)? {
                Some(values) => values,
                None => solve(space, quantity, &everywhere, accuracy)?.values,
            };
            space.context_mut().quantities.insert(index, values);
        }
    }
    Ok(())
}

/// What a quantity counts and what a cycle does to it, if it is the time of a longest run and needs no counters.
pub fn as_longest_run(context: &Context<'_>, quantity: Quantity) -> Option<(Term, Unit, Cycles)> {
    let fairness = context.problem.task.fairness;
    let is_longest = match quantity {
        Quantity::Most(..) => true,
        Quantity::Expected(..) => !fairness.is_random() && !context.reduced.system.has_coins(),
        Quantity::Chance(..) => false,
    };
    let (unit, cycles) = match quantity.cost() {
        Cost::Steps => (Unit::Steps, Cycles::AreEndless),
        Cost::Moves => (Unit::Moves, Cycles::AreEndless),
        Cost::Rounds if context.problem.rounds_await_rules() => return None,
        Cost::Rounds if fairness.forbids_starvation() => (Unit::Rounds, Cycles::MayBeFree),
        Cost::Rounds => (Unit::Rounds, Cycles::AreEndless),
        Cost::Count(_) => return None,
    };
    match quantity.goal() {
        Goal::Configuration(goal) if is_longest && fairness.bound().is_none() && context.problem.owes_all() => {
            Some((goal, unit, cycles))
        }
        Goal::Configuration(_) | Goal::Step(_) => None,
    }
}

/// A longest run's time at each state of a hash store, where that has a good part of all states.
fn unstored(space: &mut Space<'_>, quantity: Quantity) -> Result<Option<Values>, Interruption> {
    let Some((goal, unit, cycles)) = as_longest_run(space.context(), quantity) else { return Ok(None) };
    let arrived = space.select(goal)?;
    let (Context { problem, reduced, codec, budget, .. }, Some(search)) = (space.context(), space.search()) else {
        return Ok(None);
    };
    let (stored, scheduler) = (search.store.len(), problem.task.scheduler);
    let suits = dense::can_express(&reduced.system, scheduler) && reduced.system.states() / 16 <= stored as u128;
    if !suits || space.context().has_few_steps(stored as u64) {
        return Ok(None);
    }
    let (layout, held) = dense::lay_out(&reduced.system, scheduler, budget)?;
    let layout = Arc::new(layout);
    let steps = Steps::new(&mut reduced.system.clone(), layout.clone(), scheduler, &budget.minus(held))?;
    let position = |id| layout.position(codec.fields.iter().map(|field| field.get(search.store.state(id))));
    let [sources, goal] = [(); 2].map(|()| Set::empty(layout.blocks() * layout.block_bits()));
    (0..stored).for_each(|id| sources.insert(position(id)));
    arrived.iter().for_each(|id| goal.insert(position(id)));
    let times = steps.longest(&sources, &goal, unit, cycles)?;
    Ok(times.map(|times| Values::Integers((0..stored).map(|id| times.at(position(id)).unwrap_or(INFINITE)).collect())))
}

pub fn solve(
    space: &mut Space<'_>,
    quantity: Quantity,
    sources: &Set,
    accuracy: Accuracy,
) -> Result<Solved, Interruption> {
    let always_arrives = match quantity {
        Quantity::Expected(_, Goal::Configuration(goal)) if space.is_bit_parallel() => {
            let outside = space.reachable_not(goal)?;
            liveness::prob0e(space, goal, &outside)?.is_empty()
        }
        Quantity::Expected(..) | Quantity::Most(..) | Quantity::Chance(..) => false,
    };
    let (Explored { store, mdp, sources, other_bytes, .. }, costs) = explore_with_costs(space, quantity, sources)?;
    let Context { problem, reduced, budget, .. } = space.context();
    let fairness = problem.task.fairness;
    let is_time = match quantity.cost() {
        Cost::Steps | Cost::Moves | Cost::Rounds => true,
        Cost::Count(_) => false,
    };
    let process = CostMdp { mdp, fairness, costs, is_time, always_arrives };
    budget.enter(Phase::Solving);
    let infinite = match quantity {
        Quantity::Chance(_, steps) => {
            return Ok(Solved {
                values: chance::within(&process.mdp, fairness, steps, accuracy, budget)?,
                process: None,
            });
        }
        Quantity::Expected(..) if fairness.is_random() || reduced.system.has_coins() => {
            drop(store);
            return Ok(Solved {
                values: expected::total(process, sources, accuracy, &reduced.system.tuning, budget)?,
                process: None,
            });
        }
        // Without coins, the worst expected cost is that of the longest run.
        Quantity::Expected(..) if !always_arrives => {
            Some(Avoidance::new(&process.mdp, fairness, &budget.minus(other_bytes))?.states)
        }
        // Byzantine nodes can keep a fair run from its goal at no cost.
        Quantity::Most(..)
            if is_time && fairness.forbids_starvation() && problem.instance.protocol.byzantine.is_some() =>
        {
            Some(Avoidance::new(&process.mdp, fairness, &budget.minus(other_bytes))?.states)
        }
        Quantity::Expected(..) | Quantity::Most(..) => None,
    };
    Ok(Solved {
        values: Values::Integers(longest::costs(&process, infinite, budget)?),
        process: Some((process, store)),
    })
}

/// The steps from the sources up to the goal, and the cost of each edge.
fn explore_with_costs(
    space: &mut Space<'_>,
    quantity: Quantity,
    sources: &Set,
) -> Result<(Explored, Vec<u8>), Interruption> {
    let reached = space.select(match quantity.goal() {
        Goal::Configuration(goal) => goal,
        Goal::Step(_) => Term::FALSE,
    })?;
    let context = space.context();
    let product =
        if quantity.cost() == Cost::Rounds { context.problem.product_with_rounds() } else { context.problem.product() };
    let mut explored = space.explore(product, sources, &|position| reached.contains(position))?;
    let mut costs = costs(context, &explored, quantity.cost())?;
    if let Goal::Step(term) = quantity.goal() {
        // A step that meets the goal is redirected, at no cost, to one extra goal state.
        let meets = on_edges(context, &explored, term)?;
        let mdp = &mut explored.mdp;
        for edge in (0..meets.len()).filter(|&edge| meets[edge]) {
            mdp.graph.targets[edge] = mdp.graph.states() as u32;
            costs[edge] = 0;
        }
        mdp.graph.end_state();
        mdp.goal.push(true);
    }
    Ok((explored, costs))
}

fn costs(context: &Context<'_>, explored: &Explored, cost: Cost) -> Result<Vec<u8>, Interruption> {
    let (mdp, graph) = (&explored.mdp, &explored.mdp.graph);
    let mut costs = vec![1; graph.targets.len()];
    let correct_moves =
        |action| mdp.actions.moves(action).filter(|made| made.satisfies >> made.node & 1 != 0).count() as u8;
    match cost {
        Cost::Steps => {}
        Cost::Moves => {
            for (step, &action) in mdp.action_of_step.iter().enumerate() {
                costs[graph.edges(step)].fill(correct_moves(action));
            }
        }
        Cost::Rounds => {
            // Only the first step of a round counts.
            let is_within_round = |&state: &usize| explored.extension.pending(explored.store.state(state)) != 0;
            (0..graph.states()).filter(is_within_round).for_each(|state| costs[graph.all_edges(state)].fill(0));
        }
        Cost::Count(term) => return Ok(on_edges(context, explored, term)?.into_iter().map(u8::from).collect()),
    }
    if context.problem.instance.protocol.byzantine.is_some() {
        let only_byzantine = (0..graph.step_count()).filter(|&step| mdp.action(step).satisfies == 0);
        only_byzantine.for_each(|step| costs[graph.edges(step)].fill(0));
    }
    Ok(costs)
}

/// Whether a step predicate holds on each edge.
pub fn on_edges(context: &Context<'_>, explored: &Explored, term: Term) -> Result<Vec<bool>, Interruption> {
    const STATES_PER_TASK: usize = 512;
    let Explored { mdp, store, .. } = explored;
    let terms = StepTerms::new(&context.reduced.system, &context.codec, term);
    let task = |states| {
        let mut edges = Vec::new();
        context.budget.check_cancelled()?;
        for state in states {
            for step in mdp.graph.steps(state) {
                let edge =
                    |to| Edge { from: store.state(state), action: mdp.action_of_step[step], to: store.state(to) };
                edges.extend(mdp.graph.outcomes(step).map(edge));
            }
        }
        Ok(terms.clone().holds(&edges, &mdp.actions, &|_, _| unreachable!("quantities do not nest")))
    };
    let parts = parallel::map(parallel::parts(0..mdp.graph.states(), STATES_PER_TASK), task);
    Ok(parts.into_iter().collect::<Result<Vec<_>, Interruption>>()?.concat())
}
