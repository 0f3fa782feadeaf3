//! The diagram of a term, over one state or over one step.

use hashbrown::HashMap;
use stabcheck_diagram::{Diagram as Root, FALSE, Forest, TRUE, of_operation};
use stabcheck_ground::{Op, Term};

use super::arena::{Arena, Diagram, Outgrown};
use super::image::Frame;
use super::levels::Cell;
use crate::system::{Choice, System};

pub struct Compiler {
    pub arena: Arena,
    known: HashMap<Term, Diagram>,
    /// The states of each `stable` that has been solved, by its number.
    pub stable: HashMap<usize, Diagram>,
}

impl Compiler {
    pub fn new(arena: Arena) -> Self {
        Self { arena, known: HashMap::new(), stable: HashMap::new() }
    }

    /// Forgets the terms so far, whose diagrams may then be dropped.
    pub fn forget(&mut self) {
        self.known.clear();
    }

    /// The valuations of the cells that stand for a state.
    pub fn all_states(&self, system: &System) -> Result<Diagram, Outgrown> {
        self.arena.make(|forest| {
            let mut all = TRUE;
            for (cells, &size) in self.arena.levels().cells.iter().zip(system.sizes()) {
                let is_a_value = by_cells(forest, cells, Vec::from_iter(0..size as u32), Leaves::IsAValue);
                all = forest.and(all, is_a_value);
            }
            all
        })
    }

    pub(super) fn digit(&self, system: &System, digit: usize) -> Result<Diagram, Outgrown> {
        let values = Vec::from_iter(0..system.sizes()[digit] as u32);
        self.arena.make(|forest| by_cells(forest, &self.arena.levels().cells[digit], values, Leaves::Value))
    }

    /// Of a term that needs no step. It means nothing where the cells stand for no state.
    pub fn of_state(&mut self, system: &System, root: Term) -> Result<Diagram, Outgrown> {
        for term in system.terms.below(&[root], |term| !self.known.contains_key(&term)) {
            if self.known.contains_key(&term) {
                continue;
            }
            let diagram = match system.terms.op(term) {
                Op::Digit(digit) => self.digit(system, *digit)?,
                Op::Stable(index) => self.stable.get(index).ok_or(Outgrown)?.clone(),
                op => self.operation(op, &self.known)?,
            };
            self.known.insert(term, diagram);
        }
        Ok(self.known[&root].clone())
    }

    /// Of a term over a step that has this frame, and in which no other nodes than these move.
    pub(super) fn of_step(
        &mut self,
        system: &System,
        root: Term,
        frame: &Frame,
        movers: &[usize],
    ) -> Result<Diagram, Outgrown> {
        let terms = &system.terms;
        let mut known = HashMap::new();
        let has_step_inside = |term| !matches!(terms.op(term), Op::Next(_)) && system.is_of_steps(term);
        for term in terms.below(&[root], has_step_inside) {
            let diagram = match *terms.op(term) {
                Op::Next(inner) => {
                    let before = self.of_state(system, inner)?;
                    self.arena.make(|forest| after_the_step(forest, frame, before.root(), &mut HashMap::new()))?
                }
                Op::Moved(p, _) if !movers.contains(&p) => self.arena.constant(false),
                Op::Moved(p, rule) => {
                    self.takes(system, p, |choice| rule.is_none_or(|rule| choice.rules.contains(&rule)))?
                }
                ref op if has_step_inside(term) => self.operation(op, &known)?,
                _ => self.of_state(system, term)?,
            };
            known.insert(term, diagram);
        }
        Ok(known[&root].clone())
    }

    /// The labels by which a node takes one of some choices. Those must be told by their rules.
    pub(super) fn takes(
        &self,
        system: &System,
        p: usize,
        is_wanted: impl Fn(&Choice) -> bool,
    ) -> Result<Diagram, Outgrown> {
        let decision = &self.arena.levels().decisions[p];
        self.arena.make(|forest| {
            let mut labels = FALSE;
            for way in decision.ways.iter().filter(|way| is_wanted(&system.nodes[p].choices[way.choice])) {
                let label = forest.is(decision.label_level, way.label);
                labels = forest.or(labels, label);
            }
            labels
        })
    }

    fn operation(&self, op: &Op, operands: &HashMap<Term, Diagram>) -> Result<Diagram, Outgrown> {
        let mut is_supported = true;
        let diagram = self.arena.make(|forest| {
            let root = of_operation(forest, op, |operand| operands[&operand].root());
            is_supported = root.is_some();
            root.unwrap_or(FALSE)
        })?;
        if is_supported { Ok(diagram) } else { Err(Outgrown) }
    }
}

/// What the diagram over a digit's cells says.
#[derive(Clone, Copy, PartialEq)]
enum Leaves {
    Value,
    IsAValue,
}

/// Tells some values of a digit apart by its remaining cells.
fn by_cells(forest: &mut Forest, cells: &[Cell], values: Vec<u32>, leaves: Leaves) -> Root {
    let Some((cell, later)) = cells.split_first() else {
        return if leaves == Leaves::Value { forest.leaf(values[0].into()) } else { TRUE };
    };
    let mut groups = vec![Vec::new(); forest.sizes[cell.level as usize] as usize];
    for value in values {
        groups[cell.of_value[value as usize] as usize].push(value);
    }
    // Where the cells stand for no value, any will do, and that of the branch before makes the diagram smallest.
    let mut child = FALSE;
    for group in groups {
        if !group.is_empty() {
            child = by_cells(forest, later, group, leaves);
        } else if leaves == Leaves::IsAValue {
            child = FALSE;
        }
        forest.pending.push(child);
    }
    forest.branch(cell.level)
}

/// The same function, of the cells after a step.
fn after_the_step(forest: &mut Forest, frame: &Frame, root: Root, known: &mut HashMap<Root, Root>) -> Root {
    let level = forest.level(root);
    if level >= frame.end {
        return root;
    }
    if let Some(&moved) = known.get(&root) {
        return moved;
    }
    for value in 0..forest.sizes[level as usize] {
        let child = after_the_step(forest, frame, forest.child((root, level), level, value), known);
        forest.pending.push(child);
    }
    let moved = forest.branch(level + u32::from(frame.changes[level as usize]));
    known.insert(root, moved);
    moved
}
