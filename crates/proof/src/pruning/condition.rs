//! The states of a node's neighbours in which it can make a move.
//!
//! A condition is an automaton that reads one neighbour after another. Each edge has a mask with a
//! bit for each class of that neighbour's states, so it is followed for all of them at once.
//!
//! The automaton never changes. Pruning only clears bits in a mask that each move has for each neighbour, and one
//! walk through the automaton then narrows the other masks to match.

use std::ops::Range;

use hashbrown::HashMap;

use crate::bits::intersect;

/// A state of the automaton.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Condition(pub(super) u32);

#[derive(Clone, Copy)]
struct Edge {
    /// A position in [`Conditions::masks`].
    mask: u32,
    target: Condition,
}

pub struct Conditions {
    /// The words that each neighbour has in a move's masks.
    pub layers: Vec<Range<usize>>,
    /// The edges of each state.
    states: Vec<Range<u32>>,
    edges: Vec<Edge>,
    masks: Vec<u64>,
}

/// What [`Conditions::narrow`] reuses between calls.
#[derive(Default)]
pub struct Scratch {
    /// For each state, twice the number of the last call that came to it, plus 1 if it accepted.
    visits: Vec<u64>,
    calls: u64,
    supported: Vec<u64>,
}

impl Conditions {
    /// The one state that has read all the neighbours.
    pub const ACCEPT: Condition = Condition(0);

    pub fn new(layers: Vec<Range<usize>>) -> Self {
        let edges_of_accept = 0..0;
        Self { layers, states: vec![edges_of_accept], edges: Vec::new(), masks: Vec::new() }
    }

    /// Adds a state, given the mask and the target of each of its edges.
    pub fn add<'m>(&mut self, edges: impl Iterator<Item = (&'m [u64], Condition)>) -> Condition {
        let first = self.edges.len() as u32;
        for (mask, target) in edges {
            self.edges.push(Edge { mask: self.masks.len() as u32, target });
            self.masks.extend(mask);
        }
        self.states.push(first..self.edges.len() as u32);
        Condition(self.states.len() as u32 - 1)
    }

    /// The words in a move's masks.
    pub fn width(&self) -> usize {
        self.layers.last().map_or(0, |last| last.end)
    }

    pub fn bytes(&self) -> usize {
        8 * (self.states.len() + self.edges.len() + self.masks.len())
    }

    /// Keeps only the classes of each neighbour that meet the condition together with some class of
    /// each other neighbour, and tells whether any do. This is generalized arc consistency.
    pub fn narrow(&self, condition: Condition, masks: &mut [u64], scratch: &mut Scratch) -> bool {
        scratch.calls += 1;
        if scratch.visits.len() < self.states.len() {
            scratch.visits.resize(self.states.len(), 0);
        }
        scratch.supported.clear();
        scratch.supported.resize(masks.len(), 0);
        let is_met = self.accepts(condition, 0, masks, scratch);
        masks.copy_from_slice(&scratch.supported);
        is_met
    }

    fn accepts(&self, state: Condition, layer: usize, masks: &[u64], scratch: &mut Scratch) -> bool {
        if state == Self::ACCEPT {
            return true;
        }
        let visit = scratch.visits[state.0 as usize];
        if visit / 2 == scratch.calls {
            return visit % 2 == 1;
        }
        let words = self.layers[layer].clone();
        let allowed = &masks[words.clone()];
        let mut accepts = false;
        for (mask, target) in self.edges(state, layer) {
            if intersect(mask, allowed) && self.accepts(target, layer + 1, masks, scratch) {
                accepts = true;
                for ((supported, a), b) in scratch.supported[words.clone()].iter_mut().zip(mask).zip(allowed) {
                    *supported |= a & b;
                }
            }
        }
        scratch.visits[state.0 as usize] = 2 * scratch.calls + u64::from(accepts);
        accepts
    }

    fn edges(&self, state: Condition, layer: usize) -> impl Iterator<Item = (&[u64], Condition)> {
        let Range { start, end } = self.states[state.0 as usize];
        let width = self.layers[layer].len();
        self.edges[start as usize..end as usize]
            .iter()
            .map(move |edge| (&self.masks[edge.mask as usize..][..width], edge.target))
    }

    /// For each neighbour, the masks that some conditions test its class against.
    pub fn tests(&self, conditions: impl Iterator<Item = Condition>) -> Vec<Vec<&[u64]>> {
        let mut states: Vec<_> = conditions.collect();
        let mut tests = Vec::new();
        for layer in 0..self.layers.len() {
            states.sort_unstable();
            states.dedup();
            let mut masks = Vec::new();
            for state in std::mem::take(&mut states) {
                for (mask, target) in self.edges(state, layer) {
                    masks.push(mask);
                    states.push(target);
                }
            }
            masks.sort_unstable();
            masks.dedup();
            tests.push(masks);
        }
        tests
    }

    /// Whether some states of the neighbours meet both conditions. `known` keeps earlier answers.
    pub fn overlap(&self, conditions: [Condition; 2], known: &mut HashMap<[Condition; 2], bool>) -> bool {
        self.overlap_from(0, conditions, known)
    }

    fn overlap_from(&self, layer: usize, [a, b]: [Condition; 2], known: &mut HashMap<[Condition; 2], bool>) -> bool {
        if a == b {
            return true;
        }
        if let Some(&overlap) = known.get(&[a, b]) {
            return overlap;
        }
        for (mask_of_a, after_a) in self.edges(a, layer) {
            for (mask_of_b, after_b) in self.edges(b, layer) {
                if intersect(mask_of_a, mask_of_b) && self.overlap_from(layer + 1, [after_a, after_b], known) {
                    known.insert([a, b], true);
                    return true;
                }
            }
        }
        known.insert([a, b], false);
        false
    }
}
