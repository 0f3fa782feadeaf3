//! A space of the states that a search found, each at its number in the hash store.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use bitvec::prelude::*;
use stabcheck_ground::{Extended, Op, Term};
use stabcheck_verdict::Phase;

use super::context::Context;
use super::state_space::{Avoiding, Evidence, Lead, Route, StateSpace, Staying, WriteState};
use super::{avoiding, scan};
use crate::base::interruption::Interruption;
use crate::base::parallel;
use crate::base::set::Set;
use crate::dense::{self, BitSteps, LongestRun};
use crate::explicit::{self, Layers, OnModelError, Product, Quest, StepTerms, Store};
use crate::mdp::{FairMdp, Mdp, Predecessors, fair_states, largest_trap};
use crate::system::Membership;
use crate::system::eval::{Evaluator, Inputs};
use crate::tuning::{SUCCESSORS_OF_A_START, prefers_times_on_bits};
use crate::values::INFINITE;

const STATES_PER_TASK: usize = 1024;
/// How many words of starts are added to the store at once.
const BATCH_OF_STARTS: usize = 1 << 16;

pub struct HashedSpace<'a> {
    context: Context<'a>,
    found: Reachable,
    /// Of the graph, once that has been needed.
    predecessors: Option<Predecessors>,
    /// The states of all fair end components, once those have been needed. The ones outside any target are among them.
    fair_states: Option<BitVec>,
}

/// What the searches from the starts found.
pub struct Reachable {
    /// All that the starts lead to, with no regard to `bounded:K`. Even what the bound makes unreachable
    /// may be needed, since `leads to` and quantities begin again with zero counters.
    all: Layers,
    /// The steps of those states, if they have been kept.
    graph: Option<Mdp>,
    /// Under `bounded:K`, the search with counters, and the configurations that it reached.
    bounded: Option<(Layers, Set)>,
}

impl<'a> HashedSpace<'a> {
    pub fn new(mut context: Context<'a>, found: Reachable) -> Self {
        for search in std::iter::once(&found.all).chain(found.bounded.as_ref().map(|(search, _)| search)) {
            context.budget = context.budget.minus(search.store.bytes());
            context.note_explored(search.store.len() as u64);
        }
        context.budget = context.budget.minus(found.graph.as_ref().map_or(0, Mdp::bytes_to_analyse));
        Self { context, found, predecessors: None, fair_states: None }
    }

    fn store(&self) -> &Store {
        &self.found.all.store
    }

    /// The search that says what is reachable.
    fn search(&self) -> &Layers {
        self.found.bounded.as_ref().map_or(&self.found.all, |(search, _)| search)
    }

    /// Of a state of that search.
    fn position_of_found(&self, id: usize) -> usize {
        self.found.bounded.as_ref().map_or(id, |(search, _)| self.position(search.store.state(id)))
    }

    fn graph(&mut self) -> Result<(&Mdp, &Predecessors), Interruption> {
        let mdp = match &mut self.found.graph {
            Some(mdp) => mdp,
            none => {
                let mdp = self.found.all.graph(self.context.generator(), &self.context.budget)?;
                self.context.budget = self.context.budget.minus(mdp.bytes_to_analyse());
                none.insert(mdp)
            }
        };
        Ok((mdp, self.predecessors.get_or_insert_with(|| mdp.graph.predecessors())))
    }

    fn members(&self, set: &Set) -> BitVec {
        let mut members = bitvec![0; self.store().len()];
        set.iter().for_each(|state| members.set(state, true));
        members
    }

    fn set_of(&self, members: &BitVec) -> Set {
        let set = self.empty();
        members.iter_ones().for_each(|state| set.insert(state));
        set
    }

    /// The states of the fair end components inside a set.
    fn fair_trap(&mut self, set: Set) -> Result<Set, Interruption> {
        let fairness = self.context.problem.task.fairness;
        let budget = self.context.budget.clone();
        let mut within = self.members(&set);
        let known = self.fair_states.take();
        let (mdp, predecessors) = self.graph()?;
        let fair = FairMdp { mdp, fairness };
        let all = match known {
            Some(all) => all,
            None => fair_states(&fair, predecessors, &bitvec![1; within.len()], &budget)?,
        };
        within &= &all;
        let inside = fair_states(&fair, predecessors, &within, &budget)?;
        self.fair_states = Some(all);
        Ok(self.set_of(&inside))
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
        Set::empty(self.store().len())
    }

    fn position(&self, state: &[u64]) -> usize {
        self.store().find(&state[..self.context.codec.words]).expect("steps stay in the space")
    }

    fn state(&self, position: usize) -> Vec<u64> {
        self.store().state(position).to_vec()
    }

