//! What an engine answers.

use dashu_int::UBig;
use dashu_ratio::RBig;
use stabcheck_lang::Configuration;

use crate::{Counterexample, ResourceLimit, Run};

/// Why there is no answer at all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NoAnswer {
    /// A rule, a property or the predicate of the starts fails in this configuration. The
    /// reference interpreter says where and why.
    ModelError(Configuration),
    NoStart,
    ResourceLimit(ResourceLimit),
}

impl From<ResourceLimit> for NoAnswer {
    fn from(stopped: ResourceLimit) -> Self {
        Self::ResourceLimit(stopped)
    }
}

#[derive(Clone, Debug)]
pub struct Checked {
    /// Among the reachable configurations; counted when `closure` or `convergence` is checked.
    pub legitimate: Option<UBig>,
    /// One for each of the protocol's properties.
    pub findings: Vec<Finding>,
    pub statistics: Statistics,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding {
    Holds,
    /// It has no counterexample if none was asked for, or if it is too large to write out.
    Violated {
        /// Absent where the method that found the violation cannot count.
        violations: Option<UBig>,
        counterexample: Option<Box<Counterexample>>,
    },
    Undecided(ResourceLimit),
}

#[derive(Clone, Debug, Default)]
pub struct Statistics {
    /// The states of the largest space searched, after the reductions.
    pub explored: u64,
    /// The reductions that ran, each as a short phrase.
    pub reductions: Vec<String>,
    /// How each property was decided, in the protocol's order. Empty if a search decided them all.
    pub methods: Vec<Method>,
}

/// A way to decide a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Method {
    /// By visiting the configurations.
    Search,
    /// By a satisfiability solver, which finds a counterexample or shows that there is none.
    Sat,
    /// By an inductive invariant, which is the property itself or one that IC3 has found.
    Induction,
    /// By deleting the moves that lie on no cycle, and a satisfiability solver for what is left.
    Pruning,
    /// By convergence stairs, each decided on a slice of the variables.
    Stairs,
    /// By a proved bound on the rounds.
    Rounds,
    /// By a random or a guided run, which can only refute.
    Run,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Exact(RBig),
    /// Proved to contain the true value. An infinite upper end says only that no bound is known.
    Between(f64, f64),
    Infinite,
}

#[derive(Clone, Debug)]
pub struct Measured {
    pub worst: Value,
    pub worst_start: Configuration,
    /// From the worst start, where there are no coins and the time is finite.
    pub longest_run: Option<Run>,
    /// Over all starts.
    pub mean: Value,
    /// Ascending, without empty bins.
    pub histogram: Vec<Bin>,
    pub statistics: Statistics,
}

/// The starts whose time, rounded to the nearest integer, is `time`; `None` is infinite.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bin {
    pub time: Option<UBig>,
    pub starts: UBig,
}
