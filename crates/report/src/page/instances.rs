//! The instances that a page lists in the browser. Each opens its trace, or gives the command that does.

use stabcheck_network::Network;
use stabcheck_results::{
    Claim, ClaimResult, Listed, Measure, Range, Report, Setting, Suite, Sweep, Verdict, WorstOfSize,
};
use stabcheck_verdict::Unit;

use super::blocks::{Block, Cell, Fold, Page, Picture, Tone};
use super::common::title;
use super::times;
use crate::Options;
use crate::names::{arguments, network_phrase};
use crate::story::Story;
use crate::words::unit;

/// Of a range's rows, or of a suite's trials, this many have their trace in the page. So do those that have no command.
const OPENED: usize = 40;

/// Makes the page of a report within another.
type PageOf<'a> = fn(&'a Report, &'a Options) -> Page<'a>;

/// A sweep's violating instances, and its undecided ones.
pub(super) fn galleries(sweep: &Sweep) -> Vec<Block<'_>> {
    let shown = sweep.violating.len() as u64;
    let all = sweep.violating_graphs();
    let title = if shown < all { format!("{shown} of the {all} violating graphs") } else { "Violating graphs".into() };
    let violating = gallery(title, &sweep.setting, &sweep.violating);
    violating.into_iter().chain(gallery("Undecided instances".to_owned(), &sweep.setting, &sweep.undecided)).collect()
}

fn gallery<'a>(title: String, setting: &Setting, instances: &'a [Listed]) -> Option<Block<'a>> {
    let picture = |Listed { network, properties, .. }: &'a Listed| Picture {
        network,
        caption: properties.join(", "),
        command: command(setting, "check", network),
    };
    (!instances.is_empty()).then(|| Block::Pictures(title, instances.iter().map(picture).collect()))
}

/// The worst network of each size for one cost, and then each one's longest run.
pub(super) fn worst_networks<'a>(cost: Unit, sizes: &'a [WorstOfSize], options: &'a Options) -> Vec<Block<'a>> {
    let mut pictures = Vec::new();
    let mut runs = Vec::new();
    for (measure, found) in sizes.iter().filter_map(WorstOfSize::measured) {
        let network = &measure.instance.network;
        let time = times::amount(&found.worst, cost);
        if found.longest_run.is_some() {
            let story = move || Story::of_measure(measure, options).map(|story| Block::Story(Box::new(story)));
            runs.push(Block::Folded(Fold {
                title: Cell::plain(format!("The run of {time} on {}", network_phrase(network))),
                anchor: None,
                inside: Box::new(move || story().into_iter().collect()),
            }));
        }
        pictures.push(Picture { network, caption: time, command: measure_command(measure) });
    }
    let gallery = Block::Pictures(format!("The worst network of each size, in {}", unit(cost)), pictures);
    [gallery].into_iter().chain(runs).collect()
}

/// The rows of a range that have more to show.
pub(super) fn rows<'a>(range: &'a Range, options: &'a Options, page_of: PageOf<'a>) -> Vec<Block<'a>> {
    let mut folds = Folds { options, page_of, blocks: Vec::new() };
    for row in &range.rows {
        if let Ok(report) = &row.report {
            folds.add(&super::range::values_of(range, row), report, &mut None);
        }
    }
    folds.blocks
}

/// The trials of a suite that have more to show, such as an expected violation. Failed claims come first.
pub(super) fn claims<'a>(suite: &'a Suite, options: &'a Options, page_of: PageOf<'a>) -> Vec<Block<'a>> {
    let mut claims: Vec<_> = suite.claims.iter().enumerate().collect();
    claims.sort_by_key(|(_, claim)| claim.outcome == ClaimResult::Passed);
    let mut folds = Folds { options, page_of, blocks: Vec::new() };
    for (position, claim) in claims {
        let mut anchor = anchor_of(position, claim);
        for report in &claim.reports {
            folds.add(&claim.name, report, &mut anchor);
        }
    }
    folds.blocks
}

