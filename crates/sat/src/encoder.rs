//! Terms, as numbers in a sequence of configurations.

use batsat::Lit;
use hashbrown::HashMap;
use stabcheck_ground::{Binary, Ground, Op, Term};
use stabcheck_lang::model::RuleId;

use crate::circuit::Circuit;
use crate::meter::Limited;
use crate::number::{OrderEncoded, Sum};
use crate::terms::{entry, operands, passes};

/// Products of a few numbers below this stay far from overflow.
const SMALL: u64 = 1 << 20;

/// A term in the configuration after this many steps.
type Timed = (usize, Term);

pub struct Encoder<'a> {
    pub circuit: Circuit<'a>,
    pub ground: &'a Ground,
    /// The digits of each configuration.
    pub digits: Vec<Vec<OrderEncoded>>,
    /// For each step and node, whether the scheduler takes each of the node's choices.
    pub taken: Vec<Vec<Vec<Lit>>>,
    numbers: HashMap<Timed, OrderEncoded>,
}

impl<'a> Encoder<'a> {
    pub fn new(circuit: Circuit<'a>, ground: &'a Ground) -> Self {
        Self { circuit, ground, digits: Vec::new(), taken: Vec::new(), numbers: HashMap::new() }
    }

    pub fn holds(&mut self, time: usize, predicate: Term) -> Limited<Lit> {
        Ok(self.number(time, predicate)?.at_least(&self.circuit, 1))
    }

    /// Whether all the predicates hold after this many steps.
    pub fn all(&mut self, time: usize, predicates: &[Term]) -> Limited<Lit> {
        let each = predicates.iter().map(|&predicate| self.holds(time, predicate)).collect::<Limited<Vec<_>>>()?;
        Ok(self.circuit.and(each))
    }

    /// New digits, which may have any values.
    pub fn any_configuration(&mut self) -> Limited<Vec<OrderEncoded>> {
        self.ground.terms.sizes().iter().map(|&size| OrderEncoded::variable(&mut self.circuit, size)).collect()
    }

    /// Keeps its own stack, since a long loop unrolls to a deep term.
    pub fn number(&mut self, time: usize, term: Term) -> Limited<OrderEncoded> {
        let mut stack = vec![(time, term)];
        while let Some(&top) = stack.last() {
            if self.numbers.contains_key(&top) {
                stack.pop();
                continue;
            }
            let height = stack.len();
            stack.extend(self.inputs(top).into_iter().filter(|input| !self.numbers.contains_key(input)));
            if stack.len() == height {
                let number = self.encode(top)?;
                self.numbers.insert(top, number);
                self.circuit.charge()?;
            }
        }
        Ok(self.numbers[&(time, term)].clone())
    }

    /// Whether a node moves in the step from this time, by a choice whose rules pass `is_meant`.
    pub fn moved(&mut self, time: usize, node: usize, is_meant: impl Fn(&[RuleId]) -> bool) -> Lit {
        let choices = self.ground.nodes[node].choices.iter().zip(&self.taken[time][node]);
        let with_rule = choices.filter(|(choice, _)| is_meant(&choice.rules));
        self.circuit.or(with_rule.map(|(_, &taken)| taken))
    }

    /// The numbers that [`Self::encode`] reads.
    fn inputs(&self, (time, term): Timed) -> Vec<Timed> {
        let op = self.ground.terms.op(term);
        let parts_of = |sum| self.linear((time, sum)).1.into_iter().map(|(part, _)| part).collect();
        match (op, self.comparison(op)) {
            (_, Some((sum, _))) => parts_of(sum),
            (Op::Sum(..), _) => parts_of(term),
            (Op::Next(inner), _) => vec![(time + 1, *inner)],
            _ => operands(op).into_iter().map(|operand| (time, operand)).collect(),
        }
    }

    /// The two sides of an `==` or a `<` with a constant, which is how terms write nearly all of them.
    fn comparison(&self, op: &Op) -> Option<(Term, i64)> {
        let &Op::Binary(Binary::Equal | Binary::Less, left, right) = op else { return None };
        Some((left, self.ground.terms.value(right)?))
    }

    /// Whether a multiple of a sum can be opened up inside another sum, with no risk of overflow.
    fn is_small(&self, factor: i64, offset: i64, parts: &[(Term, i64)]) -> bool {
        let is_small = |value: i64| value.unsigned_abs() < SMALL;
        let is_small_part = |&(part, times): &(Term, i64)| {
            let bounds = self.ground.terms.bounds(part);
            is_small(bounds.low.saturating_mul(times)) && is_small(bounds.high.saturating_mul(times))
        };
        is_small(factor) && is_small(offset) && parts.iter().all(is_small_part)
    }

