//! Stabilization times, on one network or for each size.

mod table;

use dashu_int::UBig;
use dashu_ratio::RBig;
use stabcheck_lang::Fairness;
use stabcheck_results::{Measure, Verdict};
use stabcheck_verdict::{Bin, Measured, Value};

pub(super) use self::table::{page as sweep_page, table as sweep_table};
use super::blocks::{Block, Cell, Histogram, Page, Reader, Table, Tone};
use super::common::{explored, instance_preamble, opening, title};
use crate::names::Names;
use crate::story::Story;
use crate::words::{big, enclosure, ends, unit, value_text, why_stopped};

/// Neighbouring bins are joined until there are no more than this.
const BARS: u64 = 25;

pub(super) fn page(measure: &Measure) -> Page<'_> {
    let conclusion = match &measure.outcome {
        Ok(found) => conclusion(&found.worst, unit(measure.unit)),
        Err(_) => Cell::conclusion(Verdict::Undecided, "the stabilization time was not computed"),
    };
    Page { title: title(&measure.setting, &measure.instance), blocks: blocks(measure), conclusion }
}

fn conclusion(worst: &Value, unit: &str) -> Cell {
    match worst {
        Value::Infinite => Cell::new("stabilization time: infinite", Tone::Bad),
        worst => Cell::new(format!("stabilization time: {} {unit}", value_text(worst)), Tone::Good),
    }
}

fn blocks(measure: &Measure) -> Vec<Block<'_>> {
    let mut facts = instance_preamble(&measure.setting, &measure.instance);
    facts.push(format!("{}.", super::check::configurations(&measure.instance)));
    let network = &measure.instance.network;
    let found = match &measure.outcome {
        Ok(found) => found,
        Err(stopped) => {
            return opening(network, facts).into_iter().chain([Block::Text(why_stopped(stopped))]).collect();
        }
    };
    facts.push(explored(&found.statistics, measure.seconds));
    let rows = [("worst start", &found.worst), ("mean of all starts", &found.mean)];
    let rows = rows.map(|(name, value)| vec![Cell::plain(name), Cell::plain(value_text(value))]);
    let mut blocks = opening(network, facts);
    blocks.push(Block::Table(Table::new(&["from", unit(measure.unit)], rows)));
    blocks.extend(remark(found, measure.setting.fairness()).map(Block::Text));
    blocks.push(Block::Histogram(histogram(unit(measure.unit), "starts", &found.histogram)));
    match Story::of_measure(measure) {
        Some(story) => blocks.push(Block::Story(Box::new(story))),
        None => blocks.extend([
            Block::Heading("The worst start".to_owned()),
            Block::Configuration(Names(&measure.instance), &found.worst_start),
        ]),
    }
    blocks
}

fn remark(found: &Measured, fairness: Fairness) -> Option<String> {
    let (scheduler, why_infinite) = match fairness {
        Fairness::Random => (
            "the random scheduler",
            "a run misses the legitimate configurations with positive probability. `stabcheck check --property \
             convergence` shows how.",
        ),
        Fairness::Unfair | Fairness::Weak | Fairness::Strong | Fairness::Bounded(_) => (
            "the worst scheduler",
            "a scheduler can miss the legitimate configurations, or put them off as long as it likes. `stabcheck \
             check --property convergence` tells which, with a trace if it can miss them.",
        ),
    };
    match found.worst {
        Value::Exact(_) => None,
        Value::Between(_, upper) => Some(format!(
            "These are expected times under {scheduler}. Each interval is proved to contain the true value.{}",
            if upper.is_infinite() { " No finite upper bound was proved; try --exact." } else { "" }
        )),
        Value::Infinite => Some(format!("From the worst start, {why_infinite}")),
    }
}

