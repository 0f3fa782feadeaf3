//! The quantities inside a property, each tabulated before the property is judged.

use stabcheck_lang::model::{Clause, Cost, Expr, ExprKind, Form, Quantity, Span};
use stabcheck_lang::{Configuration, Instance};
use stabcheck_semantics::Interpreter;
use stabcheck_semantics::failure::{Eval, EvalError};
use stabcheck_semantics::number::{Datum, Number};
use stabcheck_semantics::property::{PropertyScope, picks};
use stabcheck_semantics::scope::{Context, Locals, QuantityValues, Scope, lookup};
use stabcheck_verdict::{Budget, NoAnswer, Pick, Run, Task, Value};

use crate::graph::{Numbered, StateGraph};
use crate::mdp::{Mdp, Until};
use crate::worst::{self, Accuracy};

/// Intervals this narrow settle nearly every comparison, and cost far less than fractions.
const FIRST_TRY: Accuracy = Accuracy::Within(1e-9);
const BYTES_FOR_AN_OCCURRENCE: u128 = 256;

/// A quantity, with the values of the locals that it uses.
pub(crate) struct Occurrence<'a> {
    pub quantity: &'a Quantity,
    span: Span,
    pub locals: Locals,
}

impl Occurrence<'_> {
    pub fn is(&self, quantity: &Quantity, locals: &Locals) -> bool {
        std::ptr::eq(self.quantity, quantity) && self.locals.iter().all(|(local, v)| lookup(locals, *local) == Some(v))
    }

    fn question(&self) -> (Until<'_>, &Cost) {
        match self.quantity {
            Quantity::Most(cost, goal) | Quantity::Expected(cost, goal) => (goal.into(), cost),
            Quantity::Chance(goal, _) => (goal.into(), &Cost::Steps),
        }
    }

    /// Evaluates the goal and the cost in a configuration and on each of its steps, for their failures.
    pub fn try_at(&self, graph: &mut StateGraph, configuration: usize) -> Eval<()> {
        let property_scope = PropertyScope { locals: &self.locals, quantities: None };
        let (until, cost) = self.question();
        let mut of_steps = if let Cost::Count(counted) = cost { vec![counted] } else { Vec::new() };
        match until {
            Until::Configuration(goal) => drop(graph.holds_at(property_scope, configuration, goal)?),
            Until::Step(goal) => of_steps.push(goal),
            Until::Never => {}
        }
        for predicate in of_steps {
            for transition in graph.expand(configuration)? {
                graph.holds_over(property_scope, configuration, transition, predicate)?;
            }
        }
        Ok(())
    }

    /// The quantity's value in each configuration of a graph whose configurations are all expanded.
    fn tabulate(&self, graph: &mut StateGraph, accuracy: Accuracy) -> Eval<Vec<Value>> {
        let all: Vec<usize> = (0..graph.configurations.len()).collect();
        all.iter().try_for_each(|&configuration| self.try_at(graph, configuration))?;
        let (until, cost) = self.question();
        let mdp = Mdp::explore(graph, &all, PropertyScope { locals: &self.locals, quantities: None }, until, cost)?;
        let values = match self.quantity {
            Quantity::Most(..) => worst::most(graph, &mdp, cost)?,
            Quantity::Expected(..) => worst::expected(graph, &mdp, accuracy)?,
            Quantity::Chance(_, steps) => {
                let mut scope = graph.context.at(&graph.configurations[0]).with_locals(&self.locals);
                let count = scope.int(steps)?;
                let negative = |_| scope.fail(steps.span, format!("the number of steps, {count}, is negative"));
                worst::chance(graph, &mdp, u64::try_from(count).or_else(negative)?, accuracy)?
            }
        };
        Ok(mdp.seeds.iter().map(|&seed| values[seed].clone()).collect())
    }
}

/// The quantities that the predicates can ask for, as far as the network alone tells.
pub(crate) fn occurrences<'a>(context: Context, form: &'a Form, binding: &Locals) -> Eval<Vec<Occurrence<'a>>> {
    let mut gatherer = Gatherer { scope: context.at(&[]).with_locals(binding), found: Vec::new() };
    form.predicates().into_iter().try_for_each(|predicate| gatherer.gather(predicate))?;
    Ok(gatherer.found)
}

