//! Verdicts, and how a command without one ended.

use std::fmt;

use stabcheck_verdict::Finding;

/// How a command ended. A measurement or a sample decides no property, so it has no verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Verdict(Verdict),
    /// A measurement or a sample ran to its end.
    Finished,
    /// A budget ran out before a measurement or a sample ended.
    Unfinished,
}

/// Ordered so that the verdict of many is the largest of theirs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Holds,
    Undecided,
    Violated,
}

impl Status {
    /// The word for a table or a document. What is unfinished is called undecided, like an open property.
    pub fn shown(self) -> Option<Verdict> {
        match self {
            Self::Verdict(verdict) => Some(verdict),
            Self::Unfinished => Some(Verdict::Undecided),
            Self::Finished => None,
        }
    }

    pub(crate) fn finished_if(is_finished: bool) -> Self {
        if is_finished { Self::Finished } else { Self::Unfinished }
    }
}

impl Verdict {
    pub fn of(finding: &Finding) -> Self {
        match finding {
            Finding::Holds => Self::Holds,
            Finding::Violated { .. } => Self::Violated,
            Finding::Undecided(_) => Self::Undecided,
        }
    }

    pub(crate) fn of_all(verdicts: impl Iterator<Item = Self>) -> Self {
        verdicts.max().unwrap_or(Self::Holds)
    }

    pub(crate) fn unless_undecided(undecided: bool) -> Self {
        if undecided { Self::Undecided } else { Self::Holds }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Holds => "holds",
            Self::Undecided => "undecided",
            Self::Violated => "violated",
        })
    }
}
