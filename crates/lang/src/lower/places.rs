//! Where a variable's values are kept, as the passes must spell it out.

use crate::build::{aggregated, all, exists, local, make, new_local, statement, this};
use crate::model::{
    Aggregator, Clause, Expr, ExprKind, Generator, Home, List, LocalId, Place, Protocol, SELF, Sort, Span, Stmt,
    StmtKind, VariableId,
};

/// The node that owns a place of a variable with this home.
pub fn owner(home: &Home, at: Expr) -> Expr {
    let span = at.span;
    let end = match home {
        Home::Node { .. } => return at,
        Home::InPort => ExprKind::Target,
        Home::Register | Home::OutPort | Home::Channel { .. } => ExprKind::Source,
    };
    make(end(Box::new(at)), Sort::Node, span)
}

/// The places at which [`SELF`] keeps a variable.
pub struct OwnPlaces {
    /// The loop over its ports, if the variable is on the edges.
    ports: Option<(LocalId, List)>,
    /// The place in each turn of that loop.
    pub place: Place,
}

impl OwnPlaces {
    pub fn of(protocol: &mut Protocol, variable: VariableId, span: Span) -> Self {
        let Some(side) = protocol.variables[variable.0].home.side() else {
            return Self { ports: None, place: Place::new(variable, this(span)) };
        };
        let port = new_local(&mut protocol.locals, "port", Sort::Edge);
        let ports = List::Around(side, Box::new(this(span)));
        Self { ports: Some((port, ports)), place: Place::new(variable, local(port, Sort::Edge, span)) }
    }

    /// Whether a condition on [`Self::place`] holds at every node, for each place that exists there.
    pub fn everywhere(self, condition: Expr) -> Expr {
        let span = condition.span;
        let mut clauses = vec![Clause::For(SELF, List::Nodes)];
        clauses.extend(self.ports.map(|(port, ports)| Clause::For(port, ports)));
        clauses.push(Clause::If(exists(self.place, span)));
        aggregated(Aggregator::All, clauses, condition, span)
    }
}

/// `choose v { x := v }`, for each place at which the node keeps a variable.
pub fn give_any_value(protocol: &mut Protocol, variable: VariableId, span: Span) -> Stmt {
    let OwnPlaces { ports, place } = OwnPlaces::of(protocol, variable, span);
    let declared = &protocol.variables[variable.0];
    let sort = declared.ty.stored_sort();
    let item = new_local(&mut protocol.locals, &declared.name, sort);
    let chosen = new_local(&mut protocol.locals, &declared.name, sort);
    let clauses = vec![Clause::For(item, List::Values(place.clone()))];
    let choice = statement(StmtKind::Choose(chosen, Generator { clauses, item: local(item, sort, span) }), span);
    let assignment = statement(StmtKind::Assign(place.clone(), local(chosen, sort, span)), span);
    let write = statement(StmtKind::If(exists(place, span), vec![choice, assignment], Vec::new()), span);
    match ports {
        Some((port, ports)) => statement(StmtKind::For(port, ports, vec![write]), span),
        None => write,
    }
}

/// Narrows the starts by a condition that is tested before those that they have, and so may protect them.
pub fn narrow_starts(protocol: &mut Protocol, condition: Expr) {
    let span = protocol.starts.as_ref().map_or(condition.span, |starts| starts.span);
    protocol.starts = Some(all([condition].into_iter().chain(protocol.starts.take()).collect(), span));
}
