//! The predicates that are followed along a run.

use stabcheck_lang::Protocol;
use stabcheck_lang::build::{all, boolean, make};
use stabcheck_lang::model::{
    Aggregator, Clause, Expr, ExprKind, Form, Generator, Goal, List, Property, SELF, Sort, Span,
};
use stabcheck_verdict::ReferenceLimit;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Signal {
    /// The run has arrived.
    Goal,
    /// From here on the run is owed its goal.
    Premise,
    /// Every `assume` holds.
    Assumed,
    /// Every `always` holds.
    Invariants,
    /// Every liveness property would be met if the run ended here.
    Targets,
}

impl Signal {
    pub const ALL: [Self; 5] = [Self::Goal, Self::Premise, Self::Assumed, Self::Invariants, Self::Targets];
}

/// A predicate of the whole network for each [`Signal`], and one for the steps.
pub(crate) struct Watch {
    pub goal: Expr,
    pub premise: Expr,
    assumed: Expr,
    invariants: Expr,
    targets: Expr,
    /// Every `step` holds, if there is one.
    pub steps: Option<Expr>,
}

impl Watch {
    /// It follows the assumptions and these properties, and its goal never holds.
    pub fn new<'a>(protocol: &Protocol, properties: impl IntoIterator<Item = &'a Property>) -> Self {
        let mut invariants = Vec::new();
        let mut targets = Vec::new();
        let mut steps = Vec::new();
        for property in properties {
            let (kind, predicate) = match &property.form {
                Form::Always(predicate) => (&mut invariants, predicate),
                Form::Step(predicate) => (&mut steps, predicate),
                Form::Converges(target) | Form::LeadsTo(_, target) => (&mut targets, target),
                Form::EventuallyAlways(Goal::Configuration(target)) => (&mut targets, target),
                // Only a run that never ends can break it.
                Form::EventuallyAlways(Goal::Step(_)) => continue,
            };
            kind.push(for_all(&property.bindings, predicate));
        }
        let span = Span::default();
        Self {
            goal: boolean(false, span),
            premise: boolean(true, span),
            assumed: assumptions(protocol),
            invariants: all(invariants, span),
            targets: all(targets, span),
            steps: (!steps.is_empty()).then(|| all(steps, span)),
        }
    }

    pub fn of(&self, signal: Signal) -> &Expr {
        match signal {
            Signal::Goal => &self.goal,
            Signal::Premise => &self.premise,
            Signal::Assumed => &self.assumed,
            Signal::Invariants => &self.invariants,
            Signal::Targets => &self.targets,
        }
    }

    pub fn predicates(&self) -> impl Iterator<Item = &Expr> {
        Signal::ALL.into_iter().map(|signal| self.of(signal)).chain(&self.steps)
    }
}

/// Whether a predicate's value depends on configurations that a run does not visit.
pub(crate) fn needs_search(predicate: &Expr) -> bool {
    predicate.has_quantity() || predicate.uses_faults() || predicate.uses_stable()
}

/// Whether a run can be checked against the property without a search.
pub fn is_checkable(property: &Property) -> bool {
    !property.form.predicates().into_iter().any(needs_search)
}

/// Refuses starts that a hunt cannot draw.
pub fn admit_starts(protocol: &Protocol) -> Result<(), ReferenceLimit> {
    if starts(protocol).is_some_and(|starts| needs_search(&starts)) {
        Err(ReferenceLimit::NotSteerable)
    } else {
        Ok(())
    }
}

/// Every `assume`, as one predicate of the whole network.
pub(crate) fn assumptions(protocol: &Protocol) -> Expr {
    let mut each = Vec::new();
    for assumed in &protocol.assumed {
        let clauses = if assumed.at_each_node { vec![Clause::For(SELF, List::Nodes)] } else { Vec::new() };
        each.push(for_all(&clauses, &assumed.holds));
    }
    all(each, Span::default())
}

/// Where a run may begin: `init`, `--from` and the assumptions.
pub(crate) fn starts(protocol: &Protocol) -> Option<Expr> {
    let mut conditions = Vec::from_iter(protocol.starts.clone());
    if !protocol.assumed.is_empty() {
        conditions.push(assumptions(protocol));
    }
    let span = conditions.first()?.span;
    Some(all(conditions, span))
}

fn for_all(clauses: &[Clause], item: &Expr) -> Expr {
    if clauses.is_empty() {
        return item.clone();
    }
    let generator = Generator { clauses: clauses.to_vec(), item: item.clone() };
    make(ExprKind::Aggregate(Aggregator::All, Box::new(generator)), Sort::Bool, item.span)
}
