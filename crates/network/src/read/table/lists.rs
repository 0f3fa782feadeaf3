//! Adjacency lists: on each row a node, and then its neighbours in port order.

use std::collections::HashSet;

use super::edges::{Spelling, stated_way};
use super::header::heads_lists;
use super::row::{Row, are_distinct, is_network, unquoted};
use crate::read::error::ReadError;
use crate::read::listing::{Edge, Listing};
use crate::read::reading::Way;
use crate::read::text::excerpt;
use crate::{MAX_EDGES, MAX_NODES};

pub struct AdjacencyList {
    pub node: String,
    pub neighbors: Vec<String>,
    /// Its offset in the text.
    pub at: usize,
}

pub fn arcs(lists: &[AdjacencyList]) -> impl Iterator<Item = (&str, &str)> {
    lists.iter().flat_map(|list| list.neighbors.iter().map(|neighbor| (list.node.as_str(), neighbor.as_str())))
}

/// How many arcs have their opposite, and how many there are.
fn mutual_arcs(lists: &[AdjacencyList]) -> (usize, usize) {
    let arcs: HashSet<_> = arcs(lists).collect();
    (arcs.iter().filter(|&&(p, q)| arcs.contains(&(q, p))).count(), arcs.len())
}

fn is_symmetric(lists: &[AdjacencyList]) -> bool {
    let (mutual, all) = mutual_arcs(lists);
    mutual == all
}

/// Whether each node that is named has exactly one list.
pub fn is_closed(lists: &[AdjacencyList]) -> bool {
    let nodes: HashSet<_> = lists.iter().map(|list| list.node.as_str()).collect();
    nodes.len() == lists.len() && arcs(lists).all(|(_, neighbor)| nodes.contains(neighbor))
}

/// Whether no list names a node twice, its own node included.
pub fn is_simple(lists: &[AdjacencyList]) -> bool {
    lists.iter().all(|list| are_distinct(list.neighbors.iter().chain([&list.node]).map(String::as_str)))
}

fn from_names<'r, I: Iterator<Item = &'r str>>(rows: &'r [Row], names: impl Fn(&'r Row) -> I) -> Vec<AdjacencyList> {
    let filled = |row| names(row).filter(|name| !name.is_empty());
    let spelling = Spelling::of(rows.iter().flat_map(filled));
    let list = |row: &'r Row| {
        let mut keys = filled(row).map(|name| spelling.key(name).into_owned());
        // One list over the limit on edges is enough to be refused.
        Some(AdjacencyList { node: keys.next()?, neighbors: keys.take(MAX_EDGES + 1).collect(), at: row.at })
    };
    rows.iter().filter_map(list).collect()
}

/// A name in each cell.
pub fn of_rows(rows: &[Row]) -> Vec<AdjacencyList> {
    from_names(rows, Row::cells)
}

/// Several names may share a cell, as in `a,"b,c"`.
fn of_words(rows: &[Row]) -> Vec<AdjacencyList> {
    from_names(rows, |row| row.cells().flat_map(|cell| cell.split([',', ';', ' ', '[', ']', '(', ')'])).map(unquoted))
}

/// The lists, if each node that they name has exactly one.
pub fn closed(rows: &[Row]) -> Option<Vec<AdjacencyList>> {
    if rows.len() > MAX_NODES {
        return None;
    }
    [of_rows, of_words].into_iter().map(|split| split(rows)).find(|lists| is_closed(lists))
}

/// The lists, if the rows are unlikely to be an edge list with further columns.
pub fn sure(header: Option<&Row>, rows: &[Row]) -> Option<Vec<AdjacencyList>> {
    if header.is_some_and(heads_lists) {
        return closed(rows).or_else(|| Some(of_words(rows)));
    }
    let lists = closed(rows)?;
    let degree = lists.first()?.neighbors.len();
    // A ring of three whose weights are 1, 2 and 3 can look like the triangle's lists.
    let may_be_weighted_ring =
        rows.len() == 3 && is_network(rows, 0, 1) && are_distinct(rows.iter().map(|row| row.cell(1)));
    let is_sure = lists.iter().any(|list| list.neighbors.len() != degree)
        || degree > 1
            && (rows[0].len() <= degree || is_symmetric(&lists) && is_simple(&lists) && !may_be_weighted_ring);
    is_sure.then_some(lists)
}

/// Lists that leave out their nodes, so that the first row holds the neighbours of node 0 or 1, and so on.
/// Only an undirected graph is recognized, since its symmetry is the evidence.
pub fn without_heads(rows: &[Row]) -> Option<Vec<AdjacencyList>> {
    // The triangle is the same graph as an edge list.
    if rows.len() > MAX_NODES || rows.len() <= 3 && rows.iter().all(|row| row.len() == 2) {
        return None;
    }
    [0, 1].into_iter().find_map(|first: usize| {
        let is_node = |cell: &str| cell.parse().is_ok_and(|node| (first..first + rows.len()).contains(&node));
        let list = |(row, node): (&Row, usize)| {
            let neighbors = row.cells().map(|cell| is_node(cell).then(|| cell.to_owned())).collect::<Option<_>>()?;
            Some(AdjacencyList { node: node.to_string(), neighbors, at: row.at })
        };
        let lists: Vec<_> = rows.iter().zip(first..).map(list).collect::<Option<_>>()?;
        (is_simple(&lists) && is_symmetric(&lists)).then_some(lists)
    })
}

/// For a file that did not say that it holds lists.
pub fn read<'a>(mut listing: Listing<'a>, text: &str, lists: &[AdjacencyList]) -> Result<Listing<'a>, ReadError> {
    if !is_symmetric(lists) {
        listing.warnings.push("each row is read as a node and its neighbours".to_owned());
    }
    list_edges(listing, lists, stated_way(text))
}

/// Adds the lists' nodes and edges. Where some edge is listed from both ends, each mention is one arc.
/// Where none is, the file may be of an undirected graph that lists each edge once, as networkx's are.
pub fn list_edges<'a>(
    mut listing: Listing<'a>,
    lists: &[AdjacencyList],
    stated: Option<Way>,
) -> Result<Listing<'a>, ReadError> {
    for list in lists {
        listing.node(&list.node, list.at)?;
    }
    if let Some((_, unlisted)) = arcs(lists).find(|(_, neighbor)| !listing.has_node(neighbor)) {
        listing.warnings.push(format!("`{}` has no list of its own, but is read as a node", excerpt(unlisted)));
    }
    let way = match mutual_arcs(lists) {
        (0, _) => stated,
        (mutual, all) if mutual == all => Some(Way::OneWay),
        _ => stated.or(Some(Way::OneWay)),
    };
    add_edges(listing, lists, way)
}

pub fn add_edges<'a>(
    mut listing: Listing<'a>,
    lists: &[AdjacencyList],
    way: Option<Way>,
) -> Result<Listing<'a>, ReadError> {
    for &AdjacencyList { ref node, ref neighbors, at } in lists {
        let from = listing.node(node, at)?;
        for neighbor in neighbors {
            let to = listing.node(neighbor, at)?;
            listing.edge(Edge { from, to, way, at })?;
        }
    }
    Ok(listing)
}
