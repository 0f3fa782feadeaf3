//! What a time is measured until, and whether the protocol stabilizes at all.

use std::sync::Arc;

use stabcheck_lang::Instance;
use stabcheck_lang::model::{Expr, Form};
use stabcheck_verdict::{Budget, Finding};

use crate::check::decide;
use crate::error::{Error, Result};
use crate::methods::with_properties;
use crate::question::Question;

/// The question with only the properties that a time stands on: closure and convergence, or convergence to the
/// predicate of `--until`. Any other could hold back a reduction.
pub fn about_stabilization(question: &Question) -> Result<Question> {
    let mut asked = match &question.setting.until {
        Some(target) => about_target(question, target)?,
        None if question.protocol.legitimate.is_none() => {
            let model = &question.setting.model;
            return Err(Error::input(format!("{model} has no `legitimate when ...`, so it has no stabilization time"))
                .note("`--until PREDICATE` measures the time until any other."));
        }
        None => question.asking(vec!["closure".to_owned(), "convergence".to_owned()], Vec::new())?,
    };
    asked.setting.only_time = false;
    asked.setting.until = None;
    Ok(asked)
}

fn about_target(question: &Question, text: &str) -> Result<Question> {
    let in_place = |error: Error| error.note(format!("In --until '{text}'."));
    // Only a predicate of one configuration can stand after `always`. A step may follow `converges to`.
    question.asking(Vec::new(), vec![format!("until: always {text}")]).map_err(in_place)?;
    let asked = question.asking(Vec::new(), vec![format!("until: converges to {text}")]).map_err(in_place)?;
    let target = target(&asked.protocol.properties[0].form).filter(|it| !it.has_quantity());
    let Some(target) = target else {
        return Err(in_place(Error::input(
            "a time is measured until a predicate of one configuration, with no quantity",
        )));
    };
    if asked.protocol.starts.iter().chain([target]).any(Expr::uses_faults) {
        return Err(in_place(Error::input("`--until` takes the place of `legitimate`, so `faults` cannot go with it")));
    }
    Ok(asked)
}

fn target(form: &Form) -> Option<&Expr> {
    if let Form::Converges(target) = form { Some(target) } else { None }
}

/// An instance of [`about_stabilization`] as the methods measure it: until `legitimate`, with its convergence alone.
pub(super) fn until_legitimate(instance: &Instance) -> Instance {
    let mut timed = instance.clone();
    let protocol = Arc::make_mut(&mut timed.protocol);
    protocol.legitimate = protocol.properties.iter().find_map(|property| target(&property.form)).cloned();
    protocol.properties.retain(|property| target(&property.form).is_some());
    timed
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stabilization {
    Holds,
    NotClosed,
    Diverges,
}

/// For a finite instance of [`about_stabilization`]. A finite time shows convergence. An infinite one does not refute
/// it, since a fair scheduler may delay for as long as it likes.
pub(super) fn stabilization(
    question: &Question,
    instance: &Instance,
    is_finite: bool,
    budget: &Budget,
) -> Result<Stabilization> {
    let properties = &instance.protocol.properties;
    let is_convergence = |property: usize| target(&properties[property].form).is_some();
    let open: Vec<_> = (0..properties.len()).filter(|&property| !is_finite || !is_convergence(property)).collect();
    let (checked, _) = decide(question, &with_properties(instance, &open), budget)?;
    let mut found = Ok(Stabilization::Holds);
    for (property, finding) in open.into_iter().zip(checked.findings) {
        match finding {
            Finding::Violated { .. } if is_convergence(property) => return Ok(Stabilization::Diverges),
            Finding::Violated { .. } => found = Ok(Stabilization::NotClosed),
            Finding::Undecided(why) if matches!(found, Ok(Stabilization::Holds)) => found = Err(Error::undecided(why)),
            Finding::Undecided(_) | Finding::Holds => {}
        }
    }
    found
}
