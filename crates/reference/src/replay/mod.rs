//! Confirms a counterexample, trusting nothing in it.

mod trap;

use stabcheck_lang::model::{Expr, ExprKind, Form, RuleId};
use stabcheck_lang::{Instance, Scheduler};
use stabcheck_verdict::{Budget, Counterexample, Ending, Halt, Move, Run, Step, Stopped, Task};

use crate::bounds::{self, Counters};
use crate::execute::apply;
use crate::failure::{Attempt, Trouble};
use crate::graph::Graph;
use crate::interpreter::Interpreter;
use crate::judge::{Judge, binding_with};
use crate::quantities::with_quantities;
use crate::scope::{Locals, World};
use crate::steps::{Options, Plan, guards};

/// A counterexample that [`replay`] has confirmed. Nothing else makes one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replayed<'a>(&'a Counterexample);

impl Replayed<'_> {
    pub fn counterexample(&self) -> &Counterexample {
        self.0
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unconfirmed {
    /// It is not genuine, for this reason.
    Rejected(String),
    /// The budget ran out before that was known.
    Stopped(Stopped),
}

impl Unconfirmed {
    fn at(self, place: impl FnOnce() -> String) -> Self {
        match self {
            Self::Rejected(reason) => Self::Rejected(format!("{}: {reason}", place())),
            stopped => stopped,
        }
    }
}

impl From<Stopped> for Unconfirmed {
    fn from(stopped: Stopped) -> Self {
        Self::Stopped(stopped)
    }
}

impl From<Box<Trouble>> for Unconfirmed {
    fn from(trouble: Box<Trouble>) -> Self {
        if let Trouble::Fails(failure) = &*trouble {
            return Self::Rejected(format!("the model fails: {failure}"));
        }
        match trouble.into_halt() {
            Halt::Stopped(stopped) => Self::Stopped(stopped),
            Halt::Fails(_) | Halt::NoStart => Self::Rejected("the model fails".to_owned()),
        }
    }
}

type Confirmed<T = ()> = Result<T, Unconfirmed>;

fn reject<T>(reason: impl Into<String>) -> Confirmed<T> {
    Err(Unconfirmed::Rejected(reason.into()))
}

fn require(condition: bool, otherwise: &str) -> Confirmed {
    if condition { Ok(()) } else { reject(otherwise) }
}

/// Whether a counterexample really violates the protocol's property at this position.
pub fn replay<'a>(
    instance: &Instance,
    task: &Task,
    property: usize,
    counterexample: &'a Counterexample,
    budget: &Budget,
) -> Result<Replayed<'a>, Unconfirmed> {
    let interpreter = Interpreter::within(instance, budget);
    let world = interpreter.world();
    let Some(property) = instance.protocol.properties.get(property) else {
        return reject("the protocol has no such property");
    };
    if let Err(Stopped::Limit(reason)) = crate::space::admit(world, task) {
        return reject(reason);
    }
    let Some(binding) = binding_with(world, property, &counterexample.binding)? else {
        return reject("the binding is not one that the property's `for` gives");
    };
    let Counterexample { run, premise, .. } = counterexample;
    require(*premise <= run.steps.len(), "the premise is placed after the end of the run")?;
    require(*premise == 0 || matches!(property.form, Form::LeadsTo(..)), "only `leads to` has a premise")?;
    let replayer = Replayer { world, task, form: &property.form, binding };
    let counters = replayer.stepper().run(run, *premise)?;
    replayer.ending(counterexample, counters)?;
    Ok(Replayed(counterexample))
}

/// Whether the scheduler and the coins allow a run from a start, such as a longest or a simulated one.
pub fn confirm_run(instance: &Instance, task: &Task, run: &Run, budget: &Budget) -> Result<(), Unconfirmed> {
    Stepper { world: Interpreter::within(instance, budget).world(), task }.run(run, 0).map(drop)
}

/// Checks configurations and steps, whatever the property.
#[derive(Clone, Copy)]
struct Stepper<'a> {
    world: World<'a>,
    task: &'a Task,
}

