//! The worst, the mean and the histogram of the starts' times.

use std::collections::BTreeMap;

use dashu_int::UBig;
use dashu_ratio::RBig;
use stabcheck_ground::Extended;
use stabcheck_verdict::{Bin, Value};

use crate::values::{INFINITE, Values};

pub struct Summary {
    pub worst: Value,
    pub mean: Value,
    /// The number of states for each rounded time.
    counts: BTreeMap<u64, u64>,
}

impl Summary {
    /// From the number of states that have each whole time.
    pub fn of_counts(mut counts: BTreeMap<u64, u64>) -> Self {
        counts.retain(|_, states| *states > 0);
        let worst = counts.keys().last().copied().unwrap_or(0);
        if worst == INFINITE {
            return Self { worst: Value::Infinite, mean: Value::Infinite, counts };
        }
        let total: UBig = counts.iter().map(|(&time, &states)| UBig::from(time) * states).sum();
        let mean = RBig::from(total) / RBig::from(counts.values().sum::<u64>());
        Self { worst: Value::Exact(worst.into()), mean: Value::Exact(mean), counts }
    }

    /// Of the first so many values, with the first that is the worst.
    pub fn of(values: &Values, starts: usize) -> (Self, usize) {
        let (mut counts, mut worst) = (hashbrown::HashMap::new(), 0);
        for start in 0..starts {
            let (time, is_worse) = match values {
                Values::Integers(times) => (times[start], times[start] > times[worst]),
                Values::Intervals(times) => (rounded(times[start].1), times[start].0 > times[worst].0),
                Values::Fractions(times) => {
                    let time = if let Extended::Finite(time) = &times[start] {
                        time.round().try_into().unwrap_or(INFINITE - 1)
                    } else {
                        INFINITE
                    };
                    (time, times[start] > times[worst])
                }
            };
            *counts.entry(time).or_default() += 1;
            worst = if is_worse { start } else { worst };
        }
        let mut summary = Self::of_counts(counts.into_iter().collect());
        match values {
            _ if summary.worst == Value::Infinite => {}
            Values::Integers(_) => {}
            Values::Intervals(times) => {
                let times = &times[..starts];
                summary.worst = Value::Between(times[worst].0, times.iter().map(|time| time.1).fold(0.0, f64::max));
                let (low, high) = outward_sum(times);
                summary.mean = Value::Between((low / starts as f64).next_down().max(0.0), up(high / starts as f64));
            }
            Values::Fractions(times) => {
                let finite =
                    |time: &Extended| if let Extended::Finite(time) = time { time.clone() } else { RBig::ZERO };
                summary.worst = Value::Exact(finite(&times[worst]));
                summary.mean = Value::Exact(
                    times[..starts].iter().map(finite).fold(RBig::ZERO, |sum, time| sum + time) / RBig::from(starts),
                );
            }
        }
        (summary, worst)
    }

    pub fn histogram(&self, multiplicity: &UBig) -> Vec<Bin> {
        let bin = |(&time, &states): (&u64, &u64)| Bin {
            time: (time != INFINITE).then(|| time.into()),
            starts: states * multiplicity,
        };
        self.counts.iter().map(bin).collect()
    }
}

fn rounded(time: f64) -> u64 {
    if time.is_finite() { (time.round() as u64).min(INFINITE - 1) } else { INFINITE }
}

/// A zero here is exact, and stays one.
fn up(value: f64) -> f64 {
    if value == 0.0 { 0.0 } else { value.next_up() }
}

/// By halves, so that few roundings pile up.
fn outward_sum(times: &[(f64, f64)]) -> (f64, f64) {
    if let [only] = times {
        return *only;
    }
    let (a, b) = times.split_at(times.len() / 2);
    let (a, b) = (outward_sum(a), outward_sum(b));
    ((a.0 + b.0).next_down().max(0.0), up(a.1 + b.1))
}
