//! Generators, and the functions that take one.

use super::calls::Call;
use super::problem::{CheckResult, error};
use super::scope::{Mode, Scope};
use super::value::{Scalar, TypedList, Value};
use super::{Checker, Varies};
use crate::Span;
use crate::build::{Lets, aggregated, arithmetic, boolean, compare, integer, under};
use crate::model::{
    Aggregator, Clause, Comparison, Expr, ExprKind, Generator, LocalId, NodeFact, Operator, Sort, StmtKind,
};
use crate::syntax::ast::{self, Relation};

/// A trace names a `uniform` by the start of its text.
const WORDS_IN_A_DRAWS_NAME: usize = 30;

/// A generator whose item may still be a tuple.
struct Items {
    clauses: Vec<Clause>,
    item: Value,
    span: Span,
}

impl Checker<'_> {
    /// Checks clauses and binds their names, until the enclosing [`Self::deeper`] ends.
    pub(super) fn clauses(&mut self, clauses: &[ast::Clause], scope: Scope) -> CheckResult<Vec<Clause>> {
        let mut checked = Vec::new();
        for clause in clauses {
            let scope = if checked.is_empty() { scope } else { scope.lazy() }.wanting(None);
            if let ast::Clause::For(name, list) = clause
                && self.names_correct(list, scope)
            {
                let (over_correct, node) = self.over_correct(&name.text, list.span, scope)?;
                self.bind(name, node.into())?;
                checked.extend(over_correct);
                continue;
            }
            checked.push(match clause {
                ast::Clause::If(condition) => Clause::If(self.condition(condition, scope)?),
                ast::Clause::For(name, list) => {
                    let list = self.list(list, scope)?;
                    let (clause, item) = self.each(&name.text, list, name.span);
                    self.bind(name, Value::Scalar(item))?;
                    clause
                }
            });
        }
        Ok(checked)
    }

    /// `for NAME in list`, and a use of that name.
    pub(super) fn each(
        &mut self,
        name: &str,
        TypedList { list, sort, reach, .. }: TypedList,
        span: Span,
    ) -> (Clause, Scalar) {
        let varies =
            list.channel().is_some() || list.children().into_iter().any(|expr| self.depends_on_configuration(expr));
        let local = self.new_local(name, sort, if varies { Varies::Yes } else { Varies::No });
        (Clause::For(local, list), Scalar { expr: self.local(local, span), reach })
    }

    /// `for NAME in first..end-1`, and a use of that name.
    pub(super) fn each_position(&mut self, name: &str, first: Expr, end: Expr, span: Span) -> (Clause, Expr) {
        let last = arithmetic(Operator::Subtract, end, integer(1, span), span);
        let (clause, position) = self.each(name, TypedList::range(first, last), span);
        (clause, position.expr)
    }

    /// A generator, or a list as the generator of its items.
    fn items(&mut self, call: Call, scope: Scope) -> CheckResult<Items> {
        let name = &call.name.text;
        let argument = &call.takes(1).map_err(|problem| {
            problem.help(format!("write `{name}(e for x in xs)`, or give a list: `{name}([a, b])`, `{name}(0..3)`"))
        })?[0];
        if let ast::ExprKind::Generator(item, clauses) = &*argument.kind {
            let clauses = self.clauses(clauses, scope)?;
            return Ok(Items { clauses, item: self.value(item, scope.lazy())?, span: item.span });
        }
        let list = self.list(argument, scope)?;
        let (clause, item) = self.each("item", list, argument.span);
        Ok(Items { clauses: vec![clause], item: Value::Scalar(item), span: argument.span })
    }

    pub(super) fn aggregate(&mut self, call: Call, scope: Scope) -> CheckResult<Value> {
        let aggregator = match call.name.text.as_str() {
            "count" => Aggregator::Count,
            "sum" => Aggregator::Sum,
            "product" => Aggregator::Product,
            "min" => Aggregator::Min,
            "max" => Aggregator::Max,
            "all" => Aggregator::All,
            "any" => Aggregator::Any,
            _ => Aggregator::First,
        };
        let scope = if aggregator == Aggregator::First { scope } else { scope.wanting(None) };
        if let (Aggregator::Min | Aggregator::Max, Some(operands @ [.., _, last])) = (aggregator, call.arguments) {
            let ast::ExprKind::Default(default) = &*last.kind else {
                return self.extreme(aggregator, operands, call.span, scope);
            };
            let of_items = Call { arguments: Some(&operands[..operands.len() - 1]), ..call };
            return self.extreme_or_default(aggregator, of_items, default, scope);
        }
        let mut items = self.items(call, scope)?;
        if aggregator == Aggregator::First {
            self.put_in_order(&mut items.clauses, scope)?;
        }
        self.fold(aggregator, items, call.span)
    }

    /// `min(items, default = v)`, which is `v` if there is no item.
    fn extreme_or_default(
        &mut self,
        aggregator: Aggregator,
        call: Call,
        default: &ast::Expr,
        scope: Scope,
    ) -> CheckResult<Value> {
        let span = call.span;
        let outer_bindings = self.bindings.len();
        let items = self.items(call, scope.lazy())?;
        self.bindings.truncate(outer_bindings);
        let has_an_item = aggregated(Aggregator::Any, items.clauses.clone(), boolean(true, span), span);
        let best = self.fold(aggregator, items, span)?;
        let otherwise = self.value(default, scope.lazy().wanting(best.sort()))?;
        self.select(&has_an_item, (best, span), (otherwise, default.span), span)
    }

    fn fold(&mut self, aggregator: Aggregator, items: Items, span: Span) -> CheckResult<Value> {
        let Items { clauses, item, span: at } = items;
        let is_extreme = matches!(aggregator, Aggregator::Min | Aggregator::Max);
        let item = match (aggregator, if is_extreme { self.all_required(item) } else { item }) {
            (Aggregator::Min | Aggregator::Max | Aggregator::First, Value::Tuple(members)) => {
                return self.fold_tuples(aggregator, clauses, members, span);
            }
            (Aggregator::Count, Value::Scalar(item)) if is_counted_itself(&item.expr, &clauses) => {
                boolean(true, at).into()
            }
            (Aggregator::Count | Aggregator::All | Aggregator::Any, item) => self.demand(item, Sort::Bool, at)?,
            (Aggregator::First, item) => self.closed(item, at)?,
            (Aggregator::Min | Aggregator::Max, item) => self.key(item, at)?,
            (_, item) => self.demand(item, Sort::Ratio, at)?,
        };
        Ok(Value::Scalar(Scalar { expr: aggregated(aggregator, clauses, item.expr, span), reach: item.reach }))
    }

    /// A number, or a collection that has an order.
    fn key(&mut self, value: Value, span: Span) -> CheckResult<Scalar> {
        if value.sort().is_some_and(|sort| self.shape(self.required_sort(sort)).is_none()) {
            return self.demand(value, Sort::Ratio, span);
        }
        let key = self.closed(value, span).map(|key| self.required(key))?;
        self.demand_order(key.expr.sort, span).map(|()| key)
    }

    /// Each member of the least tuple is the least among the items that tie on those before it.
    fn fold_tuples(
        &mut self,
        aggregator: Aggregator,
        mut clauses: Vec<Clause>,
        members: Vec<Scalar>,
        span: Span,
    ) -> CheckResult<Value> {
        let mut lets = Lets::new();
        let mut folded = Vec::new();
        for Scalar { expr: member, reach } in members {
            let mut best = aggregated(aggregator, clauses.clone(), member.clone(), span);
            let expr = under(lets.clone(), best.clone());
            self.measure(&expr, span)?;
            folded.push(Scalar { expr, reach });
            if aggregator != Aggregator::First {
                if member.sort == Sort::Node {
                    let name = if aggregator == Aggregator::Min { "argmin" } else { "argmax" };
                    return Err(error(member.span, "nodes have no order, so they cannot be part of a key")
                        .help(format!("to get the node with the best key, write `{name}(KEY for q in ...)`")));
                }
                self.demand_order(member.sort, member.span)?;
                self.name_expr("best", &mut best, &mut lets);
                clauses.push(Clause::If(compare(Comparison::Equal, member, best, span)));
            }
        }
        Ok(Value::Tuple(folded))
    }

    /// `argmin(KEY for q in xs if c)`: the first `q` whose key is the least.
    pub(super) fn best_item(&mut self, call: Call, scope: Scope) -> CheckResult<Value> {
        let name = call.name.text.as_str();
        let span = call.span;
        let malformed =
            || error(span, format!("`{name}` takes one `for`")).help(format!("write `{name}(KEY for q in xs if c)`"));
        let Some([argument]) = call.arguments else { return Err(malformed()) };
        let ast::ExprKind::Generator(key, written) = &*argument.kind else { return Err(malformed()) };
        let mut clauses = self.clauses(written, scope)?;
        let locals: Vec<_> = clauses.iter().filter_map(Clause::local).collect();
        let [local] = locals[..] else { return Err(malformed()) };
        let Some(Value::Scalar(item)) = self.bindings.last().map(|binding| binding.value.clone()) else {
            unreachable!("the one `for` bound its name last")
        };
        let members = match self.value(key, scope.lazy()).map(|key| self.all_required(key))? {
            Value::Tuple(members) => members,
            other => vec![self.key(other, key.span)?],
        };
        // No two nodes have one identifier, so no tie is left for the order of the ports to break.
        let is_unique = members.iter().any(|member| is_identifier_of(&member.expr, local));
        if !is_unique {
            self.put_in_order(&mut clauses, scope)?;
        }
        let extreme = if name == "argmin" { Aggregator::Min } else { Aggregator::Max };
        let mut lets = Lets::new();
        for Scalar { expr: member, .. } in members {
            self.demand_order(member.sort, member.span)?;
            let mut best = aggregated(extreme, clauses.clone(), member.clone(), span);
            self.measure(&best, span)?;
            self.name_expr("best", &mut best, &mut lets);
            clauses.push(Clause::If(compare(Comparison::Equal, member, best, span)));
        }
        let picked = aggregated(if is_unique { Aggregator::Only } else { Aggregator::First }, clauses, item.expr, span);
        Ok(Value::Scalar(Scalar { expr: under(lets, picked), reach: item.reach }))
    }

    /// `min(a, b, ...)`, of numbers, tuples or lists.
    fn extreme(
        &mut self,
        aggregator: Aggregator,
        operands: &[ast::Expr],
        span: Span,
        scope: Scope,
    ) -> CheckResult<Value> {
        let least = aggregator == Aggregator::Min;
        let mut best = self.value(&operands[0], scope).map(|value| self.all_required(value))?;
        for operand in &operands[1..] {
            let other = self.value(operand, scope).map(|value| self.all_required(value))?;
            best = if best.sort().is_none_or(|sort| self.shape(sort).is_some()) {
                let mut lets = Lets::new();
                let a = (self.pin("left", best, &mut lets), operands[0].span);
                let b = (self.pin("right", other, &mut lets), operand.span);
                let relation = if least { Relation::LessOrEqual } else { Relation::GreaterOrEqual };
                let keep = self.relate(relation, a.clone(), b.clone(), span, scope)?;
                let selected = self.select(&keep, a, b, span)?;
                self.wrap(&lets, selected, span)?
            } else {
                let a = self.demand(best, Sort::Ratio, operands[0].span)?;
                let b = self.demand(other, Sort::Ratio, operand.span)?;
                arithmetic(if least { Operator::Min } else { Operator::Max }, a.expr, b.expr, span).into()
            };
            for expr in best.expressions() {
                self.measure(expr, span)?;
            }
        }
        Ok(best)
    }

    pub(super) fn uniform(&mut self, call: Call, scope: Scope) -> CheckResult<Value> {
        if !scope.draws {
            return Err(if scope.mode == Mode::Body {
                error(call.span, "`uniform` cannot stand where it may be skipped or repeated")
                    .help("draw first, as in `let v = uniform(...)`, inside an `if` statement if need be")
            } else {
                error(call.span, "`uniform` tosses a coin, which only a rule's statements can do")
                    .help("guards and properties depend on the configuration alone")
            });
        }
        let items = self.items(call, scope)?;
        let Scalar { expr: item, reach } = self.closed(items.item, items.span)?;
        let name = self.text(call.span).split_whitespace().take(WORDS_IN_A_DRAWS_NAME).collect::<Vec<_>>().join(" ");
        let (statements, local) =
            self.pick(&name, StmtKind::Draw, Generator { clauses: items.clauses, item }, call.span)?;
        self.emitted.extend(statements);
        Ok(Value::Scalar(Scalar { expr: self.local(local, call.span), reach }))
    }
}

fn is_identifier_of(key: &Expr, node: LocalId) -> bool {
    match &key.kind {
        ExprKind::OfNode(NodeFact::Id, of) => of.is_local(node),
        ExprKind::Let(_, _, body) => is_identifier_of(body, node),
        ExprKind::Arithmetic(Operator::Subtract, zero, negated) => {
            matches!(zero.kind, ExprKind::Literal(_)) && is_identifier_of(negated, node)
        }
        _ => false,
    }
}

/// Whether this is `count(q for q in xs if c)`, which counts the items and not what is true of them.
fn is_counted_itself(item: &Expr, clauses: &[Clause]) -> bool {
    let ExprKind::Local(local) = item.kind else { return false };
    item.sort != Sort::Bool && clauses.iter().any(|clause| clause.local() == Some(local))
}
