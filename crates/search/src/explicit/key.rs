//! A number for each packed state, such that some terms have equal values in states with equal numbers.
//!
//! It is computed for each node in each state of a search, so it is only a few look-ups and additions.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use stabcheck_ground::reads::Reads;
use stabcheck_ground::{Binary, Op, Term};
use stabcheck_verdict::{Budget, ResourceLimit};

use super::codec::{Codec, Field};
use crate::system::System;
use crate::system::eval::Evaluator;
use crate::system::radix::Radix;

/// The largest digit or sum whose values are sorted into classes.
const MAX_CLASSIFIED: u64 = 1 << 16;

/// A sum of multiples of digits, and each value's part of the key.
type Sum = (Vec<(Field, u64)>, Vec<u64>);

#[derive(Default)]
pub struct Key {
    /// Digits whose whole value is used, with their weights in the key.
    whole: Vec<(Field, u64)>,
    /// Digits of which only classes of values are told apart, with each value's part of the key.
    classified: Vec<(Field, Vec<u64>)>,
    /// Sums of which only a remainder is used. In a quotient one may span every digit.
    sums: Vec<Sum>,
    /// How many keys there are; `None` if they do not fit in a word.
    pub count: Option<u64>,
}

impl Key {
    pub fn new(system: &System, codec: &Codec, roots: &[Term], budget: &Budget) -> Self {
        let mut remainders: Vec<_> =
            system.terms.below(roots, |_| true).into_iter().filter_map(|term| Remainder::new(system, term)).collect();
        // Keying on a remainder helps only if the digits that nothing else reads have more valuations than it has values.
        let otherwise_used = subterms(system, roots, &remainders);
        remainders.retain(|remainder| {
            let hidden = remainder.parts.iter().map(|part| part.0).filter(|digit| !otherwise_used.contains_key(digit));
            Radix::new(hidden.collect(), system.sizes()).count > remainder.modulus
        });
        let mut key = Self { count: Some(1), ..Self::default() };
        for (digit, subterms) in subterms(system, roots, &remainders) {
            let field = codec.fields[digit];
            let size = system.sizes()[digit];
            // Without classes the key is merely larger. Whoever uses it will see that the time is up.
            let classes = (size <= MAX_CLASSIFIED).then(|| classes(system, digit, &subterms, budget).ok()).flatten();
            let count = classes.iter().flatten().max().map_or(size, |last| last + 1);
            let weight = key.widen(count);
            match classes.filter(|_| count < size) {
                Some(classes) => {
                    key.classified.push((field, classes.into_iter().map(|class| class * weight).collect()))
                }
                None => key.whole.push((field, weight)),
            }
        }
        for Remainder { parts, modulus, largest, .. } in remainders {
            let weight = key.widen(modulus);
            let parts = parts.into_iter().map(|(digit, factor)| (codec.fields[digit], factor));
            key.sums.push((parts.collect(), (0..=largest).map(|sum| sum % modulus * weight).collect()));
        }
        key
    }

    /// Makes room for one more part with so many values, and gives its weight.
    fn widen(&mut self, values: u64) -> u64 {
        let weight = self.count;
        self.count = weight.and_then(|count| count.checked_mul(values));
        self.count.and(weight).unwrap_or(0)
    }

    #[inline(always)]
    pub fn of(&self, state: &[u64]) -> u64 {
        let sum = |parts: &[(Field, u64)]| parts.iter().map(|(field, factor)| field.get(state) * factor).sum::<u64>();
        let classes: u64 = self.classified.iter().map(|(field, parts)| parts[field.get(state) as usize]).sum();
        sum(&self.whole) + classes + self.sums.iter().map(|(parts, key)| key[sum(parts) as usize]).sum::<u64>()
    }
}

/// A sum of multiples of digits, modulo a constant.
struct Remainder {
    term: Term,
    parts: Vec<(usize, u64)>,
    modulus: u64,
    largest: u64,
}

impl Remainder {
    fn new(system: &System, term: Term) -> Option<Self> {
        let terms = &system.terms;
        let Op::Binary(Binary::Mod, sum, modulus) = *terms.op(term) else { return None };
        let (Op::Sum(_, parts), modulus @ 1..=1024) = (terms.op(sum), terms.value(modulus)?) else { return None };
        let part = |&(part, factor): &(Term, i64)| match *terms.op(part) {
            Op::Digit(digit) if system.sizes()[digit] <= MAX_CLASSIFIED => {
                Some((digit, factor.rem_euclid(modulus) as u64))
            }
            _ => None,
        };
        let parts: Vec<_> = parts.iter().map(part).collect::<Option<_>>()?;
        let largest = parts.iter().map(|&(digit, factor)| (system.sizes()[digit] - 1) * factor).sum();
        (largest <= MAX_CLASSIFIED).then_some(Self { term, parts, modulus: modulus as u64, largest })
    }
}

/// For each digit, the largest subterms that read no other digit. The roots depend on the digit only
/// through those and through the remainders, which are in the order of their terms.
fn subterms(system: &System, roots: &[Term], remainders: &[Remainder]) -> BTreeMap<usize, Vec<Term>> {
    let terms = &system.terms;
    let is_remainder = |term| remainders.binary_search_by_key(&term, |remainder| remainder.term).is_ok();
    let reads = Reads::of_all_but(terms, is_remainder);
    let used = terms.below(roots, |term| reads[term.index()] == Reads::Several && !is_remainder(term));
    let mut subterms = BTreeMap::<_, Vec<_>>::new();
    for term in used {
        if let Reads::One(digit) = reads[term.index()] {
            subterms.entry(digit).or_default().push(term);
        }
    }
    subterms
}

/// Numbers a digit's values so that those which the subterms do not tell apart get the same number.
fn classes(system: &System, digit: usize, subterms: &[Term], budget: &Budget) -> Result<Vec<u64>, ResourceLimit> {
    let mut known = HashMap::<Vec<i64>, u64>::new();
    let mut classes = Vec::new();
    Radix::new(vec![digit], system.sizes()).tabulate(
        &mut Evaluator::new(system, subterms),
        |_| 0,
        |run, _, lanes| {
            for lane in 0..lanes {
                let next = known.len() as u64;
                classes.push(
                    *known.entry(subterms.iter().map(|&subterm| run.value(subterm, lane)).collect()).or_insert(next),
                );
            }
            budget.afford((known.len() * subterms.len() * 8) as u128)?;
            budget.check_cancelled()
        },
    )?;
    Ok(classes)
}
