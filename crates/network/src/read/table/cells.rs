//! Splits text into rows and cells: CSV and its kin, and columns parted by spaces.

use std::collections::HashSet;

use super::brackets;
use super::row::{Row, unquoted};
use crate::MAX_EDGES;
use crate::read::error::ReadError;
use crate::read::limits::too_many_edges;
use crate::read::text::{comment, excerpt, lines, number, trailer_marks, uncommented_lines, without_plain_comment};

/// How many rows are searched for the separator and the header.
pub const OPENING: usize = 50;

/// A line with its offset.
type Line<'a> = (usize, &'a str);

pub struct Table {
    /// There is at least one.
    pub rows: Vec<Row>,
    /// How many columns on the left were empty throughout, and are left out.
    pub margin: usize,
}

impl Table {
    pub fn read(text: &str) -> Result<Self, ReadError> {
        let mut rows = if brackets::opens_with_one(text) { brackets::rows(text)? } else { separated_rows(text)? };
        if rows.len() >= MAX_EDGES + OPENING {
            return Err(ReadError::new(too_many_edges()));
        }
        let margins = rows.iter().map(|row| row.cells().take_while(|cell| cell.is_empty()).count());
        let margin = margins.min().ok_or_else(|| ReadError::on_line(1, "there are no edges"))?;
        if margin > 0 {
            rows = rows.iter().filter_map(|row| Row::new(row.cells().skip(margin), row.at)).collect();
        }
        // A matrix may be written with nothing between its digits.
        let is_bits = |row: &Row| {
            row.len() == 1 && row.cell(0).len() == rows.len() && row.cell(0).trim_matches(['0', '1']).is_empty()
        };
        if rows.iter().all(is_bits) {
            rows = rows.iter().filter_map(|row| Row::new(row.cell(0).split_inclusive(['0', '1']), row.at)).collect();
        }
        Ok(Self { rows, margin })
    }
}

fn separated_rows(text: &str) -> Result<Vec<Row>, ReadError> {
    // Excel reads a first line such as `sep=;` as a setting.
    let is_data = |(_, line): &Line| line.trim().len() > 5 || !line.starts_with("sep=");
    let opening: Vec<_> = uncommented_lines(text).filter(is_data).take(OPENING).map(surely_data).collect();
    if let [(at, only)] = opening[..]
        && let Some(pairs) = pairs_on_one_line(only)
    {
        return Ok(pairs.into_iter().filter_map(|pair| Row::new(pair.into_iter().map(unquoted), at)).collect());
    }
    let separator = separator(&opening);
    let mut lines: Vec<_> = uncommented_lines(text).filter(is_data).take(MAX_EDGES + OPENING).collect();
    let rows = split(text, &lines, separator)?;
    let hidden = rows_among_comments(text, &rows, separator)?;
    if hidden.is_empty() {
        return Ok(rows);
    }
    lines.extend(hidden);
    lines.sort_unstable();
    split(text, &lines, separator)
}

/// The line up to the first mark that may end its data, before the separator is known.
fn surely_data((at, line): Line) -> Line {
    (at, &line[..trailer_marks(line).find(|&mark| !is_number_sign(&line[mark..])).unwrap_or(line.len())])
}

