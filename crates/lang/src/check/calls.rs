//! Calls: of definitions, which are expanded in place, and of built-in functions.

use super::Checker;
use super::held::allow_position;
use super::locality::{needs_network, needs_node};
use super::problem::{Blame, CheckResult, Problem, error};
use super::program::PartId;
use super::scope::Scope;
use super::value::{Scalar, TypedList, Value};
use crate::Span;
use crate::build::{Lets, aggregated, boolean, integer, make};
use crate::model::{Aggregator, Expr, ExprKind, Sort};
use crate::syntax::ast;

pub const FUNCTIONS: [&str; 33] = [
    "abs",
    "all",
    "any",
    "argmax",
    "argmin",
    "ceil",
    "chance",
    "count",
    "dist",
    "enabled",
    "expected",
    "first",
    "floor",
    "head",
    "intersection",
    "last",
    "len",
    "log2",
    "max",
    "min",
    "most",
    "moved",
    "next",
    "port",
    "product",
    "snd",
    "sqrt",
    "stable",
    "subset",
    "sum",
    "take",
    "uniform",
    "union",
];

/// A name where it is used.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub name: &'a ast::Name,
    /// Nothing if no parentheses follow.
    pub arguments: Option<&'a [ast::Expr]>,
    pub span: Span,
}

impl<'a> Call<'a> {
    pub fn takes_none(self) -> CheckResult<()> {
        match self.arguments {
            None => Ok(()),
            Some(_) => {
                Err(error(self.span, format!("`{}` takes no arguments", self.name.text)).help("drop the parentheses"))
            }
        }
    }

    pub fn takes(self, count: usize) -> CheckResult<&'a [ast::Expr]> {
        let given = self.arguments.unwrap_or_default();
        if given.len() == count {
            return Ok(given);
        }
        let plural = if count == 1 { "" } else { "s" };
        Err(error(self.span, format!("`{}` takes {count} argument{plural}, not {}", self.name.text, given.len())))
    }
}

impl Checker<'_> {
    pub(super) fn expand(
        &mut self,
        def: &ast::Macro<ast::Expr>,
        part: PartId,
        at: Option<Scalar>,
        call: Call,
        scope: Scope,
    ) -> CheckResult<Value> {
        let mut lets = Lets::new();
        let named_node = at.is_some();
        let this = at.map(|node| self.pin_node(node, &mut lets)).or(scope.this);
        let frame = self.bind_arguments(&def.parameters, call, scope, &mut lets)?;
        let inner = Scope { part, this, frame, draws: scope.draws && lets.is_empty(), ..scope };
        let value = self.inside(&def.name, part, call.span, |checker| checker.value(&def.body, inner));
        let value = value.map_err(|problem| blame_use(problem, call, named_node, scope))?;
        self.wrap(&lets, value, call.span)
    }

    /// Evaluates a call's arguments, and gives the frame in which the parameters name them.
    pub(super) fn bind_arguments(
        &mut self,
        parameters: &[ast::Name],
        call: Call,
        scope: Scope,
        lets: &mut Lets,
    ) -> CheckResult<usize> {
        let mut values = Vec::new();
        for (parameter, argument) in parameters.iter().zip(call.takes(parameters.len())?) {
            let value = self.value(argument, scope.wanting(None))?;
            values.push(self.pin(&parameter.text, value, lets));
        }
        let frame = self.bindings.len();
        for (parameter, value) in parameters.iter().zip(values) {
            self.bind(parameter, value)?;
        }
        self.bindings[frame..].iter_mut().for_each(|binding| binding.is_argument = true);
        Ok(frame)
    }

    /// Checks the body of a definition or an action, which must not lead back to itself.
    pub(super) fn inside<T>(
        &mut self,
        callee: &ast::Name,
        part: PartId,
        used_at: Span,
        check: impl FnOnce(&mut Self) -> CheckResult<T>,
    ) -> CheckResult<T> {
        let name = &callee.text;
        if self.expanding.contains(&(part, callee.span)) {
            return Err(error(used_at, format!("`{name}` is defined in terms of itself"))
                .help("definitions and actions cannot be recursive"));
        }
        self.expanding.push((part, callee.span));
        let checked = check(self);
        self.expanding.pop();
        checked.map_err(|problem| match problem.blame {
            Blame::Text if used_at != callee.span => problem.note(used_at, format!("in this use of `{name}`")),
            _ => problem,
        })
    }

    pub(super) fn function(&mut self, part: PartId, call: Call, scope: Scope) -> CheckResult<Value> {
        let span = call.span;
        let plain = scope.wanting(None);
        match call.name.text.as_str() {
            "abs" => self.absolute(call, plain).map(Value::from),
            "floor" | "ceil" => self.rounded(call, plain).map(Value::from),
            "log2" | "sqrt" => self.irrational(call, plain).map(Value::from),
            "port" => self.port_number(None, call, plain).map(Value::from),
            "snd" => Ok(make(ExprKind::Snd(Box::new(self.whole(&call.takes(1)?[0], plain)?)), Sort::Int, span).into()),
            "len" => self.length(&call.takes(1)?[0], span, plain).map(Value::from),
            "head" => self.head(&call.takes(1)?[0], span, plain),
            "dist" => self.distance(call, plain).map(Value::from),
            "next" => self.next(call, scope),
            "moved" | "enabled" => self.about_rules(part, call, plain).map(Value::from),
            "most" | "expected" | "chance" => self.quantity(call, plain).map(Value::from),
            "stable" => self.stable(call, plain).map(Value::from),
            "argmin" | "argmax" => self.best_item(call, plain),
            "take" | "last" => self.slice(call, scope),
            "union" | "intersection" | "subset" => self.of_two_sets(call, scope),
            "uniform" => self.uniform(call, scope),
            _ => self.aggregate(call, scope),
        }
    }

    fn length(&mut self, of: &ast::Expr, span: Span, scope: Scope) -> CheckResult<Expr> {
        if self.names_correct(of, scope) {
            let (clauses, _) = self.over_correct("p", of.span, scope)?;
            return Ok(aggregated(Aggregator::Count, clauses, boolean(true, span), span));
        }
        let list = match self.value(of, scope)? {
            Value::Channel(channel) => self.messages(&channel).list,
            Value::PerPort(held) => self.ports(&held),
            other => self.as_list(other, of.span, scope)?.list,
        };
        Ok(make(ExprKind::Len(list), Sort::Int, span))
    }

    fn head(&mut self, of: &ast::Expr, span: Span, scope: Scope) -> CheckResult<Value> {
        let listed = self.list(of, scope)?;
        allow_position(&listed, span, scope)?;
        let TypedList { mut list, sort, reach, .. } = listed;
        self.order(&mut list, scope)?;
        Ok(Value::Scalar(Scalar { expr: make(ExprKind::Index(list, Box::new(integer(0, span))), sort, span), reach }))
    }
}

/// Moves a problem to the use of a definition, where the definition itself is sound.
fn blame_use(problem: Problem, call: Call, named_node: bool, scope: Scope) -> Problem {
    let cause = problem.diagnostic.as_ref().and_then(|diagnostic| diagnostic.span);
    let moved = match problem.blame {
        Blame::NeedsNode if !named_node => needs_node(&call.name.text, call.span, scope),
        Blame::NeedsNetwork => needs_network(&call.name.text, call.span, scope),
        _ => return problem,
    };
    match cause {
        Some(cause) => moved.note(cause, "because of this"),
        None => moved,
    }
}
