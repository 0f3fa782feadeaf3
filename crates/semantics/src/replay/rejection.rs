//! Why a counterexample was not confirmed.

use stabcheck_verdict::{Halt, Stopped};

use crate::failure::EvalError;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unconfirmed {
    /// It is not genuine, for this reason.
    Rejected(String),
    /// The budget ran out before that was known.
    Stopped(Stopped),
}

impl Unconfirmed {
    pub(super) fn at(self, place: impl FnOnce() -> String) -> Self {
        match self {
            Self::Rejected(reason) => Self::Rejected(format!("{}: {reason}", place())),
            stopped => stopped,
        }
    }
}

impl From<Stopped> for Unconfirmed {
    fn from(stopped: Stopped) -> Self {
        Self::Stopped(stopped)
    }
}

impl From<Box<EvalError>> for Unconfirmed {
    fn from(error: Box<EvalError>) -> Self {
        if let EvalError::Fails(failure) = &*error {
            return Self::Rejected(format!("the model fails: {failure}"));
        }
        match error.into_halt() {
            Halt::Stopped(stopped) => Self::Stopped(stopped),
            Halt::Fails(_) | Halt::NoStart => Self::Rejected("the model fails".to_owned()),
        }
    }
}

pub(super) type Confirmed<T = ()> = Result<T, Unconfirmed>;

pub(super) fn reject<T>(reason: impl Into<String>) -> Confirmed<T> {
    Err(Unconfirmed::Rejected(reason.into()))
}

pub(super) fn require(condition: bool, otherwise: &str) -> Confirmed {
    if condition { Ok(()) } else { reject(otherwise) }
}
