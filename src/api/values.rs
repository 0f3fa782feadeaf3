//! The plain values of the public API, and how they map to those of the inner crates.

use std::fmt;

use dashu_int::UBig;
use stabcheck_lang as lang;
use stabcheck_report::{enclosure, value_text};
use stabcheck_results::Verdict as Found;
use stabcheck_verdict::{Unit, Value};

/// Nothing that was skipped or cut short is said to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verdict {
    /// On everything that was asked about.
    Holds,
    /// On some network; the report shows how.
    Violated,
    /// No violation was found, but a budget ran out, or another property ended the sweep.
    Undecided,
}

impl Verdict {
    pub(super) fn of(verdict: Found) -> Self {
        match verdict {
            Found::Holds => Self::Holds,
            Found::Violated => Self::Violated,
            Found::Undecided => Self::Undecided,
        }
    }
}

/// Which enabled nodes move in a step. It displays as `--scheduler` takes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scheduler {
    /// One of them.
    Central,
    /// Any of them, and at least one.
    Distributed,
    /// Any of them, but never two neighbours.
    LocallyCentral,
    /// All of them.
    Synchronous,
}

impl Scheduler {
    pub(super) fn inner(self) -> lang::Scheduler {
        match self {
            Self::Central => lang::Scheduler::Central,
            Self::Distributed => lang::Scheduler::Distributed,
            Self::LocallyCentral => lang::Scheduler::LocallyCentral,
            Self::Synchronous => lang::Scheduler::Synchronous,
        }
    }

    pub(super) fn of(scheduler: lang::Scheduler) -> Self {
        match scheduler {
            lang::Scheduler::Central => Self::Central,
            lang::Scheduler::Distributed => Self::Distributed,
            lang::Scheduler::LocallyCentral => Self::LocallyCentral,
            lang::Scheduler::Synchronous => Self::Synchronous,
        }
    }
}

impl fmt::Display for Scheduler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner().fmt(f)
    }
}

/// Which runs count. It displays as `--fairness` takes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fairness {
    /// All runs.
    Unfair,
    /// A node that stays enabled for ever moves infinitely often.
    Weak,
    /// A node that is enabled infinitely often moves infinitely often.
    Strong,
    /// No node moves more than this many times, at least 1, while another is enabled and waits.
    Bounded(u32),
    /// The scheduler chooses uniformly at random.
    Random,
}

impl Fairness {
    pub(super) fn inner(self) -> lang::Fairness {
        match self {
            Self::Unfair => lang::Fairness::Unfair,
            Self::Weak => lang::Fairness::Weak,
            Self::Strong => lang::Fairness::Strong,
            Self::Bounded(bound) => lang::Fairness::Bounded(bound),
            Self::Random => lang::Fairness::Random,
        }
    }

    pub(super) fn of(fairness: lang::Fairness) -> Self {
        match fairness {
            lang::Fairness::Unfair => Self::Unfair,
            lang::Fairness::Weak => Self::Weak,
            lang::Fairness::Strong => Self::Strong,
            lang::Fairness::Bounded(bound) => Self::Bounded(bound),
            lang::Fairness::Random => Self::Random,
        }
    }
}

impl fmt::Display for Fairness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner().fmt(f)
    }
}

/// What a stabilization time counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cost {
    /// The scheduler's steps.
    #[default]
    Steps,
    /// The nodes that move, summed over the steps.
    Moves,
    /// A round ends once each node that was enabled at its beginning has moved or been disabled.
    Rounds,
}

impl Cost {
    pub(super) fn unit(self) -> Unit {
        match self {
            Self::Steps => Unit::Steps,
            Self::Moves => Unit::Moves,
            Self::Rounds => Unit::Rounds,
        }
    }
}

/// A number of configurations, which may be too large for any integer type. It displays in full.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Count(pub(super) UBig);

impl Count {
    /// The number, if it fits.
    pub fn to_u128(&self) -> Option<u128> {
        u128::try_from(&self.0).ok()
    }
}

impl From<u128> for Count {
    fn from(count: u128) -> Self {
        Self(count.into())
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A time that is exact, infinite, or proved to lie between two bounds.
#[derive(Clone, Debug, PartialEq)]
pub struct Time(pub(super) Value);

impl Time {
    /// The time is at least this.
    pub fn lower(&self) -> f64 {
        enclosure(&self.0).map_or(f64::INFINITY, |(lower, _)| lower)
    }

    /// The time is at most this. It may be infinite though the time is not.
    pub fn upper(&self) -> f64 {
        enclosure(&self.0).map_or(f64::INFINITY, |(_, upper)| upper)
    }

    /// Whether the time is proved to be infinite.
    pub fn is_infinite(&self) -> bool {
        self.0 == Value::Infinite
    }

    /// An integer or a fraction such as `48/7`, if the time is finite and known exactly.
    pub fn exact(&self) -> Option<String> {
        if let Value::Exact(exact) = &self.0 { Some(exact.to_string()) } else { None }
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&value_text(&self.0))
    }
}
