//! The states of one view that questions are about, each with a position in a [`Set`].

use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};

use hashbrown::HashMap;
use rayon::prelude::*;
use stabcheck_ground::{Extended, Op, Term};
use stabcheck_lang::Scheduler;
use stabcheck_verdict::{Budget, Halt, Stopped};

use crate::dense::{self, Layout, Steps};
use crate::eval::{Evaluator, Inputs};
use crate::explicit::{self, Codec, Explored, Machine, Product, Search, Store};
use crate::halt::Halted;
use crate::problem::Problem;
use crate::reduce::View;
use crate::set::Set;
use crate::values::{self, Accuracy, Values};

enum Universe {
    /// Every state, at its index.
    Dense { layout: Arc<Layout>, steps: OnceLock<Steps> },
    /// Those that a search found, at their numbers. Under `bounded:K` not all of them are
    /// reachable, but all may be needed, since `leads to` and quantities reset the counters.
    Listed { all: Search, bounded: Option<(Search, Set)> },
}

pub struct Space<'a> {
    pub problem: &'a Problem<'a>,
    pub view: View,
    pub codec: Codec,
    /// What is left beside the universe.
    pub budget: Budget,
    universe: Universe,
    machine: OnceLock<Machine>,
    quantities: HashMap<usize, Values>,
    accuracy: Accuracy,
    /// The most states that one search has held.
    explored: std::sync::atomic::AtomicU64,
}

impl<'a> Space<'a> {
    /// Quantities need the states `listed`.
    pub fn new(problem: &'a Problem<'a>, view: View, listed: bool) -> Result<Self, Halt> {
        let (system, machine) = (&view.system, OnceLock::new());
        // A send and a receive in one step are no sum of two moves.
        let queues =
            problem.task.scheduler != Scheduler::Central && system.outcomes().any(|outcome| !outcome.pops.is_empty());
        let (universe, held, states) = if listed || queues || problem.ground.starts.is_some() {
            let machine = machine.get_or_init(|| Machine::new(system, problem.task.scheduler, &problem.budget));
            let (all, bounded) = list(problem, &view, machine).map_err(|halted| halt(problem, &view, halted))?;
            let held = all.store.bytes() + bounded.as_ref().map_or(0, |bounded| bounded.0.store.bytes());
            let states = all.store.len().max(bounded.as_ref().map_or(0, |bounded| bounded.0.store.len()));
            (Universe::Listed { all, bounded }, held, states as u64)
        } else {
            let (layout, held) = dense::lay_out(system, &problem.budget)?;
            (Universe::Dense { layout: Arc::new(layout), steps: OnceLock::new() }, held, system.states() as u64)
        };
        let (codec, budget) = (Codec::new(system), problem.budget.minus(held));
        Ok(Self {
            problem,
            view,
            codec,
            budget,
            universe,
            machine,
            quantities: HashMap::new(),
            accuracy: Accuracy::Exact,
            explored: states.into(),
        })
    }

    pub fn halt(&self, halted: Halted) -> Halt {
        halt(self.problem, &self.view, halted)
    }

    pub fn explored(&self) -> u64 {
        self.explored.load(std::sync::atomic::Ordering::Relaxed)
    }

    pub fn machine(&self) -> &Machine {
        self.machine.get_or_init(|| Machine::new(&self.view.system, self.problem.task.scheduler, &self.budget))
    }

    pub fn is_dense(&self) -> bool {
        matches!(self.universe, Universe::Dense { .. })
    }

    /// Only a dense space has them.
    pub fn steps(&mut self) -> Result<&Steps, Stopped> {
        let Universe::Dense { layout, steps } = &mut self.universe else { unreachable!("the space is listed") };
        if steps.get().is_none() {
            *steps =
                Steps::new(&mut self.view.system, layout.clone(), self.problem.task.scheduler, &self.budget)?.into();
        }
        Ok(steps.get_or_init(|| unreachable!()))
    }

    /// The search that says what is reachable, if one was needed.
    pub fn reach(&self) -> Option<&Search> {
        match &self.universe {
            Universe::Dense { .. } => None,
            Universe::Listed { all, bounded } => Some(bounded.as_ref().map_or(all, |bounded| &bounded.0)),
        }
    }

