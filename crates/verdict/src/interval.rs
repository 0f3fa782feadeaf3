//! What is known of a worst case that no search has listed.

use crate::{ResourceLimit, Run, Value};

/// Two ends between which a time lies, such as the rounds until a target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Interval {
    pub lower: u64,
    /// A run from a start that costs `lower`. All its configurations but the last are outside the target.
    /// There is none if none was needed or found, or if the time is a mean over coins, which one run does not bound.
    pub run: Option<Run>,
    /// Whether the run ends in a deadlock outside the target, which makes the time infinite.
    pub deadlocks: bool,
    /// No run costs more, however the coins fall.
    pub upper: Option<u64>,
    /// Why the ends were not brought closer. There is no reason if they are as close as was asked for.
    pub open: Option<ResourceLimit>,
}

impl Interval {
    /// Whether the time itself is known.
    pub fn is_exact(&self) -> bool {
        self.deadlocks || self.upper == Some(self.lower)
    }

    /// The same, in the form that a search gives.
    pub fn value(&self) -> Value {
        match self.upper {
            _ if self.deadlocks => Value::Infinite,
            Some(upper) if upper == self.lower => Value::Exact(upper.into()),
            Some(upper) => Value::Between(self.lower as f64, upper as f64),
            None => Value::Between(self.lower as f64, f64::INFINITY),
        }
    }
}
