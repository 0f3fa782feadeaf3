//! Splits text into rows and cells: CSV and its kin, and columns parted by spaces.

use std::collections::HashSet;

use super::brackets;
use super::row::{Row, unquoted};
use crate::MAX_EDGES;
use crate::numbers::number;
use crate::read::error::ReadError;
use crate::read::limits::too_many_edges;
use crate::read::text::{
    OPENING, comment, comment_marks, excerpt, lines, outside_quotes, uncommented_lines, without_plain_comment,
};

/// An edge on each row, and some rows above them.
const MAX_ROWS: usize = MAX_EDGES + OPENING;
/// The first of these that most lines have is the separator. If there is none, spaces part the cells.
const SEPARATORS: [char; 4] = ['\t', ';', ',', '|'];

pub struct Sheet {
    /// There is at least one.
    pub rows: Vec<Row>,
    /// How many columns on the left were empty throughout, and are left out.
    pub margin: usize,
}

impl Sheet {
    pub fn read(text: &str) -> Result<Self, ReadError> {
        let mut rows = if brackets::opens_with_one(text) { brackets::rows(text)? } else { separated_rows(text)? };
        if rows.len() >= MAX_ROWS {
            return Err(ReadError::new(too_many_edges()));
        }
        let margins = rows.iter().map(|row| row.cells().take_while(|cell| cell.is_empty()).count());
        let margin = margins.min().ok_or_else(|| ReadError::on_line(1, "there are no edges"))?;
        if margin > 0 {
            let indented = |row: &Row| Row::new(row.cells().skip(margin), row.dictionary.as_deref(), row.at);
            rows = rows.iter().filter_map(indented).collect();
        }
        // A matrix may be written with nothing between its digits.
        let is_bits = |cell: &str| cell.len() == rows.len() && cell.trim_matches(['0', '1']).is_empty();
        if rows.iter().all(|row| row.len() == 1 && is_bits(row.cell(0))) {
            let digits = |row: &Row| Row::new(row.cell(0).split_inclusive(['0', '1']), None, row.at);
            rows = rows.iter().filter_map(digits).collect();
        }
        Ok(Self { rows, margin })
    }
}

struct RawRow<'a> {
    at: usize,
    cells: &'a str,
    dictionary: Option<&'a str>,
}

impl<'a> RawRow<'a> {
    fn new(at: usize, text: &'a str) -> Self {
        let opens_cell = |&(at, c): &(usize, char)| c == '{' && text[..at].ends_with([' ', '\t', ',', ';']);
        if let Some((start, _)) = outside_quotes(text).find(opens_cell) {
            let (cells, braces) = text.trim_end().split_at(start);
            // A set such as `{1}` may be an input's value in a column of its own.
            if braces.ends_with('}') && (braces.contains(':') || cells.ends_with(' ')) {
                return Self { at, cells, dictionary: Some(braces) };
            }
        }
        Self { at, cells: text, dictionary: None }
    }
}

fn separated_rows(text: &str) -> Result<Vec<Row>, ReadError> {
    // Excel reads a line such as `sep=;` as a setting.
    let is_setting = |line: &str| line.trim().strip_prefix("sep=").is_some_and(|mark| mark.len() <= 1);
    let data = uncommented_lines(text).filter(|(_, line)| !is_setting(line)).take(MAX_ROWS);
    let mut lines = Vec::from_iter(data.map(|(at, line)| RawRow::new(at, line)));
    if let [only] = &lines[..]
        && let Some(pairs) = pairs_on_one_line(only)
    {
        return Ok(pairs);
    }
    let separator = separator(&lines[..lines.len().min(OPENING)]);
    let rows = split(text, &lines, separator)?;
    let hidden = lines_among_comments(text, &rows, separator)?;
    if hidden.is_empty() {
        return Ok(rows);
    }
    lines.extend(hidden);
    lines.sort_by_key(|line| line.at);
    split(text, &lines, separator)
}

/// `0 1, 1 2` or `0,1;1,2`.
fn pairs_on_one_line(line: &RawRow) -> Option<Vec<Row>> {
    let pair = |item: &str| {
        let names = item.split([',', ' ']).filter(|name| !name.is_empty()).map(unquoted);
        Row::new(names, None, line.at).filter(|row| row.len() == 2)
    };
    let mut marks = [';', ','].into_iter().filter(|&mark| line.cells.contains(mark));
    marks.find_map(|mark| line.cells.trim().split_terminator(mark).take(MAX_ROWS).map(pair).collect())
}

fn separator(opening: &[RawRow]) -> char {
    // A tab that only pads a line separates nothing, and nor does a mark in quotes.
    let has = |line: &RawRow, mark: char| outside_quotes(line.cells.trim()).any(|(_, c)| c == mark);
    // A line of one word, such as a node with no neighbours, speaks for no separator.
    let has_several_words = |line: &&RawRow| has(line, ' ') || SEPARATORS.iter().any(|&mark| has(line, mark));
    let voters = opening.iter().filter(has_several_words).count();
    let is_common = |&mark: &char| 2 * opening.iter().filter(|line| has(line, mark)).count() > voters;
    let has_decimal_commas = opening.iter().all(has_only_decimal_commas);
    SEPARATORS.into_iter().filter(|&mark| mark != ',' || !has_decimal_commas).find(is_common).unwrap_or(' ')
}

