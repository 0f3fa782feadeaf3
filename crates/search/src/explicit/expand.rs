//! The steps of a state, in a fixed order: fewer movers first where a step has a choice of them.

use std::sync::{Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard};

use stabcheck_lang::Scheduler;
use stabcheck_lang::instance::Queue;
use stabcheck_verdict::{Budget, ResourceLimit, ensure_allocatable};

use super::action_table::ActionTable;
use super::codec::Codec;
use super::memo::{Change, Effect, Local, Memo, MoveRange};
use super::product::{Extension, Product};
use crate::base::set::members;
use crate::mdp::Constraints;
use crate::system::scheduling::{MAX_SUCCESSORS, separates_neighbors, too_many_successors};
use crate::system::{Nodes, System};
use crate::tuning::{FastPath, STATES_FOR_A_MISS, Tuning};

/// What a word of a successor takes, with the copies that the store makes of it.
pub const BYTES_OF_A_LISTED_WORD: usize = 32;
/// An outcome takes some 200 bytes of a memo, and a counterexample needs two memos beside the states.
const BUDGET_FOR_A_MEMO_OUTCOME: u64 = 2048;
const EFFORT_BETWEEN_LOOKS: usize = 1 << 16;

/// How much of a state's steps is wanted.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Detail {
    /// Only the states that they lead to.
    #[default]
    States,
    /// Enough steps to find every trap and fair end component. A move that changes nothing can as well be made
    /// alone, so it is left out of the steps of several nodes.
    Graph,
    Steps,
}

/// Steps and their outcomes, appended to as states are expanded.
#[derive(Default)]
pub struct Successors {
    pub states: Vec<u64>,
    /// For each step, its action and its number of outcomes. Empty for [`Detail::States`].
    pub steps: Vec<(u32, u32)>,
    detail: Detail,
    enabled: Vec<(usize, MoveRange)>,
    /// The moves of the step being built, as positions in the memo.
    picked: Vec<usize>,
    /// For each node, the waiting nodes whose counter for it has reached the bound.
    barred: Vec<Nodes>,
    /// In a product, the movers of each outcome of the present state, and the constraints that they satisfy.
    movers: Vec<(Nodes, Constraints)>,
}

impl Successors {
    /// Each step's action and outcomes, where states have this many words.
    pub fn by_step(&self, width: usize) -> impl Iterator<Item = (u32, std::slice::Chunks<'_, u64>)> {
        self.steps.iter().scan(&self.states[..], move |rest, &(action, outcomes)| {
            Some((action, rest.split_off(..outcomes as usize * width)?.chunks(width)))
        })
    }

    pub fn new(detail: Detail) -> Self {
        Self { detail, ..Self::default() }
    }

    fn keeps_steps(&self) -> bool {
        self.detail != Detail::States
    }

    pub fn clear(&mut self) {
        self.states.clear();
        self.steps.clear();
    }
}

pub enum ExpandError {
    /// The model fails in the state.
    ModelError,
    ResourceLimit(ResourceLimit),
}

pub struct SuccessorGenerator {
    pub codec: Codec,
    pub scheduler: Scheduler,
    sizes: Vec<u64>,
    channels: Vec<Option<Queue>>,
    pub locals: Vec<Local>,
    pub tuning: Tuning,
    budget: Budget,
    actions: RwLock<ActionTable>,
    memos: Vec<Mutex<Memo>>,
}

impl SuccessorGenerator {
    pub fn new(system: &System, scheduler: Scheduler, budget: &Budget) -> Self {
        let codec = Codec::new(system);
        if codec.words > 1 {
            system.tuning.note(FastPath::WideStates);
        }
        let mut tuning = system.tuning.clone();
        let share = budget.memory / rayon::current_num_threads() as u64 / BUDGET_FOR_A_MEMO_OUTCOME;
        tuning.memo_outcomes = tuning.memo_outcomes.min(share as usize);
        Self {
            locals: system.nodes.iter().map(|node| Local::new(system, &codec, node, budget)).collect(),
            codec,
            scheduler,
            sizes: system.sizes().to_vec(),
            channels: system.channels.clone(),
            tuning,
            budget: budget.clone(),
            actions: RwLock::default(),
            memos: (0..=rayon::current_num_threads()).map(|_| Mutex::default()).collect(),
        }
    }

