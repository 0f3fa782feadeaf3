//! The exact ends of a value, by which times are compared.

use dashu_ratio::RBig;
use stabcheck_verdict::Value;

/// Ordered as numbers are, with infinity last.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Endpoint {
    Finite(RBig),
    Infinite,
}

impl Endpoint {
    pub fn lower(value: &Value) -> Self {
        match value {
            Value::Exact(exact) => Self::Finite(exact.clone()),
            Value::Between(lower, _) => Self::of_float(*lower),
            Value::Infinite => Self::Infinite,
        }
    }

    /// It is infinite also for an interval whose value may be finite, but has no proved upper bound.
    pub fn upper(value: &Value) -> Self {
        match value {
            Value::Between(_, upper) => Self::of_float(*upper),
            Value::Exact(_) | Value::Infinite => Self::lower(value),
        }
    }

    fn of_float(number: f64) -> Self {
        RBig::try_from(number).map_or(Self::Infinite, Self::Finite)
    }
}
