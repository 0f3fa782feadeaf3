//! Numbers without a bound, and `assume`, on methods that know neither.
//!
//! A [`Cutoff`](cutoff::Cutoff) gives each such number a cap. A configuration is *cut* if a number is past its cap or an
//! assumption is false. `lower` writes a finite model whose runs are the real ones until they are cut. So each of its
//! counterexamples is real, and what holds there holds for real if no run is cut. `survey` asks whether one is, and
//! `follow` raises the caps until no run passes them.
//!
//! This lowering depends on the instance, so it comes after all those of the language.

mod ceilings;
mod cutoff;
mod follow;
mod lower;
mod survey;

use std::borrow::Cow;

use stabcheck_lang::{Instance, Protocol};
use stabcheck_results::Reach;
use stabcheck_verdict::Budget;

pub use self::ceilings::is_fixed;
pub use self::cutoff::LARGEST_MAX_VALUE;
use self::follow::Follower;
use crate::decider::Decider;
use crate::error::{Result, or_limit};
use crate::findings::Findings;
use crate::methods::Wanted;
use crate::question::Question;

/// The findings on the real model, and how far its runs go.
pub(crate) fn decide(question: &Question, instance: &Instance, decider: Decider) -> Result<(Findings, Reach)> {
    if is_finite(&instance.protocol) {
        return Ok((follow::settle(question, &decider, instance)?, Reach::default()));
    }
    match or_limit(follow::with_finite_starts(question, instance, decider))? {
        Ok(instance) => Follower::new(question, &instance, decider).decide(),
        Err(why) => Ok((Findings::undecided(instance.protocol.properties.len(), why), Reach::default())),
    }
}

/// An instance with the same runs that the methods can take. If none is known, the error says why.
pub fn finite<'a>(question: &Question, instance: &'a Instance, budget: &Budget) -> Result<(Cow<'a, Instance>, Reach)> {
    if is_finite(&instance.protocol) {
        return Ok((Cow::Borrowed(instance), Reach::default()));
    }
    let decider = question.decider(Wanted::Verdicts, budget);
    let instance = follow::with_finite_starts(question, instance, decider)?;
    let (twin, reach) = Follower::new(question, &instance, decider).finite_twin()?;
    Ok((Cow::Owned(twin), reach))
}

fn is_finite(protocol: &Protocol) -> bool {
    protocol.assumed.is_empty() && protocol.variables.iter().all(|variable| variable.floor.is_none())
}
