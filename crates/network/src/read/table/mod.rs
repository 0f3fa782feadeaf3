//! Rows of names and numbers: edge lists, adjacency matrices and adjacency lists.
//!
//! Nothing in such a file says which of these it is, so its shape must: how many rows and fields it has, which of
//! them are words, and what its header says. No reading is tried to see whether it gives a likely graph. A shape that
//! fits two formats is refused, and the message names the flags that choose between them.
//!
//! [`cells`] and [`brackets`] split the text into rows, and [`counts`] and [`header`] find what stands above the data.
//! [`edges`], [`matrix`], [`lists`] and [`marked`] each read one format.

mod brackets;
mod cells;
mod counts;
mod edges;
mod header;
mod lists;
pub mod marked;
mod matrix;
mod row;

pub use lists::{AdjacencyList, add_lists};

use cells::Sheet;
use counts::Counted;
use edges::EdgeList;
use matrix::{Fit, Matrix};
use row::{Content, Row, column, is_numbering, is_rectangle, is_word, kind};

use super::error::ReadError;
use super::listing::Listing;
use super::options::Columns;
use super::text::{OPENING, excerpt};
use crate::{Carrier, InputName};

const EDGES_OR_LISTS: &str = "this may be an edge list or adjacency lists; choose with --graph-format edges or \
    --graph-format lists, or with --columns 2,3 if the first column numbers the edges";
const EDGES_OR_MATRIX: &str =
    "this may be an edge list or an adjacency matrix; choose with --graph-format edges or --graph-format matrix";

/// What a table turns out to be.
enum TableFormat<'r> {
    Edges(EdgeList<'r>),
    Matrix(Matrix<'r>),
    Lists(Vec<AdjacencyList>),
}

/// A table whose format was not given.
pub fn read_unknown<'a>(text: &'a str, wanted: &[InputName]) -> Result<Listing<'a>, ReadError> {
    let table = Sheet::read(text)?;
    let mut listing = Listing::new(text);
    let listing = match format(&table.rows, wanted, &mut listing)? {
        TableFormat::Edges(edges) => {
            edges.refuse_odd_rows(&listing)?;
            edges.read(listing, wanted)?
        }
        TableFormat::Matrix(matrix) => matrix.read(listing, wanted)?,
        TableFormat::Lists(lists) => add_lists(listing, &lists)?,
    };
    // A table declares no nodes, so a slip in typing one would make another.
    if let Some([a, b]) = listing.lookalikes() {
        return Err(ReadError::new(format!(
            "`{a}` and `{b}` may be one node; spell them alike, or name the format with --graph-format to keep both"
        )));
    }
    Ok(listing)
}

fn format<'r>(rows: &'r [Row], wanted: &[InputName], listing: &mut Listing) -> Result<TableFormat<'r>, ReadError> {
    if let Some(matrix) = labelled_matrix(rows, listing) {
        return Ok(TableFormat::Matrix(matrix));
    }
    if let Some(edges) = header::naming_the_ends(rows, listing)? {
        return Ok(TableFormat::Edges(edges));
    }
    let rows = match counts::skip(without_titles(rows, listing), listing)? {
        Counted::Lists(lists) => return Ok(TableFormat::Lists(lists)),
        Counted::Rows(rows) => rows,
    };
    if let Some(matrix) = Matrix::of(rows) {
        match matrix.fit() {
            Fit::Only => return Ok(TableFormat::Matrix(matrix)),
            Fit::EdgesToo => return Err(listing.error(rows[0].at, EDGES_OR_MATRIX)),
            Fit::No => {}
        }
    }
    if header::heads_lists(&rows[0]) {
        return Ok(TableFormat::Lists(lists::of_words(&rows[1..])));
    }
    let edges = header::of_other_words(rows, wanted, listing)?;
    if edges.is_explained(wanted) {
        return Ok(TableFormat::Edges(edges));
    }
    let refuse = |cause: String| listing.error(edges.rows[0].at, cause);
    let has_edge_input = wanted.iter().any(|input| input.on == Carrier::Edges);
    if let Some(lists) = as_lists(edges.rows, has_edge_input).map_err(refuse)? {
        return Ok(TableFormat::Lists(lists));
    }
    require_ends_first(edges.rows, has_edge_input).map_err(refuse)?;
    Ok(TableFormat::Edges(edges))
}

