//! The stabilization time on one network.

mod bound;

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Instant;

use stabcheck_lang::Instance;
use stabcheck_lang::model::Form;
use stabcheck_network::Network;
use stabcheck_reference::Unconfirmed;
use stabcheck_results::Measure;
use stabcheck_verdict::{Budget, Measured, Measurement, ResourceLimit, Task, Unit};

pub use self::bound::{UNITS, WrittenBound, limits, word};
use crate::error::{Error, Result};
use crate::question::Question;
use crate::resources::{Engine, Wanted};
use crate::unbounded::{Follower, is_finite};

pub const DEFAULT_PRECISION: f64 = 1e-6;

/// Floats cannot prove a narrower interval.
pub fn require_precision(precision: f64) -> Result<f64, &'static str> {
    let is_allowed = (1e-14..1.0).contains(&precision);
    is_allowed.then_some(precision).ok_or("expected a number from 1e-14 to below 1; `--exact` gives fractions")
}

/// What a table of times is to have.
#[derive(Clone)]
pub struct Measuring {
    /// At least one, none twice, and that of each bound among them.
    pub costs: Vec<Unit>,
    pub bounds: Vec<WrittenBound>,
    pub precision: f64,
    pub exact: bool,
}

impl Measuring {
    /// Without any cost or bound, it counts steps.
    pub fn new(asked: &[Unit], bounds: Vec<WrittenBound>) -> Self {
        let mut costs = Vec::new();
        for unit in asked.iter().copied().chain(bounds.iter().map(|bound| bound.unit)) {
            costs.extend((!costs.contains(&unit)).then_some(unit));
        }
        costs.extend(costs.is_empty().then_some(Unit::Steps));
        Self { costs, bounds, precision: DEFAULT_PRECISION, exact: false }
    }

    pub fn of(&self, unit: Unit) -> Measurement {
        Measurement { unit, precision: self.precision, exact: self.exact }
    }

    pub fn position(&self, unit: Unit) -> usize {
        self.costs.iter().position(|&cost| cost == unit).expect("each bound's cost is measured")
    }
}

impl Question {
    /// Drops the properties that have nothing to do with the time, and could hold back a reduction.
    pub fn about_convergence(&self) -> Result<Self> {
        if self.resources.engine == Engine::Proof {
            return Err(Error::input("a proof cannot compute times; leave out `--engine proof`"));
        }
        if self.protocol.legitimate.is_none() {
            let model = &self.setting.model;
            return Err(Error::input(format!("{model} has no `legitimate when ...`, so it has no stabilization time")));
        }
        let mut question = self.clone();
        let properties = &mut Arc::make_mut(&mut question.protocol).properties;
        properties.retain(|property| property.of_legitimacy && matches!(property.form, Form::Converges(_)));
        Ok(question)
    }

    pub fn measure(&self, network: &Network, measurement: Measurement) -> Result<Measure> {
        let question = self.about_convergence()?;
        let started = Instant::now();
        self.resources.install(|budget| {
            let instance = question.instantiate(network)?;
            let mut setting = self.setting.clone();
            let finite = if is_finite(&instance.protocol) {
                Ok(Cow::Borrowed(&instance))
            } else {
                question.follower(&instance, budget).describing().finite_twin()?.map(|(twin, reach)| {
                    setting.notes.extend(reach.sentences());
                    Cow::Owned(twin)
                })
            };
            let mut outcome = match finite {
                Ok(finite) => question.time(&finite, measurement, &question.task(), budget)?,
                Err(stopped) => Err(stopped),
            };
            if let Ok(measured) = &mut outcome {
                question.confirm_longest_run(&instance, measured, budget)?;
            }
            let seconds = started.elapsed().as_secs_f64();
            Ok(Measure {
                setting,
                instance,
                unit: measurement.unit,
                outcome,
                open: None,
                violation: None,
                covered: Default::default(),
                seconds,
            })
        })
    }

    /// An instance with the same runs that the engines can take, or why none is known.
    pub fn finite<'a>(
        &self,
        instance: &'a Instance,
        budget: &Budget,
    ) -> Result<Result<Cow<'a, Instance>, ResourceLimit>> {
        if is_finite(&instance.protocol) {
            return Ok(Ok(Cow::Borrowed(instance)));
        }
        Ok(self.follower(instance, budget).finite_twin()?.map(|(twin, _)| Cow::Owned(twin)))
    }

    fn follower<'a>(&'a self, instance: &'a Instance, budget: &'a Budget) -> Follower<'a> {
        Follower::new(self, instance, self.decider(Wanted::Verdicts, budget))
    }

    /// If the budget runs out before the run is confirmed, the run is dropped and the time is kept.
    fn confirm_longest_run(&self, instance: &Instance, measured: &mut Measured, budget: &Budget) -> Result<()> {
        let confirm = |run| stabcheck_reference::confirm_run(instance, &self.task(), run, budget);
        match measured.longest_run.as_ref().map(confirm) {
            Some(Err(Unconfirmed::Rejected(why))) => {
                return Err(Error::internal(format!("the longest run does not replay: {why}")));
            }
            Some(Err(Unconfirmed::ResourceLimit(_))) => measured.longest_run = None,
            Some(Ok(())) | None => {}
        }
        Ok(())
    }

    /// Of a finite instance.
    pub fn time(
        &self,
        instance: &Instance,
        measurement: Measurement,
        task: &Task,
        budget: &Budget,
    ) -> Result<Result<Measured, ResourceLimit>> {
        let measure = match self.resources.engine {
            Engine::Auto | Engine::Search | Engine::Proof => stabcheck_search::measure,
            Engine::Reference => stabcheck_reference::measure,
        };
        self.unless_failed(measure(instance, task, &measurement, budget), instance, budget)
    }
}
