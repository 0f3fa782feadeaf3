//! Simulated runs are possible runs, with the right odds.

use stabcheck_generate::case_within;
use stabcheck_lang::Instance;
use stabcheck_reference::{End, Interpreter, Simulated, Simulation, confirm_run, measure, simulate};
use stabcheck_verdict::{Measurement, Task, Unit, Value};

use crate::generated::{instance_of, task_of};
use crate::{budget, instance, task};

const COLORING: &str = "protocol t on graphs\nvar c: 0..max_degree
    def clash = any(q.c == c for q in neighbors)
    rule recolor when clash { with 2/3 { c := uniform(v for v in 0..max_degree if all(q.c != v for q in neighbors)) } }
    legitimate when all(not p.clash for p in nodes)";

fn runs(instance: &Instance, task: &Task, runs: u64, max_steps: u64) -> Simulated {
    simulate(instance, task, &Simulation { seed: 1, runs, max_steps, record: true }, &budget()).unwrap()
}

#[test]
fn a_run_is_possible_and_ends_where_it_says() {
    let mut steps = 0;
    for seed in 0..600 {
        let case = case_within(seed, 2000);
        let instance = instance_of(&case);
        let task = task_of(seed, &instance);
        let simulation = Simulation { seed, runs: 1, max_steps: 30, record: true };
        let Ok(Simulated { samples, run: Some(run), .. }) = simulate(&instance, &task, &simulation, &budget()) else {
            continue;
        };
        // Replay tries every move, and so may meet a failure that the run did not.
        let confirmed = confirm_run(&instance, &task, &run, &budget());
        assert!(
            confirmed.as_ref().err().is_none_or(|why| format!("{why:?}").contains("model fails")),
            "{confirmed:?}\n{case}"
        );
        let interpreter = Interpreter::new(&instance);
        let first = (0..=run.steps.len()).find(|&steps| interpreter.is_legitimate(run.after(steps)) == Some(true));
        assert_eq!(first, (samples[0].end == End::Legitimate).then_some(run.steps.len()), "{case}");
        if first.is_none() {
            assert_eq!(
                interpreter.enabled_rules(run.end()).unwrap().iter().all(Vec::is_empty),
                samples[0].end == End::Terminal,
                "{case}"
            );
        }
        steps += samples[0].steps;
    }
    assert!(steps > 2000, "{steps}");
}

#[test]
fn aggregates_inside_aggregates_stay_up_to_date() {
    let text = "protocol t on rings\nvar x: 0..2\nrule r when true { x := uniform(v for v in 0..2) }
        def least = min(q.x for q in nodes if q.x > 0)
        legitimate when any(p.x > 0 for p in nodes) and count(p.x == least for p in nodes) == 1
            and all(count(q.x == p.x for q in nodes) <= 3 for p in nodes) and first(p.x for p in nodes if p.x != 1) == 2";
    let instance = instance(text, "ring:6");
    let task = task("central", "unfair");
    let interpreter = Interpreter::new(&instance);
    for seed in 0..100 {
        let simulation = Simulation { seed, runs: 1, max_steps: u64::MAX, record: true };
        let run = simulate(&instance, &task, &simulation, &budget()).unwrap().run.unwrap();
        let first = (0..=run.steps.len()).find(|&steps| interpreter.is_legitimate(run.after(steps)).unwrap());
        assert_eq!(first, Some(run.steps.len()), "seed {seed}");
    }
}

#[test]
fn the_mean_of_many_runs_is_the_measured_mean() {
    let instance = instance(COLORING, "cycle:4");
    for scheduler in ["central", "distributed", "locally-central", "synchronous"] {
        let task = task(scheduler, "random");
        let samples = runs(&instance, &task, 8000, u64::MAX).samples;
        for (place, unit) in [Unit::Steps, Unit::Moves, Unit::Rounds].into_iter().enumerate() {
            let total: u64 = samples.iter().map(|sample| [sample.steps, sample.moves, sample.rounds][place]).sum();
            let measured = measure(&instance, &task, &Measurement { unit, precision: 1e-6, exact: false }, &budget());
            let Value::Between(mean, _) = measured.unwrap().mean else { panic!("there are coins") };
            assert!((total as f64 / 8000.0 / mean - 1.0).abs() < 0.04, "{scheduler}, {unit:?}: {total} against {mean}");
        }
    }
}

#[test]
fn threads_change_nothing() {
    let instance = instance(COLORING, "grid:3x3");
    let task = task("distributed", "bounded:2");
    let on = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| runs(&instance, &task, 200, 99))
    };
    assert_eq!(on(1), on(4));
}

#[test]
fn ten_thousand_nodes_are_within_reach() {
    let instance = instance(COLORING, "grid:100x100");
    for (scheduler, fairness) in [("central", "bounded:1"), ("locally-central", "unfair"), ("distributed", "random")] {
        let sample = runs(&instance, &task(scheduler, fairness), 1, u64::MAX).samples[0];
        assert!(sample.end == End::Legitimate && sample.moves > 2000, "{sample:?}");
    }
}

#[test]
fn a_rare_start_is_found_on_a_large_network() {
    let text = "protocol t on rings\nvar busy: bool\nchannel c: 0..3 capacity 3
        rule pass when len(ins[0].c) > 0 { receive m from ins[0].c\n send m to outs[0].c }
        init when all(not p.busy and len(p.outs[0].c) <= 1 for p in nodes) and sum(len(p.outs[0].c) for p in nodes) == 2";
    let instance = instance(text, "ring:200");
    let task = task("central", "unfair");
    confirm_run(&instance, &task, &runs(&instance, &task, 1, 5).run.unwrap(), &budget()).unwrap();
}
