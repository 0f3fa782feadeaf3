//! Why a command has no result. An error is data, and whoever shows it turns it into text.

use std::fmt;
use std::path::Path;

use stabcheck_lang::{Diagnostic, Diagnostics, Instance, Source};
use stabcheck_results::ModelFailure;
use stabcheck_verdict::ResourceLimit;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub struct Error {
    pub kind: ErrorKind,
    pub cause: Box<Cause>,
    /// Further lines.
    pub notes: Vec<String>,
}

/// What an error is about.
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

#[derive(Clone, Debug)]
pub enum Cause {
    Message(String),
    Diagnostics(Diagnostics),
    /// There is no instance where a constant or a type fails.
    Failure(ModelFailure, Vec<Source>, Option<Box<Instance>>),
    Limit(ResourceLimit),
    /// No configuration satisfies these conditions on the starts.
    NoStart(String),
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self::of(kind, Cause::Message(message.to_string()))
    }

    fn of(kind: ErrorKind, cause: Cause) -> Self {
        Self { kind, cause: Box::new(cause), notes: Vec::new() }
    }

    pub fn input(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    pub fn network(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Network, message)
    }

    pub fn file(verb: &str, path: &Path, cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::File, format!("cannot {verb} {}: {cause}", path.display()))
    }

    pub fn diagnostic(diagnostic: Diagnostic, sources: &[Source]) -> Self {
        Diagnostics { sources: sources.to_vec(), list: vec![diagnostic] }.into()
    }

    pub fn failure(failure: ModelFailure, sources: &[Source], instance: Option<&Instance>) -> Self {
        Self::of(ErrorKind::ModelFailure, Cause::Failure(failure, sources.to_vec(), instance.cloned().map(Box::new)))
    }

    pub fn no_start(conditions: String) -> Self {
        Self::of(ErrorKind::Usage, Cause::NoStart(conditions))
    }

    pub fn is_for_lack_of_starts(&self) -> bool {
        matches!(*self.cause, Cause::NoStart(_))
    }

    /// The input is fine, but the question stays open.
    pub fn undecided(why: impl Into<ResourceLimit>) -> Self {
        Self::of(ErrorKind::ResourceLimit, Cause::Limit(why.into()))
    }

    /// The methods disagree, so none is believed.
    pub fn internal(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Internal, format!("internal error: {message}")).note(
            "This is a bug in stabcheck, and there is no verdict. `--no-reduce` or `--engine reference` may avoid it.",
        )
    }

    /// Adds a line.
    pub fn note(mut self, note: impl fmt::Display) -> Self {
        self.notes.push(note.to_string());
        self
    }

    /// The limit that was reached, if that is what happened.
    pub fn limit(&self) -> Option<&ResourceLimit> {
        if let Cause::Limit(stopped) = &*self.cause { Some(stopped) } else { None }
    }

    pub fn blames_input(&self) -> bool {
        use ErrorKind::*;
        match self.kind {
            Usage | File | Model | Network | ModelFailure => true,
            ResourceLimit | Internal => false,
        }
    }
}

impl From<Diagnostics> for Error {
    fn from(diagnostics: Diagnostics) -> Self {
        Self::of(ErrorKind::Model, Cause::Diagnostics(diagnostics))
    }
}

/// Keeps a limit apart from the other errors, for a caller that has something to report all the same.
pub fn or_limit<T>(result: Result<T>) -> Result<Result<T, ResourceLimit>> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(error) => error.limit().cloned().map(Err).ok_or(error),
    }
}
