//! The maximal fair end components of a slice.
//!
//! As in the search, a set of states is split into its strongly connected components, and steps and states are cut
//! away until nothing changes. Fairness differs, since a slice knows only in part who is enabled and who moves, and
//! knows facts instead. Wherever it is in doubt it takes a component to be fair.

use stabcheck_sat::meter::{Limited, Meter};

use super::graph::SliceGraph;
use super::steps::Marks;

const NANOSECONDS_FOR_A_VISIT: usize = 25;
/// The most states that Tarjan's algorithm enters between two looks at the meter.
const BATCH: u32 = 1 << 16;
const UNSEEN: u32 = u32::MAX;
const CLOSED: u32 = u32::MAX - 1;

/// What is true of each end component that counts, as sets of marks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Fairness {
    /// Each moves, unless it is disabled in some state.
    pub weak: Marks,
    /// Each moves, unless it is disabled in every state.
    pub strong: Marks,
    /// Each moves or is disabled within a bounded number of steps, however the coins fall.
    pub bounded: Marks,
    /// Each moves.
    pub moving: Marks,
    /// Each moves within a bounded number of steps, however the coins fall.
    pub prompt: Marks,
}

/// Some states of a graph and some of their steps, whose targets are all among those states.
pub struct FairPart {
    /// Ascending.
    pub states: Vec<u32>,
    pub has_step: Vec<bool>,
}

pub struct Finder<'a> {
    graph: &'a SliceGraph,
    fairness: Fairness,
    /// Sets of states, each of which an end component must meet.
    recurring: &'a [Vec<bool>],
    meter: &'a Meter<'a>,
    is_live: Vec<bool>,
    /// For each state, how many of its live steps may lead to another.
    exits: Vec<u32>,
    /// Whether a state has lost a step since its component was found.
    has_lost: Vec<bool>,
    /// For each state, its place on the stack of Tarjan's algorithm.
    place: Vec<u32>,
    /// For each state, the first state of its component.
    head: Vec<u32>,
    is_waiting: Vec<bool>,
    /// For each step, how many of its targets are waiting.
    waiting_targets: Vec<u32>,
}

/// A state that Tarjan's algorithm has entered and not yet left.
struct Visit {
    state: u32,
    step: usize,
    target: usize,
    /// The earliest place on the stack that it can reach.
    low: u32,
}

impl<'a> Finder<'a> {
    pub fn new(graph: &'a SliceGraph, fairness: Fairness, recurring: &'a [Vec<bool>], meter: &'a Meter<'a>) -> Self {
        let states = graph.states.len();
        Self {
            graph,
            fairness,
            recurring,
            meter,
            is_live: Vec::new(),
            exits: vec![0; states],
            has_lost: vec![false; states],
            place: vec![UNSEEN; states],
            head: vec![0; states],
            is_waiting: vec![false; states],
            waiting_targets: vec![0; graph.steps.len()],
        }
    }

    /// The fair end components that have only these states, and only steps that pass a test. No step that passes
    /// may have a target outside the states.
    pub fn fair_part(&mut self, states: &[u32], may_take: impl Fn(usize) -> bool) -> Limited<FairPart> {
        let graph = self.graph;
        self.is_live = vec![false; graph.steps.len()];
        for &state in states {
            self.exits[state as usize] = 0;
            for step in graph.steps_from(state).filter(|&step| may_take(step)) {
                self.is_live[step] = true;
                self.exits[state as usize] += u32::from(!graph.targets(step).is_empty());
            }
        }
        let mut fair = FairPart { states: Vec::new(), has_step: vec![false; graph.steps.len()] };
        let mut pending = states.to_vec();
        while !pending.is_empty() {
            let sorted = self.split(&pending)?;
            pending.clear();
            self.cut_between_components(&sorted);
            let mut rest = &sorted[..];
            while let Some(&first) = rest.first() {
                let head = self.head[first as usize];
                let size = rest.iter().take_while(|&&state| self.head[state as usize] == head).count();
                let (component, later) = rest.split_at(size);
                rest = later;
                self.judge(component, &mut fair, &mut pending)?;
            }
        }
        fair.states.sort_unstable();
        Ok(fair)
    }

