//! What the runs of a model with `assume`, or with numbers without a bound, were found to do.

use std::collections::BTreeMap;

use stabcheck_verdict::Run;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reach {
    /// The largest value that each number without a bound takes, where that is known.
    pub largest: BTreeMap<String, i64>,
    /// The model's assumptions, unless it is known that no run breaks them. What is not violated is then undecided.
    pub conditions: Vec<String>,
    /// Whether that is all that leaves anything undecided, so that no violation lies within the assumptions.
    pub holds_within: bool,
    /// A run whose last configuration is its first to break an assumption.
    pub breach: Option<Run>,
    /// Whether a number passes `--max-value`.
    pub grows: bool,
    /// A run in which a number passes the largest value that was tried.
    pub growth: Option<Run>,
}
