//! What the engine asks of a scheduler, beyond [`Scheduler::moves_several`].

use stabcheck_lang::Scheduler;
use stabcheck_verdict::{ResourceLimit, SearchLimit};

/// The most successors of one state that are listed.
pub const MAX_SUCCESSORS: usize = 1 << 24;

pub fn too_many_successors() -> ResourceLimit {
    SearchLimit::Successors { most: MAX_SUCCESSORS }.into()
}

/// Whether every enabled node moves. If not, any one enabled node may move alone.
#[inline(always)]
pub fn moves_all_enabled(scheduler: Scheduler) -> bool {
    match scheduler {
        Scheduler::Synchronous => true,
        Scheduler::Central | Scheduler::Distributed | Scheduler::LocallyCentral => false,
    }
}

/// Whether a step of several movers must have no two with an edge between them.
#[inline(always)]
pub fn separates_neighbors(scheduler: Scheduler) -> bool {
    match scheduler {
        Scheduler::LocallyCentral => true,
        Scheduler::Central | Scheduler::Distributed | Scheduler::Synchronous => false,
    }
}
