//! Read/write atomicity: rules see copies of their neighbours' values, and a rule `read` renews those.

use super::byzantine::is_byzantine;
use super::notes::{Note, Notes};
use super::places::narrow_starts;
use crate::build::{
    aggregated, all, any, between, compare, conditional, exists, local, make, new_local, not, read, statement, this,
    under,
};
use crate::model::{
    Aggregator, Clause, Comparison, Copied, Expr, ExprKind, Home, List, Local, LocalId, Mark, Place, Protocol, Rule,
    RuleId, RuleIndex, SELF, Side, Sort, Span, StaleReads, StmtKind, Variable, VariableId, unused_name,
};

/// What the checker puts for the rule in `moved(p, read)`, since that rule does not exist yet.
pub const READ: RuleId = RuleId(usize::MAX);

pub fn lower(protocol: &mut Protocol, notes: &mut Notes) {
    let copies = declare_copies(protocol, notes);
    let first_read = RuleId(protocol.rules.len());
    protocol.rewrite_expressions(|expr, locals| {
        if let Some((Note::HasStaleCopy { prefix }, node, _)) = notes.read(expr) {
            *expr = copies.has_stale_copy(node.clone(), prefix);
        } else if let Some((place, reader)) = notes.sighting(expr) {
            copies.redirect(expr, place, reader, notes, locals);
        } else if let ExprKind::Moved(_, rules) = &mut expr.kind {
            rules.iter_mut().filter(|rule| **rule == READ).for_each(|rule| *rule = first_read);
        }
    });
    copies.add_read_rule(protocol);
    copies.start_those_of_ghosts(protocol);
    let copies = copies.list.iter().map(|copy| copy.copied).collect();
    protocol.stale_reads = Some(StaleReads { copies, first_read });
}

/// Declares a copy of each variable and register. An instance has it only on the edges where a rule reads it.
fn declare_copies(protocol: &mut Protocol, notes: &mut Notes) -> Copies {
    let flag = protocol.byzantine.as_ref().map(|byzantine| byzantine.flag);
    let span = protocol.name_span;
    let port = new_local(&mut protocol.locals, "port", Sort::Edge);
    let mut list = Vec::new();
    for original in (0..protocol.variables.len()).map(VariableId) {
        let variable = protocol.variables[original.0].clone();
        let edge = local(port, Sort::Edge, span);
        let at = match variable.home {
            _ if variable.is_input || Some(original) == flag => continue,
            Home::Node { .. } => make(ExprKind::Source(Box::new(edge.clone())), Sort::Node, span),
            Home::Register => edge.clone(),
            Home::OutPort | Home::InPort | Home::Channel { .. } => continue,
        };
        let tag = new_local(&mut protocol.locals, "reader", Sort::Node);
        let reader = make(ExprKind::Target(Box::new(edge.clone())), Sort::Node, span);
        let at = notes.write(tag, Note::ReadBy, reader, at);
        let copy = VariableId(protocol.variables.len());
        list.push(CopyOnPort {
            copied: Copied { original, copy },
            name: variable.name.clone(),
            is_ghost: protocol.is_ghost(original),
            place: Place::new(copy, edge),
            real: read(Place::new(original, at), variable.ty.stored_sort(), span),
        });
        let name = format!("copy({})", variable.name);
        protocol.variables.push(Variable { name, home: Home::InPort, exists: None, ..variable });
    }
    Copies { list, port, span }
}

struct Copies {
    list: Vec<CopyOnPort>,
    /// The incoming port that the places and values of the list are on.
    port: LocalId,
    span: Span,
}

struct CopyOnPort {
    copied: Copied,
    /// That of the original.
    name: String,
    is_ghost: bool,
    place: Place,
    /// The value that a read would put there.
    real: Expr,
}

