//! The page and the main table of each kind of report.

use stabcheck_results::{Report, Unanswered, Verdict};

use super::blocks::{Audience, Cell, Page, Table, Tone};
use super::common::{lines, preamble};
use super::{check, explored, hunting, instances, measure, measure_sweep, range, simulation, suite, sweep};
use crate::Options;
use crate::conditions::{conditions, limits, rests_on_a_run};

impl<'a> Page<'a> {
    pub fn of(report: &'a Report, options: &'a Options) -> Self {
        let mut page = match report {
            Report::Check(found) => check::page(found, options),
            Report::Sweep(found) => match &found.coverage.hunt {
                Some(hunt) => hunting::page(found, hunt, options),
                None => sweep::page(found, options),
            },
            Report::Measure(found) => measure::page(found, options),
            Report::MeasureSweep(found) => match &found.coverage.hunt {
                Some(hunt) => hunting::times_page(found, hunt, options),
                None => measure_sweep::page(found, options),
            },
            Report::Range(found) => range::page(found, options),
            Report::Suite(found) => suite::page(found, options),
            Report::Simulation(found) => simulation::page(found, options),
            Report::Exploration(run) => explored::exploration(run, options),
            Report::Found(found) => explored::found(found, options),
            Report::Unanswered(open) => unanswered(open),
        };
        match report {
            Report::Range(found) => page.blocks.extend(instances::rows(found, options, Self::of)),
            Report::Suite(found) => page.blocks.extend(instances::claims(found, options, Self::of)),
            _ => {}
        }
        if !rests_on_a_run(report) {
            page.conclusion.add_limits(&limits(report));
        }
        page
    }
}

impl Table {
    /// The report's main table. For a program it ends in a column of conditions, if there are any.
    pub fn of(report: &Report, reader: Audience) -> Self {
        let mut table = match report {
            Report::Check(found) => check::table(found, reader),
            Report::Sweep(found) if found.coverage.hunt.is_some() => hunting::table(found),
            Report::Sweep(found) => sweep::table(found, reader),
            Report::Measure(found) => measure::table(found),
            Report::MeasureSweep(found) => measure_sweep::table(found, reader),
            Report::Range(found) => range::table(found, reader),
            Report::Suite(found) => suite::table(found, reader),
            Report::Simulation(found) => simulation::table(found),
            Report::Exploration(run) => explored::steps(run),
            Report::Found(found) => explored::table(found, reader, Options::DEFAULT),
            Report::Unanswered(open) => {
                let row = |name: &String| vec![Cell::plain(name), Cell::verdict(Verdict::Undecided)];
                Self::new(&["property", "verdict"], open.properties.iter().map(row))
            }
        };
        let of_rows = Self::conditions(report, table.rows.len());
        if reader == Audience::Program && of_rows.iter().any(|phrases| !phrases.is_empty()) {
            table.push_column("conditions", of_rows.iter().map(|phrases| Cell::plain(phrases.join("; "))));
        }
        table
    }

    /// For each of the main table's rows, what its result rests on.
    pub fn conditions(report: &Report, rows: usize) -> Vec<Vec<String>> {
        match report {
            Report::Range(range) => {
                range.rows.iter().map(|row| row.report.iter().flat_map(conditions).collect()).collect()
            }
            Report::Suite(suite) => suite.claims.iter().map(|claim| suite::phrases(claim, conditions)).collect(),
            _ => vec![conditions(report); rows],
        }
    }
}

fn unanswered(Unanswered { setting, stopped, .. }: &Unanswered) -> Page<'_> {
    Page {
        title: setting.model.clone(),
        lead: vec![Cell::new(format!("Nothing was decided. {stopped}"), Tone::Unsure)],
        blocks: vec![lines(preamble(setting, &setting.set, &[]))],
        conclusion: Cell::conclusion(Verdict::Undecided, "it was stopped before it had a result"),
    }
}
