//! The steps that lead out of a configuration, for the few things that a report explores by itself.

use dashu_ratio::RBig;
use stabcheck_lang::Scheduler;
use stabcheck_semantics::failure::Eval;
use stabcheck_semantics::scope::Context;
use stabcheck_semantics::steps::{PossibleMoves, moves_of, successors};
use stabcheck_verdict::Step;

/// The first `most` steps, those with the fewest moves first, each with the probability of its coins.
pub(crate) fn steps_from(
    context: Context,
    scheduler: Scheduler,
    configuration: &[i64],
    most: usize,
) -> Eval<Vec<(Step, RBig)>> {
    let possible = PossibleMoves::of(context, configuration)?;
    let mut steps = Vec::new();
    for choice in possible.sets(context, scheduler)?.iter().flat_map(|set| possible.choices(set)) {
        for successor in successors(context.instance, configuration, &choice) {
            if steps.len() == most {
                return Ok(steps);
            }
            let mut moves = moves_of(&choice);
            for (made, coins) in moves.iter_mut().zip(successor.coins()) {
                made.coins = coins;
            }
            let probability = successor.probability();
            steps.push((Step { moves, configuration: successor.configuration }, probability));
        }
    }
    Ok(steps)
}
