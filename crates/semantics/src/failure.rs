//! Failures of the model itself, and whatever else ends an evaluation early.

use std::fmt;

use stabcheck_lang::Configuration;
use stabcheck_lang::model::Span;
use stabcheck_verdict::{ModelLimit, NoAnswer, ResourceLimit};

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
    ResourceLimit(ResourceLimit),
}

impl NoValue {
    /// For callers that set no budget, and so can meet only a fixed limit.
    pub fn into_failure(self) -> Failure {
        match self {
            Self::Fails(failure) => failure,
            Self::ResourceLimit(stopped) => EvalError::ResourceLimit(stopped).into_failure(Span::default()),
        }
    }
}

/// Why an evaluation ended without a value.
#[derive(Clone, Debug)]
pub enum EvalError {
    Fails(Failure),
    /// The result depends on something that has no value yet: this slot, if it is one.
    Unknown(Option<usize>),
    /// A quantity, a logarithm or a root is known only as an interval, which is too wide to compare or round it.
    Unsettled,
    ResourceLimit(ResourceLimit),
}

pub type Eval<T> = Result<T, Box<EvalError>>;

/// For a result that depends on something other than a slot which has no value yet, such as a later constant.
pub(crate) fn unknown() -> Box<EvalError> {
    Box::new(EvalError::Unknown(None))
}

impl From<ResourceLimit> for Box<EvalError> {
    fn from(stopped: ResourceLimit) -> Self {
        Self::new(EvalError::ResourceLimit(stopped))
    }
}

impl EvalError {
    /// For callers with no budget and no quantities to offer.
    pub fn into_failure(self, span: Span) -> Failure {
        let message = match self {
            Self::Fails(failure) => return failure,
            Self::ResourceLimit(ResourceLimit::GaveUp(reason)) => reason.to_string(),
            Self::ResourceLimit(_) => "this is too large to evaluate".to_owned(),
            Self::Unknown(_) => "this has no value here".to_owned(),
            Self::Unsettled => ModelLimit::Unsettled.to_string(),
        };
        Failure { span, message, node: None, configuration: None }
    }
}

impl From<Box<EvalError>> for NoAnswer {
    fn from(error: Box<EvalError>) -> Self {
        match *error {
            EvalError::Fails(failure) => Self::ModelError(failure.configuration.unwrap_or_default()),
            EvalError::ResourceLimit(stopped) => Self::ResourceLimit(stopped),
            EvalError::Unknown(_) => Self::ResourceLimit(ModelLimit::MisplacedQuantity.into()),
            EvalError::Unsettled => Self::ResourceLimit(ModelLimit::Unsettled.into()),
        }
    }
}
