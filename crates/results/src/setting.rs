//! What is asked about a model.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value};
use stabcheck_lang::{Edition, Fairness, FaultModel, Request, Scheduler, Source};

/// What is asked about a model, on whatever networks. The user gives some of it, and compiling the
/// model fills in the rest. A report or a journal saves it, and can compile the model again from it alone.
///
/// As data it is the `request` of both, so its keys are part of their formats. They keep the skipped fields elsewhere.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setting {
    /// A built-in name, or a file's stem.
    #[serde(skip)]
    pub model: String,
    /// The main file, then each file that it uses, under the name that the loader gave it.
    #[serde(skip)]
    pub sources: Vec<Source>,
    /// How the sources are read. Only a stored setting has an earlier one than the latest.
    #[serde(default = "first_edition")]
    pub edition: Edition,
    /// Whether a suite changed the model's text, so that no command asks this again.
    #[serde(skip)]
    pub is_edited: bool,
    /// Each parameter's name and expression.
    #[serde(default, skip_serializing_if = "is_default", serialize_with = "as_map", deserialize_with = "from_map")]
    pub set: Vec<(String, String)>,
    /// The model's properties that were chosen by name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub properties: Vec<String>,
    /// The properties that were written in place.
    #[serde(default, skip_serializing_if = "is_default")]
    pub prove: Vec<String>,
    /// A predicate that narrows the starts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub from: Option<String>,
    /// Values that narrow the starts too, each as `x=0,2,1` or `x[2]=1`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub start: Vec<String>,
    /// The predicate that a time is measured until, in place of `legitimate`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub until: Option<String>,
    /// Each input's name and list of values, as `--input` gives them. The networks get them as they are read.
    #[serde(default, skip_serializing_if = "is_default")]
    pub inputs: Vec<(String, String)>,
    /// How far a number without a bound is followed, if the user has said.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_value: Option<i64>,
    /// Left open by a user who wants the model's own, which compiling then puts here.
    #[serde(skip)]
    pub scheduler: Option<Scheduler>,
    /// Left open and filled in like the scheduler.
    #[serde(skip)]
    pub fairness: Option<Fairness>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub fault_model: FaultModel,
    /// Whether to accept networks outside the model's family and `requires`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub force: bool,
    /// Whether it is a measurement or a sample, which decides no property.
    #[serde(skip)]
    pub only_time: bool,
    /// Sentences for the report, such as how the network's file was read.
    #[serde(skip)]
    pub notes: Vec<String>,
}

impl Setting {
    pub fn scheduler(&self) -> Scheduler {
        self.scheduler.unwrap_or_default()
    }

    pub fn fairness(&self) -> Fairness {
        self.fairness.unwrap_or_default()
    }

    /// What the compiler is asked, given the model's main file.
    pub fn request(&self, main: Source) -> Request {
        let Self { set, prove, from, properties, .. } = self;
        Request {
            main,
            edition: self.edition,
            set: set.clone(),
            prove: prove.clone(),
            from: from.clone(),
            properties: properties.clone(),
            fault_model: self.fault_model.clone(),
        }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The first reports and journals named none.
fn first_edition() -> Edition {
    Edition::First
}

fn as_map<S: Serializer>(set: &[(String, String)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(set.iter().map(|(name, value)| (name, value)))
}

fn from_map<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<(String, String)>, D::Error> {
    let expression = |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    Ok(Map::deserialize(deserializer)?.into_iter().map(|(name, value)| (name, expression(value))).collect())
}
