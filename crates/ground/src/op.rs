//! The operations that terms are made of, their values and their bounds.

use std::sync::Arc;

use stabcheck_lang::model::RuleId;

use crate::{Real, Term, Test};

/// Booleans are 0 and 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Constant(i64),
    /// The position of a slot's value in its domain.
    Digit(usize),
    /// A constant plus multiples of terms. It cannot overflow.
    Sum(i64, Box<[(Term, i64)]>),
    Binary(Binary, Term, Term),
    /// Whether the operation leaves the range of `i64`.
    Overflows(Binary, Term, Term),
    Not(Term),
    And(Box<[Term]>),
    If(Term, Term, Term),
    /// The entry at an index, or the nearest end of the table.
    Table(Term, Arc<[i64]>),
    /// A question about fractions.
    Test(Arc<Test>),
    /// The term after the step.
    Next(Term),
    /// Whether the node moves in the step; by this rule, if one is given.
    Moved(usize, Option<RuleId>),
    /// `faults` of the configuration with this index, in which slot 0 is the lowest digit.
    Faults(Term),
    /// `stable` of the predicate at this position in [`Ground::stables`](crate::Ground::stables).
    Stable(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    /// Only where a [`Op::Sum`] might overflow.
    Add,
    /// Only where a [`Op::Sum`] might overflow.
    Subtract,
    Multiply,
    /// Goes with `Mod`, so it rounds down if the divisor is positive.
    Div,
    /// Never negative.
    Mod,
    Power,
    Min,
    Max,
    Equal,
    Less,
}

impl Binary {
    /// `None` on overflow. A divisor of zero and a negative exponent give 0.
    #[inline(always)]
    pub fn checked(self, a: i64, b: i64) -> Option<i64> {
        match self {
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            Self::Multiply => a.checked_mul(b),
            Self::Div | Self::Mod if b == 0 => Some(0),
            Self::Div => a.checked_div_euclid(b),
            Self::Mod => Some(a.wrapping_rem_euclid(b)),
            Self::Power if b < 0 => Some(0),
            // Past 64 only the exponent's parity matters: every base but -1, 0 and 1 has overflowed.
            Self::Power => a.checked_pow(b.min(64 + b % 2) as u32),
            Self::Min => Some(a.min(b)),
            Self::Max => Some(a.max(b)),
            Self::Equal => Some(i64::from(a == b)),
            Self::Less => Some(i64::from(a < b)),
        }
    }

    #[inline(always)]
    pub fn apply(self, a: i64, b: i64) -> i64 {
        self.checked(a, b).unwrap_or(0)
    }

    /// `None` if it might overflow.
    pub(crate) fn bounds(self, a: Bounds, b: Bounds) -> Option<Bounds> {
        if let (Some(a), Some(b)) = (a.single(), b.single()) {
            return self.checked(a, b).map(Bounds::exactly);
        }
        let corners = || {
            let values = [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)];
            values.into_iter().map(|(a, b)| self.checked(a, b).map(Bounds::exactly)).reduce(|x, y| Some(x?.join(y?)))?
        };
        let magnitude = |x: Bounds| i64::try_from(x.magnitude()).ok();
        match self {
            Self::Add | Self::Subtract | Self::Multiply | Self::Min | Self::Max | Self::Less => corners(),
            Self::Div if b.low > 0 || b.high < 0 => corners(),
            Self::Div => magnitude(a).map(|most| Bounds { low: -most, high: most }),
            Self::Mod => Some(match b.single() {
                Some(m) if m > 0 && a.low.div_euclid(m) == a.high.div_euclid(m) => corners()?,
                _ => Bounds { low: 0, high: magnitude(b).map_or(i64::MAX, |most| (most - 1).max(0)) },
            }),
            Self::Power => {
                let most = self.checked(magnitude(a)?.max(1), b.high.max(0))?;
                Some(Bounds { low: if a.low < 0 { -most } else { 0 }, high: most })
            }
            Self::Equal if a.high < b.low || b.high < a.low => Some(Bounds::exactly(0)),
            Self::Equal => Some(Bounds::BOOLEAN),
        }
    }
}

/// A range that holds all of a term's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub low: i64,
    pub high: i64,
}

impl Bounds {
    pub const BOOLEAN: Self = Self { low: 0, high: 1 };
    const ANY: Self = Self { low: i64::MIN, high: i64::MAX };

    pub fn exactly(value: i64) -> Self {
        Self { low: value, high: value }
    }

