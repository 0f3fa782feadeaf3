//! The finite model that stands for an unbounded one, up to a cutoff.
//!
//! All rests on one fact: a cut configuration has only cut successors. So a run that ends in a violation, with its
//! last configuration not cut, was never cut, and each of its steps is a step of the real model.

use stabcheck_lang::build::{all, any, arithmetic, compare, conditional, integer, make, not};
use stabcheck_lang::instance::Slot;
use stabcheck_lang::model::{
    Aggregator, Assumed, Clause, Comparison, Expr, ExprKind, Form, Generator, Goal, Home, List, Local, LocalId,
    Operator, Place, Property, SELF, Side, Sort, Span, Stmt, StmtKind, Type, Variable, VariableId,
};
use stabcheck_lang::{Input, Instance, Protocol};

use super::cutoff::{Cap, Cutoff};

pub struct Lowering<'a> {
    instance: &'a Instance,
    real: &'a Protocol,
    cutoff: &'a Cutoff,
    /// A new local, for the edges that have a variable.
    edge: LocalId,
}

impl<'a> Lowering<'a> {
    pub fn new(instance: &'a Instance, cutoff: &'a Cutoff) -> Self {
        let real = &instance.protocol;
        Self { instance, real, cutoff, edge: LocalId(real.locals.len()) }
    }

    /// The model with the caps as its variables' ranges. It is the real one if no run is cut.
    pub fn within_caps(&self) -> Protocol {
        self.with_ranges(|cap| cap.value)
    }

    /// The same, except that no move fails by passing a cap, even from a configuration that no run comes to.
    pub fn clamped(&self) -> Protocol {
        let mut protocol = self.within_caps();
        for rule in &mut protocol.rules {
            self.rewrite_assignments(&mut rule.body, &|cap, _, value| {
                let span = value.span;
                arithmetic(Operator::Min, value, integer(cap.value, span), span)
            });
        }
        protocol
    }

    /// The model whose runs stop where they are cut, with these of the real one's properties.
    pub fn cut_off(&self, claims: &[usize]) -> Protocol {
        let mut protocol = self.with_ranges(|cap| cap.value + 1);
        let span = Span::default();
        // Stopping a run would change such starts. Their model is finite by now, so all its runs are real.
        if !starts_look_ahead(self.real) {
            let may_move = not(self.frozen_alone().unwrap_or_else(|| self.cut()), span);
            for rule in &mut protocol.rules {
                rule.guard = all(vec![may_move.clone(), rule.guard.clone()], rule.guard.span);
                self.rewrite_assignments(&mut rule.body, &saturated);
            }
        }
        // An assumption does not change what is legitimate, and so not `faults` either.
        let is_real = not(self.passed(), span);
        protocol.legitimate = protocol.legitimate.map(|legitimate| all(vec![is_real, legitimate], span));
        let claims = claims.iter().map(|&claim| &self.real.properties[claim]);
        protocol.properties =
            claims.map(|claim| Property { form: self.excused(&claim.form), ..claim.clone() }).collect();
        protocol
    }

    /// Whether some number is past its cap, and so only stands for larger ones.
    fn passed(&self) -> Expr {
        any(self.cutoff.caps.iter().map(|cap| self.exceeds(cap, cap.value)).collect(), Span::default())
    }

    /// Whether some number is past its cap, or some assumption is false.
    pub fn cut(&self) -> Expr {
        // The assumptions come last, so that they are never asked about a value that only stands for others.
        let mut causes = vec![self.passed()];
        for Assumed { holds, at_each_node, .. } in &self.real.assumed {
            let broken = not(holds.clone(), holds.span);
            causes.push(if *at_each_node { for_any(SELF, List::Nodes, broken) } else { broken });
        }
        any(causes, Span::default())
    }

    /// The form, demanding nothing of a configuration that may not be real, nor of a run that is stopped.
    fn excused(&self, form: &Form) -> Form {
        let span = Span::default();
        let (unreal, stopped) = if self.cutoff.takes_shortcuts {
            (self.cut(), self.cut())
        } else {
            // A run that ends by itself just as it breaks an assumption was not stopped.
            let guards = self.real.rules.iter().map(|rule| rule.guard.clone()).collect();
            let goes_on = for_any(SELF, List::Nodes, any(guards, span));
            (self.passed(), any(vec![self.passed(), all(vec![self.cut(), goes_on], span)], span))
        };
        let unreal_next = make(ExprKind::Next(Box::new(unreal.clone())), Sort::Bool, span);
        let here = |claim: &Expr| any(vec![unreal.clone(), claim.clone()], claim.span);
        let over_step = |claim: &Expr| any(vec![unreal.clone(), unreal_next.clone(), claim.clone()], claim.span);
        let at_last = |target: &Expr| any(vec![stopped.clone(), target.clone()], target.span);
        match form {
            Form::Always(claim) => Form::Always(here(claim)),
            Form::Step(claim) => Form::Step(over_step(claim)),
            Form::Converges(target) => Form::Converges(at_last(target)),
            Form::LeadsTo(premise, target) => {
                Form::LeadsTo(all(vec![not(unreal.clone(), span), premise.clone()], premise.span), at_last(target))
            }
            Form::EventuallyAlways(Goal::Configuration(claim)) => {
                Form::EventuallyAlways(Goal::Configuration(at_last(claim)))
            }
            Form::EventuallyAlways(Goal::Step(claim)) => Form::EventuallyAlways(Goal::Step(over_step(claim))),
        }
    }

