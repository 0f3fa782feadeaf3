//! Values and their arithmetic.

use std::cmp::Ordering;
use std::sync::Arc;

use dashu_int::ops::BitTest;
use dashu_ratio::RBig;
use stabcheck_lang::instance::Data;
use stabcheck_lang::irrational;
use stabcheck_lang::model::{Comparison, Operator};
use stabcheck_verdict::Value;

/// The value of an expression.
#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Int(i64),
    Ratio(Arc<Number>),
    Compound(Arc<Vec<Data>>),
}

impl Datum {
    pub fn number(&self) -> Number {
        match self {
            Self::Int(value) => Number::exact(RBig::from(*value)),
            Self::Ratio(number) => Number::clone(number),
            Self::Compound(_) => unreachable!("the type checker allows no collection here"),
        }
    }

    /// `None` for a fraction.
    pub fn data(&self) -> Option<Data> {
        match self {
            Self::Int(value) => Some(Data::Single(*value)),
            Self::Compound(members) => Some(Data::Sequence(members.clone())),
            Self::Ratio(_) => None,
        }
    }

    /// The length of its numerator or its denominator, whichever is longer.
    pub fn bits(&self) -> usize {
        match self {
            Self::Int(_) | Self::Compound(_) => 64,
            Self::Ratio(number) => match number.as_ref() {
                Number::Between(_, high) => high.numerator().bit_len().max(high.denominator().bit_len()),
                Number::Infinite => 0,
            },
        }
    }
}

impl From<Data> for Datum {
    fn from(data: Data) -> Self {
        match data {
            Data::Single(value) => Self::Int(value),
            Data::Sequence(members) => Self::Compound(members),
        }
    }
}

impl From<bool> for Datum {
    fn from(truth: bool) -> Self {
        Self::Int(truth.into())
    }
}

impl From<usize> for Datum {
    fn from(count: usize) -> Self {
        Self::Int(count as i64)
    }
}

impl From<Number> for Datum {
    fn from(number: Number) -> Self {
        Self::Ratio(Arc::new(number))
    }
}

/// A fraction that is known to lie between two ends, which differ only for a quantity, a logarithm or a root.
#[derive(Clone, Debug, PartialEq)]
pub enum Number {
    Between(RBig, RBig),
    Infinite,
}

/// Why an operation has no result.
pub enum Undefined {
    Because(String),
    Unsettled,
}

fn because<T>(reason: &str) -> Result<T, Undefined> {
    Err(Undefined::Because(reason.to_owned()))
}

impl Number {
    pub fn exact(value: RBig) -> Self {
        Self::Between(value.clone(), value)
    }

    pub fn of(value: &Value) -> Self {
        match value {
            Value::Exact(value) => Self::exact(value.clone()),
            Value::Between(low, high) => Self::Between(fraction(*low), fraction(*high)),
            Value::Infinite => Self::Infinite,
        }
    }

    /// `None` if the intervals do not settle it.
    pub fn compare(&self, comparison: Comparison, other: &Self) -> Option<bool> {
        let (Self::Between(a, b), Self::Between(c, d)) = (self, other) else {
            return Some(satisfies((*self == Self::Infinite).cmp(&(*other == Self::Infinite)), comparison));
        };
        let possible = a.cmp(d)..=b.cmp(c);
        let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater].into_iter();
        let mut answers = orders.filter(|order| possible.contains(order)).map(|order| satisfies(order, comparison));
        let first = answers.next()?;
        answers.all(|answer| answer == first).then_some(first)
    }

    pub fn apply(&self, operator: Operator, other: &Self) -> Result<Self, Undefined> {
        let (Self::Between(a, b), Self::Between(c, d)) = (self, other) else {
            return self.apply_infinite(operator, other);
        };
        if matches!(operator, Operator::Log | Operator::Root) {
            return Self::irrational(operator, a, b);
        } else if operator == Operator::Divide && other.is(Comparison::Equal)? {
            return because(&format!("{a} is divided by zero"));
        }
        let operate = |x: &RBig, y: &RBig| match operator {
            Operator::Add => Ok(x + y),
            Operator::Subtract => Ok(x - y),
            Operator::Multiply => Ok(x * y),
            Operator::Divide => Ok(x / y),
            Operator::Min => Ok(x.min(y).clone()),
            Operator::Max => Ok(x.max(y).clone()),
            Operator::Div | Operator::Mod | Operator::Power => because("this needs integers, not fractions"),
            Operator::Log | Operator::Root => unreachable!("these are no fractions"),
        };
        if a == b && c == d {
            return operate(a, c).map(Self::exact);
        }
        let mut corners = [operate(a, c)?, operate(a, d)?, operate(b, c)?, operate(b, d)?];
        corners.sort();
        let [low, _, _, high] = corners;
        Ok(Self::Between(low, high))
    }

    /// The logarithm or the root of a number between two ends. Both rise with their argument.
    fn irrational(operator: Operator, low: &RBig, high: &RBig) -> Result<Self, Undefined> {
        let enclose = if operator == Operator::Log { irrational::log2 } else { irrational::sqrt };
        match (enclose(low), enclose(high)) {
            (Some((low, _)), Some((_, high))) => Ok(Self::Between(low, high)),
            (None, Some(_)) => Err(Undefined::Unsettled),
            _ if operator == Operator::Log => because(&format!("`log2` needs a positive number, and this is {high}")),
            _ => because(&format!("`sqrt` needs a number that is not negative, and this is {high}")),
        }
    }

    fn floor(&self) -> Result<i64, Undefined> {
        let Self::Between(low, high) = self else { return because("`infinite` cannot be rounded") };
        let floor = low.floor();
        if floor != high.floor() {
            return Err(Undefined::Unsettled);
        }
        i64::try_from(&floor).map_err(|_| Undefined::Because(past_the_limit(&floor.to_string())))
    }

    /// Whether `0 comparison self` holds, so `Less` asks whether it is positive.
    fn is(&self, comparison: Comparison) -> Result<bool, Undefined> {
        Self::exact(RBig::ZERO).compare(comparison, self).ok_or(Undefined::Unsettled)
    }

    fn apply_infinite(&self, operator: Operator, other: &Self) -> Result<Self, Undefined> {
        let least = if *self == Self::Infinite { other } else { self };
        let defined = match operator {
            Operator::Min => return Ok(least.clone()),
            Operator::Add | Operator::Max => true,
            Operator::Subtract => *other != Self::Infinite,
            Operator::Multiply => least.is(Comparison::Less)?,
            Operator::Divide => *other != Self::Infinite && other.is(Comparison::Less)?,
            Operator::Div | Operator::Mod | Operator::Power | Operator::Log | Operator::Root => false,
        };
        if defined { Ok(Self::Infinite) } else { because("this arithmetic on `infinite` has no value") }
    }
}

