//! A trace: the start in full, then only what changes.

use stabcheck_lang::Configuration;
use stabcheck_verdict::Step;

use super::screen::{Screen, tied, width};
use crate::names::FAULT;
use crate::page::{Cell, Tone};
use crate::story::{Scene, Story, Strategy, Trap};
use crate::words::count;

/// A long run is shown by this many steps from each of its ends.
const STEPS_AT_EACH_END: usize = 15;
/// It is not worth a line to leave out fewer steps.
const FEWEST_LEFT_OUT: usize = 6;
const NODES: usize = 40;
const MOVES: usize = 12;
const LINES_OF_REASONS: usize = 60;
/// The width of a step's number, with its full stop and space.
pub(super) const MARGIN: usize = 7;

pub(super) fn show(screen: &mut Screen, story: &Story) {
    screen.say(0, Cell::new(&story.title, Tone::Strong));
    screen.say(2, Cell::plain("Start:"));
    start(screen, story);
    milestones(screen, story, 0);
    steps(screen, story, &story.run.start, &story.run.steps.iter().collect::<Vec<_>>(), 0);
    if let Some(trap) = &story.trap {
        screen.gap();
        livelock(screen, story, trap);
    }
    if let Some((first, others)) = story.why.split_first() {
        screen.gap();
        screen.say(2, Cell::plain(first));
        reasons(screen, story);
        for sentence in others {
            screen.say(2, Cell::plain(sentence));
        }
    }
}

/// A long list keeps its end, which says why the target is missed.
fn reasons(screen: &mut Screen, story: &Story) {
    let lines = &story.reasons;
    let starts_group = |position: &usize| lines[*position].depth == 0;
    let hidden = match ((LINES_OF_REASONS..lines.len()).find(starts_group), (0..lines.len()).rfind(starts_group)) {
        (Some(first), Some(last)) if !story.is_full => first..last,
        _ => 0..0,
    };
    for (position, line) in lines.iter().enumerate().filter(|(position, _)| !hidden.contains(position)) {
        if position == hidden.end {
            left_out(screen, 4, hidden.len(), "line");
        }
        screen.item(4 + 2 * line.depth, Cell::plain(&line.text));
    }
}

/// The first configuration, with its marks.
pub(super) fn start(screen: &mut Screen, story: &Story) {
    values(screen, story);
    marks(screen, story, None, &story.scene(&story.run.start), 4);
}

/// The first configuration, a line for each node.
pub(super) fn values(screen: &mut Screen, story: &Story) {
    let holdings = story.focus.holdings(&story.run.start);
    let shown = if story.is_full { holdings.len() } else { holdings.len().min(NODES) };
    let widest = (0..shown).map(|node| width(&story.names.node(node))).max().unwrap_or(0);
    for (node, values) in holdings[..shown].iter().enumerate() {
        let name = story.names.node(node);
        let label = format!("    node {name}{}  ", " ".repeat(widest - width(&name)));
        screen.hang(Cell::new(label, Tone::Faint), &[Cell::plain(tied(values))]);
    }
    left_out(screen, 4, holdings.len() - shown, "node");
}

fn left_out(screen: &mut Screen, indent: usize, number: usize, noun: &str) {
    if number > 0 {
        let text = format!("... {} (--full-trace shows all)", count(number, &format!("more {noun}")));
        screen.say(indent, Cell::new(text, Tone::Faint));
    }
}

/// The marks that some node has, or after a step those that changed hands.
fn marks(screen: &mut Screen, story: &Story, before: Option<&Scene>, scene: &Scene, indent: usize) {
    let mut news = Vec::new();
    for mark in &story.focus.marks {
        let earlier_holders = before.map_or(&[][..], |before| &before.holders[mark.position]);
        if earlier_holders != scene.holders[mark.position] {
            news.push(story.holding(scene, mark));
        }
    }
    if !news.is_empty() {
        screen.say(indent, Cell::new(news.join("; "), Tone::Mark));
    }
}

