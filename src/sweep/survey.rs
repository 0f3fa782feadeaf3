//! Putting one question to every instance of a stream of graphs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use stabcheck_lang::{Diagnostic, Instance, Protocol};
use stabcheck_network::{Family, Instances, Network, Visibility};
use stabcheck_report::{Coverage, Setting};
use stabcheck_verdict::{Budget, Stopped};

use super::board::{Board, End, Entry};
use super::journal::{Journal, other_graphs};
use super::record::{Answer, GraphRecord, Summary};
use super::scope::{Graphs, Scope, Shard};
use super::{Header, stream, workers};
use crate::error::{Error, Result};
use crate::question::Question;

#[derive(Clone)]
pub struct Survey {
    pub question: Question,
    pub scope: Scope,
    /// What the protocol can tell apart, and what its `requires` can.
    visibility: Visibility,
    requirements_visibility: Visibility,
}

pub struct Surveyed {
    /// With notes on how the graphs were read.
    pub setting: Setting,
    pub summary: Summary,
    pub stopped: Option<Stopped>,
}

impl Survey {
    pub fn new(question: &Question, scope: &Scope) -> Result<Self> {
        let protocol = &question.protocol;
        if let Some(span) = protocol.node_order_use() {
            let error =
                Diagnostic::error(span, "this depends on how the nodes are numbered, and a sweep tries one numbering")
                    .help("say it of every node, as in `for p in nodes`, or use `check` on one network");
            return Err(Error::rendered(error.render(&protocol.sources, true)));
        }
        let requirements = Protocol {
            variables: Vec::new(),
            rules: Vec::new(),
            starts: None,
            legitimate: None,
            properties: Vec::new(),
            marks: Vec::new(),
            ..Protocol::clone(protocol)
        };
        let (visibility, requirements_visibility) = (protocol.visibility(), requirements.visibility());
        let survey = Self { question: question.clone(), scope: scope.clone(), visibility, requirements_visibility };
        if let Graphs::Sizes(sizes) = &scope.graphs {
            survey.family().count(*sizes.end()).map_err(Error::input)?;
        }
        Ok(survey)
    }

    pub fn family(&self) -> Family {
        self.scope.family.unwrap_or(self.question.protocol.family)
    }

    pub fn coverage(&self) -> Coverage {
        let Scope { graphs, ports, shard, .. } = &self.scope;
        Coverage {
            family: matches!(graphs, Graphs::Sizes(_)).then(|| self.family()),
            given_ports: *ports == stabcheck_network::Ports::Given,
            shard: (*shard != Shard::WHOLE).then_some((shard.index, shard.count)),
            missing_shards: Vec::new(),
            assumptions: self.question.protocol.assumptions.clone(),
        }
    }

    /// The instances to check, unless the model is not meant for the graph.
    pub fn instances(&self, graph: &Network) -> Option<Instances> {
        let own = self.question.protocol.family;
        // An undirected family has one numbering for both sides of a node, whatever the model allows.
        let family = if own.is_directed() && !self.family().is_directed() { Family::Graphs } else { own };
        let instances = |visibility| {
            let (roles, ports) = (self.question.roles(), self.scope.ports);
            stabcheck_network::instances(graph, &stabcheck_network::Coverage { family, roles, ports, visibility })
        };
        let is_outside = |family: Family| family.contains(graph).is_err();
        if self.scope.file().is_some() && self.scope.family.is_some_and(is_outside) {
            return None;
        }
        if !self.question.setting.origin.force {
            let is_met =
                |network: Network| self.question.unmet_requirement(&network).map_or(true, |unmet| unmet.is_none());
            let has_requirements = !self.question.protocol.requires.is_empty();
            if is_outside(own) || (has_requirements && !instances(Some(self.requirements_visibility)).any(is_met)) {
                return None;
            }
        }
        Some(instances(self.question.resources.reduce.then_some(self.visibility)))
    }

    /// The instance on a network that [`Self::instances`] gave, unless `requires` rules it out.
    pub fn instance(&self, network: &Network) -> Result<Option<Instance>> {
        if !self.question.setting.origin.force && self.question.unmet_requirement(network)?.is_some() {
            return Ok(None);
        }
        self.question.instantiate(network).map(Some)
    }

    /// Visits the graphs that the model is meant for, one by one, for work too slight to share out.
    pub fn each_graph(&self, mut visit: impl FnMut(&Network, Instances) -> Result<()>) -> Result<()> {
        for listed in stream::open(&self.scope, self.family(), &self.question.resources)?.0 {
            let graph = listed?.graph;
            self.question.resources.go_on()?;
            self.instances(&graph).map_or(Ok(()), |instances| visit(&graph, instances))?;
        }
        Ok(())
    }

