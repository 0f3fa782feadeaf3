//! Whether some run misses its target for ever.
//!
//! Pruning is tried with more and more of what is known about such a run, since each fact makes it slower. If moves are
//! still live, the solver looks for a loop of them.

use stabcheck_ground::Term;
use stabcheck_sat::ic3::Lemma;
use stabcheck_sat::meter::{Limited, Meter};
use stabcheck_sat::system::System;
use stabcheck_verdict::Method;

use crate::claim::Conclusion;
use crate::deadlock::Pending;
use crate::lasso::{Lasso, LassoGoal, LassoOutcome};
use crate::pruning::{self, Cache, Idling, Pruned};
use crate::stuck;

pub struct Livelocks<'a> {
    pub system: &'a System<'a>,
    pub cache: &'a Cache,
    /// The moves that are live whatever the target and the fairness.
    pub general: &'a Limited<Pruned<'a>>,
    /// The predicates with which those were found.
    pub general_region: &'a [Term],
    /// These hold in every reachable configuration.
    pub lemmas: &'a [Lemma],
    /// For further pruning.
    pub meter: &'a Meter<'a>,
    pub hunt: &'a Meter<'a>,
}

impl Livelocks<'_> {
    pub fn decide(&self, pending: &Pending) -> Limited<Conclusion> {
        let no_livelock = match &pending.doubt {
            None => Conclusion::Holds(Method::Pruning),
            Some(why) => Conclusion::Undecided(why.clone().into()),
        };
        if self.general.as_ref().is_ok_and(Pruned::is_empty) {
            return Ok(no_livelock);
        }
        let is_fair = pruning::idling(self.system) == Idling::Tracked;
        let mut special = self.prune(self.system, &pending.goal.region, self.general_region, is_fair)?;
        if special.as_ref().is_some_and(Pruned::is_empty) {
            return Ok(no_livelock);
        }

        let mut system = self.system.clone();
        let mut goal = LassoGoal { premise: pending.goal.premise, region: pending.goal.region.clone() };
        goal.region.extend(self.lemmas.iter().chain(&pending.lemmas).map(|lemma| lemma.term(&mut system.ground.terms)));
        special = self.prune(&system, &goal.region, &pending.goal.region, false)?.or(special);
        let pruned = special.as_ref().or(self.general.as_ref().ok());
        if pruned.is_some_and(Pruned::is_empty) {
            return Ok(no_livelock);
        }

        match Lasso::new(&system, &goal, self.hunt).and_then(|mut lasso| lasso.livelock(pruned)) {
            Ok(LassoOutcome::Counterexample(counterexample)) => {
                Ok(Conclusion::Violated(Method::Pruning, counterexample))
            }
            Ok(LassoOutcome::NoLongRun) => Ok(no_livelock),
            Ok(LassoOutcome::Nothing) | Err(_) => {
                self.hunt.check_cancelled()?;
                let general = self.general.as_ref().map_err(Clone::clone)?;
                Err(stuck::live_moves(self.system, pruned.unwrap_or(general)).into())
            }
        }
    }

    /// The moves that are live in a region and under the fairness, if that could be fewer than the last try left.
    fn prune(
        &self,
        system: &System<'_>,
        region: &[Term],
        last_region: &[Term],
        is_fairness_new: bool,
    ) -> Limited<Option<Pruned<'_>>> {
        let Ok(general) = self.general else { return Ok(None) };
        let is_new = |predicate: &Term| !last_region.contains(predicate) && general.can_use(system, *predicate);
        if !is_fairness_new && !region.iter().any(is_new) {
            return Ok(None);
        }
        let pruned = pruning::prune(system, region, pruning::idling(system), self.cache, self.meter);
        self.hunt.check_cancelled()?;
        Ok(pruned.ok())
    }
}
