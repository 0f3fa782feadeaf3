//! The parts of the watched predicates that no single node can see, kept up to date as their inputs change.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use stabcheck_ground::{Op, Term, Terms};
use stabcheck_sat::terms::value;

pub(super) struct Wiring {
    /// Operands first. None is a digit.
    gates: Vec<Term>,
    /// For each term, the gates that read it, each with the factor that it has in that gate's total.
    users: Vec<Vec<(Term, i64)>>,
}

impl Wiring {
    pub fn new(terms: &Terms, gates: Vec<Term>) -> Self {
        let mut users = vec![Vec::new(); terms.count()];
        for &gate in &gates {
            for_each_input(terms.op(gate), |input, factor| users[input.index()].push((gate, factor)));
        }
        Self { gates, users }
    }
}

/// A sum and an `and` may have an operand for each node, so they keep a total and never read them all again.
fn for_each_input(op: &Op, mut visit: impl FnMut(Term, i64)) {
    match op {
        Op::Sum(_, parts) => parts.iter().for_each(|&(part, factor)| visit(part, factor)),
        Op::And(parts) => parts.iter().for_each(|&part| visit(part, 1)),
        _ => op.for_each_operand(|operand| visit(operand, 0)),
    }
}

pub(super) struct Gates<'a> {
    terms: &'a Terms,
    wiring: &'a Wiring,
    values: Vec<i64>,
    totals: Vec<i64>,
    /// The gates with an input that has changed. The least comes first, so each is evaluated once.
    stale: BinaryHeap<Reverse<Term>>,
    is_stale: Vec<bool>,
}

impl<'a> Gates<'a> {
    /// Every input is 0 until it is set, and [`Self::settle`] must come before any value is read.
    pub fn new(terms: &'a Terms, wiring: &'a Wiring) -> Self {
        let count = terms.count();
        let mut gates = Self {
            terms,
            wiring,
            values: vec![0; count],
            totals: vec![0; count],
            stale: BinaryHeap::new(),
            is_stale: vec![false; count],
        };
        for &gate in &wiring.gates {
            gates.mark(gate);
        }
        gates
    }

    #[inline]
    pub fn value(&self, term: Term) -> i64 {
        self.values[term.index()]
    }

    #[inline]
    pub fn set(&mut self, term: Term, value: i64) {
        let change = value.wrapping_sub(self.values[term.index()]);
        if change == 0 {
            return;
        }
        self.values[term.index()] = value;
        for &(gate, factor) in &self.wiring.users[term.index()] {
            let total = &mut self.totals[gate.index()];
            *total = total.wrapping_add(change.wrapping_mul(factor));
            self.mark(gate);
        }
    }

    #[inline]
    fn mark(&mut self, gate: Term) {
        if !self.is_stale[gate.index()] {
            self.is_stale[gate.index()] = true;
            self.stale.push(Reverse(gate));
        }
    }

    /// Brings the gates up to date, and says how many that took.
    pub fn settle(&mut self) -> u64 {
        let mut evaluated = 0;
        while let Some(Reverse(gate)) = self.stale.pop() {
            self.is_stale[gate.index()] = false;
            let total = self.totals[gate.index()];
            let new = match self.terms.op(gate) {
                Op::Sum(constant, _) => constant + total,
                Op::And(parts) => (total == parts.len() as i64).into(),
                op => value(op, |operand| self.value(operand), |_| unreachable!("each digit is in some view")),
            };
            self.set(gate, new);
            evaluated += 1;
        }
        evaluated
    }
}
