//! The editions of the language. Reports and journals hold the text of their model, which must load as it was
//! meant when they were written.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How a model's text is read. Only stored text is of an earlier edition: a user's file is always of the latest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Edition {
    /// That of the reports and journals which name no edition.
    First,
    #[default]
    Second,
}

/// Each difference between the editions is one of these questions.
impl Edition {
    /// Whether these are errors: `lossy`, a part whose rules never run, an identifier in a plain number, a place
    /// that is used through a `let` or an argument, and Byzantine nodes that are random or do not say how they lie.
    pub(crate) fn refuses_what_misleads(self) -> bool {
        self != Self::First
    }

    /// Whether a header without `fakes` has a fake identifier where the model stores identifiers.
    pub(crate) fn implies_fakes(self) -> bool {
        self != Self::First
    }

    /// Whether `div` rounds down also for a negative divisor, and so does not go with `mod`.
    pub(crate) fn div_is_floor(self) -> bool {
        self == Self::First
    }

    pub(crate) fn drops_unread_ghosts(self) -> bool {
        self != Self::First
    }
}

/// Why a result that was recorded under the first edition may not be that of a protocol as it is compiled now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Correction {
    KeptPlace,
    NoFakes,
    Div,
    HiddenFailure,
}

/// Ends the phrase "an earlier version".
impl fmt::Display for Correction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::KeptPlace => "let a `let` or an argument follow later changes of a channel or a port's variable",
            Self::NoFakes => "gave no start a fake identifier",
            Self::Div => "rounded `div` down for a negative divisor",
            Self::HiddenFailure => "left out instances on which the model may fail",
        })
    }
}
