//! One question, put to the proof and to a search.

use std::collections::BTreeMap;

use stabcheck_ground::{Form, Ground, Op};
use stabcheck_lang::Instance;
use stabcheck_proof::{Cache, Effort, Prover};
use stabcheck_verdict::{Budget, Checked, Ending, Finding, NoAnswer, ProofLimit, ResourceLimit, Task};

/// Enough for the short runs of a small instance.
const EFFORT: Effort = Effort { proving: u64::MAX, hunting: 20_000_000 };

/// What the search said of a property, and whether the proof said so too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Result {
    SafetyHolds,
    LivenessHolds,
    SafetyViolated,
    Deadlock,
    Livelock,
    ModelFails,
}

#[derive(Debug, Default)]
pub struct Tally(BTreeMap<Result, (usize, usize)>);

impl Tally {
    fn add(&mut self, result: Result, is_decided: bool) {
        let (decided, all) = self.0.entry(result).or_default();
        *decided += usize::from(is_decided);
        *all += 1;
    }

    pub fn join(mut self, other: Self) -> Self {
        for (result, (decided, all)) in other.0 {
            let sum = self.0.entry(result).or_default();
            *sum = (sum.0 + decided, sum.1 + all);
        }
        self
    }

    /// That there were some of this kind, and that the proof decided this share of them.
    pub fn assert_share(&self, result: Result, percent: usize) {
        let (decided, all) = self.0.get(&result).copied().unwrap_or_default();
        assert!(all > 0 && 100 * decided >= percent * all, "{result:?}: only {decided} of {all} in {self:?}");
    }
}

/// The proof's answer, with each counterexample replayed and each failure found again by the interpreter.
pub fn prove(
    instance: &Instance,
    task: &Task,
    effort: Effort,
    cache: &Cache,
) -> std::result::Result<Checked, NoAnswer> {
    let budget = Budget::with_memory(1 << 31);
    let ground = stabcheck_ground::unroll(instance).unwrap();
    let all = Vec::from_iter(0..ground.properties.len());
    let answer = Prover { instance, ground: &ground, task: *task, effort, cache, budget: &budget }.prove(&all, &[]);
    match &answer {
        Err(NoAnswer::ModelError(configuration)) => {
            assert!(stabcheck_reference::diagnose(instance, task, configuration).is_some(), "nothing fails there");
        }
        Err(NoAnswer::NoStart | NoAnswer::ResourceLimit(_)) => {}
        Ok(checked) => {
            for (property, finding) in checked.findings.iter().enumerate() {
                let Finding::Violated { counterexample, .. } = finding else { continue };
                stabcheck_reference::replay(instance, task, property, counterexample.as_ref().unwrap(), &budget)
                    .unwrap();
            }
        }
    }
    answer
}

