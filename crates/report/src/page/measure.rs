//! The stabilization time on one network.

use stabcheck_results::{Measure, Verdict};
use stabcheck_verdict::{Measured, Value};

use super::blocks::{Audience, Block, Cell, Page, Table, Tone};
use super::common::{configurations, covered, instance_preamble, lines, opening, title, work};
use super::{check, times};
use crate::Options;
use crate::story::Story;
use crate::words::{unit, value_text};

pub(super) fn page<'a>(measure: &'a Measure, options: &'a Options) -> Page<'a> {
    let network = &measure.instance.network;
    let mut facts = instance_preamble(&measure.setting, &measure.instance);
    facts.extend(covered(&measure.covered, "the worst"));
    let mut blocks = opening(network, facts);
    match &measure.violation {
        Some(violation) if violation.instance.network == *network => blocks.extend(check::evidence(violation, options)),
        Some(violation) => {
            blocks.push(Block::Heading("The instance that does not stabilize".to_owned()));
            blocks.extend(check::embedded(violation, options));
        }
        None => {}
    }
    blocks.extend(findings(measure, options));
    Page { title: title(&measure.setting, network), lead: lead(measure), blocks, conclusion: conclusion(measure) }
}

pub(super) fn lead(measure: &Measure) -> Vec<Cell> {
    let quantity = times::quantity(&measure.setting);
    let mut lead = measure.violation.as_ref().map(|violation| check::violations(violation, "")).unwrap_or_default();
    lead.push(match &measure.outcome {
        Err(stopped) => Cell::new(format!("The {quantity} was not computed. {stopped}"), Tone::Unsure),
        Ok(found) => {
            let time =
                format!("From the worst start, the {quantity} is {}.", times::amount(&found.worst, measure.unit));
            match &measure.open {
                Some(why) => Cell::new(format!("{time} It is not known more closely. {why}"), Tone::Unsure),
                None => Cell::new(time, times::tone(&found.worst)),
            }
        }
    });
    lead
}

fn conclusion(measure: &Measure) -> Cell {
    let quantity = times::quantity(&measure.setting);
    let time = measure.outcome.as_ref().map(|found| &found.worst);
    let outcome = match time {
        Ok(time) => format!("the {quantity} is {}", times::amount(time, measure.unit)),
        Err(_) => format!("the {quantity} was not computed"),
    };
    match (time, &measure.violation) {
        (Ok(Value::Infinite), _) => Cell::new(format!("{quantity}: infinite"), Tone::Bad),
        (_, Some(violation)) => {
            Cell::conclusion(Verdict::Violated, &format!("{}; {outcome}", violation.violated().join(", ")))
        }
        (Ok(time), None) if measure.open.is_none() => {
            Cell::new(format!("{quantity}: {}", times::amount(time, measure.unit)), Tone::Good)
        }
        (_, None) => Cell::conclusion(Verdict::Undecided, &outcome),
    }
}

/// The worst run or start, and the times of all starts where a search has listed them.
pub(super) fn findings<'a>(measure: &'a Measure, options: &Options) -> Vec<Block<'a>> {
    let Ok(found) = &measure.outcome else { return Vec::new() };
    let mut blocks = Vec::new();
    if let Some(story) = Story::of_measure(measure, options) {
        blocks.push(Block::Story(Box::new(story)));
    } else if let Some(start) = measure.worst_start().filter(|_| measure.violation.is_none()) {
        blocks.push(Block::Heading("The worst start".to_owned()));
        blocks.push(Block::Still(Box::new(Story::of_configuration(&measure.instance, start, options))));
    }
    if let Some(mean) = measure.mean() {
        let row = |name: &str, time: &Value| vec![Cell::plain(name), Cell::plain(value_text(time))];
        let rows = [row("worst start", &found.worst), row("mean of all starts", mean)];
        blocks.push(Block::Table(Table::new(&["from", unit(measure.unit)], rows)));
        blocks.push(Block::Histogram(times::histogram(measure.unit, "starts", &found.histogram)));
    }
    let mut facts = vec![format!("{}.", configurations(&measure.instance))];
    facts.extend(remark(measure, found));
    if options.verbose {
        facts.push(work(&found.statistics, measure.seconds));
    }
    blocks.push(lines(facts));
    blocks
}

fn remark(measure: &Measure, found: &Measured) -> Option<String> {
    let is_random = measure.setting.fairness().is_random();
    let remark = match found.worst {
        Value::Infinite if measure.violation.is_some() => return None,
        Value::Infinite if is_random => "From the worst start, a run misses its target with positive probability.",
        Value::Infinite => "From the worst start, a scheduler can miss the target, or put it off as long as it likes.",
        Value::Between(_, f64::INFINITY) if measure.mean().is_none() => "No upper end was proved.",
        _ if measure.mean().is_none() => "The starts were not listed, so there is no mean. The upper end is proved.",
        Value::Exact(_) => return None,
        Value::Between(_, upper) => {
            let scheduler = if is_random { "random" } else { "worst" };
            let advice = if upper.is_infinite() { " No finite upper bound was proved; try --exact." } else { "" };
            return Some(format!(
                "These are expected times under the {scheduler} scheduler. Each interval is proved to contain the \
                 true value.{advice}"
            ));
        }
    };
    Some(remark.to_owned())
}

pub(super) fn table(measure: &Measure) -> Table {
    let found = measure.outcome.as_ref().ok();
    let row = |name: &str, time| {
        [vec![Cell::plain(name), Cell::plain(unit(measure.unit))], times::cells(time, Audience::Program)].concat()
    };
    let rows = [row("worst", found.map(|found| &found.worst)), row("mean", measure.mean())];
    Table::new(&["start", "cost", "lower", "upper"], rows)
}
