//! A bound that a paper claims on a time, held against the true worst case.

use dashu_ratio::RBig;
use stabcheck_network::Network;
use stabcheck_verdict::{Unit, Value};

use crate::{Measure, Verdict};

/// Such as `moves <= 3 * n`.
#[derive(Clone, Debug)]
pub struct ClaimedBound {
    pub text: String,
    pub unit: Unit,
    /// Whether it has `<`.
    pub is_strict: bool,
    /// What follows the sign.
    pub limit: String,
    /// For each size of the sweep, the measured instance with the least slack.
    pub tightest: Vec<Option<Tightest>>,
    /// [`Self::failing`], measured again for its run.
    pub violation: Option<Measure>,
}

#[derive(Clone, Debug)]
pub struct Tightest {
    pub network: Network,
    pub time: Value,
    /// The bound's value on this network.
    pub limit: RBig,
    pub verdict: Verdict,
}

impl Tightest {
    /// Whether the limit only stands for an irrational number, as those with `log2` or `sqrt` do.
    pub fn is_rounded(&self) -> bool {
        *self.limit.denominator() > u64::MAX.into()
    }

    /// The limit less the time. `None` if the time is infinite.
    pub fn slack(&self) -> Option<Value> {
        let limit = self.limit.to_f64().value();
        match &self.time {
            Value::Exact(time) if self.is_rounded() => {
                let slack = (&self.limit - time).to_f64().value();
                Some(Value::Between(slack.next_down(), slack.next_up()))
            }
            Value::Exact(time) => Some(Value::Exact(&self.limit - time)),
            Value::Between(lower, upper)
                if self.limit.is_int() && [limit, *lower, *upper].into_iter().all(is_whole) =>
            {
                Some(Value::Between(limit - upper, limit - lower))
            }
            Value::Between(lower, upper) => {
                Some(Value::Between((limit.next_down() - upper).next_down(), (limit.next_up() - lower).next_up()))
            }
            Value::Infinite => None,
        }
    }
}

/// Whether it is infinite, or a whole number so small that floats subtract it exactly.
fn is_whole(number: f64) -> bool {
    number.is_infinite() || number.fract() == 0.0 && number.abs() <= u32::MAX.into()
}

impl ClaimedBound {
    /// The first size's tightest instance that breaks it.
    pub fn failing(&self) -> Option<&Tightest> {
        self.tightest.iter().flatten().find(|tightest| tightest.verdict == Verdict::Violated)
    }
}
