//! Sets of states as bits, and fixpoints over them that store no transitions.

mod cover;
mod keys;
mod layout;
mod order;
mod pass;
mod predicate;
mod sample;
mod shared;
mod simd;
mod table;

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use stabcheck_lang::Scheduler;
use stabcheck_verdict::{Budget, Stopped};

use self::cover::Coins;
pub use self::layout::Layout;
use self::pass::{Passes, Update};
pub use self::predicate::select;
use self::shared::Shared;
use self::table::{Plan, Table};
use crate::set::Set;
use crate::system::System;
use crate::tuning::Tuning;

/// The most sets that a verdict holds at once. One that holds needs three.
const SETS: u128 = 5;

/// A layout, with the bytes that its sets and indexes need, if those can be afforded.
pub fn lay_out(system: &System, budget: &Budget) -> Result<(Layout, u128), Stopped> {
    budget.afford(system.states() / 8 * SETS)?;
    let layout = Layout::new(system);
    let per_block = layout.words as u128 * 8 * SETS + (system.nodes.len() as u128 + 5) * 4;
    let bytes = u128::from(layout.high.count) * per_block;
    budget.claim(bytes)?;
    if layout.high.count >= u32::MAX.into() {
        return Err(Stopped::Limit("the space has more than 2^32 blocks of states; try a smaller network".to_owned()));
    }
    Ok((layout, bytes))
}

/// The steps of a system under one scheduler.
pub struct Steps {
    layout: Arc<Layout>,
    scheduler: Scheduler,
    tables: Vec<Table>,
    /// The nodes, those with the fewest terms first: a block that they cover needs no others.
    cheapest_first: Vec<usize>,
    order: OnceLock<Option<Vec<u32>>>,
    /// Present where several nodes may move at once.
    shared: Option<Shared>,
    budget: Budget,
    tuning: Tuning,
}

impl Steps {
    pub fn new(
        system: &mut System,
        layout: Arc<Layout>,
        scheduler: Scheduler,
        budget: &Budget,
    ) -> Result<Self, Stopped> {
        let shared = (scheduler != Scheduler::Central).then(|| Shared::new(system, &layout, budget)).transpose()?;
        let plans = (0..system.nodes.len()).map(|node| Plan::new(system, &layout, node, budget));
        let plans: Vec<_> = plans.collect::<Result<_, _>>()?;
        let tables = plans.par_iter().map(|plan| Table::new(system, &layout, shared.as_ref(), plan, budget));
        let tables: Vec<_> = tables.collect::<Result<_, _>>()?;
        let mut cheapest_first: Vec<_> = (0..tables.len()).collect();
        cheapest_first.sort_by_cached_key(|&node| tables[node].most_terms());
        Ok(Self {
            tables,
            cheapest_first,
            order: OnceLock::new(),
            layout,
            scheduler,
            shared,
            budget: budget.clone(),
            tuning: system.tuning.clone(),
        })
    }

    fn successors_first(&self) -> Option<&[u32]> {
        self.order.get_or_init(|| order::successors_first(&self.layout, &self.tables)).as_deref()
    }

    /// A kernel that sees this may answer anything, since its pass will see it too.
    fn is_stopped(&self) -> bool {
        self.budget.check_cancelled().is_err()
    }

    /// The largest part of a set that the scheduler can keep a run in for ever, however the coins fall.
    pub fn trap(&self, set: Set) -> Result<Set, Stopped> {
        let (mut passes, update) = (Passes::new(self), Update::Keep { set: &set, target: &set, coins: Coins::All });
        let tosses = |table: &&Table| self.scheduler == Scheduler::Synchronous && !table.tosses.is_empty();
        let tossers = self.tables.iter().filter(tosses).count() as u32;
        if let Some(shared) = self.shared.as_ref().filter(|_| tossers > 1) {
            sample::thin(self, shared, &set)?;
        }
        // Many coins at once have too many outcomes to try while nearly all of them stay. Trusting the
        // later ones only keeps too much, and by the last round a way out is as a rule quickly found.
        for coins in [3, 6, 10].into_iter().filter(|coins| coins + 3 < tossers) {
            passes.patience = 1 << coins;
            passes.until_stable(update, false)?;
        }
        passes.patience = u64::MAX;
        passes.until_stable(update, false)?;
        Ok(set)
    }

    /// A set, and the states from which a run may reach it without leaving `within`.
    pub fn reaching(&self, set: Set, within: &Set) -> Result<Set, Stopped> {
        if !set.is_empty() {
            let (mut passes, update) = (Passes::new(self), Update::Grow { set: &set, within });
            // Single moves are cheap, and as a rule they find nearly everything.
            passes.until_stable(update, true)?;
            if matches!(self.scheduler, Scheduler::Distributed | Scheduler::LocallyCentral) {
                passes.until_stable(update, false)?;
            }
        }
        Ok(set)
    }

    /// The states of a set that have a step which may end in `target`.
    pub fn predecessors(&self, set: Set, target: &Set) -> Result<Set, Stopped> {
        Passes::new(self).once(Update::Keep { set: &set, target, coins: Coins::Any }, false)?;
        Ok(set)
    }

    /// Peels a set, layer by layer. After each turn `layer` gets the set from before, and those of
    /// its states that can stay in it for one more step; it says whether to go on. Gives what is left.
    pub fn peel(&self, set: Set, mut layer: impl FnMut(&Set, &Set) -> bool) -> Result<Set, Stopped> {
        let (mut passes, mut before) = (Passes::new(self), set.clone());
        while passes.once(Update::Keep { set: &set, target: &before, coins: Coins::Any }, false)? > 0 {
            if !layer(&before, &set) {
                break;
            }
            before.intersect(&set);
        }
        Ok(set)
    }
}
