//! Operations on diagrams. Each has its base cases, then the cache, then the recursion, which is as deep
//! as there are levels.

use crate::forest::{Diagram, FALSE, Forest, LEAF, TRUE};

/// The numbers of the operations in the cache. None is 0, which marks a free entry.
const AND: u32 = 1;
const OR: u32 = 2;
const WITHOUT: u32 = 3;
const BEFORE: u32 = 4;
const AFTER: u32 = 5;

/// Gives numbers to the operations that take a function. A number stands for one function for ever.
pub struct Operations(u32);

#[derive(Clone, Copy)]
pub struct Operation(u32);

impl Default for Operations {
    fn default() -> Self {
        Self(AFTER)
    }
}

impl Operations {
    pub fn fresh(&mut self) -> Operation {
        self.0 += 1;
        Operation(self.0)
    }
}

impl Forest {
    #[inline(always)]
    fn with_level(&self, diagram: Diagram) -> (Diagram, u32) {
        (diagram, self.level(diagram))
    }

    /// Splits two diagrams at the higher of their levels.
    #[inline(always)]
    fn descend(
        &mut self,
        [operation, a, b]: [u32; 3],
        mut below: impl FnMut(&mut Self, Diagram, Diagram) -> Diagram,
    ) -> Diagram {
        let question = [operation, a, b];
        if let Some(answer) = self.recall(question) {
            return answer;
        }
        let (a, b) = (self.with_level(a), self.with_level(b));
        let level = a.1.min(b.1);
        let size = self.sizes[level as usize];
        if !self.spend(size) {
            return FALSE;
        }
        let mut last = (LEAF, LEAF, FALSE);
        for value in 0..size {
            let (a, b) = (self.child(a, level, value), self.child(b, level, value));
            if (a, b) != (last.0, last.1) {
                last = (a, b, below(self, a, b));
            }
            self.pending.push(last.2);
        }
        let answer = self.branch(level);
        self.remember(question, answer)
    }

    #[inline(always)]
    pub fn and(&mut self, a: Diagram, b: Diagram) -> Diagram {
        match (a.min(b), a.max(b)) {
            (FALSE, _) => FALSE,
            (a, b) if a == TRUE || a == b => b,
            (a, b) => self.and_of_branches(a, b),
        }
    }

    fn and_of_branches(&mut self, a: Diagram, b: Diagram) -> Diagram {
        self.descend([AND, a, b], Self::and)
    }

    #[inline(always)]
    pub fn or(&mut self, a: Diagram, b: Diagram) -> Diagram {
        match (a.min(b), a.max(b)) {
            (TRUE, _) => TRUE,
            (a, b) if a == FALSE || a == b => b,
            (a, b) => self.or_of_branches(a, b),
        }
    }

    fn or_of_branches(&mut self, a: Diagram, b: Diagram) -> Diagram {
        self.descend([OR, a, b], Self::or)
    }

    pub fn without(&mut self, a: Diagram, b: Diagram) -> Diagram {
        match (a, b) {
            (FALSE, _) | (_, TRUE) => FALSE,
            (_, FALSE) => a,
            _ if a == b => FALSE,
            _ => self.descend([WITHOUT, a, b], Self::without),
        }
    }

    /// A function of the two diagrams' values.
    pub fn apply(
        &mut self,
        operation: Operation,
        a: Diagram,
        b: Diagram,
        f: &mut dyn FnMut(i64, i64) -> i64,
    ) -> Diagram {
        match (self.value(a), self.value(b)) {
            (Some(a), Some(b)) => self.leaf(f(a, b)),
            _ => self.descend([operation.0, a, b], |forest, a, b| forest.apply(operation, a, b, f)),
        }
    }

    /// The value at a level.
    pub fn variable(&mut self, level: u32) -> Diagram {
        self.pending.extend(0..self.sizes[level as usize]);
        self.branch(level)
    }

    /// Whether the value at a level is this one.
    pub fn is(&mut self, level: u32, value: u32) -> Diagram {
        self.pending.extend((0..self.sizes[level as usize]).map(|other| Diagram::from(other == value)));
        self.branch(level)
    }

    /// Whether a condition holds for some values at the hidden levels.
    pub fn exists(&mut self, operation: Operation, condition: Diagram, hidden: &dyn Fn(u32) -> bool) -> Diagram {
        let (question, level) = ([operation.0, condition, FALSE], self.level(condition));
        if level == LEAF {
            return condition;
        }
        if !hidden(level) {
            return self.descend(question, |forest, child, _| forest.exists(operation, child, hidden));
        }
        if let Some(answer) = self.recall(question) {
            return answer;
        }
        let mut answer = FALSE;
        for value in 0..self.sizes[level as usize] {
            if answer != TRUE && self.spend(1) {
                let part = self.exists(operation, self.child((condition, level), level, value), hidden);
                answer = self.or(answer, part);
            }
        }
        self.remember(question, answer)
    }

    /// What a relation leads from into a set. A digit's level after a step is just below its level before.
    /// The set reads only the digits before, and the result reads all that the relation does but those after.
    pub fn before(&mut self, relation: Diagram, set: Diagram, is_after: &[bool]) -> Diagram {
        if relation == FALSE || set == FALSE {
            return FALSE;
        }
        if relation == TRUE {
            return TRUE;
        }
        let (relation, set) = (self.with_level(relation), (set, self.level(set).saturating_add(1)));
        let level = relation.1.min(set.1);
        let size = self.sizes[level as usize];
        let question = [BEFORE, relation.0, set.0];
        // A digit has few values after a step, and their answers are remembered. Remembering this one too
        // would crowd out more than it saves.
        let is_remembered = !is_after[level as usize] || relation.1 != level;
        if is_remembered && let Some(answer) = self.recall(question) {
            return answer;
        }
        if !self.spend(size) {
            return FALSE;
        }
        let mut answer = FALSE;
        if is_after[level as usize] {
            for value in 0..size {
                let step = self.child(relation, level, value);
                if step != FALSE && answer != TRUE {
                    let part = self.before(step, self.child(set, level, value), is_after);
                    answer = self.or(answer, part);
                }
            }
        } else {
            for value in 0..size {
                let part = self.before(self.child(relation, level, value), set.0, is_after);
                self.pending.push(part);
            }
            answer = self.branch(level);
        }
        if is_remembered { self.remember(question, answer) } else { answer }
    }

    /// What a relation, which reads only digits, leads to from a set. See [`Forest::before`].
    pub fn after(&mut self, relation: Diagram, set: Diagram, is_after: &[bool]) -> Diagram {
        if relation == FALSE || set == FALSE {
            return FALSE;
        }
        if relation == TRUE {
            return TRUE;
        }
        let question = [AFTER, relation, set];
        if let Some(answer) = self.recall(question) {
            return answer;
        }
        let (relation, set) = (self.with_level(relation), self.with_level(set));
        let level = relation.1.min(set.1);
        let size = self.sizes[level as usize];
        if !self.spend(size) {
            return FALSE;
        }
        let mut answer = FALSE;
        for value in 0..size {
            let part = self.after(self.child(relation, level, value), self.child(set, level, value), is_after);
            if is_after[level as usize] { self.pending.push(part) } else { answer = self.or(answer, part) }
        }
        if is_after[level as usize] {
            answer = self.branch(level - 1);
        }
        self.remember(question, answer)
    }
}
