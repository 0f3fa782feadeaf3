//! Resolves names, checks types and locality, and expands a syntax tree into the typed model.
//!
//! It is one recursive descent, whose state is the [`Checker`]. Each module adds the methods for some constructs.
//!
//! | Modules | Check |
//! |---|---|
//! | `protocol`, `parts`, `compose`, `program` | the whole model in order, its files, and how their rules combine |
//! | `types`, `collection_types`, `shapes` | declared types, and the sorts of values |
//! | `statements`, `assignments`, `held` | statements |
//! | `expressions`, `operators`, `numbers`, `aggregates`, `collections`, `calls` | expressions |
//! | `names`, `network`, `locality` | what a name means, and what a node may see |
//! | `properties`, `targets`, `assumed`, `fault_model` | what is claimed, and under which assumptions |
//!
//! `value`, `scope` and `problem` are what the methods pass to each other.

mod aggregates;
mod assignments;
mod assumed;
mod calls;
mod collection_types;
mod collections;
mod compose;
mod expressions;
mod fault_model;
mod held;
mod locality;
mod names;
mod network;
mod numbers;
mod operators;
mod parts;
mod problem;
mod program;
mod properties;
mod protocol;
mod scope;
mod shapes;
mod statements;
mod targets;
mod types;
mod value;

use std::collections::BTreeMap;
use std::rc::Rc;

use problem::{CheckResult, Problem, error};
use program::PartId;
pub use protocol::compile;
use scope::{Binding, Part};
use value::{Scalar, Value};

use crate::build::{Lets, extent, integer, make, under};
use crate::fault_model::{Atomicity, Lies};
use crate::lower::notes::{Note, Notes};
use crate::model::{Expr, ExprKind, Local, LocalId, Protocol, Sort, Stmt};
use crate::syntax::ast;
use crate::{Diagnostic, Input, Loader, Span, limits};

/// What entering one construct costs, in the operations that [`limits::WORK`] counts.
const WORK_OF_A_LEVEL: usize = 4;
/// The most bytes of a model that a message quotes.
const LONGEST_QUOTE: usize = 40;
/// A coin is named by the text of its probability, which may be of any length.
const LONGEST_LOCAL_NAME: usize = 100;

/// Whether a local's value depends on the configuration, a coin or the scheduler.
#[derive(Clone, Copy, PartialEq)]
enum Varies {
    No,
    Yes,
}

struct Checker<'a> {
    loader: &'a dyn Loader,
    /// With the next three, the parts of a [`Typed`](crate::lower::Typed).
    protocol: Protocol,
    notes: Notes,
    atomicity: Atomicity,
    lies: Option<Lies>,
    /// The `init` of each part, and `--from`.
    starts: Vec<Expr>,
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
    /// Where the indices of arrays start, each with its part and its text.
    first_indices: Vec<(PartId, String, Expr)>,
    /// For each local, whether it depends on the configuration.
    varying: Vec<bool>,
    /// How many locals there were where the enclosing `next` began.
    locals_before_next: usize,
    bindings: Vec<Binding>,
    /// The definitions and actions being expanded, by the place of their names.
    expanding: Vec<(PartId, Span)>,
    /// The statements so far of the block being checked. A `uniform` adds its draw here, and so before the
    /// statement that uses it.
    emitted: Vec<Stmt>,
    depth: usize,
    work: usize,
}

