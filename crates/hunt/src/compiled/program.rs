//! An instance and a watch, unrolled and divided among the nodes.

use stabcheck_ground::{Form as GroundForm, Ground, Op, Term, Terms, unroll_within};
use stabcheck_lang::build::boolean;
use stabcheck_lang::instance::Domain;
use stabcheck_lang::model::{Form, Span};
use stabcheck_lang::{Instance, Protocol};
use stabcheck_sat::terms::of_moves;
use stabcheck_verdict::{Budget, ResourceLimit};

use super::gates::Wiring;
use crate::capped::{capped, carrier};
use crate::watch::{Signal, Watch};

pub(crate) struct Compiled {
    pub(super) ground: Ground,
    /// Of each slot, with the caps.
    pub(super) domains: Vec<Domain>,
    pub(super) nodes: Vec<NodeProgram>,
    /// For each slot, the nodes that have it in their views.
    pub(super) readers: Vec<Vec<usize>>,
    pub(super) wiring: Wiring,
    /// In the order of [`Signal::ALL`].
    pub(super) signals: Vec<Term>,
    /// Holds where a watched predicate fails, or a move does while the assumptions hold.
    pub(super) fails: Term,
    pub(super) steps: StepProgram,
}

#[derive(Default)]
pub(super) struct NodeProgram {
    /// The slots of its view.
    pub reads: Vec<usize>,
    /// The terms of its moves and its outputs, operands first.
    pub order: Vec<Term>,
    /// The parts of the watched predicates that are looked up with its view.
    pub outputs: Vec<Term>,
}

/// The step properties, which are evaluated whole after each step.
pub(super) struct StepProgram {
    pub holds: Term,
    pub fails: Term,
    /// The terms with `next` or `moved` in them, operands first.
    pub order: Vec<Term>,
    /// What they read of the configuration before the step.
    pub before: Vec<Term>,
    /// What they read of the one after it.
    after: Vec<Term>,
}

impl Compiled {
    /// The watch must need no search.
    pub fn new(instance: &Instance, watch: &Watch, budget: &Budget) -> Result<Self, ResourceLimit> {
        let steps = watch.steps.clone().unwrap_or_else(|| boolean(true, Span::default()));
        let mut properties = Vec::from(Signal::ALL.map(|signal| carrier(Form::Always(watch.of(signal).clone()))));
        properties.push(carrier(Form::Step(steps)));
        let protocol = Protocol { properties, starts: None, legitimate: None, ..Protocol::clone(&instance.protocol) };
        let instance = capped(instance, protocol);
        let mut ground = unroll_within(&instance, budget)?;

        let mut signals: Vec<Term> = ground.properties.iter().map(|carrier| predicate(carrier.cases[0].form)).collect();
        let steps = signals.pop().expect("the steps come last");
        let steps = StepProgram::new(&ground.terms, steps, ground.properties[signals.len()].step_fails);
        let some_move_fails = ground.terms.or(ground.nodes.iter().map(|node| node.fails));
        let followed_move_fails = ground.terms.and([signals[Signal::Assumed as usize], some_move_fails]);
        let fails = ground.terms.or(ground.properties.iter().map(|carrier| carrier.fails).chain([followed_move_fails]));
        let watched = [&signals[..], &[fails], &steps.before, &steps.after].concat();

        let mut divider = Divider::new(&ground);
        divider.find_views(budget)?;
        let gates = divider.divide(&instance, &watched, budget)?;
        let Divider { nodes, readers, .. } = divider;
        let wiring = Wiring::new(&ground.terms, gates);
        let domains = instance.slots.into_iter().map(|slot| slot.domain).collect();
        Ok(Self { ground, domains, nodes, readers, wiring, signals, fails, steps })
    }

    /// For each node, those that can change its view.
    pub fn writers(&self) -> Vec<Vec<usize>> {
        let mut writers = vec![Vec::new(); self.nodes.len()];
        for (writer, node) in self.ground.nodes.iter().enumerate() {
            let outcomes = node.choices.iter().flat_map(|choice| &choice.outcomes);
            for &(slot, _) in outcomes.flat_map(|outcome| &outcome.writes) {
                for &reader in &self.readers[slot] {
                    if writers[reader].last() != Some(&writer) {
                        writers[reader].push(writer);
                    }
                }
            }
        }
        writers
    }

    pub fn terms(&self) -> usize {
        self.ground.terms.count()
    }
}

fn predicate(form: GroundForm) -> Term {
    let (GroundForm::Always(term) | GroundForm::Step(term)) = form else { unreachable!("a carrier has one predicate") };
    term
}

