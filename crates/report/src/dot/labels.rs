//! Configurations, steps and the user's text as labels.

use dashu_ratio::RBig;
use stabcheck_lang::Configuration;
use stabcheck_verdict::Step;

use crate::names::Names;
use crate::story::Story;
use crate::words::xml_text;

/// The looks of a drawing whose nodes are configurations.
pub(super) const BOXES: &str =
    "  node [shape=box, style=rounded, fontname=monospace, fontsize=10];\n  edge [fontsize=10];\n";

/// A title if there is one, a line for each node and one for each mark, all set flush left.
pub(super) fn contents(story: &Story, title: &str, configuration: &Configuration) -> String {
    let mut lines = Vec::from_iter((!title.is_empty()).then(|| title.to_owned()));
    for (node, values) in story.focus.holdings(configuration).into_iter().enumerate() {
        lines.push(format!("{}: {}", story.names.node(node), values.join(", ")));
    }
    let scene = story.scene(configuration);
    lines.extend(story.focus.marks.iter().map(|mark| story.holding(&scene, mark)));
    format!("\"{}\"", lines.iter().map(|line| escaped(line) + "\\l").collect::<String>())
}

pub(super) fn step_label(names: Names, step: &Step, probability: &RBig) -> String {
    let moves = names.moves(&step.moves);
    if probability.is_one() { moves } else { format!("{moves} (p = {probability})") }
}

pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", escaped(text))
}

/// In a label, Graphviz gives a meaning to backslashes and to HTML's entities. It copies the rest into SVG.
fn escaped(text: &str) -> String {
    xml_text(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
