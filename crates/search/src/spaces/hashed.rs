//! A space of the states that a search found, each at its number in the hash store.

use std::ops::{ControlFlow, Range};

use bitvec::vec::BitVec;
use stabcheck_ground::{Extended, Op, Term};
use stabcheck_verdict::Phase;

use super::context::Context;
use super::scan;
use super::state_space::{Sources, StateSpace, Writer};
use crate::base::interruption::Interruption;
use crate::base::parallel;
use crate::base::set::Set;
use crate::dense::Steps;
use crate::explicit::{self, Explored, OnModelError, Product, Search, Store};
use crate::mdp::{Predecessors, largest_trap};
use crate::system::eval::{Evaluator, Inputs};

const STATES_PER_TASK: usize = 1024;

pub struct HashedSpace<'a> {
    context: Context<'a>,
    /// All that the starts lead to, with no regard to `bounded:K`. Even what the bound makes unreachable
    /// may be needed, since `leads to` and quantities begin again with zero counters.
    all: Search,
    /// Under `bounded:K`, the search with counters, and the configurations that it reached.
    bounded: Option<(Search, Set)>,
    stored: Option<StoredSteps>,
}

/// The steps of some states, kept from one operation to the next.
struct StoredSteps {
    explored: Explored,
    predecessors: Predecessors,
    /// In the space, of each explored state.
    positions: Vec<u32>,
    /// The states whose steps these are.
    expanded: Set,
}

impl StoredSteps {
    fn members(&self, set: &Set) -> BitVec {
        self.positions.iter().map(|&position| set.contains(position as usize)).collect()
    }

    fn add_to(&self, set: Set, states: impl Iterator<Item = usize>) -> Set {
        states.for_each(|state| set.insert(self.positions[state] as usize));
        set
    }
}

impl<'a> HashedSpace<'a> {
    pub fn new(mut context: Context<'a>, (all, bounded): Listed) -> Self {
        for search in std::iter::once(&all).chain(bounded.as_ref().map(|bounded| &bounded.0)) {
            context.budget = context.budget.minus(search.store.bytes());
            context.note_explored(search.store.len() as u64);
        }
        Self { context, all, bounded, stored: None }
    }

    fn store_steps(&mut self, sources: &Set, within: &Set) -> Result<&StoredSteps, Interruption> {
        self.stored = None;
        let explored = self.explore(Product::default(), sources, &|position| !within.contains(position))?;
        let mut positions = vec![0; explored.store.len()];
        parallel::fill(&mut positions, STATES_PER_TASK, &|first, part| {
            (first..).zip(part).for_each(|(id, position)| *position = self.position(explored.store.state(id)) as u32);
        });
        let expanded = self.empty();
        explored.mdp.goal.iter_zeros().for_each(|id| expanded.insert(positions[id] as usize));
        Ok(self.stored.insert(StoredSteps {
            predecessors: explored.mdp.graph.predecessors(),
            explored,
            positions,
            expanded,
        }))
    }

    /// The steps of at least these states.
    fn steps_of(&mut self, set: &Set) -> Result<&StoredSteps, Interruption> {
        match self.stored.take().filter(|stored| set.is_subset(&stored.expanded)) {
            Some(stored) => Ok(self.stored.insert(stored)),
            None => self.store_steps(set, set),
        }
    }
}

impl<'a> StateSpace<'a> for HashedSpace<'a> {
    fn context(&self) -> &Context<'a> {
        &self.context
    }

    fn context_mut(&mut self) -> &mut Context<'a> {
        &mut self.context
    }

    fn empty(&self) -> Set {
        Set::empty(self.all.store.len())
    }

    fn position(&self, state: &[u64]) -> usize {
        self.all.store.find(&state[..self.context.codec.words]).expect("steps stay in the space")
    }

    fn state(&self, position: usize) -> Vec<u64> {
        self.all.store.state(position).to_vec()
    }

    fn writer(&self) -> Writer<'_> {
        Box::new(|position, out| out.copy_from_slice(self.all.store.state(position)))
    }

    fn select(&mut self, term: Term) -> Result<Set, Interruption> {
        let set = self.empty();
        let states = if term == Term::FALSE { 0 } else { self.all.store.len() };
        let evaluator = Evaluator::new(&self.context.reduced.system, &[term]);
        let select = |ids: Range<usize>, evaluator: &mut Evaluator| {
            evaluator
                .run(ids.len(), &mut Numbered { context: &self.context, store: &self.all.store, first: ids.start });
            ids.zip(evaluator.column(term)).filter(|(_, holds)| **holds != 0).for_each(|(id, _)| set.insert(id));
            if evaluator.imprecise {
                Err(Interruption::Imprecise)
            } else {
                Ok(self.context.budget.check_cancelled()?)
            }
        };
        parallel::try_each(states, evaluator.max_lanes(), || {
            let mut evaluator = evaluator.clone();
            move |ids| select(ids, &mut evaluator)
        })?;
        Ok(set)
    }

    fn reachable(&mut self, term: Term) -> Result<Set, Interruption> {
        let mut set = self.select(term)?;
        self.bounded.iter().for_each(|(_, reachable)| set.intersect(reachable));
        Ok(set)
    }

    fn starts(&mut self) -> Result<Set, Interruption> {
        let set = self.empty();
        (0..self.all.sources()).for_each(|id| set.insert(id));
        Ok(set)
    }

    fn predecessors(&mut self, step: Term) -> Result<Set, Interruption> {
        let found = self.empty();
        let alternatives = self.context.reduced.system.terms.alternatives(step);
        scan::add_predecessors(self, step, &alternatives, &found)?;
        Ok(found)
    }

    fn deadlocks(&mut self, set: &Set) -> Result<Set, Interruption> {
        let stored = self.steps_of(set)?;
        let mdp = &stored.explored.mdp;
        let mut deadlocks = stored.add_to(set.like(), (0..mdp.graph.states()).filter(|&state| mdp.is_deadlock(state)));
        deadlocks.intersect(set);
        Ok(deadlocks)
    }

    fn trap(&mut self, set: Set) -> Result<Set, Interruption> {
        let stored = self.steps_of(&set)?;
        let trap = largest_trap(&stored.explored.mdp.graph, &stored.predecessors, !stored.members(&set));
        Ok(stored.add_to(set.like(), trap.iter_ones()))
    }

    fn reach_backward(&mut self, set: Set, within: &Set) -> Result<Set, Interruption> {
        let stored = self.steps_of(within)?;
        let is_within = |state: usize| within.contains(stored.positions[state] as usize);
        let reaching = stored.predecessors.reaching_through(stored.members(&set), is_within);
        Ok(stored.add_to(set, reaching.iter_ones()))
    }

    fn reach_forward(&mut self, sources: Sources, within: Set) -> Result<Set, Interruption> {
        let mut sources = self.sources(sources)?;
        sources.intersect(&within);
        Ok(self.store_steps(&sources, &within)?.expanded.clone())
    }

    fn take_stored(&mut self) -> Option<Explored> {
        self.stored.take().map(|stored| stored.explored)
    }

    fn search(&self) -> Option<&Search> {
        Some(self.bounded.as_ref().map_or(&self.all, |bounded| &bounded.0))
    }

    fn bit_parallel_steps(&mut self) -> Result<Option<&Steps>, Interruption> {
        Ok(None)
    }
}

