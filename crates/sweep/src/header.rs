//! The first line of a journal: everything that its verdicts depend on. Budgets are not among it, and
//! neither is the version of stabcheck; see `revision`.

use std::path::Path;

use serde::{Deserialize, Serialize};
use stabcheck_lang::{Edition, FaultModel, Source, same_tokens};
use stabcheck_network::Ports;
use stabcheck_results::{Coverage, Setting};

use crate::scope::{Graphs, Scope, Shard};
use stabcheck_decide::Engine;
use stabcheck_decide::error::{Error, Result};
use stabcheck_decide::measure::{Measuring, UNITS, require_precision, word};
use stabcheck_decide::question::Question;

#[derive(Clone, Serialize, Deserialize)]
pub struct Header {
    /// The one that began the journal.
    version: String,
    model: String,
    /// Names and texts.
    sources: Vec<(String, String)>,
    /// A later line changes it, if a later version has resumed the sweep.
    #[serde(default = "first_edition")]
    pub edition: Edition,
    set: Vec<(String, String)>,
    properties: Vec<String>,
    prove: Vec<String>,
    from: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    until: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    start: Vec<String>,
    pub force: bool,
    scheduler: String,
    fairness: String,
    #[serde(default, skip_serializing_if = "FaultModel::is_unset")]
    fault_model: FaultModel,
    family: String,
    /// Absent where the graphs came from a file.
    sizes: Option<(usize, usize)>,
    pub given_ports: bool,
    pub keep_going: bool,
    pub reduce: bool,
    pub reference: bool,
    pub shard: Shard,
    /// The properties, in the order of each line's verdicts.
    pub checked: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    inputs: Vec<(String, String)>,
    /// Like a budget, it decides no verdict. `merge` needs it to show the run that passes it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    max_value: Option<i64>,
    /// Present in the journal of a `measure`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    measure: Option<Times>,
}

/// What a `measure` was asked, as its flags spell it.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Times {
    costs: Vec<String>,
    bounds: Vec<String>,
    precision: String,
    exact: bool,
}

impl Times {
    fn of(Measuring { costs, bounds, precision, exact, .. }: &Measuring) -> Self {
        let costs = costs.iter().map(|&unit| word(unit).to_owned()).collect();
        Self {
            costs,
            bounds: bounds.iter().map(ToString::to_string).collect(),
            precision: format!("{precision:e}"),
            exact: *exact,
        }
    }

    fn read(&self) -> Option<Measuring> {
        let unit = |cost: &String| UNITS.iter().find(|(word, _)| word == cost).map(|&(_, unit)| unit);
        let costs = Option::<Vec<_>>::from_iter(self.costs.iter().map(unit))?;
        let bounds = self.bounds.iter().map(|bound| bound.parse().ok()).collect::<Option<_>>()?;
        let precision = require_precision(self.precision.parse().ok()?).ok()?;
        Some(Measuring { precision, exact: self.exact, ..Measuring::new(&costs, bounds) })
    }
}

impl Header {
    pub fn new(question: &Question, scope: &Scope, keep_going: bool, measuring: Option<&Measuring>) -> Self {
        let Setting { model, sources, mut set, prove, from, until, properties, force, .. } = question.setting.clone();
        set.sort();
        Self {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            model,
            sources: sources.into_iter().map(|Source { name, text }| (name, text)).collect(),
            start: question.setting.start.clone(),
            edition: question.setting.edition,
            set,
            properties,
            prove,
            from,
            until,
            force,
            scheduler: question.setting.scheduler().to_string(),
            fairness: question.setting.fairness().to_string(),
            fault_model: question.setting.fault_model.clone(),
            family: scope.family.unwrap_or(question.protocol.family).to_string(),
            sizes: match &scope.graphs {
                Graphs::Sizes(sizes) => Some((*sizes.start(), *sizes.end())),
                Graphs::File(_) | Graphs::One(_) => None,
            },
            given_ports: scope.ports == Ports::Given,
            keep_going,
            reduce: question.resources.reduce,
            reference: question.resources.engine == Engine::Reference,
            shard: scope.shard,
            checked: checked(question, measuring),
            inputs: question.setting.inputs.clone(),
            max_value: question.setting.max_value,
            measure: measuring.map(Times::of),
        }
    }

    /// Takes the model as a later version has read it.
    pub fn upgrade(&mut self, later: Self) {
        self.edition = later.edition;
        self.sources = later.sources;
    }

    pub fn measuring(&self) -> Option<Measuring> {
        self.measure.as_ref()?.read()
    }

