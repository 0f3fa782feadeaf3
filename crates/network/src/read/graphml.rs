//! GraphML, with the node labels of yEd, Gephi, igraph and networkx.

use roxmltree::{Document, Node, ParsingOptions};

use super::attributes::{InputValues, pick};
use super::error::{ReadError, line_of};
use super::limits::MAX_NESTING;
use super::listing::{Edge, Listing};
use super::text::excerpt;
use super::way::Way;
use crate::{Carrier, InputName};

pub fn read<'a>(text: &'a str, wanted: &[InputName]) -> Result<Vec<Listing<'a>>, ReadError> {
    // XML allows nothing before its declaration.
    let blank = text.len() - text.trim_start().len();
    check_nesting(text)?;
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(&text[blank..], options).map_err(|error| {
        let cut_short = matches!(error, roxmltree::Error::UnexpectedEndOfStream | roxmltree::Error::UnclosedRootNode);
        let line = line_of(text, blank) + error.pos().row as usize - 1;
        ReadError::on_line(
            if cut_short { text.lines().count() } else { line },
            format!("the XML is not well formed: {error}"),
        )
    })?;
    let root = document.root_element();
    if !is(root, "graphml") {
        let cause = format!("this XML is `<{}>`, and only `<graphml>` is read", excerpt(root.tag_name().name()));
        return Err(ReadError::at(text, blank + root.range().start, cause));
    }
    let keys = Keys {
        label: label_key(root),
        of_nodes: input_keys(root, wanted, Carrier::Nodes),
        of_edges: input_keys(root, wanted, Carrier::Edges),
    };
    let graphs = root.children().filter(|&child| is(child, "graph"));
    let listings: Vec<_> = graphs.map(|graph| listing(text, blank, graph, &keys)).collect::<Result<_, _>>()?;
    if listings.is_empty() { Err(ReadError::new("the GraphML has no `<graph>`")) } else { Ok(listings) }
}

/// The `<key>`s whose data is kept.
struct Keys<'a> {
    label: Option<&'a str>,
    of_nodes: Vec<InputKey>,
    of_edges: Vec<InputKey>,
}

struct InputKey {
    input: String,
    /// networkx writes a key for each type that the values of one attribute have.
    ids: Vec<String>,
    default: Option<String>,
}

/// The `<key>`s that are declared for a `node` or an `edge`.
fn keys_for<'a, 'input>(root: Node<'a, 'input>, element: &str) -> Vec<Node<'a, 'input>> {
    let applies = |key: &Node| key.attribute("for").is_none_or(|domain| domain == element || domain == "all");
    root.children().filter(|&child| is(child, "key")).filter(applies).collect()
}

fn label_key<'a>(root: Node<'a, '_>) -> Option<&'a str> {
    let keys = keys_for(root, "node");
    let is_called = |key: &Node, word| key.attribute("attr.name").is_some_and(|name| name.eq_ignore_ascii_case(word));
    ["label", "name"].into_iter().find_map(|word| keys.iter().find(|key| is_called(key, word))?.attribute("id"))
}

fn input_keys(root: Node, wanted: &[InputName], on: Carrier) -> Vec<InputKey> {
    fn name<'a>(key: &Node<'a, '_>) -> &'a str {
        key.attribute("attr.name").or(key.attribute("id")).unwrap_or_default()
    }
    let keys = keys_for(root, if on == Carrier::Nodes { "node" } else { "edge" });
    let mut input_keys = Vec::new();
    // With each name as its own value, `pick` tells how the file spells each input.
    for (input, spelling) in pick(wanted, on, keys.iter().map(|key| (name(key), name(key)))) {
        let own = Vec::from_iter(keys.iter().filter(|key| name(key) == spelling));
        let ids = own.iter().filter_map(|key| key.attribute("id")).map(str::to_owned).collect();
        let default = own.iter().flat_map(|key| key.children()).find(|&child| is(child, "default"));
        let default = default.and_then(|default| default.text()).map(|text| text.trim().to_owned());
        input_keys.push(InputKey { input, ids, default });
    }
    input_keys
}

