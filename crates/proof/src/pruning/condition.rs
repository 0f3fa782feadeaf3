//! The states of a node's neighbours in which it can make a move.
//!
//! A condition is an automaton that reads one neighbour after another. Each edge has a mask with a
//! bit for each class of that neighbour's states, so it is followed for all of them at once.

use std::ops::Range;
use std::rc::Rc;

use hashbrown::HashMap;

use crate::bits::{intersect, set_bit, words};
use crate::diagram::{Diagram, Diagrams};
use stabcheck_sat::meter::Limited;

/// A state of the automaton.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Condition(u32);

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
    const ACCEPT: Condition = Condition(0);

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
        let of_layer = |layer| {
            states.sort_unstable();
            states.dedup();
            let mut masks: Vec<_>;
            (masks, states) = states.iter().flat_map(|&state| self.edges(state, layer)).unzip();
            masks.sort_unstable();
            masks.dedup();
            masks
        };
        (0..self.layers.len()).map(of_layer).collect()
    }

    /// Whether some states of the neighbours meet both conditions. `known` keeps earlier answers.
    pub fn overlap(&self, conditions: [Condition; 2], known: &mut HashMap<[Condition; 2], bool>) -> bool {
        self.overlap_from(0, conditions, known)
    }

    fn overlap_from(&self, layer: usize, [a, b]: [Condition; 2], known: &mut HashMap<[Condition; 2], bool>) -> bool {
        if a == b {
            return true;
        }
        known.get(&[a, b]).copied().unwrap_or_else(|| {
            let overlap = self.edges(a, layer).any(|(of_a, after_a)| {
                let mut shared = self.edges(b, layer).filter(|(of_b, _)| intersect(of_a, of_b));
                shared.any(|(_, after_b)| self.overlap_from(layer + 1, [after_a, after_b], known))
            });
            known.insert([a, b], overlap);
            overlap
        })
    }
}

/// The leaves that a diagram can lead to, ascending, each with the condition that it does.
pub type Split = Rc<[(Diagram, Condition)]>;

/// Turns diagrams over the neighbours' digits into conditions.
pub struct Builder<'a> {
    pub conditions: Conditions,
    /// The digits of each neighbour.
    digits: Vec<Range<usize>>,
    /// The leaves that each diagram can lead to, ascending.
    leaves: &'a HashMap<Diagram, Vec<Diagram>>,
    /// The results of [`Self::split`], by the diagram and the layer.
    splits: HashMap<(Diagram, usize), Split>,
    split_bytes: usize,
    /// Each state by its layer, and the target and the mask of each of its edges.
    states: HashMap<Vec<u64>, Condition>,
}

impl<'a> Builder<'a> {
    pub fn new(digits: Vec<Range<usize>>, diagrams: &Diagrams<'_>, leaves: &'a HashMap<Diagram, Vec<Diagram>>) -> Self {
        let mut end = 0;
        let layer = |digits: &Range<usize>| {
            let start = end;
            end += words(digits.clone().map(|digit| diagrams.size(digit)).product());
            start..end
        };
        let layers = digits.iter().map(layer).collect();
        let conditions = Conditions { layers, states: vec![0..0; 1], edges: Vec::new(), masks: Vec::new() };
        Self { conditions, digits, leaves, splits: HashMap::new(), split_bytes: 0, states: HashMap::new() }
    }

    pub fn bytes(&self) -> usize {
        4 * self.conditions.bytes() + 64 * self.states.len() + self.split_bytes
    }

    /// `diagram` branches on no digit before those of this layer.
    pub fn split(&mut self, diagrams: &mut Diagrams<'_>, diagram: Diagram, layer: usize) -> Limited<Split> {
        if let Some(known) = self.splits.get(&(diagram, layer)) {
            return Ok(known.clone());
        }
        let split: Split = if layer == self.digits.len() {
            self.leaves[&diagram].iter().map(|&leaf| (leaf, Conditions::ACCEPT)).collect()
        } else {
            let width = self.conditions.layers[layer].len();
            let (branches, masks) = branches(diagrams, diagram, self.digits[layer].clone())?;
            let mut edges = Vec::new();
            for (&below, mask) in branches.iter().zip(masks.chunks(width)) {
                edges
                    .extend(self.split(diagrams, below, layer + 1)?.iter().map(|&(leaf, target)| (leaf, target, mask)));
            }
            diagrams.spend(edges.len() * (2 + width / 4))?;
            edges.sort_unstable_by_key(|&(leaf, target, _)| (leaf, target.0));
            let mut key = Vec::new();
            edges.chunk_by(|a, b| a.0 == b.0).map(|edges| (edges[0].0, self.state(layer, edges, &mut key))).collect()
        };
        self.split_bytes += 96 + 8 * split.len();
        self.splits.insert((diagram, layer), split.clone());
        Ok(split)
    }

    /// The state with these edges, which are sorted by their targets.
    fn state(&mut self, layer: usize, edges: &[(Diagram, Condition, &[u64])], key: &mut Vec<u64>) -> Condition {
        let width = edges[0].2.len();
        key.clear();
        key.push(layer as u64);
        for parallel in edges.chunk_by(|a, b| a.1 == b.1) {
            key.push(parallel[0].1.0.into());
            key.extend((0..width).map(|word| parallel.iter().fold(0, |union, (_, _, mask)| union | mask[word])));
        }
        let conditions = &mut self.conditions;
        *self.states.entry_ref(&key[..]).or_insert_with(|| {
            let start = conditions.edges.len() as u32;
            for edge in key[1..].chunks(1 + width) {
                conditions.edges.push(Edge { mask: conditions.masks.len() as u32, target: Condition(edge[0] as u32) });
                conditions.masks.extend(&edge[1..]);
            }
            conditions.states.push(start..conditions.edges.len() as u32);
            Condition(conditions.states.len() as u32 - 1)
        })
    }
}

/// The diagrams that are left once one neighbour's digits are fixed, and the mask of the classes that give each.
fn branches(diagrams: &mut Diagrams<'_>, diagram: Diagram, digits: Range<usize>) -> Limited<(Vec<Diagram>, Vec<u64>)> {
    let mut by_class = vec![diagram];
    for digit in digits {
        let mut finer = Vec::with_capacity(by_class.len() * diagrams.size(digit));
        for &above in &by_class {
            finer.extend((0..diagrams.size(digit)).map(|value| diagrams.child(above, digit, value)));
        }
        by_class = finer;
    }
    diagrams.spend(by_class.len())?;
    let mut distinct = by_class.clone();
    distinct.dedup();
    distinct.sort_unstable();
    distinct.dedup();
    let width = words(by_class.len());
    let mut masks = vec![0; distinct.len() * width];
    for (class, below) in by_class.iter().enumerate() {
        set_bit(&mut masks[distinct.partition_point(|other| other < below) * width..], class);
    }
    Ok((distinct, masks))
}
