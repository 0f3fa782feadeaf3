//! Opening rows that count a file's nodes and edges, as contest problems and METIS have.

use std::collections::HashSet;

use super::lists;
use super::row::{Row, column};
use crate::read::error::ReadError;
use crate::read::listing::Listing;

/// The rows after those.
pub fn skip<'r>(rows: &'r [Row], listing: &mut Listing) -> Result<&'r [Row], ReadError> {
    let numbers = |row: &Row| row.cells().take(4).map(|cell| cell.parse().ok()).collect::<Option<Vec<usize>>>();
    let first = numbers(&rows[0]).unwrap_or_default();
    let second = rows.get(1).and_then(numbers).unwrap_or_default();
    let skipped = match (&first[..], &second[..]) {
        (&[nodes], &[edges]) if node_count(&rows[2..]) == nodes && counts_edges(edges, &rows[2..]) => 2,
        (&[count], _) => usize::from(is_lone_count(count, &rows[1..])),
        (&[nodes, edges], _) => usize::from(is_counts(rows, nodes, edges, listing)?),
        (&[nodes, again, edges], _) if nodes == again => usize::from(is_counts(rows, nodes, edges, listing)?),
        _ => 0,
    };
    rows[..skipped].iter().for_each(|row| listing.skip(row.at, "counts the nodes or edges"));
    Ok(&rows[skipped..])
}

fn node_count(rows: &[Row]) -> usize {
    column(rows, 0).chain(column(rows, 1)).filter(|name| !name.is_empty()).collect::<HashSet<_>>().len()
}

/// Whether the rows have so many edges, as an edge list or as adjacency lists, with each edge listed once or twice.
fn counts_edges(edges: usize, rows: &[Row]) -> bool {
    let in_lists = rows.iter().map(|row| row.len() - 1).sum::<usize>();
    edges > 0 && [rows.len(), in_lists].iter().any(|&listed| listed == edges || listed == edges.saturating_mul(2))
}

/// A number alone on its row may also be a node with an empty adjacency list, which the other lists then need.
fn is_lone_count(count: usize, rest: &[Row]) -> bool {
    let stands_alone = rest.iter().all(|row| row.len() == rest[0].len()) || lists::closed(rest).is_some();
    !rest.is_empty()
        && (stands_alone && (count == node_count(rest) || count == rest.len())
            || count == rest.len() && lists::without_heads(rest).is_some())
}

/// Whether the first row counts the others. It is an error if it could be an edge just as well.
fn is_counts(rows: &[Row], nodes: usize, edges: usize, listing: &Listing) -> Result<bool, ReadError> {
    let (first, rest) = (&rows[0], &rows[1..]);
    if nodes == rest.len()
        && rest.iter().map(Row::len).sum::<usize>() == edges.saturating_mul(2)
        && lists::without_heads(rest).is_some()
    {
        return Ok(true);
    }
    if !counts_edges(edges, rest) {
        return Ok(false);
    }
    let named = node_count(rest);
    let in_range = |name: &str| name.parse::<usize>().map_or(true, |number| number <= nodes);
    if named > nodes || !column(rest, 0).chain(column(rest, 1)).all(in_range) {
        return Ok(false);
    }
    let is_no_edge = first.cell(0) == first.cell(1)
        || rest.iter().all(|row| row.len() == rest[0].len() && row.len() != first.len())
        || column(rest, 0).all(|name| name.parse::<usize>().is_err());
    let cause = match (is_no_edge, named == nodes) {
        (true, true) => return Ok(true),
        (true, false) => format!(
            "`{}` counts {nodes} nodes, but the edges reach only {named}, so the network is not connected",
            first.shown()
        ),
        (false, false) if edges != rest.len() => return Ok(false),
        (false, _) => format!(
            "`{}` may be an edge, or count the nodes and edges; if it counts them, put `# ` before it, \
             and if not, add --graph-format edges",
            first.shown()
        ),
    };
    Err(listing.error(first.at, cause))
}