fn inputs(element: Node, keys: &[InputKey]) -> InputValues {
    let value = |InputKey { input, ids, default }: &InputKey| {
        let is_its = |data: &Node| is(*data, "data") && ids.iter().any(|id| data.attribute("key") == Some(id));
        let own = element.children().find(is_its).and_then(|data| data.text()).map(|text| text.trim().to_owned());
        Some((input.clone(), own.or_else(|| default.clone())?))
    };
    keys.iter().filter_map(value).collect()
}

fn is(element: Node, name: &str) -> bool {
    element.is_element() && element.tag_name().name() == name
}

fn listing<'a>(text: &'a str, offset: usize, graph: Node, keys: &Keys) -> Result<Listing<'a>, ReadError> {
    let mut listing = Listing::new(text);
    let place = |element: Node| offset + element.range().start;
    let elements =
        |name| graph.descendants().filter(move |&e| is(e, name) && e.parent().is_some_and(|p| is(p, "graph")));
    if let Some(hyperedge) = elements("hyperedge").next() {
        return Err(listing.error(place(hyperedge), "a network has no hyperedges; join its nodes in pairs"));
    }
    // A node that holds a graph is a group drawn around other nodes.
    for node in elements("node").filter(|node| !node.children().any(|child| is(child, "graph"))) {
        let id = node.attribute("id").ok_or_else(|| listing.error(place(node), "a node has no `id`"))?;
        let declared = listing.declare(id, label(node, keys.label), place(node))?;
        listing.nodes[declared].inputs = inputs(node, &keys.of_nodes);
    }
    for edge in elements("edge") {
        let at = place(edge);
        let default = || edge.ancestors().find_map(|graph| graph.attribute("edgedefault"));
        let way = match edge.attribute("directed").or_else(default) {
            None => None,
            Some("directed" | "true" | "1") => Some(Way::OneWay),
            Some("undirected" | "false" | "0") => Some(Way::TwoWay),
            Some(other) => return Err(listing.error(at, format!("`{}` is not a direction", excerpt(other)))),
        };
        let end = |name| listing.declared(edge.attribute(name), name, at);
        listing.edge(Edge { from: end("source")?, to: end("target")?, way, at }, inputs(edge, &keys.of_edges))?;
    }
    Ok(listing)
}

fn label(node: Node, key: Option<&str>) -> Option<String> {
    let drawn = node.descendants().filter(|&element| is(element, "NodeLabel"));
    let data = node.children().filter(|&data| is(data, "data") && key.is_some() && data.attribute("key") == key);
    drawn
        .chain(data)
        .filter_map(|element| element.text())
        .map(str::trim)
        .find(|text| !text.is_empty())
        .map(str::to_owned)
}

/// The XML parser recurses into elements and expands entities, so both are bounded before it runs.
fn check_nesting(text: &str) -> Result<(), ReadError> {
    if let Some(at) = text.find("<!ENTITY") {
        return Err(ReadError::at(text, at, "entity declarations are not read; write the values out"));
    }
    let mut rest = text;
    let mut depth = 0usize;
    while let Some(start) = rest.find('<') {
        let tag = &rest[start..];
        let spans = [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>")];
        if let Some((open, close)) = spans.iter().find(|(open, _)| tag.starts_with(open)) {
            rest = tag[open.len()..].split_once(close).unwrap_or_default().1;
            continue;
        }
        let end = tag_end(tag);
        if tag.starts_with("</") {
            depth = depth.saturating_sub(1);
        } else if !tag.starts_with("<!") && !tag[..end].ends_with('/') {
            depth += 1;
        }
        if depth > MAX_NESTING {
            let cause = format!("elements nest deeper than the limit of {MAX_NESTING}");
            return Err(ReadError::at(text, text.len() - tag.len(), cause));
        }
        rest = &tag[end..];
    }
    Ok(())
}

/// The offset of the `>` that ends a tag, or of the `[` that opens a document type's declarations.
fn tag_end(tag: &str) -> usize {
    let mut quote = None;
    let ends = |byte: u8| {
        match quote {
            Some(open) => quote = (byte != open).then_some(open),
            None => quote = b"\"'".contains(&byte).then_some(byte),
        }
        quote.is_none() && b">[".contains(&byte)
    };
    tag.bytes().position(ends).unwrap_or(tag.len())
}
