//! Operations that combine diagrams value by value. Each has its base cases, then the cache, then the recursion,
//! which is as deep as there are levels.

use crate::forest::{BuiltIn, Call, Diagram, FALSE, Forest, LEAF, Operation, TRUE};
use crate::limits::Limits;

/// [`Forest::select`] has three operands, so in the cache this bit of the first stands for the operation's number.
const SELECT: u32 = 1 << 31;

impl<L: Limits> Forest<L> {
    /// Splits two diagrams at the higher of their levels.
    #[inline(always)]
    pub(crate) fn descend(
        &mut self,
        call: Call,
        mut below: impl FnMut(&mut Self, Diagram, Diagram) -> Diagram,
    ) -> Diagram {
        if let Some(answer) = self.recall(call) {
            return answer;
        }
        let a = self.with_level(call[1]);
        let b = self.with_level(call[2]);
        let level = a.1.min(b.1);
        let size = self.sizes[level as usize];
        if !self.spend(size) {
            return FALSE;
        }
        // Values next to each other often have the same children.
        let mut last_children = [LEAF; 2];
        let mut part = FALSE;
        for value in 0..size {
            let children = [self.child(a, level, value), self.child(b, level, value)];
            if children != last_children {
                last_children = children;
                part = below(self, children[0], children[1]);
            }
            self.pending.push(part);
        }
        let answer = self.branch(level);
        self.remember(call, answer)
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
        self.descend([BuiltIn::And as u32, a, b], Self::and)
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
        self.descend([BuiltIn::Or as u32, a, b], Self::or)
    }

    pub fn without(&mut self, a: Diagram, b: Diagram) -> Diagram {
        match (a, b) {
            (FALSE, _) | (_, TRUE) => FALSE,
            (_, FALSE) => a,
            _ if a == b => FALSE,
            _ => self.descend([BuiltIn::Without as u32, a, b], Self::without),
        }
    }

    pub fn not(&mut self, condition: Diagram) -> Diagram {
        self.without(TRUE, condition)
    }

    /// One diagram where a condition holds, and another elsewhere.
    #[inline(always)]
    pub fn select(&mut self, condition: Diagram, then: Diagram, otherwise: Diagram) -> Diagram {
        match condition {
            TRUE => then,
            FALSE => otherwise,
            _ if then == otherwise => then,
            _ => self.select_by_branch([condition, then, otherwise]),
        }
    }

    fn select_by_branch(&mut self, operands: [Diagram; 3]) -> Diagram {
        let call = [SELECT | operands[0], operands[1], operands[2]];
        if let Some(answer) = self.recall(call) {
            return answer;
        }
        let [condition, then, otherwise] = operands.map(|operand| self.with_level(operand));
        let level = condition.1.min(then.1).min(otherwise.1);
        let size = self.sizes[level as usize];
        if !self.spend(size) {
            return FALSE;
        }
        for value in 0..size {
            let child = |operand| self.child(operand, level, value);
            let part = self.select(child(condition), child(then), child(otherwise));
            self.pending.push(part);
        }
        let answer = self.branch(level);
        self.remember(call, answer)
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

    /// Combines two diagrams. `known` gives the result wherever it needs no more branching, which it must do once
    /// both are leaves.
    pub fn combine(
        &mut self,
        a: Diagram,
        b: Diagram,
        mut known: impl FnMut(&mut Self, Diagram, Diagram) -> Option<Diagram>,
    ) -> Diagram {
        let operation = self.fresh_operation();
        known(self, a, b).unwrap_or_else(|| self.combine_branches([operation.0, a, b], &mut known))
    }

    fn combine_branches(
        &mut self,
        call: Call,
        known: &mut impl FnMut(&mut Self, Diagram, Diagram) -> Option<Diagram>,
    ) -> Diagram {
        self.descend(call, |forest, a, b| match known(forest, a, b) {
            Some(answer) => answer,
            None => forest.combine_branches([call[0], a, b], known),
        })
    }

    /// A function of the two diagrams' values.
    pub fn zip(&mut self, a: Diagram, b: Diagram, mut f: impl FnMut(i64, i64) -> i64) -> Diagram {
        self.combine(a, b, |forest, a, b| {
            let value = f(forest.value(a)?, forest.value(b)?);
            Some(forest.leaf(value))
        })
    }

    /// A function of the diagram's value.
    pub fn map(&mut self, diagram: Diagram, mut f: impl FnMut(i64) -> i64) -> Diagram {
        self.zip(diagram, FALSE, |value, _| f(value))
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
}
