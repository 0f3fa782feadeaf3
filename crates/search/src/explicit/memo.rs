//! A cache of each node's moves, by the [`Key`] of the state. It fills as a search meets new keys.
//!
//! `dense::table` holds moves too, but for all states in advance, and as shifts of whole blocks of bits.

use std::ops::Range;
use std::sync::{Arc, PoisonError, RwLock};

use dashu_ratio::RBig;
use hashbrown::HashMap;
use stabcheck_ground::{Extended, Term};
use stabcheck_verdict::Budget;

use super::action_table::ActionTable;
use super::codec::Codec;
use super::key::Key;
use crate::mdp::{Action, Constraints};
use crate::system::eval::Evaluator;
use crate::system::{Branch, Node, System};
use crate::tuning::{Path, Tuning};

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
    pub effects: Range<usize>,
}

/// Positions in [`Memo::moves`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Moves {
    pub start: u32,
    pub end: u32,
}

impl Moves {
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
    Direct(Vec<Moves>),
    Hashed(HashMap<u64, Moves>),
    Absent,
}

/// One thread's tables.
#[derive(Default)]
pub struct Memo {
    nodes: Vec<(Index, Evaluator)>,
    pub moves: Vec<Move>,
    pub effects: Vec<Effect>,
    pub changes: Vec<Change>,
    pub joined: HashMap<(u32, u32), u32>,
    /// The most effects, and the most keys of one node, that it keeps.
    room: usize,
    /// How often it has started afresh. Positions in its lists mean nothing once this changes.
    pub generation: u64,
}

impl Memo {
    pub fn bytes(&self) -> usize {
        let index =
            |(index, _): &(Index, _)| if let Index::Hashed(moves) = index { moves.allocation_size() } else { 0 };
        let lists = size_of_val(&self.moves[..]) + size_of_val(&self.effects[..]) + size_of_val(&self.changes[..]);
        lists + self.nodes.iter().map(index).sum::<usize>() + self.joined.allocation_size()
    }

    /// To be called before each state: it may forget all that was looked up.
    #[inline(always)]
    pub fn prepare(&mut self, locals: &[Local], tuning: &Tuning) {
        if self.nodes.is_empty() || self.effects.len() > self.room {
            self.start_afresh(locals, tuning);
        }
    }

    #[cold]
    fn start_afresh(&mut self, locals: &[Local], tuning: &Tuning) {
        if !self.nodes.is_empty() {
            tuning.note(Path::MemoEviction);
        }
        let index = |local: &Local| match local.key.count {
            Some(keys) if keys <= tuning.direct_memo_keys => Index::Direct(vec![Moves::UNKNOWN; keys as usize]),
            Some(_) => {
                tuning.note(Path::HashedMemo);
                Index::Hashed(HashMap::new())
            }
            None => Index::Absent,
        };
        *self = Self {
            nodes: locals.iter().map(|local| (index(local), local.evaluator.clone())).collect(),
            room: tuning.memo_outcomes,
            generation: self.generation + 1,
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
    ) -> Moves {
        let known = match &self.nodes[p].0 {
            Index::Direct(moves) => moves[local.key.of(state) as usize],
            Index::Hashed(moves) => moves.get(&local.key.of(state)).copied().unwrap_or(Moves::UNKNOWN),
            Index::Absent => Moves::UNKNOWN,
        };
        if known == Moves::UNKNOWN { self.learn(p, local, state, codec, actions) } else { known }
    }

    #[cold]
    fn learn(&mut self, p: usize, local: &Local, state: &[u64], codec: &Codec, actions: &RwLock<ActionTable>) -> Moves {
        self.nodes[p].1.run_on(|digit| codec.fields[digit].get(state));
        let start = self.moves.len() as u32;
        let fails = self.nodes[p].1.value(local.node.fails, 0) != 0;
        for (index, choice) in local.node.choices.iter().enumerate() {
            if !fails && self.nodes[p].1.value(choice.guard, 0) != 0 {
                let first = self.effects.len();
                let probabilities = self.learn_effects(p, &choice.outcomes);
                let choice_count = self.nodes[p].1.value(choice.choice_count, 0) as u64;
                let action = Action {
                    before: None,
                    node: p,
                    choice: index,
                    choice_count,
                    probabilities,
                    satisfies: choice.satisfies,
                };
                let action = actions.write().unwrap_or_else(PoisonError::into_inner).single(action);
                self.moves.push(Move {
                    choice: index,
                    action,
                    satisfies: choice.satisfies,
                    effects: first..self.effects.len(),
                });
            }
        }
        let moves = if fails { Moves::FAILS } else { Moves { start, end: self.moves.len() as u32 } };
        match &mut self.nodes[p].0 {
            Index::Direct(known) => known[local.key.of(state) as usize] = moves,
            Index::Hashed(known) if known.len() < self.room => drop(known.insert(local.key.of(state), moves)),
            _ => {}
        }
        moves
    }

    fn learn_effects(&mut self, p: usize, outcomes: &[Branch]) -> Arc<[RBig]> {
        let value = |term| self.nodes[p].1.value(term, 0);
        let (mut places, mut probabilities) = (HashMap::new(), Vec::<RBig>::new());
        for (index, outcome) in outcomes.iter().enumerate().filter(|(_, outcome)| value(outcome.possible) != 0) {
            let Ok((Extended::Finite(probability), _)) = outcome.probability.range(&value, &|_| unreachable!()) else {
                unreachable!("a probability without a value is a failure")
            };
            let change =
                |&(digit, amount): &(usize, Term)| Change { digit: digit as u32, amount: value(amount) as u64 };
            let added: Vec<_> = adds(outcome).map(change).filter(|change| change.amount != 0).collect();
            let popped: Vec<_> = outcome.pops.iter().map(change).filter(|change| change.amount != 0).collect();
            let place = *places.entry((added, popped)).or_insert_with_key(|(added, popped)| {
                let [adds, pops] = [added, popped].map(|changes| {
                    self.changes.extend(changes);
                    self.changes.len() - changes.len()..self.changes.len()
                });
                self.effects.push(Effect { outcome: index, adds, pops });
                probabilities.push(RBig::ZERO);
                probabilities.len() - 1
            });
            probabilities[place] += probability;
        }
        probabilities.into()
    }
}
