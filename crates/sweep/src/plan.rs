//! The plan of a sweep: which instances of each graph to check, and how to run one check on them all.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use stabcheck_lang::{Diagnostic, Instance, Protocol};
use stabcheck_network::{Family, Instances, Network, Part, Visibility};
use stabcheck_results::{BUILT_IN_FOLDER, Coverage, Multiplier, Setting, Starts};
use stabcheck_verdict::{Budget, ResourceLimit};

use crate::header::{Header, checked};
use crate::journal::{Journal, Recalled, other_graphs};
use crate::queue::{InstanceStream, JobQueue, QueuedGraph, SweepEnd};
use crate::record::{Answer, GraphRecord, Totals};
use crate::revision::Flaw;
use crate::scope::{Graphs, Scope, Shard};
use crate::status::Census;
use crate::stream::{StreamInfo, StreamedGraph};
use crate::workers::{Entries, RunJob};
use crate::{stream, workers};
use stabcheck_decide::error::{Error, ErrorKind, Result, or_limit};
use stabcheck_decide::measure::Measuring;
use stabcheck_decide::question::Question;
use stabcheck_decide::{Engine, start};

#[derive(Clone)]
pub struct SweepPlan {
    pub question: Question,
    pub scope: Scope,
    /// What the protocol can tell apart. With `None`, no instance is skipped.
    visibility: Option<Visibility>,
    /// The same for its `requires` alone.
    requirements_visibility: Option<Visibility>,
    measuring: Option<Measuring>,
}

pub struct SweepResults {
    /// With notes on how the graphs were read.
    pub setting: Setting,
    pub summary: Totals,
    pub stopped: Option<ResourceLimit>,
}

/// What a sweep does with each instance, from any of its threads.
pub type InstanceCheck = Box<dyn Fn(&Question, Instance, &Budget) -> Result<Answer> + Send + Sync>;

impl SweepPlan {
    pub fn new(question: &Question, scope: &Scope) -> Result<Self> {
        if !question.setting.fault_model.byzantine_at.is_empty() {
            return Err(Error::input(
                "`--byzantine-at` names a node of one network, and a sweep renumbers its networks",
            )
            .note("Use `--byzantine 1`, and narrow it if need be, as with `--from 'not root.byzantine'`."));
        }
        let start = &question.setting.start;
        if !matches!(scope.graphs, Graphs::One(_)) && !start.iter().all(|entry| start::is_uniform(entry)) {
            return Err(Error::input(
                "`--start` has values for the nodes of one network, and a sweep renumbers its networks",
            )
            .note("Give each variable one value for all, or name the network with --graph."));
        }
        let protocol = &question.protocol;
        let node_order_use = question.node_order_use();
        // One given graph has its own node numbers, just as it has for `check`.
        if let Some(span) = node_order_use.filter(|_| !matches!(scope.graphs, Graphs::One(_))) {
            let error =
                Diagnostic::error(span, "this depends on how the nodes are numbered, and a sweep tries one numbering")
                    .help("say it of every node, as in `for p in nodes`, or give one network with `--graph`");
            return Err(Error::diagnostic(error, &protocol.sources));
        }
        let requirements = Protocol {
            variables: Vec::new(),
            rules: Vec::new(),
            starts: None,
            legitimate: None,
            properties: Vec::new(),
            marks: Vec::new(),
            assumed: Vec::new(),
            ..Protocol::clone(protocol)
        };
        // The reference engine is a second opinion on the choice of instances too. The values of a start may be
        // ports or nodes, which the analysis of the model does not see.
        let reduces = question.resources.reduce && start.is_empty() && question.resources.engine != Engine::Reference;
        let plan = Self {
            question: question.with_resources(question.resources.for_sweep()),
            scope: scope.clone(),
            measuring: None,
            visibility: (reduces && node_order_use.is_none()).then(|| protocol.visibility()),
            requirements_visibility: requirements
                .node_order_use_on_any_graph()
                .is_none()
                .then(|| requirements.visibility()),
        };
        if let Graphs::Sizes(sizes) = &scope.graphs {
            plan.family().count(*sizes.end()).map_err(Error::network)?;
        }
        Ok(plan)
    }

    pub(crate) fn measuring(self, measuring: &Measuring) -> Self {
        Self { measuring: Some(measuring.clone()), ..self }
    }

    fn checked(&self) -> Vec<String> {
        checked(&self.question, self.measuring.as_ref())
    }

    fn family(&self) -> Family {
        self.scope.family.unwrap_or(self.question.protocol.family)
    }

    pub fn coverage(&self) -> Coverage {
        let Scope { graphs, ports, shard, .. } = &self.scope;
        Coverage {
            family: matches!(graphs, Graphs::Sizes(_)).then(|| self.family()),
            given_ports: *ports == stabcheck_network::Ports::Given,
            has_direction: self.question.protocol.family.is_reversible(),
            shard: (*shard != Shard::WHOLE).then_some((shard.index, shard.count)),
            assumptions: self.question.protocol.assumptions.clone(),
            starts: Starts::of(&self.question.protocol),
            ..Coverage::default()
        }
    }

