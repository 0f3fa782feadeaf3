//! What an engine is asked.

use stabcheck_lang::{Fairness, Scheduler};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Task {
    pub scheduler: Scheduler,
    pub fairness: Fairness,
    /// Whether the engine may slice and take quotients.
    pub reduce: bool,
    /// Whether to find counterexamples and longest runs, which a sweep needs for one instance only.
    pub witnesses: bool,
}

/// What a stabilization time counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Steps,
    Moves,
    Rounds,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measurement {
    pub unit: Unit,
    /// The widest interval allowed, relative to its lower end.
    pub precision: f64,
    /// Whether to give fractions in place of intervals.
    pub exact: bool,
}

impl Measurement {
    pub const USUAL_PRECISION: f64 = 1e-6;
}

impl Default for Measurement {
    fn default() -> Self {
        Self { unit: Unit::Steps, precision: Self::USUAL_PRECISION, exact: false }
    }
}
