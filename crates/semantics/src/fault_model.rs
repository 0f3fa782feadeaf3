//! What ghosts, Byzantine nodes and stale reads do to the slots of an instance.

use stabcheck_lang::instance::Slot;
use stabcheck_lang::model::Home;
use stabcheck_lang::{Byzantine, Instance};

use crate::copies;
use crate::failure::Eval;
use crate::scope::Context;

/// The slots, given those that the declarations alone give. A copy is kept only where a rule reads it, and
/// has the domain of its original. A Byzantine flag that can have only one value gets that domain, and so
/// does what a node that is surely correct would show.
pub(crate) fn slots(context: Context) -> Eval<Vec<Slot>> {
    let instance = context.instance;
    let protocol = &instance.protocol;
    let needed = protocol.stale_reads.as_ref().map(|_| copies::needed(context)).transpose()?.unwrap_or_default();
    let mut slots = Vec::new();
    for slot in &instance.slots {
        if protocol.original_of(slot.variable).is_none() {
            slots.push(slot.clone());
        } else if let Some(original) = original(instance, slot).filter(|_| needed.contains(&(slot.variable, slot.at))) {
            let Slot { domain, floor, .. } = instance.slots[original].clone();
            slots.push(Slot { domain, floor, ..slot.clone() });
        }
    }
    if let Some(byzantine) = &protocol.byzantine {
        fix_flags(context, byzantine, &mut slots)?;
    }
    check_ghosts(context)?;
    Ok(slots)
}

/// The slot that this one is a copy of.
pub fn original(instance: &Instance, copy: &Slot) -> Option<usize> {
    let variable = instance.protocol.original_of(copy.variable)?;
    let is_at_node = matches!(instance.protocol.variables[variable.0].home, Home::Node { .. });
    instance.slot(variable, if is_at_node { instance.edges[copy.at].0 } else { copy.at })
}

fn fix_flags(context: Context, byzantine: &Byzantine, slots: &mut [Slot]) -> Eval<()> {
    let mut scope = context.at(&[]);
    let span = byzantine.most.span;
    let most = scope.int(&byzantine.most)?;
    if most < 0 {
        return scope.fail(span, format!("the number of Byzantine nodes, {most}, is negative"));
    }
    let mut fixed = Vec::new();
    for name in &byzantine.at {
        match (0..context.nodes()).find(|&node| scope.name(node) == *name) {
            Some(node) if fixed.contains(&node) => {
                return scope.fail(span, format!("`--byzantine-at` names {name} twice"));
            }
            Some(node) => fixed.push(node),
            None => {
                return scope.fail(span, format!("`--byzantine-at` names {name}, and the network has no such node"));
            }
        }
    }
    let others_are_correct = fixed.len() as i64 == most;
    for slot in slots {
        let is_byzantine = fixed.contains(&slot.owner);
        if slot.variable == byzantine.flag && (is_byzantine || others_are_correct) {
            slot.domain.narrow_to(is_byzantine.into());
        } else if byzantine.shown.contains(&slot.variable) && !is_byzantine && others_are_correct {
            slot.domain.narrow_to(slot.domain.value(0));
        }
    }
    Ok(())
}

/// A ghost that could not have its value would silently leave no start.
fn check_ghosts(context: Context) -> Eval<()> {
    let instance = context.instance;
    for ghost in &instance.protocol.ghosts {
        let Some(written) = &ghost.start else { continue };
        for (position, slot) in instance.slots.iter().enumerate().filter(|(_, slot)| slot.variable == ghost.variable) {
            let mut scope = context.at_node(&[], slot.owner);
            let start = scope.int(written)?;
            if slot.domain.position(start).is_none() {
                return scope
                    .fail(written.span, format!("{} would start outside its type", scope.describe_slot(position)));
            }
        }
    }
    Ok(())
}
