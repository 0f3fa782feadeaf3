//! Groups the blocks on which some terms are the same function of the low digits.
//!
//! A table then needs one entry for each group. The groups are found by evaluating every valuation of
//! the high digits, which suits a space that is listed whole. A search uses `explicit::key` instead.

use hashbrown::HashMap;
use stabcheck_ground::{Binary, Op, Term};
use stabcheck_verdict::{Budget, ResourceLimit};

use super::layout::Layout;
use crate::eval::{Evaluator, Radix};
use crate::system::System;

pub struct Keys {
    /// The low digits that the terms read.
    pub low: Radix,
    high: Radix,
    /// The key of each valuation of `high`.
    key_of: Vec<u32>,
    /// A valuation for each key.
    examples: Vec<u64>,
}

impl Keys {
    pub fn new(system: &mut System, layout: &Layout, roots: &[Term], budget: &Budget) -> Result<Self, ResourceLimit> {
        let (low, high) = system.support(roots).into_iter().partition(|&digit| layout.is_low(digit));
        let (low, high) = (Radix::new(low, system.sizes()), Radix::new(high, system.sizes()));
        let features = if high.count > 1 { features(system, layout, roots) } else { Vec::new() };
        let (mut keys, mut key_of, mut examples) = (HashMap::<Vec<i64>, u32>::new(), Vec::new(), Vec::new());
        let mut values = Vec::new();
        high.tabulate(
            &mut Evaluator::new(system, &features),
            |_| 0,
            |run, first, lanes| {
                for lane in 0..lanes {
                    values.clear();
                    values.extend(features.iter().map(|&feature| run.value(feature, lane)));
                    key_of.push(*keys.entry_ref(&values[..]).or_insert_with(|| {
                        examples.push(first + lane as u64);
                        examples.len() as u32 - 1
                    }));
                }
                budget.afford((keys.allocation_size() + keys.len() * (features.len() + 3) * 8) as u128)?;
                budget.check_cancelled()
            },
        )?;
        Ok(Self { low, high, key_of, examples })
    }

    pub fn count(&self) -> usize {
        self.examples.len()
    }

    /// The key of each block.
    pub fn of_blocks(&self, layout: &Layout) -> Vec<u32> {
        let mut keys = layout.high.restrictions(&self.high);
        keys.iter_mut().for_each(|key| *key = self.key_of[*key as usize]);
        keys
    }

    /// Evaluates on each valuation of the low digits, in a block that has the key.
    pub fn tabulate(
        &self,
        key: usize,
        evaluator: &mut Evaluator,
        visit: impl FnMut(&Evaluator, u64, usize) -> Result<(), ResourceLimit>,
    ) -> Result<(), ResourceLimit> {
        let high = |digit| self.high.place_of(digit).map_or(0, |place| self.high.value(place, self.examples[key]));
        self.low.tabulate(evaluator, high, visit)
    }
}

/// Terms that read only high digits, such that the roots depend on the high digits only through them.
/// For `a + b + x == 0` with only `x` low, that is the one term `a + b`. Two blocks in which all of
/// these terms are equal get the same key.
fn features(system: &mut System, layout: &Layout, roots: &[Term]) -> Vec<Term> {
    let terms = &mut system.terms;
    let order = terms.below(roots, |_| true);
    let mut reads_low = vec![false; terms.count()];
    for &term in &order {
        let mut low = matches!(terms.op(term), Op::Digit(digit) if layout.is_low(*digit));
        terms.op(term).for_each_operand(|operand| low |= reads_low[operand.index()]);
        reads_low[term.index()] = low;
    }
    let is_high = |term: &Term| !reads_low[term.index()];
    let mut features: Vec<_> = roots.iter().copied().filter(is_high).collect();
    // The sums whose whole value is used, and not only a remainder.
    let mut whole = vec![false; terms.count()];
    roots.iter().for_each(|root| whole[root.index()] = true);
    for &term in order.iter().rev().filter(|term| !is_high(term)) {
        let high_part = |terms: &mut stabcheck_ground::Terms, sum| match terms.op(sum).clone() {
            Op::Sum(_, parts) => Some(terms.sum(0, parts.iter().copied().filter(|part| is_high(&part.0)))),
            _ => None,
        };
        let op = terms.op(term).clone();
        if let Op::Binary(Binary::Mod, sum, modulus) = op
            && let Some(modulus @ 1..) = terms.value(modulus)
            && let Some(part) = high_part(terms, sum)
        {
            features.push(terms.modulo(part, modulus));
            continue;
        }
        op.for_each_operand(|operand| whole[operand.index()] = true);
        match op {
            Op::Sum(..) if whole[term.index()] => features.extend(high_part(terms, term)),
            Op::Sum(..) => {}
            Op::And(parts) => features.push(terms.and(parts.iter().copied().filter(is_high))),
            _ => op.for_each_operand(|operand| features.extend(Some(operand).filter(is_high))),
        }
    }
    features.retain(|&feature| terms.value(feature).is_none());
    features.sort_unstable();
    features.dedup();
    features
}
