//! Random runs. Every form of this report says that it is a sample.

use stabcheck_results::{SampleEnd, Simulation};
use stabcheck_verdict::{Bin, Unit};

use super::blocks::{Block, Cell, Page, Reader, Table, Tone};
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
    blocks.extend(Story::of_simulation(simulation, options).map(|story| Block::Story(Box::new(story))));
    if let Some((cost, summary)) = Summary::of_each_unit(simulation).first().filter(|_| simulation.samples.len() > 1) {
        let bins = summary.histogram.iter().map(|&(time, runs)| Bin { time: Some(time.into()), starts: runs.into() });
        blocks.extend([
            Block::Heading("The runs that stabilized".to_owned()),
            Block::Table(table(simulation)),
            Block::Histogram(histogram(*cost, "runs", &bins.collect::<Vec<_>>())),
        ]);
    }
    let conclusion = Cell::new(format!("sample: {}", ends(simulation)), tone(simulation));
    Page { title: title(&simulation.setting, network), lead: lead(simulation), blocks, conclusion }
}

pub(super) fn lead(simulation: &Simulation) -> Vec<Cell> {
    let mut lead = vec![Cell::new(sentence(&ends(simulation)), tone(simulation))];
    lead.extend(simulation.stopped.as_ref().map(|stopped| Cell::new(stopped, Tone::Unsure)));
    lead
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
pub(super) fn fields(simulation: &Simulation, reader: Reader) -> Vec<(String, Cell)> {
    let runs = [
        ("sampled runs", simulation.samples.len()),
        ("stabilized", simulation.ended(SampleEnd::Legitimate)),
        ("terminal", simulation.ended(SampleEnd::Terminal)),
        ("cut off", simulation.ended(SampleEnd::Limit)),
    ];
    let mut fields = Vec::from(runs.map(|(column, runs)| (column.to_owned(), Cell::plain(runs))));
    let summaries = Summary::of_each_unit(simulation).into_iter();
    for (of, summary) in summaries.filter(|(of, _)| reader == Reader::Program || *of == Unit::Steps) {
        fields.push((format!("mean {}", unit(of)), Cell::plain(format!("{:.2}", summary.mean))));
        fields.push((format!("max {}", unit(of)), Cell::plain(summary.most)));
    }
    fields
}

fn ends(simulation: &Simulation) -> String {
    if let [only] = simulation.samples.as_slice() {
        let end = match only.end {
            SampleEnd::Legitimate => "stabilized",
            SampleEnd::Terminal => "ended with no node enabled",
            SampleEnd::Limit => "was cut off",
        };
        let times = [count(only.steps, "step"), count(only.moves, "move"), count(only.rounds, "round")];
        return format!("this run {end} after {}", times.join(", "));
    }
    let stabilized =
        format!("{} of {} runs stabilized", simulation.ended(SampleEnd::Legitimate), simulation.samples.len());
    let others = [
        (SampleEnd::Terminal, "ended with no node enabled".to_owned()),
        (SampleEnd::Limit, format!("cut off at {}", count(simulation.limit, "step"))),
    ];
    let others = others.into_iter().map(|(end, words)| (simulation.ended(end), words)).filter(|(runs, _)| *runs > 0);
    stabilized + &others.map(|(runs, words)| format!(", {runs} {words}")).collect::<String>()
}

pub(super) fn table(simulation: &Simulation) -> Table {
    let rows = Summary::of_each_unit(simulation).into_iter().map(|(of, summary)| {
        let figures = [summary.least, summary.median, summary.ninetieth, summary.most].map(Cell::plain);
        [Cell::plain(unit(of)), Cell::plain(format!("{:.2}", summary.mean))].into_iter().chain(figures).collect()
    });
    Table::new(&["sample", "mean", "min", "median", "90%", "max"], rows)
}
