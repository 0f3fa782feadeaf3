//! An unrolled instance, and the failures of its model that need no search.

use std::ops::ControlFlow;
use std::sync::atomic::AtomicU64;

use stabcheck_ground::{Bounds, Ground, Op, Predicate, Property, Term, unroll_within};
use stabcheck_lang::{Configuration, Instance, Scheduler};
use stabcheck_verdict::{Budget, NoAnswer, Phase, ResourceLimit, SearchLimit, Task};

use super::faults;
use crate::dense;
use crate::explicit::{Product, each_solution, is_ruled_out};
use crate::mdp::Constraints;
use crate::reduce::{Observation, ReducedSystem, Reducer};
use crate::system::{Nodes, System};
use crate::tuning::MOST_EVALUATED_STATES;
use crate::tuning::Tuning;

pub struct Problem<'a> {
    pub instance: &'a Instance,
    pub ground: Ground,
    /// Over the instance's own slots.
    pub plain: System,
    pub task: Task,
    /// Of the counterexamples so far, which stay in memory while the next is sought.
    pub counterexample_bytes: AtomicU64,
    /// What is left beside the unrolled instance.
    pub budget: Budget,
}

impl<'a> Problem<'a> {
    pub fn new(instance: &'a Instance, task: &Task, budget: &Budget, tuning: &Tuning) -> Result<Self, ResourceLimit> {
        budget.check_cancelled()?;
        budget.enter(Phase::Unrolling);
        Ok(Self::of_ground(instance, unroll_within(instance, budget)?, task, budget, tuning))
    }

    pub fn of_ground(instance: &'a Instance, ground: Ground, task: &Task, budget: &Budget, tuning: &Tuning) -> Self {
        let mut plain = System::new(instance, &ground, tuning);
        if !task.scheduler.moves_several() {
            plain.add_unordered_receipts();
        }
        if ground.starts.is_none() {
            // Every configuration is reachable, so failures are ruled out once and for all.
            plain.forget_failures();
        }
        Self {
            instance,
            counterexample_bytes: AtomicU64::new(0),
            budget: budget.minus(ground.bytes_in_use()),
            ground,
            plain,
            task: *task,
        }
    }

    pub fn count_faults(&mut self, legitimate: Predicate, reducer: &mut Reducer) -> Result<(), NoAnswer> {
        self.rule_out(legitimate.fails, reducer)?;
        let distances = faults::distances(self.instance, &self.plain, legitimate.holds, &self.roots(), &self.budget)?;
        self.budget = self.budget.minus(distances.bytes());
        self.plain.faults = distances.into();
        Ok(())
    }

    /// Those that need no search.
    pub fn rule_out_failures(&mut self, reducer: &mut Reducer) -> Result<(), NoAnswer> {
        match self.ground.starts {
            Some(starts) => self.rule_out(starts.fails, reducer),
            None => {
                (0..self.ground.nodes.len()).try_for_each(|node| self.rule_out(self.ground.nodes[node].fails, reducer))
            }
        }
    }

    /// Every term that may read `faults`.
    fn roots(&self) -> Vec<Term> {
        let mut roots: Vec<_> = self.ground.starts.iter().flat_map(|starts| [starts.holds, starts.fails]).collect();
        roots.extend(self.ground.properties.iter().flat_map(terms_of));
        roots.extend(self.ground.stables.iter().map(|goal| goal.term()));
        self.plain.with_quantities(roots, &self.ground.quantities)
    }

    /// The same problem with every configuration as a start, and the failures of its moves ruled out.
    pub fn without_starts(&self, reducer: &mut Reducer) -> Result<Self, NoAnswer> {
        let mut whole = Self {
            ground: Ground { starts: None, ..self.ground.clone() },
            plain: self.plain.clone(),
            counterexample_bytes: AtomicU64::new(0),
            budget: self.budget.minus(self.ground.bytes_in_use()),
            ..*self
        };
        whole.plain.forget_failures();
        self.ground.nodes.iter().try_for_each(|node| whole.rule_out(node.fails, reducer))?;
        Ok(whole)
    }

    pub fn uses_faults(&self) -> bool {
        let terms = &self.plain.terms;
        terms.all().any(|term| matches!(terms.op(term), Op::Faults(_)))
    }

