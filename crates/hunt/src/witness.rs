//! From a run that looks wrong to a counterexample. The interpreter alone judges it.

use hashbrown::HashMap;
use stabcheck_lang::model::{Expr, Form, Goal, Property};
use stabcheck_lang::{Configuration, Instance};
use stabcheck_semantics::Unconfirmed;
use stabcheck_semantics::failure::Eval;
use stabcheck_semantics::property::{PropertyScope, bindings, picks};
use stabcheck_semantics::scope::Context;
use stabcheck_verdict::{Budget, Counterexample, Ending, Move, Run, Task, TrapState};

use crate::walker::Answer;
use crate::watch;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// A position among the protocol's properties.
    pub property: usize,
    pub counterexample: Counterexample,
}

impl Violation {
    /// Those of the run, and one for each state of a livelock.
    pub fn steps(&self) -> usize {
        let Counterexample { run, ending, .. } = &self.counterexample;
        run.steps.len() + if let Ending::Livelock(states) = ending { states.len() } else { 0 }
    }

    /// Whether the interpreter confirms it.
    pub(crate) fn replays(&self, instance: &Instance, task: &Task, budget: &Budget) -> Answer<bool> {
        match stabcheck_reference::replay(instance, task, self.property, &self.counterexample, budget) {
            Ok(()) => Ok(true),
            Err(Unconfirmed::Rejected(_)) => Ok(false),
            Err(Unconfirmed::ResourceLimit(stopped)) => Err(stopped.into()),
        }
    }
}

/// What looks wrong with a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Symptom {
    /// Its last configuration, or its last step, breaks a property.
    Unsafe,
    Deadlock,
    /// It ends in the configuration that it had after this many steps.
    Loop(usize),
}

/// The first of these properties that the run violates. The counterexample begins at the last start that it can.
pub(crate) fn find(context: Context, properties: &[usize], run: &Run, symptom: Symptom) -> Eval<Option<Violation>> {
    let starts = watch::starts(&context.instance.protocol);
    for &position in properties {
        let property = &context.instance.protocol.properties[position];
        for binding in bindings(context, property)? {
            let scope = PropertyScope { locals: &binding, quantities: None };
            let judge = Judge { context, scope, starts: starts.as_ref(), run };
            if let Some(found) = judge.counterexample(property, symptom)? {
                let counterexample = Counterexample { binding: picks(&binding), ..found };
                return Ok(Some(Violation { property: position, counterexample }));
            }
        }
    }
    Ok(None)
}

/// A run and one binding of a property. A *time* is a number of steps.
struct Judge<'a> {
    context: Context<'a>,
    scope: PropertyScope<'a>,
    starts: Option<&'a Expr>,
    run: &'a Run,
}

impl Judge<'_> {
    fn counterexample(&self, property: &Property, symptom: Symptom) -> Eval<Option<Counterexample>> {
        let end = self.run.steps.len();
        // The time at which the run has come to its deadlock or its loop.
        let settled = match symptom {
            Symptom::Unsafe => return self.safety(&property.form),
            Symptom::Deadlock => end,
            Symptom::Loop(first) => first,
        };
        let mut premise = None;
        let start = match &property.form {
            Form::Converges(target) => self.last_start(self.missed_since(target)?, settled)?,
            Form::LeadsTo(condition, target) => {
                premise = self.last_time(self.missed_since(target)?, settled, |time| self.holds(condition, time))?;
                let Some(premise) = premise else { return Ok(None) };
                self.last_start(0, premise)?
            }
            Form::EventuallyAlways(Goal::Configuration(predicate)) => {
                if self.last_time(settled, end, |time| Ok(!self.holds(predicate, time)?))?.is_none() {
                    return Ok(None);
                }
                self.last_start(0, settled)?
            }
            Form::Always(_) | Form::Step(_) | Form::EventuallyAlways(Goal::Step(_)) => None,
        };
        let Some(start) = start else { return Ok(None) };
        let ending = if symptom == Symptom::Deadlock { Ending::Deadlock } else { Ending::Livelock(self.trap(settled)) };
        let premise = premise.map_or(0, |premise| premise - start);
        Ok(Some(Counterexample { binding: Vec::new(), run: self.part(start, settled), premise, ending }))
    }

    fn safety(&self, form: &Form) -> Eval<Option<Counterexample>> {
        let end = self.run.steps.len();
        let (latest, ending) = match form {
            Form::Always(predicate) if !self.holds(predicate, end)? => (end, Ending::Configuration),
            Form::Step(predicate) if !self.holds_over_last_step(predicate)? => (end - 1, Ending::Step),
            _ => return Ok(None),
        };
        let Some(start) = self.last_start(0, latest)? else { return Ok(None) };
        Ok(Some(Counterexample { binding: Vec::new(), run: self.part(start, end), premise: 0, ending }))
    }

    fn holds(&self, predicate: &Expr, time: usize) -> Eval<bool> {
        self.scope.holds(self.context, self.run.after(time), None, predicate)
    }

    fn holds_over_last_step(&self, predicate: &Expr) -> Eval<bool> {
        let Some(last) = self.run.steps.last() else { return Ok(true) };
        let before = self.run.after(self.run.steps.len() - 1);
        self.scope.holds(self.context, before, Some((&last.moves, &last.configuration)), predicate)
    }

    /// The time from which the target never holds. It is past the end if the target holds there.
    fn missed_since(&self, target: &Expr) -> Eval<usize> {
        let met = self.last_time(0, self.run.steps.len(), |time| self.holds(target, time))?;
        Ok(met.map_or(0, |time| time + 1))
    }

    fn last_start(&self, earliest: usize, latest: usize) -> Eval<Option<usize>> {
        self.last_time(earliest, latest, |time| {
            let configuration = self.run.after(time);
            let mut values = self.context.instance.slots.iter().zip(configuration);
            let is_within = values.all(|(slot, &value)| slot.domain.position(value).is_some());
            Ok(is_within && self.starts.map_or(Ok(true), |starts| self.context.at(configuration).holds(starts))?)
        })
    }

    fn last_time(&self, earliest: usize, latest: usize, test: impl Fn(usize) -> Eval<bool>) -> Eval<Option<usize>> {
        for time in (earliest..=latest).rev() {
            self.context.budget.check_cancelled()?;
            if test(time)? {
                return Ok(Some(time));
            }
        }
        Ok(None)
    }

    fn part(&self, from: usize, to: usize) -> Run {
        Run { start: self.run.after(from).clone(), steps: self.run.steps[from..to].to_vec() }
    }

    /// The configurations from this time on, each with the choices that the run made there.
    fn trap(&self, first: usize) -> Vec<TrapState> {
        let mut states: Vec<TrapState> = Vec::new();
        let mut numbers: HashMap<&Configuration, usize> = HashMap::new();
        for time in first..self.run.steps.len() {
            let configuration = self.run.after(time);
            let number = *numbers.entry(configuration).or_insert(states.len());
            if number == states.len() {
                states.push(TrapState { configuration: configuration.clone(), counters: None, choices: Vec::new() });
            }
            let moves = self.run.steps[time].moves.iter();
            let choice: Vec<Move> = moves.map(|made| Move { coins: Vec::new(), ..made.clone() }).collect();
            if !states[number].choices.contains(&choice) {
                states[number].choices.push(choice);
            }
        }
        states
    }
}
