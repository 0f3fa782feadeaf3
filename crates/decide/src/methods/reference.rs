//! The plain checker, for a second opinion on small instances.

use stabcheck_verdict::NoAnswer;

use super::{Cost, Engine, Method, Problem, with_properties};
use crate::findings::Findings;

pub struct Reference<'a>(pub &'a Problem<'a>);

impl Method for Reference<'_> {
    fn engine(&self) -> Engine {
        Engine::Reference
    }

    /// Whoever asks for it wants every answer from it, at any price.
    fn cost(&mut self, _properties: &[usize]) -> Option<Cost> {
        Some(Cost::exactly(0))
    }

    fn run(&mut self, properties: &[usize], _known: &Findings, _effort: u64) -> Result<Findings, NoAnswer> {
        let Problem { instance, task, budget, .. } = self.0;
        stabcheck_reference::check(&with_properties(instance, properties), task, budget).map(Findings::from)
    }
}
