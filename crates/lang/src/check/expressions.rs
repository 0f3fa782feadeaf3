//! Expressions: the dispatch on their form, and the demands that a context makes on their type.

use super::Checker;
use super::problem::{CheckResult, Problem, error};
use super::scope::Scope;
use super::value::{Reach, Scalar, TypedList, Value};
use crate::Span;
use crate::build::{all, any, arithmetic, boolean, common_sort, conditional, integer, make, not};
use crate::model::{Aggregator, Expr, ExprKind, NONE, Operator, Side, Sort};
use crate::syntax::ast::{self, ExprKind as Ast};

/// How many of an enum's variants a message lists.
const VARIANTS_SHOWN: usize = 6;

impl Checker<'_> {
    pub(super) fn value(&mut self, ast: &ast::Expr, scope: Scope) -> CheckResult<Value> {
        let mut value = self.deeper(ast.span, |checker| checker.dispatch(ast, scope))?;
        for expr in value.expressions() {
            self.measure(expr, ast.span)?;
        }
        if let Value::Scalar(scalar) = &mut value {
            scalar.expr.written = Some(ast.span);
        }
        Ok(value)
    }

    fn dispatch(&mut self, ast: &ast::Expr, scope: Scope) -> CheckResult<Value> {
        let span = ast.span;
        let plain = scope.wanting(None);
        match &*ast.kind {
            Ast::Name(_) | Ast::Member(..) => self.reference(ast, None, span, scope),
            Ast::Call(callee, arguments) => self.reference(callee, Some(arguments), span, scope),
            Ast::This => self.this("self", span, scope).map(Value::Scalar),
            Ast::Index(of, index) => self.index(of, index, span, plain),
            Ast::Tuple(members) => self.tuple(members, scope),
            Ast::List(items) => self.collection(Aggregator::List, items, span, scope),
            Ast::Set(items) => self.collection(Aggregator::Set, items, span, scope),
            Ast::Concatenation(operands) => self.concatenation(operands, span, scope),
            Ast::Range(low, high) => self.range(low, high, plain),
            Ast::If(condition, then, otherwise) => self.either(condition, then, otherwise, span, scope),
            Ast::Compare(first, rest) => self.comparisons(first, rest, span, plain).map(Value::from),
            Ast::In(item, list) => self.membership(item, list, span, plain).map(Value::from),
            Ast::Is(of, variant) => self.is_variant(of, variant, span, plain).map(Value::from),
            Ast::Arithmetic(first, rest) => self.arithmetic(first, rest, plain),
            Ast::Negate(operand) => self.negation(operand, span, plain).map(Value::from),
            Ast::Not(_) | Ast::And(_) | Ast::Or(_) | Ast::Implies(..) => self.logic(ast, plain).map(Value::from),
            other => literal(other, span),
        }
    }

    fn logic(&mut self, ast: &ast::Expr, scope: Scope) -> CheckResult<Expr> {
        let span = ast.span;
        Ok(match &*ast.kind {
            Ast::Not(operand) => not(self.condition(operand, scope)?, span),
            Ast::And(operands) => all(self.conditions(operands, scope)?, span),
            Ast::Or(operands) => any(self.conditions(operands, scope)?, span),
            Ast::Implies(premise, conclusion) => {
                let premise = not(self.condition(premise, scope)?, premise.span);
                any(vec![premise, self.condition(conclusion, scope.lazy())?], span)
            }
            _ => unreachable!("only logical operators are dispatched here"),
        })
    }

    fn conditions(&mut self, operands: &[ast::Expr], scope: Scope) -> CheckResult<Vec<Expr>> {
        let scopes = [scope].into_iter().chain(std::iter::repeat(scope.lazy()));
        operands.iter().zip(scopes).map(|(operand, scope)| self.condition(operand, scope)).collect()
    }

    pub(super) fn scalar(&mut self, ast: &ast::Expr, scope: Scope) -> CheckResult<Scalar> {
        let value = self.value(ast, scope)?;
        self.closed(value, ast.span)
    }

    /// An expression of a sort. A whole number passes for a fraction.
    pub(super) fn of_sort(&mut self, ast: &ast::Expr, sort: Sort, scope: Scope) -> CheckResult<Scalar> {
        let value = self.value(ast, scope.wanting(sort))?;
        self.demand(value, sort, ast.span)
    }

    pub(super) fn demand(&mut self, value: Value, sort: Sort, span: Span) -> CheckResult<Scalar> {
        match value {
            Value::Scalar(scalar) if common_sort(scalar.expr.sort, sort) == Some(sort) => Ok(scalar),
            _ => self.converted(value.clone(), sort, span).ok_or_else(|| self.unwanted(&value, sort, span)),
        }
    }

    /// The error for a value that is not of this sort.
    pub(super) fn unwanted(&self, value: &Value, sort: Sort, span: Span) -> Problem {
        let wanted = if sort == Sort::Ratio { "a number".to_owned() } else { self.sort_name(sort) };
        let problem = self.mismatch(span, &wanted, value);
        match (sort, value.sort()) {
            _ if value.is_none() => problem.help("only a value whose type ends in `or none` can be `none`"),
            (Sort::Int | Sort::Ratio, Some(Sort::Compound(_))) => {
                problem.help("join sets with `union(a, b)` and lists with `++`; the size of either is `len(...)`")
            }
            _ if self.is_set(sort) && matches!(value, Value::List(..)) => problem.help("a set is written `{a, b}`"),
            (Sort::Bool, Some(found)) if self.is_set(found) => {
                problem.help("join sets with `union(a, b)` or `intersection(a, b)`, and test one with `in` or `len`")
            }
            (Sort::Bool, Some(Sort::Int)) => problem.help("compare it, as in `x != 0`, or write `true` or `false`"),
            (Sort::Bool, Some(Sort::Node)) => problem.help("compare it, as in `q != none`"),
            (Sort::Int, Some(Sort::Ratio)) => {
                problem.help("`/` gives an exact fraction; `div` rounds down, as does `floor`")
            }
            (Sort::Int | Sort::Ratio, Some(Sort::Bool)) => problem.help("write `if c then 1 else 0`, or use `count`"),
            (Sort::Int | Sort::Ratio, Some(Sort::Node)) | (Sort::Node, Some(Sort::Int)) => problem.help(
                "nodes have no numbers that a protocol can see; declare `with ids` and use `q.id`, or use \
                     `port(q)`, the number of the port to a neighbour",
            ),
            _ => problem,
        }
    }

    pub(super) fn condition(&mut self, ast: &ast::Expr, scope: Scope) -> CheckResult<Expr> {
        Ok(self.of_sort(ast, Sort::Bool, scope)?.expr)
    }

    pub(super) fn whole(&mut self, ast: &ast::Expr, scope: Scope) -> CheckResult<Expr> {
        Ok(self.of_sort(ast, Sort::Int, scope)?.expr)
    }

    pub(super) fn number(&mut self, ast: &ast::Expr, scope: Scope) -> CheckResult<Expr> {
        Ok(self.of_sort(ast, Sort::Ratio, scope)?.expr)
    }

    /// A channel is the list of its messages.
    pub(super) fn list(&mut self, ast: &ast::Expr, scope: Scope) -> CheckResult<TypedList> {
        let value = self.value(ast, scope)?;
        self.as_list(value, ast.span, scope)
    }

    pub(super) fn as_list(&mut self, value: Value, span: Span, scope: Scope) -> CheckResult<TypedList> {
        match value {
            Value::List(listed) => Ok(listed),
            Value::Channel(channel) if scope.is_local() && !channel.at.reach.is_port(Side::Ins) => {
                Err(error(span, "a node cannot look at the messages that it has sent")
                    .help("read a channel through a port of `ins`; of an outgoing one, only `len` is known"))
            }
            Value::Channel(channel) => Ok(self.messages(&channel)),
            other => {
                let members = if let Value::Scalar(of) = &other { self.members_of(of.clone()) } else { None };
                members.ok_or_else(|| self.mismatch(span, "a list such as `neighbors` or `0..3`", &other))
            }
        }
    }

    pub(super) fn mismatch(&self, span: Span, wanted: &str, found: &Value) -> Problem {
        let problem = error(span, format!("expected {wanted}, but {} is {}", self.quote(span), self.describe(found)));
        match found {
            Value::PerPort(..) => problem.help("index it by a port or a port's number, as in `x[i]`"),
            Value::Channel(..) => problem.help("use `len(c)` or `head(c)`"),
            Value::Part(..) => problem.help("name something in it after a dot"),
            _ => problem,
        }
    }

    pub(super) fn describe(&self, value: &Value) -> String {
        match value {
            Value::Scalar(scalar) => self.sort_name(scalar.expr.sort),
            Value::Tuple(members) => format!("a tuple of {}", members.len()),
            Value::List(..) => "a list".to_owned(),
            Value::Channel(..) => "a channel".to_owned(),
            Value::PerPort(..) => "a variable with a value for each port".to_owned(),
            Value::Part(..) => "a part".to_owned(),
        }
    }

    pub(super) fn sort_name(&self, sort: Sort) -> String {
        match sort {
            Sort::Bool => "a condition".to_owned(),
            Sort::Int => "a whole number".to_owned(),
            Sort::Ratio => "a fraction".to_owned(),
            Sort::Node => "a node".to_owned(),
            Sort::Edge => "a port".to_owned(),
            Sort::Compound(id) => self.shape_name(&self.protocol.shapes[id.0]),
            Sort::Enum(id) => {
                let names = self.variant_names(id);
                let more = if names.len() > VARIANTS_SHOWN { ", ..." } else { "" };
                format!("one of {{{}{more}}}", names[..names.len().min(VARIANTS_SHOWN)].join(", "))
            }
        }
    }

    fn tuple(&mut self, members: &[ast::Expr], scope: Scope) -> CheckResult<Value> {
        let wanted =
            scope.wanted.and_then(|sort| self.shape(self.required_sort(sort))).map(|shape| shape.sorts().to_vec());
        let wanted = wanted.into_iter().flatten().map(Some).chain(std::iter::repeat(None));
        let members = members.iter().zip(wanted).map(|(member, wanted)| self.scalar(member, scope.wanting(wanted)));
        members.collect::<CheckResult<_>>().map(Value::Tuple)
    }

    fn range(&mut self, low: &ast::Expr, high: &ast::Expr, scope: Scope) -> CheckResult<Value> {
        Ok(Value::List(TypedList::range(self.whole(low, scope)?, self.whole(high, scope)?)))
    }

    fn either(
        &mut self,
        test: &ast::Expr,
        a: &ast::Expr,
        b: &ast::Expr,
        span: Span,
        scope: Scope,
    ) -> CheckResult<Value> {
        let condition = self.condition(test, scope)?;
        let then = self.value(a, scope.lazy())?;
        let wanted = then.sort().filter(|_| !then.is_none()).or(scope.wanted);
        let otherwise = self.value(b, scope.lazy().wanting(wanted))?;
        self.select(&condition, (then, a.span), (otherwise, b.span), span)
    }

    /// `if condition then a else b`.
    pub(super) fn select(
        &mut self,
        condition: &Expr,
        a: (Value, Span),
        b: (Value, Span),
        span: Span,
    ) -> CheckResult<Value> {
        let mut members = Vec::new();
        for (then, otherwise) in self.paired(a, b)? {
            let expr = conditional(self.copy(condition)?, then.expr, otherwise.expr, span);
            members.push(Scalar { expr, reach: then.reach.join(otherwise.reach) });
        }
        Ok(if members.len() > 1 { Value::Tuple(members) } else { Value::Scalar(members.remove(0)) })
    }

    /// Two values, or the members of two tuples, side by side and of like sorts.
    pub(super) fn paired(
        &mut self,
        (left, left_span): (Value, Span),
        (right, right_span): (Value, Span),
    ) -> CheckResult<Vec<(Scalar, Scalar)>> {
        let is_compound = |value: &Value| value.is_none() || matches!(value.sort(), Some(Sort::Compound(_)));
        match (left, right) {
            (Value::Tuple(left), Value::Tuple(right)) if left.len() == right.len() => {
                let mut pairs = Vec::new();
                for (left, right) in left.into_iter().zip(right) {
                    let left_span = left.expr.span;
                    let right_span = right.expr.span;
                    pairs.push(self.unify_pair((left, left_span), (right, right_span))?.into());
                }
                Ok(pairs)
            }
            (left @ Value::Tuple(_), right) | (left @ Value::Scalar(_), right @ Value::Tuple(_))
                if !is_compound(&left) && !is_compound(&right) =>
            {
                Err(self.mismatch(right_span, &self.describe(&left), &right))
            }
            (left, right) => {
                let close = if self.holds_a_set(&left) || self.holds_a_set(&right) {
                    Self::closed_as_set
                } else {
                    Self::closed
                };
                let left = close(self, left, left_span)?;
                let right = close(self, right, right_span)?;
                Ok(vec![self.unify_pair((left, left_span), (right, right_span))?.into()])
            }
        }
    }
}

fn literal(kind: &Ast, span: Span) -> CheckResult<Value> {
    Ok(match *kind {
        Ast::Integer(value) => integer(value, span).into(),
        Ast::Fraction(over, under) => {
            arithmetic(Operator::Divide, integer(over, span), integer(under, span), span).into()
        }
        Ast::Bool(value) => boolean(value, span).into(),
        Ast::None => {
            Value::Scalar(Scalar { expr: make(ExprKind::Literal(NONE), Sort::Node, span), reach: Reach::Nobody })
        }
        Ast::Until(..) => return Err(error(span, "`until` belongs in `most(...)` or `expected(...)`")),
        Ast::Default(_) => {
            return Err(
                error(span, "`default` belongs last in `min` or `max`").help("write `min(e for x in xs, default = 0)`")
            );
        }
        Ast::Within(..) => return Err(error(span, "`within` belongs in `chance(...)`")),
        _ => {
            return Err(error(span, "a `for` cannot stand here")
                .help("it stands alone in a function such as `count`, `min` or `all`, or in `{...}` or `[...]`"));
        }
    })
}
