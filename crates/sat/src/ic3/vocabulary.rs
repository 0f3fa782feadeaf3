//! The conditions that one run of IC3 may use, and cubes of them.
//!
//! Hardware checkers write lemmas over the bits of the state. Here the variables have types, which tell what a short
//! lemma looks like:
//!
//! - A number is bounded from below or above, and a bound can be loosened.
//! - The values of an enum or a pointer have no order, so any of them can be excluded.
//! - The model's own comparisons, such as `level == par.level + 1`, are conditions too. One lemma then does the work of
//!   one for each level. Dureja, Gurfinkel, Ivrii and Vizel do the like in "IC3 with Internal Signals".

use batsat::Lit;
use stabcheck_ground::{Binary, Bounds, Op, Term, reads};
use stabcheck_lang::instance::Domain;
use stabcheck_lang::model::Type;

use super::condition::{Condition, Lemma};
use crate::gate::{position, truth, variable};
use crate::machine::Machine;
use crate::meter::Limited;
use crate::question::Reachability;
use crate::system::System;
use crate::terms::{is_about_one_configuration, of_moves};

/// With more values than this, excluding them one by one makes cubes too long.
const MOST_UNORDERED_VALUES: u64 = 16;

/// A position in the vocabulary.
pub type Word = u32;

/// A conjunction of conditions: ascending, with at most one from each ladder.
pub type Cube = Vec<Word>;

pub struct Atom {
    condition: Condition,
    /// Whether it holds before the step.
    pub now: Lit,
    pub next: Lit,
    /// The first word of its *ladder*: a run of words of which each implies those before it.
    pub ladder: Word,
}

#[derive(Default)]
pub struct Vocabulary {
    entries: Vec<Atom>,
    /// For each literal, the words that together say the same, if some do.
    meanings: Vec<Vec<Word>>,
}

impl std::ops::Index<Word> for Vocabulary {
    type Output = Atom;

    fn index(&self, word: Word) -> &Atom {
        &self.entries[word as usize]
    }
}

impl Vocabulary {
    pub fn new(machine: &mut Machine<'_>, question: Reachability<'_>) -> Limited<Self> {
        let system = machine.system;
        let mut vocabulary = Self::default();
        for (slot, &size) in system.ground.terms.sizes().iter().enumerate() {
            if is_unordered(system, slot) {
                vocabulary.add_values(machine, slot, size as i64)?;
            } else {
                let digits = 1..size as i64;
                vocabulary.add_ladder(machine, digits.clone().map(|digit| Condition::AtLeast { slot, digit }))?;
                vocabulary.add_ladder(machine, digits.rev().map(|digit| Condition::Below { slot, digit }))?;
            }
        }
        let mut roots: Vec<_> = system.ground.nodes.iter().flat_map(of_moves).collect();
        roots.extend(question.during);
        roots.push(question.bad.term());
        for term in system.ground.terms.below(&roots, |_| true) {
            if is_atom(system, term) {
                vocabulary.add_atom(machine, term)?;
            }
        }
        Ok(vocabulary)
    }

    fn add_ladder(&mut self, machine: &mut Machine<'_>, rungs: impl Iterator<Item = Condition>) -> Limited<()> {
        let ladder = self.len();
        for condition in rungs {
            let now = condition.literal(&mut machine.encoder, 0)?;
            let next = condition.literal(&mut machine.encoder, 1)?;
            self.define(now, vec![self.len()]);
            self.entries.push(Atom { condition, now, next, ladder });
        }
        Ok(())
    }

