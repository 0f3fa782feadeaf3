//! What networkx's `node_link_data`, `adjacency_data` and `to_dict_of_lists` give, and d3's kindred form.

use std::collections::HashSet;

use serde_json::{Map, Value};

use crate::json::text_of;
use crate::read::attributes::{InputValues, pick, unnamed_input};
use crate::read::error::ReadError;
use crate::read::listing::{Edge, Listing};
use crate::read::table::{AdjacencyList, add_lists};
use crate::read::text::excerpt;
use crate::read::way::Way;
use crate::{Carrier, InputName};

type Object = Map<String, Value>;

/// A parsed value does not know where it stood in the text.
const NOWHERE: usize = 0;
/// The keys that only stabcheck's own graph object has.
const OWN_KEYS: [&str; 9] =
    ["outs", "ins", "neighbors", "root", "ids", "names", "reversed", "node_inputs", "edge_inputs"];

/// `None` if the value has none of these forms.
pub fn read(value: &Value, wanted: &[InputName]) -> Option<Result<Listing<'static>, ReadError>> {
    let object = match value {
        Value::Array(edges) if edges.iter().all(Value::is_object) => {
            return Some(node_link(&Object::new(), edges, wanted));
        }
        other => other.as_object()?,
    };
    let list = |key| object.get(key).and_then(Value::as_array);
    let edges = list("links").or(list("edges"));
    match (list("nodes"), edges, list("adjacency")) {
        (Some(nodes), None, Some(lists)) => Some(adjacency(object, nodes, lists, wanted)),
        (Some(_), Some(edges), _) => Some(node_link(object, edges, wanted)),
        (None, Some(edges), _) if !object.contains_key("nodes") && !is_pair(edges.first()?) => {
            Some(node_link(object, edges, wanted))
        }
        _ => dictionary_of_lists(object),
    }
}

/// Bare pairs belong to stabcheck's own graph object, where each is one way.
fn is_pair(edge: &Value) -> bool {
    edge.as_array().map_or(!edge.is_object(), |items| items.len() <= 2)
}

/// A node's key as Python prints it. A tuple, such as a grid's coordinates, is a list in JSON.
fn key(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        Value::Array(items) => Some(format!("({})", items.iter().map(key).collect::<Option<Vec<_>>>()?.join(", "))),
        Value::Null | Value::Bool(_) | Value::Object(_) => None,
    }
}

fn stated_way(object: &Object) -> Result<Option<Way>, ReadError> {
    match object.get("directed") {
        None => Ok(None),
        Some(Value::Bool(true)) => Ok(Some(Way::OneWay)),
        Some(Value::Bool(false)) => Ok(Some(Way::TwoWay)),
        Some(other) => {
            Err(ReadError::new(format!("`directed` is true or false, not `{}`", excerpt(&other.to_string()))))
        }
    }
}

/// A node is an object with an `id`, or else a `name`, or is that value itself.
fn declare(listing: &mut Listing, nodes: &[Value], wanted: &[InputName]) -> Result<(), ReadError> {
    for (position, node) in nodes.iter().enumerate() {
        let id = if node.is_object() { node.get("id").or(node.get("name")) } else { Some(node) };
        let Some(id) = id.and_then(key) else {
            return Err(ReadError::new(format!("node {} of `nodes` has no `id`", position + 1)));
        };
        let declared = listing.declare(&id, None, NOWHERE)?;
        listing.nodes[declared].inputs = inputs(node, wanted, Carrier::Nodes);
    }
    Ok(())
}

