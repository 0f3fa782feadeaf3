//! `stable(P)`: a search from one configuration for a place where P is false.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use indexmap::{IndexMap, IndexSet};
use stabcheck_lang::model::{ExprKind, Goal, LocalId};
use stabcheck_lang::{Configuration, Scheduler};

use crate::failure::{Eval, EvalError, Failure, unknown};
use crate::property::PropertyScope;
use crate::scope::{Context, Locals, Scope, lookup};
use crate::steps::{PossibleMoves, moves_of, successors};

/// The searches so far. They share what they have found, so that asking in every configuration stays affordable.
#[derive(Debug, Default)]
pub struct Searches(Mutex<Vec<(Question, Search)>>);

/// One `stable` of the protocol, with the values of the locals that it uses.
#[derive(Debug, PartialEq)]
struct Question {
    address: usize,
    locals: Locals,
}

#[derive(Debug, Default)]
struct Search {
    met: IndexMap<Configuration, Knowledge>,
    edges: usize,
}

#[derive(Clone, Debug, Default)]
enum Knowledge {
    #[default]
    Nothing,
    /// The predicate is not false here, and these are the successors. It may have failed, or a move may have.
    Expanded(Vec<usize>, Option<Box<Failure>>),
    Stable,
    Unstable,
}

impl Searches {
    /// A search is taken out while it runs, since its predicate may start another.
    fn with<T>(&self, question: Question, run: impl FnOnce(&Locals, &mut Search) -> T) -> T {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lock().extract_if(.., |(other, _)| *other == question).next();
        let mut search = known.map(|(_, search)| search).unwrap_or_default();
        let result = run(&question.locals, &mut search);
        lock().push((question, search));
        result
    }
}

impl Scope<'_> {
    pub(crate) fn stable(&mut self, goal: &Goal) -> Eval<bool> {
        for slot in 0..self.context.instance.slots.len() {
            self.read(slot)?;
        }
        let context = self.context;
        let scheduler = context.facts.scheduler.ok_or_else(unknown)?;
        let mut used = IndexSet::<LocalId>::new();
        goal.predicate()
            .walk(&mut |part| used.extend(if let ExprKind::Local(local) = part.kind { Some(local) } else { None }));
        let locals = used.into_iter().filter_map(|local| Some((local, lookup(&self.locals, local)?.clone()))).collect();
        let question = Question { address: std::ptr::from_ref(goal).addr(), locals };
        context.facts.searches.with(question, |locals, search| {
            let property_scope = PropertyScope { locals, quantities: None };
            Searcher { context, scheduler, goal, property_scope, search }.is_stable(self.view)
        })
    }
}

struct Searcher<'a> {
    context: Context<'a>,
    scheduler: Scheduler,
    goal: &'a Goal,
    property_scope: PropertyScope<'a>,
    search: &'a mut Search,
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
                    path.for_each(|earlier| self.search.met[earlier] = Knowledge::Unstable);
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
        parents.keys().for_each(|&number| self.search.met[number] = Knowledge::Stable);
        Ok(true)
    }

    fn number(&mut self, configuration: Configuration) -> usize {
        let entry = self.search.met.entry(configuration);
        let number = entry.index();
        entry.or_default();
        number
    }

    fn knowledge(&mut self, number: usize) -> Eval<Knowledge> {
        self.context.budget.check_cancelled()?;
        if let Some((configuration, Knowledge::Nothing)) = self.search.met.get_index(number) {
            let configuration = configuration.clone();
            self.search.met[number] = self.expand(&configuration)?;
        }
        Ok(self.search.met[number].clone())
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
                    self.search.edges += usize::from(targets.insert(self.number(successor.configuration)));
                    self.check_budget(before.len())?;
                }
            }
        }
        Ok(Knowledge::Expanded(targets.into_iter().collect(), failure))
    }

    fn check_budget(&self, slots: usize) -> Eval<()> {
        let bytes = self.search.met.len() as u128 * (8 * slots as u128 + 256) + 16 * self.search.edges as u128;
        self.context.budget.afford(bytes)?;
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
