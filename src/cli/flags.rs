//! The flags that several commands share.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueHint};
use stabcheck_lang::{Atomicity, Fairness, FaultModel, Lies, Scheduler};
use stabcheck_network::{Columns, Family, GraphFormat, Ports, ReadOptions};
use stabcheck_results::Setting;

use super::terminal;
use super::units::{missing_unit, parse_duration, parse_memory};
use stabcheck_decide::graph::GraphArgument;
use stabcheck_decide::unbounded::LARGEST_MAX_VALUE;
use stabcheck_decide::{Engine, Resources};
use stabcheck_sweep::{Graphs, PORTS, Scope, Shard, parse_size, parse_sizes};

const ENGINES: [(&str, Engine); 4] =
    [("auto", Engine::Auto), ("search", Engine::Search), ("proof", Engine::Proof), ("reference", Engine::Reference)];

#[derive(Args)]
pub struct ModelArgs {
    /// A .stab file, or a name that `stabcheck models` lists
    #[arg(value_hint = ValueHint::FilePath)]
    pub model: PathBuf,
    /// Which enabled nodes move in a step [default: the model's `assume`, or distributed]
    #[arg(long, value_parser = scheduler())]
    scheduler: Option<Scheduler>,
    /// unfair, weak, strong, bounded:K or random [default: the model's `assume`, or unfair]
    #[arg(long)]
    fairness: Option<Fairness>,
    /// Every set of at most F nodes is Byzantine in turn [default: the model's `assume`, or 0]
    #[arg(long, value_name = "F")]
    byzantine: Option<u32>,
    /// This node is Byzantine (repeatable)
    #[arg(long, value_name = "NODE")]
    byzantine_at: Vec<String>,
    /// A Byzantine node shows all its neighbours the same values
    #[arg(long, conflicts_with = "equivocating")]
    broadcast: bool,
    /// A Byzantine node may show each neighbour other values in the same step
    #[arg(long)]
    equivocating: bool,
    /// composite, or read-write for stale reads [default: the model's `assume`, or composite]
    #[arg(long)]
    atomicity: Option<Atomicity>,
    /// A parameter: K=4 or K=n-1; for a table, a range K=2..6 or a list bias=1/4,1/2 (repeatable)
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_assignment)]
    set: Vec<(String, String)>,
    /// An input's values, in the order of the nodes or of the listed edges, or one for all: weight=2,1,3 (repeatable)
    #[arg(long = "input", value_name = "NAME=LIST", value_parser = parse_input)]
    inputs: Vec<(String, String)>,
    /// How far to follow a number without a bound [default: to 4 times its largest start, and on to 100 while that is quick]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i64).range(0..=LARGEST_MAX_VALUE))]
    max_value: Option<i64>,
    /// Only the starts that satisfy this predicate, such as 'faults <= 1'
    #[arg(long, value_name = "PREDICATE")]
    from: Option<String>,
    /// Only the starts with these values, such as 'x=0,2,1', or the start that a report's JSON shows (repeatable)
    #[arg(long, value_name = "VALUES", value_parser = parse_start)]
    start: Vec<Start>,
    /// Accept networks outside the model's family and `requires`
    #[arg(long)]
    force: bool,
}

#[derive(Clone)]
struct Start(Vec<String>);

