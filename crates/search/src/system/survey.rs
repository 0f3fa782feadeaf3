//! What a few drawn states say about the cost of a system's steps. It chooses methods, and never an answer.

use stabcheck_ground::Term;
use stabcheck_lang::Scheduler;

use super::eval::{Digits, Evaluator};
use super::moves::{Choice, Node, System};
use crate::base::hash;

const DRAWS: usize = 128;
/// The most values of a digit that are tried in each drawn state.
const VALUES: u64 = 8;

/// A number that looks random, and is the same on every run.
pub fn arbitrary(draw: usize, digit: usize) -> u64 {
    hash::of_words(&[draw as u64, digit as u64])
}

fn drawn(system: &System, draw: usize, digit: usize) -> u64 {
    arbitrary(draw, digit) % system.sizes()[digit]
}

/// Draws from all states.
pub fn anywhere(system: &System) -> impl Fn(usize) -> Vec<u64> {
    |draw| (0..system.sizes().len()).map(|digit| drawn(system, draw, digit)).collect()
}

/// The mean number of steps that a drawn state has. Where all nodes toss their coins at once, the outcomes count too,
/// but only by their square root, since a search draws some of them and seldom needs all.
pub fn steps_of_a_state(system: &System, scheduler: Scheduler, draw: impl Fn(usize) -> Vec<u64>) -> f64 {
    let guards: Vec<_> = system.nodes.iter().flat_map(|node| &node.choices).map(|choice| choice.guard).collect();
    let mut evaluator = Evaluator::new(system, &guards);
    let states: Vec<_> = (0..DRAWS.min(evaluator.max_lanes())).map(draw).collect();
    let fill = |digit: usize, column: &mut [i64]| {
        column.iter_mut().zip(&states).for_each(|(value, state)| *value = state[digit] as i64);
    };
    evaluator.run(states.len(), &mut Digits(fill));
    let mut total = 0.0;
    for lane in 0..states.len() {
        let is_enabled = |choice: &&Choice| evaluator.value(choice.guard, lane) != 0;
        let choices = system.nodes.iter().map(|node| node.choices.iter().filter(is_enabled).count() as f64);
        total += match scheduler {
            Scheduler::Central => choices.sum::<f64>(),
            Scheduler::Synchronous => {
                let enabled = system.nodes.iter().filter_map(|node| node.choices.iter().find(is_enabled));
                let outcomes: f64 = enabled.map(|choice| choice.outcomes.len() as f64).product();
                choices.map(|choices| choices.max(1.0)).product::<f64>() * outcomes.sqrt()
            }
            Scheduler::Distributed | Scheduler::LocallyCentral => {
                choices.map(|choices| choices + 1.0).product::<f64>() - 1.0
            }
        };
    }
    (total / states.len() as f64).max(1.0)
}

/// The digits on which a node's moves depend, and the operations that it takes to work them out once.
pub fn work_of_moves(system: &System, node: &Node) -> (Vec<usize>, f64) {
    let roots = roots(node);
    (system.support(&roots), system.terms.below(&roots, |_| true).len() as f64)
}

/// The operations that it takes to work out each node's moves for every valuation of what it reads.
pub fn table_operations(system: &System) -> f64 {
    let of_node = |node| {
        let (digits, operations) = work_of_moves(system, node);
        digits.iter().map(|&digit| system.sizes()[digit] as f64).product::<f64>() * operations
    };
    system.nodes.iter().map(of_node).sum()
}

/// For each digit, the mean number of nodes that can change it in a state.
pub fn changes(system: &System) -> Vec<f64> {
    let mut changes = vec![0.0; system.sizes().len()];
    for node in &system.nodes {
        let mut evaluator = Evaluator::new(system, &roots(node));
        let written = node.written();
        for draw in 0..DRAWS {
            evaluator.run_on(|digit| drawn(system, draw, digit));
            let enabled = node.choices.iter().filter(|choice| evaluator.value(choice.guard, 0) != 0);
            let adds = enabled.flat_map(|choice| &choice.outcomes).flat_map(|outcome| &outcome.adds);
            let changed: Vec<_> = adds.filter(|add| evaluator.value(add.1, 0) != 0).map(|add| add.0).collect();
            written
                .iter()
                .filter(|digit| changed.contains(digit))
                .for_each(|&digit| changes[digit] += 1.0 / DRAWS as f64);
        }
    }
    changes
}

fn roots(node: &Node) -> Vec<Term> {
    let amounts = node.outcomes().flat_map(|outcome| &outcome.adds).map(|add| add.1);
    node.choices.iter().map(|choice| choice.guard).chain(amounts).collect()
}

/// How the moves of one node vary with the digits.
pub struct Variety {
    /// The share of the states in which it is enabled.
    pub enabled: f64,
    /// For each digit that it reads or writes, by how much its different moves multiply if that takes all its values.
    pub factors: Vec<(usize, f64)>,
}

impl Variety {
    pub fn of(system: &System, node: &Node) -> Self {
        let roots = roots(node);
        let mut digits = [system.support(&roots), node.written()].concat();
        digits.sort_unstable();
        digits.dedup();
        let mut evaluator = Evaluator::new(system, &roots);
        let draws = DRAWS.min(evaluator.max_lanes());
        let mut states = vec![Vec::new(); system.sizes().len()];
        digits.iter().for_each(|&digit| states[digit].extend((0..draws).map(|draw| drawn(system, draw, digit) as i64)));
        let enabled = moves(system, node, &mut evaluator, &states, draws).iter().flatten().count().max(1) as f64;
        let factor = |&digit: &usize| {
            let size = system.sizes()[digit];
            let mut different = vec![Vec::new(); draws];
            let tried = size.min(VALUES);
            let own = states[digit].clone();
            for turn in 0..tried {
                let value = |own: &i64| ((*own as u64 + turn * (size / tried)) % size) as i64;
                states[digit] = own.iter().map(value).collect();
                let moves = moves(system, node, &mut evaluator, &states, draws);
                different
                    .iter_mut()
                    .zip(moves)
                    .for_each(|(known, moves)| known.extend(moves.filter(|new| !known.contains(new))));
            }
            states[digit] = own;
            // Where nearly all tried values differ, so will the others.
            let scaled =
                |known: &Vec<u64>| known.len() as f64 * if known.len() > 4 { size as f64 / tried as f64 } else { 1.0 };
            (digit, (different.iter().map(scaled).sum::<f64>() / enabled).max(1.0))
        };
        Self { enabled: enabled / draws as f64, factors: digits.iter().map(factor).collect() }
    }
}

/// In each state a hash of what the node's moves add to a position, if it has any.
fn moves(
    system: &System,
    node: &Node,
    evaluator: &mut Evaluator,
    states: &[Vec<i64>],
    draws: usize,
) -> Vec<Option<u64>> {
    evaluator.run(draws, &mut Digits(|digit: usize, column: &mut [i64]| column.copy_from_slice(&states[digit])));
    let in_state = |draw| {
        let enabled = node.choices.iter().filter(|choice| evaluator.value(choice.guard, draw) != 0);
        let adds = enabled.flat_map(|choice| &choice.outcomes).flat_map(|outcome| &outcome.adds);
        adds.fold(None, |hash: Option<u64>, &(digit, amount)| {
            let after = (states[digit][draw] + evaluator.value(amount, draw)) % system.sizes()[digit] as i64;
            Some(
                (hash.unwrap_or(1) ^ (after - states[digit][draw]) as u64)
                    .wrapping_mul(0x9e37_79b9_7f4a_7c15)
                    .rotate_left(29),
            )
        })
    };
    (0..draws).map(in_state).collect()
}