    pub fn empty(&self) -> Set {
        Set::empty(match &self.universe {
            Universe::Dense { layout, .. } => layout.blocks() * layout.block_bits(),
            Universe::Listed { all, .. } => all.store.len(),
        })
    }

    /// Of a packed state, which may have counters after it.
    pub fn position(&self, state: &[u64]) -> usize {
        match &self.universe {
            Universe::Dense { layout, .. } => self
                .codec
                .fields
                .iter()
                .zip(&layout.strides)
                .map(|(field, stride)| field.get(state) * stride)
                .sum::<u64>() as usize,
            Universe::Listed { all, .. } => {
                all.store.find(&state[..self.codec.words]).expect("steps stay in the universe")
            }
        }
    }

    pub fn state(&self, position: usize) -> Vec<u64> {
        match &self.universe {
            Universe::Dense { layout, .. } => self.codec.pack(&layout.digits_at(position)),
            Universe::Listed { all, .. } => all.store.state(position).to_vec(),
        }
    }

    /// Writes the state at a position. Quicker than [`Space::state`] for many positions in order.
    pub fn writer(&self) -> impl FnMut(usize, &mut [u64]) {
        // A dense state is the union of its block's first state and its lane's state in the first block.
        let (mut of_lane, mut of_block) = (Vec::new(), (0, vec![0; self.codec.words]));
        move |position, out| match &self.universe {
            Universe::Listed { all, .. } => out.copy_from_slice(all.store.state(position)),
            Universe::Dense { layout, .. } => {
                if !(of_block.0..of_block.0 + layout.block_bits()).contains(&position) {
                    let first = position - position % layout.block_bits();
                    of_block = (first, self.state(first));
                }
                let lane = position - of_block.0;
                of_lane.resize(layout.block_bits(), None);
                let low = of_lane[lane].get_or_insert_with(|| self.state(lane));
                out.iter_mut().zip(low.iter().zip(&of_block.1)).for_each(|(out, (low, high))| *out = low | high);
            }
        }
    }

    /// All the states where a term holds, reachable or not.
    pub fn select(&mut self, term: Term) -> Result<Set, Halted> {
        if let Universe::Dense { layout, .. } = &self.universe {
            return Ok(dense::select(&mut self.view.system, layout, term, &self.budget)?);
        }
        self.learn_quantities(term)?;
        let (Universe::Listed { all, .. }, set) = (&self.universe, self.empty()) else { unreachable!() };
        let (states, evaluator) =
            (if term == Term::FALSE { 0 } else { all.store.len() }, Evaluator::new(&self.view.system, &[term]));
        let lanes = evaluator.max_lanes();
        (0..states).into_par_iter().step_by(lanes).try_for_each_with(evaluator, |evaluator, first| {
            evaluator.run(lanes.min(states - first), &mut Numbered { space: self, store: &all.store, first });
            (first..).zip(evaluator.column(term)).filter(|(_, holds)| **holds != 0).for_each(|(id, _)| set.insert(id));
            if evaluator.unsettled { Err(Halted::Unsettled) } else { Ok(self.budget.check_cancelled()?) }
        })?;
        Ok(set)
    }

    pub fn reachable(&mut self, term: Term) -> Result<Set, Halted> {
        let mut set = self.select(term)?;
        if let Universe::Listed { bounded: Some((_, reachable)), .. } = &self.universe {
            set.intersect(reachable);
        }
        Ok(set)
    }

    pub fn starts(&mut self) -> Result<Set, Halted> {
        let Universe::Listed { all, .. } = &self.universe else { return self.select(Term::TRUE) };
        let set = self.empty();
        (0..all.sources()).for_each(|id| set.insert(id));
        Ok(set)
    }

    /// The steps from some states, with zero counters, up to where `stop` holds of a position.
    pub fn explore(
        &self,
        product: Product,
        sources: &Set,
        stop: impl Fn(usize) -> bool + Sync,
    ) -> Result<Explored, Halted> {
        let machine = self.machine();
        let extension = machine.extension(product)?;
        self.budget.afford(Store::bytes_for(extension.words(), sources.count().into()) * 4)?;
        let store = machine.seed(&extension, sources.iter(), self.writer(), &self.budget)?;
        let explored = explicit::explore(machine, extension, store, &|state| stop(self.position(state)), &self.budget)?;
        self.explored.fetch_max(explored.store.len() as u64, std::sync::atomic::Ordering::Relaxed);
        Ok(explored)
    }

