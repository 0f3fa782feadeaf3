//! The reference interpreter on its own. The root package compares it with the engine.

mod budgets;
mod failures;
mod generated;
mod numbers;
mod replay;
mod semantics;

use std::sync::Arc;

use stabcheck_lang::{Embedded, Instance, Protocol, Request, Source, compile};
use stabcheck_reference::{check, instantiate, measure, replay};
use stabcheck_verdict::{Budget, Finding, Measurement, Task, Unit, Value};

fn protocol(text: &str) -> Arc<Protocol> {
    let compiled = compile(&Request::new(Source::new("t.stab", text)), &Embedded(&[]));
    Arc::new(compiled.unwrap_or_else(|why| panic!("{why:?}")).protocol)
}

fn instance(text: &str, graph: &str) -> Instance {
    let protocol = protocol(text);
    instantiate(&protocol, &stabcheck_network::parse(graph, protocol.family).unwrap().network).unwrap()
}

/// A protocol with these lines, on a ring of two nodes with a root.
fn pair(lines: &str) -> Instance {
    instance(&format!("protocol t on rings with root\n{lines}"), "ring:2")
}

fn task(scheduler: &str, fairness: &str) -> Task {
    Task { scheduler: scheduler.parse().unwrap(), fairness: fairness.parse().unwrap(), reduce: false, witnesses: true }
}

fn budget() -> Budget {
    Budget::with_memory(1 << 30)
}

/// Of the last property, whose counterexample must replay.
fn violations(instance: &Instance, task: &Task) -> u64 {
    let findings = check(instance, task, &budget()).unwrap().findings;
    match findings.last().unwrap() {
        Finding::Holds => 0,
        Finding::Violated { violations, counterexample } => {
            replay(instance, task, findings.len() - 1, counterexample.as_ref().unwrap(), &budget()).unwrap();
            violations.as_ref().unwrap().try_into().unwrap()
        }
        Finding::Undecided(stopped) => panic!("{stopped:?}"),
    }
}

fn worst(instance: &Instance, task: &Task, unit: Unit, exact: bool) -> Value {
    measure(instance, task, &Measurement { unit, precision: 1e-6, exact }, &budget()).unwrap().worst
}
