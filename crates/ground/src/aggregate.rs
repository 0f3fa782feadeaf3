//! `sum`, `product`, `min`, `count` and the like. Whether one fails never depends on the order of its items.

use stabcheck_lang::instance::Interval;
use stabcheck_lang::model::{Aggregator, Comparison, Generator, Operator, Sort};

use crate::list::Needed;
use crate::path::{Item, Value};
use crate::unroll::{Unrolled, Unroller};
use crate::{Binary, Extended, Real, Term};

impl Unroller<'_> {
    pub fn aggregate(&mut self, aggregator: Aggregator, generator: &Generator, sort: Sort) -> Unrolled<Value> {
        let stops_early = matches!(aggregator, Aggregator::First | Aggregator::Only);
        let needed = if stops_early { Needed::FirstItem } else { Needed::AllItems };
        let items = self.generate(generator, needed)?;
        Ok(match aggregator {
            Aggregator::First | Aggregator::Only => self.first(items),
            Aggregator::List => Value::Sequence(items.into()),
            Aggregator::Set => self.set(items)?,
            Aggregator::Sum => self.sum(items, sort)?,
            Aggregator::Product => self.product(items, sort)?,
            Aggregator::Min | Aggregator::Max => {
                let operator = if aggregator == Aggregator::Min { Operator::Min } else { Operator::Max };
                let first = self.first(items.clone());
                self.fold(operator, first, items, sort)?
            }
            Aggregator::Count => {
                let found = self.present_and(items, |_, item| item);
                Value::Term(self.terms.sum(0, found.into_iter().map(|term| (term, 1))))
            }
            Aggregator::Any => {
                let found = self.present_and(items, |_, item| item);
                Value::Term(self.terms.or(found))
            }
            Aggregator::All => {
                let exceptions = self.present_and(items, |unroller, item| unroller.terms.not(item));
                let some = self.terms.or(exceptions);
                Value::Term(self.terms.not(some))
            }
        })
    }

    /// For each boolean item, whether it is present and passes the test.
    fn present_and(&mut self, items: Vec<Item>, test: impl Fn(&mut Self, Term) -> Term) -> Vec<Term> {
        let passes = |(present, item): Item| {
            let Value::Term(item) = item else { unreachable!("the type checker allows only booleans here") };
            let passes = test(self, item);
            self.terms.and([present, passes])
        };
        items.into_iter().map(passes).collect()
    }

    /// The items, with `neutral` for those that are absent. `None` if one is a fraction.
    fn integers(&mut self, items: &[Item], neutral: Term) -> Option<Vec<Term>> {
        let integer = |(present, item): &Item| match item {
            Value::Term(item) => Some(self.terms.select(*present, *item, neutral)),
            Value::Real(_) | Value::Sequence(_) => None,
        };
        items.iter().map(integer).collect()
    }

    fn sum(&mut self, items: Vec<Item>, sort: Sort) -> Unrolled<Value> {
        let Some(parts) = self.integers(&items, Term::ZERO) else {
            return self.fold(Operator::Add, Value::Term(Term::ZERO), items, sort);
        };
        if let Some(sum) = self.terms.flat_sum(0, &parts.iter().map(|&part| (part, 1)).collect::<Vec<_>>()) {
            return Ok(Value::Term(sum));
        }
        let most = parts.iter().map(|&part| self.terms.bounds(part).magnitude()).fold(0, u64::saturating_add);
        if sort == Sort::Ratio || i64::try_from(most).is_ok() {
            return self.fold(Operator::Add, Value::Term(Term::ZERO), items, sort);
        }
        Ok(Value::Term(self.wide_sum(&parts)))
    }

    /// Fails only if the total is out of range, whatever the partial sums are. It adds the items'
    /// upper and lower 32 bits apart, which no list is long enough to overflow.
    fn wide_sum(&mut self, parts: &[Term]) -> Term {
        let base = self.terms.constant(1 << 32);
        let [upper, lower] = [Binary::Div, Binary::Mod].map(|half| {
            let halves: Vec<_> = parts.iter().map(|&part| (self.terms.binary(half, part, base), 1)).collect();
            self.terms.sum(0, halves)
        });
        let carry = self.terms.binary(Binary::Div, lower, base);
        let upper = self.terms.binary(Binary::Add, upper, carry);
        let fits = self.within(upper, Interval { low: i32::MIN.into(), size: 1 << 32 });
        self.fail_unless(fits);
        let upper = self.terms.binary(Binary::Multiply, upper, base);
        let lower = self.terms.binary(Binary::Mod, lower, base);
        self.terms.binary(Binary::Add, upper, lower)
    }

    fn product(&mut self, items: Vec<Item>, sort: Sort) -> Unrolled<Value> {
        if sort == Sort::Ratio {
            self.fail_on_infinite_times_nonpositive(&items);
        } else if let Some(factors) = self.integers(&items, Term::ONE) {
            let most =
                factors.iter().map(|&factor| self.terms.bounds(factor).magnitude().max(1)).fold(1, u64::saturating_mul);
            if i64::try_from(most).is_err() {
                return self.wide_product(&factors).map(Value::Term);
            }
        }
        self.fold(Operator::Multiply, Value::Term(Term::ONE), items, sort)
    }

    fn fail_on_infinite_times_nonpositive(&mut self, items: &[Item]) {
        if !items.iter().any(|item| matches!(&item.1, Value::Real(real) if real.may_be_infinite())) {
            return;
        }
        let tests =
            [(Comparison::Equal, Real::Constant(Extended::Infinite)), (Comparison::LessOrEqual, Real::number(0))];
        let both = tests.map(|(comparison, bound)| {
            let passes = |(present, item): &Item| {
                let passes = self.compare(comparison, item.clone(), Value::Real(bound.clone()));
                self.terms.and([*present, passes])
            };
            let passing: Vec<_> = items.iter().map(passes).collect();
            self.terms.or(passing)
        });
        let both = self.terms.and(both);
        self.fail(both);
    }

    /// Fails only if the whole product is out of range. Without a factor of 0 the magnitude never
    /// shrinks, so it is built up first and the sign comes last.
    fn wide_product(&mut self, factors: &[Term]) -> Unrolled<Term> {
        // The magnitude is kept negated, since -2^63 is in range and 2^63 is not.
        let least = self.terms.constant(i64::MIN);
        let mut negated = self.terms.constant(-1);
        let mut zeros = Vec::new();
        let mut negatives = Vec::new();
        let mut overflows = Vec::new();
        for &factor in factors {
            self.check_budget()?;
            let terms = &mut self.terms;
            let is_negative = terms.less_than(factor, 0);
            let is_least = terms.binary(Binary::Equal, factor, least);
            let opposite = terms.binary(Binary::Subtract, Term::ZERO, factor);
            let magnitude = terms.select(is_negative, opposite, factor);
            let past_one = terms.less_than(negated, -1);
            let too_large = terms.overflows(Binary::Multiply, negated, magnitude);
            let larger = terms.binary(Binary::Multiply, negated, magnitude);
            overflows.push(terms.select(is_least, past_one, too_large));
            zeros.push(terms.equals(factor, 0));
            negatives.push((is_negative, 1));
            negated = terms.select(is_least, least, larger);
        }
        let terms = &mut self.terms;
        let negatives = terms.sum(0, negatives);
        let is_negative = terms.modulo(negatives, 2);
        let positive_overflows = terms.overflows(Binary::Subtract, Term::ZERO, negated);
        overflows.push(terms.select(is_negative, Term::FALSE, positive_overflows));
        let positive = terms.binary(Binary::Subtract, Term::ZERO, negated);
        let signed = terms.select(is_negative, negated, positive);
        let is_zero = terms.or(zeros);
        let overflows = terms.or(overflows);
        let fails = terms.select(is_zero, Term::FALSE, overflows);
        self.fail(fails);
        Ok(self.terms.select(is_zero, Term::ZERO, signed))
    }

    fn fold(&mut self, operator: Operator, initial: Value, items: Vec<Item>, sort: Sort) -> Unrolled<Value> {
        items.into_iter().try_fold(initial.clone(), |result, (present, item)| {
            self.check_budget()?;
            // An absent item becomes the initial value, which changes nothing. Choosing between two
            // results instead would write `result` twice.
            let item = self.select(present, item, initial.clone());
            Ok(self.arithmetic(operator, result, item, sort))
        })
    }
}
