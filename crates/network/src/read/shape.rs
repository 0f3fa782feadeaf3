//! Shapes such as `ring:5` and `grid:2x3`.

use super::limits::{too_many_edges, too_many_nodes};
use super::text::excerpt;
use crate::{MAX_EDGES, MAX_NODES, Network};

const SHAPES: &str = "the shapes are ring:5, cycle:5, path:4, chain:4, star:4, complete:4 and grid:2x3";

/// Whether `text` is meant as a shape, even a misspelt one. A drive letter is too short to be a name.
pub fn is_shape(text: &str) -> bool {
    text.trim().split_once(':').is_some_and(|(name, size)| {
        name.len() > 1 && name.chars().all(|c| c.is_ascii_alphabetic()) && !size.contains(['>', '/', ':', '\n'])
    }) && !std::path::Path::new(text).extension().is_some_and(|end| end.to_string_lossy().contains(char::is_alphabetic))
}

pub fn read(text: &str) -> Result<Network, String> {
    let (name, size) = text.split_once(':').unwrap_or((text, ""));
    let (least, build): (usize, fn(usize) -> Network) = match name.to_ascii_lowercase().as_str() {
        "grid" => return grid(size),
        "ring" => (2, Network::ring),
        "cycle" => (3, Network::cycle),
        "path" | "chain" => (2, Network::path),
        "star" => (2, |nodes| Network::undirected(nodes, &Vec::from_iter((1..nodes).map(|leaf| (0, leaf))))),
        "complete" => (2, Network::complete),
        _ => return Err(format!("`{}` is not a shape; {SHAPES}", excerpt(name))),
    };
    let nodes = number(size, &format!("{name}:5"))?;
    if nodes < least {
        return Err(format!("`{name}` needs at least {least} nodes, not {nodes}"));
    }
    if name.eq_ignore_ascii_case("complete") && nodes * (nodes - 1) / 2 > MAX_EDGES {
        return Err(too_many_edges());
    }
    Ok(build(nodes))
}

fn number(text: &str, example: &str) -> Result<usize, String> {
    match text.trim().parse() {
        Ok(number) if number <= MAX_NODES => Ok(number),
        Err(error) if *error.kind() != std::num::IntErrorKind::PosOverflow => {
            Err(format!("`{}` is not a size; write a whole number, as in {example}", excerpt(text)))
        }
        _ => Err(too_many_nodes()),
    }
}

/// Nodes are numbered row by row, and each node's ports ascend.
fn grid(size: &str) -> Result<Network, String> {
    let (rows, columns) = size.split_once(['x', 'X', '×', '*']).ok_or("a grid has rows and columns, as in grid:2x3")?;
    let rows = number(rows, "grid:2x3")?;
    let columns = number(columns, "grid:2x3")?;
    let nodes = rows.checked_mul(columns).filter(|&nodes| nodes <= MAX_NODES).ok_or_else(too_many_nodes)?;
    if nodes < 2 {
        return Err(format!("`grid` needs at least 2 nodes, not {nodes}"));
    }
    let right = |p: usize| (p % columns + 1 < columns).then_some((p, p + 1));
    let down = |p: usize| (p + columns < nodes).then_some((p, p + columns));
    Ok(Network::undirected(nodes, &Vec::from_iter((0..nodes).flat_map(|p| [right(p), down(p)]).flatten())))
}
