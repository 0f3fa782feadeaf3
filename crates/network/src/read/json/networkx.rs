//! What networkx's `node_link_data`, `adjacency_data` and `to_dict_of_lists` give, and d3's kindred form.

use std::collections::HashMap;

use serde_json::{Map, Value};

use crate::json::text_of;
use crate::read::attributes::{Values, pick};
use crate::read::error::ReadError;
use crate::read::listing::{Edge, Listing};
use crate::read::reading::Way;
use crate::read::table::{AdjacencyList, list_edges};
use crate::read::text::excerpt;
use crate::{Carrier, InputName};

type Object = Map<String, Value>;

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
        (None, Some(edges), _) if !object.contains_key("nodes") && edges.first()?.is_object() => {
            Some(node_link(object, edges, wanted))
        }
        _ => dictionary_of_lists(object),
    }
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
        let id =
            id.and_then(key).ok_or_else(|| ReadError::new(format!("node {} of `nodes` has no `id`", position + 1)))?;
        let declared = listing.declare(&id, None, 0)?;
        listing.give_to_node(declared, inputs(node, wanted, Carrier::Nodes));
    }
    Ok(())
}

fn node_link(object: &Object, edges: &[Value], wanted: &[InputName]) -> Result<Listing<'static>, ReadError> {
    if let Some(own) =
        ["outs", "ins", "neighbors", "root", "ids", "names", "reversed"].iter().find(|key| object.contains_key(**key))
    {
        let cause = format!(
            "`{own}` belongs to stabcheck's graph object, in which `nodes` is a number and each edge a pair of numbers"
        );
        return Err(ReadError::new(cause));
    }
    let mut listing = Listing::default();
    let nodes = object.get("nodes").and_then(Value::as_array);
    nodes.map_or(Ok(()), |nodes| declare(&mut listing, nodes, wanted))?;
    // Where nodes have only names, d3 refers to them by their positions.
    let by_position = nodes.filter(|nodes| {
        nodes.iter().all(|node| node.get("id").is_none() && node.get("name").is_some_and(Value::is_string))
    });
    let way = stated_way(object)?;
    for (position, edge) in edges.iter().enumerate() {
        let mut end = |word: &str, synonym: &str, index: usize| {
            let value = edge.get(word).or(edge.get(synonym)).or(edge.get(index));
            let name =
                value.and_then(key).ok_or_else(|| ReadError::new(format!("edge {} has no `{word}`", position + 1)))?;
            match (by_position, value.and_then(Value::as_u64)) {
                (Some(nodes), Some(node)) if node < nodes.len() as u64 => Ok(node as usize),
                _ if nodes.is_some() => listing.declared(Some(&name), word, 0),
                _ => listing.node(&name, 0),
            }
        };
        let ends = Edge { from: end("source", "from", 0)?, to: end("target", "to", 1)?, way, at: 0 };
        // `[0, 1, {"weight": 2}]` is an edge as `G.edges(data=True)` gives it.
        listing.edge_with(ends, inputs(edge.get(2).unwrap_or(edge), wanted, Carrier::Edges))?;
    }
    Ok(listing)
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
    let mut named = Vec::new();
    let mut given = HashMap::new();
    for (from, list) in lists.iter().enumerate() {
        let mut neighbors = Vec::new();
        for edge in list.as_array().ok_or_else(misshapen)? {
            let to = listing.declared(key(edge.get("id").unwrap_or(edge)).as_deref(), "target", 0)?;
            neighbors.push(listing.nodes[to].key.clone());
            given.insert((from, to), inputs(edge, wanted, Carrier::Edges));
        }
        named.push(AdjacencyList { node: listing.nodes[from].key.clone(), neighbors, at: 0 });
    }
    let mut listing = list_edges(listing, &named, stated_way(object)?)?;
    listing.give_to_edges(|edge| given.remove(&(edge.from, edge.to)).unwrap_or_default());
    Ok(listing)
}

fn inputs(item: &Value, wanted: &[InputName], on: Carrier) -> Values {
    let attributes = item.as_object().into_iter().flatten();
    let attributes =
        Vec::from_iter(attributes.filter(|_| !wanted.is_empty()).map(|(key, value)| (key, text_of(value))));
    pick(wanted, on, attributes.iter().map(|(key, value)| (key, value.as_deref().unwrap_or_default())))
}

/// `{"a": ["b"], "b": ["a"]}`. Some neighbour must be a key too, or any object of lists would pass for one.
fn dictionary_of_lists(object: &Object) -> Option<Result<Listing<'static>, ReadError>> {
    let list = |(node, neighbors): (&String, &Value)| {
        let neighbors = neighbors.as_array()?.iter().map(key).collect::<Option<_>>()?;
        Some(AdjacencyList { node: node.clone(), neighbors, at: 0 })
    };
    let lists: Vec<_> = object.iter().map(list).collect::<Option<_>>()?;
    let is_linked = lists.iter().flat_map(|list| &list.neighbors).any(|neighbor| object.contains_key(neighbor));
    is_linked.then(|| list_edges(Listing::default(), &lists, None))
}
