//! Finds the counterexamples in a saved report, with all that is needed to compile their models.

use serde::de::DeserializeOwned;
use serde_json::Value;
use stabcheck_lang::Source;
use stabcheck_network::{Network, decode};
use stabcheck_results::Setting;

use super::check::Property;
use super::question::{self, Asked, FORMAT};

/// The checks in a saved report that have a counterexample: at least one.
#[derive(Clone, Debug)]
pub struct Document {
    pub checks: Vec<SavedCheck>,
}

#[derive(Clone, Debug)]
pub struct SavedCheck {
    /// Its JSON path, such as `$.first_violation`.
    pub path: String,
    pub setting: Setting,
    pub network: Network,
    pub counterexamples: Vec<SavedCounterexample>,
}

/// A counterexample as it was saved; [`resolve`](Self::resolve) fits it to its model.
#[derive(Clone, Debug)]
pub struct SavedCounterexample {
    pub property: String,
    pub(super) path: String,
    /// The property's place in the document's list.
    pub(super) position: usize,
    pub(super) value: Value,
}

/// The run that `explore` or `find` has saved; [`resolve`](Self::resolve) fits it to its model.
#[derive(Clone, Debug)]
pub struct SavedRun {
    pub setting: Setting,
    pub network: Network,
    pub(super) value: Value,
}

impl SavedRun {
    /// Nothing, if the file is another kind of report, or none.
    pub fn read(bytes: &[u8]) -> Result<Option<Self>, Malformed> {
        let mut document: Value = serde_json::from_str(&decode(bytes)).unwrap_or_default();
        if document["format"] != FORMAT || document["run"].is_null() || document["sources"].is_null() {
            return Ok(None);
        }
        let network = field(&document, "$", "graph")?;
        Ok(Some(Self { setting: setting(&document, "$")?, network, value: document["run"].take() }))
    }
}

/// The file is not a report with a counterexample.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Malformed(String);

fn malformed(path: &str, cause: impl std::fmt::Display) -> Malformed {
    Malformed(format!("at {path}: {cause}"))
}

impl Document {
    /// Reads the `--json` output of `check`, `sweep` or `suite`, or several of those in a row or a list.
    pub fn read(bytes: &[u8]) -> Result<Self, Malformed> {
        let text = decode(bytes);
        let values = serde_json::Deserializer::from_str(&text).into_iter::<Value>();
        let mut values =
            values.collect::<Result<Vec<_>, _>>().map_err(|e| Malformed(format!("this is not JSON: {e}")))?;
        let whole = match values.len() {
            0 => return Err(Malformed("the file is empty; save a report with `stabcheck check --json`".to_owned())),
            1 => values.remove(0),
            _ => Value::Array(values),
        };
        let mut checks = Vec::new();
        collect(&whole, "$", &mut checks)?;
        if checks.is_empty() {
            return Err(Malformed("this report has no counterexample to replay".to_owned()));
        }
        Ok(Self { checks })
    }
}

/// The parser limits how deep values nest, and so how deep this goes.
fn collect(value: &Value, path: &str, checks: &mut Vec<SavedCheck>) -> Result<(), Malformed> {
    if let Some(documents) = value.as_array() {
        return documents.iter().enumerate().try_for_each(|(i, one)| collect(one, &format!("{path}[{i}]"), checks));
    }
    match value.get("format") {
        None => return Err(malformed(path, "this is not a report of stabcheck: it has no `format`")),
        Some(format) if *format == FORMAT => {}
        Some(format) => {
            return Err(malformed(path, format!("the format is {format}, and this version reads format 1")));
        }
    }
    for (list, key) in [("rows", "report"), ("claims", "reports")] {
        for (i, item) in value[list].as_array().into_iter().flatten().enumerate() {
            item.get(key).map_or(Ok(()), |inner| collect(inner, &format!("{path}.{list}[{i}].{key}"), checks))?;
        }
    }
    for key in ["first_violation", "violation"].into_iter().filter(|key| !value[key].is_null()) {
        collect(&value[key], &format!("{path}.{key}"), checks)?;
    }
    let counterexamples = counterexamples(value, path)?;
    if !counterexamples.is_empty() {
        let network = field(value, path, "graph")?;
        checks.push(SavedCheck { path: path.to_owned(), setting: setting(value, path)?, network, counterexamples });
    }
    Ok(())
}

fn counterexamples(check: &Value, path: &str) -> Result<Vec<SavedCounterexample>, Malformed> {
    let mut found = Vec::new();
    for (position, property) in check["properties"].as_array().into_iter().flatten().enumerate() {
        let path = format!("{path}.properties[{position}]");
        let property: Property<Value> = parsed(property, &path)?;
        if let Some(value) = property.counterexample {
            found.push(SavedCounterexample {
                property: property.name,
                path: path + ".counterexample",
                position,
                value,
            });
        }
    }
    Ok(found)
}

fn setting(check: &Value, path: &str) -> Result<Setting, Malformed> {
    let question: Asked = parsed(check, path)?;
    let sources: Vec<question::Source> = field(check, path, "sources")?;
    if sources.is_empty() {
        return Err(malformed(&format!("{path}.sources"), "the model's source is missing"));
    }
    Ok(Setting {
        model: question.model,
        sources: sources.into_iter().map(|source| Source::new(source.name, source.text)).collect(),
        scheduler: Some(question.scheduler.parse().map_err(|why| malformed(&format!("{path}.scheduler"), why))?),
        fairness: Some(question.fairness.parse().map_err(|why| malformed(&format!("{path}.fairness"), why))?),
        ..question.request.0
    })
}

fn field<T: DeserializeOwned>(object: &Value, path: &str, key: &str) -> Result<T, Malformed> {
    let value = object.get(key).ok_or_else(|| malformed(path, format!("`{key}` is missing")))?;
    parsed(value, &format!("{path}.{key}"))
}

fn parsed<T: DeserializeOwned>(value: &Value, path: &str) -> Result<T, Malformed> {
    typed(value, path).map_err(|(path, cause)| malformed(&path, cause))
}

/// On failure, the JSON path and the cause.
pub(super) fn typed<T: DeserializeOwned>(value: &Value, path: &str) -> Result<T, (String, String)> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let inner = error.path().to_string();
        let dot = if inner.starts_with('[') { "" } else { "." };
        let path = if inner == "." { path.to_owned() } else { format!("{path}{dot}{inner}") };
        (path, error.inner().to_string())
    })
}
