//! Finding the properties that hold only because they demand nothing.
//!
//! Each way to be vacuous becomes a *probe*: one more property, which says that some condition is never
//! true. An engine decides it like any other, and if the probe holds, the user is told.

use std::sync::Arc;
use std::time::{Duration, Instant};

use stabcheck_hunt::{RunEnd, Sampling};
use stabcheck_lang::build::{all, make, not};
use stabcheck_lang::model::{
    Aggregator, Clause, Expr, ExprKind, Form, Generator, List, Property, Role, SELF, Sort, Span,
};
use stabcheck_lang::{Instance, Protocol};
use stabcheck_results::{Caveat, Check};
use stabcheck_verdict::{Budget, Finding};

use crate::check::decide;
use crate::error::Result;
use crate::question::Question;

/// Random runs get this share of the time that the check took, to make a second search needless.
const SAMPLING_SHARE: f64 = 0.2;
const SAMPLING: Sampling = Sampling { seed: 0, runs: 100, max_steps: 10_000, record: false, compile: true };

#[derive(Clone)]
pub struct VacuityProbe {
    /// What to say if the condition is never true.
    pub caveat: Caveat,
    /// The condition is asked under each of these.
    bindings: Vec<Clause>,
    condition: Expr,
}

/// The caveats of probes that were never met. A property gets only its first, which explains the rest.
pub fn caveats<'a>(unmet: impl IntoIterator<Item = &'a VacuityProbe>) -> Vec<Caveat> {
    let mut caveats: Vec<_> = unmet.into_iter().map(|probe| probe.caveat.clone()).collect();
    caveats.dedup_by(|later, first| first.property().is_some() && first.property() == later.property());
    caveats
}

/// For each property: that its `for` is not empty, and that each of its premises can be true.
pub fn of_properties(protocol: &Protocol) -> Vec<VacuityProbe> {
    let properties = &protocol.properties;
    // If nothing is legitimate, convergence fails, and closure needs no remark.
    let checks_both = properties.iter().filter(|property| property.of_legitimacy).count() > 1;
    let asked = properties.iter().filter(|property| !(property.of_legitimacy && checks_both));
    asked.flat_map(|property| probes_of(property, protocol)).collect()
}

/// For each rule: that it is enabled at some node.
pub fn of_rules(protocol: &Protocol) -> Vec<VacuityProbe> {
    let probes = protocol.own_rules().iter().map(|rule| VacuityProbe {
        caveat: Caveat::NeverEnabled { rule: rule.name.clone() },
        bindings: vec![Clause::For(SELF, List::Nodes)],
        condition: rule.guard.clone(),
    });
    probes.collect()
}

/// Whether each probe may be met on this instance: it is `false` only where that was ruled out.
/// `spent` is how long the instance's own properties took.
pub fn witnessed(
    question: &Question,
    instance: &Instance,
    probes: &[&VacuityProbe],
    spent: Duration,
    budget: &Budget,
) -> Result<Vec<bool>> {
    let time = spent.mul_f64(SAMPLING_SHARE / probes.len().max(1) as f64);
    let mut witnessed: Vec<_> =
        probes.iter().map(|probe| is_sampled(question, instance, probe, time, budget)).collect();
    let open: Vec<_> = (0..probes.len()).filter(|&position| !witnessed[position]).collect();
    if open.is_empty() {
        return Ok(witnessed);
    }
    let properties = open.iter().map(|&position| probes[position].property()).collect();
    let probed = changed(instance, |protocol| protocol.properties = properties);
    match decide(question, &probed, budget) {
        Ok((checked, _)) => {
            for (position, finding) in open.into_iter().zip(checked.findings) {
                witnessed[position] = finding != Finding::Holds;
            }
        }
        // A failure of the model is for the check itself to report.
        Err(error) if error.blames_input() || error.limit().is_some() => witnessed.fill(true),
        Err(error) => return Err(error),
    }
    Ok(witnessed)
}

/// The probes of the properties that hold in a check, where its instance does not meet them.
pub fn unmet(question: &Question, check: &Check) -> Result<Vec<VacuityProbe>> {
    let has_legitimate = check.legitimate.as_ref().is_some_and(|count| !count.is_zero());
    let mut probes = of_properties(&question.protocol);
    probes.retain(|probe| {
        let own = check.properties().find(|(property, _)| probe.caveat.property() == Some(&property.name));
        own.is_some_and(|(property, finding)| *finding == Finding::Holds && !(property.of_legitimacy && has_legitimate))
    });
    if probes.is_empty() {
        return Ok(probes);
    }
    let spent = Duration::from_secs_f64(check.seconds);
    let asked = Vec::from_iter(&probes);
    let witnessed = question.resources.install(|budget| witnessed(question, &check.instance, &asked, spent, budget))?;
    Ok(probes.into_iter().zip(witnessed).filter(|(_, is_met)| !is_met).map(|(probe, _)| probe).collect())
}

/// Whether a random run meets the probe in time. That only spares a search, which would find the same.
fn is_sampled(question: &Question, instance: &Instance, probe: &VacuityProbe, time: Duration, budget: &Budget) -> bool {
    // The simulator runs until `legitimate`, so the condition takes its place; `faults` would change with it.
    let needs_search =
        |predicate: &Expr| predicate.uses_faults() || predicate.has_quantity() || predicate.uses_stable();
    if probe.condition.is_about_a_step() || instance.protocol.starts.iter().chain([&probe.condition]).any(needs_search)
    {
        return false;
    }
    let met = any(probe.bindings.clone(), probe.condition.clone());
    let instance = changed(instance, |protocol| {
        protocol.legitimate = Some(met);
        protocol.properties.clear();
    });
    let deadline = budget.deadline.into_iter().chain([Instant::now() + time]).min();
    let budget = Budget { deadline, ..budget.clone() };
    let simulated = stabcheck_hunt::simulate(&instance, &question.task(), &SAMPLING, &budget);
    simulated.is_ok_and(|simulated| simulated.samples.iter().any(|sample| sample.end == RunEnd::Legitimate))
}