impl Stepper<'_> {
    fn configuration(self, configuration: &[i64]) -> Confirmed {
        let slots = &self.world.instance.slots;
        if configuration.len() != slots.len() {
            return reject(format!("it has {} values, and the instance has {}", configuration.len(), slots.len()));
        }
        match (0..slots.len()).find(|&slot| slots[slot].domain.position(configuration[slot]).is_none()) {
            Some(slot) => reject(format!("{} has a value outside its type", self.world.at(&[]).describe_slot(slot))),
            None => Ok(()),
        }
    }

    /// The counters at its end. They return to zero after `restart` steps.
    fn run(self, run: &Run, restart: usize) -> Confirmed<Option<Counters>> {
        self.configuration(&run.start).map_err(|why| why.at(|| "the start".to_owned()))?;
        if let Some(starts) = &self.world.instance.protocol.starts {
            require(self.world.at(&run.start).holds(starts)?, "the first configuration is not a start")?;
        }
        let zero = || bounds::zero(self.task.fairness, self.world.nodes(), self.world.budget);
        let mut counters = zero()?;
        for (taken, step) in run.steps.iter().enumerate() {
            let after = self.step(run.after(taken), counters.as_ref(), step);
            counters = after.map_err(|why| why.at(|| format!("step {}", taken + 1)))?;
            if taken + 1 == restart {
                counters = zero()?;
            }
        }
        Ok(counters)
    }

    fn step(self, before: &[i64], counters: Option<&Counters>, step: &Step) -> Confirmed<Option<Counters>> {
        self.world.budget.spend(1)?;
        let options = Options::of(self.world, before)?;
        let mut effects = Vec::new();
        for (plan, made) in self.choice(&options, counters, &step.moves)?.into_iter().zip(&step.moves) {
            match plan.effects.iter().find(|effect| effect.coins == made.coins) {
                Some(effect) => effects.push(effect),
                None => return reject(format!("the coins of node {} cannot fall that way", self.name(made.node))),
            }
        }
        self.configuration(&step.configuration)?;
        let mut after = before.to_vec();
        apply(self.world.instance, &effects, &mut after);
        if let Some(slot) = (0..after.len()).find(|&slot| after[slot] != step.configuration[slot]) {
            return reject(format!("its moves give {} another value", self.world.at(&[]).describe_slot(slot)));
        }
        self.count(counters, &options.rules, &step.moves, &after)
    }

    fn count(
        self,
        counters: Option<&Counters>,
        was: &[Vec<RuleId>],
        moves: &[Move],
        after: &[i64],
    ) -> Confirmed<Option<Counters>> {
        let Some(counters) = counters else { return Ok(None) };
        let is = guards(self.world, after)?;
        Ok(Some(bounds::after(counters, moves, |node| !was[node].is_empty() && !is[node].is_empty())))
    }

    /// The plans behind a choice, if the scheduler may make it.
    fn choice<'o>(self, options: &'o Options, counters: Option<&Counters>, moves: &[Move]) -> Confirmed<Vec<&'o Plan>> {
        require(!moves.is_empty(), "no node moves")?;
        require(
            moves.iter().all(|made| made.node < self.world.nodes()),
            "a node moves that the network does not have",
        )?;
        require(moves.is_sorted_by(|a, b| a.node < b.node), "a node moves twice, or the moves are out of order")?;
        let plans = moves.iter().map(|made| self.plan(options, made)).collect::<Confirmed<_>>()?;
        let touches = |made: &Move| {
            let also_moves = |&node: &usize| moves.binary_search_by_key(&node, |other| other.node).is_ok();
            self.world.instance.network.outs[made.node].iter().any(also_moves)
        };
        match self.task.scheduler {
            Scheduler::Central => require(moves.len() == 1, "the central scheduler moves only one node")?,
            Scheduler::LocallyCentral => {
                require(!moves.iter().any(touches), "the locally central scheduler never moves two neighbours")?;
            }
            Scheduler::Synchronous => {
                require(moves.len() == options.enabled().len(), "the synchronous scheduler moves every enabled node")?;
            }
            Scheduler::Distributed => {}
        }
        if let Some((waiting, mover)) =
            counters.and_then(|counters| bounds::breach(self.task.fairness, counters, moves))
        {
            let (waiting, mover, fairness) = (self.name(waiting), self.name(mover), self.task.fairness);
            return reject(format!("node {mover} overtakes node {waiting} more often than {fairness} allows"));
        }
        Ok(plans)
    }

    fn plan<'o>(self, options: &'o Options, made: &Move) -> Confirmed<&'o Plan> {
        let Some(plan) = options.plan(made) else {
            let (node, plans) = (self.name(made.node), &options.plans[made.node]);
            return reject(if plans.is_empty() {
                format!("node {node} is not enabled")
            } else if plans.iter().any(|plan| plan.made.rules == made.rules) {
                format!("node {node} cannot choose those values")
            } else {
                format!("node {node} does not run one enabled rule of each layer that has one")
            });
        };
        Ok(plan)
    }

    fn name(self, node: usize) -> String {
        self.world.instance.network.name(node)
    }
}

