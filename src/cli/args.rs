//! The commands and their own flags.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::{ArgAction, ArgGroup, Args, Parser, Subcommand, ValueEnum, ValueHint};
use stabcheck_network::Family;
use stabcheck_verdict::{Measurement, Unit};

use super::examples;
use super::explore::ExploreArgs;
use super::find::FindArgs;
use super::flags::{
    BudgetArgs, GraphArgs, JournalArgs, ModelArgs, OutputArgs, PropertyArgs, ReadingArgs, ScopeArgs, SearchArgs,
    family, one_of,
};
use super::hunt::HuntArgs;
use super::info::InfoArgs;
use stabcheck_decide::measure::{Measuring, UNITS, WrittenBound, require_precision};
use stabcheck_sweep::{parse_size, parse_sizes};

/// An exhaustive model checker for self-stabilizing protocols, on every network up to n nodes
#[derive(Parser)]
#[command(name = "stabcheck", version, after_help = examples::MAIN, max_term_width = 120, args_override_self = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check every property on one graph
    #[command(after_help = examples::CHECK, mut_arg("graph", |graph| graph.required(true)))]
    Check(CheckArgs),
    /// Check every property on every network up to a size
    #[command(after_help = examples::SWEEP, group = ArgGroup::new("networks").arg("graph").args(SCOPES).required(true))]
    Sweep(SweepArgs),
    /// Compute the stabilization time on one graph, or on the worst of each size
    #[command(after_help = examples::MEASURE)]
    #[command(group = ArgGroup::new("networks").arg("graph").args(SCOPES).required(true))]
    #[command(mut_arg("root", |root| root.conflicts_with_all(SCOPES)), mut_arg("ids", |ids| ids.conflicts_with_all(SCOPES)))]
    #[command(mut_arg("reversed", |reversed| reversed.conflicts_with_all(SCOPES)))]
    #[command(mut_arg("as_listed", |as_listed| as_listed.conflicts_with_all(SCOPES)))]
    #[command(mut_arg("graph", |graph| graph.conflicts_with_all(["family", "ports", "instance_timeout", "journal", "shard"])))]
    Measure(MeasureArgs),
    /// Check a model with no network, or forecast the work on a graph or a sweep
    #[command(after_help = examples::INFO)]
    Info(InfoArgs),
    /// Check claims against their expected verdicts and values
    #[command(after_help = examples::SUITE)]
    Suite(SuiteArgs),
    /// Confirm a saved counterexample without the engine
    #[command(after_help = examples::REPLAY)]
    Replay(ReplayArgs),
    /// Sample random runs, also on networks far too large to check
    #[command(after_help = examples::SIMULATE, mut_arg("graph", |graph| graph.required(true)))]
    Simulate(SimulateArgs),
    /// Look for a violation, or for the longest runs, on networks too large to check
    Hunt(HuntArgs),
    /// Steer a run by hand, from a start or from a step of a saved counterexample
    #[command(after_help = examples::EXPLORE)]
    Explore(ExploreArgs),
    /// Look for a reachable configuration that satisfies a predicate
    #[command(after_help = examples::FIND, mut_arg("graph", |graph| graph.required(true)))]
    Find(FindArgs),
    /// Write an instance for PRISM and Storm, or its network as DOT
    #[command(after_help = examples::EXPORT, mut_arg("graph", |graph| graph.required(true)))]
    Export(ExportArgs),
    /// List the networks of a family, as digraph6 or graph6
    #[command(after_help = examples::GRAPHS, group = ArgGroup::new("sizes").args(["nodes", "up_to"]).required(true))]
    Graphs(GraphsArgs),
    /// Join the journals of a sweep's shards into one report
    #[command(after_help = examples::MERGE)]
    Merge(MergeArgs),
    /// List the built-in models, or print one's source
    #[command(after_help = examples::MODELS)]
    Models {
        /// The model to print
        name: Option<String>,
    },
    /// Serve an editor: errors, hover, go to definition and completion
    Lsp,
    /// Print a script that completes commands and flags
    #[command(after_help = examples::COMPLETIONS)]
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
}

const SCOPES: [&str; 3] = ["up_to", "nodes", "graphs"];

#[derive(Args)]
pub struct CheckArgs {
    #[command(flatten)]
    pub model: ModelArgs,
    #[command(flatten)]
    pub properties: PropertyArgs,
    /// Count the violations and the legitimate configurations, however long that takes
    #[arg(long)]
    pub count: bool,
    #[command(flatten)]
    pub graph: GraphArgs,
    #[command(flatten)]
    pub reading: ReadingArgs,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub search: SearchArgs,
}

