//! An instance made ready for questions: unrolled, and free of the failures that need no search.

use std::ops::ControlFlow;

use stabcheck_ground::{Ground, Op, Term, unroll_within};
use stabcheck_lang::{Configuration, Fairness, Instance};
use stabcheck_verdict::{Budget, Halt, Stopped, Task};

use crate::explicit::{Product, each_solution};
use crate::reduce::{Demand, Reducer, View};
use crate::system::{Duties, Nodes, System};
use crate::tuning::Tuning;
use crate::{dense, faults};

/// Past this many states, a term is searched by its bounds rather than evaluated everywhere.
const MAX_EVALUATED: u128 = 1 << 30;

pub struct Problem<'a> {
    pub instance: &'a Instance,
    pub ground: Ground,
    /// Over the instance's own slots.
    pub plain: System,
    pub task: Task,
    /// What is left beside the unrolled instance.
    pub budget: Budget,
}

impl<'a> Problem<'a> {
    pub fn new(instance: &'a Instance, task: &Task, budget: &Budget, tuning: &Tuning) -> Result<Self, Stopped> {
        budget.check_cancelled()?;
        let ground = unroll_within(instance, budget)?;
        let mut plain = System::new(instance, &ground, tuning);
        if ground.starts.is_none() {
            // Every configuration is reachable, so `prepare` rules out failures once and for all.
            plain.nodes.iter_mut().for_each(|node| node.fails = Term::FALSE);
        }
        Ok(Self { instance, budget: budget.minus(ground.bytes_in_use()), ground, plain, task: *task })
    }

    /// Must come before any search. Rules out the failures that need none, and tabulates `faults`.
    pub fn prepare(&mut self, reducer: &mut Reducer) -> Result<(), Halt> {
        if let Some(legitimate) = self.ground.legitimate.filter(|_| self.uses_faults()) {
            self.rule_out(legitimate.fails, reducer)?;
            self.plain.faults = faults::table(self.instance, &self.plain, legitimate.holds, &self.budget)?.into();
            self.budget = self.budget.minus(self.plain.faults.len() as u128);
        }
        match self.ground.starts {
            Some(starts) => self.rule_out(starts.fails, reducer),
            None => {
                (0..self.ground.nodes.len()).try_for_each(|node| self.rule_out(self.ground.nodes[node].fails, reducer))
            }
        }
    }

    fn uses_faults(&self) -> bool {
        let terms = &self.plain.terms;
        terms.all().any(|term| matches!(terms.op(term), Op::Faults(_)))
    }

    /// Halts if the term holds in any configuration.
    fn rule_out(&mut self, fails: Term, reducer: &mut Reducer) -> Result<(), Halt> {
        for cause in self.plain.terms.alternatives(fails) {
            let demand = Demand { roots: vec![cause], steps: false, slice: true, quotient: self.task.reduce };
            let coordinates = reducer.coordinates(&self.plain, &demand, &self.budget)?;
            let mut view = reducer.view(&self.plain, coordinates, &demand);
            if let Some(state) = example(&mut view, cause, &self.budget)? {
                return Err(Halt::Fails(self.configuration(&view.lift(&state))));
            }
        }
        Ok(())
    }

    pub fn configuration(&self, plain: &[u64]) -> Configuration {
        self.instance.slots.iter().zip(plain).map(|(slot, &position)| slot.domain.value(position)).collect()
    }

    /// The counters that the fairness needs.
    pub fn product(&self) -> Product {
        Product {
            bound: if let Fairness::Bounded(bound) = self.task.fairness { Some(bound) } else { None },
            rounds: false,
        }
    }

    /// A demand for these terms, their quantities and the starts.
    pub fn demand(&self, roots: Vec<Term>, steps: bool) -> Demand {
        let (starts, reduce) = (self.ground.starts.map(|starts| starts.holds), self.task.reduce);
        let steps = steps || starts.is_some() || !self.plain.quantities(&roots).is_empty();
        let mut roots = self.plain.with_quantities(roots, &self.ground.quantities);
        roots.extend(starts);
        // How many configurations are reachable depends on all of their digits.
        Demand { roots, steps, slice: reduce && starts.is_none(), quotient: reduce }
    }
}

fn example(view: &mut View, plain: Term, budget: &Budget) -> Result<Option<Vec<u64>>, Stopped> {
    let term = view.term(plain);
    if view.system.states() <= MAX_EVALUATED
        && let Ok((layout, _)) = dense::lay_out(&view.system, budget)
    {
        return Ok(dense::select(&mut view.system, &layout, term, budget)?.first().map(|at| layout.digits_at(at)));
    }
    let mut example = None;
    each_solution(&view.system, term, budget, |state| {
        example = Some(state.to_vec());
        Ok(ControlFlow::Break(()))
    })?;
    Ok(example)
}

/// Quick whatever the size of the instance.
pub fn check_limits(instance: &Instance, task: &Task, budget: &Budget) -> Result<(), Stopped> {
    let (protocol, nodes) = (&instance.protocol, instance.network.nodes());
    if nodes > Nodes::BITS as usize {
        if protocol.starts.is_none() {
            let sizes = instance.slots.iter().map(|slot| u128::from(slot.domain.size()));
            budget.afford(sizes.fold(1, u128::saturating_mul) / 2)?;
        }
        return Err(Stopped::Limit(format!("the engine takes at most {} nodes; try `simulate`", Nodes::BITS)));
    }
    let duties = nodes * (1 + protocol.rules.iter().filter(|rule| rule.fair).count());
    if duties > Duties::BITS as usize && matches!(task.fairness, Fairness::Weak | Fairness::Strong) {
        let most = Duties::BITS;
        return Err(Stopped::Limit(format!(
            "fairness is owed to {duties} nodes and rules, and {most} is the most; try a smaller network"
        )));
    }
    Ok(())
}