/// The name in the page of the first fold of the claim at this position, if it has one.
pub(super) fn anchor_of(position: usize, claim: &Claim) -> Option<String> {
    claim.reports.iter().any(|report| subject(report).is_some()).then(|| format!("claim-{}", position + 1))
}

struct Folds<'a> {
    options: &'a Options,
    page_of: PageOf<'a>,
    blocks: Vec<Block<'a>>,
}

impl<'a> Folds<'a> {
    /// If the report has more to show than its row, its fold takes the anchor.
    fn add(&mut self, name: &str, report: &'a Report, anchor: &mut Option<String>) {
        let Some(subject) = subject(report) else { return };
        let Self { options, page_of, .. } = *self;
        let has_room = self.blocks.len() < OPENED;
        let inside = move || {
            let mut blocks: Vec<_> = commands(report).into_iter().map(Block::Command).collect();
            if has_room || blocks.is_empty() {
                let page = page_of(report, options);
                blocks.extend(page.lead.into_iter().map(|line| Block::Text(line.text)));
                blocks.extend(page.blocks);
            }
            blocks
        };
        let title = Cell::new(format!("{name}: {}", subject.text), subject.tone);
        self.blocks.push(Block::Folded(Fold { title, anchor: anchor.take(), inside: Box::new(inside) }));
    }
}

/// What a report has to show, if that is more than its row says.
fn subject(report: &Report) -> Option<Cell> {
    let judged = |verdict: Verdict, what: String| Cell::new(format!("{verdict}, {what}"), Tone::of(verdict));
    let first_on = |listed: &Listed| format!("first on {}", network_phrase(&listed.network));
    match report {
        Report::Check(check) => {
            let has_run = check.reach.growth.is_some() || check.reach.breach.is_some();
            let has_more = has_run || check.verdict() == Verdict::Violated;
            has_more.then(|| judged(check.verdict(), title(&check.setting, &check.instance.network)))
        }
        Report::Sweep(sweep) => match sweep.violating.first() {
            Some(first) => Some(judged(Verdict::Violated, first_on(first))),
            None => Some(judged(Verdict::Undecided, first_on(sweep.undecided.first()?))),
        },
        Report::Measure(measure) => {
            let time = times::amount(&measure.outcome.as_ref().ok()?.worst, measure.unit);
            Some(Cell::plain(format!("{time} on {}", network_phrase(&measure.instance.network))))
        }
        Report::MeasureSweep(_) => Some(Cell::plain("the worst networks")),
        Report::Simulation(simulation) if simulation.violation.is_some() => {
            Some(judged(Verdict::Violated, "in a random run".to_owned()))
        }
        Report::Simulation(simulation) => simulation.run.as_ref().map(|_| Cell::plain("one random run")),
        _ => None,
    }
}

/// The shell commands that show a report's traces by themselves.
fn commands(report: &Report) -> Vec<String> {
    let single = match report {
        Report::Check(check) => command(&check.setting, "check", &check.instance.network),
        Report::Sweep(sweep) => {
            sweep.violating.first().and_then(|first| command(&sweep.setting, "check", &first.network))
        }
        Report::Measure(measure) => measure_command(measure),
        Report::MeasureSweep(sweep) => {
            return sweep.sizes.iter().filter_map(|size| measure_command(size.worst.as_ref()?)).collect();
        }
        Report::Simulation(runs) => {
            let command = command(&runs.setting, "simulate", &runs.instance.network);
            let flags = format!("--seed {} --runs {} --max-steps {}", runs.seed, runs.samples.len(), runs.limit);
            command.map(|command| format!("{command} {flags}"))
        }
        _ => None,
    };
    Vec::from_iter(single)
}

fn measure_command(measure: &Measure) -> Option<String> {
    let command = command(&measure.setting, "measure", &measure.instance.network)?;
    Some(format!("{command} --cost {}", unit(measure.unit)))
}

/// None for a model that a suite has edited, or a network whose flags would fill a screen.
fn command(setting: &Setting, verb: &str, network: &Network) -> Option<String> {
    arguments(network).filter(|_| !setting.is_edited).map(|_| setting.command(verb, network))
}
