//! GML: nested lists of keys and values.

use super::attributes::pick;
use super::error::ReadError;
use super::limits::MAX_NESTING;
use super::listing::{Edge, Listing};
use super::text::excerpt;
use super::way::Way;
use crate::{Carrier, InputName};

/// Whether `graph [` stands at the top level.
pub fn is_gml(text: &str) -> bool {
    // Some keys, such as `Creator` and `Version`, may come before it.
    const SEARCHED_TOKENS: usize = 40;
    let mut tokens = Tokens { text, rest: text };
    let tokens = std::iter::from_fn(|| tokens.next().ok().flatten());
    let opening = Vec::from_iter(tokens.map(|(_, token)| token).take(SEARCHED_TOKENS));
    opening.windows(2).any(|pair| pair == ["graph", "["])
}

pub fn read<'a>(text: &'a str, wanted: &[InputName]) -> Result<Vec<Listing<'a>>, ReadError> {
    let top = Tokens { text, rest: text }.list(0, 0)?;
    top.iter().filter(|entry| entry.key == "graph").map(|graph| listing(text, graph, wanted)).collect()
}

fn listing<'a>(text: &'a str, graph: &KeyValue, wanted: &[InputName]) -> Result<Listing<'a>, ReadError> {
    let mut listing = Listing::new(text);
    let way = match graph.get("directed") {
        None | Some("0") => Way::TwoWay,
        Some("1") => Way::OneWay,
        Some(other) => return Err(listing.error(graph.at, format!("`directed` is 0 or 1, not `{}`", excerpt(other)))),
    };
    let entries = |key| graph.list.iter().filter(move |entry| entry.key == key);
    for node in entries("node") {
        let id = node.get("id").ok_or_else(|| listing.error(node.at, "a node has no `id`"))?;
        let declared = listing.declare(id, node.get("label").or(node.get("name")).map(unescaped), node.at)?;
        listing.nodes[declared].inputs = pick(wanted, Carrier::Nodes, node.attributes());
    }
    for edge in entries("edge") {
        let end = |key| listing.declared(edge.get(key), key, edge.at);
        let inputs = pick(wanted, Carrier::Edges, edge.attributes());
        listing.edge(Edge { from: end("source")?, to: end("target")?, way: Some(way), at: edge.at }, inputs)?;
    }
    Ok(listing)
}

/// GML writes `"`, `&` and letters beyond ASCII as HTML's entities.
fn unescaped(text: &str) -> String {
    html_escape::decode_html_entities(text).into_owned()
}

struct KeyValue<'a> {
    key: &'a str,
    at: usize,
    /// `None` if the value is a list.
    value: Option<&'a str>,
    list: Vec<KeyValue<'a>>,
}

impl<'a> KeyValue<'a> {
    fn attributes(&self) -> impl Iterator<Item = (&'a str, &'a str)> + Clone {
        self.list.iter().filter_map(|entry| Some((entry.key, entry.value?)))
    }

    fn get(&self, key: &str) -> Option<&'a str> {
        self.list.iter().find(|entry| entry.key == key)?.value
    }
}

struct Tokens<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Tokens<'a> {
    /// A bracket, a word or a string with its quotes, and its offset.
    fn next(&mut self) -> Result<Option<(usize, &'a str)>, ReadError> {
        while let Some(comment) = self.rest.trim_start().strip_prefix('#') {
            self.rest = comment.split_once('\n').unwrap_or_default().1;
        }
        let rest = self.rest.trim_start();
        let at = self.text.len() - rest.len();
        let length = match rest.chars().next() {
            None => return Ok(None),
            Some('[' | ']') => 1,
            Some('"') => 2 + rest[1..].find('"').ok_or_else(|| self.error(at, "a quotation mark is never closed"))?,
            Some(_) => rest.find(|c: char| c.is_whitespace() || "[]\"".contains(c)).unwrap_or(rest.len()),
        };
        self.rest = &rest[length..];
        Ok(Some((at, &rest[..length])))
    }

    fn error(&self, at: usize, cause: impl Into<String>) -> ReadError {
        ReadError::at(self.text, at, cause)
    }

    /// The entries up to the `]` that closes the list opened at `opened`, or at depth 0 up to the end.
    fn list(&mut self, depth: usize, opened: usize) -> Result<Vec<KeyValue<'a>>, ReadError> {
        if depth > MAX_NESTING {
            return Err(self.error(opened, format!("lists nest deeper than the limit of {MAX_NESTING}")));
        }
        let mut entries = Vec::new();
        loop {
            let (at, key) = match self.next()? {
                None if depth == 0 => return Ok(entries),
                None => return Err(self.error(opened, "this `[` is never closed")),
                Some((_, "]")) if depth > 0 => return Ok(entries),
                Some((at, key)) if key.starts_with(|c: char| c.is_alphabetic() || c == '_') => (at, key),
                Some((at, other)) => {
                    return Err(self.error(at, format!("GML needs a key here, not `{}`", excerpt(other))));
                }
            };
            let (value, list) = match self.next()? {
                Some((opened, "[")) => (None, self.list(depth + 1, opened)?),
                None | Some((_, "]")) => return Err(self.error(at, format!("`{}` has no value", excerpt(key)))),
                Some((_, value)) => (Some(value.trim_matches('"')), Vec::new()),
            };
            entries.push(KeyValue { key, at, value, list });
        }
    }
}
