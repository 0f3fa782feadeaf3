//! `find`: a reachable configuration that satisfies a predicate, which is a counterexample to `always not (P)`.

use std::collections::HashSet;

use clap::Args;
use stabcheck_decide::failure::explain;
use stabcheck_decide::{Error, Question, Result};
use stabcheck_lang::{Configuration, Instance};
use stabcheck_reference::for_each_start;
use stabcheck_results::{Found, Matches, Report, Setting, Verdict};
use stabcheck_semantics::Interpreter;
use stabcheck_semantics::failure::Eval;
use stabcheck_semantics::scope::Context;
use stabcheck_semantics::steps::{PossibleMoves, successors};
use stabcheck_sweep::check_graph;
use stabcheck_verdict::{DecidingLimit, Ending, Finding, NoAnswer};

use super::exit::Exit;
use super::flags::{GraphArgs, ModelArgs, OutputArgs, PropertyArgs, ReadingArgs, SearchArgs};
use super::session::Session;

/// What a configuration that has been met costs beside its values: the headers of its lists, and the spare room of a
/// hash table.
const BYTES_OF_ENTRY: usize = 160;

#[derive(Args)]
pub struct FindArgs {
    #[command(flatten)]
    model: ModelArgs,
    /// What the configuration must satisfy, such as 'terminal and not legitimate'
    predicate: String,
    /// List every reachable configuration that does, on the first instance that has one
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    graph: GraphArgs,
    #[command(flatten)]
    reading: ReadingArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    search: SearchArgs,
}

pub fn find(args: FindArgs) -> Result<Exit> {
    // On a line of its own, the bracket survives a comment at the predicate's end.
    let end = if args.predicate.contains("//") { "\n)" } else { ")" };
    let prove = vec![format!("always not ({}{end}", args.predicate)];
    let setting = Setting { prove, ..args.model.setting(PropertyArgs::default()) };
    let session = Session::new(&args.model.model, setting, &args.search.resources())?;
    session.require_single_values("`find`")?;
    if Found::predicate_of(&session.question.protocol).is_none() {
        return Err(Error::input(format!("`{}` is not one predicate", args.predicate)));
    }
    if args.all && session.question.setting.fairness().bound().is_some() {
        return Err(Error::input("--all cannot follow the counters of `bounded:K`; choose another --fairness"));
    }
    session.on_graph(&args.graph.graph(args.reading), &args.output, |question, graph| {
        let mut check = check_graph(question, graph)?;
        // The steps that show a cost come after the configuration that is looked for.
        if let Finding::Violated { counterexample: Some(found), .. } = &mut check.findings[0]
            && found.ending == Ending::Overrun
        {
            found.run.steps.truncate(found.premise);
        }
        let wants_list = args.all && check.verdict() == Verdict::Violated;
        let matches = wants_list.then(|| matches(question, &check.instance)).transpose()?;
        Ok(Report::Found(Box::new(Found { predicate: args.predicate.clone(), check, matches })))
    })
}

fn matches(question: &Question, instance: &Instance) -> Result<Matches> {
    question.resources.install(|budget| {
        let interpreter = Interpreter::within(instance, budget).under(question.setting.scheduler());
        let mut matches = Matches::default();
        match list(question, interpreter.context(), &mut matches).map_err(NoAnswer::from) {
            Ok(()) => Ok(matches),
            Err(NoAnswer::ResourceLimit(stopped)) => Ok(Matches { stopped: Some(stopped), ..matches }),
            Err(no_answer) => Err(explain(question, no_answer, instance, budget)),
        }
    })
}

/// The configurations that have been reached, in the order in which they were.
#[derive(Default)]
struct Reached {
    known: HashSet<Configuration>,
    in_order: Vec<Configuration>,
}

/// Breadth first, so that what was listed before a budget runs out is nearest to the starts.
fn list(question: &Question, context: Context, matches: &mut Matches) -> Eval<()> {
    let protocol = &context.instance.protocol;
    let predicate = Found::predicate_of(protocol).expect("`find` has asked for it");
    let mut reach = |reached: &mut Reached, configuration: &[i64]| -> Eval<()> {
        context.budget.spend(1)?;
        if reached.known.insert(configuration.to_vec()) {
            // It is held here, in the order, and perhaps among the matches.
            let bytes = 3 * size_of_val(configuration) + BYTES_OF_ENTRY;
            context.budget.afford(reached.known.len() as u128 * bytes as u128)?;
            reached.in_order.push(configuration.to_vec());
            if context.at(configuration).holds(predicate)? {
                matches.configurations.push(configuration.to_vec());
            }
        }
        Ok(())
    };
    let mut reached = Reached::default();
    for_each_start(context, |start| {
        if broken_assumption(context, start)?.is_none() { reach(&mut reached, start) } else { Ok(()) }
    })?;
    let is_finite = protocol.variables.iter().all(|variable| variable.floor.is_none());
    if protocol.starts.is_none() && is_finite && protocol.assumed.is_empty() {
        // Every configuration is a start.
        return Ok(());
    }
    let mut cut_by = None;
    let mut expanded = 0;
    while let Some(before) = reached.in_order.get(expanded).cloned() {
        expanded += 1;
        if let Some(assumption) = broken_assumption(context, &before)? {
            cut_by = Some(assumption);
            continue;
        }
        let possible = PossibleMoves::of(context, &before)?;
        for choice in possible.sets(context, question.setting.scheduler())?.iter().flat_map(|set| possible.choices(set))
        {
            for successor in successors(context.instance, &before, &choice) {
                reach(&mut reached, &successor.configuration)?;
            }
        }
    }
    matches.stopped = cut_by.map(|assumption| DecidingLimit::RunsAreCut(assumption.to_owned()).into());
    Ok(())
}

fn broken_assumption<'a>(context: Context<'a>, configuration: &[i64]) -> Eval<Option<&'a str>> {
    for assumed in &context.instance.protocol.assumed {
        let nodes = if assumed.at_each_node { context.nodes() } else { 1 };
        for node in 0..nodes {
            if !context.at_node(configuration, node).holds(&assumed.holds)? {
                return Ok(Some(&assumed.text));
            }
        }
    }
    Ok(None)
}
