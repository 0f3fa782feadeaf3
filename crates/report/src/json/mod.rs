//! The JSON documents, as `docs/formats.md` describes them. They have structs of their own, so that renaming a field
//! elsewhere breaks no file. Only `statistics` may differ between two runs.
//!
//! - `document` chooses among `check`, `sweep`, `measure`, `simulation` and `explored`, which hold one kind each.
//! - `question` and `trace` hold the parts that `read` takes back; `resolve` fits those to a model.
//! - `outline` is a proof by stairs.
//! - `numbers` and `layout` say how values are written.

mod check;
mod document;
mod explored;
mod layout;
mod measure;
mod numbers;
mod outline;
mod question;
mod read;
mod resolve;
mod simulation;
mod sweep;
mod trace;

pub(crate) use document::AnyReport;
pub(crate) use layout::{Lazy, OneLine, pretty, write_pretty};
pub use read::{Document, Malformed, SavedCheck, SavedCounterexample, SavedRun};
pub use resolve::Tampered;
