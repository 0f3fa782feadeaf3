//! Expected times under the synchronous scheduler, without listing a step's outcomes.
//!
//! If k nodes toss a coin, a step has 2^k outcomes. But the expected value after the step can be
//! found one coin at a time: it is the mean, over the first coin, of the expected value after the other
//! coins, and so on. Each such mean depends only on the state so far and the coins that remain, and many
//! steps pass through the same pair. So each pair becomes one gate of a circuit that all steps share.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use stabcheck_ground::Cost;

use super::orbits::Orbits;
use crate::base::interruption::Interruption;
use crate::base::set::Set;
use crate::explicit::{Change, SuccessorGenerator};
use crate::spaces::{Context, Space};
use crate::values::circuit::{Circuit, GOAL, WeightedSum};

/// A move's outcomes as changes from its first, and the weights that mix each into those before.
struct Coin {
    outcomes: Vec<Vec<Change>>,
    first_weights: u32,
}

/// Wires are numbered in 32 bits, so there can be no more unknowns or gates than this.
const MOST_WIRES: usize = 1 << 30;
/// With the iterates of the solver.
const BYTES_OF_AN_UNKNOWN: u128 = 200;
/// Of a gate or a list, with its entry in the table that finds it.
const BYTES_OF_AN_ENTRY: u128 = 64;
const UNKNOWNS_BETWEEN_LOOKS: usize = 256;
/// The list in which no coin is left.
const NO_COINS: u32 = 0;

/// Bounds for each state of `finite`, in order: those that surely reach the goal and are not there yet, or with orbits
/// the representatives of those. `None` if the scheduler has a choice to make, or the method does not suit.
pub fn synchronous_times(
    space: &Space<'_>,
    finite: &Set,
    orbits: Option<&Orbits>,
    cost: Cost,
    precision: f64,
) -> Result<Option<Vec<(f64, f64)>>, Interruption> {
    let Context { reduced, codec, budget, .. } = space.context();
    let positions = finite.words().len() * 64;
    let unknowns = finite.count() as usize;
    if codec.words > 1 || unknowns >= MOST_WIRES {
        return Ok(None);
    }
    budget.claim((positions * size_of::<u32>()) as u128 + unknowns as u128 * BYTES_OF_AN_UNKNOWN)?;
    let mut wire_of_position = vec![GOAL; positions];
    finite.iter().zip(1..).for_each(|(position, wire)| wire_of_position[position] = wire);
    let builder = MdpBuilder {
        space,
        generator: space.context().generator(),
        orbits,
        circuit: Circuit { steps: vec![(0.0, GOAL); unknowns], gates: Vec::new(), weights: Vec::new(), depth: 0 },
        wire_of_position,
        coins: Vec::new(),
        coin_numbers: HashMap::new(),
        lists: vec![(0, NO_COINS)],
        list_numbers: HashMap::new(),
        wires: HashMap::new(),
    };
    let Some(circuit) = builder.build(finite, cost)? else { return Ok(None) };
    Ok(circuit.bounds(reduced.system.nodes.len(), precision, &reduced.system.tuning, budget)?)
}

struct MdpBuilder<'a, 'b> {
    space: &'a Space<'b>,
    generator: &'a SuccessorGenerator,
    orbits: Option<&'a Orbits>,
    circuit: Circuit,
    wire_of_position: Vec<u32>,
    coins: Vec<Coin>,
    coin_numbers: HashMap<(Vec<Vec<Change>>, u32), u32>,
    /// Each list of coins yet to fall, as its first coin and the rest.
    lists: Vec<(u32, u32)>,
    list_numbers: HashMap<(u32, u32), u32>,
    /// By a list and the two halves of a packed state, which take less room than a whole word would.
    wires: HashMap<(u32, u32, u32), u32>,
}

