//! The values that a claim may expect: times, counts and sizes.

use dashu_int::UBig;
use stabcheck_decide::check::check;
use stabcheck_lang::Instance;
use stabcheck_lang::model::Home;
use stabcheck_results::{Report, Setting, Verdict};
use stabcheck_verdict::{DecidingLimit, Finding, Unit, Value};

use super::format::{Subject, Target};
use super::number::{Expected, show};
use super::trial::{Extent, Trial, TrialOutcome, decided, require_counterexample, why_undecided};
use stabcheck_decide::Question;
use stabcheck_decide::measure::Measuring;
use stabcheck_decide::{Error, Result};
use stabcheck_decide::{Resources, Wanted};
use stabcheck_sweep::{SweepPlan, larger, measure_graph, measure_sweep};

impl Trial<'_> {
    pub fn value(&self, subject: &Subject, expected: &Expected) -> Result<TrialOutcome> {
        let exact = |count: UBig| Value::Exact(count.into());
        let (found, report) = match subject {
            Subject::Largest(expression) => return self.largest(expression, expected),
            Subject::Time(unit) => self.time(*unit).map(|(time, report)| (time, Some(report)))?,
            Subject::Violations | Subject::ViolatingGraphs => {
                self.violations().map(|(count, report)| (exact(count), Some(report)))?
            }
            Subject::Configurations => (exact(self.most(&self.question()?, |it| Ok(it.configurations()))?), None),
            Subject::NodeStates(node) => (exact(self.most(&self.question()?, |it| node_states(it, *node))?), None),
            Subject::Legitimate => (exact(self.legitimate()?), None),
        };
        if matches!(found, Value::Between(_, upper) if upper.is_infinite()) {
            return Err(Error::undecided(DecidingLimit::NoUpperBound));
        }
        Ok(TrialOutcome { text: show(&found), is_expected: expected.matches(&found), reports: Vec::from_iter(report) })
    }

    fn time(&self, unit: Unit) -> Result<(Value, Report)> {
        let question = self.question()?;
        let measuring = Measuring::new(&[unit], Vec::new());
        let (measures, report) = match self.target {
            Target::Graph(graph) => {
                let (question, graph) = graph.admit(&question)?;
                let measure = measure_graph(&question, &graph, measuring.of(unit))?;
                (vec![measure.clone()], Report::Measure(Box::new(measure)))
            }
            Target::Sweep(scope) => {
                let sweep = measure_sweep(&question, scope, &measuring, None)?;
                let worst = sweep.sizes.iter().filter_map(|size| size.worst.clone()).collect();
                (worst, Report::MeasureSweep(Box::new(sweep)))
            }
        };
        // The time of a protocol that does not stabilize is a value like any other.
        let lacks_graph = matches!(&report, Report::MeasureSweep(sweep) if !sweep.is_finished());
        if let Some(stopped) = measures.iter().find_map(|measure| measure.stopped()) {
            return Err(Error::undecided(stopped.clone()));
        } else if lacks_graph {
            return Err(why_undecided(&report));
        }
        let times = measures.into_iter().filter_map(|measure| Some(measure.outcome.ok()?.worst));
        Ok((times.reduce(|a, b| larger(&a, &b)).ok_or_else(|| why_undecided(&report))?, report))
    }

    /// The violating configurations on a network, or the violating graphs of a sweep's worst size.
    fn violations(&self) -> Result<(UBig, Report)> {
        let question = self.model.question(self.setting, &self.counting())?;
        if matches!(self.target, Target::Graph(_)) && question.protocol.properties.len() != 1 {
            return Err(Error::input("`violations` is about one property: name it with `properties` or `prove`"));
        }
        let report = self.decide(&question, Extent::AllGraphs)?;
        let count = match &report {
            Report::Check(check) => match &check.findings[0] {
                Finding::Violated { violations: Some(violations), .. } => violations.clone(),
                Finding::Violated { violations: None, .. } => {
                    return Err(Error::undecided(DecidingLimit::NotCounted));
                }
                Finding::Holds | Finding::Undecided(_) => UBig::ZERO,
            },
            Report::Sweep(sweep) if sweep.sizes.iter().all(|size| size.undecided == 0) => {
                sweep.sizes.iter().map(|size| size.violating).max().unwrap_or(0).into()
            }
            _ => return Err(why_undecided(&report)),
        };
        if decided(&report)? == Verdict::Violated {
            require_counterexample(&report)?;
        }
        Ok((count, report))
    }

    fn legitimate(&self) -> Result<UBig> {
        let setting = Setting { properties: vec!["closure".to_owned()], ..self.setting.clone() };
        let question = self.model.question(&setting, &self.counting())?;
        self.most(&question, |instance| {
            let check = check(&question, &instance.network)?;
            check.legitimate.clone().ok_or_else(|| why_undecided(&Report::Check(Box::new(check))))
        })
    }

    fn counting(&self) -> Resources {
        Resources { wanted: Wanted::Counts, ..self.resources.clone() }
    }

    /// The largest count on any instance of the target.
    fn most(&self, question: &Question, count: impl Fn(&Instance) -> Result<UBig>) -> Result<UBig> {
        let plan = match self.target {
            Target::Sweep(scope) => SweepPlan::new(question, scope)?,
            Target::Graph(graph) => {
                let (question, graph) = graph.admit(question)?;
                return count(&question.instantiate(&graph.listed)?);
            }
        };
        let mut most = None;
        plan.each_graph(|_, networks| {
            for network in networks {
                self.resources.check_cancelled()?;
                let instance = question.admitted_instance(&network, &question.resources.budget)?;
                most = most.take().max(instance.as_ref().map(&count).transpose()?);
            }
            Ok(())
        })?;
        most.ok_or_else(|| Error::input("the sweep covers no network, so nothing was counted"))
    }
}

/// The product of the domains of a node's variables and outgoing registers.
fn node_states(instance: &Instance, node: Option<usize>) -> Result<UBig> {
    let mut states = vec![UBig::ONE; instance.network.nodes()];
    for slot in &instance.slots {
        if !matches!(instance.protocol.variables[slot.variable.0].home, Home::Channel { .. }) {
            states[slot.owner] *= slot.domain.size();
        }
    }
    let chosen = node.map_or(states.iter().max(), |node| states.get(node));
    chosen.cloned().ok_or_else(|| Error::input("`node` is not a node of this network"))
}
