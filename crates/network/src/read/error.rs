//! The error of every reader.

use std::fmt;

/// Why a graph could not be read, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct ReadError {
    /// Empty for a graph written in place.
    pub file: String,
    /// From 1.
    pub line: Option<usize>,
    pub cause: String,
}

impl ReadError {
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        Self { file: String::new(), line: None, cause: cause.into() }
    }

    pub(crate) fn on_line(line: usize, cause: impl Into<String>) -> Self {
        Self { line: Some(line), ..Self::new(cause) }
    }

    /// At a byte offset of `text`.
    pub(crate) fn at(text: &str, offset: usize, cause: impl Into<String>) -> Self {
        Self::on_line(line_of(text, offset), cause)
    }

    pub(crate) fn of(self, file: &str) -> Self {
        Self { file: file.to_owned(), ..self }
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.file.as_str(), self.line) {
            ("", None) => {}
            ("", Some(line)) => write!(f, "line {line} of the graph: ")?,
            (file, None) => write!(f, "{file}: ")?,
            (file, Some(line)) => write!(f, "{file}, line {line}: ")?,
        }
        f.write_str(&self.cause)
    }
}

/// The number of the line, from 1, that holds a byte offset.
pub fn line_of(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}
