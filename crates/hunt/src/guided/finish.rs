//! Makes a run longer by exact searches: from ever earlier configurations of it, and then from other starts.

use stabcheck_lang::{Configuration, Instance, Scheduler};
use stabcheck_verdict::{Budget, Run, Task, Unit};

use super::changes::{change_start, keeps};
use super::heights::Heights;
use crate::compiled::Compiled;
use crate::dice::Dice;
use crate::starts::Formula;
use crate::walker::{Answer, unless_out_of_time};

/// Exact heights are smooth enough for one temperature.
const TEMPERATURE: f64 = 0.5;
/// About the nanoseconds for a try beside its search.
const WORK_FOR_A_TRY: u64 = 400;

/// Whether each single move is a step that the scheduler may take, and that costs 1.
pub(crate) fn can_finish(instance: &Instance, task: &Task, unit: Unit) -> bool {
    unit != Unit::Rounds
        && task.scheduler != Scheduler::Synchronous
        && task.fairness.bound().is_none()
        && instance.protocol.byzantine.is_none()
}

pub(crate) struct Finisher<'a> {
    instance: &'a Instance,
    heights: Heights<'a>,
    unit: Unit,
    best: Option<Ending>,
    /// Whether it has searched from the start of the run.
    pub has_reached_the_start: bool,
}

/// The first steps of the given run, and then the most single moves from a configuration.
struct Ending {
    kept_steps: usize,
    from: Configuration,
    height: u32,
    cost: u64,
}

impl<'a> Finisher<'a> {
    pub fn new(instance: &'a Instance, program: &'a Compiled, unit: Unit, budget: &'a Budget) -> Self {
        Self {
            instance,
            heights: Heights::new(instance, program, budget),
            unit,
            best: None,
            has_reached_the_start: false,
        }
    }

    /// Searches from the run's last configuration, then from the one before, and so on until the effort is spent.
    pub fn go_back(&mut self, run: &Run, effort: u64) -> Answer<()> {
        let mut cost_so_far = self.cost(run);
        for steps in (0..=run.steps.len()).rev() {
            if let Some(dropped) = run.steps.get(steps) {
                cost_so_far -= if self.unit == Unit::Moves { dropped.moves.len() as u64 } else { 1 };
            }
            let Some(height) = unless_out_of_time(self.heights.of(run.after(steps), effort))?.flatten() else {
                return Ok(());
            };
            self.consider(steps, cost_so_far, run.after(steps), height);
        }
        self.has_reached_the_start = true;
        Ok(())
    }

    /// Anneals the start, by its exact height. `effort` includes what was spent on going back.
    pub fn climb(&mut self, start: &Configuration, starts: &Formula, dice: &mut Dice, effort: u64) -> Answer<()> {
        let mut start = start.clone();
        let mut current = 0;
        let mut work = 0;
        while work + self.heights.work() < effort {
            work += WORK_FOR_A_TRY + starts.work();
            let mut changed = start.clone();
            change_start(self.instance, &mut changed, dice);
            if !starts.holds(self.instance, &changed)? {
                continue;
            }
            let Some(height) = unless_out_of_time(self.heights.of(&changed, effort))?.flatten() else { break };
            self.consider(0, 0, &changed, height);
            if keeps(i64::from(height) - i64::from(current), TEMPERATURE, dice) {
                start = changed;
                current = height;
            }
        }
        Ok(())
    }

    fn consider(&mut self, kept_steps: usize, cost_so_far: u64, from: &Configuration, height: u32) {
        let cost = cost_so_far + u64::from(height);
        if self.best.as_ref().is_none_or(|best| cost > best.cost) {
            self.best = Some(Ending { kept_steps, from: from.clone(), height, cost });
        }
    }

    /// The run that it has found, with its cost, if that beats the one that it went back from.
    pub fn longer_than(mut self, run: &Run) -> Answer<Option<(Run, u64)>> {
        let old_cost = self.cost(run);
        let Some(best) = self.best.take().filter(|best| best.cost > old_cost) else { return Ok(None) };
        let Some(mut longer) = self.heights.run_from(&best.from, best.height)? else { return Ok(None) };
        if best.kept_steps > 0 {
            longer = Run { start: run.start.clone(), steps: [&run.steps[..best.kept_steps], &longer.steps].concat() };
        }
        let cost = self.cost(&longer);
        Ok(Some((longer, cost)))
    }

    fn cost(&self, run: &Run) -> u64 {
        let moves = run.steps.iter().map(|step| step.moves.len()).sum();
        (if self.unit == Unit::Moves { moves } else { run.steps.len() }) as u64
    }
}
