//! The run of one plan.

use stabcheck_lang::{Fairness, Instance, Scheduler};
use stabcheck_verdict::{Budget, NoAnswer, Task, Unit};

use super::plan::{Plan, Traits};
use super::scores::{Scored, Scores, traits};
use crate::capped::has_caps;
use crate::compiled::{Compiled, Machine, Turn};
use crate::dice::Dice;
use crate::recording::Recording;
use crate::schedule::{Costs, Schedule};
use crate::walker::{Answer, Walker};
use crate::watch::Signal;
use crate::witness::Symptom;

/// A longer run would take too long to replay.
const MAX_STEPS: usize = 1 << 15;
/// A run that keeps coming back to a configuration, with no lap that counts, ends after this many laps for each node.
const LAPS_FOR_A_NODE: usize = 2;
/// About the nanoseconds for a step and for each enabled node, beside the work of the machine and of the scores.
const WORK_FOR_A_STEP: u64 = 100;
const WORK_FOR_A_NODE: u64 = 6;
/// A run offers a candidate at one in so many of its steps, and at its first.
const STEPS_FOR_A_CANDIDATE: usize = 4;

/// What the runs are for.
#[derive(Clone, Copy)]
pub(crate) struct Aim {
    /// What they should have much of.
    pub unit: Unit,
    /// Whether a run must reach the goal. Otherwise it has none, and a loop is no fault.
    pub has_goal: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Outcome {
    pub cost: u64,
    pub steps: usize,
    pub symptom: Option<Symptom>,
}

/// A move that was possible at some step.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub traits: Traits,
    /// How far its score was below that of the step's best move.
    pub deficit: i64,
}

pub(super) struct Roller<'a> {
    instance: &'a Instance,
    task: &'a Task,
    aim: Aim,
    machine: Machine<'a>,
    schedule: Schedule<'a>,
    scores: Scores,
    /// They draw the candidates, and nothing of the run.
    dice: Dice,
    /// Some of those of the last run.
    pub candidates: Vec<Candidate>,
    /// Each enabled node's best move.
    scored: Vec<Scored>,
    turns: Vec<Turn>,
    movers: Vec<usize>,
    /// For each node, the number of steps after which it had last moved.
    last_moved: Vec<usize>,
    work: u64,
}

/// An earlier configuration of the run. It is moved ahead at each power of two, as in Brent's search for a cycle.
#[derive(Default)]
struct Checkpoint {
    digits: Vec<i64>,
    steps: usize,
    costs: Costs,
    /// Whether a coin has fallen since, so that the scheduler cannot repeat the lap.
    has_tossed: bool,
}

impl<'a> Roller<'a> {
    pub fn new(
        instance: &'a Instance,
        task: &'a Task,
        aim: Aim,
        program: &'a Compiled,
        dice: Dice,
        budget: &Budget,
    ) -> Self {
        Self {
            instance,
            task,
            aim,
            machine: Machine::new(program, budget),
            schedule: Schedule::new(instance, task),
            scores: Scores::new(program),
            dice,
            candidates: Vec::new(),
            scored: Vec::new(),
            turns: Vec::new(),
            movers: Vec::new(),
            last_moved: vec![0; instance.network.nodes()],
            work: 0,
        }
    }

    /// About the nanoseconds that it has worked.
    pub fn work(&self) -> u64 {
        self.work + self.scores.work + self.machine.work()
    }

    pub fn roll(&mut self, plan: &Plan, mut recording: Option<&mut Recording>) -> Answer<Outcome> {
        let mut outcome = Outcome { cost: 0, steps: 0, symptom: None };
        self.candidates.clear();
        match self.follow(plan, &mut outcome, &mut recording) {
            // A number has reached its cap, so the run ends before that step.
            Err(NoAnswer::ModelError(_)) if has_caps(self.instance) => Ok(outcome),
            result => result.map(|()| outcome),
        }
    }

