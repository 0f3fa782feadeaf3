//! A proof by stairs: each fact with the variables that it took, and where the proof is stuck if it is.

use stabcheck_results::{Check, Verdict};
use stabcheck_verdict::Step;
use stabcheck_verdict::outline::{Obstacle, Outline, Stair, Stuck};

use super::blocks::{Audience, Block, Cell, Table, Tone};
use crate::Options;
use crate::story::Story;
use crate::words::{abridged, count};

/// Without `--verbose`, an outline has at most this many stairs, and a stair names at most this many variables.
const STAIRS: usize = 12;
const VARIABLES: usize = 6;

/// The proof of each property that holds, and the attempt at each that is undecided.
pub(super) fn outlines<'a>(check: &'a Check, options: &Options) -> Vec<Block<'a>> {
    let mut blocks = Vec::new();
    for (position, (property, finding)) in check.properties().enumerate() {
        let Some(outline) = check.outline(position) else { continue };
        if outline.stairs.is_empty() && outline.stuck.is_none() {
            continue;
        }
        let title = match Verdict::of(finding) {
            Verdict::Holds => format!("The proof of {}, stair by stair", property.name),
            Verdict::Undecided | Verdict::Violated => format!("The proof of {}, as far as it came", property.name),
        };
        blocks.push(Block::Heading(title));
        blocks.extend(stairs(outline, options));
        blocks.extend(outline.stuck.iter().flat_map(|stuck| obstacle(check, stuck, options)));
    }
    blocks
}

fn stairs<'a>(outline: &Outline, options: &Options) -> Vec<Block<'a>> {
    // The last stairs are nearest to the property.
    let left_out = if options.verbose { 0 } else { outline.stairs.len().saturating_sub(STAIRS) };
    let row = |(position, stair): (usize, &Stair)| {
        let is_counted = options.verbose && stair.states > 0;
        let states = if is_counted { Cell::count(&stair.states.into(), Audience::Person) } else { Cell::default() };
        vec![
            Cell::plain(position + 1),
            Cell::plain(&stair.fact),
            Cell::new(variables(stair, options), Tone::Faint),
            states,
        ]
    };
    let rows = outline.stairs.iter().enumerate().skip(left_out).map(row);
    let mut blocks = Vec::new();
    if !outline.stairs.is_empty() {
        blocks.push(Block::Table(
            Table::new(&["stair", "in the end", "shown on", "states"], rows).for_reader(Audience::Person),
        ));
    }
    if left_out > 0 {
        blocks.push(Block::Text(format!("--verbose also shows the first {}.", count(left_out, "stair"))));
    }
    blocks
}

fn variables(stair: &Stair, options: &Options) -> String {
    if stair.variables.is_empty() {
        return "what was known".to_owned();
    }
    abridged(stair.variables.iter().cloned(), if options.verbose { usize::MAX } else { VARIABLES }, ", ")
}

/// The configuration has only the variables of the stair's slice, since the proof says nothing of the others.
fn obstacle<'a>(check: &'a Check, Stuck { stair, obstacle }: &Stuck, options: &Options) -> Vec<Block<'a>> {
    let (risk, configuration) = match obstacle {
        Obstacle::Deadlock(configuration) => ("ends here", configuration),
        Obstacle::Livelock(configuration) => ("comes back here for ever", configuration),
        Obstacle::Step { before, .. } => ("takes a step from here again and again", before),
    };
    let of_slice = Options { show: stair.variables.clone(), marks: Some(Vec::new()), ..options.clone() };
    let story = Story::of_configuration(&check.instance, configuration, &of_slice);
    let mut closing = String::new();
    if let Obstacle::Step { before, after } = obstacle {
        let changes = story.all_changes(before, &Step { moves: Vec::new(), configuration: after.clone() });
        let changes = if changes.is_empty() { "none of these".to_owned() } else { changes.join(", ") };
        closing = format!("The step changes {changes}.\n");
    }
    closing += "No run need come there. If none does, state the reason as a property, and the proof will use it.";
    vec![
        Block::Text(format!("It could not show that in the end {}, nor rule out that a run {risk}:", stair.fact)),
        Block::Still(Box::new(story)),
        Block::Text(closing),
    ]
}
