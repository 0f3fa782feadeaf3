//! The instance that is being proved, and its steps from one given configuration.

use stabcheck_ground::{Ground, Outcome, Term};
use stabcheck_lang::instance::{Domain, Queue};
use stabcheck_lang::model::LocalId;
use stabcheck_lang::{Configuration, Instance};
use stabcheck_verdict::{Move, Pick, Task};

use crate::terms::{of_moves, value};

#[derive(Clone)]
pub struct System<'a> {
    pub instance: &'a Instance,
    /// With the terms that the proof adds, such as negations.
    pub ground: Ground,
    pub task: Task,
    /// Holds where no node is enabled.
    pub terminal: Term,
}

/// One node's part in a step, by positions in [`Ground::nodes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Selection {
    pub node: usize,
    pub choice: usize,
    pub outcome: usize,
}

/// A run as the solver gives it. A configuration is its digits, and a step lists its nodes in order.
pub struct Trace {
    pub start: Vec<u64>,
    pub steps: Vec<Vec<Selection>>,
}

/// The values of the nodes' terms in one configuration.
pub struct TermValues(Vec<i64>);

impl TermValues {
    pub fn of(&self, term: Term) -> i64 {
        self.0[term.index()]
    }

    pub fn holds(&self, term: Term) -> bool {
        self.of(term) != 0
    }
}

impl<'a> System<'a> {
    pub fn new(instance: &'a Instance, mut ground: Ground, task: Task) -> Self {
        let some_enabled = ground.terms.or(ground.nodes.iter().map(|node| node.enabled));
        let terminal = ground.terms.not(some_enabled);
        Self { instance, ground, task, terminal }
    }

    pub fn configuration(&self, digits: &[u64]) -> Configuration {
        self.instance.slots.iter().zip(digits).map(|(slot, &digit)| slot.domain.value(digit)).collect()
    }

    /// The reverse of [`Self::configuration`].
    pub fn digits(&self, configuration: &[i64]) -> Vec<u64> {
        let values = self.instance.slots.iter().zip(configuration);
        values.map(|(slot, &value)| slot.domain.position(value).expect("a slot's value is in its domain")).collect()
    }

    pub fn are_adjacent(&self, p: usize, q: usize) -> bool {
        self.instance.edge(p, q).or(self.instance.edge(q, p)).is_some()
    }

    pub fn outcome(&self, Selection { node, choice, outcome }: Selection) -> &Outcome {
        &self.ground.nodes[node].choices[choice].outcomes[outcome]
    }

    /// Its writes, but for the channels that it receives from.
    pub fn writes(&self, selection: Selection) -> impl Iterator<Item = (usize, Term)> {
        let Outcome { writes, pops, .. } = self.outcome(selection);
        writes.iter().copied().filter(|&(slot, _)| pops.iter().all(|&(popped, _)| popped != slot))
    }

    pub fn queue(&self, slot: usize) -> Queue {
        match self.instance.slots[slot].domain {
            Domain::Queue(queue) => queue,
            Domain::Range(_) | Domain::Nodes(_) => unreachable!("only a channel is received from"),
        }
    }

    /// What [`Self::values`] must evaluate to take a step, and to know some other terms, in order.
    pub fn evaluation_order(&self, others: &[Term]) -> Vec<Term> {
        let mut roots = others.to_vec();
        roots.extend(self.ground.nodes.iter().flat_map(of_moves));
        for choice in self.ground.nodes.iter().flat_map(|node| &node.choices) {
            let coins = choice.outcomes.iter().flat_map(|outcome| &outcome.coins);
            roots.extend(coins.chain(&choice.chosen).map(|&(_, term)| term));
        }
        self.ground.terms.below(&roots, |_| true)
    }

    pub fn values(&self, order: &[Term], digits: &[u64]) -> TermValues {
        let mut values = vec![0; order.last().map_or(0, |last| last.index() + 1)];
        for &term in order {
            values[term.index()] = value(self.ground.terms.op(term), |term| values[term.index()], |at| digits[at]);
        }
        TermValues(values)
    }

    /// The digits after a step. A sender appends to a channel as it was, so its receiver's messages
    /// are still at the head afterwards.
    pub fn after(&self, digits: &[u64], values: &TermValues, step: &[Selection]) -> Vec<u64> {
        let mut after = digits.to_vec();
        for (slot, value) in step.iter().flat_map(|&selection| self.writes(selection)) {
            after[slot] = values.of(value) as u64;
        }
        for &(slot, count) in step.iter().flat_map(|&selection| &self.outcome(selection).pops) {
            after[slot] = self.queue(slot).without(after[slot] as i64, values.of(count)) as u64;
        }
        after
    }

    /// A node's move as a counterexample shows it.
    pub fn describe(&self, values: &TermValues, selection: Selection) -> Move {
        let picks = |picks: &[(LocalId, Term)]| {
            picks.iter().map(|&(local, term)| Pick { local, value: values.of(term) }).collect()
        };
        let choice = &self.ground.nodes[selection.node].choices[selection.choice];
        let coins = picks(&self.outcome(selection).coins);
        Move { node: selection.node, rules: choice.rules.clone(), chosen: picks(&choice.chosen), coins }
    }
}
