//! The command line: arguments in, a report and an exit code out.

mod allocator;
mod args;
mod examples;
mod exit;
mod explore;
mod export;
mod find;
mod flags;
mod hunt;
mod info;
mod listings;
mod output;
mod questions;
mod saved;
mod session;
mod terminal;
mod units;
mod watch;

use std::process::ExitCode;

use clap::Parser;

use self::args::{Cli, Command};
use self::exit::Exit;
use stabcheck_decide::{Error, Result};

pub fn main() -> ExitCode {
    let result = std::panic::catch_unwind(|| run(Cli::parse().command));
    let exit = Exit::after(result.unwrap_or_else(|_| Err(Error::internal("see the message above"))));
    ExitCode::from(exit as u8)
}

fn run(command: Command) -> Result<Exit> {
    match command {
        Command::Check(args) => questions::check(args),
        Command::Sweep(args) => questions::sweep(args),
        Command::Measure(args) => questions::measure(args),
        Command::Simulate(args) => questions::simulate(args),
        Command::Hunt(args) => hunt::hunt(args),
        Command::Explore(args) => explore::explore(args),
        Command::Find(args) => find::find(args),
        Command::Export(args) => export::export(args),
        Command::Info(args) => info::info(args),
        Command::Suite(args) => saved::suite(&args),
        Command::Replay(args) => saved::replay(&args),
        Command::Merge(args) => saved::merge(&args),
        Command::Graphs(args) => listings::graphs(args),
        Command::Models { name } => listings::models(name.as_deref()),
        Command::Lsp => stabcheck_lsp::serve(&crate::model::find).map(|()| Exit::Success).map_err(Error::input),
        Command::Completions { shell } => listings::completions(shell),
    }
}
