//! The steps of a system under one scheduler, and the fixpoints over them.
//!
//! What can be reached is found by *chaining*: each node's own moves are followed as far as they go before the next
//! node's are. Steps of several nodes are far dearer, and are tried only when single moves add nothing more.

use dashu_int::UBig;
use stabcheck_ground::{Op, Term};
use stabcheck_lang::{Fairness, Scheduler};

use super::arena::{Arena, Diagram, Outgrown};
use super::image::Labels;
use super::terms::Compiler;
use super::transition::{Transition, TransitionBuilder};
use crate::mdp::Constraints;
use crate::system::System;
use crate::system::scheduling::moves_all_enabled;
use crate::tuning::MOST_EXTENSIONS;

pub struct DiagramSteps {
    arena: Arena,
    scheduler: Scheduler,
    /// The moves of each node, if a node may move alone. Then comes the joint transition, once it has been added.
    transitions: Vec<Transition>,
    singles: usize,
    /// The states whose steps the joint transition has. It is far smaller for the reachable ones than for all.
    covered: Diagram,
    is_settled: bool,
    has_coins: bool,
}

/// Given the number of a transition and a set, the states that it adds.
type Widening<'a> = dyn FnMut(usize, &Diagram) -> Result<Diagram, Outgrown> + 'a;

/// A fairness constraint.
struct Constraint {
    node: usize,
    enabled: Diagram,
    /// The labels that satisfy it.
    labels: Diagram,
}

impl DiagramSteps {
    /// Only the moves of single nodes, which are all steps just under the central scheduler.
    pub fn of_single_moves(compiler: &mut Compiler, system: &System, scheduler: Scheduler) -> Result<Self, Outgrown> {
        let arena = compiler.arena.clone();
        let mut transitions = Vec::new();
        if !moves_all_enabled(scheduler) {
            let mut builder = TransitionBuilder::new(compiler, system, scheduler)?;
            for p in 0..system.nodes.len() {
                transitions.push(builder.transition(vec![p], &arena.constant(true))?);
            }
        }
        compiler.forget();
        arena.settle();
        let singles = transitions.len();
        let covered = arena.constant(!scheduler.moves_several());
        Ok(Self { arena, scheduler, transitions, singles, covered, is_settled: true, has_coins: system.has_coins() })
    }

    /// Whether it has every step from some states.
    pub fn covers(&self, states: &Diagram) -> Result<bool, Outgrown> {
        Ok(states.without(&self.covered)?.is_empty())
    }

    /// Adds the steps of several nodes from some states, unless it has them.
    fn cover(&mut self, compiler: &mut Compiler, system: &System, states: &Diagram) -> Result<(), Outgrown> {
        let new = states.without(&self.covered)?;
        if new.is_empty() {
            return Ok(());
        }
        let covered = self.covered.or(&new)?;
        let more = if self.scheduler == Scheduler::Distributed && !self.has_coins && self.has_private_digits() {
            Transition::of_any_movers(&self.arena, &self.transitions[..self.singles], &new)?
        } else {
            self.labelled_joint(compiler, system, &new)?
        };
        match self.transitions.get_mut(self.singles) {
            Some(joint) => joint.extend(&more)?,
            None => self.transitions.push(more),
        }
        self.covered = covered;
        self.is_settled = false;
        Ok(())
    }

    /// Must come before any fixpoint among these states.
    pub fn prepare(&mut self, compiler: &mut Compiler, system: &System, states: &Diagram) -> Result<(), Outgrown> {
        self.cover(compiler, system, states)?;
        if !self.is_settled {
            compiler.forget();
            self.arena.settle();
            self.is_settled = true;
        }
        Ok(())
    }

    fn has_private_digits(&self) -> bool {
        self.arena.levels().writers.iter().all(|writers| writers.len() <= 1)
    }

    fn labelled_joint(
        &self,
        compiler: &mut Compiler,
        system: &System,
        states: &Diagram,
    ) -> Result<Transition, Outgrown> {
        TransitionBuilder::new(compiler, system, self.scheduler)?.transition((0..system.nodes.len()).collect(), states)
    }

    /// Makes the joint transition say who moves.
    fn add_labels(&mut self, compiler: &mut Compiler, system: &System) -> Result<(), Outgrown> {
        if self.transitions.get(self.singles).is_some_and(|joint| !joint.has_labels()) {
            self.transitions[self.singles] = self.labelled_joint(compiler, system, &self.covered)?;
            self.is_settled = false;
        }
        Ok(())
    }

    /// The numbers of some transitions that together have every step.
    fn needed(&self) -> std::ops::Range<usize> {
        let has_joint = self.transitions.len() > self.singles;
        (if has_joint { self.singles } else { 0 })..self.transitions.len()
    }

