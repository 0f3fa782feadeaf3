//! `faults`: how many nodes must change to make a configuration legitimate.

use std::sync::atomic::Ordering;

use stabcheck_lang::{Corruption, Instance};

use crate::failure::Eval;
use crate::odometer::any_values;
use crate::scope::Context;

/// Stands for "no legitimate configuration". A space that fits in memory needs far fewer faults.
const FAR: u8 = u8::MAX;

impl<'a> Context<'a> {
    /// Searches outwards from each configuration that it is asked about, until a table of the whole
    /// space would have been cheaper. `None` if no configuration is legitimate.
    pub(crate) fn faults(self, configuration: &[i64]) -> Eval<Option<usize>> {
        if self.facts.faults.get().is_none() && self.facts.faults_searched.load(Ordering::Relaxed) < size(self.instance)
        {
            return self.search_for_faults(configuration);
        }
        let faults = self.tabulate_faults()?[index(self.instance, configuration)];
        Ok((faults != FAR).then_some(faults.into()))
    }

    /// Evaluates `legitimate` on every configuration.
    pub fn tabulate_faults(self) -> Eval<&'a [u8]> {
        if let Some(table) = self.facts.faults.get() {
            return Ok(table);
        }
        let slots = &self.instance.slots;
        self.budget.afford(size(self.instance).into())?;
        let mut table = Vec::with_capacity(size(self.instance) as usize);
        any_values(self.instance, &mut vec![0; slots.len()], &Vec::from_iter(0..slots.len()), |configuration| {
            table.push(if is_legitimate(self, configuration)? { 0 } else { FAR });
            Ok(false)
        })?;
        // `faults` is a Hamming distance, so it can be found one node at a time: among the configurations
        // that differ only at this node, none is more than 1 above the least. Those are `stride` apart,
        // since a node's slots are adjacent digits of the index.
        let mut stride = 1;
        for (owned, corruption) in self.instance.fault_groups() {
            let cost = u8::from(corruption == Corruption::Counts);
            let states: usize = owned.iter().map(|slot| slot.domain.size() as usize).product();
            for block in table.chunks_mut(stride * states).filter(|_| corruption != Corruption::Impossible) {
                for offset in 0..stride {
                    let least = block[offset..].iter().step_by(stride).min().copied().unwrap_or(FAR);
                    for faults in block[offset..].iter_mut().step_by(stride) {
                        *faults = least.saturating_add(cost).min(*faults);
                    }
                }
            }
            stride *= states;
        }
        Ok(self.facts.faults.get_or_init(|| table))
    }

    fn search_for_faults(self, configuration: &[i64]) -> Eval<Option<usize>> {
        let instance = self.instance;
        let nodes = self.nodes();
        for faults in 0..=nodes {
            let mut faulty: Vec<usize> = (0..faults).collect();
            loop {
                let owned = |&slot: &usize| match instance.protocol.corruption(instance.slots[slot].variable) {
                    Corruption::Counts => faulty.contains(&instance.slots[slot].owner),
                    Corruption::Free => true,
                    Corruption::Impossible => false,
                };
                let slots: Vec<usize> = (0..instance.slots.len()).filter(owned).collect();
                let repaired = any_values(instance, &mut configuration.to_vec(), &slots, |changed| {
                    self.facts.faults_searched.fetch_add(1, Ordering::Relaxed);
                    is_legitimate(self, changed)
                })?;
                if repaired {
                    return Ok(Some(faults));
                }
                if !next_subset(&mut faulty, nodes) {
                    break;
                }
            }
        }
        Ok(None)
    }
}

fn is_legitimate(context: Context, configuration: &[i64]) -> Eval<bool> {
    context.budget.spend(1)?;
    let Some(legitimate) = &context.instance.protocol.legitimate else { return Ok(false) };
    context.at(configuration).holds(legitimate)
}

/// The next ascending subset of `0..nodes` of the same size.
fn next_subset(subset: &mut [usize], nodes: usize) -> bool {
    let size = subset.len();
    let Some(place) = (0..size).rev().find(|&place| subset[place] + size - place < nodes) else { return false };
    let first = subset[place] + 1;
    subset[place..].iter_mut().zip(first..).for_each(|(member, node)| *member = node);
    true
}

fn size(instance: &Instance) -> u64 {
    instance.slots.iter().fold(1, |size, slot| size.saturating_mul(slot.domain.size()))
}

fn index(instance: &Instance, configuration: &[i64]) -> usize {
    let digits = instance.slots.iter().zip(configuration).rev();
    digits.fold(0, |index, (slot, &value)| index * slot.domain.size() + slot.domain.position(value).unwrap_or(0))
        as usize
}
