//! One table over the values of some parameters.

use std::collections::HashSet;

use stabcheck_lang::Instance;
use stabcheck_results::{Caveat, Coverage, Endpoint, Range, RangeRow, Report, Setting, Status, Verdict};
use stabcheck_verdict::Value;

use super::blocks::{Audience, Block, Cell, Page, Plot, Table, Tone};
use super::common::{lines, opening, preamble, sweep_preamble, sweep_title, title};
use super::{check, measure, measure_sweep, simulation, sweep, times};
use crate::Options;
use crate::conditions::limits;
use crate::grouping::grouped;
use crate::words::{abridged, sentence, unit};

/// A sentence names this many rows.
const ROWS_NAMED: usize = 8;

pub(super) fn page<'a>(range: &'a Range, options: &Options) -> Page<'a> {
    let varied = range.parameters.join(", ");
    let reports = range.rows.iter().flat_map(|row| &row.report);
    let first = reports.min_by_key(|report| matches!(report, Report::Unanswered(_)));
    let (subject, mut blocks) = heading(range, first, options);
    blocks.push(Block::Table(table(range, Audience::Person)));
    blocks.extend(remarks(range));
    if let Some(Report::Measure(measure)) = first {
        let points = range.rows.iter().map(|row| (row.values.join(", "), time(row).cloned())).collect();
        blocks.push(Block::Plot(Plot { across: varied.clone(), up: unit(measure.unit), points, bounds: Vec::new() }));
    }
    if range.status() == Status::Verdict(Verdict::Violated) {
        blocks.push(Block::Text("For a counterexample, run again with one value, or add --html.".to_owned()));
    }
    let mut conclusion = conclusion(range, first);
    let lead = first_violation(range).unwrap_or_else(|| Cell::new(sentence(&conclusion.text), conclusion.tone));
    let unviolated = range.rows.iter().filter(|row| row.status().shown() != Some(Verdict::Violated));
    conclusion.add_limits(&unviolated.flat_map(|row| &row.report).flat_map(limits).collect::<Vec<_>>());
    Page { title: format!("{subject}, by {varied}"), lead: vec![lead], blocks, conclusion }
}

/// The reason of the first row that is violated.
fn first_violation(range: &Range) -> Option<Cell> {
    let row = range.rows.iter().find(|row| row.status() == Status::Verdict(Verdict::Violated))?;
    let lead = match row.report.as_ref().ok()? {
        Report::Check(found) => check::lead(found, ""),
        Report::Sweep(found) => sweep::lead(found),
        Report::Measure(found) => measure::lead(found),
        Report::MeasureSweep(found) => measure_sweep::lead(found),
        Report::Simulation(found) => simulation::lead(found),
        _ => return None,
    };
    let reason = lead.into_iter().find(|line| line.tone == Tone::Bad)?;
    Some(Cell::new(format!("With {}: {}", values_of(range, row), reason.text), Tone::Bad))
}

/// What the rows have in common: the title, and the blocks under it.
fn heading<'a>(range: &Range, first: Option<&Report>, options: &Options) -> (String, Vec<Block<'a>>) {
    let unvaried = |setting: &Setting| {
        let mut setting = setting.clone();
        setting.set.retain(|(name, _)| !range.parameters.contains(name));
        setting
    };
    let on_network = |setting: &Setting, instance: &Instance, more: Option<String>| {
        let mut facts = preamble(setting, &unvaried(setting).set, &instance.protocol.assumptions);
        facts.extend(more);
        (title(setting, &instance.network), opening(&instance.network, facts))
    };
    let on_networks = |setting: &Setting, coverage: &Coverage, sizes: Vec<usize>| {
        (sweep_title(setting, coverage, &sizes), vec![lines(sweep_preamble(&unvaried(setting), coverage, options))])
    };
    match first {
        Some(Report::Check(check)) => on_network(&check.setting, &check.instance, None),
        Some(Report::Measure(measure)) => on_network(&measure.setting, &measure.instance, None),
        Some(Report::Simulation(runs)) => on_network(&runs.setting, &runs.instance, Some(simulation::disclaimer(runs))),
        Some(Report::Sweep(sweep)) => {
            on_networks(&sweep.setting, &sweep.coverage, sweep.sizes.iter().map(|size| size.nodes).collect())
        }
        Some(Report::MeasureSweep(sweep)) => {
            on_networks(&sweep.setting, &sweep.coverage, sweep.sizes.iter().map(|size| size.nodes).collect())
        }
        Some(Report::Unanswered(open)) => (open.setting.model.clone(), Vec::new()),
        _ => ("The model".to_owned(), Vec::new()),
    }
}

