//! A figure for print: some steps of a trace as a row of networks, over a legend.

use super::content::Medium;
use super::drawing::Drawing;
use super::element::Element;
use super::legend::{Key, SIGN};
use super::plane::{Point, Rect, point};
use super::shape::{Font, Ink, LINE, Markup, Shape};
use super::steps::Steps;
use crate::grouping::grouped;
use crate::names::FAULT;
use crate::story::{Cast, Frame, Story, Tour};
use crate::words::count;

/// A longer row goes on in the next line. In TikZ this is 16 cm, the width of a page's text.
const WIDTH: f64 = 760.0;
/// Between two networks, for an arrow.
const GAP: f64 = 28.0;
/// A caption may be this much wider than its network.
const OVERHANG: f64 = GAP - 8.0;
const NARROWEST_PANEL: f64 = 112.0;
const CAPTION_LINES: usize = 5;
/// Unless the user chooses the steps, the first of these numbers of steps that fits in its height is drawn.
/// Fewer than four tell so little that four may take a whole page.
const UNLESS_CHOSEN: [(usize, f64); 5] = [(10, PAGE / 2.0), (8, PAGE / 2.0), (6, PAGE * 0.6), (4, PAGE), (3, PAGE)];
const PAGE: f64 = 1050.0;
const PANELS: usize = 200;
/// TeX has no larger numbers.
const LARGEST: f64 = 16_000.0;

/// Why a figure could not be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoFigure {
    #[error("the trace has no step {step}: its steps are 0..{last}")]
    NoSuchStep { step: usize, last: usize },
    #[error("with {0} nodes, the network is too large to draw")]
    LargeNetwork(usize),
    #[error("a figure of {0} steps is too large; choose fewer with --steps")]
    ManySteps(usize),
}

/// One network of the row.
struct Panel {
    step: usize,
    /// Its parts, already in the figure's markup.
    body: String,
    /// Needs no more escaping.
    title: String,
    caption: Vec<String>,
}

pub(crate) fn figure(story: &Story, steps: &Steps, markup: &dyn Markup) -> Result<String, NoFigure> {
    let tour = Tour::of(story);
    let last = tour.len();
    let chosen = steps.of_trace(last).map_err(|step| NoFigure::NoSuchStep { step, last })?;
    let (body, size) = if chosen.is_empty() {
        let of_ends = |count| of_steps(story, &tour, &Steps::ends(last, count), markup);
        let fitting = |(count, height): (usize, f64)| of_ends(count).ok().filter(|(_, size)| size.y <= height);
        let fewest = of_ends(2)?;
        UNLESS_CHOSEN.into_iter().find_map(fitting).unwrap_or(fewest)
    } else {
        of_steps(story, &tour, &chosen, markup)?
    };
    Ok(markup.document(&body, size, &story.title))
}

/// The figure's body and its size.
fn of_steps(story: &Story, tour: &Tour, chosen: &[usize], markup: &dyn Markup) -> Result<(String, Point), NoFigure> {
    if chosen.len() > PANELS {
        return Err(NoFigure::ManySteps(chosen.len()));
    }
    let network = &story.names.instance.network;
    let cast = Cast::of(story, chosen.iter().map(|&step| tour.after(step)));
    let drawing = Drawing::new(network, &cast, Medium::Paper).ok_or(NoFigure::LargeNetwork(network.nodes()))?;
    let mut used: Vec<&Element> = Vec::new();
    let panel = |&step: &usize| {
        let before = cast.frame(story, tour.after(step.saturating_sub(1)));
        let frame = cast.frame(story, tour.after(step));
        let movers: Vec<_> = tour.moves(step).iter().map(|made| made.node).collect();
        let shown = drawing.parts.iter().filter(|part| part.when.holds(&frame, &before, &movers));
        used.extend(shown.clone());
        let value = |part: &Element| part.field.map(|field| markup.escape(&frame.values[field])).unwrap_or_default();
        Panel {
            step,
            body: shown.map(|part| markup.shape(&part.shape, &value(part))).collect(),
            title: if step == 0 { "start".to_owned() } else { format!("step {step}") },
            caption: wrapped(&caption(story, tour, step, &frame), panel_width(&drawing) + OVERHANG),
        }
    };
    let panels: Vec<_> = chosen.iter().map(panel).collect();
    let (body, size) = row(&drawing, &panels, &drawing.legend(used.into_iter()), &remark(story, tour), markup);
    if size.x.max(size.y) > LARGEST {
        let is_alone = panels.len() == 1 || size.x > LARGEST;
        return Err(if is_alone { NoFigure::LargeNetwork(network.nodes()) } else { NoFigure::ManySteps(panels.len()) });
    }
    Ok((body, size))
}

