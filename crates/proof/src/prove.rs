//! Takes an instance's properties through the solver and the pruning.
//!
//! The invariants come first, since each one that is proved helps with the rest. The pruning meanwhile starts on the
//! other cores. Where several properties are open, IC3 first spends a little on each, so that a hard one neither keeps
//! the others waiting nor goes without them as lemmas.

use std::sync::atomic::AtomicU64;

use stabcheck_ground::{Ground, Term};
use stabcheck_lang::Instance;
use stabcheck_reference::Unconfirmed;
use stabcheck_sat::Bad;
use stabcheck_sat::meter::{Limited, Meter};
use stabcheck_sat::system::System;
use stabcheck_sat::terms::need_search;
use stabcheck_verdict::{
    Budget, Checked, Counterexample, Finding, Method, NoAnswer, ProofLimit, Reason, ResourceLimit, Statistics, Task,
};

use crate::claim::{Claim, Conclusion, Obligation, failing, failures, some_node_fails, stated_invariants, violation};
use crate::deadlock::{self, Pending, Remaining};
use crate::livelock::Livelocks;
use crate::pruning::{self, Cache, Idling};
use crate::safety::{Reached, Safety};
use crate::stuck::Hazard;

/// The most nodes in a proof. Its cost is polynomial, but not linear.
pub const MAX_NODES: usize = 1_000;
/// The work allowed for pruning again with the properties' own regions and the fairness.
const WORK_FOR_REGIONS: u64 = 60_000_000_000;
/// What IC3 may spend on one question while others wait.
const FIRST_WORK_FOR_IC3: u64 = 5_000_000_000;
/// What it may spend on one question at all. It would always finish in the end, but that may be never in practice.
const MOST_WORK_FOR_IC3: u64 = 300_000_000_000;

/// How much work a proof may do, in operations that are weighted to take about a nanosecond.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effort {
    /// For the queries about single steps and IC3, and again for the pruning.
    pub proving: u64,
    /// For unrolling runs of several steps, which may be there to find or not.
    pub hunting: u64,
}

impl Effort {
    /// For when there is no other way to decide.
    pub const FULL: Self = Self { proving: u64::MAX, hunting: 5_000_000_000 };
}

/// Refuses an instance that is too large even to unroll for a proof.
pub fn admit(instance: &Instance) -> Limited<()> {
    if instance.network.nodes() > MAX_NODES {
        return Err(ProofLimit::Nodes { most: MAX_NODES }.into());
    }
    Ok(())
}

#[derive(Clone, Copy)]
pub struct Prover<'a> {
    pub instance: &'a Instance,
    /// The instance, unrolled.
    pub ground: &'a Ground,
    pub task: Task,
    pub effort: Effort,
    pub cache: &'a Cache,
    pub budget: &'a Budget,
}

/// What is known of one claim.
struct ClaimStatus {
    finding: Finding,
    method: Method,
    /// The finding takes no account of these cases yet. Each has its position.
    pending: Vec<(usize, Pending)>,
}

impl ClaimStatus {
    fn new(finding: Finding) -> Self {
        Self { finding, method: Method::Sat, pending: Vec::new() }
    }

    fn is_violated(&self) -> bool {
        matches!(self.finding, Finding::Violated { .. })
    }

    fn lacks_invariant(&self) -> bool {
        matches!(self.finding, Finding::Undecided(ResourceLimit::GaveUp(Reason::Proof(ProofLimit::NoInvariant { .. }))))
    }
}

