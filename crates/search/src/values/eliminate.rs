//! Solves one block outright: policy iteration, with each policy's chain solved by eliminating its
//! states. Pivots are sums of what leaves a state, so floating point stays accurate on slow chains.

use std::collections::BTreeMap;
use std::ops::Range;

use dashu_ratio::RBig;
use stabcheck_verdict::{Budget, ResourceLimit, SearchLimit};

use super::equations::Equations;
use super::number::Scalar;
use crate::tuning::FastPath;

/// The most work on a small block in floating point, and on all blocks in fractions, by [`Scalar::weight`].
pub const MAX_WORK: u64 = 200_000_000;
const MAX_POLICIES: usize = 200;
/// What an entry of a `BTreeMap` takes beside its number, with nodes half full.
const ENTRY_BYTES: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Elimination {
    /// The values are those of the last policy. Rounding can keep floats from telling which is the
    /// best, so the caller must check them.
    Done,
    /// The work or the memory ran out.
    TooMuchWork,
    /// The probability of leaving some state came out as 0.
    Underflow,
}

pub fn in_floats(
    equations: &Equations<f64>,
    block: Range<usize>,
    bias: f64,
    values: &mut [f64],
    work: u64,
    budget: &Budget,
) -> Result<Elimination, ResourceLimit> {
    equations.tuning.note(FastPath::Elimination);
    let classes: Vec<_> = (0..block.len()).collect();
    let mut eliminator = Eliminator { equations, bias, work_left: work, budget };
    match eliminator.solve(block, &classes, values) {
        Err(ResourceLimit::Memory { .. }) => Ok(Elimination::TooMuchWork),
        other => other,
    }
}

/// Unknowns whose estimates agree are first taken to be one, which symmetric networks reward.
pub fn exactly(
    equations: &Equations<RBig>,
    estimate: Option<&[f64]>,
    work: u64,
    budget: &Budget,
) -> Result<Vec<RBig>, ResourceLimit> {
    let mut values = vec![RBig::ZERO; equations.graph.states()];
    let mut eliminator = Eliminator { equations, bias: RBig::ZERO, work_left: work, budget };
    let mut held = size_of_val(&values[..]) + 2 * equations.graph.bytes() as usize;
    for block in &equations.blocks {
        budget.afford(held as u128)?;
        if block.len() == 1 {
            budget.check_cancelled()?;
            values[block.start] = equations.largest_row(block.start, &values);
            held += values[block.start].bytes();
            continue;
        }
        let guessed = estimate.map(|estimate| classes_by_estimate(&estimate[block.clone()]));
        let mut solved = false;
        for classes in guessed.into_iter().chain([(0..block.len()).collect()]) {
            solved = solved
                || (eliminator.solve(block.clone(), &classes, &mut values)? == Elimination::Done
                    && block.clone().all(|unknown| equations.largest_row(unknown, &values) == values[unknown]));
        }
        if !solved {
            return Err(SearchLimit::LongFractions.into());
        }
        held += values[block.clone()].iter().map(Scalar::bytes).sum::<usize>();
    }
    Ok(values)
}

