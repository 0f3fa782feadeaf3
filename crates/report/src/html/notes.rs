//! The reasons that the page can give at each step: for every guard, and for a configuration that is not legitimate.
//!
//! The page has no interpreter, so they are all worked out here. Most repeat from step to step, and are kept once.

use std::collections::HashMap;
use std::hash::Hash;

use serde::{Serialize, Serializer};
use stabcheck_lang::Configuration;

use crate::reasons::{Explainer, Guard, Line};
use crate::story::Story;

/// A page explains this many guards at most, and `legitimate` at this many nodes of its configurations.
const GUARDS: usize = 150_000;
const LEGITIMACY: usize = 300_000;

pub(super) struct Notes<'s> {
    story: &'s Story<'s>,
    pub guards: Numbered<Guard>,
    pub illegitimacies: Numbered<Vec<Line>>,
    /// What was last said of each node.
    latest: Vec<Option<Said>>,
    guards_left: usize,
    legitimacy_left: usize,
}

/// The explanation of a node's guards. It stays true for as long as the slots that were read keep their values.
struct Said {
    read: Vec<(usize, i64)>,
    guards: Vec<usize>,
}

impl<'s> Notes<'s> {
    pub fn new(story: &'s Story<'s>) -> Self {
        Self {
            story,
            guards: Numbered(HashMap::new()),
            illegitimacies: Numbered(HashMap::new()),
            latest: (0..story.names.instance.network.nodes()).map(|_| None).collect(),
            guards_left: GUARDS,
            legitimacy_left: LEGITIMACY,
        }
    }

    /// The positions in [`Self::guards`] of a node's guards, unless those given last time still fit.
    /// The list is empty once the page is full.
    pub fn renewed(&mut self, node: usize, configuration: &Configuration) -> Option<&[usize]> {
        let still_fits = |said: &Said| said.read.iter().all(|&(slot, value)| configuration[slot] == value);
        if self.latest[node].as_ref().is_some_and(still_fits) {
            return None;
        }
        let mut said = Said { read: Vec::new(), guards: Vec::new() };
        if self.guards_left > 0 {
            let mut scope = self.story.interpreter.context().at_node(configuration, node);
            scope.reads = Some(Vec::new());
            let mut explainer = Explainer::new(self.story.names, scope);
            said.guards = explainer.guards().into_iter().map(|guard| self.guards.number(guard)).collect();
            let mut read = explainer.scope.reads.unwrap_or_default();
            read.sort_unstable();
            read.dedup();
            said.read = read.into_iter().map(|slot| (slot, configuration[slot])).collect();
            self.guards_left = self.guards_left.saturating_sub(said.guards.len());
        }
        Some(&self.latest[node].insert(said).guards)
    }

    pub fn illegitimacy(&mut self, configuration: &Configuration) -> Option<usize> {
        let instance = self.story.names.instance;
        let legitimate = instance.protocol.legitimate.as_ref()?;
        self.legitimacy_left = self.legitimacy_left.checked_sub(instance.network.nodes())?;
        let scope = self.story.interpreter.context().at(configuration);
        Some(self.illegitimacies.number(Explainer::new(self.story.names, scope).lines(legitimate)))
    }
}

/// Each distinct item, numbered as it came. It is written as a list in that order.
pub(super) struct Numbered<T>(HashMap<T, usize>);

impl<T: Eq + Hash> Numbered<T> {
    fn number(&mut self, item: T) -> usize {
        let next = self.0.len();
        *self.0.entry(item).or_insert(next)
    }
}

impl<T: Serialize> Serialize for Numbered<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut items = Vec::from_iter(&self.0);
        items.sort_by_key(|(_, number)| **number);
        serializer.collect_seq(items.into_iter().map(|(item, _)| item))
    }
}
