//! What a library user asks.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use stabcheck_decide::graph::GraphArgument;
use stabcheck_decide::measure::require_precision;
use stabcheck_decide::{Error, Question, Resources, Result, Wanted};
use stabcheck_network::Family;
use stabcheck_results::Setting;
use stabcheck_sweep::{Graphs, Scope};
use stabcheck_verdict::Measurement;

use super::values::{Cost, Fairness, Scheduler};
use crate::model::Model;

/// What to ask about a model. Each method is the flag of the same name, and takes the same words.
///
/// ```
/// let options = stabcheck::Options::new().scheduler("central").fairness("bounded:2").property("convergence");
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    setting: Setting,
    graph: GraphArgument,
    family: Option<Family>,
    pub(super) keep_going: bool,
    pub(super) measurement: Measurement,
    counts: bool,
    threads: Option<usize>,
    max_memory: Option<u64>,
    timeout: Option<Duration>,
    /// What is wrong with the first wrong option. It is reported once the options are used.
    mistake: Option<String>,
}

impl Options {
    /// All the model's properties, under the scheduler and fairness that it assumes.
    pub fn new() -> Self {
        Self::default()
    }

    /// `central`, `distributed`, `locally-central` or `synchronous`.
    pub fn scheduler(mut self, scheduler: &str) -> Self {
        self.setting.scheduler = self.parse(scheduler);
        self
    }

    /// `unfair`, `weak`, `strong`, `bounded:K` or `random`.
    pub fn fairness(mut self, fairness: &str) -> Self {
        self.setting.fairness = self.parse(fairness);
        self
    }

    /// The same as [`Self::scheduler`], with a typed value.
    pub fn with_scheduler(mut self, scheduler: Scheduler) -> Self {
        self.setting.scheduler = Some(scheduler.inner());
        self
    }

    /// The same as [`Self::fairness`], with a typed value.
    pub fn with_fairness(mut self, fairness: Fairness) -> Self {
        if fairness == Fairness::Bounded(0) {
            self.mistake.get_or_insert("the bound of `bounded:K` is at least 1".to_owned());
        }
        self.setting.fairness = Some(fairness.inner());
        self
    }

    /// Gives a parameter a number, or an expression such as `n-1`.
    pub fn set(mut self, parameter: &str, value: impl fmt::Display) -> Self {
        self.setting.set.retain(|(earlier, _)| earlier != parameter);
        self.setting.set.push((parameter.to_owned(), value.to_string()));
        self
    }

    /// Gives an input its values, in the order of the nodes or of the listed edges. One value serves for all.
    pub fn input(mut self, name: &str, values: impl IntoIterator<Item: fmt::Display>) -> Self {
        let values: Vec<_> = values.into_iter().map(|value| value.to_string()).collect();
        self.setting.inputs.push((name.to_owned(), values.join(",")));
        self
    }

    /// How far to follow a number without a bound. If it grows past this, what is not violated is undecided.
    pub fn max_value(mut self, most: i64) -> Self {
        self.setting.max_value = Some(most);
        self
    }

    /// Checks only this property of the model, and the others that are named or written.
    pub fn property(mut self, name: &str) -> Self {
        self.setting.properties.push(name.to_owned());
        self
    }

    /// Checks only this property, such as `always tokens >= 1`, and the others that are named or written.
    pub fn prove(mut self, property: &str) -> Self {
        self.setting.prove.push(property.to_owned());
        self
    }

    /// Keeps only the starts that satisfy a predicate.
    pub fn from(mut self, predicate: &str) -> Self {
        self.setting.from = Some(predicate.to_owned());
        self
    }

    /// Keeps only the starts with these values, such as `x=0,2,1`, or the one that a saved report shows.
    pub fn start(mut self, values: &str) -> Self {
        match crate::start::entries(values, std::path::Path::new("")) {
            Ok(entries) => self.setting.start.extend(entries),
            Err(why) => self.mistake = Some(crate::error::message(&why)),
        }
        self
    }

    /// Covers every set of at most so many Byzantine nodes, in place of the model's `assume`.
    pub fn byzantine(mut self, most: u32) -> Self {
        self.setting.fault_model.byzantine = Some(most);
        self
    }

    /// For one graph: makes this node Byzantine.
    pub fn byzantine_at(mut self, node: &str) -> Self {
        self.setting.fault_model.byzantine_at.push(node.to_owned());
        self
    }

