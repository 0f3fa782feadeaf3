//! Arithmetic, comparisons and indexing.

use super::held::allow_position;
use super::numbers::negated;
use super::problem::{CheckResult, error};
use super::scope::Scope;
use super::value::{Held, Reach, Scalar, TypedList, Value};
use super::{Checker, too_deep};
use crate::build::{
    Lets, aggregated, all, any, arithmetic, balanced, between, compare, conditional, integer, make, not, under,
};
use crate::model::{Aggregator, Comparison, Expr, ExprKind, List, LocalId, NONE, Operator, Shape, Side, Sort};
use crate::syntax::ast::{self, Relation};
use crate::{Span, limits};

impl Checker<'_> {
    pub(super) fn arithmetic(
        &mut self,
        first: &ast::Expr,
        rest: &[(Operator, ast::Expr)],
        scope: Scope,
    ) -> CheckResult<Value> {
        let operator = rest[0].0;
        if rest.len() > limits::WIDTH
            && matches!(operator, Operator::Add | Operator::Multiply)
            && rest.iter().all(|(other, _)| *other == operator)
        {
            let operands = [first].into_iter().chain(rest.iter().map(|(_, operand)| operand));
            let operands = operands.map(|operand| self.number(operand, scope)).collect::<CheckResult<_>>()?;
            let span = first.span.to(rest[rest.len() - 1].1.span);
            return Ok(balanced(operands, &|a, b| arithmetic(operator, a, b, span))
                .expect("there are operands")
                .into());
        }
        if rest.len() > limits::DEPTH {
            return Err(too_deep(first.span));
        }
        let left = self.value(first, scope.wanting(Sort::Ratio))?;
        if self.is_difference(&left, rest) {
            return self.difference((left, first.span), rest, scope);
        }
        let mut left = self.demand(left, Sort::Ratio, first.span)?.expr;
        let mut span = first.span;
        for (operator, operand) in rest {
            let right = if matches!(operator, Operator::Div | Operator::Mod | Operator::Power) {
                left = self.demand(left.into(), Sort::Int, span)?.expr;
                self.whole(operand, scope)?
            } else {
                self.number(operand, scope)?
            };
            span = span.to(operand.span);
            left = match operator {
                Operator::Div => self.quotient(left, right, span),
                _ => arithmetic(*operator, left, right, span),
            };
        }
        Ok(left.into())
    }

    pub(super) fn negation(&mut self, operand: &ast::Expr, span: Span, scope: Scope) -> CheckResult<Expr> {
        if let ast::ExprKind::Integer(value) = *operand.kind {
            return Ok(integer(-value, span));
        }
        Ok(negated(self.number(operand, scope)?, span))
    }

    pub(super) fn comparisons(
        &mut self,
        first: &ast::Expr,
        rest: &[(Relation, ast::Expr)],
        span: Span,
        scope: Scope,
    ) -> CheckResult<Expr> {
        let [(relation, second)] = rest else {
            let left = self.value(first, scope)?;
            return self.chain((left, first.span), rest, span, scope);
        };
        // A variant's name needs the other side to tell its enum, and `root` to tell whether it is a node.
        let is_open = |side: &ast::Expr| self.may_be_variant(side, scope) || side.word() == Some("root");
        let (left, right) = if is_open(first) && !is_open(second) {
            let right = self.value(second, scope)?;
            (self.value(first, scope.wanting(right.sort()))?, right)
        } else {
            let left = self.value(first, scope)?;
            let right = self.value(second, scope.wanting(left.sort()))?;
            (left, right)
        };
        self.relate(*relation, (left, first.span), (right, second.span), span, scope)
    }

    /// `a < b <= c` is `a < b and b <= c`, with `b` evaluated once.
    fn chain(
        &mut self,
        left: (Value, Span),
        rest: &[(Relation, ast::Expr)],
        span: Span,
        scope: Scope,
    ) -> CheckResult<Expr> {
        let (relation, operand) = &rest[0];
        let later = &rest[1..];
        let right = self.value(operand, scope.wanting(left.0.sort()))?;
        if later.is_empty() {
            return self.relate(*relation, left, (right, operand.span), span, scope);
        }
        let mut lets = Lets::new();
        let middle = (self.pin("middle", right, &mut lets), operand.span);
        let head = self.relate(*relation, left, middle.clone(), span, scope)?;
        let tail = self.deeper(span, |checker| checker.chain(middle, later, span, scope.lazy()))?;
        Ok(under(lets, all(vec![head, tail], span)))
    }

    pub(super) fn relate(
        &mut self,
        relation: Relation,
        left: (Value, Span),
        right: (Value, Span),
        span: Span,
        scope: Scope,
    ) -> CheckResult<Expr> {
        let is_order = !matches!(relation, Relation::Equal | Relation::NotEqual);
        self.refuse_needless_none(&left, &right)?;
        let [left, right] =
            [left, right].map(|(value, span)| (if is_order { self.all_required(value) } else { value }, span));
        let mut pairs = self.paired(left, right)?;
        for (a, b) in &pairs {
            self.allow_comparing(a, b, span, scope)?;
            if is_order {
                self.demand_order(a.expr.sort, span)?;
            }
        }
        if matches!(relation, Relation::Greater | Relation::GreaterOrEqual) {
            pairs = pairs.into_iter().map(|(a, b)| (b, a)).collect();
        }
        let comparison = match relation {
            Relation::Equal => Comparison::Equal,
            Relation::NotEqual => Comparison::NotEqual,
            Relation::Less | Relation::Greater => Comparison::Less,
            Relation::LessOrEqual | Relation::GreaterOrEqual => Comparison::LessOrEqual,
        };
        Ok(self.in_dictionary_order(comparison, pairs, span))
    }

    /// Comparing `none` with a value that can never be `none` is a slip.
    fn refuse_needless_none(&self, a: &(Value, Span), b: &(Value, Span)) -> CheckResult<()> {
        for ((none, span), (other, _)) in [(a, b), (b, a)] {
            if none.is_none()
                && let Some(sort) = other.sort().filter(|&sort| sort != Sort::Node)
                && !matches!(self.shape(sort), Some(Shape::Optional(_)))
            {
                return Err(self.unwanted(none, sort, *span));
            }
        }
        Ok(())
    }

    /// The value, or each member of a tuple, without its `or none`.
    pub(super) fn all_required(&self, value: Value) -> Value {
        match value {
            Value::Scalar(scalar) => Value::Scalar(self.required(scalar)),
            Value::Tuple(members) => Value::Tuple(members.into_iter().map(|member| self.required(member)).collect()),
            other => other,
        }
    }

    fn in_dictionary_order(&mut self, comparison: Comparison, mut pairs: Vec<(Scalar, Scalar)>, span: Span) -> Expr {
        let (a, b) = pairs.pop().expect("a tuple has members");
        let mut later = compare(comparison, a.expr, b.expr, span);
        for (Scalar { expr: mut a, .. }, Scalar { expr: mut b, .. }) in pairs.into_iter().rev() {
            later = match comparison {
                Comparison::Equal => all(vec![compare(comparison, a, b, span), later], span),
                Comparison::NotEqual => any(vec![compare(comparison, a, b, span), later], span),
                Comparison::Less | Comparison::LessOrEqual => {
                    let mut lets = Lets::new();
                    self.pin_expr("left", &mut a, &mut lets);
                    self.pin_expr("right", &mut b, &mut lets);
                    let less = compare(Comparison::Less, a.clone(), b.clone(), span);
                    let tied = all(vec![compare(Comparison::Equal, a, b, span), later], span);
                    under(lets, any(vec![less, tied], span))
                }
            };
        }
        later
    }

    pub(super) fn demand_order(&self, sort: Sort, span: Span) -> CheckResult<()> {
        if self.has_order(sort) {
            return Ok(());
        }
        let help = match sort {
            Sort::Node => "to order nodes, declare `with ids` and compare `q.id`",
            _ if self.is_set(sort) => "write `subset(a, b)`",
            _ => "compare it with `==` or `!=`",
        };
        Err(error(
            span,
            format!("only numbers have an order, alone or in tuples and lists, and this is {}", self.sort_name(sort)),
        )
        .help(help))
    }

    pub(super) fn membership(
        &mut self,
        item: &ast::Expr,
        list: &ast::Expr,
        span: Span,
        scope: Scope,
    ) -> CheckResult<Expr> {
        if self.names_correct(list, scope) {
            let node = self.of_sort(item, Sort::Node, scope)?.expr;
            let is_some =
                compare(Comparison::NotEqual, node.clone(), make(ExprKind::Literal(NONE), Sort::Node, span), span);
            return Ok(all(vec![is_some, not(self.named_byzantine("correct", node, span, scope)?, span)], span));
        }
        let (mut sought, items) = if self.may_be_variant(item, scope) {
            let items = self.list(list, scope)?;
            (self.scalar(item, scope.wanting(items.sort))?, items)
        } else {
            let sought = self.scalar(item, scope)?;
            let wanted = self.compound(Shape::List(sought.expr.sort));
            let items = self.list(list, scope.wanting(wanted))?;
            (sought, items)
        };
        let mut lets = Lets::new();
        self.pin_expr("sought", &mut sought.expr, &mut lets);
        let test = match items.list {
            List::Range(low, high) if sought.expr.sort == Sort::Int => {
                let below = compare(Comparison::Less, sought.expr.clone(), *low, span);
                all(vec![not(below, span), compare(Comparison::LessOrEqual, sought.expr, *high, span)], span)
            }
            _ => {
                let (clause, each) = self.each("item", items, list.span);
                let [each, sought] = self.unify_pair((each, list.span), (sought, item.span))?;
                self.allow_comparing(&sought, &each, span, scope)?;
                aggregated(
                    Aggregator::Any,
                    vec![clause],
                    compare(Comparison::Equal, each.expr, sought.expr, span),
                    span,
                )
            }
        };
        Ok(under(lets, test))
    }

    pub(super) fn index(&mut self, of: &ast::Expr, index: &ast::Expr, span: Span, scope: Scope) -> CheckResult<Value> {
        match self.value(of, scope)? {
            Value::PerPort(held) => {
                let port = self.port_of(&held, index, scope)?;
                Ok(Value::Scalar(self.at_own_port(&held, port, span, scope)))
            }
            Value::List(TypedList { list: List::Around(side @ (Side::Ins | Side::Outs), node), reach, .. }) => {
                let given = self.scalar(index, scope)?;
                let expr = self.port_at(side, *node, given, span, scope)?;
                Ok(Value::Scalar(Scalar { expr, reach }))
            }
            other if matches!(self.opened(other.clone()), Value::Tuple(_)) => {
                Err(error(span, "a tuple has no index").help("write `t.0`, or `let (a, b) = t`"))
            }
            other => {
                let listed = self.as_list(other, of.span, scope)?;
                allow_position(&listed, span, scope)?;
                let TypedList { list, sort, reach, .. } = listed;
                let position = self.position_in(&list, index, scope)?;
                Ok(Value::Scalar(Scalar { expr: make(ExprKind::Index(list, Box::new(position)), sort, span), reach }))
            }
        }
    }

    /// The position from 0 that an index names.
    pub(super) fn position_in(&mut self, list: &List, index: &ast::Expr, scope: Scope) -> CheckResult<Expr> {
        match list {
            List::Members(of) if self.is_set(of.sort) => {
                Err(error(of.span, "a set has no index").help("write `x in s`, or take its members with a `for`"))
            }
            List::Members(of) => self.whole(index, scope).and_then(|index| self.position(of, index)),
            _ => self.whole(index, scope),
        }
    }

    /// The port that indexes a node's `var x[ins]`: given as itself, by its number or by its neighbour.
    pub(super) fn port_of(&mut self, held: &Held, index: &ast::Expr, scope: Scope) -> CheckResult<Scalar> {
        let Held { variable, at: node, .. } = held.clone();
        let side = self.side_of(variable);
        let given = self.scalar(index, scope).map(|given| self.required(given))?;
        let span = index.span;
        let reach = Reach::Port { side, of: local_of(&node.expr) };
        let expr = match given.expr.sort {
            Sort::Int | Sort::Node => self.port_at(side, node.expr, given, span, scope)?,
            Sort::Edge if scope.is_local() => {
                self.allow_side(variable, given.reach, span, scope)?;
                given.expr
            }
            Sort::Edge if given.reach == reach && local_of(&node.expr).is_some() => given.expr,
            Sort::Edge => self.checked_port(given.expr, node.expr, side, span),
            _ => return Err(self.mismatch(span, "a port or a port's number", &Value::Scalar(given))),
        };
        Ok(Scalar { expr, reach })
    }

    /// A node's port on one side, by its number or its neighbour.
    pub(super) fn port_at(
        &mut self,
        side: Side,
        node: Expr,
        given: Scalar,
        span: Span,
        scope: Scope,
    ) -> CheckResult<Expr> {
        let at = given.expr.span;
        if given.expr.sort == Sort::Node {
            self.allow_comparing(&given, &given, at, scope)?;
            return Ok(if side == Side::Ins {
                between(given.expr, node, span)
            } else {
                between(node, given.expr, span)
            });
        }
        let number = self.demand(Value::Scalar(given), Sort::Int, at)?;
        Ok(make(ExprKind::Index(List::Around(side, Box::new(node)), Box::new(number.expr)), Sort::Edge, span))
    }

    /// The port if it is this node's, and otherwise a failure.
    fn checked_port(&mut self, mut port: Expr, mut node: Expr, side: Side, span: Span) -> Expr {
        let mut lets = Lets::new();
        self.pin_expr("port", &mut port, &mut lets);
        self.pin_expr("node", &mut node, &mut lets);
        let end = if side == Side::Ins { ExprKind::Target } else { ExprKind::Source };
        let owned = compare(Comparison::Equal, make(end(Box::new(port.clone())), Sort::Node, span), node.clone(), span);
        let no_edge = between(node.clone(), node, span);
        under(lets, conditional(owned, port, no_edge, span))
    }
}

pub fn local_of(expr: &Expr) -> Option<LocalId> {
    if let ExprKind::Local(local) = expr.kind { Some(local) } else { None }
}
