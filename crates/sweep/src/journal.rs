//! The journal of a sweep: a header, and then a line of JSON for each finished instance and graph.
//!
//! Each line is written whole as soon as it is known, so a killed process tears the last at most.

use std::collections::{BTreeMap, HashMap};
use std::fs::{File, OpenOptions, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use stabcheck_network::Network;
use stabcheck_results::Verdict;
use stabcheck_verdict::{Budget, DecidingLimit, ResourceLimit};

use crate::header::Header;
use crate::learnt::Learnt;
use crate::record::{Answer, GraphCounts, GraphRecord, Place, Verdicts, fingerprint};
use crate::revision::{Flaw, REVISION};
use stabcheck_decide::MIB;
use stabcheck_decide::error::{Error, Result};

const LONGEST_LINE: u64 = 64 * MIB;
/// What the loss of the whole machine may cost.
const SYNC_EVERY: Duration = Duration::from_secs(30);
/// How often reading looks at the budget. A short journal is read whatever the budget.
const LINES_BETWEEN_CHECKS: u64 = 4096;
/// Roughly what one instance of an unfinished graph takes in memory.
const INSTANCE_BYTES: usize = 100;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum JournalLine<H = Header, G = GraphRecord> {
    Journal(H),
    /// The header again, once a version that reads the model in a later edition has resumed the sweep.
    Upgrade(H),
    Instance(InstanceLine),
    Graph(G),
    #[serde(rename = "census")]
    GraphCounts(GraphCounts),
}

/// Its graph, its number among that graph's instances, its verdicts unless `requires` rules it out, and
/// its fingerprint, since another version may number the instances otherwise. Revision 0 wrote none.
/// Then comes whatever else was learnt from it, and the revision, if that is 2 or later.
#[derive(Serialize, Deserialize)]
struct InstanceLine(
    Place,
    u64,
    Option<Verdicts>,
    #[serde(default)] Option<u32>,
    #[serde(default)] Option<Box<Learnt>>,
    #[serde(default)] Option<u32>,
);

impl InstanceLine {
    fn revision(&self) -> u32 {
        let Self(.., fingerprint, _, revision) = self;
        revision.unwrap_or(u32::from(fingerprint.is_some()))
    }

    fn memory(&self) -> usize {
        let Self(place, .., learnt, _) = self;
        INSTANCE_BYTES + learnt.as_ref().map_or(0, |learnt| size_of::<Learnt>() + place.bytes_of(learnt.networks()))
    }
}

/// The finished instances of a graph that is not finished, by their numbers.
struct Partial {
    place: Place,
    instances: HashMap<u64, InstanceLine>,
}

/// What a journal holds.
pub struct Contents {
    pub header: Header,
    pub graphs: BTreeMap<u64, GraphRecord>,
    /// Absent if the stream's length never became known.
    pub counts: Option<GraphCounts>,
    /// The decided instances of the graphs that are not decided yet.
    instances: HashMap<u64, Partial>,
    /// Roughly the bytes that all this takes.
    pub memory: usize,
}

/// The graphs that need not be checked again.
#[derive(Default)]
pub struct Recalled {
    pub graphs: BTreeMap<u64, GraphRecord>,
    /// Says why others must be, although the journal has a result for them.
    pub note: Option<String>,
}

/// A journal that a sweep is adding to.
pub struct Journal {
    path: PathBuf,
    file: File,
    synced: Instant,
    counts: Option<GraphCounts>,
    instances: HashMap<u64, Partial>,
}

impl Contents {
    pub fn load(path: &Path, budget: &Budget) -> Result<Self> {
        let file = File::open(path).map_err(|cause| Error::file("read", path, cause))?;
        Self::read(BufReader::new(file), path, budget)?.0.ok_or_else(|| not_a_journal(path))
    }

    /// The whole lines, if there are any, and the torn one after them.
    pub fn read(mut reader: impl BufRead, path: &Path, budget: &Budget) -> Result<(Option<Self>, Vec<u8>)> {
        let mut contents: Option<Self> = None;
        let mut bytes = Vec::new();
        for number in 1_u64.. {
            let damaged = |cause: &dyn std::fmt::Display| {
                Error::input(format!("{}:{number}: the journal is damaged: {cause}", path.display()))
                    .note("Delete that line to have its work redone.")
            };
            if let Some(contents) = contents.as_ref().filter(|_| number % LINES_BETWEEN_CHECKS == 0) {
                let within = budget.check_cancelled().and_then(|()| budget.afford(contents.memory as u128));
                within.map_err(|why| Error::undecided(why).note(format!("While reading {}", path.display())))?;
            }
            bytes.clear();
            let read = reader.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut bytes);
            if read.map_err(|cause| Error::file("read", path, cause))? as u64 == LONGEST_LINE {
                return Err(if contents.is_some() { damaged(&"the line is too long") } else { not_a_journal(path) });
            }
            let Some(text) = bytes.strip_suffix(b"\n") else { break };
            let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
            match (&mut contents, serde_json::from_slice(text)) {
                (Some(_), _) if text.trim_ascii().is_empty() => {}
                (Some(contents), Ok(line)) => contents.add(line).map_err(|cause| damaged(&cause))?,
                (Some(_), Err(cause)) => return Err(damaged(&cause)),
                (None, Ok(JournalLine::Journal(header))) if header.sweep().is_some() => {
                    contents = Some(Self {
                        header,
                        graphs: BTreeMap::new(),
                        counts: None,
                        instances: HashMap::new(),
                        memory: 0,
                    });
                }
                (None, _) => return Err(not_a_journal(path)),
            }
        }
        Ok((contents, bytes))
    }

    fn add(&mut self, line: JournalLine) -> Result<(), &'static str> {
        let check = |place: Place, verdicts: Option<&Verdicts>| {
            if !self.header.shard.owns(place.position) {
                Err("the graph is another shard's")
            } else if verdicts.is_some_and(|verdicts| verdicts.0.len() != self.header.checked.len()) {
                Err("there must be one verdict for each property")
            } else {
                Ok(())
            }
        };
        match line {
            JournalLine::Journal(_) => {
                return Err("a second journal begins here; give `merge` each as a file of its own");
            }
            JournalLine::Upgrade(header) => self.header.upgrade(header),
            JournalLine::Instance(line) => {
                let InstanceLine(place, index, ref verdicts, ..) = line;
                let bytes = line.memory();
                check(place, verdicts.as_ref())?;
                let partial =
                    self.instances.entry(place.position).or_insert(Partial { place, instances: HashMap::new() });
                if partial.instances.insert(index, line).is_none() {
                    self.memory += bytes;
                }
            }
            JournalLine::Graph(record) => {
                check(record.place, (record.instances > 0).then_some(&record.verdicts))?;
                if !record.is_consistent() {
                    return Err("the graph's verdicts are not those of its instances");
                }
                if record.is_final()
                    && let Some(partial) = self.instances.remove(&record.place.position)
                {
                    self.memory =
                        self.memory.saturating_sub(partial.instances.values().map(InstanceLine::memory).sum());
                }
                self.memory += record.memory();
                self.graphs.insert(record.place.position, GraphRecord { from_journal: true, ..record });
            }
            JournalLine::GraphCounts(counts) => self.counts = Some(counts),
        }
        Ok(())
    }
}

