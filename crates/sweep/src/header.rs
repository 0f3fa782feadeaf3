//! The first line of a journal: everything that its verdicts depend on. Budgets are not among it, and
//! neither is the version of stabcheck; see `revision`.

use std::path::Path;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value};
use stabcheck_decide::measure::{Measuring, UNITS, require_precision, word};
use stabcheck_decide::{Engine, Error, Question, Result};
use stabcheck_lang::{Source, same_tokens};
use stabcheck_network::Ports;
use stabcheck_results::{Coverage, Setting};

use crate::scope::{Graphs, Scope, Shard};

#[derive(Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Header {
    /// The one that began the journal.
    version: String,
    model: String,
    /// Names and texts.
    sources: Vec<(String, String)>,
    pub request: Setting,
    scheduler: String,
    fairness: String,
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
    /// Present in the journal of a `measure`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    measure: Option<MeasureFlags>,
}

impl Serialize for Header {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Header {
    /// Before revision 2, the keys of the request stood among the others, and `set` was a list of pairs.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut header = Map::deserialize(deserializer)?;
        if !header.contains_key("request") {
            let mut request = header.clone();
            let pairs = request.remove("set").map_or(Ok(Vec::new()), Vec::<(String, Value)>::deserialize);
            request.insert("set".to_owned(), Map::from_iter(pairs.map_err(serde::de::Error::custom)?).into());
            header.insert("request".to_owned(), request.into());
        }
        Self::deserialize(Value::Object(header)).map_err(serde::de::Error::custom)
    }
}

/// What a `measure` was asked, as its flags spell it.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
struct MeasureFlags {
    costs: Vec<String>,
    bounds: Vec<String>,
    precision: String,
    exact: bool,
}

impl MeasureFlags {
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
        let setting = &question.setting;
        let mut request = setting.clone();
        request.set.sort();
        Self {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            model: setting.model.clone(),
            sources: setting.sources.iter().map(|source| (source.name.clone(), source.text.clone())).collect(),
            request,
            scheduler: setting.scheduler().to_string(),
            fairness: setting.fairness().to_string(),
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
            measure: measuring.map(MeasureFlags::of),
        }
    }

    /// Takes the model as a later version has read it.
    pub fn upgrade(&mut self, later: Self) {
        self.request.edition = later.request.edition;
        self.sources = later.sources;
    }

    pub fn measuring(&self) -> Option<Measuring> {
        self.measure.as_ref()?.read()
    }

    /// The question and its networks, unless the header is damaged.
    pub fn sweep(&self) -> Option<(Setting, Coverage)> {
        if self.measure.is_some() && self.measuring().is_none() {
            return None;
        }
        let setting = Setting {
            model: self.model.clone(),
            sources: self.sources.iter().map(|(name, text)| Source::new(name, text)).collect(),
            scheduler: Some(self.scheduler.parse().ok()?),
            fairness: Some(self.fairness.parse().ok()?),
            only_time: self.measure.is_some(),
            ..self.request.clone()
        };
        let family = self.family.parse().ok()?;
        Some((
            setting,
            Coverage { family: self.sizes.map(|_| family), given_ports: self.given_ports, ..Coverage::default() },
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

    /// The first thing in which the other sweep differs, apart from which shard it is. A model may have moved
    /// to another folder, and its comments may have changed. `--max-value` is like a budget.
    pub fn difference(&self, other: &Self) -> Option<String> {
        let own = &self.request;
        let theirs = &other.request;
        let is_same = |a: &str, b: &str| {
            a == b || same_tokens(a, b) || (own.edition != theirs.edition && same_tokens(&respelt(a), &respelt(b)))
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
            (own.fault_model != theirs.fault_model, other_flag("--byzantine or --atomicity")),
            (self.family != other.family, format!("--family {}", other.family)),
            (self.sizes != other.sizes, other_flag("--up-to, --nodes, --graph or --graphs")),
            (own.set != theirs.set, other_flag("--set")),
            (own.inputs != theirs.inputs, other_flag("--input")),
            (self.measure != other.measure, other_flag("--cost, --bound, --precision or --exact")),
            (own.prove != theirs.prove, other_flag("--prove")),
            (self.checked != other.checked, other_flag("--property")),
            (own.from != theirs.from, other_flag("--from")),
            (own.start != theirs.start, other_flag("--start")),
            (own.until != theirs.until, other_flag("--until")),
            (own.force != theirs.force, other_flag("--force")),
            (self.given_ports != other.given_ports, other_flag("--ports")),
            (self.keep_going != other.keep_going, other_flag("--keep-going")),
            (self.reduce != other.reduce, other_flag("--no-reduce")),
            (self.reference != other.reference, other_flag("--engine")),
            (self.shard.count != other.shard.count, format!("--shard {}", other.shard)),
        ];
        differences.into_iter().find(|(differs, _)| *differs).map(|(_, difference)| difference)
    }
}

/// Without the words by which a model of the first edition says in the second what it meant.
fn respelt(text: &str) -> String {
    text.replace("drops when full", "lossy").replace("fakes 0", "").replace("broadcast", "")
}

/// What each instance has a verdict on. A measurement has one, which says whether it was finished.
pub fn checked(question: &Question, measuring: Option<&Measuring>) -> Vec<String> {
    if measuring.is_some() { vec!["convergence".to_owned()] } else { question.property_names() }
}
