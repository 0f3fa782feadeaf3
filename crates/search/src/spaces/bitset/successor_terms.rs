//! Splits a step predicate into conditions on the two sides of the step, so that sets can decide it.

use hashbrown::HashMap;
use stabcheck_ground::{Op, Term, Terms};

use crate::system::radix::Radix;
use crate::tuning::MOST_NEXT_VALUATIONS;

/// Pairs of a term before the step and a term after it, such that a step satisfies the step term just
/// if it satisfies one of the pairs. `None` if that takes too many pairs.
pub fn by_successor(terms: &mut Terms, term: Term) -> Option<Vec<(Term, Term)>> {
    let order = terms.below(&[term], |term| !matches!(terms.op(term), Op::Next(_)));
    let mut later = Vec::new();
    for &part in &order {
        match *terms.op(part) {
            Op::Moved(..) => return None,
            Op::Next(inner) => later.push((part, inner)),
            _ => {}
        }
    }
    let sizes: Vec<_> = later.iter().map(|&(part, _)| terms.bounds(part).size()).collect();
    let valuations =
        Some(Radix::new((0..later.len()).collect(), &sizes)).filter(|radix| radix.count <= MOST_NEXT_VALUATIONS)?;
    let pair = |valuation| {
        let mut new = HashMap::new();
        let mut after = Vec::new();
        for (place, &(part, inner)) in later.iter().enumerate() {
            let value = terms.bounds(part).low + valuations.value(place, valuation) as i64;
            new.insert(part, terms.constant(value));
            after.push(terms.equals(inner, value));
        }
        for &part in &order {
            if !new.contains_key(&part) {
                let rebuilt = terms.rebuild(&terms.op(part).clone(), |operand| new[&operand]);
                new.insert(part, rebuilt);
            }
        }
        (new[&term], terms.and(after))
    };
    Some((0..valuations.count).map(pair).filter(|pair| pair.0 != Term::FALSE).collect())
}
