//! What may go wrong beside a corrupted start: Byzantine nodes and stale reads.
//!
//! The checker expresses both with ordinary variables and rules. This module has what an engine must
//! still know about them: which nodes fairness does not apply to, and which rules are a move by themselves.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::build::{all, compare, integer, make, under};
use crate::model::{
    Comparison, Expr, ExprKind, List, LocalId, Protocol, Rule, RuleId, SELF, Side, Sort, Stmt, StmtKind, VariableId,
};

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

    /// The flags that give it, with their values. That of [`Self::lies`] takes none, and is left out.
    pub fn flags(&self) -> Vec<(&'static str, String)> {
        let most = self.byzantine.map(|most| ("--byzantine", most.to_string()));
        let at = self.byzantine_at.iter().map(|node| ("--byzantine-at", node.clone()));
        let atomicity = self.atomicity.map(|atomicity| ("--atomicity", atomicity.to_string()));
        most.into_iter().chain(at).chain(atomicity).collect()
    }
}

#[derive(Clone, Debug)]
pub struct Byzantine {
    /// True at the Byzantine nodes. No rule writes it.
    pub flag: VariableId,
    /// The one rule that is enabled at them. It comes after the model's own.
    pub rule: RuleId,
    /// How many there may be, those in `at` included.
    pub most: Expr,
    pub at: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct StaleReads {
    pub copies: Vec<Copied>,
    /// The rules from this one on are reads. A compiled protocol has one, which is about [`Self::port`].
    /// An instance has one for each number that an incoming port can have.
    pub first_read: RuleId,
    pub port: LocalId,
    pub is_split: bool,
}

/// A variable or a register, and the copy that a neighbour keeps of it on an incoming port.
#[derive(Clone, Copy, Debug)]
pub struct Copied {
    pub original: VariableId,
    pub copy: VariableId,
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

    /// The rules that `moved(p, RULE)` is about: for `read`, the read of each port.
    pub fn rules_meant_by(&self, rule: RuleId) -> impl Iterator<Item = RuleId> {
        (rule.0..if self.is_read(rule) { self.rules.len() } else { rule.0 + 1 }).map(RuleId)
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

    /// The protocol with its one `read` split into a rule for each of `ports` incoming ports. `None` if it has
    /// no stale reads, or is split already.
    pub fn with_reads_for(&self, ports: usize) -> Option<Self> {
        let reads = self.stale_reads.as_ref().filter(|reads| !reads.is_split)?;
        let mut split = self.clone();
        let read = split.rules.pop()?;
        let span = read.span;
        let ins = || List::Around(Side::Ins, Box::new(make(ExprKind::Local(SELF), Sort::Node, span)));
        let of_port = |number: usize| {
            let index = integer(number as i64, span);
            let exists = compare(Comparison::Less, index.clone(), make(ExprKind::Len(ins()), Sort::Int, span), span);
            let port = make(ExprKind::Index(ins(), Box::new(index)), Sort::Edge, span);
            let guard = all(vec![exists, under(vec![(reads.port, port.clone())], read.guard.clone())], span);
            let body = [Stmt { kind: StmtKind::Let(reads.port, port), span }].into_iter().chain(read.body.clone());
            let name = if ports == 1 { read.name.clone() } else { format!("{}[{number}]", read.name) };
            Rule { name, guard, body: body.collect(), ..read.clone() }
        };
        split.rules.extend((0..ports).map(of_port));
        split.stale_reads = Some(StaleReads { is_split: true, ..reads.clone() });
        Some(split)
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
