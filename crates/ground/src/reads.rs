//! Which digits a term reads.
//!
//! Only [`Op::Digit`] counts as a read. An [`Op::Stable`] or a quantity stands for a question about other
//! configurations, so whoever allows those must allow for them.

use crate::{Op, Term, Terms};

/// The digits that the terms read, ascending.
pub fn digits(terms: &Terms, roots: &[Term]) -> Vec<usize> {
    let mut digits = Vec::new();
    for term in terms.below(roots, |_| true) {
        if let Op::Digit(digit) = terms.op(term) {
            digits.push(*digit);
        }
    }
    digits.sort_unstable();
    digits
}

/// What one term reads. A term of one digit is a table over that digit's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reads {
    Nothing,
    One(usize),
    Several,
}

impl Reads {
    /// What each term reads, by [`Term::index`].
    pub fn of_all(terms: &Terms) -> Vec<Self> {
        Self::of_all_but(terms, |_| false)
    }

    /// The same, except that an opaque term counts as reading several digits, whatever it is made of.
    pub fn of_all_but(terms: &Terms, is_opaque: impl Fn(Term) -> bool) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::with_capacity(terms.count());
        for term in terms.all() {
            let mut reads = match terms.op(term) {
                _ if is_opaque(term) => Self::Several,
                Op::Digit(digit) => Self::One(*digit),
                _ => Self::Nothing,
            };
            terms.op(term).for_each_operand(|operand| reads = reads.and(all[operand.index()]));
            all.push(reads);
        }
        all
    }

    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nothing, only) | (only, Self::Nothing) => only,
            _ if self == other => self,
            _ => Self::Several,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Binary;

    #[test]
    fn a_term_reads_what_its_operands_read() {
        let mut terms = Terms::new(vec![4, 4, 4]);
        let first = terms.digit(0);
        let last = terms.digit(2);
        let square = terms.binary(Binary::Multiply, last, last);
        let is_small = terms.less_than(square, 3);
        let both = terms.binary(Binary::Max, is_small, first);

        assert_eq!(digits(&terms, &[both]), [0, 2]);
        let reads = Reads::of_all(&terms);
        assert_eq!(reads[Term::TRUE.index()], Reads::Nothing);
        assert_eq!(reads[is_small.index()], Reads::One(2));
        assert_eq!(reads[both.index()], Reads::Several);
        assert_eq!(Reads::of_all_but(&terms, |term| term == square)[is_small.index()], Reads::Several);
    }
}