/// A figure of one step, with placeholders for the parts that show and for its title. Its legend has the marks
/// that are wanted.
pub(crate) fn template(
    drawing: &Drawing,
    title: &str,
    [parts, step]: [&str; 2],
    is_wanted: impl Fn(usize) -> bool,
    markup: &dyn Markup,
) -> String {
    let panel = Panel { step: 0, body: parts.to_owned(), title: step.to_owned(), caption: Vec::new() };
    let mut legend = drawing.legend(drawing.parts.iter());
    legend.retain(|key| key.mark.is_none_or(&is_wanted));
    let (body, size) = row(drawing, &[panel], &legend, &[], markup);
    markup.document(&body, size, title)
}

/// Who moved by which rule, and what holds then.
fn caption(story: &Story, tour: &Tour, step: usize, frame: &Frame) -> Vec<String> {
    let names = story.names;
    let alike = grouped(tour.moves(step).iter().map(|made| (names.rules(made) + &names.picks(made), made.node)));
    let mut lines: Vec<_> = alike.iter().map(|(deed, nodes)| format!("{}: {deed}", names.nodes(nodes))).collect();
    if lines.len() > CAPTION_LINES {
        lines = vec![format!("{} move", count(tour.moves(step).len(), "node"))];
    }
    if step > 0 && tour.moves(step).is_empty() {
        lines.push(FAULT.to_owned());
    }
    let state = match (frame.legitimate, frame.enabled.is_empty()) {
        (Some(true), true) => Some("legitimate, terminal"),
        (Some(true), false) => Some("legitimate"),
        (Some(false), true) => Some("deadlock"),
        (None, true) => Some("terminal"),
        (Some(false) | None, false) => None,
    };
    lines.extend(story.milestones_at(step).chain(state).map(str::to_owned));
    lines.extend(tour.back_to.filter(|_| step == tour.len()).map(|back_to| match back_to {
        0 => "as at the start".to_owned(),
        _ => format!("as at step {back_to}"),
    }));
    lines
}

fn remark(story: &Story, tour: &Tour) -> Vec<String> {
    let Some(back_to) = tour.back_to else { return Vec::new() };
    let steps = match back_to + 1 {
        first if first == tour.len() => format!("Step {first} can"),
        first => format!("Steps {first} to {} can", tour.len()),
    };
    let forever = if story.trap.is_some() { " forever" } else { "" };
    let has_coins = story.trap.as_ref().is_some_and(|trap| trap.has_coins());
    let coins = if has_coins { " No other fall of the coins ends the livelock." } else { "" };
    vec![format!("{steps} repeat{forever}.{coins}")]
}

fn wrapped(lines: &[String], width: f64) -> Vec<String> {
    let mut wrapped: Vec<String> = Vec::new();
    for line in lines.iter().flat_map(|line| clauses(line, width)) {
        for (position, word) in line.split(' ').enumerate() {
            match wrapped.last_mut() {
                Some(last) if position > 0 && Font::Caption.width(&format!("{last} {word}")) <= width => {
                    *last += &format!(" {word}");
                }
                _ => wrapped.push(word.to_owned()),
            }
        }
    }
    wrapped
}

/// A line such as `0, 2: toss, coin 1/2: yes` breaks after its rule, if it is too long.
fn clauses(line: &str, width: f64) -> Vec<&str> {
    match line.split_once(": ").and_then(|(_, deed)| deed.split_once(", ")) {
        Some((_, picks)) if Font::Caption.width(line) > width => vec![&line[..line.len() - picks.len() - 1], picks],
        _ => vec![line],
    }
}

fn panel_width(drawing: &Drawing) -> f64 {
    drawing.bounds.size().x.max(NARROWEST_PANEL)
}