    /// Adds a component to the fair part, or to the states that must be split again, or to neither.
    fn judge(&mut self, component: &[u32], fair: &mut FairPart, pending: &mut Vec<u32>) -> Limited<()> {
        if !self.may_be_fair(component) {
            return Ok(());
        }
        let is_single = component.len() == 1;
        if !is_single && component.iter().any(|&state| self.has_lost[state as usize]) {
            pending.extend(component);
            return Ok(());
        }
        let unfair = self.unfair_states(component)?;
        if unfair.is_empty() {
            fair.states.extend(component);
            for &state in component {
                self.live_steps(state).for_each(|step| fair.has_step[step] = true);
            }
        } else if unfair.len() < component.len() {
            for state in unfair {
                self.graph.steps_from(state).for_each(|step| self.cut(step));
            }
            pending.extend(component);
        }
        Ok(())
    }

    fn live_steps(&self, state: u32) -> impl Iterator<Item = usize> {
        self.graph.steps_from(state).filter(|&step| self.is_live[step])
    }

    /// The marks of the moves that may be made in a state, or `None` if it has no step left.
    fn moved_in(&self, state: u32) -> Option<Marks> {
        let marks = self.live_steps(state).map(|step| self.graph.steps[step].marks).reduce(|a, b| a | b)?;
        Some(marks | self.graph.states[state as usize].idle)
    }

    /// False if no part of the component can be a fair end component.
    fn may_be_fair(&self, component: &[u32]) -> bool {
        let Some(moved) = component.iter().filter_map(|&state| self.moved_in(state)).reduce(|a, b| a | b) else {
            return false;
        };
        let enabled = component.iter().map(|&state| self.graph.states[state as usize].enabled);
        let always_enabled = enabled.fold(Marks::MAX, |a, b| a & b);
        let Fairness { weak, strong, bounded, moving, prompt } = self.fairness;
        let owed = always_enabled & (weak | strong | bounded) | moving | prompt;
        let is_met = |set: &Vec<bool>| component.iter().any(|&state| set[state as usize]);
        owed & !moved == 0 && self.recurring.iter().all(is_met)
    }

    /// Some states of an end component that are in no fair part of it. There are none only if all of it is fair.
    fn unfair_states(&mut self, component: &[u32]) -> Limited<Vec<u32>> {
        let moved = component.iter().filter_map(|&state| self.moved_in(state)).fold(0, |a, b| a | b);
        let starved = self.fairness.strong & !moved;
        let mut unfair = component.to_vec();
        unfair.retain(|&state| self.graph.states[state as usize].enabled & starved != 0);
        let mut marks = self.fairness.bounded | self.fairness.prompt;
        while unfair.is_empty() && marks != 0 {
            let mark = 1 << marks.trailing_zeros();
            marks -= mark;
            unfair = self.waiting_without_bound(component, mark)?;
        }
        Ok(unfair)
    }

    /// The states from which the coins can keep a node waiting for ever, whichever steps the scheduler takes.
    fn waiting_without_bound(&mut self, component: &[u32], node: Marks) -> Limited<Vec<u32>> {
        let graph = self.graph;
        let mut served = Vec::new();
        let mut visits = 0;
        for &state in component {
            let is_owed = (graph.states[state as usize].enabled | self.fairness.prompt) & node != 0;
            let is_waiting = is_owed && self.moved_in(state).is_none_or(|moved| moved & node == 0);
            self.is_waiting[state as usize] = is_waiting;
            if !is_waiting {
                served.push(state);
            }
            for step in graph.steps_from(state) {
                let targets = graph.targets(step).len();
                self.waiting_targets[step] = targets as u32 + u32::from(graph.steps[step].may_stay);
                visits += 1 + targets;
            }
        }
        self.meter.spend(visits * NANOSECONDS_FOR_A_VISIT / 2)?;
        while let Some(state) = served.pop() {
            for step in graph.steps_into(state).filter(|&step| self.is_live[step]) {
                self.waiting_targets[step] -= 1;
                let source = graph.steps[step].source;
                if self.waiting_targets[step] == 0 && std::mem::take(&mut self.is_waiting[source as usize]) {
                    served.push(source);
                }
            }
        }
        Ok(component.iter().copied().filter(|&state| self.is_waiting[state as usize]).collect())
    }

