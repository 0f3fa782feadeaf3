//! What a library user asks.

use std::fmt;
use std::time::Duration;

use stabcheck_network::ReadOptions;
use stabcheck_results::Setting;
use stabcheck_verdict::Measurement;

use super::values::{Cost, Fairness, Scheduler};
use crate::error::{Error, Result};
use crate::graph::Graph;
use crate::measure::{DEFAULT_PRECISION, require_precision};
use crate::model::Model;
use crate::question::Question;
use crate::resources::Resources;
use crate::sweep::{Graphs, Scope};

/// What to ask about a model. Each method is the flag of the same name, and takes the same words.
///
/// ```
/// let options = stabcheck::Options::new().scheduler("central").fairness("bounded:2").property("convergence");
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    setting: Setting,
    scheduler: Option<String>,
    fairness: Option<String>,
    family: Option<String>,
    root: Option<String>,
    ids: Option<String>,
    reversed: bool,
    graph_format: Option<String>,
    columns: Option<String>,
    pub(super) keep_going: bool,
    cost: Cost,
    precision: Option<f64>,
    exact: bool,
    threads: Option<usize>,
    max_memory: Option<u64>,
    timeout: Option<Duration>,
}

impl Options {
    /// All the model's properties, under the scheduler and fairness that it assumes.
    pub fn new() -> Self {
        Self::default()
    }

    /// `central`, `distributed`, `locally-central` or `synchronous`.
    pub fn scheduler(self, scheduler: &str) -> Self {
        Self { scheduler: Some(scheduler.to_owned()), ..self }
    }

    /// `unfair`, `weak`, `strong`, `bounded:K` or `random`.
    pub fn fairness(self, fairness: &str) -> Self {
        Self { fairness: Some(fairness.to_owned()), ..self }
    }

    /// The same as [`Self::scheduler`], with a typed value.
    pub fn with_scheduler(self, scheduler: Scheduler) -> Self {
        self.scheduler(&scheduler.to_string())
    }

    /// The same as [`Self::fairness`], with a typed value.
    pub fn with_fairness(self, fairness: Fairness) -> Self {
        self.fairness(&fairness.to_string())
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

    /// Covers every set of at most so many Byzantine nodes, in place of the model's `assume`.
    pub fn byzantine(mut self, most: u32) -> Self {
        self.setting.fault_model.byzantine = Some(most);
        self
    }

    /// For one network: makes this node Byzantine.
    pub fn byzantine_at(mut self, node: &str) -> Self {
        self.setting.fault_model.byzantine_at.push(node.to_owned());
        self
    }

    /// Runs the model under read/write atomicity, so that rules see stale copies of their neighbours.
    pub fn read_write(mut self) -> Self {
        self.setting.fault_model.atomicity = Some(stabcheck_lang::Atomicity::ReadWrite);
        self
    }

    /// For [`Model::sweep`]: a word that may follow `on`, in place of the model's own family.
    pub fn family(self, family: &str) -> Self {
        Self { family: Some(family.to_owned()), ..self }
    }

    /// For [`Model::sweep`]: goes on past the first violation, so that all the violating graphs are counted.
    pub fn keep_going(self) -> Self {
        Self { keep_going: true, ..self }
    }

    /// For [`Model::measure`]: what the time counts. The default is steps.
    pub fn cost(self, cost: Cost) -> Self {
        Self { cost, ..self }
    }

    /// For [`Model::measure`]: the widest interval allowed, relative to its lower end. The default is `1e-6`.
    pub fn precision(self, precision: f64) -> Self {
        Self { precision: Some(precision), ..self }
    }

    /// For [`Model::measure`]: fractions in place of intervals, on small instances.
    pub fn exact(self) -> Self {
        Self { exact: true, ..self }
    }

    /// For one network: the root, by its name or number.
    pub fn root(self, node: impl fmt::Display) -> Self {
        Self { root: Some(node.to_string()), ..self }
    }

    /// For one network: each node's identifier.
    pub fn ids(self, ids: &[usize]) -> Self {
        Self { ids: Some(ids.iter().map(usize::to_string).collect::<Vec<_>>().join(",")), ..self }
    }

    /// For one network: runs a cycle or a chain against its default direction.
    pub fn reversed(self) -> Self {
        Self { reversed: true, ..self }
    }

    /// For one network: how to read its file, such as `matrix`, where the content leaves a doubt.
    pub fn graph_format(self, format: &str) -> Self {
        Self { graph_format: Some(format.to_owned()), ..self }
    }

    /// For one network: the two columns of its file that hold the edges, such as `from,to` or `2,3`.
    pub fn columns(self, columns: &str) -> Self {
        Self { columns: Some(columns.to_owned()), ..self }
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

    pub(super) fn measurement(&self) -> Result<Measurement> {
        let precision = require_precision(self.precision.unwrap_or(DEFAULT_PRECISION));
        let precision = precision.map_err(|why| Error::input(format!("for the precision, {why}")))?;
        Ok(Measurement { unit: self.cost.unit(), precision, exact: self.exact })
    }

    pub(super) fn scope(&self, up_to: usize) -> Result<Scope> {
        Ok(Scope { family: parse(&self.family)?, ..Scope::of(Graphs::Sizes(2..=up_to)) })
    }

    pub(super) fn graph(&self, argument: &str) -> Result<Graph> {
        let reading = ReadOptions {
            format: parse(&self.graph_format)?,
            columns: parse(&self.columns)?,
            ..ReadOptions::default()
        };
        let Self { reversed, root, ids, .. } = self.clone();
        Ok(Graph { argument: argument.to_owned(), reading, reversed, root, ids })
    }

    pub(super) fn question(&self, model: &Model) -> Result<Question> {
        let setting =
            Setting { scheduler: parse(&self.scheduler)?, fairness: parse(&self.fairness)?, ..self.setting.clone() };
        let question = Question::new(model, &setting, &Resources::new(self.threads, self.max_memory, self.timeout))?;
        let sources = &question.protocol.sources;
        Ok(question.with_notes(
            question.warnings.iter().map(|warning| warning.render(sources, stabcheck_report::Style::default().color)),
        ))
    }
}

fn parse<T: std::str::FromStr<Err: fmt::Display>>(word: &Option<String>) -> Result<Option<T>> {
    word.as_deref().map(str::parse).transpose().map_err(Error::input)
}
