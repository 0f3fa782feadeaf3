//! Tables as Python, NumPy and MATLAB print them, and rows whose nodes are tuples.

use super::row::{Row, are_distinct, unquoted};
use crate::MAX_EDGES;
use crate::read::error::ReadError;
use crate::read::limits::too_many_edges;
use crate::read::text::{offset_in, uncommented_lines};

/// Two nodes and a dictionary for each edge.
const MAX_ITEMS: usize = 3 * MAX_EDGES;

pub fn opens_with_one(text: &str) -> bool {
    uncommented_lines(text).next().is_some_and(|(_, line)| line.trim_start().starts_with(['[', '(']))
}

pub(super) fn rows(text: &str) -> Result<Vec<Row>, ReadError> {
    let plain = blank_comments(text);
    let items = |part, is_separator| {
        let unmatched = "the brackets or quotes from here on do not match";
        split(part, is_separator).ok_or_else(|| ReadError::at(text, offset_in(&plain, part), unmatched))
    };
    let outermost = items(&plain, is_comma_or_space)?;
    if outermost.len() > MAX_ITEMS {
        return Err(ReadError::new(too_many_edges()));
    }
    let mut rows = Vec::new();
    let lists = match outermost[..] {
        [only] => {
            let table = inside(only).unwrap_or(only);
            let has_bracketed_rows = table.trim_start().starts_with(['[', '(']);
            items(table, if has_bracketed_rows { is_comma_or_space } else { |c| c == ';' || c == '\n' })?
        }
        _ if names_are_tuples(&plain, &outermost) => {
            for line in plain.lines() {
                rows.extend(row(&items(line, is_comma_or_space)?, offset_in(&plain, line)));
            }
            return Ok(rows);
        }
        _ => outermost,
    };
    for list in lists {
        let contents = inside(list).unwrap_or(list);
        let by_commas = items(contents, |c| c == ',')?;
        let cells = if by_commas.len() > 1 { by_commas } else { items(contents, is_comma_or_space)? };
        rows.extend(row(&cells, offset_in(&plain, list)));
    }
    Ok(rows)
}

/// Comments become spaces, so that an offset in the result is the same offset in the file.
fn blank_comments(text: &str) -> String {
    let mut plain = String::new();
    for (at, line) in uncommented_lines(text) {
        if at > 0 {
            plain += &" ".repeat(at - 1 - plain.len());
            plain.push('\n');
        }
        plain.push_str(line);
    }
    plain
}

/// Whether each line is a row, as in networkx's `(0, 0) (0, 1) {}`. Otherwise each tuple is one.
fn names_are_tuples(text: &str, items: &[&str]) -> bool {
    if items.iter().any(|item| !item.starts_with(['[', '('])) {
        return true;
    }
    let is_list = text.contains("), (") || text.contains("),\n");
    let lines = text.lines().filter(|line| !line.trim().is_empty()).count();
    // A node turns up in several edges, where an edge is listed once.
    !is_list && (2..items.len()).contains(&lines) && !are_distinct(items.iter().copied())
}

/// Spells `(0,1)` and `(0, 1)` alike.
fn row(items: &[&str], at: usize) -> Option<Row> {
    let mut cells = Vec::new();
    let mut dictionary = None;
    for &item in items {
        if item.starts_with('{') {
            dictionary = Some(item);
        } else if inside(item).is_some() {
            cells.push(Vec::from_iter(item.split(',').map(str::trim)).join(", "));
        } else {
            cells.push(unquoted(item).to_owned());
        }
    }
    Row::new(cells.iter().map(String::as_str), dictionary, at)
}

/// The keys and values of a dictionary in Python or JSON.
pub fn entries(dictionary: &str) -> Option<Vec<(&str, &str)>> {
    let entry = |entry| match split(entry, |c| c == ':')?[..] {
        [key, value] => Some((unquoted(key), unquoted(value))),
        _ => None,
    };
    split(dictionary.strip_prefix('{')?.strip_suffix('}')?, |c| c == ',')?.into_iter().map(entry).collect()
}

pub fn is_comma_or_space(c: char) -> bool {
    c == ',' || c == ';' || c.is_whitespace()
}

/// What stands between the brackets around an item.
pub fn inside(item: &str) -> Option<&str> {
    item.strip_prefix(['[', '(', '{'])?.strip_suffix([']', ')', '}'])
}

/// The non-empty items between the separators that stand outside all brackets and quotes. `None` if those do not match.
pub fn split(text: &str, is_separator: fn(char) -> bool) -> Option<Vec<&str>> {
    let mut items = Vec::new();
    let mut start = 0;
    let mut depth = 0usize;
    let mut quote = None;
    let mut before = ' ';
    for (at, c) in text.char_indices() {
        match c {
            _ if quote.is_some() => quote = quote.filter(|&open| open != c),
            // The apostrophe in `O'Hare` opens nothing.
            '"' | '\'' if !before.is_alphanumeric() => quote = Some(c),
            '[' | '(' | '{' => {
                // `[0 1][1 0]` is two items.
                if depth == 0 && "])".contains(before) {
                    items.push(&text[start..at]);
                    start = at;
                }
                depth += 1;
            }
            ']' | ')' | '}' => depth = depth.checked_sub(1)?,
            _ if depth == 0 && is_separator(c) => {
                items.push(&text[start..at]);
                start = at + c.len_utf8();
            }
            _ => {}
        }
        before = c;
    }
    items.push(&text[start..]);
    (depth == 0 && quote.is_none()).then(|| items.into_iter().map(str::trim).filter(|item| !item.is_empty()).collect())
}
