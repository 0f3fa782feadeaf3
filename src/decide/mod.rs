//! Chooses between the two ways to decide an instance, the search and the proof, and falls back
//! from either to the other.

mod cost;

use std::sync::Arc;
use std::sync::atomic::Ordering;

use stabcheck_engine::Plan;
use stabcheck_ground::{Ground, unroll_within};
use stabcheck_lang::Instance;
use stabcheck_proof::{Cache, Effort, MAX_NODES};
use stabcheck_verdict::{Budget, Checked, Finding, Method, NoAnswer, ResourceLimit, Statistics, Task};

pub use self::cost::Experience;
use self::cost::{LONG_SEARCH, effort_alone, search_cost, unreduced_cost};
use crate::resources::{Engine, Wanted};

/// The work allowed for counting the configurations of a predicate from its decision diagram.
const COUNTING: u64 = 100_000_000;

pub struct Decider<'a> {
    pub task: Task,
    pub wanted: Wanted,
    pub cache: &'a Cache,
    /// Within a sweep.
    pub experience: Option<&'a Experience>,
    pub budget: &'a Budget,
}

pub struct Decided {
    pub checked: Checked,
    /// For each property that neither way could decide, why the proof could not. Its finding has the search's reason.
    pub stuck: Vec<(usize, ResourceLimit)>,
}

