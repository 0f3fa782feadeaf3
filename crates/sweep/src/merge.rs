//! Joining the journals of a sweep's shards into the report of the whole sweep.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

use stabcheck_lang::Edition;
use stabcheck_results::{Coverage, Report, Starts};
use stabcheck_verdict::{Budget, DecidingLimit};

use crate::header::Header;
use crate::journal::Contents;
use crate::plan::{SweepPlan, SweepResults, require_graphs};
use crate::record::{GraphCounts, GraphRecord, Totals};
use crate::revision::Flaw;
use crate::{times, verdicts};
use stabcheck_decide::error::{Error, Result};
use stabcheck_decide::measure::with_bounds;
use stabcheck_decide::question::Question;
use stabcheck_decide::{Engine, Resources};

pub fn merge(paths: &[PathBuf], resources: &Resources) -> Result<Report> {
    let started = Instant::now();
    let shards = load(paths, &resources.budget)?;
    // The shard of the latest edition says how the model is read.
    let first = shards
        .values()
        .map(|(_, contents)| &contents.header)
        .min_by_key(|it| it.request.edition == Edition::First)
        .cloned();
    let Some(((setting, coverage), header)) = first.and_then(|header| Some((header.sweep()?, header))) else {
        return Err(Error::input("there is no journal to merge"));
    };
    let engine = if header.reference { Engine::Reference } else { Engine::default() };
    let question = Question::new(setting, &Resources { engine, reduce: header.reduce, ..resources.clone() })?;
    let missing_shards: Vec<_> = (0..header.shard.count).filter(|index| !shards.contains_key(index)).collect();
    let counts = counts(&shards)?;

    let measuring = header.measuring();
    let flaw = Flaw::of(&question.protocol, &header);
    let flaw = flaw.as_ref();
    let is_incomplete = |record: &GraphRecord| flaw.is_some_and(|flaw| flaw.affects(record.revision));
    // A journal does not hold its graphs, so only a family's can be checked again here.
    let scope = header.scope();
    let is_unfinished = |contents: &Contents| {
        let own = contents.counts.as_ref().map(|counts| counts.own.values().fold(0, |sum, n| n.saturating_add(sum)));
        own != Some(contents.graphs.len() as u64) || (scope.is_none() && contents.graphs.values().any(is_incomplete))
    };
    let unfinished: Vec<_> = shards.values().filter(|(_, it)| is_unfinished(it)).map(|(path, _)| *path).collect();
    let mut records: BTreeMap<_, _> = shards.into_values().flat_map(|(_, contents)| contents.graphs).collect();
    let incomplete: BTreeSet<_> = records.extract_if(.., |_, record| is_incomplete(record)).map(|(at, _)| at).collect();
    let note = flaw.filter(|_| !incomplete.is_empty()).map(|flaw| {
        flaw.describe(incomplete.len()) + if scope.is_some() { "; that part is checked again" } else { "" }
    });

    let SweepResults { summary, mut stopped, .. } = match scope.filter(|_| !incomplete.is_empty()) {
        Some(scope) => {
            let (plan, check) = match &measuring {
                Some(measuring) => {
                    let plan = SweepPlan::new(&with_bounds(&question, &measuring.bounds)?, &scope)?;
                    (plan.measuring(measuring), times::instance_check(measuring))
                }
                None => (SweepPlan::new(&question, &scope)?, verdicts::instance_check(verdicts::probes(&question))),
            };
            plan.complete(records, incomplete, header.keep_going, check)?
        }
        None => {
            SweepResults { setting: question.setting.clone(), summary: sum_up(records, &header, counts), stopped: None }
        }
    };
    let has_ended = !header.keep_going && !summary.violating.is_empty();
    if !unfinished.is_empty() && !has_ended {
        let paths = unfinished.iter().map(|path| path.display().to_string()).collect();
        stopped.get_or_insert(DecidingLimit::UnfinishedJournals(paths).into());
    }
    if stopped.is_none() && missing_shards.is_empty() {
        require_graphs(&summary, &question)?;
    }
    let coverage = Coverage {
        missing_shards,
        has_direction: question.protocol.family.is_reversible(),
        assumptions: question.protocol.assumptions.clone(),
        starts: Starts::of(&question.protocol),
        ..coverage
    };
    let results = SweepResults { setting: question.with_notes(note).setting, summary, stopped };
    Ok(match measuring {
        Some(measuring) => {
            Report::MeasureSweep(Box::new(times::report(&question, results, coverage, &measuring, started)?))
        }
        None => Report::Sweep(Box::new(verdicts::report(&question, results, coverage, started)?)),
    })
}

fn sum_up(records: BTreeMap<u64, GraphRecord>, header: &Header, counts: Option<GraphCounts>) -> Totals {
    let mut summary = Totals::new(header.checked.iter().cloned());
    for record in records.into_values() {
        // The whole sweep would have ended at the first violation of any shard.
        if header.keep_going || summary.violating.is_empty() {
            summary.add(record);
        }
    }
    summary.close(counts.as_ref().map(|counts| &counts.graphs));
    summary
}

type Shards<'a> = BTreeMap<usize, (&'a Path, Contents)>;

fn load<'a>(paths: &'a [PathBuf], budget: &Budget) -> Result<Shards<'a>> {
    let mut shards = Shards::new();
    let mut budget = budget.clone();
    for path in paths {
        let contents = Contents::load(path, &budget)?;
        budget.memory = budget.memory.saturating_sub(contents.memory as u64);
        let shard = contents.header.shard;
        let shown = path.display();
        if let Some((other, first)) = shards.values().next()
            && let Some(difference) = first.header.difference(&contents.header)
        {
            return Err(Error::input(format!(
                "{shown} is not from the sweep of {}: it had {difference}",
                other.display()
            )));
        }
        if let Some((other, _)) = shards.insert(shard.index, (path, contents)) {
            return Err(Error::input(format!("shard {shard} is repeated, in {} and in {shown}", other.display())));
        }
    }
    Ok(shards)
}

/// The totals of the stream, on which all the shards that know them must agree.
fn counts(shards: &Shards) -> Result<Option<GraphCounts>> {
    let mut known = shards.values().filter_map(|(path, contents)| Some((path.display(), contents.counts.as_ref()?)));
    let Some((first, counts)) = known.next() else { return Ok(None) };
    match known.find(|(_, other)| (&other.graphs, other.hash) != (&counts.graphs, counts.hash)) {
        Some((other, _)) => Err(Error::input(format!("{first} and {other} are from sweeps of different graphs"))),
        None => Ok(Some(counts.clone())),
    }
}
