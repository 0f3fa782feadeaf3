//! What the parts of an export share.

use stabcheck_ground::{Ground, Term};
use stabcheck_lang::{Fairness, Instance, Scheduler};

use crate::error::Expressed;
use crate::expression::Printer;
use crate::schedule::Schedule;

/// An instance while it is being translated.
pub struct Export<'a> {
    pub instance: &'a Instance,
    /// The unrolled instance. The printer has a copy of its terms, and adds new ones to that copy.
    pub ground: &'a Ground,
    pub schedule: Schedule,
    pub printer: Printer,
    /// Holds where no node is enabled.
    pub terminal: Term,
    /// Holds where a guard or a move fails. Such a state has no step, since its updates would mean nothing.
    pub fails: Term,
}

impl<'a> Export<'a> {
    pub fn new(
        instance: &'a Instance,
        ground: &'a Ground,
        scheduler: Scheduler,
        fairness: Fairness,
    ) -> Expressed<Self> {
        let mut printer = Printer::new(instance, ground.terms.clone())?;
        let enabled = printer.terms.or(ground.nodes.iter().map(|node| node.enabled));
        let terminal = printer.terms.not(enabled);
        let fails = printer.terms.or(ground.nodes.iter().map(|node| node.fails));
        let schedule = Schedule::new(&instance.network, scheduler, fairness, &mut printer.names)?;
        Ok(Self { instance, ground, schedule, printer, terminal, fails })
    }
}
