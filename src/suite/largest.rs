//! The largest value of an expression, found by asking which bounds on it always hold.

use stabcheck_results::{Setting, Verdict};

use super::number::Expected;
use super::trial::{Extent, Trial, TrialOutcome, decided};
use stabcheck_decide::Result;

impl Trial<'_> {
    /// The expected value is right if the expression reaches it and never exceeds it, which takes two checks.
    /// Only if it is wrong is the true value sought, by bisection.
    pub fn largest(&self, text: &str, expected: &Expected) -> Result<TrialOutcome> {
        let colon = text.rfind(':').filter(|_| text.trim_start().starts_with("for "));
        let (bindings, expression) = text.split_at(colon.map_or(0, |colon| colon + 1));
        let bounds = Bounds { trial: self, bindings, expression: expression.trim() };
        let is_expected = bounds.is_met(expected)? && bounds.holds("<=", expected)?;
        let text = if is_expected { expected.to_string() } else { bounds.search()? };
        Ok(TrialOutcome { text, is_expected, reports: Vec::new() })
    }
}

struct Bounds<'a> {
    trial: &'a Trial<'a>,
    /// With its colon, or empty.
    bindings: &'a str,
    expression: &'a str,
}

impl Bounds<'_> {
    fn holds(&self, relation: &str, bound: impl std::fmt::Display) -> Result<bool> {
        let Self { trial, bindings, expression } = self;
        let property = format!("{bindings} always ({expression}) {relation} {bound}");
        let setting = Setting { prove: vec![property.trim().to_owned()], ..trial.setting.clone() };
        let report = trial.decide(&trial.model.question(&setting, trial.resources)?, Extent::FirstViolation)?;
        Ok(decided(&report)? == Verdict::Holds)
    }

    fn is_met(&self, value: impl std::fmt::Display) -> Result<bool> {
        Ok(!self.holds("<", value)?)
    }

    fn search(&self) -> Result<String> {
        if self.is_met("infinite")? {
            return Ok("infinite".to_owned());
        }
        if !self.is_met(0)? {
            return Ok("below 0".to_owned());
        }
        let mut met = 0_i64;
        let mut unmet = 1_i64;
        while self.is_met(unmet)? {
            let Some(double) = unmet.checked_mul(2) else { return Ok(format!("at least {unmet}")) };
            (met, unmet) = (unmet, double);
        }
        while unmet - met > 1 {
            let middle = met.midpoint(unmet);
            if self.is_met(middle)? { met = middle } else { unmet = middle }
        }
        Ok(if self.holds("<=", met)? { met.to_string() } else { format!("between {met} and {unmet}") })
    }
}