impl VacuityProbe {
    fn property(&self) -> Property {
        let never = not(self.condition.clone(), self.condition.span);
        let form = if never.is_about_a_step() { Form::Step(never) } else { Form::Always(never) };
        let name = self.caveat.to_string();
        Property {
            text: name.clone(),
            name,
            bindings: self.bindings.clone(),
            form,
            of_legitimacy: false,
            role: Role::Remark,
        }
    }
}

/// Something that must happen for a claim to demand anything.
struct Premise {
    /// Where its conjuncts are written. There are none if it is only that a `for` has an item.
    places: Vec<Span>,
    condition: Expr,
}

fn probes_of(property: &Property, protocol: &Protocol) -> Vec<VacuityProbe> {
    let inner = match &property.form {
        Form::Converges(_) if property.of_legitimacy => Vec::new(),
        Form::Step(closed) if property.of_legitimacy => premises(closed).into_iter().take(1).collect(),
        Form::Always(claim) | Form::Step(claim) | Form::Converges(claim) => premises(claim),
        Form::EventuallyAlways(goal) => premises(goal.predicate()),
        // This is `recurs`.
        Form::LeadsTo(Expr { kind: ExprKind::Literal(1), .. }, target) => premises(target),
        Form::LeadsTo(premise, target) => [Premise { places: vec![premise.span], condition: premise.clone() }]
            .into_iter()
            .chain(premises(target))
            .collect(),
    };
    let text = |place: &Span| place.text(&protocol.sources).split_whitespace().collect::<Vec<_>>().join(" ");
    let probe = |Premise { places, condition }| {
        let name = property.name.clone();
        let premise = match places.as_slice() {
            [] => None,
            _ if property.of_legitimacy => Some("legitimate".to_owned()),
            [only] => Some(text(only)),
            several => Some(format!("({})", several.iter().map(text).collect::<Vec<_>>().join(") and ("))),
        };
        let caveat = match premise {
            Some(premise) => Caveat::FalsePremise { property: name, premise },
            None => Caveat::NoBinding { property: name },
        };
        VacuityProbe { caveat, bindings: property.bindings.clone(), condition }
    };
    has_item(&property.bindings).into_iter().chain(inner).map(probe).collect()
}

/// The premise of a `for`, to be asked under its clauses. Every network has nodes, so they need none.
fn has_item(clauses: &[Clause]) -> Option<Premise> {
    let may_be_empty = clauses.iter().any(|clause| !matches!(clause, Clause::For(_, List::Nodes)));
    may_be_empty
        .then(|| Premise { places: Vec::new(), condition: make(ExprKind::Literal(1), Sort::Bool, Span::default()) })
}

/// The premises at the top of a claim, outermost first. The typed model has `a implies b` as `not a or b`.
/// Nothing is lost but a note where some other kind of expression hides a premise.
fn premises(claim: &Expr) -> Vec<Premise> {
    let wrapped = |inner: Vec<Premise>, wrap: &dyn Fn(Expr) -> Expr| {
        inner.into_iter().map(|premise| Premise { condition: wrap(premise.condition), ..premise }).collect()
    };
    match &claim.kind {
        ExprKind::Or(negation, conclusion) => {
            let ExprKind::Not(premise) = &negation.kind else { return Vec::new() };
            let place = if negation.span == claim.span { premise.span } else { written(premise, negation) };
            let inner =
                premises(conclusion).into_iter().filter(|inner| !inner.places.is_empty()).map(|inner| Premise {
                    places: [vec![place], inner.places].concat(),
                    condition: all(vec![Expr::clone(premise), inner.condition], claim.span),
                });
            [Premise { places: vec![place], condition: Expr::clone(premise) }].into_iter().chain(inner).collect()
        }
        ExprKind::Let(local, value, body) => wrapped(premises(body), &|met| {
            make(ExprKind::Let(*local, value.clone(), Box::new(met)), Sort::Bool, claim.span)
        }),
        ExprKind::Aggregate(Aggregator::All, generator) => {
            let inner = has_item(&generator.clauses).into_iter().chain(premises(&generator.item));
            wrapped(inner.collect(), &|met| any(generator.clauses.clone(), met))
        }
        _ => Vec::new(),
    }
}

/// `implies` gives the negation its premise's place, even where the premise expands to a definition's body.
/// A `not` that the user wrote begins earlier than its operand.
fn written(premise: &Expr, negation: &Expr) -> Span {
    let is_inside = premise.span.source == negation.span.source
        && (negation.span.start..negation.span.end).contains(&premise.span.start);
    if is_inside { premise.span } else { negation.span }
}

fn any(clauses: Vec<Clause>, item: Expr) -> Expr {
    let span = item.span;
    if clauses.is_empty() {
        item
    } else {
        make(ExprKind::Aggregate(Aggregator::Any, Box::new(Generator { clauses, item })), Sort::Bool, span)
    }
}

fn changed(instance: &Instance, change: impl FnOnce(&mut Protocol)) -> Instance {
    let mut instance = instance.clone();
    change(Arc::make_mut(&mut instance.protocol));
    instance
}
