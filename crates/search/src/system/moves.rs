//! A transition system over digits, in which a move adds to some of them.
//!
//! A digit is a variable's value as a number from 0. A move is kept as what it adds to each digit, and
//! not as what it assigns, for two reasons. Additions stay additions under a linear change of
//! coordinates, and those of several movers can be added up where they touch the same digit.

use std::collections::BTreeMap;
use std::sync::Arc;

use stabcheck_ground::fairness::Constraint;
use stabcheck_ground::{Binary, Ground, Op, Quantity, Real, Term, Terms, reads};
use stabcheck_lang::Instance;
use stabcheck_lang::instance::{Domain, Queue};
use stabcheck_lang::model::RuleId;

use super::distances::Distances;
use crate::mdp::Constraints;
use crate::tuning::Tuning;

/// How many nested conditions of an assignment are entered, to cancel the old value within their branches.
const CONDITIONS_ENTERED: u32 = 8;

/// A set of nodes.
pub type Nodes = u64;

/// Whether the state with these digits is in some set.
pub type Membership = Arc<dyn Fn(&[u64]) -> bool + Send + Sync>;

#[derive(Clone)]
pub struct System {
    pub terms: Terms,
    /// For each digit that is a channel, how it is coded.
    pub channels: Vec<Option<Queue>>,
    pub nodes: Vec<Node>,
    /// What [`Op::Faults`] reads.
    pub faults: Arc<Distances>,
    /// What [`Op::Stable`] reads, for those that have been solved.
    pub stable: BTreeMap<usize, Membership>,
    pub tuning: Tuning,
}

#[derive(Clone)]
pub struct Node {
    pub adjacent: Nodes,
    pub enabled: Term,
    pub fails: Term,
    /// In the order of the unrolled node's choices.
    pub choices: Vec<Choice>,
}

#[derive(Clone)]
pub struct Choice {
    pub rules: Vec<RuleId>,
    /// The fairness constraints that taking it satisfies. There are none just if it is a Byzantine node's move.
    pub satisfies: Constraints,
    pub guard: Term,
    /// A random scheduler that moves the node takes this choice once in so many times.
    pub choice_count: Term,
    pub outcomes: Vec<Branch>,
}

/// One outcome of a move's coins.
#[derive(Clone)]
pub struct Branch {
    pub possible: Term,
    pub probability: Real,
    /// Digits, and what is added to them modulo their sizes if the node moves alone.
    pub adds: Vec<(usize, Term)>,
    /// Channels that it receives from. Where the sender may move too, these are used in place of
    /// the `adds` to those channels.
    pub pops: Vec<(usize, Term)>,
}

impl System {
    /// Nodes past the 64th and fairness constraints past the 128th are missing from their sets, so such a system must not be searched.
    pub fn new(instance: &Instance, ground: &Ground, tuning: &Tuning) -> Self {
        let mut terms = ground.terms.clone();
        let constraints = Constraint::all(&instance.protocol, ground);
        let mut nodes = Vec::new();
        for (p, node) in ground.nodes.iter().enumerate() {
            let mut choices = Vec::new();
            for choice in &node.choices {
                let mut satisfies = 0;
                for (bit, constraint) in constraints.iter().enumerate().take(Constraints::BITS as usize) {
                    if constraint.node == p && constraint.covers(&instance.protocol, &choice.rules) {
                        satisfies |= 1 << bit;
                    }
                }
                choices.push(Choice {
                    rules: choice.rules.clone(),
                    satisfies,
                    guard: choice.guard,
                    choice_count: choice.choice_count,
                    outcomes: choice.outcomes.iter().map(|outcome| Branch::new(&mut terms, outcome)).collect(),
                });
            }
            let mut adjacent = 0;
            for q in instance.network.neighbors(p) {
                adjacent |= Nodes::checked_shl(1, q as u32).unwrap_or(0);
            }
            nodes.push(Node { adjacent, enabled: node.enabled, fails: node.fails, choices });
        }
        let channel = |slot: &stabcheck_lang::instance::Slot| match slot.domain {
            Domain::Queue(queue) => Some(queue),
            _ => None,
        };
        Self {
            terms,
            channels: instance.slots.iter().map(channel).collect(),
            nodes,
            faults: Arc::default(),
            stable: BTreeMap::new(),
            tuning: tuning.clone(),
        }
    }

    /// Where a sender never moves with its receiver, a receipt is an addition like any other. For an unordered
    /// channel that is much quicker than decoding the multiset in each state.
    pub fn add_unordered_receipts(&mut self) {
        let is_fifo = |&(digit, _): &(usize, Term)| self.channels[digit].is_some_and(|queue| !queue.is_unordered);
        let choices = self.nodes.iter_mut().flat_map(|node| &mut node.choices);
        choices.flat_map(|choice| &mut choice.outcomes).for_each(|outcome| outcome.pops.retain(is_fifo));
    }

    pub fn sizes(&self) -> &[u64] {
        self.terms.sizes()
    }

    /// The number of states, at most `u128::MAX`.
    pub fn states(&self) -> u128 {
        self.sizes().iter().fold(1, |states: u128, &size| states.saturating_mul(size.into()))
    }

    /// The digits that the terms read, ascending.
    pub fn support(&self, roots: &[Term]) -> Vec<usize> {
        if !self.stable.is_empty() && self.stables(roots).iter().any(|index| self.stable.contains_key(index)) {
            return (0..self.sizes().len()).collect();
        }
        reads::digits(&self.terms, roots)
    }

