//! The instances that a page lists. Each opens its trace, or gives the command that does.

use stabcheck_network::Network;
use stabcheck_results::{
    Claim, ClaimResult, Listed, Measure, Range, Report, Setting, Suite, Sweep, Verdict, WorstOfSize,
};
use stabcheck_verdict::Unit;

use super::blocks::{Block, Cell, Page, Picture, Tone};
use super::common::title;
use super::range::setting;
use crate::names::{arguments, network_phrase};
use crate::story::Story;
use crate::words::{unit, value_text};

/// Of a range's rows, or of a suite's trials, this many have their trace in the page. So do those that have no command.
const OPENED: usize = 40;

/// A gallery of a sweep's violating instances.
pub(super) fn violating(sweep: &Sweep) -> Vec<Block<'_>> {
    let (shown, all) = (sweep.violating.len() as u64, sweep.total(|size| size.violating));
    let title = if shown < all { format!("{shown} of the {all} violating graphs") } else { "Violating graphs".into() };
    listed(title, &sweep.setting, &sweep.violating)
}

/// A gallery of a sweep's undecided instances.
pub(super) fn undecided(sweep: &Sweep) -> Vec<Block<'_>> {
    listed("Undecided instances".to_owned(), &sweep.setting, &sweep.undecided)
}

fn listed<'a>(title: String, setting: &Setting, instances: &'a [Listed]) -> Vec<Block<'a>> {
    let picture = |Listed { network, properties, .. }: &'a Listed| Picture {
        network,
        caption: properties.join(", "),
        command: command(setting, "check", network),
    };
    Vec::from_iter((!instances.is_empty()).then(|| Block::Pictures(title, instances.iter().map(picture).collect())))
}

/// The worst network of each size for one cost, and then each one's longest run.
pub(super) fn worst_networks(cost: Unit, sizes: &[WorstOfSize]) -> Vec<Block<'_>> {
    let measured = || sizes.iter().filter_map(WorstOfSize::measured);
    let time = |worst| format!("{} {}", value_text(worst), unit(cost));
    let pictures = measured().map(|(measure, found)| Picture {
        network: &measure.instance.network,
        caption: time(&found.worst),
        command: measure_command(measure),
    });
    let gallery = Block::Pictures(format!("The worst network of each size, in {}", unit(cost)), pictures.collect());
    let runs = measured().filter(|(_, found)| found.longest_run.is_some()).map(|(measure, found)| {
        let title = format!("The run of {} on {}", time(&found.worst), network_phrase(&measure.instance.network));
        let inside = move || Vec::from_iter(Story::of_measure(measure).map(|story| Block::Story(Box::new(story))));
        Block::Folded(Cell::plain(title), Box::new(inside))
    });
    [gallery].into_iter().chain(runs).collect()
}

/// The rows of a range that have more to show.
pub(super) fn rows(range: &Range) -> Vec<Block<'_>> {
    folded(range.rows.iter().filter_map(|row| Some((setting(range, row), row.report.as_ref().ok()?))))
}

/// The trials of a suite that have more to show, such as an expected violation. Failed claims come first.
pub(super) fn claims(suite: &Suite) -> Vec<Block<'_>> {
    let mut claims: Vec<&Claim> = suite.claims.iter().collect();
    claims.sort_by_key(|claim| claim.outcome == ClaimResult::Passed);
    folded(claims.into_iter().flat_map(|claim| claim.reports.iter().map(|report| (claim.name.clone(), report))))
}

fn folded<'a>(reports: impl Iterator<Item = (String, &'a Report)>) -> Vec<Block<'a>> {
    let fold = |(position, (name, report)): (usize, (String, &'a Report))| {
        let (subject, tone) = subject(report).unwrap_or_default();
        let inside = move || {
            let commands = commands(report).into_iter().map(Block::Command);
            let mut blocks: Vec<_> = commands.collect();
            if position < OPENED || blocks.is_empty() {
                blocks.extend(Page::of(report).blocks);
            }
            blocks
        };
        Block::Folded(Cell::new(format!("{name}: {subject}"), tone), Box::new(inside))
    };
    reports.filter(|(_, report)| subject(report).is_some()).enumerate().map(fold).collect()
}

/// What a report has to show, if that is more than its row says.
fn subject(report: &Report) -> Option<(String, Tone)> {
    let violated = |what: String| (format!("violated, {what}"), Tone::Bad);
    match report {
        Report::Check(check) if check.verdict() == Verdict::Violated => {
            Some(violated(title(&check.setting, &check.instance)))
        }
        Report::Check(check) if check.reach.growth.is_some() => {
            Some((format!("undecided, {}", title(&check.setting, &check.instance)), Tone::Unsure))
        }
        Report::Sweep(sweep) => match (sweep.violating.first(), sweep.undecided.first()) {
            (Some(first), _) => Some(violated(format!("first on {}", network_phrase(&first.network)))),
            (None, first) => Some((format!("undecided, first on {}", network_phrase(&first?.network)), Tone::Unsure)),
        },
        Report::Measure(measure) => {
            let time = value_text(&measure.outcome.as_ref().ok()?.worst);
            Some((
                format!("{time} {} on {}", unit(measure.unit), network_phrase(&measure.instance.network)),
                Tone::Plain,
            ))
        }
        Report::MeasureSweep(_) => Some(("the worst networks".to_owned(), Tone::Plain)),
        Report::Simulation(simulation) => simulation.run.as_ref().map(|_| ("one random run".to_owned(), Tone::Plain)),
        Report::Check(_) | Report::Range(_) | Report::Suite(_) | Report::Unanswered(_) => None,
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
            command.map(|command| format!("{command} --seed {} --max-steps {}", runs.seed, runs.limit))
        }
        Report::Range(_) | Report::Suite(_) | Report::Unanswered(_) => None,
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
