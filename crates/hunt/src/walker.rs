//! What it takes to follow a run, on compiled terms or with the interpreter.

use stabcheck_lang::Configuration;
use stabcheck_lang::model::RuleId;
use stabcheck_verdict::{Move, NoAnswer, ResourceLimit};

use crate::dice::Dice;
use crate::watch::Signal;

pub(crate) type Answer<T> = Result<T, NoAnswer>;

/// For work whose best result so far is worth having when the time is up.
pub(crate) fn unless_out_of_time<T>(answer: Answer<T>) -> Answer<Option<T>> {
    match answer {
        Err(NoAnswer::ResourceLimit(ResourceLimit::TimedOut)) => Ok(None),
        answer => answer.map(Some),
    }
}

/// It holds one configuration, and after a step evaluates again only what the step can have changed.
pub(crate) trait Walker {
    fn restart(&mut self, start: &[i64]) -> Answer<()>;

    /// Moves these enabled nodes, with the choices of the random scheduler.
    fn step_at_random(&mut self, movers: &[usize], dice: &mut Dice) -> Answer<()>;

    fn configuration(&self) -> Configuration;

    fn holds(&mut self, signal: Signal) -> Answer<bool>;

    /// Whether the last step satisfied the step properties. It is true of a start.
    fn stepped_safely(&self) -> bool;

    fn is_enabled(&self, node: usize) -> bool;

    /// Whether the node can make a move whose rules pass the test.
    fn can_run(&self, node: usize, test: impl Fn(&[RuleId]) -> bool) -> bool;

    /// The nodes whose enabled rules the last step may have changed.
    fn touched(&self) -> &[usize];

    /// The rules that ran in the last step, at the mover in this position.
    fn ran(&self, mover: usize) -> &[RuleId];

    /// The last step, as a trace shows it.
    fn last_moves(&mut self) -> Vec<Move>;

    /// Whether no `always` is false here, and no `step` was on the way here.
    fn is_safe(&mut self) -> Answer<bool> {
        Ok(self.stepped_safely() && self.holds(Signal::Invariants)?)
    }
}
