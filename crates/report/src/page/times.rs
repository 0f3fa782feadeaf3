//! A time in a sentence, in a table and in a histogram.

use dashu_int::UBig;
use dashu_ratio::RBig;
use stabcheck_results::{Setting, Verdict};
use stabcheck_verdict::{Bin, Unit, Value};

use super::blocks::{Audience, Bar, Cell, Histogram, Tone};
use crate::words::{big, ends, one_line, unit, value_text};

/// Neighbouring bins are joined until there are no more than this.
const BARS: u64 = 25;

/// What is measured.
pub(super) fn quantity(setting: &Setting) -> String {
    match &setting.until {
        Some(until) => format!("time until `{}`", one_line(until)),
        None => "stabilization time".to_owned(),
    }
}

/// `13 steps`, `at least 20 rounds` or `infinite`.
pub(super) fn amount(time: &Value, cost: Unit) -> String {
    match time {
        Value::Infinite => value_text(time),
        Value::Between(_, upper) if upper.is_infinite() => format!("at least {} {}", ends(time).0, unit(cost)),
        Value::Exact(_) | Value::Between(..) => format!("{} {}", value_text(time), unit(cost)),
    }
}

pub(super) fn tone(time: &Value) -> Tone {
    if *time == Value::Infinite { Tone::Bad } else { Tone::Good }
}

/// A time as one cell or as its two ends; `None` is undecided.
pub(super) fn cells(time: Option<&Value>, reader: Audience) -> Vec<Cell> {
    let tone = if time == Some(&Value::Infinite) { Tone::Bad } else { Tone::Plain };
    match (time, reader) {
        (Some(time @ Value::Between(_, f64::INFINITY)), Audience::Person) => {
            vec![Cell::plain(format!("at least {}", ends(time).0))]
        }
        (Some(time), Audience::Person) => vec![Cell::new(value_text(time), tone)],
        (Some(time), Audience::Program) => <[String; 2]>::from(ends(time)).map(Cell::plain).to_vec(),
        (None, Audience::Person) => vec![Cell::verdict(Verdict::Undecided)],
        (None, Audience::Program) => vec![Cell::verdict(Verdict::Undecided); 2],
    }
}

/// The titles of those cells.
pub(super) fn columns(cost: Unit, reader: Audience) -> Vec<&'static str> {
    if reader == Audience::Person { vec![unit(cost)] } else { vec!["lower", "upper"] }
}

/// Keeps the empty bins between full ones, so that the shape is true.
pub(super) fn histogram(cost: Unit, counts: &'static str, bins: &[Bin]) -> Histogram {
    let times = || bins.iter().filter_map(|bin| bin.time.as_ref());
    let mut bars: Vec<(String, UBig)> = Vec::new();
    if let (Some(least), Some(most)) = (times().min(), times().max()) {
        let width = (most - least) / BARS + 1u8;
        let bar_of = |time: &UBig| usize::try_from((time - least) / &width).expect("there are few bars");
        for bar in 0..=bar_of(most) {
            let from = least + bar * &width;
            let to = (&from + &width - 1u8).min(most.clone());
            let label = if from == to { big(&from) } else { format!("{}-{}", big(&from), big(&to)) };
            bars.push((label, UBig::ZERO));
        }
        for bin in bins {
            if let Some(time) = &bin.time {
                bars[bar_of(time)].1 += &bin.starts;
            }
        }
    }
    bars.extend(bins.iter().filter(|bin| bin.time.is_none()).map(|bin| ("infinite".to_owned(), bin.starts.clone())));
    let tallest = bars.iter().map(|(_, count)| count.clone()).fold(UBig::ONE, UBig::max);
    let bar = |(label, count): (String, UBig)| Bar {
        label,
        count: big(&count),
        height: RBig::from_parts(count.into(), tallest.clone()).to_f64().value(),
    };
    Histogram { of: unit(cost), counts, bars: bars.into_iter().map(bar).collect() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joined_bins_lose_no_start() {
        let bin = |time: Option<u8>, starts: u8| Bin { time: time.map(UBig::from), starts: starts.into() };
        let bins = [bin(Some(0), 1), bin(Some(3), 2), bin(Some(100), 6), bin(None, 3)];
        let histogram = histogram(Unit::Steps, "starts", &bins);
        let bars: Vec<_> = histogram.bars.iter().map(|bar| (&*bar.label, &*bar.count, bar.height)).collect();
        assert_eq!(bars.len(), 22);
        assert_eq!(bars[..2], [("0-4", "3", 0.5), ("5-9", "0", 0.0)]);
        assert_eq!(bars[20..], [("100", "6", 1.0), ("infinite", "3", 0.5)]);
    }
}
