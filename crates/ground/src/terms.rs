//! A store of terms in which equal operations are one term, and constants are folded.

use std::sync::Arc;

use hashbrown::HashMap;

use crate::{Binary, Bounds, Op, Term, Test};

/// Sums stay this far inside `i64`, so that adding or negating them needs no further check.
const SUM_LIMIT: i128 = 1 << 61;

#[derive(Clone, Debug)]
pub struct Terms {
    ops: Vec<Op>,
    bounds: Vec<Bounds>,
    known: HashMap<Op, Term>,
    sizes: Vec<u64>,
    /// The memory that the operations' own lists take.
    list_bytes: usize,
}

impl Terms {
    /// A store for terms over digits of these sizes.
    pub fn new(sizes: Vec<u64>) -> Self {
        let ops = vec![Op::Constant(0), Op::Constant(1)];
        let bounds = vec![Bounds::exactly(0), Bounds::exactly(1)];
        Self { ops, bounds, known: HashMap::new(), sizes, list_bytes: 0 }
    }

    pub fn sizes(&self) -> &[u64] {
        &self.sizes
    }

    /// How many terms there are.
    pub fn count(&self) -> usize {
        self.ops.len()
    }

    /// About what it holds. Each operation is there twice, as an item and as a key.
    pub fn bytes(&self) -> usize {
        self.ops.len() * (3 * size_of::<Op>() + size_of::<Bounds>()) + 2 * self.list_bytes
    }

    pub fn all(&self) -> impl Iterator<Item = Term> + use<> {
        (0..self.ops.len() as u32).map(Term)
    }

    #[inline]
    pub fn op(&self, term: Term) -> &Op {
        &self.ops[term.index()]
    }

    #[inline]
    pub fn bounds(&self, term: Term) -> Bounds {
        self.bounds[term.index()]
    }

    pub fn value(&self, term: Term) -> Option<i64> {
        self.bounds(term).single()
    }

    /// The roots and all that they are made of, operands first. Looks inside only where `enter` holds.
    pub fn below(&self, roots: &[Term], enter: impl Fn(Term) -> bool) -> Vec<Term> {
        let mut seen = vec![false; roots.iter().max().map_or(0, |last| last.index() + 1)];
        let mut found = Vec::new();
        let mut stack = roots.to_vec();
        while let Some(term) = stack.pop() {
            if !std::mem::replace(&mut seen[term.index()], true) {
                found.push(term);
                if enter(term) {
                    self.op(term).for_each_operand(|operand| stack.push(operand));
                }
            }
        }
        found.sort_unstable();
        found
    }

    fn intern(&mut self, op: Op) -> Term {
        if let Some(&term) = self.known.get(&op) {
            return term;
        }
        let bounds = op.bounds(|operand| self.bounds(operand)).unwrap_or(match op {
            Op::Digit(digit) => Bounds { low: 0, high: self.sizes[digit] as i64 - 1 },
            Op::Faults(_) => Bounds { low: 0, high: u8::MAX.into() },
            _ => Bounds::BOOLEAN,
        });
        if let Some(value) = bounds.single()
            && !matches!(op, Op::Constant(_))
        {
            return self.constant(value);
        }
        let term = Term(self.ops.len() as u32);
        self.list_bytes += op.list_bytes();
        self.ops.push(op.clone());
        self.bounds.push(bounds);
        self.known.insert(op, term);
        term
    }

    /// The operation with other operands, simplified anew.
    pub fn rebuild(&mut self, op: &Op, mut new: impl FnMut(Term) -> Term) -> Term {
        match op {
            Op::Constant(value) => self.constant(*value),
            Op::Digit(digit) => self.digit(*digit),
            Op::Sum(constant, parts) => self.sum(*constant, parts.iter().map(|&(term, factor)| (new(term), factor))),
            Op::Binary(binary, a, b) => self.binary(*binary, new(*a), new(*b)),
            Op::Overflows(binary, a, b) => self.overflows(*binary, new(*a), new(*b)),
            Op::Not(a) => self.not(new(*a)),
            Op::And(parts) => self.and(parts.iter().map(|&part| new(part))),
            Op::If(c, a, b) => self.select(new(*c), new(*a), new(*b)),
            Op::Table(index, table) => self.table(new(*index), table.clone()),
            Op::Test(test) => self.test(test.map(&mut new)),
            Op::Next(a) => self.intern(Op::Next(new(*a))),
            Op::Moved(..) | Op::Stable(_) => self.intern(op.clone()),
            Op::Faults(index) => self.intern(Op::Faults(new(*index))),
        }
    }

    /// An operation whose operands are here already.
    pub fn make(&mut self, op: Op) -> Term {
        self.rebuild(&op, |operand| operand)
    }

    pub fn constant(&mut self, value: i64) -> Term {
        if value == 0 || value == 1 { Term(value as u32) } else { self.intern(Op::Constant(value)) }
    }