    /// Halts if the term holds in any configuration.
    fn rule_out(&mut self, fails: Term, reducer: &mut Reducer) -> Result<(), NoAnswer> {
        let high = self.plain.faults.most().into();
        for cause in self.plain.terms.alternatives(fails) {
            if is_ruled_out(&self.plain, cause, Bounds { low: 0, high }) {
                continue;
            }
            self.budget.enter(Phase::Failures);
            let (roots, steps) = self.with_stables(vec![cause]);
            let observation = Observation { roots, steps, slice: true, quotient: self.task.reduce };
            let coordinates = reducer.coordinates(&self.plain, &observation, &self.budget)?;
            let mut reduced = reducer.reduce(&self.plain, coordinates, &observation);
            if let Some(state) = example(&mut reduced, cause, &self.budget)? {
                return Err(NoAnswer::ModelError(self.configuration(&reduced.lift(&state))));
            }
        }
        Ok(())
    }

    pub fn configuration(&self, plain: &[u64]) -> Configuration {
        self.instance.slots.iter().zip(plain).map(|(slot, &position)| slot.domain.value(position)).collect()
    }

    /// Whether every node is owed fairness, and each of its moves has a cost. A Byzantine one is not.
    pub fn owes_all(&self) -> bool {
        self.instance.protocol.byzantine.is_none()
    }

    /// The counters that the fairness needs.
    pub fn product(&self) -> Product {
        Product { bound: self.task.fairness.bound(), awaited: 0 }
    }

    /// Whether a round waits for fair rules as well as for nodes.
    pub fn rounds_await_rules(&self) -> bool {
        self.task.fairness.forbids_starvation() && !self.instance.protocol.fair_groups().is_empty()
    }

    /// The counters that the fairness needs, and what tells where each round ends.
    pub fn product_with_rounds(&self) -> Product {
        let nodes = (1 << self.plain.nodes.len()) - 1;
        let awaited = if self.rounds_await_rules() { nodes | self.plain.constraints() } else { nodes };
        Product { awaited, ..self.product() }
    }

    /// The roots with the predicates of their `stable`s, and whether there are any.
    fn with_stables(&self, mut roots: Vec<Term>) -> (Vec<Term>, bool) {
        let mut stables = Vec::new();
        while !self.ground.stables.is_empty() {
            let found = self.plain.stables(&roots);
            if found == stables {
                break;
            }
            roots.extend(found.iter().map(|&index| self.ground.stables[index].term()));
            stables = found;
        }
        (roots, !stables.is_empty())
    }

    /// Of these terms, their quantities and the starts. It has steps only if one of those needs them.
    pub fn observation(&self, roots: Vec<Term>) -> Observation {
        let starts = self.ground.starts.map(|starts| starts.holds);
        let reduce = self.task.reduce;
        let steps = starts.is_some() || !self.plain.quantities(&roots).is_empty();
        let mut roots = self.plain.with_quantities(roots, &self.ground.quantities);
        roots.extend(starts);
        let (roots, has_stables) = self.with_stables(roots);
        let steps = steps || has_stables;
        // How many configurations are reachable depends on all of their digits.
        Observation { roots, steps, slice: reduce && starts.is_none(), quotient: reduce }
    }
}

/// All that a property is made of.
pub fn terms_of(property: &Property) -> Vec<Term> {
    let mut terms = Vec::new();
    property.map(|term| {
        terms.push(term);
        term
    });
    terms
}

fn example(reduced: &mut ReducedSystem, plain: Term, budget: &Budget) -> Result<Option<Vec<u64>>, ResourceLimit> {
    let term = reduced.term(plain);
    if reduced.system.states() <= MOST_EVALUATED_STATES
        && let Ok((layout, _)) = dense::lay_out(&reduced.system, Scheduler::Central, budget)
    {
        return Ok(dense::select(&mut reduced.system, &layout, term, None, budget)?
            .first()
            .map(|at| layout.digits_at(at)));
    }
    let mut example = None;
    let _ = each_solution(&reduced.system, term, u64::MAX, budget, |state| {
        example = Some(state.to_vec());
        Ok(ControlFlow::Break(()))
    })?;
    Ok(example)
}

/// Quick whatever the size of the instance.
pub fn check_limits(instance: &Instance, task: &Task, budget: &Budget) -> Result<(), ResourceLimit> {
    let protocol = &instance.protocol;
    let nodes = instance.network.nodes();
    if nodes > Nodes::BITS as usize {
        if protocol.starts.is_none() {
            let sizes = instance.slots.iter().map(|slot| u128::from(slot.domain.size()));
            budget.afford(sizes.fold(1, u128::saturating_mul) / 2)?;
        }
        return Err(SearchLimit::Nodes { most: Nodes::BITS }.into());
    }
    let constraints = nodes * (1 + protocol.fair_groups().len());
    if constraints > Constraints::BITS as usize && task.fairness.forbids_starvation() {
        let most = Constraints::BITS;
        return Err(SearchLimit::FairnessConstraints { constraints, most }.into());
    }
    Ok(())
}
