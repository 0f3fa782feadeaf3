//! The steps of a slice that stay among its states, stored forwards and backwards.

use std::ops::{ControlFlow, Range};

use stabcheck_sat::meter::{Held, Limited, Meter};
use stabcheck_verdict::{ResourceLimit, StairsLimit};

use super::batched_meter::{BatchedMeter, flow};
use super::numbering::Numbering;
use super::steps::{Alternatives, Idling, Marks, Move, Slice, each_step, marks_of};

const NANOSECONDS_FOR_A_DIGIT: usize = 3;
const NANOSECONDS_FOR_AN_OUTCOME: usize = 30;
/// These allow for the lists that double as they grow, and for the search for components.
const BYTES_FOR_A_STATE: usize = 80;
const BYTES_FOR_A_STEP: usize = 56;
const BYTES_FOR_A_TARGET: usize = 12;

pub struct Step {
    pub source: u32,
    first_target: u32,
    /// Those that it has for certain.
    pub marks: Marks,
    /// Whether one of its outcomes is its source.
    pub may_stay: bool,
}

pub struct State {
    first_step: u32,
    /// The marks that some move has, whatever is hidden.
    pub enabled: Marks,
    /// The marks of the moves that may be made here without a change.
    pub idle: Marks,
}

#[derive(Default)]
pub struct SliceGraph {
    pub states: Vec<State>,
    pub steps: Vec<Step>,
    targets: Vec<u32>,
    first_entrance: Vec<u32>,
    entrances: Vec<u32>,
}

impl SliceGraph {
    /// A random scheduler is one more coin, so all the steps under one value of the hidden digits become one.
    pub fn new<'a>(
        slice: &Slice,
        numbering: &Numbering<'_>,
        is_random: bool,
        meter: &'a Meter<'a>,
    ) -> Limited<(Self, Held<'a>)> {
        // For each node and offer, the ways in which the hidden digits can set the node's options.
        let mut ways_of: Vec<Vec<Vec<Alternatives<'_>>>> = Vec::new();
        for (node, mover) in slice.movers.iter().enumerate() {
            let mut ways_by_offer = Vec::new();
            for menus in &mover.offers {
                let together = if is_random { 1 } else { menus.len().max(1) };
                let ways = menus.chunks(together).map(|menus| Alternatives::new(slice, node, menus, |_| !is_random));
                ways_by_offer.push(ways.collect());
            }
            ways_of.push(ways_by_offer);
        }
        let mut builder = GraphBuilder {
            slice,
            numbering,
            is_random,
            graph: Self::default(),
            digits: Vec::new(),
            chosen: Vec::new(),
            targets: Vec::new(),
            work: BatchedMeter::new(meter),
            held: meter.hold(numbering.count as usize * BYTES_FOR_A_STATE)?,
        };
        let mut ways = Vec::new();
        let mut options = Vec::new();
        let stopped = numbering.each(|digits| {
            ways.clear();
            for (mover, ways_by_offer) in slice.movers.iter().zip(&ways_of) {
                ways.push(&ways_by_offer[mover.offer_at.at(digits) as usize][..]);
            }
            builder.add_state(digits, &ways)?;
            builder.add_steps(&ways, &mut options)
        });
        stopped.break_value().map_or(Ok(()), Err)?;
        builder.work.report()?;
        builder.graph.index_entrances();
        Ok((builder.graph, builder.held))
    }

    fn index_entrances(&mut self) {
        let mut ends = vec![0u32; self.states.len() + 1];
        for &target in &self.targets {
            ends[target as usize] += 1;
        }
        for state in 1..ends.len() {
            ends[state] += ends[state - 1];
        }
        let mut entrances = vec![0; self.targets.len()];
        for step in 0..self.steps.len() {
            for &target in self.targets(step) {
                ends[target as usize] -= 1;
                entrances[ends[target as usize] as usize] = step as u32;
            }
        }
        self.first_entrance = ends;
        self.entrances = entrances;
    }

    #[inline]
    pub fn steps_from(&self, state: u32) -> Range<usize> {
        let end = self.states.get(state as usize + 1).map_or(self.steps.len(), |next| next.first_step as usize);
        self.states[state as usize].first_step as usize..end
    }

    /// Each once, and never its source.
    #[inline]
    pub fn targets(&self, step: usize) -> &[u32] {
        let end = self.steps.get(step + 1).map_or(self.targets.len(), |next| next.first_target as usize);
        &self.targets[self.steps[step].first_target as usize..end]
    }

    /// The steps that have the state among their targets.
    #[inline]
    pub fn steps_into(&self, state: u32) -> impl Iterator<Item = usize> {
        let range = self.first_entrance[state as usize] as usize..self.first_entrance[state as usize + 1] as usize;
        self.entrances[range].iter().map(|&step| step as usize)
    }
}

