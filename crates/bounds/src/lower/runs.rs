//! Asks for ever longer runs, under one scheduler.

use stabcheck_lang::Scheduler;
use stabcheck_sat::meter::{Limited, Meter};
use stabcheck_sat::system::{System, Trace};
use stabcheck_verdict::{PruningLimit, Unit};

use super::follow::follow;
use super::formula::Formula;
use crate::ends::{Ends, Narrower};
use crate::wait::Wait;

/// The solver is not asked for a run that costs more.
const MOST_COST: u64 = 10_000;
/// The conflicts between two looks at the effort that is left.
const CONFLICTS: u64 = 300;

pub struct Runs<'a> {
    wait: &'a Wait<'a>,
    scheduler: Scheduler,
    meter: &'a Meter<'a>,
    formula: Formula<'a>,
    /// Whether any configuration outside the target is terminal, once that has been asked.
    may_deadlock: Option<bool>,
    /// The length that the formula should have.
    length: usize,
}

impl<'a> Runs<'a> {
    /// `system` is the wait's own, but perhaps under another scheduler.
    pub fn new(wait: &'a Wait<'a>, system: &'a System<'a>, meter: &'a Meter<'a>) -> Limited<Self> {
        let formula = Formula::new(wait, system, meter)?;
        Ok(Self { wait, scheduler: system.task.scheduler, meter, formula, may_deadlock: None, length: 0 })
    }

    fn is_own_scheduler(&self) -> bool {
        self.scheduler == self.wait.scheduler()
    }

    /// No run of fewer steps costs so much.
    fn fewest_steps(&self, cost: usize) -> usize {
        let has_many_movers = self.wait.unit == Unit::Moves && self.scheduler != Scheduler::Central;
        if has_many_movers { cost.div_ceil(self.wait.nodes()) } else { cost }
    }

    /// Gives the solver a few conflicts to find a run that costs more than any so far.
    fn ask(&mut self, ends: &mut Ends) -> Limited<()> {
        let wanted = ends.floor() as usize + 1;
        self.length = self.length.max(self.fewest_steps(wanted));
        if self.formula.length < self.length {
            return self.formula.extend();
        }
        self.formula.guide(&ends.after_rounds)?;
        let mut succeeds = vec![self.formula.costs_at_least(wanted)?];
        if self.may_deadlock == Some(true) {
            succeeds.push(self.formula.deadlocks()?);
        }
        let assumptions = [self.formula.begins, self.formula.path.circuit().or(succeeds)];
        match self.formula.path.circuit().solve_within(&assumptions, CONFLICTS)? {
            Some(true) => self.take_run(ends),
            Some(false) => self.lengthen(ends),
            None => Ok(()),
        }
    }

    fn take_run(&mut self, ends: &mut Ends) -> Limited<()> {
        let Trace { start, mut steps } = self.formula.path.trace(self.formula.length);
        if self.wait.scheduler() == Scheduler::Central {
            steps = steps.into_iter().flatten().map(|selection| vec![selection]).collect();
        }
        let found = follow(self.wait, Trace { start, steps }, ends.aim.at_least, self.meter)?;
        let is_better = found.deadlocks || found.cost > ends.floor();
        ends.add_run(found);
        // Moves that are taken one by one may pass through the target, and the solver would give them again.
        if is_better { Ok(()) } else { Err(PruningLimit::NoCloser.into()) }
    }

    /// No run of the present length will do. If none is longer, then none at all will.
    fn lengthen(&mut self, ends: &mut Ends) -> Limited<()> {
        self.formula.extend()?;
        let goes_on = self.formula.path.step(self.formula.length - 1)?;
        if self.formula.path.circuit().solve_within(&[self.formula.begins, goes_on], CONFLICTS)? != Some(false) {
            self.length = self.formula.length + self.formula.length / 8;
            return Ok(());
        }
        if self.is_own_scheduler() && self.wait.later.is_none() {
            ends.add_cap(ends.floor());
            ends.cannot_starve = true;
        }
        Err(PruningLimit::NoCloser.into())
    }
}

impl Narrower for Runs<'_> {
    fn is_needed(&self, ends: &Ends) -> bool {
        ends.has_gap() && ends.floor() < MOST_COST
    }

    fn work(&mut self, ends: &mut Ends, effort: u64) -> Limited<()> {
        let until = self.meter.work_left().saturating_sub(effort);
        if self.may_deadlock.is_none() {
            let deadlocks = self.formula.deadlocks()?;
            self.may_deadlock = Some(self.formula.path.circuit().solve(&[deadlocks])?);
        }
        while self.meter.work_left() > until && self.is_needed(ends) && !ends.is_settled() {
            self.ask(ends)?;
        }
        Ok(())
    }
}
