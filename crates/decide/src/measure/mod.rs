//! The stabilization times of one instance.

mod bound;
mod stabilization;
mod time;

use dashu_ratio::RBig;
use stabcheck_lang::Instance;
use stabcheck_results::{Reach, Verdict};
use stabcheck_verdict::{Budget, DecidingLimit, Measured, Measurement, ResourceLimit, Unit, Value};

pub use self::bound::{UNITS, WrittenBound, limit, limits, with_bounds, word};
pub use self::stabilization::about_stabilization;
use self::stabilization::{Stabilization, stabilization, until_legitimate};
use self::time::time;
pub use self::time::{Company, Timed, confirm_longest_run};
use crate::error::{Error, Result, or_limit};
use crate::methods::with_properties;
use crate::question::Question;
use crate::unbounded;

/// Floats cannot prove a narrower interval.
const FINEST_PRECISION: f64 = 1e-14;

pub fn require_precision(precision: f64) -> Result<f64, &'static str> {
    let is_allowed = (FINEST_PRECISION..1.0).contains(&precision);
    is_allowed.then_some(precision).ok_or("expected a number from 1e-14 to below 1; `--exact` gives fractions")
}

/// What a table of times is to have.
#[derive(Clone)]
pub struct Measuring {
    /// At least one, none twice, and that of each bound among them.
    pub costs: Vec<Unit>,
    pub bounds: Vec<WrittenBound>,
    pub precision: f64,
    pub exact: bool,
}

impl Measuring {
    /// Without any cost or bound, it counts steps.
    pub fn new(asked: &[Unit], bounds: Vec<WrittenBound>) -> Self {
        let mut costs = Vec::new();
        for unit in asked.iter().copied().chain(bounds.iter().map(|bound| bound.unit)) {
            if !costs.contains(&unit) {
                costs.push(unit);
            }
        }
        if costs.is_empty() {
            costs.push(Unit::Steps);
        }
        Self { costs, bounds, precision: Measurement::USUAL_PRECISION, exact: false }
    }

    pub fn of(&self, unit: Unit) -> Measurement {
        Measurement { unit, precision: self.precision, exact: self.exact }
    }

    pub fn position(&self, unit: Unit) -> usize {
        self.costs.iter().position(|&cost| cost == unit).expect("each bound's cost is measured")
    }
}

/// What was measured on one instance.
pub struct Times {
    /// One for each cost.
    pub costs: Vec<Timed>,
    /// The value of each bound.
    pub limits: Vec<RBig>,
    /// Whether closure or convergence is violated, or why that is not known.
    pub is_unstable: Result<bool, ResourceLimit>,
    pub reach: Reach,
}

/// For an instance of [`with_bounds`]. If nothing is known of some time, the error says why.
pub fn measure(
    question: &Question,
    instance: &Instance,
    measuring: &Measuring,
    company: impl Fn(Unit) -> Company,
    budget: &Budget,
) -> Result<Times> {
    let limits = limits(instance, budget)?;
    let claims = Vec::from_iter(0..instance.protocol.properties.len() - limits.len());
    let instance = with_properties(instance, &claims);
    let (finite, reach) = unbounded::finite(question, &instance, budget)?;
    let timed = until_legitimate(&finite);

    let mut costs = Vec::new();
    for &unit in &measuring.costs {
        let bounds: Vec<_> = measuring.bounds.iter().zip(&limits).filter(|(bound, _)| bound.unit == unit).collect();
        // With coins, a narrow interval may still hold a bound's value, and only fractions tell which side it is on.
        let is_too_close = |found: &Timed| {
            let is_undecided = |(bound, limit): &(&WrittenBound, &RBig)| {
                bound.verdict(&found.measured.worst, limit) == Verdict::Undecided
            };
            found.open.is_none() && bounds.iter().any(is_undecided)
        };
        let mut found = time(question, &timed, measuring.of(unit), company(unit), budget)?;
        if is_too_close(&found) {
            found = time(question, &timed, Measurement { exact: true, ..measuring.of(unit) }, company(unit), budget)?;
        }
        if is_too_close(&found) {
            return Err(Error::undecided(DecidingLimit::TooCloseToBound));
        }
        costs.push(found);
    }

    let is_finite = costs.iter().any(|found| match found.measured.worst {
        Value::Exact(_) => true,
        Value::Between(_, upper) => upper.is_finite(),
        Value::Infinite => false,
    });
    let stabilization = or_limit(stabilization(question, &finite, is_finite, budget))?;
    if stabilization == Ok(Stabilization::Diverges) {
        for found in costs.iter_mut().filter(|found| found.open.is_some()) {
            found.measured = Measured {
                worst: Value::Infinite,
                worst_start: Vec::new(),
                longest_run: None,
                ..found.measured.clone()
            };
            found.open = None;
        }
    }
    let is_unstable = stabilization.map(|found| found != Stabilization::Holds);
    Ok(Times { costs, limits, is_unstable, reach })
}
