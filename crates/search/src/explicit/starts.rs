//! The states where a term holds, by halving each digit's range until its bounds decide the term.

use std::ops::ControlFlow;

use stabcheck_ground::{Bounds, Op, Term};
use stabcheck_verdict::{Budget, ResourceLimit};

use crate::system::System;
use crate::system::distances::Distances;
use crate::system::eval::{Digits, Evaluator};
use crate::system::radix::Radix;

/// Calls `found` with each state in a fixed order. Breaks if that does, or after so many halvings.
pub fn each_solution(
    system: &System,
    term: Term,
    most_turns: u64,
    budget: &Budget,
    mut found: impl FnMut(&[u64]) -> Result<ControlFlow<()>, ResourceLimit>,
) -> Result<ControlFlow<()>, ResourceLimit> {
    if let Some(candidates) = near_legitimate(system, term) {
        return each_among(system, term, &candidates, budget, found);
    }
    let mut narrower = Narrower::new(system, term, budget)?;
    // Ranges to give to digits, the next one last. An entry marked `true` is a half to search, and one
    // marked `false` restores the range from before it was halved.
    let mut stack = Vec::new();
    let mut turns = 0u64;
    let mut settled = 0;
    loop {
        let matters =
            |&digit: &usize| narrower.ranges[digit].single().is_none() && !narrower.dependents[digit].is_empty();
        let open = (settled..narrower.ranges.len()).find(matters);
        match (narrower.bounds[term.index()].single(), open) {
            (Some(0), _) => {}
            (None, Some(digit)) => {
                let Bounds { low, high } = narrower.ranges[digit];
                let middle = low + (high - low) / 2;
                stack.push((digit, Bounds { low, high }, false));
                stack.extend([
                    (digit, Bounds { low: middle + 1, high }, true),
                    (digit, Bounds { low, high: middle }, true),
                ]);
            }
            _ if each_within(&narrower.ranges, &mut found)?.is_break() => return Ok(ControlFlow::Break(())),
            _ => {}
        }
        loop {
            let Some((digit, range, look)) = stack.pop() else { return Ok(ControlFlow::Continue(())) };
            narrower.narrow(digit, range);
            settled = digit;
            if look {
                break;
            }
        }
        turns += 1;
        if turns.is_multiple_of(64) {
            budget.check_cancelled()?;
            if turns > most_turns {
                return Ok(ControlFlow::Break(()));
            }
        }
    }
}

/// Whether the term is false wherever `faults` is within these bounds.
pub fn is_ruled_out(system: &System, root: Term, faults: Bounds) -> bool {
    let terms = &system.terms;
    let mut bounds = vec![Bounds::BOOLEAN; root.index() + 1];
    for term in terms.below(&[root], |_| true) {
        bounds[term.index()] = match terms.op(term) {
            Op::Faults(_) => faults,
            op => op.bounds(|operand| bounds[operand.index()]).unwrap_or(terms.bounds(term)),
        };
    }
    bounds[root.index()].single() == Some(0)
}

/// The indexes of the states whose `faults` is known singly, if the term holds in no others.
/// A system that reads `faults` has all the plain digits.
pub fn near_legitimate(system: &System, term: Term) -> Option<Vec<u64>> {
    let Distances::Near { known, beyond } = &*system.faults else { return None };
    let reads_faults = |&part: &Term| matches!(system.terms.op(part), Op::Faults(_));
    system.terms.below(&[term], |_| true).into_iter().find(reads_faults)?;
    is_ruled_out(system, term, Bounds::exactly((*beyond).into())).then(|| {
        let index = Radix::of_all(system.sizes());
        let mut candidates: Vec<_> = known.keys().copied().collect();
        // The order of the halving, in which the first digit changes last.
        let reversed =
            |&at: &u64| (0..index.sizes.len()).fold(0, |key, place| key * index.sizes[place] + index.value(place, at));
        candidates.sort_by_cached_key(reversed);
        candidates
    })
}

