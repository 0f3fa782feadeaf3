//! What is asked about a model.

use stabcheck_lang::{Edition, Fairness, FaultModel, Request, Scheduler, Source};

/// What is asked about a model, on whatever networks. The user gives some of it, and compiling the
/// model fills in the rest. A report or a journal saves it, and can compile the model again from it alone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Setting {
    /// A built-in name, or a file's stem.
    pub model: String,
    /// The main file, then each file that it uses, under the name that the loader gave it.
    pub sources: Vec<Source>,
    /// How the sources are read. Only a stored setting has an earlier one than the latest.
    pub edition: Edition,
    /// Whether a suite changed the model's text, so that no command asks this again.
    pub is_edited: bool,
    /// Each parameter's name and expression.
    pub set: Vec<(String, String)>,
    /// The model's properties that were chosen by name.
    pub properties: Vec<String>,
    /// The properties that were written in place.
    pub prove: Vec<String>,
    /// A predicate that narrows the starts.
    pub from: Option<String>,
    /// Values that narrow the starts too, each as `x=0,2,1` or `x[2]=1`.
    pub start: Vec<String>,
    /// The predicate that a time is measured until, in place of `legitimate`.
    pub until: Option<String>,
    /// Each input's name and list of values, as `--input` gives them. The networks get them as they are read.
    pub inputs: Vec<(String, String)>,
    /// How far a number without a bound is followed, if the user has said.
    pub max_value: Option<i64>,
    /// Left open by a user who wants the model's own, which compiling then puts here.
    pub scheduler: Option<Scheduler>,
    /// Left open and filled in like the scheduler.
    pub fairness: Option<Fairness>,
    pub fault_model: FaultModel,
    /// Whether to accept networks outside the model's family and `requires`.
    pub force: bool,
    /// Whether it is a measurement or a sample, which decides no property.
    pub only_time: bool,
    /// Sentences for the report, such as how the network's file was read.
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
