//! The values that make a counterexample's property false.

use stabcheck_lang::model::{Expr, ExprKind, Form, Goal, Property, Quantity};
use stabcheck_lang::{Configuration, Fairness, Instance, Scheduler, Span};
use stabcheck_results::{QuantityAtEnd, Setting};
use stabcheck_semantics::Interpreter;
use stabcheck_semantics::number::{Datum, Number};
use stabcheck_semantics::property::picks;
use stabcheck_semantics::scope::{Locals, QuantityValues, Scope};
use stabcheck_verdict::{Counterexample, Ending, Step};

use super::trap::Trap;
use crate::names::Names;
use crate::reasons::{Explainer, Guard, Line};
use crate::words::count;

/// In a deadlock, the guards of this many nodes are explained.
const NODES: usize = 200;

pub(super) struct Evidence<'a> {
    pub lines: Vec<Line>,
    /// The `most` that is to blame, if it has a run.
    pub bound: Option<&'a QuantityAtEnd>,
}

/// One counterexample, with what it takes to evaluate its property.
pub(super) struct Exhibit<'a> {
    instance: &'a Instance,
    property: &'a Property,
    found: &'a Counterexample,
    pub quantities: Vec<&'a QuantityAtEnd>,
    scheduler: Scheduler,
    fairness: Fairness,
    interpreter: Interpreter<'a>,
}

impl<'a> Exhibit<'a> {
    pub fn new(instance: &'a Instance, setting: &Setting, position: usize, found: &'a Counterexample) -> Self {
        Self {
            instance,
            property: &instance.protocol.properties[position],
            found,
            quantities: Vec::new(),
            scheduler: setting.scheduler(),
            fairness: setting.fairness(),
            interpreter: Interpreter::new(instance).under(setting.scheduler()),
        }
    }

    /// The trap of a livelock. One without coins is cut down to a short cycle.
    pub fn trap(&self) -> Option<Trap<'a>> {
        let Ending::Livelock(states) = &self.found.ending else { return None };
        let whole = Trap::explore(self.instance, states, self.fairness);
        let marked = match &self.property.form {
            Form::EventuallyAlways(goal) => whole.with_lapses(|before, step| {
                self.scope(before, Some(step)).holds(goal.predicate()).is_ok_and(|holds| !holds)
            }),
            Form::Always(_) | Form::Step(_) | Form::Converges(_) | Form::LeadsTo(..) => whole,
        };
        Some(marked.shortened(&self.instance.protocol))
    }

    fn scope<'s>(&'s self, configuration: &'s [i64], step: Option<&'s Step>) -> Scope<'s> {
        Scope {
            step: step.map(|step| (step.moves.as_slice(), step.configuration.as_slice())),
            locals: self.found.binding.iter().map(|pick| (pick.local, Datum::Int(pick.value))).collect(),
            ..self.interpreter.context().at(configuration)
        }
    }

    /// The configuration where the property's condition is false, the step from it if that matters, and a label.
    fn place<'t>(&'t self, trap: Option<&'t Trap>) -> (&'t Configuration, Option<&'t Step>, Option<String>) {
        let run = &self.found.run;
        let taken = run.steps.len();
        if let Some(trap) = trap
            && let Some((state, step)) = trap.first_lapse()
        {
            let label = match (&self.property.form, trap.cycle()) {
                (_, None) => "Again and again".to_owned(),
                (Form::EventuallyAlways(Goal::Step(_)), _) => format!("In step {}", taken + state + 1),
                _ => format!("Before step {}", taken + state + 1),
            };
            return (&trap.states[state].saved.configuration, Some(step), Some(label));
        }
        match self.found.ending {
            Ending::Configuration => (run.end(), None, None),
            Ending::Overrun => (run.after(self.found.premise), None, None),
            Ending::Step => (run.after(taken.saturating_sub(1)), run.steps.last(), None),
            Ending::Deadlock => (run.end(), None, Some("At the end".to_owned())),
            Ending::Livelock(_) => (run.end(), None, Some("Where the livelock begins".to_owned())),
        }
    }

    pub fn evidence(&self, trap: Option<&Trap>) -> Evidence<'a> {
        let Self { property, found, quantities: all, interpreter, .. } = self;
        let names = Names::of(self.instance);
        let (at, step, label) = self.place(trap);
        let known = Known::of(property, all, self.place(None).0);
        let mut explainer = Explainer::new(names, Scope { quantities: Some(&known), ..self.scope(at, step) });
        explainer.scheduler = Some(self.scheduler);
        let condition = culprit(&property.form);
        let is_false = explainer.scope.holds(condition).is_ok_and(|holds| !holds);
        let mut lines = if is_false { explainer.lines(condition) } else { Vec::new() };
        if let Some(label) = label.filter(|_| !lines.is_empty()) {
            lines = Line::labelled(&label, lines);
        }
        if found.ending == Ending::Deadlock {
            lines.splice(..0, disabled(names, interpreter, at));
        }
        let with_runs = || all.iter().copied().filter(|quantity| quantity.run.is_some());
        let quoted = |(span, locals): &(Span, Locals)| with_runs().find(|quantity| is_at(quantity, *span, locals));
        let bound = explainer.quantities.iter().find_map(quoted).or_else(|| with_runs().next());
        Evidence { lines, bound: bound.filter(|_| found.ending == Ending::Configuration) }
    }
}

