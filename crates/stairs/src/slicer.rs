//! Cuts slices out of an instance, and puts questions to them.

use std::collections::BTreeSet;
use std::sync::Arc;

use stabcheck_diagram::Diagram;
use stabcheck_ground::Ground;
use stabcheck_ground::fairness::Constraint;
use stabcheck_lang::model::RuleId;
use stabcheck_lang::{Fairness, Scheduler};
use stabcheck_sat::meter::{Limited, Meter};
use stabcheck_verdict::Task;

use crate::cache::Cache;
use crate::digits::Digits;
use crate::facts::Facts;
use crate::leaves::Seen;
use crate::menus::Menus;
use crate::sets::Sets;
use crate::slice::{self, Breach, Marks, Monitor, Recurrence, Recurrent, Slice};

/// The digits that a slice keeps, and the values of them that the facts allow.
#[derive(Clone)]
pub struct Cut {
    pub kept: Digits,
    pub states: Diagram,
    pub count: u64,
}

impl Cut {
    /// The digits of a state of the slice, each at its own place among all. The hidden ones are 0.
    pub fn spread(&self, state: &[u32]) -> Vec<u32> {
        let mut values = vec![0; self.kept.len()];
        self.kept.ones().zip(state).for_each(|(place, &value)| values[place] = value);
        values
    }
}

pub struct Slicer<'a> {
    pub sets: Sets<'a>,
    pub task: Task,
    pub cache: &'a Cache,
    pub meter: &'a Meter<'a>,
    menus: Menus<'a>,
    /// For each choice of each node, the constraints that it satisfies. To leave some out only allows more runs.
    turns: Vec<Vec<Marks>>,
}

impl<'a> Slicer<'a> {
    pub fn new(sets: Sets<'a>, ground: &Ground, task: Task, cache: &'a Cache, meter: &'a Meter<'a>) -> Limited<Self> {
        let protocol = &sets.coordinates.instance.protocol;
        let mut constraints = Constraint::all(protocol, ground);
        constraints.truncate(if task.fairness.forbids_starvation() {
            Marks::BITS as usize
        } else {
            ground.nodes.len()
        });
        let turns = marks_of_choices(&sets, constraints.len(), |mark, node, rules| {
            constraints[mark].node == node && constraints[mark].covers(protocol, rules)
        });
        Ok(Self { sets, task, cache, meter, menus: Menus::new(meter)?, turns })
    }

    pub fn nodes(&self) -> usize {
        self.turns.len()
    }

    /// It keeps those of the digits that can be kept.
    pub fn cut(&mut self, facts: &[Diagram], digits: &Digits) -> Limited<Cut> {
        let kept = digits & &self.sets.coordinates.keepable;
        let states = self.sets.allowed(facts, &kept)?;
        Ok(Cut { count: self.sets.count(states, &kept), kept, states })
    }

    /// Whether a slice keeps all that a set reads.
    pub fn decides(&mut self, cut: &Cut, set: Diagram) -> bool {
        self.sets.reads(set).is_subset(&cut.kept)
    }

