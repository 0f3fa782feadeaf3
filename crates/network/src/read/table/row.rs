//! One row of a table, and what can be told of a column or two.

use std::collections::{HashMap, HashSet};

use crate::read::text::{excerpt, number, whole_number};

pub struct Row {
    /// Without the empty ones at the end.
    cells: csv::StringRecord,
    /// Its offset in the text.
    pub at: usize,
}

impl Row {
    /// `None` if every cell is empty.
    pub fn new<'a>(cells: impl Iterator<Item = &'a str>, at: usize) -> Option<Self> {
        let mut cells: csv::StringRecord = cells.collect();
        cells.truncate(cells.len() - cells.iter().rev().take_while(|cell| cell.is_empty()).count());
        (!cells.is_empty()).then_some(Self { cells, at })
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// Empty past the end of the row.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default()
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.cells.iter()
    }

    /// For a message.
    pub fn shown(&self) -> String {
        excerpt(&Vec::from_iter(self.cells().take(40)).join(" "))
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

pub fn are_distinct<'a>(mut names: impl Iterator<Item = &'a str>) -> bool {
    let mut seen = HashSet::new();
    names.all(|name| seen.insert(name))
}

/// Whether these are 0, 1, 2 and so on, or 1, 2, 3 and so on, as the numbers of rows are.
pub fn is_serial<'a>(names: impl Iterator<Item = &'a str> + Clone) -> bool {
    [0, 1].into_iter().any(|first| names.clone().zip(first..).all(|(name, number)| whole_number(name) == Some(number)))
}

pub fn is_fraction(cell: &str) -> bool {
    number(cell).is_some_and(|value| value.fract() != 0.0)
}

/// Whether two columns, taken as edges, are a network that someone might want checked.
pub fn is_network(rows: &[Row], source: usize, target: usize) -> bool {
    is_simple_and_connected(column(rows, source).zip(column(rows, target)))
}

/// Whether the edges have no self-loop and no repeat, and are connected if their direction is ignored.
pub fn is_simple_and_connected<'a>(edges: impl Iterator<Item = (&'a str, &'a str)>) -> bool {
    let mut nodes = HashMap::new();
    let mut seen = HashSet::new();
    // A union-find forest. Each edge that joins two of its trees leaves one component fewer.
    let mut parents = Vec::new();
    let mut joins = 0;
    for (source, target) in edges {
        let [p, q] = [source, target].map(|name| {
            *nodes.entry(whole_number(name).ok_or(name)).or_insert_with(|| {
                parents.push(parents.len());
                parents.len() - 1
            })
        });
        if source.is_empty() || target.is_empty() || p == q || !seen.insert((p, q)) {
            return false;
        }
        let [p, q] = [p, q].map(|mut node| {
            while parents[node] != node {
                parents[node] = parents[parents[node]];
                node = parents[node];
            }
            node
        });
        parents[p] = q;
        joins += usize::from(p != q);
    }
    joins + 1 == parents.len()
}
