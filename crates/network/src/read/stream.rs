//! Reads the graph6 family a line at a time, and every other format whole.

use std::io::{BufRead, Cursor, Read};

use super::error::ReadError;
use super::limits::MAX_BYTES;
use super::options::{GraphFormat, ReadOptions};
use super::reading::Reading;
use super::{document, nauty, text};
use crate::Family;

type ByteStream = Box<dyn BufRead + Send>;
type Items = Box<dyn Iterator<Item = Result<Reading, ReadError>> + Send>;

/// The networks of one source, in order. Ends after an error.
pub struct Readings {
    name: String,
    items: Items,
}

impl Iterator for Readings {
    type Item = Result<Reading, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        let item = self.items.next()?.map_err(|error| error.of(&self.name));
        if item.is_err() {
            self.items = Box::new(std::iter::empty());
        }
        Some(item)
    }
}

impl From<Reading> for Readings {
    fn from(reading: Reading) -> Self {
        Self { name: String::new(), items: Box::new(std::iter::once(Ok(reading))) }
    }
}

impl Readings {
    pub(super) fn only(mut self) -> Result<Reading, ReadError> {
        let first = self.next().unwrap_or_else(|| Err(no_graph().of(&self.name)))?;
        let Some(second) = self.next().transpose()? else { return Ok(first) };
        let cause = "there is more than one graph; to check them all, use `sweep --graphs`";
        Err(ReadError { line: second.line, ..ReadError::new(cause) }.of(&self.name))
    }
}

/// The networks in `source`, which is called `name`. A source with no network is an error.
pub fn readings(source: ByteStream, name: &str, family: Family, options: &ReadOptions) -> Result<Readings, ReadError> {
    let options = options.for_file(name).map_err(ReadError::new)?;
    let mut rest = open(source, family, &options).map_err(|error| error.of(name))?;
    let first = rest.next().unwrap_or_else(|| Err(no_graph()));
    Ok(Readings { name: name.to_owned(), items: Box::new(std::iter::once(first).chain(rest)) })
}

fn open(mut source: ByteStream, family: Family, options: &ReadOptions) -> Result<Items, ReadError> {
    let may_be_graph6 = options.format.is_none_or(|format| format == GraphFormat::Graph6);
    let mut bytes = Vec::new();
    source.by_ref().take(MAX_BYTES as u64 + 1).read_until(b'\n', &mut bytes).map_err(unreadable)?;
    let first = String::from_utf8_lossy(bytes.split(|&byte| byte == b'\r').next().unwrap_or_default());
    if may_be_graph6 && (nauty::is_graph(&first) || nauty::is_banner(&first)) {
        return Ok(lines(Box::new(Cursor::new(bytes).chain(source)), family));
    }
    source.take((MAX_BYTES + 1 - bytes.len()) as u64).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() > MAX_BYTES {
        return Err(ReadError::new(format!("the file is over the limit of {} MiB", MAX_BYTES >> 20)));
    }
    let text = text::of_file(&bytes)?;
    if text::data_lines(&text).next().is_none() {
        return Err(no_graph());
    }
    if may_be_graph6 && (options.format.is_some() || nauty::is_meant(&text)) {
        return Ok(lines(Box::new(Cursor::new(text)), family));
    }
    let readings = document::read(&text, family, options)?;
    Ok(Box::new(readings.into_iter().map(Ok)))
}

/// A graph on each line.
fn lines(mut source: ByteStream, family: Family) -> Items {
    let lines = std::iter::from_fn(move || next_line(&mut source).transpose());
    let read = move |(number, line): (usize, Result<Vec<u8>, ReadError>)| match line
        .and_then(|line| nauty::read(&String::from_utf8_lossy(&line), family))
    {
        Ok(None) => None,
        Ok(Some(reading)) => Some(Ok(Reading { line: Some(number), ..reading })),
        Err(error) => Some(Err(ReadError::on_line(number, error.cause))),
    };
    Box::new((1..).zip(lines).filter_map(read))
}

/// The bytes before the next LF, CR or CR LF.
fn next_line(source: &mut ByteStream) -> Result<Option<Vec<u8>>, ReadError> {
    let mut line = Vec::new();
    while line.len() <= MAX_BYTES {
        let buffer = source.fill_buf().map_err(unreadable)?;
        if buffer.is_empty() {
            return Ok((!line.is_empty()).then_some(line));
        }
        let end = buffer.iter().position(|byte| b"\r\n".contains(byte));
        let length = end.unwrap_or(buffer.len());
        let is_return = end.is_some_and(|end| buffer[end] == b'\r');
        line.extend(&buffer[..length]);
        source.consume(length + usize::from(end.is_some()));
        if is_return && source.fill_buf().map_err(unreadable)?.starts_with(b"\n") {
            source.consume(1);
        }
        if end.is_some() {
            return Ok(Some(line));
        }
    }
    Err(ReadError::new(format!("the line is over the limit of {} MiB", MAX_BYTES >> 20)))
}

fn unreadable(error: std::io::Error) -> ReadError {
    ReadError::new(format!("it cannot be read: {error}"))
}

fn no_graph() -> ReadError {
    ReadError::on_line(1, "there is no graph: the input is empty, or has only comments")
}
