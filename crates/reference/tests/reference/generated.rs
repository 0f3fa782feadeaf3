//! What must hold of any protocol, tried on random ones.

use std::collections::BTreeMap;
use std::sync::Arc;

use stabcheck_generate::{Case, case, case_within};
use stabcheck_lang::{Embedded, Instance, Scheduler, compile};
use stabcheck_reference::{check, diagnose, instantiate, measure, replay, unmet_requirement};
use stabcheck_verdict::{Budget, Counterexample, Ending, Finding, Measurement, NoAnswer, Task, Unit, Value};

use crate::{budget, task};

pub fn instance_of(case: &Case) -> Instance {
    let compiled = compile(&case.request(), &Embedded(&case.parts)).unwrap_or_else(|why| panic!("{why}\n{case}"));
    let protocol = Arc::new(compiled.protocol);
    assert_eq!(unmet_requirement(&protocol, &case.network), Ok(None), "{case}");
    instantiate(&protocol, &case.network).unwrap_or_else(|why| panic!("{why}\n{case}"))
}

/// The seeds go through every pair of a scheduler and a fairness.
pub fn task_of(seed: u64, instance: &Instance) -> Task {
    let fairness = ["unfair", "weak", "strong", "bounded:1", "bounded:2", "random"][seed as usize / 4 % 6];
    let scheduler = Scheduler::ALL[if instance.protocol.has_shared_variable() { 0 } else { seed as usize % 4 }];
    Task { scheduler, ..task("central", fairness) }
}

#[test]
fn many_protocols_are_large() {
    let sizes: Vec<u64> = (0..500).map(|seed| instance_of(&case(seed)).configurations().try_into().unwrap()).collect();
    let above = |size| sizes.iter().filter(|&&other| other > size).count();
    assert!(above(512) > 200 && above(5000) > 25 && above(40_000) == 0, "{} {}", above(512), above(5000));
}

#[test]
fn counterexamples_replay_and_failures_are_explained() {
    let mut seen = BTreeMap::<&str, usize>::new();
    for seed in 0..600 {
        let case = case_within(seed, 200);
        let instance = instance_of(&case);
        let task = task_of(seed, &instance);
        let mut see = |what| *seen.entry(what).or_default() += 1;
        match check(&instance, &task, &Budget::with_memory(1 << 21)) {
            Ok(checked) => {
                for (property, finding) in checked.findings.iter().enumerate() {
                    let Finding::Violated { counterexample: Some(counterexample), .. } = finding else {
                        see(if *finding == Finding::Holds { "holds" } else { "undecided" });
                        continue;
                    };
                    replay(&instance, &task, property, counterexample, &budget())
                        .unwrap_or_else(|why| panic!("{why:?}\n{case}"));
                    replay_damaged(&instance, &task, property, counterexample);
                    see(match counterexample.ending {
                        Ending::Configuration | Ending::Overrun => "configuration",
                        Ending::Step => "step",
                        Ending::Deadlock => "deadlock",
                        Ending::Livelock(_) => "livelock",
                    });
                }
            }
            Err(NoAnswer::ModelError(configuration)) => {
                assert!(diagnose(&instance, &task, &configuration).is_some(), "{case}");
                see("fails");
            }
            Err(_) => see("halts"),
        }
    }
    println!("{seen:?}");
    let least =
        [("holds", 600), ("configuration", 80), ("step", 200), ("deadlock", 80), ("livelock", 200), ("fails", 8)];
    assert!(least.iter().all(|(what, least)| seen[what] >= *least) && seen["fails"] < 60, "{seen:?}");
}

/// A value or a node that cannot exist is rejected, wherever it stands.
fn replay_damaged(instance: &Instance, task: &Task, property: usize, genuine: &Counterexample) {
    let mut damaged = vec![genuine.clone(); 5];
    damaged[0].run.start[0] = i64::MIN;
    damaged[1].run.steps.iter_mut().for_each(|step| step.configuration.push(0));
    damaged[2].run.steps.iter_mut().for_each(|step| step.moves[0].node = 99);
    if let Ending::Livelock(states) = &mut damaged[3].ending {
        states.last_mut().unwrap().configuration.fill(i64::MAX);
    }
    if let Ending::Livelock(states) = &mut damaged[4].ending {
        states.last_mut().unwrap().counters = Some(vec![Vec::new(); instance.network.nodes()]);
    }
    for counterexample in damaged.iter().filter(|damaged| *damaged != genuine) {
        assert!(replay(instance, task, property, counterexample, &budget()).is_err());
    }
}

#[test]
fn intervals_hold_the_exact_fractions() {
    let mut intervals = 0;
    for seed in 0..600 {
        let case = case_within(seed, 60);
        let instance = instance_of(&case);
        let task = task_of(seed, &instance);
        let unit = [Unit::Steps, Unit::Moves, Unit::Rounds][seed as usize / 24 % 3];
        let times = |exact| {
            measure(&instance, &task, &Measurement { unit, precision: 1e-9, exact }, &Budget::with_memory(1 << 21))
        };
        let (Ok(iterated), Ok(exact)) = (times(false), times(true)) else { continue };
        for pair in [(iterated.worst, exact.worst), (iterated.mean, exact.mean)] {
            if let (Value::Between(low, high), Value::Exact(value)) = &pair {
                let [least, most] = [low, high].map(|end| dashu_ratio::RBig::try_from(*end).unwrap());
                assert!(least <= *value && *value <= most && high - low <= low * 1e-9, "{pair:?}\n{case}");
                intervals += 1;
            } else {
                assert_eq!(pair.0, pair.1, "{case}");
            }
        }
    }
    assert!(intervals > 60, "{intervals}");
}
