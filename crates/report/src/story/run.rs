//! A run with what a reader needs beside it: which nodes hold what, and what each step changed.

use std::collections::BTreeSet;

use stabcheck_lang::instance::{Domain, Slot};
use stabcheck_lang::{Configuration, Instance};
use stabcheck_semantics::Interpreter;
use stabcheck_verdict::{Run, Step};

use super::observe::Scene;
use super::trap::Trap;
use crate::names::Names;
use crate::reasons::Line;

/// To find the marks that tell nothing, each is tried at this many nodes of a run's configurations at most.
const TRIED: usize = 100_000;

pub(crate) struct Story<'a> {
    pub names: Names<'a>,
    pub title: String,
    pub run: &'a Run,
    /// A number of steps after which something is to be said, such as that the premise holds.
    pub milestone: Option<(usize, &'static str)>,
    /// For a run that ends in a loop and has no trap, the earlier step whose configuration it comes back to.
    pub back_to: Option<usize>,
    pub trap: Option<Trap<'a>>,
    /// The marks worth showing, tokens and faults first: each one's position in a [`Scene`] and its name.
    pub marks: Vec<(usize, String)>,
    /// Sentences on what the trace shows.
    pub why: Vec<String>,
    /// The values behind the first of those sentences.
    pub reasons: Vec<Line>,
    pub interpreter: Interpreter<'a>,
}

impl<'a> Story<'a> {
    pub fn new(instance: &'a Instance, title: String, run: &'a Run, trap: Option<Trap<'a>>) -> Self {
        let mut story = Self {
            names: Names(instance),
            title,
            run,
            milestone: None,
            back_to: None,
            trap,
            marks: Vec::new(),
            why: Vec::new(),
            reasons: Vec::new(),
            interpreter: Interpreter::new(instance),
        };
        story.marks = story.telling_marks();
        story
    }

    pub fn scene(&self, configuration: &Configuration) -> Scene {
        Scene::of(self.names.0, &self.interpreter, configuration)
    }

    /// Leaves out a mark that no node ever has, and one that only repeats another, unless the run is too long to
    /// be sure. If no mark is left, the enabled nodes are shown instead.
    fn telling_marks(&self) -> Vec<(usize, String)> {
        let instance = self.names.0;
        let mut marks: Vec<_> = instance.protocol.marks.iter().map(|mark| mark.name.clone()).enumerate().collect();
        let enabled = (marks.len(), "enabled".to_owned());
        marks.sort_by_key(|(_, name)| (!is_token(name), !is_fault(instance, name)));
        let is_short = self.run.steps.len().saturating_mul(instance.network.nodes()) <= TRIED;
        if is_short && !marks.is_empty() {
            let of_run = (0..=self.run.steps.len()).map(|steps| self.run.after(steps));
            let of_trap = self.trap.iter().flat_map(|trap| &trap.states).map(|state| &state.saved.configuration);
            let held: BTreeSet<_> = of_run.chain(of_trap).flat_map(|shown| self.interpreter.marks(shown)).collect();
            let mut kept: Vec<usize> = Vec::new();
            marks.retain(|(mark, name)| {
                let repeats = |other: &usize| held.iter().all(|marks| marks.contains(mark) == marks.contains(other));
                let is_held = held.iter().any(|marks| marks.contains(mark));
                // Two tokens may travel together, and are still two.
                let tells = is_token(name) || (is_held && (is_fault(instance, name) || !kept.iter().any(repeats)));
                kept.extend(tells.then_some(*mark));
                tells
            });
        }
        if marks.is_empty() { vec![enabled] } else { marks }
    }

    /// `token at 0, 2`.
    pub fn holding(&self, scene: &Scene, (mark, name): &(usize, String)) -> String {
        match scene.holders[*mark].as_slice() {
            [] => format!("{name} nowhere"),
            nodes => format!("{name} at {}", self.names.nodes(nodes)),
        }
    }

    /// For each move, the slots that it changed. One more list follows, of the channels whose two ends both
    /// moved, since either may have changed them.
    pub fn changes(&self, before: &Configuration, step: &Step) -> Vec<Vec<String>> {
        let moves = &step.moves;
        let mover = |node: usize| moves.binary_search_by_key(&node, |step| step.node).ok();
        let mut changes = vec![Vec::new(); moves.len() + 1];
        for (slot, old, new) in self.changed(before, step) {
            let by = match (&slot.domain, self.names.edge_of(slot)) {
                _ if moves.len() == 1 => Some(0),
                (Domain::Queue(_), Some((source, target))) => mover(source).xor(mover(target)),
                _ => mover(slot.owner),
            };
            changes[by.unwrap_or(moves.len())].push(self.change(slot, old, new, by.map(|by| moves[by].node)));
        }
        changes
    }

    /// The slots that a step changed, each with its node unless only one moved.
    pub fn all_changes(&self, before: &Configuration, step: &Step) -> Vec<String> {
        let spoken_of = if let [only] = step.moves.as_slice() { Some(only.node) } else { None };
        self.changed(before, step).map(|(slot, old, new)| self.change(slot, old, new, spoken_of)).collect()
    }

    fn changed(&self, before: &Configuration, step: &Step) -> impl Iterator<Item = (&Slot, i64, i64)> {
        let values = self.names.0.slots.iter().zip(before).zip(&step.configuration);
        values.map(|((slot, &old), &new)| (slot, old, new)).filter(|(_, old, new)| old != new)
    }

    /// `x: 1 → 2`.
    fn change(&self, slot: &Slot, old: i64, new: i64, spoken_of: Option<usize>) -> String {
        let names = self.names;
        format!("{}: {} → {}", names.slot(slot, spoken_of), names.contents(slot, old), names.contents(slot, new))
    }
}

fn is_token(mark: &str) -> bool {
    mark.ends_with("token")
}

/// Whether a mark is that of the Byzantine nodes, or of the stale copies.
fn is_fault(instance: &Instance, mark: &str) -> bool {
    let protocol = &instance.protocol;
    let flag = protocol.byzantine.as_ref().map(|byzantine| protocol.variables[byzantine.flag.0].name.as_str());
    flag == Some(mark) || mark == "stale copy"
}