    #[inline]
    pub fn single(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    /// The number of values, at most `u64::MAX`.
    pub fn size(self) -> u64 {
        self.high.abs_diff(self.low).saturating_add(1)
    }

    /// The largest absolute value.
    pub(crate) fn magnitude(self) -> u64 {
        self.low.unsigned_abs().max(self.high.unsigned_abs())
    }

    fn join(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }
}

impl Op {
    pub fn for_each_operand(&self, mut f: impl FnMut(Term)) {
        match self {
            Self::Constant(_) | Self::Digit(_) | Self::Moved(..) | Self::Stable(_) => {}
            Self::Sum(_, parts) => parts.iter().for_each(|&(term, _)| f(term)),
            Self::Binary(_, a, b) | Self::Overflows(_, a, b) => [*a, *b].into_iter().for_each(f),
            Self::Not(a) | Self::Table(a, _) | Self::Next(a) | Self::Faults(a) => f(*a),
            Self::And(parts) => parts.iter().copied().for_each(f),
            Self::If(c, a, b) => [*c, *a, *b].into_iter().for_each(f),
            Self::Test(test) => test.for_each_term(&mut f),
        }
    }

    /// About what it keeps on the heap.
    pub(crate) fn list_bytes(&self) -> usize {
        match self {
            Self::Sum(_, parts) => size_of_val(&**parts),
            Self::And(parts) => size_of_val(&**parts),
            Self::Table(_, table) => size_of_val(&**table),
            Self::Test(test) => test.sides().into_iter().map(Real::bytes).sum(),
            Self::Constant(_)
            | Self::Digit(_)
            | Self::Binary(..)
            | Self::Overflows(..)
            | Self::Not(_)
            | Self::If(..)
            | Self::Next(_)
            | Self::Moved(..)
            | Self::Stable(_)
            | Self::Faults(_) => 0,
        }
    }

    /// Its bounds, given its operands'. `None` where they do not decide it: a digit, a test, a
    /// move, `faults` or `stable`.
    pub fn bounds(&self, of: impl Fn(Term) -> Bounds) -> Option<Bounds> {
        Some(match self {
            Self::Constant(value) => Bounds::exactly(*value),
            Self::Digit(_) | Self::Test(_) | Self::Moved(..) | Self::Faults(_) | Self::Stable(_) => return None,
            Self::Sum(constant, parts) => parts.iter().fold(Bounds::exactly(*constant), |sum, &(term, factor)| {
                let a = of(term).low * factor;
                let b = of(term).high * factor;
                Bounds { low: sum.low + a.min(b), high: sum.high + a.max(b) }
            }),
            Self::Binary(binary, a, b) => match (of(*a).single(), of(*b).single()) {
                (Some(a), Some(b)) => Bounds::exactly(binary.apply(a, b)),
                _ => binary.bounds(of(*a), of(*b)).unwrap_or(Bounds::ANY),
            },
            Self::Overflows(binary, a, b) => match binary.bounds(of(*a), of(*b)) {
                Some(_) => Bounds::exactly(0),
                None if of(*a).size() == 1 && of(*b).size() == 1 => Bounds::exactly(1),
                None => Bounds::BOOLEAN,
            },
            Self::Not(a) => Bounds { low: 1 - of(*a).high, high: 1 - of(*a).low },
            Self::And(parts) => parts.iter().fold(Bounds::exactly(1), |all, &part| Bounds {
                low: all.low.min(of(part).low),
                high: all.high.min(of(part).high),
            }),
            Self::If(c, a, b) => match of(*c).single() {
                Some(0) => of(*b),
                Some(_) => of(*a),
                None => of(*a).join(of(*b)),
            },
            Self::Table(index, table) => {
                let clamp = |index: i64| index.clamp(0, table.len() as i64 - 1) as usize;
                let entries = &table[clamp(of(*index).low)..=clamp(of(*index).high)];
                entries.iter().map(|&entry| Bounds::exactly(entry)).reduce(Bounds::join)?
            }
            Self::Next(a) => of(*a),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Binary::*;
    use super::*;

    #[test]
    fn bounds_hold_every_value() {
        let ranges: Vec<_> = (-3..=3).flat_map(|low| (low..=3).map(move |high| Bounds { low, high })).collect();
        for binary in [Add, Subtract, Multiply, Div, Mod, Power, Min, Max, Equal, Less] {
            for (&a, &b) in ranges.iter().flat_map(|a| ranges.iter().map(move |b| (a, b))) {
                let bounds = binary.bounds(a, b).expect("small numbers do not overflow");
                for (x, y) in (a.low..=a.high).flat_map(|x| (b.low..=b.high).map(move |y| (x, y))) {
                    let value = binary.apply(x, y);
                    assert!((bounds.low..=bounds.high).contains(&value), "{binary:?} {a:?} {b:?} at {x}, {y}");
                }
            }
        }
    }

    #[test]
    fn division_goes_with_remainders_that_are_not_negative() {
        assert_eq!([Div.apply(-7, 2), Div.apply(7, -2), Div.apply(-7, -2)], [-4, -3, 4]);
        assert_eq!([Mod.apply(-1, 4), Mod.apply(-1, -4), Mod.apply(i64::MIN, -1)], [3, 3, 0]);
        assert_eq!([Div.checked(i64::MIN, -1), Power.checked(2, 63)], [None, None]);
        assert_eq!([Power.checked(-1, i64::MAX), Power.checked(-1, 1 << 40)], [Some(-1), Some(1)]);
    }
}
