//! Breadth-first search on all threads, with or without keeping the steps.

use std::ops::Range;

use bitvec::vec::BitVec;
use rayon::prelude::*;
use stabcheck_lang::Scheduler;
use stabcheck_verdict::{Budget, Stopped, ensure_allocatable};

use super::expand::{Extension, Machine, Product, Successors, Trouble};
use super::sleep::{Awake, Groups, SleepSets};
use super::store::{Offer, Store};
use crate::graph::Graph;
use crate::halt::Halted;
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
    pub graph: Graph,
    /// Of each step.
    pub labels: Vec<u32>,
    /// The states where the search stopped. Any other without a step is terminal.
    pub stopped: BitVec,
    pub sources: usize,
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

impl Machine {
    /// A store of the configurations that `write` gives for the sources, with zero counters.
    pub fn seed(
        &self,
        extension: &Extension,
        sources: impl Iterator<Item = usize>,
        mut write: impl FnMut(usize, &mut [u64]),
        budget: &Budget,
    ) -> Result<Store, Stopped> {
        let (mut store, mut batch) = (Store::new(extension.words(), &self.tuning), Vec::new());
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

    pub fn successors(&self, extension: &Extension, state: &[u64]) -> Result<Successors, Halted> {
        let mut out = Successors::new(true);
        self.expand(&mut self.memo(), extension, state, &mut out).map_err(|trouble| self.halt(trouble, state))?;
        Ok(out)
    }

    pub fn halt(&self, trouble: Trouble, state: &[u64]) -> Halted {
        match trouble {
            Trouble::Fails => Halted::Fails(self.codec.unpack(state)),
            Trouble::Stopped(stopped) => stopped.into(),
        }
    }
}

struct Frontier<'a> {
    machine: &'a Machine,
    extension: &'a Extension,
    stop: Option<StateTest<'a>>,
    labelled: bool,
    /// Whether a state where the model fails is merely a dead end.
    lenient: bool,
    budget: &'a Budget,
    /// The states that make a task, judging by the last batch.
    grain: usize,
    sleep: Option<SleepSets>,
}

impl Frontier<'_> {
    /// Expands the first few of some states. Gives where it got to, and what each task found.
    fn advance(&mut self, store: &mut Store, states: Range<usize>) -> Result<(usize, Vec<Offer>, Vec<Found>), Halted> {
        let tasks = (store.len() >> 15).clamp(4, TASKS_PER_THREAD) * rayon::current_num_threads();
        let end = states.end.min(states.start + self.grain * tasks);
        let tasks: Vec<_> =
            (states.start..end).step_by(self.grain).map(|start| start..end.min(start + self.grain)).collect();
        let results: Vec<_> = tasks.into_par_iter().map(|states| self.task(store, states)).collect();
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

    fn task(&self, store: &Store, states: Range<usize>) -> Result<(Offer, Found), Halted> {
        self.budget.spend(states.len() as u64)?;
        let (machine, mut memo) = (self.machine, self.machine.memo());
        let (mut out, mut found) = (Successors::new(self.labelled), Found::default());
        out.states.reserve(TASK_SUCCESSORS * store.width() * 5 / 4);
        for id in states {
            let state = store.state(id);
            let (before, stops) = (out.steps.len(), self.stop.is_some_and(|stop| stop(&state[..machine.codec.words])));
            if !stops {
                let expanded = match &self.sleep {
                    Some(sleep) => {
                        let out = Awake { states: &mut out.states, asleep: &mut found.asleep };
                        sleep.expand(machine, &mut memo, (id, state), out)
                    }
                    None => machine.expand(&mut memo, self.extension, state, &mut out),
                };
                match expanded {
                    Err(Trouble::Fails) if self.lenient => {}
                    result => result.map_err(|trouble| machine.halt(trouble, state))?,
                }
                if out.states.len() > TASK_SUCCESSORS << 8 {
                    self.budget.afford(out.states.len() as u128 * 32 * rayon::current_num_threads() as u128)?;
                    self.budget.check_cancelled()?;
                }
            }
            found.step_counts.extend(self.labelled.then(|| (!stops).then_some((out.steps.len() - before) as u32)));
        }
        found.steps = out.steps;
        Ok((store.offer(&out.states), found))
    }
}

