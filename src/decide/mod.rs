//! Chooses between the two ways to decide an instance, the search and the proof, and falls back
//! from either to the other.

mod cost;
mod known;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use stabcheck_ground::{Ground, unroll_within};
use stabcheck_lang::Instance;
use stabcheck_proof::{Cache, Effort, MAX_NODES};
use stabcheck_search::Plan;
use stabcheck_verdict::{Budget, Checked, Finding, NoAnswer, Phase, ResourceLimit, Statistics, Task};

pub use self::cost::Experience;
use self::cost::{LONG_SEARCH, effort_alone, search_cost, unreduced_cost};
pub use self::known::Decided;
use self::known::Known;
use crate::resources::{Engine, Wanted};

/// The work allowed for counting the configurations of a predicate from its decision diagram.
const COUNTING: u64 = 100_000_000;
/// For the optional probes, where a search would be long.
const GLANCE: Effort = Effort { proving: 200_000_000, hunting: 10_000_000 };

#[derive(Clone, Copy)]
pub struct Decider<'a> {
    pub engine: Engine,
    pub task: Task,
    pub wanted: Wanted,
    pub probes: Probes,
    pub cache: &'a Cache,
    /// Within a sweep.
    pub experience: Option<&'a Experience>,
    pub budget: &'a Budget,
}

/// How many of an instance's last properties only ask what is reachable, which a proof can seldom tell. They are
/// left to the search. The optional ones come last, and are not worth a long search of their own.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Probes {
    pub required: usize,
    pub optional: usize,
}

/// A proof of the claims, which are the properties before the probes.
struct Attempt {
    effort: Effort,
    proved: Checked,
}