    /// The smallest set that has this one, and to which `more` adds nothing by the moves of any one node.
    fn chain(&self, mut set: Diagram, more: &mut Widening<'_>) -> Result<Diagram, Outgrown> {
        let mut node = 0;
        let mut idle_nodes = 0;
        while idle_nodes < self.singles {
            let wider = set.or(&more(node, &set)?)?;
            if wider == set {
                idle_nodes += 1;
                node = (node + 1) % self.singles;
            } else {
                idle_nodes = 0;
                set = wider;
            }
        }
        Ok(set)
    }

    /// The same for all transitions.
    fn close(&self, mut set: Diagram, more: &mut Widening<'_>) -> Result<Diagram, Outgrown> {
        loop {
            set = self.chain(set, more)?;
            if self.transitions.len() == self.singles {
                return Ok(set);
            }
            let wider = set.or(&more(self.singles, &set)?)?;
            if wider == set {
                return Ok(set);
            }
            set = wider;
        }
    }

    /// What the starts lead to. `watch` sees the set as it grows.
    pub fn reachable(
        &mut self,
        compiler: &mut Compiler,
        system: &System,
        mut reached: Diagram,
        mut watch: impl FnMut(&Diagram) -> Result<(), Outgrown>,
    ) -> Result<Diagram, Outgrown> {
        let mut extensions = 0;
        loop {
            reached = self.chain(reached, &mut |node, reached| {
                watch(reached)?;
                self.transitions[node].after(reached)
            })?;
            if !self.scheduler.moves_several() || self.is_closed_node_by_node(&reached)? {
                return Ok(reached);
            }
            watch(&reached)?;
            extensions += 1;
            let covers_all = self.singles == 0 || extensions > MOST_EXTENSIONS;
            self.cover(compiler, system, &if covers_all { self.arena.constant(true) } else { reached.clone() })?;
            let wider = reached.or(&self.successors(&reached)?)?;
            if wider == reached {
                return Ok(reached);
            }
            reached = wider;
        }
    }

    /// Whether a set that single moves do not leave allows each node's own digits whatever the others' are. Then no
    /// step of several nodes leaves it either.
    fn is_closed_node_by_node(&self, set: &Diagram) -> Result<bool, Outgrown> {
        if self.singles == 0 || !self.has_private_digits() {
            return Ok(false);
        }
        let writers = &self.arena.levels().writers;
        let mut product = UBig::ONE;
        for writer in (0..self.singles).map(Some).chain([None]) {
            let digits = (0..writers.len()).filter(|&digit| writers[digit].first().copied() == writer);
            product *= set.valuations(&Vec::from_iter(digits))?;
        }
        Ok(product == set.count())
    }

    /// A set, and the states from which a run may reach it without leaving `within`.
    pub fn reaching(&self, set: Diagram, within: &Diagram) -> Result<Diagram, Outgrown> {
        self.close(set, &mut |transition, set| self.transitions[transition].before(set, within))
    }

    /// The states that some step gives.
    fn union(&self, mut of: impl FnMut(&Transition) -> Result<Diagram, Outgrown>) -> Result<Diagram, Outgrown> {
        let mut union = self.arena.constant(false);
        for transition in &self.transitions[self.needed()] {
            union = union.or(&of(transition)?)?;
        }
        Ok(union)
    }

    fn successors(&self, set: &Diagram) -> Result<Diagram, Outgrown> {
        self.union(|transition| transition.after(set))
    }

    /// The states of `sources` that have a step which may end in the target.
    pub fn predecessors(&self, sources: &Diagram, target: &Diagram) -> Result<Diagram, Outgrown> {
        self.union(|transition| transition.before(target, sources))
    }

    /// The states of `sources` that have a step in which a term holds. Its conjuncts that need no step must hold in them.
    pub fn with_step(
        &mut self,
        compiler: &mut Compiler,
        system: &System,
        sources: &Diagram,
        step: Term,
    ) -> Result<Diagram, Outgrown> {
        // What is said only of the state after the step is kept out of the relation, whose product with it may be large.
        let mut target = compiler.arena.constant(true);
        let mut mixed = Vec::new();
        for conjunct in system.conjuncts(step) {
            let terms = &system.terms;
            match *terms.op(conjunct) {
                Op::Next(after) => target = target.and(&compiler.of_state(system, after)?)?,
                Op::Not(inner) if let Op::Next(after) = *terms.op(inner) => {
                    target = target.without(&compiler.of_state(system, after)?)?;
                }
                _ if system.is_of_steps(conjunct) => mixed.push(conjunct),
                _ => {}
            }
        }
        if mixed.is_empty() {
            return self.predecessors(sources, &target);
        }
        self.add_labels(compiler, system)?;
        self.union(|transition| {
            let Transition { movers, frame, .. } = transition;
            let mut steps = transition.labelled().clone();
            for &conjunct in &mixed {
                steps = steps.and(&compiler.of_step(system, conjunct, frame, movers)?)?;
            }
            steps.before(frame, &target, sources, Labels::Hidden)
        })
    }

    /// The largest trap inside a set.
    pub fn trap(&self, set: Diagram) -> Result<Diagram, Outgrown> {
        self.trap_within(set, &self.arena.constant(true))
    }