struct Gatherer<'a, 'w> {
    scope: Scope<'w>,
    found: Vec<Occurrence<'a>>,
}

impl<'a> Gatherer<'a, '_> {
    fn gather(&mut self, expr: &'a Expr) -> Eval<()> {
        if !expr.has_quantity() {
            return Ok(());
        }
        match &expr.kind {
            ExprKind::Quantity(quantity) => self.add(quantity, expr),
            ExprKind::And(condition, rest) => self.branch(condition, Some(rest), None),
            ExprKind::Or(condition, rest) => self.branch(condition, None, Some(rest)),
            ExprKind::If(condition, then, otherwise) => self.branch(condition, Some(then), Some(otherwise)),
            ExprKind::Let(local, value, body) => {
                self.gather(value)?;
                let depth = self.scope.locals.len();
                let value = self.scope.value(value);
                self.scope.locals.extend(value.map(|value| (*local, value)));
                self.gather(body)?;
                self.scope.locals.truncate(depth);
                Ok(())
            }
            ExprKind::Aggregate(_, generator) => self.turns(&generator.clauses, &generator.item),
            // These bind no local that a quantity can use, and evaluate all their operands.
            ExprKind::Literal(_)
            | ExprKind::Infinite
            | ExprKind::Local(_)
            | ExprKind::Constant(_)
            | ExprKind::Read(_)
            | ExprKind::Exists(_)
            | ExprKind::Stable(_)
            | ExprKind::Fact(_)
            | ExprKind::OfNode(..)
            | ExprKind::Source(_)
            | ExprKind::Target(_)
            | ExprKind::Between(..)
            | ExprKind::Distance(..)
            | ExprKind::WeightedDistance { .. }
            | ExprKind::Not(_)
            | ExprKind::Compare(..)
            | ExprKind::Arithmetic(..)
            | ExprKind::Snd(_)
            | ExprKind::Construct(..)
            | ExprKind::Is(..)
            | ExprKind::Field { .. }
            | ExprKind::Compound(..)
            | ExprKind::Len(_)
            | ExprKind::Index(..)
            | ExprKind::Next(_)
            | ExprKind::Moved(..)
            | ExprKind::Faults => expr.children().into_iter().try_for_each(|child| self.gather(child)),
        }
    }

    fn add(&mut self, quantity: &'a Quantity, expr: &Expr) -> Eval<()> {
        if !self.found.iter().any(|found| found.is(quantity, &self.scope.locals)) {
            let is_used =
                |local| expr.contains(&mut |part| matches!(&part.kind, ExprKind::Local(used) if *used == local));
            let is_seen = |(local, value): &&(_, Datum)| lookup(&self.scope.locals, *local) == Some(value);
            let locals = self.scope.locals.iter().filter(is_seen).filter(|(local, _)| is_used(*local));
            self.found.push(Occurrence { quantity, span: expr.span, locals: locals.cloned().collect() });
        }
        Ok(self.scope.context.budget.afford(BYTES_FOR_AN_OCCURRENCE * self.found.len() as u128)?)
    }

    fn branch(&mut self, condition: &'a Expr, then: Option<&'a Expr>, otherwise: Option<&'a Expr>) -> Eval<()> {
        self.gather(condition)?;
        let known = self.scope.holds(condition).ok();
        if let Some(then) = then
            && known != Some(false)
        {
            self.gather(then)?;
        }
        if let Some(otherwise) = otherwise
            && known != Some(true)
        {
            self.gather(otherwise)?;
        }
        Ok(())
    }

    fn turns(&mut self, clauses: &'a [Clause], item: &'a Expr) -> Eval<()> {
        match clauses.split_first() {
            None => self.gather(item),
            Some((Clause::If(condition), rest)) => {
                self.gather(condition)?;
                if self.scope.holds(condition).unwrap_or(true) { self.turns(rest, item) } else { Ok(()) }
            }
            Some((Clause::For(local, list), rest)) => {
                list.children().into_iter().try_for_each(|part| self.gather(part))?;
                let Ok(values) = self.scope.turns_of(list, item.span) else { return self.turns(rest, item) };
                for value in values.iter() {
                    self.scope.turn()?;
                    self.scope.locals.push((*local, value));
                    self.turns(rest, item)?;
                    self.scope.locals.pop();
                }
                Ok(())
            }
        }
    }
}

