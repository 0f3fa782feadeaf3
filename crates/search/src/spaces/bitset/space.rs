//! The operations of a space of bits.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use stabcheck_ground::{Op, Term};
use stabcheck_lang::Scheduler;
use stabcheck_verdict::{Budget, Phase, ResourceLimit};

use super::fairness;
use super::successor_terms::by_successor;
use crate::base::interruption::Interruption;
use crate::base::set::Set;
use crate::dense::{self, BitSteps, Layout, Movers};
use crate::diagram::Snapshot;
use crate::explicit::{self, Product};
use crate::reduce::ReducedSystem;
use crate::spaces::context::Context;
use crate::spaces::learnt::{Ends, Learnt};
use crate::spaces::state_space::{Avoiding, Evidence, Route, Space, StateSpace, WriteState};
use crate::spaces::{avoiding, scan};
use crate::system::{Membership, System};
use crate::tuning::FastPath;

pub struct BitsetSpace<'a> {
    context: Context<'a>,
    layout: Arc<Layout>,
    /// Tabulated when they are first needed.
    steps: Option<BitSteps>,
    learnt: Learnt,
    /// Absent if every state is a start.
    runs: Option<Runs>,
}

struct Runs {
    /// Absent if they lead to no other state.
    starts: Option<Set>,
    reachable: Set,
}

impl Runs {
    fn new(starts: Set, reachable: Set) -> Self {
        Self { starts: Some(starts).filter(|starts| !reachable.is_subset(starts)), reachable }
    }

    fn starts(&self) -> &Set {
        self.starts.as_ref().unwrap_or(&self.reachable)
    }
}

impl<'a> BitsetSpace<'a> {
    pub fn new(mut context: Context<'a>, learnt: Learnt) -> Result<Self, ResourceLimit> {
        let (layout, held) = dense::lay_out(&context.reduced.system, context.problem.task.scheduler, &context.budget)?;
        context.budget = context.budget.minus(held);
        if context.problem.ground.starts.is_none() {
            context.note_explored(context.reduced.system.states() as u64);
        }
        Ok(Self { context, layout: Arc::new(layout), steps: None, learnt, runs: None })
    }

    pub fn has_room(system: &System, budget: &Budget) -> bool {
        dense::lay_out(system, Scheduler::Central, budget).is_ok()
    }

    /// Whether two more sets fit, for the starts and for what they lead to.
    pub fn has_room_for_starts(system: &System, budget: &Budget) -> bool {
        dense::lay_out(system, Scheduler::Central, budget)
            .is_ok_and(|(_, bytes)| budget.afford(bytes + bytes / 2).is_ok())
    }

    /// Finds what the starts lead to. The model must fail in none of that.
    pub fn start_from(&mut self, term: Term) -> Result<(), Interruption> {
        self.context.reduced.system.tuning.note(FastPath::StartsOnBits);
        let starts = self.select_starts(term)?;
        if starts.is_empty() {
            return Err(Interruption::NoStart);
        }
        let reachable = match self.learnt_set(self.learnt.reachable.as_ref())? {
            Some(reachable) => reachable,
            None => self.follow_starts(&starts)?,
        };
        let runs = Runs::new(starts, reachable);
        self.context.note_explored(runs.reachable.count());
        self.context.budget = self.context.budget.minus(2 * runs.reachable.bytes());
        self.runs = Some(runs);
        Ok(())
    }

    fn learnt_set(&self, snapshot: Option<&Snapshot>) -> Result<Option<Set>, ResourceLimit> {
        snapshot.map_or(Ok(None), |snapshot| snapshot.to_bits(&self.layout, &self.context.budget))
    }

    fn follow_starts(&mut self, starts: &Set) -> Result<Set, Interruption> {
        let system = &mut self.context.reduced.system;
        let fails = system.fails();
        let is_everything = u128::from(starts.count()) == system.states();
        let failing = self.select(fails)?;
        let reachable = if is_everything { starts.clone() } else { self.steps()?.reachable(starts, &failing)? };
        match failing.iter().find(|&position| reachable.contains(position)) {
            Some(position) => Err(Interruption::ModelError(self.layout.digits_at(position))),
            None => Ok(reachable),
        }
    }

