//! What a step costs in steps, moves and rounds.

use stabcheck_lang::Instance;
use stabcheck_lang::model::RuleId;
use stabcheck_semantics::Interpreter;
use stabcheck_semantics::fairness::{Constraint, keeps_waiting};
use stabcheck_semantics::steps::guards;
use stabcheck_verdict::{Budget, Move, NoAnswer, Run, Task, Unit};

/// What the current round still waits for, as positions among the constraints of [`Rounds`]. It is empty
/// between two rounds.
pub(crate) type Pending = Vec<usize>;

/// A round waits for each node that is enabled at its beginning, until that has moved or been disabled. Under weak
/// and strong fairness it waits for each fair rule in the same way.
pub(crate) struct Rounds<'a> {
    instance: &'a Instance,
    constraints: Vec<Constraint>,
}

impl<'a> Rounds<'a> {
    pub fn new(instance: &'a Instance, task: &Task) -> Self {
        let mut groups = vec![None];
        if task.fairness.forbids_starvation() {
            groups.extend(instance.protocol.fair_groups().into_iter().map(Some));
        }
        let mut constraints = Vec::new();
        for node in 0..instance.network.nodes() {
            constraints.extend(groups.iter().map(|&group| Constraint { node, group }));
        }
        Self { instance, constraints }
    }

    /// Whether a round begins with this step.
    pub fn begins(&self, pending: &Pending, moves: &[Move]) -> bool {
        pending.is_empty() && correct_moves(self.instance, moves) > 0
    }

    /// What is pending after a step. `was` and `is` are each node's enabled rules before and after it.
    pub fn after(&self, pending: &Pending, was: &[Vec<RuleId>], moves: &[Move], is: &[Vec<RuleId>]) -> Pending {
        let mut pending =
            if self.begins(pending, moves) { (0..self.constraints.len()).collect() } else { pending.clone() };
        pending.retain(|&position| {
            let owed = self.constraints[position];
            let stays_enabled = owed.is_enabled(was) && owed.is_enabled(is);
            stays_enabled && !owed.is_moved_by(moves) && keeps_waiting(self.instance, &was[owed.node], &is[owed.node])
        });
        pending
    }
}

/// How many nodes move that are not Byzantine.
pub(crate) fn correct_moves(instance: &Instance, moves: &[Move]) -> u32 {
    moves.iter().filter(|made| !instance.protocol.is_byzantine(&made.rules)).count() as u32
}

/// What a whole run costs. It does not ask whether the run is possible.
pub fn cost_of_run(instance: &Instance, task: &Task, run: &Run, unit: Unit, budget: &Budget) -> Result<u64, NoAnswer> {
    let moves_of_steps = run.steps.iter().map(|step| u64::from(correct_moves(instance, &step.moves)));
    match unit {
        Unit::Steps => Ok(moves_of_steps.map(|moves| moves.min(1)).sum()),
        Unit::Moves => Ok(moves_of_steps.sum()),
        Unit::Rounds => Ok(follow_rounds(instance, task, run, budget)?.begun),
    }
}

/// For each round that ends within a run, the number of steps after which it has ended.
pub fn round_ends(instance: &Instance, task: &Task, run: &Run, budget: &Budget) -> Result<Vec<usize>, NoAnswer> {
    Ok(follow_rounds(instance, task, run, budget)?.ends)
}

#[derive(Default)]
struct RoundsOfRun {
    begun: u64,
    ends: Vec<usize>,
}

fn follow_rounds(instance: &Instance, task: &Task, run: &Run, budget: &Budget) -> Result<RoundsOfRun, NoAnswer> {
    let interpreter = Interpreter::within(instance, budget).under(task.scheduler);
    let rounds = Rounds::new(instance, task);
    let mut found = RoundsOfRun::default();
    let mut pending = Pending::new();
    let mut was = guards(interpreter.context(), &run.start)?;
    for (before, step) in run.steps.iter().enumerate() {
        budget.spend(1)?;
        let is = guards(interpreter.context(), &step.configuration)?;
        found.begun += u64::from(rounds.begins(&pending, &step.moves));
        pending = rounds.after(&pending, &was, &step.moves, &is);
        if pending.is_empty() && found.begun > found.ends.len() as u64 {
            found.ends.push(before + 1);
        }
        was = is;
    }
    Ok(found)
}
