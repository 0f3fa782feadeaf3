//! The graph of a decision process: each state has steps to choose from, and each step has edges to
//! its outcomes. States, steps and edges are each numbered consecutively.

use std::ops::Range;

use bitvec::prelude::*;
use stabcheck_verdict::{ResourceLimit, SearchLimit, ensure_allocatable};

#[derive(Clone)]
pub struct SparseMdp {
    first_step: Vec<u32>,
    first_edge: Vec<u32>,
    pub targets: Vec<u32>,
}

impl Default for SparseMdp {
    fn default() -> Self {
        Self { first_step: vec![0], first_edge: vec![0], targets: Vec::new() }
    }
}

impl SparseMdp {
    /// An empty graph with room for as much as this one has, so that it never has to move.
    pub fn with_same_room(&self) -> Self {
        let mut graph = Self::default();
        graph.first_step.reserve(self.states());
        graph.first_edge.reserve(self.step_count());
        graph.targets.reserve(self.targets.len());
        graph
    }

    pub fn states(&self) -> usize {
        self.first_step.len() - 1
    }

    pub fn step_count(&self) -> usize {
        self.first_edge.len() - 1
    }

    pub fn bytes(&self) -> u128 {
        4 * (self.first_step.len() + self.first_edge.len() + self.targets.len()) as u128
    }

    #[inline]
    pub fn steps(&self, state: usize) -> Range<usize> {
        self.first_step[state] as usize..self.first_step[state + 1] as usize
    }

    pub fn steps_of_all(&self, states: Range<usize>) -> Range<usize> {
        self.first_step[states.start] as usize..self.first_step[states.end] as usize
    }

    #[inline]
    pub fn edges(&self, step: usize) -> Range<usize> {
        self.first_edge[step] as usize..self.first_edge[step + 1] as usize
    }

    /// Of all of a state's steps.
    #[inline]
    pub fn all_edges(&self, state: usize) -> Range<usize> {
        let steps = self.steps(state);
        self.first_edge[steps.start] as usize..self.first_edge[steps.end] as usize
    }

    #[inline]
    pub fn outcomes(&self, step: usize) -> impl Iterator<Item = usize> + Clone {
        self.targets[self.edges(step)].iter().map(|&target| target as usize)
    }

    /// Adds states, given each one's number of steps and each step's number of outcomes.
    pub fn append(
        &mut self,
        step_counts: impl Iterator<Item = u32>,
        outcome_counts: impl Iterator<Item = u32>,
        targets: &[u32],
    ) -> Result<(), ResourceLimit> {
        if self.targets.len() + targets.len() >= u32::MAX as usize {
            return Err(SearchLimit::StoredTransitions.into());
        }
        if self.targets.len() + targets.len() > self.targets.capacity() {
            // The other lists, and the caller's, double at about the same time and are no longer.
            ensure_allocatable(4 * 4 * self.targets.capacity() as u128)?;
        }
        let running = |end: &mut u32, count| {
            *end += count;
            Some(*end)
        };
        self.first_step.extend(step_counts.scan(self.step_count() as u32, running));
        self.first_edge.extend(outcome_counts.scan(self.targets.len() as u32, running));
        self.targets.extend(targets);
        Ok(())
    }

    /// Adds the states of another graph, whose targets are numbered like these.
    pub fn append_graph(&mut self, later: &Self) {
        let steps = self.step_count() as u32;
        let edges = self.targets.len() as u32;
        self.first_step.extend(later.first_step[1..].iter().map(|first| steps + first));
        self.first_edge.extend(later.first_edge[1..].iter().map(|first| edges + first));
        self.targets.extend(&later.targets);
    }

    /// Adds a step to the state that [`SparseMdp::end_state`] will add.
    #[inline]
    pub fn push_step(&mut self, outcomes: impl IntoIterator<Item = u32>) {
        self.targets.extend(outcomes);
        self.first_edge.push(self.targets.len() as u32);
    }

    #[inline]
    pub fn end_state(&mut self) {
        self.first_step.push(self.step_count() as u32);
    }

    pub fn predecessors(&self) -> Predecessors {
        // A counting sort by target. State s is counted at s + 2, so after summing its start is at s + 1.
        // Filling in moves that to its end, which is the next state's start.
        let mut first = vec![0u32; self.states() + 2];
        self.targets.iter().for_each(|&target| first[target as usize + 2] += 1);
        (1..first.len()).for_each(|state| first[state] += first[state - 1]);
        let mut steps = vec![0; self.targets.len()];
        let mut owner = Vec::with_capacity(self.step_count());
        for state in 0..self.states() {
            for step in self.steps(state) {
                owner.push(state as u32);
                for target in self.outcomes(step) {
                    steps[first[target + 1] as usize] = step as u32;
                    first[target + 1] += 1;
                }
            }
        }
        Predecessors { first, steps, owner }
    }
}

/// For each state, the steps that may end in it.
pub struct Predecessors {
    first: Vec<u32>,
    steps: Vec<u32>,
    owner: Vec<u32>,
}

impl Predecessors {
    /// Each step with the state that has it.
    pub fn steps_into(&self, state: usize) -> impl Iterator<Item = (usize, usize)> {
        let steps = &self.steps[self.first[state] as usize..self.first[state + 1] as usize];
        steps.iter().map(|&step| (step as usize, self.owner[step as usize] as usize))
    }

    /// A set, and the states from which a run may reach it.
    pub fn reaching(&self, set: BitVec) -> BitVec {
        self.reaching_through(set, |_| true)
    }

    /// The same, by runs whose earlier states are all `allowed`.
    pub fn reaching_through(&self, mut set: BitVec, allowed: impl Fn(usize) -> bool) -> BitVec {
        let mut stack: Vec<_> = set.iter_ones().map(|state| state as u32).collect();
        while let Some(state) = stack.pop() {
            for (_, source) in self.steps_into(state as usize) {
                if allowed(source) && !set.replace(source, true) {
                    stack.push(source as u32);
                }
            }
        }
        set
    }
}

impl SparseMdp {
    /// A shortest path from one of the sources to a state that is `wanted`, as the source and then
    /// each step with its outcome. Of the nearest such states it takes the one that `pick` does.
    pub fn shortest_path(
        &self,
        sources: Vec<usize>,
        wanted: impl Fn(usize) -> bool,
        pick: impl FnOnce(&[usize]) -> usize,
    ) -> Option<(usize, Vec<(usize, usize)>)> {
        const UNSEEN: (u32, u32) = (u32::MAX, 0);
        const SOURCE: (u32, u32) = (u32::MAX, 1);
        let mut came_by = vec![UNSEEN; self.states()];
        let mut level = sources;
        level.iter().for_each(|&source| came_by[source] = SOURCE);
        while !level.iter().any(|&state| wanted(state)) {
            for state in std::mem::take(&mut level) {
                for (step, target) in
                    self.steps(state).flat_map(|step| self.outcomes(step).map(move |target| (step, target)))
                {
                    if came_by[target] == UNSEEN {
                        came_by[target] = (state as u32, step as u32);
                        level.push(target);
                    }
                }
            }
            level.first()?;
        }
        level.retain(|&state| wanted(state));
        let mut state = pick(&level);
        let mut path = Vec::new();
        while came_by[state] != SOURCE {
            path.push((came_by[state].1 as usize, state));
            state = came_by[state].0 as usize;
        }
        path.reverse();
        Some((state, path))
    }
}
