//! Lets the methods take turns until the ends meet.
//!
//! Nobody can tell beforehand which end is the loose one. So each method gets a little effort, and then twice as
//! much, and the one that closes the gap has cost the others no more than a few times its own work.

use std::sync::atomic::AtomicU64;

use stabcheck_proof::Cache;
use stabcheck_sat::meter::Meter;
use stabcheck_verdict::{Budget, NoAnswer, PruningLimit, Reason, ResourceLimit};

use crate::ends::{Ends, Narrower};
use crate::failures;
use crate::lower::{self, Runs};
use crate::upper::{Rounds, Silence, Starvation};
use crate::wait::Wait;

const FIRST_TURN: u64 = 10_000_000;
const OUT_OF_EFFORT: ResourceLimit = ResourceLimit::GaveUp(Reason::OutOfEffort);

/// What the methods may spend, and what they share with other instances.
#[derive(Clone, Copy)]
pub struct Means<'a> {
    pub effort: u64,
    pub cache: &'a Cache,
    pub budget: &'a Budget,
}

/// Brings the ends together, and tells why they stay apart if they do.
pub fn narrow(wait: &Wait<'_>, ends: &mut Ends, means: Means<'_>) -> Result<Option<ResourceLimit>, NoAnswer> {
    let held = AtomicU64::new(0);
    let meter = Meter::new(means.budget, &held, means.effort);
    let start = failures::rule_out(wait, &meter)?;
    if wait.first == wait.starts() && ends.aim.at_most == 0 {
        ends.add_run(lower::first_run(wait, start, ends.aim, &meter)?);
    }

    let systems = lower::systems(wait);
    let mut methods: Vec<Box<dyn Narrower + '_>> = Vec::new();
    if let Some(cost_of_a_round) = wait.cost_of_a_round() {
        methods.push(Box::new(Rounds::new(wait, cost_of_a_round, &meter)?));
    }
    for system in &systems {
        methods.push(Box::new(Runs::new(wait, system, &meter)?));
    }
    methods.push(Box::new(Silence::new(wait, means.cache, &meter)));
    methods.push(Box::new(Starvation::new(wait, &meter)));
    let limit = take_turns(methods, ends, &meter);
    if ends.is_settled() {
        return Ok(None);
    }
    Ok(Some(match (limit, ends.cap) {
        (Some(limit @ (ResourceLimit::Cancelled | ResourceLimit::TimedOut)), _) => limit,
        (_, Some(rounds)) if !ends.cannot_starve && (meter.work_left() > 0 || !ends.has_gap()) => {
            PruningLimit::MayStarve { rounds }.into()
        }
        (limit, _) => limit.unwrap_or(PruningLimit::NoCloser.into()),
    }))
}

/// Gives the last limit that stopped a method.
fn take_turns(mut methods: Vec<Box<dyn Narrower + '_>>, ends: &mut Ends, meter: &Meter<'_>) -> Option<ResourceLimit> {
    let mut last_limit = None;
    let mut effort = FIRST_TURN;
    while !ends.is_settled() && methods.iter().any(|method| method.is_needed(ends)) {
        for mut method in std::mem::take(&mut methods) {
            let is_due = !ends.is_settled() && method.is_needed(ends);
            let turn = if is_due { method.work(ends, effort) } else { Ok(()) };
            match turn {
                Err(limit @ (ResourceLimit::Cancelled | ResourceLimit::TimedOut)) => return Some(limit),
                _ if meter.work_left() == 0 => return Some(OUT_OF_EFFORT),
                Ok(()) | Err(ResourceLimit::GaveUp(Reason::OutOfEffort)) => methods.push(method),
                Err(limit) => last_limit = Some(limit),
            }
        }
        effort = effort.saturating_mul(2);
    }
    last_limit
}
