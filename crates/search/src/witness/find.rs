//! A witness for each form of property, given the states that violate it.

use stabcheck_ground::{Form, Term};
use stabcheck_verdict::Phase;

use super::region::region;
use super::trap::lasso;
use super::walk::{Hop, Walk, WalkEnd, Witness};
use crate::base::interruption::Interruption;
use crate::base::set::Set;
use crate::explicit::{Explored, StepTerms};
use crate::mdp::Avoidance;
use crate::spaces::{self, Context, Evidence, Lead, Route, Space};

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
            let route = space.route_to(violating, None)?;
            let walk = along(space.context(), &route)?;
            return Ok(Witness { walk, premise: 0, end: WalkEnd::Configuration });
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
    if !needs_approach {
        let (explored, avoidance) = end_components(space, sources, evidence)?;
        let sources = avoidance.states[..explored.sources].iter_ones().collect();
        return lasso(space.context(), &explored, &avoidance, sources);
    }
    // The run first goes from a start to the nearest violating premise, where the counters return to zero.
    let route = space.route_to(&sources, None)?;
    let mut walk = along(space.context(), &route)?;
    let mut premise = route.end()[..space.context().codec.words].to_vec();
    sources = space.empty();
    sources.insert(space.position(&premise));
    let (explored, avoidance) = end_components(space, sources, evidence)?;
    premise.resize(explored.store.width(), 0);
    let rest = lasso(space.context(), &explored, &avoidance, explored.store.find(&premise).into_iter().collect())?;
    let premise = walk.hops.len();
    walk.hops.extend(rest.walk.hops);
    Ok(Witness { walk, premise, end: rest.end })
}

fn bad_step(space: &mut Space<'_>, holds: Term, violating: &Set) -> Result<Witness, Interruption> {
    let broken = space.context_mut().reduced.system.terms.not(holds);
    let route = space.route_to(violating, Some(broken))?;
    let context = space.context();
    let extension = context.generator().extension(route.product)?;
    let mut terms = StepTerms::new(&context.reduced.system, &context.codec, broken);
    let last = spaces::first_step(space, &extension, route.end(), &mut terms)?;
    let (action, to) = last.expect("the route ends where there is such a step");
    let mut walk = along(context, &route)?;
    walk.hops.push(Hop::new(context, action, &to));
    Ok(Witness { walk, premise: 0, end: WalkEnd::Step })
}

/// Stored steps that lead from a violating state to a deadlock or a trap, with their end components.
fn end_components(
    space: &mut Space<'_>,
    mut violating: Set,
    evidence: Evidence,
) -> Result<(Explored, Avoidance), Interruption> {
    let explored = match evidence {
        Evidence::EndComponents(found) => return Ok(*found),
        Evidence::Sets(Lead { can_avoid, ends }) => {
            space.context().budget.claim(3 * violating.bytes())?;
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
    let avoidance = spaces::avoidance(space, &explored)?;
    Ok((explored, avoidance))
}

/// The walk that takes the first step from each state of a route to the next.
fn along(context: &Context<'_>, route: &Route) -> Result<Walk, Interruption> {
    /// What the two lists of a hop take at least.
    const LIST_BYTES: usize = 64;
    let extension = context.generator().extension(route.product)?;
    let mut walk = Walk { start: route.states[0][..context.codec.words].to_vec(), hops: Vec::new() };
    context.budget.claim((route.states.len() * (size_of::<Hop>() + LIST_BYTES)) as u128)?;
    for [from, to] in route.states.array_windows() {
        context.budget.check_cancelled()?;
        let successors = context.generator().successors(&extension, from)?;
        let mut steps = successors.by_step(extension.words());
        let (action, _) =
            steps.find(|(_, outcomes)| outcomes.clone().any(|next| next == to)).expect("it follows steps");
        walk.hops.push(Hop::new(context, action, to));
    }
    Ok(walk)
}