fn milestones(screen: &mut Screen, story: &Story, steps: usize) {
    let indent = if steps == 0 { 4 } else { MARGIN };
    for milestone in story.milestones_at(steps) {
        screen.say(indent, Cell::new(format!("here {milestone}"), Tone::Unsure));
    }
}

/// Numbers the steps on from `taken`.
fn steps(screen: &mut Screen, story: &Story, start: &Configuration, steps: &[&Step], taken: usize) {
    let is_long = !story.is_full && steps.len() >= 2 * STEPS_AT_EACH_END + FEWEST_LEFT_OUT;
    let hidden = if is_long { STEPS_AT_EACH_END..steps.len() - STEPS_AT_EACH_END } else { 0..0 };
    for (position, &step) in steps.iter().enumerate().filter(|(position, _)| !hidden.contains(position)) {
        let before = position.checked_sub(1).map_or(start, |previous| &steps[previous].configuration);
        if is_long && position == hidden.end {
            left_out(screen, MARGIN, hidden.len(), "step");
            marks(screen, story, None, &story.scene(before), MARGIN);
        }
        one_step(screen, story, before, step, taken + position + 1);
    }
}

pub(super) fn one_step(screen: &mut Screen, story: &Story, before: &Configuration, step: &Step, number: usize) {
    let changes = story.changes(before, step);
    let shown = if story.is_full { step.moves.len() } else { step.moves.len().min(MOVES) };
    let numbered = format!("{number:>5}. ");
    for (position, (made, own)) in step.moves[..shown].iter().zip(&changes.own).enumerate() {
        let effect = if !own.is_empty() {
            Cell::plain(format!("  {}", tied(own)))
        } else if changes.shared.is_empty() && !changes.has_hidden {
            Cell::new("  nothing changes", Tone::Faint)
        } else {
            Cell::default()
        };
        let label = if position == 0 { numbered.clone() } else { " ".repeat(numbered.len()) };
        screen.hang(Cell::new(label, Tone::Faint), &[Cell::new(story.names.a_move(made), Tone::Strong), effect]);
    }
    left_out(screen, MARGIN, step.moves.len() - shown, "move");
    if step.moves.is_empty() {
        let effect = Cell::plain(format!("  {}", tied(&changes.shared)));
        screen.hang(Cell::new(numbered, Tone::Faint), &[Cell::new(FAULT, Tone::Strong), effect]);
    } else if !changes.shared.is_empty() {
        screen.say(MARGIN, Cell::plain(tied(&changes.shared)));
    }
    marks(screen, story, Some(&story.scene(before)), &story.scene(&step.configuration), MARGIN);
    milestones(screen, story, number);
}

fn livelock(screen: &mut Screen, story: &Story, trap: &Trap) {
    if let Some(cycle) = trap.cycle() {
        let taken = story.run.steps.len();
        screen.say(2, Cell::plain("Then this cycle, forever:"));
        steps(screen, story, story.run.end(), &cycle, taken);
        return screen.say(MARGIN, Cell::new(format!("and again from step {}", taken + 1), Tone::Unsure));
    }
    let strategy = Strategy::of(story, trap, story.is_full);
    screen.say(2, Cell::plain(&strategy.introduction));
    for situation in &strategy.situations {
        let label = Cell::new(format!("{:>5}  ", situation.label), Tone::Strong);
        screen.hang(label, &[Cell::new(&situation.description, Tone::Mark)]);
        for (choice, outcomes) in &situation.choices {
            screen.say(MARGIN, Cell::new(choice, Tone::Strong));
            outcomes.iter().for_each(|outcome| screen.say(MARGIN + 2, Cell::plain(outcome)));
        }
    }
    if strategy.is_abridged {
        let play = if trap.has_coins() { "play the coins" } else { "walk through them" };
        screen.say(2, Cell::new(format!("--full-trace shows every state, and --html lets you {play}."), Tone::Faint));
    }
}
