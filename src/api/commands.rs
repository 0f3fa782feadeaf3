//! What a library user can do with a model.

use stabcheck_results::Report as Found;
use stabcheck_sweep::{check_graph, measure_graph, sweep};

use super::error::Result;
use super::measurement::Measurement;
use super::options::Options;
use super::report::Report;
use crate::model::Model;

impl Model {
    /// Checks the properties on one graph: a shape such as `ring:5`, an edge list, or a file. That covers each
    /// choice of identifiers, root, ports and direction that the options leave open.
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
        let graph = options.graph(graph);
        let check = graph.admit(&question).and_then(|(question, graph)| check_graph(&question, &graph));
        Report::new(&question, check.map(|check| Found::Check(Box::new(check))))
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
        let scope = options.scope(up_to);
        let question = options.question(self)?;
        let sweep = sweep(&question, &scope, options.keep_going, None);
        Report::new(&question, sweep.map(|sweep| Found::Sweep(Box::new(sweep))))
    }

    /// The stabilization time on the slowest instance of one graph. If a budget runs out, that is an error of the kind
    /// [`ResourceLimit`](crate::ErrorKind::ResourceLimit).
    ///
    /// ```
    /// use stabcheck::{Model, Options};
    ///
    /// let times = Model::load("herman")?.measure("ring:3", &Options::new().exact())?;
    /// assert_eq!(times.worst().exact().as_deref(), Some("4/3"));
    /// # Ok::<(), stabcheck::Error>(())
    /// ```
    pub fn measure(&self, graph: &str, options: &Options) -> Result<Measurement> {
        let (question, graph) = options.graph(graph).admit(&options.question(self)?)?;
        Measurement::new(&question, measure_graph(&question, &graph, options.measurement)?)
    }
}
