//! Turns what a method says of a failing model into an error with its place and cause.

use stabcheck_lang::Instance;
use stabcheck_verdict::{Budget, NoAnswer};

use crate::error::Error;
use crate::question::{Question, fails};

/// A spent budget becomes an error too, of the kind that leaves the question open.
pub fn explain(question: &Question, no_answer: NoAnswer, instance: &Instance, budget: &Budget) -> Error {
    let configuration = match no_answer {
        NoAnswer::ResourceLimit(stopped) => return Error::undecided(stopped),
        NoAnswer::NoStart => {
            let mut conditions = vec!["`init`"];
            conditions.extend(question.setting.from.is_some().then_some("`--from`"));
            conditions.extend((!question.setting.start.is_empty()).then_some("`--start`"));
            return Error::no_start(conditions.join(" and "));
        }
        NoAnswer::ModelError(configuration) => configuration,
    };
    match stabcheck_reference::diagnose_within(instance, &question.task(), &configuration, budget) {
        Ok(Some(failure)) => fails(failure, &instance.protocol, Some(instance)),
        Ok(None) => Error::internal("the engine met a failure of the model that the interpreter does not"),
        Err(stopped) => Error::undecided(stopped),
    }
}