    /// The groups whose hidden digits make a difference to what a slice sees of the moves.
    pub fn deciding_groups(&mut self, facts: &[Diagram], cut: &Cut, seen: Seen) -> Limited<Vec<&'a Digits>> {
        let mut deciding = BTreeSet::new();
        for (node, marks) in self.turns.iter().enumerate() {
            let menus = self.menus.of_node(&mut self.sets, node, marks, facts, &cut.kept)?;
            deciding.extend(self.menus.deciding_groups(&mut self.sets, menus, &cut.kept, seen)?);
        }
        Ok(deciding.into_iter().map(|group| &self.sets.coordinates.groups[group].digits).collect())
    }

    /// With the marks that fairness needs.
    pub fn slice(&mut self, facts: &[Diagram], cut: &Cut) -> Limited<Slice> {
        self.marked_slice(facts, cut, &self.turns.clone())
    }

    /// The slice is that of the cut, and must decide the targets.
    pub fn recurrent(
        &mut self,
        facts: &Facts,
        cut: &Cut,
        slice: Slice,
        targets: &[Diagram],
        nodes: Marks,
    ) -> Limited<Arc<Recurrent>> {
        let mut fairness = slice::Fairness { moving: facts.moving, prompt: facts.prompt, ..Default::default() };
        let constraints = self.turns.iter().flatten().fold(0, |all, marks| all | marks);
        match self.task.fairness {
            Fairness::Weak => fairness.weak = constraints,
            Fairness::Strong => fairness.strong = constraints,
            Fairness::Bounded(_) => fairness.bounded = constraints,
            Fairness::Unfair | Fairness::Random => {}
        }
        let question = Recurrence {
            fairness,
            is_random: self.task.fairness.is_random(),
            closed: self.tables_of_decided(cut, &facts.closed),
            recurring: self.tables_of_decided(cut, &facts.recurring),
            targets: targets.iter().map(|&target| self.sets.table(target, &cut.kept)).collect(),
            nodes,
        };
        self.cache.recurrent(slice, question, self.meter)
    }

    fn tables_of_decided(&mut self, cut: &Cut, sets: &[Diagram]) -> Vec<slice::FlatDiagram> {
        let mut tables = Vec::new();
        for &set in sets {
            if self.decides(cut, set) {
                tables.push(self.sets.table(set, &cut.kept));
            }
        }
        tables
    }

    /// One of the forbidden steps from a state of the slice, which must decide them. With `only_staying`, a step
    /// counts only if all its outcomes are states of the slice.
    pub fn breach(
        &mut self,
        facts: &[Diagram],
        cut: &Cut,
        forbidden: Diagram,
        only_staying: bool,
    ) -> Limited<Option<Breach>> {
        let watched = self.sets.marks(forbidden);
        let moved = &self.sets.moved;
        let marks = marks_of_choices(&self.sets, moved.len(), |mark, node, rules| {
            let (mover, rule) = moved[mark];
            watched >> mark & 1 != 0 && mover == node && rule.is_none_or(|rule| rules.contains(&rule))
        });
        let question = Monitor { forbidden: self.sets.table(forbidden, &cut.kept), marks: moved.len(), only_staying };
        let slice = self.marked_slice(facts, cut, &marks)?;
        self.cache.breach(slice, question, self.meter)
    }

    fn marked_slice(&mut self, facts: &[Diagram], cut: &Cut, marks: &[Vec<Marks>]) -> Limited<Slice> {
        let coordinates = self.sets.coordinates;
        let mut movers = Vec::new();
        for (node, marks) in marks.iter().enumerate() {
            let excludes = match self.task.scheduler {
                Scheduler::Central => u64::MAX,
                Scheduler::LocallyCentral => coordinates.quotient.system.nodes[node].adjacent,
                Scheduler::Distributed | Scheduler::Synchronous => 0,
            };
            let menus = self.menus.of_node(&mut self.sets, node, marks, facts, &cut.kept)?;
            movers.push(self.menus.mover(&mut self.sets, menus, &cut.kept, excludes)?);
        }
        Ok(Slice {
            sizes: cut.kept.ones().map(|place| coordinates.size(place) as u32).collect(),
            states: self.sets.table(cut.states, &cut.kept),
            movers,
            is_synchronous: self.task.scheduler == Scheduler::Synchronous,
        })
    }
}

/// For each choice of each node, those of so many marks that it has.
fn marks_of_choices(sets: &Sets<'_>, count: usize, has: impl Fn(usize, usize, &[RuleId]) -> bool) -> Vec<Vec<Marks>> {
    let mut all = Vec::new();
    for (node, moves) in sets.coordinates.quotient.system.nodes.iter().enumerate() {
        let marks_of =
            |rules| (0..count).filter(|&mark| has(mark, node, rules)).fold(0, |marks, mark| marks | 1 << mark);
        all.push(moves.choices.iter().map(|choice| marks_of(&choice.rules)).collect());
    }
    all
}
