//! What a sweep learns from its instances beside their verdicts, in the form that journals keep.

use std::collections::BTreeMap;
use std::sync::Arc;

use dashu_int::UBig;
use dashu_ratio::RBig;
use serde::{Deserialize, Serialize};
use stabcheck_lang::Configuration;
use stabcheck_network::Network;
use stabcheck_results::{Endpoint, Verdict};
use stabcheck_verdict::{Measured, Value};

use crate::value;

/// Of one instance, or summed up over several.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Learnt {
    /// The worst for each cost, or none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub times: Vec<Time>,
    /// The least for each bound, or none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub slacks: Vec<Slack>,
    /// The largest value of each number without a bound, where it is known for every instance.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub largest: BTreeMap<String, i64>,
    /// Whether some run may break an assumption.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_conditional: bool,
    /// Whether something is undecided for another reason than that.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_other_doubt: bool,
    /// The first instance on which a number passes `--max-value`, or a run may break an assumption.
    #[serde(rename = "grows_on", skip_serializing_if = "Option::is_none")]
    pub cut_on: Option<Box<Network>>,
    /// The first measured instance on which closure or convergence is violated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unstable_on: Option<Box<Network>>,
}

/// A stabilization time.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Time {
    pub network: Network,
    pub worst: SavedValue,
    pub mean: SavedValue,
    pub worst_start: Configuration,
    /// Why some time was only bounded from both sides, as a sentence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub open: Option<String>,
    /// With its run and its histogram, unless it comes from a journal.
    #[serde(skip)]
    pub whole: Option<Arc<Measured>>,
}

/// A time beside the value of its bound.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Slack {
    pub network: Network,
    pub time: SavedValue,
    pub limit: Fraction,
    pub is_violated: bool,
    /// Whether the limit lies between the time's ends.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_open: bool,
}

impl Learnt {
    pub fn is_empty(&self) -> bool {
        self.networks() == 0 && self.largest.is_empty() && !self.is_conditional && !self.has_other_doubt
    }

    /// How many it holds.
    pub fn networks(&self) -> usize {
        self.times.len() + self.slacks.len() + self.cut_on.iter().chain(&self.unstable_on).count()
    }

    /// Whether no other instance can be worse.
    pub fn settles_graph(&self) -> bool {
        self.unstable_on.is_some() && self.times.iter().all(|time| time.worst.0 == Value::Infinite)
    }

    /// Whether all that is undecided is so because of an assumption, which no larger budget changes.
    pub fn holds_within(&self) -> bool {
        self.is_conditional && !self.has_other_doubt
    }

    /// Adds a later instance or graph.
    pub fn add(&mut self, later: Self) {
        add_each(&mut self.times, later.times, Time::add);
        add_each(&mut self.slacks, later.slacks, Slack::add);
        self.largest.retain(|name, _| later.largest.contains_key(name));
        for (name, largest) in &mut self.largest {
            *largest = later.largest[name].max(*largest);
        }
        self.is_conditional |= later.is_conditional;
        self.has_other_doubt |= later.has_other_doubt;
        self.cut_on = self.cut_on.take().or(later.cut_on);
        self.unstable_on = self.unstable_on.take().or(later.unstable_on);
    }
}

fn add_each<T>(known: &mut Vec<T>, later: Vec<T>, add: fn(&mut T, T)) {
    for (position, next) in later.into_iter().enumerate() {
        match known.get_mut(position) {
            Some(earlier) => add(earlier, next),
            None => known.push(next),
        }
    }
}

impl Time {
    /// An instance that was not measured may be slower by any amount.
    pub fn drop_upper_end(&mut self) {
        if self.worst.0 != Value::Infinite {
            self.worst.0 = value::larger(&self.worst.0, &Value::Between(0.0, f64::INFINITY));
        }
    }

    /// The later instance is shown only if it is provably slower, or has the longer run, so that the last digits of
    /// an expected time never decide.
    fn add(&mut self, later: Self) {
        let worst = value::larger(&self.worst.0, &later.worst.0);
        let open = self.open.clone().or(later.open.clone());
        let has_longer_run = open.is_some() && Endpoint::lower(&later.worst.0) > Endpoint::lower(&self.worst.0);
        if has_longer_run || value::exceeds(&later.worst.0, &self.worst.0) {
            *self = later;
        }
        self.worst = SavedValue(worst);
        self.open = open;
    }
}

impl Slack {
    pub fn verdict(&self) -> Verdict {
        match (self.is_violated, self.is_open) {
            (true, _) => Verdict::Violated,
            (false, true) => Verdict::Undecided,
            (false, false) => Verdict::Holds,
        }
    }

    /// The later instance is shown if its verdict is worse, or is the same with provably less slack.
    fn add(&mut self, later: Self) {
        let is_tighter = later.excess(Endpoint::lower) > self.excess(Endpoint::upper);
        if later.verdict() > self.verdict() || (later.verdict() == self.verdict() && is_tighter) {
            *self = later;
        }
    }

    /// One end of the time, less the limit.
    fn excess(&self, end: fn(&Value) -> Endpoint) -> Endpoint {
        match end(&self.time.0) {
            Endpoint::Finite(time) => Endpoint::Finite(time - &self.limit.0),
            Endpoint::Infinite => Endpoint::Infinite,
        }
    }
}

/// Written as `7/2`, as the two ends of an interval, or as `infinite`. No digit is lost.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct SavedValue(pub Value);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Fraction(pub RBig);

const NO_NUMBER: &str = "a time is a fraction, the two ends of an interval, or `infinite`";

impl From<SavedValue> for String {
    fn from(SavedValue(value): SavedValue) -> Self {
        match value {
            Value::Exact(exact) => exact.to_string(),
            Value::Between(lower, upper) => format!("{lower:e} {upper:e}"),
            Value::Infinite => "infinite".to_owned(),
        }
    }
}

impl TryFrom<String> for SavedValue {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Ok(Self(match text.split_once(' ').map(|(lower, upper)| (lower.parse::<f64>(), upper.parse::<f64>())) {
            Some((Ok(lower), Ok(upper))) if lower.is_finite() && lower <= upper => Value::Between(lower, upper),
            Some(_) => return Err(NO_NUMBER),
            None if text == "infinite" => Value::Infinite,
            None => Value::Exact(Fraction::try_from(text)?.0),
        }))
    }
}

impl From<Fraction> for String {
    fn from(Fraction(exact): Fraction) -> Self {
        exact.to_string()
    }
}

impl TryFrom<String> for Fraction {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let (above, below) = text.split_once('/').unwrap_or((&text, "1"));
        let below = below.parse::<UBig>().ok().filter(|below| !below.is_zero());
        above.parse().ok().zip(below).map(|(above, below)| Self(RBig::from_parts(above, below))).ok_or(NO_NUMBER)
    }
}
