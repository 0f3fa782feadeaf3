//! Guided runs: a start and a scheduler that are improved together, to keep a run from its goal.
//!
//! Random runs are poor at that, since the worst schedules are rare and the worst starts are needles. So the
//! scheduler is a `plan`, which `scores` each move and takes the best. A `rollout` follows a plan, and `annealing` makes
//! small `changes` to the plan, of which it keeps those that do not make the run much cheaper. `finish` then searches
//! exactly, by `heights`, from as early in the run as it can afford.

mod annealing;
mod changes;
mod finish;
mod heights;
mod plan;
mod rollout;
mod scores;

pub(crate) use self::annealing::{Annealer, BestRun};
pub(crate) use self::finish::{Finisher, can_finish};
pub(crate) use self::plan::Plan;
pub(crate) use self::rollout::Aim;