    fn add_values(&mut self, machine: &mut Machine<'_>, slot: usize, size: i64) -> Limited<()> {
        let first = self.len();
        let words = first..first + size as Word;
        for (word, digit) in words.clone().zip(0..) {
            let condition = Condition::IsNot { slot, digit };
            let now = condition.literal(&mut machine.encoder, 0)?;
            let next = !machine.equals_after(slot, digit)?;
            self.entries.push(Atom { condition, now, next, ladder: word });
            self.define(now, vec![word]);
            self.define(!now, words.clone().filter(|&other| other != word).collect());
            if digit > 0 {
                let at_least = Condition::AtLeast { slot, digit }.literal(&mut machine.encoder, 0)?;
                self.define(at_least, (first..word).collect());
                self.define(!at_least, (word..words.end).collect());
            }
        }
        Ok(())
    }

    fn add_atom(&mut self, machine: &mut Machine<'_>, term: Term) -> Limited<()> {
        let now = machine.encoder.holds(0, term)?;
        if variable(now) == variable(truth()) || !self.meaning(now).is_empty() {
            return Ok(());
        }
        let next = machine.holds_after(term, &reads::digits(&machine.system.ground.terms, &[term]))?;
        for holds in [true, false] {
            let word = self.len();
            let now = now.apply_sign(holds);
            let next = next.apply_sign(holds);
            self.define(now, vec![word]);
            self.entries.push(Atom { condition: Condition::Atom { term, holds }, now, next, ladder: word });
        }
        Ok(())
    }

    fn define(&mut self, literal: Lit, words: Vec<Word>) {
        if self.meanings.len() <= position(literal) {
            self.meanings.resize(position(literal) + 1, Vec::new());
        }
        self.meanings[position(literal)] = words;
    }

    pub fn len(&self) -> Word {
        self.entries.len() as Word
    }

    /// The words that together say the same as a literal, or none.
    pub fn meaning(&self, literal: Lit) -> &[Word] {
        self.meanings.get(position(literal)).map_or(&[], Vec::as_slice)
    }

    /// The conjunction of any words.
    pub fn cube(&self, mut words: Vec<Word>) -> Cube {
        words.sort_unstable_by(|a, b| b.cmp(a));
        words.dedup_by_key(|word| self[*word].ladder);
        words.reverse();
        words
    }

    /// Whether each condition of `wide` follows from one of `narrow`, so that `wide` has all its configurations.
    pub fn covers(&self, wide: &[Word], narrow: &[Word]) -> bool {
        let mut rest = narrow.iter();
        wide.iter().all(|&word| {
            rest.find(|&&other| other >= word).is_some_and(|&other| self[other].ladder == self[word].ladder)
        })
    }

    /// A bit for each of the cube's ladders. A cube can cover another only if it has no bit that the other lacks.
    pub fn signature(&self, cube: &[Word]) -> u64 {
        cube.iter().fold(0, |bits, &word| bits | 1 << (self[word].ladder % u64::BITS))
    }

    pub fn lemma(&self, cube: &[Word]) -> Lemma {
        Lemma(cube.iter().map(|&word| self[word].condition).collect())
    }
}

fn is_unordered(system: &System<'_>, slot: usize) -> bool {
    let slot = &system.instance.slots[slot];
    let is_range = matches!(system.instance.protocol.variables[slot.variable.0].ty, Type::Range(..));
    let is_number = is_range && !matches!(slot.domain, Domain::Queue(_));
    !is_number && (3..=MOST_UNORDERED_VALUES).contains(&slot.domain.size())
}

/// Whether a term is a comparison that says more than a few conditions on one digit could.
fn is_atom(system: &System<'_>, term: Term) -> bool {
    let terms = &system.ground.terms;
    match terms.op(term) {
        Op::Binary(Binary::Equal | Binary::Less, left, right)
            if matches!((terms.op(*left), terms.op(*right)), (Op::Digit(_), Op::Constant(_))) =>
        {
            false
        }
        Op::Binary(..) | Op::Table(..) | Op::Test(_) if terms.bounds(term) == Bounds::BOOLEAN => {
            let is_of_one_unordered = matches!(reads::digits(terms, &[term])[..], [only] if is_unordered(system, only));
            !is_of_one_unordered && is_about_one_configuration(terms, term)
        }
        _ => false,
    }
}
