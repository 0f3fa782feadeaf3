//! Resolves names, checks types and locality, and expands a syntax tree into the typed model.

mod aggregates;
mod calls;
mod coins;
mod compose;
mod expressions;
mod identifiers;
mod locality;
mod names;
mod operators;
mod parts;
mod problem;
mod properties;
mod protocol;
mod scope;
mod statements;
mod types;
mod value;

use std::collections::BTreeMap;
use std::rc::Rc;

use problem::{Checked, Problem, error};
pub use protocol::compile;
use scope::{Binding, Part, PartId};
use value::{Lets, Scalar, Value, extent, make, under};

use crate::model::{Clause, Expr, ExprKind, List, Local, LocalId, Protocol, Sort, Stmt};
use crate::syntax::ast;
use crate::{Diagnostic, Loader, Severity, Span, limits};

struct Checker<'a> {
    loader: &'a dyn Loader,
    protocol: Protocol,
    diagnostics: Vec<Diagnostic>,
    /// Each file that was read, by name; nothing if it has errors.
    files: BTreeMap<String, Option<Rc<ast::File>>>,
    parts: Vec<Part>,
    /// `--set` values that no parameter has taken yet.
    settings: BTreeMap<String, ast::Expr>,
    /// The part that declares each variable.
    owners: Vec<PartId>,
    /// For each enum and variant, its fields' names.
    field_names: Vec<Vec<Vec<Option<String>>>>,
    /// For each local, whether it depends on the configuration.
    varying: Vec<bool>,
    /// How many locals there were where the enclosing `next` began.
    locals_before_next: usize,
    bindings: Vec<Binding>,
    /// The definitions and actions being expanded, by the place of their names.
    expanding: Vec<(PartId, Span)>,
    /// The coins of the statement being checked.
    draws: Vec<Stmt>,
    depth: usize,
    work: usize,
}