    fn select_starts(&mut self, term: Term) -> Result<Set, Interruption> {
        if let Some(starts) = self.learnt_set(self.learnt.starts.as_ref())? {
            return Ok(starts);
        }
        let Context { reduced: ReducedSystem { system, .. }, budget, .. } = &self.context;
        budget.enter(Phase::Starts);
        if explicit::near_legitimate(system, term).is_none() {
            return self.select(term);
        }
        let starts = self.empty();
        let _ = explicit::each_solution(system, term, u64::MAX, budget, |digits| {
            starts.insert(self.layout.position(digits.iter().copied()));
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(starts)
    }

    pub fn into_context(self) -> Context<'a> {
        self.context
    }

    pub fn layout(&self) -> &Arc<Layout> {
        &self.layout
    }

    /// See [`avoiding::prob0e`].
    pub fn prob0e(&mut self, target: Term) -> Result<Set, Interruption> {
        let Some(ends) = self.learnt.ends.get(&target) else { return avoiding::prob0e(self, target, Self::trap) };
        match (ends, ends.states().to_bits(&self.layout, &self.context.budget)?) {
            (Ends::Exactly(_), Some(ends)) => Ok(ends),
            (Ends::Within(_), Some(within)) => avoiding::prob0e(self, target, |space, _| space.trap(within)),
            (_, None) => avoiding::prob0e(self, target, Self::trap),
        }
    }

    /// The reachable states where one term holds that have a step which may make another hold.
    fn predecessors_of(&mut self, before: Term, after: Term) -> Result<Set, Interruption> {
        let sources = self.reachable(before)?;
        if sources.is_empty() {
            return Ok(sources);
        }
        let targets = self.select(after)?;
        Ok(self.steps()?.predecessors(sources, &targets, Movers::Any)?)
    }

    pub fn steps(&mut self) -> Result<&BitSteps, ResourceLimit> {
        let Context { problem, reduced, budget, .. } = &mut self.context;
        Ok(match &mut self.steps {
            Some(steps) => steps,
            none => {
                none.insert(BitSteps::new(&mut reduced.system, self.layout.clone(), problem.task.scheduler, budget)?)
            }
        })
    }
}

impl<'a> StateSpace<'a> for BitsetSpace<'a> {
    fn context(&self) -> &Context<'a> {
        &self.context
    }

    fn context_mut(&mut self) -> &mut Context<'a> {
        &mut self.context
    }

    fn empty(&self) -> Set {
        self.layout.empty_set()
    }

    fn position(&self, state: &[u64]) -> usize {
        self.layout.position(self.context.codec.fields.iter().map(|field| field.get(state)))
    }

    fn state(&self, position: usize) -> Vec<u64> {
        self.context.codec.pack(&self.layout.digits_at(position))
    }

    fn writer(&self) -> WriteState<'_> {
        // A state is its block's high digits together with its lane's low digits, and both are cached.
        let block_bits = self.layout.block_bits();
        let mut of_lane = vec![None; block_bits];
        let mut first = 0;
        let mut high = vec![0; self.context.codec.words];
        Box::new(move |position, out| {
            if !(first..first + block_bits).contains(&position) {
                first = position - position % block_bits;
                high = self.state(first);
            }
            let low = of_lane[position - first].get_or_insert_with(|| self.state(position - first));
            out.iter_mut().zip(low.iter().zip(&high)).for_each(|(out, (low, high))| *out = low | high);
        })
    }

    fn select(&mut self, term: Term) -> Result<Set, Interruption> {
        if let Some(set) = select_with_stable(self, term)? {
            return Ok(set);
        }
        let within = self.runs.as_ref().map(|runs| &runs.reachable);
        if let Some(mut set) = self.learnt_set(self.learnt.predicates.get(&term))? {
            within.iter().for_each(|within| set.intersect(within));
            return Ok(set);
        }
        Ok(dense::select(&mut self.context.reduced.system, &self.layout, term, within, &self.context.budget)?)
    }

    fn membership(&self, set: Arc<Set>) -> Result<(Membership, u128), Interruption> {
        let layout = self.layout.clone();
        Ok((Arc::new(move |digits| set.contains(layout.position(digits.iter().copied()))), 0))
    }

    fn reachable(&mut self, term: Term) -> Result<Set, Interruption> {
        self.select(term)
    }

    fn starts(&mut self) -> Result<Set, Interruption> {
        match &self.runs {
            Some(runs) => Ok(runs.starts().clone()),
            None => self.select(Term::TRUE),
        }
    }

    fn predecessors(&mut self, step: Term) -> Result<Set, Interruption> {
        let mut found = None::<Set>;
        let mut to_scan = Vec::new();
        for alternative in self.context.reduced.system.terms.alternatives(step) {
            let Some(pairs) = by_successor(&mut self.context.reduced.system.terms, alternative) else {
                to_scan.push(alternative);
                continue;
            };
            for (before, after) in pairs {
                let mut set = self.predecessors_of(before, after)?;
                found.iter().for_each(|earlier| set.unite(earlier));
                found = Some(set);
            }
        }
        let found = found.unwrap_or_else(|| self.empty());
        if !to_scan.is_empty() {
            let candidates = scan::candidates(self, &to_scan)?;
            let words = self.context.codec.words;
            let list = |positions: Range<usize>, write: &mut WriteState<'_>, states: &mut Vec<u64>| {
                for position in candidates.iter_words(positions.start / 64..positions.end / 64) {
                    let start = states.len();
                    states.resize(start + words, 0);
                    write(position, &mut states[start..]);
                }
            };
            let extension = self.context.generator().extension(Product::default())?;
            scan::add_predecessors(self, step, &extension, candidates.words().len() * 64, &list, &found)?;
        }
        Ok(found)
    }

    fn deadlocks(&mut self, set: &Set) -> Result<Set, Interruption> {
        let terminal = self.context.reduced.system.terminal();
        let mut deadlocks = self.select(terminal)?;
        deadlocks.intersect(set);
        Ok(deadlocks)
    }

    fn trap(&mut self, set: Set) -> Result<Set, Interruption> {
        Ok(self.steps()?.trap(set, Movers::Any)?)
    }

    fn reach_backward(&mut self, set: Set, within: &Set) -> Result<Set, Interruption> {
        // It would be a waste to make the tables for nothing.
        if set.is_empty() || within.is_subset(&set) {
            return Ok(set);
        }
        Ok(self.steps()?.reaching(set, within, Movers::Any)?)
    }

    fn ends(&mut self, target: Term) -> Result<Set, Interruption> {
        let problem = self.context.problem;
        // Coins that change nothing can use up a scheduler's bound, so this trap is often far smaller.
        if problem.task.fairness.bound().is_some() && problem.owes_all() && self.context.reduced.system.has_coins() {
            return avoiding::prob0e(self, target, |space, outside| {
                Ok(space.steps()?.trap(outside, Movers::InTurn)?)
            });
        }
        self.prob0e(target)
    }

    fn fair_violations(&mut self, avoiding: Avoiding) -> Result<(Set, Evidence), Interruption> {
        if self.context.has_few_steps(avoiding.can_avoid.count()) {
            return avoiding::by_stored_steps(self, avoiding);
        }
        let deadlocks = self.deadlocks(&avoiding.ends)?;
        self.steps()?;
        let steps = self.steps.as_ref().expect("they have just been made");
        let (violating, lead) = fairness::violations(self, steps, deadlocks, avoiding)?;
        Ok((violating, Evidence::Sets(lead)))
    }

    fn route_to(&mut self, set: &Set, _: Option<Term>) -> Result<Route, Interruption> {
        let is_at_start = |position: &usize| self.runs.as_ref().is_none_or(|runs| runs.starts().contains(*position));
        let path = match set.iter().find(is_at_start) {
            Some(start) => vec![start],
            None => {
                self.steps()?;
                let (Some(steps), Some(runs)) = (&self.steps, &self.runs) else { unreachable!("the set is not empty") };
                steps.shortest_path(runs.starts(), &runs.reachable, set)?
            }
        };
        Ok(Route {
            product: Product::default(),
            states: path.into_iter().map(|position| self.state(position)).collect(),
        })
    }
}

/// The states of a term that only combines `stable` with other conditions, by set algebra.
fn select_with_stable(space: &mut Space<'_>, term: Term) -> Result<Option<Set>, Interruption> {
    let context = space.context();
    if context.stable.is_empty() || context.reduced.system.stables(&[term]).is_empty() {
        return Ok(None);
    }
    let op = context.reduced.system.terms.op(term).clone();
    if let Op::Stable(index) = op {
        return Ok(context.stable.get(&index).map(|set| Set::clone(set)));
    }
    let mut set = space.select(Term::TRUE)?;
    if let Op::Not(inner) = op {
        set.subtract(&space.select(inner)?);
    } else if let Op::And(parts) = op {
        parts.iter().try_for_each(|&part| space.select(part).map(|holds| set.intersect(&holds)))?;
    } else {
        return Ok(None);
    }
    Ok(Some(set))
}
