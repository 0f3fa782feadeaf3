//! What every kind of state space has, however it keeps its states.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use hashbrown::HashMap;
use stabcheck_ground::Extended;
use stabcheck_verdict::{Budget, NoAnswer, ResourceLimit, SearchLimit};

use crate::base::interruption::Interruption;
use crate::base::set::Set;
use crate::explicit::{Codec, SuccessorGenerator};
use crate::problem::Problem;
use crate::reduce::ReducedSystem;
use crate::values::Values;

/// What the questions will ask of a space that lists its states.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Needs {
    /// Only the hash store can select by a term with quantities.
    pub quantities: bool,
    /// Traps, or what can reach a set. The hash store then keeps the steps that it finds on its way.
    pub graph: bool,
}

/// The values of a quantity at the positions where some term depends on it.
pub struct SolvedAt {
    /// Ascending.
    pub positions: Vec<u32>,
    pub values: Values,
}

impl SolvedAt {
    pub fn range(&self, position: usize) -> (Extended, Extended) {
        let is_in_place = self.positions.get(position) == Some(&(position as u32));
        match if is_in_place { Ok(position) } else { self.positions.binary_search(&(position as u32)) } {
            Ok(place) => self.values.range(place),
            // Any exact value will do.
            Err(_) => (Extended::Infinite, Extended::Infinite),
        }
    }
}

pub struct Context<'a> {
    pub problem: &'a Problem<'a>,
    pub reduced: ReducedSystem,
    pub codec: Codec,
    /// What is left beside the space itself.
    pub budget: Budget,
    pub needs: Needs,
    /// Those that have been solved, by their numbers.
    pub quantities: HashMap<usize, SolvedAt>,
    /// The states of each `stable` that was solved in this space, by its number.
    pub stable: HashMap<usize, Arc<Set>>,
    generator: OnceLock<SuccessorGenerator>,
    /// The most states that one search has held.
    explored: AtomicU64,
}

impl<'a> Context<'a> {
    pub fn new(problem: &'a Problem<'a>, reduced: ReducedSystem, needs: Needs) -> Self {
        Self {
            needs,
            problem,
            codec: Codec::new(&reduced.system),
            reduced,
            budget: problem.budget.clone(),
            quantities: HashMap::new(),
            stable: HashMap::new(),
            generator: OnceLock::new(),
            explored: AtomicU64::new(0),
        }
    }

    /// The same with nothing solved, and without the tables of a search.
    pub fn afresh(self) -> Self {
        Self::new(self.problem, self.reduced, self.needs)
    }

    pub fn generator(&self) -> &SuccessorGenerator {
        self.generator
            .get_or_init(|| SuccessorGenerator::new(&self.reduced.system, self.problem.task.scheduler, &self.budget))
    }

    /// Whether so many states have few enough steps to store them all.
    pub fn has_few_steps(&self, states: u64) -> bool {
        let system = &self.reduced.system;
        let nodes = system.nodes.len() as u32;
        let fan_out =
            if self.problem.task.scheduler.moves_several() { 2u64.saturating_pow(nodes) } else { nodes.into() };
        states.saturating_mul(fan_out) <= system.tuning.witness_steps
    }

    pub fn explored(&self) -> u64 {
        self.explored.load(Relaxed)
    }

    pub fn note_explored(&self, states: u64) {
        self.explored.fetch_max(states, Relaxed);
    }

    /// Restates an interruption in terms of the instance's own configurations.
    pub fn no_answer(&self, interruption: Interruption) -> NoAnswer {
        match interruption {
            Interruption::ModelError(state) => {
                NoAnswer::ModelError(self.problem.configuration(&self.reduced.lift(&state)))
            }
            Interruption::NoStart => NoAnswer::NoStart,
            Interruption::ResourceLimit(stopped) => stopped.into(),
            Interruption::Imprecise => ResourceLimit::from(SearchLimit::TooClose).into(),
        }
    }
}
