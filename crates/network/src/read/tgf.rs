//! Trivial Graph Format: a line for each node, a lone `#`, and a line for each edge.

use std::collections::HashSet;

use super::attributes::InputValues;
use super::error::ReadError;
use super::listing::{Edge, Listing};
use super::text::{comment, excerpt, lines};

struct Line<'a> {
    at: usize,
    /// A node's id, or an edge's source.
    id: &'a str,
    /// A node's label, or an edge's target and label.
    rest: &'a str,
}

impl Line<'_> {
    fn second_word(&self) -> &str {
        first_word(self.rest).0
    }
}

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
        let (id, rest) = first_word(line.trim());
        Line { at, id, rest }
    });
    let (nodes, edges) = split.partition(|line| line.at < divider);
    Some(Sections { nodes, divider, edges })
}

impl Sections<'_> {
    /// Whether each node is declared once, and each edge joins two of them.
    fn fit(&self) -> bool {
        let ids: HashSet<_> = self.nodes.iter().map(|node| node.id).collect();
        let is_edge = |edge: &Line| ids.contains(edge.id) && ids.contains(edge.second_word());
        ids.len() == self.nodes.len() && !self.edges.is_empty() && self.edges.iter().all(is_edge)
    }
}

/// Whether the text cannot be an edge list in which a `#` happens to stand alone.
pub fn is_tgf(text: &str) -> bool {
    let Some(sections) = sections(text) else { return false };
    let is_number = |word: &str| word.parse::<i64>().is_ok();
    let is_labelled_number = |node: &Line| is_number(node.id) && !is_number(node.second_word());
    let joins_numbers = |edge: &Line| is_number(edge.id) && is_number(edge.second_word());
    let is_no_edge = |node: &Line| node.rest.is_empty() || node.id == node.rest;
    let is_numbered =
        sections.nodes.iter().all(is_labelled_number) && sections.edges.first().is_some_and(joins_numbers);
    is_numbered || sections.fit() && sections.nodes.iter().any(is_no_edge)
}

pub fn refuse_if_possible(text: &str) -> Result<(), ReadError> {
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
    for Line { at, id, rest: label } in sections.nodes {
        listing.declare(id, Some(label.to_owned()), at)?;
    }
    for Line { at, id: source, rest } in sections.edges {
        if rest.is_empty() {
            return Err(listing.error(at, format!("`{}` is not an edge, which needs two nodes", excerpt(source))));
        }
        let from = listing.declared(Some(source), "source", at)?;
        let to = listing.declared(Some(first_word(rest).0), "target", at)?;
        listing.edge(Edge { from, to, way: None, at }, InputValues::new())?;
    }
    Ok(listing)
}
