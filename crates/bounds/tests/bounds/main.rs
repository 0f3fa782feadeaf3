//! The bounds against the reference checker, and on instances that it cannot list.
//!
//! `STABCHECK_SEEDS`, such as `17` or `100..5000`, chooses the random protocols.

mod large;
mod random;
mod settling;

use std::sync::Arc;

use stabcheck_bounds::TimeQuery;
use stabcheck_lang::{Embedded, Fairness, Instance, Request, Scheduler, Source, compile};
use stabcheck_network::Roles;
use stabcheck_proof::Cache;
use stabcheck_verdict::interval::Interval;
use stabcheck_verdict::{Budget, NoAnswer, Task};

/// A file of `bench/workloads` or `models`.
fn model(name: &str) -> String {
    let read = |folder| std::fs::read_to_string(format!("{}/../../{folder}/{name}.stab", env!("CARGO_MANIFEST_DIR")));
    read("bench/workloads").or_else(|_| read("models")).unwrap()
}

/// Where there are fakes, the least identifier is one.
fn instance(text: &str, graph: &str) -> Instance {
    let parts = [Source::new("bfs-tree.stab", model("bfs-tree"))];
    let compiled = compile(&Request::new(Source::new("test.stab", text)), &Embedded(&parts));
    let protocol = Arc::new(compiled.unwrap_or_else(|why| panic!("{why}\n{text}")).protocol);
    let roles = Roles { root: protocol.has_root, ids: protocol.fakes.is_some(), fakes: protocol.fakes.unwrap_or(0) };
    let mut network = stabcheck_network::parse(graph, protocol.family).unwrap().assign(roles, None, None).unwrap();
    network.ids.iter_mut().flatten().for_each(|id| *id += roles.fakes);
    stabcheck_reference::instantiate(&protocol, &network).unwrap()
}

fn task(scheduler: Scheduler, fairness: Fairness) -> Task {
    Task { scheduler, fairness, reduce: true, witnesses: true }
}

fn budget() -> Budget {
    Budget::with_memory(1 << 31)
}

/// The interval, once the interpreter has replayed its run and counted its cost, or has found the failure again.
fn measure(instance: &Instance, task: &Task, options: &TimeQuery) -> Result<Interval, NoAnswer> {
    let ground = stabcheck_ground::unroll(instance).unwrap();
    let answer = stabcheck_bounds::measure(instance, &ground, task, options, &Cache::new(1 << 28), &budget());
    match &answer {
        Ok(Interval { run: Some(run), lower, .. }) => {
            stabcheck_reference::confirm_run(instance, task, run, &budget()).unwrap();
            assert_eq!(stabcheck_reference::cost_of_run(instance, task, run, options.unit, &budget()), Ok(*lower));
        }
        Err(NoAnswer::ModelError(configuration)) => {
            assert!(stabcheck_reference::diagnose(instance, task, configuration).is_some(), "nothing fails there");
        }
        Ok(_) | Err(NoAnswer::NoStart | NoAnswer::ResourceLimit(_)) => {}
    }
    answer
}
