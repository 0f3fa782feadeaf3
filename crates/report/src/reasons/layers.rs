//! Which part of a composed protocol a quoted name belongs to. Inside its own file it is written without a prefix.

use std::collections::BTreeSet;

use stabcheck_lang::model::{Expr, ExprKind, VariableId};
use stabcheck_lang::{Input, Protocol, Span};

use super::lines::covers;

/// The layer of a variable or a definition, where its name alone could be another layer's.
pub(super) fn layer_of<'p>(protocol: &'p Protocol, term: &Expr, written: Span) -> Option<&'p str> {
    let is_definition = !covers(written, term.span);
    match &term.kind {
        _ if is_definition => layer_of_definition(protocol, term),
        ExprKind::Read(place) => layer_of_variable(protocol, place.variable),
        // A read that may go to a copy, or the collection that a variable's code stands for.
        ExprKind::If(_, read, _) => layer_of(protocol, read, read.span),
        ExprKind::Compound(_, operands) => {
            let read = operands.first().filter(|read| read.written.is_none())?;
            layer_of(protocol, read, read.span)
        }
        _ => None,
    }
}

fn layer_of_variable(protocol: &Protocol, variable: VariableId) -> Option<&str> {
    let (layer, name) = name_of(protocol, variable).rsplit_once('.')?;
    let namesakes = protocol.variables.iter().filter(|other| other.name.rsplit('.').next() == Some(name));
    (namesakes.count() > 1).then_some(layer)
}

/// The model keeps no table of definitions, so one from another file is taken to be the layer's whose variables it
/// reads. A model with a single layer needs no labels.
fn layer_of_definition<'p>(protocol: &'p Protocol, body: &Expr) -> Option<&'p str> {
    let layer = |variable: VariableId| name_of(protocol, variable).split_once('.').map(|(layer, _)| layer);
    let all: BTreeSet<_> = (0..protocol.variables.len()).map(VariableId).map(layer).collect();
    let mut read = BTreeSet::new();
    body.walk(&mut |part| {
        if let Input::Place(place) = part.input() {
            read.insert(layer(place.variable));
        }
    });
    let is_in_main_file = body.span.source == 0;
    if is_in_main_file || all.len() < 2 || read.len() != 1 { None } else { read.pop_first()? }
}

/// A copy goes by the name of its original.
fn name_of(protocol: &Protocol, variable: VariableId) -> &str {
    &protocol.variables[protocol.original_of(variable).unwrap_or(variable).0].name
}