    fn cut_between_components(&mut self, states: &[u32]) {
        let graph = self.graph;
        for &state in states {
            for step in graph.steps_from(state) {
                let is_elsewhere = |&target: &u32| self.head[target as usize] != self.head[state as usize];
                if self.is_live[step] && graph.targets(step).iter().any(is_elsewhere) {
                    self.cut(step);
                }
            }
        }
    }

    /// A state with no way out is at most a component by itself, so the steps into it go too.
    fn cut(&mut self, step: usize) {
        let graph = self.graph;
        let mut stranded = Vec::from_iter(self.cut_one(step));
        while let Some(state) = stranded.pop() {
            for step in graph.steps_into(state) {
                stranded.extend(self.cut_one(step));
            }
        }
    }

    /// Gives the step's source if that was its last way out.
    fn cut_one(&mut self, step: usize) -> Option<u32> {
        if !std::mem::take(&mut self.is_live[step]) {
            return None;
        }
        let source = self.graph.steps[step].source;
        self.has_lost[source as usize] = true;
        if self.graph.targets(step).is_empty() {
            return None;
        }
        self.exits[source as usize] -= 1;
        (self.exits[source as usize] == 0).then_some(source)
    }

    /// The states again, one strongly connected component after another, by Tarjan's algorithm.
    fn split(&mut self, states: &[u32]) -> Limited<Vec<u32>> {
        for &state in states {
            self.place[state as usize] = UNSEEN;
            self.has_lost[state as usize] = false;
        }
        let mut sorted = Vec::with_capacity(states.len());
        let mut stack = Vec::new();
        let mut visits: Vec<Visit> = Vec::new();
        let mut entered = 0u32;
        let mut work = 0;
        for &root in states {
            let mut entering = Some(root).filter(|&root| self.place[root as usize] == UNSEEN);
            loop {
                if let Some(state) = entering {
                    let steps = self.graph.steps_from(state);
                    work += NANOSECONDS_FOR_A_VISIT * (2 + 2 * steps.len());
                    entered += 1;
                    if entered.is_multiple_of(BATCH) {
                        self.meter.spend(std::mem::take(&mut work))?;
                    }
                    self.place[state as usize] = stack.len() as u32;
                    visits.push(Visit { state, step: steps.start, target: 0, low: stack.len() as u32 });
                    stack.push(state);
                }
                let Some(visit) = visits.last_mut() else { break };
                entering = self.next_unseen(visit);
                if entering.is_some() {
                    continue;
                }
                let Visit { state, low, .. } = *visit;
                visits.pop();
                if low == self.place[state as usize] {
                    for member in stack.drain(low as usize..) {
                        self.place[member as usize] = CLOSED;
                        self.head[member as usize] = state;
                        sorted.push(member);
                    }
                } else if let Some(parent) = visits.last_mut() {
                    parent.low = parent.low.min(low);
                }
            }
        }
        self.meter.spend(work)?;
        Ok(sorted)
    }

    /// Goes on through the targets of a state's live steps, up to the first that has not been entered.
    fn next_unseen(&self, visit: &mut Visit) -> Option<u32> {
        let end = self.graph.steps_from(visit.state).end;
        while visit.step < end {
            let targets = if self.is_live[visit.step] { self.graph.targets(visit.step) } else { &[] };
            while let Some(&target) = targets.get(visit.target) {
                visit.target += 1;
                if self.place[target as usize] == UNSEEN {
                    return Some(target);
                }
                visit.low = visit.low.min(self.place[target as usize]);
            }
            visit.step += 1;
            visit.target = 0;
        }
        None
    }
}
