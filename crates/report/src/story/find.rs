//! The stories in each kind of report.

use std::borrow::Cow;

use stabcheck_lang::model::{Cost, Expr, ExprKind, Form, Property, Quantity};
use stabcheck_lang::{Configuration, Instance};
use stabcheck_results::{Check, Exploration, Found, Measure, QuantityAtEnd, Report, Setting, Simulation};
use stabcheck_verdict::{Counterexample, Ending, Finding, Run, Task, Unit, Value};

use super::evidence::{Evidence, Exhibit, broken_assumptions};
use super::run::Story;
use super::why;
use crate::Options;
use crate::names::Names;
use crate::reasons::Explainer;

impl<'a> Story<'a> {
    pub fn first_of(report: &'a Report, options: &'a Options) -> Option<Self> {
        let of_check = |check: &'a Check| Self::of_check(check, options).next();
        let of_measure = |measure| Self::of_measure(measure, options);
        let of_report = |report| Self::first_of(report, options);
        if let Some(violation) = report.violation() {
            return of_check(violation);
        }
        match report {
            Report::Check(check) => of_check(check),
            Report::Sweep(sweep) => of_check(sweep.first_violation.as_ref().or(sweep.first_growth.as_ref())?),
            Report::Measure(measure) => of_measure(measure),
            Report::MeasureSweep(sweep) => match sweep.failing() {
                Some(failing) => of_measure(failing),
                None => sweep.sizes.iter().rev().flat_map(|size| &size.worst).find_map(of_measure),
            },
            Report::Range(range) => range.rows.iter().flat_map(|row| &row.report).find_map(of_report),
            Report::Suite(suite) => suite.claims.iter().flat_map(|claim| &claim.reports).find_map(of_report),
            Report::Simulation(simulation) => Self::of_simulation(simulation, options),
            Report::Exploration(explored) => Some(Self::of_exploration(explored, options)),
            Report::Found(found) => Self::of_found(found, options),
            Report::Unanswered(_) => None,
        }
    }

    /// Each counterexample, and then the runs that leave the rest undecided.
    pub fn of_check(check: &'a Check, options: &'a Options) -> impl Iterator<Item = Self> {
        let counterexamples = (0..check.findings.len()).filter_map(|at| Self::of_property(check, at, options));
        counterexamples.chain(Self::of_open_runs(check, options))
    }

