//! The graphs of a sweep, lazily and in a fixed order, and how many there are.

use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use stabcheck_network::{Family, Network, Reading, Readings};

use super::record::{Census, Place, hash};
use super::scope::{Graphs, Scope, Shard};
use crate::error::{Error, Result};
use crate::resources::Resources;

/// The most sentences on how a file was read.
const NOTES: usize = 5;

pub struct Listed {
    pub graph: Network,
    pub place: Place,
    /// Whether the shard's later graphs are all larger.
    pub ends_size: bool,
}

pub type Stream = Box<dyn Iterator<Item = Result<Listed>> + Send>;

/// What is known of a stream.
#[derive(Default)]
pub struct Listing {
    /// Known beforehand, except for a pipe.
    pub census: Option<Census>,
    seen: Arc<Mutex<Seen>>,
}

#[derive(Default)]
struct Seen {
    census: Census,
    notes: Vec<String>,
}

/// The graphs of the scope's shard.
pub fn open(scope: &Scope, family: Family, resources: &Resources) -> Result<(Stream, Listing)> {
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
    let (stream, mut listing) = start()?;
    for listed in stream {
        listed?;
        if resources.stopped().is_some() {
            return start();
        }
    }
    listing.census = Some(listing.streamed());
    Ok((start()?.0, listing))
}

fn generate(family: Family, sizes: RangeInclusive<usize>, shard: Shard) -> Result<(Stream, Listing)> {
    let (mut census, mut spans, mut first) = (Census::default(), Vec::new(), 0);
    for nodes in sizes {
        let end = first + family.count(nodes).map_err(Error::network)?;
        census.graphs.insert(nodes, end - first);
        census.own.insert(nodes, shard.among(end) - shard.among(first));
        spans.push((nodes, first, end));
        first = end;
    }
    let stream = spans.into_iter().flat_map(move |(nodes, first, end)| {
        let graphs = family.graphs(nodes).into_iter().flatten().zip(first..);
        graphs.filter(move |(_, position)| shard.owns(*position)).map(move |(graph, position)| {
            let place = Place { position, nodes, hash: hash(0, &graph) };
            Ok(Listed { graph, place, ends_size: position + shard.count as u64 >= end })
        })
    });
    Ok((Box::new(stream), Listing { census: Some(census), ..Listing::default() }))
}

fn read(readings: Readings, shard: Shard) -> (Stream, Listing) {
    let listing = Listing::default();
    let seen = listing.seen.clone();
    let stream = readings.zip(0..).filter_map(move |(reading, position)| match reading {
        Ok(reading) => lock(&seen).add(reading, position, shard).map(Ok),
        Err(error) => Some(Err(Error::network(error))),
    });
    (Box::new(stream), listing)
}

impl Seen {
    fn add(&mut self, reading: Reading, position: u64, shard: Shard) -> Option<Listed> {
        for note in reading.assumed.iter().map(ToString::to_string).chain(reading.warnings) {
            if self.notes.len() < NOTES && !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        let (nodes, graph) = (reading.network.nodes(), reading.network);
        self.census.hash = hash(self.census.hash, &graph);
        *self.census.graphs.entry(nodes).or_default() += 1;
        *self.census.own.entry(nodes).or_default() += u64::from(shard.owns(position));
        let place = Place { position, nodes, hash: hash(0, &graph) };
        shard.owns(position).then_some(Listed { graph, place, ends_size: false })
    }
}

impl Listing {
    /// The graphs read so far.
    pub fn streamed(&self) -> Census {
        lock(&self.seen).census.clone()
    }

    pub fn notes(&self) -> Vec<String> {
        lock(&self.seen).notes.clone()
    }
}

fn lock(seen: &Mutex<Seen>) -> MutexGuard<'_, Seen> {
    seen.lock().unwrap_or_else(PoisonError::into_inner)
}