/// The exact value of a finite float.
pub fn fraction(float: f64) -> RBig {
    RBig::try_from(float).expect("the ends of an interval are finite")
}

/// The nearest floats on either side of a fraction.
pub fn enclose(value: &RBig) -> (f64, f64) {
    let nearest = value.to_f64().value().clamp(f64::MIN, f64::MAX);
    match fraction(nearest).cmp(value) {
        Ordering::Less => (nearest, nearest.next_up()),
        Ordering::Equal => (nearest, nearest),
        Ordering::Greater => (nearest.next_down(), nearest),
    }
}

pub fn satisfies(order: Ordering, comparison: Comparison) -> bool {
    match comparison {
        Comparison::Equal => order.is_eq(),
        Comparison::NotEqual => order.is_ne(),
        Comparison::Less => order.is_lt(),
        Comparison::LessOrEqual => order.is_le(),
    }
}

/// An operation whose result is no fraction.
pub fn apply(left: &Datum, operator: Operator, right: &Datum) -> Result<Datum, Undefined> {
    match (left, right) {
        (&Datum::Int(a), &Datum::Int(b)) => integer(a, operator, b).map(Datum::Int),
        (Datum::Ratio(fraction), _) if operator == Operator::Div => fraction.floor().map(Datum::Int),
        (Datum::Compound(a), Datum::Compound(b)) => {
            Ok(Datum::Compound(if operator == Operator::Min { a.min(b) } else { a.max(b) }.clone()))
        }
        _ => left.number().apply(operator, &right.number()).map(Datum::from),
    }
}

fn integer(a: i64, operator: Operator, b: i64) -> Result<i64, Undefined> {
    let (symbol, result) = match operator {
        Operator::Div | Operator::Mod if b == 0 => return because(&format!("{a} is divided by zero")),
        Operator::Power if b < 0 => return because(&format!("the exponent {b} is negative")),
        Operator::Add => ("+", a.checked_add(b)),
        Operator::Subtract => ("-", a.checked_sub(b)),
        Operator::Multiply => ("*", a.checked_mul(b)),
        Operator::Div => ("div", a.checked_div_euclid(b)),
        Operator::Divide | Operator::Log | Operator::Root => unreachable!("the result of these is a fraction"),
        Operator::Mod => return Ok(a.wrapping_rem_euclid(b)),
        // Past 64 only the exponent's parity can matter: any base but 0, 1 and -1 has overflowed.
        Operator::Power => ("to the power", a.checked_pow(b.min(64 + b % 2) as u32)),
        Operator::Min => return Ok(a.min(b)),
        Operator::Max => return Ok(a.max(b)),
    };
    result.ok_or_else(|| Undefined::Because(past_the_limit(&format!("{a} {symbol} {b}"))))
}

pub fn past_the_limit(what: &str) -> String {
    format!("{what} is past the limit of 64-bit integers, {} to {}", i64::MIN, i64::MAX)
}