    fn writer(&self) -> WriteState<'_> {
        Box::new(|position, out| out.copy_from_slice(self.store().state(position)))
    }

    fn select(&mut self, term: Term) -> Result<Set, Interruption> {
        let set = self.empty();
        let states = if term == Term::FALSE { 0 } else { self.store().len() };
        let evaluator = Evaluator::new(&self.context.reduced.system, &[term]);
        let select = |ids: Range<usize>, evaluator: &mut Evaluator| {
            evaluator.run(ids.len(), &mut StateBatch { context: &self.context, store: self.store(), first: ids.start });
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
        self.found.bounded.iter().for_each(|(_, reachable)| set.intersect(reachable));
        Ok(set)
    }

    fn starts(&mut self) -> Result<Set, Interruption> {
        let set = self.empty();
        (0..self.found.all.sources()).for_each(|id| set.insert(id));
        Ok(set)
    }

    fn predecessors(&mut self, step: Term) -> Result<Set, Interruption> {
        let alternatives = self.context.reduced.system.terms.alternatives(step);
        let candidates = scan::candidates(self, &alternatives)?;
        let Layers { store, extension, .. } = self.search();
        let list = |ids: Range<usize>, _: &mut WriteState<'_>, states: &mut Vec<u64>| {
            let wanted = ids.filter(|&id| candidates.contains(self.position_of_found(id)));
            wanted.for_each(|id| states.extend(store.state(id)));
        };
        let found = self.empty();
        scan::add_predecessors(self, step, extension, store.len(), &list, &found)?;
        Ok(found)
    }

    fn deadlocks(&mut self, set: &Set) -> Result<Set, Interruption> {
        let (mdp, _) = self.graph()?;
        let deadlocks = set.like();
        set.iter().filter(|&state| mdp.is_deadlock(state)).for_each(|state| deadlocks.insert(state));
        Ok(deadlocks)
    }

    fn trap(&mut self, set: Set) -> Result<Set, Interruption> {
        let within = self.members(&set);
        let (mdp, predecessors) = self.graph()?;
        let trap = largest_trap(&mdp.graph, predecessors, &within);
        Ok(self.set_of(&trap))
    }

    fn reach_backward(&mut self, set: Set, within: &Set) -> Result<Set, Interruption> {
        let members = self.members(&set);
        let reaching = self.graph()?.1.reaching_through(members, |state| within.contains(state));
        Ok(self.set_of(&reaching))
    }

    fn ends(&mut self, target: Term) -> Result<Set, Interruption> {
        let is_fair = self.context.problem.task.fairness.forbids_starvation();
        avoiding::prob0e(self, target, if is_fair { Self::fair_trap } else { Self::trap })
    }

    fn fair_violations(&mut self, avoiding: Avoiding) -> Result<(Set, Evidence), Interruption> {
        let context = &self.context;
        if context.problem.task.fairness.bound().is_some() || context.has_few_steps(avoiding.can_avoid.count()) {
            return avoiding::by_stored_steps(self, avoiding);
        }
        // The ends are those of fair runs already.
        let Avoiding { sources, can_avoid, ends } = avoiding;
        Ok((sources, Evidence::Sets(Lead { can_avoid, ends: Some((ends, Staying::ByAllSteps)) })))
    }

    fn route_to(&mut self, set: &Set, step: Option<Term>) -> Result<Route, Interruption> {
        let Context { reduced, codec, budget, .. } = &self.context;
        let search = self.search();
        let mut step = step.map(|step| StepTerms::new(&reduced.system, codec, step));
        for id in (0..search.store.len()).filter(|&id| set.contains(self.position_of_found(id))) {
            // The counters with which the search came here may bar the step.
            if let Some(step) = &mut step
                && scan::first_step(self, &search.extension, search.store.state(id), step)?.is_none()
            {
                continue;
            }
            let path = search.path_to(self.context.generator(), id, budget)?;
            let states = path.into_iter().map(|id| search.store.state(id).to_vec()).collect();
            return Ok(Route { product: search.extension.product, states });
        }
        unreachable!("the set has a reachable state that will do")
    }

    /// On bits, where the sources are a good part of all states.
    fn longest_runs(&mut self, sources: &Set, run: LongestRun) -> Result<Option<Vec<u64>>, Interruption> {
        let arrived = self.select(run.goal)?;
        let Context { problem, reduced, codec, budget, .. } = &self.context;
        let scheduler = problem.task.scheduler;
        let suits = dense::can_express(&reduced.system, scheduler) && !self.context.has_few_steps(sources.count());
        if !suits || !prefers_times_on_bits(sources.count(), reduced.system.states()) {
            return Ok(None);
        }
        let (layout, held) = dense::lay_out(&reduced.system, scheduler, budget)?;
        let layout = Arc::new(layout);
        let steps = BitSteps::new(&mut reduced.system.clone(), layout.clone(), scheduler, &budget.minus(held))?;
        let position = |id| layout.position(codec.fields.iter().map(|field| field.get(self.store().state(id))));
        let as_bits = |set: &Set| {
            let bits = layout.empty_set();
            set.iter().for_each(|id| bits.insert(position(id)));
            bits
        };
        let times = steps.longest(&as_bits(sources), &as_bits(&arrived), run)?;
        Ok(times.map(|times| sources.iter().map(|id| times.at(position(id)).unwrap_or(INFINITE)).collect()))
    }

    fn membership(&self, set: Arc<Set>) -> Result<(Membership, u128), Interruption> {
        let Context { codec, budget, .. } = &self.context;
        let members = self.context.generator().seed(&self.found.all.extension, set.iter(), self.writer(), budget)?;
        let bytes = members.bytes();
        let codec = codec.clone();
        Ok((Arc::new(move |digits| members.find(&codec.pack(digits)).is_some()), bytes))
    }
}

