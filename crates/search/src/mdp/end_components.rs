//! The maximal fair end components, by trimming and splitting until nothing more falls away.
//!
//! The graph is never copied. Steps that can be in no end component are *cut*, and a state is *gone* once it has no
//! step left but those that never leave it.

use bitvec::prelude::*;
use stabcheck_lang::Fairness;
use stabcheck_verdict::{Budget, Phase, ResourceLimit};

use super::actions::Constraints;
use super::components::Components;
use super::process::Mdp;
use super::sparse::{Predecessors, SparseMdp};

/// Some states and steps of a graph, as a graph of their own.
pub struct SubMdp {
    pub graph: SparseMdp,
    /// Their numbers in the whole, ascending.
    pub states: Vec<u32>,
    pub steps: Vec<u32>,
}

/// A process, and what fairness asks of its end components.
pub struct FairMdp<'a> {
    pub mdp: &'a Mdp,
    pub fairness: Fairness,
}

impl FairMdp<'_> {
    pub fn satisfied_by(&self, step: usize) -> Constraints {
        self.mdp.action(step).satisfies
    }

    /// The constraints that some step of the state would satisfy.
    pub fn enabled(&self, state: usize) -> Constraints {
        self.mdp.graph.steps(state).fold(0, |enabled, step| enabled | self.satisfied_by(step))
    }

    /// The constraints that a scheduler breaks if it stays among these states for ever, by these steps.
    pub fn unmet(&self, states: impl Iterator<Item = usize>, steps: impl Iterator<Item = usize>) -> Constraints {
        let enabled = states.map(|state| self.enabled(state));
        let required = match self.fairness {
            Fairness::Weak => enabled.fold(Constraints::MAX, |always, enabled| always & enabled),
            Fairness::Strong => enabled.fold(0, |ever, enabled| ever | enabled),
            Fairness::Unfair | Fairness::Bounded(_) | Fairness::Random => return 0,
        };
        steps.fold(required, |left, step| left & !self.satisfied_by(step))
    }
}

/// In the order of their first states.
pub fn end_components(
    fair: &FairMdp<'_>,
    predecessors: &Predecessors,
    budget: &Budget,
) -> Result<Vec<SubMdp>, ResourceLimit> {
    /// What the lists of even the smallest part take.
    const BYTES_OF_A_PART: u128 = 320;
    let graph = &fair.mdp.graph;
    let mut parts = Vec::new();
    let mut place = vec![0; graph.states()];
    let mut bytes = 0;
    let extract = |members: &[u32], cuts: &Cuts<'_>| {
        let edges: usize = members.iter().map(|&state| graph.all_edges(state as usize).len()).sum();
        // A witness holds it once more, backwards.
        bytes += BYTES_OF_A_PART + 2 * size_of::<u32>() as u128 * (2 * members.len() + 3 * edges) as u128;
        budget.afford(bytes)?;
        let mut part = SubMdp { graph: SparseMdp::default(), states: members.to_vec(), steps: Vec::new() };
        part.states.sort_unstable();
        (0..).zip(&part.states).for_each(|(at, &state)| place[state as usize] = at);
        for &state in &part.states {
            for step in cuts.steps_left(state as usize) {
                part.graph.push_step(graph.outcomes(step).map(|target| place[target]));
                part.steps.push(step as u32);
            }
            part.graph.end_state();
        }
        parts.push(part);
        Ok(())
    };
    decompose(fair, predecessors, &bitvec![1; graph.states()], budget, extract)?;
    parts.sort_unstable_by_key(|part| part.states[0]);
    Ok(parts)
}

/// The states of the fair end components that lie inside a set.
pub fn fair_states(
    fair: &FairMdp<'_>,
    predecessors: &Predecessors,
    within: &BitVec,
    budget: &Budget,
) -> Result<BitVec, ResourceLimit> {
    let mut states = bitvec![0; within.len()];
    decompose(fair, predecessors, within, budget, |members, _| {
        members.iter().for_each(|&state| states.set(state as usize, true));
        Ok(())
    })?;
    Ok(states)
}

/// The largest part of a set in which each state has a step whose outcomes all stay in that part.
pub fn largest_trap(graph: &SparseMdp, predecessors: &Predecessors, within: &BitVec) -> BitVec {
    let mut cuts = Cuts::new(graph, predecessors, within, Loops::Count);
    while let Some(state) = cuts.stranded.pop() {
        cuts.remove(state as usize);
    }
    cuts.is_gone.iter().map(|is_gone| !is_gone).collect()
}

/// Whether a step that never leaves its state keeps that state from being stranded.
#[derive(Clone, Copy, PartialEq)]
enum Loops {
    Count,
    Ignored,
}

struct Cuts<'a> {
    graph: &'a SparseMdp,
    predecessors: &'a Predecessors,
    /// By edge. All the edges of a step are cut together.
    is_cut: Vec<bool>,
    is_gone: Vec<bool>,
    /// For each state, how many of its steps count and are not cut.
    left: Vec<u32>,
    /// The states that have none, and are yet to be removed.
    stranded: Vec<u32>,
}

