//! Random runs, also on networks far too large to check. They are samples, and prove nothing.

mod dice;
mod scheduler;
mod start;
mod tally;
mod tracker;

use std::borrow::Cow;
use std::sync::Arc;

use dashu_ratio::RBig;
use rayon::prelude::*;
use stabcheck_lang::Instance;
use stabcheck_lang::build::{all, make};
use stabcheck_lang::model::{Aggregator, Clause, ExprKind, Generator, List, SELF, Sort};
use stabcheck_semantics::Interpreter;
use stabcheck_semantics::execute::{Effect, execute};
use stabcheck_semantics::failure::Eval;
use stabcheck_semantics::scope::Context;
use stabcheck_semantics::steps::{admit, alternatives, layers};
use stabcheck_verdict::{Budget, Move, NoAnswer, ResourceLimit, Run, Step, Task};

use self::dice::Dice;
use self::scheduler::RandomScheduler;
use self::start::StartSampler;
use self::tracker::Tracker;

/// The runs are made this many at a time, so that a spent budget ends them soon.
const BATCH: u64 = 1024;
/// The most bytes that a recorded run may take.
const RECORD: u64 = 1 << 28;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Simulation {
    pub seed: u64,
    pub runs: u64,
    /// The most steps of each run.
    pub max_steps: u64,
    /// Whether to keep the first run.
    pub record: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Simulated {
    /// Each depends only on the seed and its position.
    pub samples: Vec<Sample>,
    /// The first, if it was asked for and is not too large to keep.
    pub run: Option<Run>,
    /// Why there are fewer samples than were asked for.
    pub stopped: Option<ResourceLimit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    pub steps: u64,
    pub moves: u64,
    pub rounds: u64,
    pub end: End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Legitimate,
    /// No node is enabled, and the configuration is not legitimate, or the protocol does not say.
    Terminal,
    /// It has taken the most steps allowed, or one that breaks an `assume`.
    StepLimit,
}

/// Runs from random starts until legitimate, under the scheduler of `random` fairness.
///
/// Under `bounded:K`, a node that the bound holds back is dropped from the set that was drawn. Other
/// kinds of fairness change nothing: a random scheduler meets them with probability 1. Two draws are
/// only roughly uniform: a locally central set among many enabled neighbours, and a start where
/// `init` allows a tiny share of a large space.
pub fn simulate(
    instance: &Instance,
    task: &Task,
    simulation: &Simulation,
    budget: &Budget,
) -> Result<Simulated, NoAnswer> {
    let instance = &*with_global_assumptions(instance);
    let interpreter = Interpreter::within(instance, budget).under(task.scheduler);
    admit(interpreter.context(), task)?;
    let starts = StartSampler::new(interpreter.context())?;
    let mut simulated = Simulated::default();
    for first in (0..simulation.runs).step_by(BATCH as usize) {
        let numbers = first..simulation.runs.min(first.saturating_add(BATCH));
        let run = |number| sample(interpreter.context(), task, simulation, &starts, number);
        for result in numbers.into_par_iter().map(run).collect::<Vec<_>>() {
            match result.map_err(NoAnswer::from) {
                Ok((sample, run)) => {
                    simulated.samples.push(sample);
                    simulated.run = simulated.run.or(run);
                }
                Err(NoAnswer::ResourceLimit(stopped)) if !simulated.samples.is_empty() => {
                    return Ok(Simulated { stopped: Some(stopped), ..simulated });
                }
                Err(no_answer) => return Err(no_answer),
            }
        }
    }
    Ok(simulated)
}

/// The instance in which each `assume` is a predicate of the whole network, which the starts satisfy.
fn with_global_assumptions(instance: &Instance) -> Cow<'_, Instance> {
    let mut instance = Cow::Borrowed(instance);
    for position in 0..instance.protocol.assumed.len() {
        let protocol = Arc::make_mut(&mut instance.to_mut().protocol);
        let assumed = &mut protocol.assumed[position];
        let span = assumed.holds.span;
        if std::mem::take(&mut assumed.at_each_node) {
            let everywhere = Generator { clauses: vec![Clause::For(SELF, List::Nodes)], item: assumed.holds.clone() };
            assumed.holds = make(ExprKind::Aggregate(Aggregator::All, Box::new(everywhere)), Sort::Bool, span);
        }
        protocol.starts = Some(all(protocol.starts.take().into_iter().chain([assumed.holds.clone()]).collect(), span));
    }
    instance
}