/// The value of each quantity in each configuration.
#[derive(Default)]
struct Tabulated<'a> {
    configurations: Numbered<Configuration>,
    tables: Vec<(Occurrence<'a>, Vec<Value>)>,
}

impl<'a> Tabulated<'a> {
    fn new(graph: &mut StateGraph, form: &'a Form, binding: &Locals, accuracy: Accuracy) -> Eval<Self> {
        let mut tables = Self::default();
        for occurrence in occurrences(graph.context, form, binding)? {
            graph.close()?;
            graph.check_budget((tables.tables.len() + 1) * graph.configurations.len() * size_of::<Value>())?;
            match occurrence.tabulate(graph, accuracy) {
                Ok(values) => tables.tables.push((occurrence, values)),
                // One of its locals fails to evaluate, so the property fails before it can ask for this.
                Err(error) if matches!(*error, EvalError::Unknown(_)) => {}
                Err(error) => return Err(error),
            }
        }
        if !tables.tables.is_empty() {
            tables.configurations = graph.configurations.clone();
        }
        Ok(tables)
    }
}

impl QuantityValues for Tabulated<'_> {
    fn quantity(&self, quantity: &Quantity, locals: &Locals, configuration: &[i64]) -> Option<Number> {
        let (_, values) = self.tables.iter().find(|(occurrence, _)| occurrence.is(quantity, locals))?;
        Some(Number::of(&values[self.configurations.get_index_of(configuration)?]))
    }
}

/// Judges a property with its quantities at hand, for the graph's configurations and all that they
/// reach: first with intervals, and again with fractions if a comparison needs them.
pub(crate) fn with_quantities<T>(
    graph: &mut StateGraph,
    form: &Form,
    binding: &Locals,
    mut decide: impl FnMut(&mut StateGraph, PropertyScope) -> Eval<T>,
) -> Eval<T> {
    let mut attempt = |accuracy| {
        let tables = Tabulated::new(graph, form, binding, accuracy)?;
        decide(graph, PropertyScope { locals: binding, quantities: Some(&tables) })
    };
    match attempt(FIRST_TRY) {
        Err(error) if matches!(*error, EvalError::Unsettled) => attempt(Accuracy::Exact),
        result => result,
    }
}

/// What one `most`, `expected` or `chance` of a property comes to.
#[derive(Clone, Debug, PartialEq)]
pub struct QuantityValue {
    pub span: Span,
    /// The locals that it uses; the same text has a value for each.
    pub locals: Vec<Pick>,
    pub value: Value,
    /// For a `most`, a run from the configuration that costs that much.
    pub run: Option<Run>,
}

/// The quantities of a property in one configuration, found by exploring what that reaches.
pub fn quantities(
    instance: &Instance,
    task: &Task,
    property: usize,
    binding: &[Pick],
    configuration: &[i64],
    budget: &Budget,
) -> Result<Vec<QuantityValue>, NoAnswer> {
    let interpreter = Interpreter::within(instance, budget).under(task.scheduler);
    let mut graph = StateGraph::new(interpreter.context(), task);
    let number = graph.add(configuration.to_vec());
    let binding = binding.iter().map(|pick| (pick.local, Datum::Int(pick.value))).collect();
    let form = &instance.protocol.properties[property].form;
    let tables = Tabulated::new(&mut graph, form, &binding, FIRST_TRY)?;
    let value = |(found, mut values): (Occurrence, Vec<Value>)| QuantityValue {
        span: found.span,
        locals: picks(&found.locals),
        value: values.swap_remove(number),
        run: crate::costliest::run(&mut graph, number, found.quantity, &found.locals).ok().flatten(),
    };
    Ok(tables.tables.into_iter().map(value).collect())
}
