//! The worst, the mean and the histogram of the starts' times.

use std::collections::BTreeMap;

use dashu_int::UBig;
use dashu_int::ops::UnsignedAbs;
use dashu_ratio::RBig;
use hashbrown::HashMap;
use stabcheck_ground::Extended;
use stabcheck_verdict::{Bin, Value};

use crate::values::{INFINITE, Values, enclose};
use crate::witness::Walk;

/// What each way of measuring gives.
pub struct Timed {
    pub summary: OverStarts,
    /// Its position.
    pub worst_start: usize,
    pub longest_run: Option<Walk>,
}

pub struct OverStarts {
    pub worst: Value,
    pub mean: Value,
    /// The number of states for each time, rounded to the nearest integer.
    counts: BTreeMap<Extended, u64>,
}

impl OverStarts {
    /// From the number of states that have each whole time.
    pub fn of_counts(counts: impl IntoIterator<Item = (u64, u64)>) -> Self {
        let time = |time: u64| if time == INFINITE { Extended::Infinite } else { Extended::Finite(time.into()) };
        Self::of_exact(counts.into_iter().filter(|count| count.1 > 0).map(|(whole, states)| (time(whole), states)))
    }

    fn of_exact(times: impl Iterator<Item = (Extended, u64)>) -> Self {
        let mut counts = BTreeMap::new();
        let mut worst = RBig::ZERO;
        let mut total = RBig::ZERO;
        for (mut time, states) in times {
            if let Extended::Finite(time) = &mut time {
                total += &*time * RBig::from(states);
                worst = worst.max(time.clone());
                *time = time.round().into();
            }
            *counts.entry(time).or_default() += states;
        }
        if counts.contains_key(&Extended::Infinite) {
            return Self { worst: Value::Infinite, mean: Value::Infinite, counts };
        }
        let mean = total / RBig::from(counts.values().sum::<u64>());
        Self { worst: Value::Exact(worst), mean: Value::Exact(mean), counts }
    }

    /// `None` unless the worst and the mean are known to the precision, and each time well enough for its bin.
    fn of_intervals(times: &[(f64, f64)], precision: f64) -> Option<Self> {
        let fits_bin = |&(low, high): &(f64, f64)| low == high || high - low <= (low * precision).max(0.5);
        if !times.iter().all(fits_bin) {
            return None;
        }
        let bin =
            |(bits, states)| (f64::from_bits(bits).try_into().map_or(Extended::Infinite, Extended::Finite), states);
        let mut summary = Self::of_exact(tally(times.iter().map(|time| time.1.round().to_bits())).into_iter().map(bin));
        if summary.worst != Value::Infinite {
            let worst = times.iter().fold((0.0, 0.0), |worst, time| (time.0.max(worst.0), time.1.max(worst.1)));
            let (low, high) = outward_sum(times);
            let mean = ((low / times.len() as f64).next_down().max(0.0), up(high / times.len() as f64));
            summary.worst = narrow_interval(worst, precision)?;
            summary.mean = narrow_interval(mean, precision)?;
        }
        Some(summary)
    }

    /// Of the values of the starts, which come first, with the number of the first start that is the
    /// worst. `None` if they are intervals that are too wide for the precision.
    pub fn of(values: &Values, starts: usize, precision: f64) -> Option<(Self, usize)> {
        Some(match values {
            Values::Integers(times) => {
                let times = times[..starts].iter().copied();
                (Self::of_counts(tally(times.clone())), first_largest(times))
            }
            Values::Intervals(times) => {
                let times = &times[..starts];
                (Self::of_intervals(times, precision)?, first_largest(times.iter().map(|time| time.0)))
            }
            Values::Fractions(times) => {
                let times = times[..starts].iter();
                (Self::of_exact(times.clone().map(|time| (time.clone(), 1))), first_largest(times))
            }
        })
    }

    /// Puts an interval in the place of each fraction that floats can enclose to the precision.
    pub fn approximate(&mut self, precision: f64) {
        for value in [&mut self.worst, &mut self.mean] {
            if let Value::Exact(fraction) = value
                && let Some(interval) = narrow_interval(enclose(fraction), precision)
            {
                *value = interval;
            }
        }
    }

    pub fn histogram(&self, multiplicity: &UBig) -> Vec<Bin> {
        let bin = |(time, &states): (&Extended, &u64)| Bin {
            time: match time {
                Extended::Finite(time) => Some(time.numerator().unsigned_abs()),
                Extended::Infinite => None,
            },
            starts: states * multiplicity,
        };
        self.counts.iter().map(bin).collect()
    }
}

fn tally(keys: impl Iterator<Item = u64>) -> HashMap<u64, u64> {
    let mut counts = HashMap::new();
    keys.for_each(|key| *counts.entry(key).or_default() += 1);
    counts
}

fn first_largest<T: PartialOrd>(items: impl Iterator<Item = T>) -> usize {
    items.enumerate().reduce(|best, item| if item.1 > best.1 { item } else { best }).map_or(0, |best| best.0)
}

fn narrow_interval((low, high): (f64, f64), precision: f64) -> Option<Value> {
    (high.is_finite() && high - low <= low * precision).then_some(Value::Between(low, high))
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
    let a = outward_sum(a);
    let b = outward_sum(b);
    ((a.0 + b.0).next_down().max(0.0), up(a.1 + b.1))
}
