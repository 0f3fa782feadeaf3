//! Confirms that the scheduler and the coins allow a run.

use stabcheck_lang::Scheduler;
use stabcheck_verdict::{Move, Run, Step, Task};

use super::rejection::{Confirmed, reject, require};
use crate::bounds::{self, Counters};
use crate::execute::apply;
use crate::scope::Context;
use crate::steps::{PossibleMove, PossibleMoves, counters_after};

/// Checks configurations and steps, whatever the property.
#[derive(Clone, Copy)]
pub(super) struct Stepper<'a> {
    pub context: Context<'a>,
    pub task: &'a Task,
}

impl Stepper<'_> {
    pub fn configuration(self, configuration: &[i64]) -> Confirmed {
        let slots = &self.context.instance.slots;
        if configuration.len() != slots.len() {
            return reject(format!("it has {} values, and the instance has {}", configuration.len(), slots.len()));
        }
        match (0..slots.len()).find(|&slot| !slots[slot].admits(configuration[slot])) {
            Some(slot) => reject(format!("{} has a value outside its type", self.context.at(&[]).describe_slot(slot))),
            None => Ok(()),
        }
    }

    /// Confirms a run, and gives the counters at its end. They return to zero after `restart` steps.
    pub fn run(self, run: &Run, restart: usize) -> Confirmed<Option<Counters>> {
        self.configuration(&run.start).map_err(|why| why.at(|| "the start".to_owned()))?;
        let mut values = self.context.instance.slots.iter().zip(&run.start);
        let starts = self.context.instance.protocol.starts.as_ref();
        let is_start = values.all(|(slot, &value)| slot.domain.position(value).is_some())
            && starts.map_or(Ok(true), |starts| self.context.at(&run.start).holds(starts))?;
        require(is_start, "the first configuration is not a start")?;
        let zero = || bounds::zero(self.task.fairness, self.context.nodes(), self.context.budget);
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
        self.context.budget.spend(1)?;
        let possible = PossibleMoves::of(self.context, before)?;
        let mut effects = Vec::new();
        for (candidate, made) in self.choice(&possible, counters, &step.moves)?.into_iter().zip(&step.moves) {
            match candidate.effects.iter().find(|effect| effect.coins == made.coins) {
                Some(effect) => effects.push(effect),
                None => return reject(format!("the coins of node {} cannot fall that way", self.name(made.node))),
            }
        }
        self.configuration(&step.configuration)?;
        let mut after = before.to_vec();
        apply(self.context.instance, &effects, &mut after);
        if let Some(slot) = (0..after.len()).find(|&slot| after[slot] != step.configuration[slot]) {
            return reject(format!("its moves give {} another value", self.context.at(&[]).describe_slot(slot)));
        }
        Ok(counters_after(self.context, counters, &possible.rules, &step.moves, &after)?)
    }

    /// The possible moves behind a choice, if the scheduler may make it.
    pub fn choice<'o>(
        self,
        possible: &'o PossibleMoves,
        counters: Option<&Counters>,
        moves: &[Move],
    ) -> Confirmed<Vec<&'o PossibleMove>> {
        require(!moves.is_empty(), "no node moves")?;
        require(
            moves.iter().all(|made| made.node < self.context.nodes()),
            "a node moves that the network does not have",
        )?;
        require(moves.is_sorted_by(|a, b| a.node < b.node), "a node moves twice, or the moves are out of order")?;
        let candidates = moves.iter().map(|made| self.possible_move(possible, made)).collect::<Confirmed<_>>()?;
        let touches = |made: &Move| {
            let also_moves = |&node: &usize| moves.binary_search_by_key(&node, |other| other.node).is_ok();
            self.context.instance.network.outs[made.node].iter().any(also_moves)
        };
        match self.task.scheduler {
            Scheduler::Central => require(moves.len() == 1, "the central scheduler moves only one node")?,
            Scheduler::LocallyCentral => {
                require(!moves.iter().any(touches), "the locally central scheduler never moves two neighbours")?;
            }
            Scheduler::Synchronous => {
                require(moves.len() == possible.enabled().len(), "the synchronous scheduler moves every enabled node")?;
            }
            Scheduler::Distributed => {}
        }
        if let Some((waiting, mover)) =
            counters.and_then(|counters| bounds::breach(self.task.fairness, counters, moves))
        {
            let waiting = self.name(waiting);
            let mover = self.name(mover);
            let fairness = self.task.fairness;
            return reject(format!("node {mover} overtakes node {waiting} more often than {fairness} allows"));
        }
        Ok(candidates)
    }

    fn possible_move<'o>(self, possible: &'o PossibleMoves, made: &Move) -> Confirmed<&'o PossibleMove> {
        let Some(candidate) = possible.matching(made) else {
            let node = self.name(made.node);
            let candidates = &possible.by_node[made.node];
            return reject(if candidates.is_empty() {
                format!("node {node} is not enabled")
            } else if candidates.iter().any(|candidate| candidate.made.rules == made.rules) {
                format!("node {node} cannot choose those values")
            } else {
                format!("node {node} does not run one enabled rule of each layer that has one")
            });
        };
        Ok(candidate)
    }

    pub fn name(self, node: usize) -> String {
        self.context.instance.network.name(node)
    }
}
