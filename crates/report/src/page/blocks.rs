//! The parts of a page.

use dashu_int::UBig;
use stabcheck_network::Network;
use stabcheck_results::Verdict;
use stabcheck_verdict::Value;

use crate::names::{arguments, network_phrase};
use crate::story::Story;
use crate::words::big;

pub(crate) struct Page<'a> {
    /// The verdict and its reason, in whole sentences.
    pub lead: Vec<Cell>,
    pub title: String,
    pub blocks: Vec<Block<'a>>,
    /// The last line, which scripts read.
    pub conclusion: Cell,
}

pub(crate) enum Block<'a> {
    Heading(String),
    Text(String),
    /// A line to paste into a shell.
    Command(String),
    Table(Table),
    Histogram(Histogram),
    Story(Box<Story<'a>>),
    /// Only the first configuration of a story.
    Still(Box<Story<'a>>),
    /// Only for the browser. The terminal has the same figures in a table.
    Plot(Plot),
    /// Only for the browser: a gallery with a title.
    Pictures(String, Vec<Picture<'a>>),
    /// Only for the browser.
    Folded(Fold<'a>),
}

/// A title that opens to the blocks under it.
pub(crate) struct Fold<'a> {
    pub title: Cell,
    /// The name by which a cell links to it.
    pub anchor: Option<String>,
    pub inside: Box<dyn Fn() -> Vec<Block<'a>> + 'a>,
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
    /// The anchor of a fold.
    pub link: Option<String>,
}

pub(crate) struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

/// Who a table is for. A program wants the same columns every time, and one number in each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Audience {
    Person,
    Program,
}

pub(crate) struct Histogram {
    /// What is binned.
    pub of: &'static str,
    /// What is counted.
    pub counts: &'static str,
    pub bars: Vec<Bar>,
}

pub(crate) struct Bar {
    pub label: String,
    pub count: String,
    /// Out of 1.
    pub height: f64,
}

pub(crate) struct Plot {
    pub across: String,
    pub up: &'static str,
    /// Each one's label, and its time unless that is undecided.
    pub points: Vec<(String, Option<Value>)>,
    /// Each one's text, and its value at each point.
    pub bounds: Vec<(String, Vec<Option<f64>>)>,
}

impl Table {
    pub(super) fn new(columns: &[&str], rows: impl IntoIterator<Item = Vec<Cell>>) -> Self {
        Self { columns: columns.iter().map(|&title| title.to_owned()).collect(), rows: rows.into_iter().collect() }
    }

    pub(super) fn push_column(&mut self, title: &str, cells: impl Iterator<Item = Cell>) {
        self.columns.push(title.to_owned());
        for (row, cell) in self.rows.iter_mut().zip(cells) {
            row.push(cell);
        }
    }

    /// A person is spared the columns that are empty.
    pub(super) fn for_reader(mut self, reader: Audience) -> Self {
        for column in (0..self.columns.len()).rev() {
            if reader == Audience::Person && self.rows.iter().all(|row| row[column].text.is_empty()) {
                self.columns.remove(column);
                for row in &mut self.rows {
                    row.remove(column);
                }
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
        Self { text: text.to_string(), tone, link: None }
    }

    pub fn plain(text: impl ToString) -> Self {
        Self::new(text, Tone::Plain)
    }

    pub(super) fn count(number: &UBig, reader: Audience) -> Self {
        Self::plain(if reader == Audience::Person { big(number) } else { number.to_string() })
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

    /// Ends a conclusion with each of these phrases, once.
    pub(super) fn add_limits(&mut self, limits: &[String]) {
        for (position, limit) in limits.iter().enumerate() {
            if !limits[..position].contains(limit) {
                self.text += &format!(", {limit}");
            }
        }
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
