//! Groups the blocks, and the states within a block, that some terms do not tell apart.
//!
//! The terms are then evaluated once for each pair of groups. The groups are found by evaluating every
//! valuation of the high digits and of the low ones, which suits a space that is listed whole. A search,
//! whose space may be far too large for that, uses `explicit::key` instead.

use hashbrown::HashMap;
use stabcheck_ground::{Binary, Op, Term, Terms};
use stabcheck_verdict::{Budget, ResourceLimit};

use super::layout::{Layout, MAX_WORDS, Mask};
use crate::system::System;
use crate::system::eval::{Digits, Evaluator};
use crate::system::radix::Radix;

/// The valuations of some digits, in groups.
struct ValuationGroups {
    digits: Radix,
    of_valuation: Vec<u32>,
    /// A valuation for each group.
    examples: Vec<u64>,
}

impl ValuationGroups {
    /// By the values of the features.
    fn new(system: &System, digits: Radix, features: &[Term], budget: &Budget) -> Result<Self, ResourceLimit> {
        let mut groups = HashMap::<Vec<i64>, u32>::new();
        let mut of_valuation = Vec::new();
        let mut examples = Vec::new();
        let mut values = Vec::new();
        digits.tabulate(
            &mut Evaluator::new(system, features),
            |_| 0,
            |run, first, lanes| {
                let columns: Vec<_> = features.iter().map(|&feature| run.column(feature)).collect();
                for lane in 0..lanes {
                    values.clear();
                    values.extend(columns.iter().map(|column| column[lane]));
                    of_valuation.push(*groups.entry_ref(&values[..]).or_insert_with(|| {
                        examples.push(first + lane as u64);
                        examples.len() as u32 - 1
                    }));
                }
                budget.afford((groups.allocation_size() + groups.len() * (features.len() + 3) * 8) as u128)?;
                budget.check_cancelled()
            },
        )?;
        Ok(Self { digits, of_valuation, examples })
    }

    fn singletons(digits: Radix) -> Self {
        Self { of_valuation: (0..digits.count as u32).collect(), examples: (0..digits.count).collect(), digits }
    }

    /// The group of each valuation of more digits.
    fn of_all(&self, all: &Radix) -> Vec<u32> {
        let mut groups = all.restrictions(&self.digits);
        groups.iter_mut().for_each(|group| *group = self.of_valuation[*group as usize]);
        groups
    }
}

/// A block has a *key*, and a state within a block has a *sort*.
pub struct Keys {
    high: ValuationGroups,
    low: ValuationGroups,
    /// For each low digit that the terms read, its value in the example of each sort.
    low_columns: Vec<Vec<i64>>,
    sizes: Vec<u64>,
}

impl Keys {
    pub fn new(system: &mut System, layout: &Layout, roots: &[Term], budget: &Budget) -> Result<Self, ResourceLimit> {
        let support = system.support(roots);
        let [low, high] = [&layout.low, &layout.high].map(|all| all.part(|digit| support.contains(&digit)));
        let split = low.digits.iter().copied().find(|digit| high.digits.contains(digit));
        // A `stable` reads every digit, though none is its operand.
        let has_features = system.stables(roots).is_empty();
        let high = if has_features && high.count > 1 {
            let mut features = features(&mut system.terms, roots, |digit| layout.is_low(digit));
            // Among the high digits, that one stands for its high part.
            features.extend(split.map(|digit| system.terms.digit(digit)));
            ValuationGroups::new(system, high, &features, budget)?
        } else {
            ValuationGroups::singletons(high)
        };
        let low = if has_features && high.examples.len() > 2 && low.count > 1 && split.is_none() {
            let features = features(&mut system.terms, roots, |digit| !layout.is_low(digit));
            ValuationGroups::new(system, low, &features, budget)?
        } else {
            ValuationGroups::singletons(low)
        };
        let column = |place| low.examples.iter().map(|&example| low.digits.value(place, example) as i64).collect();
        let low_columns = (0..low.digits.digits.len()).map(column).collect();
        Ok(Self { high, low, low_columns, sizes: system.sizes().to_vec() })
    }

    pub fn count(&self) -> usize {
        self.high.examples.len()
    }

    /// The key of each block.
    pub fn of_blocks(&self, layout: &Layout) -> Vec<u32> {
        self.high.of_all(&layout.high)
    }