impl<'a> Cuts<'a> {
    /// With the steps cut that may leave the set.
    fn new(graph: &'a SparseMdp, predecessors: &'a Predecessors, within: &BitVec, loops: Loops) -> Self {
        let mut is_gone = vec![true; graph.states()];
        within.iter_ones().for_each(|state| is_gone[state] = false);
        let is_cut = vec![false; graph.targets.len()];
        let mut cuts =
            Self { graph, predecessors, is_cut, is_gone, left: vec![0; graph.states()], stranded: Vec::new() };
        for state in within.iter_ones() {
            for step in graph.steps(state) {
                if graph.outcomes(step).any(|target| cuts.is_gone[target]) {
                    cuts.is_cut[graph.edges(step)].fill(true);
                } else if loops == Loops::Count || graph.outcomes(step).any(|target| target != state) {
                    cuts.left[state] += 1;
                }
            }
            if cuts.left[state] == 0 {
                cuts.stranded.push(state as u32);
            }
        }
        cuts
    }

    fn is_cut(&self, step: usize) -> bool {
        self.is_cut[self.graph.edges(step).start]
    }

    fn steps_left(&self, state: usize) -> impl Iterator<Item = usize> {
        self.graph.steps(state).filter(|&step| !self.is_cut(step))
    }

    #[inline(always)]
    fn cut(&mut self, step: usize, source: usize) {
        if !self.is_gone[source] && !self.is_cut(step) {
            self.is_cut[self.graph.edges(step)].fill(true);
            self.left[source] -= 1;
            if self.left[source] == 0 {
                self.stranded.push(source as u32);
            }
        }
    }

    fn remove(&mut self, state: usize) {
        self.is_gone[state] = true;
        for (step, source) in self.predecessors.steps_into(state) {
            self.cut(step, source);
        }
    }

    /// Cuts the steps that may leave their component. Says whether that may have broken the component apart.
    fn isolate(&mut self, members: &[u32], components: &Components) -> bool {
        let graph = self.graph;
        let mut is_broken = false;
        for &state in members {
            let state = state as usize;
            let is_inside = |target: usize| components.of_state[target] == components.of_state[state];
            for step in graph.steps(state) {
                if !self.is_cut(step) && !graph.outcomes(step).all(is_inside) {
                    is_broken |= graph.outcomes(step).any(|target| target != state && is_inside(target));
                    self.cut(step, state);
                }
            }
        }
        is_broken
    }
}

/// Calls `found` with the states of each maximal fair end component inside a set.
fn decompose(
    fair: &FairMdp<'_>,
    predecessors: &Predecessors,
    within: &BitVec,
    budget: &Budget,
    mut found: impl FnMut(&[u32], &Cuts<'_>) -> Result<(), ResourceLimit>,
) -> Result<(), ResourceLimit> {
    budget.enter(Phase::EndComponents);
    let graph = &fair.mdp.graph;
    let unmet = |members: &[u32], cuts: &Cuts<'_>| {
        let states = members.iter().map(|&state| state as usize);
        fair.unmet(states.clone(), states.flat_map(|state| cuts.steps_left(state)))
    };
    let mut cuts = Cuts::new(graph, predecessors, within, Loops::Ignored);
    let mut components = Components::none(graph);
    let mut pieces = vec![Vec::from_iter(within.iter_ones().map(|state| state as u32))];
    while let Some(mut piece) = pieces.pop() {
        budget.spend(piece.len() as u64)?;
        // A stranded state with a loop is an end component by itself, and can be in no larger one.
        while let Some(state) = cuts.stranded.pop() {
            if !cuts.is_gone[state as usize] {
                if cuts.steps_left(state as usize).next().is_some() && unmet(&[state], &cuts) == 0 {
                    found(&[state], &cuts)?;
                }
                cuts.remove(state as usize);
            }
        }
        piece.retain(|&state| !cuts.is_gone[state as usize]);
        components.find(graph, &piece, |edge| !cuts.is_cut[edge], budget)?;
        let pieces_before = pieces.len();
        // All steps between components are cut first, so that what is removed from one changes no other.
        let is_broken: Vec<_> = components.iter().map(|members| cuts.isolate(members, &components)).collect();
        for (members, is_broken) in components.iter().zip(is_broken).filter(|(members, _)| members.len() > 1) {
            if is_broken {
                pieces.push(members.to_vec());
                continue;
            }
            let unmet = unmet(members, &cuts);
            if unmet == 0 {
                found(members, &cuts)?;
            } else if fair.fairness == Fairness::Strong {
                // A part can escape a strong constraint by leaving out the states where it is enabled. An unmet weak
                // one is enabled in them all.
                let owing =
                    members.iter().map(|&state| state as usize).filter(|&state| fair.enabled(state) & unmet != 0);
                owing.for_each(|state| cuts.remove(state));
                pieces.push(members.to_vec());
            }
        }
        if pieces.len() == pieces_before && !cuts.stranded.is_empty() {
            pieces.push(Vec::new());
        }
    }
    Ok(())
}
