//! A run with what a reader needs beside it: which nodes hold what, and what each step changed.

use stabcheck_lang::instance::{Domain, Slot};
use stabcheck_lang::{Configuration, Instance};
use stabcheck_semantics::Interpreter;
use stabcheck_verdict::{Run, Step};

use super::observe::Scene;
use super::trap::Trap;
use crate::names::Names;

/// How many of a run's configurations decide which marks are worth showing.
const SAMPLED: usize = 60;

pub(crate) struct Story<'a> {
    pub names: Names<'a>,
    pub title: String,
    pub run: &'a Run,
    /// For `P leads to Q`, the number of steps after which P holds.
    pub premise: Option<usize>,
    pub trap: Option<Trap<'a>>,
    /// The marks worth showing, tokens first: each one's position in a [`Scene`] and its name.
    pub marks: Vec<(usize, String)>,
    /// Sentences on what the trace shows.
    pub why: Vec<String>,
    interpreter: Interpreter<'a>,
}

impl<'a> Story<'a> {
    pub fn new(instance: &'a Instance, title: String, run: &'a Run, trap: Option<Trap<'a>>) -> Self {
        let mut story = Self {
            names: Names(instance),
            title,
            run,
            premise: None,
            trap,
            marks: Vec::new(),
            why: Vec::new(),
            interpreter: Interpreter::new(instance),
        };
        story.marks = story.telling_marks();
        story
    }

    pub fn scene(&self, configuration: &Configuration) -> Scene {
        Scene::of(self.names.0, &self.interpreter, configuration)
    }

    pub fn is_legitimate(&self, configuration: &Configuration) -> Option<bool> {
        self.interpreter.is_legitimate(configuration)
    }

    /// Leaves out a mark that no node has, and one that only repeats another. If no mark is left, the
    /// enabled nodes are shown instead.
    fn telling_marks(&self) -> Vec<(usize, String)> {
        let last = self.run.steps.len();
        let sampled = (0..=last).filter(|&steps| steps < SAMPLED || steps == last);
        let of_run: Vec<_> = sampled.map(|steps| self.scene(self.run.after(steps))).collect();
        let of_trap = self.trap.iter().flat_map(|trap| &trap.states).map(|state| &state.scene);
        let scenes: Vec<_> = of_run.iter().chain(of_trap).collect();

        let mut marks: Vec<_> = Scene::mark_names(self.names.0).enumerate().collect();
        marks.sort_by_key(|(_, name)| !name.ends_with("token"));
        let mut kept: Vec<(usize, String)> = Vec::new();
        for (mark, name) in marks {
            if mark == self.names.0.protocol.marks.len() && !kept.is_empty() {
                break;
            }
            // Two tokens may travel together, and are still two.
            let repeats = |&(other, _): &(usize, _)| scenes.iter().all(|s| s.holders[mark] == s.holders[other]);
            let is_held = scenes.iter().any(|scene| !scene.holders[mark].is_empty());
            if name.ends_with("token") || (is_held && !kept.iter().any(repeats)) {
                kept.push((mark, name));
            }
        }
        kept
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
