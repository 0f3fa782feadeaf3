//! Counts the configurations that satisfy a predicate, from its decision diagram.

use dashu_int::UBig;
use hashbrown::HashMap;
use stabcheck_ground::{Term, Terms};

use crate::diagram::{Diagram, Diagrams};
use crate::meter::{Limited, Meter, too_large};
use crate::terms::{conjuncts, digits};

/// Operations on diagrams recurse once for each digit.
const MAX_DIGITS: usize = 1024;

pub fn count(terms: &Terms, predicate: Term, meter: &Meter<'_>) -> Limited<UBig> {
    if terms.sizes().len() > MAX_DIGITS {
        return Err(too_large("there are too many variables"));
    }
    // Conjuncts that read few digits often fix them, which keeps the conjunction small.
    let mut conjuncts = conjuncts(terms, predicate);
    conjuncts.sort_by_cached_key(|&conjunct| digits(terms, &[conjunct]).len());
    let mut diagrams = Diagrams::new(terms.sizes(), meter)?;
    let of = diagrams.of_terms(terms.below(&conjuncts, |_| true).into_iter().map(|term| (term, terms.op(term))))?;
    let all = conjuncts.iter().try_fold(Diagram::TRUE, |all, conjunct| diagrams.and(all, of[conjunct]))?;
    Ok(solutions(&diagrams, all, 0, &mut HashMap::new()))
}

/// The valuations of the digits from `first` on that lead to true.
fn solutions(diagrams: &Diagrams<'_>, diagram: Diagram, first: usize, known: &mut HashMap<Diagram, UBig>) -> UBig {
    let top = diagrams.top(diagram);
    let skipped: UBig = (first..top).map(|digit| UBig::from(diagrams.size(digit))).product();
    if let Some(holds) = diagrams.value(diagram) {
        return skipped * holds.unsigned_abs();
    }
    if !known.contains_key(&diagram) {
        let below = |value| solutions(diagrams, diagrams.child(diagram, top, value), top + 1, known);
        let sum = (0..diagrams.size(top)).map(below).sum();
        known.insert(diagram, sum);
    }
    skipped * &known[&diagram]
}