#[derive(Args, Default)]
pub struct PropertyArgs {
    /// Check only this property of the model (repeatable)
    #[arg(long = "property", value_name = "NAME")]
    properties: Vec<String>,
    /// Check only this property, written in place (repeatable)
    #[arg(long, value_name = "PROPERTY")]
    prove: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Network")]
pub struct GraphArgs {
    /// A shape (ring:5, cycle:5, path:4, star:4, complete:4, grid:2x3), an edge list ('0>1,1>2,2>0'), a file, or -
    #[arg(long, value_hint = ValueHint::FilePath)]
    graph: Option<String>,
    /// The root [default: the one that the file marks, or each node in turn]
    #[arg(long, value_name = "NODE")]
    root: Option<String>,
    /// Each node's identifier, such as 2,0,1 [default: those that the file gives, or each order in turn]
    #[arg(long, value_name = "LIST")]
    ids: Option<String>,
    /// Run a cycle or a chain against its default direction
    #[arg(long)]
    reversed: bool,
    /// Only the listed instance: its ports and direction, the first node as the root, and the nodes' numbers as identifiers
    #[arg(long)]
    as_listed: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Graph files")]
pub struct ReadingArgs {
    /// How to read the graph file, where its content leaves a doubt
    #[arg(long, value_name = "FORMAT", value_parser = one_of(&GraphFormat::ALL.map(|format| (format.name(), format))))]
    graph_format: Option<GraphFormat>,
    /// The two columns of an edge list that hold the edges, by heading or by position from 1
    #[arg(long, value_name = "FROM,TO")]
    columns: Option<Columns>,
}

#[derive(Args)]
#[command(next_help_heading = "Networks")]
pub struct ScopeArgs {
    /// Every network of 2 to N nodes
    #[arg(long, value_name = "N", value_parser = parse_size)]
    up_to: Option<usize>,
    /// Every network of N nodes, or of a range such as 4..6
    #[arg(long, value_name = "N", value_parser = parse_sizes)]
    nodes: Option<RangeInclusive<usize>>,
    /// The graphs of a file, or of standard input for -, such as nauty writes
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    graphs: Option<String>,
    /// The networks' family [default: the model's]
    #[arg(long, value_parser = family())]
    family: Option<Family>,
    /// Every port numbering, or only the listed one [default: all]
    #[arg(long, value_parser = one_of(&PORTS))]
    ports: Option<Ports>,
    /// Leave an instance undecided after this long, and go on
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    pub instance_timeout: Option<Duration>,
}

#[derive(Args)]
#[command(next_help_heading = "Networks")]
pub struct JournalArgs {
    /// Record each finished instance here; the same command then resumes
    #[arg(long, value_name = "FILE")]
    pub journal: Option<PathBuf>,
    /// Run the I-th of N parts, from 0; `merge` joins their journals
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// JSON on standard output, in place of the text
    #[arg(long)]
    pub json: bool,
    /// One page that works offline
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// JUnit XML, for CI
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// The table as CSV; with no FILE, in place of the text
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    pub csv: Option<PathBuf>,
    /// The table as LaTeX; with no FILE, in place of the text
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    pub latex: Option<PathBuf>,
    /// The first trace in the Informal Trace Format; with no FILE, in place of the text
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    pub itf: Option<PathBuf>,
    /// The first trace for Graphviz; with no FILE, in place of the text
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    pub dot: Option<PathBuf>,
    /// The first trace as a row of networks, in TikZ; with no FILE, in place of the text
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    pub tikz: Option<PathBuf>,
    /// The same figure in SVG; with no FILE, in place of the text
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    pub svg: Option<PathBuf>,
    /// The steps in that figure, such as 0,3..5,last or all; 0 is the start
    #[arg(long, value_name = "LIST")]
    pub steps: Option<String>,
    /// Show every step of a long trace
    #[arg(long)]
    pub full_trace: bool,
    /// The variables or layers that a trace shows [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub show: Vec<String>,
    /// The definitions that a trace marks, or none [default: those that its property names]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub marks: Option<Vec<String>>,
    /// Also the methods, the reductions and the counts of instances
    #[arg(long, short)]
    pub verbose: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Budgets")]
pub struct BudgetArgs {
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
    /// Such as 500M or 8G, where G is 2^30 [default: most of what the cgroup or the machine has]
    #[arg(long, value_name = "SIZE", value_parser = |text: &str| parse_memory(text).map(|bytes| (bytes, missing_unit(text))))]
    max_memory: Option<(u64, Option<String>)>,
    /// Such as 30s or 10m; what is left by then is undecided
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    timeout: Option<Duration>,
}

#[derive(Args)]
pub struct SearchArgs {
    #[command(flatten)]
    budget: BudgetArgs,
    /// Turn the reductions off
    #[arg(long, help_heading = "Engine")]
    no_reduce: bool,
    /// How to decide: by search, by proof, whichever is cheaper, or by the plain interpreter for a second opinion
    #[arg(long, default_value = "auto", value_parser = one_of(&ENGINES), help_heading = "Engine")]
    engine: Engine,
}

impl ModelArgs {
    pub fn setting(&self, PropertyArgs { properties, prove }: PropertyArgs) -> Setting {
        let &Self { scheduler, fairness, force, .. } = self;
        Setting {
            set: self.set.clone(),
            inputs: self.inputs.clone(),
            max_value: self.max_value,
            properties,
            prove,
            from: self.from.clone(),
            start: self.start.iter().flat_map(|Start(entries)| entries.clone()).collect(),
            scheduler,
            fairness,
            force,
            fault_model: FaultModel {
                byzantine: self.byzantine,
                byzantine_at: self.byzantine_at.clone(),
                atomicity: self.atomicity,
                lies: self.broadcast.then_some(Lies::Broadcast).or(self.equivocating.then_some(Lies::Equivocating)),
            },
            ..Setting::default()
        }
    }

