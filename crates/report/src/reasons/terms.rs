//! The values in one comparison: those of its variables, definitions and calls.

use stabcheck_lang::Span;
use stabcheck_lang::model::{Aggregator, Expr, ExprKind, LocalId, Operation, Place, Sort, Type};
use stabcheck_semantics::number::Datum;
use stabcheck_semantics::scope::Locals;

use super::explain::Explainer;
use super::lines::{covers, quote};
use crate::words::abridged;

const TERMS: usize = 10;
/// Of the items that a `count` counted, this many are named.
const COUNTED: usize = 8;

struct Term {
    text: String,
    /// Under `next`, its value before the step.
    before: Option<String>,
    value: String,
}

impl Explainer<'_> {
    /// `x = 1`, or under `next`, `x: 1 → 2`.
    pub(super) fn values(&mut self, comparison: &Expr) -> Vec<String> {
        let mut terms = Vec::new();
        self.inside(comparison, &mut terms);
        let tell = |Term { text, before, value }| match before {
            Some(before) if before != value || !self.is_after => format!("{text}: {before} → {value}"),
            _ => format!("{text} = {value}"),
        };
        terms.into_iter().take(TERMS).map(tell).collect()
    }

    fn terms(&mut self, expr: &Expr, terms: &mut Vec<Term>) {
        let Some(written) = self.written(expr) else { return self.inside(expr, terms) };
        if !covers(written, expr.span) {
            return self.term(expr, terms);
        }
        match &expr.kind {
            ExprKind::Literal(_) | ExprKind::Infinite => {}
            ExprKind::Arithmetic(_, left, right) => {
                // A single operation needs no value of its own, since a reader can work it out.
                if [left, right].iter().any(|operand| matches!(operand.kind, ExprKind::Arithmetic(..))) {
                    self.term(expr, terms);
                }
                self.inside(expr, terms);
            }
            ExprKind::Not(_) | ExprKind::And(..) | ExprKind::Or(..) | ExprKind::Compare(..) => self.inside(expr, terms),
            ExprKind::If(..) | ExprKind::Let(..) | ExprKind::Next(_) | ExprKind::Construct(..) => {
                self.inside(expr, terms)
            }
            ExprKind::Read(_) => {
                self.term(expr, terms);
                self.inside(expr, terms);
            }
            _ => self.term(expr, terms),
        }
    }

    fn inside(&mut self, expr: &Expr, terms: &mut Vec<Term>) {
        match &expr.kind {
            ExprKind::Next(inner) => drop(self.after(|explainer| explainer.terms(inner, terms))),
            ExprKind::Let(local, value, body) => {
                self.terms(value, terms);
                let locals = Vec::from_iter(self.scope.value(value).map(|value| (*local, value)));
                self.with(locals, |explainer| explainer.terms(body, terms));
            }
            ExprKind::If(condition, then, otherwise) => {
                self.terms(condition, terms);
                if let Ok(holds) = self.scope.holds(condition) {
                    self.terms(if holds { then } else { otherwise }, terms);
                }
            }
            // Which node a pointer or an argument names is worth knowing. A port, or `pred`, is plain to see.
            ExprKind::Read(place) if place.at.sort == Sort::Edge || matches!(place.at.kind, ExprKind::OfNode(..)) => {}
            _ => expr.children().into_iter().for_each(|child| self.terms(child, terms)),
        }
    }

    fn term(&mut self, expr: &Expr, terms: &mut Vec<Term>) {
        let (Some(written), Some(value)) = (self.written(expr), self.text_of(expr)) else { return };
        let text = quote(written, &self.names.0.protocol.sources);
        if text == value || text == "self" || self.is_told_already(expr, &text) {
            return;
        }
        let view = std::mem::replace(&mut self.scope.view, self.scope.before);
        let before = self.is_after.then(|| self.text_of(expr)).flatten();
        self.scope.view = view;
        expr.walk(&mut |part| {
            if let ExprKind::Quantity(_) = part.kind {
                self.quantities.push((part.span, self.scope.locals.clone()));
            }
        });
        match terms.iter_mut().find(|known| known.text == text) {
            Some(known) if before.is_some() => *known = Term { text, before, value },
            Some(_) => {}
            None => terms.push(Term { text, before, value }),
        }
    }

    /// A quantifier's own name is in its "for p = 1".
    fn is_told_already(&self, expr: &Expr, text: &str) -> bool {
        matches!(expr.kind, ExprKind::Local(local) if self.quantified.contains(&local) && self.local_name(local) == text)
    }

    fn text_of(&mut self, expr: &Expr) -> Option<String> {
        let value = self.scope.value(expr).ok()?;
        match (&expr.kind, &value) {
            // Only the variable knows that a number is an identifier, and so may be a fake one.
            (ExprKind::Read(place), Datum::Int(value)) => {
                let slot = self.scope.slot(place, expr.span).ok()?;
                Some(self.names.contents(&self.names.0.slots[slot], *value))
            }
            (ExprKind::Compound(Operation::Unpack(_), operands), _)
                if matches!(operands[0].kind, ExprKind::Read(_)) =>
            {
                self.text_of(&operands[0])
            }
            (ExprKind::Aggregate(Aggregator::Count, generator), Datum::Int(count @ 1..)) => {
                let turns = self.turns(&generator.clauses, expr.span, &generator.item, true)?;
                let counted = match turns.first()?.as_slice() {
                    [(local, _)] => {
                        let each = turns.iter().map(|locals| self.held(&locals[0]));
                        format!("{} = {}", self.local_name(*local), abridged(each, COUNTED, ", "))
                    }
                    _ => abridged(turns.iter().map(|locals| self.binding(locals)), COUNTED, "; "),
                };
                Some(format!("{count} ({counted})"))
            }
            _ => Some(self.names.datum(expr.sort, &value)),
        }
    }

    /// The user's text for an expression. Two stored collections are compared by their codes, which have none.
    fn written(&self, expr: &Expr) -> Option<Span> {
        let is_code = |place: &Place| matches!(self.names.0.protocol.variables[place.variable.0].ty, Type::Packed(..));
        expr.written.or(matches!(&expr.kind, ExprKind::Read(place) if is_code(place)).then_some(expr.span))
    }

    /// `p = 1, q = 2`.
    pub(super) fn binding(&self, locals: &Locals) -> String {
        let each = locals.iter().map(|bound| format!("{} = {}", self.local_name(bound.0), self.held(bound)));
        each.collect::<Vec<_>>().join(", ")
    }

    pub(super) fn held(&self, (local, value): &(LocalId, Datum)) -> String {
        self.names.datum(self.local_sort(*local), value)
    }

    pub(super) fn local_sort(&self, local: LocalId) -> Sort {
        self.names.0.protocol.locals[local.0].sort
    }

    fn local_name(&self, local: LocalId) -> &str {
        &self.names.0.protocol.locals[local.0].name
    }
}
