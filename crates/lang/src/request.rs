//! What to compile, and the result.

use crate::edition::Edition;
use crate::fault_model::FaultModel;
use crate::model::{Protocol, Source};

/// A model, and what the command line says about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    pub main: Source,
    /// Parameters (`K`, or a part's as `coin.M`) with the text of their values.
    pub set: Vec<(String, String)>,
    /// Properties written in place. Each is named by its text, unless it begins with `NAME:`.
    pub prove: Vec<String>,
    /// A predicate that narrows the starts.
    pub from: Option<String>,
    /// The model's properties to check. If this and `prove` are both empty, all of them.
    pub properties: Vec<String>,
    pub fault_model: FaultModel,
    pub edition: Edition,
}

impl Request {
    /// The model as it stands, with all its properties.
    pub fn new(main: Source) -> Self {
        Self {
            main,
            set: Vec::new(),
            prove: Vec::new(),
            from: None,
            properties: Vec::new(),
            fault_model: FaultModel::default(),
            edition: Edition::default(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Compiled {
    /// Its first source is the request's main one.
    pub protocol: Protocol,
}
