//! What the unit tests share.

use std::sync::Arc;

use stabcheck_lang::{Embedded, Fairness, Instance, Request, Scheduler, Source, compile};
use stabcheck_network::Network;
use stabcheck_verdict::{Budget, Task};

use crate::problem::Problem;
use crate::tuning::Tuning;

pub fn on_ring(nodes: usize, text: &str) -> Instance {
    let main = Source::new("test.stab", format!("protocol test on rings with root\n{text}"));
    let request = Request::new(main);
    let protocol = compile(&request, &Embedded(&[])).unwrap().protocol;
    let edges: Vec<_> = (0..nodes).map(|node| (node, (node + 1) % nodes)).collect();
    stabcheck_reference::instantiate(&Arc::new(protocol), &Network::from_edges(nodes, &edges)).unwrap()
}

pub fn problem(instance: &Instance, scheduler: Scheduler) -> Problem<'_> {
    let task = Task { scheduler, fairness: Fairness::Unfair, reduce: true, witnesses: false };
    Problem::new(instance, &task, &Budget::with_memory(1 << 28), &Tuning::default()).unwrap()
}
