//! The page and the main table of each kind of report.

use stabcheck_results::{Report, Unanswered, Verdict};

use super::blocks::{Block, Cell, Page, Reader, Table};
use super::common::{lines, preamble};
use super::{check, instances, measure, range, simulation, suite, sweep};
use crate::words::why_stopped;

impl<'a> Page<'a> {
    pub fn of(report: &'a Report) -> Self {
        match report {
            Report::Check(found) => check::page(found),
            Report::Sweep(found) => {
                sweep::page(found).and(instances::violating(found)).and(instances::undecided(found))
            }
            Report::Measure(found) => measure::page(found),
            Report::MeasureSweep(found) => {
                let networks = found.costs().flat_map(|(cost, sizes)| instances::worst_networks(cost, sizes));
                measure::sweep_page(found).and(networks.collect())
            }
            Report::Range(found) => range::page(found).and(instances::rows(found)),
            Report::Suite(found) => suite::page(found).and(instances::claims(found)),
            Report::Simulation(found) => simulation::page(found),
            Report::Unanswered(open) => unanswered(open),
        }
    }

    fn and(mut self, more: Vec<Block<'a>>) -> Self {
        self.blocks.extend(more);
        self
    }
}

impl Table {
    /// The report's main table.
    pub fn of(report: &Report, reader: Reader) -> Self {
        match report {
            Report::Check(found) => check::table(found, reader),
            Report::Sweep(found) => sweep::table(found, reader),
            Report::Measure(found) => measure::table(found),
            Report::MeasureSweep(found) => measure::sweep_table(found, reader),
            Report::Range(found) => range::table(found, reader),
            Report::Suite(found) => suite::table(found, reader),
            Report::Simulation(found) => simulation::table(found),
            Report::Unanswered(open) => {
                let row = |name: &String| vec![Cell::plain(name), Cell::verdict(Verdict::Undecided)];
                Self::new(&["property", "verdict"], open.properties.iter().map(row))
            }
        }
    }
}

fn unanswered(Unanswered { setting, stopped, .. }: &Unanswered) -> Page<'_> {
    Page {
        title: setting.model.clone(),
        blocks: vec![lines(preamble(setting, &setting.set, &[])), Block::Text(why_stopped(stopped))],
        conclusion: Cell::conclusion(Verdict::Undecided, "it was stopped before it had a result"),
    }
}