#[derive(Args)]
pub struct SweepArgs {
    #[command(flatten)]
    pub model: ModelArgs,
    #[command(flatten)]
    pub properties: PropertyArgs,
    #[command(flatten)]
    pub scope: ScopeArgs,
    /// Every instance of one graph: all its port numberings, directions, roots and identifier orders
    #[arg(long, value_hint = ValueHint::FilePath, help_heading = "Networks")]
    pub graph: Option<String>,
    /// Go on past the first violation, which is otherwise on a smallest network
    #[arg(long, help_heading = "Networks")]
    pub keep_going: bool,
    #[command(flatten)]
    pub parts: JournalArgs,
    #[command(flatten)]
    pub reading: ReadingArgs,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub search: SearchArgs,
}

#[derive(Args)]
pub struct MeasureArgs {
    #[command(flatten)]
    pub model: ModelArgs,
    /// What the time counts; several, as in moves,rounds, give one table [default: steps]
    #[arg(long, value_delimiter = ',', action = ArgAction::Set, value_parser = one_of(&UNITS))]
    cost: Vec<Unit>,
    /// A claim to hold against the worst case, such as 'moves <= 3*n + 2*edge_count' (repeatable)
    #[arg(long = "bound", value_name = "CLAIM")]
    bounds: Vec<WrittenBound>,
    /// Measure until this predicate, in place of `legitimate`
    #[arg(long, value_name = "PREDICATE")]
    pub until: Option<String>,
    /// With coins: the widest interval allowed, relative to its lower end
    #[arg(long, value_name = "EPSILON", default_value_t = Measurement::USUAL_PRECISION, value_parser = parse_precision)]
    precision: f64,
    /// Give fractions in place of intervals, on small instances
    #[arg(long, conflicts_with = "precision")]
    exact: bool,
    #[command(flatten)]
    pub graph: GraphArgs,
    #[command(flatten)]
    pub reading: ReadingArgs,
    #[command(flatten)]
    pub scope: ScopeArgs,
    #[command(flatten)]
    pub parts: JournalArgs,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub search: SearchArgs,
}

#[derive(Args)]
pub struct SuiteArgs {
    /// TOML files of claims
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Run only the claims whose names contain this (repeatable)
    #[arg(long = "claim", value_name = "TEXT")]
    pub claims: Vec<String>,
    /// List the claims, and run none
    #[arg(long, conflicts_with = "OutputArgs")]
    pub list: bool,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub search: SearchArgs,
}

#[derive(Args)]
pub struct ReplayArgs {
    /// What `check`, `sweep` or `suite` wrote with --json, or - for standard input
    pub file: PathBuf,
    #[command(flatten)]
    pub budget: BudgetArgs,
}

#[derive(Args)]
pub struct SimulateArgs {
    #[command(flatten)]
    pub model: ModelArgs,
    #[command(flatten)]
    pub properties: PropertyArgs,
    /// The same seed gives the same runs
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    /// With more than one, show the distribution of their times
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..=100_000_000))]
    pub runs: u64,
    /// Cut a run off after this many steps [default: 1000 for each node, and at least 100000]
    #[arg(long, value_name = "N")]
    pub max_steps: Option<u64>,
    #[command(flatten)]
    pub graph: GraphArgs,
    #[command(flatten)]
    pub reading: ReadingArgs,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub budget: BudgetArgs,
}

#[derive(Args)]
pub struct ExportArgs {
    #[command(flatten)]
    pub model: ModelArgs,
    #[command(flatten)]
    pub properties: PropertyArgs,
    /// What to write on standard output
    #[arg(long, value_enum)]
    pub format: ExportFormat,
    /// With prism: also write the properties to this file
    #[arg(long, value_name = "FILE")]
    pub props: Option<PathBuf>,
    #[command(flatten)]
    pub graph: GraphArgs,
    #[command(flatten)]
    pub reading: ReadingArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ExportFormat {
    /// The instance, for PRISM and Storm
    Prism,
    /// The network, for Graphviz
    Dot,
    /// Every reachable configuration and step, for Graphviz
    States,
}

#[derive(Args)]
pub struct GraphsArgs {
    /// A word that may follow `on`
    #[arg(long, default_value = "digraphs", value_parser = family())]
    pub family: Family,
    /// Those of this many nodes, or of a range such as 4..6
    #[arg(long, value_name = "N", value_parser = parse_sizes)]
    pub nodes: Option<RangeInclusive<usize>>,
    /// Those of 2 to N nodes
    #[arg(long, value_name = "N", value_parser = parse_size)]
    pub up_to: Option<usize>,
    /// Only count them
    #[arg(long)]
    pub count: bool,
}

#[derive(Args)]
pub struct MergeArgs {
    /// What the shards wrote with --journal
    #[arg(required = true, value_name = "JOURNAL")]
    pub journals: Vec<PathBuf>,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub budget: BudgetArgs,
}

impl MeasureArgs {
    pub fn measuring(&self) -> Measuring {
        Measuring { precision: self.precision, exact: self.exact, ..Measuring::new(&self.cost, self.bounds.clone()) }
    }
}

fn parse_precision(text: &str) -> Result<f64, &'static str> {
    require_precision(text.parse().unwrap_or(f64::NAN))
}