struct GraphBuilder<'a, 'm> {
    slice: &'a Slice,
    numbering: &'a Numbering<'a>,
    is_random: bool,
    graph: SliceGraph,
    /// Of the last state.
    digits: Vec<u32>,
    chosen: Vec<&'a Move>,
    /// Of the step that is being put together. `None` is an outcome that is no state.
    targets: Vec<Option<u32>>,
    work: BatchedMeter<'m>,
    held: Held<'m>,
}

impl<'a> GraphBuilder<'a, '_> {
    fn add_state(&mut self, digits: &[u32], ways: &[&[Alternatives<'a>]]) -> ControlFlow<ResourceLimit> {
        let mut enabled = 0;
        for ways_of_node in ways {
            enabled |= ways_of_node.iter().fold(Marks::MAX, |enabled, options| enabled & options.enabled);
        }
        self.graph.states.push(State { first_step: self.graph.steps.len() as u32, enabled, idle: 0 });
        self.digits.clear();
        self.digits.extend_from_slice(digits);
        self.work.add(NANOSECONDS_FOR_A_DIGIT * (2 * digits.len() + 10 * ways.len()))
    }

    /// For each way to set the options of the remaining nodes. A node with no way has no hidden values that the
    /// facts allow, so no run comes back to this state, and it gets no steps.
    fn add_steps<'o>(
        &mut self,
        ways: &[&'o [Alternatives<'a>]],
        options: &mut Vec<&'o Alternatives<'a>>,
    ) -> ControlFlow<ResourceLimit> {
        let Some((first, others)) = ways.split_first() else { return self.add_steps_of(options) };
        for way in *first {
            options.push(way);
            self.add_steps(others, options)?;
            options.pop();
        }
        ControlFlow::Continue(())
    }

    fn add_steps_of(&mut self, options: &[&Alternatives<'a>]) -> ControlFlow<ResourceLimit> {
        let source = self.graph.states.len() - 1;
        if let Some(idling) = Idling::of_all(options) {
            self.graph.states[source].idle = idling.some;
            self.targets.push(Some(source as u32));
            self.end_step(idling.each)?;
        }
        let mut chosen = std::mem::take(&mut self.chosen);
        let mut marks_of_all = 0;
        each_step(options, &mut chosen, &mut |moves| {
            self.add_outcomes(moves)?;
            marks_of_all |= marks_of(moves);
            if self.is_random { ControlFlow::Continue(()) } else { self.end_step(marks_of(moves)) }
        })?;
        self.chosen = chosen;
        if self.targets.is_empty() { self.work.add(NANOSECONDS_FOR_AN_OUTCOME) } else { self.end_step(marks_of_all) }
    }

    fn add_outcomes(&mut self, moves: &[&Move]) -> ControlFlow<ResourceLimit> {
        let Self { slice, numbering, graph, digits, targets, work, held, .. } = self;
        slice.each_outcome(moves, digits, &mut |after| {
            if targets.len() == targets.capacity() {
                flow(held.grow_to(bytes(graph, numbering) + 2 * size_of_val(&targets[..])))?;
            }
            targets.push(numbering.number(after));
            work.add(NANOSECONDS_FOR_AN_OUTCOME + NANOSECONDS_FOR_A_DIGIT * after.len())
        })
    }

    /// A step that may leave the slice's states is in no end component, so it is dropped.
    fn end_step(&mut self, marks: Marks) -> ControlFlow<ResourceLimit> {
        let graph = &mut self.graph;
        if graph.steps.len() == graph.steps.capacity()
            || graph.targets.len() + self.targets.len() > graph.targets.capacity()
        {
            if graph.steps.len().max(graph.targets.len() + self.targets.len()) > u32::MAX as usize / 4 {
                return ControlFlow::Break(StairsLimit::TooLarge.into());
            }
            flow(self.held.grow_to(bytes(graph, self.numbering)))?;
        }
        self.targets.sort_unstable();
        self.targets.dedup();
        if !self.targets.contains(&None) {
            let source = graph.states.len() as u32 - 1;
            let may_stay = self.targets.contains(&Some(source));
            graph.steps.push(Step { source, first_target: graph.targets.len() as u32, marks, may_stay });
            graph.targets.extend(self.targets.iter().flatten().filter(|&&target| target != source));
        }
        self.targets.clear();
        ControlFlow::Continue(())
    }
}

fn bytes(graph: &SliceGraph, numbering: &Numbering<'_>) -> usize {
    let of_steps = graph.steps.len() * BYTES_FOR_A_STEP + graph.targets.len() * BYTES_FOR_A_TARGET;
    numbering.count as usize * BYTES_FOR_A_STATE + of_steps
}
