//! Runs and counterexamples, in plain configurations.

use stabcheck_lang::Configuration;
use stabcheck_lang::model::{LocalId, RuleId};

/// The value that a `choose`, a `with`, a `uniform` or a property's `for` gave to its local.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Pick {
    pub local: LocalId,
    pub value: i64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Move {
    pub node: usize,
    /// One for each layer that runs.
    pub rules: Vec<RuleId>,
    /// Each `choose` that ran, in order.
    pub chosen: Vec<Pick>,
    /// Each `with` and `uniform` that ran, in order. Empty in a trap, where they are yet to fall.
    pub coins: Vec<Pick>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// By ascending node.
    pub moves: Vec<Move>,
    /// After the step.
    pub configuration: Configuration,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    pub start: Configuration,
    pub steps: Vec<Step>,
}

impl Run {
    /// The configuration after this many steps.
    pub fn after(&self, steps: usize) -> &Configuration {
        steps.checked_sub(1).map_or(&self.start, |last| &self.steps[last].configuration)
    }

    pub fn end(&self) -> &Configuration {
        self.after(self.steps.len())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counterexample {
    /// The property's `for`, in order.
    pub binding: Vec<Pick>,
    pub run: Run,
    /// For `P leads to Q`, the number of steps after which P holds; for an overrun, see there; otherwise 0.
    /// From there on the target never holds, and there the counters of `bounded:K` return to zero.
    pub premise: usize,
    pub ending: Ending,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The predicate of `always` is false at the end.
    Configuration,
    /// It is false after the run's `premise` steps, since the later ones cost more than its bound on `most` allows.
    Overrun,
    /// The last step breaks a step property.
    Step,
    /// No node is enabled at the end.
    Deadlock,
    /// An end component outside the target, whose first state is the run's end.
    Livelock(Vec<TrapState>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TrapState {
    pub configuration: Configuration,
    /// `counters[p][q]` under `bounded:K`.
    pub counters: Option<Vec<Vec<u32>>>,
    /// The scheduler takes one of these at random. Under `random` fairness they are all it has.
    pub choices: Vec<Vec<Move>>,
}
