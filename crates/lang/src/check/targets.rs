//! Which step predicates can be the target of `converges to`, `leads to` and `recurs`: those that
//! [`step_targets`](crate::lower::step_targets) can lower.

use super::Checker;
use super::problem::{CheckResult, Problem, error};
use crate::lower::step_targets::Change;
use crate::model::{Aggregator, Clause, Expr, ExprKind, Home, Type};

impl Checker<'_> {
    pub(super) fn allow_target(&self, target: &Expr) -> CheckResult<()> {
        if !target.is_about_a_step() {
            return Ok(());
        } else if let Some(change) = Change::of(target) {
            return self.allow_change(&change, target);
        }
        let is_fixed = |expr: &Expr| !self.depends_on_configuration(expr) && !expr.is_about_a_step();
        match &target.kind {
            ExprKind::Moved(node, _) if is_fixed(node) => Ok(()),
            ExprKind::Or(left, right) => self.allow_target(left).and_then(|()| self.allow_target(right)),
            ExprKind::And(fixed, other) | ExprKind::And(other, fixed) if is_fixed(fixed) => self.allow_target(other),
            ExprKind::Let(_, value, body) if !value.is_about_a_step() => self.allow_target(body),
            ExprKind::Aggregate(Aggregator::Any, generator)
                if generator.clauses.iter().flat_map(Clause::children).all(is_fixed) =>
            {
                self.allow_target(&generator.item)
            }
            _ => Err(no_target(target)),
        }
    }

    fn allow_change(&self, change: &Change, target: &Expr) -> CheckResult<()> {
        let id = change.place.variable;
        let variable = &self.protocol.variables[id.0];
        let is_plain =
            matches!(variable.home, Home::Node { shared: false }) && !matches!(variable.ty, Type::Packed(..));
        if !is_plain || self.depends_on_configuration(&change.place.at) {
            return Err(no_target(target));
        }
        let layers: Vec<_> = self.protocol.rules.iter().filter(|rule| rule.writes(id)).map(|rule| rule.layer).collect();
        if layers.first() != layers.last() {
            let message = format!("two layers write `{}`, so its change cannot be a target", variable.name);
            return Err(error(target.span, message).help("name the rules, as in `moved(p, RULE)`"));
        }
        Ok(())
    }
}

fn no_target(target: &Expr) -> Problem {
    error(target.span, "this step predicate cannot be a target").help(
        "a target may be `moved(p)`, `moved(p, RULE)` or `next(p.x) != p.x`, joined by `or` and `any`; \
         keep any other event in a `ghost var`",
    )
}
