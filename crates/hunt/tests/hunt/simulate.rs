//! Simulated runs are possible runs, with the right odds, on compiled terms and with the interpreter.

use std::sync::Arc;

use stabcheck_hunt::{RunEnd, Sampling, Simulated, is_simulated, simulate};
use stabcheck_lang::Instance;
use stabcheck_lang::model::Form;
use stabcheck_network::{Family, Network};
use stabcheck_reference::{check, cost_of_run, diagnose, measure};
use stabcheck_semantics::{Interpreter, Unconfirmed, confirm_run, instantiate};
use stabcheck_verdict::{Budget, Ending, Finding, Measurement, NoAnswer, ResourceLimit, Run, Task, Unit, Value};

use crate::{Trial, budget, instance, protocol, task, trials};

const COLORING: &str = "protocol t on graphs\nvar c: 0..max_degree
    def clash = any(q.c == c for q in neighbors)
    rule recolor when clash { with 2/3 { c := uniform(v for v in 0..max_degree if all(q.c != v for q in neighbors)) } }
    legitimate when all(not p.clash for p in nodes)";
const UNITS: [Unit; 3] = [Unit::Steps, Unit::Moves, Unit::Rounds];
const ONCE: Sampling = Sampling { seed: 0, runs: 1, max_steps: u64::MAX, record: true, compile: true };

fn runs(instance: &Instance, task: &Task, runs: u64, max_steps: u64) -> Simulated {
    simulate(instance, task, &Sampling { runs, max_steps, ..ONCE }, &budget()).unwrap()
}

#[test]
fn a_run_is_possible_and_ends_and_costs_as_it_says() {
    let mut steps = 0;
    for Trial { case, mut instance, task } in trials(400, 2000) {
        // Without its properties, a run goes on past their violations.
        Arc::make_mut(&mut instance.protocol).properties.clear();
        for compile in [true, false] {
            let sampling = Sampling { seed: case.seed, max_steps: 20, compile, ..ONCE };
            let (sample, run) = match simulate(&instance, &task, &sampling, &budget()) {
                Ok(Simulated { samples, run, .. }) => (samples[0], run.unwrap()),
                Err(NoAnswer::ModelError(at)) => {
                    assert!(diagnose(&instance, &task, &at).is_some(), "{case}");
                    continue;
                }
                Err(_) => continue,
            };
            match confirm_run(&instance, &task, &run, &budget()) {
                // Replay tries every move, and so may meet a failure that an interpreted run did not.
                Err(Unconfirmed::Rejected(_)) if !compile && meets_failure(&instance, &task, &run) => continue,
                confirmed => assert_eq!(confirmed, Ok(()), "{case}"),
            }
            let interpreter = Interpreter::new(&instance).under(task.scheduler);
            let first = (0..=run.steps.len()).find(|&steps| interpreter.is_legitimate(run.after(steps)) == Some(true));
            assert_eq!(first, (sample.end == RunEnd::Legitimate).then_some(run.steps.len()), "{case}");
            if matches!(sample.end, RunEnd::Terminal | RunEnd::StepLimit) {
                let is_terminal = interpreter.enabled_rules(run.end()).unwrap().iter().all(Vec::is_empty);
                assert_eq!(is_terminal, sample.end == RunEnd::Terminal, "{case}");
            }
            for unit in UNITS {
                assert_eq!(cost_of_run(&instance, &task, &run, unit, &budget()), Ok(sample.costs.of(unit)), "{case}");
            }
            steps += sample.costs.steps;
        }
    }
    assert!(steps > 2000, "{steps}");
}

fn meets_failure(instance: &Instance, task: &Task, run: &Run) -> bool {
    (0..run.steps.len()).any(|steps| diagnose(instance, task, run.after(steps)).is_some())
}

