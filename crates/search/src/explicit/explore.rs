//! Breadth-first search on all threads, with or without keeping the steps.

use std::ops::Range;

use rayon::prelude::*;

use stabcheck_verdict::{Budget, Phase, ResourceLimit, ensure_allocatable};

use super::expand::{BYTES_OF_A_LISTED_WORD, Detail, ExpandError, SuccessorGenerator, Successors};
use super::product::{Extension, Product};
use super::sleep::{Awake, ChoiceGroups, SleepSets};
use super::store::{Offer, Store};
use crate::base::interruption::Interruption;
use crate::base::parallel;
use crate::mdp::{Actions, Mdp};
use crate::system::System;

/// About how many successors one task generates.
const TASK_SUCCESSORS: usize = 4096;
/// Past this, a task looks at the budget after each state.
const WORDS_OF_A_LARGE_TASK: usize = 256 * TASK_SUCCESSORS;
/// The states of a task, until it is known how many successors they have.
const FIRST_GRAIN: usize = 16;
/// The tasks of one batch, after which the threads meet to add the new states. A small store gets fewer, so that the
/// batch does not outweigh it.
const LEAST_TASKS_PER_THREAD: usize = 4;
const MOST_TASKS_PER_THREAD: usize = 16;
const STORED_FOR_A_TASK: usize = 1 << 15;

/// A question about a packed configuration.
pub type StateTest<'a> = &'a (dyn Fn(&[u64]) -> bool + Sync);

/// Replaces a packed state by one that stands for it.
pub type Renaming<'a> = &'a (dyn Fn(&mut [u64]) + Sync);

/// The states that a search found, in the order of their distance from the sources.
pub struct Layers {
    pub store: Store,
    pub extension: Extension,
    /// The first state at each distance, and lastly their number.
    levels: Vec<usize>,
    /// Whether the model fails in one of them.
    pub has_dead_end: bool,
}

/// A search with its steps. The sources are its first states.
pub struct Explored {
    pub store: Store,
    pub extension: Extension,
    /// Its goal is where the search stopped.
    pub mdp: Mdp,
    pub sources: usize,
    /// Of the store and the generator's tables.
    pub other_bytes: u128,
}

/// What a search does at a state where the model fails.
#[derive(Clone, Copy, PartialEq)]
pub enum OnModelError {
    Report,
    /// For a search that also visits states which are not reachable.
    DeadEnd,
}

/// What one task found of the steps.
#[derive(Default)]
struct TaskSteps {
    /// Of each state; `None` where the search stops.
    step_counts: Vec<Option<u32>>,
    steps: Vec<(u32, u32)>,
    /// Of each successor.
    asleep: Vec<ChoiceGroups>,
    has_dead_end: bool,
}

/// Adds the steps that some tasks found to those of the states before.
fn append(mdp: &mut Mdp, offers: &[Offer], found: &[TaskSteps]) -> Result<(), ResourceLimit> {
    for (offer, found) in offers.iter().zip(found) {
        let step_counts = found.step_counts.iter().map(|count| count.unwrap_or(0));
        mdp.graph.append(step_counts, found.steps.iter().map(|&(_, outcomes)| outcomes), &offer.ids)?;
        mdp.goal.extend(found.step_counts.iter().map(Option::is_none));
        mdp.action_of_step.extend(found.steps.iter().map(|&(action, _)| action));
    }
    Ok(())
}

impl SuccessorGenerator {
    /// A store of the configurations that `write` gives for the sources, with zero counters.
    pub fn seed(
        &self,
        extension: &Extension,
        sources: impl Iterator<Item = usize>,
        mut write: impl FnMut(usize, &mut [u64]),
        budget: &Budget,
    ) -> Result<Store, ResourceLimit> {
        let mut store = Store::new(extension.words(), &self.tuning);
        let mut batch = Vec::new();
        for source in sources {
            let start = batch.len();
            batch.resize(start + extension.words(), 0);
            write(source, &mut batch[start..][..self.codec.words]);
            if batch.len() >= 1 << 14 {
                store.extend(&batch, budget)?;
                batch.clear();
            }
        }
        store.extend(&batch, budget)?;
        Ok(store)
    }

