//! The costliest run of each size, over networks, starts and schedules.
//!
//! Each size keeps a record for each objective. A round draws new networks, tries some near each record's network,
//! and searches that one further. All begin with the record's plan.

use dashu_ratio::RBig;
use rayon::prelude::*;
use stabcheck_lang::Instance;
use stabcheck_lang::model::{Expr, Form};
use stabcheck_network::Network;
use stabcheck_semantics::Interpreter;
use stabcheck_verdict::{Budget, Unit};

use super::{Hunted, Hunter, ModelFails, violations};
use crate::dice::Dice;
use crate::guided::Plan;
use crate::long_run::{Lengthening, LongRun};
use crate::networks::NetworkSampler;
use crate::walker::Answer;
use crate::witness::{self, Violation};

/// About the nanoseconds for each node of a new network, in the first round. It grows by as much in each.
const FIRST_EFFORT: u64 = 100_000;
/// In each round, for each size and objective.
const DRAWN: usize = 3;
const NEAR: usize = 4;
/// A record's own network is searched twice in a round. That effort grows by a quarter in each, up to a few seconds.
const FURTHER: usize = 2;
const MOST_EFFORT: u64 = 400_000_000;
/// Where the networks vary, it is at most this many times the effort for a new one.
const MOST_TIMES_FURTHER: u64 = 8;

/// What a run should have much of.
#[derive(Clone, Copy)]
pub struct Objective<'a> {
    pub unit: Unit,
    /// A bound's value, which depends on the network. The cost then counts by how near it comes.
    pub limit: Option<&'a Expr>,
    /// Whether a cost that equals the limit breaks the bound.
    pub is_strict: bool,
}

#[derive(Clone)]
pub struct Record {
    pub instance: Instance,
    /// It was replayed.
    pub found: LongRun,
    /// The objective's limit on this instance, or 0.
    pub limit: RBig,
    plan: Plan,
}

pub struct Longest {
    pub hunted: Hunted,
    /// Those on which an attempt was made, ascending.
    pub sizes: Vec<usize>,
    /// For each objective and each size.
    pub records: Vec<Vec<Option<Record>>>,
}

#[derive(Clone, Copy)]
enum Origin {
    Drawn { turn: usize },
    Near,
    Further,
}

struct Job {
    objective: usize,
    size: usize,
    origin: Origin,
}

/// A run that is as good as a record, or better.
struct Contender {
    found: LongRun,
    plan: Plan,
    /// One for each objective.
    limits: Vec<RBig>,
    violation: Option<Violation>,
}

impl Record {
    /// A run that ties takes the record, so that the networks drift along a plateau.
    fn yields_to(record: &Option<Self>, cost: u64, is_endless: bool, limit: &RBig) -> bool {
        let Some(Self { found, limit: own_limit, .. }) = record else { return true };
        !found.is_endless && (is_endless || RBig::from(cost) - limit >= RBig::from(found.cost) - own_limit)
    }

    fn breaks(&self, objective: &Objective) -> bool {
        let cost = RBig::from(self.found.cost);
        objective.limit.is_some()
            && (self.found.is_endless || cost > self.limit || (objective.is_strict && cost == self.limit))
    }
}

impl Hunter<'_> {
    /// Looks for costly runs until the target of the `converges to` at this position, which
    /// [`admit_long_runs`](crate::admit_long_runs) must accept. It ends early if a run violates that, or breaks a bound.
    pub fn longest(&self, property: usize, objectives: &[Objective]) -> Result<Longest, ModelFails> {
        let networks = NetworkSampler::new(&self.territory, self.protocol);
        let sizes = networks.sizes();
        let records = vec![vec![None; sizes.len()]; objectives.len()];
        let mut longest = Longest { hunted: Hunted::default(), sizes, records };
        let mut further_effort = FIRST_EFFORT;
        let mut first_number = 0;
        for round in 0..self.rounds {
            if self.is_stopped() || longest.hunted.is_barren_after(round) || longest.breaks_a_bound(objectives) {
                break;
            }
            let usual_effort = FIRST_EFFORT * (round + 1);
            let most_effort = if networks.vary() { MOST_TIMES_FURTHER * usual_effort } else { MOST_EFFORT };
            further_effort = (further_effort + further_effort / 4 + FIRST_EFFORT).min(most_effort);
            let jobs = longest.jobs(round as usize, networks.vary());
            let work = |(position, job): (usize, &Job)| {
                let mut dice = Dice::new(self.seed, (first_number + position) as u64);
                let network = self.network_for(job, &longest, &networks, &mut dice);
                let effort = if let Origin::Further = job.origin { further_effort } else { usual_effort };
                self.attempt(network, |instance, budget| {
                    let search = JobSearch { hunter: self, instance, property, objectives, longest: &longest, budget };
                    search.contender(job, dice, effort * instance.network.nodes() as u64)
                })
            };
            let attempts: Vec<_> = jobs.par_iter().with_max_len(1).enumerate().map(work).collect();
            first_number += jobs.len();
            let mut smallest = None;
            for (job, attempt) in jobs.iter().zip(attempts) {
                let Some((instance, Some(contender))) = longest.hunted.count(attempt?) else { continue };
                longest.offer(job, &instance, &contender, objectives);
                if let Some(violation) = contender.violation {
                    smallest = Some((instance, violation));
                }
            }
            if let Some((instance, violation)) = smallest {
                longest.hunted.catch = Some(self.shrink(&networks, instance, violation, violations::FIRST_EFFORT));
                break;
            }
        }
        longest.drop_untried_sizes();
        Ok(longest)
    }

    fn network_for(&self, job: &Job, longest: &Longest, networks: &NetworkSampler, dice: &mut Dice) -> Option<Network> {
        let nodes = longest.sizes[job.size];
        match (job.origin, &longest.records[job.objective][job.size]) {
            (Origin::Drawn { turn }, _) => self.draw(networks, nodes, turn, dice),
            (Origin::Near, Some(record)) => Some(networks.near(&record.instance.network, dice)),
            (Origin::Further, Some(record)) => Some(record.instance.network.clone()),
            (Origin::Near | Origin::Further, None) => None,
        }
    }
}

