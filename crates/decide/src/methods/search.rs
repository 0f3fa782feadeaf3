//! The search, which visits the configurations, and what that costs.

use stabcheck_ground::{Form, Ground};
use stabcheck_lang::Scheduler;
use stabcheck_search::Plan;
use stabcheck_verdict::{Budget, Finding, NoAnswer, Reason, ResourceLimit};

use super::{Cost, Engine, Method, Problem, with_properties};
use crate::findings::Findings;
use crate::policy::{self, COST_OF_A_BYTE, QUICK_SEARCH, STORED_STATE, TINY_SEARCH, UNLIMITED};

const BITS_IN_A_BYTE: f64 = 8.0;
/// A stored state takes at least a word.
const BYTES_OF_A_STORED_STATE: f64 = 8.0;

pub struct Search<'a> {
    problem: &'a Problem<'a>,
    /// For all the properties, if their cost was asked.
    plan: Option<Plan<'a>>,
    /// The last estimate, with the properties that it was for.
    estimate: Option<(Vec<usize>, Cost)>,
    /// It stands in for a plan in the first estimate.
    presumed_reduction: Option<f64>,
}

impl<'a> Search<'a> {
    pub fn new(problem: &'a Problem<'a>) -> Self {
        let presumed_reduction = problem.experience.and_then(|experience| experience.presumed_reduction());
        Self { problem, plan: None, estimate: None, presumed_reduction }
    }

    fn estimate(&mut self, properties: &[usize]) -> Result<Cost, ResourceLimit> {
        let Problem { instance, task, experience, budget, .. } = self.problem;
        let ground = self.problem.ground()?;
        // On a large instance, looking for reductions can cost more than the proof that is likely to work.
        if let Some(reduction) = self.presumed_reduction.take() {
            let states = reduction * configurations(ground);
            return Ok(Cost::exactly((states * cost_of_a_state(ground, task.scheduler)) as u64));
        }
        if let Some((_, cost)) = self.estimate.as_ref().filter(|(known, _)| known == properties) {
            return Ok(*cost);
        }
        let cost = if self.problem.is_everything(properties) {
            let plan = self.plan.insert(Plan::of_ground(instance, ground.clone(), task, budget));
            if let Some(experience) = experience {
                experience
                    .note_reduction(ground.starts.is_none().then(|| plan.states() as f64 / configurations(ground)));
            }
            estimate(plan, task.scheduler, budget)
        } else {
            let (part, ground) = self.problem.narrowed(properties)?;
            estimate(&Plan::of_ground(&part, ground, task, budget), task.scheduler, budget)
        };
        self.estimate = Some((properties.to_vec(), cost));
        Ok(cost)
    }

    fn check(&self, properties: &[usize], budget: &Budget) -> Result<Findings, NoAnswer> {
        let instance = with_properties(self.problem.instance, properties);
        stabcheck_search::check(&instance, &self.problem.task, budget).map(Findings::from)
    }
}

impl Method for Search<'_> {
    fn engine(&self) -> Engine {
        Engine::Search
    }

    fn cost(&mut self, properties: &[usize]) -> Option<Cost> {
        Some(self.estimate(properties).unwrap_or(Cost::exactly(UNLIMITED)))
    }

    fn run(&mut self, properties: &[usize], _known: &Findings, effort: u64) -> Result<Findings, NoAnswer> {
        let budget = self.problem.budget;
        let memory = effort / COST_OF_A_BYTE;
        if memory >= budget.memory {
            return match self.plan.take().filter(|_| self.problem.is_everything(properties)) {
                Some(plan) => plan.run().map(Findings::from),
                None => self.check(properties, budget),
            };
        }
        // Here the memory stands for an effort, so running out of it is nothing for the user to mend.
        let mut found = match self.check(properties, &Budget { memory, ..budget.clone() }) {
            Err(NoAnswer::ResourceLimit(why)) => Findings::undecided(properties.len(), why),
            found => found?,
        };
        for known in &mut found.properties {
            if matches!(known.finding, Finding::Undecided(ResourceLimit::Memory { .. })) {
                known.finding = Finding::Undecided(Reason::OutOfEffort.into());
            }
        }
        Ok(found)
    }
}

fn estimate(plan: &Plan<'_>, scheduler: Scheduler, budget: &Budget) -> Cost {
    let ground = plan.ground();
    let states = plan.states() as f64;
    let cost_of_a_state = cost_of_a_state(ground, scheduler);
    let cost = |states: f64, bytes: f64| {
        if bytes <= budget.memory as f64 { (states * cost_of_a_state) as u64 } else { UNLIMITED }
    };
    let most = cost(states, states / BITS_IN_A_BYTE);
    let Some(starts) = ground.starts else { return Cost::exactly(most) };
    if most < QUICK_SEARCH {
        return Cost::exactly(0);
    }
    // The starts are among the reachable states, and the reductions merge them as they do the others.
    let count = stabcheck_proof::count(ground, starts.holds, TINY_SEARCH, budget);
    let starts = count.map_or(0.0, |count| count.to_f64().value()) * (states / configurations(ground));
    let least = cost(STORED_STATE * starts, BYTES_OF_A_STORED_STATE * starts);
    Cost { least: least.min(most), most }
}

fn cost_of_a_state(ground: &Ground, scheduler: Scheduler) -> f64 {
    let mut cases = ground.properties.iter().flat_map(|property| &property.cases);
    let takes_no_step = ground.starts.is_none() && cases.all(|case| matches!(case.form, Form::Always(_)));
    if takes_no_step {
        return 1.0;
    }
    let nodes = ground.nodes.len();
    let choices: usize = ground.nodes.iter().map(|node| node.choices.len()).sum();
    policy::cost_of_a_state(scheduler, nodes, choices as f64 / nodes as f64)
}

fn configurations(ground: &Ground) -> f64 {
    ground.terms.sizes().iter().map(|&size| size as f64).product()
}
