//! The parts of a page.

use stabcheck_lang::Configuration;
use stabcheck_network::Network;
use stabcheck_results::Verdict;

use crate::names::{Names, arguments, network_phrase};
use crate::story::Story;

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
    /// A gallery with a title, which only the browser draws.
    Pictures(String, Vec<Picture<'a>>),
    /// A title that opens to the blocks under it, which are made only for the browser.
    Folded(Cell, Box<dyn Fn() -> Vec<Block<'a>> + 'a>),
}

pub(crate) struct Picture<'a> {
    pub network: &'a Network,
    pub caption: String,
    /// The shell command that shows its trace.
    pub command: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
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

#[derive(Clone, Default)]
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
    /// A point without a height is undecided, and one that has no bound is infinite.
    pub points: Vec<(String, Option<f64>)>,
}

impl Table {
    pub(super) fn new(columns: &[&str], rows: impl IntoIterator<Item = Vec<Cell>>) -> Self {
        Self { columns: columns.iter().map(|&title| title.to_owned()).collect(), rows: rows.into_iter().collect() }
    }

    /// A person is spared the columns that are empty.
    pub(super) fn for_reader(mut self, reader: Reader) -> Self {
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
    pub(super) fn instance(network: &Network) -> Self {
        match arguments(network) {
            Some(arguments) => Self::new(arguments, Tone::Command),
            None => Self::plain(format!("{}, which --json lists", network_phrase(network))),
        }
    }

    pub(super) fn verdict(verdict: Verdict) -> Self {
        Self::new(verdict, Tone::of(verdict))
    }

    /// `holds: every property, on 89 graphs`.
    pub(super) fn conclusion(verdict: Verdict, detail: &str) -> Self {
        Self::new(format!("{verdict}: {detail}"), Tone::of(verdict))
    }
}

impl Tone {
    pub(super) fn of(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Holds => Self::Good,
            Verdict::Undecided => Self::Unsure,
            Verdict::Violated => Self::Bad,
        }
    }
}
