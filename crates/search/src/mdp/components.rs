//! Strongly connected components, by Tarjan's algorithm with its stack on the heap.

use stabcheck_verdict::{Budget, ResourceLimit};

use super::sparse::SparseMdp;

/// Places on the open stack that no open state has. Both are later than any that one has.
const UNSEEN: u32 = u32::MAX;
const CLOSED: u32 = u32::MAX - 1;
const STATES_BETWEEN_LOOKS: usize = 1 << 16;

/// Numbered so that no edge leads to a later component.
pub struct Components {
    pub of_state: Vec<u32>,
    /// Component by component, and where each one's begin.
    states: Vec<u32>,
    first: Vec<u32>,
    /// Of each state on the stack of those whose component is still open.
    place: Vec<u32>,
}

/// A state on the path of the search.
struct Visit {
    state: u32,
    /// The edges that are still to follow.
    next_edge: u32,
    end: u32,
    /// The earliest place on the open stack that it can reach.
    low: u32,
}

impl Components {
    pub fn new(graph: &SparseMdp, budget: &Budget) -> Result<Self, ResourceLimit> {
        let mut components = Self::none(graph);
        components.find(graph, &Vec::from_iter(0..graph.states() as u32), |_| true, budget)?;
        Ok(components)
    }

    /// With room for those of a graph.
    pub fn none(graph: &SparseMdp) -> Self {
        Self { of_state: vec![0; graph.states()], states: Vec::new(), first: vec![0], place: vec![0; graph.states()] }
    }

    /// Replaces the components by those of some states, along some edges. None of those may lead to another state.
    pub fn find(
        &mut self,
        graph: &SparseMdp,
        states: &[u32],
        is_followed: impl Fn(usize) -> bool,
        budget: &Budget,
    ) -> Result<(), ResourceLimit> {
        self.states.clear();
        self.first.truncate(1);
        states.iter().for_each(|&state| self.place[state as usize] = UNSEEN);
        let mut open = Vec::new();
        let mut path = Vec::<Visit>::new();
        for &root in states {
            let mut entering = Some(root).filter(|&root| self.place[root as usize] == UNSEEN);
            loop {
                if let Some(state) = entering.take() {
                    let edges = graph.all_edges(state as usize);
                    let low = open.len() as u32;
                    self.place[state as usize] = low;
                    open.push(state);
                    path.push(Visit { state, next_edge: edges.start as u32, end: edges.end as u32, low });
                    if (open.len() + self.states.len()).is_multiple_of(STATES_BETWEEN_LOOKS) {
                        budget.spend(STATES_BETWEEN_LOOKS as u64)?;
                    }
                }
                let Some(visit) = path.last_mut() else { break };
                while visit.next_edge < visit.end && entering.is_none() {
                    let edge = visit.next_edge as usize;
                    visit.next_edge += 1;
                    if is_followed(edge) {
                        let target = graph.targets[edge];
                        entering = Some(target).filter(|_| self.place[target as usize] == UNSEEN);
                        visit.low = visit.low.min(self.place[target as usize]);
                    }
                }
                if entering.is_some() {
                    continue;
                }
                let Visit { state, low, .. } = *visit;
                path.pop();
                if low == self.place[state as usize] {
                    // Deepest first, which is a good order for iteration.
                    self.close(open.drain(low as usize..).rev());
                } else if let Some(parent) = path.last_mut() {
                    parent.low = parent.low.min(low);
                }
            }
        }
        Ok(())
    }

    fn close(&mut self, members: impl Iterator<Item = u32>) {
        for state in members {
            self.place[state as usize] = CLOSED;
            self.of_state[state as usize] = self.count() as u32;
            self.states.push(state);
        }
        self.first.push(self.states.len() as u32);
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
