//! `stable(P)`: the states from which no run comes to a place where P is false.
//!
//! Each is solved as a set once its space is built. From then on a term with it can be evaluated like any
//! other, by looking the state up.

use std::sync::Arc;

use stabcheck_ground::{Goal, Op, Predicate, Term};
use stabcheck_verdict::NoAnswer;

use super::quantities::on_edges;
use crate::base::interruption::Interruption;
use crate::base::set::Set;
use crate::explicit::Product;
use crate::problem::Problem;
use crate::reduce::Reducer;
use crate::spaces::{Begun, Context, Needs, Space, positions};

/// Solves each `stable` that the space observes and does not know yet, the inner ones first.
pub fn solve_all(space: &mut Space<'_>) -> Result<(), Interruption> {
    let system = &space.context().reduced.system;
    for index in system.stables(&Vec::from_iter(system.terms.all())) {
        let context = space.context();
        if !context.reduced.system.stable.contains_key(&index) {
            let goal = context.problem.ground.stables[index].map(|term| context.reduced.term(term));
            let set = Arc::new(solve(space, goal)?);
            let (membership, bytes) = space.membership(set.clone())?;
            let context = space.context_mut();
            context.budget = context.budget.minus(bytes + set.bytes());
            context.reduced.system.stable.insert(index, membership);
            context.stable.insert(index, set);
        }
    }
    Ok(())
}

fn solve(space: &mut Space<'_>, goal: Goal) -> Result<Set, Interruption> {
    if space.context().problem.product() != Product::default() {
        // `stable` follows the runs that the bound rules out too, and nothing has looked for failures on those.
        let system = &mut space.context_mut().reduced.system;
        let fails = system.fails();
        let failing = space.select(fails)?;
        space.pick(&failing).map_or(Ok(()), |state| Err(Interruption::ModelError(state)))?;
    }
    let mut stable = space.select(Term::TRUE)?;
    let broken = where_broken(space, goal)?;
    stable.subtract(&broken);
    let unstable = space.reach_backward(broken, &stable)?;
    stable.subtract(&unstable);
    Ok(stable)
}

/// The states where the predicate is false, or that have a step in which it is, whatever the fairness.
pub fn where_broken(space: &mut Space<'_>, goal: Goal) -> Result<Set, Interruption> {
    let broken = match goal {
        Goal::Configuration(holds) => return space.select_not(holds),
        Goal::Step(holds) => space.context_mut().reduced.system.terms.not(holds),
    };
    if space.context().problem.product() == Product::default() || space.context().problem.ground.starts.is_none() {
        return space.predecessors(broken);
    }
    // `predecessors` would heed the counters of `bounded:K`.
    let everywhere = space.select(Term::TRUE)?;
    let explored = space.explore(Product::default(), &everywhere, &|_| false)?;
    let breaks = on_edges(space.context(), &explored, broken)?;
    let graph = &explored.mdp.graph;
    let sources = (0..graph.states()).filter(|&state| breaks[graph.all_edges(state)].contains(&true));
    Ok(positions(space, &explored, sources))
}

/// Must come before any search. The starts and `faults` ask about configurations that no run need reach, so the
/// `stable`s in them are solved for every configuration. Those in the starts may themselves ask about `faults`.
pub fn prepare(problem: &mut Problem<'_>, reducer: &mut Reducer) -> Result<(), NoAnswer> {
    if let Some(legitimate) = problem.ground.legitimate.filter(|_| problem.uses_faults()) {
        solve_everywhere(problem, legitimate)?;
        problem.count_faults(legitimate, reducer)?;
    }
    if let Some(starts) = problem.ground.starts {
        solve_everywhere(problem, starts)?;
    }
    problem.rule_out_failures(reducer)
}

fn solve_everywhere(problem: &mut Problem<'_>, predicate: Predicate) -> Result<(), NoAnswer> {
    let mut indices = problem.plain.stables(&[predicate.holds, predicate.fails]);
    indices.retain(|index| !problem.plain.stable.contains_key(index));
    if indices.is_empty() {
        return Ok(());
    }
    let mut reducer = Reducer::default();
    let mut whole = problem.without_starts(&mut reducer)?;
    let stables = indices.into_iter().map(|index| whole.plain.terms.make(Op::Stable(index))).collect();
    let observation = whole.observation(stables);
    let coordinates = reducer.coordinates(&whole.plain, &observation, &whole.budget)?;
    let context = Context::new(&whole, reducer.reduce(&whole.plain, coordinates, &observation), Needs::default());
    let mut listed = Begun::Unlisted(context.into()).into_listed(Vec::new())?;
    let space = listed.space();
    solve_all(space).map_err(|interruption| space.context().no_answer(interruption))?;
    let context = space.context();
    for (&index, set) in &context.stable {
        let contains = context.reduced.system.stable[&index].clone();
        let project = context.reduced.projection();
        problem.plain.stable.insert(index, Arc::new(move |plain| contains(&project(plain))));
        problem.budget = problem.budget.minus(set.bytes());
    }
    Ok(())
}