    pub fn learn_quantities(&mut self, term: Term) -> Result<(), Halted> {
        for index in self.view.system.quantities(&[term]) {
            if !self.quantities.contains_key(&index) {
                let quantity = self.problem.ground.quantities[index].map(|term| self.view.term(term));
                let accuracy = self.accuracy;
                let everywhere = self.select(Term::TRUE)?;
                let values = values::solve(self, quantity, &everywhere, accuracy)?.values;
                self.quantities.insert(index, values);
            }
        }
        Ok(())
    }

    /// Bounds on a quantity that has been learnt.
    pub fn quantity(&self, index: usize, position: usize) -> (Extended, Extended) {
        self.quantities[&index].range(position)
    }

    /// Starts on quantities afresh.
    pub fn reset_quantities(&mut self, accuracy: Accuracy) {
        self.quantities.clear();
        self.accuracy = accuracy;
    }
}

fn halt(problem: &Problem<'_>, view: &View, halted: Halted) -> Halt {
    match halted {
        Halted::Fails(state) => Halt::Fails(problem.configuration(&view.lift(&state))),
        Halted::NoStart => Halt::NoStart,
        Halted::Stopped(stopped) => stopped.into(),
        Halted::Unsettled => {
            Stopped::Limit("a quantity is too close to what it is compared with to tell".to_owned()).into()
        }
    }
}

fn list(problem: &Problem<'_>, view: &View, machine: &Machine) -> Result<(Search, Option<(Search, Set)>), Halted> {
    let (budget, words) = (&problem.budget, machine.codec.words);
    let starts = problem.ground.starts.map_or(Term::TRUE, |starts| view.term(starts.holds));
    if starts == Term::TRUE {
        budget.afford(Store::bytes_for(words, view.system.states()))?;
    }
    let (mut store, mut batch) = (Store::new(words, &machine.tuning), Vec::new());
    explicit::each_solution(&view.system, starts, budget, |digits| {
        machine.codec.append(digits, &mut batch);
        if batch.len() >= 1 << 16 {
            store.extend(&std::mem::take(&mut batch), budget)?;
        }
        Ok(ControlFlow::Continue(()))
    })?;
    store.extend(&batch, budget)?;
    if store.len() == 0 {
        return Err(Halted::NoStart);
    }
    if problem.ground.starts.is_none() {
        return Ok((Search::of_sources(machine, store)?, None));
    }
    let is_bounded = problem.product() != Product::default();
    let all =
        explicit::search(&view.system, machine, machine.extension(Product::default())?, store, is_bounded, budget)?;
    if !is_bounded {
        return Ok((all, None));
    }
    let (extension, budget) = (machine.extension(problem.product())?, budget.minus(all.store.bytes()));
    let sources =
        machine.seed(&extension, 0..all.sources(), |id, out| out.copy_from_slice(all.store.state(id)), &budget)?;
    let (bounded, reachable) =
        (explicit::search(&view.system, machine, extension, sources, false, &budget)?, Set::empty(all.store.len()));
    let configurations =
        (0..bounded.store.len()).into_par_iter().filter_map(|id| all.store.find(&bounded.store.state(id)[..words]));
    configurations.for_each(|id| reachable.insert(id));
    Ok((all, Some((bounded, reachable))))
}

/// Consecutive states of a listed space.
struct Numbered<'a> {
    space: &'a Space<'a>,
    store: &'a Store,
    first: usize,
}

impl Inputs for Numbered<'_> {
    fn fill(&mut self, op: &Op, column: &mut [i64]) {
        self.space.codec.inputs(|lane| self.store.state(self.first + lane)).fill(op, column);
    }

    fn quantity(&self, index: usize, lane: usize) -> (Extended, Extended) {
        self.space.quantity(index, self.first + lane)
    }
}
