//! Simulated annealing over plans, with restarts.

use stabcheck_lang::{Configuration, Instance, Scheduler};
use stabcheck_verdict::{Budget, NoAnswer, ReferenceLimit, ResourceLimit, Run, Task};

use super::plan::{Plan, Weight};
use super::rollout::{Aim, Candidate, Outcome, Roller};
use crate::compiled::Program;
use crate::dice::Dice;
use crate::recording::Recording;
use crate::starts::{Formula, any_configuration};
use crate::walker::Answer;
use crate::witness::Symptom;

/// A run with a symptom beats every other, and a shorter one beats a longer one.
const FITNESS_OF_A_SYMPTOM: i64 = 1 << 40;
/// After the first symptom, this many more plans are tried for a shorter one.
const TRIES_TO_SHORTEN: u64 = 2000;
/// An episode ends after this many tries for each slot have not bettered its best. Later episodes wait longer.
const FIRST_PATIENCE: u64 = 20;
/// A change that loses one unit of cost is kept with the probability `exp(-1 / temperature)`.
const TEMPERATURES: [f64; 4] = [0.2, 0.35, 0.6, 1.0];
/// Random configurations that are tried as a start, before the solver is asked.
const RANDOM_STARTS: usize = 64;
/// About the nanoseconds for a try beside its run, for a term of the starts' predicate, and for a slot of a start
/// from the solver.
const WORK_FOR_A_TRY: u64 = 150;
const WORK_FOR_A_TERM: u64 = 6;
const WORK_TO_SOLVE_A_SLOT: u64 = 100_000;

/// The best plan, and its run.
pub(crate) struct Found {
    pub plan: Plan,
    pub run: Run,
    pub cost: u64,
    pub symptom: Option<Symptom>,
}

pub(crate) struct Annealer<'a> {
    instance: &'a Instance,
    task: &'a Task,
    starts: Formula,
    roller: Roller<'a>,
    dice: Dice,
    budget: &'a Budget,
    /// The work beside the roller's.
    work: u64,
    /// It ends once this much work is done.
    effort: u64,
    /// The tries that are left, once a symptom has been found.
    tries_left: Option<u64>,
    best: Option<(Plan, i64)>,
}

/// How to take a change back.
enum Undo {
    Start(Configuration),
    Weight(Place, Weight),
    Manner { greed: i64, patience: i64, moves_together: bool },
}

/// One of a plan's weights.
#[derive(Clone, Copy)]
enum Place {
    Rule(usize),
    Node(usize),
    Hash(u64),
}

impl Place {
    fn of(self, plan: &mut Plan) -> &mut Weight {
        match self {
            Self::Rule(rule) => &mut plan.by_rule[rule],
            Self::Node(node) => &mut plan.by_node[node],
            Self::Hash(hash) => plan.by_hash.entry(hash).or_default(),
        }
    }
}

impl Undo {
    fn apply(self, plan: &mut Plan) {
        match self {
            Self::Start(start) => plan.start = start,
            Self::Weight(Place::Hash(hash), Weight { score: 0, is_contrary: false }) => {
                plan.by_hash.remove(&hash);
            }
            Self::Weight(place, weight) => *place.of(plan) = weight,
            Self::Manner { greed, patience, moves_together } => {
                plan.greed = greed;
                plan.patience = patience;
                plan.moves_together = moves_together;
            }
        }
    }
}

fn fitness(outcome: Outcome) -> i64 {
    match outcome.symptom {
        Some(_) => FITNESS_OF_A_SYMPTOM - outcome.steps as i64,
        None => outcome.cost as i64,
    }
}

impl<'a> Annealer<'a> {
    /// The predicate of the starts must need no search.
    pub fn new(
        instance: &'a Instance,
        task: &'a Task,
        aim: Aim,
        program: &'a Program,
        dice: Dice,
        budget: &'a Budget,
    ) -> Answer<Self> {
        let starts = Formula::new(instance, budget)?;
        let roller = Roller::new(instance, task, aim, program, budget);
        Ok(Self { instance, task, starts, roller, dice, budget, work: 0, effort: 0, tries_left: None, best: None })
    }

    /// Spends about `effort` nanoseconds. It begins with the `earlier` plan, if that fits the instance.
    pub fn search(mut self, earlier: Option<&Plan>, effort: u64) -> Answer<Found> {
        self.effort = effort;
        if let Some(plan) = earlier.filter(|plan| plan.fits(self.instance))
            && self.is_start(&plan.start)?
        {
            self.episode(plan.clone(), FIRST_PATIENCE)?;
        }
        let mut patience = FIRST_PATIENCE;
        while self.best.is_none() || !self.is_spent() {
            let plan = match &self.best {
                Some((best, _)) if self.dice.one_in(3) => best.clone(),
                _ => {
                    let start = self.draw_start()?;
                    Plan::fresh(self.instance, start, &mut self.dice)
                }
            };
            self.episode(plan, patience)?;
            patience += patience / 8;
        }
        let (plan, _) = self.best.take().expect("there was an episode");
        let mut recording = Recording::new(plan.start.clone(), self.budget);
        let Outcome { cost, symptom, .. } = self.roller.roll(&plan, Some(&mut recording))?;
        if !recording.is_whole {
            return Err(ResourceLimit::from(ReferenceLimit::RunTooLong).into());
        }
        Ok(Found { plan, run: recording.run, cost, symptom })
    }

