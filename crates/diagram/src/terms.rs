//! The diagram of a term, which is its table of values with equal parts stored once.

use hashbrown::HashMap;
use stabcheck_ground::{Op, Term, Terms, Test};

use crate::forest::{Diagram, FALSE, Forest, TRUE};
use crate::limits::Limits;

/// The diagrams of the terms of one store.
pub struct TermDiagrams {
    /// The level of each digit.
    levels: Vec<u32>,
    known: HashMap<Term, Diagram>,
}

impl TermDiagrams {
    pub fn new(levels: Vec<u32>) -> Self {
        Self { levels, known: HashMap::new() }
    }

    /// Forgets the terms so far, whose diagrams may then be dropped.
    pub fn forget(&mut self) {
        self.known.clear();
    }

    /// `None` if one configuration does not decide the term, or if the forest meets a limit.
    pub fn of<L: Limits>(&mut self, forest: &mut Forest<L>, terms: &Terms, root: Term) -> Option<Diagram> {
        for term in terms.below(&[root], |term| !self.known.contains_key(&term)) {
            if !self.known.contains_key(&term) {
                self.add(forest, term, terms.op(term))?;
            }
        }
        Some(self.known[&root])
    }

    /// The same as [`Self::of`], for a term whose operands have been added.
    pub fn add<L: Limits>(&mut self, forest: &mut Forest<L>, term: Term, op: &Op) -> Option<Diagram> {
        let diagram = match op {
            Op::Digit(digit) => forest.variable(self.levels[*digit]),
            _ => of_operation(forest, op, |operand| self.get(operand))?,
        };
        forest.spend(1).then_some(())?;
        self.known.insert(term, diagram);
        Some(diagram)
    }

    /// The diagram of a term that has been added.
    pub fn get(&self, term: Term) -> Diagram {
        self.known[&term]
    }
}

/// The diagram of an operation, given those of its operands. `None` unless they decide it, as they do not a digit.
pub fn of_operation<L: Limits>(forest: &mut Forest<L>, op: &Op, of: impl Fn(Term) -> Diagram) -> Option<Diagram> {
    Some(match op {
        Op::Constant(value) => forest.leaf(*value),
        Op::Sum(constant, parts) => {
            let mut sum = forest.leaf(*constant);
            for &(part, factor) in parts {
                // A sum cannot overflow, but for the meaningless values of a forest that has stopped.
                sum = forest.zip(sum, of(part), |sum, part| sum.wrapping_add(part.wrapping_mul(factor)));
            }
            sum
        }
        Op::Binary(binary, a, b) => forest.zip(of(*a), of(*b), |a, b| binary.apply(a, b)),
        Op::Overflows(binary, a, b) => forest.zip(of(*a), of(*b), |a, b| binary.checked(a, b).is_none().into()),
        Op::Not(a) => forest.not(of(*a)),
        Op::And(parts) => parts.iter().fold(TRUE, |all, &part| forest.and(all, of(part))),
        Op::If(condition, then, otherwise) => forest.select(of(*condition), of(*then), of(*otherwise)),
        Op::Table(index, table) => forest.map(of(*index), |index| table[(index.max(0) as usize).min(table.len() - 1)]),
        Op::Test(test) if test.quantities().is_empty() => of_test(forest, test, of)?,
        Op::Digit(_) | Op::Test(_) | Op::Next(_) | Op::Moved(..) | Op::Faults(_) | Op::Stable(_) => return None,
    })
}

/// A test may have any number of operands, so each leaf first gets a list of all their values.
fn of_test<L: Limits>(forest: &mut Forest<L>, test: &Test, of: impl Fn(Term) -> Diagram) -> Option<Diagram> {
    let mut operands = Vec::new();
    test.for_each_term(&mut |operand| operands.push(operand));
    operands.sort_unstable();
    operands.dedup();
    let mut lists = Lists::default();
    let mut listed = FALSE;
    for &operand in &operands {
        listed = forest.zip(listed, of(operand), |list, value| lists.extended(list, value));
    }
    forest.check().ok()?;
    Some(forest.map(listed, |list| {
        let value = |term| lists.get(list)[operands.binary_search(&term).expect("it is an operand")];
        let passes = test.decide(&value, &|_| unreachable!("it has no quantity"));
        passes.expect("exact values decide a comparison").into()
    }))
}

/// Lists of integers, numbered so that a leaf can stand for one. The empty list is number 0.
pub struct Lists {
    lists: Vec<Vec<i64>>,
    numbers: HashMap<(i64, i64), i64>,
}

impl Default for Lists {
    fn default() -> Self {
        Self { lists: vec![Vec::new()], numbers: HashMap::new() }
    }
}

impl Lists {
    pub fn get(&self, list: i64) -> &[i64] {
        &self.lists[list as usize]
    }

    pub fn all(&self) -> &[Vec<i64>] {
        &self.lists
    }

    /// The list with one more item at its end.
    pub fn extended(&mut self, list: i64, item: i64) -> i64 {
        *self.numbers.entry((list, item)).or_insert_with(|| {
            self.lists.push([&self.lists[list as usize][..], &[item]].concat());
            self.lists.len() as i64 - 1
        })
    }
}
