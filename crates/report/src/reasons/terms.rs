//! The values in one comparison: those of its variables, definitions and calls.

use stabcheck_lang::Span;
use stabcheck_lang::model::{Aggregator, Expr, ExprKind, LocalId, Operation, Place, Sort, Type};
use stabcheck_semantics::number::Datum;
use stabcheck_semantics::scope::Locals;

use super::explain::{Explainer, is_routed_read};
use super::layers::layer_of;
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
    /// Whether its value is a node, through which the comparison may read.
    is_pointer: bool,
}

impl Explainer<'_> {
    /// `x = 1`, or under `next`, `x: 1 → 2`.
    pub(super) fn values(&mut self, comparison: &Expr) -> Vec<String> {
        let mut terms = Vec::new();
        if is_routed_read(comparison) {
            // That a copy is stale is news, though its value has just been said.
            self.terms(comparison, &mut terms);
        } else {
            self.inside(comparison, &mut terms);
        }
        let mut later = terms.split_off(terms.len().min(TERMS));
        later.retain(|term| term.is_pointer);
        let tell = |Term { text, before, value, .. }| match before {
            Some(before) if before != value || !self.is_after => format!("{text}: {before} → {value}"),
            _ => format!("{text} = {value}"),
        };
        terms.into_iter().chain(later).map(tell).collect()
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
            ExprKind::If(..) | ExprKind::Let(..) | ExprKind::Next(_) | ExprKind::Construct(..)
                if !is_routed_read(expr) =>
            {
                self.inside(expr, terms)
            }
            ExprKind::Read(_) | ExprKind::If(..) => {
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
            // The condition asks where the place is.
            ExprKind::If(condition, ..) if is_routed_read(expr) => {
                for place in condition.children() {
                    self.pointer(place, terms);
                }
            }
            ExprKind::If(condition, then, otherwise) => {
                self.terms(condition, terms);
                if let Ok(holds) = self.scope.holds(condition) {
                    self.terms(if holds { then } else { otherwise }, terms);
                }
            }
            ExprKind::Read(place) => self.pointer(&place.at, terms),
            _ => expr.children().into_iter().for_each(|child| self.terms(child, terms)),
        }
    }

    /// Which node a pointer or an argument names is worth knowing. A port, or `pred`, is plain to see.
    fn pointer(&mut self, place: &Expr, terms: &mut Vec<Term>) {
        let is_of_a_port = place.written.is_none() && matches!(place.kind, ExprKind::Target(_));
        if place.sort != Sort::Edge && !is_of_a_port && !matches!(place.kind, ExprKind::OfNode(..)) {
            self.terms(place, terms);
        }
    }

    fn term(&mut self, expr: &Expr, terms: &mut Vec<Term>) {
        let (Some(written), Some(value)) = (self.written(expr), self.text_of(expr)) else { return };
        let text = quote(written, &self.names.instance.protocol.sources);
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
        let text = match layer_of(&self.names.instance.protocol, expr, written) {
            Some(layer) if !text.contains(&format!("{layer}.")) => format!("{text} ({layer})"),
            _ => text,
        };
        let term = Term { text, before, value, is_pointer: expr.sort == Sort::Node };
        match terms.iter_mut().find(|known| known.text == term.text) {
            Some(known) if term.before.is_some() => *known = term,
            Some(_) => {}
            None => terms.push(term),
        }
    }

    /// A quantifier's own name is in its "for p = 1".
    fn is_told_already(&self, expr: &Expr, text: &str) -> bool {
        let ExprKind::Local(local) = expr.kind else { return false };
        self.quantified.contains(&local) && self.local_name(local) == text
    }

    pub fn text_of(&mut self, expr: &Expr) -> Option<String> {
        let value = self.scope.value(expr).ok()?;
        match (&expr.kind, &value) {
            // Only the slot knows that a number is a fake identifier, or a stale copy.
            (ExprKind::Read(place), Datum::Int(_)) => {
                let slot = self.scope.slot(place, expr.span).ok()?;
                Some(self.names.held(slot, self.scope.view))
            }
            (ExprKind::If(condition, then, otherwise), _) if is_routed_read(expr) => {
                let branch = if self.scope.holds(condition).ok()? { then } else { otherwise };
                self.text_of(branch)
            }
            (ExprKind::Compound(Operation::Unpack(_), operands), _)
                if matches!(operands[0].kind, ExprKind::Read(_)) || is_routed_read(&operands[0]) =>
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
        let is_code =
            |place: &Place| matches!(self.names.instance.protocol.variables[place.variable.0].ty, Type::Packed(..));
        let is_read = is_routed_read(expr) || matches!(&expr.kind, ExprKind::Read(place) if is_code(place));
        expr.written.or(is_read.then_some(expr.span))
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
        self.names.instance.protocol.locals[local.0].sort
    }

    fn local_name(&self, local: LocalId) -> &str {
        &self.names.instance.protocol.locals[local.0].name
    }
}