/// Whether the text opens like `#1`.
fn is_number_sign(text: &str) -> bool {
    text.strip_prefix('#').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

/// `0 1, 1 2` or `0,1;1,2`.
fn pairs_on_one_line(line: &str) -> Option<Vec<Vec<&str>>> {
    [';', ','].into_iter().filter(|&mark| line.contains(mark)).find_map(|mark| {
        let items = line.trim().split_terminator(mark).take(MAX_EDGES + OPENING);
        let pairs = items.map(|item| Vec::from_iter(item.split([',', ' ']).filter(|word| !word.is_empty())));
        pairs.map(|pair| (pair.len() == 2).then_some(pair)).collect()
    })
}

fn separator(opening: &[Line]) -> char {
    // A tab that only pads a line separates nothing, and nor does a mark in quotes.
    let separates = |line: &str, mark: char| line.trim().split('"').step_by(2).any(|part| part.contains(mark));
    // A line of one word, such as a node with no neighbours, speaks for no separator.
    let is_common = |&mark: &char| {
        let (with, without): (Vec<&Line>, Vec<_>) = opening.iter().partition(|(_, line)| separates(line, mark));
        with.len() > without.iter().filter(|(_, line)| line.trim().contains([' ', '\t', ';', ',', '|'])).count()
    };
    // In `a b 1,5` the comma is a decimal one.
    let has_decimal_commas = opening.iter().all(|(_, line)| {
        let words = Vec::from_iter(line.split_whitespace());
        words.len() > 2
            && words
                .iter()
                .enumerate()
                .all(|(position, word)| !word.contains(',') || position > 1 && number(word).is_some())
    });
    "\t;,|".chars().filter(|&mark| mark != ',' || !has_decimal_commas).find(is_common).unwrap_or(' ')
}

fn split(text: &str, lines: &[Line], separator: char) -> Result<Vec<Row>, ReadError> {
    let mut joined = String::new();
    let mut starts = Vec::new();
    for &(at, line) in lines {
        let line = without_trailer(line, separator).map_err(|cause| ReadError::at(text, at, cause))?;
        starts.push(joined.len() as u64);
        // One row may be typed with spaces where the others have tabs.
        if separator == ' ' || separator == '\t' && !line.contains('\t') {
            for word in line.split_whitespace() {
                joined.push_str(word);
                joined.push(separator);
            }
        } else {
            joined.push_str(line);
        }
        joined.push('\n');
    }
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader.has_headers(false).flexible(true).delimiter(separator as u8).from_reader(joined.as_bytes());
    let mut rows = Vec::new();
    for record in reader.into_records() {
        let record = record.map_err(|error| ReadError::new(error.to_string()))?;
        let start = record.position().map_or(0, csv::Position::byte);
        let at = lines[starts.partition_point(|&line| line <= start) - 1].0;
        // A later cell may be a note of several lines, but one that takes the rest of the file was never closed.
        let is_open = |(column, cell): (usize, &str)| cell.contains('\n') && (column < 2 || cell.ends_with('\n'));
        if record.iter().enumerate().any(is_open) {
            return Err(ReadError::at(text, at, "a quotation mark is not closed on its line"));
        }
        rows.extend(Row::new(record.iter().map(unquoted), at));
    }
    Ok(rows)
}

/// The line without networkx's attributes, and without a comment whose mark is joined to its first word.
/// Such a mark may also be part of a name, as in `Room #1`.
fn without_trailer(line: &str, separator: char) -> Result<&str, String> {
    let is_separator = |c: char| c == separator || separator == ' ' && c.is_whitespace();
    let mut cells = 0;
    let mut counted = 0;
    for at in trailer_marks(line) {
        let (data, trailer) = line.split_at(at);
        if trailer.starts_with('{') {
            if trailer.trim_end().ends_with('}') {
                return Ok(data);
            }
            continue;
        }
        let since = &data[std::mem::replace(&mut counted, at)..];
        cells += since.split(is_separator).filter(|cell| !cell.trim().is_empty()).count();
        let same_cell = since.rsplit(is_separator).next().unwrap_or_default().trim();
        if separator != ' '
            && (same_cell.is_empty() && cells < 2 || is_number_sign(trailer) && number(same_cell).is_none())
        {
            continue;
        }
        if cells > 2 || cells == 2 && (same_cell.is_empty() || number(same_cell).is_some()) {
            return Ok(data);
        }
        return Err(name_or_comment(trailer));
    }
    Ok(line)
}

fn name_or_comment(text: &str) -> String {
    format!(
        "`{}` may start a name or a comment; put a name in quotes, and a space after the mark of a comment",
        excerpt(text.split([' ', '\t', ',', ';', '|']).next().unwrap_or(text))
    )
}

/// The lines that look like comments, but open with a node that another row names, such as `#1`.
fn rows_among_comments<'a>(text: &'a str, rows: &[Row], separator: char) -> Result<Vec<Line<'a>>, ReadError> {
    let mut comments = lines(text).filter(|(_, line)| comment(line).is_some() && line.contains(separator)).peekable();
    let Some(last) = rows.last().filter(|_| comments.peek().is_some()) else { return Ok(Vec::new()) };
    let names: HashSet<_> = rows.iter().flat_map(Row::cells).collect();
    let mut hidden = Vec::new();
    for (at, line) in comments {
        let cells = Vec::from_iter(line.trim().split(separator).map(unquoted));
        let unmarked = comment(cells[0]).unwrap_or_default();
        if names.contains(cells[0]) && !unmarked.is_empty() {
            hidden.push((at, without_plain_comment(line)));
        } else if separator != ' '
            && unmarked.starts_with(char::is_alphanumeric)
            && cells.len() == last.len()
            && cells.get(1).is_some_and(|target| names.contains(target))
            // With a known node after the mark, it is an edge that was commented out.
            && !names.contains(unmarked)
        {
            return Err(ReadError::at(text, at, name_or_comment(cells[0])));
        }
    }
    Ok(hidden)
}
