//! A Byzantine node that equivocates has a register `shown(x)` towards each neighbour, for each variable `x` that
//! rules read from a neighbour. It writes anything there, and the neighbour reads that in place of `x`.

use std::collections::BTreeMap;

use super::byzantine::is_byzantine;
use super::notes::Notes;
use super::places::{OwnPlaces, give_any_value, narrow_starts};
use crate::build::{any, between, compare, conditional, integer, make, read, this, under};
use crate::fault_model::Lies;
use crate::model::{Comparison, Expr, ExprKind, Home, List, Place, Protocol, Sort, Span, Stmt, Variable, VariableId};

/// The variables that a Byzantine node can lie about, each with a place where a rule reads it from a neighbour.
pub type Watched = BTreeMap<VariableId, Span>;

pub fn watched(protocol: &Protocol, notes: &Notes) -> Watched {
    let mut watched = Watched::new();
    if protocol.byzantine.is_none() {
        return watched;
    }
    let guards = protocol.rules.iter().map(|rule| &rule.guard);
    for expr in guards.chain(protocol.statements().into_iter().flat_map(Stmt::expressions)) {
        expr.walk(&mut |part| {
            let Some((place, _)) = notes.sighting(part) else { return };
            let variable = &protocol.variables[place.variable.0];
            if matches!(variable.home, Home::Node { .. }) && !variable.is_input && !protocol.is_ghost(place.variable) {
                watched.entry(place.variable).or_insert(part.span);
            }
        });
    }
    watched
}

pub fn lower(protocol: &mut Protocol, notes: &Notes, watched: &Watched, lies: Option<Lies>) {
    let Some(mut byzantine) = protocol.byzantine.clone() else { return };
    match lies {
        None => byzantine.ambiguous_read = watched.values().next().copied(),
        Some(Lies::Broadcast) => {}
        Some(Lies::Equivocating) => {
            let mut registers = BTreeMap::new();
            for &variable in watched.keys() {
                let register = declare_register(protocol, variable);
                let lie = give_any_value(protocol, register, protocol.rules[byzantine.rule.0].span);
                protocol.rules[byzantine.rule.0].body.push(lie);
                registers.insert(variable, register);
            }
            redirect_reads(protocol, notes, &registers, byzantine.flag);
            byzantine.shown = registers.into_values().collect();
        }
    }
    protocol.byzantine = Some(byzantine);
}

/// A correct node never uses its registers. They start at their first value, so that they add no configurations.
fn declare_register(protocol: &mut Protocol, variable: VariableId) -> VariableId {
    let original = protocol.variables[variable.0].clone();
    let span = original.span;
    let sort = original.ty.stored_sort();
    let register = VariableId(protocol.variables.len());
    protocol.variables.push(Variable { name: format!("shown({})", original.name), home: Home::Register, ..original });

    let places = OwnPlaces::of(protocol, register, span);
    let first = make(ExprKind::Index(List::Values(places.place.clone()), Box::new(integer(0, span))), sort, span);
    let is_unused = compare(Comparison::Equal, read(places.place.clone(), sort, span), first, span);
    let may_start = any(vec![is_byzantine(protocol, this(span)), is_unused], span);
    narrow_starts(protocol, places.everywhere(may_start));
    register
}

fn redirect_reads(
    protocol: &mut Protocol,
    notes: &Notes,
    registers: &BTreeMap<VariableId, VariableId>,
    flag: VariableId,
) {
    protocol.rewrite_expressions(|expr, locals| {
        let Some((mut place, reader)) = notes.sighting(expr) else { return };
        let Some(&register) = registers.get(&place.variable) else { return };
        let lets = notes.share(&mut place.at, locals);
        expr.replace_with(|Expr { sort, span, .. }| {
            let neighbor = (*place.at).clone();
            let lies = read(Place::new(flag, neighbor.clone()), Sort::Bool, span);
            let shown = read(Place::new(register, between(neighbor, reader, span)), sort, span);
            under(lets, conditional(lies, shown, read(place, sort, span), span))
        });
    });
}
