//! A model compiled with what is asked about it, ready for any number of networks.

use std::sync::Arc;

use dashu_ratio::RBig;
use stabcheck_lang::{Compiled, Instance, Loader, Protocol, Scheduler, Source, Span, compile, relative_name};
use stabcheck_network::{Network, Roles};
use stabcheck_results::{BUILT_IN_FOLDER, ModelFailure, Report, Setting, Unanswered};
use stabcheck_semantics::{Failure, NoValue};
use stabcheck_verdict::{Budget, ResourceLimit, Task};

use crate::decider::Decider;
use crate::error::{Error, Result, or_limit};
use crate::experience::Experience;
use crate::inputs::Inputs;
use crate::methods::Wanted;
use crate::resources::Resources;
use crate::start;

/// A [`Setting`] with its model compiled, and the resources to answer it.
#[derive(Clone)]
pub struct Question {
    pub protocol: Arc<Protocol>,
    pub setting: Setting,
    pub resources: Resources,
    pub inputs: Inputs,
    experience: Arc<Experience>,
    /// A row of a range is only for the networks on which its values are within these.
    pub ceilings: Vec<Ceiling>,
}

/// The upper end of a parameter's range, where that depends on the network.
#[derive(Clone)]
pub struct Ceiling {
    pub value: Parameter,
    pub most: Parameter,
    /// The condition, as a model would write it.
    pub text: String,
}

/// A parameter's value on any network: a protocol that ends with that constant.
#[derive(Clone)]
pub struct Parameter(Arc<Protocol>);

impl Parameter {
    pub fn value_on(&self, network: &Network, budget: &Budget) -> Result<Option<RBig>> {
        Ok(instantiate(&self.0, network, budget)?.constants.pop())
    }
}

impl Question {
    /// The setting has all the model's sources. Its scheduler and fairness are filled in, if it leaves them open.
    pub fn new(setting: Setting, resources: &Resources) -> Result<Self> {
        let main = setting.sources.first().ok_or_else(|| Error::input("the model's source was not saved"))?;
        let compiled = compile(&setting.request(main.clone()), &Saved(&setting.sources))?;
        Self::of(compiled, setting, resources)
    }

    /// For a model that is compiled already.
    pub fn of(Compiled { protocol, .. }: Compiled, mut setting: Setting, resources: &Resources) -> Result<Self> {
        let usual = if protocol.has_shared_variable() { Scheduler::Central } else { Scheduler::default() };
        let scheduler = *setting.scheduler.get_or_insert(protocol.scheduler.unwrap_or(usual));
        let fairness = *setting.fairness.get_or_insert(protocol.fairness.unwrap_or_default());
        if let Some(refusal) = protocol.refusal_under(scheduler, fairness) {
            return Err(Error::diagnostic(refusal, &protocol.sources));
        }
        Ok(Self {
            inputs: Inputs::new(&protocol, &setting)?,
            protocol: Arc::new(protocol),
            setting,
            resources: resources.clone(),
            experience: Arc::default(),
            ceilings: Vec::new(),
        })
    }

    /// The same question about other properties: these of the model's, and these that are written in place.
    pub fn asking(&self, properties: Vec<String>, prove: Vec<String>) -> Result<Self> {
        let asked = Self::new(Setting { properties, prove, ..self.setting.clone() }, &self.resources)?;
        Ok(Self { ceilings: self.ceilings.clone(), ..asked })
    }

    pub fn with_resources(&self, resources: Resources) -> Self {
        Self { resources, ..self.clone() }
    }

    pub fn require_property(&self) -> Result<()> {
        if self.protocol.properties.is_empty() {
            let model = &self.setting.model;
            return Err(Error::input(format!("{model} has nothing to check"))
                .note("Declare `legitimate when ...` or a `property`, or write one in place with `--prove`."));
        }
        Ok(())
    }

    pub fn with_notes(&self, notes: impl IntoIterator<Item = String>) -> Self {
        let mut noted = self.clone();
        noted.setting.notes.extend(notes);
        noted
    }

    pub fn property_names(&self) -> Vec<String> {
        self.protocol.properties.iter().map(|property| property.name.clone()).collect()
    }

    pub fn task(&self) -> Task {
        Task {
            scheduler: self.setting.scheduler(),
            fairness: self.setting.fairness(),
            reduce: self.resources.reduce,
            witnesses: true,
        }
    }

    pub fn roles(&self) -> Roles {
        let fakes = self.protocol.fakes;
        Roles { root: self.protocol.has_root, ids: fakes.is_some(), fakes: fakes.unwrap_or(0) }
    }

    /// Where the question depends on how the nodes are numbered, if it does.
    pub fn node_order_use(&self) -> Option<Span> {
        if self.setting.force { self.protocol.node_order_use_on_any_graph() } else { self.protocol.node_order_use() }
    }

