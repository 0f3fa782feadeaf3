//! Collections in variables, messages and fields: their types, and assignments to their members.

use super::Checker;
use super::problem::{CheckResult, error};
use super::program::PartId;
use super::scope::Scope;
use super::shapes::{gather, length, member, member_at};
use crate::Span;
use crate::build::{Lets, aggregated, compare, conditional, integer, make, under};
use crate::model::{
    Aggregator, Collection, Comparison, Expr, ExprKind, Operation, Packing, PackingId, SELF, Shape, Sort, Type,
};
use crate::syntax::ast;

impl Checker<'_> {
    pub(super) fn collection_type(
        &mut self,
        written: &ast::Collection,
        members: &[ast::Type],
        span: Span,
        scope: Scope,
    ) -> CheckResult<Type> {
        let mut members = members.iter().map(|member| self.ty(member, scope)).collect::<CheckResult<Vec<_>>>()?;
        let sort = members[0].sort();
        let (collection, shape) = match written {
            ast::Collection::Tuple => (Collection::Tuple, Shape::Tuple(members.iter().map(Type::sort).collect())),
            ast::Collection::Optional => match members[0] {
                Type::Neighbor { or_self, .. } => return Ok(Type::Neighbor { or_none: true, or_self }),
                _ if self.required_sort(sort) != sort => return Ok(members.remove(0)),
                _ => (Collection::Optional, Shape::Optional(sort)),
            },
            ast::Collection::Set(most) => {
                (Collection::Set(most.as_ref().map(|most| self.whole(most, scope)).transpose()?), Shape::Set(sort))
            }
            ast::Collection::List(most) => (Collection::List(self.whole(most, scope)?), Shape::List(sort)),
            ast::Collection::Array(indices) => {
                let (low, high) = self.indices(indices, scope)?;
                let shape = self.array_shape(sort, &low, scope.part)?;
                (Collection::Array(low, high), shape)
            }
        };
        let per_node = members.iter().any(|member| self.differs_by_node(member))
            || collection.expressions().into_iter().any(uses_self);
        let shape = self.shape_id(shape);
        self.limit_nesting(Sort::Compound(shape), span)?;
        self.protocol.packings.push(Packing { collection, members, per_node, span });
        Ok(Type::Packed(PackingId(self.protocol.packings.len() - 1), shape))
    }

    pub(super) fn differs_by_node(&self, ty: &Type) -> bool {
        match ty {
            Type::Range(low, high) => uses_self(low) || uses_self(high),
            Type::Neighbor { .. } => true,
            Type::Packed(id, _) => self.protocol.packings[id.0].per_node,
            Type::Bool | Type::Enum(_) => false,
        }
    }

    fn indices(&mut self, written: &ast::Expr, scope: Scope) -> CheckResult<(Expr, Expr)> {
        let refusal = || {
            error(written.span, "an array's indices are a range of numbers")
                .help("write `array[0..k] of T`; for a value at each port, write `var x[outs]: T`")
        };
        let is_type = match written.word() {
            Some(word) => word == "ident" || self.entry(scope.part, word).is_some(),
            None => matches!(*written.kind, ast::ExprKind::Range(..) | ast::ExprKind::Member(..)),
        };
        match is_type.then(|| self.written_type(written, scope)).transpose()? {
            Some((Type::Range(low, high), None)) => Ok((low, high)),
            _ => Err(refusal()),
        }
    }

    fn array_shape(&mut self, sort: Sort, low: &Expr, part: PartId) -> CheckResult<Shape> {
        let (part, text) = match low.kind {
            ExprKind::Literal(0) => return Ok(Shape::List(sort)),
            ExprKind::Literal(value) => (super::program::MAIN, value.to_string()),
            _ if uses_self(low) => {
                return Err(error(low.span, "an array's first index must be the same at every node"));
            }
            _ => (part, self.text(low.written.unwrap_or(low.span)).to_owned()),
        };
        let known = self.first_indices.iter().position(|old| old.0 == part && old.1 == text);
        let first = known.unwrap_or_else(|| {
            self.first_indices.push((part, text, low.clone()));
            self.first_indices.len() - 1
        });
        Ok(Shape::Array(sort, first))
    }

    /// Refuses a type that would carry a pointer along an edge.
    pub(super) fn allow_on_edges(&self, ty: &Type, span: Span) -> CheckResult<()> {
        if self.holds_sort(ty.sort(), &|sort| sort == Sort::Node) {
            return Err(error(span, "a pointer means nothing at the other end of an edge")
                .help("keep it in a `var`, or pass an identifier"));
        }
        Ok(())
    }

    /// The position from 0 of an index in a list or an array.
    pub(super) fn position(&mut self, of: &Expr, index: Expr) -> CheckResult<Expr> {
        let Some(&Shape::Array(_, first)) = self.shape(of.sort) else { return Ok(index) };
        let span = index.span;
        let operands = vec![index, self.first_indices[first].2.clone(), length(self.copy(of)?)];
        Ok(make(ExprKind::Compound(Operation::Position, operands), Sort::Int, span))
    }

    /// A collection in which the member at a path of positions is `value`.
    pub(super) fn replaced(&mut self, mut of: Expr, path: &[Expr], value: Expr) -> Expr {
        let Some((position, rest)) = path.split_first() else { return value };
        let Expr { sort, span, .. } = of;
        let mut lets = Lets::new();
        self.pin_expr("collection", &mut of, &mut lets);
        let shape = self.shape(sort).expect("only a collection has members").clone();
        let changed = if let (Shape::Tuple(_) | Shape::Optional(_), &ExprKind::Literal(at)) = (&shape, &position.kind) {
            let sorts = shape.sorts().iter().enumerate();
            let mut members: Vec<_> = sorts.map(|(k, &sort)| member(of.clone(), k, sort)).collect();
            let mut old = members[at as usize].clone();
            self.name_expr("old", &mut old, &mut lets);
            members[at as usize] = self.replaced(old, rest, value);
            gather(members, sort, span)
        } else {
            let item = shape.sorts()[0];
            let mut position = position.clone();
            self.pin_expr("position", &mut position, &mut lets);
            // Reading the old member is what fails outside the collection.
            let mut old = member_at(of.clone(), position.clone(), item, span);
            self.name_expr("old", &mut old, &mut lets);
            let mut new = self.replaced(old, rest, value);
            self.pin_expr("new", &mut new, &mut lets);
            let (clause, each) = self.each_position("each", integer(0, span), length(of.clone()), span);
            let is_it = compare(Comparison::Equal, each.clone(), position, span);
            let item = conditional(is_it, new, member_at(of, each, item, span), span);
            Expr { sort, ..aggregated(Aggregator::List, vec![clause], item, span) }
        };
        under(lets, changed)
    }
}

fn uses_self(expr: &Expr) -> bool {
    expr.contains(&mut |part| part.is_local(SELF))
}
