//! Why checking one item stopped.

use crate::{Diagnostic, Span, nearest};

pub type CheckResult<T> = Result<T, Problem>;

pub struct Problem {
    /// Nothing if the cause was reported already.
    pub diagnostic: Option<Box<Diagnostic>>,
    pub blame: Blame,
}

/// Whether a problem inside a `def` is the fault of its text, or of where it is used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Blame {
    Text,
    /// It is about one node, and was used where there is none.
    NeedsNode,
    /// It is about the whole network, and was used where only a node's view is allowed.
    NeedsNetwork,
}

pub fn error(span: impl Into<Option<Span>>, message: impl Into<String>) -> Problem {
    Box::new(Diagnostic::error(span, message)).into()
}

impl From<Box<Diagnostic>> for Problem {
    fn from(diagnostic: Box<Diagnostic>) -> Self {
        Self { diagnostic: Some(diagnostic), blame: Blame::Text }
    }
}

impl Problem {
    pub const REPORTED: Self = Self { diagnostic: None, blame: Blame::Text };

    pub fn help(mut self, help: impl Into<String>) -> Self {
        if let Some(diagnostic) = &mut self.diagnostic {
            diagnostic.help = Some(help.into());
        }
        self
    }

    /// Suggests the nearest candidate, if one is near.
    pub fn suggest<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match nearest(name, candidates) {
            Some(near) => self.help(format!("did you mean `{near}`?")),
            None => self,
        }
    }

    /// Suggests the nearest candidate, or else lists them.
    pub fn offer(self, name: &str, what: &str, candidates: &[&str]) -> Self {
        let listed = if candidates.is_empty() {
            format!("there are no {what}")
        } else {
            format!("the {what} are {}", candidates.join(", "))
        };
        self.help(listed).suggest(name, candidates.iter().copied())
    }

    /// Sets its one note.
    pub fn note(mut self, span: Span, note: impl Into<String>) -> Self {
        if let Some(diagnostic) = &mut self.diagnostic {
            diagnostic.notes = vec![(span, note.into())];
        }
        self
    }

    pub fn blaming(self, blame: Blame) -> Self {
        Self { blame, ..self }
    }
}
