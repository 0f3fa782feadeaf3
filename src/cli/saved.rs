//! The commands that take files other than a model: `suite`, `replay` and `merge`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use stabcheck_report::{claim_line, printable};
use stabcheck_results::{ClaimResult, Report, Status, Verdict};
use stabcheck_semantics::Unconfirmed;

use super::args::{MergeArgs, ReplayArgs, SuiteArgs};
use super::exit::Exit;
use super::terminal;
use super::watch::Watchdog;
use crate::files::read_bytes;
use crate::replay::LARGEST_REPORT;
use crate::suite::Suite;
use stabcheck_decide::Result;

pub fn suite(args: &SuiteArgs) -> Result<Exit> {
    let suite = Arc::new(Suite::load(&args.files)?.only(&args.claims)?);
    if args.list {
        return terminal::print(&printable(&suite.names().collect::<Vec<_>>().join("\n"))).map(|()| Exit::Success);
    }
    args.output.prepare(&paths(&args.files))?;
    let resources = args.search.resources();
    let watch = Watchdog::start(&resources);
    let write = {
        let suite = suite.clone();
        let output = args.output.clone();
        let resources = resources.clone();
        move || {
            let results = suite.take_report();
            let is_wrong = results.claims.iter().any(|claim| claim.outcome == ClaimResult::Error);
            output.write(Report::Suite(results), &resources).map(|exit| if is_wrong { Exit::BadInput } else { exit })
        }
    };
    let write_so_far = write.clone();
    watch.if_abandoned(move |_| write_so_far());
    suite.run(&resources, |claim| watch.report(&claim_line(claim, terminal::style())));
    drop(watch);
    write()
}

pub fn replay(args: &ReplayArgs) -> Result<Exit> {
    let resources = args.budget.resources();
    let watch = Watchdog::start(&resources);
    let name = if args.file == Path::new("-") { "standard input".into() } else { args.file.to_string_lossy() };
    let replays = crate::replay::replay(&name, &read_bytes(&args.file, LARGEST_REPORT)?, &resources)?;
    drop(watch);
    let mut worst = Verdict::Holds;
    for replay in replays {
        let (verdict, line) = match replay.result {
            Ok(()) => (Verdict::Holds, format!("genuine: {}", replay.subject)),
            Err(Unconfirmed::Rejected(why)) => (Verdict::Violated, format!("not genuine: {}: {why}", replay.subject)),
            Err(Unconfirmed::ResourceLimit(why)) => {
                (Verdict::Undecided, format!("undecided: {}: {}", replay.subject, why))
            }
        };
        worst = worst.max(verdict);
        terminal::print(&printable(&line))?;
    }
    Ok(Status::Verdict(worst).into())
}

pub fn merge(args: &MergeArgs) -> Result<Exit> {
    args.output.prepare(&paths(&args.journals))?;
    let resources = args.budget.resources();
    let watch = Watchdog::start(&resources);
    let mut report = stabcheck_sweep::merge(&args.journals, &resources)?;
    drop(watch);
    resources.afford_traces(&mut report);
    args.output.write(report, &resources)
}

fn paths(files: &[PathBuf]) -> Vec<&Path> {
    files.iter().map(PathBuf::as_path).collect()
}
