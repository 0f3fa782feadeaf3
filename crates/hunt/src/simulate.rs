//! Random runs, also on networks far too large to check. They are samples, and prove nothing.

use rayon::prelude::*;
use stabcheck_lang::model::{Clause, Expr, ExprKind, Form, List, Property};
use stabcheck_lang::{Configuration, Instance};
use stabcheck_semantics::Interpreter;
use stabcheck_semantics::scope::Context;
use stabcheck_semantics::steps::admit;
use stabcheck_verdict::{Budget, NoAnswer, ReferenceLimit, ResourceLimit, Run, Task};

use crate::capped::has_caps;
use crate::compiled::{Compiled, Machine};
use crate::dice::Dice;
use crate::interpreted::Interpreted;
use crate::recording::Recording;
use crate::schedule::{Costs, Schedule};
use crate::starts::Starts;
use crate::walker::{Answer, Walker};
use crate::watch::{Signal, Watch, is_checkable, needs_search};
use crate::witness::{self, Symptom, Violation};

/// The runs are made this many at a time, so that a spent budget ends them soon.
const BATCH: u64 = 1 << 14;
const MOVES_BETWEEN_CHECKS: usize = 1 << 12;
/// Once a run is legitimate it is checked for as many steps again, within these limits.
const LEAST_STEPS_AFTERWARDS: u64 = 10;
const MOST_STEPS_AFTERWARDS: u64 = 50;
/// On more nodes than this, unrolling takes longer than a few interpreted runs.
const MOST_COMPILED_NODES: usize = 4096;
/// The same holds of predicates with this many turns of loops over the nodes.
const MOST_COMPILED_TURNS: usize = 1 << 18;
/// Where a guard reads the whole network, each move makes the terms evaluate every node. The interpreter does not.
const MOST_COMPILED_NODES_WITH_GLOBAL_GUARDS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampling {
    pub seed: u64,
    pub runs: u64,
    /// The most steps of each run.
    pub max_steps: u64,
    /// Whether to keep the first run.
    pub record: bool,
    /// Whether the runs may be taken on compiled terms. Those of one seed then differ, but have the same odds.
    pub compile: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Simulated {
    /// Each depends only on the seed and its position.
    pub samples: Vec<Sample>,
    /// The first, if it was asked for and is not too large to keep.
    pub run: Option<Run>,
    /// That of the first run which has one. It was replayed.
    pub violation: Option<Violation>,
    /// Why there are fewer samples than were asked for.
    pub stopped: Option<ResourceLimit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    pub costs: Costs,
    pub end: RunEnd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunEnd {
    Legitimate,
    /// No node is enabled, and that violates no property.
    Terminal,
    StepLimit,
    BrokenAssumption,
    Violation,
}

/// Runs from random starts until legitimate, under the scheduler of `random` fairness, and checks them against each
/// property that [`is_simulated`].
///
/// Under `bounded:K`, a node that the bound holds back is dropped from the set that was drawn. Other kinds of
/// fairness change only the rounds: a random scheduler meets them with probability 1. Two draws are only roughly
/// uniform: a locally central set among many enabled neighbours, and a start where `init` allows a tiny share of a
/// large space.
pub fn simulate(instance: &Instance, task: &Task, sampling: &Sampling, budget: &Budget) -> Result<Simulated, NoAnswer> {
    let interpreter = Interpreter::within(instance, budget).under(task.scheduler);
    let simulator = Simulator::new(interpreter.context(), task, sampling)?;
    let mut simulated = Simulated::default();
    match simulator.sample_all(&mut simulated) {
        Ok(()) => Ok(simulated),
        Err(NoAnswer::ResourceLimit(stopped)) if !simulated.samples.is_empty() => {
            Ok(Simulated { stopped: Some(stopped), ..simulated })
        }
        Err(no_answer) => Err(no_answer),
    }
}

/// Whether simulated runs are checked against the property. Legitimacy is evaluated even where that takes a search.
pub fn is_simulated(property: &Property) -> bool {
    property.of_legitimacy || is_checkable(property)
}

fn is_closure(property: &Property) -> bool {
    property.of_legitimacy && matches!(property.form, Form::Step(_))
}

struct Simulator<'a> {
    context: Context<'a>,
    task: &'a Task,
    sampling: &'a Sampling,
    starts: Starts,
    watch: Watch,
    program: Option<Compiled>,
    /// The positions of the properties that are checked.
    checked: Vec<usize>,
    /// Closure is not in the watch, since the goal already tells when it is broken.
    checks_closure: bool,
}

/// What one thread keeps from run to run. Each is made when it is first needed.
#[derive(Default)]
struct Walkers<'a> {
    compiled: Option<Machine<'a>>,
    interpreted: Option<Interpreted<'a>>,
}

/// One run, as the walker saw it.
struct Walked {
    sample: Sample,
    /// The steps that it took to its end, with those of Byzantine nodes and without those after it was legitimate.
    steps: u64,
    symptom: Option<Symptom>,
    recording: Option<Recording>,
}