impl Checker<'_> {
    fn report(&mut self, diagnostic: Diagnostic) {
        let repeated =
            self.diagnostics.iter().any(|old| old.span == diagnostic.span && old.message == diagnostic.message);
        let alike = self.diagnostics.iter().filter(|old| old.severity == diagnostic.severity).count();
        if !repeated && alike < limits::ERRORS {
            self.diagnostics.push(diagnostic);
        }
    }

    /// Reports a problem, so that checking can go on with the next item.
    fn recover<T>(&mut self, checked: Checked<T>) -> Option<T> {
        checked.map_err(|problem| problem.diagnostic.map(|diagnostic| self.report(*diagnostic))).ok()
    }

    fn failed(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    fn text(&self, span: Span) -> &str {
        span.text(&self.protocol.sources)
    }

    /// The text of a span, short enough for a message.
    fn quote(&self, span: Span) -> String {
        let text = self.text(span);
        let shown = text.lines().next().unwrap_or("");
        let shown = &shown[..shown.floor_char_boundary(40)];
        format!("`{shown}{}`", if shown.len() < text.len() { " ..." } else { "" })
    }

    fn spend(&mut self, work: usize, span: Span) -> Checked<()> {
        let spent = self.work > limits::WORK;
        self.work = self.work.saturating_add(work);
        if spent {
            return Err(Problem::REPORTED);
        }
        if self.work > limits::WORK {
            let message = format!("the model grows past the limit of {} operations here", limits::WORK);
            self.report(Diagnostic::error(span, message).help("each use of a `def` or an `action` is a copy of it"));
            return Err(Problem::REPORTED);
        }
        Ok(())
    }

    /// Refuses an expression that later passes could not afford.
    fn measure(&mut self, expr: &Expr, span: Span) -> Checked<()> {
        let (size, depth) = extent(expr);
        self.spend(size, span)?;
        if size > limits::EXPRESSION {
            let message = format!("this expands to more than {} operations, which is the limit", limits::EXPRESSION);
            return Err(error(span, message).help("each use of a `def` is a copy of it"));
        }
        if depth > limits::DEPTH { Err(too_deep(span)) } else { Ok(()) }
    }

    fn copy(&mut self, expr: &Expr) -> Checked<Expr> {
        self.spend(extent(expr).0, expr.span)?;
        Ok(expr.clone())
    }

    /// Goes one level down, and forgets the names that are bound there.
    fn deeper<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        if self.depth == limits::DEPTH {
            return Err(too_deep(span));
        }
        self.spend(4, span)?;
        let bound = self.bindings.len();
        self.depth += 1;
        let checked = check(self);
        self.depth -= 1;
        self.bindings.truncate(bound);
        checked
    }

    fn new_local(&mut self, name: &str, sort: Sort, varying: bool) -> LocalId {
        self.protocol.locals.push(Local { name: name[..name.floor_char_boundary(100)].to_owned(), sort });
        self.varying.push(varying);
        LocalId(self.varying.len() - 1)
    }

    fn local(&self, local: LocalId, span: Span) -> Expr {
        make(ExprKind::Local(local), self.protocol.locals[local.0].sort, span)
    }

    fn bind(&mut self, name: &ast::Name, value: Value, is_argument: bool) -> Checked<()> {
        if self.bindings.len() == limits::NAMES {
            return Err(error(name.span, format!("more than {} local names, which is the limit", limits::NAMES)));
        }
        self.bindings.push(Binding { name: name.text.clone(), value, is_argument });
        Ok(())
    }

    fn depends_on_configuration(&self, expr: &Expr) -> bool {
        expr.contains(&mut |inner| match &inner.kind {
            ExprKind::Read(_) | ExprKind::Moved(..) | ExprKind::Faults | ExprKind::Quantity(_) => true,
            ExprKind::Local(local) => self.varying[local.0],
            _ => inner.lists().into_iter().any(|list| matches!(list, List::Messages(_))),
        })
    }

    /// A use of a local that is bound outside the expressions and depends on the configuration.
    fn free_varying_local(&self, expressions: &[&Expr]) -> Option<Span> {
        let mut bound = std::collections::BTreeSet::new();
        let mut found = None;
        let mut visit = |inner: &Expr| match &inner.kind {
            ExprKind::Let(local, ..) => drop(bound.insert(*local)),
            ExprKind::Aggregate(_, generator) => bound.extend(generator.clauses.iter().filter_map(Clause::local)),
            ExprKind::Local(local) if self.varying[local.0] && !bound.contains(local) => {
                found = found.or(Some(inner.span))
            }
            _ => {}
        };
        expressions.iter().for_each(|expr| expr.walk(&mut visit));
        found
    }

    /// Replaces an expression by a local, unless it is as cheap and as unchanging as one.
    fn pin_expr(&mut self, name: &str, expr: &mut Expr, lets: &mut Lets) {
        if !matches!(expr.kind, ExprKind::Literal(_) | ExprKind::Local(_) | ExprKind::Constant(_)) {
            self.name_expr(name, expr, lets);
        }
    }

    fn name_expr(&mut self, name: &str, expr: &mut Expr, lets: &mut Lets) -> LocalId {
        let local = self.new_local(name, expr.sort, self.depends_on_configuration(expr));
        lets.push((local, std::mem::replace(expr, self.local(local, expr.span))));
        local
    }

    fn pin(&mut self, name: &str, mut value: Value, lets: &mut Lets) -> Value {
        for expr in value.expressions() {
            self.pin_expr(name, expr, lets);
        }
        value
    }

    /// Pins a node, so that it can be the `self` of a definition or a guard.
    fn pin_node(&mut self, mut node: Scalar, lets: &mut Lets) -> (LocalId, value::Reach) {
        match node.expr.kind {
            ExprKind::Local(local) => (local, node.reach),
            _ => (self.name_expr("node", &mut node.expr, lets), node.reach),
        }
    }

    /// Puts the `lets` around each expression of a value.
    fn wrap(&mut self, lets: &Lets, mut value: Value, span: Span) -> Checked<Value> {
        if lets.len() > limits::DEPTH {
            return Err(too_deep(span));
        }
        for expr in value.expressions() {
            let copies = lets.iter().map(|(local, bound)| Ok((*local, self.copy(bound)?))).collect::<Checked<_>>()?;
            *expr = under(copies, std::mem::replace(expr, value::integer(0, span)));
        }
        Ok(value)
    }
}

fn too_deep(span: Span) -> Problem {
    let message = format!("this is more than {} levels deep once expanded, which is the limit", limits::DEPTH);
    error(span, message).help("simplify it, or write a long sum with `sum`")
}
