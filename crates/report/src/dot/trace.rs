//! A trace: a box for each configuration of the run, and then for each state of the trap.

use super::labels::{BOXES, contents, quoted, step_label};
use crate::story::{Story, label};

pub(crate) fn trace(story: &Story) -> String {
    let mut dot = format!("digraph trace {{\n  label={};\n  labelloc=t;\n{BOXES}", quoted(&story.title));
    // The trap's first state is the run's last configuration.
    let boxes = story.run.steps.len() + usize::from(story.trap.is_none());
    let id = |steps: usize| if steps < boxes { format!("s{steps}") } else { "t0".to_owned() };
    for steps in 0..boxes {
        let mut title = if steps == 0 { "start".to_owned() } else { format!("after step {steps}") };
        title.extend(story.milestones_at(steps).map(|milestone| format!("; {milestone}")));
        dot += &format!("  s{steps} [label={}];\n", contents(story, &title, story.run.after(steps)));
    }
    for (steps, step) in story.run.steps.iter().enumerate() {
        dot += &format!("  {} -> {} [label={}];\n", id(steps), id(steps + 1), quoted(&story.names.moves(&step.moves)));
    }
    let Some(trap) = &story.trap else { return dot + "}\n" };
    dot += "  subgraph cluster_trap {\n    label=\"no way out\";\n    color=firebrick;\n";
    for (position, state) in trap.states.iter().enumerate() {
        dot += &format!("    t{position} [label={}];\n", contents(story, &label(position), &state.saved.configuration));
        for outcome in state.outcomes() {
            let Some(next) = outcome.next else { continue };
            let label = quoted(&step_label(story.names, &outcome.step, &outcome.probability));
            dot += &format!("    t{position} -> t{next} [label={label}];\n");
        }
        if state.choices.iter().any(|choice| choice.outcomes.is_empty()) {
            dot += &format!("    t{position} [xlabel=\"too many outcomes to draw\"];\n");
        }
    }
    dot + "  }\n}\n"
}
