//! Which networks a sweep is about, and which of them are one process's to check.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use stabcheck_network::{Family, Ports, ReadOptions};

/// The words of `--ports`, and of a suite's `ports`.
pub const PORTS: [(&str, Ports); 2] = [("all", Ports::All), ("given", Ports::Given)];

#[derive(Clone)]
pub struct Scope {
    pub graphs: Graphs,
    pub reading: ReadOptions,
    /// The model's own, if absent.
    pub family: Option<Family>,
    pub ports: Ports,
    pub shard: Shard,
}

#[derive(Clone)]
pub enum Graphs {
    /// One for each isomorphism class.
    Sizes(RangeInclusive<usize>),
    /// Those of a file, or of standard input for `-`.
    File(String),
    /// One graph, as `check` takes it.
    One(String),
}

impl Scope {
    pub fn of(graphs: Graphs) -> Self {
        Self { graphs, reading: ReadOptions::default(), family: None, ports: Ports::All, shard: Shard::WHOLE }
    }

    /// The file that the graphs come from, if they may come from one.
    pub fn file(&self) -> Option<&Path> {
        match &self.graphs {
            Graphs::Sizes(_) => None,
            Graphs::File(source) | Graphs::One(source) => Some(Path::new(source)),
        }
    }

    /// Whether the graphs come from a pipe, and so can be read only once.
    pub fn is_piped(&self) -> bool {
        self.file().is_some_and(|file| file == Path::new("-") || (file.exists() && !file.is_file()))
    }

    pub fn has_size(&self, nodes: usize) -> bool {
        matches!(&self.graphs, Graphs::Sizes(sizes) if sizes.contains(&nodes))
    }

    /// As a phrase, such as `digraphs up to 4`.
    pub fn describe(&self, models_family: Family) -> String {
        match &self.graphs {
            Graphs::Sizes(sizes) => self.describe_sizes(models_family, &sizes.clone().take(1000).collect::<Vec<_>>()),
            Graphs::File(source) | Graphs::One(source) => source.clone(),
        }
    }

    pub fn describe_sizes(&self, models_family: Family, sizes: &[usize]) -> String {
        let sizes = match sizes {
            [2, .., last] if sizes.len() == last - 1 => format!("up to {last}"),
            [first, _, .., last] if sizes.len() == last - first + 1 => format!("of {first} to {last}"),
            _ => format!("of {}", sizes.iter().map(usize::to_string).collect::<Vec<_>>().join(", ")),
        };
        let ports = if self.ports == Ports::Given { ", given ports" } else { "" };
        format!("{} {sizes}{ports}", self.family.unwrap_or(models_family))
    }
}

/// A number of nodes, or a range such as `4..6`.
pub fn parse_sizes(text: &str) -> Result<RangeInclusive<usize>, String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let sizes = parse_size(first)?..=parse_size(last)?;
    if sizes.is_empty() { Err("the range is empty".to_owned()) } else { Ok(sizes) }
}

pub fn parse_size(text: &str) -> Result<usize, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|nodes| *nodes >= 2)
        .ok_or_else(|| "expected a number of nodes, 2 or more".to_owned())
}

/// Every `count`-th graph of the stream, from position `index`.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 0, count: 1 };
    const MOST: usize = 1_000_000;

    pub fn owns(self, position: u64) -> bool {
        position % self.count as u64 == self.index as u64
    }

    /// How many of the first graphs it owns.
    pub fn among(self, graphs: u64) -> u64 {
        graphs.saturating_sub(self.index as u64).div_ceil(self.count as u64)
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
            Some((Ok(index), Ok(count @ 1..=Self::MOST))) if index < count => Ok(Self { index, count }),
            Some((Ok(_), Ok(count @ 1..=Self::MOST))) => Err(format!("the {count} parts are 0 to {}", count - 1)),
            _ => Err(format!("expected I/N, such as 0/8, with N from 1 to {}", Self::MOST)),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}