fn sample(
    context: Context,
    task: &Task,
    simulation: &Simulation,
    starts: &StartSampler,
    number: u64,
) -> Eval<(Sample, Option<Run>)> {
    context.budget.check_cancelled()?;
    context.budget.afford((u128::from(number) + 1) * 2 * size_of::<Sample>() as u128)?;
    let mut dice = Dice::new(simulation.seed, number);
    let start = starts.draw(context, &mut dice)?;
    let mut run = (simulation.record && number == 0).then(|| Run { start: start.clone(), steps: Vec::new() });
    let mut room = RECORD.min(context.budget.memory / 2) as i64;
    let mut tracker = Tracker::new(context, start)?;
    let byzantine = tracker.rules.iter().map(|rules| context.instance.protocol.is_byzantine(rules)).collect();
    let mut scheduler = RandomScheduler::new(context.instance, task, byzantine);
    (0..context.nodes()).for_each(|node| scheduler.set_enabled(node, !tracker.rules[node].is_empty()));

    let mut steps = 0;
    let mut moves = 0;
    let mut taken = 0;
    let end = loop {
        if !tracker.is_as_assumed()? {
            break End::StepLimit;
        } else if tracker.is_legitimate()? {
            break End::Legitimate;
        } else if scheduler.is_terminal() {
            break End::Terminal;
        } else if taken == simulation.max_steps {
            break End::StepLimit;
        }
        context.budget.spend(1)?;
        let movers = scheduler.step(&mut dice);
        let made = movers.iter().map(|&node| make_move(context, &tracker, node, &mut dice));
        let (made, effects): (Vec<Move>, Vec<Effect>) = made.collect::<Eval<_>>()?;
        for node in tracker.apply(&effects)? {
            scheduler.set_enabled(node, !tracker.rules[node].is_empty());
        }
        let correct = made.iter().filter(|made| !context.instance.protocol.is_byzantine(&made.rules)).count() as u64;
        taken += 1;
        steps += correct.min(1);
        moves += correct;
        if let Some(kept) = &mut run {
            room -= (8 * tracker.configuration.len() + 160 * made.len()) as i64;
            kept.steps.push(Step { moves: made, configuration: tracker.configuration.clone() });
            run = run.filter(|_| room > 0);
        }
    };
    Ok((Sample { steps, moves, rounds: scheduler.rounds, end }, run))
}

fn make_move(context: Context, tracker: &Tracker, node: usize, dice: &mut Dice) -> Eval<(Move, Effect)> {
    let enabled = &tracker.rules[node];
    let rules = if enabled.iter().any(|&rule| context.instance.protocol.is_read(rule)) {
        dice.pick(&alternatives(context.instance, enabled)).clone()
    } else {
        layers(context.instance, enabled).into_iter().map(|layer| *dice.pick(layer)).collect()
    };
    let effect = execute(context, &tracker.configuration, node, &rules, &mut |items| weighted(items, dice))?;
    Ok((Move { node, rules, chosen: effect.chosen.clone(), coins: effect.coins.clone() }, effect))
}

fn weighted(items: &[(i64, RBig)], dice: &mut Dice) -> usize {
    let mut rest = dice.fraction();
    let is_drawn = |(_, probability): &(i64, RBig)| {
        rest -= probability.to_f64().value();
        rest < 0.0
    };
    items.iter().position(is_drawn).unwrap_or(items.len() - 1)
}
