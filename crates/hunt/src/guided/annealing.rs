//! Simulated annealing over plans, with restarts.

use stabcheck_lang::{Configuration, Instance};
use stabcheck_verdict::{Budget, NoAnswer, ReferenceLimit, ResourceLimit, Run, Task};

use super::changes::{Undo, change, keeps};
use super::plan::Plan;
use super::rollout::{Aim, Outcome, Roller};
use crate::compiled::Compiled;
use crate::dice::Dice;
use crate::recording::Recording;
use crate::starts::{Formula, any_configuration};
use crate::walker::{Answer, unless_out_of_time};
use crate::witness::Symptom;

/// A run with a symptom beats every other, and a shorter one beats a longer one.
const FITNESS_OF_A_SYMPTOM: i64 = 1 << 40;
/// After the first symptom, this many more plans are tried for a shorter one.
const TRIES_TO_SHORTEN: u64 = 2000;
/// An episode ends after this many tries for each value of a slot have not bettered its best. Later episodes wait longer.
const FIRST_PATIENCE: u64 = 6;
/// A slot counts with at most this many values.
const MOST_VALUES: u64 = 32;
/// Each episode has one of these, in units of cost.
const TEMPERATURES: [f64; 4] = [0.2, 0.35, 0.6, 1.0];
/// Random configurations that are tried as a start, before the solver is asked.
const RANDOM_STARTS: usize = 64;
/// About the nanoseconds for a try beside its run, and for a slot of a start from the solver.
const WORK_FOR_A_TRY: u64 = 150;
const WORK_TO_SOLVE_A_SLOT: u64 = 100_000;

/// The best plan, and its run.
pub(crate) struct BestRun {
    pub plan: Plan,
    pub run: Run,
    pub cost: u64,
    pub symptom: Option<Symptom>,
}

pub(crate) struct Annealer<'a> {
    instance: &'a Instance,
    task: &'a Task,
    starts: &'a Formula,
    roller: Roller<'a>,
    dice: Dice,
    budget: &'a Budget,
    /// The work beside the roller's.
    work: u64,
    /// It ends once this much work is done.
    effort: u64,
    patience: u64,
    /// The tries that are left, once a symptom has been found.
    tries_left: Option<u64>,
    best: Option<(Plan, i64)>,
}

fn fitness(outcome: Outcome) -> i64 {
    match outcome.symptom {
        Some(_) => FITNESS_OF_A_SYMPTOM - outcome.steps as i64,
        None => outcome.cost as i64,
    }
}

impl<'a> Annealer<'a> {
    pub fn new(
        instance: &'a Instance,
        task: &'a Task,
        aim: Aim,
        program: &'a Compiled,
        starts: &'a Formula,
        mut dice: Dice,
        budget: &'a Budget,
    ) -> Self {
        let roller = Roller::new(instance, task, aim, program, dice.split(), budget);
        let values: u64 = instance.slots.iter().map(|slot| slot.domain.size().min(MOST_VALUES)).sum();
        let patience = FIRST_PATIENCE * values.max(2);
        Self {
            instance,
            task,
            starts,
            roller,
            dice,
            budget,
            work: 0,
            effort: 0,
            patience,
            tries_left: None,
            best: None,
        }
    }

    /// Lets the search begin with a plan that was made earlier, if that fits the instance.
    pub fn resume(&mut self, plan: &Plan) -> Answer<()> {
        if plan.fits(self.instance) && self.is_start(&plan.start)? {
            self.evaluate(plan)?;
        }
        Ok(())
    }

    /// Spends about so many more nanoseconds. If the time runs out first, it gives the best so far.
    pub fn search(&mut self, effort: u64) -> Answer<BestRun> {
        self.effort += effort;
        if unless_out_of_time(self.episodes())?.is_none() && self.best.is_none() {
            return Err(ResourceLimit::TimedOut.into());
        }
        let (plan, _) = self.best.clone().expect("there was an episode");
        let mut recording = Recording::new(plan.start.clone(), self.budget);
        let Outcome { cost, symptom, .. } = self.roller.roll(&plan, Some(&mut recording))?;
        if !recording.is_whole {
            return Err(ResourceLimit::from(ReferenceLimit::RunTooLong).into());
        }
        Ok(BestRun { plan, run: recording.run, cost, symptom })
    }

    fn episodes(&mut self) -> Answer<()> {
        let mut goes_on_from_the_best = true;
        while self.best.is_none() || !self.is_spent() {
            let plan = match &self.best {
                Some((best, _)) if goes_on_from_the_best => best.clone(),
                _ => Plan::fresh(self.instance, self.draw_start()?, &mut self.dice),
            };
            self.episode(plan)?;
            self.patience += self.patience / 8;
            goes_on_from_the_best = self.dice.one_in(3);
        }
        Ok(())
    }

    fn is_spent(&self) -> bool {
        self.tries_left.map_or(self.work + self.roller.work() >= self.effort, |tries| tries == 0)
    }

    fn episode(&mut self, mut plan: Plan) -> Answer<()> {
        let temperature = *self.dice.pick(&TEMPERATURES);
        let mut current = self.evaluate(&plan)?;
        let mut candidates = std::mem::take(&mut self.roller.candidates);
        let mut highest = current;
        let mut idle_tries = 0;
        while idle_tries < self.patience && !self.is_spent() {
            idle_tries += 1;
            self.work += WORK_FOR_A_TRY;
            self.tries_left = self.tries_left.map(|tries| tries - 1);
            let undo = change(&mut plan, &candidates, self.instance, self.task.scheduler, &mut self.dice);
            if matches!(undo, Undo::Start(_)) && !self.is_start(&plan.start)? {
                undo.apply(&mut plan);
                continue;
            }
            let changed = self.evaluate(&plan)?;
            if !keeps(changed - current, temperature, &mut self.dice) {
                undo.apply(&mut plan);
                continue;
            }
            current = changed;
            std::mem::swap(&mut candidates, &mut self.roller.candidates);
            if current > highest {
                highest = current;
                idle_tries = 0;
            }
        }
        Ok(())
    }

    /// The plan's fitness. It is kept if it is the best so far.
    fn evaluate(&mut self, plan: &Plan) -> Answer<i64> {
        let outcome = self.roller.roll(plan, None)?;
        let fitness = fitness(outcome);
        if self.best.as_ref().is_none_or(|&(_, best)| fitness > best) {
            self.best = Some((plan.clone(), fitness));
        }
        if outcome.symptom.is_some() {
            self.tries_left.get_or_insert(TRIES_TO_SHORTEN);
        }
        self.budget.spend(outcome.steps as u64)?;
        Ok(fitness)
    }

    fn is_start(&mut self, configuration: &[i64]) -> Answer<bool> {
        self.work += self.starts.work();
        self.starts.holds(self.instance, configuration)
    }

    fn draw_start(&mut self) -> Answer<Configuration> {
        for _ in 0..RANDOM_STARTS {
            let start = any_configuration(self.instance, &mut self.dice);
            if self.is_start(&start)? {
                return Ok(start);
            }
        }
        self.work += WORK_TO_SOLVE_A_SLOT * self.instance.slots.len() as u64;
        let solved = self.starts.solve(self.instance, self.task, &mut self.dice, self.budget)?;
        solved.ok_or(NoAnswer::ResourceLimit(ReferenceLimit::NoStartFound.into()))
    }
}
