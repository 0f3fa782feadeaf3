//! Every configuration that an instance can reach, with every step between them.

use std::collections::HashMap;

use stabcheck_lang::{Configuration, Instance};
use stabcheck_reference::for_each_start;
use stabcheck_semantics::Interpreter;
use stabcheck_semantics::failure::EvalError;
use stabcheck_verdict::{Budget, NoAnswer, Reason, ResourceLimit, Task};

use super::labels::{BOXES, contents, quoted, step_label};
use crate::Options;
use crate::names::Names;
use crate::steps::steps_from;
use crate::story::Story;

/// Graphviz takes minutes on more, and nobody could read the result.
const CONFIGURATIONS: usize = 1_000;
const STEPS: usize = 10_000;

/// Why a state graph was not drawn.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoStateGraph {
    #[error(
        "the instance has more than {CONFIGURATIONS} reachable configurations or {STEPS} steps, which is too many to \
         draw; try a smaller network, fewer starts with --from, or the central scheduler"
    )]
    TooLarge,
    #[error("the instance could not be explored")]
    NoAnswer(NoAnswer),
}

impl From<Box<EvalError>> for NoStateGraph {
    fn from(error: Box<EvalError>) -> Self {
        Self::NoAnswer(error.into())
    }
}

/// Numbers the configurations as they are met.
#[derive(Default)]
struct Numbering {
    numbers: HashMap<Configuration, usize>,
    configurations: Vec<Configuration>,
}

impl Numbering {
    /// Nothing, once there are too many.
    fn number(&mut self, configuration: &[i64]) -> Option<usize> {
        let next = self.configurations.len();
        let number = *self.numbers.entry(configuration.to_vec()).or_insert(next);
        if number == next {
            self.configurations.push(configuration.to_vec());
        }
        (number < CONFIGURATIONS).then_some(number)
    }
}

/// Legitimate configurations are green, and deadlocks outside them red. Where not all are starts, those are bold.
/// Fairness does not show, so under `bounded:K` some of the paths are not runs.
pub fn states_dot(
    instance: &Instance,
    task: &Task,
    budget: &Budget,
    options: &Options,
) -> Result<String, NoStateGraph> {
    let interpreter = Interpreter::within(instance, budget).under(task.scheduler);
    let mut met = starts(&interpreter)?;
    let starts = met.configurations.len();
    if starts == 0 {
        return Err(NoStateGraph::NoAnswer(NoAnswer::NoStart));
    }

    let mut arrows = String::new();
    let mut is_terminal = Vec::new();
    let mut steps_left = STEPS;
    while let Some(configuration) = met.configurations.get(is_terminal.len()) {
        budget.check_cancelled().map_err(|limit| NoStateGraph::NoAnswer(limit.into()))?;
        let steps = steps_from(interpreter.context(), task.scheduler, configuration, steps_left + 1)?;
        steps_left = steps_left.checked_sub(steps.len()).ok_or(NoStateGraph::TooLarge)?;
        for (step, probability) in &steps {
            let target = met.number(&step.configuration).ok_or(NoStateGraph::TooLarge)?;
            let label = quoted(&step_label(Names::of(instance), step, probability));
            arrows += &format!("  s{} -> s{target} [label={label}];\n", is_terminal.len());
        }
        is_terminal.push(steps.is_empty());
    }

    let title = quoted(&format!("{}, {} scheduler", instance.protocol.name, task.scheduler));
    let mut dot = format!("digraph states {{\n  label={title};\n  labelloc=t;\n{BOXES}");
    for (number, configuration) in met.configurations.iter().enumerate() {
        let (state, colour) = match (interpreter.is_legitimate(configuration), is_terminal[number]) {
            (Some(true), _) => (Some("legitimate"), "honeydew"),
            (Some(false), true) => (Some("deadlock"), "mistyrose"),
            (None, true) => (Some("terminal"), "gray92"),
            (Some(false) | None, false) => (None, "white"),
        };
        let is_marked_start = number < starts && starts < met.configurations.len();
        let title: Vec<_> = is_marked_start.then_some("start").into_iter().chain(state).collect();
        let label =
            contents(&Story::of_configuration(instance, configuration, options), &title.join(", "), configuration);
        let outline = if is_marked_start { ", penwidth=2.5" } else { "" };
        dot += &format!("  s{number} [label={label}, style=\"rounded,filled\", fillcolor={colour}{outline}];\n");
    }
    Ok(dot + &arrows + "}\n")
}

fn starts(interpreter: &Interpreter) -> Result<Numbering, NoStateGraph> {
    let instance = interpreter.context().instance;
    if instance.protocol.starts.is_none() && instance.configurations() > CONFIGURATIONS.into() {
        return Err(NoStateGraph::TooLarge);
    }
    let mut met = Numbering::default();
    // Only an error ends the listing early.
    let enough = || ResourceLimit::from(Reason::OutOfEffort).into();
    let listed = for_each_start(interpreter.context(), |start| met.number(start).map(drop).ok_or_else(enough));
    if met.configurations.len() > CONFIGURATIONS {
        return Err(NoStateGraph::TooLarge);
    }
    listed?;
    Ok(met)
}