    /// A Byzantine node shows all its neighbours the same values.
    pub fn broadcast(mut self) -> Self {
        self.setting.fault_model.lies = Some(stabcheck_lang::Lies::Broadcast);
        self
    }

    /// A Byzantine node may show each neighbour other values in the same step.
    pub fn equivocating(mut self) -> Self {
        self.setting.fault_model.lies = Some(stabcheck_lang::Lies::Equivocating);
        self
    }

    /// Runs the model under read/write atomicity, so that rules see stale copies of their neighbours.
    pub fn read_write(mut self) -> Self {
        self.setting.fault_model.atomicity = Some(stabcheck_lang::Atomicity::ReadWrite);
        self
    }

    /// For [`Model::sweep`]: a word that may follow `on`, in place of the model's own family.
    pub fn family(mut self, family: &str) -> Self {
        self.family = self.parse(family);
        self
    }

    /// For [`Model::sweep`]: goes on past the first violation, so that all the violating graphs are counted.
    pub fn keep_going(self) -> Self {
        Self { keep_going: true, ..self }
    }

    /// For [`Model::measure`]: what the time counts. The default is steps.
    pub fn cost(mut self, cost: Cost) -> Self {
        self.measurement.unit = cost.unit();
        self
    }

    /// For [`Model::measure`]: the widest interval allowed, relative to its lower end. The default is `1e-6`.
    pub fn precision(mut self, precision: f64) -> Self {
        match require_precision(precision) {
            Ok(precision) => self.measurement.precision = precision,
            Err(why) => self.mistake = Some(format!("for the precision, {why}")),
        }
        self
    }

    /// For [`Model::measure`]: fractions in place of intervals, on small instances.
    pub fn exact(mut self) -> Self {
        self.measurement.exact = true;
        self
    }

    /// For one graph: the root, by its name or number.
    pub fn root(mut self, node: impl fmt::Display) -> Self {
        self.graph.root = Some(node.to_string());
        self
    }

    /// For one graph: each node's identifier.
    pub fn ids(mut self, ids: &[usize]) -> Self {
        self.graph.ids = Some(ids.iter().map(usize::to_string).collect::<Vec<_>>().join(","));
        self
    }

    /// For one graph: runs a cycle or a chain against its default direction.
    pub fn reversed(mut self) -> Self {
        self.graph.reversed = true;
        self
    }

    /// For one graph: only the instance that is listed, whatever the other options leave open.
    pub fn as_listed(mut self) -> Self {
        self.graph.as_listed = true;
        self
    }

    /// For [`Model::check`]: counts the violations and the legitimate configurations, however long that takes.
    pub fn count(self) -> Self {
        Self { counts: true, ..self }
    }

    /// For [`Model::measure`]: the time until this predicate, in place of `legitimate`.
    pub fn until(mut self, predicate: &str) -> Self {
        self.setting.until = Some(predicate.to_owned());
        self
    }

    /// For one graph: how to read its file, such as `matrix`, where the content leaves a doubt.
    pub fn graph_format(mut self, format: &str) -> Self {
        self.graph.reading.format = self.parse(format);
        self
    }

    /// For one graph: the two columns of its file that hold the edges, such as `from,to` or `2,3`.
    pub fn columns(mut self, columns: &str) -> Self {
        self.graph.reading.columns = self.parse(columns);
        self
    }

    /// By default there is one for each core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// An instance that needs more bytes is undecided.
    pub fn max_memory(self, bytes: u64) -> Self {
        Self { max_memory: Some(bytes), ..self }
    }

    /// What is left after this long is undecided.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    fn parse<T: FromStr<Err: fmt::Display>>(&mut self, word: &str) -> Option<T> {
        let parsed = word.parse::<T>();
        if let Err(why) = &parsed {
            self.mistake.get_or_insert(why.to_string());
        }
        parsed.ok()
    }

    pub(super) fn scope(&self, up_to: usize) -> Scope {
        Scope { family: self.family, ..Scope::of(Graphs::Sizes(2..=up_to)) }
    }

    pub(super) fn graph(&self, text: &str) -> GraphArgument {
        GraphArgument { text: text.to_owned(), ..self.graph.clone() }
    }

    pub(super) fn question(&self, model: &Model) -> Result<Question> {
        if let Some(mistake) = &self.mistake {
            return Err(Error::input(mistake));
        }
        let mut resources = Resources::new(self.threads, self.max_memory, self.timeout);
        if self.counts {
            resources.wanted = Wanted::Counts;
        }
        model.question(&self.setting, &resources)
    }
}
