//! JSON: stabcheck's own `graph` object, alone or in a report, and the forms that networkx writes.

mod networkx;

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::error::ReadError;
use super::listing::Listing;
use super::reading::{ListedEdge, Reading};
use super::table;
use super::way::Way;
use crate::json::GraphObject;
use crate::{Family, InputName};

/// Whether the text opens with an object, or with a list of objects.
pub fn is_json(text: &str) -> bool {
    let rest = after_comments(text);
    rest.strip_prefix('[').map_or(rest, after_comments).starts_with('{')
}

pub fn read(text: &str, family: Family, wanted: &[InputName]) -> Result<Reading, ReadError> {
    let plain = without_comments(text);
    if let Some(lists) = table::marked::python_dictionary(&plain) {
        return table::add_lists(Listing::new(text), &lists)?.finish(family);
    }
    serde_json::from_str::<IgnoredAny>(&plain).map_err(|error| located(&error, "the JSON is not well formed"))?;
    if let Some(object) = within_report(&plain) {
        // A report is of one instance, though it writes `reversed` only where that is true.
        return Ok(Reading { states_direction: true, ..own_object(object, family, wanted)? });
    }
    match serde_json::from_str::<GraphObject>(&plain) {
        Ok(object) => own_object(object, family, wanted),
        Err(error) => {
            let listing = serde_json::from_str(&plain).ok().and_then(|value| networkx::read(&value, wanted));
            // The listing has no text, so the line that it would name means nothing.
            let reading = listing.ok_or_else(|| located(&error, "this is not a JSON graph object"))?;
            reading.and_then(|listing| listing.finish(family)).map_err(|error| ReadError::new(error.cause))
        }
    }
}

fn own_object(object: GraphObject, family: Family, wanted: &[InputName]) -> Result<Reading, ReadError> {
    let listed = object.listed_edges().iter().map(|&(from, to)| ListedEdge { from, to, way: Way::OneWay }).collect();
    let states_ports = object.states_ports();
    let states_direction = object.states_direction();
    let mut network = object.network().map_err(ReadError::new)?;
    network.inputs.keep(wanted).map_err(ReadError::new)?;
    if !family.is_directed() {
        network.join_opposite_inputs().map_err(ReadError::new)?;
    }
    Ok(Reading { listed, states_ports, states_direction, ..Reading::from(network) })
}

fn located(error: &serde_json::Error, what: &str) -> ReadError {
    let cause = error.to_string();
    let cause = cause.rsplit_once(" at line ").map_or(cause.as_str(), |(cause, _)| cause);
    ReadError::on_line(error.line().max(1), format!("{what}: {cause}, at column {}", error.column()))
}

fn within_report(text: &str) -> Option<GraphObject> {
    #[derive(Deserialize)]
    struct Report {
        graph: Option<GraphObject>,
        first_violation: Option<Box<Report>>,
    }
    // networkx has a key `graph` as well, for the graph's attributes.
    let keys: BTreeMap<String, IgnoredAny> = serde_json::from_str(text).ok()?;
    if ["edges", "links", "adjacency"].iter().any(|key| keys.contains_key(*key)) {
        return None;
    }
    let report: Report = serde_json::from_str(text).ok()?;
    report.graph.or_else(|| report.first_violation?.graph)
}

/// The length of the comment that the text opens with. JSON has none, but people add them.
fn comment_length(text: &str) -> Option<usize> {
    if let Some(rest) = text.strip_prefix("/*") {
        return rest.find("*/").map(|end| end + 4);
    }
    (text.starts_with("//") || text.starts_with(['#', '%'])).then(|| text.find('\n').unwrap_or(text.len()))
}

fn after_comments(text: &str) -> &str {
    let mut rest = text.trim_start();
    while let Some(length) = comment_length(rest) {
        rest = rest[length..].trim_start();
    }
    rest
}

/// Blanks out each comment, so that lines and columns stay as they were.
fn without_comments(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find(['"', '/', '#', '%']) {
        plain.push_str(&rest[..start]);
        rest = &rest[start..];
        let length = if rest.starts_with('"') {
            let length = string_length(rest);
            plain.push_str(&rest[..length]);
            length
        } else {
            // A mark that opens no comment is left for the JSON parser to refuse.
            let Some(length) = comment_length(rest) else { break };
            plain.extend(rest[..length].chars().map(|c| if c == '\n' { c } else { ' ' }));
            length
        };
        rest = &rest[length..];
    }
    plain + rest
}

/// The length of the string that the text opens with, quotes included.
fn string_length(text: &str) -> usize {
    // The opening quote is passed over as an escaped one would be.
    let mut escaped = true;
    let end = text.bytes().position(|byte| {
        let closes = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    });
    end.map_or(text.len(), |end| end + 1)
}