/// A matrix with the same labels on both sides. Under titles, its blank corner shows where it starts.
fn labelled_matrix<'r>(rows: &'r [Row], listing: &mut Listing) -> Option<Matrix<'r>> {
    let start = rows.iter().take(OPENING).position(|row| row.cell(0).is_empty()).unwrap_or(0);
    let matrix = Matrix::of(&rows[start..]).filter(Matrix::is_labelled_alike)?;
    listing.skip(rows[..start].iter().map(|row| row.at), "is above the matrix");
    Some(matrix)
}

/// A title is a text alone on a row at the top, which no other row names.
fn without_titles<'r>(rows: &'r [Row], listing: &mut Listing) -> &'r [Row] {
    let is_named = |text: &str| rows.iter().filter(|row| row.len() > 1).flat_map(Row::cells).any(|cell| cell == text);
    let is_title = |row: &&Row| row.len() == 1 && kind(row.cells()) == Content::Words && !is_named(row.cell(0));
    let titles = rows[..rows.len() - 1].iter().take(OPENING).take_while(is_title).count();
    listing.skip(rows[..titles].iter().map(|row| row.at), "is a title");
    &rows[titles..]
}

/// The adjacency lists, if the rows can be nothing else. The error is for rows that may be lists or not.
fn as_lists(rows: &[Row], has_edge_input: bool) -> Result<Option<Vec<AdjacencyList>>, String> {
    let width = row::width(rows);
    let is_rectangle = is_rectangle(rows);
    let with_heads = lists::with_heads(rows);
    let has_third_column = is_rectangle && width == 3;
    let is_weighted = has_third_column && has_edge_input;
    if let Some(lists) = lists::without_heads(rows).filter(|_| !is_weighted) {
        return match (is_rectangle, width) {
            // Two or three nodes are the same graph either way.
            (true, 2) if rows.len() <= 3 => Ok(None),
            // The lists of an even cycle pair odd nodes with odd ones, and even with even, which no network does.
            (true, 2) if rows.len().is_multiple_of(2) => Ok(Some(lists)),
            (true, 2 | 3) => Err(EDGES_OR_LISTS.to_owned()),
            _ if with_heads.is_none() => Ok(Some(lists)),
            _ => Err("these adjacency lists may open with their nodes or leave them out; add --graph-format lists \
                      if they open with them, and otherwise put each node and a `:` before its list"
                .to_owned()),
        };
    }
    // Pairs mean the same as edges and as lists, unless a cell holds several names.
    if is_rectangle && width == 2 {
        return Ok(with_heads.filter(|lists| lists.iter().any(|list| list.neighbors.len() > 1)));
    }
    // A weight may be a node's number, but it is never a node's name.
    let may_be_weighted = kind(column(rows, 0)) != Content::Words && rows.iter().all(|row| row.len() > 1);
    if !may_be_weighted || !is_rectangle && width > 3 {
        return Ok(with_heads);
    }
    match with_heads {
        Some(lists) if !has_third_column && lists::is_symmetric(&lists) => Ok(Some(lists)),
        _ if lists::each_end_has_one_row(rows) => Err(EDGES_OR_LISTS.to_owned()),
        _ => Ok(None),
    }
}

