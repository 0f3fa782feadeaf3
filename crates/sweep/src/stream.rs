//! The graphs of a sweep, lazily and in a fixed order, and how many there are.

use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex};

use stabcheck_network::{Family, Network, Reading, Readings};

use crate::record::{GraphCounts, Place, hash};
use crate::scope::{Graphs, Scope, Shard};
use stabcheck_decide::error::{Error, Result};
use stabcheck_decide::lock;
use stabcheck_decide::question::Question;

/// A report keeps at most this many notes on how a file was read.
const NOTES: usize = 5;

pub struct StreamedGraph {
    pub graph: Network,
    pub place: Place,
    /// Whether the shard's later graphs are all larger.
    pub ends_size: bool,
}

pub type Stream = Box<dyn Iterator<Item = Result<StreamedGraph>> + Send>;

/// How many graphs a stream has, and what reading it has shown so far.
#[derive(Default)]
pub struct StreamInfo {
    /// Known beforehand, except for a pipe.
    pub counts: Option<GraphCounts>,
    read_so_far: Arc<Mutex<ReadSoFar>>,
}

#[derive(Default)]
struct ReadSoFar {
    counts: GraphCounts,
    notes: Vec<String>,
}

/// The graphs of the scope's shard.
pub fn open(scope: &Scope, question: &Question) -> Result<(Stream, StreamInfo)> {
    let family = scope.family.unwrap_or(question.protocol.family);
    let file = match &scope.graphs {
        Graphs::Sizes(sizes) => return generate(family, sizes.clone(), scope.shard, question.clone()),
        Graphs::File(file) | Graphs::One(file) => file,
    };
    let options = question.inputs.reading(&scope.reading);
    let start = || {
        let readings = match scope.graphs {
            Graphs::One(_) => options.load(file, family).map(Readings::from),
            Graphs::File(_) | Graphs::Sizes(_) => options.load_all(file, family),
        };
        Ok(read(readings.map_err(Error::network)?, scope.shard, question.clone()))
    };
    if scope.is_piped() {
        return start();
    }
    // A file is read twice, so that a bad line is met before any work and the totals are known.
    let (stream, mut info) = start()?;
    for streamed in stream {
        streamed?;
        if question.resources.stopped().is_some() {
            return start();
        }
    }
    info.counts = Some(info.streamed());
    Ok((start()?.0, info))
}

fn generate(
    family: Family,
    sizes: RangeInclusive<usize>,
    shard: Shard,
    question: Question,
) -> Result<(Stream, StreamInfo)> {
    if let Some((name, _)) =
        question.setting.inputs.iter().find(|(_, list)| stabcheck_network::listed_values(list).len() > 1)
    {
        return Err(Error::input(format!("--input {name} lists values for one graph, and a family has many"))
            .note("Give one value for all, name the graph with --graph, or leave it out to try every value."));
    }
    let mut counts = GraphCounts::default();
    let mut spans = Vec::new();
    let mut first = 0;
    for nodes in sizes {
        let end = first + family.count(nodes).map_err(Error::network)?;
        counts.graphs.insert(nodes, end - first);
        counts.own.insert(nodes, shard.among(end) - shard.among(first));
        spans.push((nodes, first, end));
        first = end;
    }
    let stream = spans.into_iter().flat_map(move |(nodes, first, end)| {
        let question = question.clone();
        let graphs = family.graphs(nodes).into_iter().flatten().zip(first..);
        graphs.filter(move |(_, position)| shard.owns(*position)).map(move |(graph, position)| {
            let mut reading = Reading::from(graph);
            question.inputs.give(&mut reading)?;
            let graph = reading.network;
            let place = Place { position, nodes, hash: hash(0, &graph) };
            Ok(StreamedGraph { graph, place, ends_size: position + shard.count as u64 >= end })
        })
    });
    Ok((Box::new(stream), StreamInfo { counts: Some(counts), ..StreamInfo::default() }))
}

fn read(readings: Readings, shard: Shard, question: Question) -> (Stream, StreamInfo) {
    let info = StreamInfo::default();
    let read_so_far = info.read_so_far.clone();
    let with_inputs = move |mut reading: Reading| {
        question.inputs.give(&mut reading)?;
        reading.warnings.extend(question.inputs.left_open(&reading.network));
        Ok(reading)
    };
    let readings = readings.map(move |reading| reading.map_err(Error::network).and_then(&with_inputs));
    let stream = readings.zip(0..).filter_map(move |(reading, position)| {
        reading.map(|reading| lock(&read_so_far).add(reading, position, shard)).transpose()
    });
    (Box::new(stream), info)
}

impl ReadSoFar {
    fn add(&mut self, reading: Reading, position: u64, shard: Shard) -> Option<StreamedGraph> {
        for note in reading.assumed.iter().map(ToString::to_string).chain(reading.warnings) {
            if self.notes.len() < NOTES && !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        let graph = reading.network;
        let nodes = graph.nodes();
        self.counts.hash = hash(self.counts.hash, &graph);
        *self.counts.graphs.entry(nodes).or_default() += 1;
        *self.counts.own.entry(nodes).or_default() += u64::from(shard.owns(position));
        let place = Place { position, nodes, hash: hash(0, &graph) };
        shard.owns(position).then_some(StreamedGraph { graph, place, ends_size: false })
    }
}

impl StreamInfo {
    /// The graphs read so far.
    pub fn streamed(&self) -> GraphCounts {
        lock(&self.read_so_far).counts.clone()
    }

    pub fn notes(&self) -> Vec<String> {
        lock(&self.read_so_far).notes.clone()
    }
}
