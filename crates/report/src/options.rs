//! What the user can choose about a report. No choice changes what is computed, nor the JSON.

use stabcheck_lang::Protocol;

use crate::figure::Steps;

/// The mark that every model has: some rule of the node is enabled.
pub(crate) const ENABLED: &str = "enabled";

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `--verbose`: also the reductions, the methods, the counts of instances and every table.
    pub verbose: bool,
    /// `--full-trace`: every step, node and state of a trace, however long.
    pub full_trace: bool,
    /// `--show`: the variables or parts that a trace shows. With none, it shows them all.
    pub show: Vec<String>,
    /// `--marks`: the definitions that a trace marks, in place of those that its property names.
    pub marks: Option<Vec<String>>,
    /// `--steps`: the steps of a figure.
    pub steps: Steps,
}

impl Options {
    pub(crate) const DEFAULT: &Self =
        &Self { verbose: false, full_trace: false, show: Vec::new(), marks: None, steps: Steps::AUTOMATIC };

    /// Refuses a name that the model does not have. A report would only pass over it.
    pub fn validate(&self, protocol: &Protocol) -> Result<(), String> {
        let variables: Vec<_> = protocol.variables.iter().map(|variable| variable.name.as_str()).collect();
        if let Some(unknown) = first_unknown(&self.show, &variables) {
            return Err(format!("--show: the model has no variable `{unknown}`; it has {}", variables.join(", ")));
        }
        let mut marks: Vec<_> = protocol.marks.iter().map(|mark| mark.name.as_str()).collect();
        marks.push(ENABLED);
        match first_unknown(self.marks.as_deref().unwrap_or_default(), &marks) {
            None => Ok(()),
            Some(unknown) => Err(format!(
                "--marks: `{unknown}` is no `def` that is true or false at each node; the model has {}",
                marks.join(", ")
            )),
        }
    }
}

fn first_unknown<'c>(chosen: &'c [String], known: &[&str]) -> Option<&'c String> {
    chosen.iter().find(|choice| !known.iter().any(|name| selects(choice, name)))
}

/// Whether a word of the user's means this name. `x`, `tree` and `tree.x` all mean `tree.x`.
pub(crate) fn selects(choice: &str, name: &str) -> bool {
    let is_its_part = name.strip_prefix(choice).is_some_and(|rest| rest.starts_with('.'));
    let is_its_end = name.strip_suffix(choice).is_some_and(|rest| rest.ends_with('.'));
    choice == name || is_its_part || is_its_end
}