    pub fn nodes(&self) -> usize {
        self.locals.len()
    }

    pub fn extension(&self, product: Product) -> Result<Extension, ResourceLimit> {
        Extension::new(product, &self.codec, self.nodes())
    }

    /// Of its tables. It skips those that a thread is using.
    pub fn bytes(&self) -> u128 {
        let memos = self.memos.iter().filter_map(|memo| memo.try_lock().ok()).map(|memo| memo.bytes());
        (memos.sum::<usize>() + self.actions().bytes()) as u128
    }

    /// No state may be expanded while this is held.
    pub fn actions(&self) -> RwLockReadGuard<'_, ActionTable> {
        self.actions.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// This thread's memo. It must not be held across parallel work, which may come back to this thread.
    pub fn memo(&self) -> MutexGuard<'_, Memo> {
        let thread = rayon::current_thread_index().map_or(0, |index| index + 1);
        self.memos[thread % self.memos.len()].lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What each node can do, in order; `None` for a node that fails. Valid until the next state.
    pub fn moves(&self, memo: &mut Memo, state: &[u64]) -> Vec<Option<std::ops::Range<usize>>> {
        memo.prepare(&self.locals, &self.tuning);
        let range = |moves: MoveRange| (moves != MoveRange::FAILS).then_some(moves.start as usize..moves.end as usize);
        (0..self.nodes()).map(|p| range(self.look_up(memo, p, state))).collect()
    }

    #[inline(always)]
    pub fn look_up(&self, memo: &mut Memo, p: usize, state: &[u64]) -> MoveRange {
        memo.look_up(p, &self.locals[p], state, &self.codec, &self.actions)
    }