    /// Whether some copy of the variable is above a value.
    pub fn exceeds(&self, cap: &Cap, value: i64) -> Expr {
        for_any(SELF, List::Nodes, self.exceeds_here(cap, value))
    }

    /// The same, of the copies that [`SELF`] owns.
    fn exceeds_here(&self, cap: &Cap, value: i64) -> Expr {
        let variable = &self.real.variables[cap.variable.0];
        let span = variable.span;
        let at = |local, sort| {
            let held = read(cap.variable, make(ExprKind::Local(local), sort, span));
            compare(Comparison::Less, integer(value, span), held, span)
        };
        let on_edges = |side| for_any(self.edge, List::Around(side, Box::new(this(span))), at(self.edge, Sort::Edge));
        let passes = match variable.home {
            Home::Node { .. } => at(SELF, Sort::Node),
            Home::InPort => on_edges(Side::Ins),
            Home::Register | Home::OutPort | Home::Channel { .. } => on_edges(Side::Outs),
        };
        all(variable.exists.iter().cloned().chain([passes]).collect(), span)
    }

    fn with_ranges(&self, top: impl Fn(&Cap) -> i64) -> Protocol {
        let mut protocol = Protocol { assumed: Vec::new(), ..self.real.clone() };
        protocol.locals.push(Local { name: "edge".to_owned(), sort: Sort::Edge });
        let mut starts =
            Vec::from_iter(self.instance.slots.iter().filter(|it| it.floor.is_some()).map(|it| self.starts(it)));
        for cap in &self.cutoff.caps {
            let Variable { floor, ty, span, .. } = &mut protocol.variables[cap.variable.0];
            if let Some(floor) = floor.take() {
                *ty = Type::Range(floor, integer(top(cap), *span));
            }
            // Every start is within its cap anyway. A proof keeps the parts of the starts that no step makes false.
            starts.push(not(self.exceeds(cap, cap.value), *span));
        }
        protocol.variables.iter_mut().for_each(|variable| variable.floor = None);
        starts.extend(protocol.starts.take());
        protocol.starts = starts.last().map(|last| last.span).map(|span| all(starts, span));
        protocol
    }

    /// Whether the slot has one of its starting values.
    fn starts(&self, Slot { variable, at, domain, .. }: &Slot) -> Expr {
        let Variable { home, span, .. } = &self.real.variables[variable.0];
        let sort = if matches!(home, Home::Node { .. }) { Sort::Node } else { Sort::Edge };
        let held = read(*variable, make(ExprKind::Literal(*at as i64), sort, *span));
        let low = integer(domain.value(0), *span);
        let high = integer(domain.value(domain.size() - 1), *span);
        let in_order = |a, b| compare(Comparison::LessOrEqual, a, b, *span);
        all(vec![in_order(low, held.clone()), in_order(held, high)], *span)
    }

    /// Whether [`SELF`] or a neighbour is the cause of a cut, if stopping only those nodes keeps it cut. Guards
    /// then read no more than before, which the proof and the bitsets rely on.
    fn frozen_alone(&self) -> Option<Expr> {
        let Cutoff { caps, takes_shortcuts } = self.cutoff;
        // The other nodes run on, and must not be taken for a run that passes a cap while the assumptions hold.
        let has_one_kind = self.real.assumed.is_empty() || caps.iter().all(|cap| self.cutoff.is_assumed(cap));
        if !takes_shortcuts || !has_one_kind {
            return None;
        }
        let broken = self.real.assumed.iter().map(|assumed| Some(not(about_self(assumed)?, assumed.holds.span)));
        let passed = caps.iter().map(|cap| Some(self.exceeds_here(cap, cap.value)));
        let span = Span::default();
        let is_cause = any(passed.chain(broken).collect::<Option<_>>()?, span);
        let around = for_any(SELF, List::Around(Side::Neighbors, Box::new(this(span))), is_cause.clone());
        Some(any(vec![is_cause, around], span))
    }