    /// The instances to check, unless the model is not meant for the graph.
    pub fn instances(&self, graph: &Network) -> Option<Instances> {
        let own = self.question.protocol.family;
        // An undirected family has one numbering for both sides of a node, whatever the model allows.
        let family = if own.is_directed() && !self.family().is_directed() { Family::Graphs } else { own };
        let instances = |visibility| {
            let coverage = stabcheck_network::Coverage {
                family,
                roles: self.question.roles(),
                ports: self.scope.ports,
                visibility,
            };
            stabcheck_network::instances(graph, &coverage)
        };
        let is_outside = |family: Family| family.contains(graph).is_err();
        if self.scope.file().is_some() && self.scope.family.is_some_and(is_outside) {
            return None;
        }
        if !self.question.setting.force {
            // A failure, or the end of the budget, is left for the instance's own turn to report.
            let may_be_met = |network: Network| {
                self.question.resources.stopped().is_some()
                    || self
                        .question
                        .unmet_requirement(&network, &self.question.resources.budget)
                        .map_or(true, |unmet| unmet.is_none())
            };
            let has_requirements = !self.question.protocol.requires.is_empty() || !self.question.ceilings.is_empty();
            if is_outside(own) || (has_requirements && !instances(self.requirements_visibility).any(may_be_met)) {
                return None;
            }
        }
        Some(instances(self.visibility))
    }

    /// Visits the graphs that the model is meant for, one by one, for work too slight to share out.
    pub fn each_graph(&self, mut visit: impl FnMut(&Network, Instances) -> Result<()>) -> Result<()> {
        for streamed in stream::open(&self.scope, &self.question)?.0 {
            let graph = streamed?.graph;
            self.question.resources.check_cancelled()?;
            self.instances(&graph).map_or(Ok(()), |instances| visit(&graph, instances))?;
        }
        Ok(())
    }

    /// Runs `check` on every instance that the journal, if there is one, has no answer for.
    pub fn run(&self, keep_going: bool, journal: Option<&Path>, check: InstanceCheck) -> Result<SweepResults> {
        let resources = &self.question.resources;
        let (stream, info) = stream::open(&self.scope, &self.question)?;
        let header = Header::new(&self.question, &self.scope, keep_going, self.measuring.as_ref());
        let flaw = Flaw::of(&self.question.protocol, &header);
        let open = |path| Journal::open(path, &header, flaw.as_ref(), &resources.budget);
        let (mut writer, recalled) = journal.map(open).transpose()?.unzip();
        let Recalled { graphs: decided, note } = recalled.unwrap_or_default();
        // A shard that is killed still tells `merge` how many graphs there are.
        if let (Some(writer), Some(counts)) = (&mut writer, &info.counts) {
            writer.begin(counts)?;
        }
        let mut maker = EntryMaker { plan: self.clone(), decided, journal: journal.map(Path::to_owned) };
        let entries = stream.map(move |streamed| maker.entry(streamed?));
        let mut results = self.work_through(Box::new(entries), &info, keep_going, writer, check)?;
        results.setting.notes.extend(note);
        Ok(results)
    }

    /// Checks only the graphs at the `incomplete` positions, and counts them among those `recorded`.
    pub(crate) fn complete(
        &self,
        recorded: BTreeMap<u64, GraphRecord>,
        incomplete: BTreeSet<u64>,
        keep_going: bool,
        check: InstanceCheck,
    ) -> Result<SweepResults> {
        let (stream, info) = stream::open(&self.scope, &self.question)?;
        let last = incomplete.last().max(recorded.keys().last()).copied();
        let mut maker = EntryMaker { plan: self.clone(), decided: recorded, journal: None };
        let entries = stream.zip(0..).take_while(move |(_, position)| Some(*position) <= last);
        let entries = entries.filter_map(move |(streamed, position)| {
            let is_wanted = incomplete.contains(&position) || maker.decided.contains_key(&position);
            is_wanted.then(|| maker.entry(streamed?))
        });
        self.work_through(Box::new(entries), &info, keep_going, None, check)
    }

    fn work_through(
        &self,
        entries: Entries,
        info: &StreamInfo,
        keep_going: bool,
        journal: Option<Journal>,
        check: InstanceCheck,
    ) -> Result<SweepResults> {
        let run_job = run_job(self.question.clone(), self.checked().len(), check);
        let resources = &self.question.resources;
        let summary = Totals::new(self.checked().into_iter());
        let queue = JobQueue::new(summary, resources.threads, keep_going, journal);
        let total = info.counts.as_ref().map(|counts| counts.own.values().sum());
        let status = Census::new(total, self.second_listing());
        workers::run(queue, entries, run_job, resources, status, |queue| self.conclude(queue, info))
    }