    /// Readies the memo for some states, if it has lately missed often.
    pub fn anticipate<'a>(&self, memo: &mut Memo, states: impl ExactSizeIterator<Item = &'a [u64]> + Clone) {
        let misses_often = memo.misses * STATES_FOR_A_MISS > states.len();
        memo.misses = 0;
        if misses_often {
            memo.prepare(&self.locals, &self.tuning);
            for (p, local) in self.locals.iter().enumerate() {
                memo.learn_ahead(p, local, states.clone(), &self.codec, &self.actions);
            }
        }
    }

    pub fn size(&self, digit: u32) -> u64 {
        self.sizes[digit as usize]
    }

    #[inline(always)]
    pub fn add(&self, changes: &[Change], state: &mut [u64]) {
        for &Change { digit, amount } in changes {
            let field = self.codec.fields[digit as usize];
            let size = self.size(digit);
            let sum = field.get(state) + amount;
            field.set(state, if sum >= size { sum - size } else { sum });
        }
    }

    #[inline(always)]
    fn pop(&self, changes: &[Change], state: &mut [u64]) {
        for &Change { digit, amount } in changes {
            let field = self.codec.fields[digit as usize];
            if let Some(queue) = &self.channels[digit as usize] {
                field.set(state, queue.without(field.get(state) as i64, amount as i64) as u64);
            }
        }
    }

    pub fn expand(
        &self,
        memo: &mut Memo,
        extension: &Extension,
        state: &[u64],
        out: &mut Successors,
    ) -> Result<(), ExpandError> {
        let mut expansion = self.begin(memo, extension, state, out)?;
        let count = expansion.out.enabled.len();
        match self.scheduler {
            _ if count == 0 => {}
            Scheduler::Central => expansion.singles(),
            Scheduler::Synchronous => expansion.steps_of(count, 0, 0, None)?,
            Scheduler::Distributed | Scheduler::LocallyCentral => {
                expansion.singles();
                // Counters and rounds see every mover.
                if expansion.out.detail != Detail::Steps && extension.product == Product::default() {
                    expansion.drop_idle_nodes();
                }
                for movers in 2..=expansion.out.enabled.len() {
                    expansion.steps_of(movers, 0, 0, None)?;
                }
            }
        }
        expansion.finish();
        Ok(())
    }

    #[inline(always)]
    pub fn push_after(&self, memo: &Memo, effect: &Effect, state: &[u64], states: &mut Vec<u64>) {
        let start = states.len();
        states.extend_from_slice(state);
        let after = &mut states[start..][..state.len()];
        self.add(&memo.changes[effect.adds.clone()], after);
        self.pop(&memo.changes[effect.pops.clone()], after);
    }

    /// The outcomes of one step, each as the state after it and the unrolled outcome of each mover.
    pub fn follow(
        &self,
        extension: &Extension,
        state: &[u64],
        choices: &[(usize, usize)],
    ) -> Option<Vec<(Vec<u64>, Vec<usize>)>> {
        let mut memo = self.memo();
        let mut out = Successors::default();
        let mut expansion = self.begin(&mut memo, extension, state, &mut out).ok()?;
        let mut outcomes = vec![Vec::new()];
        for &(node, choice) in choices {
            let moves = expansion.out.enabled.iter().find(|enabled| enabled.0 == node)?.1;
            let picked =
                (moves.start as usize..moves.end as usize).find(|&at| expansion.memo.moves[at].choice == choice)?;
            expansion.out.picked.push(picked);
            let effects = &expansion.memo.effects[expansion.memo.moves[picked].effects.clone()];
            if outcomes.len() * effects.len() > MAX_SUCCESSORS >> 4 {
                return None;
            }
            let longer = |before: &Vec<usize>| {
                effects.iter().map(|effect| [before, &[effect.outcome][..]].concat()).collect::<Vec<_>>()
            };
            outcomes = outcomes.iter().flat_map(longer).collect();
        }
        expansion.emit(choices.iter().fold(0, |movers, choice| movers | 1 << choice.0), 0);
        expansion.finish();
        Some(out.states.chunks(extension.words()).map(<[u64]>::to_vec).zip(outcomes).collect())
    }

    #[inline(always)]
    fn begin<'a>(
        &'a self,
        memo: &'a mut Memo,
        extension: &'a Extension,
        state: &'a [u64],
        out: &'a mut Successors,
    ) -> Result<Expansion<'a>, ExpandError> {
        memo.prepare(&self.locals, &self.tuning);
        out.enabled.clear();
        out.picked.clear();
        out.movers.clear();
        let mut enabled = 0;
        for p in 0..self.nodes() {
            match self.look_up(memo, p, state) {
                MoveRange::FAILS => return Err(ExpandError::ModelError),
                moves if moves.start < moves.end => {
                    out.enabled.push((p, moves));
                    enabled |= 1 << p;
                }
                _ => {}
            }
        }
        out.barred.clear();
        if let Some(bound) = extension.product.bound {
            out.barred.resize(self.nodes(), 0);
            for p in members(enabled) {
                for q in members(enabled) {
                    out.barred[q] |= Nodes::from(extension.counter(state, p, q) == bound) << p;
                }
            }
        }
        Ok(Expansion { generator: self, first: out.states.len(), memo, extension, state, out, enabled, effort: 0 })
    }
}

struct Expansion<'a> {
    generator: &'a SuccessorGenerator,
    memo: &'a mut Memo,
    extension: &'a Extension,
    state: &'a [u64],
    out: &'a mut Successors,
    enabled: Nodes,
    /// Where this state's successors start.
    first: usize,
    /// The sets of movers tried and the successors made since the last look at the budget.
    effort: usize,
}