    /// The question and its networks, unless the header is damaged.
    pub fn sweep(&self) -> Option<(Setting, Coverage)> {
        let Self { model, sources, set, properties, prove, from, until, force, given_ports, .. } = self.clone();
        let sources = sources.into_iter().map(|(name, text)| Source { name, text }).collect();
        let scheduler = Some(self.scheduler.parse().ok()?);
        let fairness = Some(self.fairness.parse().ok()?);
        let family = self.family.parse().ok()?;
        if self.measure.is_some() && self.measuring().is_none() {
            return None;
        }
        let coverage = Coverage { family: self.sizes.map(|_| family), given_ports, ..Coverage::default() };
        Some((
            Setting {
                model,
                sources,
                edition: self.edition,
                start: self.start.clone(),
                set,
                prove,
                from,
                until,
                properties,
                force,
                scheduler,
                fairness,
                fault_model: self.fault_model.clone(),
                inputs: self.inputs.clone(),
                max_value: self.max_value,
                only_time: self.measure.is_some(),
                ..Setting::default()
            },
            coverage,
        ))
    }

    /// The graphs of all the shards, unless they came from a file.
    pub fn scope(&self) -> Option<Scope> {
        let (first, last) = self.sizes?;
        let ports = if self.given_ports { Ports::Given } else { Ports::All };
        Some(Scope { family: self.family.parse().ok(), ports, ..Scope::of(Graphs::Sizes(first..=last)) })
    }

    pub fn must_resume(&self, found: &Self, path: &Path) -> Result<()> {
        let shard = (self.shard != found.shard).then(|| format!("--shard {}", found.shard));
        self.difference(found).or(shard).map_or(Ok(()), |difference| {
            Err(Error::input(format!("{} is from another sweep, which had {difference}", path.display()))
                .note("Repeat that sweep's command to resume it, or name a new journal."))
        })
    }

    /// The first thing in which the other sweep differs, apart from which shard it is. A model may have moved to another folder,
    /// and its comments may have changed.
    pub fn difference(&self, other: &Self) -> Option<String> {
        let is_same = |a: &str, b: &str| {
            a == b || same_tokens(a, b) || (self.edition != other.edition && same_tokens(&respelt(a), &respelt(b)))
        };
        let is_same_text = self.sources.len() == other.sources.len()
            && self.sources.iter().zip(&other.sources).all(|((_, a), (_, b))| is_same(a, b));
        let other_flag = |flag: &str| format!("another choice of {flag}");
        let command = if other.measure.is_some() { "measure" } else { "sweep" };
        let differences = [
            (self.measure.is_some() != other.measure.is_some(), format!("the command `{command}`")),
            (self.model != other.model && !is_same_text, format!("the model {}", other.model)),
            (!is_same_text, "another text of the model".to_owned()),
            (self.scheduler != other.scheduler, format!("--scheduler {}", other.scheduler)),
            (self.fairness != other.fairness, format!("--fairness {}", other.fairness)),
            (self.fault_model != other.fault_model, other_flag("--byzantine or --atomicity")),
            (self.family != other.family, format!("--family {}", other.family)),
            (self.sizes != other.sizes, other_flag("--up-to, --nodes, --graph or --graphs")),
            (self.set != other.set, other_flag("--set")),
            (self.inputs != other.inputs, other_flag("--input")),
            (self.measure != other.measure, other_flag("--cost, --bound, --precision or --exact")),
            (self.prove != other.prove, other_flag("--prove")),
            (self.checked != other.checked, other_flag("--property")),
            (self.from != other.from, other_flag("--from")),
            (self.start != other.start, other_flag("--start")),
            (self.until != other.until, other_flag("--until")),
            (self.force != other.force, other_flag("--force")),
            (self.given_ports != other.given_ports, other_flag("--ports")),
            (self.keep_going != other.keep_going, other_flag("--keep-going")),
            (self.reduce != other.reduce, other_flag("--no-reduce")),
            (self.reference != other.reference, other_flag("--engine")),
            (self.shard.count != other.shard.count, format!("--shard {}", other.shard)),
        ];
        differences.into_iter().find(|(differs, _)| *differs).map(|(_, difference)| difference)
    }
}

fn first_edition() -> Edition {
    Edition::First
}

/// Without the words by which a model of the first edition says in the second what it meant.
fn respelt(text: &str) -> String {
    text.replace("drops when full", "lossy").replace("fakes 0", "").replace("broadcast", "")
}

/// What each instance has a verdict on. A measurement has one, which says whether it was finished.
pub fn checked(question: &Question, measuring: Option<&Measuring>) -> Vec<String> {
    if measuring.is_some() { vec!["convergence".to_owned()] } else { question.property_names() }
}
