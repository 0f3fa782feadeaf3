//! Rules out the failures of the model, since its terms mean nothing where it fails.

use stabcheck_ground::Term;
use stabcheck_sat::ic3::{self, Answer, Invariant};
use stabcheck_sat::meter::{Limited, Meter};
use stabcheck_sat::walk::Walk;
use stabcheck_sat::{Bad, Path, Reachability};
use stabcheck_verdict::{NoAnswer, PruningLimit, Reason, ResourceLimit};

use crate::wait::Wait;

/// The digits of a configuration in which a predicate holds.
pub fn example(path: &mut Path<'_>, predicate: Term) -> Limited<Option<Vec<u64>>> {
    let holds = path.encoder.holds(0, predicate)?;
    Ok(path.circuit().solve(&[holds])?.then(|| path.digits(0)))
}

/// Gives some start, once it is known that nothing fails in a reachable configuration.
pub fn rule_out(wait: &Wait<'_>, meter: &Meter<'_>) -> Result<Vec<u64>, NoAnswer> {
    let system = &wait.system;
    let mut path = Path::new(system, meter)?;
    if let Some(starts) = system.ground.starts
        && let Some(digits) = example(&mut path, starts.fails)?
    {
        return Err(NoAnswer::ModelError(system.configuration(&digits)));
    }
    let start = example(&mut path, wait.starts())?.ok_or(NoAnswer::NoStart)?;
    let Some(failing) = example(&mut path, wait.fails)? else { return Ok(start) };
    let Some(starts) = system.ground.starts else { return Err(NoAnswer::ModelError(system.configuration(&failing))) };

    let question = Reachability { from: &[starts.holds], during: &[], bad: Bad::Configuration(wait.fails) };
    match ic3::reach(system, question, &Invariant::default(), meter.work_left(), meter)? {
        Answer::Never(_) => Ok(start),
        Answer::By { trace, .. } => {
            // Bounded fairness may forbid this run, and yet allow another.
            let mut walk = Walk::new(system, trace.start);
            walk.take_all(&trace.steps).ok_or(ResourceLimit::from(PruningLimit::MayFail))?;
            Err(NoAnswer::ModelError(walk.run.end().clone()))
        }
        Answer::Open(_) => Err(ResourceLimit::from(Reason::OutOfEffort).into()),
    }
}
