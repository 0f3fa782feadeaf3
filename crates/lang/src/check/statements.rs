//! Statements, with actions expanded and coins drawn before the statement that uses them.

use super::calls::Call;
use super::problem::{CheckResult, error};
use super::scope::{Binding, Scope};
use super::value::{Scalar, Value};
use super::{Checker, Varies};
use crate::Span;
use crate::build::Lets;
use crate::model::{Clause, Generator, Place, Side, Sort, Stmt, StmtKind};
use crate::syntax::ast::{self, StmtKind as Ast};

impl Checker<'_> {
    pub(super) fn block(&mut self, statements: &[ast::Stmt], span: Span, scope: Scope) -> CheckResult<Vec<Stmt>> {
        self.as_block(|checker| checker.statements(statements, span, scope))
    }

    /// The statements that `check` emits, kept apart from the enclosing block.
    pub(super) fn as_block(&mut self, check: impl FnOnce(&mut Self) -> CheckResult<()>) -> CheckResult<Vec<Stmt>> {
        let outer = std::mem::take(&mut self.emitted);
        let checked = check(self);
        let inner = std::mem::replace(&mut self.emitted, outer);
        checked.map(|()| inner)
    }

    fn statements(&mut self, statements: &[ast::Stmt], span: Span, scope: Scope) -> CheckResult<()> {
        self.deeper(span, |checker| statements.iter().try_for_each(|statement| checker.statement(statement, scope)))
    }

    fn statement(&mut self, statement: &ast::Stmt, scope: Scope) -> CheckResult<()> {
        let span = statement.span;
        match &statement.kind {
            Ast::Assign(target, value) => self.assignment(target, value, span, scope),
            Ast::Let(names, value) => self.let_statement(names, value, span, scope),
            Ast::If(condition, then, otherwise) => {
                let condition = self.condition(condition, scope)?;
                let kind = StmtKind::If(condition, self.block(then, span, scope)?, self.block(otherwise, span, scope)?);
                self.emit(kind, span)
            }
            Ast::With(written, then, otherwise) => {
                let probability = self.number(written, scope)?;
                let coin = self.new_local(&self.on_one_line(written.span), Sort::Bool, Varies::Yes);
                let then = self.block(then, span, scope)?;
                let otherwise = self.block(otherwise, span, scope)?;
                self.emit(StmtKind::With { coin, probability, then, otherwise }, span)
            }
            Ast::For(clauses, body) => self.deeper(span, |checker| checker.for_each(clauses, body, span, scope)),
            Ast::Choose(clauses, body) => self.deeper(span, |checker| checker.choose(clauses, body, span, scope)),
            Ast::Send(message, channel) => {
                let place = self.channel(channel, Side::Outs, scope)?;
                let message = self.of_sort(message, self.variable_sort(place.variable), scope)?;
                self.emit(StmtKind::Send(place, message.expr), span)
            }
            Ast::Receive(name, channel) => {
                let place = self.channel(channel, Side::Ins, scope)?;
                let message = self.new_local(&name.text, self.variable_sort(place.variable), Varies::Yes);
                self.bind(name, self.local(message, name.span).into())?;
                self.emit(StmtKind::Receive(message, place), span)
            }
            Ast::Action(call) => self.deeper(span, |checker| checker.action(call, scope)),
        }
    }

    pub(super) fn emit(&mut self, kind: StmtKind, span: Span) -> CheckResult<()> {
        self.emitted.push(Stmt { kind, span });
        self.spend(1, span)
    }

    pub(super) fn emit_lets(&mut self, lets: Lets, span: Span) -> CheckResult<()> {
        lets.into_iter().try_for_each(|(local, value)| self.emit(StmtKind::Let(local, value), span))
    }

    fn let_statement(&mut self, names: &[ast::Name], written: &ast::Expr, span: Span, scope: Scope) -> CheckResult<()> {
        self.distinct(names)?;
        let values = match (names, self.value(written, scope)?) {
            ([_], value) => vec![value],
            (_, value) => self.members(value, names.len(), written.span)?.into_iter().map(Value::Scalar).collect(),
        };
        let mut lets = Lets::new();
        for (name, value) in names.iter().zip(values) {
            let value = self.keep(&name.text, value, written.span, &mut lets)?;
            self.bind(name, value)?;
        }
        self.emit_lets(lets, span)
    }

    pub(super) fn members(&self, value: Value, count: usize, span: Span) -> CheckResult<Vec<Scalar>> {
        match self.opened(value) {
            Value::Tuple(members) if members.len() == count => Ok(members),
            other => Err(self.mismatch(span, &format!("a tuple of {count}"), &other)),
        }
    }

    fn for_each(&mut self, clauses: &[ast::Clause], body: &[ast::Stmt], span: Span, scope: Scope) -> CheckResult<()> {
        let Some((first, rest)) = clauses.split_first() else {
            return self.statements(body, span, scope);
        };
        let mut clause = self.clauses(std::slice::from_ref(first), scope)?.remove(0);
        self.put_in_order(std::slice::from_mut(&mut clause), scope)?;
        let inner =
            self.deeper(span, |checker| checker.as_block(|checker| checker.for_each(rest, body, span, scope)))?;
        let kind = match clause {
            Clause::For(local, list) => StmtKind::For(local, list, inner),
            Clause::If(condition) => StmtKind::If(condition, inner, Vec::new()),
        };
        self.emit(kind, span)
    }

    fn choose(&mut self, written: &[ast::Clause], body: &[ast::Stmt], span: Span, scope: Scope) -> CheckResult<()> {
        let mut names = written.iter().filter_map(ast::Clause::name);
        let name = names.next().expect("clauses begin with a name");
        if let Some(second) = names.next() {
            return Err(error(second.span, "`choose` picks one value").help("put a second `choose` inside its block"));
        }
        let clauses = self.clauses(written, scope)?;
        let Some(Value::Scalar(item)) = self.bindings.pop().map(|binding| binding.value) else {
            unreachable!("the one `for` bound its name last")
        };
        let (statements, chosen) =
            self.pick(&name.text, StmtKind::Choose, Generator { clauses, item: item.expr }, span)?;
        self.bind(name, Value::Scalar(Scalar { expr: self.local(chosen, name.span), reach: item.reach }))?;
        statements.into_iter().try_for_each(|statement| self.emit(statement.kind, span))?;
        self.statements(body, span, scope)
    }

    fn channel(&mut self, written: &ast::Expr, side: Side, scope: Scope) -> CheckResult<Place> {
        let channel = match self.value(written, scope)? {
            Value::Channel(channel) => channel,
            other => return Err(self.mismatch(written.span, "a channel such as `outs[0].link`", &other)),
        };
        self.allow_changing(&channel, written.span)?;
        if !channel.at.reach.is_port(side) {
            let message = if side == Side::Ins {
                "a node receives only from its `ins`"
            } else {
                "a node sends only to its `outs`"
            };
            return Err(
                error(written.span, message).help("a channel carries messages from an edge's source to its target")
            );
        }
        let place = Place::new(channel.variable, channel.at.expr);
        self.allow_writing_across_parts(&place, written.span)?;
        Ok(place)
    }

    fn action(&mut self, written: &ast::Expr, scope: Scope) -> CheckResult<()> {
        let (callee, arguments) = match &*written.kind {
            ast::ExprKind::Call(callee, arguments) => (callee, Some(arguments.as_slice())),
            _ => (written, None),
        };
        let not_statement =
            || error(written.span, "this is not a statement").help("assign with `:=`, or name an action");
        let (part, name) = self.qualified_name(callee, scope)?.ok_or_else(not_statement)?;
        let declared = &self.parts[part.0];
        let Some(action) = declared.actions.get(&name.text).cloned() else {
            let problem = error(name.span, format!("there is no action `{}`", name.text));
            return Err(match name.text.as_str() {
                word if declared.names.contains_key(word) => not_statement(),
                "skip" | "pass" => problem.help("a block that does nothing is `{ }`"),
                word => {
                    problem.offer(word, "actions", &declared.actions.keys().map(String::as_str).collect::<Vec<_>>())
                }
            });
        };
        let call = Call { name, arguments, span: written.span };
        let mut lets = Lets::new();
        let frame = self.bind_arguments(&action.parameters, call, scope, &mut lets)?;
        for argument in frame..self.bindings.len() {
            let Binding { name, value, .. } = &self.bindings[argument];
            self.bindings[argument].value = self.keep(&name.clone(), value.clone(), written.span, &mut lets)?;
        }
        self.emit_lets(lets, written.span)?;
        self.parts[part.0].is_called = true;
        let inner = Scope { part, frame, ..scope };
        self.inside(&action.name, part, call.span, |checker| checker.statements(&action.body, call.span, inner))
    }
}
