//! The stairs against the reference interpreter, and on the token paper's elections.
//!
//! | Variable | Meaning | Default |
//! |---|---|---|
//! | `STABCHECK_SEEDS` | `17` or `100..5000` | a few hundred |

mod elections;
mod layered;
mod outlines;
mod random;

use std::sync::Arc;

use stabcheck_lang::{Embedded, Fairness, Instance, Request, Scheduler, Source, compile};
use stabcheck_network::Roles;
use stabcheck_stairs::{Cache, Conclusion, Standing};
use stabcheck_verdict::{Budget, Finding, Task};

const EFFORT: u64 = 20_000_000_000;

fn instance(request: &Request, parts: &[Source], graph: &str) -> Instance {
    let compiled = compile(request, &Embedded(parts)).unwrap_or_else(|why| panic!("{why}\n{}", request.main.text));
    let protocol = Arc::new(compiled.protocol);
    let roles = Roles { root: protocol.has_root, ids: false, fakes: 0 };
    let network = stabcheck_network::parse(graph, protocol.family).unwrap().assign(roles, None, None).unwrap();
    stabcheck_reference::instantiate(&protocol, &network).unwrap()
}

fn task(scheduler: Scheduler, fairness: Fairness) -> Task {
    Task { scheduler, fairness, reduce: true, witnesses: true }
}

/// The conclusions, with each counterexample replayed by the interpreter.
fn prove(instance: &Instance, task: &Task, statuses: &[Standing], cache: &Cache) -> Vec<Option<Conclusion>> {
    let budget = Budget::with_memory(1 << 30);
    let ground = stabcheck_ground::unroll(instance).unwrap();
    let conclusions = stabcheck_stairs::prove(instance, &ground, task, statuses, EFFORT, cache, &budget).unwrap();
    for (property, conclusion) in conclusions.iter().enumerate() {
        if let Some(Conclusion { finding: Finding::Violated { counterexample, .. }, .. }) = conclusion {
            let counterexample = counterexample.as_ref().expect("the violation has a counterexample");
            stabcheck_reference::replay(instance, task, property, counterexample, &budget).unwrap();
        }
    }
    conclusions
}

fn prove_all(instance: &Instance, task: &Task, cache: &Cache) -> Vec<Conclusion> {
    let statuses = vec![Standing::Wanted; instance.protocol.properties.len()];
    prove(instance, task, &statuses, cache).into_iter().map(|conclusion| conclusion.unwrap()).collect()
}

/// The facts of an outline, each with its variables.
fn stairs(conclusion: &Conclusion) -> Vec<String> {
    let stairs = &conclusion.outline.as_ref().unwrap().stairs;
    stairs.iter().map(|stair| format!("{} [{}]", stair.fact, stair.variables.join(" "))).collect()
}
