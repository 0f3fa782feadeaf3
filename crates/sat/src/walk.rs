//! Takes the solver's steps one by one, to write them out as a run.

use stabcheck_ground::Term;
use stabcheck_verdict::{Run, Step};

use crate::system::{Selection, System, TermValues};

/// A configuration, and under `bounded:K` how often each node has been overtaken by each other.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State {
    pub digits: Vec<u64>,
    pub counters: Option<Vec<Vec<u32>>>,
}

fn waits(node: usize, step: &[Selection]) -> bool {
    step.iter().all(|selection| selection.node != node)
}

impl State {
    fn fresh(system: &System<'_>, digits: Vec<u64>) -> Self {
        let nodes = system.ground.nodes.len();
        Self { digits, counters: system.task.fairness.bound().map(|_| vec![vec![0; nodes]; nodes]) }
    }

    pub fn bytes(&self) -> usize {
        let rows = self.counters.iter().flatten().map(|row| size_of_val(row) + size_of_val(&row[..]));
        size_of::<Self>() + size_of_val(&self.digits[..]) + rows.sum::<usize>()
    }

    /// Whether the step keeps within the bound. The counters of a node that is not enabled are all 0.
    pub fn allows(&self, system: &System<'_>, step: &[Selection]) -> bool {
        let (Some(bound), Some(counters)) = (system.task.fairness.bound(), &self.counters) else { return true };
        let mut waiting = counters.iter().enumerate().filter(|&(node, _)| waits(node, step));
        waiting.all(|(_, overtaken)| step.iter().all(|selection| overtaken[selection.node] < bound))
    }

    pub fn after(&self, system: &System<'_>, order: &[Term], values: &TermValues, step: &[Selection]) -> Self {
        let digits = system.after(&self.digits, values, step);
        let mut counters = self.counters.clone();
        if let Some(counters) = &mut counters {
            let values_after = system.values(order, &digits);
            for (node, overtaken) in counters.iter_mut().enumerate() {
                let enabled = system.ground.nodes[node].enabled;
                if waits(node, step) && values.holds(enabled) && values_after.holds(enabled) {
                    step.iter().for_each(|selection| overtaken[selection.node] += 1);
                } else {
                    overtaken.fill(0);
                }
            }
        }
        Self { digits, counters }
    }
}

pub struct Walk<'a> {
    system: &'a System<'a>,
    order: Vec<Term>,
    pub run: Run,
    /// At the end of the run.
    pub state: State,
}

impl<'a> Walk<'a> {
    pub fn new(system: &'a System<'a>, start: Vec<u64>) -> Self {
        let run = Run { start: system.configuration(&start), steps: Vec::new() };
        Self { system, order: system.evaluation_order(&[]), run, state: State::fresh(system, start) }
    }

    /// `None` if bounded fairness forbids the step, which the solver does not know about.
    pub fn take(&mut self, step: &[Selection]) -> Option<()> {
        if !self.state.allows(self.system, step) {
            return None;
        }
        let values = self.system.values(&self.order, &self.state.digits);
        self.state = self.state.after(self.system, &self.order, &values, step);
        let moves = step.iter().map(|&selection| self.system.describe(&values, selection)).collect();
        self.run.steps.push(Step { moves, configuration: self.system.configuration(&self.state.digits) });
        Some(())
    }

    pub fn take_all(&mut self, steps: &[Vec<Selection>]) -> Option<()> {
        steps.iter().try_for_each(|step| self.take(step))
    }

    /// As at the premise of `leads to`.
    pub fn reset_counters(&mut self) {
        self.state = State::fresh(self.system, std::mem::take(&mut self.state.digits));
    }
}
