//! One way through a move's statements, as far as it has been unrolled.

use std::rc::Rc;

use stabcheck_lang::model::{LocalId, Operator};

use crate::{Real, Term};

#[derive(Clone)]
pub(crate) enum Value {
    Term(Term),
    Real(Real),
    /// A collection: those of these items that are present, in order.
    Sequence(Rc<[Item]>),
}

/// A condition under which the item is in its list, and the item.
pub(crate) type Item = (Term, Value);

impl Value {
    /// Where the model has failed, a term may stand for a collection. It then has no items.
    pub fn items(&self) -> &[Item] {
        match self {
            Self::Sequence(items) => items,
            Self::Term(_) | Self::Real(_) => &[],
        }
    }

    /// A copy with each of its terms replaced.
    pub fn map(&self, f: &mut dyn FnMut(Term) -> Term) -> Self {
        match self {
            Self::Term(term) => Self::Term(f(*term)),
            Self::Real(real) => Self::Real(real.map(&mut |term| f(term))),
            Self::Sequence(items) => {
                Self::Sequence(items.iter().map(|(present, item)| (f(*present), item.map(f))).collect())
            }
        }
    }
}

/// Something that a move may change.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cell {
    Position(usize),
    /// Kept beside a channel's position, so that a sender depends on nothing else of it.
    Length(usize),
    Pops(usize),
}

#[derive(Clone)]
pub(crate) struct MovePath {
    pub locals: Vec<(LocalId, Value)>,
    pub cells: Vec<(Cell, Term)>,
    /// Where the scheduler can make this path's choices.
    pub guard: Term,
    /// Where this path's coins can fall as they do, given that its guard holds.
    pub possible: Term,
    /// A random scheduler makes this path's choices once in so many times.
    pub choice_count: Term,
    pub probability: Real,
    /// Each with the item's position in its list, which tells choices apart.
    pub chosen: Vec<(LocalId, usize, Term)>,
    pub coins: Vec<(LocalId, Term)>,
}

impl Default for MovePath {
    fn default() -> Self {
        Self {
            locals: Vec::new(),
            cells: Vec::new(),
            guard: Term::TRUE,
            possible: Term::TRUE,
            choice_count: Term::ONE,
            probability: Real::number(1),
            chosen: Vec::new(),
            coins: Vec::new(),
        }
    }
}

impl MovePath {
    pub fn local(&self, local: LocalId) -> &Value {
        &self.locals.iter().rfind(|bound| bound.0 == local).expect("the type checker binds every local").1
    }

    pub fn bytes(&self) -> usize {
        let lists = size_of_val(&self.locals[..]) + size_of_val(&self.cells[..]) + size_of_val(&self.chosen[..]);
        // A list that has been pushed to has room for as much again.
        size_of::<Self>() + 2 * (lists + size_of_val(&self.coins[..]))
    }

    pub fn written(&self, cell: Cell) -> Option<Term> {
        self.cells.iter().find(|entry| entry.0 == cell).map(|entry| entry.1)
    }

    pub fn write(&mut self, cell: Cell, value: Term) {
        self.cells.retain(|entry| entry.0 != cell);
        self.cells.push((cell, value));
    }

    pub fn toss(&mut self, local: LocalId, value: Term, probability: Real) {
        self.coins.push((local, value));
        self.probability = Real::binary(Operator::Multiply, self.probability.clone(), probability);
    }
}
