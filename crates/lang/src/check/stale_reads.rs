//! Read/write atomicity: rules see copies of their neighbours' values, and a rule `read` renews those.

use super::aggregates::aggregated;
use super::byzantine::unused_name;
use super::problem::{CheckResult, error};
use super::program::{MAIN, PartId};
use super::scope::Scope;
use super::{Checker, Varies};
use crate::Span;
use crate::build::{all, any, boolean, compare, conditional, make, not};
use crate::fault_model::{Copied, StaleReads};
use crate::model::{
    Aggregator, Clause, Comparison, Expr, ExprKind, Home, List, LocalId, Mark, Place, Rule, RuleId, SELF, Side, Sort,
    Stmt, StmtKind, Variable, VariableId,
};

impl Checker<'_> {
    /// Declares a copy of each variable and register. An instance has it only on the edges where a rule reads it.
    pub(super) fn declare_copies(&mut self) -> CheckResult<()> {
        let byzantine = self.protocol.byzantine.as_ref().map(|byzantine| byzantine.flag);
        let mut copies = Vec::new();
        for original in (0..self.protocol.variables.len()).map(VariableId).filter(|&id| Some(id) != byzantine) {
            let variable = self.protocol.variables[original.0].clone();
            match variable.home {
                _ if variable.is_input => continue,
                Home::Node { shared: false } | Home::Register => {}
                Home::OutPort | Home::InPort | Home::Channel { .. } => continue,
                Home::Node { shared: true } => {
                    return Err(error(variable.span, "stale reads of a `shared var` have no meaning").help(
                        "a neighbour that writes it must read it in the same move, and read/write atomicity \
                         separates the two",
                    ));
                }
            }
            copies.push(Copied { original, copy: VariableId(self.protocol.variables.len()) });
            let name = format!("copy({})", variable.name);
            self.protocol.variables.push(Variable { name, home: Home::InPort, exists: None, ..variable });
            self.owners.push(self.owners[original.0]);
        }
        let first_read = RuleId(self.parts[MAIN.0].program.rules.len() + usize::from(byzantine.is_some()));
        let port = self.new_local("port", Sort::Edge, Varies::No);
        self.protocol.assumptions.push("read/write atomicity".to_owned());
        self.protocol.stale_reads = Some(StaleReads { copies, first_read, port, is_split: false });
        Ok(())
    }

    fn copies(&self) -> impl Iterator<Item = Copied> {
        self.protocol.stale_reads.iter().flat_map(|reads| &reads.copies).copied()
    }

    /// The value at a place. A rule gets its own copy of it, unless the place is the node's own.
    pub(super) fn as_seen(&self, place: Place, span: Span, scope: Scope) -> Expr {
        let variable = place.variable;
        let read = |variable, at| self.stored(variable, at, span);
        let at = *place.at;
        let copied = self.copies().find(|copied| copied.original == variable);
        let (Some(reader), Some(Copied { copy, .. })) = (scope.reader.filter(|&own| !at.is_local(own)), copied) else {
            return read(variable, at);
        };
        let reader = self.local(reader, span);
        if at.sort == Sort::Edge {
            let target = make(ExprKind::Target(Box::new(at.clone())), Sort::Node, span);
            let is_incoming = compare(Comparison::Equal, target, reader, span);
            return conditional(is_incoming, read(copy, at.clone()), read(variable, at), span);
        }
        let is_own = compare(Comparison::Equal, at.clone(), reader.clone(), span);
        let port = make(ExprKind::Between(Box::new(at), Box::new(reader.clone())), Sort::Edge, span);
        conditional(is_own, read(variable, reader), read(copy, port), span)
    }

    /// What the slot holds: for a collection, its code.
    pub(super) fn stored(&self, variable: VariableId, at: Expr, span: Span) -> Expr {
        make(ExprKind::Read(Place { variable, at: Box::new(at) }), self.stored_sort(variable), span)
    }

    /// On an incoming port: the place of a copy, and the value that it is a copy of.
    fn beside_original(&self, Copied { original, copy }: Copied, port: LocalId, span: Span) -> (Place, Expr) {
        let port = self.local(port, span);
        let at = match self.protocol.variables[original.0].home {
            Home::Node { .. } => make(ExprKind::Source(Box::new(port.clone())), Sort::Node, span),
            Home::Register | Home::OutPort | Home::InPort | Home::Channel { .. } => port.clone(),
        };
        (Place { variable: copy, at: Box::new(port) }, self.stored(original, at, span))
    }

    fn differs(&self, copied: Copied, port: LocalId, span: Span) -> Expr {
        let (copy, real) = self.beside_original(copied, port, span);
        let held = self.stored(copy.variable, (*copy.at).clone(), span);
        all(vec![make(ExprKind::Exists(copy), Sort::Bool, span), compare(Comparison::NotEqual, held, real, span)], span)
    }

    /// Whether a copy of one of the part's variables is stale on a port. Copies of ghosts are left out, since a
    /// ghost must not enable a rule.
    fn is_stale_on(&self, part: PartId, port: LocalId, span: Span) -> Expr {
        let prefix = &self.parts[part.0].prefix;
        let counts = |copied: &Copied| {
            self.protocol.variables[copied.original.0].name.starts_with(prefix) && !self.protocol.is_ghost(copied.copy)
        };
        any(self.copies().filter(counts).map(|copied| self.differs(copied, port, span)).collect(), span)
    }

    /// Whether a node has a stale copy of one of the part's variables, and so can read.
    pub(super) fn is_stale(&mut self, part: PartId, node: LocalId, span: Span) -> Expr {
        if self.protocol.stale_reads.is_none() {
            return boolean(false, span);
        }
        let port = self.new_local("port", Sort::Edge, Varies::No);
        let ports = Clause::For(port, List::Around(Side::Ins, Box::new(self.local(node, span))));
        aggregated(Aggregator::Any, vec![ports], self.is_stale_on(part, port, span), span)
    }

    /// The same at a correct node. A Byzantine one never reads.
    fn would_read(&mut self, part: PartId, node: LocalId, span: Span) -> Expr {
        let is_correct = not(self.is_byzantine(self.local(node, span), span), span);
        all(vec![is_correct, self.is_stale(part, node, span)], span)
    }

    pub(super) fn coherent(&mut self, part: PartId, span: Span) -> Expr {
        let node = self.new_local("p", Sort::Node, Varies::No);
        let is_fresh = not(self.would_read(part, node, span), span);
        aggregated(Aggregator::All, vec![Clause::For(node, List::Nodes)], is_fresh, span)
    }

    /// `span` is where the reads are blamed in a message.
    pub(super) fn add_read_rule(&mut self, span: Span) {
        let Some(port) = self.protocol.stale_reads.as_ref().map(|reads| reads.port) else { return };
        let renew = |copied| {
            let (copy, real) = self.beside_original(copied, port, span);
            let exists = make(ExprKind::Exists(copy.clone()), Sort::Bool, span);
            let assignment = Stmt { kind: StmtKind::Assign(copy, real), span };
            Stmt { kind: StmtKind::If(exists, vec![assignment], Vec::new()), span }
        };
        let body = self.copies().map(renew).collect();
        let is_correct = not(self.is_byzantine(self.local(SELF, span), span), span);
        let guard = all(vec![is_correct, self.is_stale_on(MAIN, port, span)], span);
        let name = unused_name("read", self.protocol.rules.iter().map(|rule| &rule.name));
        let layer = self.protocol.rules.last().map_or(0, |rule| rule.layer + 1);
        self.protocol.rules.push(Rule { name, layer, fair: true, guard, body, span });
        let holds = self.would_read(MAIN, SELF, span);
        self.protocol.marks.push(Mark { name: "stale copy".to_owned(), holds });

        // A ghost has a fixed start, so its copies must start equal to it.
        let of_ghosts = self.copies().filter(|copied| self.protocol.is_ghost(copied.copy));
        let differing: Vec<_> = of_ghosts.map(|copied| self.differs(copied, port, span)).collect();
        if !differing.is_empty() {
            let ins = List::Around(Side::Ins, Box::new(self.local(SELF, span)));
            let everywhere = vec![Clause::For(SELF, List::Nodes), Clause::For(port, ins)];
            self.starts.push(aggregated(Aggregator::All, everywhere, not(any(differing, span), span), span));
        }
    }
}
