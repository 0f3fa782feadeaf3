//! Finds the failure behind a configuration that an engine has only pointed at.

use stabcheck_lang::Instance;
use stabcheck_lang::model::{Form, Goal};
use stabcheck_semantics::Interpreter;
use stabcheck_semantics::failure::{Eval, EvalError, Failure};
use stabcheck_semantics::property::{PropertyScope, bindings};
use stabcheck_semantics::scope::{Context, Locals};
use stabcheck_semantics::steps::PossibleMoves;
use stabcheck_verdict::{Budget, ResourceLimit, Task};

use crate::graph::StateGraph;
use crate::quantities::{occurrences, with_quantities};

const USUAL_MEMORY: u64 = 4 << 30;

/// The first failure that the configuration of a `NoAnswer::ModelError` triggers: in the predicate of the
/// starts, a guard, a move, a property, `legitimate` or an `assume`.
pub fn diagnose_within(
    instance: &Instance,
    task: &Task,
    configuration: &[i64],
    budget: &Budget,
) -> Result<Option<Failure>, ResourceLimit> {
    let interpreter = Interpreter::within(instance, budget).under(task.scheduler);
    match evaluate_all(interpreter.context(), task, configuration).map_err(|error| *error) {
        Err(EvalError::Fails(failure)) => Ok(Some(failure)),
        Err(EvalError::ResourceLimit(stopped)) => Err(stopped),
        Ok(()) | Err(EvalError::Unknown(_) | EvalError::Unsettled) => Ok(None),
    }
}

/// [`diagnose_within`], with no deadline and 4 GiB of memory.
pub fn diagnose(instance: &Instance, task: &Task, configuration: &[i64]) -> Option<Failure> {
    diagnose_within(instance, task, configuration, &Budget::with_memory(USUAL_MEMORY)).ok().flatten()
}

/// Ends at the first failure. A part that is too large to evaluate is passed over, since the failure
/// may be in a later one.
fn evaluate_all(context: Context, task: &Task, configuration: &[i64]) -> Eval<()> {
    let protocol = &context.instance.protocol;
    let mut passed_over = Ok(());
    let mut attempt = |result: Eval<()>| {
        let Err(error) = result else { return Ok(()) };
        match *error {
            EvalError::ResourceLimit(ResourceLimit::Memory { .. } | ResourceLimit::GaveUp(_)) => {
                passed_over = Err(error);
                Ok(())
            }
            EvalError::Unknown(_) | EvalError::Unsettled => Ok(()),
            EvalError::Fails(_) | EvalError::ResourceLimit(_) => Err(error),
        }
    };
    let of_predicate = |predicate| context.at(configuration).holds(predicate).map(drop);
    attempt(protocol.starts.iter().try_for_each(of_predicate))?;
    attempt(PossibleMoves::of(context, configuration).map(drop))?;
    for property in &protocol.properties {
        let mut graph = StateGraph::new(context, task);
        let number = graph.add(configuration.to_vec());
        let all = bindings(context, property);
        for binding in all.iter().flatten() {
            attempt(try_binding(&mut graph, number, &property.form, binding))?;
        }
        attempt(all.map(drop))?;
    }
    attempt(protocol.legitimate.iter().try_for_each(of_predicate))?;
    for assumed in &protocol.assumed {
        if assumed.at_each_node {
            let at_node = |node| context.at_node(configuration, node).holds(&assumed.holds).map(drop);
            attempt((0..context.nodes()).try_for_each(at_node))?;
        } else {
            attempt(of_predicate(&assumed.holds))?;
        }
    }
    passed_over
}

fn try_binding(graph: &mut StateGraph, number: usize, form: &Form, binding: &Locals) -> Eval<()> {
    let evaluate = |graph: &mut StateGraph, property_scope: PropertyScope| match form {
        Form::Step(predicate) | Form::EventuallyAlways(Goal::Step(predicate)) => {
            graph.expand(number)?.try_for_each(|t| graph.holds_over(property_scope, number, t, predicate).map(drop))
        }
        Form::Always(_) | Form::Converges(_) | Form::LeadsTo(..) | Form::EventuallyAlways(Goal::Configuration(_)) => {
            form.predicates()
                .into_iter()
                .try_for_each(|predicate| graph.holds_at(property_scope, number, predicate).map(drop))
        }
    };
    for occurrence in occurrences(graph.context, form, binding)? {
        occurrence.try_at(graph, number)?;
    }
    // The quantities take a search, so they are computed only if the predicate gets as far as one.
    match evaluate(graph, PropertyScope { locals: binding, quantities: None }) {
        Err(error) if matches!(*error, EvalError::Unknown(_)) => with_quantities(graph, form, binding, evaluate),
        result => result,
    }
}
