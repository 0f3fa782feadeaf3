//! Finds, from a term's table, the shifts of its digits that leave it unchanged.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use stabcheck_ground::{Binary, Op, Term};
use stabcheck_verdict::{Budget, ResourceLimit};

use super::basis::{Echelon, LinearForm};
use crate::system::System;
use crate::system::eval::Evaluator;
use crate::system::radix::Radix;
use crate::tuning::FastPath;

/// The points at which a shift is tried before the whole table is.
const PROBES: usize = 12;
/// The largest digit that a term with no table can be a form of.
const MAX_LINEAR: u64 = 1 << 20;

/// A term that depends on its digits only through fewer forms.
pub struct Atom {
    pub forms: Vec<LinearForm>,
    /// Indexed by the forms' values, the first lowest.
    pub table: Arc<[i64]>,
}

#[derive(Default)]
pub struct Atoms {
    /// `None` marks a term that is judged by its operands.
    known: HashMap<Term, Option<Atom>>,
    bytes: usize,
}

impl Atoms {
    pub fn get(&self, term: Term) -> Option<&Atom> {
        self.known.get(&term)?.as_ref()
    }

    /// Forms that determine the terms: single digits first, then in the order met.
    pub fn forms(
        &mut self,
        system: &System,
        roots: &[Term],
        budget: &Budget,
    ) -> Result<Vec<LinearForm>, ResourceLimit> {
        let mut forms = Vec::new();
        let mut seen = HashSet::new();
        let mut stack: Vec<_> = roots.iter().rev().copied().collect();
        while let Some(term) = stack.pop() {
            if !seen.insert(term) {
                continue;
            }
            if !self.known.contains_key(&term) {
                // The quotient is optional, so with its share of the memory used up it looks no further.
                let has_room = budget.afford(4 * self.bytes as u128).is_ok();
                let atom = if has_room { atom(system, term, budget)? } else { None };
                self.bytes += atom.as_ref().map_or(0, |atom| size_of_val(&*atom.table));
                self.known.insert(term, atom);
            }
            match (self.get(term), system.terms.op(term)) {
                (Some(atom), _) => forms.extend(atom.forms.iter().cloned()),
                (None, &Op::Digit(digit)) => forms.push(LinearForm::unit(digit, system.sizes()[digit])),
                (None, op) => op.for_each_operand(|operand| stack.push(operand)),
            }
        }
        forms.sort_by_key(|form| if let [(digit, _)] = form.parts[..] { digit } else { usize::MAX });
        forms.dedup();
        Ok(forms)
    }
}

/// Whether it only combines or counts conditions. Those are then tabulated one by one, which gives
/// forms of fewer digits than one table of them all would.
fn is_logic(system: &System, term: Term) -> bool {
    let op = |term| system.terms.op(term);
    let is_condition =
        |term| matches!(op(term), Op::Not(_) | Op::And(_) | Op::Binary(Binary::Equal | Binary::Less, ..));
    let is_count = |term| matches!(op(term), Op::Sum(_, parts) if parts.iter().all(|part| is_condition(part.0)));
    match op(term) {
        Op::Not(_) | Op::And(_) => true,
        Op::Binary(Binary::Equal | Binary::Less, left, _) => is_count(*left),
        _ => is_count(term),
    }
}

fn atom(system: &System, term: Term, budget: &Budget) -> Result<Option<Atom>, ResourceLimit> {
    let op = |term| system.terms.op(term);
    if matches!(op(term), Op::Constant(_) | Op::Digit(_)) || is_logic(system, term) {
        return Ok(None);
    }
    budget.check_cancelled()?;
    let mut support = Vec::new();
    for part in system.terms.below(&[term], |_| true) {
        match op(part) {
            Op::Next(_) | Op::Moved(..) | Op::Faults(_) | Op::Stable(_) => return Ok(None),
            Op::Test(test) if !test.quantities().is_empty() => return Ok(None),
            // Shifting a channel's code is no symmetry of a protocol, so its table would be searched in vain.
            Op::Digit(digit) if system.channels[*digit].is_some() => return Ok(None),
            Op::Digit(digit) => support.push(*digit),
            _ => {}
        }
    }
    support.sort_unstable();
    let radix = Radix::new(support, system.sizes());
    if radix.count > system.tuning.quotient_table {
        system.tuning.note(FastPath::OversizedTable);
        return Ok(linear_atom(system, term));
    }
    let mut table = Vec::with_capacity(radix.count as usize);
    radix.tabulate(
        &mut Evaluator::new(system, &[term]),
        |_| 0,
        |run, _, _| {
            table.extend_from_slice(run.column(term));
            budget.check_cancelled()
        },
    )?;

    let shifts = free_shifts(&radix, &table, budget)?;
    if shifts.rows.is_empty() {
        return Ok(None);
    }
    // Shifts can bring all pivot digits to 0 without changing the term. So it depends only on what the
    // other digits are after that, and each of those values is a linear form.
    let others: Vec<_> = (0..radix.digits.len()).filter(|place| !shifts.rows.contains_key(place)).collect();
    let form = |&place: &usize| {
        let mut form = LinearForm::unit(radix.digits[place], radix.sizes[place]);
        for (&pivot, (shift, _)) in &shifts.rows {
            if let Some(factor) = shift.factor(place) {
                form.add(&LinearForm::unit(radix.digits[pivot], form.modulus), form.modulus - factor);
            }
        }
        form
    };
    let forms = others.iter().map(form).collect();
    let entries = Radix::new(others.iter().map(|&place| radix.digits[place]).collect(), system.sizes());
    Ok(Some(Atom { forms, table: entries.restrictions(&radix).into_iter().map(|at| table[at as usize]).collect() }))
}

