//! The set of states where a term holds, a block at a time.
//!
//! Connectives and counts are taken apart, and computed on masks. What is left reads few digits as
//! a rule, and has a mask for each of its keys.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashMap;
use stabcheck_ground::{Binary, Bounds, Op, Term};
use stabcheck_verdict::{Budget, Phase, ResourceLimit, ensure_allocatable};

use super::keys::Keys;
use super::layout::{Layout, MAX_WORDS, Mask, unite};
use crate::base::parallel;
use crate::base::set::Set;
use crate::system::System;
use crate::system::eval::Evaluator;
use crate::system::radix::Radix;
use crate::tuning::FastPath;

const BLOCKS_PER_TASK: usize = 512;
const KEYS_PER_TASK: usize = 256;
/// How many blocks go through each gate at once.
const BLOCKS_PER_RUN: usize = 32;
/// Counts have this many bits.
const COUNTER_BITS: usize = 8;

enum MaskGate {
    Table {
        key_of_block: Vec<u32>,
        masks: Vec<Mask>,
    },
    Not(usize),
    And(Vec<usize>),
    /// Whether the number of those that hold is in the range.
    Count(Vec<usize>, Range<i64>),
}

/// The states where a term holds, of a set or of all.
pub fn select(
    system: &mut System,
    layout: &Layout,
    term: Term,
    within: Option<&Set>,
    budget: &Budget,
) -> Result<Set, ResourceLimit> {
    ensure_allocatable((layout.blocks() * layout.words * 8) as u128)?;
    let set = layout.empty_set();
    if term == Term::FALSE {
        return Ok(set);
    }
    budget.enter(Phase::Predicates);
    let gates = circuit(system, layout, term, budget)?;
    let full = layout.full();
    // Each thread holds a run of blocks for each gate.
    budget.afford((gates.len() * BLOCKS_PER_RUN.min(layout.blocks()) * layout.words * 8) as u128)?;
    let task = |blocks| {
        let mut values = vec![Vec::new(); gates.len()];
        for run in parallel::parts(blocks, BLOCKS_PER_RUN) {
            let words = run.start * layout.words..run.end * layout.words;
            let wanted = |word: usize| within.map_or(u64::MAX, |within| within.words()[word].load(Relaxed));
            if words.clone().all(|word| wanted(word) == 0) {
                continue;
            }
            for (index, gate) in gates.iter().enumerate() {
                let (operands, rest) = values.split_at_mut(index);
                gate.evaluate(run.clone(), layout.words, operands, &mut rest[0]);
            }
            let holds = values[gates.len() - 1].iter().zip(full[..layout.words].iter().cycle());
            for (word, (holds, full)) in words.zip(holds) {
                set.fill_word(word, holds & full & wanted(word));
            }
            run.flat_map(|block| layout.padding(block)).for_each(|at| set.remove(at));
        }
        budget.check_cancelled()
    };
    parallel::try_each(layout.blocks(), BLOCKS_PER_TASK, || &task)?;
    Ok(set)
}

/// Operands first.
fn circuit(system: &mut System, layout: &Layout, root: Term, budget: &Budget) -> Result<Vec<MaskGate>, ResourceLimit> {
    let mut gates = Vec::new();
    let mut gate_of = HashMap::new();
    let mut stack = vec![root];
    let mut bytes = 0;
    while let Some(&term) = stack.last() {
        if gate_of.contains_key(&term) {
            stack.pop();
            continue;
        }
        budget.check_cancelled()?;
        let parts = take_apart(system, term);
        let operands = parts.as_ref().map_or(&[][..], |parts| &parts.0);
        if operands.iter().any(|operand| !gate_of.contains_key(operand)) {
            system.tuning.note(FastPath::SplitPredicate);
            stack.extend(operands);
            continue;
        }
        let operands: Vec<_> = operands.iter().map(|operand| gate_of[operand]).collect();
        gates.push(match (parts, system.terms.op(term)) {
            (None, _) => {
                let keys = Keys::new(system, layout, &[term], budget)?;
                bytes += (layout.blocks() * 4 + keys.count() * size_of::<Mask>()) as u128;
                budget.afford(bytes)?;
                ensure_allocatable((layout.blocks() * 4 + keys.count() * size_of::<Mask>()) as u128)?;
                table(system, layout, term, &keys, budget)?
            }
            (Some((_, Some(range))), _) => MaskGate::Count(operands, range),
            (_, Op::Not(_)) => MaskGate::Not(operands[0]),
            _ => MaskGate::And(operands),
        });
        gate_of.insert(term, gates.len() - 1);
    }
    Ok(gates)
}