/// The condition that is false where a counterexample ends.
fn culprit(form: &Form) -> &Expr {
    match form {
        // Of `closed P`, only that P is false after the step is news.
        Form::Step(Expr { kind: ExprKind::Or(_, after), written: None, .. }) => after,
        Form::Always(condition) | Form::Step(condition) | Form::Converges(condition) | Form::LeadsTo(_, condition) => {
            condition
        }
        Form::EventuallyAlways(goal) => goal.predicate(),
    }
}

/// For each node and rule, the condition that is false.
fn disabled(names: Names, interpreter: &Interpreter, configuration: &Configuration) -> Vec<Line> {
    let nodes = names.instance.network.nodes();
    let mut lines = Vec::new();
    for node in 0..nodes.min(NODES) {
        lines.push(Line::plain(format!("node {}", names.node(node))));
        let guards = Explainer::new(names, interpreter.context().at_node(configuration, node)).guards();
        for (rule, Guard { lines: why, .. }) in names.instance.protocol.own_rules().iter().zip(guards) {
            lines.extend(Line::labelled(&rule.name, why).into_iter().map(Line::indented));
        }
    }
    lines.extend((nodes > NODES).then(|| Line::plain(format!("and {}", count(nodes - NODES, "more node")))));
    lines
}

/// Why each `assume` that is false in a configuration is so.
pub(super) fn broken_assumptions(names: Names, interpreter: &Interpreter, configuration: &Configuration) -> Vec<Line> {
    let context = interpreter.context();
    let why_false = |mut scope: Scope, condition: &Expr| {
        let is_false = scope.holds(condition).is_ok_and(|holds| !holds);
        is_false.then(|| Explainer::new(names, scope).lines(condition))
    };
    let mut lines = Vec::new();
    for assumed in &names.instance.protocol.assumed {
        let at_node = |node: usize| {
            let why = why_false(context.at_node(configuration, node), &assumed.holds)?;
            Some(Line::labelled(&format!("node {}", names.node(node)), why))
        };
        let why = if assumed.at_each_node {
            (0..names.instance.network.nodes()).find_map(at_node)
        } else {
            why_false(context.at(configuration), &assumed.holds)
        };
        lines.extend(why.unwrap_or_default());
    }
    lines
}

fn is_at(quantity: &QuantityAtEnd, span: Span, locals: &Locals) -> bool {
    let bound = picks(locals);
    quantity.span == span
        && quantity.locals.iter().all(|pick| bound.iter().rfind(|b| b.local == pick.local) == Some(pick))
}

/// The values that the check found for a property's quantities, in one configuration.
struct Known<'a> {
    values: &'a [&'a QuantityAtEnd],
    spans: Vec<(*const Quantity, Span)>,
    configuration: &'a [i64],
}

impl<'a> Known<'a> {
    fn of(property: &Property, values: &'a [&'a QuantityAtEnd], configuration: &'a [i64]) -> Self {
        let mut spans = Vec::new();
        for predicate in property.form.predicates() {
            predicate.walk(&mut |part| {
                if let ExprKind::Quantity(quantity) = &part.kind {
                    spans.push((std::ptr::from_ref(&**quantity), part.span));
                }
            });
        }
        Self { values, spans, configuration }
    }
}

impl QuantityValues for Known<'_> {
    fn quantity(&self, quantity: &Quantity, locals: &Locals, configuration: &[i64]) -> Option<Number> {
        let (_, span) = self.spans.iter().find(|(known, _)| std::ptr::eq(*known, quantity))?;
        let found = self.values.iter().find(|known| is_at(known, *span, locals))?;
        (configuration == self.configuration).then(|| Number::of(&found.value))
    }
}
