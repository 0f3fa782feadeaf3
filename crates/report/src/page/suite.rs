//! A suite's claims.

use stabcheck_results::{Caveat, Claim, ClaimResult, Report, Suite, Verdict};

use super::blocks::{Block, Cell, Page, Reader, Table, Tone};
use super::check;
use super::common::{lines, title};
use crate::words::{count, seconds};

pub(super) fn page(suite: &Suite) -> Page<'_> {
    let mut blocks = Vec::new();
    // A claim with nothing to check has no model, and stays with those before it.
    let mut model = "";
    let mut with_models = Vec::new();
    for claim in &suite.claims {
        model = if claim.model.is_empty() { model } else { &claim.model };
        with_models.push((model, claim));
    }
    for group in with_models.chunk_by(|a, b| a.0 == b.0) {
        blocks.extend((!group[0].0.is_empty()).then(|| Block::Heading(group[0].0.to_owned())));
        let claims = || group.iter().map(|(_, claim)| *claim);
        let rows = claims().map(|claim| row(claim, &[&claim.name, &claim.networks, &claim.scheduling, &claim.found]));
        let table = Table::new(&["result", "claim", "networks", "scheduler", "found"], rows);
        blocks.push(Block::Table(table.for_reader(Reader::Person)));
        let remarks: Vec<_> = claims().filter(|claim| !needs_detail(claim)).flat_map(remarks).collect();
        blocks.extend((!remarks.is_empty()).then(|| lines(remarks)));
    }
    for claim in suite.claims.iter().filter(|claim| needs_detail(claim)) {
        blocks.push(Block::Heading(format!("{}: expected {}, found {}", claim.name, claim.expected, claim.found)));
        blocks.extend(claim.message.clone().map(Block::Text));
        let violated = claim.reports.iter().find_map(|report| match report {
            Report::Check(check) if check.verdict() == Verdict::Violated => Some(&**check),
            Report::Sweep(sweep) => sweep.first_violation.as_ref(),
            _ => None,
        });
        if let Some(check) = violated {
            blocks.push(Block::Text(title(&check.setting, &check.instance)));
            blocks.extend(check::blocks(check));
        }
    }
    Page { title: suite.name.clone(), blocks, conclusion: Cell::new(totals(suite), Tone::of(suite.verdict())) }
}

/// Its message, and each caveat that is true of all its trials.
fn remarks(claim: &Claim) -> impl Iterator<Item = String> {
    let caveats = claim.reports.first().map_or(&[][..], Report::caveats).iter();
    let shared = caveats.filter(|caveat| claim.reports.iter().all(|report| report.caveats().contains(caveat)));
    claim.message.clone().into_iter().chain(shared.map(Caveat::sentence)).map(|text| format!("{}: {text}", claim.name))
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

pub(super) fn table(suite: &Suite, reader: Reader) -> Table {
    let rows = suite.claims.iter().map(|claim| {
        row(claim, &[&claim.name, &claim.model, &claim.networks, &claim.scheduling, &claim.expected, &claim.found])
    });
    Table::new(&["result", "claim", "model", "networks", "scheduler", "expected", "found"], rows).for_reader(reader)
}
