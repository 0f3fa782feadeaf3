//! Sets of states and their steps, behind one trait with two implementations.

mod bitset;
mod context;
mod hashed;
mod scan;
mod state_space;

use stabcheck_ground::Term;
use stabcheck_verdict::NoAnswer;

use self::bitset::BitsetSpace;
pub use self::context::Context;
use self::hashed::HashedSpace;
use self::state_space::StateSpace;
pub use self::state_space::{Sources, Space};
use crate::base::interruption::Interruption;
use crate::dense;
use crate::explicit::Product;
use crate::problem::Problem;
use crate::reduce::ReducedSystem;

/// Bitsets if they can express the system's steps and the starts lead to many states, and otherwise the hash store.
pub fn fastest<'a>(problem: &'a Problem<'a>, reduced: ReducedSystem) -> Result<Box<Space<'a>>, NoAnswer> {
    let system = &reduced.system;
    if !dense::can_express(system, problem.task.scheduler) {
        return hashed(problem, reduced);
    }
    let Some(starts) = problem.ground.starts.map(|starts| reduced.term(starts.holds)) else {
        return Ok(Box::new(BitsetSpace::new(Context::new(problem, reduced))?));
    };
    // Only the counters can tell what a bounded scheduler reaches.
    let needs_counters = problem.product() != Product::default() && starts != Term::TRUE;
    if needs_counters || !BitsetSpace::has_room_for_starts(system, &problem.budget) {
        return hashed(problem, reduced);
    }
    // Nobody knows beforehand how many states are reachable. So the hash store is tried first, for a
    // fraction of what bitsets would cost.
    let (states, least) = (system.states() as u64, system.tuning.listed_successors);
    let more = if starts == Term::TRUE { 0 } else { (states / 8).min(32 * least).max(states / 128) };
    let most_successors = if least == 0 { 0 } else { least.max(more) };
    let mut context = Context::new(problem, reduced);
    match hashed::list(&context, most_successors) {
        Ok(Some(listed)) => return Ok(Box::new(HashedSpace::new(context, listed))),
        Ok(None) | Err(Interruption::ResourceLimit(_)) => context = Context::new(problem, context.reduced),
        Err(interruption) => return Err(context.no_answer(interruption)),
    }
    let mut space = BitsetSpace::new(context)?;
    match space.start_from(starts) {
        Ok(()) => Ok(Box::new(space)),
        // A search stops at the failure that is nearest to a start.
        Err(Interruption::ModelError(_)) => hashed(problem, space.into_reduced()),
        Err(interruption) => Err(space.context().no_answer(interruption)),
    }
}

/// The only kind of space that can select by a term with quantities.
pub fn hashed<'a>(problem: &'a Problem<'a>, reduced: ReducedSystem) -> Result<Box<Space<'a>>, NoAnswer> {
    let context = Context::new(problem, reduced);
    let listed = hashed::list(&context, u64::MAX).map_err(|interruption| context.no_answer(interruption))?;
    Ok(Box::new(HashedSpace::new(context, listed.expect("the search had no limit"))))
}