/// What can be told without a table: a remainder of a sum of digits, or whether two digits are equal.
/// Each depends on just that sum or difference, modulo the digits' size.
fn linear_atom(system: &System, term: Term) -> Option<Atom> {
    let terms = &system.terms;
    let Op::Binary(binary, sum, right) = *terms.op(term) else { return None };
    let (Op::Sum(constant, parts), right) = (terms.op(sum), terms.value(right)?) else { return None };
    let digit = |term| if let Op::Digit(digit) = terms.op(term) { Some(*digit) } else { None };
    let modulus = Some(system.sizes()[digit(parts[0].0)?]).filter(|&size| size <= MAX_LINEAR)?;
    let mut form = LinearForm::zero(modulus);
    for &(part, factor) in parts {
        let digit = digit(part).filter(|&digit| system.sizes()[digit] == modulus)?;
        form.add(&LinearForm::unit(digit, modulus), factor.rem_euclid(modulus as i64) as u64);
    }
    let values = 0..modulus as i64;
    let table = match (binary, &parts[..]) {
        (Binary::Mod, _) if right == values.end => values.map(|value| (constant + value).rem_euclid(right)).collect(),
        (Binary::Equal, [(_, 1), (_, -1)]) if right == *constant => values.map(|value| (value == 0).into()).collect(),
        _ => return None,
    };
    Some(Atom { forms: vec![form], table })
}

/// Independent shifts, by place, that leave the table unchanged. Each moves digits of one size.
fn free_shifts(radix: &Radix, table: &[i64], budget: &Budget) -> Result<Echelon, ResourceLimit> {
    let mut shifts = Echelon::default();
    // A shift must take a point with the rarest value to another, and there are fewest of those.
    let mut counts_and_firsts = HashMap::new();
    table.iter().enumerate().for_each(|(at, &value)| counts_and_firsts.entry(value).or_insert((0, at)).0 += 1);
    let anchor = counts_and_firsts.into_values().min().map_or(0, |(_, first)| first);
    let places = 0..radix.digits.len();
    let origin: Vec<_> = places.clone().map(|place| radix.value(place, anchor as u64)).collect();
    // The points that the shifts found so far lead to.
    let mut orbit = vec![anchor];
    let mut in_orbit = vec![false; table.len()];
    in_orbit[anchor] = true;
    let mut shift = LinearForm::zero(1);
    for candidate in 0..table.len() {
        if in_orbit[candidate] || table[candidate] != table[anchor] {
            continue;
        }
        let moved = |place: usize| {
            (place, (radix.value(place, candidate as u64) + radix.sizes[place] - origin[place]) % radix.sizes[place])
        };
        shift.parts.clear();
        shift.parts.extend(places.clone().map(moved).filter(|part| part.1 != 0));
        shift.modulus = radix.sizes[shift.parts[0].0];
        if shift.parts.iter().any(|part| radix.sizes[part.0] != shift.modulus) {
            continue;
        }
        // Spread out, so that a shift that fails does so early.
        let mut probes = (1..=PROBES).map(|turn| (anchor + turn * 40_507) % table.len());
        if !probes.all(|at| table[shifted(radix, at, &shift)] == table[at]) {
            continue;
        }
        budget.check_cancelled()?;
        let image = image(radix, &shift);
        if image.iter().zip(table).all(|(&to, &value)| table[to] == value) {
            let mut next = 0;
            while let Some(&at) = orbit.get(next) {
                let to = image[at];
                if !std::mem::replace(&mut in_orbit[to], true) {
                    orbit.push(to);
                }
                next += 1;
            }
            // A shift with no unit in it is left out, which only makes the group smaller.
            let _ = shifts.insert(&shift);
        }
    }
    Ok(shifts)
}

/// Where the shift takes each point.
fn image(radix: &Radix, shift: &LinearForm) -> Vec<usize> {
    let mut image = Vec::with_capacity(radix.count as usize);
    image.push(0);
    for (place, (&size, &stride)) in radix.sizes.iter().zip(&radix.strides).enumerate() {
        let by = shift.factor(place).unwrap_or(0);
        // One copy of the lower places' image for each value here, moved to where that value goes.
        (1..size).for_each(|_| image.extend_from_within(..stride as usize));
        for (copy, value) in image.chunks_mut(stride as usize).zip((by..size).chain(0..by)) {
            copy.iter_mut().for_each(|to| *to += (value * stride) as usize);
        }
    }
    image
}

fn shifted(radix: &Radix, at: usize, shift: &LinearForm) -> usize {
    shift.parts.iter().fold(at as u64, |to, &(place, by)| {
        let wraps = radix.value(place, at as u64) + by >= shift.modulus;
        to + by * radix.strides[place] - if wraps { shift.modulus * radix.strides[place] } else { 0 }
    }) as usize
}
