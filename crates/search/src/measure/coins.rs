//! Expected times under the synchronous scheduler, without listing a step's outcomes.
//!
//! If k nodes toss a coin, a step has 2^k outcomes. But the expected value after the step can be
//! found one coin at a time: it is the mean, over the first coin, of the expected value after the other
//! coins, and so on. Each such mean depends only on the state so far and the coins that remain, and many
//! steps pass through the same pair. So each pair becomes one gate of a circuit that all steps share.

use hashbrown::HashMap;
use stabcheck_ground::Cost;

use crate::base::interruption::Interruption;
use crate::base::set::Set;
use crate::explicit::{Change, SuccessorGenerator};
use crate::spaces::Space;
use crate::values::circuit::{Circuit, GOAL, Gate};

/// A move's outcomes as changes from its first, and the weights that mix each into those before.
struct Coin {
    outcomes: Vec<Vec<Change>>,
    first_weights: u32,
}

/// Bounds for each state of `finite`, in order: those that surely reach the goal
/// and are not there yet. `None` if the scheduler has a choice to make, or the method does not suit.
pub fn synchronous_times(
    space: &Space<'_>,
    finite: &Set,
    cost: Cost,
    precision: f64,
) -> Result<Option<Vec<(f64, f64)>>, Interruption> {
    let Some(circuit) = Builder::build(space, finite, cost)? else { return Ok(None) };
    let system = &space.context().reduced.system;
    Ok(circuit.bounds(system.nodes.len(), precision, &system.tuning, &space.context().budget)?)
}

struct Builder<'a, 'b> {
    space: &'a Space<'b>,
    generator: &'a SuccessorGenerator,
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

impl<'a, 'b> Builder<'a, 'b> {
    fn build(space: &'a Space<'b>, finite: &Set, cost: Cost) -> Result<Option<Circuit>, Interruption> {
        let positions = finite.words().len() * 64;
        let unknowns = finite.count() as usize;
        if space.context().codec.words > 1 || unknowns >= 1 << 30 {
            return Ok(None);
        }
        space.context().budget.claim(positions as u128 * 4 + unknowns as u128 * 200)?;
        let circuit = Circuit { steps: vec![(0.0, GOAL); unknowns], gates: Vec::new(), weights: Vec::new(), depth: 0 };
        let wire_of_position = vec![GOAL; positions];
        let generator = space.context().generator();
        let (coins, coin_numbers, list_numbers) = Default::default();
        let (lists, wires) = (vec![(0, 0)], vec![HashMap::new()]);
        let mut builder =
            Self { space, generator, circuit, wire_of_position, coins, coin_numbers, lists, list_numbers, wires };
        finite.iter().zip(1..).for_each(|(position, wire)| builder.wire_of_position[position] = wire);
        let mut memo = generator.memo();
        let mut coin_of_move = HashMap::new();
        let mut write = space.writer();
        for (unknown, position) in finite.iter().enumerate() {
            let mut state = [0];
            write(position, &mut state);
            let (mut list, mut movers, mut depth) = (0, 0, 0);
            let generation = memo.generation;
            let moves = generator.moves(&mut memo, &state);
            if memo.generation != generation {
                coin_of_move.clear();
            }
            for moves in moves.into_iter().flatten().filter(|moves| !moves.is_empty()) {
                let step = &memo.moves[moves.start];
                let choices = moves.len();
                let outcomes =
                    memo.effects[step.effects.clone()].iter().map(|effect| &memo.changes[effect.adds.clone()]);
                generator.add(outcomes.clone().next().unwrap_or_default(), &mut state);
                if step.effects.len() > 1 {
                    let coin = *coin_of_move
                        .entry(moves.start)
                        .or_insert_with(|| builder.coin(outcomes.collect(), step.action));
                    list = builder.list(coin, list);
                }
                (movers, depth) = (movers + 1, depth + step.effects.len());
                if choices > 1 {
                    return Ok(None);
                }
            }
            builder.circuit.steps[unknown] =
                (if cost == Cost::Moves { movers.into() } else { 1.0 }, builder.wire(state[0], list));
            builder.circuit.depth = builder.circuit.depth.max(depth);
            if unknown % 256 == 0 {
                space.context().budget.spend(256)?;
                space
                    .context()
                    .budget
                    .afford(builder.circuit.gates.len() as u128 * 56 + builder.lists.len() as u128 * 128)?;
            }
            if builder.circuit.gates.len() >= 1 << 30 {
                return Ok(None);
            }
        }
        Ok(Some(builder.circuit))
    }

    fn coin(&mut self, outcomes: Vec<&[Change]>, action: u32) -> u32 {
        let difference = |outcome: &&[Change]| {
            let mut amounts: std::collections::BTreeMap<_, _> =
                outcome.iter().map(|change| (change.digit, change.amount)).collect();
            for &Change { digit, amount } in outcomes[0] {
                let (sum, size) = (amounts.entry(digit).or_default(), self.generator.size(digit));
                *sum = (*sum + size - amount) % size;
            }
            amounts.into_iter().filter(|change| change.1 != 0).map(|(digit, amount)| Change { digit, amount }).collect()
        };
        *self.coin_numbers.entry((outcomes.iter().map(difference).collect(), action)).or_insert_with_key(
            |(outcomes, _)| {
                let probabilities: Vec<_> = self
                    .generator
                    .actions()
                    .get(action)
                    .probabilities
                    .iter()
                    .map(|exact| exact.to_f64().value())
                    .collect();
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
            let coin = &self.coins[coin as usize];
            let mut after = [state];
            self.generator.add(&coin.outcomes[outcome], &mut after);
            let weights = coin.first_weights + outcome as u32 - 1;
            let inputs = [wire, self.wire(after[0], rest)];
            self.circuit.gates.push(Gate { inputs, weights });
            wire = (self.circuit.steps.len() + self.circuit.gates.len()) as u32;
        }
        self.wires[list as usize].insert(state, wire);
        wire
    }
}