fn node_link(object: &Object, edges: &[Value], wanted: &[InputName]) -> Result<Listing<'static>, ReadError> {
    if let Some(own) = OWN_KEYS.iter().find(|key| object.contains_key(**key)) {
        let cause = format!(
            "`{own}` belongs to stabcheck's graph object, in which `nodes` is a number and each edge a pair of numbers"
        );
        return Err(ReadError::new(cause));
    }
    let mut listing = Listing::default();
    let nodes = object.get("nodes").and_then(Value::as_array);
    if let Some(nodes) = nodes {
        declare(&mut listing, nodes, wanted)?;
    }
    // Where nodes have only names, d3 refers to them by their positions.
    let has_only_name = |node: &Value| node.get("id").is_none() && node.get("name").is_some_and(Value::is_string);
    let positions = nodes.filter(|nodes| nodes.iter().all(has_only_name)).map_or(0, Vec::len);
    let way = stated_way(object)?;
    for (number, edge) in (1..).zip(edges) {
        let mut end = |word: &str, synonym: &str, index: usize| {
            let value = edge.get(word).or(edge.get(synonym)).or(edge.get(index));
            let name = value.and_then(key).ok_or_else(|| ReadError::new(format!("edge {number} has no `{word}`")))?;
            match value.and_then(Value::as_u64) {
                Some(position) if position < positions as u64 => Ok(position as usize),
                _ if nodes.is_some() => listing.declared(Some(&name), word, NOWHERE),
                _ => listing.node(&name, NOWHERE),
            }
        };
        let from = end("source", "from", 0)?;
        let to = end("target", "to", 1)?;
        let inputs = edge_inputs(edge, wanted).map_err(ReadError::new)?;
        listing.edge(Edge { from, to, way, at: NOWHERE }, inputs)?;
    }
    Ok(listing)
}

/// An edge is an object, or a list such as `[0, 1, {"weight": 2}]` or `[0, 1, 2]`.
fn edge_inputs(edge: &Value, wanted: &[InputName]) -> Result<InputValues, String> {
    let Some(items) = edge.as_array() else { return Ok(inputs(edge, wanted, Carrier::Edges)) };
    match &items[..] {
        [_, _, .., attributes] if attributes.is_object() => Ok(inputs(attributes, wanted, Carrier::Edges)),
        [_, _, value] => {
            let given = unnamed_input(wanted)?.map(|name| (name.to_owned(), text_of(value).unwrap_or_default()));
            Ok(InputValues::from_iter(given))
        }
        [_, _, _, ..] if wanted.iter().any(|input| input.on == Carrier::Edges) => {
            Err(r#"an edge has several values and no names for them; write it as [0, 1, {"weight": 2}]"#.to_owned())
        }
        _ => Ok(InputValues::new()),
    }
}

fn adjacency(
    object: &Object,
    nodes: &[Value],
    lists: &[Value],
    wanted: &[InputName],
) -> Result<Listing<'static>, ReadError> {
    let mut listing = Listing::default();
    declare(&mut listing, nodes, wanted)?;
    let misshapen =
        || ReadError::new(format!("`adjacency` needs a list of neighbours for each of the {} nodes", nodes.len()));
    if lists.len() != nodes.len() {
        return Err(misshapen());
    }
    let mut mentions = Vec::new();
    for (from, list) in lists.iter().enumerate() {
        for edge in list.as_array().ok_or_else(misshapen)? {
            let to = listing.declared(key(edge.get("id").unwrap_or(edge)).as_deref(), "target", NOWHERE)?;
            mentions.push((from, to, edge));
        }
    }
    let arcs: HashSet<_> = mentions.iter().map(|&(from, to, _)| (from, to)).collect();
    let way = Way::of_mentions(arcs.iter().map(|&(from, to)| arcs.contains(&(to, from))), stated_way(object)?);
    for (from, to, edge) in mentions {
        listing.edge(Edge { from, to, way, at: NOWHERE }, inputs(edge, wanted, Carrier::Edges))?;
    }
    Ok(listing)
}

fn inputs(item: &Value, wanted: &[InputName], on: Carrier) -> InputValues {
    let Some(object) = item.as_object().filter(|_| !wanted.is_empty()) else { return InputValues::new() };
    pick(wanted, on, object.iter().map(|(key, value)| (key, text_of(value).unwrap_or_default())))
}

/// `{"a": ["b"], "b": ["a"]}`. Some neighbour must be a key too, or any object of lists would pass for one.
fn dictionary_of_lists(object: &Object) -> Option<Result<Listing<'static>, ReadError>> {
    let mut lists = Vec::new();
    for (node, neighbors) in object {
        let neighbors = neighbors.as_array()?.iter().map(key).collect::<Option<_>>()?;
        lists.push(AdjacencyList { node: node.clone(), neighbors, at: NOWHERE });
    }
    let is_linked = lists.iter().flat_map(|list| &list.neighbors).any(|neighbor| object.contains_key(neighbor));
    is_linked.then(|| add_lists(Listing::default(), &lists))
}
