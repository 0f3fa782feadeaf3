//! Breadth-first search on all threads, with or without keeping the steps.

use std::ops::Range;

use rayon::prelude::*;

use stabcheck_verdict::{Budget, Phase, ResourceLimit, ensure_allocatable};

use super::expand::{ExpandError, SuccessorGenerator, Successors};
use super::product::{Extension, Product};
use super::sleep::{Awake, Groups, SleepSets};
use super::store::{Offer, Store};
use crate::base::interruption::Interruption;
use crate::base::parallel;
use crate::mdp::{Actions, Mdp};
use crate::system::System;

/// About how many successors one task generates.
const TASK_SUCCESSORS: usize = 4096;
/// In one batch, after which the threads meet to add the new states. A small store gets fewer, so
/// that the batch does not outweigh it.
const TASKS_PER_THREAD: usize = 16;

/// A question about a packed configuration.
pub type StateTest<'a> = &'a (dyn Fn(&[u64]) -> bool + Sync);

/// The states that a search found, in the order of their distance from the sources.
pub struct Search {
    pub store: Store,
    pub extension: Extension,
    /// The first state at each distance, and lastly their number.
    levels: Vec<usize>,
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
struct Found {
    /// Of each state; `None` where the search stops.
    step_counts: Vec<Option<u32>>,
    steps: Vec<(u32, u32)>,
    /// Of each successor.
    asleep: Vec<Groups>,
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
        let mut out = Successors::with_steps();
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

struct Frontier<'a> {
    generator: &'a SuccessorGenerator,
    extension: &'a Extension,
    stop: Option<StateTest<'a>>,
    keeps_steps: bool,
    on_error: OnModelError,
    budget: &'a Budget,
    /// The states that make a task, judging by the last batch.
    grain: usize,
    sleep: Option<SleepSets>,
}

impl Frontier<'_> {
    /// Expands the first few of some states. Gives where it got to, and what each task found.
    fn advance(
        &mut self,
        store: &mut Store,
        states: Range<usize>,
    ) -> Result<(usize, Vec<Offer>, Vec<Found>), Interruption> {
        let tasks = (store.len() >> 15).clamp(4, TASKS_PER_THREAD) * rayon::current_num_threads();
        let end = states.end.min(states.start + self.grain * tasks);
        let results = parallel::map(parallel::parts(states.start..end, self.grain), |states| self.task(store, states));
        let (mut offers, found): (Vec<_>, Vec<Found>) = results.into_iter().collect::<Result<_, _>>()?;
        store.accept(&mut offers)?;
        if let Some(sleep) = &mut self.sleep {
            sleep.advance_to(end);
            offers.iter().zip(&found).try_for_each(|(offer, found)| sleep.extend(offer, &found.asleep))?;
        }
        let successors: usize = offers.iter().map(|offer| offer.ids.len()).sum();
        self.grain = (TASK_SUCCESSORS * (end - states.start) / successors.max(1))
            .clamp(1, (2 * self.grain).min(TASK_SUCCESSORS));
        Ok((end, offers, found))
    }

    fn task(&self, store: &Store, states: Range<usize>) -> Result<(Offer, Found), Interruption> {
        self.budget.spend(states.len() as u64)?;
        let generator = self.generator;
        let mut memo = self.generator.memo();
        let mut out = if self.keeps_steps { Successors::with_steps() } else { Successors::default() };
        let mut found = Found::default();
        out.states.reserve(TASK_SUCCESSORS * store.width() * 5 / 4);
        for id in states {
            let state = store.state(id);
            let before = out.steps.len();
            let stops = self.stop.is_some_and(|stop| stop(&state[..generator.codec.words]));
            if !stops {
                let expanded = match &self.sleep {
                    Some(sleep) => {
                        let out = Awake { states: &mut out.states, asleep: &mut found.asleep };
                        sleep.expand(generator, &mut memo, (id, state), out)
                    }
                    None => generator.expand(&mut memo, self.extension, state, &mut out),
                };
                match expanded {
                    Err(ExpandError::ModelError) if self.on_error == OnModelError::DeadEnd => {}
                    result => result.map_err(|error| generator.interruption(error, state))?,
                }
                if out.states.len() > TASK_SUCCESSORS << 8 {
                    self.budget.afford(out.states.len() as u128 * 32 * rayon::current_num_threads() as u128)?;
                    self.budget.check_cancelled()?;
                }
            }
            found.step_counts.extend(self.keeps_steps.then(|| (!stops).then_some((out.steps.len() - before) as u32)));
        }
        found.steps = out.steps;
        Ok((store.offer(&out.states), found))
    }
}

