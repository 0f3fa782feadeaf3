//! A space whose sets are decision diagrams.
//!
//! It lists no state, so it may be far larger than the memory, and it has no positions for a witness or a quantity.
//! It is tried before the spaces that list their states, for a share of what they would cost. What it leaves open
//! goes to one of those, with what it has [`Learnt`].

use dashu_int::UBig;
use hashbrown::HashMap;
use stabcheck_ground::{Op, Term};
use stabcheck_verdict::Phase;

use super::context::Context;
use super::learnt::{Ends, Learnt};
use crate::diagram::{Arena, Compiler, Diagram, DiagramSteps, Levels, Outgrown, Snapshot};
use crate::explicit::Product;
use crate::system::{System, survey};
use crate::tuning::{FastPath, Rival};

pub struct DiagramSpace<'a> {
    pub context: Context<'a>,
    arena: Arena,
    compiler: Compiler,
    /// What listing the states would cost, as far as they are known.
    rival: Rival,
    /// Built when they are first needed.
    steps: Option<DiagramSteps>,
    starts: Diagram,
    /// Known once [`DiagramSpace::follow_starts`] has succeeded.
    reachable: Option<Diagram>,
    /// Set once a fixpoint has outgrown its allowance, after which no other is tried.
    is_exhausted: bool,
    /// By their target.
    ends: HashMap<Term, Ends<Diagram>>,
}

fn saturated(count: UBig) -> u128 {
    count.try_into().unwrap_or(u128::MAX)
}

/// Brings the rival up to date with a set of reachable states.
fn size_up(rival: &mut Rival, system: &System, reached: &Diagram) -> Result<(), Outgrown> {
    rival.states = saturated(reached.count());
    rival.memo_operations = 0.0;
    for node in &system.nodes {
        let (digits, operations) = survey::work_of_moves(system, node);
        rival.memo_operations += saturated(reached.valuations(&digits)?) as f64 * operations;
    }
    Ok(())
}

