//! The maximal fair end components, by trimming and splitting until nothing more falls away.

use bitvec::prelude::*;
use rayon::prelude::*;
use stabcheck_lang::Fairness;
use stabcheck_verdict::{Budget, Stopped};

use super::{Backwards, Components, Graph};
use crate::system::Duties;

/// Some states and steps of a graph, as a graph of their own.
pub struct Part {
    pub graph: Graph,
    /// Their numbers in the whole, ascending.
    pub states: Vec<u32>,
    pub steps: Vec<u32>,
}

/// What fairness asks of an end component.
pub struct Fair<'a> {
    pub fairness: Fairness,
    pub graph: &'a Graph,
    pub labels: &'a [u32],
    /// By label.
    pub serves: Vec<Duties>,
}

impl Fair<'_> {
    pub fn served(&self, step: usize) -> Duties {
        self.serves[self.labels[step] as usize]
    }

    pub fn owed(&self, state: usize) -> Duties {
        self.graph.steps(state).fold(0, |owed, step| owed | self.served(step))
    }

    /// What a scheduler that stays among these states, by these steps, would owe and never give.
    pub fn neglected(&self, states: impl Iterator<Item = usize>, steps: impl Iterator<Item = usize>) -> Duties {
        let owed = states.map(|state| self.owed(state));
        let owed = match self.fairness {
            Fairness::Weak => owed.fold(Duties::MAX, |always, owed| always & owed),
            Fairness::Strong => owed.fold(0, |ever, owed| ever | owed),
            _ => return 0,
        };
        steps.fold(owed, |left, step| left & !self.served(step))
    }
}

enum Piece {
    Done(Part),
    /// To be refined without these states.
    Open(Part, BitVec),
}

/// In the order of their first states.
pub fn end_components(fair: &Fair<'_>, backwards: &Backwards, budget: &Budget) -> Result<Vec<Part>, Stopped> {
    let whole = fair.graph;
    let mut pieces = refine(whole, backwards, bitvec![0; whole.states()], None, fair, budget)?;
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
            .map(|(part, without)| refine(&part.graph, &part.graph.backwards(), without, Some(&part), fair, budget));
        pieces = refined.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
    }
    done.sort_unstable_by_key(|part| part.states[0]);
    Ok(done)
}

fn refine(
    graph: &Graph,
    backwards: &Backwards,
    without: BitVec,
    within: Option<&Part>,
    fair: &Fair<'_>,
    budget: &Budget,
) -> Result<Vec<Piece>, Stopped> {
    budget.spend(graph.states() as u64)?;
    let trimmed = trim(graph, backwards, without, within, budget)?;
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
        match (fair.neglected(states.clone(), part.steps.iter().map(|&step| step as usize)), fair.fairness) {
            (0, _) => Some(Piece::Done(part)),
            (neglected, Fairness::Strong) => {
                states.enumerate().for_each(|(at, state)| without.set(at, fair.owed(state) & neglected != 0));
                Some(Piece::Open(part, without))
            }
            // No smaller part is weakly fair either.
            _ => None,
        }
    };
    Ok(members.into_par_iter().enumerate().filter_map(piece).collect())
}

/// The largest part, outside some states, in which each state has a step that stays in it.
fn trim(
    graph: &Graph,
    backwards: &Backwards,
    mut gone: BitVec,
    within: Option<&Part>,
    budget: &Budget,
) -> Result<Part, Stopped> {
    let mut left: Vec<_> = (0..graph.states()).map(|state| graph.steps(state).len() as u32).collect();
    let mut stack: Vec<_> =
        (0..graph.states() as u32).filter(|&state| gone[state as usize] || left[state as usize] == 0).collect();
    stack.iter().for_each(|&state| gone.set(state as usize, true));
    let mut leaves = bitvec![0; graph.step_count()];
    while let Some(state) = stack.pop() {
        for (step, source) in backwards.steps_into(state as usize) {
            if !leaves.replace(step, true) {
                left[source] -= 1;
                if left[source] == 0 && !gone.replace(source, true) {
                    stack.push(source as u32);
                }
            }
        }
    }
    let (members, mut place): (Vec<_>, _) = (gone.iter_zeros().map(|state| state as u32).collect(), left);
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
    graph: &Graph,
    within: Option<&Part>,
    members: Vec<u32>,
    keeps: impl Fn(usize) -> bool,
    place: &[u32],
) -> Part {
    let mut part = Part { graph: Graph::new(), states: members, steps: Vec::new() };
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
