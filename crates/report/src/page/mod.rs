//! What a report says, as blocks that the terminal and the browser each lay out in their own way.

mod check;
mod measure;
mod range;
mod simulation;
mod suite;
mod sweep;

use std::collections::HashSet;

use stabcheck_lang::{Configuration, Instance};
use stabcheck_network::Network;

use crate::names::{Names, arguments, network_phrase};
use crate::story::Story;
use crate::words::{scheduling, sentence, why_stopped};
use crate::{Caveat, Report, Setting, Unanswered, Verdict};

pub(crate) use range::setting as range_setting;
pub(crate) use suite::outcome_cell;

pub(crate) struct Page<'a> {
    pub title: String,
    pub blocks: Vec<Block<'a>>,
    /// The last line.
    pub conclusion: Cell,
}

pub(crate) enum Block<'a> {
    Heading(String),
    Text(String),
    /// A line to paste into a shell.
    Command(String),
    Table(Table),
    Histogram(Histogram),
    /// The terminal has the same figures in a table.
    Plot(Plot),
    Configuration(Names<'a>, &'a Configuration),
    Story(Box<Story<'a>>),
    /// Networks with captions, which only the browser draws.
    Gallery(String, Vec<(&'a Network, String)>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Tone {
    #[default]
    Plain,
    Strong,
    Faint,
    Mark,
    Good,
    Bad,
    Unsure,
    /// Text to paste into a shell, which is therefore never broken into lines.
    Command,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Cell {
    pub text: String,
    pub tone: Tone,
}

pub(crate) struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

/// Who a table is for. A program wants the same columns every time, and one number in each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reader {
    Person,
    Program,
}

pub(crate) struct Histogram {
    /// What is binned, and what is counted.
    pub of: String,
    pub counts: &'static str,
    /// Each bin's label, its count in words, and its height out of 1.
    pub bars: Vec<(String, String, f64)>,
}

pub(crate) struct Plot {
    pub across: String,
    pub up: String,
    /// A point without a height is infinite or undecided.
    pub points: Vec<(String, Option<f64>)>,
}

impl<'a> Page<'a> {
    pub fn of(report: &'a Report) -> Self {
        match report {
            Report::Check(found) => check::page(found),
            Report::Sweep(found) => sweep::page(found),
            Report::Measure(found) => measure::page(found),
            Report::MeasureSweep(found) => measure::sweep_page(found, report.status()),
            Report::Range(found) => range::page(found),
            Report::Suite(found) => suite::page(found),
            Report::Simulation(found) => simulation::page(found),
            Report::Unanswered(open) => unanswered(open),
        }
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

    fn new(columns: &[&str], rows: impl IntoIterator<Item = Vec<Cell>>) -> Self {
        Self { columns: columns.iter().map(|&title| title.to_owned()).collect(), rows: rows.into_iter().collect() }
    }

    /// A person is spared the columns that are empty.
    fn for_reader(mut self, reader: Reader) -> Self {
        for column in (0..self.columns.len()).rev() {
            if reader == Reader::Person && self.rows.iter().all(|row| row[column].text.is_empty()) {
                self.columns.remove(column);
                self.rows.iter_mut().for_each(|row| drop(row.remove(column)));
            }
        }
        self
    }

    /// Whether a column is of numbers, and so is set flush right.
    pub fn is_numeric(&self, column: usize) -> bool {
        let mut texts = self.rows.iter().map(|row| &row[column].text).filter(|text| !text.is_empty());
        texts.all(|text| text.parse::<f64>().is_ok() || text == "infinite")
    }
}

impl Cell {
    pub fn new(text: impl ToString, tone: Tone) -> Self {
        Self { text: text.to_string(), tone }
    }

    pub fn plain(text: impl ToString) -> Self {
        Self::new(text, Tone::Plain)
    }

    /// The flags that give exactly this instance.
    fn instance(network: &Network) -> Self {
        match arguments(network) {
            Some(arguments) => Self::new(arguments, Tone::Command),
            None => Self::plain(format!("{}, which --json lists", network_phrase(network))),
        }
    }

    fn verdict(verdict: Verdict) -> Self {
        Self::new(verdict, Tone::of(verdict))
    }

    /// `holds: every property, on 89 graphs`.
    fn conclusion(verdict: Verdict, detail: &str) -> Self {
        Self::new(format!("{verdict}: {detail}"), Tone::of(verdict))
    }
}

impl Tone {
    fn of(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Holds => Self::Good,
            Verdict::Undecided => Self::Unsure,
            Verdict::Violated => Self::Bad,
        }
    }
}

fn title(setting: &Setting, instance: &Instance) -> String {
    format!("{} on {}", setting.model, network_phrase(&instance.network))
}

/// The sentences that say what was asked, beyond the model and the network.
fn preamble(setting: &Setting, parameters: &[(String, String)], assumptions: &[String]) -> Vec<String> {
    let values = parameters.iter().map(|(name, value)| format!("; {name} = {value}"));
    let mut lines = vec![sentence(&(scheduling(setting) + &values.collect::<String>()))];
    lines.extend(setting.origin.from.iter().map(|from| format!("Only from the starts where `{from}`.")));
    lines.extend(assumptions.iter().map(|assumption| format!("Assumption: {assumption}")));
    lines.extend(setting.notes.iter().map(|note| sentence(note)));
    lines
}

fn instance_preamble(setting: &Setting, instance: &Instance) -> Vec<String> {
    // A part's parameter is often only the whole's, handed down.
    let mut seen = HashSet::new();
    let mut parameters = Names(instance).parameters();
    parameters.retain(|(name, value)| seen.insert((name.rsplit('.').next().map(str::to_owned), value.clone())));
    preamble(setting, &parameters, &instance.protocol.assumptions)
}

/// The instance, by its flags, and then some lines about it.
fn opening<'a>(network: &Network, facts: Vec<String>) -> Vec<Block<'a>> {
    arguments(network).map(Block::Command).into_iter().chain([lines(facts)]).collect()
}

fn caveats<'a>(caveats: &[Caveat]) -> Vec<Block<'a>> {
    caveats.iter().flat_map(|found| caveat("Note", found)).collect()
}

fn caveat<'a>(label: &str, caveat: &Caveat) -> impl Iterator<Item = Block<'a>> + use<'a> {
    let command = caveat.command().map(|command| Block::Command(command.to_owned()));
    [Block::Text(format!("{label}: {}", caveat.sentence()))].into_iter().chain(command)
}

fn unanswered(Unanswered { setting, stopped, .. }: &Unanswered) -> Page<'_> {
    Page {
        title: setting.model.clone(),
        blocks: vec![lines(preamble(setting, &setting.origin.set, &[])), Block::Text(why_stopped(stopped))],
        conclusion: Cell::conclusion(Verdict::Undecided, "it was stopped before it had a result"),
    }
}

/// Lines that belong together.
fn lines<'a>(lines: Vec<String>) -> Block<'a> {
    Block::Text(lines.join("\n"))
}

fn reductions(reductions: &[String]) -> String {
    if reductions.is_empty() {
        "No reduction ran.".to_owned()
    } else {
        format!("Reductions: {}.", reductions.join("; "))
    }
}
