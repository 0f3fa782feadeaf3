//! Evaluates a step predicate on many steps at once.

use stabcheck_ground::{Extended, Op, Term};

use super::codec::Codec;
use super::expand::Successors;
use super::product::Extension;
use crate::mdp::Actions;
use crate::system::System;
use crate::system::eval::{Evaluator, Inputs};

/// One outcome of a step.
#[derive(Clone, Copy)]
pub struct Edge<'a> {
    pub from: &'a [u64],
    pub action: u32,
    pub to: &'a [u64],
}

/// `sources` gives the state that each step is from.
pub fn edges<'a>(
    successors: &'a Successors,
    sources: impl Iterator<Item = &'a [u64]>,
    extension: &Extension,
) -> Vec<Edge<'a>> {
    let steps = successors.by_step(extension.words()).zip(sources);
    steps.flat_map(|((action, outcomes), from)| outcomes.map(move |to| Edge { from, action, to })).collect()
}

/// Bounds on a quantity in a packed configuration.
pub type QuantityAt<'a> = &'a (dyn Fn(usize, &[u64]) -> (Extended, Extended) + Sync);

#[derive(Clone)]
pub struct StepTerms<'a> {
    system: &'a System,
    codec: &'a Codec,
    term: Term,
    before: Evaluator,
    after: Evaluator,
}

impl<'a> StepTerms<'a> {
    pub fn new(system: &'a System, codec: &'a Codec, term: Term) -> Self {
        let inner = |term| if let Op::Next(inner) = system.terms.op(term) { Some(*inner) } else { None };
        let after: Vec<_> = system.terms.below(&[term], |_| true).into_iter().filter_map(inner).collect();
        Self { system, codec, term, before: Evaluator::new(system, &[term]), after: Evaluator::new(system, &after) }
    }

    /// Whether a quantity's interval was ever too wide to decide it.
    pub fn is_imprecise(&self) -> bool {
        self.before.imprecise
    }

    pub fn holds(&mut self, edges: &[Edge<'_>], actions: &Actions, quantity: QuantityAt<'_>) -> Vec<bool> {
        let mut holds = Vec::with_capacity(edges.len());
        for edges in edges.chunks(self.before.max_lanes().min(self.after.max_lanes())) {
            self.after.run(edges.len(), &mut self.codec.inputs(|lane| edges[lane].to));
            let system = self.system;
            let codec = self.codec;
            let after = &self.after;
            self.before.run(edges.len(), &mut Step { system, codec, after, edges, actions, quantity });
            holds.extend(self.before.column(self.term).iter().map(|&value| value != 0));
        }
        holds
    }
}

struct Step<'a> {
    system: &'a System,
    codec: &'a Codec,
    after: &'a Evaluator,
    edges: &'a [Edge<'a>],
    actions: &'a Actions,
    quantity: QuantityAt<'a>,
}

impl Inputs for Step<'_> {
    fn fill(&mut self, op: &Op, column: &mut [i64]) {
        match *op {
            Op::Next(inner) => column.copy_from_slice(self.after.column(inner)),
            Op::Moved(node, rule) => {
                let runs = |choice: usize| {
                    rule.is_none_or(|rule| self.system.nodes[node].choices[choice].rules.contains(&rule))
                };
                for (out, edge) in column.iter_mut().zip(self.edges) {
                    *out = self.actions.moves(edge.action).any(|mover| mover.node == node && runs(mover.choice)).into();
                }
            }
            _ => self.codec.inputs(|lane| self.edges[lane].from).fill(op, column),
        }
    }

    fn quantity(&self, index: usize, lane: usize) -> (Extended, Extended) {
        (self.quantity)(index, &self.edges[lane].from[..self.codec.words])
    }
}