/// The figure's body and its size.
fn row(drawing: &Drawing, panels: &[Panel], legend: &[Key], remark: &[String], markup: &dyn Markup) -> (String, Point) {
    let captions = panels.iter().flat_map(|panel| &panel.caption).map(|line| Font::Caption.width(line) - OVERHANG);
    let pitch = captions.fold(panel_width(drawing), f64::max) + GAP;
    let most_in_a_line = ((WIDTH / pitch) as usize).max(1);
    // The lines are filled evenly.
    let lines = panels.len().div_ceil(most_in_a_line);
    let in_a_line = panels.len().div_ceil(lines);
    let width = (pitch * in_a_line as f64).max(WIDTH / 3.0);
    let width = legend.iter().map(key_width).fold(width, f64::max);
    let left = (width - pitch * in_a_line as f64) / 2.0;

    let height = drawing.bounds.size().y;
    let mut body = String::new();
    let mut top = 0.0;
    for (number, line) in panels.chunks(in_a_line).enumerate() {
        for (column, panel) in line.iter().enumerate() {
            let centre = point(left + pitch * (column as f64 + 0.5), top + height / 2.0);
            body += &markup.shifted(&panel.body, centre - drawing.bounds.centre);
            let under = |line: usize| point(centre.x, top + height + LINE * (line as f64 + 0.7));
            body += &markup.shape(&Shape::Text(under(0), String::new(), Font::Title), &panel.title);
            body.extend(
                panel.caption.iter().enumerate().map(|(at, line)| text(under(at + 1), line, Font::Caption, markup)),
            );
            if let Some(before) = (number * in_a_line + column).checked_sub(1).map(|before| &panels[before]) {
                // At the beginning of a line there is only half a gap.
                let at = centre - point(pitch / 2.0 - if column == 0 { GAP / 4.0 } else { 0.0 }, 0.0);
                let link = link(at, if column == 0 { GAP / 5.0 } else { GAP / 3.0 }, panel.step - before.step);
                body.extend(link.iter().map(|shape| markup.shape(shape, "")));
            }
        }
        top += height + LINE * (line.iter().map(|panel| panel.caption.len()).max().unwrap_or(0) + 2) as f64;
    }
    let bottom = foot(&mut body, point(width, top), legend, remark, markup);
    (body, point(width, bottom + 2.0))
}

/// Adds the legend and the remark under a body of this size, and says where they end.
fn foot(body: &mut String, size: Point, legend: &[Key], remark: &[String], markup: &dyn Markup) -> f64 {
    let mut top = size.y;
    for line in in_lines(legend, size.x) {
        let mut x = (size.x - line.iter().map(key_width).sum::<f64>()) / 2.0 + SIGN.x;
        for key in line {
            let sign: String = key.sign.iter().map(|shape| markup.shape(shape, "")).collect();
            *body += &markup.shifted(&sign, point(x, top + SIGN.y));
            *body += &text(point(x + SIGN.x + 2.0, top + SIGN.y), &key.meaning, Font::Key, markup);
            x += key_width(key);
        }
        top += 2.0 * SIGN.y + 3.0;
    }
    for line in wrapped(remark, size.x) {
        *body += &text(point(size.x / 2.0, top + LINE / 2.0), &line, Font::Caption, markup);
        top += LINE;
    }
    top
}

fn text(at: Point, text: &str, font: Font, markup: &dyn Markup) -> String {
    markup.shape(&Shape::Text(at, text.to_owned(), font), "")
}

/// A triangle for one step, which no edge resembles, and three dots for several.
fn link(centre: Point, half_width: f64, steps: usize) -> Vec<Shape> {
    let aside = point(half_width, 0.0);
    let dot =
        |side: f64| Shape::Box(Rect { centre: centre + aside * (0.7 * side), half: point(1.3, 1.3) }, 1.3, Ink::Barb);
    match steps {
        1 => vec![Shape::Polygon(
            [(4.0, 0.0), (-4.0, 7.0), (-4.0, -7.0)].map(|(x, y)| centre + point(x, y)).to_vec(),
            Ink::Barb,
        )],
        _ => [-1.0, 0.0, 1.0].map(dot).to_vec(),
    }
}

fn key_width(key: &Key) -> f64 {
    2.0 * SIGN.x + Font::Key.width(&key.meaning) + 14.0
}

fn in_lines(mut keys: &[Key], width: f64) -> Vec<&[Key]> {
    let mut lines = Vec::new();
    while !keys.is_empty() {
        let fits = |count: &usize| keys[..*count].iter().map(key_width).sum::<f64>() <= width;
        let (line, rest) = keys.split_at((1..=keys.len()).rfind(fits).unwrap_or(1));
        lines.push(line);
        keys = rest;
    }
    lines
}