impl<'a> Simulator<'a> {
    fn new(context: Context<'a>, task: &'a Task, sampling: &'a Sampling) -> Answer<Self> {
        let Context { instance, budget, .. } = context;
        let properties = &instance.protocol.properties;
        admit(context, task)?;
        let watched = properties.iter().filter(|property| is_simulated(property) && !is_closure(property));
        let mut watch = Watch::new(&instance.protocol, watched);
        if let Some(legitimate) = &instance.protocol.legitimate {
            watch.goal = legitimate.clone();
        }
        let compiles = sampling.compile && is_worth_compiling(instance, &watch);
        let program = if compiles { Compiled::new(instance, &watch, budget).ok() } else { None };
        Ok(Self {
            context,
            task,
            sampling,
            starts: Starts::new(instance, task, budget)?,
            watch,
            program,
            checked: (0..properties.len()).filter(|&position| is_simulated(&properties[position])).collect(),
            checks_closure: properties.iter().any(is_closure),
        })
    }

    fn sample_all(&self, simulated: &mut Simulated) -> Answer<()> {
        let Sampling { runs, record, .. } = *self.sampling;
        for first in (0..runs).step_by(BATCH as usize) {
            let end = runs.min(first + BATCH);
            self.context.budget.afford(u128::from(end) * 2 * size_of::<Sample>() as u128)?;
            let numbers = (first..end).into_par_iter();
            let batch: Vec<_> =
                numbers.map_init(Walkers::default, |walkers, number| self.sample(walkers, number)).collect();
            for (number, sampled) in (first..).zip(batch) {
                let (sample, run) = sampled?;
                if sample.end == RunEnd::Violation && simulated.violation.is_none() {
                    simulated.violation = Some(self.confirmed_violation(number)?);
                }
                if record && number == 0 {
                    simulated.run = run.map(|run| *run);
                }
                simulated.samples.push(sample);
            }
        }
        Ok(())
    }

    fn sample<'s>(&'s self, walkers: &mut Walkers<'s>, number: u64) -> Answer<(Sample, Option<Box<Run>>)> {
        let Walked { mut sample, steps, symptom, recording } =
            self.walk(walkers, number, self.sampling.record && number == 0)?;
        // Whether a deadlock violates anything depends on what held on the way to it.
        if symptom == Some(Symptom::Unsafe) || (symptom.is_some() && self.violation(walkers, number)?.is_some()) {
            sample.end = RunEnd::Violation;
        }
        let mut run = recording.filter(|recording| recording.is_whole).map(|recording| Box::new(recording.run));
        if let Some(run) = &mut run
            && sample.end != RunEnd::Violation
        {
            run.steps.truncate(steps as usize);
        }
        Ok((sample, run))
    }

    /// Takes a run again, to write down its counterexample.
    fn violation<'s>(&'s self, walkers: &mut Walkers<'s>, number: u64) -> Answer<Option<Violation>> {
        let Walked { symptom: Some(symptom), recording: Some(recording), .. } = self.walk(walkers, number, true)?
        else {
            unreachable!("a run is the same each time")
        };
        let violation = witness::find(self.context, &self.checked, &recording.run, symptom)?;
        if violation.is_none() && !recording.is_whole {
            return Err(ResourceLimit::from(ReferenceLimit::RunTooLong).into());
        }
        Ok(violation)
    }

    fn confirmed_violation(&self, number: u64) -> Answer<Violation> {
        let Context { instance, budget, .. } = self.context;
        let violation =
            self.violation(&mut Walkers::default(), number)?.expect("the interpreter sees what a walker does");
        if !violation.replays(instance, self.task, budget)? {
            // Replay tries every move, and so may meet a failure that the run did not.
            let run = &violation.counterexample.run;
            for time in 0..=run.steps.len() {
                if self.model_fails_in(run.after(time))? {
                    return Err(NoAnswer::ModelError(run.after(time).clone()));
                }
            }
            unreachable!("a simulated run replays");
        }
        Ok(violation)
    }

    fn model_fails_in(&self, configuration: &[i64]) -> Answer<bool> {
        let Context { instance, budget, .. } = self.context;
        Ok(stabcheck_reference::diagnose_within(instance, self.task, configuration, budget)?.is_some())
    }

    fn walk<'s>(&'s self, walkers: &mut Walkers<'s>, number: u64, record: bool) -> Answer<Walked> {
        let budget = self.context.budget;
        budget.check_cancelled()?;
        let mut dice = Dice::new(self.sampling.seed, number);
        let start = self.starts.draw(self.context, self.task, &mut dice)?;
        if let Some(program) = &self.program {
            let machine = walkers.compiled.get_or_insert_with(|| Machine::new(program, budget));
            match self.follow(machine, &start, dice.clone(), record) {
                // A number has reached its cap. The interpreter has none.
                Err(NoAnswer::ModelError(at)) if has_caps(self.context.instance) && !self.model_fails_in(&at)? => {}
                walked => return walked,
            }
        }
        let interpreted = walkers.interpreted.get_or_insert_with(|| Interpreted::new(self.context, &self.watch));
        self.follow(interpreted, &start, dice, record)
    }

    fn follow(&self, walker: &mut impl Walker, start: &Configuration, dice: Dice, record: bool) -> Answer<Walked> {
        let Context { instance, budget, .. } = self.context;
        walker.restart(start)?;
        let mut schedule = Schedule::new(instance, self.task);
        schedule.restart(walker);
        let recording = record.then(|| Recording::new(start.clone(), budget));
        let mut walk =
            RandomWalk { walker, schedule, dice, recording, budget, movers: Vec::new(), steps: 0, unchecked: 0 };

        let (end, mut symptom) = walk.until(|is_legitimate| is_legitimate, self.sampling.max_steps)?;
        let sample = Sample { costs: walk.schedule.costs, end };
        let steps = walk.steps;
        if end == RunEnd::Legitimate && !self.checked.is_empty() {
            let afterwards = steps.clamp(LEAST_STEPS_AFTERWARDS, MOST_STEPS_AFTERWARDS);
            let limit = self.sampling.max_steps.min(steps + afterwards);
            let (later_end, later_symptom) =
                walk.until(|is_legitimate| self.checks_closure && !is_legitimate, limit)?;
            let breaks_closure = later_end == RunEnd::Legitimate;
            symptom = if breaks_closure { Some(Symptom::Unsafe) } else { later_symptom };
        }
        Ok(Walked { sample, steps, symptom, recording: walk.recording })
    }
}

