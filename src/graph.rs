//! One network, as a user names it.

use std::path::Path;

use stabcheck_network::{Coverage, Network, Part, Ports, ReadOptions, instances};

use crate::error::{Error, Result};
use crate::question::Question;

/// A shape, an edge list or a file, with its direction, root and identifiers.
#[derive(Clone)]
pub struct Graph {
    pub argument: String,
    pub reading: ReadOptions,
    /// Whether a cycle or a chain is to run against its default direction.
    pub reversed: bool,
    pub root: Option<String>,
    pub ids: Option<String>,
}

pub struct Loaded {
    pub network: Network,
    /// How it was read, for the report.
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

impl Graph {
    /// Takes the name of a file as relative to a folder.
    pub fn within(self, folder: &Path) -> Self {
        let path = folder.join(&self.argument);
        if path.is_file() { Self { argument: path.to_string_lossy().into_owned(), ..self } } else { self }
    }

    pub fn load(&self, question: &Question) -> Result<Loaded> {
        let family = question.protocol.family;
        if self.reversed && !family.is_reversible() {
            let model = &question.setting.model;
            return Err(Error::input(format!("--reversed is for cycles and chains, but {model} runs on {family}")));
        }
        let mut reading = question.reading(&self.reading).load(&self.argument, family).map_err(Error::network)?;
        question.give_inputs(&mut reading)?;
        let notes =
            reading.assumed.iter().map(ToString::to_string).chain(question.open_inputs(&reading.network)).collect();
        let warnings = reading.warnings.clone();
        let network = reading.assign(question.roles(), self.root.as_deref(), self.ids.as_deref());
        let mut network = network.map_err(Error::network)?;
        network.reversed = family.is_reversible() && (network.reversed || self.reversed);
        Ok(Loaded { network, notes, warnings })
    }

    /// Loads and admits it, where the only place for a warning is among the report's notes.
    pub fn admit(&self, question: &Question) -> Result<(Question, Network)> {
        let loaded = self.load(question)?;
        Ok((loaded.admit(question)?.with_notes(loaded.warnings), loaded.network))
    }
}

impl Loaded {
    /// The question as it is asked on this network, which must be one that the model is meant for.
    pub fn admit(&self, question: &Question) -> Result<Question> {
        let forced = match question.objection(&self.network)? {
            Some(objection) if question.setting.force => Some(format!("Forced: {objection}.")),
            Some(objection) => {
                return Err(Error::network(objection).note("`--force` accepts the network all the same."));
            }
            None => None,
        };
        Ok(question.with_notes(self.notes.iter().cloned().chain(forced)))
    }
}

impl Question {
    /// What the model can see of this network beyond its graph, and `sweep --graph` would vary. Nothing,
    /// if the model can tell no other instance of the graph from this one.
    pub fn unvaried(&self, network: &Network) -> Vec<Part> {
        let coverage = Coverage {
            family: self.protocol.family,
            roles: self.roles(),
            ports: Ports::All,
            visibility: Some(self.protocol.visibility()),
        };
        let mut instances = instances(network, &coverage);
        if instances.nth(1).is_some() { instances.visible_parts() } else { Vec::new() }
    }
}
