//! `sweep`: the verdicts on every instance, and a counterexample on the first that has one.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use stabcheck_lang::Instance;
use stabcheck_network::Network;
use stabcheck_results::{Check, Coverage, Listed, Reach, Sweep, Verdict};
use stabcheck_verdict::{Budget, Finding};

use super::learnt::Learnt;
use super::plan::{InstanceCheck, SweepPlan, SweepResults};
use super::record::{Answer, Verdicts};
use super::scope::Scope;
use crate::error::{Error, Result};
use crate::question::Question;
use crate::vacuity::{self, Probe};

impl Question {
    pub fn sweep(&self, scope: &Scope, keep_going: bool, journal: Option<&Path>) -> Result<Sweep> {
        self.require_property()?;
        let started = Instant::now();
        let plan = SweepPlan::new(self, scope)?;
        let results = plan.run(keep_going, journal, self.instance_check())?;
        self.report_sweep(results, plan.coverage(), started)
    }

    /// Decides the instances of one sweep, on all its threads. What they share belongs here.
    pub(super) fn instance_check(&self) -> InstanceCheck {
        let probes: Vec<_> = self.sweep_probes().into_iter().map(|probe| (probe, AtomicBool::new(false))).collect();
        Box::new(move |question, instance, budget| {
            let started = Instant::now();
            let (checked, reach) = question.decide(&instance, budget)?;
            let verdicts = Verdicts(checked.findings.iter().map(Verdict::of).collect());
            let stopped = checked.findings.into_iter().find_map(|finding| match finding {
                Finding::Undecided(stopped) => Some(stopped),
                Finding::Holds | Finding::Violated { .. } => None,
            });
            let holds = verdicts.0.iter().all(|verdict| *verdict == Verdict::Holds);
            let unmet = if holds { question.unmet(&instance, &probes, started.elapsed(), budget)? } else { Vec::new() };
            let learnt = Learnt {
                largest: reach.largest,
                is_conditional: !reach.conditions.is_empty(),
                grows_on: (reach.grows && stopped.is_some()).then(|| Box::new(instance.network)),
                ..Learnt::default()
            };
            Ok(Answer { verdicts, stopped, unmet, learnt, statistics: checked.statistics, ..Answer::default() })
        })
    }

    fn sweep_probes(&self) -> Vec<Probe> {
        [self.probes(), self.rule_probes()].concat()
    }

    /// The positions of the probes that this instance does not meet either. Each probe has a flag that
    /// is set once some instance has met it, and it is then never asked again.
    fn unmet(
        &self,
        instance: &Instance,
        probes: &[(Probe, AtomicBool)],
        spent: Duration,
        budget: &Budget,
    ) -> Result<Vec<usize>> {
        let open: Vec<_> = (0..probes.len()).filter(|&at| !probes[at].1.load(Ordering::Relaxed)).collect();
        let asked: Vec<_> = open.iter().map(|&at| &probes[at].0).collect();
        let mut unmet = Vec::new();
        for (at, is_met) in open.into_iter().zip(self.witnessed(instance, &asked, spent, budget)?) {
            if is_met {
                probes[at].1.store(true, Ordering::Relaxed);
            } else {
                unmet.push(at);
            }
        }
        Ok(unmet)
    }

    pub(super) fn report_sweep(&self, results: SweepResults, coverage: Coverage, started: Instant) -> Result<Sweep> {
        let SweepResults { setting, summary, stopped } = results;
        let first_violation = summary.violating.first().map(|first| self.witness(first)).transpose()?.flatten();
        let over_sizes = |mut all: Learnt, size| {
            all.add(size);
            all
        };
        let Learnt { largest, is_conditional, grows_on, .. } =
            summary.learnt.into_values().reduce(over_sizes).unwrap_or_default();
        let conditions = self.protocol.assumed.iter().filter(|_| is_conditional).map(|it| it.text.clone()).collect();
        let reach = Reach { largest, conditions, grows: grows_on.is_some(), ..Reach::default() };
        let growing = grows_on.filter(|_| summary.violating.is_empty());
        let first_growth = growing.map(|network| self.check_again(&network)).transpose()?.flatten();
        let mut sweep = Sweep {
            reach,
            first_growth: first_growth.filter(|check| check.reach.growth.is_some()),
            setting,
            coverage,
            properties: summary.tallies,
            sizes: summary.sizes.into_values().collect(),
            first_violation,
            violating: summary.violating,
            undecided: summary.undecided,
            stopped,
            caveats: Vec::new(),
            skipped: summary.reductions.into_iter().collect(),
            from_journal: summary.from_journal,
            methods: summary.methods,
            statistics: summary.statistics,
            seconds: started.elapsed().as_secs_f64(),
        };
        if sweep.verdict() != Verdict::Holds {
            sweep.reach.largest.clear();
        }
        if sweep.verdict() == Verdict::Holds && sweep.coverage.shard.is_none() {
            let probes = self.sweep_probes();
            sweep.caveats = vacuity::caveats(summary.unmet.iter().flatten().filter_map(|&at| probes.get(at)));
        }
        Ok(sweep)
    }

    /// Checks an instance again, this time for its traces, if the budget allows.
    fn check_again(&self, network: &Network) -> Result<Option<Check>> {
        self.resources.set_status("finding the counterexample");
        match (Self { resources: self.resources.with_grace_period(), ..self.clone() }).check(network) {
            Err(error) if error.limit().is_some() => Ok(None),
            check => check.map(Some),
        }
    }

    fn witness(&self, violating: &Listed) -> Result<Option<Check>> {
        let Some(check) = self.check_again(&violating.network)? else { return Ok(None) };
        match check.verdict() {
            Verdict::Violated => Ok(Some(check)),
            Verdict::Undecided => Ok(None),
            Verdict::Holds => {
                Err(Error::internal(format!("{} was recorded as violating, but is not", violating.network.arguments())))
            }
        }
    }
}
