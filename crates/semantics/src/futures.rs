//! What the searches for `stable` have found. They share it, so that asking in every configuration stays affordable.

use std::sync::{Mutex, PoisonError};

use indexmap::IndexMap;
use stabcheck_lang::Configuration;
use stabcheck_lang::model::LocalId;

use crate::failure::Failure;
use crate::number::Datum;

#[derive(Debug, Default)]
pub struct Futures(Mutex<Vec<(StableKey, Explored)>>);

/// One `stable` of the protocol, with the values of the locals that it uses.
#[derive(Debug, PartialEq)]
pub struct StableKey {
    /// That of its predicate.
    pub address: usize,
    pub locals: Vec<(LocalId, Datum)>,
}

#[derive(Debug, Default)]
pub struct Explored {
    pub met: IndexMap<Configuration, Knowledge>,
    pub edges: usize,
}

#[derive(Clone, Debug, Default)]
pub enum Knowledge {
    #[default]
    Nothing,
    /// The predicate is not false here, and these are the successors. It may have failed, or a move may have.
    Expanded(Vec<usize>, Option<Box<Failure>>),
    Stable,
    Unstable,
}

impl Futures {
    /// What was explored is taken out while a search runs, since its predicate may start another.
    pub fn with<T>(&self, key: StableKey, search: impl FnOnce(&StableKey, &mut Explored) -> T) -> T {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lock().extract_if(.., |(other, _)| *other == key).next();
        let mut explored = known.map(|(_, explored)| explored).unwrap_or_default();
        let result = search(&key, &mut explored);
        lock().push((key, explored));
        result
    }
}
