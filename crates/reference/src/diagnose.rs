//! Finds the failure behind a configuration that an engine has only pointed at.

use stabcheck_lang::Instance;
use stabcheck_lang::model::Form;
use stabcheck_verdict::{Budget, Stopped, Task};

use crate::failure::{Attempt, Failure, Trouble};
use crate::graph::Graph;
use crate::interpreter::Interpreter;
use crate::judge::{Judge, bindings};
use crate::quantities::{occurrences, with_quantities};
use crate::scope::{Locals, World};
use crate::steps::Options;

/// The first failure that the configuration of a `Halt::Fails` triggers: in the predicate of the
/// starts, a guard, a move, a property or `legitimate`.
pub fn diagnose_within(
    instance: &Instance,
    task: &Task,
    configuration: &[i64],
    budget: &Budget,
) -> Result<Option<Failure>, Stopped> {
    let interpreter = Interpreter::within(instance, budget);
    match evaluate_all(interpreter.world(), task, configuration).map_err(|trouble| *trouble) {
        Err(Trouble::Fails(failure)) => Ok(Some(failure)),
        Err(Trouble::Stopped(stopped)) => Err(stopped),
        Ok(()) | Err(Trouble::Unknown(_) | Trouble::Unsettled) => Ok(None),
    }
}

/// [`diagnose_within`], with no deadline and 4 GiB of memory.
pub fn diagnose(instance: &Instance, task: &Task, configuration: &[i64]) -> Option<Failure> {
    diagnose_within(instance, task, configuration, &Budget::with_memory(1 << 32)).ok().flatten()
}

/// Ends at the first failure. A part that is too large to evaluate is passed over, since the failure
/// may be in a later one.
fn evaluate_all(world: World, task: &Task, configuration: &[i64]) -> Attempt<()> {
    let protocol = &world.instance.protocol;
    let mut passed_over = Ok(());
    let mut attempt = |result: Attempt<()>| match result {
        Err(trouble) if matches!(*trouble, Trouble::Stopped(Stopped::Memory { .. } | Stopped::Limit(_))) => {
            passed_over = Err(trouble);
            Ok(())
        }
        Err(trouble) if matches!(*trouble, Trouble::Unknown(_) | Trouble::Unsettled) => Ok(()),
        result => result,
    };
    let of_predicate = |predicate| world.at(configuration).holds(predicate).map(drop);
    attempt(protocol.starts.iter().try_for_each(of_predicate))?;
    attempt(Options::of(world, configuration).map(drop))?;
    for property in &protocol.properties {
        let mut graph = Graph::new(world, task);
        let number = graph.add(configuration.to_vec());
        let all = bindings(world, property);
        for binding in all.iter().flatten() {
            attempt(try_binding(&mut graph, number, &property.form, binding))?;
        }
        attempt(all.map(drop))?;
    }
    attempt(protocol.legitimate.iter().try_for_each(of_predicate))?;
    passed_over
}

fn try_binding(graph: &mut Graph, number: usize, form: &Form, binding: &Locals) -> Attempt<()> {
    let evaluate = |graph: &mut Graph, judge: Judge| match form {
        Form::Step(predicate) => {
            graph.expand(number)?.try_for_each(|t| judge.over(graph, number, t, predicate).map(drop))
        }
        _ => form.predicates().into_iter().try_for_each(|predicate| judge.at(graph, number, predicate).map(drop)),
    };
    for occurrence in occurrences(graph.world, form, binding)? {
        occurrence.try_at(graph, number)?;
    }
    // The quantities take a search, so they are computed only if the predicate gets as far as one.
    match evaluate(graph, Judge { locals: binding, oracle: None }) {
        Err(trouble) if matches!(*trouble, Trouble::Unknown(_)) => with_quantities(graph, form, binding, evaluate),
        result => result,
    }
}
