//! The digits that can influence a question or the scheduler's options.

use super::observation::Observation;
use crate::system::{Node, System};

pub fn kept(system: &System, observation: &Observation) -> Vec<bool> {
    let mut kept = vec![false; system.sizes().len()];
    let mut roots = observation.roots.clone();
    if observation.steps {
        roots.extend(system.nodes.iter().flat_map(Node::conditions));
    }
    while !roots.is_empty() {
        let mut found = system.support(&roots);
        found.retain(|&digit| !std::mem::replace(&mut kept[digit], true));
        let changes = system.outcomes().flat_map(|outcome| outcome.adds.iter().chain(&outcome.pops));
        roots =
            changes.filter(|change| observation.steps && found.contains(&change.0)).map(|change| change.1).collect();
    }
    kept
}
