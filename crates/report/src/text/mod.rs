//! Reports for a terminal.

mod commentary;
mod screen;
mod table;
mod trace;

use stabcheck_lang::{Diagnostic, Instance, Source};
use stabcheck_results::{Claim, ModelFailure};

pub use commentary::{Commentary, expression_text};
pub use screen::Style;
use screen::{Screen, tied};

use crate::Options;
use crate::names::{Names, arguments, network_phrase};
use crate::page::{Bar, Block, Cell, Histogram, Page, Tone, outcome_cell};
use crate::story::Story;
use crate::words::seconds;

const LONGEST_BAR: usize = 50;

pub(crate) fn page(page: &Page, style: Style) -> String {
    let mut screen = Screen::new(style);
    for line in &page.lead {
        screen.say(0, line.clone());
    }
    screen.gap();
    screen.say(0, Cell::new(&page.title, Tone::Strong));
    let mut is_under_heading = !matches!(page.blocks.first(), Some(Block::Table(_)));
    for block in &page.blocks {
        match block {
            Block::Plot(_) | Block::Pictures(..) | Block::Folded(_) => continue,
            Block::Command(_) => {}
            Block::Still(_) => is_under_heading = false,
            Block::Text(_) | Block::Table(_) if is_under_heading => is_under_heading = false,
            _ => {
                screen.gap();
                is_under_heading = matches!(block, Block::Heading(_));
            }
        }
        show(&mut screen, block);
    }
    screen.gap();
    // However long it is, it stays one line, so that a script can take the last.
    screen.row(std::slice::from_ref(&page.conclusion));
    screen.finish()
}

fn show(screen: &mut Screen, block: &Block) {
    match block {
        Block::Heading(text) => screen.say(0, Cell::new(text, Tone::Strong)),
        Block::Text(text) => text.lines().for_each(|line| screen.say(0, Cell::plain(line))),
        Block::Command(command) => screen.say(2, Cell::new(command, Tone::Command)),
        Block::Table(table) => table::show(screen, table),
        Block::Histogram(bars) => histogram(screen, bars),
        Block::Story(story) => trace::show(screen, story),
        Block::Still(story) => trace::start(screen, story),
        Block::Plot(_) | Block::Pictures(..) | Block::Folded(_) => {}
    }
}

pub(crate) fn story(story: &Story, style: Style) -> String {
    let mut screen = Screen::new(style);
    trace::show(&mut screen, story);
    screen.finish()
}

fn histogram(screen: &mut Screen, histogram: &Histogram) {
    let labels = histogram.bars.iter().map(|bar| bar.label.len()).fold(histogram.of.len(), usize::max);
    let counts = histogram.bars.iter().map(|bar| bar.count.len()).fold(histogram.counts.len(), usize::max);
    let room = screen.width().saturating_sub(labels + counts + 4).min(LONGEST_BAR);
    screen.row(&[Cell::new(format!("{:>labels$}  {:>counts$}", histogram.of, histogram.counts), Tone::Strong)]);
    for Bar { label, count, height } in &histogram.bars {
        // Rounding up keeps a rare time visible.
        let eighths = (height * 8.0 * room as f64).ceil() as usize;
        let bar = "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8];
        screen.row(&[Cell::plain(format!("{label:>labels$}  {count:>counts$}  ")), Cell::new(bar, Tone::Mark)]);
    }
}

/// A message that has no place in a source, labelled as a diagnostic would be.
pub fn error_text(message: &str, style: Style) -> String {
    let paint = if style.color { anstyle::AnsiColor::BrightRed.on_default().bold() } else { anstyle::Style::new() };
    format!("{paint}error{paint:#}: {}", printable(message))
}

/// Keeps a user's text from driving the terminal: control characters other than line feeds become spaces.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', " ")
}

/// The failure with its source line, node and configuration. There is no instance where a constant or a type fails.
pub fn failure_text(failure: &ModelFailure, sources: &[Source], instance: Option<&Instance>, style: Style) -> String {
    let quoted = Diagnostic::error(failure.span, &failure.message).render(sources, style.color);
    let mut screen = Screen::new(style);
    let Some(instance) = instance else {
        failure.node.iter().for_each(|node| screen.say(0, Cell::plain(format!("It fails at node {node}."))));
        return format!("{quoted}\n{}", screen.finish());
    };
    let names = Names::of(instance);
    let at = failure.node.map(|node| format!("at node {} ", names.node(node))).unwrap_or_default();
    screen.say(0, Cell::plain(format!("It fails {at}on {}", network_phrase(&instance.network))));
    if let Some(arguments) = arguments(&instance.network) {
        screen.say(2, Cell::new(arguments, Tone::Command));
    }
    if let Some(configuration) = &failure.configuration {
        screen.say(0, Cell::plain("in this configuration:"));
        trace::values(&mut screen, &Story::of_configuration(instance, configuration, Options::DEFAULT));
    }
    format!("{quoted}\n{}", screen.finish())
}

/// A claim's result in short, to show as soon as the claim is done.
pub fn claim_line(claim: &Claim, style: Style) -> String {
    let mut screen = Screen::new(style);
    let Cell { text, tone, .. } = outcome_cell(claim.outcome);
    let time = Cell::new(format!(" {}", tied(&[format!("({})", seconds(claim.seconds))])), Tone::Faint);
    let found = if claim.found.is_empty() { String::new() } else { format!(": {}", claim.found) };
    screen.hang(Cell::new(format!("{text:<10}"), tone), &[Cell::plain(claim.name.clone() + &found), time]);
    screen.finish()
}
