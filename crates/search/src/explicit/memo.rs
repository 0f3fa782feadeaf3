//! A cache of each node's moves, by the [`Key`] of the state. It fills as a search meets new keys.
//!
//! `dense::table` holds moves too, but for all states in advance, and as shifts of whole blocks of bits.

use std::ops::Range;
use std::sync::{Arc, PoisonError, RwLock};

use dashu_ratio::RBig;
use hashbrown::{HashMap, HashSet};
use stabcheck_ground::{Extended, Term};
use stabcheck_verdict::Budget;

use super::action_table::ActionTable;
use super::codec::Codec;
use super::key::Key;
use crate::mdp::{Action, Constraints};
use crate::system::eval::Evaluator;
use crate::system::{Branch, Node, System};
use crate::tuning::{FastPath, Tuning};

/// Adds to a digit, or pops a channel.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Change {
    pub digit: u32,
    pub amount: u64,
}

pub struct Effect {
    /// The unrolled outcome, or the first of several that do the same.
    pub outcome: usize,
    pub adds: Range<usize>,
    pub pops: Range<usize>,
}

impl Effect {
    #[inline(always)]
    pub fn is_idle(&self) -> bool {
        self.adds.is_empty() && self.pops.is_empty()
    }
}

pub struct Move {
    pub choice: usize,
    pub action: u32,
    pub satisfies: Constraints,
    /// Whether it is sure to change nothing.
    pub is_idle: bool,
    pub effects: Range<usize>,
}

/// Positions in [`Memo::moves`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct MoveRange {
    pub start: u32,
    pub end: u32,
}

impl MoveRange {
    /// The model fails here.
    pub const FAILS: Self = Self { start: u32::MAX, end: u32::MAX };
    const UNKNOWN: Self = Self { start: u32::MAX, end: 0 };
}

/// A node, with the means to compute its moves and the key that they depend on.
pub struct Local {
    pub node: Node,
    evaluator: Evaluator,
    key: Key,
}

impl Local {
    pub fn new(system: &System, codec: &Codec, node: &Node, budget: &Budget) -> Self {
        let mut roots = node.conditions();
        roots.extend(node.outcomes().flat_map(|outcome| adds(outcome).chain(&outcome.pops)).map(|change| change.1));
        Self {
            node: node.clone(),
            evaluator: Evaluator::new(system, &roots),
            key: Key::new(system, codec, &roots, budget),
        }
    }
}

/// The additions to all digits but the channels that the move receives from.
fn adds(outcome: &Branch) -> impl Iterator<Item = &(usize, Term)> {
    outcome.adds.iter().filter(|add| outcome.pops.iter().all(|pop| pop.0 != add.0))
}

enum Index {
    Direct(Vec<MoveRange>),
    Hashed(HashMap<u64, MoveRange>),
    Absent,
}

impl Index {
    #[inline(always)]
    fn get(&self, key: &Key, state: &[u64]) -> MoveRange {
        match self {
            Self::Direct(moves) => moves[key.of(state) as usize],
            Self::Hashed(moves) => moves.get(&key.of(state)).copied().unwrap_or(MoveRange::UNKNOWN),
            Self::Absent => MoveRange::UNKNOWN,
        }
    }

    fn bytes(&self) -> usize {
        if let Self::Hashed(moves) = self { moves.allocation_size() } else { 0 }
    }
}

struct NodeMemo {
    index: Index,
    evaluator: Evaluator,
}

/// One thread's tables.
#[derive(Default)]
pub struct Memo {
    nodes: Vec<NodeMemo>,
    pub moves: Vec<Move>,
    pub effects: Vec<Effect>,
    pub changes: Vec<Change>,
    pub joined: HashMap<(u32, u32), u32>,
    /// The actions of the choices without coins, by node, choice and count.
    sure_actions: HashMap<(usize, usize, u64), u32>,
    /// How many times it has had to evaluate since somebody last cleared this.
    pub misses: usize,
    /// The most effects, and the most keys of one node, that it keeps.
    room: usize,
    /// How often it has started afresh. Positions in its lists mean nothing once this changes.
    pub generation: u64,
}

impl Memo {
    pub fn bytes(&self) -> usize {
        let lists = size_of_val(&self.moves[..]) + size_of_val(&self.effects[..]) + size_of_val(&self.changes[..]);
        lists + self.nodes.iter().map(|node| node.index.bytes()).sum::<usize>() + self.joined.allocation_size()
    }

    /// To be called before each state: it may forget all that was looked up.
    #[inline(always)]
    pub fn prepare(&mut self, locals: &[Local], tuning: &Tuning) {
        if self.nodes.is_empty() || self.effects.len() >= self.room {
            self.start_afresh(locals, tuning);
        }
    }

    #[cold]
    fn start_afresh(&mut self, locals: &[Local], tuning: &Tuning) {
        if !self.nodes.is_empty() {
            tuning.note(FastPath::MemoEviction);
        }
        let index = |local: &Local| match local.key.count {
            Some(keys) if keys <= tuning.direct_memo_keys => Index::Direct(vec![MoveRange::UNKNOWN; keys as usize]),
            Some(_) => {
                tuning.note(FastPath::HashedMemo);
                Index::Hashed(HashMap::new())
            }
            None => Index::Absent,
        };
        *self = Self {
            nodes: locals
                .iter()
                .map(|local| NodeMemo { index: index(local), evaluator: local.evaluator.clone() })
                .collect(),
            room: tuning.memo_outcomes,
            generation: self.generation + 1,
            misses: self.misses,
            ..Self::default()
        };
    }

