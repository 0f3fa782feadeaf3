//! Fractions. PRISM computes them in floating point, so comparisons are turned into ones of integers.

use dashu_ratio::RBig;
use stabcheck_ground::{Binary, Extended, Real, Term, Terms, Test};
use stabcheck_lang::model::{Comparison, Operator};

use crate::error::{Expressed, refuse};

/// The denominator is positive, or zero where the fraction has no value.
#[derive(Clone, Copy)]
struct Fraction {
    numerator: Term,
    denominator: Term,
}

fn product(terms: &mut Terms, a: Term, b: Term) -> Term {
    terms.binary(Binary::Multiply, a, b)
}

fn fraction(terms: &mut Terms, real: &Real) -> Expressed<Fraction> {
    let (numerator, denominator) = match real {
        Real::Constant(Extended::Finite(value)) => {
            let parts = i32::try_from(value.numerator()).ok().zip(i32::try_from(value.denominator()).ok());
            let Some((numerator, denominator)) = parts else { return refuse(format!("a comparison with {value}")) };
            (terms.constant(numerator.into()), terms.constant(denominator.into()))
        }
        Real::Constant(Extended::Infinite) => return refuse("`infinite` in arithmetic"),
        Real::Quantity(_) => return refuse("a quantity, unless it is compared with a constant"),
        Real::Integer(term) => (*term, Term::ONE),
        Real::If(condition, a, b) => {
            let a = fraction(terms, a)?;
            let b = fraction(terms, b)?;
            (terms.select(*condition, a.numerator, b.numerator), terms.select(*condition, a.denominator, b.denominator))
        }
        Real::Binary(operator, a, b) => {
            let a = fraction(terms, a)?;
            let b = fraction(terms, b)?;
            combine(terms, *operator, a, b)?
        }
    };
    Ok(Fraction { numerator, denominator })
}

fn combine(terms: &mut Terms, operator: Operator, a: Fraction, b: Fraction) -> Expressed<(Term, Term)> {
    let left = product(terms, a.numerator, b.denominator);
    let right = product(terms, b.numerator, a.denominator);
    let common = product(terms, a.denominator, b.denominator);
    Ok(match operator {
        Operator::Add => (terms.binary(Binary::Add, left, right), common),
        Operator::Subtract => (terms.binary(Binary::Subtract, left, right), common),
        Operator::Min => (terms.binary(Binary::Min, left, right), common),
        Operator::Max => (terms.binary(Binary::Max, left, right), common),
        Operator::Multiply => (product(terms, a.numerator, b.numerator), common),
        Operator::Divide => {
            let negative = terms.less_than(right, 0);
            let undefined = terms.equals(b.denominator, 0);
            let sign = terms.sum(1, [(negative, -2)]);
            let denominator = product(terms, right, sign);
            (product(terms, left, sign), terms.select(undefined, Term::ZERO, denominator))
        }
        Operator::Log | Operator::Root => return refuse("`log2` or `sqrt` beside a quantity"),
        Operator::Div | Operator::Mod | Operator::Power => unreachable!("the type checker allows these no fraction"),
    })
}

/// A comparison of fractions as one of integers, by cross-multiplying.
pub fn test(terms: &mut Terms, test: &Test) -> Expressed<Term> {
    let (comparison, a, b) = match test {
        Test::Undefined(real) => return fraction(terms, real).map(|value| terms.equals(value.denominator, 0)),
        Test::Compare(comparison, a, b) => (comparison, fraction(terms, a)?, fraction(terms, b)?),
    };
    let left = product(terms, a.numerator, b.denominator);
    let right = product(terms, b.numerator, a.denominator);
    let (binary, left, right, negated) = match comparison {
        Comparison::Equal => (Binary::Equal, left, right, false),
        Comparison::NotEqual => (Binary::Equal, left, right, true),
        Comparison::Less => (Binary::Less, left, right, false),
        Comparison::LessOrEqual => (Binary::Less, right, left, true),
    };
    let compared = terms.binary(binary, left, right);
    Ok(if negated { terms.not(compared) } else { compared })
}

/// A constant. Past 32 bits its parts are written as reals.
pub fn number(value: &RBig) -> String {
    let fits = i32::try_from(value.numerator()).is_ok() && i32::try_from(value.denominator()).is_ok();
    match (fits, value.is_int()) {
        (true, true) => value.to_string(),
        (true, false) => format!("({value})"),
        (false, _) => format!("({}.0/{}.0)", value.numerator(), value.denominator()),
    }
}
