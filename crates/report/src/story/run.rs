//! A run with what a reader needs beside it: which nodes hold what, and what each step changed.

use std::borrow::Cow;

use stabcheck_lang::instance::Domain;
use stabcheck_lang::model::Expr;
use stabcheck_lang::{Configuration, Instance};
use stabcheck_semantics::Interpreter;
use stabcheck_verdict::{Run, Step};

use super::focus::{Focus, Mark};
use super::scene::Scene;
use super::trap::Trap;
use crate::Options;
use crate::names::Names;
use crate::reasons::Line;

pub(crate) struct Story<'a> {
    pub names: Names<'a>,
    pub title: String,
    pub run: Cow<'a, Run>,
    pub focus: Focus<'a>,
    /// Whether the user wants every step, node and state.
    pub is_full: bool,
    /// What is to be said after some numbers of steps, such as that the premise holds or that a round ends.
    pub milestones: Vec<(usize, String)>,
    /// For a run that ends in a loop and has no trap, the earlier step whose configuration it comes back to.
    pub back_to: Option<usize>,
    pub trap: Option<Trap<'a>>,
    /// Sentences on what the trace shows.
    pub why: Vec<String>,
    /// The values behind the first of those sentences.
    pub reasons: Vec<Line>,
    pub interpreter: Interpreter<'a>,
}

/// What a step changed in the variables that are shown, each as `x: 1 → 2`.
pub(crate) struct Changes {
    /// For each move.
    pub own: Vec<Vec<String>>,
    /// In the channels whose two ends both moved, since either may have changed them.
    pub shared: Vec<String>,
    /// Whether it also changed a variable that is not shown.
    pub has_hidden: bool,
}

impl<'a> Story<'a> {
    /// The `subject` is the conditions that the run is about.
    pub fn new(instance: &'a Instance, title: &str, run: Cow<'a, Run>, subject: &[&Expr], options: &Options) -> Self {
        Self {
            names: Names::of(instance),
            title: title.to_owned(),
            focus: Focus::new(instance, Some(&run.start), subject, options),
            run,
            is_full: options.full_trace,
            milestones: Vec::new(),
            back_to: None,
            trap: None,
            why: Vec::new(),
            reasons: Vec::new(),
            interpreter: Interpreter::new(instance),
        }
    }

    pub fn scene(&self, configuration: &Configuration) -> Scene {
        Scene::of(self.names.instance, &self.interpreter, configuration)
    }

    /// `token at 0, 2`.
    pub fn holding(&self, scene: &Scene, mark: &Mark) -> String {
        match scene.holders[mark.position].as_slice() {
            [] => format!("{} nowhere", mark.name),
            nodes => format!("{} at {}", mark.name, self.names.nodes(nodes)),
        }
    }

    /// The milestones after this many steps.
    pub fn milestones_at(&self, steps: usize) -> impl Iterator<Item = &str> {
        self.milestones.iter().filter(move |(at, _)| *at == steps).map(|(_, text)| text.as_str())
    }

    pub fn changes(&self, before: &Configuration, step: &Step) -> Changes {
        let moves = &step.moves;
        let move_of = |node: usize| moves.binary_search_by_key(&node, |made| made.node).ok();
        let has_changed = |position: usize| before[position] != step.configuration[position];
        let shown: Vec<_> = self.focus.slots().filter(|&(position, _)| has_changed(position)).collect();
        let has_hidden = shown.len() < (0..before.len()).filter(|&position| has_changed(position)).count();
        let mut changes = Changes { own: vec![Vec::new(); moves.len()], shared: Vec::new(), has_hidden };
        for (position, slot) in shown {
            let author = match (&slot.domain, self.names.edge_of(slot)) {
                _ if moves.len() == 1 => Some(0),
                (Domain::Queue(_), Some((source, target))) => move_of(source).xor(move_of(target)),
                _ => move_of(slot.owner),
            };
            let spoken_of = author.map(|author| moves[author].node);
            let change = self.names.change(slot, before[position], step.configuration[position], spoken_of);
            match author {
                Some(author) => changes.own[author].push(change),
                None => changes.shared.push(change),
            }
        }
        changes
    }

    /// The same in one list, each with its node unless only one moved.
    pub fn all_changes(&self, before: &Configuration, step: &Step) -> Vec<String> {
        self.names.changes(self.focus.slots(), before, step)
    }
}