/// Without a header to say so, the ends of the edges are the first two columns. Refuses the shapes that speak against it.
fn require_ends_first(rows: &[Row], has_edge_input: bool) -> Result<(), String> {
    let width = row::width(rows);
    if width <= 2 || !is_rectangle(rows) {
        return Ok(());
    }
    if width > 3 && rows.len() <= width + 1 {
        let why = match Vec::from_iter(rows.iter().flat_map(Row::cells).filter(|cell| is_word(cell)))[..] {
            [only] => format!("`{}` is no number", excerpt(only)),
            _ => format!("it has {} rows of {width} fields", rows.len()),
        };
        return Err(format!(
            "this is not an adjacency matrix with zeros on its diagonal ({why}); say what it is with \
             --graph-format matrix, --graph-format lists or --graph-format edges, or choose two --columns"
        ));
    }
    let [sources, targets, third] = [0, 1, 2].map(|position| kind(column(rows, position)));
    let are_alike = sources == targets && sources != Content::OtherNumbers;
    // The rows' own numbers or SIF's word between two nodes push an end into the third column.
    let may_end_in_third = third == Content::Words || targets == Content::WholeNumbers && is_numbering(column(rows, 0));
    if are_alike && (has_edge_input || !may_end_in_third) {
        return Ok(());
    }
    Err("no header says which columns hold the edges; choose with --columns 1,2, --columns 2,3 or --columns 1,3, \
         or add --graph-format lists, or --graph-format sif for Cytoscape's SIF"
        .to_owned())
}

pub fn read_edges<'a>(text: &'a str, chosen: Option<&Columns>, wanted: &[InputName]) -> Result<Listing<'a>, ReadError> {
    let table = Sheet::read(text)?;
    let mut listing = Listing::new(text);
    let edges = match chosen {
        Some(chosen) => header::chosen(&table, chosen, wanted, &mut listing)?,
        None => match header::naming_the_ends(&table.rows, &mut listing)? {
            Some(edges) => edges,
            None => {
                let rows = counts::skip_unless_edge(&table.rows, &mut listing)?;
                header::of_other_words(rows, wanted, &listing)?
            }
        },
    };
    edges.read(listing, wanted)
}

pub fn read_matrix<'a>(text: &'a str, wanted: &[InputName]) -> Result<Listing<'a>, ReadError> {
    let table = Sheet::read(text)?;
    let mut listing = Listing::new(text);
    if let Some(matrix) = labelled_matrix(&table.rows, &mut listing) {
        return matrix.read(listing, wanted);
    }
    let rows = counts::skip_size(without_titles(&table.rows, &mut listing), &mut listing);
    match Matrix::of(rows) {
        Some(matrix) => matrix.read(listing, wanted),
        None => Err(listing.error(rows[0].at, matrix::not_square(rows))),
    }
}

pub fn read_lists(text: &str) -> Result<Listing<'_>, ReadError> {
    if let Some(mark) = marked::mark(text) {
        return marked::read(text, mark);
    }
    let table = Sheet::read(text)?;
    let rows = &table.rows[usize::from(header::is_above_lists(&table.rows))..];
    let lists = lists::with_heads(rows).or_else(|| counts::metis(rows)).or_else(|| lists::without_heads(rows));
    add_lists(Listing::new(text), &lists.unwrap_or_else(|| lists::of_cells(rows)))
}

/// Cytoscape's rows are a node, the kind of interaction, and the nodes that it interacts with.
pub fn read_sif(text: &str) -> Result<Listing<'_>, ReadError> {
    let mut listing = Listing::new(text);
    let mut lists = Vec::new();
    for row in Sheet::read(text)?.rows {
        if row.len() == 2 {
            let cause =
                format!("`{}` is not a row of SIF, which has a node, an interaction and other nodes", row.shown());
            return Err(listing.error(row.at, cause));
        }
        let neighbors = row.cells().skip(2).map(str::to_owned).collect();
        lists.push(AdjacencyList { node: row.cell(0).to_owned(), neighbors, at: row.at });
    }
    let way = listing.commented_way();
    lists::add_edges(&mut listing, &lists, way)?;
    Ok(listing)
}
