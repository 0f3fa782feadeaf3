//! Which variables and marks a trace shows.

use std::collections::BTreeSet;

use stabcheck_lang::instance::Slot;
use stabcheck_lang::model::{Expr, Sort, VariableId};
use stabcheck_lang::{Configuration, Input, Instance, Protocol};

use crate::names::Names;
use crate::options::{ENABLED, Options, selects};
use crate::reasons::covers;

/// The compiler's mark for the nodes that have something to read, under read/write atomicity.
const STALE: &str = "stale copy";

pub(crate) struct Focus<'a> {
    names: Names<'a>,
    /// For each slot.
    is_shown: Vec<bool>,
    pub marks: Vec<Mark>,
}

pub(crate) struct Mark {
    /// Among the holders of a [`Scene`](super::Scene): those of the protocol's marks, and then the enabled nodes.
    pub position: usize,
    pub name: String,
}

impl<'a> Focus<'a> {
    /// The `subject` is the conditions that the trace is about. Its `start` says which nodes are Byzantine.
    pub fn new(instance: &'a Instance, start: Option<&Configuration>, subject: &[&Expr], options: &Options) -> Self {
        let protocol = &instance.protocol;
        let names = Names::of(instance);
        let read: BTreeSet<_> = subject.iter().flat_map(|condition| variables_of(protocol, condition)).collect();
        let is_shown = |slot: &Slot| {
            let variable = protocol.original_of(slot.variable).unwrap_or(slot.variable);
            let name = &protocol.variables[variable.0].name;
            let is_chosen = options.show.is_empty() || options.show.iter().any(|choice| selects(choice, name));
            if is_idle_lie(instance, start, slot) {
                return false;
            }
            if names.sort(slot) == Sort::Node {
                // A leaf's parent can have only one value, and the tree is not whole without it.
                return is_chosen || read.contains(&variable);
            }
            is_chosen && (slot.domain.size() > 1 || slot.is_input || slot.floor.is_some())
        };
        let marks = match &options.marks {
            Some(chosen) => chosen_marks(protocol, chosen),
            None => default_marks(protocol, subject),
        };
        let mark = |position: usize| Mark { position, name: mark_name(protocol, position).to_owned() };
        let marks = marks.into_iter().map(mark).collect();
        Self { names, is_shown: instance.slots.iter().map(is_shown).collect(), marks }
    }

    /// The slots that are shown, with their positions.
    pub fn slots(&self) -> impl Iterator<Item = (usize, &'a Slot)> {
        self.names.instance.slots.iter().enumerate().filter(|(position, _)| self.is_shown[*position])
    }

    /// For each node, `name = value` for each slot that it owns.
    pub fn holdings(&self, configuration: &Configuration) -> Vec<Vec<String>> {
        let names = self.names;
        let mut holdings = vec![Vec::new(); names.instance.network.nodes()];
        for (position, slot) in self.slots() {
            let name = names.slot(slot, Some(slot.owner));
            holdings[slot.owner].push(format!("{name} = {}", names.held(position, configuration)));
        }
        holdings
    }
}

/// Whether a slot is what a correct node would show if it equivocated, which nobody reads.
fn is_idle_lie(instance: &Instance, start: Option<&Configuration>, slot: &Slot) -> bool {
    let Some((byzantine, start)) = instance.protocol.byzantine.as_ref().zip(start) else { return false };
    let is_its_flag = |other: &Slot| other.variable == byzantine.flag && other.owner == slot.owner;
    byzantine.shown.contains(&slot.variable)
        && instance.slots.iter().position(is_its_flag).is_some_and(|at| start[at] == 0)
}

fn mark_name(protocol: &Protocol, position: usize) -> &str {
    protocol.marks.get(position).map_or(ENABLED, |mark| &mark.name)
}

fn chosen_marks(protocol: &Protocol, chosen: &[String]) -> Vec<usize> {
    let mut marks = Vec::new();
    for choice in chosen {
        for position in 0..=protocol.marks.len() {
            if selects(choice, mark_name(protocol, position)) && !marks.contains(&position) {
                marks.push(position);
            }
        }
    }
    marks
}

/// Those that the subject names, or else the enabled nodes; and then those of the faults.
fn default_marks(protocol: &Protocol, subject: &[&Expr]) -> Vec<usize> {
    let flag = protocol.byzantine.as_ref().map(|byzantine| protocol.variables[byzantine.flag.0].name.as_str());
    let is_fault = |position: &usize| [flag, Some(STALE)].contains(&Some(mark_name(protocol, *position)));
    let mut named = BTreeSet::new();
    for condition in subject {
        find_marks(protocol, condition, &mut named);
    }
    let mut marks: Vec<_> = named.into_iter().filter(|position| !is_fault(position)).collect();
    if marks.is_empty() {
        marks.push(protocol.marks.len());
    }
    marks.extend((0..protocol.marks.len()).filter(is_fault));
    marks
}

/// The outermost marks in a condition. Those in the guards that `enabled` and `terminal` stand for do not count.
fn find_marks(protocol: &Protocol, condition: &Expr, found: &mut BTreeSet<usize>) {
    if condition.written.is_some_and(|text| protocol.own_rules().iter().any(|rule| covers(rule.span, text))) {
        return;
    }
    // A definition has been replaced by its body. Two parts may come from one file, and differ in their variables.
    let is_body =
        |body: &Expr| body.span == condition.span && variables_of(protocol, body) == variables_of(protocol, condition);
    match protocol.marks.iter().position(|mark| is_body(&mark.holds)) {
        Some(position) => drop(found.insert(position)),
        None => condition.children().into_iter().for_each(|part| find_marks(protocol, part, found)),
    }
}

/// The variables that an expression reads. A copy stands for its original.
fn variables_of(protocol: &Protocol, expr: &Expr) -> BTreeSet<VariableId> {
    let mut variables = BTreeSet::new();
    expr.walk(&mut |part| {
        if let Input::Place(place) = part.input() {
            variables.insert(protocol.original_of(place.variable).unwrap_or(place.variable));
        }
    });
    variables
}
