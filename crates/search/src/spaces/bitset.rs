//! A space of all the states, one bit each, whose steps are never stored.

use std::ops::ControlFlow;
use std::sync::Arc;

use hashbrown::HashMap;
use stabcheck_ground::{Op, Term, Terms};
use stabcheck_lang::Scheduler;
use stabcheck_verdict::{Budget, Phase, ResourceLimit};

use super::context::Context;
use super::scan;
use super::state_space::{Sources, Space, StateSpace, Writer};
use crate::base::interruption::Interruption;
use crate::base::set::Set;
use crate::dense::{self, Layout, Movers, Steps};
use crate::diagram::{Diagrams, Prob0e};
use crate::explicit::{self, Explored, Search};
use crate::reduce::ReducedSystem;
use crate::system::radix::Radix;
use crate::system::{Membership, System};
use crate::tuning::Path;

/// A step predicate is decided on sets if its `next` terms have at most this many valuations.
const MAX_VALUATIONS: u64 = 64;

pub struct BitsetSpace<'a> {
    context: Context<'a>,
    layout: Arc<Layout>,
    /// Tabulated when they are first needed.
    steps: Option<Steps>,
    /// Asked first, for whatever can be said in terms.
    diagrams: Option<Diagrams>,
    /// Absent if every state is a start.
    runs: Option<Runs>,
}

struct Runs {
    starts: Set,
    reachable: Set,
}

impl<'a> BitsetSpace<'a> {
    pub fn new(mut context: Context<'a>) -> Result<Self, ResourceLimit> {
        let (layout, held) = dense::lay_out(&context.reduced.system, context.problem.task.scheduler, &context.budget)?;
        context.budget = context.budget.minus(held);
        let Context { problem, reduced, budget, .. } = &context;
        if problem.ground.starts.is_none() {
            context.note_explored(reduced.system.states() as u64);
        }
        let layout = Arc::new(layout);
        let diagrams = Diagrams::new(&reduced.system, layout.clone(), problem.task.scheduler, budget);
        Ok(Self { context, layout, steps: None, diagrams, runs: None })
    }

    /// Whether two more sets fit, for the starts and for what they lead to.
    pub fn has_room_for_starts(system: &System, budget: &Budget) -> bool {
        dense::lay_out(system, Scheduler::Central, budget)
            .is_ok_and(|(_, bytes)| budget.afford(bytes + bytes / 2).is_ok())
    }

    /// Finds what the starts lead to. The model must fail in none of that.
    pub fn start_from(&mut self, term: Term) -> Result<(), Interruption> {
        let starts = self.select_starts(term)?;
        if starts.is_empty() {
            return Err(Interruption::NoStart);
        }
        let system = &mut self.context.reduced.system;
        system.tuning.note(Path::StartsOnBits);
        let fails = system.terms.or(system.nodes.iter().map(|node| node.fails));
        let is_everything = u128::from(starts.count()) == system.states();
        let failing = self.select(fails)?;
        let system = &self.context.reduced.system;
        let known = match &mut self.diagrams {
            _ if is_everything => Some(starts.clone()),
            Some(diagrams) => diagrams.reachable(system, term, fails),
            None => None,
        };
        let reachable = match known {
            Some(reachable) => reachable,
            None => self.steps()?.reachable(&starts, &failing)?,
        };
        if let Some(position) = failing.iter().find(|&position| reachable.contains(position)) {
            return Err(Interruption::ModelError(self.layout.digits_at(position)));
        }
        self.context.note_explored(reachable.count());
        self.context.budget = self.context.budget.minus(2 * size_of_val(starts.words()) as u128);
        self.runs = Some(Runs { starts, reachable });
        Ok(())
    }