/// `None` if finding them takes more than so many successors would.
fn list_starts(context: &Context<'_>, most_successors: u64) -> Result<Option<Store>, Interruption> {
    let Context { problem, reduced, codec, .. } = context;
    let budget = &problem.budget;
    let starts = problem.ground.starts.map_or(Term::TRUE, |starts| reduced.term(starts.holds));
    if starts == Term::TRUE {
        budget.afford(Store::bytes_for(codec.words, reduced.system.states()))?;
    }
    budget.enter(Phase::Starts);
    let mut store = Store::new(codec.words, &reduced.system.tuning);
    let mut batch = Vec::new();
    let most_starts = most_successors / SUCCESSORS_OF_A_START;
    let mut count = 0;
    let listed = explicit::each_solution(&reduced.system, starts, most_starts, budget, |digits| {
        count += 1;
        if count > most_starts {
            return Ok(ControlFlow::Break(()));
        }
        codec.append(digits, &mut batch);
        if batch.len() >= BATCH_OF_STARTS {
            store.extend(&batch, budget)?;
            batch.clear();
        }
        Ok(ControlFlow::Continue(()))
    })?;
    if listed.is_break() {
        return Ok(None);
    }
    store.extend(&batch, budget)?;
    if store.len() == 0 { Err(Interruption::NoStart) } else { Ok(Some(store)) }
}

/// Searches from the starts, and under `bounded:K` once more with counters. `None` if a search has to list
/// more than so many successors.
pub fn list(context: &Context<'_>, most_successors: u64) -> Result<Option<Reachable>, Interruption> {
    let Context { problem, reduced, codec, .. } = context;
    let Some(starts) = list_starts(context, most_successors)? else { return Ok(None) };
    let generator = context.generator();
    if problem.ground.starts.is_none() {
        return Ok(Some(Reachable { all: Layers::of_sources(generator, starts)?, graph: None, bounded: None }));
    }
    let is_bounded = problem.product() != Product::default();
    let on_error = if is_bounded { OnModelError::DeadEnd } else { OnModelError::Report };
    let quest = Quest { on_error, most_successors, wants_graph: context.needs.graph };
    let extension = generator.extension(Product::default())?;
    let searched = explicit::search(&reduced.system, generator, extension, starts, quest, &problem.budget)?;
    let Some((all, graph)) = searched else { return Ok(None) };
    // A start has zero counters, which bar no step. So they change nothing if every state is a start.
    if !is_bounded || (all.sources() == all.store.len() && !all.has_dead_end) {
        return Ok(Some(Reachable { all, graph, bounded: None }));
    }

    let extension = generator.extension(problem.product())?;
    let budget = problem.budget.minus(all.store.bytes() + graph.as_ref().map_or(0, Mdp::bytes_to_analyse));
    let write = |id, out: &mut [u64]| out.copy_from_slice(all.store.state(id));
    let starts = generator.seed(&extension, 0..all.sources(), write, &budget)?;
    let quest = Quest { on_error: OnModelError::Report, wants_graph: false, ..quest };
    let searched = explicit::search(&reduced.system, generator, extension, starts, quest, &budget)?;
    let Some((bounded, _)) = searched else { return Ok(None) };
    let reachable = Set::empty(all.store.len());
    parallel::map(parallel::parts(0..bounded.store.len(), STATES_PER_TASK), |ids| {
        ids.filter_map(|id| all.store.find(&bounded.store.state(id)[..codec.words]))
            .for_each(|id| reachable.insert(id));
    });
    Ok(Some(Reachable { all, graph, bounded: Some((bounded, reachable)) }))
}

/// Consecutive states of the space, as an evaluator's inputs.
struct StateBatch<'a> {
    context: &'a Context<'a>,
    store: &'a Store,
    first: usize,
}

impl Inputs for StateBatch<'_> {
    fn fill(&mut self, op: &Op, column: &mut [i64]) {
        self.context.codec.inputs(|lane| self.store.state(self.first + lane)).fill(op, column);
    }

    fn quantity(&self, index: usize, lane: usize) -> (Extended, Extended) {
        self.context.quantities[&index].range(self.first + lane)
    }
}
