//! Expected times under the synchronous scheduler, without listing a step's outcomes.
//!
//! The coins of a step fall one after another, and the states half way through are shared between
//! all the steps that pass them. So the expectation is a circuit with a gate for each such state.

use hashbrown::HashMap;
use stabcheck_verdict::{Budget, Stopped};

use super::accelerate::{self, Pace};
use super::number::{Number, TINY};
use super::prove::{self, Bellman};
use crate::explicit::{Change, Machine};
use crate::halt::Halted;
use crate::set::Set;
use crate::space::Space;

/// The wire that is always 0. Then come the unknowns, then the gates.
const GOAL: u32 = 0;
/// Sweeps before the circuit is given up for the general method, which can eliminate states.
const MAX_ITERATIONS: usize = 5000;

/// A weighted sum of two wires.
#[derive(Clone, Copy)]
struct Gate {
    inputs: [u32; 2],
    weights: u32,
}

struct Circuit {
    /// Of each unknown: the cost of its step, and the wire with what follows that.
    steps: Vec<(f64, u32)>,
    gates: Vec<Gate>,
    weights: Vec<[f64; 2]>,
    depth: usize,
}

/// A move's outcomes as changes from its first, and the weights that mix each into those before.
struct Coin {
    outcomes: Vec<Vec<Change>>,
    first_weights: u32,
}

/// Bounds for each state of `finite`, in order: those of a dense space that surely reach the goal
/// and are not there yet. `None` if the scheduler has a choice to make, or the method does not suit.
pub fn synchronous_times(
    space: &Space<'_>,
    finite: &Set,
    count_moves: bool,
    precision: f64,
) -> Result<Option<Vec<(f64, f64)>>, Halted> {
    let Some(circuit) = Builder::build(space, finite, count_moves)? else { return Ok(None) };
    Ok(prove::bounds(&circuit, precision, &space.budget)?)
}

struct Builder<'a> {
    space: &'a Space<'a>,
    machine: &'a Machine,
    circuit: Circuit,
    wire_of_position: Vec<u32>,
    coins: Vec<Coin>,
    coin_numbers: HashMap<(Vec<Vec<Change>>, u32), u32>,
    /// Each list of coins yet to fall, as its first coin and the rest. List 0 is empty.
    lists: Vec<(u32, u32)>,
    list_numbers: HashMap<(u32, u32), u32>,
    /// By list, then by packed state.
    wires: Vec<HashMap<u64, u32>>,
}

impl<'a> Builder<'a> {
    fn build(space: &'a Space<'a>, finite: &Set, count_moves: bool) -> Result<Option<Circuit>, Halted> {
        let (positions, unknowns) = (finite.words().len() * 64, finite.count() as usize);
        if space.codec.words > 1 || unknowns >= 1 << 30 {
            return Ok(None);
        }
        space.budget.claim(positions as u128 * 4 + unknowns as u128 * 200)?;
        let circuit = Circuit { steps: vec![(0.0, GOAL); unknowns], gates: Vec::new(), weights: Vec::new(), depth: 0 };
        let (wire_of_position, machine) = (vec![GOAL; positions], space.machine());
        let (coins, coin_numbers, list_numbers) = Default::default();
        let (lists, wires) = (vec![(0, 0)], vec![HashMap::new()]);
        let mut builder =
            Self { space, machine, circuit, wire_of_position, coins, coin_numbers, lists, list_numbers, wires };
        finite.iter().zip(1..).for_each(|(position, wire)| builder.wire_of_position[position] = wire);
        let (mut memo, mut coin_of_move, mut write) = (machine.memo(), HashMap::new(), space.writer());
        for (unknown, position) in finite.iter().enumerate() {
            let mut state = [0];
            write(position, &mut state);
            let (mut list, mut movers, mut depth) = (0, 0, 0);
            let generation = memo.generation;
            let moves = machine.moves(&mut memo, &state);
            if memo.generation != generation {
                coin_of_move.clear();
            }
            for moves in moves.into_iter().flatten().filter(|moves| !moves.is_empty()) {
                let (step, choices) = (&memo.moves[moves.start], moves.len());
                let outcomes =
                    memo.effects[step.effects.clone()].iter().map(|effect| &memo.changes[effect.adds.clone()]);
                machine.add(outcomes.clone().next().unwrap_or_default(), &mut state);
                if step.effects.len() > 1 {
                    let coin = *coin_of_move
                        .entry(moves.start)
                        .or_insert_with(|| builder.coin(outcomes.collect(), step.label));
                    list = builder.list(coin, list);
                }
                (movers, depth) = (movers + 1, depth + step.effects.len());
                if choices > 1 {
                    return Ok(None);
                }
            }
            builder.circuit.steps[unknown] =
                (if count_moves { movers.into() } else { 1.0 }, builder.wire(state[0], list));
            builder.circuit.depth = builder.circuit.depth.max(depth);
            if unknown % 256 == 0 {
                space.budget.spend(256)?;
                space.budget.afford(builder.circuit.gates.len() as u128 * 56 + builder.lists.len() as u128 * 128)?;
            }
            if builder.circuit.gates.len() >= 1 << 30 {
                return Ok(None);
            }
        }
        let least = builder.circuit.weights.iter().flatten().copied().fold(1.0, f64::min);
        Ok(Some(builder.circuit).filter(|_| least.powi(machine.nodes() as i32) >= TINY))
    }

