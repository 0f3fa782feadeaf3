//! What a sweep learns from one instance, from one graph, and from them all.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hasher;

use fnv::FnvHasher;
use serde::{Deserialize, Serialize};
use stabcheck_network::{MAX_NODES, Network, Part, Reduction};
use stabcheck_results::{Listed, Size, Tally, Verdict};
use stabcheck_verdict::{Method, ResourceLimit, Statistics};

use crate::learnt::Learnt;
use crate::revision::REVISION;

/// The most instances that a report lists as violating, or as undecided.
const LISTED: usize = 300;
/// A network with more nodes takes the room of several in those lists, so that they stay small.
const LISTED_NODES: usize = 64;

fn has_room(listed: usize, network: &Network) -> bool {
    listed * network.nodes().div_ceil(LISTED_NODES) < LISTED
}

/// The answer on one instance.
#[derive(Default)]
pub struct Answer {
    /// Whether `requires` rules the instance out.
    pub excluded: bool,
    pub verdicts: Verdicts,
    /// Why something is undecided.
    pub stopped: Option<ResourceLimit>,
    pub learnt: Learnt,
    /// The vacuity probes, by position, that are known not to be met here.
    pub unmet: Vec<usize>,
    pub statistics: Statistics,
}

impl Answer {
    pub fn excluded() -> Self {
        Self { excluded: true, ..Self::default() }
    }

    pub fn undecided(why: ResourceLimit, properties: usize) -> Self {
        Self {
            verdicts: Verdicts(vec![Verdict::Undecided; properties]),
            stopped: Some(why),
            learnt: Learnt { has_other_doubt: true, ..Learnt::default() },
            ..Self::default()
        }
    }

    /// Whether the graph's later instances no longer matter.
    pub fn settles_graph(&self) -> bool {
        self.verdicts.any(Verdict::Violated) || self.learnt.settles_graph()
    }
}

/// A verdict for each property. A journal has them as letters, such as `hhv`.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Verdicts(pub Vec<Verdict>);

impl Verdicts {
    pub fn any(&self, verdict: Verdict) -> bool {
        self.0.contains(&verdict)
    }

    fn names(&self, verdict: Verdict, tallies: &[Tally]) -> Vec<String> {
        let named = self.0.iter().zip(tallies).filter(|(found, _)| **found == verdict);
        named.map(|(_, tally)| tally.name.clone()).collect()
    }
}

impl From<Verdicts> for String {
    fn from(verdicts: Verdicts) -> Self {
        let letter = |verdict| match verdict {
            Verdict::Holds => 'h',
            Verdict::Undecided => 'u',
            Verdict::Violated => 'v',
        };
        verdicts.0.into_iter().map(letter).collect()
    }
}

impl TryFrom<String> for Verdicts {
    type Error = &'static str;

    fn try_from(letters: String) -> Result<Self, Self::Error> {
        let verdict = |letter| match letter {
            'h' => Ok(Verdict::Holds),
            'u' => Ok(Verdict::Undecided),
            'v' => Ok(Verdict::Violated),
            _ => Err("a verdict is h, u or v"),
        };
        letters.chars().map(verdict).collect::<Result<_, _>>().map(Self)
    }
}

/// A graph's place in a sweep.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// From 0, among the graphs of all shards.
    pub position: u64,
    pub nodes: usize,
    /// A hash of the graph, by which a journal notices another stream.
    pub hash: u32,
}

impl Place {
    /// Roughly what so many networks of this size take in memory.
    pub fn bytes_of(self, networks: usize) -> usize {
        const BYTES_PER_NODE: usize = 150;
        networks * self.nodes.min(MAX_NODES) * BYTES_PER_NODE
    }
}

/// Chains a graph, its inputs and its ports onto the hash of earlier graphs. It is the same on every machine and in
/// every version, since journals keep it.
pub fn hash(earlier: u32, graph: &Network) -> u32 {
    let mut hasher = FnvHasher::default();
    hasher.write(&earlier.to_le_bytes());
    for ports in graph.outs.iter().chain(&graph.ins) {
        ports.iter().chain([&usize::MAX]).for_each(|&node| hasher.write(&(node as u32).to_le_bytes()));
    }
    graph.inputs.words().for_each(|word| hasher.write(format!("{word},").as_bytes()));
    if graph.reversed {
        hasher.write(b"reversed");
    }
    (hasher.finish() >> 32) as u32 ^ hasher.finish() as u32
}

