//! What may go wrong beside a corrupted start: Byzantine nodes and stale reads.
//!
//! [`lower`](crate::lower) expresses both with ordinary variables and rules. This module has what an engine must
//! still know about them: which nodes fairness does not apply to, and which rules are a move by themselves.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostic;
use crate::model::{Protocol, Rule, RuleId, VariableId};
use crate::scheduling::{Fairness, Scheduler};

/// How much a node does in one move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Atomicity {
    /// It reads all its neighbours and writes its own variables.
    #[default]
    Composite,
    /// It either reads one neighbour, or acts on what it read before.
    ReadWrite,
}

/// What the neighbours of a Byzantine node see of its variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Lies {
    /// All see the same value.
    Broadcast,
    /// Each may see another value in the same step.
    Equivocating,
}

impl Lies {
    pub const ALL: [Self; 2] = [Self::Broadcast, Self::Equivocating];

    /// Its word in a model. With `--` before it, that is its flag, which takes no value.
    pub fn word(self) -> &'static str {
        match self {
            Self::Broadcast => "broadcast",
            Self::Equivocating => "equivocating",
        }
    }
}

/// What the command line says, in place of the model's `assume`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct FaultModel {
    /// The most Byzantine nodes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub byzantine: Option<u32>,
    /// The nodes, by name or number, that are Byzantine in every run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub byzantine_at: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub atomicity: Option<Atomicity>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lies: Option<Lies>,
}

impl FaultModel {
    /// Whether it leaves everything to the model.
    pub fn is_unset(&self) -> bool {
        *self == Self::default()
    }

    /// Whether it says how many nodes are Byzantine, or which.
    pub(crate) fn has_byzantine_nodes(&self) -> bool {
        self.byzantine.is_some() || !self.byzantine_at.is_empty()
    }

    /// The flags that give it, with their values. That of [`Self::lies`] takes none, and is left out.
    pub fn flags(&self) -> Vec<(&'static str, String)> {
        let most = self.byzantine.map(|most| ("--byzantine", most.to_string()));
        let at = self.byzantine_at.iter().map(|node| ("--byzantine-at", node.clone()));
        let atomicity = self.atomicity.map(|atomicity| ("--atomicity", atomicity.to_string()));
        most.into_iter().chain(at).chain(atomicity).collect()
    }
}

/// What a change of a variable means to `faults`. A node's slots are in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Corruption {
    /// It is part of the node's state. Changing any of that is one fault.
    Counts,
    /// A ghost.
    Free,
    /// An input, or whether the node is Byzantine.
    Impossible,
}

/// Consecutive rules that fairness treats as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FairGroup {
    first: usize,
    end: usize,
}

impl FairGroup {
    pub fn rules(self) -> impl Iterator<Item = RuleId> {
        (self.first..self.end).map(RuleId)
    }

    pub fn has_one_of(self, rules: &[RuleId]) -> bool {
        rules.iter().any(|rule| (self.first..self.end).contains(&rule.0))
    }
}

impl Protocol {
    /// The rules that the model itself has written.
    pub fn own_rules(&self) -> &[Rule] {
        let byzantine = self.byzantine.as_ref().map(|byzantine| byzantine.rule);
        let first_added = byzantine.or(self.stale_reads.as_ref().map(|reads| reads.first_read));
        &self.rules[..first_added.map_or(self.rules.len(), |rule| rule.0)]
    }

    /// The groups of rules that weak and strong fairness must let run at each node, beside the node as a whole.
    pub fn fair_groups(&self) -> Vec<FairGroup> {
        let fair = self.rules.iter().enumerate().filter(|(_, rule)| rule.fair);
        let mut groups: Vec<_> = fair.map(|(first, _)| FairGroup { first, end: first + 1 }).collect();
        let own = FairGroup { first: 0, end: self.own_rules().len() };
        if self.stale_reads.is_some() && !groups.contains(&own) {
            groups.push(own);
        }
        groups
    }

    /// Whether a node's enabled rules, or those of its move, show it to be Byzantine.
    pub fn is_byzantine(&self, rules: &[RuleId]) -> bool {
        self.byzantine.as_ref().is_some_and(|byzantine| rules == [byzantine.rule])
    }

    /// A read is a move by itself, whatever the layers.
    pub fn is_read(&self, rule: RuleId) -> bool {
        self.stale_reads.as_ref().is_some_and(|reads| rule >= reads.first_read)
    }

    /// The variable or register that this is a copy of, if it is one.
    pub fn original_of(&self, copy: VariableId) -> Option<VariableId> {
        let copies = self.stale_reads.iter().flat_map(|reads| &reads.copies);
        copies.filter(|copied| copied.copy == copy).map(|copied| copied.original).next()
    }

    pub fn is_ghost(&self, variable: VariableId) -> bool {
        let variable = self.original_of(variable).unwrap_or(variable);
        self.ghosts.iter().any(|ghost| ghost.variable == variable)
    }

    pub fn corruption(&self, variable: VariableId) -> Corruption {
        if self.variables[variable.0].is_input || self.byzantine.as_ref().is_some_and(|it| it.flag == variable) {
            Corruption::Impossible
        } else if self.is_ghost(variable) {
            Corruption::Free
        } else {
            Corruption::Counts
        }
    }

    /// Why the protocol has no meaning, or no clear one, under a scheduler and a fairness.
    pub fn refusal_under(&self, scheduler: Scheduler, fairness: Fairness) -> Option<Diagnostic> {
        if let Some(shared) = self.shared_variable().filter(|_| scheduler.moves_several()) {
            let message = format!("two nodes could write this `shared var` at once under the {scheduler} scheduler");
            return Some(Diagnostic::error(shared.span, message).help("use `--scheduler central`"));
        }
        let byzantine = self.byzantine.as_ref().filter(|_| self.edition.refuses_what_misleads())?;
        if fairness.is_random() {
            let message = "under `random` fairness a Byzantine node would draw its values, and so be no adversary";
            return Some(Diagnostic::error(byzantine.most.span, message).help("use `--fairness strong`"));
        }
        let read = byzantine.ambiguous_read.filter(|_| scheduler == Scheduler::Synchronous)?;
        let message = "in synchronous rounds, may a Byzantine node show each neighbour another value of this?";
        Some(Diagnostic::error(read, message).help(
            "if so, as with messages, write `assume byzantine 1 equivocating` or use `--equivocating`; \
             if all see one value, write `assume byzantine 1 broadcast` or use `--broadcast`",
        ))
    }
}

impl fmt::Display for Atomicity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Composite => "composite",
            Self::ReadWrite => "read-write",
        })
    }
}

impl FromStr for Atomicity {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        [Self::Composite, Self::ReadWrite]
            .into_iter()
            .find(|atomicity| atomicity.to_string() == text)
            .ok_or_else(|| format!("`{text}` is not an atomicity: use composite or read-write"))
    }
}
