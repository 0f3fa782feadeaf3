//! Histograms and line plots as SVG.

use stabcheck_verdict::Value;

use super::escape::escape;
use crate::page::{Bar, Histogram, Plot};
use crate::words::enclosure;

const LEFT: f64 = 64.0;
const TOP: f64 = 24.0;
const WIDTH: f64 = 680.0;
const HEIGHT: f64 = 220.0;
const BOTTOM: f64 = TOP + HEIGHT;
/// About the width of a digit.
const LETTER: f64 = 7.0;
const WIDEST_BAR: f64 = 64.0;
const GRID_LINES: f64 = 5.0;
/// Larger heights cannot be scaled with floats.
const HIGHEST: f64 = 1e300;

pub(super) fn histogram(histogram: &Histogram) -> String {
    let each = WIDTH / histogram.bars.len().max(1) as f64;
    let width = (each * 0.8).min(WIDEST_BAR);
    let mut drawn = String::new();
    for (position, Bar { label, count, height }) in histogram.bars.iter().enumerate() {
        let x = middle(position, histogram.bars.len());
        let is_tallest = *height == 1.0;
        // A rare time stays visible.
        let height = if count == "0" { 0.0 } else { (height * HEIGHT).max(1.0) };
        let left = x - width / 2.0;
        let top = BOTTOM - height;
        let class = if label == "infinite" { "bar infinite" } else { "bar" };
        let tip = escape(&format!("{label} {}: {count} {}", histogram.of, histogram.counts));
        let place = format!(r#"x="{left:.1}" y="{top:.1}" width="{width:.1}" height="{height:.1}""#);
        drawn += &format!(r#"<rect class="{class}" {place} rx="2"><title>{tip}</title></rect>"#);
        if is_tallest || (count != "0" && count.len() as f64 * LETTER <= each) {
            drawn += &text(x, top - 6.0, "middle", count);
        }
    }
    let labels: Vec<_> = histogram.bars.iter().map(|bar| bar.label.as_str()).collect();
    frame(histogram.of, histogram.counts, &labels, &drawn)
}

/// The heights between which a time lies. The upper one may be infinite.
fn ends(time: Option<&Value>) -> Option<(f64, f64)> {
    enclosure(time?).filter(|(lower, _)| *lower < HIGHEST)
}

/// The vertical axis, from 0 to a round number.
struct Scale {
    step: f64,
    lines: usize,
}

impl Scale {
    fn of(plot: &Plot) -> Self {
        let times = plot.points.iter().filter_map(|(_, time)| ends(time.as_ref()));
        let limits = plot.bounds.iter().flat_map(|(_, limits)| limits).flatten().copied();
        let heights = times.flat_map(<[f64; 2]>::from).chain(limits);
        let highest = heights.filter(|height| *height < HIGHEST).fold(0.0, f64::max);
        let step = round_step(highest / GRID_LINES);
        Self { step, lines: (highest / step).ceil().max(1.0) as usize }
    }

    fn y(&self, height: f64) -> f64 {
        BOTTOM - (height / (self.lines as f64 * self.step)).clamp(0.0, 1.0) * HEIGHT
    }
}

pub(super) fn line(plot: &Plot) -> String {
    let scale = Scale::of(plot);
    let mut drawn = String::new();
    for height in (0..=scale.lines).map(|line| line as f64 * scale.step) {
        drawn += &format!(r#"<path class="grid" d="M{LEFT} {:.1}h{WIDTH}"/>"#, scale.y(height));
        drawn += &text(LEFT - 8.0, scale.y(height) + 4.0, "end", &short(height));
    }
    for (number, (claim, limits)) in plot.bounds.iter().enumerate() {
        drawn += &bound(&scale, number, claim, limits);
    }
    let lower_ends: Vec<_> = plot.points.iter().map(|(_, time)| ends(time.as_ref()).map(|(lower, _)| lower)).collect();
    drawn += &format!(r#"<path class="curve" d="{}"/>"#, path(&scale, &lower_ends));
    for position in 0..plot.points.len() {
        drawn += &point(plot, &scale, position);
    }
    let labels: Vec<_> = plot.points.iter().map(|(label, _)| label.as_str()).collect();
    frame(&plot.across, plot.up, &labels, &drawn)
}

/// A dashed line with a dash at each size, and its name in the top left corner.
fn bound(scale: &Scale, number: usize, claim: &str, limits: &[Option<f64>]) -> String {
    let mut drawn = format!(r#"<path class="bound" d="{}"/>"#, path(scale, limits));
    for (position, limit) in limits.iter().enumerate() {
        let Some(limit) = *limit else { continue };
        let place = format!("{:.1} {:.1}", middle(position, limits.len()) - 7.0, scale.y(limit));
        let tip = escape(&format!("{claim}: {}", short(limit)));
        drawn += &format!(r#"<path class="limit" d="M{place}h14"><title>{tip}</title></path>"#);
    }
    let y = TOP + 16.0 * (number + 1) as f64;
    drawn += &format!(r#"<path class="bound" d="M{} {}h24"/>"#, LEFT + 8.0, y - 4.0);
    drawn + &text(LEFT + 38.0, y, "start", claim)
}

/// A line through the heights, with a gap where one is missing.
fn path(scale: &Scale, heights: &[Option<f64>]) -> String {
    let mut path = String::new();
    let mut pen = 'M';
    for (position, height) in heights.iter().enumerate() {
        if let Some(height) = height {
            path += &format!("{pen}{:.1} {:.1}", middle(position, heights.len()), scale.y(*height));
        }
        pen = if height.is_some() { 'L' } else { 'M' };
    }
    path
}

/// A dot at a time's lower end and a line up to its upper end, or a word where it has no height.
fn point(plot: &Plot, scale: &Scale, position: usize) -> String {
    let (label, time) = &plot.points[position];
    let x = middle(position, plot.points.len());
    let Some((lower, upper)) = ends(time.as_ref()) else {
        let (word, sign) = if *time == Some(Value::Infinite) { ("no bound", "∞") } else { ("undecided", "?") };
        let fits = WIDTH / plot.points.len() as f64 > word.len() as f64 * LETTER;
        return format!("<g><title>{word}</title>{}</g>", text(x, TOP - 8.0, "middle", if fits { word } else { sign }));
    };
    let y = scale.y(lower);
    let mut amount = short(lower);
    let mut whisker = String::new();
    if upper.is_infinite() {
        amount = format!("at least {amount}");
    } else if short(upper) != amount {
        amount = format!("{amount} to {}", short(upper));
        whisker = format!(r#"<path class="curve" d="M{x:.1} {y:.1}V{:.1}m-5 0h10"/>"#, scale.y(upper));
    }
    let tip = escape(&format!("{} {label}: {amount} {}", plot.across, plot.up));
    format!(r#"{whisker}<circle class="point" cx="{x:.1}" cy="{y:.1}" r="4.5"><title>{tip}</title></circle>"#)
}

/// 1, 2 or 5 times a power of ten.
fn round_step(at_least: f64) -> f64 {
    let power = 10_f64.powf(at_least.max(0.01).log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|lead| lead * power).find(|&step| step >= at_least).unwrap_or(10.0 * power)
}

fn short(number: f64) -> String {
    if number >= 1e6 {
        return format!("{number:.1e}");
    }
    format!("{number:.2}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

fn middle(position: usize, of: usize) -> f64 {
    LEFT + WIDTH * (position as f64 + 0.5) / of as f64
}

fn text(x: f64, y: f64, anchor: &str, content: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{}</text>"#, escape(content))
}

/// The axes around a drawing, with as many labels as fit.
fn frame(across: &str, up: &str, labels: &[&str], drawn: &str) -> String {
    let widest = labels.iter().map(|label| label.len() + 1).max().unwrap_or(1) as f64 * LETTER;
    let every = ((widest * labels.len() as f64 / WIDTH).ceil() as usize).max(1);
    let ticks = labels.iter().enumerate().rev().step_by(every);
    let ticks: String = ticks.map(|(i, label)| text(middle(i, labels.len()), BOTTOM + 18.0, "middle", label)).collect();
    let description = escape(&format!("{up} by {across}"));
    let across = text(LEFT + WIDTH / 2.0, BOTTOM + 42.0, "middle", across);
    let up = text(-(TOP + HEIGHT / 2.0), 14.0, "middle", up);
    let axis = format!(r#"<path class="axis" d="M{LEFT} {BOTTOM}h{WIDTH}"/>{ticks}"#);
    let titles = format!(r#"<g class="title">{across}<g transform="rotate(-90)">{up}</g></g>"#);
    let attributes = format!(r#"class="plot" viewBox="0 0 760 296" role="img" aria-label="{description}""#);
    format!(r#"<div class="wide"><svg {attributes}>{drawn}{axis}{titles}</svg></div>"#)
}