    fn is_spent(&self) -> bool {
        self.tries_left.map_or(self.work + self.roller.work() >= self.effort, |tries| tries == 0)
    }

    fn episode(&mut self, mut plan: Plan, patience: u64) -> Answer<()> {
        let temperature = *self.dice.pick(&TEMPERATURES);
        let mut current = self.evaluate(&plan)?;
        let mut candidates = std::mem::take(&mut self.roller.candidates);
        let mut highest = current;
        let mut idle_tries = 0;
        while idle_tries < patience * self.instance.slots.len() as u64 && !self.is_spent() {
            idle_tries += 1;
            self.work += WORK_FOR_A_TRY;
            self.tries_left = self.tries_left.map(|tries| tries - 1);
            let undo = self.change(&mut plan, &candidates);
            if matches!(undo, Undo::Start(_)) && !self.is_start(&plan.start)? {
                undo.apply(&mut plan);
                continue;
            }
            let changed = self.evaluate(&plan)?;
            if changed < current && self.dice.fraction() >= ((changed - current) as f64 / temperature).exp() {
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
        self.budget.spend(outcome.steps as u64)?;
        let fitness = fitness(outcome);
        if self.best.as_ref().is_none_or(|&(_, best)| fitness > best) {
            self.best = Some((plan.clone(), fitness));
        }
        if outcome.symptom.is_some() {
            self.tries_left.get_or_insert(TRIES_TO_SHORTEN);
        }
        Ok(fitness)
    }

    fn is_start(&mut self, configuration: &[i64]) -> Answer<bool> {
        self.work += WORK_FOR_A_TERM * self.starts.size() as u64;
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

    /// `candidates` are those of the plan's run.
    fn change(&mut self, plan: &mut Plan, candidates: &[Candidate]) -> Undo {
        if candidates.is_empty() || self.dice.one_in(3) {
            self.change_start(plan)
        } else if self.dice.one_in(32) {
            self.change_manner(plan)
        } else {
            let candidate = *self.dice.pick(candidates);
            self.change_weight(plan, candidate)
        }
    }

    /// Changes one slot, and then perhaps more, which are often near it.
    fn change_start(&mut self, plan: &mut Plan) -> Undo {
        let undo = Undo::Start(plan.start.clone());
        let slots = &self.instance.slots;
        if slots.is_empty() {
            return undo;
        }
        let mut slot = self.dice.below(slots.len());
        loop {
            let domain = &slots[slot].domain;
            plan.start[slot] = domain.value(self.dice.below(domain.size() as usize) as u64);
            if !self.dice.one_in(3) {
                return undo;
            }
            slot = if self.dice.flip() { (slot + 1) % slots.len() } else { self.dice.below(slots.len()) };
        }
    }

    fn change_manner(&mut self, plan: &mut Plan) -> Undo {
        let Plan { greed, patience, moves_together, .. } = *plan;
        let strength = *self.dice.pick(&[0, 0, 1, plan.span() / 4, plan.span(), 4 * plan.span()]);
        match self.dice.below(3) {
            0 => plan.greed = strength,
            1 => plan.patience = strength,
            _ => plan.moves_together = !moves_together,
        }
        Undo::Manner { greed, patience, moves_together }
    }

    /// Lets a move win that has lost, or the other way round. A narrow weight changes little else, and a wide one
    /// repeats the lesson elsewhere.
    fn change_weight(&mut self, plan: &mut Plan, Candidate { traits, deficit }: Candidate) -> Undo {
        let place = match self.dice.below(8) {
            0 => Place::Rule(traits.rule),
            1 => Place::Node(traits.node),
            2 | 3 => Place::Hash(traits.habit),
            _ => Place::Hash(traits.situation),
        };
        let span = plan.span();
        let weight = place.of(plan);
        let undo = Undo::Weight(place, *weight);
        let may_join = matches!(self.task.scheduler, Scheduler::Distributed | Scheduler::LocallyCentral);
        if may_join && self.dice.one_in(3) {
            weight.is_contrary = !weight.is_contrary;
        } else if deficit > 0 && !self.dice.one_in(4) {
            weight.score += deficit + 1;
        } else {
            weight.score -= 1 + self.dice.below(span as usize) as i64;
        }
        undo
    }
}