    pub fn digit(&mut self, digit: usize) -> Term {
        self.intern(Op::Digit(digit))
    }

    pub fn sum(&mut self, constant: i64, parts: impl IntoIterator<Item = (Term, i64)>) -> Term {
        let parts: Vec<_> = parts.into_iter().collect();
        self.flat_sum(constant, &parts).unwrap_or_else(|| {
            parts.iter().fold(self.constant(constant), |sum, &(term, factor)| {
                let factor = self.constant(factor);
                let multiple = self.intern(Op::Binary(Binary::Multiply, term, factor));
                self.intern(Op::Binary(Binary::Add, sum, multiple))
            })
        })
    }

    /// `None` if the sum might leave [`SUM_LIMIT`].
    pub(crate) fn flat_sum(&mut self, mut constant: i64, parts: &[(Term, i64)]) -> Option<Term> {
        let mut flat: Vec<(Term, i64)> = Vec::with_capacity(parts.len());
        for &(term, factor) in parts {
            let (offset, inner) = match self.op(term) {
                Op::Constant(value) => (*value, &[][..]),
                Op::Sum(offset, inner) => (*offset, &inner[..]),
                _ => (0, &[(term, 1)][..]),
            };
            constant = constant.checked_add(offset.checked_mul(factor)?)?;
            for &(term, times) in inner {
                flat.push((term, times.checked_mul(factor)?));
            }
        }
        let reach = |&(term, factor): &(Term, i64)| {
            i128::from(self.bounds(term).magnitude()) * i128::from(factor.unsigned_abs())
        };
        if flat.iter().map(reach).fold(i128::from(constant).abs(), i128::saturating_add) > SUM_LIMIT {
            return None;
        }
        flat.sort_unstable();
        flat.dedup_by(|(term, factor), (kept, kept_factor)| {
            let is_repeated = term == kept;
            if is_repeated {
                *kept_factor += *factor;
            }
            is_repeated
        });
        flat.retain(|&(_, factor)| factor != 0);
        Some(match (constant, &flat[..]) {
            (_, []) => self.constant(constant),
            (0, &[(term, 1)]) => term,
            _ => self.intern(Op::Sum(constant, flat.into())),
        })
    }

    fn linear(&self, term: Term) -> (i64, Vec<(Term, i64)>) {
        match self.op(term) {
            Op::Constant(value) => (*value, Vec::new()),
            Op::Sum(constant, parts) => (*constant, parts.to_vec()),
            _ => (0, vec![(term, 1)]),
        }
    }

    pub fn binary(&mut self, binary: Binary, a: Term, b: Term) -> Term {
        let simpler = match (binary, self.value(a), self.value(b)) {
            (_, Some(a), Some(b)) => Some(self.constant(binary.apply(a, b))),
            (Binary::Add, ..) => self.flat_sum(0, &[(a, 1), (b, 1)]),
            (Binary::Subtract, ..) => self.flat_sum(0, &[(a, 1), (b, -1)]),
            (Binary::Multiply, Some(factor), _) => self.flat_sum(0, &[(b, factor)]),
            (Binary::Multiply, _, Some(factor)) => self.flat_sum(0, &[(a, factor)]),
            (Binary::Div, _, Some(1)) => Some(a),
            (Binary::Mod, _, Some(modulus)) if modulus > 0 => Some(self.modulo(a, modulus)),
            (Binary::Equal | Binary::Less, ..) => self.compare(binary, a, b),
            _ => None,
        };
        simpler.unwrap_or_else(|| self.intern(Op::Binary(binary, a, b)))
    }

    /// Comparisons are of a sum with a constant, so that `a == b` and `b == a` are one term.
    fn compare(&mut self, binary: Binary, a: Term, b: Term) -> Option<Term> {
        let difference = self.flat_sum(0, &[(a, 1), (b, -1)])?;
        let (constant, parts) = self.linear(difference);
        let sign = if binary == Binary::Equal && parts.first().is_some_and(|part| part.1 < 0) { -1 } else { 1 };
        let left = self.sum(0, parts.iter().map(|&(term, factor)| (term, sign * factor)));
        let right = -sign * constant;
        Some(match (binary, right) {
            (Binary::Equal, 1) if self.bounds(left) == Bounds::BOOLEAN => left,
            (Binary::Equal, 0) | (Binary::Less, 1) if self.bounds(left) == Bounds::BOOLEAN => self.not(left),
            _ => {
                let right = self.constant(right);
                self.intern(Op::Binary(binary, left, right))
            }
        })
    }

