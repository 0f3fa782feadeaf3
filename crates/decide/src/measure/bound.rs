//! `--bound`: what a paper claims of a time, as an expression over the network and the parameters.

use std::str::FromStr;

use dashu_ratio::RBig;
use stabcheck_lang::Instance;
use stabcheck_lang::model::{Comparison, Expr, ExprKind, Form, Property};
use stabcheck_results::{Endpoint, Verdict};
use stabcheck_semantics::Interpreter;
use stabcheck_verdict::{Budget, Unit, Value};

use super::stabilization::about_stabilization;
use crate::error::{Error, Result};
use crate::question::{Question, fails};
use crate::unbounded::is_fixed;

pub const UNITS: [(&str, Unit); 3] = [("steps", Unit::Steps), ("moves", Unit::Moves), ("rounds", Unit::Rounds)];

const EXPECTED: &str = "expected steps, moves or rounds, then <= or <, and an expression, as in 'moves <= 3*n'";

pub fn word(unit: Unit) -> &'static str {
    UNITS.iter().find(|(_, known)| *known == unit).map_or("", |(word, _)| word)
}

/// Such as `moves <= 3 * n`.
#[derive(Clone)]
pub struct WrittenBound {
    pub unit: Unit,
    pub is_strict: bool,
    pub limit: String,
}

impl FromStr for WrittenBound {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        for (sign, is_strict) in [("<=", false), ("≤", false), ("<", true)] {
            if let Some((cost, limit)) = text.split_once(sign)
                && let Some(&(_, unit)) = UNITS.iter().find(|(word, _)| *word == cost.trim())
            {
                let limit = limit.split_whitespace().collect::<Vec<_>>().join(" ");
                return if limit.is_empty() { Err(EXPECTED) } else { Ok(Self { unit, is_strict, limit }) };
            }
        }
        Err(EXPECTED)
    }
}

impl std::fmt::Display for WrittenBound {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {} {}", word(self.unit), if self.is_strict { "<" } else { "<=" }, self.limit)
    }
}

impl WrittenBound {
    /// It is undecided where the limit lies inside the time's interval.
    pub fn verdict(&self, time: &Value, limit: &RBig) -> Verdict {
        let limit = Endpoint::Finite(limit.clone());
        let is_within = |end: Endpoint| if self.is_strict { end < limit } else { end <= limit };
        match (is_within(Endpoint::lower(time)), is_within(Endpoint::upper(time))) {
            (_, true) => Verdict::Holds,
            (true, false) => Verdict::Undecided,
            (false, false) => Verdict::Violated,
        }
    }
}

/// The question whether the protocol stabilizes, with one more property for each bound, from which [`limits`] takes
/// its expression. As a property it is also seen by the analysis that lets a sweep skip instances.
pub fn with_bounds(question: &Question, bounds: &[WrittenBound]) -> Result<Question> {
    let mut asked = about_stabilization(question)?;
    for (position, bound) in bounds.iter().enumerate() {
        let in_place = |error: Error| error.note(format!("In --bound '{bound}'."));
        let mut prove = asked.setting.prove.clone();
        prove.push(format!("bound{position}: always 0 <= {}", bound.limit));
        asked = asked.asking(asked.setting.properties.clone(), prove).map_err(in_place)?;
        if !asked.protocol.properties.last().and_then(limit).is_some_and(is_fixed) {
            let why = "a bound is one number, which may depend on the network and the parameters but on no variable";
            return Err(in_place(Error::input(why)));
        }
    }
    asked.setting = question.setting.clone();
    Ok(asked)
}

/// The expression of the bound that a property of [`with_bounds`] stands for, if it is one of those.
pub fn limit(property: &Property) -> Option<&Expr> {
    let Form::Always(Expr { kind: ExprKind::Compare(Comparison::LessOrEqual, _, limit), .. }) = &property.form else {
        return None;
    };
    Some(limit)
}

/// The value of each bound, on an instance of [`with_bounds`].
pub fn limits(instance: &Instance, budget: &Budget) -> Result<Vec<RBig>> {
    let interpreter = Interpreter::within(instance, budget);
    let value = |limit: &Expr| {
        let value = interpreter.context().at(&[]).fraction(limit);
        value.map_err(|error| match budget.check_cancelled() {
            Ok(()) => fails(error.into_failure(limit.span), &instance.protocol, None),
            Err(stopped) => Error::undecided(stopped),
        })
    };
    instance.protocol.properties.iter().filter_map(limit).map(value).collect()
}
