//! Exact fractions for an expected cost, by policy iteration and Gaussian elimination.

use std::collections::BTreeMap;

use dashu_int::ops::BitTest;
use dashu_ratio::RBig;
use hashbrown::HashMap;
use stabcheck_verdict::{Budget, ReferenceLimit, ResourceLimit};

use crate::equations::Equations;
use crate::mdp::Branch;

/// About half a minute's arithmetic. It is counted, not timed, so that every machine answers alike.
pub(crate) const LIMIT: u64 = 1 << 31;
const EFFORT_BETWEEN_CHECKS: u64 = 1 << 14;
/// Beside the square of its length, a product costs this much for each word, mostly to reduce it.
const EFFORT_FOR_A_WORD: u64 = 40;
/// What an entry of a row takes beside its digits.
const BYTES_FOR_AN_ENTRY: usize = 256;

/// Counts the work of multiplying fractions, which grow without bound.
pub(crate) struct Effort<'a> {
    budget: &'a Budget,
    spent: u64,
    allowed: u64,
}

impl<'a> Effort<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { budget, spent: 0, allowed: LIMIT }
    }

    pub fn multiply(&mut self, a: &RBig, b: &RBig) -> Result<RBig, ResourceLimit> {
        let words = (a.denominator().bit_len() + b.denominator().bit_len()) as u64 / 64;
        let before = self.spent;
        self.spent += 1 + EFFORT_FOR_A_WORD * words + words * words;
        if before / EFFORT_BETWEEN_CHECKS != self.spent / EFFORT_BETWEEN_CHECKS {
            self.budget.check_cancelled()?;
        }
        if self.spent > self.allowed {
            return Err(ReferenceLimit::FractionsTooLong.into());
        }
        Ok(a * b)
    }
}

/// `allowed` is the most [`Effort`] to spend, up to [`LIMIT`].
pub(crate) fn solve(equations: &Equations, allowed: u64, budget: &Budget) -> Result<Vec<RBig>, ResourceLimit> {
    let values = vec![RBig::ZERO; equations.choices.len()];
    let mut solver = Solver { equations, values, effort: Effort { allowed, ..Effort::new(budget) } };
    for members in equations.components.members.iter().filter(|members| !equations.choices[members[0]].is_empty()) {
        // The members are listed depth first. Eliminating the deepest first keeps the rows of a chain short.
        let members = &members.iter().rev().copied().collect::<Vec<_>>();
        let mut policy: Vec<&[Branch]> = members.iter().map(|&unknown| equations.choices[unknown][0]).collect();
        solver.evaluate(members, &policy)?;
        while solver.improve(members, &mut policy)? {
            solver.evaluate(members, &policy)?;
        }
    }
    Ok(solver.values)
}

struct Solver<'a> {
    equations: &'a Equations<'a>,
    values: Vec<RBig>,
    effort: Effort<'a>,
}

/// A constant plus multiples of the members of one component.
#[derive(Default)]
struct Equation {
    constant: RBig,
    multiples: BTreeMap<usize, RBig>,
}

impl Equation {
    fn bytes(&self) -> usize {
        let digits = |entry: &RBig| (entry.numerator().bit_len() + entry.denominator().bit_len()) / 8;
        self.multiples.values().chain([&self.constant]).map(|entry| BYTES_FOR_AN_ENTRY + digits(entry)).sum()
    }
}

impl<'a> Solver<'a> {
    /// Whether some member has a strictly better choice, which it then takes.
    fn improve(&mut self, members: &[usize], policy: &mut [&'a [Branch]]) -> Result<bool, ResourceLimit> {
        let mut improved = false;
        for (&unknown, taken) in members.iter().zip(policy) {
            let mut best = self.values[unknown].clone();
            for &choice in &self.equations.choices[unknown] {
                let value = self.row(choice, &HashMap::new())?.constant;
                if value > best {
                    best = value;
                    *taken = choice;
                    improved = true;
                }
            }
        }
        Ok(improved)
    }

    /// `places` numbers the unknowns whose values are yet to be found.
    fn row(&mut self, choice: &[Branch], places: &HashMap<usize, usize>) -> Result<Equation, ResourceLimit> {
        let mut row = Equation::default();
        for branch in choice {
            let probability = &self.equations.probabilities[branch.probability as usize];
            let target = self.equations.target(branch);
            let mut known = RBig::from(branch.cost);
            match places.get(&target) {
                Some(&place) => *row.multiples.entry(place).or_default() += probability,
                None => known += &self.values[target],
            }
            row.constant += self.effort.multiply(probability, &known)?;
        }
        Ok(row)
    }

    fn evaluate(&mut self, members: &[usize], policy: &[&[Branch]]) -> Result<(), ResourceLimit> {
        let places = members.iter().enumerate().map(|(place, &unknown)| (unknown, place)).collect();
        // Each of these mentions only later members.
        let mut rows: Vec<Equation> = Vec::new();
        let mut bytes = 0;
        for (place, choice) in policy.iter().enumerate() {
            let mut row = self.row(choice, &places)?;
            while let Some(first) = row.multiples.first_entry().filter(|first| *first.key() < place) {
                let (earlier, factor) = first.remove_entry();
                self.add_multiple(&mut row, &factor, &rows[earlier])?;
            }
            let leaves = RBig::ONE - row.multiples.remove(&place).unwrap_or_default();
            let mut solved = Equation::default();
            self.add_multiple(&mut solved, &(RBig::ONE / leaves), &row)?;
            bytes += solved.bytes();
            self.effort.budget.afford(bytes as u128)?;
            rows.push(solved);
        }
        for (Equation { mut constant, multiples }, &unknown) in rows.into_iter().zip(members).rev() {
            for (later, factor) in multiples {
                constant += self.effort.multiply(&factor, &self.values[members[later]])?;
            }
            self.values[unknown] = constant;
        }
        Ok(())
    }

    fn add_multiple(&mut self, sum: &mut Equation, factor: &RBig, row: &Equation) -> Result<(), ResourceLimit> {
        sum.constant += self.effort.multiply(factor, &row.constant)?;
        for (&place, multiple) in &row.multiples {
            *sum.multiples.entry(place).or_default() += self.effort.multiply(factor, multiple)?;
        }
        Ok(())
    }
}
