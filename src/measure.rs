//! The stabilization time on one network, and the worst of each size.

use std::sync::Arc;
use std::time::Instant;

use stabcheck_lang::Instance;
use stabcheck_lang::model::Form;
use stabcheck_network::Network;
use stabcheck_reference::Unconfirmed;
use stabcheck_results::{Measure, MeasureSweep, WorstOfSize};
use stabcheck_verdict::{Budget, Measured, Measurement, ResourceLimit, Task, Unit};

use crate::error::{Error, Result};
use crate::question::Question;
use crate::resources::Engine;
use crate::sweep::{Answer, Scope, SweepPlan, Time};

pub const DEFAULT_PRECISION: f64 = 1e-6;

/// Floats cannot prove a narrower interval.
pub fn require_precision(precision: f64) -> Result<f64, &'static str> {
    let is_allowed = (1e-14..1.0).contains(&precision);
    is_allowed.then_some(precision).ok_or("expected a number from 1e-14 to below 1; `--exact` gives fractions")
}

pub fn measurement(unit: Unit) -> Measurement {
    Measurement { unit, precision: DEFAULT_PRECISION, exact: false }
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
            let mut outcome = question.time(&instance, measurement, &question.task(), budget)?;
            if let Ok(measured) = &mut outcome {
                question.confirm_longest_run(&instance, measured, budget)?;
            }
            let setting = self.setting.clone();
            let seconds = started.elapsed().as_secs_f64();
            Ok(Measure { setting, instance, unit: measurement.unit, outcome, seconds })
        })
    }

    pub fn measure_sweep(&self, scope: &Scope, measurement: Measurement) -> Result<MeasureSweep> {
        let started = Instant::now();
        let plan = SweepPlan::new(&self.about_convergence()?, scope)?;
        // The worst time may be on any graph.
        let keep_going = true;
        let mut results = plan.run(keep_going, None, move |question, instance, budget| {
            Ok(match question.time(&instance, measurement, &Task { witnesses: false, ..question.task() }, budget)? {
                Ok(measured) => Answer { time: Some(Box::new(Time { instance, measured })), ..Answer::default() },
                Err(stopped) => Answer { stopped: Some(stopped), ..Answer::default() },
            })
        })?;

        let setting = results.setting;
        let unit = measurement.unit;
        let mut sizes = Vec::new();
        for size in results.summary.sizes.values().filter(|size| size.graphs > 0) {
            let worst = results.summary.times.remove(&size.nodes).flatten().map(|time| {
                let Time { instance, measured } = *time;
                Measure { setting: setting.clone(), instance, unit, outcome: Ok(measured), seconds: 0.0 }
            });
            sizes.push(WorstOfSize { nodes: size.nodes, graphs: size.graphs, undecided: size.undecided, worst });
        }
        let coverage = plan.coverage();
        let undecided = results.summary.undecided;
        let stopped = results.stopped;
        Ok(MeasureSweep {
            setting,
            coverage,
            unit,
            sizes,
            undecided,
            stopped,
            seconds: started.elapsed().as_secs_f64(),
        })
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

    fn time(
        &self,
        instance: &Instance,
        measurement: Measurement,
        task: &Task,
        budget: &Budget,
    ) -> Result<Result<Measured, ResourceLimit>> {
        let measure = match self.resources.engine {
            Engine::Auto | Engine::Search | Engine::Proof => stabcheck_engine::measure,
            Engine::Reference => stabcheck_reference::measure,
        };
        self.unless_failed(measure(instance, task, &measurement, budget), instance, budget)
    }
}
