//! A decision diagram that has been copied out of its forest.

use hashbrown::HashMap;
use stabcheck_diagram::{Diagram, Forest, Limits};

/// The position of a branch in [`FlatDiagram::cells`], or else a value with [`IS_VALUE`] set.
pub type Pointer = u32;
const IS_VALUE: Pointer = 1 << 31;

/// A function of some numbered inputs. Equal functions that ask their inputs in the same order are equal here.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FlatDiagram {
    /// Each branch as its input and then its children.
    cells: Vec<u32>,
    pub(super) root: Pointer,
}

impl FlatDiagram {
    /// `input_of` gives the input that a level stands for, and `value_of` the value that a leaf does.
    pub fn new(
        forest: &Forest<impl Limits>,
        diagram: Diagram,
        input_of: &dyn Fn(u32) -> u32,
        value_of: &mut dyn FnMut(i64) -> u32,
    ) -> Self {
        let mut copier = Copier { forest, input_of, value_of, cells: Vec::new(), copied: HashMap::new() };
        let root = copier.copy(diagram);
        Self { cells: copier.cells, root }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.cells[..])
    }

    #[inline]
    pub fn at(&self, inputs: &[u32]) -> u32 {
        let mut entry = self.root;
        while entry < IS_VALUE {
            let input = self.cells[entry as usize];
            entry = self.cells[(entry + 1 + inputs[input as usize]) as usize];
        }
        entry - IS_VALUE
    }

    /// What is left once an input is known. Those that are asked before it must be known already.
    pub(super) fn child(&self, entry: Pointer, input: usize, value: u32) -> Pointer {
        if entry < IS_VALUE && self.cells[entry as usize] as usize == input {
            self.cells[(entry + 1 + value) as usize]
        } else {
            entry
        }
    }

    /// `levels` has the level of each input.
    pub fn to_diagram(&self, forest: &mut Forest<impl Limits>, levels: &[u32]) -> Diagram {
        self.plant(self.root, forest, levels, &mut HashMap::new())
    }

    fn plant(
        &self,
        entry: Pointer,
        forest: &mut Forest<impl Limits>,
        levels: &[u32],
        done: &mut HashMap<Pointer, Diagram>,
    ) -> Diagram {
        if entry >= IS_VALUE {
            return forest.leaf((entry - IS_VALUE).into());
        }
        if let Some(&diagram) = done.get(&entry) {
            return diagram;
        }
        let level = levels[self.cells[entry as usize] as usize];
        for value in 0..forest.sizes[level as usize] {
            let child = self.plant(self.cells[(entry + 1 + value) as usize], forest, levels, done);
            forest.pending.push(child);
        }
        let diagram = forest.branch(level);
        done.insert(entry, diagram);
        diagram
    }
}

pub(super) fn is_false(entry: Pointer) -> bool {
    entry == IS_VALUE
}

struct Copier<'a, L> {
    forest: &'a Forest<L>,
    input_of: &'a dyn Fn(u32) -> u32,
    value_of: &'a mut dyn FnMut(i64) -> u32,
    cells: Vec<u32>,
    copied: HashMap<Diagram, Pointer>,
}

impl<L: Limits> Copier<'_, L> {
    fn copy(&mut self, diagram: Diagram) -> Pointer {
        if let Some(leaf) = self.forest.value(diagram) {
            return IS_VALUE + (self.value_of)(leaf);
        }
        if let Some(&entry) = self.copied.get(&diagram) {
            return entry;
        }
        let children = self.forest.children(diagram);
        let entry = self.cells.len() as Pointer;
        self.cells.push((self.input_of)(self.forest.level(diagram)));
        self.cells.resize(self.cells.len() + children.len(), 0);
        for (value, &child) in children.iter().enumerate() {
            self.cells[entry as usize + 1 + value] = self.copy(child);
        }
        self.copied.insert(diagram, entry);
        entry
    }
}
