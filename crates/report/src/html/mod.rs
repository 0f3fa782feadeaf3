//! One page with its style, script and data inside it.

mod data;
mod escape;
mod notes;
mod picture;
mod plot;

use stabcheck_verdict::Run;

use self::escape::escape;
use crate::names::arguments;
use crate::page::{Block, Page, Picture, Table, Tone};
use crate::reasons::Line;
use crate::story::Story;

/// More lines of reasons than this would push the drawing off the screen, so they start out folded.
const OPEN_REASONS: usize = 6;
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
    let verdict = escape(&page.conclusion.text);
    let tone = class(page.conclusion.tone);
    let body = blocks(&page.blocks);
    let script = SCRIPTS.concat();
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{title}</title>
<style>
{STYLE}</style>
</head>
<body>
<header>
<p class="brand">stabcheck</p>
<h1>{title}</h1>
<p class="verdict {tone}">{verdict}</p>
</header>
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
        Block::Configuration(names, configuration) => {
            let run = Run { start: configuration.to_vec(), steps: Vec::new() };
            let still = Story::new(names.0, String::new(), &run, None);
            format!("<section class=\"player\">{}</section>", embedded(&still))
        }
        Block::Story(story) => player(story),
        Block::Pictures(title, pictures) => gallery(title, pictures),
        Block::Folded(title, inside) => format!(
            "<details class=\"folded\"><summary class=\"{}\">{}</summary>\n{}</details>",
            class(title.tone),
            escape(&title.text),
            blocks(&inside())
        ),
    }
}

fn table(table: &Table) -> String {
    let alignments: Vec<_> =
        (0..table.columns.len()).map(|c| if table.is_numeric(c) { "number" } else { "text" }).collect();
    let titles = table.columns.iter().zip(&alignments);
    let header: String =
        titles.map(|(title, alignment)| format!("<th class=\"{alignment}\">{}</th>", escape(title))).collect();
    let rows = table.rows.iter().map(|row| {
        let cells = row.iter().zip(&alignments).map(|(cell, alignment)| {
            format!("<td class=\"{alignment} {}\">{}</td>", class(cell.tone), escape(&cell.text))
        });
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    });
    let rows: String = rows.collect();
    format!("<div class=\"scroll\"><table>\n<thead><tr>{header}</tr></thead>\n<tbody>\n{rows}</tbody></table></div>")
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
    let (title, data) = (escape(&story.title), embedded(story));
    format!("<h2>{title}</h2>\n{}<section class=\"player\">{data}</section>", why.unwrap_or_default())
}

fn gallery(title: &str, pictures: &[Picture]) -> String {
    let figure = |Picture { network, caption, command }: &Picture| {
        let (drawn, caption) = (picture::network(network), escape(caption));
        let code = escape(&command.clone().or_else(|| arguments(network)).unwrap_or_default());
        format!("<figure>{drawn}<figcaption><b>{caption}</b> <code>{code}</code></figcaption></figure>\n")
    };
    format!(
        "<h2>{}</h2>\n<div class=\"gallery\">\n{}</div>",
        escape(title),
        pictures.iter().map(figure).collect::<String>()
    )
}

/// With no `<` in it, the data cannot end its element.
fn embedded(story: &Story) -> String {
    let data = serde_json::to_string(&data::story(story)).expect("every key is a number or a string");
    format!("<script type=\"application/json\">{}</script>", data.replace('<', "\\u003c"))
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
