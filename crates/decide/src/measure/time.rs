//! One time of a finite instance.

use stabcheck_lang::Instance;
use stabcheck_semantics::{Unconfirmed, confirm_run};
use stabcheck_verdict::{Budget, Measured, Measurement, ResourceLimit};

use crate::error::{Error, Result};
use crate::failure::explain;
use crate::methods::Engine;
use crate::question::Question;

pub struct Timed {
    pub measured: Measured,
    /// Why the worst time is only known to lie between a run and a proved bound.
    pub open: Option<ResourceLimit>,
}

pub(super) fn time(
    question: &Question,
    instance: &Instance,
    measurement: Measurement,
    budget: &Budget,
) -> Result<Timed> {
    let measure = match question.resources.engine {
        Engine::Auto | Engine::Search => stabcheck_search::measure,
        Engine::Proof => return Err(Error::input("a proof cannot compute times; leave out `--engine proof`")),
        Engine::Reference => stabcheck_reference::measure,
    };
    let measured = measure(instance, &question.task(), &measurement, budget);
    Ok(Timed { measured: measured.map_err(|why| explain(question, why, instance, budget))?, open: None })
}

/// If the budget runs out before the run is confirmed, the run is dropped and the time is kept.
pub fn confirm_longest_run(
    question: &Question,
    instance: &Instance,
    measured: &mut Measured,
    budget: &Budget,
) -> Result<()> {
    let Some(run) = &measured.longest_run else { return Ok(()) };
    match confirm_run(instance, &question.task(), run, budget) {
        Err(Unconfirmed::Rejected(why)) => {
            return Err(Error::internal(format!("the longest run does not replay: {why}")));
        }
        Err(Unconfirmed::ResourceLimit(_)) => measured.longest_run = None,
        Ok(()) => {}
    }
    Ok(())
}
