//! `floor`, and tests of logarithms and roots. No term computes those, so each becomes a table over the whole numbers
//! in it.

use stabcheck_verdict::ModelLimit;

use crate::op::Binary;
use crate::real::{Extended, Real, Test, Unknown};
use crate::term::Term;
use crate::unroll::{MAX_CASES, Unrolled, Unroller};

/// An entry takes a few operations on fractions, each of which costs about as much as so many expressions.
const WORK_OF_AN_ENTRY: usize = 16;

/// The value of each term in one row of a table.
type Valuation<'a> = &'a dyn Fn(Term) -> i64;

impl Unroller<'_> {
    pub fn floor(&mut self, fraction: &Real) -> Unrolled<Term> {
        if fraction.has_quantity() {
            return Err(ModelLimit::MisplacedQuantity.into());
        }
        let (row, entries) = self.table_over(&[fraction], |value| match fraction.range(value, &no_quantity) {
            Ok((Extended::Finite(low), Extended::Finite(high))) if low.floor() == high.floor() => {
                Ok(i64::try_from(low.floor()).ok())
            }
            Ok((Extended::Infinite, _)) | Err(Unknown::Undefined) => Ok(None),
            Ok(_) | Err(Unknown::Unsettled) => Err(ModelLimit::Unsettled),
        })?;
        let has_value = self.terms.table(row, entries.iter().map(|entry| i64::from(entry.is_some())).collect());
        self.fail_unless(has_value);
        Ok(self.terms.table(row, entries.iter().map(|entry| entry.unwrap_or(0)).collect()))
    }

    /// The term of a test. Only one with a quantity may stay unsettled, since only there an engine expects that.
    pub fn test(&mut self, test: Test) -> Term {
        let sides = test.sides();
        if sides.iter().any(|side| side.has_quantity()) || !sides.iter().any(|side| side.may_be_irrational()) {
            return self.terms.test(test);
        }
        match self.table_over(&sides, |value| test.decide(value, &no_quantity).ok_or(ModelLimit::Unsettled)) {
            Ok((row, answers)) => self.terms.table(row, answers.into_iter().map(i64::from).collect()),
            Err(limit) => {
                self.limit_met = Some(limit);
                Term::FALSE
            }
        }
    }

    /// An entry for each valuation of the terms in some fractions, and the term that says which row applies.
    fn table_over<T>(
        &mut self,
        fractions: &[&Real],
        entry: impl Fn(Valuation) -> Result<T, ModelLimit>,
    ) -> Result<(Term, Vec<T>), ModelLimit> {
        let mut inputs = Vec::new();
        for fraction in fractions {
            fraction.for_each_term(&mut |term| inputs.push(term));
        }
        inputs.sort_unstable();
        inputs.dedup();

        // The first input is the lowest digit of a row's number.
        let mut strides = Vec::new();
        let mut rows: u64 = 1;
        for &input in &inputs {
            strides.push(rows as i64);
            rows = rows.saturating_mul(self.terms.bounds(input).size());
        }
        if rows > MAX_CASES as u64 || !self.may_spend(WORK_OF_AN_ENTRY * rows as usize) {
            return Err(ModelLimit::Rounding { most: MAX_CASES });
        }
        let value_in = |row: i64, term: Term| {
            let bounds = self.terms.bounds(term);
            let input = inputs.binary_search(&term).expect("each term of the fractions is an input");
            bounds.low + row / strides[input] % bounds.size() as i64
        };
        let entries = (0..rows as i64).map(|row| entry(&|term| value_in(row, term))).collect::<Result<_, _>>()?;

        let mut digits = Vec::new();
        for (&input, &stride) in inputs.iter().zip(&strides) {
            let low = self.terms.constant(self.terms.bounds(input).low);
            digits.push((self.terms.binary(Binary::Subtract, input, low), stride));
        }
        Ok((self.terms.sum(0, digits), entries))
    }
}

fn no_quantity(_: usize) -> (Extended, Extended) {
    unreachable!("a fraction with a quantity gets no table")
}
