//! Why a counterexample was not confirmed.

use stabcheck_verdict::{NoAnswer, ResourceLimit};

use crate::failure::EvalError;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unconfirmed {
    /// It is not genuine, for this reason.
    Rejected(String),
    /// The budget ran out before that was known.
    ResourceLimit(ResourceLimit),
}

impl Unconfirmed {
    pub(super) fn at(self, place: impl FnOnce() -> String) -> Self {
        match self {
            Self::Rejected(reason) => Self::Rejected(format!("{}: {reason}", place())),
            stopped => stopped,
        }
    }
}

impl From<ResourceLimit> for Unconfirmed {
    fn from(stopped: ResourceLimit) -> Self {
        Self::ResourceLimit(stopped)
    }
}

impl From<Box<EvalError>> for Unconfirmed {
    fn from(error: Box<EvalError>) -> Self {
        if let EvalError::Fails(failure) = &*error {
            return Self::Rejected(format!("the model fails: {failure}"));
        }
        match error.into() {
            NoAnswer::ResourceLimit(stopped) => Self::ResourceLimit(stopped),
            NoAnswer::ModelError(_) | NoAnswer::NoStart => Self::Rejected("the model fails".to_owned()),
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