    pub fn run(
        &self,
        keep_going: bool,
        journal: Option<&Path>,
        ask: impl Fn(&Question, Instance, &Budget) -> Result<Answer> + Send + Sync + 'static,
    ) -> Result<Surveyed> {
        let (stream, listing) = stream::open(&self.scope, self.family(), &self.question.resources)?;
        let (mut writer, decided) = match journal {
            Some(path) => {
                Journal::open(path, &Header::new(self, keep_going)).map(|(writer, old)| (Some(writer), old))?
            }
            None => (None, BTreeMap::new()),
        };
        // A shard that is killed still tells `merge` how many graphs there are.
        if let (Some(writer), Some(census)) = (&mut writer, &listing.census) {
            writer.begin(census)?;
        }
        let mut lister = Lister { survey: self.clone(), decided, journal: journal.map(Path::to_owned) };
        let entries = stream.map(move |listed| lister.entry(listed?));

        let survey = self.clone();
        let probe = Box::new(move |network: &Network, budget: &Budget| {
            let answer =
                |instance: Option<_>| instance.map_or(Ok(Answer::excluded()), |it| ask(&survey.question, it, budget));
            survey.instance(network).and_then(answer).map_err(|error| error.note(format!("On {}", network.arguments())))
        });
        let resources = &self.question.resources;
        let summary = Summary::new(self.question.protocol.properties.iter().map(|property| property.name.clone()));
        let board = Board::new(summary, resources.threads, keep_going, writer);
        let total = listing.census.as_ref().map(|census| census.own.values().sum());
        workers::run(
            board,
            entries,
            probe,
            resources,
            |board| status(board, total),
            |board| self.conclude(board, &listing),
        )
    }

    fn conclude(&self, board: &mut Board, listing: &stream::Listing) -> Result<Surveyed> {
        let (mut stopped, is_exhausted) = match board.end.replace(End::Exhausted) {
            Some(End::Failed(error)) => return Err(error),
            Some(End::Stopped(stopped)) => (Some(stopped), false),
            Some(End::Violation) => (None, false),
            Some(End::Exhausted) | None => (None, true),
        };
        let census = listing.census.clone().or_else(|| is_exhausted.then(|| listing.streamed()));
        if let Some(Err(full)) =
            board.journal.take().map(|journal| journal.close(census.as_ref().filter(|_| listing.census.is_none())))
        {
            stopped = Some(full);
        }
        let mut summary = std::mem::take(&mut board.summary);
        summary.close(census.as_ref().map(|census| &census.own));
        if is_exhausted && self.scope.shard == Shard::WHOLE {
            require_graphs(&summary, &self.question)?;
        }
        Ok(Surveyed { setting: self.question.with_notes(listing.notes()).setting, summary, stopped })
    }
}

/// Turns graphs into entries for the board, with what the journal already knows.
struct Lister {
    survey: Survey,
    decided: BTreeMap<u64, GraphRecord>,
    journal: Option<PathBuf>,
}

impl Lister {
    fn entry(&mut self, stream::Listed { graph, place, ends_size }: stream::Listed) -> Result<Entry> {
        match (self.decided.remove(&place.position), &self.journal) {
            (Some(record), Some(path)) if record.place != place => Err(other_graphs(path, place.position)),
            (Some(record), _) => Ok(Entry { record, resumed: true, instances: None, ends_size }),
            (None, _) => {
                let instances = self.survey.instances(&graph);
                Ok(Entry { record: GraphRecord::new(place), resumed: false, instances, ends_size })
            }
        }
    }
}

/// A sweep of nothing proves nothing.
pub fn require_graphs(summary: &Summary, question: &Question) -> Result<()> {
    if summary.total(|size| size.graphs) > 0 {
        return Ok(());
    }
    let error = Error::input("the sweep covers no network, so nothing was checked");
    let (model, family) = (&question.setting.model, question.protocol.family);
    Err(match summary.total(|size| size.skipped) {
        0 => error.note("The family has no graph of these sizes."),
        _ => error.note(format!("Every graph is outside the family of {model}, which is {family}, or its `requires`.")),
    })
}

fn status(board: &Board, total: Option<u64>) -> String {
    let done = board.summary.total(|size| size.graphs + size.skipped);
    let total = total.map_or_else(String::new, |total| format!(" of {total}"));
    let violating = match board.summary.total(|size| size.violating) {
        0 => String::new(),
        violating => format!(", {violating} violating"),
    };
    format!("{done}{total} graphs, {} instances{violating}", board.answered)
}
