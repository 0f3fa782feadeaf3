//! One table over the values of some parameters.

use std::collections::{BTreeSet, HashSet};

use stabcheck_lang::Instance;
use stabcheck_results::{Bound, Caveat, Range, RangeRow, Reach, Report, Setting, Status, Verdict};
use stabcheck_verdict::Value;

use super::blocks::{Block, Cell, Page, Plot, Reader, Table, Tone};
use super::common::{caveat, lines, opening, preamble, title};
use super::measure::{height, time_cells, time_columns};
use super::{simulation, sweep};
use crate::grouping::grouped;
use crate::words::{abridged, unit, why_stopped};

pub(super) fn page(range: &Range) -> Page<'_> {
    let varied = range.parameters.join(", ");
    let reports = range.rows.iter().filter_map(|row| row.report.as_ref().ok());
    let first = reports.min_by_key(|report| matches!(report, Report::Unanswered(_)));
    let (subject, mut blocks) =
        first.and_then(|first| shared(range, first)).unwrap_or(("The model".to_owned(), Vec::new()));
    blocks.push(Block::Table(table(range, Reader::Person)));
    blocks.extend(remarks(range));
    if let Some(Report::Measure(measure)) = first {
        let points = range.rows.iter().map(|row| (row.values.join(", "), time(row).and_then(height)));
        blocks.push(Block::Plot(Plot {
            across: varied.clone(),
            up: unit(measure.unit).to_owned(),
            points: points.collect(),
        }));
    }
    if range.status() == Status::Verdict(Verdict::Violated) {
        blocks.push(Block::Text("For a counterexample, run again with one value, or add --html.".to_owned()));
    }
    Page { title: format!("{subject}, by {varied}"), blocks, conclusion: conclusion(range, first) }
}

/// What the rows have in common: the title, and the blocks under it.
fn shared<'a>(range: &Range, first: &Report) -> Option<(String, Vec<Block<'a>>)> {
    let unvaried = |setting: &Setting| {
        let mut setting = setting.clone();
        setting.set.retain(|(name, _)| !range.parameters.contains(name));
        setting
    };
    let on_network = |setting: &Setting, instance: &Instance, more: Option<String>| {
        let mut facts = preamble(setting, &unvaried(setting).set, &instance.protocol.assumptions);
        facts.extend(more);
        (title(setting, instance), opening(&instance.network, facts))
    };
    let on_networks = |setting, coverage, nodes: Vec<usize>| {
        (sweep::title(setting, coverage, nodes.into_iter()), vec![lines(sweep::scope(&unvaried(setting), coverage))])
    };
    Some(match first {
        Report::Check(check) => on_network(&check.setting, &check.instance, None),
        Report::Measure(measure) => on_network(&measure.setting, &measure.instance, None),
        Report::Simulation(runs) => on_network(&runs.setting, &runs.instance, Some(simulation::disclaimer(runs))),
        Report::Sweep(s) => on_networks(&s.setting, &s.coverage, s.sizes.iter().map(|size| size.nodes).collect()),
        Report::MeasureSweep(s) => {
            on_networks(&s.setting, &s.coverage, s.sizes.iter().map(|size| size.nodes).collect())
        }
        Report::Unanswered(open) => (open.setting.model.clone(), Vec::new()),
        Report::Range(_) | Report::Suite(_) => return None,
    })
}

/// Why rows have no result, and the caveats of those that hold. Rows with the same remark share it.
fn remarks<'a>(range: &Range) -> Vec<Block<'a>> {
    let mut remarks = Vec::new();
    let mut not_varied = None;
    for row in &range.rows {
        let values = setting(range, row);
        let no_result =
            row.report.as_ref().map_or_else(|error| Some(error.clone()), |report| report.stopped().map(why_stopped));
        remarks.extend(no_result.map(|why| (why, values.clone())));
        for found in row.report.iter().flat_map(Report::caveats) {
            match found {
                // It is the same for every row but for its command, so one row's stands for all.
                Caveat::NotVaried { .. } => not_varied = not_varied.or_else(|| Some(caveat(&values, found))),
                _ => remarks.push((found.sentence(), values.clone())),
            }
        }
    }
    let block =
        |(text, rows): (String, Vec<String>)| Block::Text(format!("{}: {text}", abridged(rows.into_iter(), 8, ", ")));
    grouped(remarks.into_iter()).into_iter().map(block).chain(not_varied.into_iter().flatten()).collect()
}

/// `K = 3`.
pub(crate) fn setting(range: &Range, row: &RangeRow) -> String {
    let values = range.parameters.iter().zip(&row.values).map(|(name, value)| format!("{name} = {value}"));
    values.collect::<Vec<_>>().join(" and ")
}

fn time(row: &RangeRow) -> Option<&Value> {
    let Ok(Report::Measure(measure)) = &row.report else { return None };
    Some(&measure.outcome.as_ref().ok()?.worst)
}

