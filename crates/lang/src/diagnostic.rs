//! Errors as data, and their form on a terminal. There are no warnings: what could mislead is refused.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::source::{Source, Span};

/// Longer lines are named but not quoted.
const LONGEST_QUOTED_LINE: usize = 2000;
/// Comparing two names takes the product of their lengths.
pub(crate) const LONGEST_CORRECTED_NAME: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Absent where no text is at fault, as for an unknown `--property`.
    pub span: Option<Span>,
    pub message: String,
    /// A repair.
    pub help: Option<String>,
    /// Other places that explain it, such as where a `def` was used.
    pub notes: Vec<(Span, String)>,
}

impl Diagnostic {
    pub fn error(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Self { span: span.into(), message: message.into(), help: None, notes: Vec::new() }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// The message with its source lines, without a final newline.
    pub fn render(&self, sources: &[Source], color: bool) -> String {
        let mut group = Group::with_title(Level::ERROR.primary_title(self.message.as_str()));
        if let Some(span) = self.span {
            group = quote(group, sources, span, None);
        }
        for (span, note) in &self.notes {
            group = quote(group, sources, *span, Some(note));
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(help.as_str()));
        }
        if color { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

/// Adds the first line of a span. Control characters become spaces, so a file cannot drive the terminal.
fn quote<'a>(group: Group<'a>, sources: &'a [Source], span: Span, note: Option<&'a str>) -> Group<'a> {
    let Some(source) = sources.get(span.source as usize) else { return group };
    let text = source.text.as_str();
    let start = text.floor_char_boundary(span.start as usize);
    let from = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
    let to = text[start..].find(['\r', '\n']).map_or(text.len(), |newline| start + newline);
    let (line, column) = span.line_and_column(sources);
    if to - from > LONGEST_QUOTED_LINE {
        return group.element(Origin::path(source.name.as_str()).line(line).char_column(column));
    }
    let printable = |c: char| if c.is_control() && c != '\t' { " ".repeat(c.len_utf8()) } else { c.to_string() };
    let quoted: String = text[from..to].chars().map(printable).collect();
    let end = text.floor_char_boundary((span.end as usize).clamp(start, to));
    let kind = if note.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
    let annotation = kind.span(start - from..end - from).label(note);
    group.element(Snippet::source(quoted).path(source.name.as_str()).line_start(line).annotation(annotation))
}

/// Why a protocol was refused, with the sources that the spans point into.
#[derive(Clone, Debug)]
pub struct Diagnostics {
    pub sources: Vec<Source>,
    /// Never empty.
    pub list: Vec<Diagnostic>,
}

impl Diagnostics {
    pub fn render(&self, color: bool) -> String {
        let rendered: Vec<_> = self.list.iter().map(|diagnostic| diagnostic.render(&self.sources, color)).collect();
        rendered.join("\n\n")
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl std::error::Error for Diagnostics {}

/// The candidate that a misspelt name most likely meant.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if name.len() > LONGEST_CORRECTED_NAME {
        return None;
    }
    let lower = name.to_lowercase();
    let allowed = name.chars().count().div_ceil(3).min(name.chars().count().saturating_sub(1));
    candidates
        .into_iter()
        .filter(|candidate| *candidate != name && candidate.len().abs_diff(name.len()) <= allowed)
        .map(|candidate| (strsim::osa_distance(&lower, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}