/// The fields `all` and `bounded` of a [`HashedSpace`].
pub type Listed = (Search, Option<(Search, Set)>);

/// Searches from the starts, and under `bounded:K` once more with counters. `None` if a search has to list
/// more than so many successors.
pub fn list(context: &Context<'_>, most_successors: u64) -> Result<Option<Listed>, Interruption> {
    let Context { problem, reduced, .. } = context;
    let generator = context.generator();
    let budget = &problem.budget;
    let words = generator.codec.words;
    let starts = problem.ground.starts.map_or(Term::TRUE, |starts| reduced.term(starts.holds));
    if starts == Term::TRUE {
        budget.afford(Store::bytes_for(words, reduced.system.states()))?;
    }
    let mut store = Store::new(words, &generator.tuning);
    let mut batch = Vec::new();
    budget.enter(Phase::Starts);
    // Most starts have several successors, and halving a range costs as much as several.
    let mut starts_left = most_successors / 4;
    let listed = explicit::each_solution(&reduced.system, starts, most_successors / 4, budget, |digits| {
        let Some(left) = starts_left.checked_sub(1) else { return Ok(ControlFlow::Break(())) };
        starts_left = left;
        generator.codec.append(digits, &mut batch);
        if batch.len() >= 1 << 16 {
            store.extend(&std::mem::take(&mut batch), budget)?;
        }
        Ok(ControlFlow::Continue(()))
    })?;
    if listed.is_break() {
        return Ok(None);
    }
    store.extend(&batch, budget)?;
    if store.len() == 0 {
        return Err(Interruption::NoStart);
    }
    if problem.ground.starts.is_none() {
        return Ok(Some((Search::of_sources(generator, store)?, None)));
    }
    let is_bounded = problem.product() != Product::default();
    let on_error = if is_bounded { OnModelError::DeadEnd } else { OnModelError::Report };
    let search = |extension, sources, on_error, budget: &_| {
        explicit::search(&reduced.system, generator, extension, sources, on_error, most_successors, budget)
    };
    let Some(all) = search(generator.extension(Product::default())?, store, on_error, budget)? else { return Ok(None) };
    if !is_bounded {
        return Ok(Some((all, None)));
    }
    let extension = generator.extension(problem.product())?;
    let budget = budget.minus(all.store.bytes());
    let sources =
        generator.seed(&extension, 0..all.sources(), |id, out| out.copy_from_slice(all.store.state(id)), &budget)?;
    let Some(bounded) = search(extension, sources, OnModelError::Report, &budget)? else { return Ok(None) };
    let reachable = Set::empty(all.store.len());
    parallel::map(parallel::parts(0..bounded.store.len(), STATES_PER_TASK), |ids| {
        ids.filter_map(|id| all.store.find(&bounded.store.state(id)[..words])).for_each(|id| reachable.insert(id));
    });
    Ok(Some((all, Some((bounded, reachable)))))
}

/// Consecutive states of the space, as an evaluator's inputs.
struct Numbered<'a> {
    context: &'a Context<'a>,
    store: &'a Store,
    first: usize,
}

impl Inputs for Numbered<'_> {
    fn fill(&mut self, op: &Op, column: &mut [i64]) {
        self.context.codec.inputs(|lane| self.store.state(self.first + lane)).fill(op, column);
    }

    fn quantity(&self, index: usize, lane: usize) -> (Extended, Extended) {
        self.context.quantities[&index].range(self.first + lane)
    }
}