    /// The run that breaks an assumption, and the one whose values pass their limit.
    pub fn of_open_runs(check: &'a Check, options: &Options) -> impl Iterator<Item = Self> + use<'a> {
        let instance = &check.instance;
        let breach = check.reach.breach.as_ref().map(|run| Self::of_breach(instance, run, options));
        let growing = |run| Self::new(instance, "A run in which the values grow", Cow::Borrowed(run), &[], options);
        breach.into_iter().chain(check.reach.growth.as_ref().map(growing))
    }

    /// The counterexample to the property at this position, if it has one.
    pub fn of_property(check: &'a Check, position: usize, options: &Options) -> Option<Self> {
        let Finding::Violated { counterexample: Some(found), .. } = &check.findings[position] else { return None };
        let instance = &check.instance;
        let property = &instance.protocol.properties[position];
        let mut case = Exhibit::new(instance, &check.setting, position, found);
        case.quantities = check.quantities.iter().filter(|quantity| quantity.property == position).collect();
        let trap = case.trap();
        let Evidence { lines, bound } = case.evidence(trap.as_ref());
        let run = bound.and_then(|bound| bound.run.as_ref()).unwrap_or(&found.run);
        let mut subject = property.form.predicates();
        if found.ending == Ending::Deadlock {
            subject.extend(instance.protocol.own_rules().iter().map(|rule| &rule.guard));
        }
        let mut story = Self::new(instance, &title(instance, property, found), Cow::Borrowed(run), &subject, options);
        story.trap = trap;
        if let Form::LeadsTo(..) = property.form {
            story.milestones.push((found.premise, "the premise holds".to_owned()));
        }
        story.why = why::explain(&story, property, found, check.setting.fairness());
        if lines.is_empty() {
            story.why.extend(why::quantities(&story, &case.quantities, found));
        }
        story.reasons = lines;
        // The run goes on past the step where a bound is false, to show the cost.
        let counted_from = match found.ending {
            Ending::Overrun => Some(found.premise),
            _ => bound.map(|_| found.run.steps.len()),
        };
        if let Some(from) = counted_from {
            story.milestones.push((from, "the bound is false, and the count begins".to_owned()));
            if counts_rounds(property) {
                story.mark_rounds(&check.setting, from);
            }
        }
        if let Some(bound) = bound {
            story.tell_cost(bound, found.run.steps.len());
        }
        Some(story)
    }

    /// Says what the steps after `from` cost.
    fn tell_cost(&mut self, bound: &QuantityAtEnd, from: usize) {
        if bound.value == Value::Infinite {
            self.back_to = (from..self.run.steps.len()).find(|&steps| self.run.after(steps) == self.run.end());
        }
        self.why.push(why::cost(self, bound, from));
    }

    /// Says where each round ends, counting from after this many steps.
    fn mark_rounds(&mut self, setting: &Setting, from: usize) {
        let counted = Run { start: self.run.after(from).clone(), steps: self.run.steps[from..].to_vec() };
        for (round, steps) in round_ends(self.names.instance, setting, &counted).into_iter().enumerate() {
            self.milestones.push((from + steps, format!("round {} ends", round + 1)));
        }
    }

    fn of_breach(instance: &'a Instance, run: &'a Run, options: &Options) -> Self {
        let subject: Vec<_> = instance.protocol.assumed.iter().map(|assumed| &assumed.holds).collect();
        let mut story = Self::new(instance, "A run that breaks the assumption", Cow::Borrowed(run), &subject, options);
        story.why.push("The last configuration is outside the assumption, so no run was followed further.".to_owned());
        story.reasons = broken_assumptions(story.names, &story.interpreter, run.end());
        story
    }

    pub fn of_measure(measure: &'a Measure, options: &Options) -> Option<Self> {
        let found = measure.outcome.as_ref().ok()?;
        let run = found.longest_run.as_ref()?;
        let title = match found.worst {
            Value::Between(..) => "The longest run that was found",
            Value::Exact(_) | Value::Infinite => "A longest run, from the worst start",
        };
        let instance = &measure.instance;
        let mut story = Self::new(instance, title, Cow::Borrowed(run), &target(instance), options);
        if measure.unit == Unit::Rounds {
            story.mark_rounds(&measure.setting, 0);
        }
        // A run that only shows a lower end may stop anywhere.
        let has_arrived = story.interpreter.is_legitimate(run.end()).unwrap_or(matches!(found.worst, Value::Exact(_)));
        if has_arrived {
            story.why.push(match &measure.setting.until {
                Some(until) => format!("`{until}` holds in the last configuration."),
                None => "The last configuration is legitimate.".to_owned(),
            });
        }
        Some(story)
    }

    pub fn of_simulation(simulation: &'a Simulation, options: &Options) -> Option<Self> {
        let instance = &simulation.instance;
        let subject = explored_subject(instance);
        Some(Self::new(instance, "One random run", Cow::Borrowed(simulation.run.as_ref()?), &subject, options))
    }

    pub fn of_exploration(Exploration { instance, run, .. }: &'a Exploration, options: &Options) -> Self {
        Self::new(instance, "The run", Cow::Borrowed(run), &explored_subject(instance), options)
    }

    pub fn of_found(found: &'a Found, options: &Options) -> Option<Self> {
        let instance = &found.check.instance;
        let predicate = Found::predicate_of(&instance.protocol)?;
        let run = found.run()?;
        let mut story = Self::new(instance, "A run to it", Cow::Borrowed(run), &[predicate], options);
        story.why.push("The last configuration satisfies the predicate.".to_owned());
        story.reasons = Explainer::new(story.names, story.interpreter.context().at(run.end())).lines(predicate);
        Some(story)
    }

    /// A run of no steps.
    pub fn of_configuration(instance: &'a Instance, configuration: &Configuration, options: &Options) -> Self {
        let run = Run { start: configuration.clone(), steps: Vec::new() };
        Self::new(instance, "", Cow::Owned(run), &target(instance), options)
    }
}

/// The numbers of steps after which the rounds of a run end.
pub(crate) fn round_ends(instance: &Instance, setting: &Setting, run: &Run) -> Vec<usize> {
    let task = Task { scheduler: setting.scheduler(), fairness: setting.fairness(), reduce: false, witnesses: false };
    let interpreter = stabcheck_semantics::Interpreter::new(instance);
    // The run has been replayed, so its guards have values.
    stabcheck_reference::round_ends(instance, &task, run, interpreter.context().budget).unwrap_or_default()
}

fn target(instance: &Instance) -> Vec<&Expr> {
    instance.protocol.legitimate.iter().collect()
}

/// What a run is about that no one property has asked for.
pub(crate) fn explored_subject(instance: &Instance) -> Vec<&Expr> {
    let mut subject = target(instance);
    if subject.is_empty() {
        subject.extend(instance.protocol.properties.iter().flat_map(|property| property.form.predicates()));
    }
    subject
}

fn title(instance: &Instance, property: &Property, found: &Counterexample) -> String {
    let binding: Vec<_> = found.binding.iter().map(|&pick| Names::of(instance).pick(pick)).collect();
    if binding.is_empty() {
        format!("Counterexample to {}", property.name)
    } else {
        format!("Counterexample to {}, with {}", property.name, binding.join(", "))
    }
}

fn counts_rounds(property: &Property) -> bool {
    let mut is_most_rounds = |part: &Expr| match &part.kind {
        ExprKind::Quantity(quantity) => matches!(**quantity, Quantity::Most(Cost::Rounds, _)),
        _ => false,
    };
    property.form.predicates().into_iter().any(|predicate| predicate.contains(&mut is_most_rounds))
}