/// Panics if the proof contradicts the expected answer.
pub fn compare(
    instance: &Instance,
    task: &Task,
    expected: &std::result::Result<Checked, NoAnswer>,
    cache: &Cache,
) -> Tally {
    let mut tally = Tally::default();
    let ground = stabcheck_ground::unroll(instance).unwrap();
    let needs_search = ResourceLimit::from(ProofLimit::NeedsSearch);
    compare_failures(instance, &ground, task, expected, cache);
    compare_refutation(instance, &ground, task, expected);
    match (prove(instance, task, EFFORT, cache), expected) {
        (_, Err(NoAnswer::ResourceLimit(_))) | (Err(NoAnswer::NoStart), Err(NoAnswer::NoStart)) => {}
        (Err(NoAnswer::ResourceLimit(limit)), _) if limit == needs_search => {}
        (Err(NoAnswer::ModelError(_)), Err(NoAnswer::ModelError(_))) => tally.add(Result::ModelFails, true),
        (Err(NoAnswer::ResourceLimit(_)), Err(NoAnswer::ModelError(_))) => tally.add(Result::ModelFails, false),
        (Ok(found), Err(NoAnswer::ModelError(_))) => {
            let is_open = |finding: &Finding| matches!(finding, Finding::Undecided(_));
            assert!(found.findings.iter().any(is_open), "the proof missed a failure of the model");
        }
        (found @ (Ok(_) | Err(NoAnswer::ResourceLimit(_))), Ok(expected)) => {
            for (index, expected) in expected.findings.iter().enumerate() {
                let found = found.as_ref().ok().map(|found| &found.findings[index]);
                let is_decided = matches!(found, Some(Finding::Holds | Finding::Violated { .. }));
                let is_safety = |case: &stabcheck_ground::Case| matches!(case.form, Form::Always(_) | Form::Step(_));
                let result = match expected {
                    Finding::Undecided(_) => continue,
                    Finding::Holds if ground.properties[index].cases.iter().all(is_safety) => Result::SafetyHolds,
                    Finding::Holds => Result::LivenessHolds,
                    Finding::Violated { counterexample, .. } => match counterexample.as_ref().map(|it| &it.ending) {
                        Some(Ending::Configuration | Ending::Overrun | Ending::Step) => Result::SafetyViolated,
                        Some(Ending::Deadlock) => Result::Deadlock,
                        Some(Ending::Livelock(_)) | None => Result::Livelock,
                    },
                };
                let agrees = (found == Some(&Finding::Holds)) == (*expected == Finding::Holds);
                assert!(!is_decided || agrees, "property {index} is {found:?}, and should be {result:?}");
                if stabcheck_proof::supports(instance, &ground, index) {
                    tally.add(result, is_decided);
                }
            }
            if let (Some(legitimate), None, Some(count)) = (ground.legitimate, ground.starts, &expected.legitimate) {
                let counted =
                    stabcheck_proof::count(&ground, legitimate.holds, u64::MAX, &Budget::with_memory(1 << 31));
                let parts = ground.terms.below(&[legitimate.holds], |_| true);
                let needs_search = parts.into_iter().any(|part| matches!(ground.terms.op(part), Op::Stable(_)));
                assert_eq!(counted.as_ref(), (!needs_search).then_some(count), "the legitimate configurations");
            }
        }
        (found, expected) => {
            panic!("the proof halts with {:?}, and the search with {:?}", found.err(), expected.as_ref().err())
        }
    }
    tally
}

/// Panics unless the model fails for both or for neither.
fn compare_failures(
    instance: &Instance,
    ground: &Ground,
    task: &Task,
    expected: &std::result::Result<Checked, NoAnswer>,
    cache: &Cache,
) {
    let budget = &Budget::with_memory(1 << 31);
    let all = Vec::from_iter(0..ground.properties.len());
    let found = Prover { instance, ground, task: *task, effort: EFFORT, cache, budget }.rule_out_failures(&all, &[]);
    match (found, expected) {
        (Err(NoAnswer::ResourceLimit(_)), _) | (_, Err(NoAnswer::ResourceLimit(_))) => {}
        (Ok(()), Ok(_)) | (Err(NoAnswer::NoStart), Err(NoAnswer::NoStart)) => {}
        (Err(NoAnswer::ModelError(_)), Err(NoAnswer::ModelError(_))) => {}
        (found, expected) => panic!("the failures are {found:?}, and should be {:?}", expected.as_ref().err()),
    }
}

/// Panics if a look for short counterexamples finds one that is none.
fn compare_refutation(
    instance: &Instance,
    ground: &Ground,
    task: &Task,
    expected: &std::result::Result<Checked, NoAnswer>,
) {
    const A_GLANCE: u64 = 1_000_000;
    let budget = Budget::with_memory(1 << 31);
    if expected.is_ok()
        && let Some((property, found)) = stabcheck_proof::refute(instance, ground, task, A_GLANCE, &budget).unwrap()
    {
        stabcheck_reference::replay(instance, task, property, &found, &budget).unwrap();
    }
}

/// Adds the context to the message of any panic.
pub fn within<T>(context: impl FnOnce() -> String, f: impl FnOnce() -> T) -> T {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(f)).unwrap_or_else(|_| panic!("that was in {}", context()))
}