    fn follow(&mut self, plan: &Plan, outcome: &mut Outcome, recording: &mut Option<&mut Recording>) -> Answer<()> {
        self.machine.restart(&plan.start)?;
        self.schedule.restart(&self.machine);
        self.last_moved.fill(0);
        let mut checkpoint = Checkpoint::default();
        let mut laps_left = LAPS_FOR_A_NODE * self.last_moved.len();
        let mut is_owed = false;
        loop {
            if !self.machine.is_safe()? {
                outcome.symptom = Some(Symptom::Unsafe);
                return Ok(());
            }
            if self.machine.holds(Signal::Goal)? || !self.machine.holds(Signal::Assumed)? {
                return Ok(());
            }
            is_owed |= self.aim.has_goal && self.machine.holds(Signal::Premise)?;
            if self.schedule.enabled().is_empty() {
                outcome.symptom = is_owed.then_some(Symptom::Deadlock);
                return Ok(());
            }
            if self.machine.digits() == checkpoint.digits {
                if is_owed && self.can_repeat(&checkpoint) {
                    outcome.symptom = Some(Symptom::Loop(checkpoint.steps));
                    return Ok(());
                }
                laps_left -= 1;
            }
            if laps_left == 0 || outcome.steps == MAX_STEPS {
                return Ok(());
            }
            if outcome.steps == 0 || outcome.steps.is_power_of_two() {
                self.machine.digits().clone_into(&mut checkpoint.digits);
                checkpoint.steps = outcome.steps;
                checkpoint.costs = self.schedule.costs;
                checkpoint.has_tossed = false;
            }
            self.score_moves(plan, outcome.steps);
            self.pick_turns();
            checkpoint.has_tossed |= self.turns.iter().any(|turn| self.machine.ways(turn.node)[turn.way].is_tossed);
            self.step(outcome.steps + 1)?;
            outcome.steps += 1;
            outcome.cost = self.schedule.costs.of(self.aim.unit);
            if let Some(recording) = recording {
                recording.add(&mut self.machine);
            }
        }
    }

    /// Whether the scheduler may repeat the lap since the checkpoint, as often as it likes, and gains by that.
    fn can_repeat(&self, checkpoint: &Checkpoint) -> bool {
        let cost = self.schedule.costs.of(self.aim.unit) - checkpoint.costs.of(self.aim.unit);
        // Only if two rounds have begun in the lap does it hold a whole one.
        let least_cost = if self.aim.unit == Unit::Rounds { 2 } else { 1 };
        let is_allowed = match self.task.fairness {
            Fairness::Unfair => true,
            Fairness::Weak | Fairness::Strong => cost >= least_cost,
            Fairness::Bounded(_) | Fairness::Random => false,
        };
        is_allowed && !checkpoint.has_tossed
    }

    fn score_moves(&mut self, plan: &Plan, steps: usize) {
        self.scores.forget(self.machine.touched(), plan);
        let for_waiting = |node: usize| plan.patience * (steps - self.last_moved[node]) as i64;
        self.scored.clear();
        for &node in self.schedule.enabled() {
            let best = self.scores.best(node, plan, &mut self.machine);
            self.scored.push(Scored { score: best.score + for_waiting(node), ..best });
        }
        self.work += WORK_FOR_A_STEP + WORK_FOR_A_NODE * self.scored.len() as u64;

        if steps == 0 || self.dice.one_in(STEPS_FOR_A_CANDIDATE) {
            let node = self.dice.pick(&self.scored).turn.node;
            let turn = Turn { node, way: self.dice.below(self.machine.ways(node).len()) };
            let score = self.scores.score(turn, plan, &mut self.machine).score + for_waiting(node);
            let top = self.scored.iter().map(|scored| scored.score).max().unwrap_or(score);
            self.candidates.push(Candidate { traits: traits(turn, &self.machine), deficit: top - score });
        }
    }

    /// The best move that the fairness allows, and those that the scheduler lets join it.
    fn pick_turns(&mut self) {
        let overtaking = self.schedule.overtaking();
        let may_lead = |scored: &&Scored| overtaking.is_none_or(|overtaking| overtaking.allows(scored.turn.node));
        let leader = self.scored.iter().filter(may_lead).max_by_key(|scored| scored.score);
        let leader = leader.expect("the node that has waited longest may move").turn;
        self.turns.clear();
        self.turns.push(leader);
        self.movers.clear();
        self.movers.push(leader.node);
        if self.task.scheduler == Scheduler::Central {
            return;
        }
        let network = &self.instance.network;
        for scored in self.scored.iter().filter(|scored| scored.turn.node != leader.node) {
            let node = scored.turn.node;
            let joins = match self.task.scheduler {
                Scheduler::Central => false,
                Scheduler::Synchronous => true,
                Scheduler::Distributed => scored.joins && may_lead(&scored),
                Scheduler::LocallyCentral => {
                    let mut around = network.ins[node].iter().chain(&network.outs[node]);
                    scored.joins && may_lead(&scored) && around.all(|other| !self.movers.contains(other))
                }
            };
            if joins {
                self.turns.push(scored.turn);
                self.movers.push(node);
            }
        }
    }

    fn step(&mut self, steps_after: usize) -> Answer<()> {
        self.schedule.before_step(&self.movers, &self.machine);
        self.machine.step(&self.turns)?;
        self.schedule.after_step(&self.movers, &self.machine);
        for &node in &self.movers {
            self.last_moved[node] = steps_after;
        }
        Ok(())
    }
}
