//! A hunt: the violation or the longest runs that it found. It never says that anything holds.

use stabcheck_results::{Coverage, Hunt, MeasureSweep, Setting, Status, Sweep, Verdict};
use stabcheck_verdict::ResourceLimit;

use super::blocks::{Block, Cell, Page, Table, Tone};
use super::common::{lines, preamble, sweep_title, undecided_instances};
use super::{check, measure_sweep};
use crate::Options;
use crate::names::network_phrase;
use crate::words::{count, listing, seconds, unit};

pub(super) fn page<'a>(sweep: &'a Sweep, hunt: &Hunt, options: &'a Options) -> Page<'a> {
    let tried = count(sweep.graphs(), "instance");
    let mut blocks = vec![heading(&sweep.setting, &sweep.coverage, hunt)];
    let mut lead;
    let conclusion;
    if let Some(found) = &sweep.first_violation {
        let network = network_phrase(&found.instance.network);
        lead = check::violations(found, &format!(" on {network}"));
        conclusion = Cell::conclusion(Verdict::Violated, &format!("{} on {network}", found.violated().join(", ")));
        blocks.push(Block::Heading(format!("The violation, on {network}")));
        blocks.extend(check::embedded(found, options));
        if let Some(extent) = hunt.shrunk_from {
            let sizes = [count(extent.nodes, "node"), count(extent.edges, "edge"), count(extent.steps, "step")];
            blocks.push(Block::Text(format!("It was shrunk from {}.", listing(&sizes))));
        }
    } else {
        lead = vec![Cell::new(format!("No violation was found in {}.", seconds(sweep.seconds)), Tone::Unsure)];
        conclusion = Cell::conclusion(Verdict::Undecided, &format!("no violation in {tried}; a hunt proves nothing"));
    }
    lead.extend(interruption(sweep.stopped.as_ref()));
    if options.verbose || sweep.first_violation.is_none() {
        blocks.push(Block::Table(table(sweep)));
        blocks.extend(undecided_instances(&sweep.undecided));
    }
    let sizes: Vec<_> = sweep.sizes.iter().map(|size| size.nodes).collect();
    Page { title: sweep_title(&sweep.setting, &sweep.coverage, &sizes), lead, blocks, conclusion }
}

pub(super) fn table(sweep: &Sweep) -> Table {
    let rows =
        sweep.sizes.iter().map(|size| [size.nodes as u64, size.graphs, size.violating].map(Cell::plain).to_vec());
    Table::new(&["nodes", "instances tried", "violating"], rows)
}

pub(super) fn times_page<'a>(sweep: &'a MeasureSweep, hunt: &Hunt, options: &'a Options) -> Page<'a> {
    let mut page = measure_sweep::page(sweep, options);
    let mut blocks = vec![heading(&sweep.setting, &sweep.coverage, hunt)];
    blocks.extend(measure_sweep::findings(sweep, options));
    for (cost, formula) in &hunt.guesses {
        blocks.push(Block::Text(format!("A guess from these sizes: {} = {formula}", unit(*cost))));
    }
    page.blocks = blocks;
    page.lead.retain(|line| line.tone == Tone::Bad);
    let worst: Vec<_> = measure_sweep::worst_times(sweep).iter().map(|worst| worst.with_network()).collect();
    let found = match worst.as_slice() {
        [] => "no run was found".to_owned(),
        _ => format!("the worst time is {}", listing(&worst)),
    };
    page.lead.push(Cell::new(format!("By the runs that were tried, {found}."), Tone::Unsure));
    page.lead.extend(interruption(sweep.stopped.as_ref()));
    if sweep.status() != Status::Verdict(Verdict::Violated) {
        page.conclusion = Cell::conclusion(Verdict::Undecided, &format!("{found}; a hunt proves no upper bound"));
    }
    page
}

fn heading<'a>(setting: &Setting, coverage: &Coverage, hunt: &Hunt) -> Block<'a> {
    let mut facts = preamble(setting, &setting.set, &coverage.assumptions);
    facts.push(format!("A hunt from seed {}.", hunt.seed));
    lines(facts)
}

fn interruption(stopped: Option<&ResourceLimit>) -> Option<Cell> {
    stopped.map(|stopped| Cell::new(stopped, Tone::Unsure))
}