/// Why rows have no result, and the caveats of those that hold. Rows with the same remark share it.
fn remarks<'a>(range: &Range) -> Vec<Block<'a>> {
    let mut remarks = Vec::new();
    for row in &range.rows {
        let texts = match &row.report {
            Err(error) => vec![error.clone()],
            Ok(report) => {
                let stopped = report.stopped().map(ToString::to_string);
                stopped.into_iter().chain(report.caveats().iter().map(Caveat::to_string)).collect()
            }
        };
        remarks.extend(texts.into_iter().map(|text| (text, values_of(range, row))));
    }
    let block = |(text, rows): (String, Vec<String>)| {
        Block::Text(format!("{}: {text}", abridged(rows.into_iter(), ROWS_NAMED, ", ")))
    };
    grouped(remarks.into_iter()).into_iter().map(block).collect()
}

/// `K = 3`.
pub(crate) fn values_of(range: &Range, row: &RangeRow) -> String {
    let values = range.parameters.iter().zip(&row.values).map(|(name, value)| format!("{name} = {value}"));
    values.collect::<Vec<_>>().join(" and ")
}

fn time(row: &RangeRow) -> Option<&Value> {
    let Ok(Report::Measure(measure)) = &row.report else { return None };
    Some(&measure.outcome.as_ref().ok()?.worst)
}

fn rows_where(range: &Range, is_wanted: impl Fn(&RangeRow) -> bool) -> String {
    abridged(range.rows.iter().filter(|row| is_wanted(row)).map(|row| values_of(range, row)), ROWS_NAMED, ", ")
}

fn conclusion(range: &Range, first: Option<&Report>) -> Cell {
    let with = |verdict| rows_where(range, |row| row.status().shown() == Some(verdict));
    match (range.status(), first) {
        (Status::Verdict(verdict), _) => {
            let mut detail = format!("with {}", with(verdict));
            if verdict != Verdict::Holds && !with(Verdict::Holds).is_empty() {
                detail += &format!("; it holds with {}", with(Verdict::Holds));
            }
            detail.extend(fastest(range).map(|rows| format!("; fastest: {rows}")));
            Cell::conclusion(verdict, &detail)
        }
        (Status::Unfinished, Some(Report::Simulation(_))) => {
            Cell::new(format!("sample: unfinished with {}", with(Verdict::Undecided)), Tone::Unsure)
        }
        (Status::Unfinished, _) => Cell::conclusion(Verdict::Undecided, &format!("with {}", with(Verdict::Undecided))),
        (Status::Finished, Some(Report::Simulation(_))) => {
            Cell::new("sample: random runs for each value, which prove nothing", Tone::Strong)
        }
        (Status::Finished, Some(Report::Measure(measure))) => match fastest(range) {
            Some(rows) => Cell::new(format!("fastest: {rows}"), Tone::Good),
            None => Cell::new(format!("{}: infinite for every value", times::quantity(&measure.setting)), Tone::Bad),
        },
        (Status::Finished, _) => Cell::new("every network was measured", Tone::Good),
    }
}