impl Decider<'_> {
    pub fn decide(&self, instance: &Instance) -> Result<Decided, NoAnswer> {
        match self.engine {
            Engine::Auto if instance.network.nodes() <= MAX_NODES => self.by_cheaper_way(instance),
            Engine::Auto | Engine::Search => {
                stabcheck_search::check(instance, &self.task, self.budget).map(Decided::from)
            }
            Engine::Proof => self.by_proof(instance),
            Engine::Reference => stabcheck_reference::check(instance, &self.task, self.budget).map(Decided::from),
        }
    }

    fn by_proof(&self, instance: &Instance) -> Result<Decided, NoAnswer> {
        stabcheck_proof::admit(instance)?;
        let mut known = Known::nothing(instance);
        self.prove_rest(instance, &mut known, 0..self.optional(instance).start, Effort::FULL)?;
        self.prove_rest(instance, &mut known, self.optional(instance), GLANCE)?;
        Ok(known.into())
    }

    fn by_cheaper_way(&self, instance: &Instance) -> Result<Decided, NoAnswer> {
        let skips_plan = self.probes == Probes::default() && self.experience.is_some_and(Experience::can_skip_plan);
        self.budget.check_cancelled()?;
        self.budget.enter(Phase::Unrolling);
        let ground = unroll_within(instance, self.budget)?;
        let mut attempt = None;
        if skips_plan {
            attempt = self.attempt(instance, &ground, Some(unreduced_cost(&ground, self.task.scheduler)))?;
            if let Some(attempt) = attempt.take_if(|attempt| is_complete(&attempt.proved)) {
                return Ok(attempt.proved.into());
            }
        }
        let plan = Plan::of_ground(instance, ground, &self.task, self.budget);
        self.experience.inspect(|experience| experience.note_plan(&plan));
        let cost = search_cost(&plan, self.task.scheduler, self.budget);
        if !skips_plan {
            attempt = self.attempt(instance, plan.ground(), cost)?;
        }

        let mut known = Known::nothing(instance);
        let is_tried_in_full = attempt.as_ref().is_some_and(|attempt| attempt.effort == Effort::FULL);
        if let Some(attempt) = attempt {
            known.add_proved(&Vec::from_iter(self.claims(instance)), attempt.proved);
        }
        self.search_rest(instance, &mut known, plan, cost)?;
        let first = if is_tried_in_full { self.claims(instance).end } else { 0 };
        if self.budget.check_cancelled().is_ok() {
            self.prove_rest(instance, &mut known, first..self.optional(instance).start, Effort::FULL)?;
            self.prove_rest(instance, &mut known, self.optional(instance), GLANCE)?;
        }
        Ok(known.into())
    }

    fn claims(&self, instance: &Instance) -> Range<usize> {
        0..self.optional(instance).start - self.probes.required
    }

    fn optional(&self, instance: &Instance) -> Range<usize> {
        let all = instance.protocol.properties.len();
        all - self.probes.optional..all
    }

    /// A proof with as much effort as a search of this cost justifies, if any. No cost stands for a search that
    /// cannot fit in memory.
    fn attempt(&self, instance: &Instance, ground: &Ground, cost: Option<u64>) -> Result<Option<Attempt>, NoAnswer> {
        let claims = Vec::from_iter(self.claims(instance));
        let justified = |cost| self.experience.map_or_else(|| effort_alone(cost), |experience| experience.effort(cost));
        if claims.is_empty() {
            return Ok(None);
        }
        let Some(effort) = cost.map_or(Some(Effort::FULL), justified) else { return Ok(None) };
        let proved = if self.probes == Probes::default() {
            self.prove(instance, ground, effort)?
        } else {
            let mut ground = ground.clone();
            ground.properties.truncate(claims.len());
            self.prove(&with_properties(instance, &claims), &ground, effort)?
        };
        match self.experience {
            Some(experience) if is_complete(&proved) => experience.record_success(cost.unwrap_or(LONG_SEARCH)),
            Some(experience) => experience.record_failure(effort),
            None => {}
        }
        Ok(Some(Attempt { effort, proved }))
    }

    /// Searches for what is undecided, and for the counts that are wanted.
    fn search_rest(
        &self,
        instance: &Instance,
        known: &mut Known,
        plan: Plan<'_>,
        cost: Option<u64>,
    ) -> Result<(), NoAnswer> {
        let mut searched = self.left_to_search(instance, known);
        searched.extend(self.claims(instance).end..self.optional(instance).start);
        if !searched.is_empty() || cost.is_some_and(|cost| cost <= LONG_SEARCH) {
            searched.extend(self.optional(instance));
        }
        if searched.len() == instance.protocol.properties.len() {
            known.add_searched(&searched, or_undecided(plan.run(), instance)?);
        } else if !searched.is_empty() {
            drop(plan);
            let part = with_properties(instance, &searched);
            known
                .add_searched(&searched, or_undecided(stabcheck_search::check(&part, &self.task, self.budget), &part)?);
        }
        Ok(())
    }

    /// Tries a proof of those of these properties that are still open.
    fn prove_rest(
        &self,
        instance: &Instance,
        known: &mut Known,
        among: Range<usize>,
        effort: Effort,
    ) -> Result<(), NoAnswer> {
        let open = Vec::from_iter(among.filter(|&property| known.is_open(property)));
        if !open.is_empty() {
            let part = with_properties(instance, &open);
            let proved = unroll_within(&part, self.budget)
                .map_err(NoAnswer::from)
                .and_then(|ground| self.prove(&part, &ground, effort));
            known.add_proved(&open, or_undecided(proved, &part)?);
        }
        Ok(())
    }

    fn prove(&self, instance: &Instance, ground: &Ground, effort: Effort) -> Result<Checked, NoAnswer> {
        self.budget.progress.is_proving.store(true, Ordering::Relaxed);
        let proved = stabcheck_proof::prove(instance, ground, &self.task, effort, self.cache, self.budget);
        self.budget.progress.is_proving.store(false, Ordering::Relaxed);
        let mut proved = or_undecided(proved, instance)?;
        // Once such a property is decided, `legitimate` is known not to fail.
        let mut properties = instance.protocol.properties.iter().zip(&proved.findings);
        let is_decided = properties.any(|(it, finding)| it.of_legitimacy && !matches!(finding, Finding::Undecided(_)));
        if let (Some(legitimate), None) = (ground.legitimate, ground.starts)
            && is_decided
            && self.wanted != Wanted::Verdicts
        {
            let work = COUNTING.min(effort.proving);
            proved.legitimate = stabcheck_proof::count(ground, legitimate.holds, work, self.budget);
        }
        Ok(proved)
    }

    /// The claims that are undecided, and those with a count that is wanted and that a search can give.
    fn left_to_search(&self, instance: &Instance, known: &Known) -> Vec<usize> {
        let properties = &instance.protocol.properties;
        let is_worth_counting = |property: usize| {
            let most = match self.wanted {
                Wanted::Verdicts => return false,
                Wanted::Counterexamples => LONG_SEARCH,
                Wanted::Counts => u64::MAX,
            };
            let alone = with_properties(instance, &[property]);
            let plan = Plan::new(&alone, &self.task, self.budget);
            plan.is_ok_and(|plan| search_cost(&plan, self.task.scheduler, self.budget).is_some_and(|cost| cost <= most))
        };
        let mut left: Vec<_> = self
            .claims(instance)
            .filter(|&property| known.is_open(property) || known.is_violated(property) && is_worth_counting(property))
            .collect();
        // A search of `closure` or `convergence` counts the legitimate configurations on its way.
        let of_legitimacy = |property: &usize| properties[*property].of_legitimacy;
        if known.legitimate.is_none() && !left.iter().any(of_legitimacy) {
            left.extend((0..properties.len()).find(of_legitimacy).filter(|&property| is_worth_counting(property)));
            left.sort_unstable();
        }
        left
    }
}

pub fn all_undecided(instance: &Instance, limit: ResourceLimit) -> Checked {
    let findings = vec![Finding::Undecided(limit); instance.protocol.properties.len()];
    Checked { legitimate: None, findings, statistics: Statistics::default() }
}

fn or_undecided(answer: Result<Checked, NoAnswer>, instance: &Instance) -> Result<Checked, NoAnswer> {
    match answer {
        Err(NoAnswer::ResourceLimit(limit)) => Ok(all_undecided(instance, limit)),
        Ok(_) | Err(NoAnswer::ModelError(_) | NoAnswer::NoStart) => answer,
    }
}

fn is_complete(checked: &Checked) -> bool {
    !checked.findings.iter().any(|finding| matches!(finding, Finding::Undecided(_)))
}

pub fn with_properties(instance: &Instance, kept: &[usize]) -> Instance {
    let mut part = instance.clone();
    Arc::make_mut(&mut part.protocol).properties =
        kept.iter().map(|&property| instance.protocol.properties[property].clone()).collect();
    part
}
