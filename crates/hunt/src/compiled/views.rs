//! What each node can do in each view that it has had.

use std::ops::Range;

use hashbrown::HashTable;
use stabcheck_ground::{Choice, Extended, Outcome, Term};
use stabcheck_lang::model::RuleId;
use stabcheck_sat::terms::value;

use super::program::Compiled;
use crate::dice::mix;

/// About the nanoseconds that it takes to find a view, and to evaluate one term of a new one.
const WORK_TO_LOOK_UP: u64 = 20;
const WORK_FOR_A_TERM: u64 = 6;
const WORK_FOR_A_PROBABILITY: u64 = 200;

#[derive(Clone, Copy, Default)]
pub(super) struct View {
    /// Of the node and its digits, and so the same on every thread.
    pub hash: u64,
    /// Where its digits begin among the numbers. Its outputs follow them.
    numbers: u32,
    first_way: u32,
    pub ways: u32,
}

/// One way for a node to move: a choice of the scheduler, and an outcome of its coins.
pub(crate) struct Way {
    pub choice: usize,
    pub outcome: usize,
    /// The first that it runs.
    pub rule: RuleId,
    /// Whether the coins could have fallen otherwise.
    pub is_tossed: bool,
    /// Under the random scheduler, given that the node moves.
    pub(super) chance: f64,
    writes: Range<u32>,
}

#[derive(Clone, Copy)]
pub(super) enum Write {
    /// A slot and its new digit.
    Set(usize, i64),
    /// A channel's slot, and what its receiver takes.
    Take(usize, i64),
}

pub(super) struct Views<'a> {
    program: &'a Compiled,
    of_node: Vec<HashTable<View>>,
    count: usize,
    numbers: Vec<i64>,
    ways: Vec<Way>,
    writes: Vec<Write>,
    /// The values of the terms of the node that was evaluated last.
    values: Vec<i64>,
    pub work: u64,
}

impl<'a> Views<'a> {
    pub fn new(program: &'a Compiled) -> Self {
        Self {
            program,
            of_node: vec![HashTable::new(); program.nodes.len()],
            count: 0,
            numbers: Vec::new(),
            ways: Vec::new(),
            writes: Vec::new(),
            values: vec![0; program.ground.terms.count()],
            work: 0,
        }
    }

    /// What the views take, in lists that may be twice as long as their contents.
    pub fn bytes(&self) -> usize {
        let lists = size_of_val(&self.numbers[..]) + size_of_val(&self.ways[..]) + size_of_val(&self.writes[..]);
        2 * (lists + self.count * size_of::<View>())
    }

    /// No [`View`] from before may be used afterwards.
    pub fn forget(&mut self) {
        self.of_node.fill(HashTable::new());
        self.count = 0;
        self.numbers.clear();
        self.ways.clear();
        self.writes.clear();
    }

    #[inline]
    pub fn find(&mut self, node: usize, digits: &[i64]) -> View {
        let reads = &self.program.nodes[node].reads;
        let hash = reads.iter().fold(node as u64, |hash, &slot| mix(hash, digits[slot] as u64));
        // The table takes its places from the low bits.
        let hash = hash ^ (hash >> 32);
        self.work += WORK_TO_LOOK_UP + reads.len() as u64;
        let is_it = |view: &View| {
            let stored = &self.numbers[view.numbers as usize..];
            reads.iter().zip(stored).all(|(&slot, &digit)| digits[slot] == digit)
        };
        match self.of_node[node].find(hash, is_it) {
            Some(&view) => view,
            None => self.add(node, digits, hash),
        }
    }

    #[inline]
    pub fn outputs(&self, node: usize, view: View) -> &[i64] {
        let node = &self.program.nodes[node];
        &self.numbers[view.numbers as usize + node.reads.len()..][..node.outputs.len()]
    }

    #[inline]
    pub fn ways(&self, view: View) -> &[Way] {
        &self.ways[view.first_way as usize..][..view.ways as usize]
    }

    #[inline]
    pub fn writes(&self, way: &Way) -> &[Write] {
        &self.writes[way.writes.start as usize..way.writes.end as usize]
    }

    /// Evaluates the node's terms, for [`Self::value`].
    pub fn evaluate(&mut self, node: usize, digits: &[i64]) {
        let order = &self.program.nodes[node].order;
        let terms = &self.program.ground.terms;
        let values = &mut self.values[..];
        for &term in order {
            values[term.index()] = value(terms.op(term), |operand| values[operand.index()], |slot| digits[slot] as u64);
        }
        self.work += WORK_FOR_A_TERM * order.len() as u64;
    }

    pub fn value(&self, term: Term) -> i64 {
        self.values[term.index()]
    }

    #[cold]
    fn add(&mut self, node: usize, digits: &[i64], hash: u64) -> View {
        let program = self.program;
        self.evaluate(node, digits);
        let numbers = self.numbers.len() as u32;
        self.numbers.extend(program.nodes[node].reads.iter().map(|&slot| digits[slot]));
        self.numbers.extend(program.nodes[node].outputs.iter().map(|term| self.values[term.index()]));
        let first_way = self.ways.len() as u32;
        let unrolled = &program.ground.nodes[node];
        // Where a move fails its terms mean nothing, and may write what no slot can hold.
        if self.value(unrolled.fails) == 0 {
            for (position, choice) in unrolled.choices.iter().enumerate() {
                if self.value(choice.guard) != 0 {
                    self.add_ways(position, choice);
                }
            }
        }
        let view = View { hash, numbers, first_way, ways: self.ways.len() as u32 - first_way };
        self.of_node[node].insert_unique(hash, view, |view| view.hash);
        self.count += 1;
        view
    }

    fn add_ways(&mut self, position: usize, choice: &Choice) {
        let is_tossed = choice.outcomes.iter().filter(|outcome| self.value(outcome.possible) != 0).count() > 1;
        for (outcome_position, outcome) in choice.outcomes.iter().enumerate() {
            if self.value(outcome.possible) == 0 {
                continue;
            }
            let probability = if is_tossed { self.probability(outcome) } else { 1.0 };
            let chance = probability / self.value(choice.choice_count) as f64;
            let writes = self.add_writes(outcome);
            self.ways.push(Way {
                choice: position,
                outcome: outcome_position,
                rule: choice.rules[0],
                is_tossed,
                chance,
                writes,
            });
        }
    }

    fn probability(&mut self, outcome: &Outcome) -> f64 {
        self.work += WORK_FOR_A_PROBABILITY;
        match outcome.probability.range(&|term| self.value(term), &|_| unreachable!("a rule has no quantity")) {
            Ok((Extended::Finite(probability), _)) => probability.to_f64().value(),
            Ok((Extended::Infinite, _)) | Err(_) => unreachable!("a move with no probability fails"),
        }
    }

    fn add_writes(&mut self, outcome: &Outcome) -> Range<u32> {
        let first = self.writes.len() as u32;
        for &(slot, digit) in &outcome.writes {
            if outcome.pops.iter().all(|&(channel, _)| channel != slot) {
                self.writes.push(Write::Set(slot, self.value(digit)));
            }
        }
        for &(slot, taken) in &outcome.pops {
            self.writes.push(Write::Take(slot, self.value(taken)));
        }
        first..self.writes.len() as u32
    }
}
