//! Edge lists that mark each edge's direction: `0>1,1>2` and `a-b-c`.

use super::attributes::InputValues;
use super::error::ReadError;
use super::listing::{Edge, Listing};
use super::text::{OPENING, comment, data_lines, excerpt, lines};
use super::way::Way;

#[derive(Clone, Copy, PartialEq)]
enum Arrow {
    Forward,
    Backward,
    Both,
}

/// A longer mark is listed before a shorter one that it starts with, since the first match wins.
const ARROWS: [(&str, Arrow); 13] = [
    ("<->", Arrow::Both),
    ("<>", Arrow::Both),
    ("-->", Arrow::Forward),
    ("--", Arrow::Both),
    ("->", Arrow::Forward),
    ("<-", Arrow::Backward),
    ("-", Arrow::Both),
    (">", Arrow::Forward),
    ("<", Arrow::Backward),
    ("→", Arrow::Forward),
    ("←", Arrow::Backward),
    ("↔", Arrow::Both),
    ("–", Arrow::Both),
];

fn is_arrow(c: char) -> bool {
    "<>-→←↔–".contains(c)
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || c == ',' || c == ';'
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(is_separator).filter(|word| !word.is_empty())
}

/// Whether the edges are written with arrows. A dash may also be part of a name, so several lines
/// such as `a-1,b-1` are taken for a table.
pub fn has_arrows(text: &str) -> bool {
    let lines: Vec<_> = data_lines(text).map(|(_, line)| line).take(OPENING).collect();
    // networkx's dictionary may hold a negative number, or any text.
    let first = lines.first().and_then(|line| line.split('{').next()).unwrap_or_default();
    let is_numeric =
        |word: &str| word.starts_with(char::is_numeric) && word.chars().all(|c| c.is_numeric() || is_arrow(c));
    let is_dashed = |word: &str| word.trim_matches(is_arrow).contains(is_arrow);
    let is_one_edge = |line: &&str| words(line).count() == 1 || words(line).any(|word| word.chars().all(is_arrow));
    if first.contains('"') || !first.contains(is_arrow) {
        return false;
    }
    let has_clear_arrow = first.contains(['>', '<', '→', '←', '↔']) || first.contains("--");
    let first_word = words(first).next().unwrap_or_default();
    let opens_with_edge = is_dashed(first_word) && (is_numeric(first_word) || lines.len() == 1);
    let is_list_of_edges = lines.iter().any(is_one_edge) && lines.iter().all(|line| line.contains(is_arrow));
    has_clear_arrow || opens_with_edge || is_list_of_edges
}

pub fn read(text: &str) -> Result<Listing<'_>, ReadError> {
    let mut listing = Listing::new(text);
    for (at, line) in data_lines(text) {
        let mut rest = line.trim_start_matches(is_separator);
        while !rest.is_empty() {
            rest = chain(&mut listing, rest, at)?.trim_start_matches(is_separator);
        }
    }
    for (at, line) in lines(text).filter(|(_, line)| comment(line).is_some()) {
        let name = line.trim_start().split(|c| is_arrow(c) || is_separator(c)).next().unwrap_or_default();
        if listing.has_node(name) {
            let cause =
                format!("`{}` is a node, but at the start of a line it opens a comment; rename it", excerpt(name));
            return Err(listing.error(at, cause));
        }
    }
    listing.warn_of_gap();
    Ok(listing)
}

/// Reads the edges of `a>b>c`, and gives the text after them.
fn chain<'a>(listing: &mut Listing, text: &'a str, at: usize) -> Result<&'a str, ReadError> {
    let broken = |listing: &Listing| {
        let item = excerpt(text.split([',', ';']).next().unwrap_or(text));
        listing.error(at, format!("`{item}` is not an edge; write 0>1 for one way, or 0-1 for both ways"))
    };
    let mut rest = text;
    let mut before = None;
    loop {
        let (name, after) = rest.split_at(rest.find(|c| is_arrow(c) || is_separator(c)).unwrap_or(rest.len()));
        if name.is_empty() {
            return Err(broken(listing));
        }
        let node = listing.node(name, at)?;
        if let Some((other, arrow)) = before {
            let (from, to) = if arrow == Arrow::Backward { (node, other) } else { (other, node) };
            let way = Some(if arrow == Arrow::Both { Way::TwoWay } else { Way::OneWay });
            listing.edge(Edge { from, to, way, at }, InputValues::new())?;
        }
        match ARROWS.iter().find_map(|&(mark, arrow)| Some((after.trim_start().strip_prefix(mark)?, arrow))) {
            Some((next, arrow)) => {
                rest = next.trim_start();
                before = Some((node, arrow));
            }
            None => return before.map(|_| after).ok_or_else(|| broken(listing)),
        }
    }
}