    /// Each graph's instances again, only to be counted. Nothing is read before the first is asked for.
    fn second_listing(&self) -> Option<Box<dyn Iterator<Item = InstanceStream>>> {
        if self.scope.is_piped() {
            return None;
        }
        let reader = self.clone();
        let opened = std::iter::once_with(move || stream::open(&reader.scope, &reader.question));
        let graphs = opened.flatten().flat_map(|(stream, _)| stream).flatten();
        let plan = self.clone();
        Some(Box::new(
            graphs.map(move |it| Box::new(plan.instances(&it.graph).into_iter().flatten()) as InstanceStream),
        ))
    }

    fn conclude(&self, queue: &mut JobQueue, info: &StreamInfo) -> Result<SweepResults> {
        let (mut stopped, is_exhausted) = match queue.end.replace(SweepEnd::Exhausted) {
            Some(SweepEnd::Failed(error)) => return Err(error),
            Some(SweepEnd::ResourceLimit(stopped)) => (Some(stopped), false),
            Some(SweepEnd::Violation) => (None, false),
            Some(SweepEnd::Exhausted) | None => (None, true),
        };
        let counts = info.counts.clone().or_else(|| is_exhausted.then(|| info.streamed()));
        if let Some(Err(full)) =
            queue.journal.take().map(|journal| journal.close(counts.as_ref().filter(|_| info.counts.is_none())))
        {
            stopped = Some(full);
        }
        let mut summary = std::mem::take(&mut queue.summary);
        summary.close(counts.as_ref().map(|counts| &counts.own));
        if is_exhausted && self.scope.shard == Shard::WHOLE {
            require_graphs(&summary, &self.question)?;
        }
        Ok(SweepResults { setting: self.question.with_notes(info.notes()).setting, summary, stopped })
    }
}

/// Runs the check on each network that the model's `requires` allows. A limit leaves its properties undecided.
pub fn run_job(question: Question, properties: usize, check: InstanceCheck) -> RunJob {
    Box::new(move |network, budget| {
        let answer = match question.admitted_instance(network, budget) {
            Ok(Some(instance)) => match check(&question, instance, budget) {
                // A failure in some configuration already names its instance.
                Err(error) if error.kind == ErrorKind::ModelFailure => return Err(error),
                answer => answer,
            },
            Ok(None) => Ok(Answer::excluded()),
            Err(error) => Err(error),
        };
        let answer = or_limit(answer).map_err(|error| error.note(format!("On {}", network.arguments())))?;
        Ok(answer.unwrap_or_else(|stopped| Answer::undecided(stopped, properties)))
    })
}

/// Turns graphs into entries for the queue, with what the journal already knows.
struct EntryMaker {
    plan: SweepPlan,
    decided: BTreeMap<u64, GraphRecord>,
    journal: Option<PathBuf>,
}

impl EntryMaker {
    fn entry(&mut self, StreamedGraph { graph, place, ends_size }: StreamedGraph) -> Result<QueuedGraph> {
        match (self.decided.remove(&place.position), &self.journal) {
            (Some(record), Some(path)) if record.place != place => Err(other_graphs(path, place.position)),
            (Some(record), _) => Ok(QueuedGraph { record, instances: None, ends_size }),
            (None, _) => {
                let instances = self.plan.instances(&graph);
                let reductions = instances.as_ref().map(Instances::reductions).unwrap_or_default();
                let varied = instances.as_ref().map(Instances::visible_parts).unwrap_or_default();
                let instances = instances.map(|instances| Box::new(instances) as InstanceStream);
                Ok(QueuedGraph {
                    record: GraphRecord { reductions, varied, ..GraphRecord::new(place) },
                    instances,
                    ends_size,
                })
            }
        }
    }
}

/// A sweep of nothing proves nothing.
pub fn require_graphs(summary: &Totals, question: &Question) -> Result<()> {
    if summary.total(|size| size.graphs) > 0 {
        return Ok(());
    }
    let error = Error::input("the sweep covers no network, so nothing was checked");
    let model = &question.setting.model;
    let family = question.protocol.family;
    Err(match summary.total(|size| size.skipped) {
        0 => error.note("The family has no graph of these sizes."),
        _ => error.note(format!("Every graph is outside the family of {model}, which is {family}, or its `requires`.")),
    })
}

/// The places in the model that make a sweep try several port numberings, or several orders of identifiers.
pub fn multipliers(question: &Question, summary: &Totals) -> Vec<Multiplier> {
    if summary.total(|size| size.instances) <= summary.total(|size| size.graphs - size.untried) {
        return Vec::new();
    }
    let sources = &question.protocol.sources;
    let sightings = question.protocol.sightings();
    let mut multipliers = Vec::new();
    for (part, span) in [(Part::Ports, sightings.ports), (Part::Identifiers, sightings.ids)] {
        if let Some(span) = span.filter(|_| summary.varied.contains(&part)) {
            let source = &sources[span.source as usize];
            let line = 1 + source.text[..span.start as usize].matches('\n').count();
            let file = source.name.strip_prefix(BUILT_IN_FOLDER).unwrap_or(&source.name);
            multipliers.push(Multiplier { part, place: format!("{file}:{line}"), text: span.text(sources).to_owned() });
        }
    }
    multipliers
}