    pub fn successors(&self, extension: &Extension, state: &[u64]) -> Result<Successors, Interruption> {
        let mut out = Successors::new(Detail::Steps);
        self.expand(&mut self.memo(), extension, state, &mut out).map_err(|error| self.interruption(error, state))?;
        Ok(out)
    }

    pub fn interruption(&self, error: ExpandError, state: &[u64]) -> Interruption {
        match error {
            ExpandError::ModelError => Interruption::ModelError(self.codec.unpack(state)),
            ExpandError::ResourceLimit(stopped) => stopped.into(),
        }
    }
}

/// The states that are being expanded, and how.
struct Frontier<'a> {
    generator: &'a SuccessorGenerator,
    extension: &'a Extension,
    budget: &'a Budget,
    detail: Detail,
    on_error: OnModelError,
    stop: Option<StateTest<'a>>,
    renaming: Option<Renaming<'a>>,
    sleep: Option<SleepSets>,
    /// The states that make a task, judging by the last batch.
    grain: usize,
}

/// Some states that have been expanded, and what each task found.
struct Batch {
    end: usize,
    offers: Vec<Offer>,
    found: Vec<TaskSteps>,
}

impl Batch {
    fn successors(&self) -> usize {
        self.offers.iter().map(|offer| offer.ids.len()).sum()
    }
}

impl<'a> Frontier<'a> {
    fn new(generator: &'a SuccessorGenerator, extension: &'a Extension, detail: Detail, budget: &'a Budget) -> Self {
        let on_error = OnModelError::Report;
        Self {
            generator,
            extension,
            budget,
            detail,
            on_error,
            stop: None,
            renaming: None,
            sleep: None,
            grain: FIRST_GRAIN,
        }
    }

    /// Expands the first few of some states.
    fn expand(&mut self, store: &Store, states: Range<usize>) -> Result<Batch, Interruption> {
        let tasks = (store.len() / STORED_FOR_A_TASK).clamp(LEAST_TASKS_PER_THREAD, MOST_TASKS_PER_THREAD);
        let end = states.end.min(states.start + self.grain * tasks * rayon::current_num_threads());
        let results = parallel::map(parallel::parts(states.start..end, self.grain), |states| self.task(store, states));
        let (offers, found) = results.into_iter().collect::<Result<_, _>>()?;
        let batch = Batch { end, offers, found };
        let ideal = TASK_SUCCESSORS * (end - states.start) / batch.successors().max(1);
        self.grain = ideal.clamp(1, (2 * self.grain).min(TASK_SUCCESSORS));
        Ok(batch)
    }

    /// The same, and adds their new successors to the store.
    fn advance(&mut self, store: &mut Store, states: Range<usize>) -> Result<Batch, Interruption> {
        let mut batch = self.expand(store, states)?;
        store.accept(&mut batch.offers)?;
        if let Some(sleep) = &mut self.sleep {
            sleep.advance_to(batch.end);
            batch.offers.iter().zip(&batch.found).try_for_each(|(offer, found)| sleep.extend(offer, &found.asleep))?;
        }
        Ok(batch)
    }

