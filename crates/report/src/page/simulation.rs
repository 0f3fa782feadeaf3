//! Random runs. Unless one violates a property, every form of this report says that it is a sample.

use stabcheck_results::{Sample, SampleEnd, Simulation, Verdict};
use stabcheck_verdict::{Bin, Unit};

use super::blocks::{Audience, Block, Cell, Page, Table, Tone};
use super::check;
use super::common::{instance_preamble, opening, title};
use super::times::histogram;
use crate::Options;
use crate::sample::Summary;
use crate::story::Story;
use crate::words::{count, sentence, unit};

pub(super) fn page<'a>(simulation: &'a Simulation, options: &'a Options) -> Page<'a> {
    let network = &simulation.instance.network;
    let mut facts = instance_preamble(&simulation.setting, &simulation.instance);
    facts.push(disclaimer(simulation));
    let mut blocks = opening(network, facts);
    match &simulation.violation {
        Some(violation) => blocks.extend(check::evidence(violation, options)),
        None => blocks.extend(Story::of_simulation(simulation, options).map(|story| Block::Story(Box::new(story)))),
    }
    if let Some((cost, summary)) = Summary::of_each_unit(simulation).first().filter(|_| simulation.samples.len() > 1) {
        let bins = summary.histogram.iter().map(|&(time, runs)| Bin { time: Some(time.into()), starts: runs.into() });
        blocks.extend([
            Block::Heading("The runs that stabilized".to_owned()),
            Block::Table(table(simulation)),
            Block::Histogram(histogram(*cost, "runs", &bins.collect::<Vec<_>>())),
        ]);
    }
    Page {
        title: title(&simulation.setting, network),
        lead: lead(simulation),
        blocks,
        conclusion: conclusion(simulation),
    }
}

pub(super) fn lead(simulation: &Simulation) -> Vec<Cell> {
    let mut lead = match &simulation.violation {
        Some(violation) => check::violations(violation, ""),
        None => vec![Cell::new(sentence(&ends(simulation)), tone(simulation))],
    };
    lead.extend(simulation.stopped.as_ref().map(|stopped| Cell::new(stopped, Tone::Unsure)));
    lead
}

fn conclusion(simulation: &Simulation) -> Cell {
    let Some(violation) = &simulation.violation else {
        return Cell::new(format!("sample: {}", ends(simulation)), tone(simulation));
    };
    let runs = count(simulation.samples.len(), "random run");
    let violating = simulation.ended(SampleEnd::Violation);
    let mut text = format!("{}, in {violating} of {runs}", violation.violated().join(", "));
    let breaking = simulation.ended(SampleEnd::BrokeAssumption);
    if breaking > 0 {
        text += &format!("; {breaking} broke the assumption");
    }
    Cell::conclusion(Verdict::Violated, &text)
}

/// Whether a run has anything to stabilize to. If not, it can only be checked against the properties.
fn has_target(simulation: &Simulation) -> bool {
    simulation.instance.protocol.legitimate.is_some()
}

fn tone(simulation: &Simulation) -> Tone {
    let have_all_stabilized = simulation.ended(SampleEnd::Legitimate) == simulation.samples.len();
    if have_all_stabilized && simulation.stopped.is_none() { Tone::Strong } else { Tone::Unsure }
}

pub(super) fn disclaimer(simulation: &Simulation) -> String {
    format!(
        "A sample of {} from seed {}. The scheduler chooses at random, so this is not the worst case.",
        count(simulation.samples.len(), "random run"),
        simulation.seed
    )
}

/// A row of a range, with each cell's column. A person gets only the steps.
pub(super) fn fields(simulation: &Simulation, reader: Audience) -> Vec<(String, Cell)> {
    let ended = |column: &str, end| (column.to_owned(), Cell::plain(simulation.ended(end)));
    let mut fields = vec![
        ("sampled runs".to_owned(), Cell::plain(simulation.samples.len())),
        ended("stabilized", SampleEnd::Legitimate),
        ended("terminal", SampleEnd::Terminal),
        ended("cut off", SampleEnd::Limit),
    ];
    let summaries = Summary::of_each_unit(simulation).into_iter();
    for (cost, summary) in summaries.filter(|(cost, _)| reader == Audience::Program || *cost == Unit::Steps) {
        fields.push((format!("mean {}", unit(cost)), Cell::plain(format!("{:.2}", summary.mean))));
        fields.push((format!("max {}", unit(cost)), Cell::plain(summary.most)));
    }
    for (column, end) in [("violating", SampleEnd::Violation), ("broke the assumption", SampleEnd::BrokeAssumption)] {
        if simulation.ended(end) > 0 {
            fields.push(ended(column, end));
        }
    }
    fields
}

/// How the runs ended, where none violates a property.
fn ends(simulation: &Simulation) -> String {
    if let [only] = simulation.samples.as_slice() {
        return end_of(only, has_target(simulation));
    }
    let runs = simulation.samples.len();
    let limit = count(simulation.limit, "step");
    let mut others = vec![
        (SampleEnd::Terminal, "ended with no node enabled".to_owned()),
        (SampleEnd::BrokeAssumption, "broke the assumption".to_owned()),
    ];
    let mut text = if has_target(simulation) {
        others.push((SampleEnd::Limit, format!("cut off at {limit}")));
        format!("{} of {runs} runs stabilized", simulation.ended(SampleEnd::Legitimate))
    } else {
        format!("no violation in {runs} runs of up to {limit}")
    };
    for (end, words) in others {
        if simulation.ended(end) > 0 {
            text += &format!(", {} {words}", simulation.ended(end));
        }
    }
    text
}

fn end_of(sample: &Sample, has_target: bool) -> String {
    let end = match sample.end {
        SampleEnd::Legitimate => "stabilized after",
        SampleEnd::Terminal => "ended with no node enabled after",
        SampleEnd::Violation => "violated a property after",
        SampleEnd::BrokeAssumption => "broke the assumption after",
        SampleEnd::Limit if has_target => "was cut off after",
        SampleEnd::Limit => "has no violation in",
    };
    let times = [count(sample.steps, "step"), count(sample.moves, "move"), count(sample.rounds, "round")];
    format!("this run {end} {}", times.join(", "))
}

pub(super) fn table(simulation: &Simulation) -> Table {
    let rows = Summary::of_each_unit(simulation).into_iter().map(|(cost, summary)| {
        let mut row = vec![Cell::plain(unit(cost)), Cell::plain(format!("{:.2}", summary.mean))];
        row.extend([summary.least, summary.median, summary.ninetieth, summary.most].map(Cell::plain));
        row
    });
    Table::new(&["sample", "mean", "min", "median", "90%", "max"], rows)
}
