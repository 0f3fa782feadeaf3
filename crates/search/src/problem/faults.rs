//! `faults`: the distance to the legitimate configurations, counted in nodes.

use std::ops::{ControlFlow, Range};

use hashbrown::{HashMap, HashSet};
use stabcheck_ground::{Binary, Op, Term};
use stabcheck_lang::{Corruption, Instance, Scheduler};
use stabcheck_verdict::{Budget, Phase, ResourceLimit};

use crate::dense;
use crate::explicit::each_solution;
use crate::system::System;
use crate::system::distances::{Distances, NO_LEGITIMATE};
use crate::system::radix::Radix;
use crate::tuning::FastPath;

/// As far as these roots need them.
pub fn distances(
    instance: &Instance,
    plain: &System,
    legitimate: Term,
    roots: &[Term],
    budget: &Budget,
) -> Result<Distances, ResourceLimit> {
    budget.enter(Phase::Faults);
    let groups = groups(instance);
    if groups.iter().all(|group| group.cost == 1)
        && let Some(beyond) = ceiling(plain, roots)
        && let Some(near) = near(plain, &groups, legitimate, beyond, budget)?
    {
        plain.tuning.note(FastPath::NearFaults);
        return Ok(near);
    }
    table(plain, &groups, legitimate, budget).map(Distances::everywhere)
}

/// Adjacent slots that one fault can change.
struct FaultSite {
    /// The stride of the first in a plain index, and the stride after the last.
    strides: Range<u64>,
    /// What changing them adds to the distance.
    cost: u8,
}

impl FaultSite {
    /// The index of a configuration with these slots at their first values.
    fn cleared(&self, index: u64) -> u64 {
        index - index % self.strides.end + index % self.strides.start
    }
}

fn groups(instance: &Instance) -> Vec<FaultSite> {
    let mut stride = 1u64;
    let mut groups = Vec::new();
    for (slots, corruption) in instance.fault_groups() {
        let span = slots.iter().fold(stride, |span, slot| span.saturating_mul(slot.domain.size()));
        let strides = std::mem::replace(&mut stride, span)..span;
        match corruption {
            Corruption::Counts => groups.push(FaultSite { strides, cost: 1 }),
            Corruption::Free => groups.push(FaultSite { strides, cost: 0 }),
            Corruption::Impossible => {}
        }
    }
    groups
}

/// A distance from which on the roots tell none apart, if they only compare `faults` with constants.
fn ceiling(plain: &System, roots: &[Term]) -> Option<u8> {
    let terms = &plain.terms;
    let is_faults = |term| matches!(terms.op(term), Op::Faults(_));
    let is_negated =
        |term| matches!(terms.op(term), Op::Sum(0, parts) if matches!(parts[..], [(part, -1)] if is_faults(part)));
    let mut ceiling = 1;
    for term in terms.below(roots, |_| true).into_iter().filter(|&term| !is_negated(term)) {
        let mut reads_faults = false;
        terms.op(term).for_each_operand(|operand| reads_faults |= is_faults(operand) || is_negated(operand));
        ceiling = ceiling.max(match *terms.op(term) {
            _ if !reads_faults => 0,
            Op::Binary(Binary::Equal, _, value) if terms.value(value) == Some(NO_LEGITIMATE.into()) => 0,
            Op::Binary(Binary::Less, left, bound) if is_faults(left) => terms.value(bound)?,
            Op::Binary(Binary::Equal | Binary::Less, _, value) => {
                terms.value(value)?.saturating_abs().saturating_add(1)
            }
            _ => return None,
        });
    }
    u8::try_from(ceiling).ok().filter(|&ceiling| ceiling < NO_LEGITIMATE)
}

/// Changes one node after another of each legitimate configuration. `None` if it takes a table, or once
/// one would be cheaper.
fn near(
    plain: &System,
    groups: &[FaultSite],
    legitimate: Term,
    beyond: u8,
    budget: &Budget,
) -> Result<Option<Distances>, ResourceLimit> {
    let index = Radix::of_all(plain.sizes());
    let has_room_for_table = budget.afford(2 * plain.states()).is_ok();
    let most = index.count.checked_div(plain.tuning.near_ratio).filter(|_| has_room_for_table).unwrap_or(u64::MAX);
    let mut known = HashMap::new();
    let add = |known: &mut HashMap<u64, u8>, at: u64, distance: u8| {
        if known.len() == known.capacity() {
            // The table doubles, and the starts are sorted beside it.
            budget.claim(6 * known.allocation_size() as u128)?;
        }
        known.entry(at).or_insert(distance);
        Ok(if known.len() as u64 > most { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    };
    let listed = each_solution(plain, legitimate, most / 8, budget, |digits| add(&mut known, index.number(digits), 0))?;
    if listed.is_break() || !(known.is_empty() || is_within_reach_of_all(&known, groups, index.count, budget)?) {
        return Ok(None);
    }
    for distance in 1..beyond {
        let nearer: Vec<_> = known.iter().filter(|(_, nearer)| **nearer == distance - 1).map(|(&at, _)| at).collect();
        for at in nearer {
            for group in groups {
                budget.check_cancelled()?;
                let first = group.cleared(at);
                for changed in (first..first + group.strides.end).step_by(group.strides.start as usize) {
                    if add(&mut known, changed, distance)?.is_break() {
                        return Ok(None);
                    }
                }
            }
        }
    }
    Ok(Some(Distances::Near { beyond: if known.is_empty() { NO_LEGITIMATE } else { beyond }, known }))
}

/// Whether faults lead from every configuration to one of these. They cannot change an input, for example.
fn is_within_reach_of_all(
    targets: &HashMap<u64, u8>,
    groups: &[FaultSite],
    configurations: u64,
    budget: &Budget,
) -> Result<bool, ResourceLimit> {
    let parts = groups.iter().fold(configurations, |count, group| count / (group.strides.end / group.strides.start));
    if parts == 1 {
        return Ok(true);
    }
    budget.claim(2 * targets.allocation_size() as u128)?;
    let unchangeable_part = |&at: &u64| groups.iter().fold(at, |at, group| group.cleared(at));
    Ok(targets.keys().map(unchangeable_part).collect::<HashSet<_>>().len() as u64 == parts)
}

fn table(plain: &System, groups: &[FaultSite], legitimate: Term, budget: &Budget) -> Result<Vec<u8>, ResourceLimit> {
    let mut system = plain.clone();
    let bytes = system.states();
    budget.claim(bytes)?;
    let (layout, _) = dense::lay_out(&system, Scheduler::Central, &budget.minus(bytes))?;
    let index = Radix::of_all(system.sizes());
    let mut faults = vec![NO_LEGITIMATE; index.count as usize];
    for position in dense::select(&mut system, &layout, legitimate, None, budget)?.iter() {
        faults[index.number(&layout.digits_at(position)) as usize] = 0;
    }
    // The distance is a sum over the nodes, so one pass for each is enough.
    for FaultSite { strides, cost } in groups {
        let stride = strides.start as usize;
        let span = strides.end as usize;
        let mut nearest = vec![0; stride];
        for alike in faults.chunks_mut(span) {
            nearest.fill(NO_LEGITIMATE);
            for row in alike.chunks(stride) {
                nearest
                    .iter_mut()
                    .zip(row)
                    .for_each(|(nearest, faults)| *nearest = faults.saturating_add(*cost).min(*nearest));
            }
            for row in alike.chunks_mut(stride) {
                row.iter_mut().zip(&nearest).for_each(|(faults, &nearest)| *faults = nearest.min(*faults));
            }
        }
        budget.spend(index.count)?;
    }
    Ok(faults)
}
