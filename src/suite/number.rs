//! The values that a suite expects, and whether a computed one matches.

use std::fmt;
use std::str::FromStr;

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use stabcheck_results::Endpoint;
use stabcheck_verdict::Value;

const LONGEST: usize = 2000;

#[derive(Clone)]
pub struct Expected {
    text: String,
    /// The least and the greatest number that round to it; `None` for `infinite`.
    ends: Option<(RBig, RBig)>,
}

impl Expected {
    pub fn matches(&self, found: &Value) -> bool {
        match self.ends.clone() {
            Some((low, high)) => {
                Endpoint::Finite(low) <= Endpoint::upper(found) && Endpoint::lower(found) <= Endpoint::Finite(high)
            }
            None => *found == Value::Infinite,
        }
    }

    pub fn is_rounded(&self) -> bool {
        self.ends.as_ref().is_some_and(|(low, high)| low != high)
    }
}

impl FromStr for Expected {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let ends = match text {
            "infinite" => None,
            _ => Some(ends(text).ok_or("expected a number such as 13, 11.92 or \"48/7\", or \"infinite\"")?),
        };
        Ok(Self { text: text.to_owned(), ends })
    }
}

fn ends(text: &str) -> Option<(RBig, RBig)> {
    let integer = |text: &str| IBig::from_str(text.trim()).ok();
    if text.len() > LONGEST {
        None
    } else if let Some((whole, decimals)) = text.split_once('.') {
        let scale = UBig::from(10_u8).pow(decimals.len());
        let middle = RBig::from_parts(integer(&format!("{whole}{decimals}"))?, scale.clone());
        let half = RBig::from_parts(IBig::ONE, scale * 2_u8);
        Some((&middle - &half, middle + half))
    } else {
        let (above, below) = text.split_once('/').unwrap_or((text, "1"));
        let exact =
            RBig::from_parts(integer(above)?, UBig::from_str(below.trim()).ok().filter(|below| !below.is_zero())?);
        Some((exact.clone(), exact))
    }
}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// An interval is shown by the decimals that its ends share.
pub fn show(found: &Value) -> String {
    match found {
        Value::Exact(exact) => exact.to_string(),
        Value::Between(lower, upper) => {
            let shared =
                |decimals: usize| Some(format!("{lower:.decimals$}")).filter(|it| *it == format!("{upper:.decimals$}"));
            (1..=6).rev().find_map(shared).unwrap_or_else(|| format!("{lower} to {upper}"))
        }
        Value::Infinite => "infinite".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_decimal_is_rounded_and_a_fraction_is_exact() {
        let matches = |text: &str, found| text.parse::<Expected>().unwrap().matches(&found);
        assert!(matches("11.92", Value::Between(11.916666, 11.916667)));
        assert!(!matches("11.91", Value::Between(11.916666, 11.916667)));
        assert!(matches("48/7", Value::Between(6.857142, 6.857143)));
        assert!(!matches("7", Value::Between(6.857142, 6.857143)));
        assert!(matches("infinite", Value::Infinite) && !matches("3", Value::Infinite));
        assert!(!matches("infinite", Value::Exact(3.into())));
        assert!("1/0".parse::<Expected>().is_err() && "many".parse::<Expected>().is_err());
    }
}