/// All that can be reached from the states in the store. `None` if they have more than so many successors.
pub fn search(
    system: &System,
    generator: &SuccessorGenerator,
    extension: Extension,
    mut store: Store,
    on_error: OnModelError,
    mut most_successors: u64,
    budget: &Budget,
) -> Result<Option<Search>, Interruption> {
    budget.enter(Phase::Reachability);
    // Counters make all moves depend on each other, and a dead end may lie on the one order that is tried.
    let may_sleep = !generator.scheduler.moves_several()
        && extension.product == Product::default()
        && on_error == OnModelError::Report;
    let sleep = may_sleep.then(|| SleepSets::new(system, store.len()));
    let mut frontier = Frontier {
        generator,
        extension: &extension,
        stop: None,
        keeps_steps: false,
        on_error,
        budget,
        grain: 16,
        sleep,
    };
    let (mut levels, mut done) = (vec![0], 0);
    while done < store.len() {
        let level_end = store.len();
        levels.push(level_end);
        while done < level_end {
            let (end, offers, _) = frontier.advance(&mut store, done..level_end)?;
            let successors = offers.iter().map(|offer| offer.ids.len() as u64).sum();
            let Some(left) = most_successors.checked_sub(successors) else { return Ok(None) };
            (done, most_successors) = (end, left);
            let sleep_bytes = frontier.sleep.as_ref().map_or(0, SleepSets::bytes);
            budget.afford(store.bytes() + generator.bytes() + sleep_bytes + size_of_val(&levels[..]) as u128)?;
        }
    }
    Ok(Some(Search { store, extension, levels }))
}

/// The same with its steps, going no further from the configurations where `stop` holds.
pub fn explore(
    generator: &SuccessorGenerator,
    extension: Extension,
    mut store: Store,
    stop: StateTest<'_>,
    budget: &Budget,
) -> Result<Explored, Interruption> {
    let mut frontier = Frontier {
        generator,
        extension: &extension,
        stop: Some(stop),
        keeps_steps: true,
        on_error: OnModelError::Report,
        budget,
        grain: 16,
        sleep: None,
    };
    budget.enter(Phase::Storing);
    let sources = store.len();
    let mut mdp = Mdp::default();
    while mdp.graph.states() < store.len() {
        let states = mdp.graph.states()..store.len();
        let (_, offers, found) = frontier.advance(&mut store, states)?;
        for (offer, found) in offers.iter().zip(found) {
            mdp.graph.append(
                found.step_counts.iter().map(|count| count.unwrap_or(0)),
                found.steps.iter().map(|step| step.1),
                &offer.ids,
            )?;
            mdp.goal.extend(found.step_counts.iter().map(Option::is_none));
            mdp.action_of_step.extend(found.steps.iter().map(|step| step.0));
        }
        budget.afford(generator.bytes() + store.bytes() + mdp.bytes_to_analyse())?;
    }
    ensure_allocatable(mdp.bytes_to_analyse() - mdp.graph.bytes())?;
    mdp.actions = Actions::clone(&generator.actions());
    Ok(Explored { other_bytes: generator.bytes() + store.bytes(), store, extension, mdp, sources })
}

impl Search {
    /// Of states that are all sources.
    pub fn of_sources(generator: &SuccessorGenerator, store: Store) -> Result<Self, ResourceLimit> {
        Ok(Self { levels: vec![0, store.len()], extension: generator.extension(Product::default())?, store })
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
        let mut path = vec![id];
        for level in self.levels.windows(2).rev().skip_while(|level| level[1] > path[0]).collect::<Vec<_>>() {
            let wanted = self.store.state(id);
            let parent_among = |start: usize| {
                let (mut memo, mut out) = (generator.memo(), Successors::default());
                let is_parent = |&parent: &usize| {
                    out.clear();
                    let expanded = generator.expand(&mut memo, &self.extension, self.store.state(parent), &mut out);
                    expanded.is_ok() && out.states.chunks(wanted.len()).any(|state| state == wanted)
                };
                budget.check_cancelled().map(|()| (start..level[1].min(start + 256)).find(is_parent)).transpose()
            };
            let parent = (level[0]..level[1]).into_par_iter().step_by(256).find_map_first(parent_among);
            id = parent.expect("each state has a parent one level up")?;
            path.push(id);
        }
        path.reverse();
        Ok(path)
    }
}