    fn task(&self, store: &Store, states: Range<usize>) -> Result<(Offer, TaskSteps), Interruption> {
        self.budget.spend(states.len() as u64)?;
        let generator = self.generator;
        let mut memo = generator.memo();
        generator.anticipate(&mut memo, states.clone().map(|id| store.state(id)));
        let mut out = Successors::new(self.detail);
        let mut found = TaskSteps::default();
        out.states.reserve(TASK_SUCCESSORS * store.width() * 5 / 4);
        for id in states {
            let state = store.state(id);
            if self.stop.is_some_and(|stop| stop(&state[..generator.codec.words])) {
                found.step_counts.push(None);
                continue;
            }
            let before = out.steps.len();
            let expanded = match &self.sleep {
                Some(sleep) => {
                    let out = Awake { states: &mut out.states, asleep: &mut found.asleep };
                    sleep.expand(generator, &mut memo, (id, state), out)
                }
                None => generator.expand(&mut memo, self.extension, state, &mut out),
            };
            match expanded {
                Err(ExpandError::ModelError) if self.on_error == OnModelError::DeadEnd => found.has_dead_end = true,
                result => result.map_err(|error| generator.interruption(error, state))?,
            }
            if out.states.len() > WORDS_OF_A_LARGE_TASK {
                let words = out.states.len() * rayon::current_num_threads();
                self.budget.afford((words * BYTES_OF_A_LISTED_WORD) as u128)?;
                self.budget.check_cancelled()?;
            }
            if self.detail != Detail::States {
                found.step_counts.push(Some((out.steps.len() - before) as u32));
            }
        }
        if let Some(rename) = self.renaming {
            out.states.chunks_exact_mut(store.width()).for_each(rename);
        }
        found.steps = out.steps;
        Ok((store.offer(&out.states), found))
    }
}

/// What a [`search`] is for.
#[derive(Clone, Copy)]
pub struct Quest {
    pub on_error: OnModelError,
    /// It gives up once the states have more successors than this.
    pub most_successors: u64,
    /// Whether to keep the [`Detail::Graph`] of the states, for as long as it leaves most of the memory free.
    pub wants_graph: bool,
}

/// All that can be reached from the states in the store, and perhaps their graph. `None` if it gives up.
pub fn search(
    system: &System,
    generator: &SuccessorGenerator,
    extension: Extension,
    mut store: Store,
    quest: Quest,
    budget: &Budget,
) -> Result<Option<(Layers, Option<Mdp>)>, Interruption> {
    budget.enter(Phase::Reachability);
    let mut graph = quest.wants_graph.then(Mdp::default);
    let detail = if quest.wants_graph { Detail::Graph } else { Detail::States };
    // Counters make all moves depend on each other, and a dead end may lie on the one order that is tried.
    let may_sleep = !generator.scheduler.moves_several()
        && !quest.wants_graph
        && extension.product == Product::default()
        && quest.on_error == OnModelError::Report;
    let sleep = may_sleep.then(|| SleepSets::new(system, store.len()));
    let mut frontier =
        Frontier { on_error: quest.on_error, sleep, ..Frontier::new(generator, &extension, detail, budget) };
    let mut levels = vec![0];
    let mut done = 0;
    let mut successors = 0;
    let mut has_dead_end = false;
    while done < store.len() {
        let level_end = store.len();
        levels.push(level_end);
        while done < level_end {
            let batch = frontier.advance(&mut store, done..level_end)?;
            done = batch.end;
            successors += batch.successors() as u64;
            has_dead_end |= batch.found.iter().any(|found| found.has_dead_end);
            if successors > quest.most_successors {
                return Ok(None);
            }
            let sleep_bytes = frontier.sleep.as_ref().map_or(0, SleepSets::bytes);
            let held = store.bytes() + generator.bytes() + sleep_bytes + size_of_val(&levels[..]) as u128;
            budget.afford(held)?;
            if let Some(mdp) = &mut graph
                && (append(mdp, &batch.offers, &batch.found).is_err()
                    || budget.afford(2 * (held + mdp.bytes_to_analyse())).is_err())
            {
                graph = None;
                frontier.detail = Detail::States;
            }
        }
    }
    let graph = graph.map(|mdp| finished(mdp, generator)).transpose()?;
    Ok(Some((Layers { store, extension, levels, has_dead_end }, graph)))
}

