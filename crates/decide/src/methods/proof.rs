//! The solver's proofs of safety, and pruning by pairs for convergence.

use stabcheck_proof::{Effort, Prover};
use stabcheck_verdict::{Finding, NoAnswer, ResourceLimit};

use super::{Engine, Method, Problem, Wanted};
use crate::findings::Findings;
use crate::policy::{COUNTING, FIRST_TRY, HUNTING_SHARE};

pub struct Proof<'a>(pub &'a Problem<'a>);

impl Method for Proof<'_> {
    fn engine(&self) -> Engine {
        Engine::Proof
    }

    fn supports(&self, _property: usize) -> Result<(), ResourceLimit> {
        stabcheck_proof::admit(self.0.instance)
    }

    fn run(&mut self, properties: &[usize], known: &Findings, effort: u64) -> Result<Findings, NoAnswer> {
        let Problem { instance, wanted, budget, .. } = self.0;
        let ground = self.0.ground()?;
        let mut proved = prover(self.0, effort)?.prove(properties, &known.holding())?;

        // Once `closure` or `convergence` is decided, `legitimate` is known not to fail, and can be counted.
        let is_safe_to_count = properties.iter().zip(&proved.findings).any(|(&property, finding)| {
            instance.protocol.properties[property].of_legitimacy && !matches!(finding, Finding::Undecided(_))
        });
        if let (Some(legitimate), None) = (ground.legitimate, ground.starts)
            && is_safe_to_count
            && *wanted != Wanted::Verdicts
        {
            proved.legitimate = stabcheck_proof::count(ground, legitimate.holds, COUNTING.min(effort), budget);
        }
        Ok(proved.into())
    }
}

pub fn prover<'a>(problem: &'a Problem<'a>, effort: u64) -> Result<Prover<'a>, ResourceLimit> {
    let hunting = if effort >= FIRST_TRY { Effort::FULL.hunting } else { effort / HUNTING_SHARE };
    Ok(Prover {
        instance: problem.instance,
        ground: problem.ground()?,
        task: problem.task,
        effort: Effort { proving: effort, hunting },
        cache: &problem.caches.pruning,
        budget: problem.budget,
    })
}