impl Decider<'_> {
    pub fn decide(&self, engine: Engine, instance: &Instance) -> Result<Decided, NoAnswer> {
        let checked = match engine {
            Engine::Auto if instance.network.nodes() <= MAX_NODES => return self.by_cheaper_way(instance),
            Engine::Auto | Engine::Search => stabcheck_engine::check(instance, &self.task, self.budget),
            Engine::Proof => self.prove_in_full(instance),
            Engine::Reference => stabcheck_reference::check(instance, &self.task, self.budget),
        };
        Ok(Decided { checked: checked?, stuck: Vec::new() })
    }

    fn by_cheaper_way(&self, instance: &Instance) -> Result<Decided, NoAnswer> {
        let scheduler = self.task.scheduler;
        let mut tried = None;
        let skips_plan = self.experience.is_some_and(Experience::can_skip_plan);
        if skips_plan {
            let ground = unroll_within(instance, self.budget)?;
            tried = self.try_proof(instance, &ground, unreduced_cost(&ground, scheduler))?;
            if let Some((_, checked)) = tried.take_if(|(_, checked)| undecided(checked).is_empty()) {
                return Ok(Decided { checked, stuck: Vec::new() });
            }
        }
        let plan = Plan::new(instance, &self.task, self.budget)?;
        self.experience.inspect(|experience| experience.note_plan(&plan));
        if !skips_plan {
            tried = match search_cost(&plan, scheduler, self.budget) {
                Some(cost) => self.try_proof(instance, plan.ground(), cost)?,
                None => {
                    let checked = self.prove(instance, plan.ground(), Effort::FULL)?;
                    self.record(&checked, Effort::FULL, LONG_SEARCH);
                    Some((Effort::FULL, checked))
                }
            };
        }
        let is_tried_in_full = tried.as_ref().is_some_and(|(effort, _)| *effort == Effort::FULL);
        let mut checked =
            tried.map_or_else(|| all_undecided(instance, ResourceLimit::Cancelled), |(_, checked)| checked);
        let mut stuck = undecided(&checked);

        let searched = self.left_to_search(instance, &checked);
        if searched.len() == checked.findings.len() {
            merge(&mut checked, &searched, or_undecided(plan.run(), instance)?);
        } else if !searched.is_empty() {
            drop(plan);
            let part = with_properties(instance, &searched);
            merge(
                &mut checked,
                &searched,
                or_undecided(stabcheck_engine::check(&part, &self.task, self.budget), &part)?,
            );
        }

        let open: Vec<_> = undecided(&checked).into_iter().map(|(property, _)| property).collect();
        if !open.is_empty() && !is_tried_in_full && self.budget.check_cancelled().is_ok() {
            let part = with_properties(instance, &open);
            let mut proved = or_undecided(self.prove_in_full(&part), &part)?;
            stuck = undecided(&proved).into_iter().map(|(position, why)| (open[position], why)).collect();
            for (position, _) in undecided(&proved) {
                proved.findings[position] = checked.findings[open[position]].clone();
            }
            merge(&mut checked, &open, proved);
        }
        stuck.retain(|(property, why)| {
            matches!((&checked.findings[*property], why), (Finding::Undecided(other), ResourceLimit::Other(_)) if other != why)
        });
        Ok(Decided { checked, stuck })
    }

    /// A proof with as much effort as a search of this cost justifies, if any.
    fn try_proof(
        &self,
        instance: &Instance,
        ground: &Ground,
        cost: u64,
    ) -> Result<Option<(Effort, Checked)>, NoAnswer> {
        let effort = self.experience.map_or_else(|| effort_alone(cost), |experience| experience.effort(cost));
        let Some(effort) = effort else { return Ok(None) };
        let checked = self.prove(instance, ground, effort)?;
        self.record(&checked, effort, cost);
        Ok(Some((effort, checked)))
    }

    fn record(&self, proved: &Checked, effort: Effort, cost: u64) {
        match self.experience {
            Some(experience) if undecided(proved).is_empty() => experience.record_success(cost),
            Some(experience) => experience.record_failure(effort),
            None => {}
        }
    }

    fn prove_in_full(&self, instance: &Instance) -> Result<Checked, NoAnswer> {
        stabcheck_proof::admit(instance)?;
        self.prove(instance, &unroll_within(instance, self.budget)?, Effort::FULL)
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

    /// The properties that are undecided, and those with a count that is wanted and that a search can give.
    fn left_to_search(&self, instance: &Instance, checked: &Checked) -> Vec<usize> {
        let properties = &instance.protocol.properties;
        let is_open = |property: usize| matches!(checked.findings[property], Finding::Undecided(_));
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
        let is_violated = |property: usize| matches!(checked.findings[property], Finding::Violated { .. });
        let mut left: Vec<_> = (0..properties.len())
            .filter(|&property| is_open(property) || is_violated(property) && is_worth_counting(property))
            .collect();
        // A search of `closure` or `convergence` counts the legitimate configurations on its way.
        let of_legitimacy = |property: &usize| properties[*property].of_legitimacy;
        if checked.legitimate.is_none() && !left.iter().any(of_legitimacy) {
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

fn undecided(checked: &Checked) -> Vec<(usize, ResourceLimit)> {
    let limit = |(property, finding): (usize, &Finding)| match finding {
        Finding::Undecided(limit) => Some((property, limit.clone())),
        Finding::Holds | Finding::Violated { .. } => None,
    };
    checked.findings.iter().enumerate().filter_map(limit).collect()
}

fn with_properties(instance: &Instance, kept: &[usize]) -> Instance {
    let mut part = instance.clone();
    Arc::make_mut(&mut part.protocol).properties =
        kept.iter().map(|&property| instance.protocol.properties[property].clone()).collect();
    part
}

/// Takes in what a second way found of some properties. Where it ran out, what was known stays.
fn merge(checked: &mut Checked, properties: &[usize], later: Checked) {
    let Checked { legitimate, findings, statistics: Statistics { explored, reductions, methods } } = later;
    checked.legitimate = checked.legitimate.take().or(legitimate);
    if methods.is_empty() {
        checked.statistics.explored = explored;
        checked.statistics.reductions = reductions;
    }
    checked.statistics.methods.resize(checked.findings.len(), Method::Search);
    for (position, (&property, found)) in properties.iter().zip(findings).enumerate() {
        let known = &mut checked.findings[property];
        match (&mut *known, found) {
            (Finding::Undecided(_), found) => {
                *known = found;
                checked.statistics.methods[property] = methods.get(position).copied().unwrap_or(Method::Search);
            }
            (_, Finding::Undecided(_)) | (Finding::Holds, Finding::Holds) => {}
            (
                Finding::Violated { violations, counterexample },
                Finding::Violated { violations: count, counterexample: found },
            ) => {
                *violations = count;
                *counterexample = found.or(counterexample.take());
            }
            (Finding::Holds, Finding::Violated { .. }) | (Finding::Violated { .. }, Finding::Holds) => {
                panic!("the search and the proof disagree on property {property}")
            }
        }
    }
}
