//! Looks for a violation on one instance: with the solver, which finds short ones however rare their starts are, and
//! by guided runs, which find long ones.

use stabcheck_ground::{Ground, Predicate, Term, unroll_within};
use stabcheck_lang::build::{make, under};
use stabcheck_lang::model::{Expr, ExprKind, Form, Goal};
use stabcheck_lang::{Instance, Protocol};
use stabcheck_semantics::Interpreter;
use stabcheck_semantics::property::{bindings, picks};
use stabcheck_semantics::scope::Context;
use stabcheck_semantics::steps::admit;
use stabcheck_verdict::{Budget, NoAnswer, ResourceLimit, Task, Unit};

use crate::capped::{capped, carrier, has_caps};
use crate::compiled::Compiled;
use crate::dice::Dice;
use crate::guided::{Aim, Annealer, BestRun};
use crate::starts::Formula;
use crate::walker::Answer;
use crate::watch::{self, Watch};
use crate::witness::{self, Violation};

/// The solver gets this many times the effort of the guided runs, since it has nothing to show until it is done.
const SOLVER_TO_GUIDED: u64 = 3;

pub(crate) struct Attack<'a> {
    pub instance: &'a Instance,
    pub task: &'a Task,
    /// The positions of the properties to violate. Neither they nor the starts may need a search.
    pub properties: &'a [usize],
    /// About the solver's nanoseconds for each unrolled term, since that is what one step of a run costs it.
    pub effort: u64,
    pub budget: &'a Budget,
}

impl Attack<'_> {
    /// What it finds was replayed.
    pub fn run(&self, dice: &mut Dice) -> Answer<Option<Violation>> {
        match self.by_solver()? {
            Some(violation) => Ok(Some(violation)),
            None => self.by_guided_runs(dice),
        }
    }

    pub fn by_solver(&self) -> Answer<Option<Violation>> {
        let Self { instance, task, properties, effort, budget } = *self;
        admit(Interpreter::within(instance, budget).context(), task)?;
        let mut asked: Vec<_> =
            properties.iter().map(|&position| instance.protocol.properties[position].clone()).collect();
        asked.push(carrier(Form::Always(watch::assumptions(&instance.protocol))));
        let protocol = Protocol { properties: asked, ..Protocol::clone(&instance.protocol) };
        let finite = capped(instance, protocol);
        let mut ground = unroll_within(&finite, budget)?;
        keep_runs_real(&mut ground, instance, &finite);
        let effort = effort * ground.terms.count() as u64;
        let found = match stabcheck_proof::refute(&finite, &ground, task, effort, budget) {
            Err(NoAnswer::ResourceLimit(ResourceLimit::GaveUp(_) | ResourceLimit::Memory { .. })) => None,
            found => found?,
        };
        self.if_replayed(
            found.map(|(position, counterexample)| Violation { property: properties[position], counterexample }),
        )
    }

    pub fn by_guided_runs(&self, dice: &mut Dice) -> Answer<Option<Violation>> {
        let Self { instance, task, properties, effort, budget } = *self;
        let interpreter = Interpreter::within(instance, budget).under(task.scheduler);
        let mut watch =
            Watch::new(&instance.protocol, properties.iter().map(|&position| &instance.protocol.properties[position]));
        let has_goal = self.draw_goal(interpreter.context(), &mut watch, dice)?;
        // A run with many rounds is a fair one.
        let unit = if task.fairness.forbids_starvation() { Unit::Rounds } else { Unit::Moves };
        let program = Compiled::new(instance, &watch, budget)?;
        let starts = Formula::new(instance, budget)?;
        let effort = effort * program.terms() as u64 / SOLVER_TO_GUIDED;
        let mut annealer =
            Annealer::new(instance, task, Aim { unit, has_goal }, &program, &starts, dice.split(), budget);
        let BestRun { run, symptom: Some(symptom), .. } = annealer.search(effort)? else { return Ok(None) };
        self.if_replayed(witness::find(interpreter.context(), properties, &run, symptom)?)
    }

    /// Gives the watch the target of one liveness property, under one binding. Where there are other properties it
    /// may give none, so that runs also go on past every target.
    fn draw_goal(&self, context: Context, watch: &mut Watch, dice: &mut Dice) -> Answer<bool> {
        let protocol = &self.instance.protocol;
        // Without `init`, whatever follows a target could also be a start.
        let may_go_on = protocol.starts.is_some() && dice.one_in(3);
        let mut goals = Vec::new();
        for property in self.properties.iter().map(|&position| &protocol.properties[position]) {
            match &property.form {
                Form::Converges(target) | Form::EventuallyAlways(Goal::Configuration(target)) => {
                    goals.push((property, None, target));
                }
                Form::LeadsTo(premise, target) => goals.push((property, Some(premise), target)),
                Form::Always(_) | Form::Step(_) | Form::EventuallyAlways(Goal::Step(_)) => {}
            }
        }
        if goals.is_empty() || (may_go_on && goals.len() < self.properties.len()) {
            return Ok(false);
        }
        let &(property, premise, target) = dice.pick(&goals);
        let bindings = bindings(context, property)?;
        if bindings.is_empty() {
            return Ok(false);
        }
        let binding = dice.pick(&bindings);
        let values = picks(binding);
        // A fraction or a collection has no literal.
        if values.len() < binding.len() {
            return Ok(false);
        }
        let bound = |predicate: &Expr| {
            let literal =
                |value, local: usize| make(ExprKind::Literal(value), protocol.locals[local].sort, predicate.span);
            under(
                values.iter().map(|pick| (pick.local, literal(pick.value, pick.local.0))).collect(),
                predicate.clone(),
            )
        };
        watch.goal = bound(target);
        if let Some(premise) = premise {
            watch.premise = bound(premise);
        }
        Ok(true)
    }

    /// A loop may turn out to be unfair, or to need luck with the coins.
    fn if_replayed(&self, found: Option<Violation>) -> Answer<Option<Violation>> {
        let Some(violation) = found else { return Ok(None) };
        Ok(violation.replays(self.instance, self.task, self.budget)?.then_some(violation))
    }
}

