//! Strongly connected components, by Tarjan's algorithm with its stack on the heap.

use stabcheck_verdict::{Budget, ResourceLimit};

use super::sparse::SparseMdp;

const UNSEEN: u32 = u32::MAX;

/// Numbered so that no edge leads to a later component.
pub struct Components {
    pub of_state: Vec<u32>,
    states: Vec<u32>,
    first: Vec<u32>,
}

struct Frame {
    state: u32,
    /// The next edge to follow.
    edge: u32,
    /// The earliest place on the open stack that it can reach.
    low: u32,
}

impl Components {
    pub fn new(graph: &SparseMdp, budget: &Budget) -> Result<Self, ResourceLimit> {
        let mut found = Self { of_state: vec![UNSEEN; graph.states()], states: Vec::new(), first: vec![0] };
        let (mut place, mut open, mut frames) = (vec![UNSEEN; graph.states()], Vec::new(), Vec::<Frame>::new());
        let mut visited = 0u32;
        for root in 0..graph.states() {
            let mut entering = Some(root).filter(|&root| place[root] == UNSEEN);
            loop {
                if let Some(state) = entering.take() {
                    place[state] = open.len() as u32;
                    open.push(state as u32);
                    frames.push(Frame {
                        state: state as u32,
                        edge: graph.all_edges(state).start as u32,
                        low: place[state],
                    });
                    visited += 1;
                    if visited.is_multiple_of(1 << 16) {
                        budget.spend(1 << 16)?;
                    }
                }
                let Some(frame) = frames.last_mut() else { break };
                for &target in &graph.targets[frame.edge as usize..graph.all_edges(frame.state as usize).end] {
                    frame.edge += 1;
                    if place[target as usize] == UNSEEN {
                        entering = Some(target as usize);
                        break;
                    }
                    frame.low = frame.low.min(place[target as usize]);
                }
                if entering.is_some() {
                    continue;
                }
                let (low, is_root) = (frame.low, frame.low == place[frame.state as usize]);
                frames.pop();
                if is_root {
                    // Deepest first, which is a good order for iteration.
                    for state in open.drain(low as usize..).rev() {
                        place[state as usize] = UNSEEN - 1;
                        found.of_state[state as usize] = found.first.len() as u32 - 1;
                        found.states.push(state);
                    }
                    found.first.push(found.states.len() as u32);
                } else if let Some(parent) = frames.last_mut() {
                    parent.low = parent.low.min(low);
                }
            }
        }
        Ok(found)
    }

    pub fn count(&self) -> usize {
        self.first.len() - 1
    }

    pub fn members(&self, component: usize) -> &[u32] {
        &self.states[self.first[component] as usize..self.first[component + 1] as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.count()).map(|component| self.members(component))
    }
}

/// The components that have steps, none of which leaves.
pub fn bottom_components(graph: &SparseMdp, budget: &Budget) -> Result<Vec<Vec<u32>>, ResourceLimit> {
    let components = Components::new(graph, budget)?;
    let stays = |&state: &u32| {
        let targets = &graph.targets[graph.all_edges(state as usize)];
        !targets.is_empty()
            && targets.iter().all(|&to| components.of_state[to as usize] == components.of_state[state as usize])
    };
    Ok(components.iter().filter(|members| members.iter().all(stays)).map(<[u32]>::to_vec).collect())
}
