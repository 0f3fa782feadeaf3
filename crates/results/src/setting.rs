//! What was asked.

use stabcheck_lang::{Compiled, Diagnostics, Embedded, Fairness, Request, Scheduler, Source};

/// All that is needed to compile a protocol again.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// The main file, then each file that it uses, under the name that the loader gave it.
    pub sources: Vec<Source>,
    /// Each parameter's name and expression.
    pub set: Vec<(String, String)>,
    pub prove: Vec<String>,
    pub from: Option<String>,
    /// The properties chosen by name.
    pub properties: Vec<String>,
    /// Whether a network outside the model's family was allowed.
    pub force: bool,
}

/// What was asked, whatever the network.
#[derive(Clone, Debug, Default)]
pub struct Setting {
    /// A built-in name, or a file's stem.
    pub model: String,
    pub origin: Origin,
    pub scheduler: Scheduler,
    pub fairness: Fairness,
    /// Sentences on how the input was read, such as whether a pair is one-way.
    pub notes: Vec<String>,
}

impl Origin {
    /// Compiles from the saved sources alone.
    pub fn compile(&self) -> Result<Compiled, Diagnostics> {
        let main = self.sources.first().cloned().unwrap_or_else(|| Source::new("", ""));
        let Self { set, prove, from, properties, .. } = self.clone();
        stabcheck_lang::compile(&Request { main, set, prove, from, properties }, &Embedded(&self.sources))
    }
}
