//! The largest expected total cost: first where it is infinite or zero, then equations for the rest.

use bitvec::prelude::*;
use dashu_ratio::RBig;
use stabcheck_ground::Extended;
use stabcheck_lang::Fairness;
use stabcheck_verdict::{Budget, Reason, ResourceLimit, SearchLimit};

use super::costs::CostMdp;
use super::equations::{Equations, Role, Unknowns};
use super::solution::{Accuracy, Values};
use super::{eliminate, prove, wide};
use crate::mdp::{Avoidance, Components, FairMdp, SubMdp, end_components};
use crate::tuning::Tuning;

/// The most states for which fractions are tried.
const MAX_EXACT_STATES: usize = 2_000_000;

/// The values of the first `sources` states.
pub fn total(
    process: CostMdp,
    sources: usize,
    accuracy: Accuracy,
    tuning: &Tuning,
    budget: &Budget,
) -> Result<Values, ResourceLimit> {
    let unknowns = unknowns(&process, tuning, budget)?;
    let equations = Equations::<f64>::new(&process, &unknowns, tuning, budget)?;
    let roles = unknowns.roles[..sources].to_vec();

    let precision = match accuracy {
        Accuracy::Near(precision) => {
            drop((process, unknowns));
            let bounds = equations.map_or(Ok(None), |equations| prove::bounds(&equations, precision, budget))?;
            return Ok(intervals(&roles, bounds));
        }
        Accuracy::Finer(precision) => Some(precision),
        Accuracy::Exact => None,
    };
    if unknowns.roles.len() > MAX_EXACT_STATES {
        return Err(SearchLimit::LongFractions.into());
    }
    let estimate = equations.as_ref().map_or(Ok(None), |equations| prove::estimate(equations, 1e-11, budget))?;
    let float_precision = equations
        .zip(estimate.as_ref())
        .map_or(f64::INFINITY, |(equations, estimate)| prove::least_bias(&equations, estimate));
    let exact = Equations::<RBig>::new(&process, &unknowns, tuning, budget)?.expect("no fraction is too small");
    let in_fractions =
        |work| eliminate::exactly(&exact, estimate.as_deref(), work, budget).map(|values| fractions(&roles, &values));
    // Fractions say the most, but can grow to thousands of digits where wider floats would do.
    if precision.is_some_and(|precision| 4.0 * float_precision > precision) {
        match in_fractions(eliminate::MAX_WORK / 100) {
            Err(ResourceLimit::GaveUp(Reason::Search(SearchLimit::LongFractions))) => {}
            quick => return quick,
        }
        if let Some(bounds) = wide::bounds(&exact, budget)? {
            return Ok(intervals(&roles, Some(bounds)));
        }
    }
    in_fractions(eliminate::MAX_WORK)
}

/// Without bounds, all that is known of an unknown is that it is not negative.
fn intervals(roles: &[Role], bounds: Option<Vec<(f64, f64)>>) -> Values {
    let value = |role: &Role| match role.unknown() {
        Some(unknown) => bounds.as_ref().map_or((0.0, f64::INFINITY), |bounds| bounds[unknown]),
        None if *role == Role::INFINITE => (f64::INFINITY, f64::INFINITY),
        None => (0.0, 0.0),
    };
    Values::Intervals(roles.iter().map(value).collect())
}

fn fractions(roles: &[Role], solution: &[RBig]) -> Values {
    let value = |role: &Role| match role.unknown() {
        Some(unknown) => Extended::Finite(solution[unknown].clone()),
        None if *role == Role::INFINITE => Extended::Infinite,
        None => Extended::Finite(RBig::ZERO),
    };
    Values::Fractions(roles.iter().map(value).collect())
}

/// What the graph alone says of the states' values.
struct Qualitative {
    infinite: BitVec,
    positive: BitVec,
    /// The end components in which no step costs anything.
    free: Vec<SubMdp>,
}

fn qualitative(process: &CostMdp, budget: &Budget) -> Result<Qualitative, ResourceLimit> {
    let mdp = &process.mdp;
    let graph = &process.mdp.graph;
    if process.always_arrives && !process.costs.contains(&0) {
        return Ok(Qualitative { infinite: bitvec![0; graph.states()], positive: !mdp.goal.clone(), free: Vec::new() });
    }
    let Avoidance { predecessors, states: mut infinite, .. } = Avoidance::new(mdp, process.fairness, budget)?;
    let mut free = Vec::new();
    let pays = |edges: std::ops::Range<usize>| process.costs[edges].iter().any(|&cost| cost > 0);
    if process.fairness.forbids_starvation() {
        // Fairness can be put off, so a scheduler may linger in any end component for as long as it likes.
        for part in end_components(
            &FairMdp { mdp, fairness: Fairness::Unfair },
            &predecessors,
            &budget.minus(mdp.bytes_to_analyse()),
        )? {
            if part.steps.iter().any(|&step| pays(graph.edges(step as usize))) {
                infinite.set(part.states[0] as usize, true);
            } else {
                free.push(part);
            }
        }
        infinite = predecessors.reaching(infinite);
    }
    let positive = predecessors.reaching((0..graph.states()).map(|state| pays(graph.all_edges(state))).collect());
    Ok(Qualitative { infinite, positive, free })
}

fn unknowns(process: &CostMdp, tuning: &Tuning, budget: &Budget) -> Result<Unknowns, ResourceLimit> {
    let graph = &process.mdp.graph;
    let Qualitative { infinite, positive, free } = qualitative(process, budget)?;
    let mut unknowns =
        Unknowns { roles: vec![Role::ZERO; graph.states()], states: Vec::new(), ends: Vec::new(), blocks: Vec::new() };
    infinite.iter_ones().for_each(|state| unknowns.roles[state] = Role::INFINITE);
    let part_of: hashbrown::HashMap<_, _> =
        free.iter().flat_map(|part| part.states.iter().map(move |&state| (state, part))).collect();
    for members in Components::new(graph, budget)?.iter() {
        let first = unknowns.ends.len();
        // Members that follow each other tend to depend on each other, so they are dealt to different batches.
        let batches = tuning.batches(members.len()).unwrap_or(1);
        for state in (0..batches).flat_map(|batch| members[batch..].iter().step_by(batches)) {
            if unknowns.roles[*state as usize] == Role::ZERO && positive[*state as usize] {
                unknowns.add(part_of.get(state).map_or(std::slice::from_ref(state), |part| &part.states));
            }
        }
        unknowns.blocks.extend(Some(first..unknowns.ends.len()).filter(|block| !block.is_empty()));
    }
    Ok(unknowns)
}
