//! Finds the states that have a certain step by trying their steps one by one. Any space can do that.

use std::ops::Range;

use stabcheck_ground::Term;

use super::state_space::{Space, WriteState};
use crate::base::interruption::Interruption;
use crate::base::parallel;
use crate::base::set::Set;
use crate::explicit::{Detail, Extension, StepTerms, Successors, edges};

const STATES_PER_TASK: usize = 1024;

/// The reachable states that may have a step in which one of these terms holds. The conjuncts that need no step
/// already rule out most states.
pub fn candidates(space: &mut Space<'_>, alternatives: &[Term]) -> Result<Set, Interruption> {
    let system = &mut space.context_mut().reduced.system;
    let conditions: Vec<_> = alternatives.iter().map(|&alternative| system.before_the_step(alternative)).collect();
    let condition = system.terms.or(conditions);
    space.reachable(condition)
}

/// Appends the packed states that have some of the numbers in a range.
pub type Lister<'a> = &'a (dyn Fn(Range<usize>, &mut WriteState<'_>, &mut Vec<u64>) + Sync);

/// Adds to `found` the states that have a step in which the term holds, of those that `list` gives for the numbers
/// below `count`.
pub fn add_predecessors(
    space: &Space<'_>,
    step: Term,
    extension: &Extension,
    count: usize,
    list: Lister<'_>,
    found: &Set,
) -> Result<(), Interruption> {
    let context = space.context();
    let generator = context.generator();
    let task = |states: &[u64], terms: &mut StepTerms<'_>| {
        let mut successors = Successors::new(Detail::Steps);
        let mut sources = Vec::new();
        let mut states = states.chunks(extension.words()).peekable();
        while let Some(state) = states.next() {
            let expanded = generator.expand(&mut generator.memo(), extension, state, &mut successors);
            expanded.map_err(|error| generator.interruption(error, state))?;
            sources.resize(successors.steps.len(), state);
            if sources.len() >= STATES_PER_TASK || states.peek().is_none() {
                let edges = edges(&successors, sources.drain(..), extension);
                let holds = terms.holds(&edges, &generator.actions(), &|index, state| space.quantity(index, state));
                for (edge, _) in edges.iter().zip(holds).filter(|(_, holds)| *holds) {
                    found.insert(space.position(edge.from));
                }
                context.budget.spend(edges.len() as u64)?;
                successors.clear();
            }
        }
        if terms.is_imprecise() { Err(Interruption::Imprecise) } else { Ok(()) }
    };
    let terms = StepTerms::new(&context.reduced.system, &context.codec, step);
    parallel::try_each(count, STATES_PER_TASK, || {
        let mut terms = terms.clone();
        let mut write = space.writer();
        let mut states = Vec::new();
        move |part| {
            states.clear();
            list(part, &mut write, &mut states);
            task(&states, &mut terms)
        }
    })
}

/// The action and the outcome of a state's first step in which a term holds.
pub fn first_step(
    space: &Space<'_>,
    extension: &Extension,
    state: &[u64],
    step: &mut StepTerms<'_>,
) -> Result<Option<(u32, Vec<u64>)>, Interruption> {
    let generator = space.context().generator();
    let successors = generator.successors(extension, state)?;
    let edges = edges(&successors, std::iter::repeat(state), extension);
    let holds = step.holds(&edges, &generator.actions(), &|index, state| space.quantity(index, state));
    Ok(holds.iter().position(|&holds| holds).map(|at| (edges[at].action, edges[at].to.to_vec())))
}
