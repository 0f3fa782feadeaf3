//! What every method is given.

use std::cell::OnceCell;
use std::sync::{Arc, OnceLock};

use stabcheck_ground::{Ground, unroll_within};
use stabcheck_hunt::{RunEnd, Sampling};
use stabcheck_lang::Instance;
use stabcheck_verdict::{Budget, Phase, ResourceLimit, Task};

use crate::experience::Experience;
use crate::policy::STEPS_TO_FALL_SILENT;

/// The caches may take one part in so many of the memory.
const CACHE_SHARE: u64 = 16;

/// How much is to be found out about each property. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    /// For the instances of a sweep, and for probes.
    Verdicts,
    /// With the counts that come cheaply.
    Counterexamples,
    /// With every count that a search can compute, however long that takes.
    Counts,
}

/// What the methods keep from one instance of a command to the next.
pub struct Caches {
    pub(crate) pruning: stabcheck_proof::Cache,
    pub(crate) stairs: stabcheck_stairs::Cache,
}

impl Caches {
    pub fn within(memory: u64) -> Self {
        Self { pruning: stabcheck_proof::Cache::new(memory / CACHE_SHARE), stairs: stabcheck_stairs::Cache::default() }
    }
}

/// A finite instance, with what is asked about it.
pub struct Problem<'a> {
    pub instance: &'a Instance,
    pub task: Task,
    pub wanted: Wanted,
    pub caches: &'a Caches,
    /// Within a sweep.
    pub experience: Option<&'a Experience>,
    pub budget: &'a Budget,
    pub derived: Derived,
}

/// What is worked out only once a method asks for it.
#[derive(Default)]
pub struct Derived {
    ground: OnceCell<Result<Ground, ResourceLimit>>,
    falls_silent: OnceLock<bool>,
}

impl Problem<'_> {
    /// Whether a random run comes to an end. That is only a hint, so a sweep asks it of just one instance.
    pub fn falls_silent(&self) -> bool {
        let answer = self.experience.map_or(&self.derived.falls_silent, |experience| &experience.falls_silent);
        *answer.get_or_init(|| {
            let mut aimless = with_properties(self.instance, &[]);
            Arc::make_mut(&mut aimless.protocol).legitimate = None;
            let max_steps = STEPS_TO_FALL_SILENT * aimless.network.nodes() as u64;
            let sampling = Sampling { seed: 0, runs: 1, max_steps, record: false, compile: true };
            let simulated = stabcheck_hunt::simulate(&aimless, &self.task, &sampling, self.budget);
            !simulated.is_ok_and(|simulated| simulated.samples.iter().all(|sample| sample.end == RunEnd::StepLimit))
        })
    }

    /// The instance, unrolled once for all the methods.
    pub fn ground(&self) -> Result<&Ground, ResourceLimit> {
        let unroll = || {
            self.budget.enter(Phase::Unrolling);
            unroll_within(self.instance, self.budget)
        };
        self.derived.ground.get_or_init(unroll).as_ref().map_err(Clone::clone)
    }

    /// The instance and its unrolling, with only these properties.
    pub fn narrowed(&self, properties: &[usize]) -> Result<(Instance, Ground), ResourceLimit> {
        let mut ground = self.ground()?.clone();
        ground.properties = properties.iter().map(|&property| ground.properties[property].clone()).collect();
        Ok((with_properties(self.instance, properties), ground))
    }

    pub fn is_everything(&self, properties: &[usize]) -> bool {
        properties.len() == self.instance.protocol.properties.len()
    }
}

pub fn with_properties(instance: &Instance, kept: &[usize]) -> Instance {
    let mut part = instance.clone();
    let all = &instance.protocol.properties;
    if !kept.iter().copied().eq(0..all.len()) {
        Arc::make_mut(&mut part.protocol).properties = kept.iter().map(|&property| all[property].clone()).collect();
    }
    part
}
