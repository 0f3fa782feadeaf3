//! A range of whole numbers.

use std::fmt;

/// Consecutive integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: i64,
    pub size: u64,
}

impl Interval {
    pub fn position(self, value: i64) -> Option<u64> {
        u64::try_from(value.checked_sub(self.low)?).ok().filter(|&position| position < self.size)
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}..{}", self.low, self.low + (self.size - 1) as i64)
    }
}
