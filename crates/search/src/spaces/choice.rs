//! Which space a question gets.

use stabcheck_ground::Term;
use stabcheck_verdict::NoAnswer;

use super::bitset::BitsetSpace;
use super::context::Context;
use super::diagram::DiagramSpace;
use super::hashed::{self, HashedSpace, Reachable};
use super::learnt::Learnt;
use super::state_space::{Space, StateSpace};
use crate::base::interruption::Interruption;
use crate::dense;
use crate::explicit::Product;
use crate::tuning::SUCCESSORS_OF_A_START;

/// The first space for some questions.
pub enum Begun<'a> {
    /// The starts lead to so few states that they have been listed already.
    Listed(ListedSpace<'a>),
    Diagrams(Box<DiagramSpace<'a>>),
    /// Diagrams are not worth a try.
    Unlisted(Box<Context<'a>>),
}

/// A space that lists its states.
pub enum ListedSpace<'a> {
    Bits(Box<BitsetSpace<'a>>),
    Hashed(Box<HashedSpace<'a>>),
}

impl<'a> ListedSpace<'a> {
    fn hashed(context: Context<'a>, found: Reachable) -> Self {
        Self::Hashed(HashedSpace::new(context, found).into())
    }

    pub fn space(&mut self) -> &mut Space<'a> {
        match self {
            Self::Bits(space) => &mut **space,
            Self::Hashed(space) => &mut **space,
        }
    }
}

pub fn begin(context: Context<'_>) -> Result<Begun<'_>, NoAnswer> {
    let Context { problem, reduced, budget, .. } = &context;
    let system = &reduced.system;
    let few_successors = system.tuning.few_successors;
    let has_starts = problem.ground.starts.is_some();
    // For a quantity every state is listed anyway.
    let suits = !context.needs.quantities && dense::can_express(system, problem.task.scheduler);
    if !suits || system.states() < system.tuning.diagram_states {
        return Ok(Begun::Unlisted(context.into()));
    }
    // Without starts, the size of the bits is what tells a caller whether to search at all.
    let has_room_for_bits = BitsetSpace::has_room(system, budget);
    if !has_starts && !has_room_for_bits {
        return Ok(Begun::Unlisted(context.into()));
    }
    let mut diagrams = match DiagramSpace::new(context, has_room_for_bits) {
        Ok(diagrams) => diagrams,
        Err(context) => return Ok(Begun::Unlisted(context)),
    };
    if has_starts
        && diagrams.states() < u128::from(few_successors / SUCCESSORS_OF_A_START)
        && let Some(found) = try_hash_store(&diagrams.context, few_successors)?
    {
        return Ok(Begun::Listed(ListedSpace::hashed(diagrams.context, found)));
    }
    // If this fails then so does each later question, and the next space takes them all.
    let _ = diagrams.attempt(DiagramSpace::follow_starts);
    Ok(Begun::Diagrams(diagrams.into()))
}

impl<'a> Begun<'a> {
    /// The space for what is still open, which is likely to select by these predicates.
    pub fn into_listed(self, predicates: Vec<Term>) -> Result<ListedSpace<'a>, NoAnswer> {
        match self {
            Self::Listed(listed) => Ok(listed),
            Self::Unlisted(context) => list(*context, Learnt::default()),
            Self::Diagrams(diagrams) => {
                let (context, learnt) = diagrams.into_learnt(predicates);
                list(context, learnt)
            }
        }
    }
}

/// Bits if they can express the system's steps and the starts lead to many states, and otherwise the hash store.
fn list(context: Context<'_>, learnt: Learnt) -> Result<ListedSpace<'_>, NoAnswer> {
    let Context { problem, reduced, .. } = &context;
    let system = &reduced.system;
    if context.needs.quantities || !dense::can_express(system, problem.task.scheduler) {
        return in_hash_store(context);
    }
    let Some(starts) = problem.ground.starts.map(|starts| reduced.term(starts.holds)) else {
        return Ok(ListedSpace::Bits(BitsetSpace::new(context, learnt)?.into()));
    };
    // Only the counters can tell what a bounded scheduler reaches, unless that is known to be just the starts.
    let needs_counters = problem.product() != Product::default() && starts != Term::TRUE && learnt.reachable.is_none();
    if needs_counters || !BitsetSpace::has_room_for_starts(system, &problem.budget) {
        return in_hash_store(context);
    }
    // Few states may be reachable, so the hash store is tried first, for a fraction of what bits would cost.
    let most_successors = system.tuning.successors_before_bits(system.states() as u64, starts == Term::TRUE);
    if learnt.least_states <= u128::from(most_successors / SUCCESSORS_OF_A_START)
        && let Some(found) = try_hash_store(&context, most_successors)?
    {
        return Ok(ListedSpace::hashed(context, found));
    }
    let mut space = BitsetSpace::new(context.afresh(), learnt)?;
    match space.start_from(starts) {
        Ok(()) => Ok(ListedSpace::Bits(space.into())),
        // A search stops at the failure that is nearest to a start.
        Err(Interruption::ModelError(_)) => in_hash_store(space.into_context().afresh()),
        Err(interruption) => Err(space.context().no_answer(interruption)),
    }
}

/// `None` if it takes more than so many successors, or more than the budget.
fn try_hash_store(context: &Context<'_>, most_successors: u64) -> Result<Option<Reachable>, NoAnswer> {
    match hashed::list(context, most_successors) {
        Err(Interruption::ResourceLimit(_)) => Ok(None),
        listed => listed.map_err(|interruption| context.no_answer(interruption)),
    }
}

fn in_hash_store(context: Context<'_>) -> Result<ListedSpace<'_>, NoAnswer> {
    let found = hashed::list(&context, u64::MAX).map_err(|interruption| context.no_answer(interruption))?;
    Ok(ListedSpace::hashed(context, found.expect("the search had no limit")))
}
