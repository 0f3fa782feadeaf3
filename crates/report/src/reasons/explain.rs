//! Follows a condition's connectives and quantifiers down to the comparisons that decide it.

use stabcheck_lang::Span;
use stabcheck_lang::model::{Aggregator, Clause, Expr, ExprKind, Generator, Goal, LocalId, Sort};
use stabcheck_semantics::scope::{Locals, Scope};

use super::lines::{Line, Reason, covers, lines, quote};
use crate::names::Names;
use crate::words::count;

/// Of a quantifier's items, this many are explained.
const ITEMS: usize = 3;
/// Past this many comparisons, one condition's reasons are cut short.
const COMPARISONS: usize = 40;

pub(crate) struct Explainer<'a> {
    pub(super) names: Names<'a>,
    pub scope: Scope<'a>,
    /// The `most`, `expected` and `chance` whose values it has given, each with the locals there.
    pub quantities: Vec<(Span, Locals)>,
    /// Whether it is inside a `next`.
    pub(super) is_after: bool,
    /// The locals whose values a line has given before it comes to a comparison.
    pub(super) quantified: Vec<LocalId>,
    comparisons: usize,
}

impl<'a> Explainer<'a> {
    pub fn new(names: Names<'a>, scope: Scope<'a>) -> Self {
        let quantified = scope.locals.iter().map(|(local, _)| *local).collect();
        Self { names, scope, quantities: Vec::new(), is_after: false, quantified, comparisons: 0 }
    }

    /// Nothing, if the condition has no value here.
    pub fn lines(&mut self, condition: &Expr) -> Vec<Line> {
        lines(&self.reasons(condition), &self.names.0.protocol.sources)
    }

    pub(super) fn reasons(&mut self, condition: &Expr) -> Vec<Reason> {
        self.comparisons = 0;
        self.why(condition).unwrap_or_default()
    }

    /// Why an expression has its value. `None` if that cannot be said in the user's words, so that an expression
    /// around this one must be quoted.
    fn why(&mut self, expr: &Expr) -> Option<Vec<Reason>> {
        if self.comparisons >= COMPARISONS {
            return Some(vec![Reason::under("and so on".to_owned(), Vec::new())]);
        }
        let truth = self.scope.holds(expr).ok()?;
        let parts = self.parts(expr, truth);
        let Some(written) = expr.written else { return parts };
        let parts = parts.unwrap_or_else(|| {
            self.comparisons += 1;
            // The body of a `def` is elsewhere than its name.
            let text = if covers(written, expr.span) || expr.span == Span::default() { written } else { expr.span };
            vec![Reason { values: self.values(expr), ..Reason::claim(text, truth, Vec::new()) }]
        });
        let is_a_name = !parts.iter().all(|part| part.is_within(written)) || matches!(expr.kind, ExprKind::Stable(_));
        Some(if is_a_name { vec![Reason::claim(written, truth, parts)] } else { parts })
    }

    fn parts(&mut self, expr: &Expr, truth: bool) -> Option<Vec<Reason>> {
        match &expr.kind {
            ExprKind::Literal(_) => expr.written.map(|_| Vec::new()),
            ExprKind::Not(inner) => self.negation(expr, inner, truth),
            ExprKind::And(left, right) if !truth => self.first_with(truth, left, right),
            ExprKind::Or(left, right) if truth => self.first_with(truth, left, right),
            ExprKind::And(left, right) | ExprKind::Or(left, right) => {
                Some([self.why(left)?, self.why(right)?].concat())
            }
            ExprKind::If(condition, then, otherwise) => {
                let branch = if self.scope.holds(condition).ok()? { then } else { otherwise };
                self.why(if matches!(branch.kind, ExprKind::Literal(_)) { condition } else { branch })
            }
            ExprKind::Let(local, value, body) => {
                let locals = vec![(*local, self.scope.value(value).ok()?)];
                self.with(locals, |explainer| explainer.why(body))
            }
            ExprKind::Next(inner) => {
                let reasons = self.after(|explainer| explainer.why(inner))??;
                Some(vec![Reason::under("after the step".to_owned(), reasons)])
            }
            ExprKind::Aggregate(Aggregator::All | Aggregator::Any, generator) => {
                self.items(generator, expr.span, truth)
            }
            ExprKind::Stable(goal) => self.stability(goal, truth),
            _ => None,
        }
    }