/// All that can be reached from the states in the store.
pub fn search(
    system: &System,
    machine: &Machine,
    extension: Extension,
    mut store: Store,
    lenient: bool,
    budget: &Budget,
) -> Result<Search, Halted> {
    // Counters make all moves depend on each other, and a dead end may lie on the one order that is tried.
    let may_sleep = machine.scheduler == Scheduler::Central && extension.product == Product::default() && !lenient;
    let sleep = may_sleep.then(|| SleepSets::new(system, store.len()));
    let mut frontier =
        Frontier { machine, extension: &extension, stop: None, labelled: false, lenient, budget, grain: 16, sleep };
    let (mut levels, mut done) = (vec![0], 0);
    while done < store.len() {
        let level_end = store.len();
        levels.push(level_end);
        while done < level_end {
            done = frontier.advance(&mut store, done..level_end)?.0;
            let sleep_bytes = frontier.sleep.as_ref().map_or(0, SleepSets::bytes);
            budget.afford(store.bytes() + machine.bytes() + sleep_bytes + size_of_val(&levels[..]) as u128)?;
        }
    }
    Ok(Search { store, extension, levels })
}

/// The same with its steps, going no further from the configurations where `stop` holds.
pub fn explore(
    machine: &Machine,
    extension: Extension,
    mut store: Store,
    stop: StateTest<'_>,
    budget: &Budget,
) -> Result<Explored, Halted> {
    let mut frontier = Frontier {
        machine,
        extension: &extension,
        stop: Some(stop),
        labelled: true,
        lenient: false,
        budget,
        grain: 16,
        sleep: None,
    };
    let (sources, mut graph, mut labels, mut stopped) = (store.len(), Graph::new(), Vec::new(), BitVec::new());
    while graph.states() < store.len() {
        let states = graph.states()..store.len();
        let (_, offers, found) = frontier.advance(&mut store, states)?;
        for (offer, found) in offers.iter().zip(found) {
            graph.append(
                found.step_counts.iter().map(|count| count.unwrap_or(0)),
                found.steps.iter().map(|step| step.1),
                &offer.ids,
            )?;
            stopped.extend(found.step_counts.iter().map(Option::is_none));
            labels.extend(found.steps.iter().map(|step| step.0));
        }
        budget.afford(machine.bytes() + bytes_to_analyse(&store, &graph))?;
    }
    ensure_allocatable(bytes_to_analyse(&store, &graph) - store.bytes() - graph.bytes())?;
    Ok(Explored { store, extension, graph, labels, stopped, sources })
}

impl Search {
    /// Of states that are all sources.
    pub fn of_sources(machine: &Machine, store: Store) -> Result<Self, Stopped> {
        Ok(Self { levels: vec![0, store.len()], extension: machine.extension(Product::default())?, store })
    }

    pub fn sources(&self) -> usize {
        self.levels[1]
    }

    /// A shortest path from a source to a state, as its states. Searches the levels again, since
    /// no state keeps its parent.
    pub fn path_to(&self, machine: &Machine, mut id: usize, budget: &Budget) -> Result<Vec<usize>, Stopped> {
        let mut path = vec![id];
        for level in self.levels.windows(2).rev().skip_while(|level| level[1] > path[0]).collect::<Vec<_>>() {
            let wanted = self.store.state(id);
            let parent_among = |start: usize| {
                let (mut memo, mut out) = (machine.memo(), Successors::new(false));
                let is_parent = |&parent: &usize| {
                    out.clear();
                    let expanded = machine.expand(&mut memo, &self.extension, self.store.state(parent), &mut out);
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

/// Whatever follows needs the labels, one more graph (the steps backwards, or equations), and a few
/// words for each state.
fn bytes_to_analyse(store: &Store, graph: &Graph) -> u128 {
    store.bytes() + 2 * graph.bytes() + (9 * graph.step_count() + graph.targets.len() + 32 * store.len()) as u128
}

impl Explored {
    /// What is left of a budget while this is analysed.
    pub fn beside(&self, machine: &Machine, budget: &Budget) -> Budget {
        budget.minus(machine.bytes() + bytes_to_analyse(&self.store, &self.graph))
    }

    pub fn is_terminal(&self, state: usize) -> bool {
        self.graph.steps(state).is_empty() && !self.stopped[state]
    }
}
