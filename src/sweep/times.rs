//! `measure` as a table: the worst time of each size, for each cost, and how each bound fares.

use std::path::Path;
use std::time::Instant;

use stabcheck_lang::Instance;
use stabcheck_network::Network;
use stabcheck_results::{ClaimedBound, Coverage, Listed, Measure, MeasureSweep, Size, Tightest, Verdict, WorstOfSize};
use stabcheck_verdict::{Budget, Measured, Measurement, Reason, ResourceLimit, Statistics, Task, Unit};

use super::learnt::{Fraction, Learnt, Number, Slack, Time};
use super::plan::{InstanceCheck, SweepPlan, SweepResults};
use super::record::{Answer, GraphRecord, Place, Summary, Verdicts};
use super::scope::Scope;
use crate::decide::with_properties;
use crate::error::{Error, Result};
use crate::measure::{Measuring, limits};
use crate::question::{Question, instantiate};

impl Question {
    pub fn measure_sweep(&self, scope: &Scope, measuring: &Measuring, journal: Option<&Path>) -> Result<MeasureSweep> {
        let started = Instant::now();
        let plan = SweepPlan::new(&self.with_bounds(&measuring.bounds)?, scope)?.measuring(measuring);
        // The worst time may be on any graph.
        let keep_going = true;
        let asked = measuring.clone();
        let check: InstanceCheck =
            Box::new(move |question, instance, budget| question.times(&instance, &asked, budget));
        let results = plan.run(keep_going, journal, check)?;
        self.report_times(results, plan.coverage(), measuring, started)
    }

    /// The same table, for one instance.
    pub fn measure_table(&self, network: &Network, measuring: &Measuring) -> Result<MeasureSweep> {
        let started = Instant::now();
        let question = self.with_bounds(&measuring.bounds)?;
        let answer =
            self.resources.install(|budget| question.times(&question.instantiate(network)?, measuring, budget))?;
        let mut record = GraphRecord::new(Place { nodes: network.nodes(), ..Place::default() });
        record.add(network.clone(), answer);
        let mut summary = Summary::new(std::iter::empty());
        summary.add(record);
        let assumptions = self.protocol.assumptions.clone();
        let coverage = Coverage { only: Some(network.clone()), assumptions, ..Coverage::default() };
        let results = SweepResults { setting: self.setting.clone(), summary, stopped: None };
        self.report_times(results, coverage, measuring, started)
    }

    /// An instance has one verdict here, which says only whether all was measured.
    fn times(&self, instance: &Instance, measuring: &Measuring, budget: &Budget) -> Result<Answer> {
        Ok(match self.learn_times(instance, measuring, budget)? {
            Ok(learnt) => Answer { verdicts: Verdicts(vec![Verdict::Holds]), learnt, ..Answer::default() },
            Err(stopped) => Answer::undecided(stopped, 1),
        })
    }

    fn learn_times(
        &self,
        instance: &Instance,
        measuring: &Measuring,
        budget: &Budget,
    ) -> Result<Result<Learnt, ResourceLimit>> {
        let limits = limits(instance, budget)?;
        let without_bounds = (!limits.is_empty()).then(|| with_properties(instance, &[0]));
        let finite = match self.finite(without_bounds.as_ref().unwrap_or(instance), budget)? {
            Ok(finite) => finite,
            Err(stopped) => return Ok(Err(stopped)),
        };
        let task = Task { witnesses: false, ..self.task() };
        let network = &instance.network;
        let mut learnt = Learnt::default();
        for &unit in &measuring.costs {
            let bounds = || measuring.bounds.iter().zip(&limits).filter(|(bound, _)| bound.unit == unit);
            let is_too_close = |found: &Measured| {
                bounds().any(|(bound, limit)| bound.verdict(&found.worst, limit) == Verdict::Undecided)
            };
            let mut measured = self.time(&finite, measuring.of(unit), &task, budget)?;
            if measured.as_ref().is_ok_and(is_too_close) {
                measured = self.time(&finite, Measurement { exact: true, ..measuring.of(unit) }, &task, budget)?;
            }
            match measured {
                Ok(found) if is_too_close(&found) => {
                    return Ok(Err(ResourceLimit::GaveUp(Reason::Other(
                        "the time is too close to its bound to tell them apart".to_owned(),
                    ))));
                }
                Ok(Measured { worst, mean, worst_start, .. }) => {
                    learnt.times.push(Time {
                        network: network.clone(),
                        worst: Number(worst),
                        mean: Number(mean),
                        worst_start,
                    });
                }
                Err(stopped) => return Ok(Err(stopped)),
            }
        }
        for (bound, limit) in measuring.bounds.iter().zip(limits) {
            let time = learnt.times[measuring.position(bound.unit)].worst.clone();
            let is_violated = bound.verdict(&time.0, &limit) == Verdict::Violated;
            learnt.slacks.push(Slack { network: network.clone(), time, limit: Fraction(limit), is_violated });
        }
        Ok(Ok(learnt))
    }

