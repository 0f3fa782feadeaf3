//! A set that diagrams have found, kept apart from them until a space of bits wants it.

use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashMap;
use stabcheck_diagram::{Diagram as Root, FALSE, Forest, TRUE};
use stabcheck_verdict::{Budget, ResourceLimit, ensure_allocatable};

use super::arena::Diagram;
use super::levels::Cell;
use crate::base::set::Set;
use crate::dense::{Layout, Mask, unite};
use crate::system::radix::Radix;

/// About what one pass over the bits costs, which finding the set again would take at least.
const WORK_FOR_A_BLOCK: u64 = 32;
const LEAST_WORK: u64 = 1 << 20;

pub struct Snapshot {
    /// The cells of each digit, and the number of values at each level.
    cells: Vec<Vec<Cell>>,
    sizes: Vec<u32>,
    /// Each as its level and its children, which come before it. The two leaves come first, with no children.
    branches: Vec<(u32, Box<[u32]>)>,
    root: u32,
}

impl Snapshot {
    pub fn of(set: &Diagram) -> Self {
        let levels = set.arena().levels();
        let leaves = vec![(0, Box::default()); 2];
        let mut snapshot = Self { cells: levels.cells.clone(), sizes: levels.sizes.clone(), branches: leaves, root: 0 };
        let mut places = HashMap::from_iter([(FALSE, FALSE), (TRUE, TRUE)]);
        snapshot.root = set.arena().inspect(|forest| snapshot.copy(forest, set.root(), &mut places));
        snapshot
    }

    fn copy(&mut self, forest: &Forest, root: Root, places: &mut HashMap<Root, u32>) -> u32 {
        if let Some(&place) = places.get(&root) {
            return place;
        }
        let children = forest.children(root).iter().map(|&child| self.copy(forest, child, places)).collect();
        self.branches.push((forest.level(root), children));
        places.insert(root, self.branches.len() as u32 - 1);
        self.branches.len() as u32 - 1
    }

    /// `None` if the layout splits a digit, or if its blocks differ so much that this is no shortcut.
    pub fn to_bits(&self, layout: &Layout, budget: &Budget) -> Result<Option<Set>, ResourceLimit> {
        if layout.is_split() {
            return Ok(None);
        }
        ensure_allocatable((layout.blocks() * layout.words * size_of::<u64>()) as u128)?;
        let mut blocks = Blocks::new(self, layout, budget);
        blocks.forest.allow_work(LEAST_WORK + WORK_FOR_A_BLOCK * layout.blocks() as u64);
        Ok(blocks.fold(self).ok().map(|root| blocks.fill(self, root, layout)))
    }
}

/// Diagrams that test only the high digits, and whose leaves are the numbers of masks.
struct Blocks {
    forest: Forest,
    /// At the level of a low digit's cell, the states of a block that have each value.
    lanes: HashMap<u32, Vec<Mask>>,
    masks: Vec<Mask>,
    numbers: HashMap<Mask, i64>,
}

impl Blocks {
    fn new(snapshot: &Snapshot, layout: &Layout, budget: &Budget) -> Self {
        let mut lanes = HashMap::new();
        for &digit in &layout.low.digits {
            let of_digit = layout.masks(&layout.low.part(|other| other == digit));
            for cell in &snapshot.cells[digit] {
                let mut masks = vec![Mask::default(); snapshot.sizes[cell.level as usize] as usize];
                for (&value, mask) in cell.of_value.iter().zip(&of_digit) {
                    unite(&mut masks[value as usize], mask);
                }
                lanes.insert(cell.level, masks);
            }
        }
        let masks = vec![Mask::default(), layout.full()];
        let numbers = masks.iter().copied().zip(0..).collect();
        Self { forest: Forest::new(snapshot.sizes.clone(), budget.clone()), lanes, masks, numbers }
    }

    /// Moves the tests of low digits into the leaves.
    fn fold(&mut self, snapshot: &Snapshot) -> Result<Root, ResourceLimit> {
        let Self { forest, lanes, masks, numbers } = self;
        // One name for each cell and value, so that the forest's cache serves all the branches.
        let mut operations = HashMap::new();
        let mut folded = vec![FALSE, TRUE];
        for (level, children) in &snapshot.branches[folded.len()..] {
            let children = children.iter().map(|&child| folded[child as usize]);
            let Some(lanes) = lanes.get(level) else {
                forest.pending.extend(children);
                folded.push(forest.branch(*level));
                continue;
            };
            let mut union = FALSE;
            for (value, child) in children.enumerate().filter(|&(_, child)| child != FALSE) {
                let operation = *operations.entry((level, value)).or_insert_with(|| forest.fresh_operation());
                union = forest.apply(operation, union, child, &mut |earlier, child| {
                    let [earlier, child] = [earlier, child].map(|number| &masks[number as usize]);
                    let mask = std::array::from_fn(|at| earlier[at] | child[at] & lanes[value][at]);
                    *numbers.entry(mask).or_insert_with(|| {
                        masks.push(mask);
                        masks.len() as i64 - 1
                    })
                });
            }
            forest.check()?;
            folded.push(union);
        }
        Ok(folded[snapshot.root as usize])
    }

    fn fill(&self, snapshot: &Snapshot, root: Root, layout: &Layout) -> Set {
        let set = layout.empty_set();
        let Radix { digits, sizes, strides, .. } = &layout.high;
        let mut places = Vec::from_iter(0..digits.len());
        places.sort_by_key(|&place| snapshot.cells[digits[place]].first().map(|cell| cell.level));
        // What is left of the diagram, how many high digits are known, and the block that they make so far.
        let mut stack = vec![(root, 0, 0)];
        while let Some((diagram, known, block)) = stack.pop() {
            if diagram == FALSE {
                continue;
            }
            let Some(&place) = places.get(known) else {
                let mask = &self.masks[self.forest.value(diagram).expect("no low digit is left") as usize];
                let words = &set.words()[block as usize * layout.words..][..layout.words];
                words.iter().zip(mask).for_each(|(word, &bits)| word.store(bits, Relaxed));
                continue;
            };
            for value in (0..sizes[place]).rev() {
                let given = |rest, cell: &Cell| self.forest.given(rest, cell.level, cell.of_value[value as usize]);
                let rest = snapshot.cells[digits[place]].iter().fold(diagram, given);
                stack.push((rest, known + 1, block + value * strides[place]));
            }
        }
        set
    }
}
