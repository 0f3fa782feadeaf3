//! Operations that hide levels: quantifiers, and the images of a set under a relation.
//!
//! In a relation, the level of a digit after a step is just below its level before, and `is_after` tells which
//! levels those are. A set reads only the digits before.

use crate::forest::{BuiltIn, Diagram, FALSE, Forest, LEAF, Operation, TRUE};
use crate::limits::Limits;

impl<L: Limits> Forest<L> {
    /// Whether a condition holds for some values at the hidden levels.
    pub fn exists(&mut self, operation: Operation, condition: Diagram, hidden: &dyn Fn(u32) -> bool) -> Diagram {
        self.and_exists(operation, condition, TRUE, hidden)
    }

    /// Whether two conditions hold together for some values at the hidden levels. Their conjunction, which may be
    /// much larger, is never made.
    pub fn and_exists(
        &mut self,
        operation: Operation,
        a: Diagram,
        b: Diagram,
        hidden: &dyn Fn(u32) -> bool,
    ) -> Diagram {
        if a == FALSE || b == FALSE {
            return FALSE;
        }
        let call = [operation.0, a, b];
        let a = self.with_level(a);
        let b = self.with_level(b);
        let level = a.1.min(b.1);
        if level == LEAF {
            return TRUE;
        }
        if !hidden(level) {
            return self.descend(call, |forest, a, b| forest.and_exists(operation, a, b, hidden));
        }
        if let Some(answer) = self.recall(call) {
            return answer;
        }
        let mut answer = FALSE;
        let mut last_children = [LEAF; 2];
        for value in 0..self.sizes[level as usize] {
            if answer == TRUE || !self.spend(1) {
                break;
            }
            let children = [self.child(a, level, value), self.child(b, level, value)];
            if children != last_children {
                last_children = children;
                let part = self.and_exists(operation, children[0], children[1], hidden);
                answer = self.or(answer, part);
            }
        }
        self.remember(call, answer)
    }

    /// What a relation leads from into a set. The result reads all that the relation does, but for the digits after.
    pub fn before(&mut self, relation: Diagram, set: Diagram, is_after: &[bool]) -> Diagram {
        if relation == FALSE || set == FALSE {
            return FALSE;
        }
        if relation == TRUE {
            return TRUE;
        }
        let call = [BuiltIn::Before as u32, relation, set];
        let relation = self.with_level(relation);
        // The set is taken as it is after the step, one level down.
        let set = (set, self.level(set).saturating_add(1));
        let level = relation.1.min(set.1);
        let size = self.sizes[level as usize];
        // A digit has few values after a step, and their answers are remembered. Remembering this one too
        // would crowd out more than it saves.
        let is_remembered = !is_after[level as usize] || relation.1 != level;
        if is_remembered && let Some(answer) = self.recall(call) {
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
        if is_remembered { self.remember(call, answer) } else { answer }
    }

    /// What a relation, which reads only digits, leads to from a set.
    #[inline(always)]
    pub fn after(&mut self, relation: Diagram, set: Diagram, is_after: &[bool]) -> Diagram {
        match (relation, set) {
            (FALSE, _) | (_, FALSE) => FALSE,
            (TRUE, _) => TRUE,
            _ => self.after_branch(relation, set, is_after),
        }
    }

    fn after_branch(&mut self, relation: Diagram, set: Diagram, is_after: &[bool]) -> Diagram {
        let call = [BuiltIn::After as u32, relation, set];
        if let Some(answer) = self.recall(call) {
            return answer;
        }
        let relation = self.with_level(relation);
        let set = self.with_level(set);
        let level = relation.1.min(set.1);
        let size = self.sizes[level as usize];
        if !self.spend(size) {
            return FALSE;
        }
        let mut answer = FALSE;
        if is_after[level as usize] {
            for value in 0..size {
                let part = self.after(self.child(relation, level, value), set.0, is_after);
                self.pending.push(part);
            }
            answer = self.branch(level - 1);
        } else {
            for value in 0..size {
                let part = self.after(self.child(relation, level, value), self.child(set, level, value), is_after);
                answer = self.or(answer, part);
            }
        }
        self.remember(call, answer)
    }
}