    fn coin(&mut self, outcomes: Vec<&[Change]>, label: u32) -> u32 {
        let difference = |outcome: &&[Change]| {
            let mut amounts: std::collections::BTreeMap<_, _> =
                outcome.iter().map(|change| (change.digit, change.amount)).collect();
            for &Change { digit, amount } in outcomes[0] {
                let (sum, size) = (amounts.entry(digit).or_default(), self.machine.size(digit));
                *sum = (*sum + size - amount) % size;
            }
            amounts.into_iter().filter(|change| change.1 != 0).map(|(digit, amount)| Change { digit, amount }).collect()
        };
        *self.coin_numbers.entry((outcomes.iter().map(difference).collect(), label)).or_insert_with_key(
            |(outcomes, _)| {
                let probabilities: Vec<_> =
                    self.machine.labels().get(label).probabilities.iter().map(f64::of).collect();
                self.coins.push(Coin { outcomes: outcomes.clone(), first_weights: self.circuit.weights.len() as u32 });
                let mixed = |at: usize| [if at == 1 { probabilities[0] } else { 1.0 }, probabilities[at]];
                self.circuit.weights.extend((1..probabilities.len()).map(mixed));
                self.coins.len() as u32 - 1
            },
        )
    }

    fn list(&mut self, coin: u32, rest: u32) -> u32 {
        *self.list_numbers.entry((coin, rest)).or_insert_with(|| {
            self.lists.push((coin, rest));
            self.wires.push(HashMap::new());
            self.lists.len() as u32 - 1
        })
    }

    /// The wire with the expected value after some coins have fallen on a state.
    fn wire(&mut self, state: u64, list: u32) -> u32 {
        if list == 0 {
            return self.wire_of_position[self.space.position(&[state])];
        }
        if let Some(&wire) = self.wires[list as usize].get(&state) {
            return wire;
        }
        let (coin, rest) = self.lists[list as usize];
        let mut wire = self.wire(state, rest);
        for outcome in 1..self.coins[coin as usize].outcomes.len() {
            let (coin, mut after) = (&self.coins[coin as usize], [state]);
            self.machine.add(&coin.outcomes[outcome], &mut after);
            let weights = coin.first_weights + outcome as u32 - 1;
            let inputs = [wire, self.wire(after[0], rest)];
            self.circuit.gates.push(Gate { inputs, weights });
            wire = (self.circuit.steps.len() + self.circuit.gates.len()) as u32;
        }
        self.wires[list as usize].insert(state, wire);
        wire
    }
}

impl Circuit {
    fn step(&self, wires: &mut Vec<f64>, values: &mut [f64], bias: f64) {
        wires.resize(1 + values.len() + self.gates.len(), 0.0);
        wires[1..=values.len()].copy_from_slice(values);
        for (wire, gate) in (1 + values.len()..).zip(&self.gates) {
            let [a, b] = self.weights[gate.weights as usize];
            wires[wire] = a * wires[gate.inputs[0] as usize] + b * wires[gate.inputs[1] as usize];
        }
        values
            .iter_mut()
            .zip(&self.steps)
            .for_each(|(value, &(cost, wire))| *value = cost + bias + wires[wire as usize]);
    }
}

impl Bellman for Circuit {
    fn unknowns(&self) -> usize {
        self.steps.len()
    }

    fn roundings(&self) -> usize {
        // A path from a value to a result passes at most `depth` gates. Each has a rounded weight, a
        // product and a sum. Then come the cost and the bias.
        3 * self.depth + 2
    }

    fn apply(&self, values: &[f64]) -> Vec<f64> {
        let mut applied = values.to_vec();
        self.step(&mut Vec::new(), &mut applied, 0.0);
        applied
    }

    fn solve(&self, values: &mut [f64], bias: f64, tolerance: f64, budget: &Budget) -> Result<bool, Stopped> {
        let mut wires = Vec::new();
        let sweep = |values: &mut [f64]| self.step(&mut wires, values, bias);
        let settled = accelerate::iterate(
            values,
            0..self.steps.len(),
            Pace { tolerance, sweeps: 1, max_iterations: MAX_ITERATIONS },
            budget,
            sweep,
        )?;
        Ok(settled && values.iter().all(|value| value.is_finite()))
    }
}
