//! Counts the configurations that satisfy a predicate, from its decision diagram.

use dashu_int::UBig;
use hashbrown::HashMap;
use stabcheck_diagram::{Diagram, Forest, TRUE, TermDiagrams};
use stabcheck_ground::reads::digits;
use stabcheck_ground::{Ground, Term};
use stabcheck_sat::terms::conjuncts;
use stabcheck_verdict::Budget;

use crate::pruning::NANOSECONDS_FOR_A_CHILD;

/// Operations on diagrams recurse once for each digit.
const MAX_DIGITS: usize = 1024;
/// A branch has a child for each value, which is stored before any limit is looked at.
const MAX_DIGIT_SIZE: u64 = 1 << 22;

/// The number of configurations that satisfy a predicate, if this much work finds it.
pub fn count(ground: &Ground, predicate: Term, work: u64, budget: &Budget) -> Option<UBig> {
    let terms = &ground.terms;
    let sizes = terms.sizes();
    let read = digits(terms, &[predicate]);
    if read.len() > MAX_DIGITS || read.iter().any(|&digit| sizes[digit] > MAX_DIGIT_SIZE) {
        return None;
    }
    let mut levels = vec![0; sizes.len()];
    for (level, &digit) in (0..).zip(&read) {
        levels[digit] = level;
    }
    // Conjuncts that read few digits often fix them, which keeps the conjunction small.
    let mut conjuncts = conjuncts(terms, predicate);
    conjuncts.sort_by_cached_key(|&conjunct| digits(terms, &[conjunct]).len());

    let mut forest = Forest::new(read.iter().map(|&digit| sizes[digit] as u32).collect(), budget.clone());
    let mut diagrams = TermDiagrams::new(levels);
    let whole = forest.within(work / NANOSECONDS_FOR_A_CHILD, |forest| {
        let mut whole = TRUE;
        for conjunct in conjuncts {
            let part = diagrams.of(forest, terms, conjunct)?;
            whole = forest.and(whole, part);
        }
        Some(whole)
    })?;
    let unread = (0..sizes.len()).filter(|digit| read.binary_search(digit).is_err());
    let free: UBig = unread.map(|digit| UBig::from(sizes[digit])).product();
    Some(free * solutions(&forest, whole, 0, &mut HashMap::new()))
}

/// The valuations of the levels from `first` on that lead to true.
fn solutions(forest: &Forest, diagram: Diagram, first: usize, known: &mut HashMap<Diagram, UBig>) -> UBig {
    let top = forest.sizes.len().min(forest.level(diagram) as usize);
    let skipped: UBig = forest.sizes[first..top].iter().map(|&size| UBig::from(size)).product();
    if let Some(holds) = forest.value(diagram) {
        return skipped * holds.unsigned_abs();
    }
    if !known.contains_key(&diagram) {
        let mut sum = UBig::ZERO;
        for &child in forest.children(diagram) {
            sum += solutions(forest, child, top + 1, known);
        }
        known.insert(diagram, sum);
    }
    skipped * &known[&diagram]
}