impl Journal {
    /// Begins a journal, or resumes one of the same sweep and gives the graphs that it has decided.
    pub fn open(path: &Path, header: &Header, flaw: Option<&Flaw>, budget: &Budget) -> Result<(Self, Recalled)> {
        let failed = |cause| Error::file("write the journal", path, cause);
        // Not for appending, since Windows would then refuse to cut off a torn line.
        let mut file =
            OpenOptions::new().read(true).write(true).create(true).truncate(false).open(path).map_err(failed)?;
        // Some cluster file systems have no locks, which is no reason to refuse.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::input(format!("another sweep is writing to {}", path.display())));
        }
        let metadata = file.metadata().map_err(failed)?;
        if !metadata.is_file() {
            return Err(failed(io::Error::other("it is not a regular file")));
        }

        let (contents, torn) = Contents::read(BufReader::new(&file), path, budget)?;
        let first_line = JournalLine::<_, &GraphRecord>::Journal(header);
        match &contents {
            Some(contents) => header.must_resume(&contents.header, path)?,
            None if encode(&first_line).map_err(failed)?.starts_with(&torn) => {}
            None => return Err(not_a_journal(path)),
        }
        file.set_len(metadata.len().saturating_sub(torn.len() as u64)).map_err(failed)?;
        file.seek(io::SeekFrom::End(0)).map_err(failed)?;