#[test]
fn runs_find_the_violations_of_small_protocols_and_no_others() {
    let mut endings = Vec::new();
    let mut unsafe_cases = 0;
    let mut missed = 0;
    for Trial { case, instance, task } in trials(250, 60) {
        let Ok(checked) = check(&instance, &task, &Budget::with_memory(1 << 21)) else { continue };
        let mut properties = instance.protocol.properties.iter().zip(&checked.findings);
        let is_unsafe = properties.any(|(property, finding)| {
            let is_safety = matches!(property.form, Form::Always(_) | Form::Step(_));
            is_safety && is_simulated(property) && matches!(finding, Finding::Violated { .. })
        });
        for compile in [true, false] {
            let sampling = Sampling { runs: 40, max_steps: 8, record: false, compile, ..ONCE };
            let violation = simulate(&instance, &task, &sampling, &budget())
                .unwrap_or_else(|why| panic!("{why:?}\n{case}"))
                .violation;
            unsafe_cases += usize::from(is_unsafe);
            missed += usize::from(is_unsafe && violation.is_none());
            if let Some(violation) = violation {
                assert_ne!(checked.findings[violation.property], Finding::Holds, "{case}");
                endings.push(violation.counterexample.ending);
            }
        }
    }
    assert!(unsafe_cases > 100 && 10 * missed < unsafe_cases, "{missed} of {unsafe_cases}");
    assert!([Ending::Configuration, Ending::Step, Ending::Deadlock].iter().all(|ending| endings.contains(ending)));
}

#[test]
fn aggregates_inside_aggregates_stay_up_to_date() {
    let text = "protocol t on rings\nvar x: 0..2\nrule r when true { x := uniform(v for v in 0..2) }
        def least = min(q.x for q in nodes if q.x > 0)
        legitimate when any(p.x > 0 for p in nodes) and count(p.x == least for p in nodes) == 1
            and all(count(q.x == p.x for q in nodes) <= 3 for p in nodes) and first(p.x for p in nodes if p.x != 1) == 2";
    let mut instance = instance(text, "ring:6");
    Arc::make_mut(&mut instance.protocol).properties.clear();
    let interpreter = Interpreter::new(&instance);
    for seed in 0..60 {
        let sampling = Sampling { seed, compile: seed % 2 == 0, ..ONCE };
        let run = simulate(&instance, &task("central", "unfair"), &sampling, &budget()).unwrap().run.unwrap();
        let first = (0..=run.steps.len()).find(|&steps| interpreter.is_legitimate(run.after(steps)).unwrap());
        assert_eq!(first, Some(run.steps.len()), "seed {seed}");
    }
}

#[test]
fn the_mean_of_many_runs_is_the_measured_mean() {
    const RUNS: u64 = 6000;
    let instance = instance(COLORING, "cycle:4");
    for scheduler in ["central", "distributed", "locally-central", "synchronous"] {
        let task = task(scheduler, "random");
        let sampled = [true, false].map(|compile| {
            simulate(&instance, &task, &Sampling { runs: RUNS, compile, ..ONCE }, &budget()).unwrap().samples
        });
        for unit in UNITS {
            let measured = measure(&instance, &task, &Measurement { unit, precision: 1e-6, exact: false }, &budget());
            let Value::Between(mean, _) = measured.unwrap().mean else { panic!("there are coins") };
            for samples in &sampled {
                let found = samples.iter().map(|sample| sample.costs.of(unit)).sum::<u64>() as f64 / RUNS as f64;
                assert!((found / mean - 1.0).abs() < 0.05, "{scheduler}, {unit:?}: {found} against {mean}");
            }
        }
    }
}

#[test]
fn neither_the_threads_nor_the_room_for_views_change_anything() {
    let instance = instance(COLORING, "grid:3x3");
    let task = task("distributed", "bounded:2");
    let on = |threads, memory| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let sampling = Sampling { runs: 500, record: false, ..ONCE };
        pool.install(|| simulate(&instance, &task, &sampling, &Budget::with_memory(memory)).unwrap())
    };
    assert_eq!(on(1, 1 << 30), on(4, 1 << 21));
}

#[test]
fn ten_thousand_nodes_are_within_reach() {
    let instance = instance(COLORING, "grid:100x100");
    for (scheduler, fairness) in [("central", "bounded:1"), ("locally-central", "unfair"), ("distributed", "random")] {
        let sample = runs(&instance, &task(scheduler, fairness), 1, u64::MAX).samples[0];
        assert!(sample.end == RunEnd::Legitimate && sample.costs.moves > 2000, "{sample:?}");
    }
}