fn conclusion(range: &Range, first: Option<&Report>) -> Cell {
    let listed = |keep: &dyn Fn(&RangeRow) -> bool| {
        abridged(range.rows.iter().filter(|row| keep(row)).map(|row| setting(range, row)), 8, ", ")
    };
    let with = |verdict| listed(&|row| row.status().shown() == Some(verdict));
    let mut conclusion = match (range.status(), first) {
        (Status::Verdict(verdict), _) if verdict != Verdict::Holds && !with(Verdict::Holds).is_empty() => {
            Cell::conclusion(verdict, &format!("with {}; it holds with {}", with(verdict), with(Verdict::Holds)))
        }
        (Status::Verdict(verdict), _) => Cell::conclusion(verdict, &format!("with {}", with(verdict))),
        (Status::Unfinished, Some(Report::Simulation(_))) => {
            Cell::new(format!("sample: unfinished with {}", with(Verdict::Undecided)), Tone::Unsure)
        }
        (Status::Unfinished, _) => Cell::conclusion(Verdict::Undecided, &format!("with {}", with(Verdict::Undecided))),
        (Status::Finished, Some(Report::Simulation(_))) => {
            Cell::new("sample: random runs for each value, which prove nothing", Tone::Strong)
        }
        (Status::Finished, Some(Report::Measure(_))) => {
            let best = range.rows.iter().filter_map(time).map(Bound::upper).min().unwrap_or(Bound::Infinite);
            // Every row whose interval reaches the best one may be the fastest.
            let may_be_fastest = |time: &Value| *time != Value::Infinite && Bound::lower(time) <= best;
            match listed(&|row| time(row).is_some_and(may_be_fastest)) {
                fastest if fastest.is_empty() => Cell::new("stabilization time: infinite for every value", Tone::Bad),
                fastest => Cell::new(format!("fastest: {fastest}"), Tone::Good),
            }
        }
        (Status::Finished, _) => Cell::new("every network was measured", Tone::Good),
    };
    let held = range.rows.iter().filter(|row| row.status() == Status::Verdict(Verdict::Holds));
    let conditions =
        BTreeSet::from_iter(held.flat_map(|row| &row.report).filter_map(Report::reach).map(Reach::proviso));
    conclusion.text.extend(conditions);
    conclusion
}

pub(super) fn table(range: &Range, reader: Reader) -> Table {
    let status_column = if let Status::Verdict(_) = range.status() { "verdict" } else { "status" };
    let rows: Vec<_> = range.rows.iter().map(|row| fields(row, status_column, reader)).collect();
    let mut seen = HashSet::new();
    let columns = Vec::from_iter(rows.iter().flatten().map(|(column, _)| column).filter(|&column| seen.insert(column)));
    let cells = |(row, fields): (&RangeRow, &Vec<(String, Cell)>)| {
        let under = |column: &&String| fields.iter().find(|(name, _)| name == *column).map(|(_, cell)| cell.clone());
        row.values
            .iter()
            .map(Cell::plain)
            .chain(columns.iter().map(|column| under(column).unwrap_or_default()))
            .collect()
    };
    let rows = range.rows.iter().zip(&rows).map(cells).collect();
    Table { columns: range.parameters.iter().chain(columns).cloned().collect(), rows }.for_reader(reader)
}

/// A row's cells, each with its column.
fn fields(row: &RangeRow, status_column: &str, reader: Reader) -> Vec<(String, Cell)> {
    let times = |prefix: &str, unit, time| -> Vec<_> {
        let columns = time_columns(unit, reader).into_iter().map(|column| format!("{prefix}{column}"));
        columns.zip(time_cells(time, reader)).collect()
    };
    let field = |name: &str, cell| (name.to_owned(), cell);
    let mut fields = match row.status() {
        Status::Verdict(verdict) => vec![field("verdict", Cell::verdict(verdict))],
        Status::Finished | Status::Unfinished => Vec::new(),
    };
    let Ok(report) = &row.report else { return vec![field(status_column, Cell::new("error", Tone::Bad))] };
    match report {
        Report::Check(check) => {
            fields.push(field("configurations", Cell::plain(check.instance.configurations())));
            for (property, finding) in check.properties() {
                fields.push(field(&property.name, Cell::verdict(Verdict::of(finding))));
            }
        }
        Report::Sweep(found) => {
            let smallest = found.sizes.iter().find(|size| size.violating > 0).map(|size| size.nodes.to_string());
            fields.extend([
                field("graphs", Cell::plain(found.graphs())),
                field("violating", Cell::plain(found.total(|size| size.violating))),
                field("undecided", Cell::plain(found.total(|size| size.undecided))),
                field("first fails at n", Cell::plain(smallest.unwrap_or_default())),
            ]);
        }
        Report::Measure(measure) => {
            let found = measure.outcome.as_ref().ok();
            fields = times("", unit(measure.unit), found.map(|found| &found.worst));
            fields.extend(times("mean ", unit(measure.unit), found.map(|found| &found.mean)));
        }
        Report::MeasureSweep(found) => {
            for (cost, sizes) in found.costs() {
                let is_prefixed = reader == Reader::Program && !found.other_costs.is_empty();
                let name = if is_prefixed { format!("{} ", unit(cost)) } else { String::new() };
                for size in sizes.iter().filter(|size| size.graphs > 0) {
                    fields.extend(times(&format!("n={} {name}", size.nodes), unit(cost), size.decided()));
                }
            }
        }
        Report::Simulation(runs) => fields = simulation::fields(runs, reader),
        Report::Unanswered(_) => fields = vec![field(status_column, Cell::verdict(Verdict::Undecided))],
        Report::Range(_) | Report::Suite(_) => {}
    }
    fields
}