impl StepProgram {
    fn new(terms: &Terms, holds: Term, fails: Term) -> Self {
        let mut program = Self { holds, fails, order: Vec::new(), before: Vec::new(), after: Vec::new() };
        let mut is_about_the_step = vec![false; terms.count()];
        let mut operands = vec![holds, fails];
        for term in terms.below(&[holds, fails], |term| !matches!(terms.op(term), Op::Next(_))) {
            let op = terms.op(term);
            let mut is_about = matches!(op, Op::Next(_) | Op::Moved(..));
            op.for_each_operand(|operand| is_about |= is_about_the_step[operand.index()]);
            if !is_about {
                continue;
            }
            is_about_the_step[term.index()] = true;
            program.order.push(term);
            match op {
                Op::Next(inner) => program.after.push(*inner),
                _ => op.for_each_operand(|operand| operands.push(operand)),
            }
        }
        operands.retain(|operand| !is_about_the_step[operand.index()]);
        operands.sort_unstable();
        operands.dedup();
        Self { before: operands, ..program }
    }
}

struct Divider<'a> {
    ground: &'a Ground,
    nodes: Vec<NodeProgram>,
    readers: Vec<Vec<usize>>,
    /// All false between two calls of [`Self::below`].
    is_seen: Vec<bool>,
}

impl<'a> Divider<'a> {
    fn new(ground: &'a Ground) -> Self {
        let readers = vec![Vec::new(); ground.terms.sizes().len()];
        Self { ground, nodes: Vec::new(), readers, is_seen: vec![false; ground.terms.count()] }
    }

    /// Like [`Terms::below`], in a time that does not grow with the terms of other nodes.
    fn below(&mut self, mut open: Vec<Term>) -> Vec<Term> {
        let mut found = Vec::new();
        while let Some(term) = open.pop() {
            if !self.is_seen[term.index()] {
                self.is_seen[term.index()] = true;
                found.push(term);
                self.ground.terms.op(term).for_each_operand(|operand| open.push(operand));
            }
        }
        for term in &found {
            self.is_seen[term.index()] = false;
        }
        found.sort_unstable();
        found
    }

    fn find_views(&mut self, budget: &Budget) -> Result<(), ResourceLimit> {
        let mut terms_kept = 0;
        for (number, node) in self.ground.nodes.iter().enumerate() {
            let mut roots = of_moves(node);
            roots.push(node.fails);
            for choice in &node.choices {
                roots.push(choice.choice_count);
                roots.extend(choice.chosen.iter().map(|&(_, value)| value));
                for outcome in &choice.outcomes {
                    roots.extend(outcome.coins.iter().map(|&(_, value)| value));
                    outcome.probability.for_each_term(&mut |term| roots.push(term));
                }
            }
            let order = self.below(roots);
            self.nodes.push(NodeProgram::default());
            for &term in &order {
                if let Op::Digit(slot) = *self.ground.terms.op(term) {
                    self.add_to_view(number, slot);
                }
            }
            terms_kept += order.len();
            self.nodes[number].order = order;
            budget.afford((terms_kept * size_of::<Term>()) as u128)?;
            budget.check_cancelled()?;
        }
        Ok(())
    }

    fn add_to_view(&mut self, node: usize, slot: usize) {
        self.nodes[node].reads.push(slot);
        self.readers[slot].push(node);
    }

    /// Gives the nodes their outputs, and returns the terms above those, operands first.
    fn divide(&mut self, instance: &Instance, watched: &[Term], budget: &Budget) -> Result<Vec<Term>, ResourceLimit> {
        let terms = &self.ground.terms;
        // For each term, the nodes in whose views it lies. A constant is left to the gates.
        let mut viewers: Vec<Vec<usize>> = vec![Vec::new(); terms.count()];
        for term in self.below(watched.to_vec()) {
            budget.check_cancelled()?;
            viewers[term.index()] = match *terms.op(term) {
                Op::Digit(slot) => {
                    if self.readers[slot].is_empty() {
                        self.add_to_view(instance.slots[slot].owner, slot);
                    }
                    self.readers[slot].clone()
                }
                _ => common_viewers(terms, term, &viewers),
            };
        }
        let mut gates = Vec::new();
        for term in terms.below(watched, |term| viewers[term.index()].is_empty()) {
            let narrowest = viewers[term.index()].iter().min_by_key(|&&node| self.nodes[node].reads.len());
            match narrowest {
                Some(&node) => self.nodes[node].outputs.push(term),
                None => gates.push(term),
            }
        }
        for node in 0..self.nodes.len() {
            let NodeProgram { order, outputs, .. } = &self.nodes[node];
            self.nodes[node].order = self.below([&order[..], outputs].concat());
        }
        Ok(gates)
    }
}

/// The nodes that view each of a term's operands, but for the constants.
fn common_viewers(terms: &Terms, term: Term, viewers: &[Vec<usize>]) -> Vec<usize> {
    let mut common: Option<Vec<usize>> = None;
    terms.op(term).for_each_operand(|operand| {
        let of_operand = &viewers[operand.index()];
        match &mut common {
            _ if terms.value(operand).is_some() => {}
            Some(common) => common.retain(|node| of_operand.binary_search(node).is_ok()),
            None => common = Some(of_operand.clone()),
        }
    });
    common.unwrap_or_default()
}
