//! The command `hunt`.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use clap::{ArgAction, ArgGroup, Args};
use stabcheck_decide::measure::{Measuring, UNITS, WrittenBound};
use stabcheck_decide::{Error, Question, Result};
use stabcheck_hunt::Territory;
use stabcheck_network::Family;
use stabcheck_results::{Report, Setting};
use stabcheck_sweep::{parse_size, parse_sizes};
use stabcheck_verdict::Unit;

use super::exit::Exit;
use super::flags::{BudgetArgs, GraphArgs, ModelArgs, OutputArgs, PropertyArgs, ReadingArgs, family, one_of, sizes};
use super::session::Session;

const USUAL_TIME: Duration = Duration::from_secs(60);
/// On a larger network one attempt would take most of that time.
const MOST_NODES: usize = 1000;
/// The flags that are about one graph, and so cannot go with a range of sizes.
const OF_ONE_GRAPH: [&str; 9] =
    ["graph", "root", "ids", "reversed", "as_listed", "inputs", "byzantine_at", "graph_format", "columns"];

const EXAMPLES: &str = "\
Examples:
  stabcheck hunt naive-election --nodes 5..12
  stabcheck hunt maximal-independent-set --nodes 4..7 --cost moves --timeout 2s";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(group = ArgGroup::new("networks").args(["graph", "nodes", "up_to"]).required(true))]
#[command(group = ArgGroup::new("times").args(["cost", "bounds"]).multiple(true).conflicts_with_all(["properties", "prove"]))]
#[command(mut_arg("timeout", |timeout| timeout.help("How long to hunt, such as 30s or 10m [default: 1m]")))]
pub struct HuntArgs {
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    properties: PropertyArgs,
    /// Look for the longest runs in place of a violation; several costs, as in moves,rounds, give one table
    #[arg(long, value_delimiter = ',', action = ArgAction::Set, value_parser = one_of(&UNITS))]
    cost: Vec<Unit>,
    /// Look for a run that breaks this claim, such as 'moves <= 3*n + 2*edge_count' (repeatable)
    #[arg(long = "bound", value_name = "CLAIM")]
    bounds: Vec<WrittenBound>,
    /// With --cost or --bound: count until this predicate holds [default: until legitimate]
    #[arg(long, value_name = "PREDICATE", requires = "times")]
    until: Option<String>,
    /// The same seed gives the same attempts
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Networks of N nodes, or of a range such as 5..12
    #[arg(long, value_name = "N", value_parser = parse_sizes, conflicts_with_all = OF_ONE_GRAPH, help_heading = "Networks")]
    nodes: Option<RangeInclusive<usize>>,
    /// Networks of 2 to N nodes
    #[arg(long, value_name = "N", value_parser = parse_size, conflicts_with_all = OF_ONE_GRAPH, help_heading = "Networks")]
    up_to: Option<usize>,
    /// The networks' family [default: the model's]
    #[arg(long, value_parser = family(), conflicts_with = "graph", help_heading = "Networks")]
    family: Option<Family>,
    #[command(flatten)]
    graph: GraphArgs,
    #[command(flatten)]
    reading: ReadingArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    budget: BudgetArgs,
}

pub fn hunt(args: HuntArgs) -> Result<Exit> {
    let mut resources = args.budget.resources();
    resources.budget.deadline.get_or_insert(Instant::now() + USUAL_TIME);
    let is_about_time = !args.cost.is_empty() || !args.bounds.is_empty();
    let setting = Setting { only_time: is_about_time, until: args.until, ..args.model.setting(args.properties) };
    let session = Session::new(&args.model.model, setting, &resources)?;
    session.require_single_values("a hunt")?;
    if !is_about_time {
        session.question.require_property()?;
    }
    let measuring = Measuring::new(&args.cost, args.bounds);
    let run = |question: &Question, territory: &Territory| {
        Ok(if is_about_time {
            Report::MeasureSweep(Box::new(crate::hunt::longest(question, territory, args.seed, &measuring)?))
        } else {
            Report::Sweep(Box::new(crate::hunt::violation(question, territory, args.seed)?))
        })
    };
    if args.graph.is_given() {
        return session.on_graph(&args.graph.graph(args.reading), &args.output, |question, graph| {
            run(question, &Territory::Graph { listed: graph.listed.clone(), open: graph.open.clone() })
        });
    }
    let sizes = sizes(args.nodes, args.up_to);
    if *sizes.end() > MOST_NODES {
        return Err(Error::network(format!("a hunt draws networks of at most {MOST_NODES} nodes"))
            .note("`simulate` takes larger ones."));
    }
    let territory = Territory::Sizes(args.family.unwrap_or(session.question.protocol.family), sizes);
    session.prepare(&args.output, &[])?;
    // The networks are listed only for a parameter with several values.
    session.finish(&|_| Ok(()), &args.output, |question| run(question, &territory))
}
