//! Follows a condition's connectives and quantifiers down to the comparisons that decide it.

use stabcheck_lang::model::{Aggregator, Clause, Expr, ExprKind, Generator, Goal, LocalId, Operation, Place, Sort};
use stabcheck_lang::{Scheduler, Span};
use stabcheck_semantics::scope::{Locals, Scope};

use super::lines::{Line, Reason, covers, lines};
use super::unstable::{goal_scope, refuting_run};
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
    /// With one, a false `stable` is explained by a run.
    pub scheduler: Option<Scheduler>,
    /// Whether it is inside a `next`.
    pub(super) is_after: bool,
    /// The locals whose values a line has given before it comes to a comparison.
    pub(super) quantified: Vec<LocalId>,
    comparisons: usize,
}

impl<'a> Explainer<'a> {
    pub fn new(names: Names<'a>, scope: Scope<'a>) -> Self {
        let quantified = scope.locals.iter().map(|(local, _)| *local).collect();
        Self { names, scope, quantities: Vec::new(), scheduler: None, is_after: false, quantified, comparisons: 0 }
    }

    /// Nothing, if the condition has no value here.
    pub fn lines(&mut self, condition: &Expr) -> Vec<Line> {
        lines(&self.reasons(condition), &self.names.instance.protocol.sources)
    }

    pub(super) fn reasons(&mut self, condition: &Expr) -> Vec<Reason> {
        self.comparisons = 0;
        self.why(condition).unwrap_or_default()
    }

    /// Why an expression has its value. `None` if that cannot be said in the user's words, so that an expression
    /// around this one must be quoted.
    fn why(&mut self, expr: &Expr) -> Option<Vec<Reason>> {
        if self.comparisons >= COMPARISONS {
            return Some(vec![Reason::remark("and so on")]);
        }
        let truth = self.scope.holds(expr).ok()?;
        let parts = self.parts(expr, truth);
        let Some(written) = expr.written else { return parts };
        // Only a literal needs no reason.
        let parts = parts.filter(|parts| !parts.is_empty() || matches!(expr.kind, ExprKind::Literal(_)));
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
            ExprKind::And(left, right) | ExprKind::Or(left, right) => match [self.why(left), self.why(right)] {
                [Some(left), Some(right)] => Some([left, right].concat()),
                // What a lowering has joined to the user's condition is left out, if it has no words.
                [left, right] => left.or(right).filter(|reasons| expr.written.is_none() && !reasons.is_empty()),
            },
            ExprKind::Read(place) if expr.written.is_none() => self.byzantine_flag(place, truth),
            ExprKind::If(..) if is_routed_read(expr) => None,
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
            ExprKind::Stable(goal) if !truth => self.instability(goal),
            _ => None,
        }
    }

    /// Every guard asks whether its node is Byzantine. That a node is correct goes without saying.
    fn byzantine_flag(&mut self, place: &Place, truth: bool) -> Option<Vec<Reason>> {
        self.names.instance.protocol.byzantine.as_ref().filter(|byzantine| byzantine.flag == place.variable)?;
        let node = self.names.node(self.scope.int(&place.at).ok()? as usize);
        Some(if truth { vec![Reason::remark(format!("node {node} is Byzantine"))] } else { Vec::new() })
    }

    /// Why a `stable` is false.
    fn instability(&mut self, goal: &Goal) -> Option<Vec<Reason>> {
        if let Goal::Configuration(predicate) = goal
            && !self.scope.holds(predicate).ok()?
        {
            return self.why(predicate);
        }
        let Some(run) = self.scheduler.and_then(|scheduler| refuting_run(&self.scope, scheduler, goal)) else {
            return Some(vec![Reason::remark("some run from here, too far to show, makes its condition false")]);
        };
        let mut reasons = Vec::new();
        for (taken, step) in run.steps.iter().enumerate() {
            let changes = self.names.changes(self.names.instance.slots.iter().enumerate(), run.after(taken), step);
            let moves = self.names.moves(&step.moves);
            reasons.push(Reason::remark(format!("({}) {moves}  {}", taken + 1, changes.join(", "))));
        }
        let (last, earlier) = run.steps.split_last()?;
        let mut there = Explainer::new(self.names, goal_scope(&self.scope, goal, run.after(earlier.len()), last));
        there.scheduler = self.scheduler;
        let place = if let Goal::Step(_) = goal { "in that step" } else { "then" };
        reasons.push(Reason::under(place.to_owned(), there.reasons(goal.predicate())));
        Some(vec![Reason::under("this run from here breaks it".to_owned(), reasons)])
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
            clauses = before;
            condition = filter;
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
            reasons.push(Reason::remark(more));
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
        let outer_view = std::mem::replace(&mut self.scope.view, after);
        let was_after = std::mem::replace(&mut self.is_after, true);
        let result = body(self);
        self.scope.view = outer_view;
        self.is_after = was_after;
        Some(result)
    }
}

/// Whether the user wrote one read, which a lowering sends to the variable or to a copy of it, as the place demands.
pub(super) fn is_routed_read(expr: &Expr) -> bool {
    let is_added_read = |branch: &Expr| {
        let is_read = match &branch.kind {
            ExprKind::Read(_) | ExprKind::Compound(Operation::Unpack(_), _) => true,
            _ => is_routed_read(branch),
        };
        is_read && branch.written.is_none()
    };
    matches!(&expr.kind, ExprKind::If(_, then, otherwise) if is_added_read(then) && is_added_read(otherwise))
}
