//! One graph, as a user names it.

use std::path::Path;

use stabcheck_network::{Instances, Network, Part, ReadOptions, instances_around};

use crate::error::{Error, Result};
use crate::question::Question;

/// The most instances of one graph that a command covers.
pub const MOST_INSTANCES: u64 = 10_000;

/// A shape, an edge list or a file, with those parts of an instance that flags fix.
#[derive(Clone, Debug, Default)]
pub struct GraphArgument {
    pub text: String,
    pub reading: ReadOptions,
    /// Whether a cycle or a chain is to run against its default direction.
    pub reversed: bool,
    pub root: Option<String>,
    pub ids: Option<String>,
    /// Whether to fix all the other parts too.
    pub as_listed: bool,
}

/// The instances of one graph that a user asks about.
#[derive(Clone)]
pub struct Graph {
    pub listed: Network,
    /// The parts in which the others may differ from it.
    pub open: Vec<Part>,
    /// How it was read, for the report.
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

impl GraphArgument {
    /// Takes the name of a file as relative to a folder.
    pub fn within(self, folder: &Path) -> Self {
        let path = folder.join(&self.text);
        if path.is_file() { Self { text: path.to_string_lossy().into_owned(), ..self } } else { self }
    }

    pub fn load(&self, question: &Question) -> Result<Graph> {
        let family = question.protocol.family;
        if self.reversed && !family.is_reversible() {
            let model = &question.setting.model;
            return Err(Error::input(format!("--reversed is for cycles and chains, but {model} runs on {family}")));
        }
        let mut reading = question.inputs.reading(&self.reading).load(&self.text, family).map_err(Error::network)?;
        question.inputs.give(&mut reading)?;
        let mut notes = Vec::from_iter(reading.assumed.map(|way| way.to_string()));
        notes.extend(question.inputs.left_open(&reading.network));
        let listed = reading.assign(question.roles(), self.root.as_deref(), self.ids.as_deref());
        let mut listed = listed.map_err(Error::network)?;
        listed.reversed = family.is_reversible() && (listed.reversed || self.reversed);
        let stated = reading.stated();
        let mut open: Vec<_> =
            Part::ALL.into_iter().filter(|part| !self.fixes(*part) && !stated.contains(part)).collect();
        // A start's values are those of one instance: they may be its ports and its identifiers.
        if !question.setting.start.is_empty() {
            open.clear();
        }
        Ok(Graph { listed, open, notes, warnings: reading.warnings })
    }

    fn fixes(&self, part: Part) -> bool {
        self.as_listed
            || match part {
                Part::Identifiers => self.ids.is_some(),
                Part::Root => self.root.is_some(),
                Part::Direction => self.reversed,
                Part::Ports => false,
            }
    }

    /// Loads and admits it, where the only place for a warning is among the report's notes.
    pub fn admit(&self, question: &Question) -> Result<(Question, Graph)> {
        let (question, graph) = self.load(question)?.admit(question)?;
        Ok((question.with_notes(graph.warnings.clone()), graph))
    }
}

impl Graph {
    /// The question as it is asked on this graph, which must be one that the model is meant for. If only some of
    /// its instances meet the model's `requires`, the first of them takes the place of the listed one.
    pub fn admit(&self, question: &Question) -> Result<(Question, Self)> {
        let mut admitted = self.clone();
        let mut notes = self.notes.clone();
        match question.objection(&self.listed)? {
            Some(objection) if question.setting.force => notes.push(format!("Forced: {objection}.")),
            Some(objection) => {
                let refusal = Error::network(objection).note("`--force` accepts the network all the same.");
                admitted.listed = self.first_admissible(question)?.ok_or(refusal)?;
            }
            None => {}
        }
        Ok((question.with_notes(notes), admitted))
    }

    fn first_admissible(&self, question: &Question) -> Result<Option<Network>> {
        if self.open.is_empty() || question.protocol.family.contains(&self.listed).is_err() {
            return Ok(None);
        }
        for network in self.instances(question).take(MOST_INSTANCES as usize) {
            if question.objection(&network)?.is_none() {
                return Ok(Some(network));
            }
        }
        Ok(None)
    }

    /// One of each kind that the model can tell apart. The listed one need not be among them.
    pub fn instances(&self, question: &Question) -> Instances {
        let protocol = &question.protocol;
        let names_nodes = question.node_order_use().is_some() || !question.setting.fault_model.byzantine_at.is_empty();
        instances_around(
            &self.listed,
            protocol.family,
            question.roles(),
            &self.open,
            protocol.visibility(),
            !names_nodes,
        )
    }
}
