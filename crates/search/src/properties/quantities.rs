//! Turns a quantity on a state space into a plain decision process, and hands that to its solver.

use stabcheck_ground::{Cost, Goal, Op, Quantity, Term};
use stabcheck_verdict::{Phase, Unit};

use crate::base::interruption::Interruption;
use crate::base::parallel;
use crate::base::set::Set;
use crate::dense::{Cycles, LongestRun};
use crate::explicit::{Edge, Explored, Renaming, StepTerms, Store};
use crate::mdp::Avoidance;
use crate::spaces::{Context, SolvedAt, Space};
use crate::system::System;
use crate::values::{Accuracy, CostMdp, Values, chance, expected, longest};

/// What is known of a quantity beforehand.
#[derive(Clone, Copy, Default)]
pub struct Shortcuts<'a> {
    /// No scheduler can miss the goal, fair or not.
    pub always_arrives: bool,
    /// It gives states that have the same value.
    pub renaming: Option<Renaming<'a>>,
}

pub struct Solved {
    /// Of the sources in their order, and then perhaps of other states.
    pub values: Values,
    /// The process and its states. Kept only for integer values, which have a longest run.
    pub process: Option<(CostMdp, Store)>,
}

/// Solves the quantities in some of a property's terms, unless the space has their values already. Each is solved
/// only where one of the property's terms depends on it.
pub fn solve_all(
    space: &mut Space<'_>,
    terms: &[Term],
    of_property: &[Term],
    accuracy: Accuracy,
) -> Result<(), Interruption> {
    if space.context().problem.ground.quantities.is_empty() {
        return Ok(());
    }
    for index in space.context().reduced.system.quantities(terms) {
        let Context { problem, reduced, quantities, .. } = space.context_mut();
        if quantities.contains_key(&index) {
            continue;
        }
        let quantity = problem.ground.quantities[index].map(|term| reduced.term(term));
        let matters = where_it_matters(&mut reduced.system, of_property, index, CONNECTIVES_ENTERED);
        let sources = space.select(matters)?;
        let times = as_longest_run(space.context(), quantity).map(|run| space.longest_runs(&sources, run));
        let values = match times.transpose()?.flatten() {
            Some(times) => Values::Integers(times),
            None => solve(space, quantity, &sources, accuracy, Shortcuts::default())?.values,
        };
        let positions = sources.iter().map(|position| position as u32).collect();
        space.context_mut().quantities.insert(index, SolvedAt { positions, values });
    }
    Ok(())
}

/// How deep into a term [`where_it_matters`] looks. Terms share their parts, so all paths may be too many.
const CONNECTIVES_ENTERED: u32 = 6;

/// A condition on one state, outside which the terms have the same values whatever a quantity is. For `P implies
/// most(...) <= 3` it is P.
fn where_it_matters(system: &mut System, terms: &[Term], quantity: usize, depth: u32) -> Term {
    let mut conditions = Vec::new();
    for &term in terms {
        if !system.quantities(&[term]).contains(&quantity) {
            continue;
        }
        conditions.push(match system.terms.op(term).clone() {
            Op::Not(inner) if depth > 0 => where_it_matters(system, &[inner], quantity, depth - 1),
            Op::And(parts) if depth > 0 => {
                let inside = where_it_matters(system, &parts, quantity, depth - 1);
                let is_plain = |&part: &Term| system.quantities(&[part]).is_empty() && !system.is_of_steps(part);
                let plain: Vec<_> = parts.into_iter().filter(is_plain).collect();
                system.terms.and(plain.into_iter().chain([inside]))
            }
            _ => Term::TRUE,
        });
    }
    system.terms.or(conditions)
}

/// `None` unless the quantity is the time of a longest run, and needs no counters.
pub fn as_longest_run(context: &Context<'_>, quantity: Quantity) -> Option<LongestRun> {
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
            Some(LongestRun { goal, unit, cycles })
        }
        Goal::Configuration(_) | Goal::Step(_) => None,
    }
}

pub fn solve(
    space: &mut Space<'_>,
    quantity: Quantity,
    sources: &Set,
    accuracy: Accuracy,
    Shortcuts { always_arrives, renaming }: Shortcuts<'_>,
) -> Result<Solved, Interruption> {
    let (explored, costs) = explore_with_costs(space, quantity, sources, renaming)?;
    let Explored { store, mdp, sources, other_bytes, .. } = explored;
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
    renaming: Option<Renaming<'_>>,
) -> Result<(Explored, Vec<u8>), Interruption> {
    let reached = space.select(match quantity.goal() {
        Goal::Configuration(goal) => goal,
        Goal::Step(_) => Term::FALSE,
    })?;
    let context = space.context();
    let product =
        if quantity.cost() == Cost::Rounds { context.problem.product_with_rounds() } else { context.problem.product() };
    let mut explored = space.explore_renaming(product, sources, &|position| reached.contains(position), renaming)?;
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
    let mdp = &explored.mdp;
    let graph = &explored.mdp.graph;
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