/// A hash of a whole instance, with its root and identifiers.
pub fn fingerprint(network: &Network) -> u32 {
    let mut hasher = FnvHasher::default();
    for &number in network.root.iter().chain(network.ids.iter().flatten()) {
        hasher.write(&(number as u32).to_le_bytes());
    }
    hash(hasher.finish() as u32, network)
}

#[derive(Serialize, Deserialize)]
pub struct ListedInstance {
    pub network: Network,
    pub verdicts: Verdicts,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// The answers on a graph's instances, in order, up to the first that settles it.
#[derive(Default, Serialize, Deserialize)]
pub struct GraphRecord {
    pub place: Place,
    /// How many were checked: 0 if the graph is outside the model's family or its `requires`.
    pub instances: u64,
    /// Each property's worst verdict over the instances.
    pub verdicts: Verdicts,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub violation: Option<ListedInstance>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub undecided: Vec<ListedInstance>,
    /// Why some of the graph's instances were skipped.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reductions: Vec<Reduction>,
    /// The vacuity probes, by position, that are known not to be met in any of its instances.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unmet: Vec<usize>,
    /// The [`REVISION`] of the version that checked it.
    #[serde(default)]
    pub revision: u32,
    #[serde(default, skip_serializing_if = "Learnt::is_empty")]
    pub learnt: Learnt,
    #[serde(skip)]
    pub from_journal: bool,
    /// The parts in which its instances differ.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub varied: Vec<Part>,
    /// For each property, how many of the instances each method decided.
    #[serde(skip)]
    pub methods: Vec<BTreeMap<Method, u64>>,
}

impl GraphRecord {
    pub fn new(place: Place) -> Self {
        Self { place, revision: REVISION, ..Self::default() }
    }

    pub fn add(&mut self, network: Network, answer: Answer) {
        if answer.excluded {
            return;
        }
        if self.instances == 0 {
            self.unmet = answer.unmet;
            self.learnt = answer.learnt;
        } else {
            self.learnt.add(answer.learnt);
            self.unmet.retain(|probe| answer.unmet.contains(probe));
        }
        self.instances += 1;
        self.methods.resize_with(answer.verdicts.0.len(), BTreeMap::new);
        for ((methods, verdict), &method) in
            self.methods.iter_mut().zip(&answer.verdicts.0).zip(&answer.statistics.methods)
        {
            if *verdict != Verdict::Undecided {
                *methods.entry(method).or_default() += 1;
            }
        }
        self.verdicts.0.resize(answer.verdicts.0.len(), Verdict::Holds);
        for (worst, verdict) in self.verdicts.0.iter_mut().zip(&answer.verdicts.0) {
            *worst = (*worst).max(*verdict);
        }
        if answer.verdicts.any(Verdict::Violated) {
            self.violation = Some(ListedInstance { network, verdicts: answer.verdicts, reason: None });
        } else if let Some(stopped) = answer.stopped.filter(|_| has_room(self.undecided.len(), &network)) {
            self.undecided.push(ListedInstance {
                network,
                verdicts: answer.verdicts,
                reason: Some(stopped.to_string()),
            });
        }
    }

    /// Roughly its bytes in a map, whose nodes may be half empty.
    pub fn memory(&self) -> usize {
        let listed = self.undecided.len() + usize::from(self.violation.is_some()) + self.learnt.networks();
        2 * size_of::<Self>() + self.place.bytes_of(listed)
    }

    /// Whether it lists an instance for its worst verdict, as every record that a sweep wrote does.
    pub fn is_consistent(&self) -> bool {
        let violated = self.verdicts.any(Verdict::Violated);
        violated == self.violation.is_some()
            && (violated || self.verdicts.any(Verdict::Undecided) == self.is_undecided())
    }

    /// Whether no larger budget could say more.
    pub fn is_final(&self) -> bool {
        !self.is_undecided() || self.learnt.holds_within()
    }

    pub fn is_undecided(&self) -> bool {
        self.violation.is_none() && !self.undecided.is_empty()
    }
}

/// How many graphs of each size a stream has, in all its shards.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GraphCounts {
    pub graphs: BTreeMap<usize, u64>,
    /// Those of this shard.
    pub own: BTreeMap<usize, u64>,
    /// A hash of a file's graphs.
    pub hash: u32,
}

