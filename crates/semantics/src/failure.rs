//! Failures of the model itself, and whatever else ends an evaluation early.

use std::fmt;

use stabcheck_lang::Configuration;
use stabcheck_lang::model::Span;
use stabcheck_verdict::{Halt, Stopped};

/// An error in the model that only running it shows, such as a value outside its range.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub span: Span,
    /// What went wrong, with the offending value. It leaves the node and configuration to the caller.
    pub message: String,
    /// The node whose rule or variable it is.
    pub node: Option<usize>,
    /// Before the step. Absent where the network alone causes the failure.
    pub configuration: Option<Configuration>,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}

/// Why an evaluation under a budget gave nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NoValue {
    Fails(Failure),
    Stopped(Stopped),
}

impl NoValue {
    /// For callers that set no budget, and so can meet only a fixed limit.
    pub fn into_failure(self) -> Failure {
        match self {
            Self::Fails(failure) => failure,
            Self::Stopped(stopped) => EvalError::Stopped(stopped).into_failure(Span::default()),
        }
    }
}

/// Why an evaluation ended without a value.
#[derive(Clone, Debug)]
pub enum EvalError {
    Fails(Failure),
    /// The result depends on something that has no value yet: this slot, if it is one.
    Unknown(Option<usize>),
    /// A quantity is known only as an interval, which is too wide to decide a comparison.
    Unsettled,
    Stopped(Stopped),
}

pub type Eval<T> = Result<T, Box<EvalError>>;

impl From<Stopped> for Box<EvalError> {
    fn from(stopped: Stopped) -> Self {
        Self::new(EvalError::Stopped(stopped))
    }
}

impl EvalError {
    /// For callers with no budget and no quantities to offer.
    pub fn into_failure(self, span: Span) -> Failure {
        let message = match self {
            Self::Fails(failure) => return failure,
            Self::Stopped(Stopped::Limit(message)) => message,
            Self::Stopped(_) => "this is too large to evaluate".to_owned(),
            Self::Unknown(_) | Self::Unsettled => "this has no value here".to_owned(),
        };
        Failure { span, message, node: None, configuration: None }
    }

    pub fn into_halt(self) -> Halt {
        match self {
            Self::Fails(failure) => Halt::Fails(failure.configuration.unwrap_or_default()),
            Self::Stopped(stopped) => Halt::Stopped(stopped),
            Self::Unknown(_) | Self::Unsettled => Halt::Stopped(Stopped::Limit(
                "a quantity stands where it cannot be computed: use it in a property, outside `next`".to_owned(),
            )),
        }
    }
}
