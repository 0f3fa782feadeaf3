//! Counterexamples: found in a view once the verdict is known, then lifted to plain configurations.

mod lift;
mod region;
mod trap;

use hashbrown::HashMap;
use stabcheck_verdict::Stopped;

pub use self::lift::{counterexample, run};
pub use self::region::region;
pub use self::trap::lasso;
use crate::explicit::{Extension, Product};
use crate::halt::Halted;
use crate::set::Set;
use crate::space::Space;

/// The most states of a trap that is written out.
const MAX_TRAP: usize = 200_000;

/// The nodes that move in a step, ascending, each with the number of its choice.
pub type Choices = Vec<(usize, usize)>;

/// A run in a view.
pub struct Walk {
    pub start: Vec<u64>,
    pub hops: Vec<Hop>,
}

pub struct Hop {
    choices: Choices,
    /// Without counters, which follow from the rest.
    to: Vec<u64>,
}

impl Hop {
    pub fn new(space: &Space<'_>, label: u32, to: &[u64]) -> Self {
        Self { choices: space.machine().labels().choices(label), to: to[..space.codec.words].to_vec() }
    }
}

pub struct Witness {
    pub walk: Walk,
    pub premise: usize,
    pub close: Close,
}

pub enum Close {
    Configuration,
    Step,
    Deadlock,
    /// What the scheduler does in each state of the trap, counters included.
    Livelock(HashMap<Vec<u64>, Vec<Choices>>),
}

/// A verdict stands even if the budget does not stretch to its witness.
pub fn attempt(wanted: bool, find: impl FnOnce() -> Result<Witness, Halted>) -> Option<Witness> {
    wanted.then(find)?.ok()
}

fn too_large() -> Halted {
    Stopped::Limit(format!("the counterexample has more than {MAX_TRAP} states")).into()
}

/// A shortest run from a start to a state of the set that `accept` has an answer for.
pub fn approach<T>(
    space: &Space<'_>,
    set: &Set,
    mut accept: impl FnMut(&Extension, &[u64]) -> Result<Option<T>, Halted>,
) -> Result<(Walk, T), Halted> {
    let Some(reach) = space.reach() else {
        let start = space.state(set.first().expect("the set is not empty"));
        let answer = accept(&space.machine().extension(Product::default())?, &start)?;
        return Ok((Walk { start, hops: Vec::new() }, answer.expect("every state of a dense set will do")));
    };
    let state = |id| reach.store.state(id);
    // Without counters a state's number is its position.
    let first = if reach.extension.product == Product::default() { set.first().unwrap_or(0) } else { 0 };
    for id in (first..reach.store.len()).filter(|&id| set.contains(space.position(state(id)))) {
        let Some(answer) = accept(&reach.extension, state(id))? else { continue };
        let path = reach.path_to(space.machine(), id, &space.budget)?;
        let mut walk = Walk { start: state(path[0])[..space.codec.words].to_vec(), hops: Vec::new() };
        space.budget.claim((path.len() * (size_of::<Hop>() + 64)) as u128)?;
        for pair in path.windows(2) {
            space.budget.check_cancelled()?;
            let successors = space.machine().successors(&reach.extension, state(pair[0]))?;
            let mut steps = successors.by_step(reach.store.width());
            let step = steps.find(|(_, outcomes)| outcomes.clone().any(|to| to == state(pair[1])));
            walk.hops.push(Hop::new(space, step.expect("the path follows steps").0, state(pair[1])));
        }
        return Ok((walk, answer));
    }
    unreachable!("the set has a reachable state that will do")
}
