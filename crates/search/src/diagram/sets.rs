//! The questions about sets of states that diagrams are asked, and how much work each may take.

use std::sync::Arc;

use stabcheck_ground::{Op, Term};
use stabcheck_lang::{Fairness, Scheduler};
use stabcheck_verdict::{Budget, Phase, ensure_allocatable};

use super::bits::Blocks;
use super::levels::Levels;
use super::relation;
use super::terms::Compiler;
use crate::base::set::Set;
use crate::dense::Layout;
use crate::system::System;
use crate::system::survey;
use crate::tuning::{Path, Tuning};
use stabcheck_diagram::Operations;
use stabcheck_diagram::{Diagram, FALSE, Forest, TRUE};

/// A larger digit makes branches that are too wide. No smaller one is ever split.
const MAX_SIZE: u64 = 256;
/// What the diagrams may hold however small the sets of bits are.
const LEAST_BYTES: u64 = 3 << 20;
/// What a fixpoint may add to the relation, unless the sets of bits are huge.
const CACHED_BYTES: u64 = 16 << 20;
/// In multiples of the relation's bytes. In the benchmarks, the fixpoints that finish have twice as much or more.
const ROOM_FOR_PRODUCTS: u64 = 8;
/// A pass over the bits tries about so many steps in the time of one unit of work.
const STEPS_FOR_A_UNIT: f64 = 48.0;
/// Building the relation may take the work of so many turns of a fixpoint, and a fixpoint that of so many.
const TURNS_TO_BUILD: u64 = 4;
const TURNS_IN_ALL: u64 = 32;

#[derive(Clone, Copy)]
struct Relation {
    /// See [`relation::steps`].
    steps: Diagram,
    /// The same without the states after, without those and the decisions, and without just the decisions.
    decisions: Diagram,
    enabled: Diagram,
    edges: Diagram,
}

/// See [`Diagrams::prob0e`].
pub enum Prob0e {
    Exactly(Set),
    /// A set that has every end component.
    EndComponentsWithin(Set),
}

enum Steps {
    Unbuilt,
    Built(Relation),
    /// For the relation or for a fixpoint, after which no other is tried.
    TooLarge,
}

pub struct Diagrams {
    forest: Forest,
    operations: Operations,
    levels: Levels,
    layout: Arc<Layout>,
    scheduler: Scheduler,
    steps: Steps,
    /// The diagrams from before this age are the relation's.
    settled: Diagram,
    /// About as dear as one pass over the bits.
    work_of_a_turn: u64,
    memory: u64,
    tuning: Tuning,
    budget: Budget,
}

impl Diagrams {
    /// `None` if the system is too small to gain, or does not suit them.
    pub fn new(system: &System, layout: Arc<Layout>, scheduler: Scheduler, budget: &Budget) -> Option<Self> {
        let tuning = system.tuning.clone();
        let states = system.states() as u64;
        let is_too_wide = |&size: &u64| size > MAX_SIZE;
        // Passes over single moves are so cheap that only a far larger space repays a try.
        let fewest = tuning.diagram_states.saturating_mul(if scheduler.moves_several() { 1 } else { 32 });
        if states < fewest || system.sizes().iter().any(is_too_wide) {
            return None;
        }
        let levels = Levels::new(system);
        // No more than two of the sets that they stand in for.
        let memory = budget.memory.min((states / 4).max(LEAST_BYTES));
        let forest = Forest::new(levels.sizes.clone(), Budget { memory, ..budget.clone() });
        let steps_of_a_state = if scheduler.moves_several() { survey::sets_of_movers(system) } else { 1.0 };
        let work_of_a_turn = (states as f64 * steps_of_a_state / STEPS_FOR_A_UNIT) as u64;
        Some(Self {
            settled: forest.age(),
            forest,
            memory,
            operations: Operations::default(),
            levels,
            layout,
            scheduler,
            steps: Steps::Unbuilt,
            work_of_a_turn: work_of_a_turn.max(tuning.diagram_work),
            tuning,
            budget: budget.clone(),
        })
    }

    /// The states where a term holds.
    pub fn select(&mut self, system: &System, term: Term) -> Option<Set> {
        self.answer(|this| this.compile(system, term))
    }

    /// The states where `before` holds that have a step which may make `after` hold.
    pub fn predecessors(&mut self, system: &System, before: Term, after: Term) -> Option<Set> {
        let relation = self.relation(system)?;
        self.answer(|this| {
            let (before, after) = (this.compile(system, before)?, this.compile(system, after)?);
            this.forest.within(this.work_of_a_turn, |forest| {
                let steps = forest.before(relation.edges, after, &this.levels.is_after);
                Some(forest.and(before, steps))
            })
        })
    }

