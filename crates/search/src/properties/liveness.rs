//! `converges to` and `leads to`: the states from which a target may be missed.
//!
//! Set algebra decides the question for an unfair or a random scheduler. What converges unfairly
//! converges fairly, so other kinds of fairness are looked at only among the states where that fails.

use stabcheck_ground::Term;
use stabcheck_lang::Fairness;

use crate::base::interruption::Interruption;
use crate::base::set::Set;
use crate::spaces::{Avoiding, Evidence, Lead, Space, Staying};

/// Where the runs that a question is about begin.
#[derive(Clone, Copy)]
pub enum Sources {
    Starts,
    /// The reachable states where the term holds.
    Reachable(Term),
}

/// The sources from which a scheduler that counts can miss the target. There is evidence if there are any.
pub fn violations(
    space: &mut Space<'_>,
    sources: Sources,
    target: Term,
) -> Result<(Set, Option<Evidence>), Interruption> {
    let ends = space.ends(target)?;
    if ends.is_empty() {
        return Ok((ends, None));
    }
    let outside = space.select_not(target)?;
    let can_avoid = space.reach_backward(ends.clone(), &outside)?;
    drop(outside);
    let mut sources = match sources {
        Sources::Starts => space.starts()?,
        Sources::Reachable(premise) => space.reachable(premise)?,
    };
    sources.intersect(&can_avoid);
    if sources.is_empty() {
        return Ok((sources, None));
    }
    let staying = match space.context().problem.task.fairness {
        Fairness::Unfair => Staying::Somehow,
        Fairness::Random => Staying::ByAllSteps,
        Fairness::Weak | Fairness::Strong | Fairness::Bounded(_) => {
            let (violating, evidence) = space.fair_violations(Avoiding { sources, can_avoid, ends })?;
            return Ok((violating, Some(evidence)));
        }
    };
    Ok((sources, Some(Evidence::Sets(Lead { can_avoid, ends: Some((ends, staying)) }))))
}
