//! Adjacency matrices, with or without labels. An entry other than 0 is an edge from its row to its column.

use std::collections::{HashMap, HashSet};

use super::edges::Spelling;
use super::row::{Content, Row, are_distinct, column, is_numbering, is_rectangle, is_word, kind, width};
use crate::InputName;
use crate::numbers::number;
use crate::read::attributes::unnamed_input;
use crate::read::error::ReadError;
use crate::read::listing::{Edge, Listing};
use crate::read::text::excerpt;
use crate::read::way::Way;

/// An edge list with a column of weights is as wide as a matrix of this many nodes.
const SMALL: usize = 3;
/// What a diagonal may have in place of 0.
const DIAGONAL_MARKS: [&str; 5] = ["-", "–", "NA", "NaN", "nan"];

/// A table seen as a square matrix. Its numbers of rows and fields tell which sides have labels.
pub struct Matrix<'r> {
    /// The offset of its first row.
    at: usize,
    /// What stands above the labels of the rows, if the columns have labels too.
    corner: &'r str,
    column_labels: Option<Vec<&'r str>>,
    row_labels: Option<Vec<&'r str>>,
    /// For each column, the row that has the same label, if the labels do pair up.
    row_of_column: Option<Vec<usize>>,
    body: &'r [Row],
}

/// Whether a table that is square is a matrix.
pub enum Fit {
    Only,
    EdgesToo,
    No,
}

struct MatrixEntry<'r> {
    from: usize,
    to: usize,
    text: &'r str,
    /// `None` if it is no number.
    value: Option<f64>,
}

impl MatrixEntry<'_> {
    fn is_zero(&self) -> bool {
        self.value == Some(0.0)
    }

    fn is_bit(&self) -> bool {
        self.is_zero() || self.value == Some(1.0)
    }
}

fn value(entry: &str) -> Option<f64> {
    match entry {
        "" | "false" | "False" | "FALSE" => Some(0.0),
        "true" | "True" | "TRUE" => Some(1.0),
        _ => number(entry),
    }
}

pub fn not_square(rows: &[Row]) -> String {
    let least = rows.iter().map(Row::len).min().unwrap_or(0);
    let most = width(rows);
    let fields = if least == most { least.to_string() } else { format!("{least} to {most}") };
    format!("it has {} rows of {fields} fields, and a matrix is square", rows.len())
}

impl<'r> Matrix<'r> {
    /// `None` if the rows are not square, with or without labels.
    pub fn of(rows: &'r [Row]) -> Option<Self> {
        let (first, below) = rows.split_first()?;
        let height = rows.len();
        let corner = first.cell(0);
        let is_corner = corner.is_empty() || value(corner).is_none() && !DIAGONAL_MARKS.contains(&corner);
        let mut matrix =
            Self { at: first.at, corner: "", column_labels: None, row_labels: None, row_of_column: None, body: rows };
        if is_corner && first.len() == height && width(rows) == height {
            // A spreadsheet may leave the zeros blank, so its rows may be short.
            matrix.corner = corner;
            matrix.label_columns(1);
            matrix.label_rows();
        } else if first.len() + 1 == height && below.iter().all(|row| row.len() == height) {
            // R's `write.table` leaves out the corner.
            matrix.label_columns(0);
            matrix.label_rows();
        } else if !is_rectangle(rows) {
            return None;
        } else if first.len() + 1 == height {
            matrix.label_columns(0);
        } else if first.len() == height + 1 {
            matrix.label_rows();
        } else if first.len() != height {
            return None;
        }
        matrix.row_of_column = matrix.pair_labels();
        (matrix.size() >= 2).then_some(matrix)
    }

    fn label_columns(&mut self, first_label: usize) {
        self.column_labels = Some(self.body[0].cells().skip(first_label).collect());
        self.body = &self.body[1..];
    }

    fn label_rows(&mut self) {
        self.row_labels = Some(column(self.body, 0).collect());
    }

    fn pair_labels(&self) -> Option<Vec<usize>> {
        let rows = self.row_labels.as_ref()?;
        let columns = self.column_labels.as_ref()?;
        let spelling = Spelling::of(rows.iter().chain(columns).copied());
        let mut unpaired: HashMap<_, _> = rows.iter().map(|label| spelling.key(label)).zip(0..).collect();
        columns.iter().map(|label| unpaired.remove(&spelling.key(label))).collect()
    }

    fn size(&self) -> usize {
        self.body.len()
    }

