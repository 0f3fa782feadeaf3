//! One row of a table, and the shape of several.

use std::collections::HashSet;

use crate::numbers::{number, whole_number};
use crate::read::text::excerpt;

pub struct Row {
    /// Without the empty ones at the end.
    cells: csv::StringRecord,
    /// The attributes that networkx writes after an edge, as in `{'weight': 2}`.
    pub dictionary: Option<String>,
    /// Its offset in the text.
    pub at: usize,
}

impl Row {
    /// `None` if every cell is empty.
    pub fn new<'a>(cells: impl Iterator<Item = &'a str>, dictionary: Option<&str>, at: usize) -> Option<Self> {
        let mut cells: csv::StringRecord = cells.collect();
        let empty_at_end = cells.iter().rev().take_while(|cell| cell.is_empty()).count();
        cells.truncate(cells.len() - empty_at_end);
        (!cells.is_empty()).then(|| Self { cells, dictionary: dictionary.map(str::to_owned), at })
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// Empty past the end of the row.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default()
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> + Clone {
        self.cells.iter()
    }

    /// For a message.
    pub fn shown(&self) -> String {
        excerpt(&Vec::from_iter(self.cells()).join(" "))
    }
}

/// Quotes after a space, and Python's single ones, are not CSV's.
pub fn unquoted(cell: &str) -> &str {
    let cell = cell.trim();
    ['"', '\''].iter().find_map(|&quote| cell.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(cell)
}

pub fn column(rows: &[Row], column: usize) -> impl Iterator<Item = &str> + Clone {
    rows.iter().map(move |row| row.cell(column))
}

/// The length of the longest row.
pub fn width(rows: &[Row]) -> usize {
    rows.iter().map(Row::len).max().unwrap_or(0)
}

pub fn is_rectangle(rows: &[Row]) -> bool {
    rows.iter().all(|row| row.len() == rows[0].len())
}

/// What some cells hold, leaving aside the empty ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Content {
    /// None is negative, so they may number nodes.
    WholeNumbers,
    OtherNumbers,
    /// At least one is no number.
    Words,
}

pub fn kind<'a>(cells: impl IntoIterator<Item = &'a str>) -> Content {
    let of_cell = |cell| match number(cell) {
        Some(value) if value >= 0.0 && value.fract() == 0.0 => Content::WholeNumbers,
        Some(_) => Content::OtherNumbers,
        None => Content::Words,
    };
    cells.into_iter().filter(|cell| !cell.is_empty()).map(of_cell).max().unwrap_or(Content::WholeNumbers)
}

pub fn is_word(cell: &str) -> bool {
    kind([cell]) == Content::Words
}

pub fn are_distinct<'a>(names: impl IntoIterator<Item = &'a str>) -> bool {
    let mut seen = HashSet::new();
    names.into_iter().all(|name| seen.insert(name))
}

/// Whether these count from 0 or 1, as pandas and R label rows and columns that have no names. R also writes `V1`,
/// `X1` and `[,1]`.
pub fn is_numbering<'a>(labels: impl Iterator<Item = &'a str> + Clone) -> bool {
    let numbers = labels.map(|label| whole_number(label.trim_matches(['V', 'X', '[', ']', ',', ' '])));
    [0, 1].into_iter().any(|first| numbers.clone().zip(first..).all(|(number, expected)| number == Some(expected)))
}
