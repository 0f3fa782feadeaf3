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

    /// The model whose runs stop where they are cut, with these of the real one's properties and then the probes.
    pub fn cut_off(&self, claims: &[usize], probes: Vec<Expr>) -> Protocol {
        let mut protocol = self.with_ranges(|cap| cap.value + 1);
        let cut = self.cut();
        let may_move = not(self.frozen_alone().unwrap_or_else(|| cut.clone()), cut.span);
        for rule in &mut protocol.rules {
            rule.guard = all(vec![may_move.clone(), rule.guard.clone()], rule.guard.span);
            self.saturate(&mut rule.body);
        }
        let is_real = not(cut.clone(), cut.span);
        protocol.legitimate = protocol.legitimate.map(|legitimate| all(vec![is_real, legitimate], cut.span));
        let claims = claims.iter().map(|&claim| &self.real.properties[claim]);
        let claims = claims.map(|claim| Property { form: excused(&claim.form, &cut), ..claim.clone() });
        protocol.properties = claims.chain(probes.into_iter().map(probe)).collect();
        protocol
    }

    /// Whether some number is past its cap, or some assumption is false.
    pub fn cut(&self) -> Expr {
        // The assumptions come last, so that they are never asked about a value that only stands for others.
        let passed = self.cutoff.caps.iter().map(|cap| self.exceeds(cap, cap.value));
        let broken = self.real.assumed.iter().map(|Assumed { holds, at_each_node, .. }| {
            let broken = not(holds.clone(), holds.span);
            if *at_each_node { for_any(SELF, List::Nodes, broken) } else { broken }
        });
        any(passed.chain(broken).collect(), Span::default())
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
        let [low, high] = [0, domain.size() - 1].map(|position| integer(domain.value(position), *span));
        let in_order = |a, b| compare(Comparison::LessOrEqual, a, b, *span);
        all(vec![in_order(low, held.clone()), in_order(held, high)], *span)
    }

    /// Whether [`SELF`] or a neighbour is the cause of a cut, if stopping only those nodes keeps it cut. Guards
    /// then read no more than before, which the proof and the bitsets rely on.
    fn frozen_alone(&self) -> Option<Expr> {
        let Cutoff { caps, takes_shortcuts } = self.cutoff;
        // The other nodes run on, and must not be taken for a run that passes a cap while the assumptions hold.
        let has_one_kind = self.real.assumed.is_empty() || caps.iter().all(|cap| self.cutoff.is_assumed(cap));
        (*takes_shortcuts && has_one_kind).then_some(())?;
        let broken = self.real.assumed.iter().map(|assumed| Some(not(about_self(assumed)?, assumed.holds.span)));
        let passed = caps.iter().map(|cap| Some(self.exceeds_here(cap, cap.value)));
        let span = Span::default();
        let is_cause = any(passed.chain(broken).collect::<Option<_>>()?, span);
        let around = for_any(SELF, List::Around(Side::Neighbors, Box::new(this(span))), is_cause.clone());
        Some(any(vec![is_cause, around], span))
    }

    /// Makes each assignment past a cap give the value just above it, for the rest of the move.
    fn saturate(&self, block: &mut [Stmt]) {
        for statement in block {
            let span = statement.span;
            match &mut statement.kind {
                StmtKind::Assign(place, value) => {
                    let Some(cap) = self.cutoff.caps.iter().find(|cap| cap.variable == place.variable) else {
                        continue;
                    };
                    let top = integer(cap.value + 1, span);
                    *value = arithmetic(Operator::Min, value.clone(), top.clone(), span);
                    if cap.is_rewritten {
                        let held = make(ExprKind::Read(place.clone()), Sort::Int, span);
                        *value =
                            conditional(compare(Comparison::Equal, held, top.clone(), span), top, value.clone(), span);
                    }
                }
                StmtKind::If(_, then, otherwise) | StmtKind::With { then, otherwise, .. } => {
                    self.saturate(then);
                    self.saturate(otherwise);
                }
                StmtKind::For(_, _, body) => self.saturate(body),
                StmtKind::Let(..) | StmtKind::Draw(..) | StmtKind::Choose(..) => {}
                StmtKind::Send(..) | StmtKind::Receive(..) | StmtKind::Take(..) => {}
            }
        }
    }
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

/// The form, demanding nothing of a configuration that is cut or of a step into one.
fn excused(form: &Form, cut: &Expr) -> Form {
    let here = |claim: &Expr| any(vec![cut.clone(), claim.clone()], claim.span);
    let after = make(ExprKind::Next(Box::new(cut.clone())), Sort::Bool, cut.span);
    let over_step = |claim: &Expr| any(vec![cut.clone(), after.clone(), claim.clone()], claim.span);
    match form {
        Form::Always(claim) => Form::Always(here(claim)),
        Form::Step(claim) => Form::Step(over_step(claim)),
        Form::Converges(target) => Form::Converges(here(target)),
        Form::LeadsTo(premise, target) => {
            Form::LeadsTo(all(vec![not(cut.clone(), cut.span), premise.clone()], premise.span), here(target))
        }
        Form::EventuallyAlways(Goal::Configuration(claim)) => Form::EventuallyAlways(Goal::Configuration(here(claim))),
        Form::EventuallyAlways(Goal::Step(claim)) => Form::EventuallyAlways(Goal::Step(over_step(claim))),
    }
}

fn probe(invariant: Expr) -> Property {
    let name = "probe".to_owned();
    Property {
        text: name.clone(),
        name,
        bindings: Vec::new(),
        form: Form::Always(invariant),
        of_legitimacy: false,
        role: stabcheck_lang::model::Role::Claim,
    }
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