    /// The same, with images that are confined to a region around the set. If they were confined to the set itself,
    /// which shrinks in each turn, they would miss the cache far more often.
    pub fn trap_within(&self, mut set: Diagram, region: &Diagram) -> Result<Diagram, Outgrown> {
        let anywhere = self.arena.constant(true);
        loop {
            let staying = if self.has_coins {
                self.union(|transition| transition.before_by(&anywhere, &transition.never_leaving(&set, region)?))?
            } else {
                self.predecessors(region, &set)?
            };
            let smaller = set.and(&staying)?;
            if smaller == set {
                return Ok(set);
            }
            set = smaller;
        }
    }

    /// The largest part of a trap in which the scheduler can keep a run for ever and be fair, and can also come to
    /// `again` from everywhere. It has every fair end component that meets `again`, and each of its states leads to one.
    ///
    /// This is the fixpoint of Emerson and Lei, with only the steps that stay whichever way the coins fall.
    pub fn fair_trap(
        &mut self,
        compiler: &mut Compiler,
        system: &System,
        fairness: Fairness,
        mut trap: Diagram,
        again: Option<&Diagram>,
    ) -> Result<Diagram, Outgrown> {
        let mut constraints = Vec::new();
        if fairness.forbids_starvation() && !trap.is_empty() {
            self.add_labels(compiler, system)?;
            constraints = Constraint::all(compiler, system)?;
        }
        // Each demand in turn narrows the trap, until all have been met since it last changed.
        let demands = constraints.len() + usize::from(again.is_some());
        let mut met = 0;
        let mut demand = 0;
        let mut staying = StayingSteps::new(self, &trap)?;
        while met < demands && !trap.is_empty() {
            let kept = match (constraints.get(demand), again) {
                (Some(constraint), _) if fairness == Fairness::Weak => {
                    staying.reaching(staying.satisfying(constraint)?.or(&trap.without(&constraint.enabled)?)?)?
                }
                (Some(constraint), _) => {
                    staying.reaching(staying.satisfying(constraint)?)?.or(&trap.without(&constraint.enabled)?)?
                }
                (None, again) => staying.reaching(trap.and(again.unwrap_or(&trap))?)?,
            };
            if kept == trap {
                met += 1;
            } else {
                trap = self.trap(kept)?;
                staying = StayingSteps::new(self, &trap)?;
                met = 0;
            }
            demand = (demand + 1) % demands;
        }
        Ok(trap)
    }
}

impl Constraint {
    fn all(compiler: &mut Compiler, system: &System) -> Result<Vec<Self>, Outgrown> {
        let mut constraints = Vec::new();
        for bit in 0..Constraints::BITS {
            for (p, node) in system.nodes.iter().enumerate() {
                let mut enabled = compiler.arena.constant(false);
                for choice in node.choices.iter().filter(|choice| choice.satisfies >> bit & 1 != 0) {
                    enabled = enabled.or(&compiler.of_state(system, choice.guard)?)?;
                }
                if !enabled.is_empty() {
                    let labels = compiler.takes(system, p, |choice| choice.satisfies >> bit & 1 != 0)?;
                    constraints.push(Self { node: p, enabled, labels });
                }
            }
        }
        Ok(constraints)
    }
}

/// The steps that stay in a trap whichever way the coins fall.
struct StayingSteps<'a> {
    steps: &'a DiagramSteps,
    trap: Diagram,
    /// For each transition, the states of the trap. With coins, each comes with the labels that are safe there.
    safe: Vec<Diagram>,
}

impl<'a> StayingSteps<'a> {
    fn new(steps: &'a DiagramSteps, trap: &Diagram) -> Result<Self, Outgrown> {
        let safe = |transition: &Transition| {
            if steps.has_coins { transition.never_leaving(trap, trap) } else { Ok(trap.clone()) }
        };
        Ok(Self { steps, trap: trap.clone(), safe: steps.transitions.iter().map(safe).collect::<Result<_, _>>()? })
    }

    /// The states that have such a step which satisfies a constraint.
    fn satisfying(&self, constraint: &Constraint) -> Result<Diagram, Outgrown> {
        let mut states = self.steps.arena.constant(false);
        for index in self.steps.needed() {
            let transition = &self.steps.transitions[index];
            if transition.movers.contains(&constraint.node) {
                states = states.or(&transition.before_by(&self.trap, &self.safe[index].and(&constraint.labels)?)?)?;
            }
        }
        Ok(states)
    }

    /// A part of the trap, and the states from which such steps may lead to it.
    fn reaching(&self, part: Diagram) -> Result<Diagram, Outgrown> {
        self.steps.close(part, &mut |index, set| {
            let transition = &self.steps.transitions[index];
            if *set == self.trap {
                Ok(set.clone())
            } else if self.steps.has_coins {
                transition.before_by(set, &self.safe[index])
            } else {
                transition.before(set, &self.trap)
            }
        })
    }
}
