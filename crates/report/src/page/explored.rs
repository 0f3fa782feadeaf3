//! The pages of `find`, and of a run that `explore` saves.

use stabcheck_lang::instance::Slot;
use stabcheck_results::{Exploration, Found, Verdict};

use super::blocks::{Audience, Block, Cell, Page, Table, Tone};
use super::common::{covered, instance_preamble, opening, title};
use crate::Options;
use crate::grouping::grouped;
use crate::names::Names;
use crate::story::{Focus, Story};
use crate::words::{count, one_line};

pub(super) fn exploration<'a>(explored: &'a Exploration, options: &Options) -> Page<'a> {
    let Exploration { setting, instance, run } = explored;
    let mut blocks = opening(&instance.network, instance_preamble(setting, instance));
    blocks.push(Block::Story(Box::new(Story::of_exploration(explored, options))));
    let conclusion = Cell::new(format!("explored: {}", count(run.steps.len(), "step")), Tone::Strong);
    Page { title: title(setting, &instance.network), lead: Vec::new(), blocks, conclusion }
}

pub(super) fn found<'a>(found: &'a Found, options: &Options) -> Page<'a> {
    let check = &found.check;
    let network = &check.instance.network;
    let mut facts = instance_preamble(&check.setting, &check.instance);
    let which = if found.is_reachable() == Some(true) { "the first that has one" } else { "one of them" };
    facts.extend(covered(&check.covered, which));
    let mut blocks = opening(network, facts);
    let story = Story::of_found(found, options).or_else(|| Story::of_open_runs(check, options).next());
    blocks.extend(story.map(|story| Block::Story(Box::new(story))));
    if found.matches.is_some() {
        blocks.push(Block::Heading("Those of this instance".to_owned()));
        blocks.push(Block::Table(table(found, Audience::Person, options)));
    } else if let Some(run) = found.run().filter(|run| !run.steps.is_empty()) {
        blocks.push(Block::Heading("The configuration".to_owned()));
        blocks.push(Block::Still(Box::new(Story::of_configuration(&check.instance, run.end(), options))));
    }
    Page { title: title(&check.setting, network), lead: vec![lead(found)], blocks, conclusion: conclusion(found) }
}

fn lead(found: &Found) -> Cell {
    let subject = format!("configuration that satisfies `{}`", one_line(&found.predicate));
    let (mut text, tone) = match found.is_reachable() {
        Some(true) => (format!("A {subject} is reachable."), Tone::Good),
        Some(false) => (format!("No {subject} is reachable."), Tone::Bad),
        None => (format!("It is undecided whether a {subject} is reachable."), Tone::Unsure),
    };
    text.extend(found.stopped().map(|stopped| format!(" {stopped}")));
    Cell::new(text, tone)
}

fn conclusion(found: &Found) -> Cell {
    match (found.is_reachable(), &found.matches) {
        (None, _) => Cell::conclusion(Verdict::Undecided, "none was found, and none was ruled out"),
        (Some(false), _) => Cell::new("not found: no such configuration is reachable", Tone::Bad),
        (Some(true), Some(matches)) => {
            let configurations = count(matches.configurations.len(), "configuration");
            match matches.stopped {
                Some(_) => Cell::new(format!("found: at least {configurations}; the list is unfinished"), Tone::Unsure),
                None => Cell::new(format!("found: {configurations}"), Tone::Good),
            }
        }
        (Some(true), None) => match found.run().map(|run| run.steps.len()) {
            Some(0) => Cell::new("found: at a start", Tone::Good),
            Some(steps) => Cell::new(format!("found: after {}", count(steps, "step")), Tone::Good),
            None => Cell::new("found: by a run that was not written out", Tone::Good),
        },
    }
}

/// A row for each configuration that was found. A person gets a column for each variable, with its values in the order
/// of the nodes or edges, and a program one for each value.
pub(super) fn table(found: &Found, reader: Audience, options: &Options) -> Table {
    let instance = &found.check.instance;
    let names = Names::of(instance);
    let configurations = match &found.matches {
        Some(matches) => matches.configurations.iter().collect(),
        None => Vec::from_iter(found.run().map(|run| run.end())),
    };
    let column = |slot: &Slot| if reader == Audience::Person { names.variable(slot) } else { names.slot(slot, None) };
    let focus = Focus::new(instance, None, &[], options);
    let mut table = Table::new(&[], vec![Vec::new(); configurations.len()]);
    for (title, slots) in grouped(focus.slots().map(|(position, slot)| (column(slot), (position, slot)))) {
        let cells = configurations.iter().map(|configuration| {
            let values = slots.iter().map(|&(position, slot)| names.contents(slot, configuration[position]));
            Cell::plain(values.collect::<Vec<_>>().join(", "))
        });
        table.push_column(&title, cells);
    }
    table
}

/// A row for each step.
pub(super) fn steps(explored: &Exploration) -> Table {
    let names = Names::of(&explored.instance);
    let rows = explored.run.steps.iter().enumerate().map(|(taken, step)| {
        let changes = names.changes(explored.instance.slots.iter().enumerate(), explored.run.after(taken), step);
        vec![Cell::plain(taken + 1), Cell::plain(names.moves(&step.moves)), Cell::plain(changes.join(", "))]
    });
    Table::new(&["step", "moves", "changes"], rows)
}
