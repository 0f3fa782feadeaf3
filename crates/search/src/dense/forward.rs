//! Runs from some starts: where they lead, and a shortest one.

use stabcheck_verdict::{Phase, ResourceLimit};

use super::query::Movers;
use super::steps::BitSteps;
use super::successors::SuccessorList;
use crate::base::parallel;
use crate::base::set::{Set, members};

const WORDS_PER_TASK: usize = 256;

impl BitSteps {
    /// The states that a run from a start can reach, going no further from those of `stop`.
    ///
    /// Whole blocks are asked which of their new states have a step out of what has been reached. Only from
    /// those are the steps followed, one state at a time.
    pub fn reachable(&self, starts: &Set, stop: &Set) -> Result<Set, ResourceLimit> {
        self.budget.enter(Phase::Reachability);
        // Also the bits that are no states, to which no step leads.
        let mut unreached = starts.clone();
        unreached.invert();
        let mut fresh = starts.clone();
        while !fresh.is_empty() {
            fresh.subtract(stop);
            let leaving = self.predecessors(fresh, &unreached, Movers::Any)?;
            fresh = leaving.like();
            let follow = |words, successors: &mut SuccessorList| {
                for position in leaving.iter_words(words) {
                    successors.list.clear();
                    self.add_successors(position, successors)?;
                    for step in successors.list.iter().filter(|step| unreached.contains(step.position)) {
                        unreached.remove(step.position);
                        fresh.insert(step.position);
                    }
                    if successors.list.len() > 1 << 12 {
                        self.budget.check_cancelled()?;
                    }
                }
                self.budget.check_cancelled()
            };
            parallel::try_each(leaving.words().len(), WORDS_PER_TASK, || {
                let mut successors = SuccessorList::default();
                move |words| follow(words, &mut successors)
            })?;
        }
        unreached.invert();
        Ok(unreached)
    }

    /// The states of a shortest run from a start to a set, which has a reachable state.
    pub fn shortest_path(&self, starts: &Set, reachable: &Set, set: &Set) -> Result<Vec<usize>, ResourceLimit> {
        let mut further = reachable.clone();
        let mut layer = set.clone();
        // One set for each bit of the distance, which is counted from 1.
        let mut planes = Vec::<Set>::new();
        let mut distance = 0usize;
        let start = loop {
            distance += 1;
            if distance.is_power_of_two() {
                self.budget.claim((planes.len() as u128 + 2) * set.bytes())?;
                planes.push(set.like());
            }
            members(distance as u64).for_each(|bit| planes[bit].unite(&layer));
            if let Some(start) = layer.iter().find(|&position| starts.contains(position)) {
                break start;
            }
            further.subtract(&layer);
            layer = self.predecessors(further.clone(), &layer, Movers::Any)?;
            assert!(!layer.is_empty(), "a start leads to each reachable state");
        };
        let distance_of =
            |position| planes.iter().rev().fold(0, |sum, plane| 2 * sum + usize::from(plane.contains(position)));
        let mut path = vec![start];
        let mut successors = SuccessorList::default();
        for left in (1..distance).rev() {
            successors.list.clear();
            self.add_successors(path[path.len() - 1], &mut successors)?;
            let nearer = successors.list.iter().filter(|step| distance_of(step.position) == left);
            let step = nearer.min_by_key(|step| (step.movers.count_ones(), step.movers, step.position));
            path.push(step.expect("some successor is one layer nearer").position);
        }
        Ok(path)
    }
}
