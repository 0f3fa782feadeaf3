//! The operations on sets of listed states in which the properties are written.

use std::sync::Arc;

use dashu_int::UBig;
use stabcheck_ground::{Extended, Term};

use super::context::Context;
use crate::base::interruption::Interruption;
use crate::base::set::Set;
use crate::dense::LongestRun;
use crate::explicit::{self, Explored, Product, Renaming, Store};
use crate::mdp::Avoidance;
use crate::system::Membership;

pub type Space<'a> = dyn StateSpace<'a> + 'a;

/// Writes the packed state at a position.
pub type WriteState<'a> = Box<dyn FnMut(usize, &mut [u64]) + 'a>;

/// Packed states, each of which has a step to the next.
pub struct Route {
    /// What the states have beside their configurations.
    pub product: Product,
    pub states: Vec<Vec<u64>>,
}

impl Route {
    pub fn end(&self) -> &[u64] {
        self.states.last().expect("a route has a start")
    }
}

/// The runs that may miss a target.
pub struct Avoiding {
    /// Those of a question's sources that are among `can_avoid`.
    pub sources: Set,
    /// The states from which a run may come to `ends` before the target.
    pub can_avoid: Set,
    /// See [`StateSpace::ends`].
    pub ends: Set,
}

/// What a verdict leaves behind that a witness can be found in.
pub enum Evidence {
    /// Sets of states, from which a few are picked to store their steps.
    Sets(Lead),
    EndComponents(Box<(Explored, Avoidance)>),
}

/// Where to look for a witness.
pub struct Lead {
    /// Some violating source is among these, and leads to `ends` without leaving them.
    pub can_avoid: Set,
    /// Deadlocks, and traps of a scheduler that counts. `None` if nothing short of the counters finds one.
    pub ends: Option<(Set, Staying)>,
}

/// How a scheduler that counts keeps a run in a trap.
#[derive(Clone, Copy, PartialEq)]
pub enum Staying {
    /// By any one step that stays.
    Somehow,
    /// By moving all enabled nodes.
    AllAtOnce,
    /// By some of the steps that stay, nobody knows which.
    ByAllSteps,
}

/// The states of one reduced system, each with a position in a [`Set`].
///
/// Steps are those of the task's scheduler, with no regard to fairness unless a method says so.
pub trait StateSpace<'a>: Sync {
    fn context(&self) -> &Context<'a>;
    fn context_mut(&mut self) -> &mut Context<'a>;

    fn empty(&self) -> Set;
    /// Of a packed state, which may have counters after it.
    fn position(&self, state: &[u64]) -> usize;
    fn state(&self, position: usize) -> Vec<u64>;
    /// Quicker than [`StateSpace::state`] for many positions in order.
    fn writer(&self) -> WriteState<'_>;

    /// The states where a term holds, among all that steps lead to from the starts.
    fn select(&mut self, term: Term) -> Result<Set, Interruption>;
    /// Those of them that a scheduler which counts can reach.
    fn reachable(&mut self, term: Term) -> Result<Set, Interruption>;
    fn starts(&mut self) -> Result<Set, Interruption>;

    /// The reachable states that have a step in which the term holds. For `next(P)`, the predecessors of P.
    fn predecessors(&mut self, step: Term) -> Result<Set, Interruption>;
    /// The states of a set that have no step.
    fn deadlocks(&mut self, set: &Set) -> Result<Set, Interruption>;
    /// The largest part of a set that the scheduler can keep a run in for ever, however the coins fall.
    fn trap(&mut self, set: Set) -> Result<Set, Interruption>;
    /// A set, and the states from which a run may reach it without leaving `within`.
    fn reach_backward(&mut self, set: Set, within: &Set) -> Result<Set, Interruption>;

    /// Where the runs that miss a target end up: the deadlocks outside it, and a trap outside it that has every end
    /// component which the task's fairness allows. Under `random` fairness, the states with no path to the target.
    fn ends(&mut self, target: Term) -> Result<Set, Interruption>;
    /// Under weak, strong or bounded fairness, those of the sources from which a fair scheduler can miss the target.
    fn fair_violations(&mut self, avoiding: Avoiding) -> Result<(Set, Evidence), Interruption>;

    /// A shortest run from a start to a set of reachable states. If a step is given, it holds in one from the run's
    /// last state, as it must in one from each state of the set.
    fn route_to(&mut self, set: &Set, step: Option<Term>) -> Result<Route, Interruption>;

    /// The time of the longest run from each source, in order, if the space can tell without storing the steps.
    fn longest_runs(&mut self, _sources: &Set, _run: LongestRun) -> Result<Option<Vec<u64>>, Interruption> {
        Ok(None)
    }

    /// A test for a set that needs only a state's digits, and the bytes that it holds beside the set.
    fn membership(&self, set: Arc<Set>) -> Result<(Membership, u128), Interruption>;

    fn reachable_not(&mut self, term: Term) -> Result<Set, Interruption> {
        let negation = self.context_mut().reduced.system.terms.not(term);
        self.reachable(negation)
    }

    fn select_not(&mut self, term: Term) -> Result<Set, Interruption> {
        let negation = self.context_mut().reduced.system.terms.not(term);
        self.select(negation)
    }

    /// The number of plain configurations that a set stands for.
    fn count(&self, set: &Set) -> UBig {
        set.count() * &self.context().reduced.multiplicity
    }

    /// The digits of a set's first state.
    fn pick(&self, set: &Set) -> Option<Vec<u64>> {
        set.first().map(|position| self.context().codec.unpack(&self.state(position)))
    }

    /// Bounds, in a packed state, on a quantity that has been solved.
    fn quantity(&self, index: usize, state: &[u64]) -> (Extended, Extended) {
        self.context().quantities[&index].range(self.position(state))
    }

    /// Stores the steps from some states, with zero counters, up to the positions that are a goal.
    fn explore(
        &self,
        product: Product,
        sources: &Set,
        is_goal: &(dyn Fn(usize) -> bool + Sync),
    ) -> Result<Explored, Interruption> {
        self.explore_renaming(product, sources, is_goal, None)
    }

    /// The same, with each successor replaced by the state that stands for it.
    fn explore_renaming(
        &self,
        product: Product,
        sources: &Set,
        is_goal: &(dyn Fn(usize) -> bool + Sync),
        renaming: Option<Renaming<'_>>,
    ) -> Result<Explored, Interruption> {
        /// The steps of a state take at least so many times what it does.
        const STEPS_TO_A_STATE: u128 = 4;
        let context = self.context();
        let budget = &context.budget;
        let generator = context.generator();
        let extension = generator.extension(product)?;
        budget.afford(Store::bytes_for(extension.words(), sources.count().into()) * STEPS_TO_A_STATE)?;
        let store = generator.seed(&extension, sources.iter(), self.writer(), budget)?;
        let stop = |state: &[u64]| is_goal(self.position(state));
        let explored = explicit::explore(generator, extension, store, &stop, renaming, budget)?;
        context.note_explored(explored.store.len() as u64);
        Ok(explored)
    }
}
