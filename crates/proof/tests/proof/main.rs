//! The proof against the search and the reference interpreter.
//!
//! | Variable | Meaning | Default |
//! |---|---|---|
//! | `STABCHECK_SEEDS` | `17` or `100..5000` | a few hundred |
//! | `STABCHECK_MUTANTS` | if set, every mutant is tried on the larger networks too | every seventh |

mod compare;
mod ic3;
mod large;
mod mutants;
mod random;
mod silent;
mod starts;

use std::sync::Arc;

use stabcheck_lang::{Embedded, Fairness, Instance, Request, Scheduler, Source, compile};
use stabcheck_network::Roles;
use stabcheck_verdict::Task;

/// A file of `bench/workloads` or `models`.
fn model(name: &str) -> String {
    let read = |folder| std::fs::read_to_string(format!("{}/../../{folder}/{name}.stab", env!("CARGO_MANIFEST_DIR")));
    read("bench/workloads").or_else(|_| read("models")).unwrap()
}

fn request(text: &str) -> Request {
    Request::new(Source::new("test.stab", text))
}

/// `None` if the model is wrong on its face. Where there are fakes, the least identifier is one.
fn instance(request: &Request, graph: &str) -> Option<Instance> {
    let parts = [Source::new("bfs-tree.stab", model("bfs-tree"))];
    let protocol = Arc::new(compile(request, &Embedded(&parts)).ok()?.protocol);
    let roles = Roles { root: protocol.has_root, ids: protocol.fakes.is_some(), fakes: protocol.fakes.unwrap_or(0) };
    let mut network = stabcheck_network::parse(graph, protocol.family).unwrap().assign(roles, None, None).unwrap();
    network.ids.iter_mut().flatten().for_each(|id| *id += roles.fakes);
    stabcheck_reference::instantiate(&protocol, &network).ok()
}

fn task(scheduler: Scheduler, fairness: Fairness) -> Task {
    Task { scheduler, fairness, reduce: true, witnesses: true }
}