    /// The states that a run from a start can reach, going no further from where `stop` holds.
    pub fn reachable(&mut self, system: &System, starts: Term, stop: Term) -> Option<Set> {
        let relation = self.relation(system)?;
        self.answer(|this| {
            let (starts, stop) = (this.compile(system, starts)?, this.compile(system, stop)?);
            let reached = this.fixpoint(starts, |forest, _, levels, reached| {
                let open = forest.without(reached, stop);
                let next = forest.after(relation.edges, open, &levels.is_after);
                forest.or(reached, next)
            });
            if reached.is_none() {
                this.steps = Steps::TooLarge;
            }
            reached
        })
    }

    /// What can be said of the states from which some scheduler reaches the target with probability 0. Of all
    /// kinds of fairness it heeds only `random`.
    pub fn prob0e(&mut self, system: &System, target: Term, fairness: Fairness) -> Option<Prob0e> {
        let relation = self.relation(system)?;
        let mut is_exact = true;
        let set = self.answer(|this| {
            let goal = this.compile(system, target)?;
            if this.tuning.tries_whole_target
                && this.has_room_for_products()
                && let Some(drawn) = this.drawn_to(goal, relation, fairness)
            {
                return this.forest.within(this.work_of_a_turn, |forest| Some(forest.without(TRUE, drawn)));
            }
            (is_exact, this.steps) = (false, Steps::TooLarge);
            let (Op::And(parts), false) = (system.terms.op(target), fairness.is_random()) else { return None };
            this.climb(system, parts, relation)
        })?;
        Some(if is_exact { Prob0e::Exactly(set) } else { Prob0e::EndComponentsWithin(set) })
    }

    /// The goal, and each state that has a step and whose every step may end in such a state. Under `random`
    /// fairness one step that may is enough.
    fn drawn_to(&mut self, goal: Diagram, relation: Relation, fairness: Fairness) -> Option<Diagram> {
        let Relation { steps, decisions, enabled, edges } = relation;
        let is_decision = self.is_decision();
        self.fixpoint(goal, |forest, operations, levels, drawn| {
            if fairness.is_random() {
                let more = forest.before(edges, drawn, &levels.is_after);
                return forest.or(drawn, more);
            }
            let escapes = if steps == edges {
                let outside = forest.without(TRUE, drawn);
                forest.before(edges, outside, &levels.is_after)
            } else {
                let risky = forest.before(steps, drawn, &levels.is_after);
                let safe = forest.without(decisions, risky);
                forest.exists(operations.fresh(), safe, &|level| is_decision[level as usize])
            };
            let more = forest.without(enabled, escapes);
            forest.or(drawn, more)
        })
    }

    /// Where all end components are, by the convergence stairs that a target's conjuncts often make. If no step
    /// leaves a conjunct and no trap avoids it, they all lie inside it, and the next is asked about only there.
    /// A conjunct reads few digits, so its diagrams may be small where the whole target's are not.
    fn climb(&mut self, system: &System, conjuncts: &[Term], mut relation: Relation) -> Option<Diagram> {
        let (last, work) = (self.forest.work + TURNS_IN_ALL * self.work_of_a_turn / 2, self.work_of_a_turn);
        let mut within = TRUE;
        let mut ascend = |this: &mut Self, conjunct| {
            let stair = this.compile(system, conjunct).filter(|_| this.forest.work < last)?;
            let since = this.forest.age();
            let is_closed = this.forest.within(work, |forest| {
                let outside = forest.without(TRUE, stair);
                let leaving = forest.before(relation.edges, outside, &this.levels.is_after);
                Some(forest.and(stair, leaving) == FALSE)
            })?;
            let mut kept = [within, relation.steps, relation.decisions, relation.enabled, relation.edges];
            if is_closed {
                // A deadlock is in no end component, and the states below the earlier stairs have no steps here.
                let goal = this.forest.within(work, |forest| {
                    let stuck = forest.without(within, relation.enabled);
                    Some(forest.or(stair, stuck))
                })?;
                let drawn = this.drawn_to(goal, relation, Fairness::Unfair)?;
                kept = this.forest.within(work, |forest| {
                    let is_reached = forest.without(within, drawn) == FALSE;
                    Some(if is_reached { kept.map(|diagram| forest.and(diagram, stair)) } else { kept })
                })?;
            }
            this.forest.keep_only(since, &mut kept);
            [within, relation.steps, relation.decisions, relation.enabled, relation.edges] = kept;
            this.leave_room();
            Some(())
        };
        conjuncts.iter().try_for_each(|&conjunct| ascend(self, conjunct));
        self.leave_room();
        (within != TRUE).then(|| self.tuning.note(Path::Stairs)).map(|()| within)
    }

