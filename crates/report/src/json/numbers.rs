//! Numbers of any size, and times.

use std::fmt::Display;

use serde::Serialize;
use serde_json::{Number, Value as Json};
use stabcheck_verdict::Value;

use crate::words::{enclosure, infinity};

/// An integer in full, however large, or a boolean; a fraction as text.
pub(super) fn number_or_text(value: impl Display) -> Json {
    let text = value.to_string();
    if let Ok(number) = text.parse() {
        Json::Number(number)
    } else if let Ok(truth) = text.parse() {
        Json::Bool(truth)
    } else {
        Json::String(text)
    }
}

pub(super) fn float(number: f64) -> Json {
    /// Up to here a float holds every integer.
    const LARGEST_WHOLE: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    if number.fract() == 0.0 && number.abs() <= LARGEST_WHOLE {
        return Json::from(number as i64);
    }
    Number::from_f64(number).map_or(Json::from(infinity(number)), Json::Number)
}

#[derive(Serialize)]
pub(super) struct Time {
    lower: Json,
    upper: Json,
    /// A fraction.
    #[serde(skip_serializing_if = "Option::is_none")]
    exact: Option<String>,
}

impl Time {
    pub fn of(time: &Value) -> Self {
        let (lower, upper) = enclosure(time).unwrap_or((f64::INFINITY, f64::INFINITY));
        match time {
            // No float can be the upper end of a fraction past the largest float.
            Value::Exact(exact) if exact.is_int() || upper.is_infinite() => Self {
                lower: number_or_text(exact.floor()),
                upper: number_or_text(exact.ceil()),
                exact: Some(exact.to_string()),
            },
            Value::Exact(exact) => Self { lower: float(lower), upper: float(upper), exact: Some(exact.to_string()) },
            Value::Between(..) | Value::Infinite => Self { lower: float(lower), upper: float(upper), exact: None },
        }
    }
}
