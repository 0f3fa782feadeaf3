//! From a file's bytes to its lines of data.

use super::error::ReadError;
use crate::decode;

pub const SPREADSHEET_ERRORS: [&str; 6] = ["#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!"];
/// How many lines at the top, or columns on the left, are searched for a separator, a header or a stated direction.
pub const OPENING: usize = 50;
/// Old DOS tools end a file with Ctrl-Z.
pub const END_OF_FILE: char = '\x1a';

/// The text of a graph file, without Markdown's code fences if it was pasted with them.
pub fn of_file(bytes: &[u8]) -> Result<String, ReadError> {
    let text = decode(bytes);
    if text.contains('\0') {
        let cause = "this is not a text file; unpack it if it is compressed, or save it as CSV or text in UTF-8";
        return Err(ReadError::new(cause));
    }
    let text = text.trim_start_matches('\u{feff}').trim_end_matches(END_OF_FILE);
    Ok(unfenced(text).unwrap_or(text).to_owned())
}

/// What stands between the fences, on the same lines as before.
fn unfenced(text: &str) -> Option<&str> {
    let inside = text.strip_prefix("```")?.trim_end().strip_suffix("\n```")?;
    Some(&inside[inside.find('\n')?..])
}

/// The start of some input, fit to quote in a message.
pub fn excerpt(text: &str) -> String {
    const LENGTH: usize = 40;
    let mut shown: String = text.trim().chars().take(LENGTH).map(|c| if c.is_control() { ' ' } else { c }).collect();
    if text.trim().chars().nth(LENGTH).is_some() {
        shown.push_str("...");
    }
    shown
}

/// The text of a comment line in an edge list.
pub fn comment(line: &str) -> Option<&str> {
    // A spreadsheet's error in the first column must not make its row vanish.
    if SPREADSHEET_ERRORS.iter().any(|error| line.starts_with(error)) {
        return None;
    }
    ["#", "%", "//"].iter().find_map(|mark| line.trim_start().strip_prefix(mark))
}

/// Every line, with its offset.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split('\n').map(|line| (offset_in(text, line), line))
}

/// Where a slice of `text` starts.
pub fn offset_in(text: &str, slice: &str) -> usize {
    slice.as_ptr().addr() - text.as_ptr().addr()
}

/// Each character that stands outside double quotes, with its offset.
pub fn outside_quotes(line: &str) -> impl Iterator<Item = (usize, char)> {
    let mut is_quoted = false;
    line.char_indices().filter(move |&(_, c)| {
        is_quoted ^= c == '"';
        !is_quoted
    })
}

/// The offsets of each `#` and `//` that follows a space, and so may open a comment at the end of a line.
pub fn comment_marks(line: &str) -> impl Iterator<Item = usize> {
    let is_mark = |&at: &usize| line[at..].starts_with('#') || line[at..].starts_with("//");
    outside_quotes(line).map(|(at, _)| at).filter(is_mark).filter(|&at| line[..at].ends_with([' ', '\t']))
}

/// The line without a comment at its end whose mark stands alone, and so cannot be part of a name.
pub fn without_plain_comment(line: &str) -> &str {
    let stands_alone = |&at: &usize| {
        let after_mark = line[at..].trim_start_matches(['#', '/']);
        after_mark.is_empty() || after_mark.starts_with(char::is_whitespace)
    };
    &line[..comment_marks(line).find(stands_alone).unwrap_or(line.len())]
}

/// The lines that are neither blank nor comments, each with its offset.
pub fn uncommented_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = lines(text).filter(|(_, line)| comment(line).is_none() && !line.trim().is_empty());
    lines.map(|(at, line)| (at, without_plain_comment(line)))
}

/// Like [`uncommented_lines`], for formats whose names have no spaces, so that every mark opens a comment.
pub fn data_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    uncommented_lines(text).map(|(at, line)| {
        let line = line.trim_start();
        (at, &line[..comment_marks(line).next().unwrap_or(line.len())])
    })
}
