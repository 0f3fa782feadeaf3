//! The diagram of a term.

use hashbrown::HashMap;
use stabcheck_ground::{Op, Term, Terms};

use super::levels::Levels;
use stabcheck_diagram::Operations;
use stabcheck_diagram::{Diagram, FALSE, Forest, TRUE};

pub struct Compiler<'a> {
    pub forest: &'a mut Forest,
    pub operations: &'a mut Operations,
    pub levels: &'a Levels,
    terms: &'a Terms,
    known: HashMap<Term, Diagram>,
}

impl<'a> Compiler<'a> {
    pub fn new(forest: &'a mut Forest, operations: &'a mut Operations, levels: &'a Levels, terms: &'a Terms) -> Self {
        Self { forest, operations, levels, terms, known: HashMap::new() }
    }

    pub fn apply(&mut self, a: Diagram, b: Diagram, mut f: impl FnMut(i64, i64) -> i64) -> Diagram {
        self.forest.apply(self.operations.fresh(), a, b, &mut f)
    }

    pub fn exists(&mut self, condition: Diagram, hidden: impl Fn(u32) -> bool) -> Diagram {
        self.forest.exists(self.operations.fresh(), condition, &hidden)
    }

    /// The sum of `total`, and of `value` where the condition holds.
    pub fn add_where(&mut self, total: Diagram, condition: Diagram, value: Diagram) -> Diagram {
        let part = self.apply(condition, value, |condition, value| if condition != 0 { value } else { 0 });
        if total == FALSE { part } else { self.apply(total, part, i64::wrapping_add) }
    }

    /// Forgets the terms so far, whose diagrams may then be dropped.
    pub fn forget(&mut self) {
        self.known.clear();
    }

    /// `None` if it needs more than the digits of one state.
    pub fn compile(&mut self, root: Term) -> Option<Diagram> {
        for term in self.terms.below(&[root], |term| !self.known.contains_key(&term)) {
            if !self.known.contains_key(&term) {
                let diagram = self.operation(self.terms.op(term)).filter(|_| self.forest.spend(1))?;
                self.known.insert(term, diagram);
            }
        }
        Some(self.known[&root])
    }

    fn operation(&mut self, op: &Op) -> Option<Diagram> {
        Some(match op {
            Op::Constant(value) => self.forest.leaf(*value),
            Op::Digit(digit) => self.forest.variable(self.levels.digits[*digit]),
            Op::Sum(constant, parts) => {
                let constant = self.forest.leaf(*constant);
                parts.iter().fold(constant, |sum, &(part, factor)| {
                    self.apply(sum, self.known[&part], |sum, part| sum.wrapping_add(part.wrapping_mul(factor)))
                })
            }
            Op::Binary(binary, a, b) => self.apply(self.known[a], self.known[b], |a, b| binary.apply(a, b)),
            Op::Overflows(binary, a, b) => {
                self.apply(self.known[a], self.known[b], |a, b| binary.checked(a, b).is_none().into())
            }
            Op::Not(a) => self.forest.without(TRUE, self.known[a]),
            Op::And(parts) => parts.iter().fold(TRUE, |all, part| self.forest.and(all, self.known[part])),
            Op::If(condition, then, otherwise) => {
                let then = self.add_where(FALSE, self.known[condition], self.known[then]);
                let unless = self.forest.without(TRUE, self.known[condition]);
                self.add_where(then, unless, self.known[otherwise])
            }
            Op::Table(at, table) => {
                self.apply(self.known[at], FALSE, |at, _| table[(at.max(0) as usize).min(table.len() - 1)])
            }
            Op::Test(_) | Op::Next(_) | Op::Moved(..) | Op::Faults(_) | Op::Stable(_) => return None,
        })
    }
}
