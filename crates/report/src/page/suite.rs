//! A suite's claims.

use stabcheck_results::{Caveat, Claim, ClaimResult, Report, Suite, Verdict};

use super::blocks::{Audience, Block, Cell, Page, Table, Tone};
use super::common::{lines, title};
use super::{check, instances};
use crate::Options;
use crate::conditions::{limits, rests_on_a_run};
use crate::grouping::grouped;
use crate::words::{count, seconds};

pub(super) fn page<'a>(suite: &'a Suite, options: &'a Options) -> Page<'a> {
    let mut blocks = Vec::new();
    for claim in suite.claims.iter().filter(|claim| needs_detail(claim)) {
        blocks.push(Block::Heading(format!("{}: expected {}, found {}", claim.name, claim.expected, claim.found)));
        blocks.extend(claim.message.clone().map(Block::Text));
        let violated = claim.reports.iter().find_map(|report| match report {
            Report::Check(check) if check.verdict() == Verdict::Violated => Some(&**check),
            Report::Sweep(sweep) => sweep.first_violation.as_ref(),
            _ => None,
        });
        if let Some(check) = violated {
            blocks.push(Block::Text(title(&check.setting, &check.instance.network)));
            blocks.extend(check::embedded(check, options));
        }
    }
    for (model, positions) in by_model(suite) {
        if !model.is_empty() {
            blocks.push(Block::Heading(model.to_owned()));
        }
        let rows = positions.iter().map(|&position| {
            let claim = &suite.claims[position];
            let name = Cell { link: instances::anchor_of(position, claim), ..Cell::plain(&claim.name) };
            let mut row = vec![outcome_cell(claim.outcome), name];
            row.extend([&claim.networks, &claim.scheduling, &claim.found].map(Cell::plain));
            row
        });
        let table = Table::new(&["result", "claim", "networks", "scheduler", "found"], rows);
        blocks.push(Block::Table(table.for_reader(Audience::Person)));
        let remarks = remarks(positions.iter().map(|&position| &suite.claims[position]));
        if !remarks.is_empty() {
            blocks.push(lines(remarks));
        }
    }
    let conclusion = Cell::new(totals(suite), Tone::of(suite.verdict()));
    Page { title: suite.name.clone(), lead: vec![lead(suite)], blocks, conclusion }
}

fn lead(suite: &Suite) -> Cell {
    let with = |wanted: fn(&Claim) -> bool| count(suite.claims.iter().filter(|claim| wanted(claim)).count(), "claim");
    let text = match suite.verdict() {
        Verdict::Holds => "Each claim that was checked has its expected result.".to_owned(),
        Verdict::Violated => format!("{} did not give the expected result.", with(needs_detail)),
        Verdict::Undecided => {
            format!("{} could not be decided.", with(|claim| claim.outcome == ClaimResult::Undecided))
        }
    };
    Cell::new(text, Tone::of(suite.verdict()))
}

/// The positions of the claims, in runs of one model. One with nothing to check stays with those before it.
fn by_model(suite: &Suite) -> Vec<(&str, Vec<usize>)> {
    let mut runs: Vec<(&str, Vec<usize>)> = Vec::new();
    for (position, claim) in suite.claims.iter().enumerate() {
        match runs.last_mut() {
            Some((model, positions)) if claim.model.is_empty() || claim.model == *model => positions.push(position),
            _ => runs.push((&claim.model, vec![position])),
        }
    }
    runs
}

/// Each claim's message and the caveats of all its trials, and then each limit with the claims that have it.
fn remarks<'c>(claims: impl Iterator<Item = &'c Claim>) -> Vec<String> {
    let mut remarks = Vec::new();
    let mut limited = Vec::new();
    for claim in claims.filter(|claim| !needs_detail(claim)) {
        let caveats = claim.reports.first().map_or(&[][..], Report::caveats).iter();
        let shared = caveats.filter(|caveat| claim.reports.iter().all(|report| report.caveats().contains(caveat)));
        let texts = claim.message.iter().cloned().chain(shared.map(Caveat::to_string));
        remarks.extend(texts.map(|text| format!("{}: {text}", claim.name)));
        limited.extend(phrases(claim, limits).into_iter().map(|limit| (limit, claim.name.as_str())));
    }
    remarks.extend(grouped(limited.into_iter()).iter().map(|(limit, names)| format!("{}: {limit}.", names.join("; "))));
    remarks
}

/// The phrases of the trials that violate nothing, each once.
pub(crate) fn phrases(claim: &Claim, of_report: fn(&Report) -> Vec<String>) -> Vec<String> {
    let unviolated = claim.reports.iter().filter(|report| !rests_on_a_run(report));
    let all = unviolated.flat_map(of_report).map(|phrase| (phrase, ()));
    grouped(all).into_iter().map(|(phrase, _)| phrase).collect()
}

fn needs_detail(claim: &Claim) -> bool {
    matches!(claim.outcome, ClaimResult::Failed | ClaimResult::Error)
}

fn totals(suite: &Suite) -> String {
    let kinds = [
        (ClaimResult::Passed, "as expected"),
        (ClaimResult::Failed, "not as expected"),
        (ClaimResult::Undecided, "undecided"),
        (ClaimResult::Error, "with an error"),
        (ClaimResult::NothingToCheck, "with nothing to check"),
    ];
    let totals = kinds.into_iter().filter_map(|(outcome, words)| {
        let claims = suite.claims.iter().filter(|claim| claim.outcome == outcome).count();
        (claims > 0).then(|| format!("{claims} {words}"))
    });
    format!(
        "{}: {} ({})",
        count(suite.claims.len(), "claim"),
        totals.collect::<Vec<_>>().join(", "),
        seconds(suite.seconds)
    )
}

pub(crate) fn outcome_cell(outcome: ClaimResult) -> Cell {
    match outcome {
        ClaimResult::Passed => Cell::new("ok", Tone::Good),
        ClaimResult::Failed => Cell::new("FAILED", Tone::Bad),
        ClaimResult::Undecided => Cell::new("undecided", Tone::Unsure),
        ClaimResult::Error => Cell::new("ERROR", Tone::Bad),
        ClaimResult::NothingToCheck => Cell::new("no check", Tone::Faint),
    }
}

fn row(claim: &Claim, texts: &[&String]) -> Vec<Cell> {
    [outcome_cell(claim.outcome)].into_iter().chain(texts.iter().map(Cell::plain)).collect()
}

pub(super) fn table(suite: &Suite, reader: Audience) -> Table {
    let rows = suite.claims.iter().map(|claim| {
        row(claim, &[&claim.name, &claim.model, &claim.networks, &claim.scheduling, &claim.expected, &claim.found])
    });
    Table::new(&["result", "claim", "model", "networks", "scheduler", "expected", "found"], rows).for_reader(reader)
}
