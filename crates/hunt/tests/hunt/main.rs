//! The simulator, the guided runs and the hunts, against the interpreter and the reference checker.

mod hunts;
mod long_runs;
mod simulate;

use std::sync::Arc;

use stabcheck_generate::{Case, case_within, data_case, faulty_case};
use stabcheck_lang::{Embedded, Instance, Protocol, Request, Scheduler, Source, compile};
use stabcheck_semantics::instantiate;
use stabcheck_verdict::{Budget, Task};

fn protocol(text: &str) -> Arc<Protocol> {
    let compiled = compile(&Request::new(Source::new("t.stab", text)), &Embedded(&[]));
    Arc::new(compiled.unwrap_or_else(|why| panic!("{why:?}")).protocol)
}

/// Node 0 is the root, and the identifiers count up.
fn instance(text: &str, graph: &str) -> Instance {
    let protocol = protocol(text);
    let mut network = stabcheck_network::parse(graph, protocol.family).unwrap().network;
    network.root = protocol.has_root.then_some(0);
    network.ids = protocol.fakes.map(|fakes| (fakes..fakes + network.nodes()).collect());
    instantiate(&protocol, &network).unwrap()
}

fn task(scheduler: &str, fairness: &str) -> Task {
    Task { scheduler: scheduler.parse().unwrap(), fairness: fairness.parse().unwrap(), reduce: false, witnesses: true }
}

fn budget() -> Budget {
    Budget::with_memory(1 << 30)
}

/// A random protocol with a scheduler and a fairness.
struct Trial {
    case: Case,
    instance: Instance,
    task: Task,
}

/// Of every kind, under every scheduler and fairness. `STABCHECK_SEEDS` gives another number of them.
fn trials(usual: u64, configurations: u64) -> impl Iterator<Item = Trial> {
    const FAIRNESSES: [&str; 7] = ["unfair", "weak", "strong", "bounded:1", "bounded:2", "random", "unfair"];
    let seeds = std::env::var("STABCHECK_SEEDS").map_or(usual, |seeds| seeds.parse().unwrap());
    (0..seeds).map(move |seed| {
        let case = match seed % 5 {
            0 => faulty_case(seed, configurations.max(200)),
            1 => data_case(seed, configurations.max(200)),
            _ => case_within(seed, configurations),
        };
        let instance = case.instance();
        let mut task = task("central", FAIRNESSES[seed as usize % FAIRNESSES.len()]);
        if !instance.protocol.has_shared_variable() {
            task.scheduler = Scheduler::ALL[seed as usize % Scheduler::ALL.len()];
        }
        Trial { case, instance, task }
    })
}
