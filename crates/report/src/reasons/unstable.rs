//! Why `stable(P)` is false: a shortest run to a place where P is.

use std::collections::HashSet;

use stabcheck_lang::model::Goal;
use stabcheck_lang::{Configuration, Scheduler};
use stabcheck_semantics::scope::Scope;
use stabcheck_verdict::{Run, Step};

use crate::steps::steps_from;

/// The search gives up after this many steps, so that explaining never costs much more than checking did.
const STEPS: usize = 1_000_000;
/// It also gives up once it holds this many values.
const VALUES: usize = 1 << 22;

/// A configuration that the search has met, with the position of the one before it and the step from there.
struct Discovered {
    parent: usize,
    step: Step,
}

/// From the scope's configuration. The goal is false at the run's end, or of its last step.
pub(super) fn refuting_run(scope: &Scope, scheduler: Scheduler, goal: &Goal) -> Option<Run> {
    let is_refuted = |before: &Configuration, step: &Step| {
        goal_scope(scope, goal, before, step).holds(goal.predicate()).is_ok_and(|holds| !holds)
    };
    let start = scope.view.to_vec();
    let mut seen = HashSet::from([start.clone()]);
    let mut met = vec![Discovered { parent: 0, step: Step { moves: Vec::new(), configuration: start } }];
    let mut steps_left = STEPS;
    let mut position = 0;
    while position < met.len() && steps_left > 0 && met.len() * scope.view.len() < VALUES {
        let before = met[position].step.configuration.clone();
        for (step, _) in steps_from(scope.context, scheduler, &before, steps_left).unwrap_or_default() {
            steps_left -= 1;
            if is_refuted(&before, &step) {
                return Some(run_to(&met, position, step));
            }
            if seen.insert(step.configuration.clone()) {
                met.push(Discovered { parent: position, step });
            }
        }
        position += 1;
    }
    None
}

/// Where a goal is judged: on a step, or in the configuration after it.
pub(super) fn goal_scope<'s>(outer: &Scope<'s>, goal: &Goal, before: &'s [i64], step: &'s Step) -> Scope<'s> {
    let mut scope = match goal {
        Goal::Configuration(_) => outer.context.at(&step.configuration),
        Goal::Step(_) => Scope { step: Some((&step.moves, &step.configuration)), ..outer.context.at(before) },
    };
    scope.locals = outer.locals.clone();
    scope
}

fn run_to(met: &[Discovered], mut position: usize, last: Step) -> Run {
    let mut steps = vec![last];
    while position != 0 {
        steps.push(met[position].step.clone());
        position = met[position].parent;
    }
    steps.reverse();
    Run { start: met[0].step.configuration.clone(), steps }
}