struct RandomWalk<'a, W> {
    walker: &'a mut W,
    schedule: Schedule<'a>,
    dice: Dice,
    recording: Option<Recording>,
    budget: &'a Budget,
    movers: Vec<usize>,
    steps: u64,
    /// The moves since the last look at the budget.
    unchecked: usize,
}

impl<W: Walker> RandomWalk<'_, W> {
    /// Goes on until legitimacy is as wanted, which it calls [`RunEnd::Legitimate`], or until the run ends otherwise.
    fn until(&mut self, is_wanted: impl Fn(bool) -> bool, max_steps: u64) -> Answer<(RunEnd, Option<Symptom>)> {
        loop {
            if !self.walker.is_safe()? {
                return Ok((RunEnd::Violation, Some(Symptom::Unsafe)));
            } else if !self.walker.holds(Signal::Assumed)? {
                return Ok((RunEnd::BrokenAssumption, None));
            } else if is_wanted(self.walker.holds(Signal::Goal)?) {
                return Ok((RunEnd::Legitimate, None));
            } else if self.schedule.enabled().is_empty() {
                let misses_a_target = !self.walker.holds(Signal::Targets)?;
                return Ok((RunEnd::Terminal, misses_a_target.then_some(Symptom::Deadlock)));
            } else if self.steps == max_steps {
                return Ok((RunEnd::StepLimit, None));
            }
            self.step()?;
        }
    }

    fn step(&mut self) -> Answer<()> {
        self.schedule.draw(&mut self.movers, &mut self.dice);
        self.schedule.before_step(&self.movers, self.walker);
        self.walker.step_at_random(&self.movers, &mut self.dice)?;
        self.schedule.after_step(&self.movers, self.walker);
        self.steps += 1;
        if let Some(recording) = &mut self.recording {
            recording.add(self.walker);
        }
        self.unchecked += self.movers.len();
        if self.unchecked >= MOVES_BETWEEN_CHECKS {
            self.budget.spend(self.unchecked as u64)?;
            self.unchecked = 0;
        }
        Ok(())
    }
}

fn is_worth_compiling(instance: &Instance, watch: &Watch) -> bool {
    let nodes = instance.network.nodes();
    let has_global_guards = instance.protocol.rules.iter().any(|rule| depth_in_nodes(&rule.guard) > 0);
    let most_nodes = if has_global_guards { MOST_COMPILED_NODES_WITH_GLOBAL_GUARDS } else { MOST_COMPILED_NODES };
    let is_cheap = |predicate| nodes.saturating_pow(depth_in_nodes(predicate)) <= MOST_COMPILED_TURNS;
    nodes <= most_nodes && watch.predicates().all(|predicate| is_cheap(predicate) && !needs_search(predicate))
}

/// How many loops over all nodes lie within one another.
fn depth_in_nodes(expr: &Expr) -> u32 {
    let inner = expr.children().into_iter().map(depth_in_nodes).max().unwrap_or(0);
    let ExprKind::Aggregate(_, generator) = &expr.kind else { return inner };
    inner + generator.clauses.iter().filter(|clause| matches!(clause, Clause::For(_, List::Nodes))).count() as u32
}
