//! A proved bound on the rounds, which settles a bound on `most` and some claims of convergence.

use stabcheck_lang::model::Expr;
use stabcheck_verdict::{NoAnswer, ResourceLimit};

use super::{Engine, Method, Problem, Prospect};
use crate::findings::{Findings, Known};
use crate::policy::FIRST_TRY;

pub struct Rounds<'a>(pub &'a Problem<'a>);

impl Method for Rounds<'_> {
    fn engine(&self) -> Engine {
        Engine::Proof
    }

    fn supports(&self, _property: usize) -> Result<(), ResourceLimit> {
        stabcheck_proof::admit(self.0.instance)
    }

    /// No other proof takes a bound, and the others do better on convergence.
    fn prospect(&self, properties: &[usize]) -> Prospect {
        let all = &self.0.instance.protocol.properties;
        let mut predicates = properties.iter().flat_map(|&property| all[property].form.predicates());
        if predicates.any(Expr::has_quantity) { Prospect::Fair } else { Prospect::LongShot }
    }

    fn run(&mut self, properties: &[usize], _known: &Findings, effort: u64) -> Result<Findings, NoAnswer> {
        let Problem { instance, task, caches, budget, .. } = self.0;
        let ground = self.0.ground()?;
        let mut found = Findings::open(properties.len());
        // It never gets stuck, but tries ever wider clusters and longer runs, so its first try is its last.
        if effort > FIRST_TRY {
            return Ok(found);
        }
        for (known, &property) in found.properties.iter_mut().zip(properties) {
            if stabcheck_bounds::supports(ground, property) {
                let finding =
                    stabcheck_bounds::decide(instance, ground, task, property, effort, &caches.pruning, budget)?;
                *known = Known::by(stabcheck_verdict::Method::Rounds, finding);
            }
        }
        Ok(found)
    }
}
