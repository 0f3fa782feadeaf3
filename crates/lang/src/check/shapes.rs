//! The sorts of collections, and the conversions between values of like sorts.

use super::Checker;
use super::problem::{CheckResult, error};
use super::value::{Reach, Scalar, TypedList, Value};
use crate::build::{Lets, aggregated, common_sort, integer, is_number, make, under};
use crate::model::{Aggregator, Clause, Expr, ExprKind, List, NONE, Operation, Shape, ShapeId, Sort};
use crate::{Span, limits};

impl Checker<'_> {
    pub(super) fn shape(&self, sort: Sort) -> Option<&Shape> {
        if let Sort::Compound(id) = sort { Some(&self.protocol.shapes[id.0]) } else { None }
    }

    pub(super) fn shape_id(&mut self, shape: Shape) -> ShapeId {
        self.work = self.work.saturating_add(self.protocol.shapes.len());
        shape.among(&mut self.protocol.shapes)
    }

    pub(super) fn compound(&mut self, shape: Shape) -> Sort {
        Sort::Compound(self.shape_id(shape))
    }

    /// Refuses a sort whose values later passes could not afford: a pair of pairs of pairs doubles each time.
    pub(super) fn limit_nesting(&self, sort: Sort, span: Span) -> CheckResult<()> {
        let mut pending = vec![(sort, 0)];
        let mut seen = 0;
        while let Some((sort, depth)) = pending.pop() {
            seen += 1;
            if depth > limits::WIDTH || seen > limits::NAMES {
                let message = format!(
                    "collections nest more than {} levels deep here, or in more than {} parts, which is the limit",
                    limits::WIDTH,
                    limits::NAMES
                );
                return Err(error(span, message));
            }
            pending.extend(self.shape(sort).into_iter().flat_map(Shape::sorts).map(|&inner| (inner, depth + 1)));
        }
        Ok(())
    }

    pub(super) fn is_unknown(&self, sort: Sort) -> bool {
        self.shape(sort) == Some(&Shape::Unknown)
    }

    pub(super) fn is_set(&self, sort: Sort) -> bool {
        matches!(self.shape(sort), Some(Shape::Set(_)))
    }

    /// Whether it is a set, perhaps with `or none`.
    pub(super) fn holds_a_set(&self, value: &Value) -> bool {
        value.sort().is_some_and(|sort| self.is_set(self.required_sort(sort)))
    }

    /// Whether a value of this sort, or one inside it, passes a test.
    pub(super) fn holds_sort(&self, sort: Sort, test: &dyn Fn(Sort) -> bool) -> bool {
        test(sort)
            || self.shape(sort).is_some_and(|shape| shape.sorts().iter().any(|&inner| self.holds_sort(inner, test)))
    }

    /// The reach of a member of this sort, in a collection with this reach.
    pub(super) fn reach_of_member(&self, sort: Sort, reach: Reach) -> Reach {
        if self.has_reach(sort) { reach } else { Reach::Unknown }
    }

    fn has_reach(&self, sort: Sort) -> bool {
        self.holds_sort(sort, &|inner| matches!(inner, Sort::Node | Sort::Edge) || self.is_unknown(inner))
    }

    pub(super) fn has_order(&self, sort: Sort) -> bool {
        match self.shape(sort) {
            None => is_number(sort),
            Some(Shape::Set(_) | Shape::Optional(_)) => false,
            Some(shape) => shape.sorts().iter().all(|&inner| self.has_order(inner)),
        }
    }

    /// The sort without its `or none`.
    pub(super) fn required_sort(&self, sort: Sort) -> Sort {
        match self.shape(sort) {
            Some(&Shape::Optional(inner)) if !self.is_unknown(inner) => inner,
            _ => sort,
        }
    }

    /// The value without its `or none`, and so a failure where it is `none`.
    pub(super) fn required(&self, Scalar { expr, reach }: Scalar) -> Scalar {
        let sort = self.required_sort(expr.sort);
        Scalar { expr: if sort == expr.sort { expr } else { member(expr, 0, sort) }, reach }
    }

    /// The members of a tuple that is held as one value.
    pub(super) fn opened(&self, value: Value) -> Value {
        let Value::Scalar(scalar) = &value else { return value };
        let Some(Shape::Tuple(sorts)) = self.shape(self.required_sort(scalar.expr.sort)) else { return value };
        let Scalar { expr, reach } = self.required(scalar.clone());
        let open = |(position, &sort): (usize, &Sort)| Scalar {
            expr: member(expr.clone(), position, sort),
            reach: self.reach_of_member(sort, reach),
        };
        Value::Tuple(sorts.iter().enumerate().map(open).collect())
    }

    /// A tuple or a list as one value.
    pub(super) fn closed(&mut self, value: Value, span: Span) -> CheckResult<Scalar> {
        let closed = match value {
            Value::Scalar(scalar) => return Ok(scalar),
            Value::Tuple(members) => {
                let members = members.into_iter().map(|each| self.as_member(each)).collect::<CheckResult<Vec<_>>>()?;
                let reaches = members.iter().filter(|each| self.has_reach(each.expr.sort)).map(|each| each.reach);
                let reach = reaches.reduce(Reach::join).unwrap_or(Reach::Unknown);
                let sort = self.compound(Shape::Tuple(members.iter().map(|each| each.expr.sort).collect()));
                Scalar { expr: gather(members.into_iter().map(|each| each.expr).collect(), sort, span), reach }
            }
            Value::List(listed) => self.collected(Aggregator::List, listed, span)?,
            other => return Err(self.mismatch(span, "a single value", &other)),
        };
        self.limit_nesting(closed.expr.sort, span).map(|()| closed)
    }

    /// The same where a set is wanted, so that `neighbors` or a range becomes the set of its items.
    pub(super) fn closed_as_set(&mut self, value: Value, span: Span) -> CheckResult<Scalar> {
        match value {
            Value::List(listed) if listed.passes_for_a_set() => self.collected(Aggregator::Set, listed, span),
            other => self.closed(other, span),
        }
    }

    /// The items of a list, as a list or a set that is one value.
    pub(super) fn collected(&mut self, aggregator: Aggregator, listed: TypedList, span: Span) -> CheckResult<Scalar> {
        let (each, item) = self.each("item", listed, span);
        self.comprehension(aggregator, vec![each], item, span)
    }

    pub(super) fn comprehension(
        &mut self,
        aggregator: Aggregator,
        clauses: Vec<Clause>,
        item: Scalar,
        span: Span,
    ) -> CheckResult<Scalar> {
        let Scalar { expr: item, reach } = self.as_member(item)?;
        let sort =
            self.compound(if aggregator == Aggregator::Set { Shape::Set(item.sort) } else { Shape::List(item.sort) });
        self.limit_nesting(sort, span)?;
        Ok(Scalar { expr: Expr { sort, ..aggregated(aggregator, clauses, item, span) }, reach })
    }

    fn as_member(&mut self, scalar: Scalar) -> CheckResult<Scalar> {
        if scalar.expr.sort == Sort::Ratio {
            return Err(error(scalar.expr.span, "a collection cannot hold a fraction")
                .help("`/` gives an exact fraction; `div` rounds down"));
        }
        Ok(self.untyped_none(scalar))
    }

    /// `none` is a pointer until it meets another type. This gives it the sort that joins any other.
    fn untyped_none(&mut self, scalar: Scalar) -> Scalar {
        if !scalar.is_none() {
            return scalar;
        }
        let unknown = self.compound(Shape::Unknown);
        let sort = self.compound(Shape::Optional(unknown));
        Scalar { expr: gather(Vec::new(), sort, scalar.expr.span), ..scalar }
    }

    /// The sort that covers both.
    fn join(&mut self, a: Sort, b: Sort) -> Option<Sort> {
        use Shape::{Array, List, Optional, Set, Tuple, Unknown};
        if let Some(common) = common_sort(a, b) {
            return Some(common);
        }
        let shape = match (self.shape(a).cloned(), self.shape(b).cloned()) {
            (Some(Unknown), _) => return Some(b),
            (_, Some(Unknown)) => return Some(a),
            (Some(Optional(x)), Some(Optional(y))) => Optional(self.join(x, y)?),
            (Some(Optional(x)), _) => match self.join(x, b)? {
                Sort::Node => return Some(Sort::Node),
                Sort::Ratio => return None,
                inner => Optional(inner),
            },
            (_, Some(Optional(_))) => return self.join(b, a),
            (Some(Set(x)), Some(Set(y))) => Set(self.join(x, y)?),
            (Some(List(x)), Some(List(y))) => List(self.join(x, y)?),
            (Some(Array(x, first)), Some(List(y))) | (Some(List(y)), Some(Array(x, first))) => {
                Array(self.join(x, y)?, first)
            }
            (Some(Array(x, first)), Some(Array(y, other))) if first == other => Array(self.join(x, y)?, first),
            (Some(Tuple(xs)), Some(Tuple(ys))) if xs.len() == ys.len() => {
                Tuple(xs.into_iter().zip(ys).map(|(x, y)| self.join(x, y)).collect::<Option<_>>()?)
            }
            _ => return None,
        };
        Some(self.compound(shape))
    }

    /// Gives values, each with its place, one sort. Whole numbers stay as they are among fractions.
    pub(super) fn unify(&mut self, values: Vec<(Scalar, Span)>) -> CheckResult<(Vec<Scalar>, Sort)> {
        let all_nodes = values.iter().all(|(value, _)| value.expr.sort == Sort::Node);
        let mut common = None;
        for (value, span) in &values {
            let own = if all_nodes { Sort::Node } else { self.untyped_none(value.clone()).expr.sort };
            let sort = common.unwrap_or(own);
            let of_required = common_sort(self.required_sort(sort), self.required_sort(own));
            common = Some(match self.join(sort, own).or(of_required) {
                Some(joined) => joined,
                None => return Err(self.unwanted(&Value::Scalar(value.clone()), sort, *span)),
            });
        }
        let sort = common.expect("there are values");
        let values = values.into_iter().map(|(value, span)| self.demand(Value::Scalar(value), sort, span));
        Ok((values.collect::<CheckResult<_>>()?, sort))
    }

    /// The value as one of this sort, if it can be.
    pub(super) fn converted(&mut self, value: Value, sort: Sort, span: Span) -> Option<Scalar> {
        let scalar = match value {
            Value::Scalar(scalar) => self.untyped_none(scalar),
            _ if self.shape(sort).is_none() => return None,
            other if self.is_set(self.required_sort(sort)) => self.closed_as_set(other, span).ok()?,
            other => self.closed(other, span).ok()?,
        };
        Some(Scalar { expr: self.convert(scalar.expr, sort)?, ..scalar })
    }

    fn convert(&mut self, mut expr: Expr, to: Sort) -> Option<Expr> {
        use Shape::{Array, List, Optional, Set, Tuple};
        let span = expr.span;
        if common_sort(expr.sort, to) == Some(to) {
            return Some(expr);
        } else if self.passes_for(expr.sort, to) {
            return Some(Expr { sort: to, ..expr });
        }
        match (self.shape(expr.sort).cloned(), self.shape(to).cloned()) {
            (Some(Optional(x)), Some(Optional(y))) | (Some(List(x) | Array(x, _)), Some(List(y) | Array(y, _))) => {
                self.convert_each(Aggregator::List, expr, (x, y), to)
            }
            (Some(Set(x)), Some(Set(y))) => self.convert_each(Aggregator::Set, expr, (x, y), to),
            (Some(Optional(x)), _) if self.is_unknown(x) => {
                (to == Sort::Node).then(|| make(ExprKind::Literal(NONE), to, span))
            }
            (Some(Optional(x)), _) => self.convert(member(expr, 0, x), to),
            (_, Some(Optional(y))) => Some(gather(vec![self.convert(expr, y)?], to, span)),
            (Some(Tuple(xs)), Some(Tuple(ys))) if xs.len() == ys.len() => {
                let mut lets = Lets::new();
                self.pin_expr("tuple", &mut expr, &mut lets);
                let members = xs.into_iter().zip(ys).enumerate();
                let members = members.map(|(position, (x, y))| self.convert(member(expr.clone(), position, x), y));
                Some(under(lets, gather(members.collect::<Option<_>>()?, to, span)))
            }
            _ => None,
        }
    }

    fn convert_each(&mut self, aggregator: Aggregator, of: Expr, (from, to): (Sort, Sort), sort: Sort) -> Option<Expr> {
        let span = of.span;
        let (each, member) = self.each("item", TypedList::new(List::Members(Box::new(of)), from), span);
        let item = self.convert(member.expr, to)?;
        Some(Expr { sort, ..aggregated(aggregator, vec![each], item, span) })
    }

    /// Whether each value of one sort is, just as it stands, a value of the other.
    fn passes_for(&self, from: Sort, to: Sort) -> bool {
        use Shape::{Array, List, Optional, Set, Tuple, Unknown};
        match (self.shape(from), self.shape(to)) {
            _ if from == to => true,
            (Some(Unknown), _) => true,
            (Some(Optional(x)), Some(Optional(y)))
            | (Some(Set(x)), Some(Set(y)))
            | (Some(List(x) | Array(x, _)), Some(List(y) | Array(y, _))) => self.passes_for(*x, *y),
            (Some(Tuple(xs)), Some(Tuple(ys))) => {
                xs.len() == ys.len() && xs.iter().zip(ys).all(|(x, y)| self.passes_for(*x, *y))
            }
            _ => false,
        }
    }

    pub(super) fn shape_name(&self, shape: &Shape) -> String {
        let of = |what: &str, sort: Sort| match self.is_unknown(sort) {
            true => format!("an empty {}", what.rsplit(' ').next().unwrap_or(what)),
            false => format!("{what} in which each item is {}", self.sort_name(sort)),
        };
        match *shape {
            Shape::Tuple(ref sorts) => {
                format!("a tuple ({})", Vec::from_iter(sorts.iter().map(|&sort| self.sort_name(sort))).join(", "))
            }
            Shape::List(sort) => of("a list", sort),
            Shape::Array(sort, _) => of("an array", sort),
            Shape::Set(sort) => of("a set", sort),
            Shape::Optional(sort) if self.is_unknown(sort) => "`none`".to_owned(),
            Shape::Optional(sort) => format!("{} or `none`", self.sort_name(sort)),
            Shape::Unknown => "an item of nothing".to_owned(),
        }
    }
}

pub fn gather(members: Vec<Expr>, sort: Sort, span: Span) -> Expr {
    make(ExprKind::Compound(Operation::Gather, members), sort, span)
}

pub fn member(of: Expr, position: usize, sort: Sort) -> Expr {
    let span = of.span;
    member_at(of, integer(position as i64, span), sort, span)
}

pub fn member_at(of: Expr, position: Expr, sort: Sort, span: Span) -> Expr {
    make(ExprKind::Index(List::Members(Box::new(of)), Box::new(position)), sort, span)
}

pub fn length(of: Expr) -> Expr {
    let span = of.span;
    make(ExprKind::Len(List::Members(Box::new(of))), Sort::Int, span)
}