impl Longest {
    fn jobs(&self, round: usize, networks_vary: bool) -> Vec<Job> {
        let mut jobs = Vec::new();
        for (objective, records) in self.records.iter().enumerate() {
            // The largest come first, so that the threads finish together.
            for (size, record) in records.iter().enumerate().rev() {
                let mut origins = Vec::new();
                match record {
                    Some(record) if record.found.is_endless => continue,
                    Some(_) => origins.extend([Origin::Further; FURTHER]),
                    None => {}
                }
                if networks_vary {
                    origins.extend((0..DRAWN).map(|turn| Origin::Drawn { turn: round * DRAWN + turn }));
                    origins.extend([Origin::Near; NEAR]);
                } else if record.is_none() {
                    origins.push(Origin::Drawn { turn: 0 });
                }
                jobs.extend(origins.into_iter().map(|origin| Job { objective, size, origin }));
            }
        }
        jobs
    }

    /// Gives a run to each record of its size and unit that yields to it.
    fn offer(&mut self, job: &Job, instance: &Instance, contender: &Contender, objectives: &[Objective]) {
        let Contender { found, plan, limits, .. } = contender;
        for ((objective, records), limit) in objectives.iter().zip(&mut self.records).zip(limits) {
            let record = &mut records[job.size];
            if objective.unit == objectives[job.objective].unit
                && Record::yields_to(record, found.cost, found.is_endless, limit)
            {
                *record = Some(Record {
                    instance: instance.clone(),
                    found: found.clone(),
                    limit: limit.clone(),
                    plan: plan.clone(),
                });
            }
        }
    }

    fn drop_untried_sizes(&mut self) {
        for position in (0..self.sizes.len()).rev() {
            if !self.hunted.attempts.contains_key(&self.sizes[position]) {
                self.sizes.remove(position);
                for records in &mut self.records {
                    records.remove(position);
                }
            }
        }
    }

    fn breaks_a_bound(&self, objectives: &[Objective]) -> bool {
        let mut rows = objectives.iter().zip(&self.records);
        rows.any(|(objective, records)| records.iter().flatten().any(|record| record.breaks(objective)))
    }
}

/// One job's search, on its instance.
struct JobSearch<'a> {
    hunter: &'a Hunter<'a>,
    instance: &'a Instance,
    property: usize,
    objectives: &'a [Objective<'a>],
    longest: &'a Longest,
    budget: &'a Budget,
}

impl JobSearch<'_> {
    /// Only a run that would take a record is worth replaying.
    fn contender(&self, job: &Job, dice: Dice, effort: u64) -> Answer<Option<Contender>> {
        let Self { hunter, instance, property, objectives, longest, budget } = *self;
        let Form::Converges(goal) = &instance.protocol.properties[property].form else {
            unreachable!("a time is measured until a target")
        };
        let interpreter = Interpreter::within(instance, budget).under(hunter.task.scheduler);
        let mut limits = Vec::new();
        for objective in objectives {
            let limit = objective.limit.map(|limit| interpreter.context().at(&[]).fraction(limit));
            limits.push(limit.transpose()?.unwrap_or_default());
        }
        let unit = objectives[job.objective].unit;
        let lengthening = Lengthening { instance, task: &hunter.task, unit, goal, budget };
        let earlier = longest.records[job.objective][job.size].as_ref().map(|record| &record.plan);
        let found = lengthening.find(earlier, dice, effort)?;
        let takes_a_record = (0..objectives.len()).any(|position| {
            let record = &longest.records[position][job.size];
            objectives[position].unit == unit
                && Record::yields_to(record, found.cost, found.symptom.is_some(), &limits[position])
        });
        if !takes_a_record {
            return Ok(None);
        }
        let mut violation = None;
        if let Some(symptom) = found.symptom
            && let Some(suspected) = witness::find(interpreter.context(), &[property], &found.run, symptom)?
            && suspected.replays(instance, &hunter.task, budget)?
        {
            violation = Some(suspected);
        }
        let plan = found.plan.clone();
        Ok(Some(Contender { found: lengthening.confirm(found)?, plan, limits, violation }))
    }
}
