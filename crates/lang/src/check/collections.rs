//! Lists and sets: their literals, and the operations on them, each expressed as a generator.

use super::calls::Call;
use super::held::allow_position;
use super::operators::local_of;
use super::problem::{CheckResult, error};
use super::scope::Scope;
use super::shapes::{gather, length, member_at};
use super::value::{Reach, Scalar, TypedList, Value};
use super::{Checker, Varies};
use crate::Span;
use crate::build::{Lets, aggregated, arithmetic, compare, integer, make, not, under};
use crate::lower::owner;
use crate::model::{
    Aggregator, Clause, Comparison, Expr, ExprKind, Generator, List, LocalId, Operation, Operator, Shape, Sort, Stmt,
    StmtKind,
};
use crate::syntax::ast::{self, ExprKind as Ast};

impl Checker<'_> {
    /// `[a, b]`, `{a, b}`, or either with a `for`.
    pub(super) fn collection(
        &mut self,
        kind: Aggregator,
        items: &[ast::Expr],
        span: Span,
        scope: Scope,
    ) -> CheckResult<Value> {
        let wanted = scope.wanted.map(|sort| self.required_sort(sort));
        let scope = scope.wanting(wanted.and_then(|sort| self.shape(sort)?.sorts().first().copied()).or(wanted));
        if let [only] = items
            && let Ast::Generator(item, clauses) = &*only.kind
        {
            let mut clauses = self.clauses(clauses, scope)?;
            let item = self.scalar(item, scope.lazy())?;
            if kind == Aggregator::Set {
                self.allow_comparing(&item, &item, span, scope)?;
            } else {
                self.put_in_order(&mut clauses, scope)?;
            }
            return self.comprehension(kind, clauses, item, span).map(Value::Scalar);
        }
        if let Some(range) = items.first().filter(|first| matches!(*first.kind, Ast::Range(..))) {
            let range = self.quote(range.span);
            return Err(error(span, "a range has no brackets").help(format!("write {range}")));
        }
        let mut values: Vec<(Scalar, Span)> = Vec::new();
        for item in items {
            let wanted = values.first().map(|(first, _)| first.expr.sort).filter(|&sort| sort != Sort::Node);
            values.push((self.scalar(item, scope.wanting(wanted.or(scope.wanted)))?, item.span));
        }
        if values.is_empty() {
            let unknown = self.compound(Shape::Unknown);
            let sort = self.compound(if kind == Aggregator::Set { Shape::Set(unknown) } else { Shape::List(unknown) });
            return Ok(Value::Scalar(Scalar { expr: gather(Vec::new(), sort, span), reach: Reach::Nobody }));
        }
        let (values, sort) = self.unify(values)?;
        if kind == Aggregator::Set {
            values.windows(2).try_for_each(|pair| self.allow_comparing(&pair[0], &pair[1], span, scope))?;
            return self.collected(kind, listed(values, sort), span).map(Value::Scalar);
        }
        Ok(Value::List(listed(values, sort)))
    }

    /// Makes the clauses take each set of neighbours in port order, for a use that sees their order.
    pub(super) fn put_in_order(&mut self, clauses: &mut [Clause], scope: Scope) -> CheckResult<()> {
        clauses.iter_mut().try_for_each(|clause| match clause {
            Clause::For(_, list) => self.order(list, scope),
            Clause::If(_) => Ok(()),
        })
    }

    pub(super) fn order(&mut self, list: &mut List, scope: Scope) -> CheckResult<()> {
        let List::Members(set) = list else { return Ok(()) };
        let Some(&Shape::Set(sort)) = self.shape(set.sort) else { return Ok(()) };
        if !self.holds_sort(sort, &|inner| matches!(inner, Sort::Node | Sort::Edge)) {
            return Ok(());
        }
        let span = set.span;
        let this = scope.this.map(|(local, _)| self.local(local, span));
        let owner = match &set.kind {
            ExprKind::Read(place) => {
                let at = self.notes.read(&place.at).map_or(&*place.at, |(_, _, at)| at);
                Some(owner(&self.protocol.variables[place.variable.0].home, at.clone()))
            }
            _ => None,
        };
        let named_owner = owner.as_ref().and_then(local_of);
        if scope.is_local() && named_owner.is_some() && named_owner != scope.this.map(|(local, _)| local) {
            return Err(error(span, "the order of a neighbour's set is that of its ports, which a node cannot see")
                .help("ask only `self in` it, or its `len`"));
        }
        let Some(owner) = owner.or(this).filter(|_| sort == Sort::Node) else {
            return Err(error(span, "this takes the members of a set in order, and these have none").help(
                "only a set of one node's neighbours has the order of its ports: name it in a `def` of that node",
            ));
        };
        let sort = self.compound(Shape::List(sort));
        **set = make(ExprKind::Compound(Operation::InPortOrder, vec![(**set).clone(), owner]), sort, span);
        Ok(())
    }

    /// A list, a channel, or a set in its order, as a list that is one value.
    fn sequence(&mut self, written: &ast::Expr, scope: Scope) -> CheckResult<Scalar> {
        let mut listed = self.list(written, scope)?;
        allow_position(&listed, written.span, scope)?;
        self.order(&mut listed.list, scope)?;
        let List::Members(of) = listed.list else { return self.collected(Aggregator::List, listed, written.span) };
        Ok(Scalar { expr: Expr { sort: self.compound(Shape::List(listed.sort)), ..*of }, reach: listed.reach })
    }

    pub(super) fn concatenation(&mut self, operands: &[ast::Expr], span: Span, scope: Scope) -> CheckResult<Value> {
        let lists = operands.iter().map(|operand| Ok((self.sequence(operand, scope)?, operand.span)));
        let lists = lists.collect::<CheckResult<_>>()?;
        self.flattened(Aggregator::List, lists, span).map(Value::Scalar)
    }

    /// The members of all these collections.
    fn flattened(&mut self, kind: Aggregator, collections: Vec<(Scalar, Span)>, span: Span) -> CheckResult<Scalar> {
        let (collections, sort) = self.unify(collections)?;
        let (outer, collection) = self.each("collection", listed(collections, sort), span);
        let (inner, item) = self.each_member(collection);
        self.comprehension(kind, vec![outer, inner], item, span)
    }

    /// `for item in of`, and that item.
    fn each_member(&mut self, of: Scalar) -> (Clause, Scalar) {
        let span = of.expr.span;
        let members = self.members_of(of).expect("it is a list or a set");
        self.each("item", members, span)
    }

    /// The list of the members of a list, an array or a set.
    pub(super) fn members_of(&self, of: Scalar) -> Option<TypedList> {
        let Scalar { expr, reach } = self.required(of);
        let (Shape::List(sort) | Shape::Array(sort, _) | Shape::Set(sort)) = *self.shape(expr.sort)? else {
            return None;
        };
        Some(TypedList::reaching(List::Members(Box::new(expr)), sort, self.reach_of_member(sort, reach)))
    }

    /// `take(xs, k)` or `last(xs, k)`.
    pub(super) fn slice(&mut self, call: Call, scope: Scope) -> CheckResult<Value> {
        let span = call.span;
        let arguments = call.takes(2).map_err(|problem| {
            problem.help("`take(xs, k)` and `last(xs, k)` are lists of k items; the last item is `xs[len(xs) - 1]`")
        })?;
        let Scalar { expr: mut list, reach } = self.sequence(&arguments[0], scope)?;
        let count = self.whole(&arguments[1], scope.wanting(None))?;
        let mut lets = Lets::new();
        self.pin_expr("list", &mut list, &mut lets);
        let count = arithmetic(Operator::Max, count, integer(0, span), span);
        let count = arithmetic(Operator::Min, count, length(list.clone()), span);
        let (each, position) = if call.name.text == "take" {
            self.each_position("position", integer(0, span), count, span)
        } else {
            let skipped = arithmetic(Operator::Subtract, length(list.clone()), count, span);
            let first = arithmetic(Operator::Max, skipped, integer(0, span), span);
            self.each_position("position", first, length(list.clone()), span)
        };
        let sort = self.shape(list.sort).expect("it is a list").sorts()[0];
        let item = Scalar { expr: member_at(list, position, sort, span), reach };
        let sliced = self.comprehension(Aggregator::List, vec![each], item, span)?;
        Ok(Value::Scalar(Scalar { expr: under(lets, sliced.expr), reach }))
    }

    /// A set, or `neighbors` or a range as the set of its items.
    fn as_set(&mut self, value: Value, span: Span) -> CheckResult<(Scalar, Span)> {
        if !self.passes_for_a_set(&value) {
            return Err(self.mismatch(span, "a set", &value).help("write `{a, b}`, or `{x for x in xs}`"));
        }
        self.closed_as_set(value, span).map(|set| (self.required(set), span))
    }

    fn passes_for_a_set(&self, value: &Value) -> bool {
        self.holds_a_set(value) || matches!(value, Value::List(listed) if listed.passes_for_a_set())
    }

    fn set(&mut self, written: &ast::Expr, scope: Scope) -> CheckResult<(Scalar, Span)> {
        let value = self.value(written, scope)?;
        self.as_set(value, written.span)
    }

    /// `union(a, b)`, `intersection(a, b)` or `subset(a, b)`.
    pub(super) fn of_two_sets(&mut self, call: Call, scope: Scope) -> CheckResult<Value> {
        let span = call.span;
        let arguments = call.takes(2)?;
        let a = self.set(&arguments[0], scope)?;
        let b = self.set(&arguments[1], scope.wanting(a.0.expr.sort))?;
        self.allow_comparing(&a.0, &b.0, span, scope)?;
        Ok(Value::Scalar(match call.name.text.as_str() {
            "union" => self.flattened(Aggregator::Set, vec![a, b], span)?,
            "intersection" => self.filtered(a, b, |is_in| is_in, span)?,
            _ => {
                let beyond = self.filtered(a, b, |is_in| not(is_in, span), span)?;
                compare(Comparison::Equal, length(beyond.expr), integer(0, span), span).into()
            }
        }))
    }

    /// Whether `first - ...` is a difference of sets.
    pub(super) fn is_difference(&self, first: &Value, rest: &[(Operator, ast::Expr)]) -> bool {
        self.passes_for_a_set(first) && rest.iter().all(|(operator, _)| *operator == Operator::Subtract)
    }

    pub(super) fn difference(
        &mut self,
        (first, span): (Value, Span),
        rest: &[(Operator, ast::Expr)],
        scope: Scope,
    ) -> CheckResult<Value> {
        let mut left = self.as_set(first, span)?;
        for (_, operand) in rest {
            let right = self.set(operand, scope.wanting(left.0.expr.sort))?;
            let span = span.to(operand.span);
            self.allow_comparing(&left.0, &right.0, span, scope)?;
            left = (self.filtered(left, right, |is_in| not(is_in, span), span)?, span);
            self.measure(&left.0.expr, span)?;
        }
        Ok(Value::Scalar(left.0))
    }

    /// The members of one set for which `keep` holds of whether they are in the other.
    fn filtered(
        &mut self,
        a: (Scalar, Span),
        b: (Scalar, Span),
        keep: impl Fn(Expr) -> Expr,
        span: Span,
    ) -> CheckResult<Scalar> {
        let [mut a, mut b] = self.unify_pair(a, b)?;
        let mut lets = Lets::new();
        self.pin_expr("set", &mut a.expr, &mut lets);
        self.pin_expr("set", &mut b.expr, &mut lets);
        let (each, item) = self.each_member(a);
        let (others, other) = self.each_member(b);
        let is_same = compare(Comparison::Equal, other.expr, item.expr.clone(), span);
        let is_in = aggregated(Aggregator::Any, vec![others], is_same, span);
        let kept = self.comprehension(Aggregator::Set, vec![each, Clause::If(keep(is_in))], item, span)?;
        Ok(Scalar { expr: under(lets, kept.expr), ..kept })
    }

    pub(super) fn unify_pair(&mut self, a: (Scalar, Span), b: (Scalar, Span)) -> CheckResult<[Scalar; 2]> {
        Ok(self.unify(vec![a, b])?.0.try_into().expect("as many come out as go in"))
    }

    /// The statements of a `choose` or a `uniform`, and the value that it picks. A trace records one number
    /// for each pick, so among collections it is a position that is picked.
    pub(super) fn pick(
        &mut self,
        name: &str,
        statement: fn(LocalId, Generator) -> StmtKind,
        Generator { clauses, item }: Generator,
        span: Span,
    ) -> CheckResult<(Vec<Stmt>, LocalId)> {
        let sort = item.sort;
        let picked = self.new_local(name, sort, Varies::Yes);
        if sort == Sort::Ratio {
            return Err(error(item.span, "what is drawn or chosen cannot be a fraction")
                .help("pick a whole number, and divide that"));
        } else if self.shape(sort).is_none() {
            return Ok((vec![Stmt { kind: statement(picked, Generator { clauses, item }), span }], picked));
        }
        let mut items = self.comprehension(Aggregator::List, clauses, item.into(), span)?.expr;
        let mut lets = Lets::new();
        self.name_expr("items", &mut items, &mut lets);
        let (each, item) = self.each_position("position", integer(0, span), length(items.clone()), span);
        let position = self.new_local(&format!("the position of {name}"), Sort::Int, Varies::Yes);
        let mut kinds: Vec<_> = lets.into_iter().map(|(local, value)| StmtKind::Let(local, value)).collect();
        kinds.push(statement(position, Generator { clauses: vec![each], item }));
        kinds.push(StmtKind::Let(picked, member_at(items, self.local(position, span), sort, span)));
        Ok((kinds.into_iter().map(|kind| Stmt { kind, span }).collect(), picked))
    }
}

fn listed(values: Vec<Scalar>, sort: Sort) -> TypedList {
    let reach = values.iter().map(|value| value.reach).reduce(Reach::join).unwrap_or(Reach::Nobody);
    TypedList::reaching(List::Items(values.into_iter().map(|value| value.expr).collect()), sort, reach)
}
