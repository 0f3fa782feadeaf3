//! The operations on sets of states in which safety and liveness are written.

use std::sync::Arc;

use dashu_int::UBig;
use stabcheck_ground::{Extended, Term};

use super::context::Context;
use crate::base::interruption::Interruption;
use crate::base::set::Set;
use crate::dense::Steps;
use crate::diagram::Prob0e;
use crate::explicit::{self, Explored, Product, Search, Store};
use crate::system::Membership;

pub type Space<'a> = dyn StateSpace<'a> + 'a;

/// Writes the packed state at a position.
pub type Writer<'a> = Box<dyn FnMut(usize, &mut [u64]) + 'a>;

/// Where the runs that a question is about begin.
#[derive(Clone, Copy)]
pub enum Sources {
    Starts,
    /// The reachable states where the term holds.
    Reachable(Term),
}

/// The states of one reduced system, each with a position in a [`Set`].
///
/// Steps are those of the task's scheduler, with no regard to fairness.
pub trait StateSpace<'a>: Sync {
    fn context(&self) -> &Context<'a>;
    fn context_mut(&mut self) -> &mut Context<'a>;

    fn empty(&self) -> Set;
    /// Of a packed state, which may have counters after it.
    fn position(&self, state: &[u64]) -> usize;
    fn state(&self, position: usize) -> Vec<u64>;
    /// Quicker than [`StateSpace::state`] for many positions in order.
    fn writer(&self) -> Writer<'_>;

    /// All the states where a term holds, reachable or not.
    fn select(&mut self, term: Term) -> Result<Set, Interruption>;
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
    /// A part of `within` that has every state which a run from the sources reaches without leaving it.
    /// It may have more, if finding out would cost more than it saves.
    fn reach_forward(&mut self, sources: Sources, within: Set) -> Result<Set, Interruption>;

    /// Hands over the steps that the last [`StateSpace::reach_forward`] stored, if it stored any. Their
    /// goal is the states outside its `within`.
    fn take_stored(&mut self) -> Option<Explored>;
    /// The search that says what is reachable. `None` if the space is one of bits, and needs none.
    fn search(&self) -> Option<&Search>;
    /// `None` if the operations on steps must store the steps first, and are then no shortcut.
    fn bit_parallel_steps(&mut self) -> Result<Option<&Steps>, Interruption>;

    /// A test for a set that needs only a state's digits, and the bytes that it holds beside the set.
    fn membership(&self, set: Arc<Set>) -> Result<(Membership, u128), Interruption> {
        let context = self.context();
        let generator = context.generator();
        let members =
            generator.seed(&generator.extension(Product::default())?, set.iter(), self.writer(), &context.budget)?;
        let (codec, bytes) = (context.codec.clone(), members.bytes());
        Ok((Arc::new(move |digits| members.find(&codec.pack(digits)).is_some()), bytes))
    }

    /// Whether its steps are read from tables, without making those.
    fn is_bit_parallel(&self) -> bool {
        self.search().is_none()
    }

    /// A shortcut to `liveness::prob0e` among all the states outside the target, if the space has one.
    fn prob0e(&mut self, _target: Term) -> Option<Prob0e> {
        None
    }

    /// The positions on a shortest run from a start to a set of reachable states, where no
    /// [`StateSpace::search`] can tell.
    fn path_to(&mut self, _set: &Set) -> Result<Option<Vec<usize>>, Interruption> {
        Ok(None)
    }

    fn reachable_not(&mut self, term: Term) -> Result<Set, Interruption> {
        let negation = self.context_mut().reduced.system.terms.not(term);
        self.reachable(negation)
    }

    fn select_not(&mut self, term: Term) -> Result<Set, Interruption> {
        let negation = self.context_mut().reduced.system.terms.not(term);
        self.select(negation)
    }

    fn sources(&mut self, sources: Sources) -> Result<Set, Interruption> {
        match sources {
            Sources::Starts => self.starts(),
            Sources::Reachable(term) => self.reachable(term),
        }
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
        let context = self.context();
        let generator = context.generator();
        let extension = generator.extension(product)?;
        context.budget.afford(Store::bytes_for(extension.words(), sources.count().into()) * 4)?;
        let store = generator.seed(&extension, sources.iter(), self.writer(), &context.budget)?;
        let explored =
            explicit::explore(generator, extension, store, &|state| is_goal(self.position(state)), &context.budget)?;
        context.note_explored(explored.store.len() as u64);
        Ok(explored)
    }
}