/// With work that grew as the square of the nodes, this would take many minutes.
#[test]
fn a_tree_is_simulated_on_a_long_path_with_its_root_at_the_far_end() {
    let protocol = protocol(
        "protocol t on graphs with root\nvar d: 0..diameter\nrule r when d > 0 { d := 0 }
        def depth = first(dist(r, self) for r in nodes if r.root)
        legitimate when all(p.d == p.depth for p in nodes)",
    );
    let path = stabcheck_network::parse("path:30000", Family::Graphs).unwrap().network;
    let instance = instantiate(&protocol, &Network { root: Some(29_999), ..path }).unwrap();
    assert_eq!(runs(&instance, &task("central", "unfair"), 1, 1).samples[0].costs.steps, 1);
}

#[test]
fn a_rare_start_is_found_on_a_large_network() {
    let text = "protocol t on rings\nvar busy: bool\nchannel c: 0..3 capacity 3
        rule pass when len(ins[0].c) > 0 { receive m from ins[0].c\n send m to outs[0].c }
        init when all(not p.busy and len(p.outs[0].c) <= 1 for p in nodes) and sum(len(p.outs[0].c) for p in nodes) == 2";
    let task = task("central", "unfair");
    // The first is for the solver, and the second for hill climbing.
    for ring in ["ring:40", "ring:510"] {
        let instance = instance(text, ring);
        confirm_run(&instance, &task, &runs(&instance, &task, 1, 5).run.unwrap(), &budget()).unwrap();
    }
}

#[test]
fn the_solver_finds_each_needle_and_knows_when_there_is_none() {
    let counting = "protocol t on rings\nvar x: 0..9\ninit when all(p.x == (p.pred.x + 1) mod 10 for p in nodes)";
    let task = task("central", "unfair");
    let ring = instance(counting, "ring:30");
    let first_value =
        |seed| simulate(&ring, &task, &Sampling { seed, ..ONCE }, &budget()).unwrap().run.unwrap().start[0];
    assert!((0..4).any(|seed| first_value(seed) != first_value(4)));
    assert_eq!(simulate(&instance(counting, "ring:31"), &task, &ONCE, &budget()), Err(NoAnswer::NoStart));
}

#[test]
fn a_number_without_a_bound_grows_past_every_cap() {
    let text =
        "protocol t on rings\nvar x: 0.. from 0..1\nrule up when x < 500 { x := x + 1 }\nlegitimate when terminal";
    let task = task("synchronous", "unfair");
    let simulated = runs(&instance(text, "ring:2"), &task, 1, 1000);
    assert_eq!(simulated.run.unwrap().end(), &[500, 500]);
    let assuming = instance(&format!("{text}\nassume x <= 7"), "ring:2");
    assert_eq!(runs(&assuming, &task, 1, 1000).samples[0].end, RunEnd::BrokenAssumption);
}

#[test]
fn what_a_loop_keeps_counts_as_memory() {
    let rules = [
        "rule r { for a in 0..60000 { for b in 0..60000 { x := not x } } }",
        "rule r { for a in 0..60000 { for b in 0..60000 { with 1 { } } } }",
        "rule r { choose a in 0..1000000 { } }",
        "rule r { x := uniform(a == b for a in 0..60000, b in 0..60000) }",
        "rule r when count(x for a in 0..60000, b in 0..60000) >= 0 { }",
    ];
    for rule in rules {
        let pair = instance(&format!("protocol t on rings\nvar x: bool\n{rule}"), "ring:2");
        let sampling = Sampling { max_steps: 1, compile: false, ..ONCE };
        let simulated = simulate(&pair, &task("central", "unfair"), &sampling, &Budget::with_memory(1 << 20));
        assert!(matches!(simulated, Err(NoAnswer::ResourceLimit(ResourceLimit::Memory { .. }))), "{rule}");
    }
}
