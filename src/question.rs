//! A model compiled with what is asked about it, ready for any number of networks.

use std::sync::Arc;

use dashu_ratio::RBig;
use stabcheck_lang::{Compiled, Configuration, Diagnostic, Instance, Protocol, Scheduler, compile};
use stabcheck_network::{Network, Roles};
use stabcheck_reference::{Failure, NoValue};
use stabcheck_results::{ModelFailure, Report, Setting, Unanswered};
use stabcheck_verdict::{Budget, NoAnswer, ResourceLimit, Task};

use crate::decide::{Decided, Decider, Experience, Probes, all_undecided};
use crate::error::{Error, Result};
use crate::model::{Model, load_saved};
use crate::resources::{Resources, Wanted};

/// A [`Setting`] with its model compiled, and the resources to answer it. Each command is a method of it.
#[derive(Clone)]
pub struct Question {
    pub protocol: Arc<Protocol>,
    pub setting: Setting,
    pub resources: Resources,
    pub experience: Arc<Experience>,
    /// Their spans point into the protocol's sources.
    pub warnings: Vec<Diagnostic>,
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
    pub fn new(model: &Model, asked: &Setting, resources: &Resources) -> Result<Self> {
        let files = model.files()?;
        let compiled = compile(&asked.request(files.main()), &files)?;
        let protocol = &compiled.protocol;
        let setting = Setting {
            model: model.name.clone(),
            sources: files.finish()?,
            scheduler: Some(asked.scheduler.unwrap_or(usual_scheduler(protocol))),
            fairness: Some(asked.fairness.or(protocol.fairness).unwrap_or_default()),
            ..asked.clone()
        };
        let question = Self::of(compiled, setting, resources)?;
        question.require_known_inputs()?;
        Ok(question)
    }

    /// The question that a report or a journal saved.
    pub fn saved(setting: Setting, resources: &Resources) -> Result<Self> {
        let sources = &setting.sources;
        let main = sources.first().ok_or_else(|| Error::input("the model's source was not saved"))?;
        let compiled =
            compile(&setting.request(main.clone()), &|from: &str, path: &str| load_saved(sources, from, path))?;
        Self::of(compiled, setting, resources)
    }