    /// For when the failures of the moves have been ruled out in every state.
    pub fn forget_failures(&mut self) {
        self.nodes.iter_mut().for_each(|node| node.fails = Term::FALSE);
    }

    /// The fairness constraints that some choice satisfies.
    pub fn constraints(&self) -> Constraints {
        let choices = self.nodes.iter().flat_map(|node| &node.choices);
        choices.fold(0, |all, choice| all | choice.satisfies)
    }

    pub fn outcomes(&self) -> impl Iterator<Item = &Branch> {
        self.nodes.iter().flat_map(Node::outcomes)
    }

    pub fn has_coins(&self) -> bool {
        self.outcomes().any(|outcome| outcome.probability != Real::number(1))
    }

    pub fn terminal(&mut self) -> Term {
        let some = self.terms.or(self.nodes.iter().map(|node| node.enabled));
        self.terms.not(some)
    }

    /// Whether the model fails in some node's moves.
    pub fn fails(&mut self) -> Term {
        self.terms.or(self.nodes.iter().map(|node| node.fails))
    }

    /// The quantities that the terms compare, ascending.
    pub fn quantities(&self, roots: &[Term]) -> Vec<usize> {
        let mut found = Vec::new();
        for term in self.terms.below(roots, |_| true) {
            if let Op::Test(test) = self.terms.op(term) {
                found.extend(test.quantities());
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The `stable`s in the terms, ascending, without those inside them.
    pub fn stables(&self, roots: &[Term]) -> Vec<usize> {
        let index = |term| if let Op::Stable(index) = self.terms.op(term) { Some(*index) } else { None };
        let mut found: Vec<_> = self.terms.below(roots, |_| true).into_iter().filter_map(index).collect();
        found.sort_unstable();
        found
    }

    /// The roots, and the terms of the quantities in them.
    pub fn with_quantities(&self, mut roots: Vec<Term>, quantities: &[Quantity]) -> Vec<Term> {
        for index in self.quantities(&roots) {
            quantities[index].map(|term| {
                roots.push(term);
                term
            });
        }
        roots
    }

    /// The terms of which this is the `and`.
    pub fn conjuncts(&self, term: Term) -> Vec<Term> {
        if let Op::And(parts) = self.terms.op(term) { parts.to_vec() } else { vec![term] }
    }

    /// A term of one state that holds wherever there is a step in which this one does.
    pub fn before_the_step(&mut self, step: Term) -> Term {
        let mut conditions = Vec::new();
        for conjunct in self.conjuncts(step) {
            if let Op::Moved(p, rule) = *self.terms.op(conjunct) {
                let choices = self.nodes[p].choices.iter();
                let running = choices.filter(|choice| rule.is_none_or(|rule| choice.rules.contains(&rule)));
                conditions.push(self.terms.or(running.map(|choice| choice.guard)));
            } else if !self.is_of_steps(conjunct) {
                conditions.push(conjunct);
            }
        }
        self.terms.and(conditions)
    }

    /// Whether the term needs a step to have a value.
    pub fn is_of_steps(&self, term: Term) -> bool {
        let of_steps = |term| matches!(self.terms.op(term), Op::Next(_) | Op::Moved(..));
        self.terms.below(&[term], |_| true).into_iter().any(of_steps)
    }
}

impl Node {
    pub fn outcomes(&self) -> impl Iterator<Item = &Branch> {
        self.choices.iter().flat_map(|choice| &choice.outcomes)
    }

    /// The terms that decide which steps there are and how likely, whatever they change.
    pub fn conditions(&self) -> Vec<Term> {
        let mut terms = vec![self.enabled, self.fails];
        terms.extend(self.choices.iter().flat_map(|choice| [choice.guard, choice.choice_count]));
        for outcome in self.outcomes() {
            terms.push(outcome.possible);
            outcome.probability.for_each_term(&mut |term| terms.push(term));
        }
        terms
    }

    /// The digits that it may change, ascending.
    pub fn written(&self) -> Vec<usize> {
        let mut digits: Vec<_> = self.outcomes().flat_map(|outcome| &outcome.adds).map(|add| add.0).collect();
        digits.sort_unstable();
        digits.dedup();
        digits
    }
}

impl Branch {
    fn new(terms: &mut Terms, outcome: &stabcheck_ground::Outcome) -> Self {
        let add = |&(digit, new): &(usize, Term)| (digit, increment(terms, digit, new, CONDITIONS_ENTERED));
        let adds = outcome.writes.iter().map(add).filter(|add| add.1 != Term::ZERO).collect();
        Self { possible: outcome.possible, probability: outcome.probability.clone(), adds, pops: outcome.pops.clone() }
    }
}

/// Subtracts within the branches of the first few conditions, where the old value often cancels.
fn increment(terms: &mut Terms, digit: usize, new: Term, depth: u32) -> Term {
    if let Op::If(condition, then, otherwise) = *terms.op(new)
        && depth > 0
    {
        let [then, otherwise] = [then, otherwise].map(|branch| increment(terms, digit, branch, depth - 1));
        return terms.select(condition, then, otherwise);
    }
    let old = terms.digit(digit);
    let difference = terms.binary(Binary::Subtract, new, old);
    terms.modulo(difference, terms.sizes()[digit] as i64)
}
