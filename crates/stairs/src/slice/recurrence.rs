//! The question where a fair run of a slice can stay for ever, and who keeps moving there.

use stabcheck_sat::meter::{Limited, Meter};

use super::components::{FairPart, Fairness, Finder};
use super::flat_diagram::FlatDiagram;
use super::graph::SliceGraph;
use super::steps::{Marks, Slice};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Recurrence {
    pub fairness: Fairness,
    pub is_random: bool,
    /// Sets that no step leaves, so that an end component is inside each or outside it.
    pub closed: Vec<FlatDiagram>,
    /// Sets that each fair end component meets.
    pub recurring: Vec<FlatDiagram>,
    /// Sets of which it is asked whether a fair end component can miss them.
    pub targets: Vec<FlatDiagram>,
    /// The nodes of which it is asked whether they keep moving.
    pub nodes: Marks,
}

#[derive(Debug)]
pub struct Recurrent {
    /// Those of all fair end components.
    pub states: FlatDiagram,
    /// For each target, the states of the fair end components that miss it.
    pub missing: Vec<FlatDiagram>,
    /// Those of the nodes that move in each fair end component.
    pub moving: Marks,
    /// Those that do so within a bounded number of steps, however the coins fall.
    pub prompt: Marks,
}

impl Recurrence {
    pub fn bytes(&self) -> usize {
        self.closed.iter().chain(&self.recurring).chain(&self.targets).map(FlatDiagram::bytes).sum()
    }

    pub fn answer(&self, slice: &Slice, meter: &Meter<'_>) -> Limited<Recurrent> {
        let numbering = slice.begin(meter)?;
        meter.visit(numbering.count as usize)?;
        let (graph, _held) = SliceGraph::new(slice, &numbering, self.is_random, meter)?;
        let _sets_held = meter.hold(graph.states.len() * (self.closed.len() + self.recurring.len()))?;
        let closed = Vec::from_iter(self.closed.iter().map(|set| numbering.members(set)));
        let recurring = Vec::from_iter(self.recurring.iter().map(|set| numbering.members(set)));
        let mut finder = Finder::new(&graph, self.fairness, &recurring, meter);

        let all = Vec::from_iter(0..numbering.count);
        let fair = finder.fair_part(&all, |step| closed.iter().all(|set| !crosses(&graph, step, set)))?;
        let mut recurrent =
            Recurrent { states: numbering.set_of(&fair.states), missing: Vec::new(), moving: 0, prompt: 0 };

        for target in &self.targets {
            let is_target = numbering.members(target);
            let mut outside = fair.states.clone();
            outside.retain(|&state| !is_target[state as usize]);
            let missing =
                finder.fair_part(&outside, |step| fair.has_step[step] && !crosses(&graph, step, &is_target))?;
            recurrent.missing.push(numbering.set_of(&missing.states));
        }

        for node in (0..slice.movers.len()).map(|node| 1 << node).filter(|node| self.nodes & node != 0) {
            let is_without = |step: usize| fair.has_step[step] && graph.steps[step].marks & node == 0;
            // Under a random scheduler a step has the marks of all that may happen, which bounds no wait.
            if !self.is_random && !has_cycle(&graph, &fair, is_without) {
                recurrent.prompt |= node;
                recurrent.moving |= node;
            } else if finder.fair_part(&fair.states, is_without)?.states.is_empty() {
                recurrent.moving |= node;
            }
        }
        Ok(recurrent)
    }
}

impl Recurrent {
    pub fn bytes(&self) -> usize {
        self.states.bytes() + self.missing.iter().map(FlatDiagram::bytes).sum::<usize>()
    }
}

/// Whether a step may enter or leave a set.
fn crosses(graph: &SliceGraph, step: usize, set: &[bool]) -> bool {
    let is_inside = set[graph.steps[step].source as usize];
    graph.targets(step).iter().any(|&target| set[target as usize] != is_inside)
}

/// Whether some fall of the coins makes a cycle of the steps that pass a test.
fn has_cycle(graph: &SliceGraph, part: &FairPart, may_take: impl Fn(usize) -> bool) -> bool {
    let mut ways_on = vec![0; graph.states.len()];
    for &state in &part.states {
        for step in graph.steps_from(state).filter(|&step| may_take(step)) {
            ways_on[state as usize] += graph.targets(step).len() + usize::from(graph.steps[step].may_stay);
        }
    }
    let mut ends = part.states.clone();
    ends.retain(|&state| ways_on[state as usize] == 0);
    let mut left = part.states.len();
    while let Some(state) = ends.pop() {
        left -= 1;
        for step in graph.steps_into(state).filter(|&step| may_take(step)) {
            let source = graph.steps[step].source;
            ways_on[source as usize] -= 1;
            if ways_on[source as usize] == 0 {
                ends.push(source);
            }
        }
    }
    left > 0
}