fn finished(mut mdp: Mdp, generator: &SuccessorGenerator) -> Result<Mdp, ResourceLimit> {
    ensure_allocatable(mdp.bytes_to_analyse() - mdp.graph.bytes())?;
    mdp.actions = Actions::clone(&generator.actions());
    Ok(mdp)
}

/// The states that those in the store lead to, with all their steps. It goes no further from the configurations
/// where `stop` holds.
pub fn explore(
    generator: &SuccessorGenerator,
    extension: Extension,
    mut store: Store,
    stop: StateTest<'_>,
    renaming: Option<Renaming<'_>>,
    budget: &Budget,
) -> Result<Explored, Interruption> {
    budget.enter(Phase::Storing);
    let mut frontier =
        Frontier { stop: Some(stop), renaming, ..Frontier::new(generator, &extension, Detail::Steps, budget) };
    let sources = store.len();
    let mut mdp = Mdp::default();
    while mdp.graph.states() < store.len() {
        let states = mdp.graph.states()..store.len();
        let batch = frontier.advance(&mut store, states)?;
        append(&mut mdp, &batch.offers, &batch.found)?;
        budget.afford(generator.bytes() + store.bytes() + mdp.bytes_to_analyse())?;
    }
    let mdp = finished(mdp, generator)?;
    Ok(Explored { other_bytes: generator.bytes() + store.bytes(), store, extension, mdp, sources })
}

impl Layers {
    /// Of states that are all sources.
    pub fn of_sources(generator: &SuccessorGenerator, store: Store) -> Result<Self, ResourceLimit> {
        Ok(Self {
            levels: vec![0, store.len()],
            extension: generator.extension(Product::default())?,
            store,
            has_dead_end: false,
        })
    }

    /// The [`Detail::Graph`] of its states. One in which the model fails has no steps.
    pub fn graph(&self, generator: &SuccessorGenerator, budget: &Budget) -> Result<Mdp, Interruption> {
        budget.enter(Phase::Storing);
        let mut frontier = Frontier::new(generator, &self.extension, Detail::Graph, budget);
        frontier.on_error = OnModelError::DeadEnd;
        let mut mdp = Mdp::default();
        while mdp.graph.states() < self.store.len() {
            let batch = frontier.expand(&self.store, mdp.graph.states()..self.store.len())?;
            append(&mut mdp, &batch.offers, &batch.found)?;
            budget.afford(generator.bytes() + mdp.bytes_to_analyse())?;
        }
        Ok(finished(mdp, generator)?)
    }

    pub fn sources(&self) -> usize {
        self.levels[1]
    }

    /// A shortest path from a source to a state, as its states. Searches the levels again, since
    /// no state keeps its parent.
    pub fn path_to(
        &self,
        generator: &SuccessorGenerator,
        mut id: usize,
        budget: &Budget,
    ) -> Result<Vec<usize>, ResourceLimit> {
        const PARENTS_PER_TASK: usize = 256;
        let mut path = vec![id];
        for level in self.levels.windows(2).rev().skip_while(|level| level[1] > path[0]).collect::<Vec<_>>() {
            let wanted = self.store.state(id);
            let parent_among = |start: usize| {
                let mut memo = generator.memo();
                let mut out = Successors::default();
                let is_parent = |&parent: &usize| {
                    out.clear();
                    let expanded = generator.expand(&mut memo, &self.extension, self.store.state(parent), &mut out);
                    expanded.is_ok() && out.states.chunks(wanted.len()).any(|state| state == wanted)
                };
                budget
                    .check_cancelled()
                    .map(|()| (start..level[1].min(start + PARENTS_PER_TASK)).find(is_parent))
                    .transpose()
            };
            let parent = (level[0]..level[1]).into_par_iter().step_by(PARENTS_PER_TASK).find_map_first(parent_among);
            id = parent.expect("each state has a parent one level up")?;
            path.push(id);
        }
        path.reverse();
        Ok(path)
    }
}
