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

impl Reach {
    /// What a "holds" ends with, such as `, while level <= 12`. Empty if it holds outright.
    pub fn proviso(&self) -> String {
        if self.conditions.is_empty() { String::new() } else { format!(", while {}", self.conditions.join(" and ")) }
    }

    /// What was found, for a report.
    pub fn sentences(&self) -> impl Iterator<Item = String> {
        let largest = self.largest.iter().map(|(name, value)| format!("`{name}` goes up to {value}, and no further."));
        let followed =
            format!("Runs are followed only while {}; some may go on past that.", self.conditions.join(" and "));
        largest.chain((!self.conditions.is_empty()).then_some(followed))
    }
}
