//! The smallest probability of reaching a goal within some steps.

use std::ops::Range;

use dashu_ratio::RBig;
use stabcheck_ground::Extended;
use stabcheck_lang::Fairness;
use stabcheck_verdict::{Budget, ResourceLimit, SearchLimit};

use super::number::{Scalar, TINY, Weights, options};
use super::solution::{Accuracy, Values};
use crate::base::parallel;
use crate::mdp::Mdp;

/// The most work on fractions, by [`Scalar::weight`].
const MAX_EXACT_WORK: u64 = 400_000_000;

pub fn within(
    mdp: &Mdp,
    fairness: Fairness,
    steps: u64,
    accuracy: Accuracy,
    budget: &Budget,
) -> Result<Values, ResourceLimit> {
    if let Accuracy::Finer(_) | Accuracy::Exact = accuracy {
        let weights = Weights::<RBig>::new(mdp, budget)?.expect("no fraction is too small");
        let chances = iterate(mdp, fairness, &weights, steps, MAX_EXACT_WORK, budget, |chance| chance)?;
        return Ok(Values::Fractions(chances.into_iter().map(Extended::Finite).collect()));
    }
    let Some(weights) = Weights::<f64>::new(mdp, budget)? else {
        return Ok(Values::Intervals(vec![(0.0, 1.0); mdp.graph.states()]));
    };
    // Only what is certain is 1, and only what is impossible is 0.
    let keep_apart = |chance: f64| chance.clamp(TINY, 1f64.next_down());
    let chances = iterate(mdp, fairness, &weights, steps, u64::MAX, budget, keep_apart)?;
    // In one step of a state with e edges and w roundings in a weight, the weighted sum has at most
    // w + e + 3 roundings and the total of the shares w + e. The quotient and the clamp add three.
    let widest = (0..mdp.graph.states()).map(|state| mdp.graph.all_edges(state).len()).max().unwrap_or(0);
    let roundings = (2 * (weights.roundings + widest) + 8) as f64 * (steps as f64 + 1.0);
    // Each is a factor within exp(±EPSILON), and they compound. Doubling covers this formula's own.
    let error = (roundings * f64::EPSILON).exp_m1() * 2.0;
    // Each step may have raised a chance by up to `TINY`. An underflow loses far less than a rounding of that.
    let raised = TINY * (steps as f64 + 1.0) * 2.0;
    let enclose = |chance: f64| match chance {
        0.0 | 1.0 => (chance, chance),
        _ => ((chance * (1.0 - error) - raised).max(0.0), (chance * (1.0 + error)).min(1.0)),
    };
    Ok(Values::Intervals(chances.into_iter().map(enclose).collect()))
}

/// `uncertain` adjusts each chance that is neither certain nor impossible.
fn iterate<T: Scalar>(
    mdp: &Mdp,
    fairness: Fairness,
    weights: &Weights<T>,
    steps: u64,
    mut work_left: u64,
    budget: &Budget,
    uncertain: impl Fn(T) -> T + Sync,
) -> Result<Vec<T>, ResourceLimit> {
    let graph = &mdp.graph;
    let random = fairness.is_random();
    let zero = T::whole(0);
    let one = T::whole(1);
    let mut chances: Vec<_> = mdp.goal.iter().map(|is_goal| T::whole((*is_goal).into())).collect();
    for _ in 0..steps {
        let of_option = |steps: Range<usize>| {
            let mut sum = T::whole(0);
            let mut total = T::whole(0);
            let mut certain = true;
            // Not read off the sum, which may underflow to 0.
            let mut impossible = true;
            for step in steps {
                let (outcomes, share) = weights.of(mdp.action_of_step[step]);
                let mut of_step = T::whole(0);
                for (target, weight) in graph.outcomes(step).zip(outcomes) {
                    of_step.add_product(weight, &chances[target]);
                    certain &= chances[target] == one;
                    impossible &= chances[target] == zero;
                }
                let share = if random { share } else { &one };
                sum.add_product(share, &of_step);
                total.add(share);
            }
            if certain {
                one.clone()
            } else if impossible {
                zero.clone()
            } else {
                uncertain(if random { sum.over(&total) } else { sum })
            }
        };
        let least = |state| options(mdp, state, random).map(of_option).reduce(|a, b| if b < a { b } else { a });
        let mut next = vec![zero.clone(); graph.states()];
        parallel::fill(&mut next, 1024, &|first, part| {
            for (state, chance) in (first..).zip(part) {
                *chance = least(state).unwrap_or_else(|| chances[state].clone());
            }
        });
        if next == chances {
            break;
        }
        chances = next;
        let work = chances.iter().map(T::weight).max().unwrap_or(0) * graph.targets.len() as u64;
        work_left = work_left.checked_sub(work).ok_or_else(|| ResourceLimit::from(SearchLimit::LongFractions))?;
        budget.afford(2 * chances.iter().map(T::bytes).sum::<usize>() as u128)?;
        budget.spend(graph.states() as u64)?;
    }
    Ok(chances)
}
