//! `always` and `step`, and the failures of the model, as set algebra.

use stabcheck_ground::Term;

use crate::base::interruption::Interruption;
use crate::base::set::Set;
use crate::spaces::Space;

/// The reachable states where the term is false.
pub fn always(space: &mut Space<'_>, holds: Term) -> Result<Set, Interruption> {
    let broken = space.context_mut().reduced.system.terms.not(holds);
    space.reachable(broken)
}

/// The reachable states that have a step in which the term is false.
pub fn step(space: &mut Space<'_>, holds: Term) -> Result<Set, Interruption> {
    let broken = space.context_mut().reduced.system.terms.not(holds);
    space.predecessors(broken)
}

/// A model error if the term holds in a reachable state.
pub fn rule_out(space: &mut Space<'_>, fails: Term) -> Result<(), Interruption> {
    if fails == Term::FALSE {
        return Ok(());
    }
    let failing = space.reachable(fails)?;
    space.pick(&failing).map_or(Ok(()), |state| Err(Interruption::ModelError(state)))
}

/// A model error if the term holds in a step from a reachable state.
pub fn rule_out_in_steps(space: &mut Space<'_>, fails: Term) -> Result<(), Interruption> {
    if fails == Term::FALSE {
        return Ok(());
    }
    let failing = space.predecessors(fails)?;
    space.pick(&failing).map_or(Ok(()), |state| Err(Interruption::ModelError(state)))
}