impl<'a> DiagramSpace<'a> {
    /// Gives the context back if the system does not suit diagrams, or is too small to gain by them.
    pub fn new(context: Context<'a>, has_room_for_bits: bool) -> Result<Self, Box<Context<'a>>> {
        let Ok((compiler, starts, rival)) = Self::find_starts(&context, has_room_for_bits) else {
            return Err(context.into());
        };
        let arena = compiler.arena.clone();
        let ends = HashMap::new();
        Ok(Self { context, arena, compiler, rival, steps: None, starts, reachable: None, is_exhausted: false, ends })
    }

    fn find_starts(context: &Context<'_>, has_room_for_bits: bool) -> Result<(Compiler, Diagram, Rival), Outgrown> {
        let Context { problem, reduced, budget, .. } = context;
        let system = &reduced.system;
        let scheduler = problem.task.scheduler;
        let mut rival = Rival {
            states: if problem.ground.starts.is_some() { 0 } else { system.states() },
            steps_of_a_state: survey::steps_of_a_state(system, scheduler, survey::anywhere(system)),
            bits: has_room_for_bits.then(|| system.states()),
            table_operations: survey::table_operations(system),
            memo_operations: 0.0,
            has_starts: problem.ground.starts.is_some(),
            needs_fairness: problem.task.fairness.forbids_starvation() && context.needs.graph,
            memory: budget.memory,
            least_work: system.tuning.least_diagram_work,
        };
        if !rival.has_starts && !system.tuning.is_worth_diagrams(&rival) {
            return Err(Outgrown);
        }
        budget.enter(Phase::Diagrams);
        let arena = Arena::new(Levels::new(system).ok_or(Outgrown)?, rival.allowance(), budget);
        let mut compiler = Compiler::new(arena);
        let term = problem.ground.starts.map_or(Term::TRUE, |starts| reduced.term(starts.holds));
        let starts = compiler.of_state(system, term)?.and(&compiler.all_states(system)?)?;
        if starts.is_empty() {
            return Err(Outgrown);
        }
        if rival.has_starts {
            let draw = |number: usize| {
                let mut digit = 0;
                starts.draw(|values| {
                    digit += 1;
                    survey::arbitrary(number, digit) as usize % values
                })
            };
            rival.steps_of_a_state = survey::steps_of_a_state(system, scheduler, draw);
            size_up(&mut rival, system, &starts)?;
        }
        Ok((compiler, starts, rival))
    }

    /// How many states are known to be reachable.
    pub fn states(&self) -> u128 {
        self.rival.states
    }

    pub fn system(&self) -> &System {
        &self.context.reduced.system
    }

    /// Runs some operations on a fresh allowance.
    pub fn attempt<T>(&mut self, operations: impl FnOnce(&mut Self) -> Result<T, Outgrown>) -> Result<T, Outgrown> {
        self.context.budget.enter(Phase::Diagrams);
        self.arena.allow(self.rival.allowance());
        let result = operations(self);
        self.compiler.forget();
        self.system().tuning.note(if result.is_ok() { FastPath::Diagrams } else { FastPath::DiagramsOutgrown });
        result
    }

    /// Runs a fixpoint or an image on the moves of single nodes, and on any other steps that have been built.
    fn with_moves(
        &mut self,
        find: impl FnOnce(&mut DiagramSteps, &mut Compiler, &System) -> Result<Diagram, Outgrown>,
    ) -> Result<Diagram, Outgrown> {
        if self.is_exhausted {
            return Err(Outgrown);
        }
        self.is_exhausted = true;
        let Context { problem, reduced, .. } = &self.context;
        let steps = match &mut self.steps {
            Some(steps) => steps,
            none => {
                none.insert(DiagramSteps::of_single_moves(&mut self.compiler, &reduced.system, problem.task.scheduler)?)
            }
        };
        let found = find(steps, &mut self.compiler, &reduced.system)?;
        self.is_exhausted = false;
        Ok(found)
    }

    /// The same on all steps from the reachable states.
    fn with_steps(
        &mut self,
        find: impl FnOnce(&mut DiagramSteps, &mut Compiler, &System) -> Result<Diagram, Outgrown>,
    ) -> Result<Diagram, Outgrown> {
        let reachable = self.reachable.clone().ok_or(Outgrown)?;
        self.with_moves(|steps, compiler, system| {
            steps.prepare(compiler, system, &reachable)?;
            find(steps, compiler, system)
        })
    }

    /// What the starts lead to. The more states are found, the more a list of them would cost, and so the more work
    /// the diagrams get.
    fn grow(&mut self) -> Result<Diagram, Outgrown> {
        let starts = self.starts.clone();
        let is_bounded = self.context.problem.product() != Product::default();
        let arena = self.arena.clone();
        let mut rival = self.rival;
        let mut next_look = 0;
        let reachable = self.with_moves(|steps, compiler, system| {
            let reachable = steps.reachable(compiler, system, starts.clone(), |reached| {
                if is_bounded && *reached != starts {
                    return Err(Outgrown);
                }
                if arena.work() >= next_look {
                    size_up(&mut rival, system, reached)?;
                    let mut allowance = rival.allowance();
                    allowance.work = allowance.work.saturating_sub(arena.work());
                    arena.allow(allowance);
                    next_look = arena.work() + allowance.work / 4;
                }
                Ok(())
            })?;
            if is_bounded && reachable != starts {
                return Err(Outgrown);
            }
            size_up(&mut rival, system, &reachable).map(|()| reachable)
        });
        self.rival = rival;
        reachable
    }

    /// Finds what the starts lead to. It leaves it to another space to report that the model fails, and to follow
    /// the counters of `bounded:K` beyond the starts.
    pub fn follow_starts(&mut self) -> Result<(), Outgrown> {
        let is_every_start = self.starts == self.compiler.all_states(self.system())?;
        let reachable = if is_every_start { self.starts() } else { self.grow()? };
        let system = &self.context.reduced.system;
        for node in &system.nodes {
            if !self.compiler.of_state(system, node.fails)?.and(&reachable)?.is_empty() {
                return Err(Outgrown);
            }
        }
        self.context.note_explored(self.rival.states.try_into().unwrap_or(u64::MAX));
        self.reachable = Some(reachable);
        Ok(())
    }

    pub fn starts(&self) -> Diagram {
        self.starts.clone()
    }

    /// The reachable states where a term holds.
    pub fn reachable(&mut self, term: Term) -> Result<Diagram, Outgrown> {
        let reachable = self.reachable.as_ref().ok_or(Outgrown)?;
        self.compiler.of_state(&self.context.reduced.system, term)?.and(reachable)
    }

    pub fn reachable_not(&mut self, term: Term) -> Result<Diagram, Outgrown> {
        let negation = self.context.reduced.system.terms.not(term);
        self.reachable(negation)
    }

    /// The number of plain configurations that a set stands for.
    pub fn count(&self, set: &Diagram) -> UBig {
        set.count() * &self.context.reduced.multiplicity
    }

    /// From now on terms may have this `stable`.
    pub fn define_stable(&mut self, index: usize, states: Diagram) {
        self.compiler.stable.insert(index, states);
    }

    /// The reachable states that have a step in which the term holds.
    pub fn predecessors(&mut self, step: Term) -> Result<Diagram, Outgrown> {
        let mut found = self.arena.constant(false);
        for alternative in self.context.reduced.system.terms.alternatives(step) {
            let before = self.context.reduced.system.before_the_step(alternative);
            let sources = self.reachable(before)?;
            if !sources.is_empty() {
                let part =
                    self.with_steps(|steps, compiler, system| steps.with_step(compiler, system, &sources, alternative));
                found = found.or(&part?)?;
            }
        }
        Ok(found)
    }

    pub fn deadlocks(&mut self, set: &Diagram) -> Result<Diagram, Outgrown> {
        let mut deadlocks = set.clone();
        for node in &self.context.reduced.system.nodes {
            deadlocks = deadlocks.without(&self.compiler.of_state(&self.context.reduced.system, node.enabled)?)?;
        }
        Ok(deadlocks)
    }

    /// The largest trap inside a set.
    pub fn trap(&mut self, set: Diagram) -> Result<Diagram, Outgrown> {
        self.with_steps(|steps, _, _| steps.trap(set))
    }

    /// The same for a set that reads every digit. Its products with a relation are many times dearer than the relation
    /// was, so with a dear one the work is better left to [`Self::climb_stairs`].
    pub fn trap_unless_hopeless(&mut self, set: Diagram) -> Result<Diagram, Outgrown> {
        let arena = self.arena.clone();
        let last_work = arena.work().saturating_add(self.rival.dearest_relation());
        self.with_steps(|steps, _, _| if arena.work() > last_work { Err(Outgrown) } else { steps.trap(set) })
    }

    /// The largest part of a trap in which a fair scheduler can stay, and come to `again` from everywhere.
    pub fn fair_trap(&mut self, trap: Diagram, again: Option<&Diagram>) -> Result<Diagram, Outgrown> {
        let fairness = self.context.problem.task.fairness;
        if fairness.forbids_starvation() && !trap.is_empty() {
            self.system().tuning.note(FastPath::FairnessOnDiagrams);
            self.arena.allow(self.rival.allowance_for_fairness());
        }
        self.with_steps(|steps, compiler, system| steps.fair_trap(compiler, system, fairness, trap, again))
    }

    /// A set, and the states from which a run may reach it without leaving `within`.
    pub fn reach_backward(&mut self, set: Diagram, within: &Diagram) -> Result<Diagram, Outgrown> {
        if set.is_empty() { Ok(set) } else { self.with_steps(|steps, _, _| steps.reaching(set, within)) }
    }

    /// A part of `outside` that has all its end components, by the convergence stairs that a target's conjuncts often
    /// make. If no step leaves a conjunct, each end component is all inside it or all outside, and the two sides are
    /// looked at apart. A conjunct reads few digits, so its diagrams may be small where the whole target's are not.
    pub fn climb_stairs(&mut self, target: Term, outside: &Diagram) -> Option<Diagram> {
        let Op::And(conjuncts) = self.system().terms.op(target).clone() else { return None };
        self.arena.allow(self.rival.allowance_for_hints());
        let everywhere = self.reachable.clone()?;
        // If even the relation was too large, there is nothing to climb with.
        self.steps.as_ref()?.covers(&everywhere).ok()?.then_some(())?;
        self.is_exhausted = false;
        let mut within = everywhere.clone();
        for conjunct in conjuncts {
            let Ok(narrower) = self.climb(conjunct, &within) else { break };
            within = narrower;
        }
        self.is_exhausted = true;
        self.arena.allow(self.rival.allowance());
        (within != everywhere).then(|| self.system().tuning.note(FastPath::Stairs))?;
        within.and(outside).ok()
    }

    fn climb(&mut self, conjunct: Term, within: &Diagram) -> Result<Diagram, Outgrown> {
        let above = self.reachable(conjunct)?.and(within)?;
        let below = within.without(&above)?;
        if !self.with_steps(|steps, _, _| steps.predecessors(&above, &below))?.is_empty() {
            return Ok(within.clone());
        }
        self.with_steps(|steps, _, _| steps.trap_within(below, within))?.or(&above)
    }

    /// Keeps what is known of the runs that miss a target, for the next space.
    pub fn note_ends(&mut self, target: Term, ends: Ends<Diagram>) {
        self.ends.insert(target, ends);
    }

    /// `predicates` are those that the next space is likely to select by.
    pub fn into_learnt(mut self, mut predicates: Vec<Term>) -> (Context<'a>, Learnt) {
        let mut learnt = Learnt { least_states: self.rival.states, ..Learnt::default() };
        // Only bits have a use for more.
        if self.rival.bits.is_some() {
            learnt.starts = Some(Snapshot::of(&self.starts));
            learnt.reachable = self.reachable.as_ref().map(Snapshot::of);
            learnt.ends = self.ends.iter().map(|(&target, ends)| (target, ends.map(Snapshot::of))).collect();
            let system = &mut self.context.reduced.system;
            predicates.extend([system.terminal(), system.fails()]);
            predicates.retain(|&term| system.terms.value(term).is_none());
            self.arena.allow(self.rival.allowance_for_hints());
            for term in predicates {
                let _ = self.snapshot_both_ways(term, &mut learnt.predicates);
            }
        }
        (self.context, learnt)
    }

    fn snapshot_both_ways(&mut self, term: Term, snapshots: &mut HashMap<Term, Snapshot>) -> Result<(), Outgrown> {
        let system = &mut self.context.reduced.system;
        let within = self.reachable.clone().map_or_else(|| self.compiler.all_states(system), Ok)?;
        let holds = self.compiler.of_state(system, term)?.and(&within)?;
        snapshots.insert(term, Snapshot::of(&holds));
        snapshots.insert(system.terms.not(term), Snapshot::of(&within.without(&holds)?));
        Ok(())
    }
}
