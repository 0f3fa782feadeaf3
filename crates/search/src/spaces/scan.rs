//! Finds the states that have a certain step by trying their steps one by one. Any space can do that.

use std::ops::Range;

use stabcheck_ground::{Op, Term};

use super::state_space::{Space, Writer};
use crate::base::interruption::Interruption;
use crate::base::parallel;
use crate::base::set::Set;
use crate::explicit::{Product, StepTerms, Successors, edges};

const STATES_PER_TASK: usize = 1024;

/// Adds to `found` the reachable states that have a step in which the term holds. It need only find those
/// where one of these alternatives of the term does.
pub fn add_predecessors(
    space: &mut Space<'_>,
    step: Term,
    alternatives: &[Term],
    found: &Set,
) -> Result<(), Interruption> {
    if alternatives.is_empty() {
        return Ok(());
    }
    // The conjuncts that need no step already rule out most states.
    let system = &mut space.context_mut().reduced.system;
    let before_the_step = |&alternative: &Term| {
        let parts = if let Op::And(parts) = system.terms.op(alternative) { parts.to_vec() } else { vec![alternative] };
        let parts: Vec<_> = parts.into_iter().filter(|&part| !system.is_of_steps(part)).collect();
        system.terms.and(parts)
    };
    let conditions: Vec<_> = alternatives.iter().map(before_the_step).collect();
    let condition = system.terms.or(conditions);
    let candidates = space.reachable(condition)?;
    scan(space, step, &candidates, found)
}

fn scan(space: &Space<'_>, step: Term, candidates: &Set, found: &Set) -> Result<(), Interruption> {
    let context = space.context();
    let generator = context.generator();
    let plain = generator.extension(Product::default())?;
    let extension = space.search().map_or(&plain, |search| &search.extension);
    let task = |part, terms: &mut StepTerms<'_>, write: &mut Writer<'_>| {
        let states = candidates_among(space, candidates, part, write);
        let mut successors = Successors::with_steps();
        let mut sources = Vec::new();
        for (place, state) in states.chunks(extension.words()).enumerate() {
            generator
                .expand(&mut generator.memo(), extension, state, &mut successors)
                .map_err(|error| generator.interruption(error, state))?;
            sources.resize(successors.steps.len(), state);
            if sources.len() >= STATES_PER_TASK || (place + 1) * extension.words() == states.len() {
                let edges = edges(&successors, sources.drain(..), extension);
                let holds = terms.holds(&edges, &generator.actions(), &|index, state| space.quantity(index, state));
                edges
                    .iter()
                    .zip(holds)
                    .filter(|(_, holds)| *holds)
                    .for_each(|(edge, _)| found.insert(space.position(edge.from)));
                context.budget.spend(edges.len() as u64)?;
                successors.clear();
            }
        }
        if terms.is_imprecise() { Err(Interruption::Imprecise) } else { Ok(()) }
    };
    let terms = StepTerms::new(&context.reduced.system, &context.codec, step);
    let states = space.search().map_or(candidates.words().len() * 64, |search| search.store.len());
    parallel::try_each(states, STATES_PER_TASK, || {
        let (mut terms, mut write) = (terms.clone(), space.writer());
        move |part| task(part, &mut terms, &mut write)
    })
}

/// One task's share of the candidates, packed one after another. Where a search says what is reachable,
/// they are its states, with their counters.
fn candidates_among(space: &Space<'_>, candidates: &Set, part: Range<usize>, write: &mut Writer<'_>) -> Vec<u64> {
    if let Some(search) = space.search() {
        let states = part.map(|id| search.store.state(id));
        return states.filter(|state| candidates.contains(space.position(state))).flatten().copied().collect();
    }
    let mut states = Vec::new();
    for position in candidates.iter_words(part.start / 64..part.end / 64) {
        let start = states.len();
        states.resize(start + space.context().codec.words, 0);
        write(position, &mut states[start..]);
    }
    states
}