    fn entries(&self) -> impl Iterator<Item = MatrixEntry<'r>> {
        let first_entry = usize::from(self.row_labels.is_some());
        self.body.iter().enumerate().flat_map(move |(from, row)| {
            row.cells().skip(first_entry).enumerate().map(move |(position, text)| {
                let to = self.row_of_column.as_ref().map_or(position, |rows| rows[position]);
                let is_marked = from == to && DIAGONAL_MARKS.contains(&text);
                MatrixEntry { from, to, text, value: if is_marked { Some(0.0) } else { value(text) } }
            })
        })
    }

    fn has_numbered_columns(&self) -> bool {
        self.column_labels.as_ref().is_some_and(|labels| is_numbering(labels.iter().copied()))
    }

    fn is_numeric(&self) -> bool {
        self.entries().all(|entry| entry.value.is_some())
    }

    /// Whether the rows and the columns have the same labels, which no other format has.
    pub fn is_labelled_alike(&self) -> bool {
        if self.row_of_column.is_none() {
            return false;
        }
        let is_small = self.size() <= SMALL;
        if self.corner.is_empty() {
            // pandas numbers the rows and the columns of an edge list too.
            !is_small || !self.has_numbered_columns()
        } else {
            self.is_numeric()
        }
    }

    /// For a table that is not labelled alike. A matrix then shows by its diagonal, since no node has a self-loop.
    pub fn fit(&self) -> Fit {
        // In an edge list only the first two columns are nodes, so only they are asked.
        let starts_with_zeros = self.entries().all(|entry| entry.from != entry.to || entry.to >= 2 || entry.is_zero());
        let has_named_rows = self.row_labels.as_ref().is_some_and(|labels| labels.iter().copied().all(is_word));
        let is_header = !self.corner.is_empty() && !has_named_rows && !self.has_numbered_columns();
        if !starts_with_zeros || is_header || !self.is_numeric() {
            return Fit::No;
        }
        let is_bits = self.entries().all(|entry| entry.is_bit());
        let is_labelled_twice = self.row_labels.is_some() && self.column_labels.is_some();
        if self.size() == 2 && !has_named_rows && !is_labelled_twice {
            // `0 1` above `1 0` is the same graph as pairs, unless there are numbers around it.
            let has_numbers_around = self.row_labels.is_some() || self.has_numbered_columns();
            return if self.is_symmetric() && (has_numbers_around || !is_bits) { Fit::EdgesToo } else { Fit::No };
        }
        // Numbers that are not a count from 0 or 1 may as well be data.
        let is_label_list =
            |labels: &Vec<&str>| kind(labels.iter().copied()) == Content::Words || is_numbering(labels.iter().copied());
        if !self.row_labels.iter().chain(&self.column_labels).all(is_label_list) {
            return Fit::EdgesToo;
        }
        // As edges, the rows of a small matrix of bits or of a symmetric one would repeat a pair, or have a self-loop.
        if self.size() > SMALL || has_named_rows || is_bits || self.is_symmetric() { Fit::Only } else { Fit::EdgesToo }
    }

    fn is_symmetric(&self) -> bool {
        let values: HashMap<_, _> = self.entries().map(|entry| ((entry.from, entry.to), entry.value)).collect();
        values.iter().all(|(&(from, to), value)| values.get(&(to, from)) == Some(value))
    }

    /// Labels that only count give way to the other side's.
    fn names(&self) -> Result<Vec<String>, String> {
        // R heads the column of `New York` with `New.York`, and that of `7` with `X7`.
        let letters = |label: &str| String::from_iter(label.to_lowercase().chars().filter(|c| c.is_alphanumeric()));
        let is_respelt = |(row, column): (&&str, &&str)| letters(column).ends_with(&letters(row));
        let labels = match (&self.row_labels, &self.column_labels) {
            (None, None) => return Ok((0..self.size()).map(|node| node.to_string()).collect()),
            (Some(labels), None) | (None, Some(labels)) => labels,
            (Some(rows), Some(_)) if self.row_of_column.is_some() || self.has_numbered_columns() => rows,
            (Some(rows), Some(columns)) if rows.iter().zip(columns).all(is_respelt) => rows,
            (Some(rows), Some(columns)) if is_numbering(rows.iter().copied()) => columns,
            (Some(rows), Some(columns)) => {
                let rows: HashSet<_> = rows.iter().collect();
                let odd = columns.iter().find(|label| !rows.contains(label));
                return Err(odd.map_or_else(
                    || "two columns of the matrix have the same label".to_owned(),
                    |odd| format!("the matrix has a column `{}`, but no such row", excerpt(odd)),
                ));
            }
        };
        if labels.contains(&"") || !are_distinct(labels.iter().copied()) {
            return Err("each node of the matrix needs a label of its own".to_owned());
        }
        let spelling = Spelling::of(labels.iter().copied());
        Ok(labels.iter().map(|label| spelling.key(label).into_owned()).collect())
    }

    /// Entries other than 0 and 1 show that the matrix holds the edges' values.
    pub fn read<'a>(&self, mut listing: Listing<'a>, wanted: &[InputName]) -> Result<Listing<'a>, ReadError> {
        for name in self.names().map_err(|cause| listing.error(self.at, cause))? {
            listing.declare(&name, None, self.at)?;
        }
        if let Some(odd) = self.entries().find(|entry| entry.value.is_none_or(|value| value < 0.0)) {
            let cause = format!(
                "`{}` is not an entry of an adjacency matrix; write 1 for an edge and 0 for none",
                excerpt(odd.text)
            );
            return Err(listing.error(self.body[odd.from].at, cause));
        }
        let is_weighted = !self.entries().all(|entry| entry.is_bit());
        let input = if is_weighted { unnamed_input(wanted).map_err(ReadError::new)? } else { None };
        let edges = || self.entries().filter(|entry| !entry.is_zero());
        // One triangle is enough to give an undirected graph.
        let is_triangular = edges().all(|edge| edge.from < edge.to) || edges().all(|edge| edge.from > edge.to);
        let way = if is_triangular { listing.commented_way() } else { Some(Way::OneWay) };
        for MatrixEntry { from, to, text, .. } in edges() {
            let inputs = Vec::from_iter(input.map(|name| (name.to_owned(), text.to_owned())));
            listing.edge(Edge { from, to, way, at: self.body[from].at }, inputs)?;
        }
        Ok(listing)
    }
}
