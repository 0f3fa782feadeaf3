//! Assignments: to a variable, to a member of a collection, or to several at once.

use super::Checker;
use super::problem::{CheckResult, error};
use super::program::PartId;
use super::scope::{Declared, Scope};
use super::value::{Reach, Scalar, Value};
use crate::Span;
use crate::build::{Lets, conditional, integer, read};
use crate::model::{Expr, ExprKind, Home, List, Place, Shape, Sort, Stmt, StmtKind, Type};
use crate::syntax::ast::{self, ExprKind as Ast};

/// Where an assignment writes, and how that node or port is related to the writer.
struct Target {
    place: Place,
    reach: Reach,
    /// The positions that lead to the member that is written, if it is not the whole variable.
    path: Vec<Expr>,
    sort: Sort,
}

impl Checker<'_> {
    pub(super) fn assignment(
        &mut self,
        left: &ast::Expr,
        right: &ast::Expr,
        span: Span,
        scope: Scope,
    ) -> CheckResult<()> {
        let Ast::Tuple(lefts) = &*left.kind else {
            let target = self.target(left, scope)?;
            return self.assign(&target, right, span, scope);
        };
        // Every place and value is found before anything is written.
        let mut lets = Lets::new();
        let mut targets = lefts.iter().map(|left| self.target(left, scope)).collect::<CheckResult<Vec<_>>>()?;
        for expr in targets.iter_mut().flat_map(|target| [&mut *target.place.at].into_iter().chain(&mut target.path)) {
            self.pin_expr("place", expr, &mut lets);
        }
        let value = match &*right.kind {
            Ast::Tuple(rights) if rights.len() == targets.len() => {
                let members =
                    rights.iter().zip(&targets).map(|(right, target)| self.of_sort(right, target.sort, scope));
                Value::Tuple(members.collect::<CheckResult<_>>()?)
            }
            _ => self.value(right, scope)?,
        };
        let value = self.pin("value", value, &mut lets);
        self.emit_lets(lets, span)?;
        for (member, target) in self.members(value, lefts.len(), right.span)?.into_iter().zip(&targets) {
            self.store(target, member, span)?;
        }
        Ok(())
    }

    fn assign(&mut self, target: &Target, right: &ast::Expr, span: Span, scope: Scope) -> CheckResult<()> {
        let Ast::If(condition, then, otherwise) = &*right.kind else {
            let value = self.of_sort(right, target.sort, scope)?;
            return self.store(target, value, span);
        };
        // A branch that tosses a coin needs a statement of its own.
        let condition = self.condition(condition, scope)?;
        let mut branch =
            |value| self.deeper(span, |checker| checker.as_block(|checker| checker.assign(target, value, span, scope)));
        let then = branch(then)?;
        let otherwise = branch(otherwise)?;
        let kind = match (&then[..], &otherwise[..]) {
            ([Stmt { kind: StmtKind::Assign(place, a), .. }], [Stmt { kind: StmtKind::Assign(_, b), .. }]) => {
                let value = conditional(condition, a.clone(), b.clone(), right.span);
                self.measure(&value, right.span)?;
                StmtKind::Assign(place.clone(), value)
            }
            _ => StmtKind::If(condition, then, otherwise),
        };
        self.emit(kind, span)
    }

    /// What an assignment to one of the node's own places would store. The scope must allow no coin.
    pub(super) fn stored_value(&mut self, place: Place, value: &ast::Expr, scope: Scope) -> CheckResult<Expr> {
        let target = self.whole_target(place, Reach::Own);
        let mut block = self.as_block(|checker| checker.assign(&target, value, value.span, scope))?;
        match block.pop().map(|statement| statement.kind) {
            Some(StmtKind::Assign(_, stored)) => Ok(stored),
            _ => unreachable!("without a coin, an assignment is one statement"),
        }
    }

    fn store(&mut self, target: &Target, value: Scalar, span: Span) -> CheckResult<()> {
        let variable = target.place.variable;
        let at = value.expr.span;
        let value = self.demand(Value::Scalar(value), target.sort, at)?;
        if let Type::Neighbor { or_none, or_self } = self.protocol.variables[variable.0].ty {
            self.allow_pointing(target.reach, &value, or_none, or_self)?;
        } else if self.holds_sort(target.sort, &|sort| sort == Sort::Node) {
            // Whether the collection's type has room for `none` or `self` is left to the run.
            self.allow_pointing(target.reach, &value, true, true)?;
        }
        let place = Place { variable, at: Box::new(self.copy(&target.place.at)?) };
        let whole = read(place.clone(), self.variable_sort(variable), span);
        let stored = self.replaced(whole, &target.path, value.expr);
        if self.shape(self.variable_sort(variable)).is_some() {
            self.measure(&stored, span)?;
        }
        self.emit(StmtKind::Assign(place, stored), span)
    }

    fn target(&mut self, written: &ast::Expr, scope: Scope) -> CheckResult<Target> {
        let span = written.span;
        let emitted = self.emitted.len();
        let found = match &*written.kind {
            Ast::Name(name) if self.binding(&name.text, scope).is_none() => {
                self.named_target(scope.part, None, name, scope)?
            }
            kind @ (Ast::Member(of, _) | Ast::Index(of, _)) => match (self.value(of, scope)?, kind) {
                (Value::Scalar(whole), _) if self.shape(whole.expr.sort).is_some() => {
                    // `member_target` checks `of` again, so the coins that it drew here are dropped.
                    self.emitted.truncate(emitted);
                    return self.member_target(of, written, scope);
                }
                (Value::Part(part, at), Ast::Member(_, name)) => self.named_target(part, at, name, scope)?,
                (Value::Scalar(at), Ast::Member(_, name)) => self.named_target(scope.part, Some(at), name, scope)?,
                (Value::PerPort(held), Ast::Index(_, index)) => {
                    self.allow_changing(&held, of.span)?;
                    let Scalar { expr, reach } = self.port_of(&held, index, scope)?;
                    Some(self.whole_target(Place::new(held.variable, expr), reach))
                }
                _ => None,
            },
            _ => None,
        };
        let Some(target) = found else {
            let problem = error(span, format!("{} is not a variable, so it cannot be assigned", self.quote(span)));
            return Err(match self.value(written, scope)? {
                Value::Channel(..) => problem.help("write `send m to` this channel"),
                other @ Value::PerPort(..) => self.mismatch(span, "one variable", &other),
                Value::Scalar(Scalar { expr, .. }) if matches!(expr.kind, ExprKind::Field { .. }) => {
                    problem.help("assign the whole value, with its fields")
                }
                _ => problem.help("only a `var` or a `register` changes; a `let`, a `def` and a constant do not"),
            });
        };
        self.allow_writing(&target.place, target.reach, span)?;
        Ok(target)
    }

    fn whole_target(&self, place: Place, reach: Reach) -> Target {
        Target { sort: self.variable_sort(place.variable), place, reach, path: Vec::new() }
    }

    /// `written` is `of[i]` or `of.0`.
    fn member_target(&mut self, of: &ast::Expr, written: &ast::Expr, scope: Scope) -> CheckResult<Target> {
        let span = written.span;
        let mut target = self.target(of, scope)?;
        if self.required_sort(target.sort) != target.sort {
            target.sort = self.required_sort(target.sort);
            target.path.push(integer(0, span));
        }
        let (position, sort) = match (&*written.kind, self.shape(target.sort).cloned()) {
            (Ast::Index(_, index), Some(Shape::List(sort) | Shape::Array(sort, _) | Shape::Set(sort))) => {
                let whole = self.scalar(of, scope.lazy()).map(|whole| self.required(whole))?;
                (self.position_in(&List::Members(Box::new(whole.expr)), index, scope)?, sort)
            }
            (Ast::Member(_, name), Some(Shape::Tuple(sorts)))
                if let Some(position) = name.text.parse::<usize>().ok().filter(|&position| position < sorts.len()) =>
            {
                (integer(position as i64, span), sorts[position])
            }
            _ => {
                self.value(written, scope)?;
                return Err(error(span, format!("{} is not a variable, so it cannot be assigned", self.quote(span)))
                    .help("assign the whole value, with its fields"));
            }
        };
        target.path.push(position);
        Ok(Target { sort, ..target })
    }

    fn named_target(
        &mut self,
        part: PartId,
        at: Option<Scalar>,
        name: &ast::Name,
        scope: Scope,
    ) -> CheckResult<Option<Target>> {
        let Some(&Declared::Variable(variable)) = self.entry(part, &name.text) else { return Ok(None) };
        let Scalar { expr, reach } = at.map_or_else(|| self.this(&name.text, name.span, scope), Ok)?;
        match (&self.protocol.variables[variable.0].home, expr.sort) {
            (Home::Node { .. }, Sort::Node) => {}
            (Home::Register | Home::InPort | Home::OutPort, Sort::Edge) => {
                self.allow_side(variable, reach, name.span, scope)?
            }
            _ => return Ok(None),
        }
        Ok(Some(self.whole_target(Place { variable, at: Box::new(expr) }, reach)))
    }
}
