//! Adjacency lists: on each row a node, and then its neighbours in port order.

use std::collections::HashSet;

use super::edges::Spelling;
use super::row::{Row, are_distinct, column, unquoted};
use crate::read::attributes::InputValues;
use crate::read::error::ReadError;
use crate::read::listing::{Edge, Listing};
use crate::read::text::excerpt;
use crate::read::way::Way;
use crate::{MAX_EDGES, MAX_NODES};

pub struct AdjacencyList {
    pub node: String,
    pub neighbors: Vec<String>,
    /// Its offset in the text.
    pub at: usize,
}

fn arcs(lists: &[AdjacencyList]) -> impl Iterator<Item = (&str, &str)> {
    lists.iter().flat_map(|list| list.neighbors.iter().map(|neighbor| (list.node.as_str(), neighbor.as_str())))
}

/// For each arc, whether its opposite is listed too.
fn are_mutual(lists: &[AdjacencyList]) -> impl Iterator<Item = bool> {
    let listed: HashSet<_> = arcs(lists).collect();
    arcs(lists).map(move |(p, q)| listed.contains(&(q, p)))
}

/// Whether the lists are an undirected graph's: each names other nodes, once, and is named by them.
pub fn is_symmetric(lists: &[AdjacencyList]) -> bool {
    let is_simple = |list: &AdjacencyList| are_distinct(list.neighbors.iter().chain([&list.node]).map(String::as_str));
    lists.iter().all(is_simple) && are_mutual(lists).all(|is_mutual| is_mutual)
}

/// Whether each node that is named has exactly one list.
pub fn is_closed(lists: &[AdjacencyList]) -> bool {
    let nodes: HashSet<_> = lists.iter().map(|list| list.node.as_str()).collect();
    nodes.len() == lists.len() && arcs(lists).all(|(_, neighbor)| nodes.contains(neighbor))
}

/// Like [`is_closed`], but without a look at the columns that may be weights.
pub fn each_end_has_one_row(rows: &[Row]) -> bool {
    let spelling = Spelling::of(column(rows, 0).chain(column(rows, 1)));
    let nodes: HashSet<_> = column(rows, 0).map(|name| spelling.key(name)).collect();
    nodes.len() == rows.len() && column(rows, 1).all(|name| nodes.contains(&spelling.key(name)))
}

fn of_names<'r, I: Iterator<Item = &'r str>>(rows: &'r [Row], names: impl Fn(&'r Row) -> I) -> Vec<AdjacencyList> {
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
pub fn of_cells(rows: &[Row]) -> Vec<AdjacencyList> {
    of_names(rows, Row::cells)
}

/// Several names may share a cell, as in `a,"b,c"`, unless the whole cell is the name of a node.
pub fn of_words(rows: &[Row]) -> Vec<AdjacencyList> {
    let nodes = &HashSet::<_>::from_iter(column(rows, 0));
    let words = |cell| {
        let is_node = nodes.contains(cell);
        str::split(cell, move |c| !is_node && ",; []()".contains(c)).map(unquoted)
    };
    of_names(rows, |row| row.cells().flat_map(words))
}

/// The lists, if each row opens with its node, and each node that is named has a row.
pub fn with_heads(rows: &[Row]) -> Option<Vec<AdjacencyList>> {
    if rows.len() > MAX_NODES {
        return None;
    }
    Some(of_words(rows)).filter(|lists| is_closed(lists))
}

/// The lists of an undirected graph, if they leave out their nodes: the first row is for node 0 or 1, and so on.
pub fn without_heads(rows: &[Row]) -> Option<Vec<AdjacencyList>> {
    if rows.len() > MAX_NODES {
        return None;
    }
    [0, 1].into_iter().find_map(|first: usize| {
        let nodes = first..first + rows.len();
        let is_node = |cell: &str| cell.parse().is_ok_and(|node| nodes.contains(&node));
        if !rows.iter().flat_map(Row::cells).all(is_node) {
            return None;
        }
        let list = |(row, node): (&Row, usize)| AdjacencyList {
            node: node.to_string(),
            neighbors: row.cells().map(str::to_owned).collect(),
            at: row.at,
        };
        let lists = Vec::from_iter(rows.iter().zip(nodes.clone()).map(list));
        is_symmetric(&lists).then_some(lists)
    })
}

/// Adds the lists' nodes and edges, in the direction that the file's comments or the lists themselves show.
pub fn add_lists<'a>(mut listing: Listing<'a>, lists: &[AdjacencyList]) -> Result<Listing<'a>, ReadError> {
    for list in lists {
        listing.node(&list.node, list.at)?;
    }
    if let Some((_, unlisted)) = arcs(lists).find(|(_, neighbor)| !listing.has_node(neighbor)) {
        listing.warnings.push(format!("`{}` has no list of its own, but is read as a node", excerpt(unlisted)));
    }
    let way = Way::of_mentions(are_mutual(lists), listing.commented_way());
    add_edges(&mut listing, lists, way)?;
    Ok(listing)
}

pub fn add_edges(listing: &mut Listing, lists: &[AdjacencyList], way: Option<Way>) -> Result<(), ReadError> {
    for list in lists {
        let from = listing.node(&list.node, list.at)?;
        for neighbor in &list.neighbors {
            let to = listing.node(neighbor, list.at)?;
            listing.edge(Edge { from, to, way, at: list.at }, InputValues::new())?;
        }
    }
    Ok(())
}