struct Replayer<'a> {
    world: World<'a>,
    task: &'a Task,
    form: &'a Form,
    binding: Locals,
}

impl Replayer<'_> {
    fn stepper(&self) -> Stepper<'_> {
        Stepper { world: self.world, task: self.task }
    }

    fn ending(&self, counterexample: &Counterexample, counters: Option<Counters>) -> Confirmed {
        let Counterexample { run, premise, ending, .. } = counterexample;
        let target = match (self.form, ending) {
            (Form::Always(predicate), Ending::Configuration) => {
                return require(self.first_with(predicate, &[run.end()])?.is_none(), "the property is true at the end");
            }
            (Form::Step(predicate), Ending::Step) => return self.last_step(predicate, run),
            (Form::Converges(target), Ending::Deadlock | Ending::Livelock(_)) => target,
            (Form::LeadsTo(condition, target), Ending::Deadlock | Ending::Livelock(_)) => {
                let holds = self.first_with(condition, &[run.after(*premise)])?.is_some();
                require(holds, "the premise is false where the counterexample places it")?;
                target
            }
            _ => return reject("this kind of counterexample does not refute this kind of property"),
        };
        let mut visited: Vec<&[i64]> = (*premise..=run.steps.len()).map(|steps| run.after(steps).as_slice()).collect();
        let in_run = visited.len();
        if let Ending::Livelock(states) = ending {
            trap::confirm(self.stepper(), states, run.end(), counters.as_ref())?;
            visited.extend(states.iter().map(|state| state.configuration.as_slice()));
        } else if let Some(node) = guards(self.world, run.end())?.iter().position(|rules| !rules.is_empty()) {
            return reject(format!("the end is no deadlock: node {} is enabled", self.stepper().name(node)));
        }
        match self.first_with(target, &visited)? {
            Some(place) if place < in_run => reject(format!("the target is reached after {} steps", premise + place)),
            Some(place) => reject(format!("the target is reached in state {} of the trap", place - in_run + 1)),
            None => Ok(()),
        }
    }

    /// The position of the first configuration that satisfies a predicate of the property.
    fn first_with(&self, predicate: &Expr, configurations: &[&[i64]]) -> Confirmed<Option<usize>> {
        let truths = self.judging(configurations, |judge| {
            let holds = |configuration: &&[i64]| {
                self.world.budget.spend(0)?;
                judge.holds(self.world, configuration, None, predicate)
            };
            configurations.iter().map(holds).collect::<Attempt<Vec<_>>>()
        })?;
        Ok(truths.into_iter().position(|holds| holds))
    }

    /// Evaluates the property's predicates in these configurations. Only a quantity makes that search
    /// beyond them, so without one the size of the instance does not matter.
    fn judging<T>(&self, configurations: &[&[i64]], decide: impl Fn(Judge) -> Attempt<T>) -> Attempt<T> {
        let is_quantity = &mut |part: &Expr| matches!(part.kind, ExprKind::Quantity(_));
        if !self.form.predicates().into_iter().any(|predicate| predicate.contains(is_quantity)) {
            return decide(Judge { locals: &self.binding, oracle: None });
        }
        let mut graph = Graph::new(self.world, self.task);
        for configuration in configurations {
            graph.add(configuration.to_vec());
            graph.heed(0)?;
        }
        with_quantities(&mut graph, self.form, &self.binding, |_, judge| decide(judge))
    }

    fn last_step(&self, predicate: &Expr, run: &Run) -> Confirmed {
        let Some(last) = run.steps.last() else { return reject("there is no step to break the property") };
        let before = run.after(run.steps.len() - 1);
        let holds = self.judging(&[before], |judge| {
            judge.holds(self.world, before, Some((&last.moves, &last.configuration)), predicate)
        })?;
        require(!holds, "the last step satisfies the property")
    }
}
