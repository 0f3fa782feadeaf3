//! The editions of the language. Reports and journals hold the text of their model, which must load as it was
//! meant when they were written.

use serde::{Deserialize, Serialize};

/// How a model's text is read. Only stored text is of an earlier edition: a user's file is always of the latest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Edition {
    /// That of the reports and journals which name no edition.
    First,
    #[default]
    Second,
}
