//! Source texts, places in them, and where the text of a `use` comes from. This crate opens no file.

/// Bytes of one of [`Protocol::sources`](crate::Protocol::sources).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub source: u32,
    pub start: u32,
    pub end: u32,
}

/// A file, or text from the command line such as a property written in place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub name: String,
    pub text: String,
}

/// Finds the files that a protocol uses.
pub trait Loader {
    /// The file that `use x = "path"` means in the source named `from`, or why there is none.
    ///
    /// One file must always get the same name, since that is how a cycle is noticed.
    fn load(&self, from: &str, path: &str) -> Result<Source, String>;
}

impl<F: Fn(&str, &str) -> Result<Source, String>> Loader for F {
    fn load(&self, from: &str, path: &str) -> Result<Source, String> {
        self(from, path)
    }
}

/// Loads from sources in memory, such as [`Protocol::sources`](crate::Protocol::sources) or the
/// built-in models: by [`relative_name`], and failing that by the path or its last part.
#[derive(Clone, Copy, Debug)]
pub struct Embedded<'a>(pub &'a [Source]);

impl Loader for Embedded<'_> {
    fn load(&self, from: &str, path: &str) -> Result<Source, String> {
        let named = |name: &str| self.0.iter().find(|source| source.name == name);
        named(&relative_name(from, path))
            .or_else(|| named(path))
            .or_else(|| named(path.rsplit('/').next().unwrap_or(path)))
            .cloned()
            .ok_or_else(|| "there is no such file".to_owned())
    }
}

/// The name of `path` as seen from the file `from`, with `.` and `..` resolved in the text.
pub fn relative_name(from: &str, path: &str) -> String {
    let folder = if path.starts_with('/') { "" } else { from.rfind('/').map_or("", |slash| &from[..=slash]) };
    let whole = format!("{folder}{path}");
    let mut parts: Vec<&str> = Vec::new();
    for part in whole.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    format!("{}{}", if whole.starts_with('/') { "/" } else { "" }, parts.join("/"))
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into() }
    }
}

impl Span {
    /// From the start of this span to the end of another in the same source.
    pub(crate) fn to(self, end: Span) -> Span {
        Span { end: end.end, ..self }
    }

    /// The text that it covers.
    pub fn text(self, sources: &[Source]) -> &str {
        let source = sources.get(self.source as usize);
        source.and_then(|source| source.text.get(self.start as usize..self.end as usize)).unwrap_or("")
    }

    /// The line and column where it starts, from 1.
    pub fn line_and_column(self, sources: &[Source]) -> (usize, usize) {
        let before = Span { start: 0, end: self.start, ..self }.text(sources);
        let line = before.rsplit('\n').next().unwrap_or("");
        (before.matches('\n').count() + 1, line.chars().count() + 1)
    }
}
