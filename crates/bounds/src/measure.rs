//! The stabilization time.

use stabcheck_ground::Ground;
use stabcheck_lang::{Fairness, Instance, Scheduler};
use stabcheck_proof::Cache;
use stabcheck_sat::system::System;
use stabcheck_verdict::interval::Interval;
use stabcheck_verdict::{Budget, NoAnswer, PruningLimit, Task, Unit};

use crate::ends::{Aim, Ends};
use crate::narrow::{Means, narrow};
use crate::wait::{Origin, Wait};

#[derive(Clone, Copy, Debug)]
pub struct TimeQuery {
    pub unit: Unit,
    /// A time that another instance is known to reach. An upper end within it is good enough, and only runs that
    /// cost more are sought.
    pub known: u64,
    /// Whether it is already proved that the protocol converges under this task.
    pub converges: bool,
    /// In operations that are weighted to take about a nanosecond.
    pub effort: u64,
}

/// Bounds `expected(unit until legitimate)` at the worst start. Without coins, that is the longest run.
///
/// It panics if the protocol does not say what is legitimate.
pub fn measure(
    instance: &Instance,
    ground: &Ground,
    task: &Task,
    options: &TimeQuery,
    cache: &Cache,
    budget: &Budget,
) -> Result<Interval, NoAnswer> {
    let legitimate = ground.legitimate.expect("only a protocol that says what is legitimate is measured");
    let wait = Wait::new(System::new(instance, ground.clone(), *task), Origin::Starts, legitimate, options.unit)?;
    let aim = Aim { at_most: options.known, at_least: u64::MAX };
    let mut ends = Ends::new(aim, options.converges || is_fair(task));
    let open = narrow(&wait, &mut ends, Means { effort: options.effort, cache, budget })?;

    let lower = ends.lower();
    let upper = ends.upper();
    let deadlocks = ends.deadlocks();
    let is_mean = task.fairness == Fairness::Random || wait.has_coins();
    if deadlocks || lower == 0 || !is_mean {
        return Ok(Interval { lower, run: ends.longest.map(|longest| longest.run), deadlocks, upper, open });
    }
    // The run shows only that some start is outside the target, from where any first step costs 1, unless it is a
    // Byzantine one.
    let lower = u64::from(instance.protocol.byzantine.is_none());
    let is_close = upper.is_some_and(|upper| upper <= lower.max(options.known));
    let open = (!is_close).then(|| open.unwrap_or(PruningLimit::IsMean.into()));
    Ok(Interval { lower, run: None, deadlocks, upper, open })
}

/// Whether every round ends, with probability 1.
pub fn is_fair(task: &Task) -> bool {
    task.scheduler == Scheduler::Synchronous || task.fairness != Fairness::Unfair
}
