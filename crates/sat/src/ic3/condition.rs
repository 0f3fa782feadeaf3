//! What lemmas are made of.

use batsat::Lit;
use stabcheck_ground::{Term, Terms};

use crate::encoder::Encoder;
use crate::meter::Limited;

/// A simple statement about one configuration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    AtLeast {
        slot: usize,
        digit: i64,
    },
    Below {
        slot: usize,
        digit: i64,
    },
    IsNot {
        slot: usize,
        digit: i64,
    },
    /// One of the model's own comparisons has this value.
    Atom {
        term: Term,
        holds: bool,
    },
}

impl Condition {
    pub(super) fn literal(self, encoder: &mut Encoder<'_>, time: usize) -> Limited<Lit> {
        Ok(match self {
            Self::AtLeast { slot, digit } => encoder.digits[time][slot].at_least(&encoder.circuit, digit),
            Self::Below { slot, digit } => !encoder.digits[time][slot].at_least(&encoder.circuit, digit),
            Self::IsNot { slot, digit } => !encoder.digits[time][slot].equals(&mut encoder.circuit, digit),
            Self::Atom { term, holds } => encoder.holds(time, term)?.apply_sign(holds),
        })
    }

    fn term(self, terms: &mut Terms) -> Term {
        let (term, holds) = match self {
            Self::AtLeast { slot, digit } | Self::Below { slot, digit } => {
                let value = terms.digit(slot);
                (terms.less_than(value, digit), matches!(self, Self::Below { .. }))
            }
            Self::IsNot { slot, digit } => {
                let value = terms.digit(slot);
                (terms.equals(value, digit), false)
            }
            Self::Atom { term, holds } => (term, holds),
        };
        if holds { term } else { terms.not(term) }
    }
}

/// Says that these conditions never all hold at once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lemma(pub(super) Vec<Condition>);

impl Lemma {
    /// The lemma as a predicate. The terms must extend those of the system for which it was found.
    pub fn term(&self, terms: &mut Terms) -> Term {
        let conditions: Vec<_> = self.0.iter().map(|condition| condition.term(terms)).collect();
        let all = terms.and(conditions);
        terms.not(all)
    }

    /// The literals of which one holds just if the lemma does.
    pub(super) fn clause(&self, encoder: &mut Encoder<'_>, time: usize) -> Limited<Vec<Lit>> {
        self.0.iter().map(|condition| Ok(!condition.literal(encoder, time)?)).collect()
    }
}

/// What holds in every configuration of the runs that are asked about.
#[derive(Clone, Debug, Default)]
pub struct Invariant {
    pub predicates: Vec<Term>,
    pub lemmas: Vec<Lemma>,
}

impl Invariant {
    pub(super) fn clauses(&self, encoder: &mut Encoder<'_>, time: usize) -> Limited<Vec<Vec<Lit>>> {
        let mut clauses = Vec::new();
        for &predicate in &self.predicates {
            clauses.push(vec![encoder.holds(time, predicate)?]);
        }
        for lemma in &self.lemmas {
            clauses.push(lemma.clause(encoder, time)?);
        }
        Ok(clauses)
    }
}
