//! Fractions, `infinite` and quantities, and the questions that turn them into booleans.

use std::sync::Arc;

use dashu_int::ops::BitTest;
use dashu_ratio::RBig;
use stabcheck_lang::irrational;
use stabcheck_lang::model::{Comparison, Operator};

use crate::Term;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Extended {
    Finite(RBig),
    Infinite,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Real {
    Constant(Extended),
    Integer(Term),
    /// A position in [`Ground::quantities`](crate::Ground::quantities).
    Quantity(usize),
    Binary(Operator, Arc<Real>, Arc<Real>),
    If(Term, Arc<Real>, Arc<Real>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    /// False where a side has no value.
    Compare(Comparison, Real, Real),
    /// Whether it has no value, as after a division by zero.
    Undefined(Real),
}

/// Why a [`Real`] could not be bounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unknown {
    Undefined,
    /// A quantity's interval is too wide to tell.
    Unsettled,
}

/// The least and the greatest that a value may be.
type Range = (Extended, Extended);

impl Extended {
    const ZERO: Self = Self::Finite(RBig::ZERO);

    fn apply(&self, operator: Operator, other: &Self) -> Option<Self> {
        use Extended::{Finite, Infinite};
        Some(match (operator, self, other) {
            (Operator::Min, ..) => self.min(other).clone(),
            (Operator::Max, ..) => self.max(other).clone(),
            (Operator::Add, Finite(a), Finite(b)) => Finite(a + b),
            (Operator::Subtract, Finite(a), Finite(b)) => Finite(a - b),
            (Operator::Multiply, Finite(a), Finite(b)) => Finite(a * b),
            (Operator::Divide, Finite(a), Finite(b)) if !b.is_zero() => Finite(a / b),
            (Operator::Add, ..) | (Operator::Subtract, Infinite, Finite(_)) => Infinite,
            (Operator::Multiply, ..) if *self.min(other) > Self::ZERO => Infinite,
            (Operator::Divide, Infinite, Finite(b)) if *b > RBig::ZERO => Infinite,
            _ => return None,
        })
    }
}

impl Real {
    pub fn number(value: impl Into<RBig>) -> Self {
        Self::Constant(Extended::Finite(value.into()))
    }

    pub fn binary(operator: Operator, a: Self, b: Self) -> Self {
        if let (Self::Constant(a), Self::Constant(b)) = (&a, &b)
            && let Some(value) = a.apply(operator, b)
        {
            return Self::Constant(value);
        }
        if operator == Operator::Multiply && a == Self::number(1) {
            return b;
        }
        Self::Binary(operator, Arc::new(a), Arc::new(b))
    }

    pub fn for_each_term(&self, f: &mut dyn FnMut(Term)) {
        self.walk(&mut |real| {
            if let Self::Integer(term) | Self::If(term, ..) = real {
                f(*term);
            }
        });
    }

    /// About what it costs to evaluate: its parts, each as often as it is used, and their digits.
    pub(crate) fn size(&self) -> u64 {
        let mut size = 0;
        self.walk(&mut |real| {
            size += match real {
                Self::Constant(Extended::Finite(value)) => {
                    (1 + (value.numerator().bit_len() + value.denominator().bit_len()) as u64 / 64).pow(2)
                }
                _ => 1,
            }
        });
        size
    }

    /// The memory of a copy made by [`Self::map`], in which no part is shared.
    pub(crate) fn bytes(&self) -> usize {
        let mut parts = 0;
        self.walk(&mut |_| parts += 1);
        parts * size_of::<Self>()
    }

    pub(crate) fn may_be_infinite(&self) -> bool {
        let mut may = false;
        self.walk(&mut |real| may |= matches!(real, Self::Constant(Extended::Infinite) | Self::Quantity(_)));
        may
    }

    pub(crate) fn has_quantity(&self) -> bool {
        let mut has = false;
        self.walk(&mut |real| has |= matches!(real, Self::Quantity(_)));
        has
    }

    pub(crate) fn may_be_irrational(&self) -> bool {
        let mut may = false;
        self.walk(&mut |real| may |= matches!(real, Self::Binary(Operator::Log | Operator::Root, ..)));
        may
    }

    fn walk(&self, f: &mut dyn FnMut(&Self)) {
        f(self);
        if let Self::Binary(_, a, b) | Self::If(_, a, b) = self {
            a.walk(f);
            b.walk(f);
        }
    }

    /// A copy with each of its terms replaced.
    pub fn map(&self, f: &mut dyn FnMut(Term) -> Term) -> Self {
        match self {
            Self::Constant(_) | Self::Quantity(_) => self.clone(),
            Self::Integer(term) => Self::Integer(f(*term)),
            Self::Binary(operator, a, b) => Self::Binary(*operator, Arc::new(a.map(f)), Arc::new(b.map(f))),
            Self::If(c, a, b) => Self::If(f(*c), Arc::new(a.map(f)), Arc::new(b.map(f))),
        }
    }

    /// Bounds on its value, given its terms' values and bounds on its quantities.
    pub fn range(&self, term: &dyn Fn(Term) -> i64, quantity: &dyn Fn(usize) -> Range) -> Result<Range, Unknown> {
        let exactly = |value: Extended| (value.clone(), value);
        match self {
            Self::Constant(value) => Ok(exactly(value.clone())),
            Self::Integer(integer) => Ok(exactly(Extended::Finite(term(*integer).into()))),
            Self::Quantity(index) => Ok(quantity(*index)),
            Self::If(c, a, b) => if term(*c) != 0 { a } else { b }.range(term, quantity),
            Self::Binary(operator, a, b) => combine(*operator, &a.range(term, quantity)?, &b.range(term, quantity)?),
        }
    }
}

/// Each operator is monotone in each operand wherever it is defined, so the corners bound it.
fn combine(operator: Operator, a: &Range, b: &Range) -> Result<Range, Unknown> {
    if matches!(operator, Operator::Log | Operator::Root) {
        let enclose = |end: &Extended| match end {
            Extended::Finite(value) if operator == Operator::Log => irrational::log2(value),
            Extended::Finite(value) => irrational::sqrt(value),
            Extended::Infinite => None,
        };
        return match (enclose(&a.0), enclose(&a.1)) {
            (Some((low, _)), Some((_, high))) => Ok((Extended::Finite(low), Extended::Finite(high))),
            (None, None) if a.0 == a.1 || a.1 != Extended::Infinite => Err(Unknown::Undefined),
            _ => Err(Unknown::Unsettled),
        };
    }
    // The quotient may have a value between two ends of the divisor at which it has none.
    let (least, most) = b;
    let straddles_zero = *least < Extended::ZERO && Extended::ZERO < *most;
    let may_be_infinite = least < most && *most == Extended::Infinite;
    if operator == Operator::Divide && (straddles_zero || may_be_infinite) {
        return Err(Unknown::Unsettled);
    }
    let corners = [(&a.0, &b.0), (&a.0, &b.1), (&a.1, &b.0), (&a.1, &b.1)];
    let values: Vec<_> = corners.iter().filter_map(|(a, b)| a.apply(operator, b)).collect();
    match (values.iter().min(), values.iter().max()) {
        (Some(low), Some(high)) if values.len() == corners.len() => Ok((low.clone(), high.clone())),
        (Some(_), _) => Err(Unknown::Unsettled),
        _ => Err(Unknown::Undefined),
    }
}

impl Test {
    pub(crate) fn sides(&self) -> Vec<&Real> {
        match self {
            Self::Compare(_, a, b) => vec![a, b],
            Self::Undefined(real) => vec![real],
        }
    }

    pub fn for_each_term(&self, f: &mut dyn FnMut(Term)) {
        self.sides().into_iter().for_each(|side| side.for_each_term(f));
    }

    pub fn quantities(&self) -> Vec<usize> {
        let mut found = Vec::new();
        for side in self.sides() {
            side.walk(&mut |real| {
                if let Real::Quantity(index) = real {
                    found.push(*index);
                }
            });
        }
        found
    }

    pub fn map(&self, f: &mut dyn FnMut(Term) -> Term) -> Self {
        match self {
            Self::Compare(comparison, a, b) => Self::Compare(*comparison, a.map(f), b.map(f)),
            Self::Undefined(real) => Self::Undefined(real.map(f)),
        }
    }

    /// `None` if a quantity's interval is too wide to tell.
    pub fn decide(&self, term: &dyn Fn(Term) -> i64, quantity: &dyn Fn(usize) -> Range) -> Option<bool> {
        let answer = match self {
            Self::Undefined(real) => real.range(term, quantity).map(|_| Some(false)),
            Self::Compare(comparison, a, b) => {
                a.range(term, quantity).and_then(|a| Ok(compare(*comparison, &a, &b.range(term, quantity)?)))
            }
        };
        match answer {
            Ok(answer) => answer,
            Err(Unknown::Undefined) => Some(matches!(self, Self::Undefined(_))),
            Err(Unknown::Unsettled) => None,
        }
    }
}

fn compare(comparison: Comparison, a: &Range, b: &Range) -> Option<bool> {
    let apart = a.1 < b.0 || b.1 < a.0;
    let same = a.0 == b.1 && a.1 == b.0;
    let (surely, surely_not) = match comparison {
        Comparison::Equal => (same, apart),
        Comparison::NotEqual => (apart, same),
        Comparison::Less => (a.1 < b.0, a.0 >= b.1),
        Comparison::LessOrEqual => (a.1 <= b.0, a.0 > b.1),
    };
    (surely || surely_not).then_some(surely)
}
