//! Rows of names and numbers: edge lists, adjacency matrices and adjacency lists.
//!
//! Nothing in such a file says which of these it is, and most of them can be read as an edge list
//! of some other graph. So a file is read only in a way that it is sure to mean. If it has two
//! likely readings it is refused, and the message names the flag that chooses between them.

mod brackets;
mod cells;
mod counts;
mod doubts;
mod edges;
mod header;
mod lists;
pub mod marked;
mod matrix;
mod row;

pub use lists::{AdjacencyList, list_edges};

use cells::Table;
use edges::EdgeColumns;
use matrix::Matrix;
use row::Row;

use super::error::ReadError;
use super::listing::Listing;
use super::options::Columns;
use crate::InputName;

/// A table whose format was not given.
pub fn read_unknown<'a>(text: &'a str, wanted: &[InputName]) -> Result<Listing<'a>, ReadError> {
    let table = Table::read(text)?;
    if let Some(matrix) = Matrix::find(&table.rows).find(Matrix::is_sure) {
        return matrix.read(text);
    }
    let mut listing = Listing::new(text);
    if let Some(header) = header::named(text, &table.rows)? {
        let body = header.body(&table.rows, &mut listing);
        return edges::read(listing, text, body, header.columns, wanted).and_then(doubts::refuse_odd_names);
    }
    let body = counts::skip(&table.rows, &mut listing)?;
    if let Some(lists) = lists::without_heads(body) {
        doubts::refuse_edges_or_lists(text, body)?;
        return lists::read(listing, text, &lists);
    }
    let (header, body) = header::split_unnamed(body);
    if let Some(lists) = lists::sure(header, body) {
        return lists::read(listing, text, &lists);
    }
    doubts::refuse_other_readings(text, header, body)?;
    if header.is_none() && body.iter().any(|row| row.len() > 2) {
        listing.warnings.push("the first two columns are read as the edges, and the others are ignored".to_owned());
    }
    edges::read(listing, text, body, EdgeColumns::first_two(header), wanted).and_then(doubts::refuse_odd_names)
}

pub fn read_edges<'a>(text: &'a str, chosen: Option<&Columns>, wanted: &[InputName]) -> Result<Listing<'a>, ReadError> {
    let table = Table::read(text)?;
    let mut listing = Listing::new(text);
    let (body, columns) = match chosen {
        Some(chosen) => header::chosen(text, &table, chosen, &mut listing)?,
        None => match header::named(text, &table.rows)? {
            Some(header) => (header.body(&table.rows, &mut listing), header.columns),
            None => {
                let (header, body) = header::split_unnamed(&table.rows);
                (body, EdgeColumns::first_two(header))
            }
        },
    };
    edges::read(listing, text, body, columns, wanted)
}

pub fn read_matrix(text: &str) -> Result<Listing<'_>, ReadError> {
    let table = Table::read(text)?;
    let matrix = Matrix::find(&table.rows).find(Matrix::is_sure).or_else(|| Matrix::find(&table.rows).next());
    matrix.ok_or_else(|| ReadError::at(text, table.rows[0].at, matrix::not_square(&table.rows)))?.read(text)
}

pub fn read_lists(text: &str) -> Result<Listing<'_>, ReadError> {
    if marked::mark(text).is_some() {
        return marked::read(text);
    }
    let table = Table::read(text)?;
    let (_, body) = header::split_unnamed(&table.rows);
    let lists = lists::without_heads(body).or_else(|| lists::closed(body)).unwrap_or_else(|| lists::of_rows(body));
    list_edges(Listing::new(text), &lists, edges::stated_way(text))
}

/// Cytoscape's rows are a node, the kind of interaction, and the nodes that it interacts with.
pub fn read_sif(text: &str) -> Result<Listing<'_>, ReadError> {
    let list = |row: &Row| {
        if row.len() == 2 {
            let cause =
                format!("`{}` is not a row of SIF, which has a node, an interaction and other nodes", row.shown());
            return Err(ReadError::at(text, row.at, cause));
        }
        let neighbors = row.cells().skip(2).map(str::to_owned).collect();
        Ok(AdjacencyList { node: row.cell(0).to_owned(), neighbors, at: row.at })
    };
    let lists: Vec<_> = Table::read(text)?.rows.iter().map(list).collect::<Result<_, _>>()?;
    lists::add_edges(Listing::new(text), &lists, edges::stated_way(text))
}
