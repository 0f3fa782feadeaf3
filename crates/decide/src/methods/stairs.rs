//! Convergence one stair at a time, each on a slice of the variables.

use stabcheck_stairs::Standing;
use stabcheck_verdict::{DecidingLimit, NoAnswer, ResourceLimit};

use super::proof::prover;
use super::{Engine, Method, Problem, Prospect};
use crate::findings::{Findings, Known};

pub struct Stairs<'a>(pub &'a Problem<'a>);

impl Method for Stairs<'_> {
    fn engine(&self) -> Engine {
        Engine::Proof
    }

    /// A slice is a reduction.
    fn supports(&self, _property: usize) -> Result<(), ResourceLimit> {
        stabcheck_proof::admit(self.0.instance)?;
        if self.0.task.reduce { Ok(()) } else { Err(DecidingLimit::NoMethod.into()) }
    }

    /// Stairs lead from any configuration, and pruning does better on what falls silent.
    fn prospect(&self, _properties: &[usize]) -> Prospect {
        let suits = self.0.instance.protocol.starts.is_none() && !self.0.falls_silent();
        if suits { Prospect::Good } else { Prospect::LongShot }
    }

    fn run(&mut self, properties: &[usize], known: &Findings, effort: u64) -> Result<Findings, NoAnswer> {
        let Problem { instance, task, caches, budget, .. } = self.0;
        let ground = self.0.ground()?;
        let mut found = Findings::open(properties.len());
        let wanted: Vec<_> = properties.iter().copied().filter(|&it| stabcheck_stairs::supports(ground, it)).collect();
        if wanted.is_empty() {
            return Ok(found);
        }
        let lemmas = known.holding();
        prover(self.0, effort)?.rule_out_failures(&wanted, &lemmas)?;

        let mut statuses = vec![Standing::Ignored; ground.properties.len()];
        lemmas.iter().for_each(|&lemma| statuses[lemma] = Standing::Holds);
        wanted.iter().for_each(|&property| statuses[property] = Standing::Wanted);
        let mut conclusions =
            stabcheck_stairs::prove(instance, ground, task, &statuses, effort, &caches.stairs, budget)?;
        for (known, &property) in found.properties.iter_mut().zip(properties) {
            if let Some(conclusion) = conclusions[property].take() {
                *known = Known {
                    outline: conclusion.outline,
                    ..Known::by(stabcheck_verdict::Method::Stairs, conclusion.finding)
                };
            }
        }
        Ok(found)
    }
}
