//! A long run is never longer than the worst case, and on a small instance it is the worst case.

use stabcheck_hunt::{LongRun, long_run};
use stabcheck_lang::Instance;
use stabcheck_reference::measure;
use stabcheck_verdict::{Measurement, NoAnswer, Reason, ReferenceLimit, ResourceLimit, Task, Unit, Value};

use crate::{Trial, budget, instance, task, trials};

fn until_legitimate(instance: &Instance, task: &Task, unit: Unit, effort: u64) -> Result<LongRun, NoAnswer> {
    long_run(instance, task, unit, instance.protocol.legitimate.as_ref().unwrap(), effort, &budget())
}

#[test]
fn most_long_runs_are_the_longest() {
    let mut finite = 0;
    let mut exact = 0;
    let mut endless = 0;
    for (number, Trial { case, instance, task }) in trials(600, 100).enumerate() {
        if instance.protocol.legitimate.is_none() {
            continue;
        }
        let unit = [Unit::Steps, Unit::Moves, Unit::Rounds][number % 3];
        let Ok(found) = until_legitimate(&instance, &task, unit, 2_000_000) else { continue };
        let Ok(measured) = measure(&instance, &task, &Measurement { unit, precision: 1e-6, exact: true }, &budget())
        else {
            continue;
        };
        let Value::Exact(worst) = measured.worst else {
            endless += usize::from(found.is_endless);
            continue;
        };
        assert!(
            !found.is_endless && worst >= found.cost.into(),
            "{unit:?}, {task:?}: {found:?} against {worst}\n{case}"
        );
        finite += 1;
        exact += usize::from(worst == found.cost.into());
    }
    assert!(finite > 20 && endless > 20 && 20 * exact >= 19 * finite, "{exact} of {finite}, and {endless} endless");
}

#[test]
fn a_quadratic_run_is_found() {
    let path = instance(include_str!("../../../../models/maximal-independent-set.stab"), "path:10");
    assert_eq!(until_legitimate(&path, &task("central", "unfair"), Unit::Moves, 100_000_000).unwrap().cost, 55);
}

#[test]
fn a_number_without_a_bound_is_followed_past_its_starts() {
    let text = "protocol t on rings\nvar x: 0.. from 0..2\nrule up when x < 9 { x := x + 1 }\nlegitimate when terminal";
    let found =
        until_legitimate(&instance(text, "ring:3"), &task("central", "unfair"), Unit::Moves, 5_000_000).unwrap();
    assert_eq!((found.cost, found.is_endless), (27, false));
}

#[test]
fn a_mean_has_no_run() {
    let ring = instance(include_str!("../../../../models/herman.stab"), "ring:3");
    let refusal = ResourceLimit::GaveUp(Reason::Reference(ReferenceLimit::TimeIsAMean));
    assert_eq!(until_legitimate(&ring, &task("synchronous", "unfair"), Unit::Steps, 1), Err(refusal.into()));
}
