//! The header of an edge list, and which columns hold the edges.

use super::cells::{OPENING, Table};
use super::edges::EdgeColumns;
use super::row::{Row, are_distinct, column, is_network, is_serial};
use crate::read::error::ReadError;
use crate::read::listing::Listing;
use crate::read::options::Columns;
use crate::read::text::{excerpt, number};

/// The usual headings, from the clearest. Those in the first few may be followed by more, as in `From Bus`.
const SOURCES: [&str; 14] = [
    "source", "src", "from", "origin", "sender", "fbus", "node1", "nodea", "vertex1", "v1", "tail", "u", "start",
    "orig",
];
const TARGETS: [&str; 15] = [
    "target",
    "dst",
    "dest",
    "destination",
    "tgt",
    "to",
    "receiver",
    "tbus",
    "node2",
    "nodeb",
    "vertex2",
    "v2",
    "head",
    "v",
    "end",
];
const PREFIXES: [&str; 9] = ["source", "src", "from", "target", "dst", "dest", "destination", "tgt", "to"];

pub struct Header<'r> {
    /// Its position among the rows.
    position: usize,
    pub columns: EdgeColumns<'r>,
}

impl<'r> Header<'r> {
    /// The rows below it.
    pub fn body(&self, rows: &'r [Row], listing: &mut Listing) -> &'r [Row] {
        rows[..self.position].iter().for_each(|row| listing.skip(row.at, "is above the header"));
        &rows[self.position + 1..]
    }

    /// The header at `position`, whose headings `source` and `target` stand over the edges.
    fn new(text: &str, rows: &'r [Row], position: usize, source: usize, target: usize) -> Result<Self, ReadError> {
        let kind = rows[position].cells().position(|cell| bare(cell) == "type");
        let shift = usize::from(has_row_names(text, &rows[position..], source, target)?);
        let columns = EdgeColumns {
            source: source + shift,
            target: target + shift,
            kind: kind.map(|kind| kind + shift),
            headings: Some((&rows[position], shift)),
        };
        Ok(Self { position, columns })
    }
}

/// `FromNodeId`, `source_id` and `Source` all become the bare word.
pub fn bare(heading: &str) -> String {
    let word: String = heading.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    ["nodeid", "node", "id", "name"].iter().find_map(|end| word.strip_suffix(end)).unwrap_or(&word).to_owned()
}

/// The columns that one of `words` heads: the one with the clearest heading, or else all that open with such a word.
fn headed(row: &Row, words: &[&str]) -> Vec<usize> {
    let headings = Vec::from_iter(row.cells().take(1000).map(bare));
    if let Some(exact) = words.iter().find_map(|word| headings.iter().position(|heading| heading == word)) {
        return vec![exact];
    }
    let opens = |cell: &str| {
        let first = cell.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default().to_lowercase();
        words.contains(&first.as_str()) && PREFIXES.contains(&first.as_str())
    };
    (0..headings.len()).filter(|&position| opens(row.cell(position))).collect()
}

/// The header whose words say which columns are the sources and the targets, if there is one.
pub fn named<'r>(text: &str, rows: &'r [Row]) -> Result<Option<Header<'r>>, ReadError> {
    for (position, row) in rows.iter().take(OPENING).enumerate() {
        let sources = headed(row, &SOURCES);
        let targets = headed(row, &TARGETS);
        let (Some(&source), Some(&target)) = (sources.first(), targets.first()) else { continue };
        // Nodes may be called `u` and `v`, or `start` and `end`, but then they turn up in other edges.
        let names = [row.cell(source), row.cell(target)];
        let mentions = |other: &Row| {
            !other.cells().eq(row.cells()) && [source, target].iter().any(|&end| names.contains(&other.cell(end)))
        };
        if names.map(bare) != ["source", "target"] && (rows.len() == 1 || rows.iter().any(mentions)) {
            continue;
        }
        if sources.len() > 1 || targets.len() > 1 {
            let cause = format!("several columns of `{}` may hold the edges; choose two with --columns", row.shown());
            return Err(ReadError::at(text, row.at, cause));
        }
        return Header::new(text, rows, position, source, target).map(Some);
    }
    Ok(None)
}

/// Whether the rows below the first open with a name that has no heading, as R writes them.
fn has_row_names(text: &str, rows: &[Row], source: usize, target: usize) -> Result<bool, ReadError> {
    let [header, first, ..] = rows else { return Ok(false) };
    let body = &rows[1..];
    if body.iter().any(|row| row.len() != header.len() + 1) || !are_distinct(column(body, 0)) {
        return Ok(false);
    }
    let is_as_r_writes = text[first.at..].starts_with("\"1\"") && is_serial(column(body, 0));
    match (is_network(body, source, target), is_network(body, source + 1, target + 1)) {
        (false, true) => Ok(true),
        (_, true) | (false, false) if is_as_r_writes => Ok(true),
        (true, true) if !column(body, header.len()).all(|cell| cell == first.cell(header.len())) => {
            let cause = format!(
                "each row has one field more than the header, so it may open with its own number; \
                 choose with --columns {},{} or --columns {},{}",
                source + 1,
                target + 1,
                source + 2,
                target + 2
            );
            Err(ReadError::at(text, first.at, cause))
        }
        _ => Ok(false),
    }
}