/// Of the rows that stabilize, each whose interval reaches the best one. None is known while a row is unfinished.
fn fastest(range: &Range) -> Option<String> {
    if range.rows.iter().any(|row| row.status() == Status::Unfinished) {
        return None;
    }
    let is_finite =
        |row: &RangeRow| row.status() == Status::Finished && time(row).is_some_and(|it| *it != Value::Infinite);
    let best = range.rows.iter().filter(|row| is_finite(row)).filter_map(time).map(Endpoint::upper).min()?;
    Some(rows_where(range, |row| is_finite(row) && time(row).is_some_and(|time| Endpoint::lower(time) <= best)))
}

/// The rows need not have the same fields, and the table has a column for each that any has.
pub(super) fn table(range: &Range, reader: Audience) -> Table {
    let status_column = if let Status::Verdict(_) = range.status() { "verdict" } else { "status" };
    let rows: Vec<_> = range.rows.iter().map(|row| fields(row, status_column, reader)).collect();
    let values = range.rows.iter().map(|row| row.values.iter().map(Cell::plain).collect());
    let mut table = Table { columns: range.parameters.clone(), rows: values.collect() };
    let mut seen = HashSet::new();
    for (column, _) in rows.iter().flatten().filter(|(column, _)| seen.insert(column)) {
        let cell_of = |fields: &Vec<(String, Cell)>| {
            fields.iter().find(|(name, _)| name == column).map(|(_, cell)| cell.clone()).unwrap_or_default()
        };
        table.push_column(column, rows.iter().map(cell_of));
    }
    table.for_reader(reader)
}

/// A row's cells, each with its column.
fn fields(row: &RangeRow, status_column: &str, reader: Audience) -> Vec<(String, Cell)> {
    let field = |name: &str, cell| (name.to_owned(), cell);
    let time_fields = |prefix: &str, cost, time| {
        let columns = times::columns(cost, reader).into_iter().map(|column| format!("{prefix}{column}"));
        columns.zip(times::cells(time, reader)).collect::<Vec<_>>()
    };
    let Ok(report) = &row.report else { return vec![field(status_column, Cell::new("error", Tone::Bad))] };
    let mut fields = Vec::new();
    if let Status::Verdict(verdict) = row.status()
        && !matches!(report, Report::Measure(_) | Report::Simulation(_))
    {
        fields.push(field("verdict", Cell::verdict(verdict)));
    }
    match report {
        Report::Check(check) => {
            fields.push(field("configurations", Cell::count(&check.instance.configurations(), reader)));
            for (property, finding) in check.properties() {
                fields.push(field(&property.name, Cell::verdict(Verdict::of(finding))));
            }
        }
        Report::Sweep(sweep) => {
            let smallest = sweep.sizes.iter().find(|size| size.violating > 0).map(|size| size.nodes.to_string());
            fields.extend([
                field("graphs", Cell::plain(sweep.graphs())),
                field("violating", Cell::plain(sweep.violating_graphs())),
                field("undecided", Cell::plain(sweep.total(|size| size.undecided))),
                field("first fails at n", Cell::plain(smallest.unwrap_or_default())),
            ]);
        }
        Report::Measure(measure) => {
            let found = measure.outcome.as_ref().ok();
            fields.extend(time_fields("", measure.unit, found.map(|found| &found.worst)));
            fields.extend(time_fields("mean ", measure.unit, measure.mean()));
        }
        Report::MeasureSweep(sweep) => {
            let is_prefixed = reader == Audience::Program && !sweep.other_costs.is_empty();
            for (cost, sizes) in sweep.costs() {
                let name = if is_prefixed { format!("{} ", unit(cost)) } else { String::new() };
                for size in sizes.iter().filter(|size| size.graphs > 0) {
                    fields.extend(time_fields(&format!("n={} {name}", size.nodes), cost, size.decided()));
                }
            }
        }
        Report::Simulation(runs) => fields.extend(simulation::fields(runs, reader)),
        Report::Unanswered(_) => fields = vec![field(status_column, Cell::verdict(Verdict::Undecided))],
        _ => {}
    }
    fields
}
