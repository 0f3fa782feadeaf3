//! What a run costs in steps, moves and rounds.

use stabcheck_lang::Instance;
use stabcheck_semantics::Interpreter;
use stabcheck_semantics::failure::Eval;
use stabcheck_semantics::fairness::Round;
use stabcheck_semantics::scope::Context;
use stabcheck_semantics::steps::guards;
use stabcheck_verdict::{Budget, Move, NoAnswer, Run, Task, Unit};

/// How many nodes move that are not Byzantine.
pub(crate) fn correct_moves(instance: &Instance, moves: &[Move]) -> u32 {
    moves.iter().filter(|made| !instance.protocol.is_byzantine(&made.rules)).count() as u32
}

/// What a whole run costs. It does not ask whether the run is possible.
pub fn cost_of_run(instance: &Instance, task: &Task, run: &Run, unit: Unit, budget: &Budget) -> Result<u64, NoAnswer> {
    let interpreter = Interpreter::within(instance, budget).under(task.scheduler);
    Ok(time_of_run(interpreter.context(), task, run, unit)?)
}

pub(crate) fn time_of_run(context: Context, task: &Task, run: &Run, unit: Unit) -> Eval<u64> {
    let moves_of_steps = run.steps.iter().map(|step| u64::from(correct_moves(context.instance, &step.moves)));
    match unit {
        Unit::Steps => Ok(moves_of_steps.map(|moves| moves.min(1)).sum()),
        Unit::Moves => Ok(moves_of_steps.sum()),
        Unit::Rounds => Ok(follow_rounds(context, task, run)?.begun),
    }
}

/// For each round that ends within a run, the number of steps after which it has ended.
pub fn round_ends(instance: &Instance, task: &Task, run: &Run, budget: &Budget) -> Result<Vec<usize>, NoAnswer> {
    let interpreter = Interpreter::within(instance, budget).under(task.scheduler);
    Ok(follow_rounds(interpreter.context(), task, run)?.ends)
}

#[derive(Default)]
struct RoundsOfRun {
    begun: u64,
    ends: Vec<usize>,
}

fn follow_rounds(context: Context, task: &Task, run: &Run) -> Eval<RoundsOfRun> {
    let mut found = RoundsOfRun::default();
    let mut round = Round::default();
    let mut was = guards(context, &run.start)?;
    for (before, step) in run.steps.iter().enumerate() {
        context.budget.spend(1)?;
        let is = guards(context, &step.configuration)?;
        found.begun += u64::from(round.follow(&context.instance.protocol, task.fairness, &was, &step.moves, &is));
        if round.is_over() && found.begun > found.ends.len() as u64 {
            found.ends.push(before + 1);
        }
        was = is;
    }
    Ok(found)
}