    /// The sort of each state of a block, and the states of each sort.
    pub fn sorts(&self, layout: &Layout) -> (Vec<u32>, Vec<Mask>) {
        let of_lane = self.low.of_all(&layout.low);
        let mut masks = vec![[0; MAX_WORDS]; self.low.examples.len()];
        of_lane.iter().enumerate().for_each(|(lane, &sort)| masks[sort as usize][lane / 64] |= 1 << (lane % 64));
        (of_lane, masks)
    }

    /// Evaluates on each sort in a block that has the key, and calls `visit` with each run's first sort and length.
    pub fn tabulate(
        &self,
        key: usize,
        evaluator: &mut Evaluator,
        mut visit: impl FnMut(&Evaluator, usize, usize) -> Result<(), ResourceLimit>,
    ) -> Result<(), ResourceLimit> {
        let low = &self.low.digits;
        let high = &self.high.digits;
        let sorts = self.low.examples.len();
        for first in (0..sorts).step_by(evaluator.max_lanes()) {
            let fill = |digit, column: &mut [i64]| {
                let upper = high.place_of(digit).map_or(0, |place| high.value(place, self.high.examples[key]) as i64);
                let Some(place) = low.place_of(digit) else { return column.fill(upper) };
                // The last blocks of a split digit have bits that are no states, and those copy the last state.
                let base = upper * low.sizes[place] as i64;
                let last = self.sizes[digit] as i64 - 1;
                column
                    .iter_mut()
                    .zip(&self.low_columns[place][first..])
                    .for_each(|(out, lower)| *out = last.min(base + lower));
            };
            let lanes = evaluator.max_lanes().min(sorts - first);
            evaluator.run(lanes, &mut Digits(fill));
            visit(evaluator, first, lanes)?;
        }
        Ok(())
    }
}

/// Terms that read none of the `other` digits, such that the roots depend on the remaining digits only
/// through them. For `a + b + x == 0` with only `x` among the others, that is the one term `a + b`.
fn features(terms: &mut Terms, roots: &[Term], is_other: impl Fn(usize) -> bool) -> Vec<Term> {
    let order = terms.below(roots, |_| true);
    let mut reads_other = vec![false; terms.count()];
    for &term in &order {
        let mut other = matches!(terms.op(term), Op::Digit(digit) if is_other(*digit));
        terms.op(term).for_each_operand(|operand| other |= reads_other[operand.index()]);
        reads_other[term.index()] = other;
    }
    let is_own = |term: &Term| !reads_other[term.index()];
    // The terms whose whole value is used, and not only as part of a remainder or of a longer minimum.
    let mut is_used = vec![false; terms.count()];
    roots.iter().for_each(|root| is_used[root.index()] = true);
    let mut features = Vec::new();
    for &term in order.iter().rev() {
        if !is_used[term.index()] {
            continue;
        }
        if is_own(&term) {
            features.push(term);
            continue;
        }
        let own_sum = |terms: &mut Terms, parts: &[(Term, i64)]| {
            let own = terms.sum(0, parts.iter().copied().filter(|part| is_own(&part.0)));
            (own, parts.iter().map(|part| part.0).collect())
        };
        // The own operands as one term, if they combine, and all operands.
        let (own, operands): (Term, Vec<Term>) = match terms.op(term).clone() {
            Op::Sum(_, parts) => own_sum(terms, &parts),
            Op::And(parts) => (terms.and(parts.iter().copied().filter(is_own)), parts.to_vec()),
            Op::Binary(Binary::Mod, sum, modulus)
                if let (Op::Sum(_, parts), Some(modulus @ 1..)) = (terms.op(sum).clone(), terms.value(modulus)) =>
            {
                let (own, operands) = own_sum(terms, &parts);
                (terms.modulo(own, modulus), operands)
            }
            Op::Binary(extreme @ (Binary::Min | Binary::Max), mut rest, last) => {
                let mut items = vec![last];
                while let Op::Binary(same, earlier, item) = *terms.op(rest)
                    && same == extreme
                {
                    items.push(item);
                    rest = earlier;
                }
                items.push(rest);
                let own = items.iter().copied().filter(is_own).reduce(|a, b| terms.binary(extreme, a, b));
                (own.unwrap_or(Term::ZERO), items)
            }
            op => {
                op.for_each_operand(|operand| is_used[operand.index()] = true);
                continue;
            }
        };
        features.push(own);
        operands.iter().filter(|operand| !is_own(operand)).for_each(|operand| is_used[operand.index()] = true);
    }
    features.retain(|&feature| terms.value(feature).is_none());
    features.sort_unstable();
    features.dedup();
    features
}
