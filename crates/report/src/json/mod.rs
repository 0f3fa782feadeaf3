//! The saved formats. They have structs of their own, so that renaming a field elsewhere breaks no file.

mod layout;
mod read;
mod resolve;
mod saved;
mod trace;
mod tree;
mod write;

pub(crate) use layout::pretty;
pub use read::{Document, Malformed, SavedCheck, SavedCounterexample};
pub use resolve::Tampered;
pub(crate) use tree::{Json, Object};
pub(crate) use write::document;
