//! The commands that only list: `graphs`, `models` and `completions`.

use clap::CommandFactory;

use super::args::{Cli, GraphsArgs};
use super::exit::Exit;
use super::flags::sizes;
use super::terminal;
use crate::error::did_you_mean;
use crate::model::{built_in, built_in_models};
use stabcheck_decide::{Error, Result};

pub fn graphs(GraphsArgs { family, nodes, up_to, count }: GraphsArgs) -> Result<Exit> {
    let sizes = sizes(nodes, up_to);
    family.count(*sizes.end()).map_err(Error::input)?;
    if count {
        terminal::print(&sizes.flat_map(|nodes| family.count(nodes)).sum::<u64>().to_string())?;
        return Ok(Exit::Success);
    }
    let mut graphs = sizes.flat_map(|nodes| family.graphs(nodes)).flatten();
    terminal::print_with(|out| {
        graphs.try_for_each(|graph| {
            writeln!(out, "{}", if family.is_directed() { graph.to_digraph6() } else { graph.to_graph6() })
        })
    })?;
    Ok(Exit::Success)
}

pub fn models(name: Option<&str>) -> Result<Exit> {
    let Some(name) = name else { return terminal::print(&model_list(terminal::width())).map(|()| Exit::Success) };
    let source = built_in(name.strip_suffix(".stab").unwrap_or(name)).ok_or_else(|| {
        let hint = did_you_mean(name, built_in_models().map(|(name, _)| name));
        Error::input(format!("there is no built-in model `{name}`{hint}")).note("`stabcheck models` lists them.")
    })?;
    terminal::print(&source.text).map(|()| Exit::Success)
}

/// Each name with the first line of its file's `///` comment, cut to the width.
fn model_list(width: usize) -> String {
    let column = built_in_models().map(|(name, _)| name.len() + 2).max().unwrap_or(0);
    let mut lines = Vec::new();
    for (name, text) in built_in_models() {
        let summary = text.lines().find_map(|line| line.strip_prefix("/// ")).unwrap_or_default();
        let mut line = format!("{name:column$}{summary}");
        if let Some((end, _)) = line.char_indices().nth(width.max(column) - 1).filter(|_| line.chars().count() > width)
        {
            line.replace_range(end.., "…");
        }
        lines.push(line);
    }
    lines.join("\n")
}

pub fn completions(shell: clap_complete::Shell) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "stabcheck", &mut script);
    terminal::print(&String::from_utf8_lossy(&script)).map(|()| Exit::Success)
}
