//! The images of a set under a relation that mentions only the cells that it may change.

use stabcheck_diagram::{Diagram as Root, FALSE, Forest};

use super::levels::LevelKind;
use crate::base::hash;

/// What a relation may change. Every other cell keeps its value.
pub struct Frame {
    /// Tells this frame from the others in the cache.
    pub id: u32,
    /// By level, whether it is that of a changing cell before the step.
    pub changes: Vec<bool>,
    /// No label and no changing cell is at this level or below it.
    pub end: u32,
}

/// Whether an image says which decisions lead into a set, or only from which states some do.
#[derive(Clone, Copy, PartialEq)]
pub enum Labels {
    Kept,
    Hidden,
}

/// The operation with its frame, and up to three operands.
type Call = [u32; 4];

/// Recent answers. A new one takes the place of any other with its hash.
pub struct Cache {
    answers: Vec<(Call, Root)>,
    /// The answers since it last grew.
    added: usize,
    most: usize,
}

impl Cache {
    pub fn new() -> Self {
        const FIRST_SIZE: usize = 1 << 10;
        Self { answers: vec![Default::default(); FIRST_SIZE], added: 0, most: FIRST_SIZE }
    }

    pub fn allow(&mut self, bytes: u64) {
        self.most = bytes as usize / size_of::<(Call, Root)>();
    }

    pub fn clear(&mut self) {
        self.answers.fill(Default::default());
        self.added = 0;
    }

    #[inline(always)]
    fn place(&self, call: Call) -> usize {
        let word = |high: u32, low: u32| u64::from(high) << u32::BITS | u64::from(low);
        hash::of_words(&[word(call[0], call[1]), word(call[2], call[3])]) as usize & (self.answers.len() - 1)
    }

    /// No call has a relation that is false, so a free entry matches none.
    #[inline(always)]
    fn recall(&self, call: Call) -> Option<Root> {
        let (cached, answer) = self.answers[self.place(call)];
        (cached == call).then_some(answer)
    }

    #[inline(always)]
    fn remember(&mut self, call: Call, answer: Root) -> Root {
        self.added += 1;
        if self.added > self.answers.len() && 2 * self.answers.len() <= self.most {
            self.answers.extend_from_within(..);
            self.added = 0;
        }
        let place = self.place(call);
        self.answers[place] = (call, answer);
        answer
    }
}

/// One image that is being worked out. If the forest meets a limit, the cache is left with wrong answers.
pub struct Image<'a> {
    pub forest: &'a mut Forest,
    pub cache: &'a mut Cache,
    pub kinds: &'a [LevelKind],
    pub frame: &'a Frame,
}

impl Image<'_> {
    #[inline(always)]
    fn with_level(&self, root: Root) -> (Root, u32) {
        (root, self.forest.level(root))
    }

    /// The level at which to branch, given the highest one of the operands. A cell is taken whole.
    #[inline(always)]
    fn cell_at(&self, level: u32) -> u32 {
        level - u32::from(self.kinds[level as usize] == LevelKind::After)
    }

    /// Where `care` holds and the relation leads into the target. `care` may read labels, and the target may not.
    #[inline(always)]
    pub fn before(&mut self, relation: Root, target: Root, care: Root, labels: Labels) -> Root {
        if relation == FALSE || target == FALSE || care == FALSE {
            return FALSE;
        }
        self.before_by_branch(relation, target, care, labels)
    }

    fn before_by_branch(&mut self, relation: Root, target: Root, care: Root, labels: Labels) -> Root {
        let relation = self.with_level(relation);
        let target = self.with_level(target);
        let care = self.with_level(care);
        let top = relation.1.min(target.1).min(care.1);
        if top >= self.frame.end {
            let both = self.forest.and(target.0, care.0);
            return self.forest.and(relation.0, both);
        }
        let call = [self.frame.id << 1 | labels as u32, relation.0, target.0, care.0];
        if let Some(answer) = self.cache.recall(call) {
            return answer;
        }
        let level = self.cell_at(top);
        let size = self.forest.sizes[level as usize];
        if !self.forest.spend(size) {
            return FALSE;
        }
        let changes = self.frame.changes[level as usize];
        let is_hidden = labels == Labels::Hidden && self.kinds[level as usize] == LevelKind::Label;
        let mut union = FALSE;
        let mut last_operands = [FALSE; 3];
        let mut part = FALSE;
        for value in 0..size {
            let step = self.forest.child(relation, level, value);
            let wanted = self.forest.child(care, level, value);
            let rest = if changes { target.0 } else { self.forest.child(target, level, value) };
            if [step, rest, wanted] != last_operands {
                last_operands = [step, rest, wanted];
                part = if changes {
                    self.before_any_value(level, step, target, wanted, labels)
                } else {
                    self.before(step, rest, wanted, labels)
                };
            }
            if is_hidden {
                union = self.forest.or(union, part);
            } else {
                self.forest.pending.push(part);
            }
        }
        let answer = if is_hidden { union } else { self.forest.branch(level) };
        self.cache.remember(call, answer)
    }

    /// The same once a changing cell's value before the step is known. The target comes with its level.
    #[inline(always)]
    fn before_any_value(
        &mut self,
        level: u32,
        relation: Root,
        target: (Root, u32),
        care: Root,
        labels: Labels,
    ) -> Root {
        if relation == FALSE || care == FALSE {
            return FALSE;
        }
        let relation = self.with_level(relation);
        let mut union = FALSE;
        for value in 0..self.forest.sizes[level as usize] {
            let step = self.forest.child(relation, level + 1, value);
            if step != FALSE {
                self.forest.spend(1);
                let part = self.before(step, self.forest.child(target, level, value), care, labels);
                union = self.forest.or(union, part);
            }
        }
        union
    }

    /// What a relation without labels leads to from a set.
    #[inline(always)]
    pub fn after(&mut self, relation: Root, source: Root) -> Root {
        if relation == FALSE || source == FALSE { FALSE } else { self.after_by_branch(relation, source) }
    }

    fn after_by_branch(&mut self, relation: Root, source: Root) -> Root {
        let relation = self.with_level(relation);
        let source = self.with_level(source);
        let top = relation.1.min(source.1);
        if top >= self.frame.end {
            return self.forest.and(relation.0, source.0);
        }
        // No call of `before` cares for nothing.
        let call = [self.frame.id << 1, relation.0, source.0, FALSE];
        if let Some(answer) = self.cache.recall(call) {
            return answer;
        }
        let level = self.cell_at(top);
        let size = self.forest.sizes[level as usize];
        if !self.forest.spend(size) {
            return FALSE;
        }
        let first = self.forest.pending.len();
        self.forest.pending.resize(first + size as usize, FALSE);
        for value in 0..size {
            let step = self.forest.child(relation, level, value);
            let rest = self.forest.child(source, level, value);
            if step == FALSE || rest == FALSE {
                continue;
            }
            if !self.frame.changes[level as usize] {
                self.forest.pending[first + value as usize] = self.after(step, rest);
                continue;
            }
            let step = self.with_level(step);
            for next in 0..size {
                let step = self.forest.child(step, level + 1, next);
                if step != FALSE {
                    self.forest.spend(1);
                    let part = self.after(step, rest);
                    let place = first + next as usize;
                    self.forest.pending[place] = self.forest.or(self.forest.pending[place], part);
                }
            }
        }
        let answer = self.forest.branch(level);
        self.cache.remember(call, answer)
    }
}