    #[inline(always)]
    pub fn look_up(
        &mut self,
        p: usize,
        local: &Local,
        state: &[u64],
        codec: &Codec,
        actions: &RwLock<ActionTable>,
    ) -> MoveRange {
        let known = self.nodes[p].index.get(&local.key, state);
        if known == MoveRange::UNKNOWN { self.learn(p, local, state, codec, actions) } else { known }
    }

    #[cold]
    fn learn(
        &mut self,
        p: usize,
        local: &Local,
        state: &[u64],
        codec: &Codec,
        actions: &RwLock<ActionTable>,
    ) -> MoveRange {
        self.nodes[p].evaluator.run_on(|digit| codec.fields[digit].get(state));
        self.record(p, local, state, 0, actions)
    }

    /// Learns a node's moves in some states, evaluating many at once. It stops when it has no more room.
    pub fn learn_ahead<'a>(
        &mut self,
        p: usize,
        local: &Local,
        states: impl Iterator<Item = &'a [u64]>,
        codec: &Codec,
        actions: &RwLock<ActionTable>,
    ) {
        let index = &self.nodes[p].index;
        if matches!(index, Index::Absent) {
            return;
        }
        let mut unknown: Vec<_> = states.filter(|state| index.get(&local.key, state) == MoveRange::UNKNOWN).collect();
        let mut keys = HashSet::with_capacity(unknown.len());
        unknown.retain(|state| keys.insert(local.key.of(state)));
        for run in unknown.chunks(self.nodes[p].evaluator.max_lanes()) {
            self.nodes[p].evaluator.run(run.len(), &mut codec.inputs(|lane| run[lane]));
            for (lane, state) in run.iter().enumerate() {
                if self.effects.len() >= self.room {
                    return;
                }
                self.record(p, local, state, lane, actions);
            }
        }
    }

    /// Keeps the moves that the node's evaluator has found for a state.
    fn record(
        &mut self,
        p: usize,
        local: &Local,
        state: &[u64],
        lane: usize,
        actions: &RwLock<ActionTable>,
    ) -> MoveRange {
        self.misses += 1;
        let start = self.moves.len() as u32;
        let fails = self.nodes[p].evaluator.value(local.node.fails, lane) != 0;
        for (index, choice) in local.node.choices.iter().enumerate() {
            if fails || self.nodes[p].evaluator.value(choice.guard, lane) == 0 {
                continue;
            }
            let first = self.effects.len();
            let choice_count = self.nodes[p].evaluator.value(choice.choice_count, lane) as u64;
            let satisfies = choice.satisfies;
            let number = |probabilities| {
                let action = Action { before: None, node: p, choice: index, choice_count, probabilities, satisfies };
                actions.write().unwrap_or_else(PoisonError::into_inner).single(action)
            };
            let action = if let [only] = &choice.outcomes[..] {
                let effect = self.effect(p, lane, 0, only);
                self.effects.push(effect);
                *self.sure_actions.entry((p, index, choice_count)).or_insert_with(|| number([RBig::ONE].into()))
            } else {
                number(self.record_effects(p, lane, &choice.outcomes))
            };
            let is_idle = self.effects[first..].iter().all(Effect::is_idle);
            self.moves.push(Move { choice: index, action, satisfies, is_idle, effects: first..self.effects.len() });
        }
        let moves = if fails { MoveRange::FAILS } else { MoveRange { start, end: self.moves.len() as u32 } };
        match &mut self.nodes[p].index {
            Index::Direct(known) => known[local.key.of(state) as usize] = moves,
            Index::Hashed(known) if known.len() < self.room => drop(known.insert(local.key.of(state), moves)),
            Index::Hashed(_) | Index::Absent => {}
        }
        moves
    }

    /// Appends the changes of one outcome.
    fn effect(&mut self, p: usize, lane: usize, number: usize, outcome: &Branch) -> Effect {
        let evaluator = &self.nodes[p].evaluator;
        let change = |&(digit, amount): &(usize, Term)| {
            Some(Change { digit: digit as u32, amount: evaluator.value(amount, lane) as u64 })
                .filter(|change| change.amount != 0)
        };
        let first = self.changes.len();
        self.changes.extend(adds(outcome).filter_map(change));
        let middle = self.changes.len();
        self.changes.extend(outcome.pops.iter().filter_map(change));
        Effect { outcome: number, adds: first..middle, pops: middle..self.changes.len() }
    }

    /// Keeps the different effects of some outcomes, and gives their probabilities.
    fn record_effects(&mut self, p: usize, lane: usize, outcomes: &[Branch]) -> Arc<[RBig]> {
        let mut places = HashMap::new();
        let mut probabilities = Vec::<RBig>::new();
        for (number, outcome) in outcomes.iter().enumerate() {
            let value = |term| self.nodes[p].evaluator.value(term, lane);
            if value(outcome.possible) == 0 {
                continue;
            }
            let Ok((Extended::Finite(probability), _)) = outcome.probability.range(&value, &|_| unreachable!()) else {
                unreachable!("a probability without a value is a failure")
            };
            let effect = self.effect(p, lane, number, outcome);
            let changes = (effect.adds.len(), self.changes[effect.adds.start..].to_vec());
            let place = *places.entry(changes).or_insert(probabilities.len());
            if place == probabilities.len() {
                probabilities.push(probability);
                self.effects.push(effect);
            } else {
                probabilities[place] += probability;
                self.changes.truncate(effect.adds.start);
            }
        }
        probabilities.into()
    }
}
