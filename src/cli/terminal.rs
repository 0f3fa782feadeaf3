//! Standard output and standard error: their width and colours, and a pipe that may close.

use std::io::{self, BufWriter, ErrorKind, Write};

use anstream::{AutoStream, ColorChoice};
use stabcheck_report::{Style, printable};

use stabcheck_decide::{Error, Result};

/// The columns that text should fit in.
pub fn width() -> usize {
    let asked = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    let measured = || terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0));
    asked.or_else(measured).unwrap_or(100).clamp(20, 1000)
}

pub fn style() -> Style {
    Style { color: AutoStream::choice(&io::stdout()) != ColorChoice::Never, width: width() }
}

pub fn print(text: &str) -> Result<()> {
    print_with(|out| write!(out, "{text}{}", if text.ends_with('\n') { "" } else { "\n" }))
}

/// Writes on standard output. A reader that has seen enough is no error, and changes no exit code.
pub fn print_with(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(Error::file("write", "the output".as_ref(), cause)),
        _ => Ok(()),
    }
}

/// Writes a line on standard error, with its colours if they are wanted there.
pub fn say(text: &str) {
    let _ = writeln!(anstream::stderr(), "{}", text.trim_end());
}

pub fn warning(message: &str) -> String {
    format!("\x1b[1;33mwarning\x1b[0m: {}", printable(message))
}
