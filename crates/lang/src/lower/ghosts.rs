//! A ghost is a variable that starts at its value. One that nothing checked depends on is dropped.

use std::collections::BTreeSet;

use super::places::{OwnPlaces, narrow_starts};
use crate::analysis::ghosts::GhostFlow;
use crate::build::{boolean, compare, read};
use crate::model::{Comparison, Protocol, Stmt, VariableId};

pub fn lower(protocol: &mut Protocol) {
    if protocol.ghosts.is_empty() {
        return;
    }
    // The traces of a stored report list every ghost.
    if protocol.edition.drops_unread_ghosts() {
        drop_unread(protocol);
    }
    for ghost in protocol.ghosts.clone() {
        let Some(start) = ghost.start else { continue };
        let span = start.span;
        let places = OwnPlaces::of(protocol, ghost.variable, span);
        let held = read(places.place.clone(), start.sort, span);
        narrow_starts(protocol, places.everywhere(compare(Comparison::Equal, held, start, span)));
    }
}

/// A dropped ghost keeps its position among the variables, and exists at no node.
fn drop_unread(protocol: &mut Protocol) {
    let flow = GhostFlow::of(protocol);
    let mut unread: BTreeSet<_> = protocol.ghosts.iter().map(|ghost| ghost.variable).collect();
    let mut needed: Vec<_> = protocol.expressions().into_iter().flat_map(|expr| flow.read_by(expr)).collect();
    while let Some(ghost) = needed.pop() {
        if unread.remove(&ghost) {
            needed.extend(flow.sources_of(ghost));
        }
    }
    protocol.rewrite_statements(
        |statement, _| {
            if involves(&statement, &unread, &flow) { Vec::new() } else { vec![statement] }
        },
    );
    protocol.marks.retain(|mark| flow.read_by(&mark.holds).is_disjoint(&unread));
    for ghost in protocol.ghosts.iter_mut().filter(|ghost| unread.contains(&ghost.variable)) {
        ghost.start = None;
        let variable = &mut protocol.variables[ghost.variable.0];
        variable.exists = Some(boolean(false, variable.span));
        variable.floor = None;
    }
}

/// Whether the statement itself writes one of the ghosts or depends on one.
fn involves(statement: &Stmt, ghosts: &BTreeSet<VariableId>, flow: &GhostFlow) -> bool {
    statement.written().is_some_and(|place| ghosts.contains(&place.variable))
        || statement.expressions().into_iter().any(|expr| !flow.read_by(expr).is_disjoint(ghosts))
}
