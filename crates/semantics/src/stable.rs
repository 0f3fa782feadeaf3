//! `stable(P)`: a search from one configuration for a place where P is false.

use std::collections::VecDeque;

use indexmap::{IndexMap, IndexSet};
use stabcheck_lang::model::{ExprKind, Goal, LocalId};
use stabcheck_lang::{Configuration, Scheduler};

use crate::failure::{Eval, EvalError, Failure, unknown};
use crate::futures::{Explored, Knowledge, StableKey};
use crate::property::PropertyScope;
use crate::scope::{Context, Scope, lookup};
use crate::steps::{PossibleMoves, moves_of, successors};

/// About what a configuration takes beside its values: its entries in two maps, and its place in the queue.
const BYTES_AROUND_A_CONFIGURATION: usize = 256;

impl Scope<'_> {
    pub(crate) fn stable(&mut self, goal: &Goal) -> Eval<bool> {
        for slot in 0..self.context.instance.slots.len() {
            self.read(slot)?;
        }
        let context = self.context;
        let scheduler = context.facts.scheduler.ok_or_else(unknown)?;
        let mut used = IndexSet::<LocalId>::new();
        goal.predicate().walk(&mut |part| {
            if let ExprKind::Local(local) = part.kind {
                used.insert(local);
            }
        });
        let locals = used.into_iter().filter_map(|local| Some((local, lookup(&self.locals, local)?.clone()))).collect();
        let key = StableKey { address: std::ptr::from_ref(goal).addr(), locals };
        context.facts.futures.with(key, |key, explored| {
            let property_scope = PropertyScope { locals: &key.locals, quantities: None };
            Searcher { context, scheduler, goal, property_scope, explored }.is_stable(self.view)
        })
    }
}

struct Searcher<'a> {
    context: Context<'a>,
    scheduler: Scheduler,
    goal: &'a Goal,
    property_scope: PropertyScope<'a>,
    explored: &'a mut Explored,
}

impl Searcher<'_> {
    /// A failure counts only if the predicate is false nowhere, so that the order of the search cannot matter.
    fn is_stable(&mut self, configuration: &[i64]) -> Eval<bool> {
        let first = self.number(configuration.to_vec());
        let mut parents = IndexMap::from([(first, None)]);
        let mut open = VecDeque::from([first]);
        let mut failure = None;
        while let Some(number) = open.pop_front() {
            match self.knowledge(number)? {
                Knowledge::Nothing | Knowledge::Stable => {}
                Knowledge::Unstable => {
                    let path = std::iter::successors(Some(number), |later| parents[later]);
                    path.for_each(|earlier| self.explored.met[earlier] = Knowledge::Unstable);
                    return Ok(false);
                }
                Knowledge::Expanded(successors, failed) => {
                    failure = failure.or(failed);
                    for successor in successors {
                        parents.entry(successor).or_insert_with(|| {
                            open.push_back(successor);
                            Some(number)
                        });
                    }
                }
            }
        }
        if let Some(failure) = failure {
            return Err(Box::new(EvalError::Fails(*failure)));
        }
        parents.keys().for_each(|&number| self.explored.met[number] = Knowledge::Stable);
        Ok(true)
    }

    fn number(&mut self, configuration: Configuration) -> usize {
        let entry = self.explored.met.entry(configuration);
        let number = entry.index();
        entry.or_default();
        number
    }

    fn knowledge(&mut self, number: usize) -> Eval<Knowledge> {
        self.context.budget.check_cancelled()?;
        if let Some((configuration, Knowledge::Nothing)) = self.explored.met.get_index(number) {
            let configuration = configuration.clone();
            self.explored.met[number] = self.expand(&configuration)?;
        }
        Ok(self.explored.met[number].clone())
    }

    fn expand(&mut self, before: &[i64]) -> Eval<Knowledge> {
        let Self { context, property_scope, .. } = *self;
        let mut failure = None;
        if let Goal::Configuration(predicate) = self.goal
            && unless_failed(property_scope.holds(context, before, None, predicate), &mut failure)? == Some(false)
        {
            return Ok(Knowledge::Unstable);
        }
        let mut targets = IndexSet::new();
        if let Some(possible) = unless_failed(PossibleMoves::of(context, before), &mut failure)? {
            for choice in possible.sets(context, self.scheduler)?.iter().flat_map(|set| possible.choices(set)) {
                let moves = moves_of(&choice);
                for successor in successors(context.instance, before, &choice) {
                    let step = Some((moves.as_slice(), successor.configuration.as_slice()));
                    if let Goal::Step(predicate) = self.goal
                        && unless_failed(property_scope.holds(context, before, step, predicate), &mut failure)?
                            == Some(false)
                    {
                        return Ok(Knowledge::Unstable);
                    }
                    self.explored.edges += usize::from(targets.insert(self.number(successor.configuration)));
                    self.check_budget(before.len())?;
                }
            }
        }
        Ok(Knowledge::Expanded(targets.into_iter().collect(), failure))
    }

    fn check_budget(&self, slots: usize) -> Eval<()> {
        let of_configuration = slots * size_of::<i64>() + BYTES_AROUND_A_CONFIGURATION;
        // Each list of successors is also copied while it is followed.
        let of_edges = 2 * size_of::<usize>() * self.explored.edges;
        self.context.budget.afford(self.explored.met.len() as u128 * of_configuration as u128 + of_edges as u128)?;
        Ok(self.context.budget.check_cancelled()?)
    }
}

/// Keeps the first failure of the model for later, and passes on any other error.
fn unless_failed<T>(result: Eval<T>, first: &mut Option<Box<Failure>>) -> Eval<Option<T>> {
    match result.map_err(|error| *error) {
        Ok(value) => Ok(Some(value)),
        Err(EvalError::Fails(failure)) => {
            first.get_or_insert(Box::new(failure));
            Ok(None)
        }
        Err(other) => Err(Box::new(other)),
    }
}
