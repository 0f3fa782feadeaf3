//! Trivial Graph Format: a line for each node, a lone `#`, and a line for each edge.

use std::collections::HashSet;

use super::error::ReadError;
use super::listing::{Edge, Listing};
use super::text::{comment, excerpt, lines};

/// A line's offset, its first word, and the rest.
type Line<'a> = (usize, &'a str, &'a str);

struct Sections<'a> {
    nodes: Vec<Line<'a>>,
    /// The offset of the `#`.
    divider: usize,
    edges: Vec<Line<'a>>,
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}

fn sections(text: &str) -> Option<Sections<'_>> {
    let is_data = |(_, line): &(usize, &str)| comment(line).is_none() && !line.trim().is_empty();
    let (divider, _) = lines(text).skip_while(|line| !is_data(line)).find(|(_, line)| line.trim() == "#")?;
    let split = lines(text).filter(is_data).map(|(at, line)| {
        let (word, rest) = first_word(line.trim());
        (at, word, rest)
    });
    let (nodes, edges) = split.partition(|&(at, ..)| at < divider);
    Some(Sections { nodes, divider, edges })
}

impl Sections<'_> {
    /// Whether each node is declared once, and each edge joins two of them.
    fn fit(&self) -> bool {
        let ids: HashSet<_> = self.nodes.iter().map(|(_, id, _)| *id).collect();
        let is_edge = |(_, source, rest): &Line| ids.contains(source) && ids.contains(first_word(rest).0);
        ids.len() == self.nodes.len() && !self.edges.is_empty() && self.edges.iter().all(is_edge)
    }
}

/// Whether the text cannot be an edge list in which a `#` happens to stand alone.
pub fn is_tgf(text: &str) -> bool {
    sections(text).is_some_and(|sections| {
        let is_number = |word: &str| word.parse::<i64>().is_ok();
        let is_numbered = |(_, id, label): &Line| is_number(id) && !is_number(first_word(label).0);
        let joins_numbers = |(_, source, rest): &Line| is_number(source) && is_number(first_word(rest).0);
        let is_no_edge = |(_, id, label): &Line| label.is_empty() || id == label;
        sections.nodes.iter().all(is_numbered) && sections.edges.first().is_some_and(joins_numbers)
            || sections.fit() && sections.nodes.iter().any(is_no_edge)
    })
}

pub fn refuse_if_likely(text: &str) -> Result<(), ReadError> {
    let Some(sections) = sections(text).filter(Sections::fit) else { return Ok(()) };
    let cause = "this `#` may end the nodes of a file in Trivial Graph Format, or be a comment in an edge list; \
                 choose with --graph-format tgf or --graph-format edges";
    Err(ReadError::at(text, sections.divider, cause))
}

pub fn read(text: &str) -> Result<Listing<'_>, ReadError> {
    let sections = sections(text).ok_or_else(|| {
        ReadError::new("Trivial Graph Format needs a line with only `#` between the nodes and the edges")
    })?;
    let mut listing = Listing::new(text);
    for (at, id, label) in sections.nodes {
        listing.declare(id, Some(label.to_owned()), at)?;
    }
    for (at, source, rest) in sections.edges {
        if rest.is_empty() {
            return Err(listing.error(at, format!("`{}` is not an edge, which needs two nodes", excerpt(source))));
        }
        let from = listing.declared(Some(source), "source", at)?;
        let to = listing.declared(Some(first_word(rest).0), "target", at)?;
        listing.edge(Edge { from, to, way: None, at })?;
    }
    Ok(listing)
}
