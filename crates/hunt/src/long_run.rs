//! A costly run on one instance, which bounds its worst case from below.

use std::time::Duration;

use stabcheck_lang::model::{Expr, StmtKind};
use stabcheck_lang::{Instance, Protocol};
use stabcheck_semantics::steps::admit;
use stabcheck_semantics::{Interpreter, confirm_run};
use stabcheck_verdict::{Budget, NoAnswer, ReferenceLimit, ResourceLimit, Run, Task, Unit};

use crate::compiled::Compiled;
use crate::dice::Dice;
use crate::guided::{Aim, Annealer, BestRun, Finisher, Plan, can_finish};
use crate::starts::Formula;
use crate::walker::Answer;
use crate::watch::{Watch, admit_starts, needs_search};
use crate::witness::Symptom;

/// A run that was found as the time ran out may take this much longer to replay.
const GRACE: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LongRun {
    /// From a start. The goal is false in each of its configurations, except perhaps the last.
    pub run: Run,
    pub cost: u64,
    /// Whether it ends in a deadlock outside the goal, or with a lap that the scheduler can repeat as often as it
    /// likes. The worst case is then infinite.
    pub is_endless: bool,
}

/// The costliest run until the goal that is found within `effort`, which counts operations by about the nanoseconds
/// that they take. The interpreter has replayed it and counted its cost.
pub fn long_run(
    instance: &Instance,
    task: &Task,
    unit: Unit,
    goal: &Expr,
    effort: u64,
    budget: &Budget,
) -> Result<LongRun, NoAnswer> {
    let search = Lengthening { instance, task, unit, goal, budget };
    search.confirm(search.find(None, Dice::new(0, 0), effort)?)
}

/// Refuses what no single run bounds, and what no run can be steered by.
pub fn admit_long_runs(protocol: &Protocol, task: &Task, goal: &Expr) -> Result<(), ReferenceLimit> {
    let mut has_coins = false;
    for statement in protocol.rules.iter().flat_map(|rule| &rule.body) {
        statement.walk(&mut |part| has_coins |= matches!(part.kind, StmtKind::With { .. } | StmtKind::Draw(..)));
    }
    if has_coins || task.fairness.is_random() {
        return Err(ReferenceLimit::TimeIsAMean);
    }
    if needs_search(goal) {
        return Err(ReferenceLimit::NotSteerable);
    }
    admit_starts(protocol)
}

pub(crate) struct Lengthening<'a> {
    pub instance: &'a Instance,
    pub task: &'a Task,
    pub unit: Unit,
    pub goal: &'a Expr,
    pub budget: &'a Budget,
}

impl Lengthening<'_> {
    pub fn find(&self, earlier: Option<&Plan>, mut dice: Dice, effort: u64) -> Answer<BestRun> {
        let Self { instance, task, unit, goal, budget } = *self;
        admit(Interpreter::within(instance, budget).context(), task)?;
        admit_long_runs(&instance.protocol, task, goal).map_err(ResourceLimit::from)?;
        let mut watch = Watch::new(&instance.protocol, []);
        watch.goal = goal.clone();
        let program = Compiled::new(instance, &watch, budget)?;
        let starts = Formula::new(instance, budget)?;
        let aim = Aim { unit, has_goal: true };
        let mut annealer = Annealer::new(instance, task, aim, &program, &starts, dice.split(), budget);
        if let Some(plan) = earlier {
            annealer.resume(plan)?;
        }
        if !can_finish(instance, task, unit) {
            return annealer.search(effort);
        }
        // A third of the effort is for annealing, a third for going back, and the rest for whichever is of use.
        let third = effort / 3;
        let mut found = annealer.search(third)?;
        if found.symptom.is_some() {
            return Ok(found);
        }
        let mut finisher = Finisher::new(instance, &program, unit, budget);
        finisher.go_back(&found.run, third)?;
        let has_reached_the_start = finisher.has_reached_the_start;
        if has_reached_the_start {
            finisher.climb(&found.run.start, &starts, &mut dice, 2 * third)?;
        }
        if let Some((run, cost)) = finisher.longer_than(&found.run)? {
            found = BestRun { run, cost, ..found };
        }
        if has_reached_the_start {
            return Ok(found);
        }
        let later = annealer.search(third)?;
        Ok(if later.symptom.is_some() || later.cost > found.cost {
            later
        } else {
            BestRun { plan: later.plan, ..found }
        })
    }

    /// Holds what the terms said against the interpreter.
    pub fn confirm(&self, BestRun { run, cost, symptom, .. }: BestRun) -> Answer<LongRun> {
        let Self { instance, task, unit, goal, .. } = *self;
        let budget = &Budget { deadline: self.budget.deadline.map(|deadline| deadline + GRACE), ..self.budget.clone() };
        match confirm_run(instance, task, &run, budget) {
            Ok(()) => {}
            Err(stabcheck_semantics::Unconfirmed::ResourceLimit(stopped)) => return Err(stopped.into()),
            Err(stabcheck_semantics::Unconfirmed::Rejected(why)) => panic!("a guided run does not replay: {why}"),
        }
        assert_eq!(stabcheck_reference::cost_of_run(instance, task, &run, unit, budget)?, cost, "a run has one cost");
        let interpreter = Interpreter::within(instance, budget);
        let context = interpreter.context();
        for time in 0..run.steps.len() + usize::from(symptom.is_some()) {
            budget.check_cancelled()?;
            assert!(!context.at(run.after(time)).holds(goal)?, "a guided run ends at its goal");
        }
        let is_as_said = match symptom {
            Some(Symptom::Deadlock) => {
                stabcheck_semantics::steps::guards(context, run.end())?.iter().all(Vec::is_empty)
            }
            Some(Symptom::Loop(first)) => run.after(first) == run.end(),
            Some(Symptom::Unsafe) | None => true,
        };
        assert!(is_as_said, "a guided run ends as it says");
        Ok(LongRun { run, cost, is_endless: symptom.is_some() })
    }
}
