//! The worst times of each size, for one cost or several, beside the bounds that are claimed for them.

use stabcheck_results::{Bound, MeasureSweep, Status, Tightest, Verdict, WorstOfSize};
use stabcheck_verdict::Value;

use super::{height, time_cells, time_columns};
use crate::names::network_phrase;
use crate::page::blocks::{Block, Cell, Page, Plot, Reader, Table, Tone};
use crate::page::common::{lines, opening, preamble};
use crate::page::sweep;
use crate::words::{count, unit, value_text};

pub(in crate::page) fn page(found: &MeasureSweep) -> Page<'_> {
    let (title, mut blocks) = heading(found);
    blocks.push(Block::Table(table(found, Reader::Person)));
    if found.sizes.iter().any(|size| size.undecided > 0) {
        blocks.push(Block::Text("Where graphs are undecided, the true worst case may be larger.".to_owned()));
    }
    if found.coverage.only.is_none() && !found.is_plain() {
        let why = "A bound is given for the network with the least slack, which need not be the slowest.";
        blocks.extend((!found.bounds.is_empty()).then(|| Block::Text(why.to_owned())));
        blocks.push(Block::Table(networks(found)));
    }
    blocks.extend(sweep::left_undecided(&found.coverage, found.stopped.as_ref(), &found.undecided));
    for (cost, sizes) in found.costs().filter(|_| found.coverage.only.is_none()) {
        let point = |size: &WorstOfSize| (size.nodes.to_string(), size.decided().and_then(height));
        let points = sizes.iter().map(point).collect();
        blocks.push(Block::Plot(Plot { across: "nodes".to_owned(), up: unit(cost).to_owned(), points }));
    }
    for bound in &found.bounds {
        if let Some(failing) = bound.failing() {
            blocks.push(Block::Heading(format!("`{}` fails on {}", bound.text, network_phrase(&failing.network))));
            blocks.extend(bound.violation.iter().flat_map(super::blocks));
        }
    }
    Page { title, blocks, conclusion: conclusion(found) }
}

fn heading(found: &MeasureSweep) -> (String, Vec<Block<'_>>) {
    let MeasureSweep { setting, coverage, .. } = found;
    if let Some(network) = &coverage.only {
        let facts = preamble(setting, &setting.set, &coverage.assumptions);
        return (format!("{} on {}", setting.model, network_phrase(network)), opening(network, facts));
    }
    let mut facts = sweep::scope(setting, coverage);
    facts.extend(
        (found.from_journal > 0).then(|| format!("Taken from journals: {}.", count(found.from_journal, "graph"))),
    );
    (sweep::title(setting, coverage, found.sizes.iter().map(|size| size.nodes)), vec![lines(facts)])
}

fn conclusion(found: &MeasureSweep) -> Cell {
    let graphs = match (&found.coverage.only, count(found.sizes.iter().map(|size| size.graphs).sum::<u64>(), "graph")) {
        (Some(_), _) => String::new(),
        (None, graphs) if found.coverage.shard.is_some() => format!(", on this shard's {graphs}"),
        (None, graphs) => format!(", on {graphs}"),
    };
    let failing = found.bounds.iter().find_map(|bound| Some((bound, bound.failing()?)));
    match (found.status(), failing) {
        (_, Some((bound, Tightest { network, time, limit, .. }))) => {
            let (claim, time, network) = (bound.text.clone(), value_text(time), network_phrase(network));
            Cell::conclusion(Verdict::Violated, &format!("{claim}, with {time} against {limit} on {network}"))
        }
        (Status::Verdict(Verdict::Holds), None) => Cell::conclusion(
            Verdict::Holds,
            &(Vec::from_iter(found.bounds.iter().map(|bound| bound.text.as_str())).join(" and ") + &graphs),
        ),
        (Status::Finished, None) => worst(found),
        (Status::Verdict(Verdict::Undecided | Verdict::Violated) | Status::Unfinished, None) => {
            Cell::conclusion(Verdict::Undecided, "not every network was measured")
        }
    }
}

