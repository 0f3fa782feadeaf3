//! From a diagram to a set of bits.

use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashMap;

use super::levels::Levels;
use crate::base::set::Set;
use crate::dense::{Layout, Mask};
use crate::system::radix::Radix;
use stabcheck_diagram::{Diagram, FALSE, Forest, TRUE};
use stabcheck_diagram::{Operation, Operations};

/// A set as a diagram that tests only the high digits, and whose leaves are the numbers of masks.
pub struct Blocks {
    root: Diagram,
    masks: Vec<Mask>,
}

struct Folder<'a> {
    forest: &'a mut Forest,
    /// At the level of a low digit, the states of a block that have each value.
    lanes: HashMap<u32, Vec<(Mask, Operation)>>,
    masks: Vec<Mask>,
    numbers: HashMap<Mask, i64>,
    folded: HashMap<Diagram, Diagram>,
}

impl Folder<'_> {
    fn fold(&mut self, set: Diagram) -> Diagram {
        if set == FALSE || set == TRUE {
            return set;
        }
        if let Some(&folded) = self.folded.get(&set) {
            return folded;
        }
        let level = self.forest.level(set);
        let mut folded = FALSE;
        for value in 0..self.forest.sizes[level as usize] {
            let child = self.fold(self.forest.child((set, level), level, value));
            match self.lanes.get(&level).map(|lanes| &lanes[value as usize]) {
                None => self.forest.pending.push(child),
                Some(_) if child == FALSE => {}
                Some((lanes, operation)) => {
                    folded = self.forest.apply(*operation, folded, child, &mut |earlier, child| {
                        let (earlier, child) = (&self.masks[earlier as usize], &self.masks[child as usize]);
                        let mask = std::array::from_fn(|at| earlier[at] | child[at] & lanes[at]);
                        *self.numbers.entry(mask).or_insert_with(|| {
                            self.masks.push(mask);
                            self.masks.len() as i64 - 1
                        })
                    });
                    self.forest.spend(8);
                }
            }
        }
        if !self.lanes.contains_key(&level) {
            folded = self.forest.branch(level);
        }
        self.folded.insert(set, folded);
        folded
    }
}

impl Blocks {
    pub fn new(
        forest: &mut Forest,
        operations: &mut Operations,
        levels: &Levels,
        layout: &Layout,
        set: Diagram,
    ) -> Self {
        let sizes: Vec<_> = levels.digits.iter().map(|&level| levels.sizes[level as usize].into()).collect();
        let of_digit = |&digit: &usize| {
            let masks = layout.masks(&Radix::new(vec![digit], &sizes));
            (levels.digits[digit], masks.into_iter().map(|mask| (mask, operations.fresh())).collect())
        };
        let lanes = layout.low.digits.iter().map(of_digit).collect();
        let masks = vec![Mask::default(), layout.full()];
        let numbers = masks.iter().copied().zip(0..).collect();
        let mut folder = Folder { forest, lanes, masks, numbers, folded: HashMap::new() };
        Self { root: folder.fold(set), masks: folder.masks }
    }

    pub fn to_set(&self, forest: &Forest, levels: &Levels, layout: &Layout) -> Set {
        let set = Set::empty(layout.blocks() * layout.block_bits());
        let mut high: Vec<_> = layout
            .high
            .digits
            .iter()
            .zip(&layout.high.strides)
            .map(|(&digit, &by)| (levels.digits[digit], by))
            .collect();
        high.sort_unstable();
        let mut stack = vec![(self.root, 0, 0)];
        while let Some((diagram, depth, block)) = stack.pop() {
            if diagram == FALSE {
                continue;
            }
            let Some(&(level, stride)) = high.get(depth) else {
                let mask = &self.masks[forest.value(diagram).expect("no low digit is left") as usize];
                let words = &set.words()[block as usize * layout.words..][..layout.words];
                words.iter().zip(mask).for_each(|(word, &bits)| word.store(bits, Relaxed));
                continue;
            };
            let top = (diagram, forest.level(diagram));
            let child = |value| (forest.child(top, level, value), depth + 1, block + u64::from(value) * stride);
            stack.extend((0..forest.sizes[level as usize]).rev().map(child));
        }
        set
    }
}
