//! A first row that counts a file's nodes and edges, as contest problems and METIS have.

use std::collections::HashSet;

use super::lists::{self, AdjacencyList};
use super::row::{Content, Row, column, is_rectangle, kind};
use crate::read::error::ReadError;
use crate::read::listing::Listing;

const SKIPPED: &str = "counts the nodes or edges";

/// What stands below the counts, or the whole table if there are none.
pub enum Counted<'r> {
    Rows(&'r [Row]),
    Lists(Vec<AdjacencyList>),
}

/// It is an error if the first row could be an edge just as well.
pub fn skip<'r>(rows: &'r [Row], listing: &mut Listing) -> Result<Counted<'r>, ReadError> {
    if let Some(lists) = metis(rows) {
        listing.skip([rows[0].at], SKIPPED);
        return Ok(Counted::Lists(lists));
    }
    if counted_nodes(rows).is_some() && may_be_edge(rows) {
        let cause = format!(
            "`{}` may be an edge, or count the nodes and edges; if it counts them, put `# ` before it, \
             and if not, add --graph-format edges",
            rows[0].shown()
        );
        return Err(listing.error(rows[0].at, cause));
    }
    skip_unless_edge(rows, listing).map(Counted::Rows)
}

/// Skips counts that cannot be an edge.
pub fn skip_unless_edge<'r>(rows: &'r [Row], listing: &mut Listing) -> Result<&'r [Row], ReadError> {
    let Some(nodes) = counted_nodes(rows).filter(|_| !may_be_edge(rows)) else { return Ok(skip_size(rows, listing)) };
    let named = node_count(&rows[1..]);
    if nodes > named {
        let cause = format!("`{}` counts {nodes} nodes, but the edges reach only {named}", rows[0].shown());
        return Err(listing.error(rows[0].at, cause));
    }
    listing.skip([rows[0].at], SKIPPED);
    Ok(&rows[1..])
}

/// The first of two numbers on the first row, if it is enough for the nodes below, and the second counts the rows.
fn counted_nodes(rows: &[Row]) -> Option<usize> {
    let (first, rest) = rows.split_first()?;
    let [nodes, edges] = numbers(first)?;
    (edges > 0 && edges == rest.len() && is_rectangle(rest) && nodes >= node_count(rest)).then_some(nodes)
}

fn may_be_edge(rows: &[Row]) -> bool {
    rows[0].cell(0) != rows[0].cell(1) && is_rectangle(rows) && kind(column(rows, 0)) != Content::Words
}

/// Skips a number alone on the first row, if it is the size of a matrix, or counts the nodes or the edges of pairs.
pub fn skip_size<'r>(rows: &'r [Row], listing: &mut Listing) -> &'r [Row] {
    let [first, rest @ ..] = rows else { return rows };
    let Some([size]) = numbers(first).filter(|_| !rest.is_empty() && is_rectangle(rest)) else { return rows };
    let is_count = match rest[0].len() {
        2 => size == rest.len() || size == node_count(rest),
        width => size == rest.len() && size == width,
    };
    if !is_count {
        return rows;
    }
    listing.skip([first.at], SKIPPED);
    rest
}

/// METIS has the counts, and then a row of neighbours for each node.
pub fn metis(rows: &[Row]) -> Option<Vec<AdjacencyList>> {
    let (first, rest) = rows.split_first()?;
    let [nodes, edges] = numbers(first)?;
    let mentions: usize = rest.iter().map(Row::len).sum();
    // Three pairs are a triangle's edges as well as its lists, and as edges they may be one-way.
    let is_triangle = nodes == 3 && edges == 3;
    if nodes != rest.len() || mentions != edges.checked_mul(2)? || is_triangle {
        return None;
    }
    lists::without_heads(rest)
}

/// The row's numbers, if it has just so many.
fn numbers<const N: usize>(row: &Row) -> Option<[usize; N]> {
    let numbers: Option<Vec<usize>> = row.cells().take(N + 1).map(|cell| cell.parse().ok()).collect();
    numbers?.try_into().ok()
}

fn node_count(rows: &[Row]) -> usize {
    column(rows, 0).chain(column(rows, 1)).filter(|name| !name.is_empty()).collect::<HashSet<_>>().len()
}
