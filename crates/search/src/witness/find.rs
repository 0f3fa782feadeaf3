//! A witness for each form of property, given the states that violate it.

use stabcheck_ground::{Form, Term};
use stabcheck_verdict::Phase;

use super::region::region;
use super::trap::lasso;
use super::walk::{End, Hop, Walk, Witness};
use crate::base::interruption::Interruption;
use crate::base::set::Set;
use crate::explicit::{Explored, Extension, Product, StepTerms, edges};
use crate::mdp::Avoidance;
use crate::properties::fairness::Lead;
use crate::properties::liveness::{self, Evidence};
use crate::spaces::{Context, Space};

/// The set must not be empty, and for a liveness property it comes with its evidence.
pub fn find(
    space: &mut Space<'_>,
    form: Form,
    violating: &Set,
    evidence: Option<Evidence>,
) -> Result<Witness, Interruption> {
    space.context().budget.enter(Phase::Counterexample);
    let needs_approach = match form {
        Form::Always(_) => {
            let path = space.path_to(violating)?;
            let (walk, ()) = approach(space, violating, path, |_, _| Ok(Some(())))?;
            return Ok(Witness { walk, premise: 0, end: End::Configuration });
        }
        Form::Step(holds) => return bad_step(space, holds, violating),
        Form::Converges(_) | Form::EventuallyAlways(_) => false,
        Form::LeadsTo(..) => space.context().problem.ground.starts.is_some(),
    };
    let evidence = evidence.expect("a violation has evidence");
    let mut sources = violating.clone();
    if let Evidence::Sets(lead) = &evidence {
        sources.intersect(&lead.can_avoid);
    }
    let path = if needs_approach { space.path_to(&sources)? } else { None };
    if let Some(&premise) = path.iter().flatten().next_back() {
        sources = sources.like();
        sources.insert(premise);
    }
    let (explored, avoidance) = end_components(space, sources, evidence)?;
    let context = space.context();
    if !needs_approach {
        return lasso(context, &explored, &avoidance, avoidance.states[..explored.sources].iter_ones().collect());
    }
    // The run first goes from a start to the nearest violating premise, where the counters return to zero.
    let (mut walk, mut premise) =
        approach(space, violating, path, |_, state| Ok(Some(state[..context.codec.words].to_vec())))?;
    premise.resize(explored.store.width(), 0);
    let rest = lasso(context, &explored, &avoidance, explored.store.find(&premise).into_iter().collect())?;
    let premise = walk.hops.len();
    walk.hops.extend(rest.walk.hops);
    Ok(Witness { walk, premise, end: rest.end })
}

fn bad_step(space: &mut Space<'_>, holds: Term, violating: &Set) -> Result<Witness, Interruption> {
    let broken = space.context_mut().reduced.system.terms.not(holds);
    let path = space.path_to(violating)?;
    let context = space.context();
    let mut terms = StepTerms::new(&context.reduced.system, &context.codec, broken);
    let (mut walk, last) = approach(space, violating, path, |extension, state| {
        let successors = context.generator().successors(extension, state)?;
        let edges = edges(&successors, std::iter::repeat(state), extension);
        let found = terms.holds(&edges, &context.generator().actions(), &|index, state| space.quantity(index, state));
        Ok(edges.iter().zip(found).find(|(_, found)| *found).map(|(edge, _)| Hop::new(context, edge.action, edge.to)))
    })?;
    walk.hops.push(last);
    Ok(Witness { walk, premise: 0, end: End::Step })
}

/// Stored steps that lead from a violating state to a deadlock or a trap, with their end components.
fn end_components(
    space: &mut Space<'_>,
    mut violating: Set,
    evidence: Evidence,
) -> Result<(Explored, Avoidance), Interruption> {
    let explored = match evidence {
        Evidence::EndComponents(found) => return Ok(*found),
        Evidence::Stored(stored) => *stored,
        Evidence::Sets(Lead { can_avoid, ends }) => {
            space.context().budget.claim(3 * size_of_val(violating.words()) as u128)?;
            let region = if let Some(ends) = ends {
                let deadlocks = space.deadlocks(&violating)?;
                region(space, &violating, &can_avoid, &ends, deadlocks)?
            } else {
                violating.iter().skip(1).for_each(|other| violating.remove(other));
                can_avoid
            };
            violating.intersect(&region);
            space.explore(space.context().problem.product(), &violating, &|position| !region.contains(position))?
        }
    };
    let avoidance = liveness::avoidance(space, &explored)?;
    Ok((explored, avoidance))
}

/// A shortest run from a start to a state of the set that `accept` has an answer for. `path` is what the
/// space said of the set.
fn approach<T>(
    space: &Space<'_>,
    set: &Set,
    path: Option<Vec<usize>>,
    mut accept: impl FnMut(&Extension, &[u64]) -> Result<Option<T>, Interruption>,
) -> Result<(Walk, T), Interruption> {
    let context = space.context();
    let Some(search) = space.search() else {
        let path = path.unwrap_or_else(|| vec![set.first().expect("the set is not empty")]);
        let states: Vec<_> = path.into_iter().map(|position| space.state(position)).collect();
        let extension = context.generator().extension(Product::default())?;
        let answer = accept(&extension, &states[states.len() - 1])?.expect("without counters, any state will do");
        return Ok((through(context, &extension, &Vec::from_iter(states.iter().map(Vec::as_slice)))?, answer));
    };
    let state = |id| search.store.state(id);
    // Without counters a state's number is its position.
    let first = if search.extension.product == Product::default() { set.first().unwrap_or(0) } else { 0 };
    for id in (first..search.store.len()).filter(|&id| set.contains(space.position(state(id)))) {
        let Some(answer) = accept(&search.extension, state(id))? else { continue };
        let path = search.path_to(context.generator(), id, &context.budget)?;
        return Ok((through(context, &search.extension, &Vec::from_iter(path.into_iter().map(state)))?, answer));
    }
    unreachable!("the set has a reachable state that will do")
}

/// The run through some states, each of which has a step to the next.
fn through(context: &Context<'_>, extension: &Extension, states: &[&[u64]]) -> Result<Walk, Interruption> {
    let mut walk = Walk { start: states[0][..context.codec.words].to_vec(), hops: Vec::new() };
    context.budget.claim((states.len() * (size_of::<Hop>() + 64)) as u128)?;
    for pair in states.windows(2) {
        context.budget.check_cancelled()?;
        let successors = context.generator().successors(extension, pair[0])?;
        let step = successors.by_step(extension.words()).find(|(_, outcomes)| outcomes.clone().any(|to| to == pair[1]));
        walk.hops.push(Hop::new(context, step.expect("the path follows steps").0, pair[1]));
    }
    Ok(walk)
}