impl MdpBuilder<'_, '_> {
    fn build(mut self, finite: &Set, cost: Cost) -> Result<Option<Circuit>, Interruption> {
        let generator = self.generator;
        let budget = &self.space.context().budget;
        let mut memo = generator.memo();
        let mut coin_of_move = HashMap::new();
        let mut write = self.space.writer();
        for (unknown, position) in finite.iter().enumerate() {
            let mut state = [0];
            write(position, &mut state);
            let generation = memo.generation;
            let moves = generator.moves(&mut memo, &state);
            if memo.generation != generation {
                coin_of_move.clear();
            }
            let mut list = NO_COINS;
            let mut movers = 0;
            let mut depth = 0;
            for moves in moves.into_iter().flatten().filter(|moves| !moves.is_empty()) {
                if moves.len() > 1 {
                    return Ok(None);
                }
                let step = &memo.moves[moves.start];
                let effects = &memo.effects[step.effects.clone()];
                let outcomes = effects.iter().map(|effect| &memo.changes[effect.adds.clone()]);
                generator.add(outcomes.clone().next().unwrap_or_default(), &mut state);
                if effects.len() > 1 {
                    let coin =
                        coin_of_move.entry(moves.start).or_insert_with(|| self.coin(outcomes.collect(), step.action));
                    list = self.list(*coin, list);
                }
                movers += 1;
                depth += effects.len();
            }
            let cost = if cost == Cost::Moves { movers.into() } else { 1.0 };
            self.circuit.steps[unknown] = (cost, self.wire(state[0], list));
            self.circuit.depth = self.circuit.depth.max(depth);
            if unknown.is_multiple_of(UNKNOWNS_BETWEEN_LOOKS) {
                budget.spend(UNKNOWNS_BETWEEN_LOOKS as u64)?;
                budget.afford((self.circuit.gates.len() + self.lists.len()) as u128 * BYTES_OF_AN_ENTRY)?;
            }
            if self.circuit.gates.len() >= MOST_WIRES {
                return Ok(None);
            }
        }
        Ok(Some(self.circuit))
    }

    fn coin(&mut self, outcomes: Vec<&[Change]>, action: u32) -> u32 {
        let differences = outcomes.iter().map(|outcome| self.difference(outcome, outcomes[0])).collect();
        let key = (differences, action);
        if let Some(&coin) = self.coin_numbers.get(&key) {
            return coin;
        }
        let coin = self.coins.len() as u32;
        self.coins.push(Coin { outcomes: key.0.clone(), first_weights: self.circuit.weights.len() as u32 });
        self.coin_numbers.insert(key, coin);
        let actions = self.generator.actions();
        let mut probabilities = actions.get(action).probabilities.iter().map(|exact| exact.to_f64().value());
        // The first gate weighs two outcomes, and each later one adds an outcome to the sum so far.
        let mut earlier = probabilities.next().unwrap_or(1.0);
        for probability in probabilities {
            self.circuit.weights.push([earlier, probability]);
            earlier = 1.0;
        }
        coin
    }

    /// What must be added after `first` to give `outcome`.
    fn difference(&self, outcome: &[Change], first: &[Change]) -> Vec<Change> {
        let mut amounts: BTreeMap<_, _> = outcome.iter().map(|change| (change.digit, change.amount)).collect();
        for &Change { digit, amount } in first {
            let size = self.generator.size(digit);
            let sum = amounts.entry(digit).or_default();
            *sum = (*sum + size - amount) % size;
        }
        amounts.retain(|_, amount| *amount != 0);
        amounts.into_iter().map(|(digit, amount)| Change { digit, amount }).collect()
    }

    fn list(&mut self, coin: u32, rest: u32) -> u32 {
        *self.list_numbers.entry((coin, rest)).or_insert_with(|| {
            self.lists.push((coin, rest));
            self.lists.len() as u32 - 1
        })
    }

    /// The wire with the expected value after some coins have fallen on a state.
    fn wire(&mut self, state: u64, list: u32) -> u32 {
        if list == NO_COINS {
            let position = self.space.position(&[state]);
            return self.wire_of_position[self.orbits.map_or(position, |orbits| orbits.representative(position))];
        }
        let key = (list, state as u32, (state >> u32::BITS) as u32);
        if let Some(&wire) = self.wires.get(&key) {
            return wire;
        }
        let (coin, rest) = self.lists[list as usize];
        let mut wire = self.wire(state, rest);
        for outcome in 1..self.coins[coin as usize].outcomes.len() {
            let coin = &self.coins[coin as usize];
            let mut after = [state];
            self.generator.add(&coin.outcomes[outcome], &mut after);
            let weights = coin.first_weights + outcome as u32 - 1;
            let inputs = [wire, self.wire(after[0], rest)];
            self.circuit.gates.push(WeightedSum { inputs, weights });
            wire = (self.circuit.steps.len() + self.circuit.gates.len()) as u32;
        }
        self.wires.insert(key, wire);
        wire
    }
}