/// As in `a b 1,5`.
fn has_only_decimal_commas(line: &RawRow) -> bool {
    match &Vec::from_iter(line.cells.split_whitespace())[..] {
        [source, target, values @ ..] if !values.is_empty() => {
            let is_plain_end = |end: &&str| !end.contains(',') || number(end).is_some();
            [source, target].into_iter().all(is_plain_end)
                && values.iter().all(|value| !value.contains(',') || number(value).is_some())
        }
        _ => false,
    }
}

fn split(text: &str, lines: &[RawRow], separator: char) -> Result<Vec<Row>, ReadError> {
    let mut joined = String::new();
    let mut starts = Vec::new();
    for line in lines {
        let cells = without_comment(line.cells, separator).map_err(|cause| ReadError::at(text, line.at, cause))?;
        starts.push(joined.len() as u64);
        // One row may be typed with spaces where the others have tabs.
        if separator == ' ' || separator == '\t' && !cells.contains('\t') {
            joined += &Vec::from_iter(cells.split_whitespace()).join(&separator.to_string());
        } else {
            joined += cells;
        }
        joined.push('\n');
    }
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader.has_headers(false).flexible(true).delimiter(separator as u8).from_reader(joined.as_bytes());
    let mut rows = Vec::new();
    for record in reader.into_records() {
        let record = record.map_err(|error| ReadError::new(error.to_string()))?;
        let start = record.position().map_or(0, csv::Position::byte);
        let line = &lines[starts.partition_point(|&line| line <= start) - 1];
        // A later cell may be a note of several lines, but one that takes the rest of the file was never closed.
        let is_open = |(column, cell): (usize, &str)| cell.contains('\n') && (column < 2 || cell.ends_with('\n'));
        if record.iter().enumerate().any(is_open) {
            return Err(ReadError::at(text, line.at, "a quotation mark is not closed on its line"));
        }
        rows.extend(Row::new(record.iter().map(unquoted), line.dictionary, line.at));
    }
    Ok(rows)
}

/// The line without a comment whose mark is joined to its first word. Such a mark may also be part of a name.
fn without_comment(line: &str, separator: char) -> Result<&str, String> {
    let Some(at) = comment_marks(line).next() else { return Ok(line) };
    let (before, marked) = line.split_at(at);
    if separator == ' ' {
        let follows_edge = before.split_whitespace().nth(1).is_some();
        return if follows_edge { Ok(before) } else { Err(name_or_comment(marked)) };
    }
    let same_cell = before.rsplit(separator).next().unwrap_or_default().trim();
    if number(same_cell).is_some() {
        return Ok(before);
    }
    // As in `a, #b` and in `Room #1`.
    let is_name = same_cell.is_empty() || marked[1..].starts_with(|c: char| c.is_ascii_digit());
    if is_name { Ok(line) } else { Err(name_or_comment(marked)) }
}

fn name_or_comment(text: &str) -> String {
    let word = text.split(|c| c == ' ' || SEPARATORS.contains(&c)).next().unwrap_or(text);
    format!(
        "`{}` may start a name or a comment; put a name in quotes, and a space after the mark of a comment",
        excerpt(word)
    )
}

/// The lines that look like comments, but open with a node that another row names, such as `#1`.
fn lines_among_comments<'a>(text: &'a str, rows: &[Row], separator: char) -> Result<Vec<RawRow<'a>>, ReadError> {
    let mut comments = lines(text).filter(|(_, line)| comment(line).is_some() && line.contains(separator)).peekable();
    let Some(last) = rows.last().filter(|_| comments.peek().is_some()) else { return Ok(Vec::new()) };
    let names: HashSet<_> = rows.iter().flat_map(Row::cells).collect();
    let mut hidden = Vec::new();
    for (at, line) in comments {
        let cells = Vec::from_iter(line.trim().split(separator).map(unquoted));
        let unmarked = comment(cells[0]).unwrap_or_default();
        if names.contains(cells[0]) && !unmarked.is_empty() {
            hidden.push(RawRow::new(at, without_plain_comment(line)));
            continue;
        }
        let has_target = cells.get(1).is_some_and(|target| names.contains(target));
        let is_like_an_edge = separator != ' ' && cells.len() == last.len() && has_target;
        // With a known node after the mark, it is an edge that was commented out.
        if is_like_an_edge && unmarked.starts_with(char::is_alphanumeric) && !names.contains(unmarked) {
            return Err(ReadError::at(text, at, name_or_comment(cells[0])));
        }
    }
    Ok(hidden)
}