/// Narrows the starts to the real ones, and lets no node move past an assumption or a cap. It stays enabled there, so
/// that is no deadlock. The last property, which holds the assumptions, is taken away.
fn keep_runs_real(ground: &mut Ground, real: &Instance, finite: &Instance) {
    let carrier = ground.properties.pop().expect("the assumptions come last");
    let stabcheck_ground::Form::Always(assumed) = carrier.cases[0].form else { unreachable!("it is an invariant") };
    let terms = &mut ground.terms;
    let mut of_starts = vec![assumed];
    for (slot, (real, finite)) in real.slots.iter().zip(&finite.slots).enumerate() {
        if real.floor.is_some() {
            let least = real.domain.value(0) - finite.domain.value(0);
            let digit = terms.digit(slot);
            let is_too_low = terms.less_than(digit, least);
            of_starts.extend([terms.not(is_too_low), terms.less_than(digit, least + real.domain.size() as i64)]);
        }
    }
    let starts = ground.starts.unwrap_or(Predicate { holds: Term::TRUE, fails: Term::FALSE });
    let is_possible = terms.and(of_starts);
    if is_possible == Term::TRUE {
        return;
    }
    let fails = terms.and([starts.fails, is_possible]);
    ground.starts = Some(Predicate { holds: terms.and([starts.holds, is_possible]), fails });
    let some_move_fails = terms.or(ground.nodes.iter().map(|node| node.fails));
    let none_fails = terms.not(some_move_fails);
    for node in &mut ground.nodes {
        node.fails = if has_caps(real) { Term::FALSE } else { terms.and([node.fails, assumed]) };
        for choice in &mut node.choices {
            choice.guard = terms.and([choice.guard, assumed, none_fails]);
        }
    }
}
