//! The graphs of a sweep, lazily and in a fixed order, and how many there are.

use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use stabcheck_network::{Family, Network, Reading, Readings};

use super::record::{GraphCounts, Place, hash};
use super::scope::{Graphs, Scope, Shard};
use crate::error::{Error, Result};
use crate::resources::Resources;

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
pub fn open(scope: &Scope, family: Family, resources: &Resources) -> Result<(Stream, StreamInfo)> {
    let file = match &scope.graphs {
        Graphs::Sizes(sizes) => return generate(family, sizes.clone(), scope.shard),
        Graphs::File(file) | Graphs::One(file) => file,
    };
    let start = || {
        let readings = match scope.graphs {
            Graphs::One(_) => scope.reading.load(file, family).map(Readings::from),
            Graphs::File(_) | Graphs::Sizes(_) => scope.reading.load_all(file, family),
        };
        Ok(read(readings.map_err(Error::network)?, scope.shard))
    };
    if scope.is_piped() {
        return start();
    }
    // A file is read twice, so that a bad line is met before any work and the totals are known.
    let (stream, mut info) = start()?;
    for streamed in stream {
        streamed?;
        if resources.stopped().is_some() {
            return start();
        }
    }
    info.counts = Some(info.streamed());
    Ok((start()?.0, info))
}

fn generate(family: Family, sizes: RangeInclusive<usize>, shard: Shard) -> Result<(Stream, StreamInfo)> {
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
        let graphs = family.graphs(nodes).into_iter().flatten().zip(first..);
        graphs.filter(move |(_, position)| shard.owns(*position)).map(move |(graph, position)| {
            let place = Place { position, nodes, hash: hash(0, &graph) };
            Ok(StreamedGraph { graph, place, ends_size: position + shard.count as u64 >= end })
        })
    });
    Ok((Box::new(stream), StreamInfo { counts: Some(counts), ..StreamInfo::default() }))
}

fn read(readings: Readings, shard: Shard) -> (Stream, StreamInfo) {
    let info = StreamInfo::default();
    let read_so_far = info.read_so_far.clone();
    let stream = readings.zip(0..).filter_map(move |(reading, position)| match reading {
        Ok(reading) => lock(&read_so_far).add(reading, position, shard).map(Ok),
        Err(error) => Some(Err(Error::network(error))),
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

fn lock(read_so_far: &Mutex<ReadSoFar>) -> MutexGuard<'_, ReadSoFar> {
    read_so_far.lock().unwrap_or_else(PoisonError::into_inner)
}