    pub fn modulo(&mut self, term: Term, modulus: i64) -> Term {
        let within = |bounds: Bounds| bounds.low >= 0 && bounds.high < modulus;
        if within(self.bounds(term)) {
            return term;
        }
        let divisor = self.constant(modulus);
        let (constant, mut parts) = self.linear(term);
        for (part, _) in &mut parts {
            if let Op::Binary(Binary::Mod, inner, by) = *self.op(*part)
                && by == divisor
            {
                *part = inner;
            }
        }
        let flat = self.flat_sum(constant, &parts).unwrap_or(term);
        let (constant, mut parts) = self.linear(flat);
        parts.retain(|part| part.1 % modulus != 0);
        let reduced = self.flat_sum(constant.rem_euclid(modulus), &parts).unwrap_or(term);
        if within(self.bounds(reduced)) { reduced } else { self.intern(Op::Binary(Binary::Mod, reduced, divisor)) }
    }

    pub fn overflows(&mut self, binary: Binary, a: Term, b: Term) -> Term {
        self.intern(Op::Overflows(binary, a, b))
    }

    pub fn equals(&mut self, term: Term, value: i64) -> Term {
        let value = self.constant(value);
        self.binary(Binary::Equal, term, value)
    }

    pub fn less_than(&mut self, term: Term, value: i64) -> Term {
        let value = self.constant(value);
        self.binary(Binary::Less, term, value)
    }

    pub(crate) fn at_least(&mut self, term: Term, value: i64) -> Term {
        let is_less = self.less_than(term, value);
        self.not(is_less)
    }

    pub fn not(&mut self, term: Term) -> Term {
        match *self.op(term) {
            Op::Constant(value) => self.constant(1 - value),
            Op::Not(inner) => inner,
            _ => self.intern(Op::Not(term)),
        }
    }

    pub fn and(&mut self, parts: impl IntoIterator<Item = Term>) -> Term {
        let mut flat = Vec::new();
        for part in parts {
            match self.op(part) {
                Op::Constant(0) => return Term::FALSE,
                Op::Constant(_) => {}
                Op::And(inner) => flat.extend_from_slice(inner),
                _ => flat.push(part),
            }
        }
        flat.sort_unstable();
        flat.dedup();
        let implied = |term: &Term| match self.op(*term) {
            Op::And(inner) => inner.iter().all(|part| flat.binary_search(part).is_ok()),
            _ => flat.binary_search(term).is_ok(),
        };
        if flat.iter().any(|&part| matches!(self.op(part), Op::Not(inner) if implied(inner))) {
            return Term::FALSE;
        }
        match flat[..] {
            [] => Term::TRUE,
            [only] => only,
            _ => self.intern(Op::And(flat.into())),
        }
    }

    pub fn or(&mut self, parts: impl IntoIterator<Item = Term>) -> Term {
        let negated: Vec<_> = parts.into_iter().map(|part| self.not(part)).collect();
        let none = self.and(negated);
        self.not(none)
    }

    /// The terms of which this is the `or`.
    pub fn alternatives(&mut self, term: Term) -> Vec<Term> {
        let none = self.not(term);
        match self.op(none).clone() {
            Op::And(parts) => parts.iter().map(|&part| self.not(part)).collect(),
            Op::Constant(1) => Vec::new(),
            _ => vec![term],
        }
    }

    pub fn select(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        match (condition, then, otherwise) {
            (Term::TRUE, ..) => then,
            (Term::FALSE, ..) => otherwise,
            _ if then == otherwise => then,
            (_, Term::TRUE, Term::FALSE) => condition,
            (_, Term::FALSE, Term::TRUE) => self.not(condition),
            _ => self.intern(Op::If(condition, then, otherwise)),
        }
    }

    pub fn table(&mut self, index: Term, table: Arc<[i64]>) -> Term {
        self.intern(Op::Table(index, table))
    }

    pub fn test(&mut self, test: Test) -> Term {
        let mut is_constant = test.quantities().is_empty();
        test.for_each_term(&mut |term| is_constant &= self.value(term).is_some());
        if is_constant && let Some(answer) = test.decide(&|term| self.bounds(term).low, &|_| unreachable!()) {
            return self.constant(answer.into());
        }
        self.intern(Op::Test(Arc::new(test)))
    }

    /// The values that a term may have, ascending; `None` if there are more than `limit`.
    pub(crate) fn values(&self, term: Term, limit: u64) -> Option<Vec<i64>> {
        let mut values = Vec::new();
        let mut seen = hashbrown::HashSet::new();
        let mut stack = vec![term];
        while let Some(term) = stack.pop() {
            match self.op(term) {
                Op::If(_, a, b) => stack.extend([*a, *b].into_iter().filter(|&branch| seen.insert(branch))),
                Op::Table(_, table) => values.extend_from_slice(table),
                _ if self.bounds(term).size() > limit => return None,
                _ => values.extend(self.bounds(term).low..=self.bounds(term).high),
            }
        }
        values.sort_unstable();
        values.dedup();
        Some(values)
    }
}