    /// Limits what the next operations may add. Large diagrams are slow, for want of cache.
    fn leave_room(&mut self) {
        self.forest.allow(self.memory.min(self.forest.bytes() + CACHED_BYTES.max(self.memory / 16)));
    }

    /// A product of the relation with a set that reads every digit takes many times the relation's memory. With
    /// less room than that, a fixpoint would only fill it and give up.
    fn has_room_for_products(&self) -> bool {
        let relation = u64::from(self.forest.cells_before(self.settled)) * size_of::<Diagram>() as u64;
        ROOM_FOR_PRODUCTS * relation <= self.forest.allowance().saturating_sub(self.forest.bytes())
    }

    fn is_decision(&self) -> Vec<bool> {
        let mut is_decision = vec![true; self.levels.sizes.len()];
        self.levels.digits.iter().for_each(|&level| is_decision[level as usize..][..2].fill(false));
        is_decision
    }

    fn compile(&mut self, system: &System, term: Term) -> Option<Diagram> {
        let since = self.forest.age();
        let work = (system.states() as u64 / 32).max(self.tuning.diagram_work);
        let mut kept = [self.forest.within(work, |forest| {
            Compiler::new(forest, &mut self.operations, &self.levels, &system.terms).compile(term)
        })?];
        self.forest.keep_only(since, &mut kept);
        Some(kept[0])
    }

    fn relation(&mut self, system: &System) -> Option<Relation> {
        if matches!(self.steps, Steps::Unbuilt) {
            self.budget.enter(Phase::Diagrams);
            let is_decision = self.is_decision();
            let built = self.forest.within(TURNS_TO_BUILD * self.work_of_a_turn, |forest| {
                let mut compiler = Compiler::new(forest, &mut self.operations, &self.levels, &system.terms);
                let steps = relation::steps(&mut compiler, system, self.scheduler)?;
                let decisions = compiler.exists(steps, |level| self.levels.is_after[level as usize]);
                let [enabled, edges] =
                    [decisions, steps].map(|part| compiler.exists(part, |level| is_decision[level as usize]));
                Some(vec![steps, decisions, enabled, edges])
            });
            let mut kept = built.unwrap_or_default();
            self.forest.keep_only(self.settled, &mut kept);
            self.settled = self.forest.age();
            self.leave_room();
            self.steps = match kept[..] {
                [steps, decisions, enabled, edges] => Steps::Built(Relation { steps, decisions, enabled, edges }),
                _ => Steps::TooLarge,
            };
        }
        match self.steps {
            Steps::Built(relation) => Some(relation),
            Steps::Unbuilt | Steps::TooLarge => None,
        }
    }

    fn fixpoint(
        &mut self,
        mut set: Diagram,
        turn: impl Fn(&mut Forest, &mut Operations, &Levels, Diagram) -> Diagram,
    ) -> Option<Diagram> {
        self.budget.enter(Phase::Diagrams);
        let (since, last) = (self.forest.age(), self.forest.work + TURNS_IN_ALL * self.work_of_a_turn);
        let (mut live, crowded) = (0, self.forest.bytes().midpoint(self.forest.allowance()));
        while self.forest.work < last {
            let next = self.forest.within(self.work_of_a_turn, |forest| {
                Some(turn(forest, &mut self.operations, &self.levels, set)).filter(|_| forest.spend(1))
            });
            let Some(next) = next else { break };
            if next == set {
                self.tuning.note(Path::Diagrams);
                return Some(set);
            }
            let mut kept = [next];
            let held = self.forest.age() - since;
            // Dropping costs as much as all that is kept, and it empties the cache.
            if held > 4 * live + self.forest.cells_before(since).min(1 << 20) || self.forest.bytes() > crowded {
                self.forest.keep_only(since, &mut kept);
                live = self.forest.age() - since;
            }
            [set] = kept;
        }
        self.tuning.note(Path::DiagramsOutgrown);
        self.forest.keep_only(since, &mut []);
        None
    }

    /// Turns a diagram into bits, and drops all that was made on the way.
    fn answer(&mut self, find: impl FnOnce(&mut Self) -> Option<Diagram>) -> Option<Set> {
        let found = find(self);
        let Self { forest, operations, levels, layout, .. } = self;
        let blocks = found.and_then(|set| {
            ensure_allocatable((layout.blocks() * layout.words * 8) as u128).ok()?;
            forest.within(self.work_of_a_turn, |forest| Some(Blocks::new(forest, operations, levels, layout, set)))
        });
        let set = blocks.map(|blocks| blocks.to_set(forest, levels, layout));
        match self.steps {
            Steps::Built(_) => forest.keep_only(self.settled, &mut []),
            Steps::Unbuilt | Steps::TooLarge => {
                forest.clear();
                self.settled = forest.age();
            }
        }
        set
    }
}