/// The records of a sweep's graphs, added in the order of the stream.
#[derive(Debug, Default)]
pub struct Totals {
    pub sizes: BTreeMap<usize, Size>,
    pub tallies: Vec<Tally>,
    /// The first is the sweep's first violation.
    pub violating: Vec<Listed>,
    pub undecided: Vec<Listed>,
    pub reductions: BTreeSet<Reduction>,
    pub varied: BTreeSet<Part>,
    /// The vacuity probes that no graph has met; absent before the first graph.
    pub unmet: Option<Vec<usize>>,
    /// How many graphs an earlier run checked.
    pub from_journal: u64,
    pub methods: Vec<BTreeMap<Method, u64>>,
    /// By size.
    pub learnt: BTreeMap<usize, Learnt>,
    pub statistics: Statistics,
}

impl Totals {
    pub fn new(properties: impl Iterator<Item = String>) -> Self {
        Self { tallies: properties.map(|name| Tally { name, ..Tally::default() }).collect(), ..Self::default() }
    }

    pub fn add(&mut self, record: GraphRecord) {
        let nodes = record.place.nodes;
        let size = self.size(nodes);
        if record.instances == 0 {
            size.skipped += 1;
            return;
        }
        size.graphs += 1;
        size.instances = size.instances.saturating_add(record.instances);
        size.violating += u64::from(record.violation.is_some());
        size.undecided += u64::from(record.is_undecided());

        // Nothing is said to hold on a violating graph, whose later instances were not checked.
        for (tally, verdict) in self.tallies.iter_mut().zip(&record.verdicts.0) {
            tally.holding += u64::from(*verdict == Verdict::Holds && record.violation.is_none());
            tally.violating += u64::from(*verdict == Verdict::Violated);
        }
        self.unmet.get_or_insert_with(|| record.unmet.clone()).retain(|probe| record.unmet.contains(probe));
        self.reductions.extend(record.reductions);
        self.varied.extend(record.varied);
        self.from_journal += u64::from(record.from_journal);
        self.methods.resize_with(self.tallies.len(), BTreeMap::new);
        for (sums, counts) in self.methods.iter_mut().zip(record.methods) {
            for (method, count) in counts {
                *sums.entry(method).or_default() += count;
            }
        }
        let (list, instances, verdict) = match record.violation {
            Some(instance) => (&mut self.violating, vec![instance], Verdict::Violated),
            None => (&mut self.undecided, record.undecided, Verdict::Undecided),
        };
        for ListedInstance { network, verdicts, reason } in instances {
            if has_room(list.len(), &network) {
                list.push(Listed { network, properties: verdicts.names(verdict, &self.tallies), reason });
            }
        }
        self.learn(nodes, record.learnt);
    }

    /// Adds the summary of further instances of the same one graph.
    pub fn add_instances(&mut self, others: Self) {
        for (nodes, size) in others.sizes {
            self.size(nodes).undecided |= size.undecided;
        }
        self.undecided.extend(others.undecided);
        for (nodes, learnt) in others.learnt {
            self.learn(nodes, learnt);
        }
    }

    fn learn(&mut self, nodes: usize, learnt: Learnt) {
        match self.learnt.entry(nodes) {
            Entry::Occupied(mut known) => known.get_mut().add(learnt),
            Entry::Vacant(unknown) => {
                unknown.insert(learnt);
            }
        }
    }

    /// What was learnt of all the sizes together.
    pub fn take_learnt(&mut self) -> Learnt {
        let mut sizes = std::mem::take(&mut self.learnt).into_values();
        let mut all = sizes.next().unwrap_or_default();
        sizes.for_each(|size| all.add(size));
        all
    }

    pub fn add_statistics(&mut self, statistics: &Statistics) {
        self.statistics.explored = self.statistics.explored.max(statistics.explored);
        for reduction in &statistics.reductions {
            if !self.statistics.reductions.contains(reduction) {
                self.statistics.reductions.push(reduction.clone());
                self.statistics.reductions.sort();
            }
        }
    }

    /// Counts as untried, and so undecided, the graphs that were not reached. Without totals, every count is a lower bound.
    pub fn close(&mut self, totals: Option<&BTreeMap<usize, u64>>) {
        let Some(totals) = totals else { return self.sizes.values_mut().for_each(|size| size.cut_short = true) };
        for (&nodes, total) in totals.iter().filter(|(_, total)| **total > 0) {
            let size = self.size(nodes);
            let unreached = total.saturating_sub(size.graphs + size.skipped);
            size.graphs += unreached;
            size.undecided += unreached;
            size.untried += unreached;
        }
    }

    pub fn total(&self, count: impl Fn(&Size) -> u64) -> u64 {
        self.sizes.values().map(count).fold(0, u64::saturating_add)
    }

    fn size(&mut self, nodes: usize) -> &mut Size {
        self.sizes.entry(nodes).or_insert_with(|| Size { nodes, ..Size::default() })
    }
}