    /// Replaces the value of each assignment to a number that has a cap.
    fn rewrite_assignments(&self, block: &mut [Stmt], rewrite: &dyn Fn(&Cap, &Place, Expr) -> Expr) {
        for statement in block {
            match &mut statement.kind {
                StmtKind::Assign(place, value) => {
                    if let Some(cap) = self.cutoff.caps.iter().find(|cap| cap.variable == place.variable) {
                        *value = rewrite(cap, place, value.clone());
                    }
                }
                StmtKind::If(_, then, otherwise) | StmtKind::With { then, otherwise, .. } => {
                    self.rewrite_assignments(then, rewrite);
                    self.rewrite_assignments(otherwise, rewrite);
                }
                StmtKind::For(_, _, body) => self.rewrite_assignments(body, rewrite),
                StmtKind::Let(..) | StmtKind::Draw(..) | StmtKind::Choose(..) => {}
                StmtKind::Send(..) | StmtKind::Receive(..) | StmtKind::Take(..) => {}
            }
        }
    }
}

/// A value past the cap becomes the one just above it, and stays so for the rest of the move.
fn saturated(cap: &Cap, place: &Place, value: Expr) -> Expr {
    let span = value.span;
    let top = integer(cap.value + 1, span);
    let capped = arithmetic(Operator::Min, value, top.clone(), span);
    if !cap.is_rewritten {
        return capped;
    }
    let held = make(ExprKind::Read(place.clone()), Sort::Int, span);
    conditional(compare(Comparison::Equal, held, top.clone(), span), top, capped, span)
}

/// Whether the predicate's value in one configuration depends on the runs from there.
pub fn looks_ahead(protocol: &Protocol, predicate: &Expr) -> bool {
    let faults_look_ahead = || protocol.legitimate.as_ref().is_some_and(Expr::uses_stable);
    predicate.has_quantity() || predicate.uses_stable() || (predicate.uses_faults() && faults_look_ahead())
}

pub fn starts_look_ahead(protocol: &Protocol) -> bool {
    protocol.starts.as_ref().is_some_and(|starts| looks_ahead(protocol, starts))
}

/// The conjuncts of a predicate that do not look ahead.
pub fn without_looking_ahead(protocol: &Protocol, predicate: &Expr) -> Expr {
    let kept = match &predicate.kind {
        _ if !looks_ahead(protocol, predicate) => vec![predicate.clone()],
        ExprKind::And(left, right) => {
            vec![without_looking_ahead(protocol, left), without_looking_ahead(protocol, right)]
        }
        _ => Vec::new(),
    };
    all(kept, predicate.span)
}

/// The assumption as a predicate of [`SELF`], if it is said of each node and reads only that node's variables.
fn about_self(Assumed { holds, at_each_node, .. }: &Assumed) -> Option<Expr> {
    let (node, predicate) = match &holds.kind {
        _ if *at_each_node => (SELF, holds.clone()),
        ExprKind::Aggregate(Aggregator::All, generator) => {
            let [Clause::For(node, List::Nodes), rest @ ..] = &generator.clauses[..] else { return None };
            let clauses = [Clause::For(*node, List::Items(vec![this(holds.span)]))].into_iter().chain(rest.to_vec());
            let generator = Generator { clauses: clauses.collect(), item: generator.item.clone() };
            (*node, make(ExprKind::Aggregate(Aggregator::All, Box::new(generator)), Sort::Bool, holds.span))
        }
        _ => return None,
    };
    let reads_others = predicate.contains(&mut |part| match (&part.kind, part.input()) {
        (ExprKind::Let(local, value, _), _) => *local == node && !value.is_local(node),
        (_, Input::Place(place)) => !place.at.is_local(node),
        (_, Input::Lists(lists)) => lists.iter().any(|list| matches!(list, List::Messages(_))),
        _ => false,
    });
    (!reads_others).then_some(predicate)
}

fn read(variable: VariableId, at: Expr) -> Expr {
    let span = at.span;
    make(ExprKind::Read(Place { variable, at: Box::new(at) }), Sort::Int, span)
}

fn this(span: Span) -> Expr {
    make(ExprKind::Local(SELF), Sort::Node, span)
}

fn for_any(local: LocalId, list: List, item: Expr) -> Expr {
    let span = item.span;
    let generator = Generator { clauses: vec![Clause::For(local, list)], item };
    make(ExprKind::Aggregate(Aggregator::Any, Box::new(generator)), Sort::Bool, span)
}