impl CopyOnPort {
    fn differs(&self) -> Expr {
        let span = self.real.span;
        let held = read(self.place.clone(), self.real.sort, span);
        all(vec![exists(self.place.clone(), span), compare(Comparison::NotEqual, held, self.real.clone(), span)], span)
    }
}

impl Copies {
    /// Makes a rule read its own copy, unless the place turns out to be the reader's own.
    fn redirect(&self, expr: &mut Expr, mut place: Place, reader: Expr, notes: &Notes, locals: &mut Vec<Local>) {
        let Some(copy) = self.list.iter().find(|copy| copy.copied.original == place.variable) else { return };
        let lets = notes.share(&mut place.at, locals);
        expr.replace_with(|Expr { sort, span, .. }| {
            let at = (*place.at).clone();
            let copy_on = |port| read(Place::new(copy.copied.copy, port), sort, span);
            let seen = if at.sort == Sort::Edge {
                let target = make(ExprKind::Target(Box::new(at.clone())), Sort::Node, span);
                let is_incoming = compare(Comparison::Equal, target, reader, span);
                conditional(is_incoming, copy_on(at), read(place, sort, span), span)
            } else {
                let is_own = compare(Comparison::Equal, at.clone(), reader.clone(), span);
                let own = read(Place::new(place.variable, reader.clone()), sort, span);
                conditional(is_own, own, copy_on(between(at, reader, span)), span)
            };
            under(lets, seen)
        });
    }

    /// Whether [`Self::port`] has a stale copy of a variable with this prefix. Copies of ghosts are left out, since a
    /// ghost must not enable a rule.
    fn is_stale(&self, prefix: &str) -> Expr {
        let counted = self.list.iter().filter(|copy| copy.name.starts_with(prefix) && !copy.is_ghost);
        any(counted.map(CopyOnPort::differs).collect(), self.span)
    }

    fn has_stale_copy(&self, node: Expr, prefix: &str) -> Expr {
        let span = node.span;
        let ports = Clause::For(self.port, List::Around(Side::Ins, Box::new(node)));
        aggregated(Aggregator::Any, vec![ports], self.is_stale(prefix), span)
    }

    /// `fair rule read(port) for port in ins`, in a layer of its own. A Byzantine node never reads.
    fn add_read_rule(&self, protocol: &mut Protocol) {
        let span = self.span;
        let index = RuleIndex { local: self.port, list: List::Around(Side::Ins, Box::new(this(span))) };
        let mut body = vec![index.choice(&protocol.locals, span)];
        for copy in &self.list {
            let renewal = statement(StmtKind::Assign(copy.place.clone(), copy.real.clone()), span);
            body.push(statement(StmtKind::If(exists(copy.place.clone(), span), vec![renewal], Vec::new()), span));
        }
        let is_stale = index.holds_of_any(self.is_stale(""));
        let guard = all(vec![not(is_byzantine(protocol, this(span)), span), is_stale], span);
        protocol.marks.push(Mark { name: "stale copy".to_owned(), holds: guard.clone() });
        let name = unused_name("read", protocol.rules.iter().map(|rule| &rule.name));
        let layer = protocol.rules.last().map_or(0, |rule| rule.layer + 1);
        protocol.rules.push(Rule { name, layer, fair: true, index: Some(index), guard, body, span });
    }

    /// A ghost has a fixed start, so its copies must start equal to it.
    fn start_those_of_ghosts(&self, protocol: &mut Protocol) {
        let span = self.span;
        let differing: Vec<_> = self.list.iter().filter(|copy| copy.is_ghost).map(CopyOnPort::differs).collect();
        if differing.is_empty() || protocol.starts.is_none() {
            return;
        }
        let ins = List::Around(Side::Ins, Box::new(this(span)));
        let everywhere = vec![Clause::For(SELF, List::Nodes), Clause::For(self.port, ins)];
        narrow_starts(protocol, aggregated(Aggregator::All, everywhere, not(any(differing, span), span), span));
    }
}
