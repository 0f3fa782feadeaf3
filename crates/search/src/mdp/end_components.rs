//! The maximal fair end components, by trimming and splitting until nothing more falls away.

use bitvec::prelude::*;
use rayon::prelude::*;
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

    /// The constraints that no part of an unfair end component can satisfy, but that a part can escape by
    /// leaving out the states where they are enabled. `None` if no part of it is fair.
    fn escapable(&self, unmet: Constraints) -> Option<Constraints> {
        match self.fairness {
            Fairness::Strong => Some(unmet),
            // An unmet weak constraint is enabled in every state.
            Fairness::Weak | Fairness::Unfair | Fairness::Bounded(_) | Fairness::Random => None,
        }
    }
}

enum Piece {
    Done(SubMdp),
    /// To be refined without these states.
    Open(SubMdp, BitVec),
}

/// In the order of their first states.
pub fn end_components(
    fair: &FairMdp<'_>,
    predecessors: &Predecessors,
    budget: &Budget,
) -> Result<Vec<SubMdp>, ResourceLimit> {
    budget.enter(Phase::EndComponents);
    let whole = &fair.mdp.graph;
    let mut pieces = refine(whole, predecessors, bitvec![0; whole.states()], None, fair, budget)?;
    let mut done = Vec::new();
    while !pieces.is_empty() {
        let mut open = Vec::new();
        for piece in pieces {
            match piece {
                Piece::Done(part) => done.push(part),
                Piece::Open(part, without) => open.push((part, without)),
            }
        }
        let refined = open
            .into_par_iter()
            .map(|(part, without)| refine(&part.graph, &part.graph.predecessors(), without, Some(&part), fair, budget));
        pieces = refined.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
    }
    done.sort_unstable_by_key(|part| part.states[0]);
    Ok(done)
}

fn refine(
    graph: &SparseMdp,
    predecessors: &Predecessors,
    without: BitVec,
    within: Option<&SubMdp>,
    fair: &FairMdp<'_>,
    budget: &Budget,
) -> Result<Vec<Piece>, ResourceLimit> {
    budget.spend(graph.states() as u64)?;
    let trimmed = trim(graph, predecessors, without, within, budget)?;
    let components = Components::new(&trimmed.graph, budget)?;
    let mut place = vec![0; trimmed.states.len()];
    let sorted = |members: &[u32]| {
        let mut members = members.to_vec();
        members.sort_unstable();
        (0..).zip(&members).for_each(|(at, &state)| place[state as usize] = at);
        members
    };
    let members: Vec<_> = components.iter().map(sorted).collect();
    let piece = |(component, members): (usize, Vec<u32>)| {
        let stays = |step| trimmed.graph.outcomes(step).all(|target| components.of_state[target] as usize == component);
        let had: usize = members.iter().map(|&state| trimmed.graph.steps(state as usize).len()).sum();
        let part = extract(&trimmed.graph, Some(&trimmed), members, stays, &place);
        let mut without = bitvec![0; part.states.len()];
        if part.steps.len() < had {
            return (!part.steps.is_empty()).then_some(Piece::Open(part, without));
        }
        let states = part.states.iter().map(|&state| state as usize);
        let unmet = fair.unmet(states.clone(), part.steps.iter().map(|&step| step as usize));
        if unmet == 0 {
            return Some(Piece::Done(part));
        }
        let escapable = fair.escapable(unmet)?;
        states.enumerate().for_each(|(at, state)| without.set(at, fair.enabled(state) & escapable != 0));
        Some(Piece::Open(part, without))
    };
    Ok(members.into_par_iter().enumerate().filter_map(piece).collect())
}

/// The largest set, outside some states, in which each state has a step whose outcomes all stay in it.
pub fn largest_trap(graph: &SparseMdp, predecessors: &Predecessors, excluded: BitVec) -> BitVec {
    !outside_trap(graph, predecessors, excluded).0
}

/// The states that are not in the [`largest_trap`], and the steps that may lead to one of those.
fn outside_trap(graph: &SparseMdp, predecessors: &Predecessors, mut gone: BitVec) -> (BitVec, BitVec) {
    let mut left: Vec<_> = (0..graph.states()).map(|state| graph.steps(state).len() as u32).collect();
    let mut stack: Vec<_> =
        (0..graph.states() as u32).filter(|&state| gone[state as usize] || left[state as usize] == 0).collect();
    stack.iter().for_each(|&state| gone.set(state as usize, true));
    let mut leaves = bitvec![0; graph.step_count()];
    while let Some(state) = stack.pop() {
        for (step, source) in predecessors.steps_into(state as usize) {
            if !leaves.replace(step, true) {
                left[source] -= 1;
                if left[source] == 0 && !gone.replace(source, true) {
                    stack.push(source as u32);
                }
            }
        }
    }
    (gone, leaves)
}

/// The [`largest_trap`], with the steps that stay in it.
fn trim(
    graph: &SparseMdp,
    predecessors: &Predecessors,
    gone: BitVec,
    within: Option<&SubMdp>,
    budget: &Budget,
) -> Result<SubMdp, ResourceLimit> {
    let (gone, leaves) = outside_trap(graph, predecessors, gone);
    let members: Vec<_> = gone.iter_zeros().map(|state| state as u32).collect();
    let mut place = vec![0; graph.states()];
    (0..).zip(&members).for_each(|(at, &state)| place[state as usize] = at);
    // It is held up to four times over: as pieces, backwards, trimmed again and split again.
    let bytes = |&state: &u32| {
        let staying = graph.steps(state as usize).filter(|&step| !leaves[step]);
        16 + staying.map(|step| 8 + 4 * graph.edges(step).len() as u128).sum::<u128>()
    };
    budget.claim(4 * members.iter().map(bytes).sum::<u128>())?;
    Ok(extract(graph, within, members, |step| !leaves[step], &place))
}

/// `place` gives each member's position among the members.
fn extract(
    graph: &SparseMdp,
    within: Option<&SubMdp>,
    members: Vec<u32>,
    keeps: impl Fn(usize) -> bool,
    place: &[u32],
) -> SubMdp {
    let mut part = SubMdp { graph: SparseMdp::default(), states: members, steps: Vec::new() };
    for state in &mut part.states {
        for step in graph.steps(*state as usize).filter(|&step| keeps(step)) {
            part.graph.push_step(graph.outcomes(step).map(|target| place[target]));
            part.steps.push(within.map_or(step as u32, |within| within.steps[step]));
        }
        part.graph.end_state();
        *state = within.map_or(*state, |within| within.states[*state as usize]);
    }
    part
}