    pub fn parameter(&self, name: &str) -> Parameter {
        // All that follows it is dropped, since a variable may have no values at the end of a range.
        let mut protocol = Protocol::clone(&self.protocol);
        let position = protocol.constants.iter().position(|constant| constant.name == name);
        protocol.constants.truncate(position.map_or(0, |position| position + 1));
        protocol.enums.clear();
        protocol.variables.clear();
        protocol.rules.clear();
        Parameter(Arc::new(protocol))
    }

    /// The first `requires` that the network does not meet, in the model's words.
    pub fn unmet_requirement(&self, network: &Network, budget: &Budget) -> Result<Option<&str>> {
        let unmet = stabcheck_semantics::unmet_requirement_within(&self.protocol, network, budget);
        if let Some(span) = unmet.map_err(|why| no_value(why, &self.protocol))? {
            return Ok(Some(span.text(&self.protocol.sources)));
        }
        for Ceiling { value, most, text } in &self.ceilings {
            if value.value_on(network, budget)? > most.value_on(network, budget)? {
                return Ok(Some(text));
            }
        }
        Ok(None)
    }

    /// Why the model is not meant for this network, if it is not.
    pub fn objection(&self, network: &Network) -> Result<Option<String>> {
        let model = &self.setting.model;
        let family = self.protocol.family;
        if let Err(outside) = family.contains(network) {
            return Ok(Some(format!("{model} runs on {family}, and {outside}")));
        }
        let unmet = self.unmet_requirement(network, &self.resources.budget)?;
        Ok(unmet.map(|condition| format!("{model} requires `{condition}`, which this network does not meet")))
    }

    pub fn instantiate(&self, network: &Network) -> Result<Instance> {
        self.instantiate_within(network, &self.resources.budget)
    }

    pub fn instantiate_within(&self, network: &Network, budget: &Budget) -> Result<Instance> {
        start::narrowed(instantiate(&self.protocol, network, budget)?, &self.setting.start)
    }

    /// The instance on a network, unless `requires` rules it out.
    pub fn admitted_instance(&self, network: &Network, budget: &Budget) -> Result<Option<Instance>> {
        if !self.setting.force && self.unmet_requirement(network, budget)?.is_some() {
            return Ok(None);
        }
        self.instantiate_within(network, budget).map(Some)
    }

    /// The report of a question whose budget ran out before it had any other.
    pub fn unanswered(&self, stopped: &ResourceLimit) -> Report {
        let properties = if self.setting.only_time { Vec::new() } else { self.property_names() };
        Report::Unanswered(Box::new(Unanswered { setting: self.setting.clone(), properties, stopped: stopped.clone() }))
    }

    /// A spent budget is a result, and no error.
    pub fn or_unanswered(&self, result: Result<Report>) -> Result<Report> {
        Ok(or_limit(result)?.unwrap_or_else(|stopped| self.unanswered(&stopped)))
    }

    /// Only verdicts are asked of many instances, so only they can learn from one another.
    pub(crate) fn decider<'a>(&'a self, wanted: Wanted, budget: &'a Budget) -> Decider<'a> {
        let is_one_of_many = wanted == Wanted::Verdicts;
        Decider {
            engine: self.resources.engine,
            task: Task { witnesses: !is_one_of_many, ..self.task() },
            wanted,
            caches: &self.resources.caches,
            experience: is_one_of_many.then_some(&self.experience),
            budget,
        }
    }
}

/// The sources that a setting has kept, under the names that they were first loaded by.
struct Saved<'a>(&'a [Source]);

impl Loader for Saved<'_> {
    fn load(&self, from: &str, path: &str) -> Result<Source, String> {
        let names = [relative_name(from, path), format!("{BUILT_IN_FOLDER}{path}")];
        let saved = names.iter().find_map(|name| self.0.iter().find(|source| source.name == *name));
        saved.cloned().ok_or_else(|| "it was not saved with the model".to_owned())
    }
}

pub(crate) fn instantiate(protocol: &Arc<Protocol>, network: &Network, budget: &Budget) -> Result<Instance> {
    // Only `--force` lets such a network come this far.
    if network.nodes() == 0 {
        return Err(Error::network("the graph has no nodes"));
    }
    stabcheck_semantics::instantiate_within(protocol, network, budget).map_err(|why| no_value(why, protocol))
}

fn no_value(why: NoValue, protocol: &Protocol) -> Error {
    match why {
        NoValue::Fails(failure) => fails(failure, protocol, None),
        NoValue::ResourceLimit(stopped) => Error::undecided(stopped),
    }
}

pub fn fails(failure: Failure, protocol: &Protocol, instance: Option<&Instance>) -> Error {
    let Failure { span, message, node, configuration } = failure;
    Error::failure(ModelFailure { message, span, node, configuration }, &protocol.sources, instance)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_network_without_nodes_has_no_instance() {
        let resources = Resources::new(Some(1), None, None);
        let sources = vec![Source::new("m.stab", "protocol m on graphs with root\nvar x: bool")];
        let question = Question::new(Setting { sources, ..Setting::default() }, &resources).unwrap();
        let empty = Network { root: Some(0), ..Network::from_edges(0, &[]) };
        assert_eq!(question.instantiate(&empty).unwrap_err().kind, crate::ErrorKind::Network);
    }
}
