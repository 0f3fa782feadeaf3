//! Editors count lines and UTF-16 units, and name files by addresses. The compiler counts bytes, and has paths.

use std::ops::Range;

use lsp_types::{Position, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn range(text: &str, bytes: Range<usize>) -> lsp_types::Range {
    lsp_types::Range::new(position(text, bytes.start), position(text, bytes.end))
}

fn position(text: &str, offset: usize) -> Position {
    let before = &text[..text.floor_char_boundary(offset)];
    let line = before.rsplit('\n').next().unwrap_or_default();
    Position::new(before.matches('\n').count() as u32, line.encode_utf16().count() as u32)
}

/// A position past the end of its line means that end, and likewise for the text.
pub fn offset(text: &str, position: Position) -> usize {
    let start: usize = text.split_inclusive('\n').take(position.line as usize).map(str::len).sum();
    let line = text[start..].split('\n').next().unwrap_or_default();
    let mut units = 0;
    for (at, character) in line.char_indices() {
        if units >= position.character as usize {
            return start + at;
        }
        units += character.len_utf16();
    }
    start + line.len()
}

/// The path of a file. A text that was never saved has none, and goes by its address.
pub fn file_name(uri: &Uri) -> String {
    let Some(path) = uri.as_str().strip_prefix("file://") else { return uri.as_str().to_owned() };
    let path = percent_decode_str(path).decode_utf8_lossy();
    path.strip_prefix('/').filter(|path| starts_with_drive(path)).unwrap_or(&path).to_owned()
}

/// `None` for a name that is no absolute path, such as a built-in model's.
pub fn address(file_name: &str) -> Option<Uri> {
    let is_absolute = file_name.starts_with('/') || starts_with_drive(file_name);
    let path = utf8_percent_encode(file_name.trim_start_matches('/'), ESCAPED_IN_PATHS);
    format!("file:///{path}").parse().ok().filter(|_| is_absolute)
}

/// As `C:/models` does on Windows.
fn starts_with_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic())
}