fn worst(found: &MeasureSweep) -> Cell {
    let of_cost = |(cost, sizes): (_, &[WorstOfSize])| {
        let measured = sizes.iter().filter_map(WorstOfSize::measured);
        let (worst, time) = measured.max_by_key(|(_, time)| (Bound::upper(&time.worst), Bound::lower(&time.worst)))?;
        Some((cost, time.worst.clone(), network_phrase(&worst.instance.network)))
    };
    let shard = if found.coverage.shard.is_some() { " of this shard" } else { "" };
    match &Vec::from_iter(found.costs().filter_map(of_cost))[..] {
        [] => Cell::new("this shard has no network to measure", Tone::Strong),
        [(cost, time, network)] => {
            let Cell { text, tone } = super::conclusion(time, unit(*cost));
            Cell::new(format!("worst {text}, on {network}{shard}"), tone)
        }
        several => {
            let times =
                Vec::from_iter(several.iter().map(|(cost, time, _)| format!("{} {}", value_text(time), unit(*cost))));
            let tone = if several.iter().any(|(_, time, _)| *time == Value::Infinite) { Tone::Bad } else { Tone::Good };
            Cell::new(format!("worst stabilization time{shard}: {}", times.join(", ")), tone)
        }
    }
}

pub(in crate::page) fn table(found: &MeasureSweep, reader: Reader) -> Table {
    let mut columns = Vec::from(["nodes", "graphs", "undecided"].map(str::to_owned));
    let counts = |size: &WorstOfSize| {
        let undecided =
            if size.undecided > 0 || reader == Reader::Program { size.undecided.to_string() } else { String::new() };
        vec![Cell::plain(size.nodes), Cell::plain(size.graphs), Cell::new(undecided, Tone::Unsure)]
    };
    let mut rows: Vec<_> = found.sizes.iter().map(counts).collect();
    for (cost, sizes) in found.costs() {
        let is_prefixed = reader == Reader::Program && !found.is_plain();
        let named = |column: &str| if is_prefixed { format!("{} {column}", unit(cost)) } else { column.to_owned() };
        columns.extend(time_columns(unit(cost), reader).into_iter().map(named));
        for (row, size) in rows.iter_mut().zip(sizes) {
            row.extend(time_cells(size.measured().map(|(_, found)| &found.worst), reader));
        }
        if found.is_plain() || reader == Reader::Program {
            columns.push(named("worst network"));
            rows.iter_mut().zip(sizes).for_each(|(row, size)| row.push(worst_network(size)));
        }
        for bound in found.bounds.iter().filter(|bound| bound.unit == cost) {
            let limit = if reader == Reader::Program { named("bound") } else { bound.limit.clone() };
            columns.extend([limit, named("least slack")]);
            rows.iter_mut().zip(&bound.tightest).for_each(|(row, tightest)| row.extend(slack_cells(tightest.as_ref())));
        }
    }
    Table { columns, rows }.for_reader(reader)
}

fn worst_network(size: &WorstOfSize) -> Cell {
    size.measured().map(|(worst, _)| Cell::instance(&worst.instance.network)).unwrap_or_default()
}

fn slack_cells(tightest: Option<&Tightest>) -> [Cell; 2] {
    let Some(tightest) = tightest else { return Default::default() };
    let slack = tightest.slack().map_or_else(|| "-infinite".to_owned(), |slack| value_text(&slack));
    [
        Cell::plain(&tightest.limit),
        Cell::new(slack, if tightest.verdict == Verdict::Violated { Tone::Bad } else { Tone::Plain }),
    ]
}

/// Where each figure of the main table comes from.
fn networks(found: &MeasureSweep) -> Table {
    let mut rows = Vec::new();
    for (position, size) in found.sizes.iter().enumerate() {
        let row = |what: String, network: Cell| vec![Cell::plain(size.nodes), Cell::plain(what), network];
        rows.extend(
            found.costs().map(|(cost, sizes)| row(format!("most {}", unit(cost)), worst_network(&sizes[position]))),
        );
        rows.extend(found.bounds.iter().filter_map(|bound| {
            let network = Cell::instance(&bound.tightest[position].as_ref()?.network);
            Some(row(format!("least slack in {}", unit(bound.unit)), network))
        }));
    }
    Table::new(&["nodes", "has", "network"], rows.into_iter().filter(|row| !row[2].text.is_empty()))
}