/// Whether the row is like `node,neighbours`.
pub fn heads_lists(row: &Row) -> bool {
    row.len() == 2
        && ["neighb", "adj"].iter().any(|start| row.cell(1).to_lowercase().starts_with(start))
        && ["", "vertex", "v", "source", "from"].contains(&bare(row.cell(0)).as_str())
}

/// Takes off a header whose words are not known. It is one if it has words above columns of numbers.
pub fn split_unnamed(rows: &[Row]) -> (Option<&Row>, &[Row]) {
    let [first, body @ ..] = rows else { return (None, rows) };
    let is_word = |cell: &str| !cell.is_empty() && number(cell).is_none();
    let heads = |position| {
        let is_filled = column(body, position).any(|cell| !cell.is_empty());
        is_word(first.cell(position)) && is_filled && !column(body, position).any(is_word)
    };
    // pandas leaves the heading of its row numbers empty.
    let has_index = first.cell(0).is_empty() && is_serial(column(body, 0));
    let is_header = heads(0) && heads(1) || heads(2) && is_word(first.cell(0)) || has_index || heads_lists(first);
    if is_header && !body.is_empty() { (Some(first), body) } else { (None, rows) }
}

/// The rows of edges, and the columns that `--columns` names.
pub fn chosen<'r>(
    text: &str,
    table: &'r Table,
    chosen: &Columns,
    listing: &mut Listing,
) -> Result<(&'r [Row], EdgeColumns<'r>), ReadError> {
    let rows = &table.rows;
    let names = [&chosen.source, &chosen.target];
    if let [Ok(source), Ok(target)] = names.map(|name| name.parse::<usize>()) {
        let width = rows.iter().map(Row::len).max().unwrap_or(0);
        let [source, target] =
            [source, target].map(|position| position.checked_sub(1 + table.margin).filter(|&c| c < width));
        let Some((source, target)) = source.zip(target) else {
            let (first, last) = (table.margin + 1, table.margin + width);
            return Err(ReadError::new(format!("--columns is {chosen}, but only columns {first} to {last} hold data")));
        };
        return Ok(by_position(text, rows, EdgeColumns { source, target, kind: None, headings: None }, listing));
    }
    for (position, row) in rows.iter().take(OPENING).enumerate() {
        let find = |name: &String| {
            let exact = row.cells().position(|cell| cell == name);
            exact.or_else(|| row.cells().position(|cell| cell.to_lowercase() == name.to_lowercase()))
        };
        if let [Some(source), Some(target)] = names.map(find) {
            let header = Header::new(text, rows, position, source, target)?;
            return Ok((header.body(rows, listing), header.columns));
        }
    }
    let cause = format!(
        "no row has the headings `{}` and `{}` that --columns names; the first row is `{}`",
        excerpt(names[0]),
        excerpt(names[1]),
        rows[0].shown()
    );
    Err(ReadError::at(text, rows[0].at, cause))
}

/// A position does not say whether there is a header, so that is still told from the rows.
fn by_position<'r>(
    text: &str,
    rows: &'r [Row],
    columns: EdgeColumns<'r>,
    listing: &mut Listing,
) -> (&'r [Row], EdgeColumns<'r>) {
    if let Ok(Some(header)) = named(text, rows) {
        return (
            header.body(rows, listing),
            EdgeColumns { source: columns.source, target: columns.target, ..header.columns },
        );
    }
    if split_unnamed(rows).0.is_some() || is_isolated(rows, columns) {
        listing.skip(rows[0].at, "is taken for a header");
        return (&rows[1..], EdgeColumns { headings: Some((&rows[0], 0)), ..columns });
    }
    (rows, columns)
}

/// Whether the first row has words in these columns that no other row has. As an edge it would be cut off from the rest.
pub fn is_isolated(rows: &[Row], columns: EdgeColumns) -> bool {
    let [first, body @ ..] = rows else { return false };
    let ends = [columns.source, columns.target];
    let is_elsewhere = |name: &str| ends.iter().any(|&end| column(body, end).any(|cell| cell == name));
    !body.is_empty() && ends.iter().all(|&end| number(first.cell(end)).is_none() && !is_elsewhere(first.cell(end)))
}
