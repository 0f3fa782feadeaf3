//! `explore`: a prompt at which the user steers a run of one instance. The interpreter takes each step.
//!
//! `opening` finds the instance and the first run, `console` reads lines, and `command` parses them. `prompt` carries
//! them out, with `moves` to choose a step and `print` to evaluate an expression.

mod command;
mod console;
mod moves;
mod opening;
mod print;
mod prompt;

use clap::Args;
use stabcheck_decide::{Error, Result};
use stabcheck_report::Options;
use stabcheck_semantics::Interpreter;

use self::console::Console;
use self::prompt::Prompt;
use super::exit::Exit;
use super::flags::{BudgetArgs, GraphArgs, ModelArgs, ReadingArgs};

#[derive(Args)]
pub struct ExploreArgs {
    #[command(flatten)]
    model: ModelArgs,
    /// For a report's JSON in place of a model: open its trace after this many steps
    #[arg(long, value_name = "N", default_value_t = 0)]
    step: usize,
    /// For a report's JSON: the property whose counterexample to open [default: the first that has one]
    #[arg(long, value_name = "NAME")]
    property: Option<String>,
    /// The same seed gives the same start, and the same steps of `run`
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The variables or layers to show [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    show: Vec<String>,
    /// The definitions to mark [default: those that `legitimate` names]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    marks: Option<Vec<String>>,
    #[command(flatten)]
    graph: GraphArgs,
    #[command(flatten)]
    reading: ReadingArgs,
    #[command(flatten)]
    budget: BudgetArgs,
}

pub fn explore(args: ExploreArgs) -> Result<Exit> {
    let named = |marks: &Vec<String>| if marks == &["none"] { Vec::new() } else { marks.clone() };
    let options = Options { show: args.show.clone(), marks: args.marks.as_ref().map(named), ..Options::default() };
    let seed = args.seed;
    let opening = opening::open(args)?;
    options.validate(&opening.instance.protocol).map_err(Error::input)?;
    let question = &opening.question;
    // The interpreter recurses as deep as the model nests, which takes the stack of a worker.
    question.resources.install(|budget| {
        let interpreter = Interpreter::within(&opening.instance, budget).under(question.setting.scheduler());
        let console = Console::new(command::words(&opening.instance))?;
        Prompt::new(&opening, &interpreter, &options, console, seed).serve()
    })?;
    Ok(Exit::Success)
}