impl Checker<'_> {
    fn report(&mut self, diagnostic: Diagnostic) {
        let repeated =
            self.diagnostics.iter().any(|old| old.span == diagnostic.span && old.message == diagnostic.message);
        if !repeated && self.diagnostics.len() < limits::ERRORS {
            self.diagnostics.push(diagnostic);
        }
    }

    /// Reports a problem, so that checking can go on with the next item.
    fn recover<T>(&mut self, checked: CheckResult<T>) -> Option<T> {
        match checked {
            Ok(value) => return Some(value),
            Err(Problem { diagnostic: Some(diagnostic), .. }) => self.report(*diagnostic),
            Err(_) => {}
        }
        None
    }

    /// Refuses what misleads, except in a stored model of an edition that allowed it.
    fn unless_stored(&self, problem: Problem) -> CheckResult<()> {
        if self.protocol.edition.refuses_what_misleads() { Err(problem) } else { Ok(()) }
    }

    fn failed(&self) -> bool {
        !self.diagnostics.is_empty()
    }

    fn text(&self, span: Span) -> &str {
        span.text(&self.protocol.sources)
    }

    /// The text of a span, short enough for a message.
    fn quote(&self, span: Span) -> String {
        let text = self.text(span);
        let shown = text.lines().next().unwrap_or("");
        let shown = &shown[..shown.floor_char_boundary(LONGEST_QUOTE)];
        format!("`{shown}{}`", if shown.len() < text.len() { " ..." } else { "" })
    }

    fn spend(&mut self, work: usize, span: Span) -> CheckResult<()> {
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
    fn measure(&mut self, expr: &Expr, span: Span) -> CheckResult<()> {
        let (size, depth) = extent(expr);
        self.spend(size, span)?;
        if size > limits::EXPRESSION {
            let message = format!("this expands to more than {} operations, which is the limit", limits::EXPRESSION);
            return Err(error(span, message).help("each use of a `def` is a copy of it"));
        }
        if depth > limits::DEPTH { Err(too_deep(span)) } else { Ok(()) }
    }

    fn copy(&mut self, expr: &Expr) -> CheckResult<Expr> {
        self.spend(extent(expr).0, expr.span)?;
        Ok(expr.clone())
    }

    /// Goes one level down, and forgets the names that are bound there.
    fn deeper<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> CheckResult<T>) -> CheckResult<T> {
        if self.depth == limits::DEPTH {
            return Err(too_deep(span));
        }
        self.spend(WORK_OF_A_LEVEL, span)?;
        let bound = self.bindings.len();
        self.depth += 1;
        let checked = check(self);
        self.depth -= 1;
        self.bindings.truncate(bound);
        checked
    }

    fn new_local(&mut self, name: &str, sort: Sort, varies: Varies) -> LocalId {
        self.protocol
            .locals
            .push(Local { name: name[..name.floor_char_boundary(LONGEST_LOCAL_NAME)].to_owned(), sort });
        self.varying.push(varies == Varies::Yes);
        LocalId(self.varying.len() - 1)
    }

    fn local(&self, local: LocalId, span: Span) -> Expr {
        make(ExprKind::Local(local), self.protocol.locals[local.0].sort, span)
    }

    fn bind(&mut self, name: &ast::Name, value: Value) -> CheckResult<()> {
        if self.bindings.len() == limits::NAMES {
            return Err(error(name.span, format!("more than {} local names, which is the limit", limits::NAMES)));
        }
        self.bindings.push(Binding { name: name.text.clone(), value, is_argument: false });
        Ok(())
    }

    fn depends_on_configuration(&self, expr: &Expr) -> bool {
        expr.contains(&mut |inner| match inner.input() {
            Input::Place(_) | Input::Faults | Input::Quantity | Input::Future => true,
            // `next(e)` depends on what `e` does.
            Input::Step => !matches!(inner.kind, ExprKind::Next(_)),
            Input::Local(local) => self.varying[local.0],
            Input::Lists(_) => !inner.places().is_empty(),
            Input::Nothing => matches!(self.notes.read(inner), Some((Note::HasStaleCopy { .. }, ..))),
            Input::Constants | Input::Graph | Input::Role(_) => false,
        })
    }

    /// Whether this is one of the first `locals` locals, and depends on the configuration.
    fn is_varying_among(&self, locals: usize, expr: &Expr) -> bool {
        matches!(expr.kind, ExprKind::Local(local) if local.0 < locals && self.varying[local.0])
    }

    /// Evaluates an expression once, into a new local that replaces it. A literal, a local and a constant
    /// are left as they are.
    fn pin_expr(&mut self, name: &str, expr: &mut Expr, lets: &mut Lets) {
        if !matches!(expr.kind, ExprKind::Literal(_) | ExprKind::Local(_) | ExprKind::Constant(_)) {
            self.name_expr(name, expr, lets);
        }
    }

    fn name_expr(&mut self, name: &str, expr: &mut Expr, lets: &mut Lets) -> LocalId {
        let varies = if self.depends_on_configuration(expr) { Varies::Yes } else { Varies::No };
        let local = self.new_local(name, expr.sort, varies);
        lets.push((local, std::mem::replace(expr, self.local(local, expr.span))));
        local
    }

    fn pin(&mut self, name: &str, mut value: Value, lets: &mut Lets) -> Value {
        for expr in value.expressions() {
            self.pin_expr(name, expr, lets);
        }
        value
    }

    /// Puts a node in a local, so that it can be the `self` of a definition or a guard.
    fn pin_node(&mut self, mut node: Scalar, lets: &mut Lets) -> (LocalId, value::Reach) {
        match node.expr.kind {
            ExprKind::Local(local) => (local, node.reach),
            _ => (self.name_expr("node", &mut node.expr, lets), node.reach),
        }
    }

    /// Puts the `lets` around each expression of a value.
    fn wrap(&mut self, lets: &Lets, mut value: Value, span: Span) -> CheckResult<Value> {
        if lets.len() > limits::DEPTH {
            return Err(too_deep(span));
        }
        for expr in value.expressions() {
            let copies =
                lets.iter().map(|(local, bound)| Ok((*local, self.copy(bound)?))).collect::<CheckResult<_>>()?;
            *expr = under(copies, std::mem::replace(expr, integer(0, span)));
        }
        Ok(value)
    }
}

fn too_deep(span: Span) -> Problem {
    let message = format!("this is more than {} levels deep once expanded, which is the limit", limits::DEPTH);
    error(span, message).help("simplify it, or write a long sum with `sum`")
}
