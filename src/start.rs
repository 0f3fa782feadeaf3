//! The argument of `--start`: values as they are typed, or the start that a saved report shows.

use std::path::Path;

use serde_json::Value;
use stabcheck_decide::{Error, Result};

use crate::files::read_text;
use crate::replay::LARGEST_REPORT;

/// The keys under which a report has a configuration that some run starts from.
const KEYS: [&str; 2] = ["start", "worst_start"];

/// The entries of [`Setting::start`](stabcheck_results::Setting::start). A file is relative to the folder.
pub fn entries(argument: &str, folder: &Path) -> Result<Vec<String>> {
    let path = folder.join(argument);
    if argument.contains('=') && !path.is_file() {
        return Ok(argument.split(';').map(str::trim).filter(|entry| !entry.is_empty()).map(str::to_owned).collect());
    }
    let text = read_text(&path, LARGEST_REPORT).map_err(|cause| {
        Error::file("read", &path, cause).note("A start is a report's JSON, or values such as 'x=0,2,1'.")
    })?;
    let wrong = |why: &dyn std::fmt::Display| Error::input(format!("{}: {why}", path.display()));
    let report: Value = serde_json::from_str(&text).map_err(|why| wrong(&format!("this is not JSON: {why}")))?;
    let start = first_start(&report).ok_or_else(|| wrong(&"this report shows no run, and so no start"))?;
    let mut entries = Vec::new();
    for (variable, places) in start {
        for (node, held) in places.as_object().into_iter().flatten() {
            match held.as_object() {
                Some(edges) => {
                    entries.extend(edges.iter().map(|(to, it)| format!("{variable}[{node}>{to}]={}", typed(it))))
                }
                None => entries.push(format!("{variable}[{node}]={}", typed(held))),
            }
        }
    }
    Ok(entries)
}

/// The parser limits how deep values nest, and so how deep this goes.
fn first_start(value: &Value) -> Option<&serde_json::Map<String, Value>> {
    match value {
        Value::Object(object) => {
            let own = KEYS.iter().find_map(|key| object.get(*key)?.as_object());
            own.or_else(|| object.values().find_map(first_start))
        }
        Value::Array(items) => items.iter().find_map(first_start),
        _ => None,
    }
}

/// A value of a report, as a user would type it.
fn typed(value: &Value) -> String {
    match value {
        Value::Null => "none".to_owned(),
        Value::String(text) => text.clone(),
        Value::Array(items) => format!("[{}]", items.iter().map(typed).collect::<Vec<_>>().join(",")),
        _ => value.to_string(),
    }
}
