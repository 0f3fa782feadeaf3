//! The public face of the library. It takes the command line's words, and shows no inner type.

use std::fmt;
use std::time::Duration;

use stabcheck_network::ReadOptions;
use stabcheck_report::Style;

use crate::error::{Error, Result};
use crate::graph::Graph;
use crate::model::Model;
use crate::question::{Ask, Question};
use crate::resources::Resources;
use crate::sweep::Scope;

/// What to ask about a model. Each method is the flag of the same name, and takes the same words.
///
/// ```
/// let options = stabcheck::Options::new().scheduler("central").fairness("bounded:2").property("convergence");
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    ask: Ask,
    scheduler: Option<String>,
    fairness: Option<String>,
    family: Option<String>,
    root: Option<String>,
    ids: Option<String>,
    reversed: bool,
    graph_format: Option<String>,
    columns: Option<String>,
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

    /// Gives a parameter a number, or an expression such as `n-1`.
    pub fn set(mut self, parameter: &str, value: impl fmt::Display) -> Self {
        self.ask.set.retain(|(earlier, _)| earlier != parameter);
        self.ask.set.push((parameter.to_owned(), value.to_string()));
        self
    }

    /// Checks only this property of the model, and the others that are named or written.
    pub fn property(mut self, name: &str) -> Self {
        self.ask.properties.push(name.to_owned());
        self
    }

    /// Checks only this property, such as `always tokens >= 1`, and the others that are named or written.
    pub fn prove(mut self, property: &str) -> Self {
        self.ask.prove.push(property.to_owned());
        self
    }

    /// Keeps only the starts that satisfy a predicate.
    pub fn from(mut self, predicate: &str) -> Self {
        self.ask.from = Some(predicate.to_owned());
        self
    }

    /// For [`Model::sweep`]: a word that may follow `on`, in place of the model's own family.
    pub fn family(self, family: &str) -> Self {
        Self { family: Some(family.to_owned()), ..self }
    }

    /// For [`Model::check`]: the root, by its name or number.
    pub fn root(self, node: impl fmt::Display) -> Self {
        Self { root: Some(node.to_string()), ..self }
    }

    /// For [`Model::check`]: each node's identifier.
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

    fn graph(&self, argument: &str) -> Result<Graph> {
        let reading = ReadOptions { format: parse(&self.graph_format)?, columns: parse(&self.columns)? };
        let Self { reversed, root, ids, .. } = self.clone();
        Ok(Graph { argument: argument.to_owned(), reading, reversed, root, ids })
    }

    fn question(&self, model: &Model) -> Result<Question> {
        let ask = Ask { scheduler: parse(&self.scheduler)?, fairness: parse(&self.fairness)?, ..self.ask.clone() };
        let question = Question::new(model, &ask, &Resources::new(self.threads, self.max_memory, self.timeout))?;
        let sources = &question.protocol.sources;
        Ok(question.with_notes(question.warnings.iter().map(|warning| warning.render(sources, false))))
    }
}

fn parse<T: std::str::FromStr<Err: fmt::Display>>(word: &Option<String>) -> Result<Option<T>> {
    word.as_deref().map(str::parse).transpose().map_err(Error::input)
}

impl Model {
    /// Checks the properties on one network: a shape such as `ring:5`, an edge list, or a file.
    ///
    /// ```
    /// use stabcheck::{Model, Options, Verdict};
    ///
    /// let source = "
    ///     protocol stuck on rings
    ///     var x: bool
    ///     rule fall when x { x := false }
    ///     legitimate when all(p.x for p in nodes)";
    /// let report = Model::from_source("stuck", source).check("0>1,1>0", &Options::new())?;
    /// assert_eq!(report.verdict(), Verdict::Violated);
    /// # Ok::<(), stabcheck::Error>(())
    /// ```
    pub fn check(&self, graph: &str, options: &Options) -> Result<Report> {
        let question = options.question(self)?;
        let graph = options.graph(graph)?;
        let check = graph.admit(&question).and_then(|(question, network)| question.check_with_caveats(&network));
        Report::new(&question, check.map(|check| stabcheck_report::Report::Check(Box::new(check))))
    }

    /// Checks the properties on every network of 2 to `up_to` nodes, under every port numbering,
    /// root and identifier order. It ends at the first violation, which is on a smallest network.
    ///
    /// ```
    /// use stabcheck::{Model, Options, Verdict};
    ///
    /// let options = Options::new().prove("always tokens >= 1");
    /// assert_eq!(Model::load("fair-token")?.sweep(3, &options)?.verdict(), Verdict::Holds);
    /// # Ok::<(), stabcheck::Error>(())
    /// ```
    pub fn sweep(&self, up_to: usize, options: &Options) -> Result<Report> {
        let scope = Scope { family: parse(&options.family)?, ..Scope::sizes(2..=up_to) };
        let question = options.question(self)?;
        let sweep = question.sweep(&scope, false, None);
        Report::new(&question, sweep.map(|sweep| stabcheck_report::Report::Sweep(Box::new(sweep))))
    }
}

/// Nothing that was skipped or cut short is said to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verdict {
    /// On everything that was asked about.
    Holds,
    /// On some network; the report shows how.
    Violated,
    /// No violation was found, but a budget ran out, or another property ended the sweep.
    Undecided,
}

/// What a check or a sweep found. It displays as the command line prints it, counterexample included.
#[derive(Clone)]
#[must_use]
pub struct Report {
    whole: stabcheck_report::Report,
    properties: Vec<(String, stabcheck_report::Verdict)>,
}

impl Report {
    fn new(question: &Question, result: Result<stabcheck_report::Report>) -> Result<Self> {
        let mut whole = question.or_unanswered(result)?;
        question.resources.afford_traces(&mut whole);
        let verdicts = match &whole {
            stabcheck_report::Report::Check(check) => {
                check.findings.iter().map(stabcheck_report::Verdict::of).collect()
            }
            stabcheck_report::Report::Sweep(sweep) => {
                sweep.properties.iter().map(|tally| sweep.verdict_of(tally)).collect()
            }
            _ => vec![stabcheck_report::Verdict::Undecided; question.protocol.properties.len()],
        };
        let names = question.protocol.properties.iter().map(|property| property.name.clone());
        Ok(Self { properties: names.zip(verdicts).collect(), whole })
    }

    /// Of all the properties together.
    pub fn verdict(&self) -> Verdict {
        self.whole.status().shown().map_or(Verdict::Undecided, public)
    }

    /// Whether the verdict is [`Verdict::Holds`]; made for `assert!(report.holds(), "{report}")`.
    pub fn holds(&self) -> bool {
        self.verdict() == Verdict::Holds
    }

    /// Of one property, if it was checked. One that was written in place is named by its text.
    pub fn verdict_of(&self, property: &str) -> Option<Verdict> {
        self.properties.iter().find(|(name, _)| name == property).map(|(_, verdict)| public(*verdict))
    }

    /// What `--json` prints, with every count and counterexample. `stabcheck replay` reads it.
    pub fn to_json(&self) -> String {
        self.whole.json()
    }

    /// What `--html` writes.
    pub fn to_html(&self) -> String {
        self.whole.html()
    }
}

fn public(verdict: stabcheck_report::Verdict) -> Verdict {
    match verdict {
        stabcheck_report::Verdict::Holds => Verdict::Holds,
        stabcheck_report::Verdict::Violated => Verdict::Violated,
        stabcheck_report::Verdict::Undecided => Verdict::Undecided,
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.whole.text(Style { color: false, width: 100, full: false }))
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
