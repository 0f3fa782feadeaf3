//! Adjacency matrices, with or without labels. An entry other than 0 is an edge from its row to its column.

use std::collections::HashMap;

use super::edges::stated_way;
use super::row::{Row, are_distinct, column, is_network, is_serial};
use crate::read::error::ReadError;
use crate::read::listing::{Edge, Listing};
use crate::read::reading::Way;
use crate::read::text::{excerpt, number};

/// The most rows above a matrix: a title, its size, the columns' labels.
const MAX_ABOVE: usize = 6;

/// One way to see a table as a square matrix.
pub struct Matrix<'r> {
    titles: &'r [Row],
    header: Option<&'r Row>,
    body: &'r [Row],
    /// 1 if each row opens with its label, and otherwise 0.
    first_entry: usize,
    /// For each column, the row that has the same label, if the labels do pair up.
    row_of_column: Option<Vec<usize>>,
}

fn value(entry: &str) -> Option<f64> {
    match entry {
        "" | "false" | "False" | "FALSE" => Some(0.0),
        "true" | "True" | "TRUE" => Some(1.0),
        _ => number(entry),
    }
}

pub fn is_bit(entry: &str) -> bool {
    value(entry).is_some_and(|value| value == 0.0 || value == 1.0)
}

pub fn not_square(rows: &[Row]) -> String {
    let widths = rows.iter().map(Row::len);
    let (least, most) = (widths.clone().min().unwrap_or(0), widths.max().unwrap_or(0));
    let fields = if least == most { least.to_string() } else { format!("{least} to {most}") };
    format!("it has {} rows of {fields} fields, and a matrix is square", rows.len())
}

impl<'r> Matrix<'r> {
    /// The ways in which the rows have the shape of a matrix, whatever its entries.
    pub fn find(rows: &'r [Row]) -> impl Iterator<Item = Self> {
        let starts = 0..rows.len().saturating_sub(1).min(MAX_ABOVE + 1);
        starts
            .flat_map(move |start| [0, 1].into_iter().filter_map(move |first_entry| Self::at(rows, start, first_entry)))
    }

    fn at(rows: &'r [Row], start: usize, first_entry: usize) -> Option<Self> {
        let (above, body) = rows.split_at(start);
        let size = body.len();
        let is_header = |row: &&Row| {
            (size..=size + first_entry).contains(&row.len()) && are_distinct(row.cells().skip(row.len() - size))
        };
        let header = above.last().filter(is_header);
        let titles = &above[..start - usize::from(header.is_some())];
        let is_title = |row: &Row| {
            row.len() < size
                || row.cells().filter(|cell| number(cell).is_some()).count() < 2 && number(row.cell(0)).is_none()
        };
        // A spreadsheet may leave the zeros blank, and then only the labels show the size.
        let has_corner = header.is_some_and(|header| header.len() > size && number(header.cell(0)).is_none());
        let is_full = body.iter().all(|row| row.len() == size + first_entry);
        let fits = is_full || has_corner && body.iter().all(|row| row.len() <= size + first_entry);
        if !fits || !titles.iter().all(is_title) {
            return None;
        }
        let mut matrix = Self { titles, header, body, first_entry, row_of_column: None };
        if first_entry == 1 {
            let rows: HashMap<_, _> = column(body, 0).zip(0..).collect();
            (rows.len() == size).then_some(())?;
            matrix.row_of_column =
                matrix.column_labels().and_then(|labels| labels.iter().map(|label| rows.get(label).copied()).collect());
        }
        (is_full || matrix.row_of_column.is_some()).then_some(matrix)
    }

