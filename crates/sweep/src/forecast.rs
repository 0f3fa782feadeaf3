//! How much work a check or a sweep would be, from counting its instances and trying a few.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use stabcheck_decide::check::{decide, search_time};
use stabcheck_decide::graph::{Graph, MOST_INSTANCES};
use stabcheck_decide::{Error, Question, Result};
use stabcheck_lang::Instance;
use stabcheck_network::Network;
use stabcheck_verdict::{Budget, Finding, Method};

use crate::plan::SweepPlan;
use crate::scope::{Graphs, Scope};

/// The instances of so many graphs of a size are counted, and stand for the rest.
const COUNTED_GRAPHS: u64 = 100;
/// Listing more graphs than this takes seconds, so only the first, which are the sparsest, are looked at.
const LISTED_GRAPHS: u64 = 2_000_000;
/// The counted graphs fall into so many groups, by their edges, and one instance of each is tried.
const TRIALS: usize = 3;
const TRIAL_TIME: Duration = Duration::from_secs(1);

/// For one graph, or for all those of a size.
#[derive(Default)]
pub struct Forecast {
    pub nodes: usize,
    pub graphs: u64,
    pub instances: f64,
    pub precision: Precision,
    /// The last instance that was tried, which has the most edges.
    pub largest: Option<Instance>,
    /// Those that decided something in a trial, and the search if an estimate rests on it.
    pub methods: BTreeSet<Method>,
    pub seconds: f64,
    /// Whether some instance is too large for a search, and was not proved in its trial. It then takes longer.
    pub is_beyond_search: bool,
}

/// Of a count of instances.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Precision {
    #[default]
    Exact,
    About,
    AtLeast,
}

/// One instance of a graph, and how many it stands for.
struct Sample {
    network: Network,
    instances: f64,
}

pub fn forecast_graph(question: &Question, graph: &Graph) -> Result<Forecast> {
    let mut forecast = Forecast { nodes: graph.listed.nodes(), graphs: 1, ..Forecast::default() };
    let instances = forecast.count(graph.instances(question));
    forecast.add_trials(question, &[Sample { network: graph.listed.clone(), instances }])?;
    Ok(forecast)
}

pub fn forecast_size(question: &Question, nodes: usize) -> Result<Forecast> {
    let plan = SweepPlan::new(question, &Scope::of(Graphs::Sizes(nodes..=nodes)))?;
    let family = question.protocol.family;
    let graphs = family.count(nodes).map_err(Error::network)?;
    let stride = graphs.min(LISTED_GRAPHS).div_ceil(COUNTED_GRAPHS).max(1);
    let precision = match stride {
        1 => Precision::Exact,
        _ if graphs <= LISTED_GRAPHS => Precision::About,
        _ => Precision::AtLeast,
    };
    let mut forecast = Forecast { nodes, graphs, precision, ..Forecast::default() };
    let listed = family.graphs(nodes).into_iter().flatten().take(LISTED_GRAPHS as usize);
    let counted: Vec<_> = listed.step_by(stride as usize).collect();
    let stands_for = graphs as f64 / counted.len() as f64;
    let mut samples = Vec::new();
    for graph in counted {
        question.resources.check_cancelled()?;
        let Some(mut instances) = plan.instances(&graph).map(Iterator::peekable) else { continue };
        if let Some(network) = instances.peek().cloned() {
            samples.push(Sample { network, instances: stands_for * forecast.count(instances) });
        }
    }
    forecast.add_trials(question, &samples)?;
    Ok(forecast)
}

impl Forecast {
    fn count(&mut self, instances: impl Iterator<Item = Network>) -> f64 {
        let count = instances.take(MOST_INSTANCES as usize + 1).count();
        if count > MOST_INSTANCES as usize {
            self.precision = Precision::AtLeast;
        }
        count as f64
    }

    fn add_trials(&mut self, question: &Question, samples: &[Sample]) -> Result<()> {
        for group in samples.chunks(samples.len().div_ceil(TRIALS).max(1)) {
            let instances: f64 = group.iter().map(|sample| sample.instances).sum();
            self.instances += instances;
            self.seconds += instances * self.trial(question, &group[group.len() / 2].network)?;
        }
        // Instances run side by side.
        self.seconds /= self.instances.clamp(1.0, question.resources.threads as f64);
        Ok(())
    }

    /// The seconds that one instance takes: as timed, or else as a search is estimated.
    fn trial(&mut self, question: &Question, network: &Network) -> Result<f64> {
        question.resources.install(|budget| {
            let Some(instance) = question.admitted_instance(network, budget)? else { return Ok(0.0) };
            self.largest = Some(instance.clone());
            let started = Instant::now();
            let (checked, _) =
                decide(question, &instance, &Budget { deadline: Some(started + TRIAL_TIME), ..budget.clone() })?;
            let spent = started.elapsed();
            let is_open = |finding: &Finding| matches!(finding, Finding::Undecided(_));
            let decided = checked.findings.iter().zip(checked.statistics.methods).filter(|(it, _)| !is_open(it));
            self.methods.extend(decided.map(|(_, method)| method));
            if spent < TRIAL_TIME && !checked.findings.iter().any(is_open) {
                return Ok(spent.as_secs_f64());
            }
            let estimate = search_time(question, &instance, budget);
            self.is_beyond_search |= estimate.is_none();
            self.methods.extend(estimate.map(|_| Method::Search));
            Ok(estimate.unwrap_or_default().max(spent).as_secs_f64())
        })
    }
}
