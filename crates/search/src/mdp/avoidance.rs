//! The states from which a fair scheduler can avoid the goal with positive probability.

use bitvec::vec::BitVec;
use stabcheck_lang::Fairness;
use stabcheck_verdict::{Budget, ResourceLimit};

use super::end_components::{FairMdp, SubMdp, end_components};
use super::process::Mdp;
use super::sparse::Predecessors;

pub struct Avoidance {
    pub states: BitVec,
    /// The fair end components. Empty under `random` fairness, where no scheduler picks one.
    pub traps: Vec<SubMdp>,
    pub predecessors: Predecessors,
    /// For `eventually always`: the steps that break it. A witness must have one in its trap.
    pub lapses: Option<BitVec>,
}

impl Avoidance {
    pub fn new(mdp: &Mdp, fairness: Fairness, budget: &Budget) -> Result<Self, ResourceLimit> {
        let predecessors = mdp.graph.predecessors();
        let mut traps = Vec::new();
        let never_arriving = if fairness.is_random() {
            !predecessors.reaching(mdp.goal.clone())
        } else {
            traps = end_components(&FairMdp { mdp, fairness }, &predecessors, &budget.minus(mdp.bytes_to_analyse()))?;
            let mut stuck: BitVec = (0..mdp.graph.states()).map(|state| mdp.is_deadlock(state)).collect();
            traps.iter().flat_map(|trap| &trap.states).for_each(|&state| stuck.set(state as usize, true));
            stuck
        };
        Ok(Self { states: predecessors.reaching(never_arriving), traps, predecessors, lapses: None })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_fairness_rules_out_its_own_loops() {
        let mdp = Mdp::written(&[
            "goal",
            // Node 1 could leave all the time.
            "0: 1 1 | 1: 1 0",
            // Node 1 could leave every other step.
            "0: 1 3 | 1: 1 0",
            "0: 1 2",
            // Node 0 could leave, but it also has a move that stays.
            "0: 1 4 | 0: 1 0",
            // A coin breaks this loop.
            "0: 1/2 5, 1/2 0",
            // A coin may lead to a deadlock.
            "0: 1/2 7, 1/2 0",
            "",
        ]);
        let avoiding = |fairness| {
            Vec::from_iter(Avoidance::new(&mdp, fairness, &Budget::with_memory(1 << 20)).unwrap().states.iter_ones())
        };
        assert_eq!(avoiding(Fairness::Unfair), [1, 2, 3, 4, 6, 7]);
        assert_eq!(avoiding(Fairness::Weak), [2, 3, 4, 6, 7]);
        assert_eq!(avoiding(Fairness::Strong), [4, 6, 7]);
        assert_eq!(avoiding(Fairness::Random), [6, 7]);
    }
}
