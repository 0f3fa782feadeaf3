//! Rewrites a checked model into the core that the engines run.
//!
//! The checker resolves names and types, and leaves here the constructs that can be said in other words. Each
//! pass sees the whole model, may add variables and rules to it, and reports no errors. [`lower`] gives their order.
//! One more runs when the network is known: [`indexed`] gives an indexed rule a copy for each of its items.
//!
//! All engines share these passes, so comparing the engines cannot show a slip in one. Test each against a twin
//! that is written out by hand.

mod byzantine;
mod channels;
mod equivocation;
mod ghosts;
mod indexed;
pub mod notes;
mod packing;
mod places;
mod stale_reads;
pub mod step_targets;

use self::notes::Notes;
pub use self::places::owner;
pub use self::stale_reads::READ;
use crate::fault_model::{Atomicity, Lies};
use crate::model::Protocol;

/// A model whose names and types are checked.
///
/// It differs from the core in what the passes remove. A place holds a collection itself and not its code, a send
/// never loses its message, a ghost has any start, a Byzantine node has only its flag, and a target may be about a step.
pub struct Typed {
    pub protocol: Protocol,
    pub notes: Notes,
    pub atomicity: Atomicity,
    /// Absent if neither the model nor the request says.
    pub lies: Option<Lies>,
}

pub fn lower(Typed { mut protocol, mut notes, atomicity, lies }: Typed) -> Protocol {
    // Every later pass copies, compares and chooses single numbers.
    packing::lower(&mut protocol, &notes);
    channels::lower(&mut protocol);
    // A ghost that is dropped here needs no stale copy.
    ghosts::lower(&mut protocol);
    byzantine::lower(&mut protocol);
    // Stale reads will hide from the model's rules which of their neighbours' variables they read.
    let watched = equivocation::watched(&protocol, &notes);
    if atomicity == Atomicity::ReadWrite {
        stale_reads::lower(&mut protocol, &mut notes);
    }
    // A stale copy is renewed from what a Byzantine node shows, so this must see the rule `read`.
    equivocation::lower(&mut protocol, &notes, &watched, lies);
    // A target may be about a move by any rule, those added above included.
    step_targets::lower(&mut protocol);
    notes.erase(&mut protocol);
    protocol
}