    pub(super) fn report_times(
        &self,
        SweepResults { setting, summary, stopped }: SweepResults,
        coverage: Coverage,
        measuring: &Measuring,
        started: Instant,
    ) -> Result<MeasureSweep> {
        let question = Self { setting, resources: self.resources.with_grace_period(), ..self.about_convergence()? };
        let sizes: Vec<_> = summary.sizes.values().filter(|size| size.graphs > 0).collect();
        let learnt = |size: &Size| summary.learnt.get(&size.nodes);
        let mut costs = Vec::new();
        for (position, &unit) in measuring.costs.iter().enumerate() {
            let worst_of = |size: &&Size| {
                let time = learnt(size).and_then(|learnt| learnt.times.get(position));
                let worst = time.map(|time| question.worst(time, unit, measuring)).transpose()?;
                Ok(WorstOfSize { nodes: size.nodes, graphs: size.graphs, undecided: size.undecided, worst })
            };
            costs.push((unit, sizes.iter().map(worst_of).collect::<Result<Vec<_>>>()?));
        }
        let mut bounds = Vec::new();
        for (position, bound) in measuring.bounds.iter().enumerate() {
            let tightest: Vec<_> = sizes.iter().map(|size| learnt(size)?.slacks.get(position).map(tightest)).collect();
            let failing = tightest.iter().flatten().find(|tightest| tightest.verdict == Verdict::Violated);
            let violation =
                failing.map(|failing| question.again(&failing.network, measuring.of(bound.unit))).transpose()?;
            let limit = bound.limit.clone();
            bounds.push(ClaimedBound {
                text: bound.to_string(),
                unit: bound.unit,
                is_strict: bound.is_strict,
                limit,
                tightest,
                violation: violation.flatten(),
            });
        }
        let (unit, sizes) = costs.remove(0);
        Ok(MeasureSweep {
            setting: question.setting,
            coverage,
            unit,
            sizes,
            other_costs: costs,
            bounds,
            violation: None,
            undecided: summary
                .undecided
                .into_iter()
                .map(|listed| Listed { properties: Vec::new(), ..listed })
                .collect(),
            stopped,
            from_journal: summary.from_journal,
            seconds: started.elapsed().as_secs_f64(),
        })
    }

    fn worst(
        &self,
        Time { network, worst, mean, worst_start }: &Time,
        unit: Unit,
        measuring: &Measuring,
    ) -> Result<Measure> {
        // It was built once, so it needs no deadline, and the times must not be lost to one.
        let instance = instantiate(&self.protocol, network, &Budget::with_memory(self.resources.budget.memory))?;
        let fits = |(slot, &value): (&stabcheck_lang::instance::Slot, _)| slot.domain.position(value).is_some();
        if instance.slots.len() != worst_start.len() || !instance.slots.iter().zip(worst_start).all(fits) {
            return Err(Error::input("the journal is damaged: a worst start is no configuration of its network"));
        }
        let again = self.resources.shows_runs.then(|| self.again(network, measuring.of(unit))).transpose()?.flatten();
        let measured = again.and_then(|again| again.outcome.ok()).unwrap_or_else(|| Measured {
            worst: worst.0.clone(),
            worst_start: worst_start.clone(),
            longest_run: None,
            mean: mean.0.clone(),
            histogram: Vec::new(),
            statistics: Statistics::default(),
        });
        // The recorded time bounds every instance of the size, and not only this one.
        let outcome = Ok(Measured { worst: worst.0.clone(), worst_start: worst_start.clone(), ..measured });
        Ok(Measure {
            setting: self.setting.clone(),
            instance,
            unit,
            outcome,
            open: None,
            violation: None,
            covered: Default::default(),
            seconds: 0.0,
        })
    }

    /// Measures an instance again, this time for its longest run, if the budget allows.
    fn again(&self, network: &Network, measurement: Measurement) -> Result<Option<Measure>> {
        self.resources.set_status("finding a longest run");
        match self.measure(network, measurement) {
            Err(error) if error.limit().is_some() => Ok(None),
            measure => measure.map(|measure| measure.outcome.is_ok().then_some(measure)),
        }
    }
}

fn tightest(Slack { network, time, limit, is_violated }: &Slack) -> Tightest {
    let verdict = if *is_violated { Verdict::Violated } else { Verdict::Holds };
    Tightest { network: network.clone(), time: time.0.clone(), limit: limit.0.clone(), verdict }
}
