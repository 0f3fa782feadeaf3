//! Sets of states and their steps, behind one trait with two implementations.

mod bitset;
mod context;
mod hashed;
mod scan;
mod state_space;

use stabcheck_verdict::NoAnswer;

use self::bitset::BitsetSpace;
pub use self::context::Context;
use self::hashed::HashedSpace;
pub use self::state_space::{Sources, Space};
use crate::problem::Problem;
use crate::reduce::ReducedSystem;

/// Bitsets if they can express the system's starts and steps, and otherwise the hash store.
pub fn fastest<'a>(problem: &'a Problem<'a>, reduced: ReducedSystem) -> Result<Box<Space<'a>>, NoAnswer> {
    // Bitsets add up the movers' effects, but a send and a receive on one channel do not add up.
    let shares_channels =
        problem.task.scheduler.moves_several() && reduced.system.outcomes().any(|outcome| !outcome.pops.is_empty());
    if shares_channels || problem.ground.starts.is_some() {
        return hashed(problem, reduced);
    }
    Ok(Box::new(BitsetSpace::new(Context::new(problem, reduced))?))
}

/// The only kind of space that can select by a term with quantities.
pub fn hashed<'a>(problem: &'a Problem<'a>, reduced: ReducedSystem) -> Result<Box<Space<'a>>, NoAnswer> {
    Ok(Box::new(HashedSpace::new(Context::new(problem, reduced))?))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use stabcheck_ground::Op;
    use stabcheck_lang::Scheduler;

    use super::*;
    use crate::interruption::Interruption;
    use crate::reduce::{Observation, Reducer};
    use crate::testing::{on_ring, problem};

    #[test]
    fn both_kinds_of_space_give_the_same_sets() {
        let text = "var x: 0..3
            rule spin when root and x < 2 and pred.x == 0 { x := 1 - x }
            rule toss when not root and x == 1 { with 1/2 { x := 0 } else { x := 2 } }
            rule finish when x == 2 and pred.x >= 1 { x := 3 }
            legitimate when count(p.x == 3 for p in nodes) == 2";
        let instance = on_ring(3, text);
        for scheduler in Scheduler::ALL {
            let problem = problem(&instance, scheduler);
            let target = problem.ground.legitimate.unwrap().holds;
            let observation = Observation { steps: true, ..problem.observation(vec![target]) };
            let sets = |space: &mut Space<'_>| -> Result<_, Interruption> {
                let reduced = &mut space.context_mut().reduced;
                let target = reduced.term(target);
                let arrives = reduced.system.terms.make(Op::Next(target));
                let outside = space.select_not(target)?;
                let trap = space.trap(outside.clone())?;
                let deadlocks = space.deadlocks(&outside)?;
                let reaching = space.reach_backward(deadlocks.clone(), &outside)?;
                let sets = [trap, deadlocks, reaching, space.predecessors(arrives)?];
                Ok(sets.map(|set| BTreeSet::from_iter(set.iter().map(|position| space.state(position)))))
            };
            let [in_bits, in_store] = [fastest, hashed].map(|new| {
                let mut reducer = Reducer::default();
                let coordinates = reducer.coordinates(&problem.plain, &observation, &problem.budget).unwrap();
                sets(&mut *new(&problem, reducer.reduce(&problem.plain, coordinates, &observation)).unwrap())
                    .ok()
                    .unwrap()
            });
            assert_eq!(in_bits, in_store, "{scheduler}");
            assert!(in_bits.iter().all(|set| (1..64).contains(&set.len())), "{scheduler}");
        }
    }
}