fn each_among(
    system: &System,
    term: Term,
    candidates: &[u64],
    budget: &Budget,
    mut found: impl FnMut(&[u64]) -> Result<ControlFlow<()>, ResourceLimit>,
) -> Result<ControlFlow<()>, ResourceLimit> {
    let index = Radix::of_all(system.sizes());
    let mut evaluator = Evaluator::new(system, &[term]);
    for run in candidates.chunks(evaluator.max_lanes()) {
        budget.check_cancelled()?;
        let fill = |digit, column: &mut [i64]| {
            column.iter_mut().zip(run).for_each(|(out, &at)| *out = index.value(digit, at) as i64)
        };
        evaluator.run(run.len(), &mut Digits(fill));
        for (&at, _) in run.iter().zip(evaluator.column(term)).filter(|(_, holds)| **holds != 0) {
            if found(&Vec::from_iter((0..index.sizes.len()).map(|digit| index.value(digit, at))))?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
    }
    Ok(ControlFlow::Continue(()))
}

fn each_within(
    ranges: &[Bounds],
    found: &mut impl FnMut(&[u64]) -> Result<ControlFlow<()>, ResourceLimit>,
) -> Result<ControlFlow<()>, ResourceLimit> {
    let mut digits: Vec<_> = ranges.iter().map(|range| range.low as u64).collect();
    while found(&digits)?.is_continue() {
        let Some(digit) = (0..ranges.len()).rfind(|&digit| digits[digit] < ranges[digit].high as u64) else {
            return Ok(ControlFlow::Continue(()));
        };
        digits[digit] += 1;
        (digit + 1..ranges.len()).for_each(|later| digits[later] = ranges[later].low as u64);
    }
    Ok(ControlFlow::Break(()))
}

/// Bounds on terms, kept up to date as digits' ranges change. They are exact once the digits are.
struct Narrower<'a> {
    system: &'a System,
    ranges: Vec<Bounds>,
    bounds: Vec<Bounds>,
    /// The terms that depend on each digit, operands first.
    dependents: Vec<Vec<Term>>,
}

impl<'a> Narrower<'a> {
    fn new(system: &'a System, root: Term, budget: &Budget) -> Result<Self, ResourceLimit> {
        let terms = &system.terms;
        let order = terms.below(&[root], |_| true);
        let mut bounds = vec![Bounds::BOOLEAN; terms.count()];
        order.iter().for_each(|&term| bounds[term.index()] = terms.bounds(term));
        let mut depends = vec![false; terms.count()];
        let mut bytes = 0;
        let dependents_of = |digit| {
            let depends_on_it = |&term: &Term| {
                let mut does = *terms.op(term) == Op::Digit(digit) || matches!(terms.op(term), Op::Stable(_));
                terms.op(term).for_each_operand(|operand| does |= depends[operand.index()]);
                depends[term.index()] = does;
                does
            };
            let dependents: Vec<_> = order.iter().copied().filter(depends_on_it).collect();
            bytes += size_of_val(&dependents[..]) as u128;
            budget.afford(bytes)?;
            budget.check_cancelled().map(|()| dependents)
        };
        let dependents = (0..system.sizes().len()).map(dependents_of).collect::<Result<_, _>>()?;
        let ranges = system.sizes().iter().map(|&size| Bounds { low: 0, high: size as i64 - 1 }).collect();
        let mut narrower = Self { system, ranges, bounds, dependents };
        // A `stable` over digits that have one value each is known from the start.
        if let Some(&range) = narrower.ranges.first() {
            narrower.narrow(0, range);
        }
        Ok(narrower)
    }

    fn narrow(&mut self, digit: usize, range: Bounds) {
        self.ranges[digit] = range;
        for &term in &self.dependents[digit] {
            let op = self.system.terms.op(term);
            let of = |operand: Term| self.bounds[operand.index()];
            let exact = || {
                let mut known = true;
                op.for_each_operand(|operand| known &= of(operand).single().is_some());
                match op {
                    Op::Faults(index) if known => Some(self.system.faults.at(of(*index).low).into()),
                    Op::Test(test) if known => test.decide(&|term| of(term).low, &|_| unreachable!()).map(i64::from),
                    Op::Stable(index) => {
                        let digits = self.ranges.iter().map(|range| Some(range.single()? as u64));
                        Some(self.system.stable[index](&digits.collect::<Option<Vec<_>>>()?).into())
                    }
                    _ => None,
                }
            };
            self.bounds[term.index()] = match op {
                Op::Digit(_) => range,
                _ => op.bounds(of).or_else(|| exact().map(Bounds::exactly)).unwrap_or(self.system.terms.bounds(term)),
            };
        }
    }
}
