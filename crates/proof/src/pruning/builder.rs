//! Turns diagrams over the neighbours' digits into conditions.

use std::ops::Range;
use std::rc::Rc;

use hashbrown::HashMap;
use stabcheck_diagram::{CallerLimits, Diagram, Forest};
use stabcheck_sat::meter::Limited;

use super::condition::{Condition, Conditions};
use crate::bits::{set_bit, words};

/// An entry of a hash table that owns a short list.
const BYTES_FOR_AN_ENTRY: usize = 64;

/// The leaves that some diagrams, and all their parts, can lead to.
#[derive(Default)]
pub struct Leaves {
    below: HashMap<Diagram, Vec<Diagram>>,
    listed: usize,
}

impl Leaves {
    /// Lists the leaves of a diagram and of its parts.
    pub fn find(&mut self, forest: &mut Forest<CallerLimits<'_>>, diagram: Diagram) -> Limited<()> {
        if self.below.contains_key(&diagram) {
            return Ok(());
        }
        let mut children = forest.children(diagram).to_vec();
        let size = children.len();
        let mut found = if size == 0 { vec![diagram] } else { Vec::new() };
        children.sort_unstable();
        children.dedup();
        for child in children {
            self.find(forest, child)?;
            found.extend(self.of(child));
        }
        forest.spend((size + found.len()) as u32);
        found.sort_unstable();
        found.dedup();
        found.shrink_to_fit();
        self.listed += found.len();
        self.below.insert(diagram, found);
        forest.check()
    }

    /// Ascending. They must have been found.
    pub fn of(&self, diagram: Diagram) -> &[Diagram] {
        &self.below[&diagram]
    }

    pub fn bytes(&self) -> usize {
        2 * size_of::<Diagram>() * self.listed + BYTES_FOR_AN_ENTRY * self.below.len()
    }
}

/// The leaves that a diagram can lead to, ascending, each with the condition that it does.
type Split = Rc<[(Diagram, Condition)]>;

/// An edge of the state that is being made for a leaf.
struct Link<'m> {
    leaf: Diagram,
    target: Condition,
    mask: &'m [u64],
}

pub struct ConditionBuilder<'a, 'w> {
    pub conditions: Conditions,
    /// The levels of each neighbour.
    levels: Vec<Range<u32>>,
    forest: &'a mut Forest<CallerLimits<'w>>,
    leaves: &'a Leaves,
    /// The results of [`Self::split`], by the diagram and the layer.
    splits: HashMap<(Diagram, usize), Split>,
    split_bytes: usize,
    /// Each state by its layer, and then the target and the mask of each of its edges.
    states: HashMap<Vec<u64>, Condition>,
    /// Room for one key of `states`.
    key: Vec<u64>,
}

impl<'a, 'w> ConditionBuilder<'a, 'w> {
    pub fn new(levels: Vec<Range<u32>>, forest: &'a mut Forest<CallerLimits<'w>>, leaves: &'a Leaves) -> Self {
        let mut layers = Vec::new();
        let mut first_word = 0;
        for neighbor in &levels {
            let classes = neighbor.clone().map(|level| forest.sizes[level as usize] as usize).product();
            layers.push(first_word..first_word + words(classes));
            first_word += words(classes);
        }
        Self {
            conditions: Conditions::new(layers),
            levels,
            forest,
            leaves,
            splits: HashMap::new(),
            split_bytes: 0,
            states: HashMap::new(),
            key: Vec::new(),
        }
    }

    /// Each mask is also in a key, and both may be in tables that are about to double.
    pub fn bytes(&self) -> usize {
        4 * self.conditions.bytes() + BYTES_FOR_AN_ENTRY * self.states.len() + self.split_bytes
    }

    /// The condition that a diagram leads to one of its leaves.
    pub fn condition(&mut self, diagram: Diagram, leaf: Diagram) -> Limited<Condition> {
        let split = self.split(diagram, 0)?;
        Ok(split[split.partition_point(|&(other, _)| other < leaf)].1)
    }

    /// `diagram` branches on no level above those of this layer.
    fn split(&mut self, diagram: Diagram, layer: usize) -> Limited<Split> {
        if let Some(known) = self.splits.get(&(diagram, layer)) {
            return Ok(known.clone());
        }
        let split = if layer == self.levels.len() {
            self.leaves.of(diagram).iter().map(|&leaf| (leaf, Conditions::ACCEPT)).collect()
        } else {
            self.split_by_neighbor(diagram, layer)?
        };
        self.split_bytes += BYTES_FOR_AN_ENTRY + size_of_val(&split[..]);
        self.splits.insert((diagram, layer), split.clone());
        Ok(split)
    }

    fn split_by_neighbor(&mut self, diagram: Diagram, layer: usize) -> Limited<Split> {
        let width = self.conditions.layers[layer].len();
        let (parts, masks) = self.parts(diagram, layer);
        let mut links = Vec::new();
        for (&part, mask) in parts.iter().zip(masks.chunks(width)) {
            let below = self.split(part, layer + 1)?;
            links.extend(below.iter().map(|&(leaf, target)| Link { leaf, target, mask }));
        }
        self.forest.spend((links.len() * (2 + width / 4)) as u32);
        self.forest.check()?;
        links.sort_unstable_by_key(|link| (link.leaf, link.target));
        let by_leaf = links.chunk_by(|a, b| a.leaf == b.leaf);
        Ok(by_leaf.map(|links| (links[0].leaf, self.state(layer, links))).collect())
    }

    /// The diagrams that are left once one neighbour's digits are fixed, and the mask of the classes that give each.
    fn parts(&mut self, diagram: Diagram, layer: usize) -> (Vec<Diagram>, Vec<u64>) {
        let mut by_class = vec![diagram];
        for level in self.levels[layer].clone() {
            let size = self.forest.sizes[level as usize];
            let mut finer = Vec::with_capacity(by_class.len() * size as usize);
            for &above in &by_class {
                finer.extend((0..size).map(|value| self.forest.given(above, level, value)));
            }
            by_class = finer;
        }
        self.forest.spend(by_class.len() as u32);
        // Most repeats are next to each other, and dropping those first leaves little to sort.
        let mut parts = by_class.clone();
        parts.dedup();
        parts.sort_unstable();
        parts.dedup();
        let width = words(by_class.len());
        let mut masks = vec![0; parts.len() * width];
        for (class, part) in by_class.iter().enumerate() {
            let position = parts.partition_point(|other| other < part);
            set_bit(&mut masks[position * width..], class);
        }
        (parts, masks)
    }

    /// The state with these edges, which are sorted by their targets. Those with one target become one edge.
    fn state(&mut self, layer: usize, links: &[Link<'_>]) -> Condition {
        let width = links[0].mask.len();
        self.key.clear();
        self.key.push(layer as u64);
        for parallel in links.chunk_by(|a, b| a.target == b.target) {
            self.key.push(parallel[0].target.0.into());
            for word in 0..width {
                self.key.push(parallel.iter().fold(0, |union, link| union | link.mask[word]));
            }
        }
        let edges = self.key[1..].chunks(1 + width).map(|edge| (&edge[1..], Condition(edge[0] as u32)));
        *self.states.entry_ref(&self.key[..]).or_insert_with(|| self.conditions.add(edges))
    }
}
