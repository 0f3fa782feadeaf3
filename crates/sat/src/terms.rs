//! Questions about terms that every part of the proof asks.

use stabcheck_ground::{Ground, Node, Op, Term, Terms, Test};

/// The value of an operation on one configuration, given its operands' and its digit's.
pub fn value(op: &Op, of: impl Fn(Term) -> i64, digit: impl Fn(usize) -> u64) -> i64 {
    match op {
        Op::Constant(value) => *value,
        Op::Digit(index) => digit(*index) as i64,
        Op::Sum(constant, parts) => parts.iter().fold(*constant, |sum, &(part, factor)| sum + of(part) * factor),
        Op::Binary(binary, a, b) => binary.apply(of(*a), of(*b)),
        Op::Overflows(binary, a, b) => binary.checked(of(*a), of(*b)).is_none().into(),
        Op::Not(a) => 1 - of(*a),
        Op::And(parts) => parts.iter().all(|&part| of(part) != 0).into(),
        Op::If(condition, then, otherwise) => of(if of(*condition) != 0 { *then } else { *otherwise }),
        Op::Table(index, table) => entry(table, of(*index)),
        Op::Test(test) => passes(test, &of).into(),
        Op::Next(_) | Op::Moved(..) | Op::Faults(_) | Op::Stable(_) => {
            unreachable!("one configuration does not decide {op:?}")
        }
    }
}

pub fn entry(table: &[i64], index: i64) -> i64 {
    table[(index.max(0) as usize).min(table.len() - 1)]
}

pub fn passes(test: &Test, of: &dyn Fn(Term) -> i64) -> bool {
    let answer = test.decide(of, &|_| unreachable!("a property with a quantity is left to the search"));
    answer.expect("exact values decide a comparison")
}

/// An operation's operands, ascending, each once.
pub fn operands(op: &Op) -> Vec<Term> {
    let mut operands = Vec::new();
    op.for_each_operand(|operand| operands.push(operand));
    operands.sort_unstable();
    operands.dedup();
    operands
}

/// The terms of which this is the `and`.
pub fn conjuncts(terms: &Terms, term: Term) -> Vec<Term> {
    match terms.op(term) {
        Op::And(parts) => parts.to_vec(),
        _ if term == Term::TRUE => Vec::new(),
        _ => vec![term],
    }
}

/// Whether the terms hold a quantity, `faults` or `stable`, whose values depend on other configurations.
pub fn need_search(ground: &Ground, roots: &[Term]) -> bool {
    ground.terms.below(roots, |_| true).into_iter().any(|term| match ground.terms.op(term) {
        Op::Faults(_) | Op::Stable(_) => true,
        Op::Test(test) => !test.quantities().is_empty(),
        Op::Constant(_) | Op::Digit(_) | Op::Sum(..) | Op::Binary(..) | Op::Overflows(..) | Op::Not(_) => false,
        Op::And(_) | Op::If(..) | Op::Table(..) | Op::Next(_) | Op::Moved(..) => false,
    })
}

/// Whether a term can be evaluated in one configuration, with no step.
pub fn is_about_one_configuration(terms: &Terms, term: Term) -> bool {
    terms.below(&[term], |_| true).into_iter().all(|part| !matches!(terms.op(part), Op::Next(_) | Op::Moved(..)))
}

/// The terms that say when a node moves and what it writes.
pub fn of_moves(node: &Node) -> Vec<Term> {
    let mut roots = vec![node.enabled];
    for choice in &node.choices {
        roots.push(choice.guard);
        for outcome in &choice.outcomes {
            roots.push(outcome.possible);
            roots.extend(outcome.writes.iter().chain(&outcome.pops).map(|&(_, term)| term));
        }
    }
    roots
}
