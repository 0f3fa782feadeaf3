//! The compiler's errors, as an editor shows them.

use lsp_types::{DiagnosticRelatedInformation, DiagnosticSeverity};
use stabcheck_lang::{Diagnostic, Diagnostics, Loader, Request, Source, Span, compile};

use crate::documents::Documents;
use crate::outline::{Outline, bytes};
use crate::positions;

/// The errors of an open text, with those of the files that it uses.
pub fn of(source: &Source, documents: &Documents) -> Vec<lsp_types::Diagnostic> {
    let Err(Diagnostics { sources, list }) = compile(&Request::new(source.clone()), documents) else {
        return Vec::new();
    };
    list.iter().map(|error| placed(error, source, &sources, documents)).collect()
}

fn placed(error: &Diagnostic, main: &Source, sources: &[Source], documents: &Documents) -> lsp_types::Diagnostic {
    let source_of = |span: Span| sources.get(span.source as usize);
    let mut message = error.message.clone();
    let mut notes = error.notes.clone();
    let range = match error.span.and_then(|span| Some((span, source_of(span)?))) {
        None => lsp_types::Range::default(),
        Some((span, source)) if source.name == main.name => positions::range(&source.text, bytes(span)),
        Some((span, part)) => {
            let (line, _) = span.line_and_column(sources);
            message = format!("{}, line {line}: {message}", part.name);
            notes.insert(0, (span, error.message.clone()));
            use_of(part, main, documents).unwrap_or_default()
        }
    };
    if let Some(help) = &error.help {
        message += &format!("\nhelp: {help}");
    }
    let related = |(span, message): (Span, String)| {
        let location = documents.location(source_of(span)?, bytes(span))?;
        Some(DiagnosticRelatedInformation { location, message })
    };
    lsp_types::Diagnostic {
        range,
        severity: Some(DiagnosticSeverity::ERROR),
        source: Some("stabcheck".to_owned()),
        message,
        related_information: Some(notes.into_iter().filter_map(related).collect()),
        ..lsp_types::Diagnostic::default()
    }
}

/// The `use` that names a part. There is none for the part of a part.
fn use_of(part: &Source, main: &Source, documents: &Documents) -> Option<lsp_types::Range> {
    let is_the_part = |path: &String| documents.load(&main.name, path).is_ok_and(|used| used.name == part.name);
    let outline = Outline::of(main.clone());
    let symbol = outline.symbols.iter().find(|symbol| symbol.path.as_ref().is_some_and(is_the_part))?;
    Some(positions::range(&main.text, symbol.declaration.clone()))
}
