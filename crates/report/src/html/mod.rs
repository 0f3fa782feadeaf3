//! One page with its style, script and data inside it.

mod data;
mod escape;
mod notes;
mod picture;
mod plot;

use self::escape::escape;
use crate::names::arguments;
use crate::page::{Block, Cell, Fold, Page, Picture, Table, Tone};
use crate::reasons::Line;
use crate::story::Story;

/// More lines of reasons than this would push the drawing off the screen, so they start out folded.
const OPEN_REASONS: usize = 6;
/// The browser then refuses any request that a page might make.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
const STYLE: &str = include_str!("../../web/page.css");
const SCRIPTS: [&str; 8] = [
    include_str!("../../web/elements.js"),
    include_str!("../../web/viewport.js"),
    include_str!("../../web/drawing.js"),
    include_str!("../../web/walk.js"),
    include_str!("../../web/inspector.js"),
    include_str!("../../web/table.js"),
    include_str!("../../web/player.js"),
    include_str!("../../web/page.js"),
];

pub(crate) fn page(page: &Page) -> String {
    let title = escape(&page.title);
    let verdict = prose(&page.conclusion.text);
    let tone = class(page.conclusion.tone);
    let lead: String = page.lead.iter().map(|line| format!("<p class=\"lead\">{}</p>\n", prose(&line.text))).collect();
    let body = blocks(&page.blocks);
    let script = SCRIPTS.concat();
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<title>{title}</title>
<style>
{STYLE}</style>
</head>
<body>
<header>
<p class="brand">stabcheck</p>
<h1>{title}</h1>
<p class="verdict {tone}">{verdict}</p>
{lead}</header>
<main>
<noscript><p>The traces need JavaScript.</p></noscript>
{body}</main>
<script>
"use strict";
{script}</script>
</body>
</html>
"#
    )
}

fn blocks(blocks: &[Block]) -> String {
    blocks.iter().map(|shown| block(shown) + "\n").collect()
}

fn block(block: &Block) -> String {
    match block {
        Block::Heading(text) => format!("<h2>{}</h2>", escape(text)),
        Block::Text(text) => format!("<p>{}</p>", prose(text)),
        Block::Command(command) => format!("<p class=\"command\"><code>{}</code></p>", escape(command)),
        Block::Table(shown) => table(shown),
        Block::Histogram(histogram) => plot::histogram(histogram),
        Block::Plot(shown) => plot::line(shown),
        Block::Still(story) => embedded(story),
        Block::Story(story) => player(story),
        Block::Pictures(title, pictures) => gallery(title, pictures),
        Block::Folded(folded) => fold(folded),
    }
}

fn table(table: &Table) -> String {
    let alignments: Vec<_> =
        (0..table.columns.len()).map(|c| if table.is_numeric(c) { "number" } else { "text" }).collect();
    let titles = table.columns.iter().zip(&alignments);
    let header: String =
        titles.map(|(title, alignment)| format!("<th class=\"{alignment}\">{}</th>", escape(title))).collect();
    let rows = table.rows.iter().map(|row| {
        let cells = row
            .iter()
            .zip(&alignments)
            .map(|(cell, alignment)| format!("<td class=\"{alignment} {}\">{}</td>", class(cell.tone), linked(cell)));
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    });
    let rows: String = rows.collect();
    format!("<div class=\"scroll\"><table>\n<thead><tr>{header}</tr></thead>\n<tbody>\n{rows}</tbody></table></div>")
}

fn linked(cell: &Cell) -> String {
    match &cell.link {
        Some(anchor) => format!("<a href=\"#{anchor}\">{}</a>", escape(&cell.text)),
        None if cell.tone == Tone::Command => escape(&cell.text),
        None => prose(&cell.text),
    }
}

fn fold(Fold { title, anchor, inside }: &Fold) -> String {
    let id = anchor.as_ref().map(|anchor| format!(" id=\"{anchor}\"")).unwrap_or_default();
    let summary = format!("<summary class=\"{}\">{}</summary>", class(title.tone), escape(&title.text));
    format!("<details class=\"folded\"{id}>{summary}\n{}</details>", blocks(&inside()))
}

fn player(story: &Story) -> String {
    let paragraph = |sentence: &String| format!("<p>{}</p>\n", prose(sentence));
    let reason =
        |line: &Line| format!("<p class=\"reason\" style=\"--depth: {}\">{}</p>\n", line.depth, prose(&line.text));
    let mut sentences = story.why.iter().map(paragraph);
    let mut reasons: String = story.reasons.iter().map(reason).collect();
    if story.reasons.len() > OPEN_REASONS {
        reasons = format!("<details><summary>The conditions that are false</summary>\n{reasons}</details>");
    }
    let why = sentences
        .next()
        .map(|first| format!("<div class=\"why\">{first}{reasons}{}</div>\n", String::from_iter(sentences)));
    format!("<h2>{}</h2>\n{}{}", escape(&story.title), why.unwrap_or_default(), embedded(story))
}

fn gallery(title: &str, pictures: &[Picture]) -> String {
    let figure = |Picture { network, caption, command }: &Picture| {
        let drawn = picture::network(network);
        let caption = escape(caption);
        let code = escape(&command.clone().or_else(|| arguments(network)).unwrap_or_default());
        format!("<figure>{drawn}<figcaption><b>{caption}</b> <code>{code}</code></figcaption></figure>\n")
    };
    format!(
        "<h2>{}</h2>\n<div class=\"gallery\">\n{}</div>",
        escape(title),
        pictures.iter().map(figure).collect::<String>()
    )
}

/// The place where the script shows a trace, with its data. With no `<` in it, the data cannot end its element.
fn embedded(story: &Story) -> String {
    let data = serde_json::to_string(&data::story(story)).expect("every key is a number or a string");
    let data = data.replace('<', "\\u003c");
    format!("<section class=\"player\"><script type=\"application/json\">{data}</script></section>")
}

/// Text between backticks is code.
fn prose(text: &str) -> String {
    let part = |(position, part): (usize, &str)| {
        if position % 2 == 1 { format!("<code>{}</code>", escape(part)) } else { escape(part).replace('\n', "<br>") }
    };
    if text.matches('`').count() % 2 == 1 { part((0, text)) } else { text.split('`').enumerate().map(part).collect() }
}

fn class(tone: Tone) -> &'static str {
    match tone {
        Tone::Plain | Tone::Mark => "plain",
        Tone::Command => "command",
        Tone::Strong => "strong",
        Tone::Faint => "faint",
        Tone::Good => "good",
        Tone::Bad => "bad",
        Tone::Unsure => "unsure",
    }
}
