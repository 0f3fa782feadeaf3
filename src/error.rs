//! Why a command has no result. An error is data, and becomes text only when it is shown.

use std::fmt;

use stabcheck_lang::{Diagnostic, Diagnostics, Instance, Source};
use stabcheck_report::{Style, error_text, failure_text, printable, why_stopped};
use stabcheck_results::ModelFailure;
use stabcheck_verdict::{Reason, ResourceLimit};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// A model, a network or an option is wrong, or the work could not be done. It displays as the
/// command line prints it, with the place and the cause.
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    cause: Box<Cause>,
    notes: Vec<String>,
}

/// What an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An option is wrong, or what is asked makes no sense for this model.
    Usage,
    /// A file cannot be found, read or written.
    File,
    /// The model does not compile, with the parameters and properties that were given.
    Model,
    /// The network cannot be read, or is not one that the model is meant for.
    Network,
    /// The model fails when it runs, as when it assigns a value outside a variable's type.
    ModelFailure,
    /// Time, memory or another resource ran out. Nothing is wrong with the input.
    ResourceLimit,
    /// A bug in stabcheck.
    Internal,
}

#[derive(Clone)]
enum Cause {
    Message(String),
    Diagnostics(Diagnostics),
    /// There is no instance where a constant or a type fails.
    Failure(ModelFailure, Vec<Source>, Option<Box<Instance>>),
    Limit(ResourceLimit),
}

impl Error {
    /// For a caller that treats a wrong model differently from a spent budget, say.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self::of(kind, Cause::Message(message.to_string()))
    }

    fn of(kind: ErrorKind, cause: Cause) -> Self {
        Self { kind, cause: Box::new(cause), notes: Vec::new() }
    }

    pub(crate) fn input(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    pub(crate) fn network(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Network, message)
    }

    pub(crate) fn file(verb: &str, path: &std::path::Path, cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::File, format!("cannot {verb} {}: {cause}", path.display()))
    }

    pub(crate) fn diagnostic(diagnostic: Diagnostic, sources: &[Source]) -> Self {
        Diagnostics { sources: sources.to_vec(), list: vec![diagnostic] }.into()
    }

    pub(crate) fn failure(failure: ModelFailure, sources: &[Source], instance: Option<&Instance>) -> Self {
        Self::of(ErrorKind::ModelFailure, Cause::Failure(failure, sources.to_vec(), instance.cloned().map(Box::new)))
    }

    pub(crate) fn stopped(why: &ResourceLimit) -> Self {
        Self::of(ErrorKind::ResourceLimit, Cause::Limit(why.clone()))
    }

    /// The input is fine, but the question stays open.
    pub(crate) fn undecided(reason: impl fmt::Display) -> Self {
        Self::stopped(&ResourceLimit::GaveUp(Reason::Other(reason.to_string())))
    }

    /// The engines disagree, so neither is believed.
    pub(crate) fn internal(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Internal, format!("internal error: {message}")).note(
            "This is a bug in stabcheck, and there is no verdict. `--no-reduce` or `--engine reference` may avoid it.",
        )
    }

    /// Adds a line.
    pub(crate) fn note(mut self, note: impl fmt::Display) -> Self {
        self.notes.push(note.to_string());
        self
    }

    /// The limit that was reached, if that is what happened.
    pub(crate) fn limit(&self) -> Option<&ResourceLimit> {
        if let Cause::Limit(stopped) = &*self.cause { Some(stopped) } else { None }
    }

    pub(crate) fn blames_input(&self) -> bool {
        use ErrorKind::*;
        match self.kind {
            Usage | File | Model | Network | ModelFailure => true,
            ResourceLimit | Internal => false,
        }
    }

    pub(crate) fn text(&self, style: Style) -> String {
        let cause = match &*self.cause {
            Cause::Message(message) => error_text(message, style),
            Cause::Diagnostics(diagnostics) => diagnostics.render(style.color),
            Cause::Failure(failure, sources, instance) => failure_text(failure, sources, instance.as_deref(), style),
            Cause::Limit(stopped) => error_text(&why_stopped(stopped), style),
        };
        self.notes.iter().fold(cause.trim_end().to_owned(), |text, note| format!("{text}\n{}", printable(note)))
    }

    /// Without the word `error`, for a table.
    pub(crate) fn message(&self) -> String {
        let text = self.to_string();
        text.strip_prefix("error: ").unwrap_or(&text).to_owned()
    }
}

/// The end of a sentence about a misspelt name.
pub(crate) fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    stabcheck_lang::nearest(name, candidates).map_or_else(String::new, |nearest| format!("; did you mean `{nearest}`?"))
}

impl From<Diagnostics> for Error {
    fn from(diagnostics: Diagnostics) -> Self {
        Self::of(ErrorKind::Model, Cause::Diagnostics(diagnostics))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text(Style::default()))
    }
}

/// The same as `Display`, so that a failed `unwrap` in a test shows the source line.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