    /// A term as a constant plus multiples of terms, with the sums under `next` opened up.
    fn linear(&self, whole: Timed) -> (i64, Vec<(Timed, i64)>) {
        let mut constant = 0;
        let mut parts = Vec::new();
        let mut stack = vec![(whole, 1)];
        while let Some(((time, term), factor)) = stack.pop() {
            match self.ground.terms.op(term) {
                Op::Sum(offset, inner) if (time, term) == whole || self.is_small(factor, *offset, inner) => {
                    constant += offset * factor;
                    stack.extend(inner.iter().map(|&(part, times)| ((time, part), times * factor)));
                }
                Op::Next(inner) => stack.push(((time + 1, *inner), factor)),
                _ => parts.push(((time, term), factor)),
            }
        }
        (constant, parts)
    }

    fn sum(&mut self, whole: Timed) -> Limited<Sum> {
        let (constant, mut parts) = self.linear(whole);
        // In `next(phi) - phi`, each part of phi is set against its own next value. The solver then
        // sees that a part which stays the same adds nothing, whatever its value.
        parts.sort_unstable_by_key(|&((time, term), _)| (term, time));
        let mut numbers = Vec::new();
        // Two parts are set against each other anyway.
        for group in parts.chunk_by(|((_, a), _), ((_, b), _)| parts.len() > 2 && a == b) {
            let multiple = |&(part, factor): &(Timed, i64)| self.numbers[&part].map(&mut self.circuit, |x| x * factor);
            let mut multiples: Vec<_> = group.iter().map(multiple).collect();
            numbers.push(match group {
                [_] => multiples.remove(0),
                _ => Sum::new(multiples)?.number(&mut self.circuit)?,
            });
        }
        if constant != 0 {
            let shifted = numbers.pop().map(|last| last.map(&mut self.circuit, |value| value + constant));
            numbers.push(shifted.unwrap_or_else(|| OrderEncoded::constant(&self.circuit, constant)));
        }
        Sum::new(numbers)
    }

    fn encode(&mut self, (time, term): Timed) -> Limited<OrderEncoded> {
        let op = self.ground.terms.op(term);
        if let (Op::Binary(binary, ..), Some((left, right))) = (op, self.comparison(op)) {
            let mut sum = self.sum((time, left))?;
            let reaches = sum.at_least(&mut self.circuit, right.into())?;
            let holds = if *binary == Binary::Less {
                !reaches
            } else {
                let passes = sum.at_least(&mut self.circuit, i128::from(right) + 1)?;
                self.circuit.and([reaches, !passes])
            };
            return Ok(OrderEncoded::boolean(&self.circuit, holds));
        }
        let Self { circuit, numbers, .. } = self;
        let of = |operand: &Term| &numbers[&(time, *operand)];
        Ok(match op {
            Op::Constant(value) => OrderEncoded::constant(circuit, *value),
            Op::Digit(digit) => self.digits[time][*digit].clone(),
            Op::Sum(..) => self.sum((time, term))?.number(&mut self.circuit)?,
            Op::Binary(Binary::Min, a, b) => {
                OrderEncoded::either(circuit, [of(a), of(b)], |circuit, a, b| circuit.and([a, b]))
            }
            Op::Binary(Binary::Max, a, b) => {
                OrderEncoded::either(circuit, [of(a), of(b)], |circuit, a, b| circuit.or([a, b]))
            }
            Op::Binary(binary, a, b) => OrderEncoded::tabulate(circuit, &[of(a).clone(), of(b).clone()], |values| {
                binary.apply(values[0], values[1])
            })?,
            Op::Overflows(binary, a, b) => {
                OrderEncoded::tabulate(circuit, &[of(a).clone(), of(b).clone()], |values| {
                    binary.checked(values[0], values[1]).is_none().into()
                })?
            }
            Op::Not(a) => OrderEncoded::boolean(circuit, !of(a).at_least(circuit, 1)),
            Op::And(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| of(part).at_least(circuit, 1)).collect();
                let all = circuit.and(parts);
                OrderEncoded::boolean(circuit, all)
            }
            Op::If(condition, then, otherwise) => {
                let condition = of(condition).at_least(circuit, 1);
                OrderEncoded::either(circuit, [of(then), of(otherwise)], |circuit, a, b| {
                    circuit.select(condition, a, b)
                })
            }
            Op::Table(index, table) => of(index).map(circuit, |index| entry(table, index)),
            Op::Test(test) => {
                let operands = operands(op);
                let numbers: Vec<_> = operands.iter().map(|operand| of(operand).clone()).collect();
                OrderEncoded::tabulate(circuit, &numbers, |values| {
                    passes(test, &|term| values[operands.binary_search(&term).expect("it is an operand")]).into()
                })?
            }
            Op::Next(inner) => numbers[&(time + 1, *inner)].clone(),
            &Op::Moved(node, rule) => {
                let moved = self.moved(time, node, |rules| rule.is_none_or(|rule| rules.contains(&rule)));
                OrderEncoded::boolean(&self.circuit, moved)
            }
            Op::Faults(_) | Op::Stable(_) => unreachable!("a property with `faults` or `stable` is left to the search"),
        })
    }
}
