//! The tables from which the steps of any block of states can be read.

use std::sync::{Arc, OnceLock};

use stabcheck_lang::Scheduler;
use stabcheck_verdict::{Budget, Phase, ResourceLimit};

use super::layout::Layout;
use super::order;
use super::shared::SharedFields;
use super::table::{MoveTable, TableInputs};
use crate::base::parallel;
use crate::system::System;
use crate::system::scheduling::moves_all_enabled;
use crate::tuning::Tuning;

/// Bitsets add up the movers' effects, but a send and a receive on one channel do not add up.
pub fn can_express(system: &System, scheduler: Scheduler) -> bool {
    !scheduler.moves_several() || system.outcomes().all(|outcome| outcome.pops.is_empty())
}

/// The steps of a system under one scheduler.
pub struct BitSteps {
    pub(super) layout: Arc<Layout>,
    pub(super) scheduler: Scheduler,
    pub(super) tables: Vec<MoveTable>,
    /// The nodes that may move alone, those with the fewest outcomes first. Once they have settled all
    /// of a block, the dearer ones are skipped.
    pub(super) cheapest_first: Vec<usize>,
    order: OnceLock<Option<Vec<u32>>>,
    pub(super) shared: SharedFields,
    pub(super) budget: Budget,
    pub(super) tuning: Tuning,
}

impl BitSteps {
    pub fn new(
        system: &mut System,
        layout: Arc<Layout>,
        scheduler: Scheduler,
        budget: &Budget,
    ) -> Result<Self, ResourceLimit> {
        budget.enter(Phase::Tables);
        let shared = SharedFields::new(system, &layout, scheduler, budget)?;
        let inputs = (0..system.nodes.len()).map(|node| TableInputs::new(system, &layout, node, budget));
        let inputs: Vec<_> = inputs.collect::<Result<_, _>>()?;
        let tables = parallel::map(&inputs, |inputs| MoveTable::new(system, &layout, &shared, inputs, budget));
        let tables: Vec<_> = tables.into_iter().collect::<Result<_, _>>()?;
        let mut cheapest_first =
            if moves_all_enabled(scheduler) { Vec::new() } else { Vec::from_iter(0..tables.len()) };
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

    pub(super) fn successors_first(&self) -> Option<&[u32]> {
        self.order.get_or_init(|| order::successors_first(&self.layout, &self.tables)).as_deref()
    }

    /// Lets a long inner loop give up with any answer. Its pass looks at the budget next, and fails.
    pub(super) fn is_stopped(&self) -> bool {
        self.budget.check_cancelled().is_err()
    }
}