        let mut journal =
            Self { path: path.to_owned(), file, synced: Instant::now(), counts: None, instances: HashMap::new() };
        let Some(mut contents) = contents else {
            journal.append(&first_line).map_err(Error::undecided)?;
            return Ok((journal, Recalled::default()));
        };
        if contents.header.request.edition != header.request.edition {
            journal.append(&JournalLine::Upgrade(header)).map_err(Error::undecided)?;
        }
        journal.counts = contents.counts;
        journal.instances = contents.instances;
        // An instance with no fingerprint is known only by its number, which is no use for the reference engine,
        // since revision 0 skipped some even for that.
        let needs_fingerprint = header.reference && header.reduce;
        for partial in journal.instances.values_mut() {
            partial.instances.retain(|_, line| {
                let is_flawed = flaw.is_some_and(|flaw| flaw.affects(line.revision()));
                !is_flawed && (line.revision() > 0 || !needs_fingerprint)
            });
        }
        let recorded = contents.graphs.len();
        contents.graphs.retain(|_, record| !flaw.is_some_and(|flaw| flaw.affects(record.revision)));
        let incomplete = recorded - contents.graphs.len();
        let note =
            flaw.filter(|_| incomplete > 0).map(|flaw| flaw.describe(incomplete) + "; that part is checked again");
        contents.graphs.retain(|_, record| record.is_final());
        Ok((journal, Recalled { graphs: contents.graphs, note }))
    }

    /// The answer that an earlier run found.
    pub fn recall(&mut self, place: Place, index: u64, network: &Network) -> Result<Option<Answer>> {
        let Some(partial) = self.instances.get_mut(&place.position) else { return Ok(None) };
        if partial.place != place {
            return Err(other_graphs(&self.path, place.position));
        }
        let Some(InstanceLine(_, _, verdicts, recorded, learnt, _)) = partial.instances.remove(&index) else {
            return Ok(None);
        };
        let learnt = learnt.map(|learnt| *learnt).unwrap_or_default();
        let answer =
            verdicts.map_or_else(Answer::excluded, |verdicts| Answer { verdicts, learnt, ..Answer::default() });
        Ok(recorded.is_none_or(|recorded| recorded == fingerprint(network)).then_some(answer))
    }

    /// An undecided instance is left out, so that a run with a larger budget tries it again.
    pub fn instance(
        &mut self,
        place: Place,
        index: u64,
        network: &Network,
        answer: &Answer,
    ) -> Result<(), ResourceLimit> {
        if answer.stopped.is_some() && !answer.verdicts.any(Verdict::Violated) {
            return Ok(());
        }
        let verdicts = (!answer.excluded).then(|| answer.verdicts.clone());
        let learnt = (!answer.learnt.is_empty()).then(|| Box::new(answer.learnt.clone()));
        self.append(&JournalLine::Instance(InstanceLine(
            place,
            index,
            verdicts,
            Some(fingerprint(network)),
            learnt,
            Some(REVISION),
        )))
    }

    pub fn graph(&mut self, record: &GraphRecord) -> Result<(), ResourceLimit> {
        self.append(&JournalLine::Graph(record))
    }

    /// Records how many graphs there are, where that is known before the sweep begins.
    pub fn begin(&mut self, counts: &GraphCounts) -> Result<()> {
        match &self.counts {
            Some(earlier) if earlier == counts => Ok(()),
            Some(_) => Err(Error::input(format!("{} is from a sweep of other graphs", self.path.display()))),
            None => self.append(&JournalLine::GraphCounts(counts.clone())).map_err(Error::undecided),
        }
    }

    /// Ends the journal, with the number of graphs if that became known only as they were read.
    pub fn close(mut self, counts: Option<&GraphCounts>) -> Result<(), ResourceLimit> {
        counts.map_or(Ok(()), |counts| self.append(&JournalLine::GraphCounts(counts.clone())))?;
        self.sync()
    }

    fn append(&mut self, line: &JournalLine<&Header, &GraphRecord>) -> Result<(), ResourceLimit> {
        encode(line).and_then(|bytes| self.file.write_all(&bytes)).map_err(|cause| self.stopped(&cause))?;
        if self.synced.elapsed() > SYNC_EVERY { self.sync() } else { Ok(()) }
    }

    fn sync(&mut self) -> Result<(), ResourceLimit> {
        self.synced = Instant::now();
        self.file.sync_data().map_err(|cause| self.stopped(&cause))
    }

    fn stopped(&self, cause: &io::Error) -> ResourceLimit {
        DecidingLimit::JournalUnwritable { path: self.path.display().to_string(), cause: cause.to_string() }.into()
    }
}

fn encode(line: &JournalLine<&Header, &GraphRecord>) -> io::Result<Vec<u8>> {
    let mut bytes = serde_json::to_vec(line)?;
    bytes.push(b'\n');
    Ok(bytes)
}

fn not_a_journal(path: &Path) -> Error {
    Error::input(format!("{}:1: this is not the journal of a sweep; it was left as it is", path.display()))
}

pub fn other_graphs(path: &Path, position: u64) -> Error {
    Error::input(format!("{} is from a sweep of other graphs: graph {} differs", path.display(), position + 1))
}
