//! Ghost variables: history that starts at a value, and that cannot change what a protocol does.

use std::collections::BTreeSet;

use super::Checker;
use super::aggregates::aggregated;
use super::problem::CheckResult;
use super::program::PartId;
use super::scope::{Entry, Mode, Scope};
use crate::build::{any, compare, make, not};
use crate::model::{Aggregator, Clause, Comparison, Expr, ExprKind, Ghost, List, LocalId, Protocol, SELF, Sort};
use crate::model::{Stmt, StmtKind};
use crate::syntax::ast;
use crate::{Diagnostic, Input, Span};

impl Checker<'_> {
    /// Records a `ghost var`, and narrows the starts to its value.
    pub(super) fn ghost(&mut self, part: PartId, declared: &ast::Variable) -> CheckResult<()> {
        let entry = self.entry(part, &declared.name.text);
        let (Some(written), Some(&Entry::Variable(variable))) = (&declared.ghost, entry) else { return Ok(()) };
        let span = written.span;
        let (ports, place) = self.own_copies(variable, span);
        let start = self.stored_value(place.clone(), written, Scope::new(part, Mode::Type))?;
        let held = make(ExprKind::Read(place.clone()), start.sort, span);
        let is_absent = not(make(ExprKind::Exists(place), Sort::Bool, span), span);
        let is_at_start = any(vec![is_absent, compare(Comparison::Equal, held, start.clone(), span)], span);
        let everywhere = [Clause::For(SELF, List::Nodes)].into_iter().chain(ports).collect();
        self.starts.push(aggregated(Aggregator::All, everywhere, is_at_start, span));
        self.protocol.ghosts.push(Ghost { variable, start });
        Ok(())
    }
}

/// The places where a ghost could change something other than a ghost.
pub fn leaks(protocol: &Protocol) -> Vec<Diagnostic> {
    let mut flow = Flow { protocol, locals: BTreeSet::new(), errors: Vec::new() };
    for rule in protocol.rules.iter().filter(|_| !protocol.ghosts.is_empty()) {
        if let Some(span) = flow.ghost_in(&rule.guard) {
            flow.refuse(span, "a guard cannot read a ghost");
        }
        flow.block(&rule.body, None);
    }
    flow.errors
}

struct Flow<'a> {
    protocol: &'a Protocol,
    /// Those whose values depend on a ghost.
    locals: BTreeSet<LocalId>,
    errors: Vec<Diagnostic>,
}

impl Flow<'_> {
    /// Where an expression reads a ghost, or a local that depends on one.
    fn ghost_in(&self, expr: &Expr) -> Option<Span> {
        expr.find(&|part| {
            part.places().into_iter().any(|place| self.protocol.is_ghost(place.variable))
                || matches!(part.input(), Input::Local(local) if self.locals.contains(&local))
        })
    }

    /// `deciding` is the read of a ghost that decides whether the block runs, if one does.
    fn block(&mut self, block: &[Stmt], deciding: Option<Span>) {
        for statement in block {
            let ghost = statement.expressions().into_iter().find_map(|expr| self.ghost_in(expr)).or(deciding);
            let bound = match &statement.kind {
                StmtKind::Let(local, _) | StmtKind::For(local, ..) => Some(*local),
                StmtKind::Draw(local, _) | StmtKind::Choose(local, _) => Some(*local),
                StmtKind::Assign(..) | StmtKind::If(..) | StmtKind::With { .. } => None,
                StmtKind::Send(..) | StmtKind::Receive(..) | StmtKind::Take(..) => None,
            };
            self.locals.extend(bound.filter(|_| ghost.is_some()));
            if let (Some(span), Some(place)) = (ghost, statement.written())
                && !self.protocol.is_ghost(place.variable)
            {
                let name = &self.protocol.variables[place.variable.0].name;
                self.refuse(span, &format!("`{name}` would depend on a ghost"));
            }
            statement.blocks().into_iter().for_each(|inner| self.block(inner, ghost));
        }
    }

    fn refuse(&mut self, span: Span, message: &str) {
        let help = "a ghost is history for the properties: a rule may read it only to set ghosts";
        self.errors.push(Diagnostic::error(span, message).help(help));
    }
}