    fn column_labels(&self) -> Option<Vec<&'r str>> {
        self.header.map(|header| header.cells().skip(header.len() - self.body.len()).collect())
    }

    /// Each entry with its row's node and its column's node. A dash or `NA` on the diagonal is blank.
    fn entries(&self) -> impl Iterator<Item = (usize, usize, &'r str)> {
        self.body.iter().enumerate().flat_map(move |(p, row)| {
            row.cells().skip(self.first_entry).enumerate().map(move |(position, entry)| {
                let q = self.row_of_column.as_ref().map_or(position, |rows| rows[position]);
                (p, q, if p == q && ["-", "–", "NA", "NaN", "nan"].contains(&entry) { "" } else { entry })
            })
        })
    }

    /// Whether the table cannot well be anything else, such as a short edge list with weights.
    pub fn is_sure(&self) -> bool {
        let size = self.body.len();
        let has_words = self.first_entry == 1 && column(self.body, 0).all(|label| number(label).is_none());
        let has_blank_corner = self.header.is_some_and(|header| header.cell(0).is_empty());
        let is_paired = self.row_of_column.is_some() && (has_words || has_blank_corner);
        let is_binary = || self.entries().all(|(.., entry)| is_bit(entry));
        let is_numeric = || self.entries().all(|(.., entry)| value(entry).is_some());
        let has_no_loop = || self.entries().all(|(p, q, entry)| p != q || value(entry) == Some(0.0));
        let mirror = |p: usize, q: usize| self.body[q].cell(self.first_entry + p);
        let is_symmetric = || self.entries().all(|(p, q, entry)| p == q || value(entry) == value(mirror(p, q)));
        if size == 2 {
            return is_paired && has_words && is_numeric() || (is_paired || has_words) && is_binary() && has_no_loop();
        }
        if is_paired && (has_words || size > 3 || has_no_loop()) || is_binary() {
            return true;
        }
        let may_be_edges = || is_network(self.body, 0, 1);
        is_numeric()
            && if has_no_loop() { is_symmetric() || !may_be_edges() } else { is_symmetric() && !may_be_edges() }
    }

    /// R and pandas number the rows or columns that have no names, and R spells `1` as `X1` or `V1` above a column.
    fn names(&self) -> Result<Vec<String>, String> {
        let rows = (self.first_entry == 1).then(|| Vec::from_iter(column(self.body, 0)));
        let letters = |label: &str| String::from_iter(label.to_lowercase().chars().filter(|c| c.is_alphanumeric()));
        let names = match (rows, self.column_labels()) {
            (None, None) => return Ok((0..self.body.len()).map(|node| node.to_string()).collect()),
            (Some(labels), None) | (None, Some(labels)) => labels,
            (Some(rows), Some(columns)) => {
                let alike = rows.iter().zip(&columns).all(|(row, column)| letters(column).ends_with(&letters(row)));
                let are_numbered = is_serial(columns.iter().map(|label| label.trim_start_matches(['V', 'X'])));
                if self.row_of_column.is_some() || alike || are_numbered {
                    rows
                } else if is_serial(rows.iter().copied()) {
                    columns
                } else {
                    let odd = columns.iter().find(|label| !rows.contains(label)).copied().unwrap_or_default();
                    return Err(format!(
                        "the matrix has a column `{}`, but no such row; its rows and columns must be the same nodes",
                        excerpt(odd)
                    ));
                }
            }
        };
        Ok(names.into_iter().map(str::to_owned).collect())
    }

    pub fn read<'a>(&self, text: &'a str) -> Result<Listing<'a>, ReadError> {
        let mut listing = Listing::new(text);
        self.titles.iter().for_each(|row| listing.skip(row.at, "is above the matrix"));
        let top = self.header.unwrap_or(&self.body[0]).at;
        for (name, row) in self.names().map_err(|cause| listing.error(top, cause))?.iter().zip(self.body) {
            if name.is_empty() {
                return Err(listing.error(row.at, "this row of the matrix, or its column, has no label"));
            }
            listing.declare(name, None, row.at)?;
        }
        if let Some((p, _, entry)) = self.entries().find(|(.., entry)| value(entry).is_none_or(|value| value < 0.0)) {
            let cause = format!(
                "`{}` is not an entry of an adjacency matrix; write 1 for an edge and 0 for none",
                excerpt(entry)
            );
            return Err(listing.error(self.body[p].at, cause));
        }
        if !self.entries().all(|(.., entry)| is_bit(entry)) {
            listing
                .warnings
                .push("each entry of the matrix that is not 0 is read as one edge, whatever its size".to_owned());
        }
        let arcs = || self.entries().filter(|(.., entry)| value(entry) != Some(0.0));
        // One triangle is enough to give an undirected graph.
        let is_triangular = arcs().all(|(p, q, _)| p < q) || arcs().all(|(p, q, _)| p > q);
        let way = if is_triangular { stated_way(text) } else { Some(Way::OneWay) };
        for (from, to, _) in arcs() {
            listing.edge(Edge { from, to, way, at: self.body[from].at })?;
        }
        Ok(listing)
    }
}
