//! Confirms that a bound on a `most` is false by one run alone, with no search.

use dashu_int::UBig;
use dashu_ratio::RBig;
use stabcheck_lang::Instance;
use stabcheck_lang::model::{Cost, Expr, Form, Goal, Quantity};
use stabcheck_semantics::failure::{Eval, EvalError};
use stabcheck_semantics::number::Number;
use stabcheck_semantics::property::{PropertyScope, binding_with};
use stabcheck_semantics::scope::{Context, Locals, QuantityValues};
use stabcheck_semantics::steps::guards;
use stabcheck_semantics::{Interpreter, Unconfirmed, confirm_run};
use stabcheck_verdict::{Budget, Counterexample, Run, Task, Unit};

use crate::costs::time_of_run;
use crate::quantities::{Occurrence, occurrences};

/// An interval needs an upper end, so this power of two stands for all larger finite values. To tell them apart from
/// it, a property would need a number with over a thousand digits.
const BITS_OF_A_HUGE_VALUE: usize = 4096;

/// The property must be false after the `premise` for every value of one `most` that the later steps leave possible.
/// The counters of `bounded:K` run on past the premise, which allows no step that fresh ones would not.
pub(crate) fn confirm(
    instance: &Instance,
    task: &Task,
    property: usize,
    counterexample: &Counterexample,
    budget: &Budget,
) -> Result<(), Unconfirmed> {
    let reject = |reason: &str| Err(Unconfirmed::Rejected(reason.to_owned()));
    let Counterexample { binding, run, premise, .. } = counterexample;
    let Some(property) = instance.protocol.properties.get(property) else {
        return reject("the protocol has no such property");
    };
    let Form::Always(predicate) = &property.form else { return reject("only `always` can be overrun") };
    let interpreter = Interpreter::within(instance, budget).under(task.scheduler);
    let context = interpreter.context();
    let Some(binding) = binding_with(context, property, binding)? else {
        return reject("the binding is not one that the property's `for` gives");
    };
    if *premise > run.steps.len() {
        return reject("the premise is placed after the end of the run");
    }
    confirm_run(instance, task, run, budget)?;
    let tail = Run { start: run.after(*premise).clone(), steps: run.steps[*premise..].to_vec() };
    for occurrence in occurrences(context, &property.form, &binding)? {
        let Quantity::Most(cost, goal) = occurrence.quantity else { continue };
        let scope = PropertyScope { locals: &occurrence.locals, quantities: None };
        let mut possible = vec![Number::Infinite];
        if let Some(least) = least_cost(context, task, scope, cost, goal, tail.clone())? {
            let most = UBig::ONE << BITS_OF_A_HUGE_VALUE;
            possible.push(Number::Between(RBig::from(least), RBig::from(most)));
        }
        let mut refutes = true;
        for value in possible {
            let assumed = Assumed { occurrence: &occurrence, value };
            refutes &= is_false(context, predicate, &binding, &assumed, &tail.start)?;
        }
        if refutes {
            return Ok(());
        }
    }
    reject("the run does not cost enough to make the property false")
}

/// What a run costs until its goal. It is `None` if the time is infinite, since the run ends in a deadlock before.
fn least_cost(
    context: Context,
    task: &Task,
    scope: PropertyScope,
    cost: &Cost,
    goal: &Goal,
    mut run: Run,
) -> Eval<Option<u64>> {
    let holds_over = |run: &Run, time: usize, predicate: &Expr| {
        let step = &run.steps[time];
        scope.holds(context, run.after(time), Some((&step.moves, &step.configuration)), predicate)
    };
    let mut has_arrived = false;
    for time in 0..=run.steps.len() {
        context.budget.check_cancelled()?;
        has_arrived = match goal {
            Goal::Configuration(goal) => scope.holds(context, run.after(time), None, goal)?,
            Goal::Step(goal) => time < run.steps.len() && holds_over(&run, time, goal)?,
        };
        if has_arrived {
            run.steps.truncate(time);
            break;
        }
    }
    let unit = match cost {
        Cost::Steps => Unit::Steps,
        Cost::Moves => Unit::Moves,
        Cost::Rounds => Unit::Rounds,
        Cost::Count(counted) => {
            let mut count = 0;
            for time in 0..run.steps.len() {
                count += u64::from(holds_over(&run, time, counted)?);
            }
            return Ok(Some(count));
        }
    };
    if !has_arrived && guards(context, run.end())?.iter().all(Vec::is_empty) {
        return Ok(None);
    }
    time_of_run(context, task, &run, unit).map(Some)
}

/// One quantity's value. No other has any.
struct Assumed<'a> {
    occurrence: &'a Occurrence<'a>,
    value: Number,
}

impl QuantityValues for Assumed<'_> {
    fn quantity(&self, quantity: &Quantity, locals: &Locals, _: &[i64]) -> Option<Number> {
        self.occurrence.is(quantity, locals).then(|| self.value.clone())
    }
}

/// A predicate that the value does not settle, or that fails with it, is not known to be false.
fn is_false(context: Context, predicate: &Expr, binding: &Locals, assumed: &Assumed, at: &[i64]) -> Eval<bool> {
    match (PropertyScope { locals: binding, quantities: Some(assumed) }).holds(context, at, None, predicate) {
        Ok(holds) => Ok(!holds),
        Err(error) if matches!(*error, EvalError::ResourceLimit(_)) => Err(error),
        Err(_) => Ok(false),
    }
}