    fn stability(&mut self, goal: &Goal, truth: bool) -> Option<Vec<Reason>> {
        match goal {
            _ if truth => None,
            Goal::Configuration(predicate) if !self.scope.holds(predicate).ok()? => self.why(predicate),
            Goal::Configuration(predicate) | Goal::Step(predicate) => {
                let text = quote(predicate.written?, &self.names.0.protocol.sources);
                Some(vec![Reason::under(format!("some run from here makes `{text}` false"), Vec::new())])
            }
        }
    }

    /// "`not p` is false" names the part that fails, where "`p` is true" would not.
    fn negation(&mut self, whole: &Expr, inner: &Expr, truth: bool) -> Option<Vec<Reason>> {
        let mut reasons = self.why(inner)?;
        if let ([only], Some(written), Some(negated)) = (reasons.as_mut_slice(), whole.written, inner.written)
            && covers(written, negated)
            && only.claim == Some((negated, !truth))
        {
            only.claim = Some((written, truth));
        }
        Some(reasons)
    }

    fn first_with(&mut self, truth: bool, left: &Expr, right: &Expr) -> Option<Vec<Reason>> {
        let deciding = if self.scope.holds(left).ok()? == truth { left } else { right };
        self.why(deciding)
    }

    /// The items that agree with the whole: the one that fails an `all`, or all those of a false `any`.
    fn items(&mut self, generator: &Generator, span: Span, truth: bool) -> Option<Vec<Reason>> {
        let mut clauses = generator.clauses.as_slice();
        let mut condition = &generator.item;
        let mut turns = self.turns(clauses, span, condition, truth)?;
        if let ([], [before @ .., Clause::If(filter)]) = (turns.as_slice(), clauses) {
            // No item got past the filter, and that is the reason.
            (clauses, condition) = (before, filter);
            turns = self.turns(clauses, span, condition, false)?;
        }
        if turns.is_empty() {
            return None;
        }
        self.quantified.extend(clauses.iter().filter_map(Clause::local));
        let mut reasons = Vec::new();
        for locals in turns.iter().take(ITEMS) {
            let because = self.with(locals.clone(), |explainer| explainer.why(condition))?;
            let is_a_node = |(local, _): &(_, _)| self.local_sort(*local) == Sort::Node;
            let context = match locals.as_slice() {
                // The user did not name the nodes of `terminal`.
                [only] if condition.written.is_none() && is_a_node(only) => format!("at node {}", self.held(only)),
                _ => format!("for {}", self.binding(locals)),
            };
            reasons.push(Reason::under(context, because));
        }
        if turns.len() > ITEMS {
            let more = format!("and likewise for {}", count(turns.len() - ITEMS, "other"));
            reasons.push(Reason::under(more, Vec::new()));
        }
        Some(reasons)
    }

    /// The clauses' own locals, for each turn in which a condition has this value.
    pub(super) fn turns(
        &mut self,
        clauses: &[Clause],
        span: Span,
        condition: &Expr,
        truth: bool,
    ) -> Option<Vec<Locals>> {
        let outer = self.scope.locals.len();
        let turn = |scope: &mut Scope| Ok((scope.holds(condition)? == truth).then(|| scope.locals[outer..].to_vec()));
        Some(self.scope.collect(clauses, span, 0, turn).ok()?.into_iter().flatten().collect())
    }

    pub(super) fn with<T>(&mut self, locals: Locals, body: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.scope.locals.len();
        self.scope.locals.extend(locals);
        let result = body(self);
        self.scope.locals.truncate(depth);
        result
    }

    /// In the configuration after the step, if there is a step.
    pub(super) fn after<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let (_, after) = self.scope.step?;
        let outer = (std::mem::replace(&mut self.scope.view, after), std::mem::replace(&mut self.is_after, true));
        let result = body(self);
        (self.scope.view, self.is_after) = outer;
        Some(result)
    }
}
