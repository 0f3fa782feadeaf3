//! The lower end: real runs, from a satisfiability solver.
//!
//! The solver is asked for a run of so many steps that stays outside the target and costs more than the longest so
//! far. If there is none, and no run has more steps, then it has proved an upper end too.
//!
//! - `formula` is a run of unknown steps, with its cost.
//! - `runs` chooses what to ask.
//! - `follow` takes the solver's steps one by one, counts their true cost, and goes on to the target.

mod follow;
mod formula;
mod runs;

use stabcheck_lang::Scheduler;
use stabcheck_sat::meter::{Limited, Meter};
use stabcheck_sat::system::{System, Trace};
use stabcheck_verdict::{Task, Unit};

pub use self::runs::Runs;
use crate::ends::{Aim, CostedRun};
use crate::wait::Wait;

/// Some run from a start, with no search.
pub fn first_run(wait: &Wait<'_>, start: Vec<u64>, aim: Aim, meter: &Meter<'_>) -> Limited<CostedRun> {
    follow::follow(wait, Trace { start, steps: Vec::new() }, aim.at_least, meter)
}

/// The instance under each scheduler whose runs are worth asking for, with its own last.
///
/// A round takes one synchronous step, and that is also a step of the distributed scheduler. Nodes that are not
/// neighbours move to the same effect in one step as one after another, which makes a central run far shorter.
pub fn systems<'a>(wait: &Wait<'a>) -> Vec<System<'a>> {
    let System { instance, ground, task, .. } = &wait.system;
    let moves_commute = !instance.protocol.has_shared_variable() && task.fairness.bound().is_none();
    let shortcut = match task.scheduler {
        Scheduler::Distributed => Some(Scheduler::Synchronous),
        Scheduler::Central if moves_commute && wait.unit == Unit::Rounds => Some(Scheduler::LocallyCentral),
        Scheduler::Central | Scheduler::LocallyCentral | Scheduler::Synchronous => None,
    };
    let under = |scheduler| System::new(instance, ground.clone(), Task { scheduler, ..*task });
    shortcut.into_iter().chain([task.scheduler]).map(under).collect()
}