    fn select_starts(&mut self, term: Term) -> Result<Set, Interruption> {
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

    pub fn into_reduced(self) -> ReducedSystem {
        self.context.reduced
    }

    fn only_reachable(&self, mut set: Set) -> Set {
        self.runs.iter().for_each(|runs| set.intersect(&runs.reachable));
        set
    }

    /// The reachable states where one term holds that have a step which may make another hold.
    fn predecessors_of(&mut self, before: Term, after: Term) -> Result<Set, Interruption> {
        let sources = self.reachable(before)?;
        if sources.is_empty() {
            return Ok(sources);
        }
        let system = &self.context.reduced.system;
        if let Some(set) = self.diagrams.as_mut().and_then(|diagrams| diagrams.predecessors(system, before, after)) {
            return Ok(self.only_reachable(set));
        }
        let targets = self.select(after)?;
        Ok(self.steps()?.predecessors(sources, &targets, Movers::Any)?)
    }

    fn steps(&mut self) -> Result<&Steps, ResourceLimit> {
        let Context { problem, reduced, budget, .. } = &mut self.context;
        Ok(match &mut self.steps {
            Some(steps) => steps,
            none => none.insert(Steps::new(&mut reduced.system, self.layout.clone(), problem.task.scheduler, budget)?),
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
        Set::empty(self.layout.blocks() * self.layout.block_bits())
    }

    fn position(&self, state: &[u64]) -> usize {
        self.layout.position(self.context.codec.fields.iter().map(|field| field.get(state)))
    }

    fn state(&self, position: usize) -> Vec<u64> {
        self.context.codec.pack(&self.layout.digits_at(position))
    }

    fn writer(&self) -> Writer<'_> {
        // A state is its block's high digits together with its lane's low digits, and both are cached.
        let block_bits = self.layout.block_bits();
        let mut of_lane = vec![None; block_bits];
        let (mut first, mut high) = (0, vec![0; self.context.codec.words]);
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
        let system = &mut self.context.reduced.system;
        match self.diagrams.as_mut().and_then(|diagrams| diagrams.select(system, term)) {
            Some(set) => Ok(set),
            None => Ok(dense::select(system, &self.layout, term, &self.context.budget)?),
        }
    }

    fn membership(&self, set: Arc<Set>) -> Result<(Membership, u128), Interruption> {
        let layout = self.layout.clone();
        Ok((Arc::new(move |digits| set.contains(layout.position(digits.iter().copied()))), 0))
    }

    fn reachable(&mut self, term: Term) -> Result<Set, Interruption> {
        self.select(term).map(|set| self.only_reachable(set))
    }

    fn starts(&mut self) -> Result<Set, Interruption> {
        match &self.runs {
            Some(runs) => Ok(runs.starts.clone()),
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
        scan::add_predecessors(self, step, &to_scan, &found)?;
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

    fn reach_forward(&mut self, _: Sources, within: Set) -> Result<Set, Interruption> {
        // A smaller set would cost more than it saves.
        Ok(self.only_reachable(within))
    }

    fn prob0e(&mut self, target: Term) -> Option<Prob0e> {
        let Context { problem, reduced, .. } = &self.context;
        self.diagrams.as_mut()?.prob0e(&reduced.system, target, problem.task.fairness)
    }

    fn path_to(&mut self, set: &Set) -> Result<Option<Vec<usize>>, Interruption> {
        if self.runs.is_some() {
            self.steps()?;
        }
        let (Some(steps), Some(runs)) = (&self.steps, &self.runs) else { return Ok(None) };
        Ok(Some(steps.shortest_path(&runs.starts, &runs.reachable, set)?))
    }

    fn take_stored(&mut self) -> Option<Explored> {
        None
    }

    fn search(&self) -> Option<&Search> {
        None
    }

    fn bit_parallel_steps(&mut self) -> Result<Option<&Steps>, Interruption> {
        Ok(Some(self.steps()?))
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

/// Pairs of a term before the step and a term after it, such that a step satisfies the step term just
/// if it satisfies one of the pairs. `None` if that takes too many pairs.
fn by_successor(terms: &mut Terms, term: Term) -> Option<Vec<(Term, Term)>> {
    let order = terms.below(&[term], |term| !matches!(terms.op(term), Op::Next(_)));
    let mut later = Vec::new();
    for &part in &order {
        match *terms.op(part) {
            Op::Moved(..) => return None,
            Op::Next(inner) => later.push((part, inner)),
            _ => {}
        }
    }
    let sizes: Vec<_> = later.iter().map(|&(part, _)| terms.bounds(part).size()).collect();
    let valuations =
        Some(Radix::new((0..later.len()).collect(), &sizes)).filter(|radix| radix.count <= MAX_VALUATIONS)?;
    let pair = |valuation| {
        let (mut new, mut after) = (HashMap::new(), Vec::new());
        for (place, &(part, inner)) in later.iter().enumerate() {
            let value = terms.bounds(part).low + valuations.value(place, valuation) as i64;
            new.insert(part, terms.constant(value));
            after.push(terms.equals(inner, value));
        }
        for &part in &order {
            if !new.contains_key(&part) {
                let rebuilt = terms.rebuild(&terms.op(part).clone(), |operand| new[&operand]);
                new.insert(part, rebuilt);
            }
        }
        (new[&term], terms.and(after))
    };
    Some((0..valuations.count).map(pair).filter(|pair| pair.0 != Term::FALSE).collect())
}