    /// For a measurement or a sample.
    pub fn setting_of_time(&self) -> Setting {
        Setting { only_time: true, ..self.setting(PropertyArgs::default()) }
    }
}

impl GraphArgs {
    pub fn is_given(&self) -> bool {
        self.graph.is_some()
    }

    pub fn graph(self, reading: ReadingArgs) -> GraphArgument {
        let Self { graph, root, ids, reversed, as_listed } = self;
        GraphArgument { text: graph.unwrap_or_default(), reading: reading.options(), reversed, root, ids, as_listed }
    }
}

impl ReadingArgs {
    fn options(self) -> ReadOptions {
        ReadOptions { format: self.graph_format, columns: self.columns, ..ReadOptions::default() }
    }
}

impl ScopeArgs {
    pub fn scope(self, reading: ReadingArgs, shard: Option<Shard>) -> Scope {
        let graphs = self.graphs.map_or_else(|| Graphs::Sizes(sizes(self.nodes, self.up_to)), Graphs::File);
        Scope {
            graphs,
            reading: reading.options(),
            family: self.family,
            ports: self.ports.unwrap_or_default(),
            shard: shard.unwrap_or(Shard::WHOLE),
        }
    }
}

pub fn sizes(nodes: Option<RangeInclusive<usize>>, up_to: Option<usize>) -> RangeInclusive<usize> {
    nodes.unwrap_or(2..=up_to.unwrap_or(2))
}

impl BudgetArgs {
    pub fn resources(&self) -> Resources {
        let (memory, doubt) = self.max_memory.clone().unzip();
        doubt.flatten().iter().for_each(|doubt| terminal::say(&terminal::warning(doubt)));
        let resources = Resources::new(self.threads.map(usize::from), memory, self.timeout);
        super::allocator::suit_limit(resources.budget.memory);
        resources
    }
}

impl SearchArgs {
    pub fn resources(&self) -> Resources {
        Resources { engine: self.engine, reduce: !self.no_reduce, ..self.budget.resources() }
    }
}

/// Unlike `FromStr`, this tells the help and the completions which words there are.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    words: &[(&'static str, T)],
) -> impl TypedValueParser<Value = T> + use<T> {
    let words = words.to_vec();
    PossibleValuesParser::new(words.iter().map(|(word, _)| *word))
        .try_map(move |given| words.iter().find(|(word, _)| *word == given).map(|(_, value)| *value).ok_or("unknown"))
}

fn scheduler() -> impl TypedValueParser<Value = Scheduler> + use<> {
    let word = |scheduler| match scheduler {
        Scheduler::Central => "central",
        Scheduler::Distributed => "distributed",
        Scheduler::LocallyCentral => "locally-central",
        Scheduler::Synchronous => "synchronous",
    };
    one_of(&Scheduler::ALL.map(|scheduler| (word(scheduler), scheduler)))
}

pub fn family() -> impl TypedValueParser<Value = Family> + use<> {
    one_of(&Family::ALL.map(|family| (family.word(), family)))
}

fn parse_assignment(text: &str) -> Result<(String, String), String> {
    let parts = text.split_once('=').map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()));
    parts.filter(|(name, value)| !name.is_empty() && !value.is_empty()).ok_or("expected NAME=VALUE, such as K=4".into())
}

fn parse_input(text: &str) -> Result<(String, String), &'static str> {
    parse_assignment(text).map_err(|_| "expected NAME=LIST, such as weight=2,1,3")
}

fn parse_start(text: &str) -> Result<Start, String> {
    crate::start::entries(text, Path::new("")).map(Start).map_err(|error| crate::error::message(&error))
}