impl Prover<'_> {
    /// Decides those of the `open` properties that it can, and says of the others why not. The answer has one finding
    /// for each of them, and no counts. The properties that are `holding` are taken as proved.
    ///
    /// The reference interpreter has replayed each counterexample.
    pub fn prove(&self, open: &[usize], holding: &[usize]) -> Result<Checked, NoAnswer> {
        admit(self.instance)?;
        let mut system = System::new(self.instance, self.ground.clone(), self.task);
        let claims: Vec<_> = open.iter().filter_map(|&property| Claim::new(&mut system, property)).collect();
        if claims.is_empty() {
            return Err(ResourceLimit::from(ProofLimit::NeedsSearch).into());
        }
        let node_failure = some_node_fails(&mut system.ground);

        let held = AtomicU64::new(0);
        let solving = Meter::new(self.budget, &held, self.effort.proving);
        let hunt = Meter::new(self.budget, &held, self.effort.hunting);
        let mut safety = Safety::new(&system, &solving, &hunt)?;
        self.study_starts(&mut safety, open, holding)?;

        let mut statuses = Vec::new();
        statuses.resize_with(self.ground.properties.len(), || ClaimStatus::new(undecided(ProofLimit::NeedsSearch)));
        let mut left: Vec<_> = claims.iter().collect();
        left.sort_by_key(|claim| claim.is_about_liveness());
        safety.work = match left.len() {
            1 => MOST_WORK_FOR_IC3,
            several => FIRST_WORK_FOR_IC3.min(self.effort.proving / (2 * several as u64)),
        };
        loop {
            let pruning = Meter::new(self.budget, &held, self.effort.proving);
            for (claim, status) in left.iter().zip(self.decide(&mut safety, node_failure, &left, &pruning)?) {
                statuses[claim.property] = status;
            }
            if safety.work == MOST_WORK_FOR_IC3 || !statuses.iter().any(ClaimStatus::lacks_invariant) {
                break;
            }
            safety.work = MOST_WORK_FOR_IC3;
            left.retain(|claim| matches!(statuses[claim.property].finding, Finding::Undecided(_)));
        }

        let mut checked = Checked { legitimate: None, findings: Vec::new(), statistics: Statistics::default() };
        for status in open.iter().map(|&property| &statuses[property]) {
            let is_cut_short = status.lacks_invariant() && solving.work_left() == 0;
            checked.findings.push(if is_cut_short { undecided(Reason::OutOfEffort) } else { status.finding.clone() });
            checked.statistics.methods.push(status.method);
        }
        Ok(checked)
    }

    /// Makes sure that there is a start, and that neither the rules nor these properties fail in anything that is
    /// reachable. The properties may be of any kind. Other methods can then take each term to mean what it says.
    pub fn rule_out_failures(&self, properties: &[usize], holding: &[usize]) -> Result<(), NoAnswer> {
        let mut system = System::new(self.instance, self.ground.clone(), self.task);
        let mut all = vec![some_node_fails(&mut system.ground)];
        all.extend(properties.iter().flat_map(|&property| failures(&mut system, property)));
        all.retain(|failure| failure.term() != Term::FALSE);
        let mut roots: Vec<_> = all.iter().map(|failure| failure.term()).collect();
        roots.extend(self.ground.starts.iter().flat_map(|starts| [starts.holds, starts.fails]));
        if roots.is_empty() {
            return Ok(());
        } else if need_search(&system.ground, &roots) {
            return Err(ResourceLimit::from(ProofLimit::NeedsSearch).into());
        }
        admit(self.instance)?;

        let held = AtomicU64::new(0);
        let solving = Meter::new(self.budget, &held, self.effort.proving);
        let hunt = Meter::new(self.budget, &held, self.effort.hunting);
        let mut safety = Safety::new(&system, &solving, &hunt)?;
        safety.work = MOST_WORK_FOR_IC3;
        self.study_starts(&mut safety, &[], holding)?;
        match all.into_iter().try_for_each(|failure| rule_out(&mut safety, failure)) {
            Err(NoAnswer::ResourceLimit(_)) if solving.work_left() == 0 => {
                Err(ResourceLimit::from(Reason::OutOfEffort).into())
            }
            result => result,
        }
    }

    /// Makes sure that there are starts, and finds what induction can tell of the configurations that they reach.
    fn study_starts(&self, safety: &mut Safety<'_>, open: &[usize], holding: &[usize]) -> Result<(), NoAnswer> {
        let Some(starts) = self.ground.starts else { return Ok(()) };
        if let Some(digits) = safety.example(&[starts.fails])? {
            return Err(NoAnswer::ModelError(safety.system.configuration(&digits)));
        }
        safety.example(&[starts.holds])?.ok_or(NoAnswer::NoStart)?;
        // Another method may have relied on the bound of the fairness. Its counters start afresh at the premise of a
        // `leads to`, so a run that misses its target could leave such an invariant.
        if self.task.fairness.bound().is_none() {
            let proved = self.usable_invariants(safety, holding);
            safety.rely_on(proved);
        }
        let guesses = self.usable_invariants(safety, open);
        Ok(safety.induce(starts.holds, guesses)?)
    }

    /// What the properties say of every reachable configuration, as far as the solver can be told it.
    fn usable_invariants(&self, safety: &mut Safety<'_>, properties: &[usize]) -> Vec<Term> {
        let mut usable = Vec::new();
        for &property in properties {
            let invariants = stated_invariants(self.ground, property);
            if !need_search(self.ground, &invariants) && safety.can_encode(&invariants) {
                usable.extend(invariants);
            }
        }
        usable
    }

    /// One status for each claim, with nothing pending.
    fn decide(
        &self,
        safety: &mut Safety<'_>,
        node_failure: Bad,
        claims: &[&Claim],
        meter: &Meter<'_>,
    ) -> Result<Vec<ClaimStatus>, NoAnswer> {
        let system = safety.system;
        let has_liveness = claims.iter().any(|claim| claim.is_about_liveness());
        // Where no run can end, as in a token ring, pruning seldom helps. It is left for when nothing else does.
        let skips_liveness = has_liveness
            && self.effort.proving < Effort::FULL.proving
            && safety.example(&[system.terminal]) == Ok(None);

        let region = safety.invariant.predicates.clone();
        // The pruning is called off if the solver leaves it nothing to do.
        let mut general = Err(ResourceLimit::Cancelled);
        let mut statuses = rayon::in_place_scope(|scope| {
            if has_liveness && !skips_liveness {
                scope.spawn(|_| general = pruning::prune(system, &region, Idling::Ignored, self.cache, meter));
            }
            let statuses = self.solve_all(safety, node_failure, claims, skips_liveness);
            if statuses.iter().flatten().all(|status| status.pending.is_empty()) {
                meter.abandon();
            }
            statuses
        })?;

        let livelocks = Livelocks {
            system,
            cache: self.cache,
            general: &general,
            general_region: &region,
            lemmas: &safety.invariant.lemmas,
            meter: &meter.part(WORK_FOR_REGIONS),
            hunt: safety.hunt,
        };
        for (claim, status) in claims.iter().zip(&mut statuses) {
            for (case, pending) in std::mem::take(&mut status.pending) {
                if !status.is_violated() {
                    self.record(status, claim, case, livelocks.decide(&pending).unwrap_or_else(Conclusion::Undecided));
                }
            }
        }
        Ok(statuses)
    }

    fn solve_all(
        &self,
        safety: &mut Safety<'_>,
        node_failure: Bad,
        claims: &[&Claim],
        skips_liveness: bool,
    ) -> Result<Vec<ClaimStatus>, NoAnswer> {
        let nodes_never_fail = rule_out(safety, node_failure);
        let mut statuses = Vec::new();
        for claim in claims {
            let status = nodes_never_fail.clone().and_then(|()| {
                if skips_liveness && claim.is_about_liveness() {
                    return Ok(ClaimStatus::new(undecided(Reason::OutOfEffort)));
                }
                self.solve(safety, claim)
            });
            statuses.push(match status {
                // A limit leaves only its own property undecided.
                Err(NoAnswer::ResourceLimit(limit)) => ClaimStatus::new(undecided(limit)),
                status => status?,
            });
        }
        Ok(statuses)
    }

    /// Does all for a claim that needs no pruning.
    fn solve(&self, safety: &mut Safety<'_>, claim: &Claim) -> Result<ClaimStatus, NoAnswer> {
        claim.failures.iter().try_for_each(|&failure| rule_out(safety, failure))?;
        let mut status = ClaimStatus::new(Finding::Holds);
        for (position, case) in claim.cases.iter().enumerate() {
            let remaining = match *case {
                Obligation::Safety(bad) => self.decide_safety(safety, bad).map(Remaining::Nothing),
                Obligation::Liveness(target) => deadlock::decide(safety, target),
            };
            match remaining {
                Ok(Remaining::Livelocks(pending)) => status.pending.push((position, pending)),
                Ok(Remaining::Nothing(conclusion)) => self.record(&mut status, claim, position, conclusion),
                Err(limit) => self.record(&mut status, claim, position, Conclusion::Undecided(limit)),
            }
            if status.is_violated() {
                status.pending.clear();
                break;
            }
        }
        if status.finding == Finding::Holds && self.ground.starts.is_some() {
            safety.rely_on(stated_invariants(self.ground, claim.property));
        }
        Ok(status)
    }

    fn decide_safety(&self, safety: &mut Safety<'_>, bad: Bad) -> Limited<Conclusion> {
        Ok(match safety.reached(bad, Hazard::Violation)? {
            Reached::Never(_) if self.ground.starts.is_some() => Conclusion::Holds(Method::Induction),
            Reached::Never(_) => Conclusion::Holds(Method::Sat),
            Reached::By(run) => Conclusion::Violated(Method::Sat, violation(run, bad)),
            Reached::Unknown(why) => Conclusion::Undecided(why.into()),
        })
    }

    /// A property holds if each of its cases does, and is violated if one is.
    fn record(&self, status: &mut ClaimStatus, claim: &Claim, case: usize, conclusion: Conclusion) {
        match conclusion {
            Conclusion::Holds(method) => status.method = status.method.max(method),
            Conclusion::Undecided(limit) if status.finding == Finding::Holds => status.finding = undecided(limit),
            Conclusion::Undecided(_) => {}
            Conclusion::Violated(method, counterexample) => {
                status.finding = self.replay(claim.property, claim.bind(self.ground, case, counterexample));
                status.method = method;
            }
        }
    }

    /// A violation never stands on the solver's word. It is replayed at once, since later work may take all the time.
    fn replay(&self, property: usize, counterexample: Counterexample) -> Finding {
        match stabcheck_reference::replay(self.instance, &self.task, property, &counterexample, self.budget) {
            Ok(()) => Finding::Violated { violations: None, counterexample: Some(Box::new(counterexample)) },
            Err(Unconfirmed::ResourceLimit(limit)) => undecided(limit),
            Err(Unconfirmed::Rejected(why)) => panic!("a proof's counterexample does not replay: {why}"),
        }
    }
}

fn undecided(limit: impl Into<ResourceLimit>) -> Finding {
    Finding::Undecided(limit.into())
}

fn rule_out(safety: &mut Safety<'_>, failure: Bad) -> Result<(), NoAnswer> {
    match safety.reached(failure, Hazard::Failure)? {
        Reached::Never(_) => Ok(()),
        Reached::By(run) => Err(NoAnswer::ModelError(failing(&run, failure))),
        Reached::Unknown(why) => Err(ResourceLimit::from(why).into()),
    }
}
