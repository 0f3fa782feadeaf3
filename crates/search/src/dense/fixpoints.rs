//! Traps, backward reachability and layers, each as passes over the blocks.

use stabcheck_verdict::{Phase, ResourceLimit};

use super::pass::{Passes, Update};
use super::query::{Coins, Movers};
use super::sample;
use super::steps::BitSteps;
use super::table::MoveTable;
use crate::base::set::Set;
use crate::system::scheduling::moves_all_enabled;

impl BitSteps {
    /// The largest part of a set that the scheduler can keep a run in for ever, however the coins fall.
    pub fn trap(&self, set: Set, movers: Movers) -> Result<Set, ResourceLimit> {
        self.budget.enter(Phase::Traps);
        let mut passes = Passes::new(self);
        let update = Update::Keep { set: &set, target: &set, coins: Coins::All };
        let tosses = |table: &&MoveTable| {
            (moves_all_enabled(self.scheduler) || movers == Movers::All) && !table.tosses.is_empty()
        };
        let tossers = self.tables.iter().filter(tosses).count() as u32;
        if tossers > 1 {
            sample::thin(self, &set)?;
        }
        // Drawing skips the states where the scheduler has a choice. To keep one of those, all outcomes of
        // a step must be tried, and with many coins they are too many. So early rounds try only the first
        // few, which can keep too much but never too little. The last round is exact, on what is left.
        for coins in [3, 6, 10].into_iter().filter(|coins| coins + 3 < tossers) {
            passes.max_outcomes = 1 << coins;
            passes.until_stable(update, movers)?;
        }
        passes.max_outcomes = u64::MAX;
        passes.until_stable(update, movers)?;
        Ok(set)
    }

    /// A set, and the states from which a run may reach it without leaving `within`.
    pub fn reaching(&self, set: Set, within: &Set, movers: Movers) -> Result<Set, ResourceLimit> {
        if !set.is_empty() {
            self.budget.enter(Phase::Reaching);
            let mut passes = Passes::new(self);
            let update = Update::Grow { set: &set, within };
            // Single moves are cheap, and as a rule they find nearly everything.
            if self.scheduler.moves_several() && !moves_all_enabled(self.scheduler) && movers == Movers::Any {
                passes.until_stable(update, Movers::One)?;
            }
            passes.until_stable(update, movers)?;
        }
        Ok(set)
    }

    /// The states of a set that have a step which may end in `target`.
    pub fn predecessors(&self, set: Set, target: &Set, movers: Movers) -> Result<Set, ResourceLimit> {
        Passes::new(self).once(Update::Keep { set: &set, target, coins: Coins::Any }, movers)?;
        Ok(set)
    }

    /// Peels a set, layer by layer. After each turn `layer` gets the set from before, and those of
    /// its states that can stay in it for one more step; it says whether to go on. Gives what is left.
    pub fn peel(&self, set: Set, mut layer: impl FnMut(&Set, &Set) -> bool) -> Result<Set, ResourceLimit> {
        let mut passes = Passes::new(self);
        self.budget.enter(Phase::LongestRuns);
        let mut before = set.clone();
        while passes.once(Update::Keep { set: &set, target: &before, coins: Coins::Any }, Movers::Any)? > 0 {
            if !layer(&before, &set) {
                break;
            }
            before.intersect(&set);
        }
        Ok(set)
    }
}
