//! Confirms a counterexample, trusting nothing in it.

mod rejection;
mod stepper;
mod trap;

use stabcheck_lang::Instance;
use stabcheck_lang::model::{Expr, Form, Goal};
use stabcheck_verdict::{Budget, Counterexample, Ending, Move, ResourceLimit, Run, Task};

pub use self::rejection::Unconfirmed;
use self::rejection::{Confirmed, reject, require};
use self::stepper::Stepper;
use crate::bounds::Counters;
use crate::failure::Eval;
use crate::interpreter::Interpreter;
use crate::property::{PropertyScope, binding_with};
use crate::scope::{Context, Locals};
use crate::steps::{admit, guards};

/// Computes the `most`, `expected` and `chance` in a property. That takes a search of the state space,
/// so it is the one thing that replay asks of a checker.
///
/// It runs `test` with the values that the quantities have in these configurations.
pub type QuantitySolver = fn(
    context: Context,
    task: &Task,
    form: &Form,
    binding: &Locals,
    configurations: &[&[i64]],
    test: &dyn Fn(PropertyScope) -> Eval<Vec<bool>>,
) -> Eval<Vec<bool>>;

/// Whether a counterexample really violates the protocol's property at this position.
pub fn replay(
    instance: &Instance,
    task: &Task,
    property: usize,
    counterexample: &Counterexample,
    solver: QuantitySolver,
    budget: &Budget,
) -> Result<(), Unconfirmed> {
    let interpreter = Interpreter::within(instance, budget).under(task.scheduler);
    let context = interpreter.context();
    let Some(property) = instance.protocol.properties.get(property) else {
        return reject("the protocol has no such property");
    };
    if let Err(ResourceLimit::GaveUp(reason)) = admit(context, task) {
        return reject(reason.to_string());
    }
    let Some(binding) = binding_with(context, property, &counterexample.binding)? else {
        return reject("the binding is not one that the property's `for` gives");
    };
    let Counterexample { run, premise, .. } = counterexample;
    require(*premise <= run.steps.len(), "the premise is placed after the end of the run")?;
    require(*premise == 0 || matches!(property.form, Form::LeadsTo(..)), "only `leads to` has a premise")?;
    let stepper = Stepper { context, task };
    let counters = stepper.run(run, *premise)?;
    Replayer { stepper, form: &property.form, binding, solver }.ending(counterexample, counters)
}

/// Whether the scheduler and the coins allow a run from a start, such as a longest or a simulated one.
pub fn confirm_run(instance: &Instance, task: &Task, run: &Run, budget: &Budget) -> Result<(), Unconfirmed> {
    let interpreter = Interpreter::within(instance, budget).under(task.scheduler);
    Stepper { context: interpreter.context(), task }.run(run, 0).map(drop)
}

struct Replayer<'a> {
    stepper: Stepper<'a>,
    form: &'a Form,
    binding: Locals,
    solver: QuantitySolver,
}

impl Replayer<'_> {
    fn ending(&self, counterexample: &Counterexample, counters: Option<Counters>) -> Confirmed {
        let Counterexample { run, premise, ending, .. } = counterexample;
        let target = match (self.form, ending) {
            (Form::Always(predicate), Ending::Configuration) => {
                return require(!self.holds(predicate, run.end(), None)?, "the property is true at the end");
            }
            (Form::Step(predicate), Ending::Step) => return self.last_step(predicate, run),
            (Form::Converges(target), Ending::Deadlock | Ending::Livelock(_)) => target,
            (Form::LeadsTo(condition, target), Ending::Deadlock | Ending::Livelock(_)) => {
                let holds = self.holds(condition, run.after(*premise), None)?;
                require(holds, "the premise is false where the counterexample places it")?;
                target
            }
            (Form::EventuallyAlways(goal), Ending::Deadlock | Ending::Livelock(_)) => {
                self.confirm_end(run, ending, counters)?;
                return require(
                    self.has_lapse(goal, run, ending)?,
                    "the predicate is never false once the run is there",
                );
            }
            (
                Form::Always(_) | Form::Step(_) | Form::Converges(_) | Form::LeadsTo(..) | Form::EventuallyAlways(_),
                _,
            ) => {
                return reject("this kind of counterexample does not refute this kind of property");
            }
        };
        let mut visited: Vec<&[i64]> = (*premise..=run.steps.len()).map(|steps| run.after(steps).as_slice()).collect();
        let in_run = visited.len();
        self.confirm_end(run, ending, counters)?;
        if let Ending::Livelock(states) = ending {
            visited.extend(states.iter().map(|state| state.configuration.as_slice()));
        }
        match self.truths(target, &visited, None)?.into_iter().position(|holds| holds) {
            Some(place) if place < in_run => reject(format!("the target is reached after {} steps", premise + place)),
            Some(place) => reject(format!("the target is reached in state {} of the trap", place - in_run + 1)),
            None => Ok(()),
        }
    }

    /// Confirms that the run comes to a fair trap, or else to a deadlock.
    fn confirm_end(&self, run: &Run, ending: &Ending, counters: Option<Counters>) -> Confirmed {
        if let Ending::Livelock(states) = ending {
            return trap::confirm(self.stepper, states, run.end(), counters.as_ref());
        }
        match guards(self.stepper.context, run.end())?.iter().position(|rules| !rules.is_empty()) {
            Some(node) => reject(format!("the end is no deadlock: node {} is enabled", self.stepper.name(node))),
            None => Ok(()),
        }
    }

    /// Whether the predicate of `eventually always` is false in the deadlock, or somewhere in the trap.
    fn has_lapse(&self, goal: &Goal, run: &Run, ending: &Ending) -> Eval<bool> {
        let context = self.stepper.context;
        let property_scope = PropertyScope { locals: &self.binding, quantities: None };
        match (ending, goal) {
            (Ending::Livelock(states), _) => property_scope.is_false_in(context, goal, states),
            (_, Goal::Configuration(predicate)) => Ok(!property_scope.holds(context, run.end(), None, predicate)?),
            (_, Goal::Step(_)) => Ok(false),
        }
    }

    /// Whether a predicate of the property holds in each of these configurations. Only a quantity makes that
    /// search beyond them, so without one the size of the instance does not matter.
    fn truths(&self, predicate: &Expr, configurations: &[&[i64]], step: Option<(&[Move], &[i64])>) -> Eval<Vec<bool>> {
        let Stepper { context, task } = self.stepper;
        let test = |property_scope: PropertyScope| {
            let holds = |configuration: &&[i64]| {
                context.budget.check_cancelled()?;
                property_scope.holds(context, configuration, step, predicate)
            };
            configurations.iter().map(holds).collect()
        };
        if self.form.predicates().into_iter().any(Expr::has_quantity) {
            (self.solver)(context, task, self.form, &self.binding, configurations, &test)
        } else {
            test(PropertyScope { locals: &self.binding, quantities: None })
        }
    }

    fn holds(&self, predicate: &Expr, configuration: &[i64], step: Option<(&[Move], &[i64])>) -> Eval<bool> {
        Ok(self.truths(predicate, &[configuration], step)?[0])
    }

    fn last_step(&self, predicate: &Expr, run: &Run) -> Confirmed {
        let Some(last) = run.steps.last() else { return reject("there is no step to break the property") };
        let holds = self.holds(predicate, run.after(run.steps.len() - 1), Some((&last.moves, &last.configuration)))?;
        require(!holds, "the last step satisfies the property")
    }
}
