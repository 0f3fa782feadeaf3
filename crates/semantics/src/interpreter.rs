//! Questions about one configuration, as reports ask them.

use dashu_ratio::RBig;
use stabcheck_lang::model::{Expr, RuleId, Span};
use stabcheck_lang::{Configuration, Instance, Scheduler};
use stabcheck_verdict::{Budget, Move, Pick};

use crate::bounds::Counters;
use crate::execute::apply;
use crate::facts::Facts;
use crate::failure::{Eval, Failure};
use crate::scope::Context;
use crate::steps::{PossibleMoves, counters_after, guards, moves_of, successors};

/// Evaluates an instance. The configurations given to it must be the instance's own.
#[derive(Debug)]
pub struct Interpreter<'a> {
    instance: &'a Instance,
    facts: Facts,
    budget: Budget,
}

/// One way that the coins of a scheduler's choice can fall.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The coins of each move, in the order of the moves.
    pub coins: Vec<Vec<Pick>>,
    pub probability: RBig,
    pub configuration: Configuration,
    /// After the step, if counters were given.
    pub counters: Option<Counters>,
}

fn plain<T>(attempt: Eval<T>) -> Result<T, Failure> {
    attempt.map_err(|error| error.into_failure(Span::default()))
}

impl<'a> Interpreter<'a> {
    /// With no deadline, and 4 GiB of memory.
    pub fn new(instance: &'a Instance) -> Self {
        Self::within(instance, &Budget::with_memory(1 << 32))
    }

    pub fn within(instance: &'a Instance, budget: &Budget) -> Self {
        Self { instance, facts: Facts::default(), budget: budget.clone() }
    }

    /// Without this, `stable` has no value.
    pub fn under(mut self, scheduler: Scheduler) -> Self {
        self.facts.scheduler = Some(scheduler);
        self
    }

    pub fn context(&self) -> Context<'_> {
        Context { instance: self.instance, facts: &self.facts, budget: &self.budget }
    }

    /// For each node, the rules whose guards hold.
    pub fn enabled_rules(&self, configuration: &[i64]) -> Result<Vec<Vec<RuleId>>, Failure> {
        plain(guards(self.context(), configuration))
    }

    /// For each node, the positions of the protocol's marks that hold there. A mark that has no
    /// value at a node does not hold.
    pub fn marks(&self, configuration: &[i64]) -> Vec<Vec<usize>> {
        let marks = &self.instance.protocol.marks;
        let holds = |node, mark: usize| self.context().at_node(configuration, node).holds(&marks[mark].holds);
        let at = |node| (0..marks.len()).filter(|&mark| holds(node, mark).unwrap_or(false)).collect();
        (0..self.instance.network.nodes()).map(at).collect()
    }

    /// `None` if the protocol does not say what is legitimate, or if that fails here.
    pub fn is_legitimate(&self, configuration: &[i64]) -> Option<bool> {
        self.holds(self.instance.protocol.legitimate.as_ref()?, configuration).ok()
    }

    /// Whether a predicate without quantities holds in a configuration.
    pub fn holds(&self, predicate: &Expr, configuration: &[i64]) -> Result<bool, Failure> {
        self.context().at(configuration).holds(predicate).map_err(|error| error.into_failure(predicate.span))
    }

    /// The first `limit` of the choices that a scheduler has, bounds aside, with the fewest moves first.
    pub fn choices(
        &self,
        configuration: &[i64],
        scheduler: Scheduler,
        limit: usize,
    ) -> Result<Vec<Vec<Move>>, Failure> {
        let possible = plain(PossibleMoves::of(self.context(), configuration))?;
        // Single moves come first, and where they are enough the larger sets need not be listed.
        let scheduler = match scheduler {
            Scheduler::Distributed | Scheduler::LocallyCentral if possible.enabled().len() >= limit => {
                Scheduler::Central
            }
            Scheduler::Central | Scheduler::Distributed | Scheduler::LocallyCentral | Scheduler::Synchronous => {
                scheduler
            }
        };
        let sets = plain(possible.sets(self.context(), scheduler))?;
        Ok(sets.iter().flat_map(|set| possible.choices(set)).take(limit).map(|choice| moves_of(&choice)).collect())
    }

    /// The configuration after these moves with their coins, if they are possible.
    pub fn after(&self, configuration: &[i64], moves: &[Move]) -> Option<Configuration> {
        let possible = PossibleMoves::of(self.context(), configuration).ok()?;
        let effect = |made: &Move| possible.matching(made)?.effects.iter().find(|effect| effect.coins == made.coins);
        let mut after = configuration.to_vec();
        apply(self.instance, &moves.iter().map(effect).collect::<Option<Vec<_>>>()?, &mut after);
        Some(after)
    }

    /// The first `limit` of the ways that the coins of these moves can fall; none if one of the moves
    /// is not possible. Different coins may give the same configuration.
    pub fn outcomes(
        &self,
        configuration: &[i64],
        counters: Option<&Counters>,
        moves: &[Move],
        limit: usize,
    ) -> Result<Vec<Outcome>, Failure> {
        let possible = plain(PossibleMoves::of(self.context(), configuration))?;
        let Some(choice) = moves.iter().map(|made| possible.matching(made)).collect::<Option<Vec<_>>>() else {
            return Ok(Vec::new());
        };
        let mut outcomes = Vec::new();
        for successor in successors(self.instance, configuration, &choice).take(limit) {
            let counters =
                plain(counters_after(self.context(), counters, &possible.rules, moves, &successor.configuration))?;
            let coins = successor.coins();
            let probability = successor.probability();
            outcomes.push(Outcome { coins, probability, configuration: successor.configuration, counters });
        }
        Ok(outcomes)
    }
}
