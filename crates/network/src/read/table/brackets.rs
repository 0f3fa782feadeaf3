//! Tables as Python, NumPy and MATLAB print them, and rows whose nodes are tuples.

use super::row::{Row, are_distinct, unquoted};
use crate::MAX_EDGES;
use crate::read::error::ReadError;
use crate::read::limits::too_many_edges;
use crate::read::text::uncommented_lines;

pub fn opens_with_one(text: &str) -> bool {
    uncommented_lines(text).next().is_some_and(|(_, line)| line.trim_start().starts_with(['[', '(']))
}

pub fn rows(text: &str) -> Result<Vec<Row>, ReadError> {
    // Comments become spaces, so that an offset here is the same offset in the file.
    let mut plain = String::new();
    for (at, line) in uncommented_lines(text) {
        plain.extend(std::iter::repeat_n(' ', at.saturating_sub(plain.len() + 1)));
        plain.extend((at > 0).then_some('\n'));
        plain.push_str(line);
    }
    let offset = |part: &str| part.as_ptr().addr() - plain.as_ptr().addr();
    let items = |part, is_separator| {
        split(part, is_separator)
            .ok_or_else(|| ReadError::at(text, offset(part), "the brackets or quotes from here on do not match"))
    };
    let outermost = items(&plain, is_comma_or_space)?;
    if outermost.len() > 3 * MAX_EDGES {
        return Err(ReadError::new(too_many_edges()));
    }
    let rows = match outermost[..] {
        [only] if inside(only).is_some_and(|list| list.trim_start().starts_with(['[', '('])) => {
            items(inside(only).unwrap_or(only), is_comma_or_space)?
        }
        [only] => items(inside(only).unwrap_or(only), |c| c == ';' || c == '\n')?,
        _ if names_are_tuples(&plain, &outermost) => {
            let row = |line| Ok(row(&items(line, is_comma_or_space)?, offset(line)));
            return plain.lines().filter_map(|line| row(line).transpose()).collect();
        }
        _ => outermost,
    };
    let cells = |whole| {
        let list = inside(whole).unwrap_or(whole);
        let by_commas = items(list, |c| c == ',')?;
        Ok(row(&if by_commas.len() > 1 { by_commas } else { items(list, is_comma_or_space)? }, offset(whole)))
    };
    rows.into_iter().filter_map(|whole| cells(whole).transpose()).collect()
}

/// Whether each line is a row, as in networkx's `(0, 0) (0, 1) {}`. Otherwise each tuple is one.
fn names_are_tuples(text: &str, items: &[&str]) -> bool {
    let is_list = text.contains("), (") || text.contains("),\n");
    let lines = text.lines().filter(|line| !line.trim().is_empty()).count();
    // A node turns up in several edges, where an edge is listed once.
    let repeats = !is_list && (2..items.len()).contains(&lines) && !are_distinct(items.iter().copied());
    repeats || items.iter().any(|item| !item.starts_with(['[', '(']))
}

/// Leaves out a dictionary of attributes, and spells `(0,1)` and `(0, 1)` alike.
fn row(cells: &[&str], at: usize) -> Option<Row> {
    let name = |cell: &&str| match inside(cell) {
        Some(_) => Vec::from_iter(cell.split(',').map(str::trim)).join(", "),
        None => unquoted(cell).to_owned(),
    };
    let names = Vec::from_iter(cells.iter().filter(|cell| !cell.starts_with('{')).map(name));
    Row::new(names.iter().map(String::as_str), at)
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
                if depth == 0 && "])".contains(before) {
                    items.push(&text[std::mem::replace(&mut start, at)..at]);
                }
                depth += 1;
            }
            ']' | ')' | '}' => depth = depth.checked_sub(1)?,
            _ if depth == 0 && is_separator(c) => {
                items.push(&text[std::mem::replace(&mut start, at + c.len_utf8())..at])
            }
            _ => {}
        }
        before = c;
    }
    items.push(&text[start..]);
    (depth == 0 && quote.is_none()).then(|| items.into_iter().map(str::trim).filter(|item| !item.is_empty()).collect())
}
