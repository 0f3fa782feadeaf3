//! What the commands that take a model share: compiling it, watching the work, and writing the report.

use std::path::Path;
use std::sync::Arc;

use stabcheck_decide::graph::{Graph, GraphArgument};
use stabcheck_decide::{Error, Question, Resources, Result};
use stabcheck_results::{Report, Setting};
use stabcheck_sweep::{Scope, SweepPlan};
use stabcheck_verdict::ResourceLimit;

use super::exit::Exit;
use super::flags::OutputArgs;
use super::terminal;
use super::watch::Watchdog;
use crate::model::Model;
use crate::range::{self, ForEachNetwork, RangeRun};

/// A model that compiled, while the work on it is watched.
pub struct Session<'a> {
    path: &'a Path,
    model: Model,
    setting: Setting,
    /// With each parameter that varies at its first value.
    pub question: Question,
    watch: Watchdog,
}

impl<'a> Session<'a> {
    pub fn new(path: &'a Path, setting: Setting, resources: &Resources) -> Result<Self> {
        let watch = Watchdog::start(resources);
        let model = Model::load_from(Path::new(""), path)?;
        let question = model.question(&range::first(&setting), resources)?;
        Ok(Self { path, model, setting, question, watch })
    }

    pub fn require_single_values(&self, what: &str) -> Result<()> {
        range::varying(&self.setting).first().map_or(Ok(()), |&at| {
            let (name, values) = &self.setting.set[at];
            Err(Error::input(format!("{what} takes one value for each parameter, and {name} is {values}")))
        })
    }

    pub fn load(&self, graph: &GraphArgument) -> Result<Graph> {
        let loaded = graph.load(&self.question)?;
        loaded.warnings.iter().for_each(|warning| self.watch.say(&terminal::warning(warning)));
        Ok(loaded)
    }

    pub fn on_graph(
        self,
        graph: &GraphArgument,
        output: &OutputArgs,
        run: impl Fn(&Question, &Graph) -> Result<Report>,
    ) -> Result<Exit> {
        self.prepare(output, &[Path::new(&graph.text)])?;
        let loaded = self.load(graph)?;
        self.finish(&|visit| visit(&loaded.listed), output, |question| {
            let (question, graph) = loaded.admit(question)?;
            run(&question, &graph)
        })
    }

    pub fn on_scope(
        self,
        scope: &Scope,
        journal: Option<&Path>,
        output: &OutputArgs,
        run: impl Fn(&Question) -> Result<Report>,
    ) -> Result<Exit> {
        let inputs = Vec::from_iter(journal.into_iter().chain(scope.file()));
        if journal.is_some() {
            self.require_single_values("a journal")?;
        }
        if scope.is_piped() {
            self.require_single_values("a sweep of graphs from a pipe")?;
        }
        self.prepare(output, &inputs)?;
        let first = self.question.clone();
        self.finish(&|visit| SweepPlan::new(&first, scope)?.each_graph(|graph, _| visit(graph)), output, run)
    }

    /// Runs the command, or a table of them if parameters vary, and writes the report.
    pub fn finish(
        self,
        networks: ForEachNetwork,
        output: &OutputArgs,
        run: impl Fn(&Question) -> Result<Report>,
    ) -> Result<Exit> {
        let Self { model, setting, question, watch, .. } = self;
        let resources = question.resources.clone();
        let result = if range::varying(&setting).is_empty() {
            run(&question)
        } else {
            match RangeRun::new(model, &setting, question.clone(), networks) {
                Ok(table) => return run_table(table, watch, output, &resources, run),
                Err(error) => Err(error),
            }
        };
        drop(watch);
        let mut report = question.or_unanswered(result)?;
        resources.afford_traces(&mut report);
        output.write(report, &resources)
    }

    /// Finds what would keep the report from being written, and sees that one is even if the work never returns.
    pub fn prepare(&self, output: &OutputArgs, inputs: &[&Path]) -> Result<()> {
        output.prepare(&[&[self.path], inputs].concat())?;
        output.options()?.validate(&self.question.protocol).map_err(Error::input)?;
        let output = output.clone();
        let question = self.question.clone();
        self.watch.if_abandoned(move |stopped| output.write(question.unanswered(stopped), &question.resources));
        Ok(())
    }
}

fn run_table(
    table: RangeRun,
    watch: Watchdog,
    output: &OutputArgs,
    resources: &Resources,
    run: impl Fn(&Question) -> Result<Report>,
) -> Result<Exit> {
    let table = Arc::new(table);
    let write = {
        let table = table.clone();
        let output = output.clone();
        let resources = resources.clone();
        move |stopped: Option<&ResourceLimit>| {
            let (report, is_wrong) = table.take_report(stopped)?;
            output.write(report, &resources).map(|exit| if is_wrong { Exit::BadInput } else { exit })
        }
    };
    let write_so_far = write.clone();
    watch.if_abandoned(move |stopped| write_so_far(Some(stopped)));
    table.run(run);
    drop(watch);
    write(resources.stopped().as_ref())
}