/// The operands of a connective, or of a count with its range.
fn take_apart(system: &mut System, term: Term) -> Option<(Vec<Term>, Option<Range<i64>>)> {
    if Radix::new(system.support(&[term]), system.sizes()).count <= system.tuning.predicate_table {
        return None;
    }
    let terms = &mut system.terms;
    match *terms.op(term) {
        Op::Not(inner) => Some((vec![inner], None)),
        Op::And(ref parts) => Some((parts.to_vec(), None)),
        Op::Binary(binary @ (Binary::Equal | Binary::Less), sum, bound) => {
            let (Op::Sum(0, parts), Some(bound)) = (terms.op(sum).clone(), terms.value(bound)) else { return None };
            let counts = |&(part, factor): &(Term, i64)| factor.abs() == 1 && terms.bounds(part) == Bounds::BOOLEAN;
            if parts.len() >= 1 << COUNTER_BITS || !parts.iter().all(counts) {
                return None;
            }
            // Taking a condition away is adding its negation, less one.
            let bound = bound + parts.iter().filter(|part| part.1 < 0).count() as i64;
            let counted = parts.iter().map(|&(part, factor)| if factor < 0 { terms.not(part) } else { part }).collect();
            Some((counted, Some(if binary == Binary::Equal { bound..bound + 1 } else { 0..bound })))
        }
        _ => None,
    }
}

fn table(
    system: &System,
    layout: &Layout,
    term: Term,
    keys: &Keys,
    budget: &Budget,
) -> Result<MaskGate, ResourceLimit> {
    let evaluator = Evaluator::new(system, &[term]);
    let (_, lanes_of) = keys.sorts(layout);
    let mut masks = vec![[0; MAX_WORDS]; keys.count()];
    let fill = |(task, masks): (usize, &mut [Mask])| {
        let mut evaluator = evaluator.clone();
        (task * KEYS_PER_TASK..).zip(masks).try_for_each(|(key, mask)| {
            keys.tabulate(key, &mut evaluator, |run, first, _| {
                let holding = run.column(term).iter().zip(&lanes_of[first..]).filter(|(holds, _)| **holds != 0);
                holding.for_each(|(_, lanes)| unite(mask, lanes));
                budget.check_cancelled()
            })
        })
    };
    parallel::map(masks.chunks_mut(KEYS_PER_TASK).enumerate(), fill).into_iter().collect::<Result<(), _>>()?;
    Ok(MaskGate::Table { key_of_block: keys.of_blocks(layout), masks })
}

fn update(words: &mut [u64], other: &[u64], f: impl Fn(u64, u64) -> u64) {
    words.iter_mut().zip(other).for_each(|(word, &other)| *word = f(*word, other));
}

impl MaskGate {
    /// On some blocks of so many words each.
    fn evaluate(&self, blocks: Range<usize>, words: usize, values: &[Vec<u64>], out: &mut Vec<u64>) {
        out.clear();
        out.resize(blocks.len() * words, u64::MAX);
        match self {
            Self::Table { key_of_block, masks } => {
                for (out, &key) in out.chunks_exact_mut(words).zip(&key_of_block[blocks]) {
                    let quads = out.as_chunks_mut::<4>().0.iter_mut();
                    quads.zip(masks[key as usize].as_chunks::<4>().0).for_each(|(out, quad)| *out = *quad);
                }
            }
            Self::Not(a) => update(out, &values[*a], |_, a| !a),
            Self::And(parts) => parts.iter().for_each(|&part| update(out, &values[part], |all, a| all & a)),
            Self::Count(parts, range) => count(parts.iter().map(|&part| &values[part]), range, out),
        }
    }
}

/// Keeps the bits where the number of parts that have them is in the range, by a bit-sliced counter.
fn count<'a>(parts: impl Iterator<Item = &'a Vec<u64>>, range: &Range<i64>, out: &mut [u64]) {
    let bits = (range.end.max(1).ilog2() as usize + 1).min(COUNTER_BITS);
    let mut counter = vec![vec![0; out.len()]; bits];
    let mut carry = Vec::new();
    for part in parts {
        carry.clone_from(part);
        for bit in &mut counter {
            bit.iter_mut().zip(&mut carry).for_each(|(bit, carry)| (*bit, *carry) = (*bit ^ *carry, *bit & *carry));
        }
        update(out, &carry, |small, overflow| small & !overflow);
    }
    let mut within = vec![0; out.len()];
    let mut equal = carry;
    for count in range.start.max(0)..range.end.min(1 << bits) {
        out.clone_into(&mut equal);
        for (place, bit) in counter.iter().enumerate() {
            let flip = if count >> place & 1 != 0 { 0 } else { u64::MAX };
            update(&mut equal, bit, |equal, bit| equal & (bit ^ flip));
        }
        update(&mut within, &equal, |within, equal| within | equal);
    }
    out.copy_from_slice(&within);
}