    fn of(Compiled { protocol, warnings }: Compiled, setting: Setting, resources: &Resources) -> Result<Self> {
        if protocol.has_shared_variable() && setting.scheduler().moves_several() {
            return Err(Error::input(format!(
                "{} has a `shared var`, which two nodes could write at once under the {} scheduler; use `--scheduler central`",
                setting.model,
                setting.scheduler()
            )));
        }
        Ok(Self {
            protocol: Arc::new(protocol),
            setting,
            resources: resources.clone(),
            experience: Arc::default(),
            warnings,
            ceilings: Vec::new(),
        })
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

    pub fn parameter(&self, name: &str) -> Parameter {
        // All that follows it is dropped, since a variable may have no values at the end of a range.
        let mut protocol = Protocol::clone(&self.protocol);
        let position = protocol.constants.iter().position(|constant| constant.name == name);
        protocol.constants.truncate(position.map_or(0, |position| position + 1));
        protocol.enums.clear();
        protocol.variables.clear();
        Parameter(Arc::new(protocol))
    }

    /// The first `requires` that the network does not meet, in the model's words.
    pub fn unmet_requirement(&self, network: &Network, budget: &Budget) -> Result<Option<&str>> {
        let unmet = stabcheck_reference::unmet_requirement_within(&self.protocol, network, budget);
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
        instantiate(&self.protocol, network, &self.resources.budget)
    }

    /// The report of a question whose budget ran out before it had any other.
    pub fn unanswered(&self, stopped: &ResourceLimit) -> Report {
        let properties = if self.setting.only_time { Vec::new() } else { self.property_names() };
        Report::Unanswered(Box::new(Unanswered { setting: self.setting.clone(), properties, stopped: stopped.clone() }))
    }

    /// A spent budget is a result, and no error.
    pub fn or_unanswered(&self, result: Result<Report>) -> Result<Report> {
        result.or_else(|error| error.limit().map(|stopped| self.unanswered(stopped)).ok_or(error))
    }

    /// Tells a spent budget, which leaves the question open, from an error in the model.
    pub fn unless_failed<T>(
        &self,
        answer: Result<T, NoAnswer>,
        instance: &Instance,
        budget: &Budget,
    ) -> Result<Result<T, ResourceLimit>> {
        match answer {
            Ok(answer) => Ok(Ok(answer)),
            Err(NoAnswer::ResourceLimit(stopped)) => Ok(Err(stopped)),
            Err(NoAnswer::NoStart) => Err(self.no_start()),
            Err(NoAnswer::ModelError(configuration)) => self.diagnose(instance, &configuration, budget).map(Err),
        }
    }

    /// What an engine finds of a finite instance.
    pub fn settle(&self, decider: &Decider, instance: &Instance) -> Result<Decided> {
        self.or_undecided(decider.decide(instance), instance, decider.budget)
    }

    pub fn or_undecided(
        &self,
        answer: Result<Decided, NoAnswer>,
        instance: &Instance,
        budget: &Budget,
    ) -> Result<Decided> {
        Ok(self.unless_failed(answer, instance, budget)?.unwrap_or_else(|limit| all_undecided(instance, limit).into()))
    }

    pub fn decider<'a>(&'a self, wanted: Wanted, budget: &'a Budget) -> Decider<'a> {
        let task = Task { witnesses: wanted != Wanted::Verdicts, ..self.task() };
        let Resources { engine, proofs, .. } = &self.resources;
        Decider { engine: *engine, task, wanted, probes: Probes::default(), cache: proofs, experience: None, budget }
    }

    fn no_start(&self) -> Error {
        let predicate = if self.setting.from.is_some() { "`init` and `--from`" } else { "`init`" };
        Error::input(format!("there is no start: no configuration satisfies {predicate}, so nothing was checked"))
    }

    /// The failure as an error, unless the budget runs out before the interpreter has found its cause.
    pub fn diagnose(
        &self,
        instance: &Instance,
        configuration: &Configuration,
        budget: &Budget,
    ) -> Result<ResourceLimit> {
        match stabcheck_reference::diagnose_within(instance, &self.task(), configuration, budget) {
            Ok(Some(failure)) => Err(fails(failure, &instance.protocol, Some(instance))),
            Ok(None) => Err(Error::internal("the engine met a failure of the model that the interpreter does not")),
            Err(stopped) => Ok(stopped),
        }
    }
}

/// The scheduler of a question that names none.
pub fn usual_scheduler(protocol: &Protocol) -> Scheduler {
    protocol.scheduler.unwrap_or(if protocol.has_shared_variable() { Scheduler::Central } else { Scheduler::default() })
}

pub fn instantiate(protocol: &Arc<Protocol>, network: &Network, budget: &Budget) -> Result<Instance> {
    // Only `--force` lets such a network come this far.
    if network.nodes() == 0 {
        return Err(Error::network("the graph has no nodes"));
    }
    stabcheck_reference::instantiate_within(protocol, network, budget).map_err(|why| no_value(why, protocol))
}

fn no_value(why: NoValue, protocol: &Protocol) -> Error {
    match why {
        NoValue::Fails(failure) => fails(failure, protocol, None),
        NoValue::ResourceLimit(stopped) => Error::stopped(&stopped),
    }
}

pub fn fails(
    Failure { span, message, node, configuration }: Failure,
    protocol: &Protocol,
    instance: Option<&Instance>,
) -> Error {
    Error::failure(ModelFailure { message, span, node, configuration }, &protocol.sources, instance)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_network_without_nodes_has_no_instance() {
        let resources = Resources::new(Some(1), None, None);
        let question = Question::new(&Model::load("pif").unwrap(), &Setting::default(), &resources).unwrap();
        let empty = Network { root: Some(0), ..Network::from_edges(0, &[]) };
        assert_eq!(question.instantiate(&empty).err().unwrap().message(), "the graph has no nodes");
    }
}