/// Moves the values to the solution of the equations with the bias added, up to rounding. Says whether
/// it got through.
pub fn all_blocks<T: Scalar>(
    equations: &Equations<T>,
    bias: T,
    values: &mut [T],
    budget: &Budget,
) -> Result<bool, ResourceLimit> {
    let mut eliminator = Eliminator { equations, bias, work_left: MAX_WORK, budget };
    for block in &equations.blocks {
        if eliminator.solve(block.clone(), &Vec::from_iter(0..block.len()), values)? != Elimination::Done {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Numbered from 0, without gaps.
fn classes_by_estimate(estimate: &[f64]) -> Vec<usize> {
    let mut classes = vec![0; estimate.len()];
    let mut order = Vec::from_iter(0..estimate.len());
    order.sort_by(|&a, &b| estimate[a].total_cmp(&estimate[b]));
    for pair in order.windows(2) {
        classes[pair[1]] = classes[pair[0]] + usize::from(estimate[pair[1]] > estimate[pair[0]] * (1.0 + 1e-9));
    }
    classes
}

struct Eliminator<'a, T> {
    equations: &'a Equations<T>,
    bias: T,
    work_left: u64,
    budget: &'a Budget,
}

/// A class's value is its constant plus a mixture of later classes' values.
struct Eliminated<T> {
    constant: T,
    leaving: T,
    terms: BTreeMap<usize, T>,
}

impl<T: Scalar> Eliminator<'_, T> {
    /// Solves the equations of one unknown of each class, and gives its value to the whole class.
    fn solve(
        &mut self,
        block: Range<usize>,
        classes: &[usize],
        values: &mut [T],
    ) -> Result<Elimination, ResourceLimit> {
        let equations = self.equations;
        let graph = &self.equations.graph;
        let members: BTreeMap<_, _> = classes.iter().copied().zip(block.clone()).collect();
        let mut policy: Vec<_> = members.values().map(|&unknown| graph.steps(unknown).start).collect();
        for turn in 0..MAX_POLICIES {
            let mut improved = turn == 0;
            for (row, &unknown) in policy.iter_mut().zip(members.values()) {
                let mut best = equations.row_value(*row, values);
                for other in graph.steps(unknown) {
                    let value = equations.row_value(other, values);
                    if value.beats(&best) {
                        (*row, best, improved) = (other, value, true);
                    }
                }
            }
            if !improved {
                break;
            }
            let Some(solution) = self.chain(&policy, &block, classes, values)? else {
                return Ok(if self.work_left == 0 { Elimination::TooMuchWork } else { Elimination::Underflow });
            };
            block.clone().zip(classes).for_each(|(unknown, &class)| values[unknown] = solution[class].clone());
        }
        Ok(Elimination::Done)
    }

    /// The value of each class if it takes its row. `None` if that is too much work, or never leaves.
    fn chain(
        &mut self,
        rows: &[usize],
        block: &Range<usize>,
        classes: &[usize],
        values: &[T],
    ) -> Result<Option<Vec<T>>, ResourceLimit> {
        let zero = T::whole(0);
        let mut solved = Vec::<Eliminated<T>>::new();
        let mut bytes = 0;
        for (class, &row) in rows.iter().enumerate() {
            self.budget.spend(1)?;
            let (leaving, constant, unknowns) = self.equations.row(row);
            let mut new = Eliminated { constant: constant.clone(), leaving: leaving.clone(), terms: BTreeMap::new() };
            new.constant.add(&self.bias);
            for (unknown, weight) in unknowns {
                if block.contains(&unknown) {
                    new.terms.entry(classes[unknown - block.start]).or_insert(zero.clone()).add(weight);
                } else {
                    new.constant.add_product(weight, &values[unknown]);
                    new.leaving.add(weight);
                }
            }
            while let Some((earlier, weight)) =
                new.terms.first_entry().filter(|term| *term.key() < class).map(|term| term.remove_entry())
            {
                let earlier = &solved[earlier];
                new.constant.add_product(&weight, &earlier.constant);
                new.leaving.add_product(&weight, &earlier.leaving);
                earlier
                    .terms
                    .iter()
                    .for_each(|(&later, by)| new.terms.entry(later).or_insert(zero.clone()).add_product(&weight, by));
                self.work_left = self.work_left.saturating_sub((earlier.terms.len() as u64 + 2) * weight.weight() * 4);
            }
            new.terms.remove(&class);
            let mut total = new.leaving.clone();
            new.terms.values().for_each(|weight| total.add(weight));
            if self.work_left == 0 || total == zero {
                return Ok(None);
            }
            new.terms
                .values_mut()
                .chain([&mut new.constant, &mut new.leaving])
                .for_each(|number| *number = number.over(&total));
            let numbers = new.terms.values().chain([&new.constant, &new.leaving]);
            bytes += numbers.map(|number| ENTRY_BYTES + number.bytes()).sum::<usize>();
            // The solution takes about as much again.
            self.budget.afford(2 * bytes as u128)?;
            solved.push(new);
        }
        let mut solution = vec![zero; rows.len()];
        for (class, Eliminated { mut constant, terms, .. }) in solved.into_iter().enumerate().rev() {
            self.budget.check_cancelled()?;
            terms.iter().for_each(|(&later, weight)| constant.add_product(weight, &solution[later]));
            solution[class] = constant;
        }
        Ok(Some(solution))
    }
}
