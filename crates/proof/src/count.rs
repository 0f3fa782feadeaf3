//! Counts the configurations that satisfy a predicate, from its decision diagram.

use std::sync::atomic::AtomicU64;

use dashu_int::UBig;
use hashbrown::HashMap;
use stabcheck_ground::{Ground, Term};
use stabcheck_verdict::Budget;

use crate::diagram::{Diagram, Diagrams};
use stabcheck_sat::meter::Meter;
use stabcheck_sat::terms::{conjuncts, digits, need_search};

/// Operations on diagrams recurse once for each digit.
const MAX_DIGITS: usize = 1024;

/// The number of configurations that satisfy a predicate, if this much work finds it.
pub fn count(ground: &Ground, predicate: Term, work: u64, budget: &Budget) -> Option<UBig> {
    let terms = &ground.terms;
    if need_search(ground, &[predicate]) || terms.sizes().len() > MAX_DIGITS {
        return None;
    }
    // Conjuncts that read few digits often fix them, which keeps the conjunction small.
    let mut conjuncts = conjuncts(terms, predicate);
    conjuncts.sort_by_cached_key(|&conjunct| digits(terms, &[conjunct]).len());
    let held = AtomicU64::new(0);
    let meter = Meter::new(budget, &held, work);
    let mut diagrams = Diagrams::new(terms.sizes(), &meter).ok()?;
    let ops = terms.below(&conjuncts, |_| true).into_iter().map(|term| (term, terms.op(term)));
    let of = diagrams.of_terms(ops).ok()?;
    let all = conjuncts.iter().try_fold(Diagram::TRUE, |all, conjunct| diagrams.and(all, of[conjunct])).ok()?;
    Some(solutions(&diagrams, all, 0, &mut HashMap::new()))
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