/// Keeps the empty bins between full ones, so that the shape is true.
pub(super) fn histogram(of: &str, counts: &'static str, bins: &[Bin]) -> Histogram {
    let times = || bins.iter().filter_map(|bin| bin.time.as_ref());
    let mut bars: Vec<(String, UBig)> = Vec::new();
    if let (Some(least), Some(most)) = (times().min(), times().max()) {
        let width = (most - least) / BARS + 1u8;
        let bar_of = |time: &UBig| usize::try_from((time - least) / &width).expect("there are few bars");
        let label = |bar: usize| match least + bar * &width {
            from if width.is_one() || from == *most => big(&from),
            from => format!("{}-{}", big(&from), big(&(&from + &width - 1u8).min(most.clone()))).replace("about ", ""),
        };
        bars.extend((0..=bar_of(most)).map(|bar| (label(bar), UBig::ZERO)));
        for (time, starts) in bins.iter().filter_map(|bin| Some((bin.time.as_ref()?, &bin.starts))) {
            bars[bar_of(time)].1 += starts;
        }
    }
    bars.extend(bins.iter().filter(|bin| bin.time.is_none()).map(|bin| ("infinite".to_owned(), bin.starts.clone())));
    let tallest = bars.iter().map(|(_, count)| count).fold(UBig::ONE, |tallest, count| tallest.max(count.clone()));
    let bar = |(label, count): (String, UBig)| {
        (label, big(&count), RBig::from_parts(count.into(), tallest.clone()).to_f64().value())
    };
    Histogram { of: of.to_owned(), counts, bars: bars.into_iter().map(bar).collect() }
}

pub(super) fn table(measure: &Measure) -> Table {
    let found = measure.outcome.as_ref().ok();
    let row = |name: &str, time| {
        [vec![Cell::plain(name), Cell::plain(unit(measure.unit))], time_cells(time, Reader::Program)].concat()
    };
    let rows = [row("worst", found.map(|found| &found.worst)), row("mean", found.map(|found| &found.mean))];
    Table::new(&["start", "cost", "lower", "upper"], rows)
}

/// A time as one cell or as its two ends; `None` is undecided.
pub(super) fn time_cells(time: Option<&Value>, reader: Reader) -> Vec<Cell> {
    let tone = if time == Some(&Value::Infinite) { Tone::Bad } else { Tone::Plain };
    match (time, reader) {
        (Some(time), Reader::Person) => vec![Cell::new(value_text(time), tone)],
        (Some(time), Reader::Program) => <[String; 2]>::from(ends(time)).map(Cell::plain).to_vec(),
        (None, Reader::Person) => vec![Cell::verdict(Verdict::Undecided)],
        (None, Reader::Program) => vec![Cell::verdict(Verdict::Undecided); 2],
    }
}

pub(super) fn time_columns(unit: &str, reader: Reader) -> Vec<&str> {
    if reader == Reader::Person { vec![unit] } else { vec!["lower", "upper"] }
}

/// Where a plot draws a time, unless it is too large to scale with floats.
pub(super) fn height(time: &Value) -> Option<f64> {
    let middle = |(lower, upper): (f64, f64)| Some(lower.midpoint(upper)).filter(|height| *height < 1e300);
    enclosure(time).map_or(Some(f64::INFINITY), middle)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joined_bins_lose_no_start() {
        let bin = |time: Option<u8>, starts: u8| Bin { time: time.map(UBig::from), starts: starts.into() };
        let bins = [bin(Some(0), 1), bin(Some(3), 2), bin(Some(100), 6), bin(None, 3)];
        let bars = histogram("steps", "starts", &bins).bars;
        assert_eq!(bars.len(), 22);
        assert_eq!(bars[0], ("0-4".to_owned(), "3".to_owned(), 0.5));
        assert_eq!(bars[1], ("5-9".to_owned(), "0".to_owned(), 0.0));
        assert_eq!(bars[20], ("100".to_owned(), "6".to_owned(), 1.0));
        assert_eq!(bars[21], ("infinite".to_owned(), "3".to_owned(), 0.5));
    }
}