impl Expansion<'_> {
    #[inline(always)]
    fn is_allowed(&self, movers: Nodes) -> bool {
        self.out.barred.is_empty() || members(movers).all(|q| self.out.barred[q] & !movers == 0)
    }

    #[inline(always)]
    fn singles(&mut self) {
        match self.state.len() {
            1 => self.singles_of_width(1),
            2 => self.singles_of_width(2),
            width => self.singles_of_width(width),
        }
    }

    #[inline(always)]
    fn singles_of_width(&mut self, width: usize) {
        let state = &self.state[..width];
        for place in 0..self.out.enabled.len() {
            let (p, moves) = self.out.enabled[place];
            if !self.is_allowed(1 << p) {
                continue;
            }
            for picked in moves.start as usize..moves.end as usize {
                let step = &self.memo.moves[picked];
                let before = self.out.states.len();
                for effect in &self.memo.effects[step.effects.clone()] {
                    self.generator.push_after(self.memo, effect, state, &mut self.out.states);
                }
                self.record(1 << p, step.satisfies, step.action, before);
            }
        }
    }

    /// Leaves the nodes whose moves all change nothing out of the steps that follow.
    #[inline(always)]
    fn drop_idle_nodes(&mut self) {
        let moves = &self.memo.moves;
        self.out
            .enabled
            .retain(|(_, own)| moves[own.start as usize..own.end as usize].iter().any(|made| !made.is_idle));
    }

    /// The steps that add so many more movers, from a place among the enabled nodes onwards.
    fn steps_of(&mut self, more: usize, from: usize, movers: Nodes, action: Option<u32>) -> Result<(), ExpandError> {
        self.spend(1, 0)?;
        if more == 0 {
            let outcomes =
                self.out.picked.iter().fold(1, |all: usize, &at| all.saturating_mul(self.memo.moves[at].effects.len()));
            if outcomes.saturating_add((self.out.states.len() - self.first) / self.state.len()) > MAX_SUCCESSORS {
                return Err(ExpandError::ResourceLimit(too_many_successors()));
            }
            if self.is_allowed(movers) {
                self.spend(0, outcomes)?;
                self.emit(movers, action.unwrap_or(0));
            }
            return Ok(());
        }
        for place in from..=self.out.enabled.len() - more {
            let (p, moves) = self.out.enabled[place];
            if separates_neighbors(self.generator.scheduler) && self.generator.locals[p].node.adjacent & movers != 0 {
                continue;
            }
            for picked in moves.start as usize..moves.end as usize {
                let single = self.memo.moves[picked].action;
                let longer = match action.filter(|_| self.out.keeps_steps()) {
                    Some(before) => *self.memo.joined.entry((before, single)).or_insert_with(|| {
                        self.generator.actions.write().unwrap_or_else(PoisonError::into_inner).join(before, single)
                    }),
                    None => single,
                };
                self.out.picked.push(picked);
                self.steps_of(more - 1, place + 1, movers | 1 << p, Some(longer))?;
                self.out.picked.pop();
            }
        }
        Ok(())
    }

    /// One state can have millions of steps, so the budget is looked at on the way through them.
    #[inline(always)]
    fn spend(&mut self, tries: usize, successors: usize) -> Result<(), ExpandError> {
        self.effort += tries + successors;
        if self.effort < EFFORT_BETWEEN_LOOKS {
            Ok(())
        } else {
            self.check_budget(successors).map_err(ExpandError::ResourceLimit)
        }
    }

    #[cold]
    fn check_budget(&mut self, successors: usize) -> Result<(), ResourceLimit> {
        self.effort = 0;
        // Each thread may be doing the same.
        let words = self.out.states.len() + successors * self.state.len();
        let bytes = (BYTES_OF_A_LISTED_WORD * words + self.memo.bytes() + self.generator.actions().bytes()) as u128;
        self.generator.budget.afford(bytes * rayon::current_num_threads() as u128)?;
        ensure_allocatable(bytes)?;
        self.generator.budget.check_cancelled()
    }

    /// Appends every combination of the picked moves' outcomes.
    fn emit(&mut self, movers: Nodes, action: u32) {
        let before = self.out.states.len();
        let Self { generator, memo, out, state, .. } = self;
        let width = state.len();
        let effects_of = |picked: usize| &memo.effects[memo.moves[picked].effects.clone()];
        // The last mover's outcome changes fastest, so each earlier mover repeats all that the later ones have made.
        out.states.extend(state.iter().copied());
        let mut has_pops = false;
        for &picked in out.picked.iter().rev() {
            let effects = effects_of(picked);
            let made = out.states.len() - before;
            for _ in 1..effects.len() {
                out.states.extend_from_within(before..before + made);
            }
            for (copy, effect) in effects.iter().enumerate() {
                has_pops |= !effect.pops.is_empty();
                let first = before + copy * made;
                let mut at = first;
                while at < first + made {
                    generator.add(&memo.changes[effect.adds.clone()], &mut out.states[at..at + width]);
                    at += width;
                }
            }
        }
        // A send's amount assumes the length from before the step, so pops come last.
        if has_pops {
            for (mut combination, after) in out.states[before..].chunks_exact_mut(width).enumerate() {
                for effects in out.picked.iter().rev().map(|&picked| effects_of(picked)) {
                    generator.pop(&memo.changes[effects[combination % effects.len()].pops.clone()], after);
                    combination /= effects.len();
                }
            }
        }
        let satisfies = out.picked.iter().fold(0, |all, &picked| all | memo.moves[picked].satisfies);
        self.record(movers, satisfies, action, before);
    }

    #[inline(always)]
    fn record(&mut self, movers: Nodes, satisfies: Constraints, action: u32, before: usize) {
        let in_product = self.extension.product != Product::default();
        if self.out.keeps_steps() || in_product {
            let outcomes = (self.out.states.len() - before) / self.state.len();
            if self.out.keeps_steps() {
                self.out.steps.push((action, outcomes as u32));
            }
            if in_product {
                self.out.movers.extend(std::iter::repeat_n((movers, satisfies), outcomes));
            }
        }
    }

    /// Brings the counters and the pending nodes of the successors up to date.
    #[inline(always)]
    fn finish(self) {
        let Self { generator, memo, extension, state, out, enabled, first, .. } = self;
        if out.movers.is_empty() {
            return;
        }
        let satisfiable = |memo: &Memo, moves: MoveRange| -> Constraints {
            // Nothing is known of a node that fails, and the search will stop there.
            let moves = memo.moves.get(moves.start as usize..moves.end as usize).unwrap_or_default();
            moves.iter().fold(0, |all, made| all | made.satisfies)
        };
        // A Byzantine node satisfies nothing, so no round and no counter waits for it, and its move begins no round.
        let owed = out.enabled.iter().fold(0, |all, &(_, moves)| all | satisfiable(memo, moves));
        let correct = owed as Nodes & enabled;
        let awaits_rules =
            extension.product.awaited.checked_shr(generator.nodes() as u32).is_some_and(|rules| rules != 0);
        let pending_before = extension.pending(state);
        for (after, &(movers, satisfied)) in out.states[first..].chunks_exact_mut(state.len()).zip(&out.movers) {
            // A node that moves may still have a fair rule that waits.
            let may_wait = if awaits_rules { correct } else { correct & !movers };
            let mut waiting = 0;
            for p in members(may_wait) {
                let moves = generator.look_up(memo, p, after);
                waiting |= satisfiable(memo, moves) & !satisfied;
            }
            if extension.product.bound.is_some() {
                extension.count_step(after, movers, enabled, waiting as Nodes);
            }
            let begins_round = pending_before == 0 && satisfied != 0;
            let pending = if begins_round { owed } else { pending_before };
            extension.set_pending(after, pending & waiting & extension.product.awaited);
        }
    }
}
